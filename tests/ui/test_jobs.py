import threading

import pytest

from aibviz.ui.shared.jobs import Job

PATIENCE = 60


def test_a_finished_job_keeps_its_request_and_last_snapshot():
    job = Job("asked", [(0.5, "half"), (1.0, "all")])
    assert job.wait(PATIENCE)
    job.stop()  # too late to count
    assert (job.request, job.latest, job.progress) == ("asked", "all", 1.0)
    assert (job.running, job.stopped, job.error) == (False, False, None)


def test_stop_keeps_what_was_drawn_and_releases_the_worker():
    drawn, resume, closed = (threading.Event() for _ in range(3))
    taken = []

    def steps():
        try:
            yield 0.25, "first"
            drawn.set()
            resume.wait(PATIENCE)
            for step in range(5):
                taken.append(step)
                yield 0.5, "later"
        finally:
            closed.set()

    job = Job(None, steps())
    assert drawn.wait(PATIENCE)
    assert job.running
    job.stop()
    assert (job.running, job.stopped) == (False, True)
    resume.set()
    assert closed.wait(PATIENCE)
    assert (job.latest, job.progress, taken) == ("first", 0.25, [0])


@pytest.mark.parametrize(
    ("error", "shown", "logged"),
    [(ValueError("y is empty"), "y is empty", False), (KeyError("x"), "Something went", True)],
)
def test_an_error_leaves_a_message_and_the_last_snapshot(error, shown, logged, caplog):
    def steps():
        yield 0.5, "half"
        raise error

    job = Job(None, steps())
    assert job.wait(PATIENCE)
    assert job.error.startswith(shown)
    assert job.latest == "half"
    assert ("Traceback" in caplog.text) == logged
