"""Studies: which prior wins where, over many data sets, and whether the publication agrees."""

from functools import partial

from aibviz.ui.shared.frame import show_frame
from aibviz.ui.shared.running_page import RunningPage
from aibviz.ui.studies.controls import open_form, set_controls, show_controls
from aibviz.ui.studies.runs import saved_result
from aibviz.ui.studies.views import VIEWS

form = open_form(__file__)
page = RunningPage(
    "studies",
    partial(show_controls, form),
    VIEWS,
    run_help="Run the study afresh.",
    saved=lambda subject: saved_result(*subject),
    set_controls=set_controls,
    seconds_between_draws=0.7,
)
show_frame(page)
