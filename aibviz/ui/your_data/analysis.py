"""Priors compared on a real table: the request, its run, and what comes of it.

Nothing here calls Streamlit, so all of it can run in a worker.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from aibviz import analysis
from aibviz.arrays import Array
from aibviz.data.tables import Table
from aibviz.figures.regression import Coordinates, Weighed
from aibviz.inference.fit import Fit
from aibviz.models.catalogue import MODELS
from aibviz.models.declaration import Problem
from aibviz.priors import Prior
from aibviz.ui.shared.common import PUBLISHED_PRIORS
from aibviz.ui.shared.examples import shared
from aibviz.ui.shared.snapshots import left_out, watch
from aibviz.ui.your_data.sources import Example, Roles, Source, Upload

if TYPE_CHECKING:
    from aibviz.estimators.linear import LinearFit

Steps = Iterator[tuple[float, "Analysis"]]

MOST_VALUES = 2_000_000  # in a download of draws


@dataclass(frozen=True)
class Length:
    """Keywords for the fits that are shown, those of each fold, and those at each fixed τ."""

    title: str
    shown: Mapping[str, int]
    folds: Mapping[str, int]
    path: Mapping[str, int]


_FULL = {"draws": None, "chains": 4, "warmup": None}  # a fit's own defaults
_BRIEF = {"draws": 100, "chains": 2, "warmup": 100}
LENGTHS = {
    "thorough": Length("Thorough: until converged", {}, {}, {"draws": 400, "chains": 2}),
    "quick": Length("Quick: a first look", {"draws": 250, "warmup": 200}, _BRIEF, _BRIEF),
}


@dataclass(frozen=True)
class Request:
    source: Source
    model: str
    roles: Roles
    priors: tuple[Prior, ...] = PUBLISHED_PRIORS
    length: str = "thorough"
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # further keywords of the fits

    @staticmethod
    def opening(example: Example) -> "Request":
        return Request(example, example.model, example.roles)

    @property
    def posing(self) -> Roles:
        """The keywords of the model's `pose`. The seed draws the rows of an example that asks."""
        return {**self.roles, "seed": self.seed} if "distinct" in self.roles else self.roles

    @cached_property
    def problem(self) -> Problem:
        return MODELS[self.model].pose(self.source.table, **self.posing)

    @property
    def keywords(self) -> dict[str, Any]:
        return self.keywords_with(LENGTHS[self.length].shown)

    def keywords_with(self, more: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.options, **more, "seed": self.seed}

    @property
    def validation_keywords(self) -> dict[str, Any]:
        """Folds take short chains, but held-out rows are scored as the shown fits would be."""
        if self.problem.test_rows is None:
            return self.keywords_with(LENGTHS[self.length].folds)
        return _FULL | self.keywords

    @property
    def is_opening(self) -> bool:
        """Whether this is a built-in example as it first opens, the same for every viewer."""
        it = self.source
        return isinstance(it, Example) and self == Request.opening(it)


