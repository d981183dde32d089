"""Priors compared on one simulated data set: the request, its run, and what comes of it.

Nothing here imports Streamlit, so all of it can run in a worker.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from aibviz.figures import fits as figures
from aibviz.figures.fits import Shown
from aibviz.figures.spec import Spec
from aibviz.figures.style import prior_labels, prior_styles
from aibviz.priors import Prior, parse_prior
from aibviz.studies.scenarios import Dataset, Scenario

PUBLISHED_PRIORS = tuple(map(parse_prior, ("aib", "hs", "sb", "neg", "de(rate=1)")))


@dataclass(frozen=True)
class Request:
    scenario: Scenario
    priors: tuple[Prior, ...] = PUBLISHED_PRIORS
    tau: float | None = None  # None: learn it
    seed: int = 0

    @property
    def fitted(self) -> tuple[Prior, ...]:
        return tuple(prior for prior in self.priors if prior.proper)

    @property
    def refusals(self) -> Iterator[str]:
        """Why each of the other priors is left out."""
        for prior in self.priors:
            try:
                prior.require_proper()
            except ValueError as error:
                yield f"Left out: {error}."

    @property
    def code(self) -> str:
        priors = "".join(f"    {prior.code},\n" for prior in self.fitted)
        options = f"se=data.se, tau={self.tau}, seed={self.seed}"
        return (
            "import aibviz\n"
            "from aibviz.studies.scenarios import Scenario\n\n"
            f"scenario = {self.scenario!r}\n"
            f"data = scenario.simulate(seed={self.seed})\n"
            f"priors = [\n{priors}]\n"
            'print("MLE", data.loss(data.mle))\n'
            "for prior in priors:\n"
            f"    fit = aibviz.fit_means(data.y, prior, {options})\n"
            "    print(prior.label, data.loss(fit.mean), fit.verdict)\n"
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """The fits so far. Charts are built once, when they are first looked at."""

    data: Dataset
    fits: tuple[Shown, ...] = ()

    @cached_property
    def overview(self) -> list[Spec]:
        data, fits = self.data, self.fits
        return [
            figures.shrinkage(fits, data.mle, data.truth),
            figures.losses(fits, [data.loss(shown.mean) for shown in fits], data.loss(data.mle)),
            figures.lambda_boxes(fits, {"Signals": data.truth != 0, "Noise": data.truth == 0}),
            figures.tau_boxes(fits),
        ]

    @cached_property
    def intervals(self) -> list[Spec]:
        return [figures.intervals(self.fits, self.data.mle, self.data.truth)]

    @cached_property
    def inclusion(self) -> list[Spec]:
        sparse = [shown for shown in self.fits if shown.fit.prior.zero_mass]
        return [figures.inclusion(sparse, self.data.mle, self.data.truth)] if sparse else []

    @cached_property
    def shapes(self) -> list[Spec]:
        return [figures.shapes(shown) for shown in self.fits if shown.fit.prior.learned]

    def table(self) -> pd.DataFrame:
        """A row for each prior and parameter: the truth where there is one, and the summary."""
        known = {"truth": self.data.truth, "observed": self.data.mle}
        tables = {}
        for shown in self.fits:
            summary = shown.fit.summary()
            names = list(shown.fit.names)
            table = pd.DataFrame(known, index=names).reindex(summary.index).join(summary)
            if shown.fit.inclusion is not None:
                table["inclusion"] = pd.Series(shown.fit.inclusion, index=names)
            tables[shown.fit.prior.spec] = table
        return pd.concat(tables, names=["prior", "parameter"])


EXAMPLE = Request(Scenario(signal=10.0))  # large signals set the priors apart
_finished: dict[Request, Comparison] = {}  # the example alone, which every viewer opens on


def run(request: Request) -> Iterator[tuple[float, Comparison]]:
    """The share done and the comparison so far, starting with the data alone."""
    if request in _finished:
        yield 1.0, _finished[request]
        return
    done = latest = Comparison(request.scenario.simulate(request.seed))
    yield 0.0, done

    from aibviz.models.means import stream_means  # imports numba, which no chart should wait for

    data, priors, share = done.data, request.fitted, 0.0
    looks = zip(priors, prior_styles(priors), prior_labels(priors), strict=True)
    for index, (prior, style, label) in enumerate(looks):
        due = time.monotonic() + 0.25
        for fit in stream_means(data.y, prior, se=data.se, tau=request.tau, seed=request.seed):
            if (began := time.monotonic()) >= due or fit.progress == 1:
                latest = replace(done, fits=(*done.fits, Shown.of(fit, style, label)))
                # At large p a summary costs more than a chunk; give it a third of the time at most.
                due = time.monotonic() + max(0.25, 2 * (time.monotonic() - began))
            share = max(
                share, (index + fit.progress) / len(priors)
            )  # a fit that runs on steps back
            yield share, latest
        done = latest
    if request == EXAMPLE:
        _finished[request] = done
