import numpy as np
import pytest
from scipy import stats

from aibviz.studies.scenarios import PUBLISHED, Scenario


def test_the_published_scenarios_have_exact_counts_and_means_of_unit_variance():
    found = set()
    for scenario in PUBLISHED:
        data = scenario.simulate(1)
        assert (data.y.shape, data.se) == ((2, 100), None)
        assert scenario.noise_variance / scenario.replicates == 1
        found.add((data.truth.max(), np.count_nonzero(data.truth)))
    assert found == {(size, count) for size in (1, 4, 10) for count in (5, 20, 50)}


def test_the_mle_has_the_stated_noise():
    data = Scenario(p=20_000, replicates=3, noise_variance=12).simulate(0)
    assert stats.kstest((data.mle - data.truth) / 2, "norm").pvalue > 1e-3
    assert data.loss(data.truth + 2) == 80_000


def test_a_seed_fixes_the_noise_and_nests_the_signals():
    few, many = Scenario(1, 5).simulate(7), Scenario(10, 50).simulate(7)
    np.testing.assert_allclose(few.y - few.truth, many.y - many.truth, atol=1e-14)
    assert many.truth[few.truth != 0].all()
    assert not np.array_equal(few.y, Scenario(1, 5).simulate(8).y)


def test_one_replicate_comes_with_its_standard_error():
    assert Scenario(replicates=1, noise_variance=9).simulate().se == 3


@pytest.mark.parametrize(("percent", "count"), [(0, 0), (4, 0), (5, 1), (25, 3), (100, 10)])
def test_the_count_of_signals_is_rounded(percent, count):
    assert np.count_nonzero(Scenario(percent=percent, p=10).simulate().truth) == count


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("signal", np.nan),
        ("percent", 101),
        ("p", 2.5),
        ("p", 10**9),
        ("replicates", 0),
        ("noise_variance", 0),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        Scenario(**{name: value})
