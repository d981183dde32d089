import threading

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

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


def test_a_job_ends_when_it_is_replaced_or_its_session_is_released():
    def script():
        import streamlit as st

        from aibviz.ui.shared import jobs

        gate = st.session_state.gate
        steps = ((1.0, gate.wait(60)) for _ in range(1))
        st.session_state.started.append(jobs.start("demo", None, steps))

    page, started, gate = (
        AppTest.from_function(script, default_timeout=PATIENCE),
        [],
        threading.Event(),
    )
    page.session_state.started, page.session_state.gate = started, gate
    page.run().run()
    assert [job.stopped for job in started] == [True, False]
    st.cache_resource.clear()
    assert started[1].stopped
    gate.set()
