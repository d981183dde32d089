"""Where the work of a study runs: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from typing import Any

_CONNECT_SECONDS = 10

Results = Generator[Any, None, None]


def on_cores(work: Callable[[Any], Any], items: Sequence[Any], workers: int) -> Results:
    """The results as they finish. One worker runs in the caller's thread, a step at a time."""
    if workers == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from _as_finished(pool, work, items)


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
        yield from _as_finished(client.get_executor(pure=False), work, items)


def _as_finished(pool: Executor, work: Callable[[Any], Any], items: Sequence[Any]) -> Results:
    futures = [pool.submit(work, item) for item in items]
    try:
        for future in as_completed(futures):
            yield future.result()
    finally:
        for future in futures:
            future.cancel()
