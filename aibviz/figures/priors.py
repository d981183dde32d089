"""Charts of priors: four views of their curves, and the map of tails against peaks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from aibviz.figures.spec import Spec, axis, figure, line, plain, points
from aibviz.figures.style import BASELINE, GREY, INK, PAPER, Style, prior_style, prior_styles
from aibviz.priors import CATALOGUE, Prior, get_prior

Values = NDArray[np.float64]

MAP_LIMITS = (0.007, 220.0)
_OFF_THE_MAP = 130.0  # where an infinite index is drawn, beside the tick labelled ∞
_PLANE = (0.01, 50.0)


@dataclass(frozen=True, eq=False)
class View:
    """One curve of a prior, on a grid and axes that stay the same for every prior."""

    title: str
    method: str  # the method of `Prior` that gives the curve
    grid: Values
    x: Spec
    y: Spec
    top: float
    poles: Callable[[Prior], list[float]] = lambda prior: []
    even: bool = False  # the grid is then the right half
    diagonal: bool = False


def _kappa_poles(prior: Prior) -> list[float]:
    return [end for end, index in enumerate((prior.tail_index, prior.peak_index)) if index < 1]


# The grids crowd toward the poles, where the curves bend fastest.
KAPPA = View(
    "Density of the shrinkage factor κ",
    "kappa_pdf",
    np.union1d(expit(np.linspace(-12, 12, 72)), np.linspace(0.02, 0.98, 81)),
    axis("κ  (0: left alone, 1: shrunk to zero)", (-0.02, 1.02)),
    axis("density", (0, 5.2), dtick=1),
    top=5.2,
    poles=_kappa_poles,
)
THETA = View(
    "Density of θ",
    "theta_pdf",
    np.concatenate([[0], np.geomspace(1e-4, 0.25, 28), np.linspace(0.3, 3, 46)]),
    axis("θ", (-3, 3)),
    axis("density", (0, 1.6), dtick=0.5),
    top=1.6,
    poles=lambda prior: [0] if prior.has_pole else [],
    even=True,
)
TAILS = View(
    "Tails of θ, on log scales",
    "theta_pdf",
    np.geomspace(1, 100, 50),
    axis("θ", (1, 100), log=True, tickvals=[1, 2, 5, 10, 20, 50, 100]),
    axis("density", (1e-8, 1), log=True, dtick=2),
    top=1,
)
RULE = View(
    "Shrinkage rule",
    "posterior_mean",
    np.linspace(0, 8, 65),
    axis("observation y  (dotted: no shrinkage)", (0, 8), dtick=1),
    axis("E[θ | y]", (0, 8), dtick=2),
    top=8,
    diagonal=True,
)
VIEWS = (KAPPA, THETA, TAILS, RULE)


@lru_cache(maxsize=2048)
def curve(view: View, prior: Prior, tau: float) -> tuple[Values, Values]:
    """The exact points of a curve. Cached, so that a drag computes only the curve that moves."""
    x, y = view.grid, getattr(prior, view.method)(view.grid, tau)
    if view.even:
        return np.concatenate([-x[:0:-1], x]), np.concatenate([y[:0:-1], y])
    return x, y


def curve_styles(priors: Sequence[Prior]) -> list[Style]:
    """Styles for priors of which the first is the one in hand."""
    first, *rest = prior_styles(priors)
    return [replace(first, width=4), *rest]


def curves_chart(view: View, priors: Sequence[Prior], tau: float) -> Spec:
    """One view of several priors. A curve with a pole leaves the chart at an arrow marked ∞."""
    traces = [line(view.grid, view.grid, "No shrinkage", BASELINE)] if view.diagonal else []
    for prior, style in reversed(list(zip(priors, curve_styles(priors), strict=True))):
        x, y = curve(view, prior, tau)
        poles = view.poles(prior)
        if poles:  # a pole can be too narrow for any grid, so draw the line up to it
            off_pole = ~np.isin(x, poles)
            at = np.searchsorted(x[off_pole], poles)
            x, y = np.insert(x[off_pole], at, poles), np.insert(y[off_pole], at, 2 * view.top)
            traces.append(_pole_arrows(poles, view.top, style))
        traces.append(line(x, y, prior.label, style, hovertemplate="%{x:.3~g}, %{y:.3~g}"))
    return figure(view.title, traces, view.x, view.y, showlegend=False)


def map_chart(priors: Sequence[Prior]) -> Spec:
    """The (a, b) plane: its regions, the named priors, and these priors, the first in hand."""
    traces = [_named_priors()]
    for prior, style in reversed(list(zip(priors, curve_styles(priors), strict=True))):
        a, b = _place(prior)
        ring = {
            "symbol": f"{style.symbol}-open",
            "size": 8 + 3 * style.width,
            "color": style.color,
            "line": {"width": style.width},
        }
        traces.append(points([a], [b], prior.label, style, marker=ring, hoverinfo="name"))
    ticks = {
        "tickvals": [0.01, 0.1, 0.5, 2, 10, _OFF_THE_MAP],
        "ticktext": ["0.01", "0.1", "½", "2", "10", "∞"],
        "tickangle": 0,
        "fixedrange": True,
    }
    return figure(
        "The (a, b) plane",
        traces,
        axis("a  (smaller: heavier tails)", MAP_LIMITS, log=True, **ticks),
        axis("b  (smaller: taller peak)", MAP_LIMITS, log=True, **ticks),
        showlegend=False,
        shapes=[
            _region(0.5, MAP_LIMITS[1], "rgba(230,159,0,0.16)"),
            _region(MAP_LIMITS[1], 0.5, "rgba(86,180,233,0.20)"),
        ],
        annotations=[
            _caption("Cauchy or<br>heavier tails", x=0.02, y=0.9, xanchor="left", align="left"),
            _caption("Pole at θ = 0", x=1, y=0.05, xanchor="right"),
        ],
    )


def _pole_arrows(poles: list[float], top: float, style: Style) -> Spec:
    return points(
        poles,
        [0.97 * top] * len(poles),
        "Unbounded here",
        replace(style, symbol="triangle-up"),
        size=13,
        mode="markers+text",
        text="∞",
        textposition="middle right",
        textfont={"color": INK},
        cliponaxis=False,
        hoverinfo="name",
        showlegend=False,
    )


def _place(prior: Prior) -> tuple[float, float]:
    """Where a prior is drawn: at the edge, if it lies beyond the plane."""
    a, b = (
        _OFF_THE_MAP if math.isinf(index) else float(np.clip(index, *_PLANE))
        for index in (prior.tail_index, prior.peak_index)
    )
    return a, b


@cache
def _named_priors() -> Spec:
    """One dot for each place in the catalogue, named after the prior with fewest parameters."""
    simplest_last = sorted(map(get_prior, CATALOGUE), key=lambda prior: -len(prior.values))
    places = {_place(prior): prior for prior in simplest_last}
    a, b = zip(*places, strict=True)
    colors = [prior_style(prior.name).color for prior in places.values()]
    return points(
        a,
        b,
        "Named priors",
        Style(GREY),
        mode="markers+text",
        marker={"color": colors, "size": 9, "line": {"color": PAPER, "width": 1}},
        text=[f"  {plain(prior.name.upper())}  " for prior in places.values()],
        textposition=["middle left" if x in (0.5, _OFF_THE_MAP) else "middle right" for x in a],
        hovertext=[plain(prior.label) for prior in places.values()],
        hoverinfo="text",
        showlegend=False,
    )


def _region(a_below: float, b_below: float, color: str) -> Spec:
    corners = {"x0": MAP_LIMITS[0], "x1": a_below, "y0": MAP_LIMITS[0], "y1": b_below}
    return {"type": "rect", "fillcolor": color, "line": {"width": 0}, "layer": "below"} | corners


def _caption(text: str, **place: object) -> Spec:
    paper = {"xref": "paper", "yref": "paper"}
    return {"text": text, "showarrow": False, "font": {"size": 13}} | paper | place
