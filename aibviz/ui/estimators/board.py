"""The board of the Estimators page. Its query holds `view`, and that view's own settings."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from aibviz import data
from aibviz.figures.estimators import Series
from aibviz.ui.estimators import baseball as estimator_baseball
from aibviz.ui.estimators import global_rules as estimator_global
from aibviz.ui.estimators import rules as estimator_rules
from aibviz.ui.estimators import sparse as estimator_sparse
from aibviz.ui.estimators.parts import Panel, Shown, titles
from aibviz.ui.shared.boards import Button, Frame, LegendEntry
from aibviz.ui.shared.settings import Choice, Query, encode

if TYPE_CHECKING:
    import pandas as pd


class EstimatorView(NamedTuple):
    title: str
    lead: str
    method: str
    show: Callable[[Panel], Shown]


VIEWS = {
    name: EstimatorView(title, module.LEAD, module.METHOD, module.show)
    for name, title, module in (
        ("rules", "Rules and penalties", estimator_rules),
        ("stein", "James-Stein", estimator_global),
        ("sparse", "Spike-and-slab", estimator_sparse),
        ("baseball", "Baseball", estimator_baseball),
    )
}
VIEW = Choice("view", "The view", "rules", "", titles(VIEWS))
FIGURES = {
    "Figure 1.1": {"view": "stein", "global": "js;js-plus", "p": "4"},
    "Figure 1.2": {"view": "rules", "rules": "hard;soft;ridge"},
}


def read_view(texts: Mapping[str, str]) -> tuple[EstimatorView, Shown]:
    """The view that a query selects, and what it shows."""
    query = Query(texts)
    view = VIEWS[query[VIEW]]
    return view, view.show(Panel(query))


def estimator_board(texts: Mapping[str, str]) -> Frame:
    """Three charts and a table for one family of estimators."""
    panel = Panel(Query(texts))
    name = panel.query[VIEW]
    shown = VIEWS[name].show(panel)
    cleared: dict[str, str | None] = dict.fromkeys(panel.values)
    views = [
        Button(
            label=view.title,
            help=f"{view.lead} Click again to reset." if key == name else view.lead,
            patch=cleared | {VIEW.name: key},
            pressed=key == name,
        )
        for key, view in VIEWS.items()
    ]
    figures = [
        Button(label=label, help=f"As in {label} of Cao (2014).", patch=cleared | patch)
        for label, patch in FIGURES.items()
    ]
    return Frame(
        query=encode([(VIEW, name)]) | panel.texts,
        notes=panel.query.notes,
        lead=VIEWS[name].lead,
        presets=figures,
        views=views,
        choices=panel.buttons,
        sliders=panel.sliders,
        side_charts=[],
        legend=[_legend_entry(series) for series in _distinct(shown)],
        charts=[chart.spec for chart in shown.charts],
        table=shown.table,
        readout=shown.readout,
    )


def download_table(shown: Shown) -> "pd.DataFrame":
    """A view's own table, or else every point of every chart, one to a row."""
    if shown.download is not None:
        return shown.download
    return data.stacking.stack(
        {"chart": chart.title, "series": series.label, "x": series.x, "y": series.y}
        for chart in shown.charts
        for series in chart.series
    )


def _distinct(shown: Shown) -> list[Series]:
    """The first series under each label."""
    first: dict[str, Series] = {}
    for chart in shown.charts:
        for series in chart.series:
            first.setdefault(series.label, series)
    return list(first.values())


def _legend_entry(series: Series) -> LegendEntry:
    entry = LegendEntry(label=series.label, line=vars(series.style), buttons=[])
    if series.size:
        entry["marker"] = series.glyph
    return entry
