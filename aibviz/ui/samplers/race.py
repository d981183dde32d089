"""Three samplers raced on one data set: the request, its run, and what comes of it.

Nothing here imports Streamlit. `race(Request()).paths()` gives the charts for `show_player`.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from aibviz import models
from aibviz.figures.samplers import FRAMES, SCALES, Chains, path_charts
from aibviz.figures.spec import Spec
from aibviz.inference.chains import last
from aibviz.inference.fit import Fit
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
class Score:
    """How a sampler did, once it has finished."""

    converged: bool
    verdict: str
    acceptance: Mapping[str, float]
    effective: float  # bulk effective draws of the worst hyperparameter
    seconds: float


@dataclass(frozen=True, eq=False)
class Entrant:
    """What is kept of a fit; its coefficients would take a hundred times the room."""

    chains: Chains
    score: Score | None = None


@dataclass(frozen=True, eq=False)
class Race:
    posterior: "samplers.contours.Posterior | None" = None  # it comes before any entrant
    entrants: tuple[Entrant, ...] = ()

    @property
    def runs(self) -> list[Chains]:
        return [entrant.chains for entrant in self.entrants]

    def paths(self, x: str = "N", y: str = "tau") -> list[Spec]:
        assert self.posterior is not None
        return path_charts(self.runs, self.posterior.surface(x, y), x, y)

    def table(self) -> pd.DataFrame:
        """Every iteration of every chain."""
        parts = []
        for run in self.runs:
            chain, step = np.indices(run.values["tau"].shape).reshape(2, -1)
            columns = {"sampler": run.title, "chain": chain + 1, "iteration": step + 1}
            columns["kept"] = step >= run.warmup
            columns["finished"] = run.finished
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
    stages = 1 + len(TITLES)
    for share, posterior in samplers.contours.stream_posterior(request.scenario, request.seed):
        yield share / stages, Race(posterior)
    data = request.scenario.simulate(request.seed)
    finished: tuple[Entrant, ...] = ()
    for stage, sampler in enumerate(TITLES, start=1):
        for entrant in _enter(TITLES[sampler], data, request.options(sampler)):
            share = entrant.chains.length / entrant.chains.planned
            yield (stage + share) / stages, Race(posterior, (*finished, entrant))
        finished = (*finished, entrant)


def _enter(title: str, data: Dataset, options: dict[str, Any]) -> Iterator[Entrant]:
    """One sampler's chains after each chunk, with their score after the last."""
    if "sampler" in options:  # compile off the clock; the contours did so for the default
        models.means.fit_means(data.y, se=data.se, sampler=options["sampler"], warmup=0, draws=1)
    warmup = options.get("warmup", 0)
    discarded = []
    for seconds, fit in _timed_fits(data, options):
        parts = [*discarded, fit.hyper]
        if fit.warming_up:  # such a fit holds its own chunk alone
            discarded = parts
        values = {
            key: scale.forward(np.hstack([part[key] for part in parts]))
            for key, scale in SCALES.items()
        }
        chains = Chains(title, values, warmup, warmup + options["draws"])
        yield Entrant(chains, _score(fit, seconds) if chains.finished else None)


def _timed_fits(data: Dataset, options: dict[str, Any]) -> Iterator[tuple[float, Fit]]:
    """The fit so far, and its seconds. The clock stands still while the caller has the turn."""
    seconds = 0.0
    resumed = time.perf_counter()
    for fit in models.means.stream_means(data.y, se=data.se, **options):
        seconds += time.perf_counter() - resumed
        yield seconds, fit
        resumed = time.perf_counter()


def _score(fit: Fit, seconds: float) -> Score:
    effective = float(fit.diagnostics.ess_bulk.min())
    return Score(fit.converged, fit.verdict, fit.acceptance, effective, seconds)
