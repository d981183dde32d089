"""Runs that are the same for every viewer are made once, and shared: the examples that pages open
on, and the lessons' steps. Nothing of a viewer's own ever is."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from aibviz.ui.shared.runs import Request

MOST_KEPT = 32

_finished: dict[Hashable, Any] = {}  # the most recently used last
_lock = threading.Lock()


def steps_of(request: Request) -> Iterator[tuple[float, Any]]:
    """The request's steps, or only their result if it is an example that has been run before."""
    if request.is_example:
        return once((type(request), request.subject), request.steps())
    return request.steps()


def once(key: Hashable, steps: Iterable[tuple[float, Any]]) -> Iterator[tuple[float, Any]]:
    """The steps, or only their result if those of this key have been run to their end."""
    result = _finished.get(key)
    if result is None:
        for share, result in steps:
            yield share, result
    else:
        yield 1.0, result
    with _lock:
        _finished.pop(key, None)
        _finished[key] = result
        if len(_finished) > MOST_KEPT:
            del _finished[next(iter(_finished))]
