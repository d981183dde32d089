import gc
import threading
import weakref
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from aibviz.ui.shared.desks import CROWDED_OUT, Desks
from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.history import MOST_JOBS, History
from aibviz.ui.shared.runs import Request, Result
from aibviz.ui.shared.weighing import weigh

PATIENCE = 60
MB = 1_000_000


@dataclass(frozen=True)
class Order(Request):
    table: str
    seed: int = 0
    fails: bool = False
    megabytes: int = 0
    gate: threading.Event | None = None

    @property
    def subject(self):
        return (self.table,)

    def steps(self):
        yield 0.5, Answer(self)
        if self.gate:
            self.gate.wait(PATIENCE)
        if self.fails:
            raise ValueError("it failed")
        yield 1.0, Answer(self, np.ones(self.megabytes * MB // 8))


@dataclass(eq=False)
class Answer(Result):
    request: Order
    draws: np.ndarray | None = None
    about = stem = method = code = ""


def run(history, *arguments, **keywords):
    job = history.start(Order(*arguments, **keywords), asked_for=True)
    assert job.wait(PATIENCE)
    return job


def shown(history, request, saved=None):
    result, _ = history.to_show(request.subject, request, saved)
    return result and result.request


@pytest.fixture
def history():
    return History(lambda: True)


def test_a_result_is_shown_only_for_its_own_data(history):
    run(history, "a")
    assert shown(history, Order("b")) is None
    run(history, "b")
    assert shown(history, Order("a", seed=9)) == Order("a")


def test_a_failure_destroys_nothing(history):
    run(history, "a")
    assert run(history, "a", fails=True).error
    assert shown(history, Order("a", fails=True)) == Order("a")


def test_an_earlier_run_or_the_saved_one_comes_back_with_its_settings(history):
    saved = Answer(Order("a"))
    assert shown(history, Order("a", 1), saved) == Order("a")
    run(history, "a", 1)
    run(history, "a", 2)
    seeds = [shown(history, Order("a", seed), saved).seed for seed in range(4)]
    assert seeds == [0, 1, 2, 2]


def test_a_run_that_was_asked_for_goes_on_beside_an_example(history):
    gate = threading.Event()
    own = history.start(Order("own", gate=gate), asked_for=True)
    first = history.start(Order("first", gate=gate), asked_for=False)
    history.start(Order("second"), asked_for=False)
    assert own.running and first not in history.jobs
    history.start(Order("own", 1), asked_for=True)
    assert own.stopped and first.stopped
    gate.set()


def test_many_runs_of_one_table_do_not_push_out_anothers(history):
    run(history, "own")
    for seed in range(2 * MOST_JOBS):
        run(history, "example", seed)
    assert len(history.jobs) == MOST_JOBS
    assert shown(history, Order("own")) == Order("own")


class Clock:
    minutes = 0

    def __call__(self):
        return 60 * self.minutes


def test_a_desk_outlasts_ten_minutes_and_is_freed_in_the_end():
    clock = Clock()
    desks = Desks(lambda: 100 * MB, clock)
    desk = desks.open("tab")
    desk.receive("table", Upload("a.csv", b"x\n1"))
    result = weakref.ref(run(desk.history("page"), "a").result)
    assert not desks.open("another tab").holds_work

    clock.minutes += 10
    desks.tidy()
    assert not desk.is_watched()
    assert desks.open("tab") is desk and desk.is_watched() and result()

    clock.minutes += 16
    desks.tidy()
    assert not desks.open("tab").holds_work
    for thread in threading.enumerate():  # the worker may not have left yet
        if "_work" in thread.name:
            thread.join(PATIENCE)
    gc.collect()
    assert result() is None and not desk.uploads


def test_memory_is_taken_from_old_runs_then_absent_viewers_then_the_heaviest():
    clock = Clock()
    desks = Desks(lambda: 10.5 * MB, clock)
    absent = desks.open("absent")
    run(absent.history("page"), "a", megabytes=2)
    clock.minutes += 1
    heavy = desks.open("heavy")
    light = desks.open("light")
    run(heavy.history("page"), "a", 1, megabytes=2)
    run(heavy.history("page"), "a", 2, megabytes=5)
    run(light.history("page"), "a", megabytes=1)

    def jobs_left(wanted):
        assert desks.tidy(wanted * MB)
        return [len(desk.jobs) for desk in (absent, heavy, light)]

    assert not desks.tidy(11 * MB)
    assert jobs_left(0) == [1, 2, 1]
    assert jobs_left(2) == [1, 1, 1]
    assert jobs_left(4) == [0, 1, 1] and not heavy.loss
    assert jobs_left(6) == [0, 0, 1]
    assert (heavy.loss, light.loss) == (CROWDED_OUT, "")


def test_what_belongs_to_a_file_goes_with_it():
    desk = Desks(lambda: MB).open("tab")
    first = Upload("a.csv", b"x\n1", choices={"response": "x"})
    desk.receive("table", first)
    desk.receive(f"new rows:{first.digest}", Upload("new.csv", b"x\n2"))
    run(desk.history("page"), first.digest)

    desk.receive("table", Upload("a.csv", b"x\n1"))
    assert desk.uploads["table"].choices == first.choices and len(desk.uploads) == 2
    desk.receive("table", Upload("a.csv", b"x\n3"))
    assert desk.uploads["table"].choices == {} and len(desk.uploads) == 1

    desk.receive("table", first)
    assert desk.jobs
    desk.remove("table")
    assert not desk.holds_work


def test_weighing_finds_arrays_views_and_tables_once():
    array = np.ones(MB // 8)
    held = {"same": [array, array], "view": np.ones(MB // 8)[:1], "table": pd.DataFrame(array + 1)}
    assert weigh(held) == pytest.approx(3 * MB, rel=0.01)
