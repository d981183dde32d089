"""Summarise running fits often enough to watch, and seldom enough not to slow them."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from aibviz import analysis
from aibviz.figures.style import Style, prior_labels, prior_styles
from aibviz.inference.fit import Fit
from aibviz.models.declaration import Problem
from aibviz.priors import Prior

Snapshot = TypeVar("Snapshot")

_INTERVAL = 0.25  # seconds
_REST = 4  # at large p a summary costs more than a chunk, so it gets a fifth of the time at most


def watch(
    problem: Problem,
    priors: Sequence[Prior],
    summarise: Callable[[Fit, Style, str], Snapshot],
    **keywords: Any,
) -> Iterator[tuple[float, str, tuple[Snapshot, ...]]]:
    """Fit each prior. Yield the share done, the label of the one in hand, and the latest summary
    of each so far. A finished fit is always summarised."""
    styles = prior_styles(priors)
    labels = prior_labels(priors)
    latest: tuple[Snapshot, ...] = ()
    finished = 0
    due = time.monotonic() + _INTERVAL
    for share, fit in analysis.stream_priors(problem, priors, **keywords):
        began = time.monotonic()
        if began >= due or fit.progress == 1:
            latest = (*latest[:finished], summarise(fit, styles[finished], labels[finished]))
            due = time.monotonic() + max(_INTERVAL, _REST * (time.monotonic() - began))
        yield share, labels[finished], latest
        if fit.progress == 1:
            finished += 1
            due = time.monotonic() + _INTERVAL


def left_out(refusals: dict[Prior, str]) -> tuple[str, ...]:
    """A note on each prior that a model refused."""
    return tuple(f"Left out: {reason}." for reason in refusals.values())
