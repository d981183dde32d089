"""Priors compared on one simulated data set: the request, its run, and what comes of it.

Nothing here imports Streamlit, so all of it can run in a worker.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from aibviz.arrays import Array
from aibviz.figures import fits as figures
from aibviz.figures.fits import Reference, Shown
from aibviz.figures.spec import Spec
from aibviz.figures.style import prior_labels, prior_styles
from aibviz.models.spread import with_spread
from aibviz.priors import Prior, parse_prior
from aibviz.ui.simulate.models import MEANS, MODELS, Model
from aibviz.ui.snapshots import throttled

PUBLISHED_PRIORS = tuple(map(parse_prior, ("aib", "hs", "sb", "neg", "de(rate=1)")))


@dataclass(frozen=True)
class Request:
    scenario: Any  # of one of the models
    priors: tuple[Prior, ...] = PUBLISHED_PRIORS
    tau: float | None = None  # None: learn it
    seed: int = 0

    @property
    def model(self) -> Model:
        return next(model for model in MODELS.values() if type(self.scenario) is model.scenario)

    @cached_property
    def refusals(self) -> dict[Prior, str]:
        """The priors that the model cannot fit, and why."""
        reasons = {}
        for prior in self.priors:
            try:
                self.model.check(prior)
            except ValueError as error:
                reasons[prior] = f"Left out: {error}."
        return reasons

    @property
    def fitted(self) -> tuple[Prior, ...]:
        return tuple(prior for prior in self.priors if prior not in self.refusals)

    def code(self, reference: Reference) -> str:
        priors, kind = "".join(f"    {prior.code},\n" for prior in self.fitted), type(self.scenario)
        name, rival = (reference.estimator, "data.mle") if reference.estimator else ("Zero", "0")
        return (
            "import aibviz\n"
            f"from {kind.__module__} import {kind.__name__}\n\n"
            f"scenario = {self.scenario!r}\n"
            f"data = scenario.simulate(seed={self.seed})\n"
            f"priors = [\n{priors}]\n"
            f'print("{name}", data.loss({rival}))\n'
            "for prior in priors:\n"
            f"    fit = {self.model.code(tau=self.tau, seed=self.seed)}\n"
            "    print(prior.label, data.loss(fit.mean), fit.verdict)\n"
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """The fits so far. Charts are built once, when they are first looked at."""

    data: Any
    observed: Array
    reference: Reference
    fits: tuple[Shown, ...] = ()

    @cached_property
    def overview(self) -> list[Spec]:
        data, fits, reference = self.data, self.fits, self.reference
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
        known = {
            "truth": self.data.truth,
            self.reference.name.lower().replace(" ", "_"): self.observed,
        }
        tables = {}
        for shown in self.fits:
            summary = with_spread(shown.fit.summary(), shown.fit)
            names = list(shown.fit.names)
            table = pd.DataFrame(known, index=names).reindex(summary.index).join(summary)
            if shown.fit.inclusion is not None:
                table["inclusion"] = pd.Series(shown.fit.inclusion, index=names)
            tables[shown.fit.prior.spec] = table
        return pd.concat(tables, names=["prior", "parameter"])


EXAMPLE = Request(MEANS.build(lambda setting: setting.default))
_finished: dict[Request, Comparison] = {}  # the example alone, which every viewer opens on


def run(request: Request) -> Iterator[tuple[float, Comparison]]:
    """The share done and the comparison so far, starting with the data alone."""
    if request in _finished:
        yield 1.0, _finished[request]
        return
    model, data = request.model, request.scenario.simulate(request.seed)
    done = latest = Comparison(data, *model.reference(data))
    yield 0.0, done

    priors, share = request.fitted, 0.0
    looks = zip(priors, prior_styles(priors), prior_labels(priors), strict=True)
    for index, (prior, style, label) in enumerate(looks):
        fits = model.stream(data, prior, tau=request.tau, seed=request.seed)
        for progress, shown in throttled(fits, partial(Shown.of, style=style, label=label)):
            if shown:
                latest = replace(done, fits=(*done.fits, shown))
            # A fit that runs on steps back.
            share = max(share, (index + progress) / len(priors))
            yield share, latest
        done = latest
    if request == EXAMPLE:
        _finished[request] = done
