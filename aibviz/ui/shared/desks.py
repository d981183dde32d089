"""What the server keeps for each tab: its uploads and its runs.

A desk is found by a secret that only its tab knows. Streamlit's sessions have no part in it, so it
outlasts a reload or a broken connection.
"""

import secrets
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aibviz import inference
from aibviz.ui.shared.history import History
from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.offers import Offer

if TYPE_CHECKING:
    from aibviz.ui.shared.files import Upload

ABSENT_SECONDS = 20  # a tab calls every five
KEPT_MINUTES = 15
MOST_DESKS = 2000
MEMORY_SHARE = 0.25
EXPIRED = (
    "This tab’s earlier uploads and runs are gone: the server was restarted, ran short of memory, "
    f"or did not hear from the tab for {KEPT_MINUTES} minutes. Upload or run them again."
)
CROWDED_OUT = "The server ran short of memory, and dropped an earlier run of yours."


class Desk:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.name = secrets.token_hex(8)  # lets a tab notice that its desk is a new one
        self.uploads: dict[str, Upload] = {}  # by slot
        self.slots: set[str] = set()  # those that a page has offered
        self.histories: dict[str, History] = {}  # by page
        self.offers: dict[str, dict[str, Offer]] = {}  # the downloads on each page
        self.redraws: dict[str, Callable[[], None]] = {}
        self.revision = 0  # when it changes, the tab draws its page again
        self.loss = ""  # what has gone, until the viewer moves on
        self._clock = clock
        self._seen = clock()

    def touch(self) -> None:
        self._seen = self._clock()

    @property
    def seconds_away(self) -> float:
        return self._clock() - self._seen

    def is_watched(self) -> bool:
        return self.seconds_away < ABSENT_SECONDS

    def history(self, page: str) -> History:
        return self.histories.setdefault(page, History(self.is_watched))

    @property
    def jobs(self) -> list[Job[Any]]:
        return [job for history in list(self.histories.values()) for job in history.jobs]

    def superseded(self) -> list[Job[Any]]:
        return [job for history in list(self.histories.values()) for job in history.superseded()]

    @property
    def holds_work(self) -> bool:
        """Whether the viewer would miss it."""
        return bool(self.uploads) or any(job.asked_for for job in self.jobs)

    @property
    def weight(self) -> int:
        uploads = list(self.uploads.values())
        return sum(it.weight for it in uploads) + sum(job.weight for job in self.jobs)

    def receive(self, slot: str, upload: "Upload") -> None:
        """The runs of a file that is replaced stop, and show again if it comes back."""
        self.loss = ""
        earlier = self.uploads.get(slot)
        if earlier and earlier.digest == upload.digest:
            upload.choices.update(earlier.choices)
        elif earlier:
            self._vacate(slot)
        self.uploads[slot] = upload

    def remove(self, slot: str) -> None:
        """Forget a file, and all that was made from it."""
        if upload := self.uploads.get(slot):
            self._vacate(slot)
            self.drop(self._jobs_on(upload))

    def drop(self, jobs: list[Job[Any]]) -> None:
        for history in list(self.histories.values()):
            history.drop(lambda job: job in jobs)
        self.offers.clear()  # they may hold those jobs' results
        self.redraws.clear()
        self.revision += 1

    def clear(self) -> None:
        self.uploads.clear()
        self.drop(self.jobs)

    def _vacate(self, slot: str) -> None:
        """A slot whose name holds the file's digest belongs to that file, and goes with it."""
        leaving = self.uploads[slot]
        self.uploads = {
            name: upload
            for name, upload in self.uploads.items()
            if name != slot and leaving.digest not in name
        }
        for job in self._jobs_on(leaving):
            job.stop()

    def _jobs_on(self, upload: "Upload") -> list[Job[Any]]:
        return [job for job in self.jobs if upload.digest in job.request.subject]


class Desks:
    """All the desks, within a budget of memory. Absent viewers' go first."""

    def __init__(
        self, budget: Callable[[], float], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._budget = budget
        self._clock = clock
        self._desks: dict[str, Desk] = {}
        self._lock = threading.RLock()

    def open(self, secret: str) -> Desk:
        """The tab's desk, or a new one."""
        with self._lock:
            if secret not in self._desks:
                if len(self._desks) >= MOST_DESKS:
                    self._close(self._least_missed()[0])
                self._desks[secret] = Desk(self._clock)
            desk = self._desks[secret]
            desk.touch()
            return desk

    def tidy(self, wanted: int = 0) -> bool:
        """Close expired desks, and make room for `wanted` more bytes. Say whether there is."""
        with self._lock:
            for secret, desk in list(self._desks.items()):
                if desk.seconds_away > 60 * KEPT_MINUTES:
                    self._close(secret)
            budget = self._budget()
            while wanted + sum(desk.weight for desk in self._desks.values()) > budget:
                if wanted > budget or not self._free_something():
                    return False
            return True

    def keep_tidy(self) -> None:
        """For a thread of its own."""
        while True:
            time.sleep(5)
            self.tidy()

    def _free_something(self) -> bool:
        """Superseded runs go first, then absent viewers' desks, then the heaviest desk's runs."""
        heaviest_first = sorted(self._desks.values(), key=lambda desk: -desk.weight)
        for desk in heaviest_first:
            if spare := desk.superseded():
                desk.drop(spare)
                return True
        for secret in self._least_missed():
            if self._desks[secret].weight and not self._desks[secret].is_watched():
                self._close(secret)
                return True
        for desk in heaviest_first:
            if weighty := [job for job in desk.jobs if job.weight]:
                desk.drop([max(weighty, key=lambda job: job.weight)])
                desk.loss = CROWDED_OUT
                return True
        return False

    def _least_missed(self) -> list[str]:
        desks = self._desks
        return sorted(desks, key=lambda it: (desks[it].holds_work, -desks[it].seconds_away))

    def _close(self, secret: str) -> None:
        self._desks.pop(secret).clear()


DESKS = Desks(lambda: MEMORY_SHARE * inference.memory.allowed_bytes())
