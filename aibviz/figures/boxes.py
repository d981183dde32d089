"""Boxplots on a log axis. Only five numbers a box go to the browser."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aibviz.arrays import Array
from aibviz.figures import spec
from aibviz.figures.spec import Spec
from aibviz.figures.style import GREY, translucent

LEVELS = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
REACH = 12  # powers of ten; anything beyond, an atom at zero included, is drawn at the edge


@dataclass(frozen=True, eq=False)
class Box:
    """The natural logarithms of some values, drawn above the label `place`."""

    place: str
    group: str
    color: str
    logs: Array

    def powers(self) -> Array:
        """The base-ten logarithms of the quantiles in LEVELS."""
        return np.quantile(np.clip(self.logs / math.log(10), -REACH, REACH), [*LEVELS.values()])


def log_boxes(title: str, quantity: str, boxes: Sequence[Box], groups: Sequence[str]) -> Spec:
    """Boxes side by side at each place. The first of `groups` is filled and the last is hollow."""
    places = list(dict.fromkeys(box.place for box in boxes))
    width = 0.7 / len(groups)
    fills = dict(zip(groups, np.linspace(0.55, 0, len(groups)).tolist(), strict=True))
    powers = [box.powers() for box in boxes]
    traces = []
    for box, five in zip(boxes, powers, strict=True):
        offset = width * (groups.index(box.group) - (len(groups) - 1) / 2)
        traces.append(
            {name: [value] for name, value in zip(LEVELS, (10**five).tolist(), strict=True)}
            | _look(f"{box.place}: {box.group}", box.color, fills[box.group])
            | {"x": [places.index(box.place) + offset], "width": 0.85 * width, "showlegend": False}
        )
    if len(groups) > 1:  # empty boxes, for the legend alone
        traces += [_look(group, GREY, fill) | {"y": [None]} for group, fill in fills.items()]
    x = spec.axis(
        "",
        (-0.5, max(len(places), 1) - 0.5),
        tickvals=list(range(len(places))),
        ticktext=[
            spec.plain(place).replace(" (", "<br>(").replace(", ", ",<br>") for place in places
        ],
        tickfont={"size": 12},
        showgrid=False,
    )
    legend = {"x": 1, "xanchor": "right", "y": 1, "yref": "paper", "itemclick": False}
    y = decades(quantity, np.ravel(powers) if powers else np.zeros(1))
    return spec.figure(title, traces, x, y, legend=legend, showlegend=len(groups) > 1)


def _look(name: str, color: str, fill: float) -> Spec:
    return {
        "type": "box",
        "name": spec.plain(name),
        "line": {"color": color, "width": 2},
        "fillcolor": translucent(color, fill),
        "hoverinfo": "y",
    }


def decades(title: str, powers: Array, reach: int = REACH) -> Spec:
    """A log axis over whole powers of ten, whose end ticks say when they stand for more."""
    low, high = math.floor(powers.min() - 0.01), math.ceil(powers.max() + 0.01)
    low, high = max(low, -reach), min(high, reach)
    start, direction = (high, -1) if high == reach and low > -reach else (low, 1)
    step = next(step for step in (1, 2, 3, 4) if high - low <= 6 * step)
    ticks = [start + direction * move for move in range(0, high - low + 1, step)]
    beyond = {-reach: "≤", reach: "≥"}
    texts = [
        f"{10.0**tick:g}" if abs(tick) < 3 else f"{beyond.get(tick, '')}10<sup>{tick}</sup>"
        for tick in ticks
    ]
    margin = 0.03 * (high - low)
    limits = (10 ** (low - margin), 10 ** (high + margin))
    values = [10.0**tick for tick in ticks]
    return spec.axis(title, limits, log=True, tickvals=values, ticktext=texts, hoverformat=".3g")
