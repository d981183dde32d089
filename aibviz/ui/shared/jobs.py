"""Background jobs: a worker consumes an iterator of snapshots while the page shows the latest."""

import logging
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import streamlit as st

from aibviz.ui.shared.runs import Result
from aibviz.ui.shared.turns import PAGES, QUEUE
from aibviz.ui.shared.weighing import weigh

Snapshot = TypeVar("Snapshot")
_PATIENCE_SECONDS = 0.05


def describe_error(error: Exception) -> str:
    """What a user is told: bad input explains itself, and anything else is our fault."""
    if isinstance(error, ValueError):
        return str(error)
    return "Something went wrong inside aibviz. The server's log has the details."


class Job(Generic[Snapshot]):
    """One run of `steps`, which yields (share done, snapshot) and must not call Streamlit.

    While nobody is watching, it gives way to the jobs of viewers who are.
    """

    def __init__(
        self,
        request: Any,
        steps: Iterable[tuple[float, Snapshot]],
        is_watched: Callable[[], bool] = lambda: True,
        asked_for: bool = True,  # or did it start by itself?
    ) -> None:
        self.request = request
        self.is_watched = is_watched
        self.asked_for = asked_for
        self.latest: Snapshot | None = None
        self.progress = 0.0
        self.error: str | None = None
        self.stopped = False
        self._ended = threading.Event()
        self._lock = threading.Lock()
        try:
            QUEUE.join(self)
        except ValueError as error:
            self.error = str(error)
            self._ended.set()
        else:
            threading.Thread(target=self._work, args=[steps], daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def finished(self) -> bool:
        """Whether it ran to its end."""
        return not (self.running or self.stopped or self.error)

    @property
    def result(self) -> Any:
        """The latest snapshot or, if the run was cut short, what may be shown of it."""
        return self.latest if self.running or self.finished else self._remains

    @cached_property
    def _remains(self) -> Any:
        return self.latest.when_stopped() if isinstance(self.latest, Result) else self.latest

    @property
    def weight(self) -> int:
        """The bytes that it holds once it has ended. An example's are shared."""
        is_shared = self.request.is_example and not self.asked_for
        return 0 if self.running or is_shared else self._weight

    @cached_property
    def _weight(self) -> int:
        return weigh((self.request, self.latest))

    def wait(self, seconds: float) -> bool:
        """Wait at most this long for the job to end, and say whether it has."""
        return self._ended.wait(seconds)

    def stop(self) -> None:
        """End now and keep the latest snapshot; the worker leaves after its current step."""
        with self._lock:
            if self.running:
                self.stopped = True
                self._ended.set()
        if QUEUE.place(self):  # one that is at work holds its place until its step ends
            QUEUE.leave(self)

    def _work(self, steps: Iterable[tuple[float, Snapshot]]) -> None:
        try:
            QUEUE.take_turn(self)
            for progress, snapshot in () if self.stopped else steps:
                with self._lock:
                    if self.stopped:
                        return
                    self.progress = progress
                    self.latest = snapshot
                PAGES.give_way(_PATIENCE_SECONDS)
                QUEUE.take_turn(self)
                if self.stopped:
                    return
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("A background job failed")
            self.error = describe_error(error)
        finally:
            QUEUE.leave(self)
            self._ended.set()


def _stop_all(jobs: dict[str, Job[Any]]) -> None:
    for job in jobs.values():
        job.stop()


@st.cache_resource(scope="session", on_release=_stop_all, show_spinner=False)
def _session_jobs() -> dict[str, Job[Any]]:
    return {}


def current(name: str) -> Job[Any] | None:
    """This viewer's job of that name, running or ended."""
    return _session_jobs().get(name)


def start(name: str, request: object, steps: Iterable[tuple[float, Snapshot]]) -> Job[Snapshot]:
    """Start a job in place of this viewer's last one of that name. It ends with the session."""
    if previous := current(name):
        previous.stop()
    job = _session_jobs()[name] = Job(request, steps)
    return job


def show_progress(job: Job[Any], doing: str) -> None:
    """A progress bar, which gives the job's place in the queue while it waits."""
    place = QUEUE.place(job)
    st.progress(
        job.progress, f"Waiting for others: number {place} in the queue" if place else doing
    )


def follow(job: Job[Any], draw: Callable[[], None], every: float = 0.3) -> None:
    """Call `draw` now, and again every few tenths of a second for as long as the job runs."""
    was_running = job.running

    @st.fragment(run_every=every if was_running else None)
    def redraw() -> None:
        if was_running and not job.running:
            st.rerun()  # only a full run cancels the timer
        draw()

    redraw()
