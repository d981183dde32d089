"""Samplers: how a chain moves, and whether it can be trusted."""

import streamlit as st

from aibviz.ui.samplers.controls import SETTINGS, show_controls
from aibviz.ui.samplers.results import current_job, show_details, show_result
from aibviz.ui.shared import jobs
from aibviz.ui.shared.controls import open_page, run_button, stop_button

open_page("samplers", SETTINGS)
controls, results = st.columns([1, 3.6], gap="medium")

with controls, st.container(gap="xsmall"):
    buttons = st.container(horizontal=True)
    request, preset_chosen = show_controls()
    run = run_button(buttons, "Race the three samplers.")
    job = current_job(request, restart=run or preset_chosen)
    stop_button(buttons, job)

with results:
    jobs.follow(job, lambda: show_result(job, request))
    show_details(job)
