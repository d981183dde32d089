"""How the viewers of one server share its cores: a bounded queue, and right of way for pages."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Member(Protocol):
    @property
    def is_watched(self) -> Callable[[], bool]: ...

    def stop(self) -> None: ...


class Queue:
    """The first `places` in line may work. One that has had a full turn goes to the back, and
    those that nobody is watching stand behind the rest."""

    def __init__(self, places: int, longest: int, turn_seconds: float) -> None:
        self._places = places
        self._longest = longest
        self._turn = turn_seconds
        self._line: dict[Member, float | None] = {}  # when each one's turn began
        self._changed = threading.Condition()

    def join(self, member: Member) -> None:
        with self._changed:
            if len(self._line) >= self._longest:
                last = self._in_order()[-1]
                if last.is_watched():
                    raise ValueError("The server's queue is full. Try again in a minute.")
                last.stop()
                self.leave(last)
            self._line[member] = None

    def leave(self, member: Member) -> None:
        with self._changed:
            self._line.pop(member, None)
            self._changed.notify_all()

    def place(self, member: Member) -> int:
        """1 for the next to start; 0 while it works, or once it has left."""
        with self._changed:
            ahead = self._in_order().index(member) if member in self._line else 0
            return max(0, ahead + 1 - self._places)

    def take_turn(self, member: Member) -> None:
        """Call before each step of work. Returns when it may go on, or has left."""
        with self._changed:
            began = self._line.get(member)
            if began and len(self._line) > self._places and time.monotonic() > began + self._turn:
                self.leave(member)
                self._line[member] = None
            while self.place(member):
                self._changed.wait(1)  # a viewer comes or goes without a signal
            if member in self._line and self._line[member] is None:
                self._line[member] = time.monotonic()

    def _in_order(self) -> list[Member]:
        return sorted(self._line, key=lambda member: not member.is_watched())


class RightOfWay:
    """Pages and jobs share one interpreter lock, so jobs pause while a page is being drawn."""

    def __init__(self) -> None:
        self._drawing = 0
        self._changed = threading.Condition()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with self._changed:
            self._drawing += 1
        try:
            yield
        finally:
            with self._changed:
                self._drawing -= 1
                self._changed.notify_all()

    def give_way(self, at_most: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._drawing, at_most)


QUEUE = Queue(places=2, longest=100, turn_seconds=5)
PAGES = RightOfWay()
