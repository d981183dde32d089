"""One strategy's weights: through time, and at one rebalancing date."""

import re
from typing import Any

import numpy as np
import pandas as pd

from aibviz.backtest import performance
from aibviz.figures.portfolio import TIME, Shown, dated
from aibviz.figures.spec import Spec, array, axis, figure, plain, points
from aibviz.figures.style import COLORS, GREY, INK, Style, translucent

_SHORT, _LONG = COLORS[:2]
# Translucent, so that the theme's text reads on every cell.
_SIGNED = [
    [0, translucent(_SHORT, 0.8)],
    [0.5, translucent(GREY, 0.05)],
    [1, translucent(_LONG, 0.8)],
]
_SHRUNK = [[0, translucent(GREY, 0.05)], [1, translucent(COLORS[2], 0.8)]]
_CELL = re.compile(r"(SMALL|BIG|ME[1-5]) (LoBM|HiBM|BM[1-5])")
_SIZES, _VALUES = ("Small", "2", "3", "4", "Big"), ("Growth", "2", "3", "4", "Value")
_RANKS = {"SMALL": 0, "LoBM": 0, "BIG": 4, "HiBM": 4}


def through_time(shown: Shown) -> list[Spec]:
    weights = shown.result.weights
    heat = _heatmap(weights.T, _signed(weights)) | {
        "x": weights.index.astype(str).tolist(),
        "y": _names(weights.columns),
        "colorbar": {"thickness": 12, "outlinewidth": 0},
        "hovertemplate": "%{y}, %{x}: %{z:.2f}<extra></extra>",
    }
    assets = axis("", type="category", autorange="reversed", tickfont={"size": 11}, showgrid=False)
    sides = performance.exposure(shown.result)
    traces = [
        dated(sides["long"], "Long", Style(_LONG), fill="tozeroy"),
        dated(-sides["short"], "Short", Style(_SHORT, "6px,3px"), fill="tozeroy"),
    ]
    return [
        figure("Weights (blue is long)", [heat], TIME | {"showgrid": False}, assets),
        figure("Held for each dollar", traces, TIME, axis("", hoverformat=".2f")),
    ]


def grid_cells(assets: pd.Index) -> dict[Any, tuple[int, int]]:
    """The (size, value) quintile of each asset, if the names are those of French's 5 x 5 grid."""
    found = {name: match.groups() for name in assets if (match := _CELL.fullmatch(str(name)))}
    # Coarser and finer sorts share these names, but not a fifth quintile among the sizes.
    sizes = {str(name).split(" ")[0] for name in assets}
    if "ME5" not in sizes or "ME6" in sizes:
        return {}
    return {name: (_rank(size), _rank(value)) for name, (size, value) in found.items()}


def grids(shown: Shown, date: pd.Period) -> list[Spec]:
    """Weights, and κ if there is one, by size and value. Empty for other kinds of asset."""
    table, cells = _at(shown, date), grid_cells(shown.result.track.assets)
    if not cells:
        return []
    text = table["weight"].map("{:z.2f}".format)
    colors = _signed(shown.result.weights[list(cells)])
    if "kappa" not in table:
        return [_grid("Weight", cells, table["weight"], text, colors)]
    is_clear = (table["lower"] > 0) | (table["upper"] < 0)
    text = text.mask(is_clear, "<b>" + text + "*</b>")
    shrunk = {"colorscale": _SHRUNK, "zmin": 0, "zmax": 1}
    kappa = table["kappa"]
    return [
        _grid("Weight (* clear of zero)", cells, table["weight"], text, colors),
        _grid("Shrinkage κ (1 is full)", cells, kappa, kappa.map("{:z.2f}".format), shrunk),
    ]


def intervals(shown: Shown, date: pd.Period) -> Spec:
    """Every asset's weight, on the grid or not."""
    table = _at(shown, date)
    trace = points([], table["weight"], shown.label, shown.style) | {"x": _names(table.index)}
    if "kappa" in table:
        trace["error_y"] = {
            "array": array(table["upper"] - table["weight"]),
            "arrayminus": array(table["weight"] - table["lower"]),
            "color": shown.style.color,
            "width": 0,
        }
        trace["text"] = table["kappa"].map("κ = {:z.2f}".format).tolist()
    x = axis("", type="category", tickfont={"size": 11}, showgrid=False)
    y = axis("Weight", zeroline=True, zerolinecolor=GREY, hoverformat=".2f")
    title = f"All assets from {date}" + (", 95% intervals" if "kappa" in table else "")
    return figure(title, [trace], x, y, showlegend=False)


def _at(shown: Shown, date: pd.Period) -> pd.DataFrame:
    result = shown.result
    return result.track.result(result.scaling, start=date, end=date).positions().droplevel("date")


def _rank(name: str) -> int:
    return _RANKS[name] if name in _RANKS else int(name[-1]) - 1


def _names(assets: pd.Index) -> list[str]:
    return [plain(str(name)) for name in assets]


def _signed(weights: pd.DataFrame) -> Spec:
    most = float(np.abs(weights.to_numpy()).max())
    return {"colorscale": _SIGNED, "zmin": -most, "zmax": most}


def _heatmap(values: Any, colors: Spec) -> Spec:
    return {"type": "heatmap", "z": array(values), "hoverongaps": False} | colors


def _grid(
    title: str, cells: dict[Any, tuple[int, int]], values: pd.Series, text: pd.Series, colors: Spec
) -> Spec:
    numbers, words = np.full((5, 5), np.nan), np.full((5, 5), "", dtype=object)
    for name, cell in cells.items():
        numbers[cell], words[cell] = values[name], text[name]
    trace = _heatmap(numbers, colors) | {
        "x": _VALUES,
        "y": _SIZES,
        "text": words.tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": INK},
        "hoverinfo": "text",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    bare: Spec = {"type": "category", "showgrid": False, "showline": False}
    x, y = axis("Book to market", **bare), axis("Size", autorange="reversed", **bare)
    return figure(title, [trace], x, y)
