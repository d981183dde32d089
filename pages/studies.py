"""Studies: which prior wins where, over many data sets, and whether the publication agrees."""

import streamlit as st

from aibviz.ui import jobs
from aibviz.ui.results import showing_errors
from aibviz.ui.studies.controls import open_form, show_controls
from aibviz.ui.studies.results import show_results
from aibviz.ui.studies.runs import run

form = open_form()
controls, results = st.columns([1, 3], gap="medium")

with controls, st.container(gap="xsmall"):
    buttons = st.container(horizontal=True)
    request = None
    with st.container(), showing_errors():
        request = form.request()
    show_controls(form)
    pressed = buttons.button(
        "Run", type="primary", disabled=not request, width="stretch", help="Run the study afresh."
    )
    if pressed and request:
        jobs.start("studies", request, run(request))
    job = jobs.current("studies")
    buttons.button(
        "Stop",
        on_click=job.stop if job else None,
        disabled=not (job and job.running),
        width="stretch",
        help="End the run and keep the data sets that are done.",
    )

with results, st.container(gap="xsmall"):
    show_results(form.name, request)
