"""Three samplers raced on one data set: the request, its run, and what comes of it.

Nothing here imports Streamlit. `race(Request()).paths()` gives the charts for `show_player`.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from aibviz import models
from aibviz.figures.samplers import FRAMES, SCALES, Chains, path_charts
from aibviz.figures.spec import Spec
from aibviz.inference.chains import last
from aibviz.studies.scenarios import Dataset, Scenario
from aibviz.ui import samplers
from aibviz.ui.shared.examples import shared

TITLES = {"gibbs": "Gibbs", "collapsed": "Collapsed", "auto": "Default"}
MOVES = {"M": "M", "N": "N", "lambda": "λ", "tau": "τ", "joint": "all at once"}
Pairs = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Request:
    """`iterations`, `steps` and `start` apply to the dissertation's two samplers."""

    scenario: Scenario = field(default_factory=Scenario)
    seed: int = 0
    iterations: int = 4000
    steps: Pairs = ()
    start: Pairs = ()

    def options(self, sampler: str) -> dict[str, Any]:
        """The keywords of `fit_means`."""
        if sampler == "auto":
            return {"draws": FRAMES, "seed": self.seed}
        half = self.iterations // 2
        length = {"warmup": half, "draws": self.iterations - half, "seed": self.seed}
        return {"sampler": sampler, "steps": dict(self.steps), "start": dict(self.start), **length}

    @property
    def code(self) -> str:
        runs = "".join(f"    {self.options(sampler)},\n" for sampler in TITLES).replace("'", '"')
        return (
            "import aibviz\n"
            "from aibviz.studies.scenarios import Scenario\n\n"
            f"data = {self.scenario!r}.simulate(seed={self.seed})\n"
            f"runs = [\n{runs}]\n"
            "for options in runs:\n"
            '    fit = aibviz.fit_means(data.y, "aib", se=data.se, **options)\n'
            "    print(fit.verdict, fit.acceptance)\n"
        )


@dataclass(frozen=True, eq=False)
class Entrant:
    """What is kept of a fit; its coefficients would take a hundred times the room."""

    chains: Chains
    converged: bool
    verdict: str
    acceptance: Mapping[str, float]
    effective: float  # bulk effective draws of the worst hyperparameter
    seconds: float


@dataclass(frozen=True, eq=False)
class Race:
    posterior: "samplers.contours.Posterior"
    entrants: tuple[Entrant, ...] = ()

    @property
    def runs(self) -> list[Chains]:
        return [entrant.chains for entrant in self.entrants]

    def paths(self, x: str = "N", y: str = "tau") -> list[Spec]:
        return path_charts(self.runs, self.posterior.surface(x, y), x, y)

    def table(self) -> pd.DataFrame:
        """Every iteration of every chain."""
        parts = []
        for run in self.runs:
            chain, step = np.indices(run.values["tau"].shape).reshape(2, -1)
            columns = {"sampler": run.title, "chain": chain + 1, "iteration": step + 1}
            columns["kept"] = step >= run.warmup
            for key, name in (("tau", "log_tau"), ("M", "log_M"), ("N", "logit_N")):
                columns[name] = run.values[key].ravel()
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)


EXAMPLE = Request(Scenario(4, 20), steps=(("N", 0.3), ("tau", 0.2), ("M", 0.3), ("lambda", 3.0)))


def race(request: Request) -> Race:
    """The finished race. All but its timings depend on the request alone."""
    return last(run(request))[1]


def run(request: Request, afresh: bool = False) -> Iterator[tuple[float, Race]]:
    """The share done and the race so far. Samplers take turns, so that each is timed alone."""
    return shared(request if request == EXAMPLE else None, _steps(request), afresh)


def _steps(request: Request) -> Iterator[tuple[float, Race]]:
    data = request.scenario.simulate(request.seed)
    result = Race(samplers.contours.exact_posterior(request.scenario, request.seed))
    for done, sampler in enumerate(TITLES, start=1):
        yield done / (len(TITLES) + 1), result
        entrant = _enter(TITLES[sampler], data, request.options(sampler))
        result = replace(result, entrants=(*result.entrants, entrant))
    yield 1.0, result


def _enter(title: str, data: Dataset, options: dict[str, Any]) -> Entrant:
    if "sampler" in options:  # compile off the clock; the contours did so for the default
        models.means.fit_means(data.y, se=data.se, sampler=options["sampler"], warmup=0, draws=1)
    began, parts = time.perf_counter(), []
    for fit in models.means.stream_means(data.y, se=data.se, **options):
        if fit.warming_up:
            parts.append(fit.hyper)
    seconds = time.perf_counter() - began
    values = {
        key: scale.forward(np.hstack([part[key] for part in (*parts, fit.hyper)]))
        for key, scale in SCALES.items()
    }
    chains = Chains(title, values, options.get("warmup", 0))
    effective = float(fit.diagnostics.ess_bulk.min())
    return Entrant(chains, fit.converged, fit.verdict, fit.acceptance, effective, seconds)
