"""Figures of normal means that follow a drag.

Their axes hold still, and bars and boxes are drawn as lines, which the browser can move cheaply.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aibviz.arrays import Array
from aibviz.figures import spec
from aibviz.figures.boxes import decades
from aibviz.figures.spec import Spec
from aibviz.figures.style import INK, MLE, TRUTH, Style, translucent

ORACLE = Style(INK, width=1.5)
MOST_POINTS = 150
LONGEST_BAR = 1.5  # times the MLE's expected loss
LAMBDA_REACH = 6  # powers of ten
TAU_REACH = 3
_NO_BOX = np.full(5, np.nan)


@dataclass(frozen=True, eq=False)
class Rule:
    """Estimates as a function of the observed mean."""

    name: str
    style: Style
    observed: Array
    estimates: Array
    is_curve: bool = True  # or is it known only at the data?


@dataclass(frozen=True)
class Bar:
    name: str
    color: str
    loss: float | None  # None while it is awaited
    earlier: Sequence[float] = ()  # on other data sets


@dataclass(frozen=True, eq=False)
class Column:
    """One prior's place along an axis, with a value or a box for each group that it has."""

    name: str
    color: str
    groups: Sequence[Array | None]


def shrinkage(
    rules: Sequence[Rule],
    observed: Array,
    truth: Array,
    across: tuple[float, float],
    up: float | None,
) -> Spec:
    """Each estimate less its observation, within `up` of zero, or else the weight that it keeps."""

    def height(x: Array, estimates: Array) -> Array:
        return estimates / x if up is None else estimates - x

    x = observed[:MOST_POINTS]  # they are in random order
    level = 1 if up is None else 0
    traces = [
        spec.line(across, [level, level], "MLE", MLE),
        spec.points(x, height(x, truth[:MOST_POINTS]), "Truth", TRUTH, 6, opacity=0.45),
    ]
    for rule in rules:
        draw = spec.line if rule.is_curve else spec.points
        y = height(rule.observed, rule.estimates)
        if up is None and rule.is_curve:  # the oracle's weight may have a pole at zero
            y[1:][np.abs(np.diff(y)) > 1] = np.nan
        traces.append(draw(rule.observed, y, rule.name, rule.style))
    if up is None:
        y_axis = spec.axis("Weight kept: estimate ÷ observed", (-0.08, 1.3))
    else:
        y_axis = spec.axis("Estimate − observation", (-up, up))
    x_axis = spec.axis("Observed mean", across)
    return spec.figure("Shrinkage", traces, x_axis, y_axis, showlegend=False)


def losses(bars: Sequence[Bar], expected: float) -> Spec:
    """Each loss as a number, and as a bar in units of `expected`. Earlier losses are marks."""
    traces = []
    for row, bar in enumerate(bars):
        length = min((bar.loss or 0) / expected, LONGEST_BAR)
        thick = Style(bar.color, width=14)
        traces.append(spec.line([0, length], [row, row], bar.name, thick, hoverinfo="skip"))
    earlier: list[tuple[float, float]]
    earlier = [(loss, row) for row, bar in enumerate(bars) for loss in bar.earlier]
    values, rows = np.array(earlier or [(np.nan, np.nan)]).T
    x = np.minimum(values / expected, LONGEST_BAR).repeat(3)
    y = np.add.outer(rows, [-0.4, 0.4, np.nan]).ravel()
    places = range(len(bars))
    numbers = {
        "mode": "text",
        "text": [_loss_in_words(bar.loss) for bar in bars],
        "textposition": "middle left",
    }
    edge = 1.3 * LONGEST_BAR
    traces += [
        spec.line(x, y, "Earlier data", ORACLE, opacity=0.35) | _QUIET,
        spec.points([edge] * len(bars), places, "Loss", ORACLE) | numbers | _QUIET,
    ]
    ticks = {"tickvals": [0, 0.5, 1, LONGEST_BAR], "ticktext": ["0", "0.5", "1", f"≥{LONGEST_BAR}"]}
    x_axis = spec.axis("÷ the MLE’s expected loss", (0, edge)) | ticks | {"tickangle": 0}
    y_axis = _named([bar.name for bar in bars]) | {"range": [len(bars) - 0.5, -0.5]}
    return spec.figure("Loss: shorter is better", traces, x_axis, y_axis, showlegend=False)


