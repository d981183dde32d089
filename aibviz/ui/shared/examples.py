"""The examples that every viewer opens on are run once, and shared. Nothing else ever is."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, TypeVar

Result = TypeVar("Result")

FINISHED: dict[Hashable, Any] = {}


def shared(
    example: Hashable | None, steps: Iterable[tuple[float, Result]], afresh: bool = False
) -> Iterator[tuple[float, Result]]:
    """A job's steps, or only their result if this example has been run to its end before.

    `example` is None for a request that is the viewer's own.
    """
    if example in FINISHED and not afresh:
        yield 1.0, FINISHED[example]
        return
    for share, result in steps:
        yield share, result
    if example is not None:
        FINISHED[example] = result
