import numpy as np
import pytest
from scipy import integrate, stats

from aibviz.studies.scenarios import Scenario

OBSERVED = np.array([-30, -4, -0.3, 0, 1, 2.5, 6, 12])
LAWS = {
    "normal": lambda size: stats.norm(0, size),
    "heavy": lambda size: stats.t(3, 0, size / 3**0.5),
}


@pytest.mark.parametrize("distribution", LAWS)
@pytest.mark.parametrize(("signal", "percent"), [(0.5, 5), (4, 20), (15, 100)])
def test_the_oracle_agrees_with_numerical_integration(distribution, signal, percent):
    scenario = Scenario(signal, percent, noise_variance=4.5, distribution=distribution)
    theta = np.linspace(-60, 60, 24_001)
    joint = (
        percent
        * LAWS[distribution](signal).pdf(theta)
        * stats.norm.pdf(OBSERVED[:, None], theta, 1.5)
    )
    marginal = integrate.simpson(joint, x=theta) + (100 - percent) * stats.norm.pdf(
        OBSERVED, 0, 1.5
    )
    expected = integrate.simpson(joint * theta, x=theta) / marginal
    np.testing.assert_allclose(scenario.simulate().oracle(OBSERVED), expected, atol=1e-4)


def test_the_oracle_of_fixed_signals_weighs_two_points_by_the_true_count():
    oracle = Scenario(-3, 25, p=10, replicates=1, noise_variance=4).simulate().oracle
    signal = 3 * stats.norm.pdf(OBSERVED, -3, 2)
    expected = -3 * signal / (signal + 7 * stats.norm.pdf(OBSERVED, 0, 2))
    np.testing.assert_allclose(oracle(OBSERVED), expected)


@pytest.mark.parametrize("distribution", ["fixed", *LAWS])
def test_the_oracle_holds_at_the_ends_of_the_controls(distribution):
    for signal, percent in [(0, 20), (4, 0)]:
        assert not Scenario(signal, percent, distribution=distribution).oracle(OBSERVED).any()
    data = Scenario(1000, 50, noise_variance=0.01, distribution=distribution).simulate()
    np.testing.assert_allclose(data.oracle(data.mle), data.truth, atol=0.3)
