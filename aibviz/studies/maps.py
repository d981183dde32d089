"""Who wins where: a study of normal means over a fine grid of signal size and sparsity."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aibviz import models
from aibviz.errors import OutOfReach
from aibviz.priors import Prior
from aibviz.studies.catalogue import STUDIES
from aibviz.studies.declaration import Study
from aibviz.studies.methods import ORACLE, Method, parse_method
from aibviz.studies.outcome import Outcome
from aibviz.studies.scenarios import Dataset, Scenario

# Closest where the winner changes fastest. The nine published scenarios are among them.
SIZES = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 10.0, 15.0)
PERCENTS = (1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0, 25.0, 30.0, 40.0, 50.0, 65.0, 80.0)
DATASETS = 8


class _CellData(Dataset):
    def outcome(self, method: Method, seed: int) -> Outcome:
        """The estimate alone: intervals and medians would cost most of the time."""
        prior = method.rule
        if not isinstance(prior, Prior):
            return Outcome(self.estimate(method))
        try:
            posterior = models.means.integrate_means(self.y, prior, se=self.se, tau=method.tau)
            return Outcome(posterior.mean)
        except OutOfReach:
            fit = self.problem.fit(prior, tau=method.tau, seed=seed, threads=1)
            return Outcome(fit.mean, problem="" if fit.converged else fit.verdict)


@dataclass(frozen=True)
class Cell(Scenario):
    """A scenario of a map. Its study records losses alone."""

    common_noise = True  # so that neighbours differ by their signals, not by luck

    def simulate(self, seed: int | np.random.Generator = 0) -> Dataset:
        return _CellData(**vars(super().simulate(seed)))


def map_study(
    methods: Iterable[str] = STUDIES["means"].methods, datasets: int = DATASETS, **design: Any
) -> Study:
    """The methods and the oracle on every cell. `design` holds fields of `Scenario`, such as p."""
    cells = tuple(Cell(*place, **design) for place in itertools.product(SIZES, PERCENTS))
    rivals = [name for name in methods if parse_method(name).name != ORACLE]
    if not rivals:
        raise ValueError("a map needs one or more methods besides the oracle")
    return Study("map", cells, (*rivals, ORACLE), datasets)


def coarse(study: Study) -> Study:
    """A first look at a map: two data sets at the middle of each block of 3 x 3 cells."""
    middles = set(itertools.product(SIZES[1::3], PERCENTS[1::3]))
    cells = tuple(it for it in study.scenarios if (it.signal, it.percent) in middles)
    return replace(study, scenarios=cells, datasets=2)
