"""Priors compared on one simulated data set: the request, its run, and what comes of it.

Nothing here imports Streamlit, so all of it can run in a worker.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from aibviz import analysis
from aibviz.arrays import Array
from aibviz.figures import fits as figures
from aibviz.figures.fits import Shown
from aibviz.figures.spec import Spec
from aibviz.models.declaration import Model
from aibviz.priors import Prior
from aibviz.studies.reference import Reference
from aibviz.studies.scenarios import Scenario
from aibviz.studies.simulated import Signals, Simulated
from aibviz.ui.shared.common import PUBLISHED_PRIORS
from aibviz.ui.shared.examples import shared
from aibviz.ui.shared.snapshots import watch


@dataclass(frozen=True)
class Request:
    scenario: Signals
    priors: tuple[Prior, ...] = PUBLISHED_PRIORS
    tau: float | None = None  # None: learn it
    seed: int = 0

    @property
    def model(self) -> Model:
        return self.scenario.model

    @cached_property
    def refusals(self) -> dict[Prior, str]:
        """The priors that the model cannot fit, and why."""
        return analysis.refusals(self.model, self.priors)

    @property
    def fitted(self) -> tuple[Prior, ...]:
        return tuple(prior for prior in self.priors if prior not in self.refusals)

    def code(self, result: "Comparison") -> str:
        priors = "".join(f"    {prior.code},\n" for prior in self.fitted)
        kind = type(self.scenario)
        estimator = result.reference.estimator
        name, rival = (estimator, "data.mle") if estimator else ("Zero", "0")
        inputs = ", ".join(f"data.{name}" for name in self.model.inputs)
        keywords = {**result.data.options, "tau": self.tau, "seed": self.seed}
        written = ", ".join(f"{key}={value!r}" for key, value in keywords.items())
        return (
            "import aibviz\n"
            f"from {kind.__module__} import {kind.__name__}\n\n"
            f"scenario = {self.scenario!r}\n"
            f"data = scenario.simulate(seed={self.seed})\n"
            f"priors = [\n{priors}]\n"
            f'print("{name}", data.loss({rival}))\n'
            "for prior in priors:\n"
            f"    fit = {self.model.code}({inputs}, prior, {written})\n"
            "    print(prior.label, data.loss(fit.mean), fit.verdict)\n"
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """The fits so far. Charts are built once, when they are first looked at."""

    data: Simulated
    observed: Array
    reference: Reference
    fits: tuple[Shown, ...] = ()

    @cached_property
    def overview(self) -> list[Spec]:
        data = self.data
        fits = self.fits
        reference = self.reference
        of_rival = data.loss(reference.rival(self.observed))
        return [
            figures.shrinkage(fits, self.observed, data.truth, reference),
            figures.losses(fits, [data.loss(shown.mean) for shown in fits], of_rival, reference),
            figures.lambda_boxes(fits, {"Signals": data.truth != 0, "Noise": data.truth == 0}),
            figures.tau_boxes(fits),
        ]

    @cached_property
    def intervals(self) -> list[Spec]:
        return [figures.intervals(self.fits, self.observed, self.data.truth, self.reference)]

    @cached_property
    def inclusion(self) -> list[Spec]:
        sparse = [shown for shown in self.fits if shown.fit.prior.zero_mass]
        return (
            [figures.inclusion(sparse, self.observed, self.data.truth, self.reference)]
            if sparse
            else []
        )

    @cached_property
    def shapes(self) -> list[Spec]:
        return [figures.shapes(shown) for shown in self.fits if shown.fit.prior.learned]

    def table(self) -> pd.DataFrame:
        """A row for each prior and parameter: the truth where there is one, and the summary."""
        observed = {self.reference.name.lower().replace(" ", "_"): self.observed}
        return analysis.truth_table([shown.fit for shown in self.fits], self.data.truth, **observed)


EXAMPLE = Request(Scenario.from_controls())


def run(request: Request) -> Iterator[tuple[float, Comparison]]:
    """The share done and the comparison so far, starting with the data alone."""
    return shared(request if request == EXAMPLE else None, _steps(request))


def _steps(request: Request) -> Iterator[tuple[float, Comparison]]:
    data = request.scenario.simulate(request.seed)
    latest = Comparison(data, *data.reference)
    yield 0.0, latest
    steps = watch(data.problem, request.fitted, Shown.of, tau=request.tau, seed=request.seed)
    for share, _, fits in steps:
        if fits != latest.fits:  # else its charts would be built again
            latest = replace(latest, fits=fits)
        yield share, latest
