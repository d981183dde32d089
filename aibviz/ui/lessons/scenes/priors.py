"""The Priors page's curves, and numbers of the prior in hand."""

from dataclasses import replace
from typing import Any

from aibviz.ui.lessons.scenes import Drawing, Scene, Texts
from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.selection import SETTINGS, A, B, M, N, Selection, read_selection, settings_of
from aibviz.ui.shared.settings import Query, Setting


def _settings(texts: Texts) -> list[Setting[Any]]:
    """Parameters open where the prior has them."""
    values = {it["name"]: it["value"] for it in prior_board(texts)["sliders"]}
    parameters = (A, B, M, N, *settings_of(read_selection(Query(texts)).prior))
    moved = [replace(it, default=values[it.name]) for it in parameters if it.name in values]
    return [*SETTINGS, *moved]


def _draw(chosen: Selection) -> Drawing:
    frame = prior_board(chosen.query)
    return Drawing({it["layout"]["meta"]["id"]: it for it in frame["charts"]}, frame["legend"])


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
    lambda texts: read_selection(Query(texts)),
    _draw,
    {it.__name__: it for it in (estimate, pull, shrinkage, mass, density)},
)
