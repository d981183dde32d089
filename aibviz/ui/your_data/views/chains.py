"""The Convergence view."""

from aibviz.ui.shared.convergence import show_convergence
from aibviz.ui.shared.views import View
from aibviz.ui.your_data.analysis import Analysis


def _draw(result: Analysis) -> None:
    show_convergence(result.fits, complete=len(result.fits) == len(result.request.fitted))


CONVERGENCE = View(
    "traces", "Convergence", "Chains that have converged overlap in one level band.", _draw
)
