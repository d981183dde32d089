"""Plotly figures as plain dictionaries, ready to send as JSON.

Building and validating a `go.Figure` costs more than a slider move can afford, so
validation is left to the tests. Fonts, grids and margins come from the page's theme.
"""

import base64
import html
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aibviz.figures.style import Style

Spec = dict[str, Any]


def plain(text: str) -> str:
    """Escape text, in which Plotly would otherwise render tags and links."""
    return html.escape(text, quote=False)


def array(values: ArrayLike) -> Spec:
    """Pack numbers as a float32 typed array; what float32 cannot hold becomes a gap."""
    with np.errstate(over="ignore"):
        packed = np.asarray(values, dtype="<f4")
    spec = {"dtype": "f4", "bdata": base64.b64encode(packed.tobytes()).decode()}
    if packed.ndim > 1:
        spec["shape"] = ",".join(map(str, packed.shape))
    return spec


def line(x: ArrayLike, y: ArrayLike, name: str, style: Style, **extra: Any) -> Spec:
    """A curve. `extra` adds or replaces Plotly trace attributes."""
    stroke = {"color": style.color, "dash": style.dash, "width": style.width, "simplify": False}
    return _scatter(x, y, name) | {"mode": "lines", "line": stroke} | extra


def points(
    x: ArrayLike, y: ArrayLike, name: str, style: Style, size: float = 7, **extra: Any
) -> Spec:
    """Markers. `extra` adds or replaces Plotly trace attributes."""
    marker = {"color": style.color, "symbol": style.symbol, "size": size}
    return _scatter(x, y, name) | {"mode": "markers", "marker": marker} | extra


def axis(
    title: str, limits: tuple[float, float] | None = None, log: bool = False, **extra: Any
) -> Spec:
    """An axis, which holds still if given `limits` (in data units, on a log axis too)."""
    spec: Spec = {"title": {"text": plain(title)}}
    if log:
        spec |= {"type": "log", "exponentformat": "power"}
    if limits is not None:
        spec["range"] = [math.log10(end) if log else end for end in limits]
    return spec | extra


def figure(title: str, traces: Iterable[Spec], x: Spec, y: Spec, **layout: Any) -> Spec:
    """A chart with one pair of axes. `layout` adds Plotly layout attributes."""
    frame = {"title": {"text": plain(title)}, "xaxis": x, "yaxis": y}
    return {"data": list(traces), "layout": frame | layout}


def _scatter(x: ArrayLike, y: ArrayLike, name: str) -> Spec:
    return {"type": "scatter", "x": array(x), "y": array(y), "name": plain(name)}
