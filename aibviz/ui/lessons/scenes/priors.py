"""The Priors page's curves, and numbers of the prior in hand."""

from dataclasses import dataclass, replace
from typing import Any

from aibviz.ui.lessons.scenes import Drawing, Plotted, Scene, Texts
from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.panels import VIEW
from aibviz.ui.priors.selection import SETTINGS, Selection, read_selection, settings_of
from aibviz.ui.shared.linked import A, B, M, N
from aibviz.ui.shared.settings import Query, Setting


@dataclass(frozen=True)
class _Viewed(Selection):
    view: str = VIEW.default


def _read(texts: Texts) -> _Viewed:
    query = Query(texts)
    return _Viewed(**vars(read_selection(query)), view=query[VIEW])


def _settings(texts: Texts) -> list[Setting[Any]]:
    """Parameters open where the prior has them."""
    values = {it["name"]: it["value"] for it in prior_board(texts)["sliders"]}
    parameters = (A, B, M, N, *settings_of(read_selection(Query(texts)).prior))
    moved = [replace(it, default=values[it.name]) for it in parameters if it.name in values]
    return [VIEW, *SETTINGS, *moved]


def _draw(chosen: _Viewed) -> Drawing:
    frame = prior_board(chosen.query | {VIEW.name: chosen.view})
    charts = {it["layout"]["meta"]["id"]: it for it in frame["charts"]}
    return Drawing(charts, frame["legend"], about=frame["about"])


def estimate(chosen: Selection, y: float | None = None) -> float:
    return float(chosen.prior.posterior_mean(chosen.y if y is None else y, chosen.tau))


def pull(chosen: Selection, y: float | None = None) -> float:
    return (chosen.y if y is None else y) - estimate(chosen, y)


def shrinkage(chosen: Selection, y: float | None = None) -> float:
    """E[κ | y], which is continuous at y = 0."""
    y = (chosen.y if y is None else y) or 1e-4
    return pull(chosen, y) / y


def mass(chosen: Selection, low: float, high: float) -> float:
    below, above = chosen.prior.kappa_cdf([low, high], chosen.tau)
    return float(above - below)


def density(chosen: Selection, theta: float) -> float:
    return float(chosen.prior.theta_pdf(theta, chosen.tau))


SCENE = Scene(
    _settings,
    _read,
    _draw,
    {it.__name__: it for it in (estimate, pull, shrinkage, mass, density)},
    plotted=(
        Plotted("estimate", "rule", "y"),
        Plotted("estimate", "influence", "y", is_height=False),
        Plotted("pull", "influence", "y"),
        Plotted("pull", "rule", "y", is_height=False),
        Plotted("shrinkage", "rule", "y", is_height=False),
        Plotted("shrinkage", "influence", "y", is_height=False),
        Plotted("density", "theta", "theta"),
        Plotted("density", "tails", "theta"),
    ),
)
