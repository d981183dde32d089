from dataclasses import replace

import numpy as np
import pytest

from aibviz import get_prior
from aibviz.studies.regression import RegressionScenario
from aibviz.studies.scenarios import Scenario
from aibviz.ui.shared import snapshots
from aibviz.ui.simulate.comparison import Simulation

REQUEST = Simulation(
    Scenario(6.0, 10.0, p=40), (get_prior("aib", M_shape=3), get_prior("hs")), seed=5
)


@pytest.fixture(scope="module")
def steps():
    return list(REQUEST.steps())


def test_a_run_starts_with_the_data_and_ends_with_every_prior(steps):
    shares = [share for share, _ in steps]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert steps[0][1].fits == ()
    assert tuple(shown.fit.prior for shown in steps[-1][1].fits) == REQUEST.priors


def test_the_exported_code_prints_the_losses_on_show(steps):
    printed = []
    exec(
        steps[-1][1].code,
        {"print": lambda label, loss, *_: printed.append(loss)},
    )
    *of_priors, of_mle = steps[-1][1].overview[1]["data"][0]["x"]
    of_oracle = steps[-1][1].losses()["loss"]["Oracle"]
    assert printed == [of_mle, *of_priors, of_oracle]


def test_the_table_lines_up_truth_and_estimates(steps):
    result = steps[-1][1]
    table = result.table()
    for shown in result.fits:
        rows = table.loc[shown.fit.prior.spec]
        means = rows.dropna(subset="truth")
        np.testing.assert_array_equal(means["truth"], result.data.truth)
        np.testing.assert_allclose(means["mean"], shown.mean, atol=0.1)
        assert "log_tau" in rows.index


def test_an_improper_prior_is_left_out_and_spike_and_slab_gives_inclusion():
    request = Simulation(
        Scenario(10.0, 20.0, p=30), (get_prior("jeffreys"), get_prior("spike-slab"))
    )
    *_, (share, result) = request.steps()
    [refusal] = request.refusals.values()
    assert "improper" in refusal
    assert "jeffreys" not in result.code
    assert (share, len(result.fits), len(result.inclusion), len(result.overview)) == (1, 1, 1, 4)
    means = result.table().dropna(subset="truth")
    assert means.inclusion[means.truth != 0].min() > 0.99
    assert means.inclusion[means.truth == 0].median() < 0.5


@pytest.mark.parametrize(("p", "column"), [(8, "least_squares"), (20, "slope_alone")])
def test_regression_is_compared_with_least_squares_only_where_it_exists(p, column):
    request = Simulation(RegressionScenario(6.0, 30.0, p, 20, 0.5), (get_prior("hs"),))
    *_, (_, result) = request.steps()
    data, printed = result.data, []
    exec(result.code, {"print": lambda label, loss, *_: printed.append(loss)})
    assert result.overview[1]["data"][0]["x"] == printed[::-1]
    if p < 20:
        expected = rival = np.linalg.solve(data.X.T @ data.X, data.X.T @ data.y)
    else:
        expected, rival = [np.polyfit(x, data.y, 1)[0] for x in data.X.T], 0
        assert "squares (no" not in str(result.overview)
    np.testing.assert_allclose(result.table()[column].dropna(), expected)
    assert printed[0] == pytest.approx(np.sum((data.truth - rival) ** 2))


def test_a_stopped_run_drops_warm_up_and_names_what_is_missing(monkeypatch):
    monkeypatch.setattr(snapshots, "_INTERVAL", 0)
    monkeypatch.setattr(snapshots, "_REST", 0)
    priors = tuple(map(get_prior, ("hs", "sb", "neg")))
    request = Simulation(RegressionScenario(6.0, 30.0, 8, 20, 0.5), priors)
    results = (result for _, result in request.steps() if result.fits)
    assert next(results).when_stopped() is None
    results = (result for result in results if len(result.fits) == 2)

    result = next(results)
    warming = result.when_stopped()
    assert list(warming.losses().index) == ["hs", "Least squares"]
    assert "Not fitted before the run ended: Strawderman" in warming.warnings[0]

    done, in_hand = result.fits
    sampling = replace(in_hand, fit=replace(in_hand.fit, warming_up=False))
    partial = replace(result, fits=(done, sampling)).when_stopped()
    assert partial.fits[1].label.endswith("(unfinished)")
    assert list(partial.losses()["finished"][:2]) == [True, False]
    assert "is unfinished" in partial.warnings[0]
