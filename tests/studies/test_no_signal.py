import pytest

from aibviz.studies.covariance import CovarianceScenario
from aibviz.studies.regression import RegressionScenario, RotatedScenario
from aibviz.studies.scenarios import Scenario


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(0, 50, p=4),
        Scenario(3, 5, p=4),
        Scenario(3, 20, p=4),
        RegressionScenario(3, 20, p=4, n=10),
        RotatedScenario(3, 20, p=12, n=3),
        CovarianceScenario(3, 5),
    ],
    ids=repr,
)
def test_the_chance_of_no_signal_is_that_of_the_simulated_data(scenario):
    count = 1000
    empty = sum(not scenario.simulate(seed).truth.any() for seed in range(count))
    chance = scenario.no_signal_chance
    assert abs(empty - count * chance) <= 4 * (count * chance * (1 - chance)) ** 0.5
