"""Studies: which prior wins where, over many data sets, and whether the publication agrees."""

import streamlit as st

from aibviz.ui.studies.controls import open_form, show_controls
from aibviz.ui.studies.results import show_results

form = open_form()
controls, results = st.columns([1, 3.2], gap="medium")

with controls, st.container(gap="xsmall"):
    request = show_controls(form)

with results, st.container(gap="xsmall"):
    show_results(form.name, request)
