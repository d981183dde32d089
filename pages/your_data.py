"""Your data: what the priors say about a real table, built in or the viewer's own."""

import streamlit as st

from aibviz.ui.shared.controls import open_page
from aibviz.ui.your_data import controls as data_controls
from aibviz.ui.your_data import views as data_views
from aibviz.ui.your_data.desk import open_desk
from aibviz.ui.your_data.results import VIEW, show_results

open_page(__file__, (*data_controls.SETTINGS, *data_views.SETTINGS, VIEW))
controls, results = st.columns([1, 3.2], gap="medium")

with controls, st.container(gap="xsmall"):
    data_controls.show_controls(open_desk())

with results:
    show_results(open_desk())
