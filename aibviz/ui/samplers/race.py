"""Three samplers raced on one data set: the request, its run, and what comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from aibviz.figures.samplers import FRAMES, Chains, path_charts
from aibviz.figures.spec import Spec
from aibviz.studies.scenarios import Scenario
from aibviz.ui import samplers
from aibviz.ui.samplers.entrants import Entrant, enter
from aibviz.ui.shared.runs import Download, Request, Result, Subject

TITLES = {"gibbs": "Gibbs", "collapsed": "Collapsed", "auto": "Default"}
MOVES = {"M": "M", "N": "N", "lambda": "λ", "tau": "τ", "joint": "all at once"}
Pairs = tuple[tuple[str, float], ...]
METHOD = r"""
All three samplers fit AIB to the same data, with four chains, one to a colour.

- **Gibbs** (Cao 2014, section 2.3.1) makes random-walk Metropolis moves in $\log M$,
  $\operatorname{logit} N$, each $\log \lambda_i$ and $\log \tau$, then draws $\sigma^2$ and
  $\theta$.
- **Collapsed** (section 2.3.2) does the same with $\theta$ integrated out.
- **Default** integrates out every $\lambda_i$ too, and proposes $(\tau, \sigma, M, N)$ at once. It
  has no step sizes or starting points to set, and keeps 1,000 draws a chain.

Given all the $\lambda_i$, $M$ and $N$ can hardly move, and the reverse, so no step size makes the
first two mix well when there are many means.

The contours hold 50%, 90% and 99% of the posterior, summed on a grid. Effective draws are those
of the worst hyperparameter, and are only a rough guide for chains that have not converged. Times
include warm-up and set-up, but not compilation. A fit has converged when every hyperparameter has
R-hat below 1.01 and at least 400 effective draws.
"""


@dataclass(frozen=True)
class RaceRequest(Request):
    """`iterations`, `step_sizes` and `start` apply to the dissertation's two samplers."""

    scenario: Scenario = field(default_factory=Scenario)
    seed: int = 0
    iterations: int = 4000
    step_sizes: Pairs = ()
    start: Pairs = ()

    @property
    def subject(self) -> Subject:
        return ("race",)

    @property
    def starts_itself(self) -> bool:
        return True

    @property
    def is_example(self) -> bool:
        return self == EXAMPLE

    def steps(self) -> Iterator[tuple[float, "Race | None"]]:
        """The contours come first. Then the samplers take turns, so that each is timed alone."""
        stages = 1 + len(TITLES)
        for share, posterior in samplers.contours.stream_posterior(self.scenario, self.seed):  # noqa: B007
            yield share / stages, None
        assert posterior is not None
        data = self.scenario.simulate(self.seed)
        finished: tuple[Entrant, ...] = ()
        for stage, sampler in enumerate(TITLES, start=1):
            for entrant in enter(TITLES[sampler], data, self.options(sampler)):
                share = entrant.chains.length / entrant.chains.planned
                yield (stage + share) / stages, Race(self, posterior, (*finished, entrant))
            finished = (*finished, entrant)

    def options(self, sampler: str) -> dict[str, Any]:
        """The keywords of `fit_means`."""
        if sampler == "auto":
            return {"draws": FRAMES, "seed": self.seed}
        half = self.iterations // 2
        length = {"warmup": half, "draws": self.iterations - half, "seed": self.seed}
        return {
            "sampler": sampler,
            "steps": dict(self.step_sizes),
            "start": dict(self.start),
            **length,
        }


@dataclass(frozen=True, eq=False)
class Race(Result):
    request: RaceRequest
    posterior: "samplers.contours.Posterior"
    entrants: tuple[Entrant, ...]
    stopped: bool = False

    @property
    def has_ended(self) -> bool:
        scores = [entrant.score for entrant in self.entrants if entrant.score]
        return self.stopped or len(scores) == len(TITLES)

    def when_stopped(self) -> Self:
        return replace(self, stopped=True)

    @property
    def about(self) -> str:
        request = self.request
        scenario = request.scenario
        data = f"{scenario.p} means, {scenario.percent:g}% of them equal to {scenario.signal:g}"
        return (
            f"AIB on {data} (seed {request.seed}): {request.iterations:,} iterations; "
            f"steps {_spelled(request.step_sizes) or 'as usual'}; "
            f"starts {_spelled(request.start) or 'scattered'}."
        )

    @property
    def stem(self) -> str:
        request = self.request
        return f"samplers p{request.scenario.p} {request.iterations} iterations seed{request.seed}"

    @property
    def method(self) -> str:
        return METHOD

    @property
    def activity(self) -> str:
        return "Racing; the charts wait, so as not to slow a sampler"

    @property
    def downloads(self) -> Sequence[Download]:
        return [Download("CSV", "chains.csv", self.table, "Every iteration of every chain.")]

    @property
    def code(self) -> str:
        request = self.request
        runs = "".join(f"    {request.options(sampler)},\n" for sampler in TITLES).replace("'", '"')
        return (
            "import aibviz\n"
            "from aibviz.studies.scenarios import Scenario\n\n"
            f"data = {request.scenario!r}.simulate(seed={request.seed})\n"
            f"runs = [\n{runs}]\n"
            "for options in runs:\n"
            '    fit = aibviz.fit_means(data.y, "aib", se=data.se, **options)\n'
            "    print(fit.verdict, fit.acceptance)\n"
        )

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
            columns["finished"] = np.full(len(step), run.finished)
            for key, name in (("tau", "log_tau"), ("M", "log_M"), ("N", "logit_N")):
                columns[name] = run.values[key].ravel()
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)


def _spelled(pairs: Pairs) -> str:
    return ", ".join(f"{MOVES[key]} {value:g}" for key, value in pairs)


EXAMPLE = RaceRequest(
    Scenario(4, 20), step_sizes=(("N", 0.3), ("tau", 0.2), ("M", 0.3), ("lambda", 3.0))
)
