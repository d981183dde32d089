"""The state of a run, in one line beside its result."""

from typing import Any

import streamlit as st

from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.runs import Verdict
from aibviz.ui.shared.turns import QUEUE

STARTING = "Starting; the very first run compiles the sampler"


def show_progress(job: Job[Any], activity: str) -> None:
    """A progress bar, which gives the job's place in the queue while it waits."""
    if place := QUEUE.place(job):
        activity = f"Waiting for others: number {place} in the queue"
    st.progress(job.progress, literal(activity))


def show_verdicts(verdicts: list[Verdict]) -> None:
    lines = [f":{it.colour}[**{literal(it.headline)}**] {literal(it.detail)}" for it in verdicts]
    if lines:
        st.markdown(" ".join(lines))


def stopped(job: Job[Any]) -> Verdict:
    if job.result is None:
        return Verdict("orange", "Stopped", "before it had anything to show.")
    return Verdict("orange", f"Stopped at {job.progress:.0%}.", "These are the results so far.")


def changed(obstacle: str) -> Verdict:
    return Verdict(
        "orange", "The controls have changed.", sentence(obstacle or "Press Run to update")
    )


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