def lambda_boxes(columns: Sequence[Column]) -> Spec:
    """A column's groups are the five logarithms of a box, for the signals and for the noise."""
    return _boxes("λ: signals ■, noise □", "Medians of λ", columns, LAMBDA_REACH)


def tau_boxes(columns: Sequence[Column]) -> Spec:
    return _boxes("Global scale τ", "Posterior of τ", columns, TAU_REACH)


def coverage(columns: Sequence[Column], level: float) -> Spec:
    """The share of the signals, and of the noise, that lies inside its interval."""
    traces = [spec.line([-0.5, len(columns) - 0.5], [100 * level] * 2, "Nominal", MLE) | _QUIET]
    for place, column in enumerate(columns):
        for group, symbol in enumerate(("square", "square-open")):
            inside = column.groups[group]
            share = np.nan if inside is None or not len(inside) else 100 * inside.mean()
            x = place + 0.3 * (group - 0.5)
            style = Style(column.color, symbol=symbol)
            traces.append(spec.points([x], [share], column.name, style, 10, hoverinfo="y+name"))
    x_axis = _named([column.name for column in columns])
    y_axis = spec.axis("Truths inside, %", (-5, 107), hoverformat=".0f")
    title = f"Sampler’s {level:.0%} intervals"
    return spec.figure(title, traces, x_axis, y_axis, **_SMALL)


_QUIET: Spec = {"hoverinfo": "skip"}
_SMALL: Spec = {"showlegend": False, "margin": {"l": 56, "r": 6, "t": 34, "b": 28}}


def _boxes(title: str, quantity: str, columns: Sequence[Column], reach: int) -> Spec:
    """The first of a column's boxes is filled."""
    traces = []
    for place, column in enumerate(columns):
        count = len(column.groups)
        half = 0.3 / count
        style = Style(column.color, width=1.8)
        centres = place + 0.8 * ((np.arange(count) + 0.5) / count - 0.5)
        logs = np.array([_NO_BOX if five is None else five for five in column.groups])
        fives = 10 ** np.clip(logs / math.log(10), -reach, reach)
        shade = replace(style, color=translucent(column.color, 0.5), width=0)
        sides = centres[0] + half * np.array([-1, 1, 1, -1, -1])
        filling = spec.line(sides, fives[0, [1, 1, 3, 3, 1]], column.name, shade, fill="toself")
        traces.append(filling | _QUIET | {"fillcolor": shade.color, "showlegend": False})
        x = np.add.outer(centres, half * _OUTLINE[:, 0])
        y = fives[:, _OUTLINE[:, 1].astype(np.intp)]
        traces.append(spec.line(x.ravel(), y.ravel(), column.name, style, hoverinfo="y+name"))
    y_axis = decades(quantity, np.array([-reach, reach]), reach) | {"tickfont": {"size": 12}}
    return spec.figure(title, traces, _named([it.name for it in columns]), y_axis, **_SMALL)


# A pen's path round a box: how far across, and at which of the five numbers. NaN lifts the pen.
_OUTLINE = np.array(
    [
        *[(0, 0), (0, 1), (-1, 1), (-1, 3), (0, 3), (0, 4), (np.nan, 0)],
        *[(0, 1), (1, 1), (1, 3), (0, 3), (np.nan, 0)],
        *[(-1, 2), (1, 2), (np.nan, 0)],
    ]
)


def _named(names: Sequence[str]) -> Spec:
    return spec.axis(
        "",
        (-0.5, max(len(names), 1) - 0.5),
        tickvals=list(range(len(names))),
        ticktext=list(map(spec.plain, names)),
        tickfont={"size": 12},
        showgrid=False,
    )


def _loss_in_words(loss: float | None) -> str:
    if loss is None:
        return "waiting"
    return f"{loss:,.0f}" if loss >= 100 else f"{loss:.1f}" if loss >= 1 else f"{loss:.2f}"