@dataclass(frozen=True, eq=False)
class Analysis:
    """The results so far."""

    request: Request
    coordinates: Coordinates
    doing: str = "Starting; the very first run compiles the sampler"
    fits: tuple[Weighed, ...] = ()
    notes: tuple[str, ...] = ()
    errors: pd.DataFrame | None = None
    selectors: Mapping[str, "LinearFit"] = field(default_factory=dict)  # the baselines that select
    paths: Mapping[Prior, Mapping[float, Array]] = field(default_factory=dict)

    @property
    def code(self) -> str:
        request = self.request
        model = request.problem.model
        priors = "".join(f"    {shown.fit.prior.code},\n" for shown in self.fits)
        inputs = ", ".join(model.inputs)
        posing = ", ".join(["table", *_written(request.posing)])
        options = [f"{key}=problem.options[{key!r}]" for key in request.problem.options]
        arguments = ", ".join([inputs, "prior", *options, *_written(request.keywords)])
        code = (
            f"import aibviz\n{request.source.code}"
            f"problem = aibviz.get_model({model.name!r}).pose({posing})\n"
            f"[{inputs}] = problem.inputs\n"
            f"priors = [\n{priors}]\n"
            f"for prior in priors:\n    fit = {model.code}({arguments})\n"
            "    print(fit, fit.summary(), sep='\\n')\n"
            "    print('Selected:', list(fit.names[fit.selected()]))\n"
        )
        if model.predicts:
            keywords = ", ".join(_written(request.validation_keywords))
            code += (
                "    print(fit.submodels())\n\n"
                f"errors = aibviz.analysis.cross_validate(problem, priors, {keywords})\n"
                f"rivals = aibviz.analysis.selecting_baselines(problem, seed={request.seed})\n"
                "print(errors, aibviz.analysis.baseline_table(rivals), sep='\\n')\n"
            )
        return code

    @property
    def _fits(self) -> list[Fit]:
        return [shown.fit for shown in self.fits]

    def summaries(self) -> pd.DataFrame:
        return analysis.comparison_table(self._fits, [shown.kept for shown in self.fits])

    def submodels(self) -> pd.DataFrame:
        return analysis.by_prior(self._fits, Fit.submodels)

    def selections(self) -> pd.DataFrame:
        return analysis.baseline_table(self.selectors)

    def draws(self) -> pd.DataFrame:
        """Evenly spaced draws, if all would be too many."""
        most = max(1, MOST_VALUES // (len(self.coordinates.names) * len(self.fits)))
        return analysis.by_prior(self._fits, partial(analysis.draws_table, most=most))

    def read(self, new: Upload) -> Table:
        """New rows, read as the fitted table was."""
        if (read := self.request.problem.read) is None:
            raise ValueError("this model does not predict")
        return read(new.content)

    def predictions(self, new: Upload | None = None) -> pd.DataFrame:
        """A row for each prior and row, new or else fitted, with a 95% interval for a response."""
        if (rows := self.request.problem.rows) is None:
            raise ValueError("this model does not predict")
        X = self.read(new).frame if new else rows[0]
        return analysis.by_prior(self._fits, lambda fit: fit.predict_interval(X).rename_axis("row"))


def run(request: Request) -> Steps:
    """The share done and the analysis so far: the fits, then the baselines, then τ's path."""
    return shared(request.source if request.is_opening else None, _steps(request))


def _steps(request: Request) -> Steps:
    model = request.problem.model
    latest = Analysis(request, Coordinates(*model.unshrunk(request.problem)))
    done = 0.0
    yield done, latest
    stages = [_fit, _select, _validate, _move_tau] if model.predicts else [_fit, _move_tau]
    for index, stage in enumerate(stages):
        for share, latest in stage(latest):  # noqa: B020
            done = max(done, (index + share) / len(stages))  # a fit that runs on steps back
            yield done, latest
        if not latest.fits:
            raise ValueError(" ".join(latest.notes) or "Choose at least one prior.")


def _fit(done: Analysis) -> Steps:
    request = done.request
    refusals = analysis.refusals(request.problem.model, request.priors)
    priors = [prior for prior in request.priors if prior not in refusals]
    done = replace(done, notes=left_out(refusals))
    yield 0.0, done
    for share, label, fits in watch(request.problem, priors, Weighed.of, **request.keywords):
        yield share, replace(done, doing=f"Fitting {label}", fits=fits)
        if fits and fits[-1].fit.progress == 1:
            fits[-1].fit.selected()  # the fit remembers, so the page need not wait for it


def _select(done: Analysis) -> Steps:
    for share, selectors in analysis.stream_baselines(done.request.problem, done.request.seed):
        yield share, replace(done, doing="Fitting the baselines", selectors=selectors.fits)


def _validate(done: Analysis) -> Steps:
    request = done.request
    done = replace(done, doing="Measuring prediction error")
    priors = [shown.fit.prior for shown in done.fits]
    steps = analysis.stream_cross_validation(request.problem, priors, **request.validation_keywords)
    yield 0.0, done
    try:
        for share, errors in steps:
            done = replace(done, errors=errors)
            yield share, done
    except ValueError as error:
        yield 1.0, replace(done, notes=(*done.notes, f"No prediction error: {error}."))


def _move_tau(done: Analysis) -> Steps:
    request = done.request
    done = replace(done, doing="Moving τ")
    keywords = request.keywords_with(LENGTHS[request.length].path)
    for index, shown in enumerate(done.fits):
        for share, path in analysis.stream_tau_path(request.problem, shown.fit, **keywords):
            if path:
                done = replace(done, paths={**done.paths, shown.fit.prior: path})
            yield (index + share) / len(done.fits), done


def _written(keywords: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in keywords.items()]
