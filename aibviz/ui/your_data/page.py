"""The Your data page, declared for the frame. A new view is a file in `views/` and a line here."""

from dataclasses import replace

from aibviz.ui.shared.running_page import Asked, RunningPage
from aibviz.ui.shared.views import view_setting
from aibviz.ui.your_data import controls
from aibviz.ui.your_data.analysis import Analysis
from aibviz.ui.your_data.plan import Plan
from aibviz.ui.your_data.views import (
    chains,
    covariance,
    estimates,
    new_rows,
    prediction,
    published,
    scales,
    selection,
    table,
)

VIEWS = (
    estimates.ESTIMATES,
    scales.SCALES,
    covariance.COVARIANCE,
    selection.SELECTION,
    scales.MOVING_TAU,
    prediction.PREDICTION,
    new_rows.NEW_ROWS,
    published.PUBLISHED,
    chains.CONVERGENCE,
    table.TABLE,
)
SETTINGS = (*controls.SETTINGS, *selection.SETTINGS, view_setting(VIEWS))


def _with_pending(result: Analysis, asked: Asked) -> Analysis:
    """So that a new reading of the table can be checked before it is run."""
    if isinstance(asked.request, Plan) and not result.answers(asked.request):
        return replace(result, pending=asked.request)
    return result


PAGE = RunningPage(
    controls.NAME,
    controls.show_controls,
    VIEWS,
    "Fit each prior, measure its prediction error, and move τ.",
    present=_with_pending,
    seconds_between_draws=0.5,
)
