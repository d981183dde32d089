"""The charts of the Estimators page. A chart keeps its numbers, so it can become a CSV too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aibviz.figures.spec import Spec, axis, figure, line, plain, points
from aibviz.figures.style import MLE, TRUTH, Style

OFF_CHART = 1e3  # infinite values are drawn here, so that their lines leave the chart
GLYPHS = {MLE.symbol: "○", TRUTH.symbol: "×"}


@dataclass(frozen=True)
class Series:
    """A line, or markers of the given size."""

    label: str
    style: Style
    x: ArrayLike
    y: ArrayLike
    size: float = 0

    @property
    def glyph(self) -> str:
        """The marker as a character, for a legend."""
        return GLYPHS.get(self.style.symbol, "●")

    @property
    def trace(self) -> Spec:
        if self.size:
            style = self.style if self.style.symbol in GLYPHS else Style(self.style.color)
            return points(self.x, self.y, self.label, style, self.size)
        return line(self.x, np.clip(self.y, -OFF_CHART, OFF_CHART), self.label, self.style)


@dataclass(frozen=True)
class Chart:
    title: str
    x: Spec
    y: Spec
    series: Sequence[Series] = ()
    id: str = ""  # by which a handle finds it

    @property
    def spec(self) -> Spec:
        traces = [series.trace for series in self.series]
        return figure(self.title, traces, self.x, self.y, showlegend=False, meta={"id": self.id})


def named_axis(names: Sequence[str], margin: float = 0.6) -> Spec:
    """An axis with these names at 0, 1, 2 and so on."""
    return axis(
        "",
        (-margin, len(names) - 1 + margin),
        tickvals=list(range(len(names))),
        ticktext=[plain(name) for name in names],
        tickfont={"size": 12},
    )
