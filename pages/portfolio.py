"""Portfolio: whether shrinking the weights beats 1/N on the Fama-French portfolios."""

import streamlit as st

from aibviz.ui.portfolio.controls import SETTINGS, show_controls
from aibviz.ui.portfolio.results import DATE, VIEW, show_results
from aibviz.ui.shared.controls import open_page
from aibviz.ui.your_data.desk import open_desk

open_page("portfolio", (*SETTINGS, VIEW, DATE))
controls, results = st.columns([1, 3.2], gap="medium")

with controls, st.container(gap="xsmall"):
    request, obstacle = show_controls(open_desk())

with results, st.container(gap="xsmall"):
    show_results(open_desk(), request, obstacle)
