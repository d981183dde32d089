"""Who wins where: a tile for each signal size, going up, and each share of signals, across."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aibviz.figures import spec
from aibviz.figures.spec import Spec
from aibviz.figures.studies import Looks
from aibviz.figures.style import INK, translucent
from aibviz.studies.maps import PERCENTS, SIZES
from aibviz.studies.summaries import CELL

TIE = "="
_REGRET_COLOR = "#d6336c"  # no prior's
_REGRET_TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3)  # for each mean, in units of the MLE's loss


def winners(cells: pd.DataFrame, seen: Looks) -> Spec:
    """From `standings`: each tile in the colour of its least loss, and pale where that is a tie."""
    cells = cells.assign(clear=~cells.groupby(CELL).tied.transform("any"))
    traces = []
    for name, look in seen.items():
        leads = cells.best & (cells.prior == name)
        if not leads.any():
            continue
        clear = _tiles(cells, cells.clear.astype(float).where(leads))
        texts = np.select([clear == 1, clear == 0], [spec.plain(look.short), TIE], "")
        shades = [[0, translucent(look.style.color, 0.2)], [1, translucent(look.style.color, 0.7)]]
        own = {"name": spec.plain(look.label), "showlegend": True, "showscale": False}
        traces.append(_heatmap(clear, texts, shades, 0, 1) | own)
    return _figure(f"Least mean loss; {TIE} marks a tie", traces)


def regrets(cells: pd.DataFrame, name: str, seen: Looks, unshrunk: float) -> Spec:
    """One method's regret, on a log scale set by the MLE's expected loss, `unshrunk`."""
    regret = _tiles(cells, cells.regret.where(cells.prior == name))
    ticks = unshrunk * np.array(_REGRET_TICKS)
    levels = regret.clip(ticks[0], ticks[-1]).map(np.log10)
    shades = [[0, translucent(_REGRET_COLOR, 0.03)], [1, translucent(_REGRET_COLOR, 0.85)]]
    bar = {"tickvals": np.log10(ticks).tolist(), "ticktext": [f"{it:.3g}" for it in ticks]}
    trace = _heatmap(levels, regret.map(rounded).to_numpy(), shades, *np.log10(ticks[[0, -1]]))
    trace |= {"showlegend": False, "colorbar": bar | {"thickness": 12, "outlinewidth": 0}}
    return _figure(f"{seen[name].label}: loss minus the oracle’s", [trace])


def rounded(value: float) -> str:
    """Two digits or more, or nothing if there is no value."""
    if np.isnan(value):
        return ""
    return f"{value:.0f}" if abs(value) >= 10 else f"{value:.2g}"


def _tiles(cells: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Each cell's one value, if it has one, with sizes down and shares across."""
    return values.groupby([cells.signal, cells.percent]).first().unstack()


def _heatmap(
    tiles: pd.DataFrame, texts: np.ndarray, shades: object, low: float, high: float
) -> Spec:
    """Tiles widen to meet their neighbours, so a coarse map fills the chart too."""
    return {
        "type": "heatmap",
        "x": [PERCENTS.index(it) for it in tiles.columns],
        "y": [SIZES.index(it) for it in tiles.index],
        "z": spec.array(tiles.to_numpy()),
        "zmin": float(low),
        "zmax": float(high),
        "colorscale": shades,
        "text": texts.tolist(),
        "texttemplate": "%{text}",
        "textfont": {"color": INK, "size": 11},
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
    }


def _figure(title: str, traces: list[Spec]) -> Spec:
    x = _axis("Share of signals, %", PERCENTS)
    return spec.figure(title, traces, x, _axis("Signal size", SIZES))


def _axis(title: str, values: Sequence[float]) -> Spec:
    ticks: Spec = {"tickvals": list(range(len(values))), "ticktext": [f"{it:g}" for it in values]}
    return spec.axis(title, (-0.5, len(values) - 0.5), showgrid=False, fixedrange=True, **ticks)
