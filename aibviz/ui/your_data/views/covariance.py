"""The Covariance view, for a model that learns one."""

from aibviz.figures import covariance
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.views import View
from aibviz.ui.your_data.analysis import Analysis


def _draw(result: Analysis) -> None:
    [Y] = result.request.problem.inputs
    show_charts(covariance.spread(result.fits, Y), "covariance", columns=1, height=275)


COVARIANCE = View(
    "covariance",
    "Covariance",
    "Where an interval is wide, the rows say little about that part of Σ.",
    _draw,
    lambda result: "covariance" in result.request.problem.model.views,
)
