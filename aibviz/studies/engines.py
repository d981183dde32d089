"""Where the work of a study runs: on this machine's cores, or on a Dask cluster."""

import itertools
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any

from loky import get_reusable_executor

_CONNECT_SECONDS = _IDLE_SECONDS = 10
_WORTH_PROCESSES = 4.0  # seconds of work, which starting them takes about a third of
_CLUSTER_WINDOW = 4096

Results = Generator[Any, None, None]


def on_cores(work: Callable[[Any], Any], items: Sequence[Any], workers: int) -> Results:
    """The results as they finish. Short work is done here, and the rest in other processes."""
    quickest = float("inf")
    for done, item in enumerate(items):
        # The quickest so far, as the first few items pay for tables and compilation.
        if workers > 1 and done >= 3 and quickest * (len(items) - done) > _WORTH_PROCESSES:
            pool = get_reusable_executor(workers, timeout=_IDLE_SECONDS)
            yield from _as_finished(pool, work, items[done:], 4 * workers)
            return
        began = time.perf_counter()
        result = work(item)
        quickest = min(quickest, time.perf_counter() - began)
        yield result


def on_cluster(work: Callable[[Any], Any], items: Sequence[Any], address: str) -> Results:
    """The scheduler gives the work of a lost worker to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('a scheduler needs Dask: run pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield from _as_finished(client.get_executor(pure=False), work, items, _CLUSTER_WINDOW)


def _as_finished(
    pool: Executor, work: Callable[[Any], Any], items: Sequence[Any], window: int
) -> Results:
    """Only `window` items wait at a time, so that runs which share the pool take turns."""
    waiting = iter(items)
    running: set[Future[Any]] = set()
    try:
        while True:
            running |= {
                pool.submit(work, i) for i in itertools.islice(waiting, window - len(running))
            }
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
    finally:
        for future in running:
            future.cancel()
