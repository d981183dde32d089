"""One sampler's part in a race: its chains so far, and at the end its score."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from aibviz import models
from aibviz.arrays import Array
from aibviz.figures.samplers import SCALES, Chains
from aibviz.inference.fit import Fit
from aibviz.studies.scenarios import Dataset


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


def enter(title: str, data: Dataset, options: dict[str, Any]) -> Iterator[Entrant]:
    """One sampler's chains after each chunk, with their score after the last."""
    if "sampler" in options:  # compile off the clock; the contours did so for the default
        models.means.fit_means(data.y, se=data.se, sampler=options["sampler"], warmup=0, draws=1)
    warmup = options.get("warmup", 0)
    discarded: list[Mapping[str, Array]] = []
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
