"""Simulate: what each prior does on one data set whose truth is known."""

import streamlit as st

from aibviz.ui.shared import jobs
from aibviz.ui.shared.controls import open_page, run_button, stop_button
from aibviz.ui.simulate.controls import SETTINGS, show_controls
from aibviz.ui.simulate.results import current_job, show_details, show_result

open_page("simulate", SETTINGS)
controls, results = st.columns([1, 3.2], gap="medium")

with controls, st.container(gap="xsmall"):
    buttons = st.container(horizontal=True)
    request, preset_chosen = show_controls()
    run = run_button(buttons, "Simulate, then fit each prior.")
    job = current_job(request, restart=run or preset_chosen)
    stop_button(buttons, job)

with results:
    jobs.follow(job, lambda: show_result(job, request))
    show_details(job)
