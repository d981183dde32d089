"""The saved studies, one signal size at a time, and the saved map of who wins where."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from aibviz.studies.saved import saved_table
from aibviz.studies.summaries import paired
from aibviz.ui.lessons.scenes import Drawing, Scene, Texts
from aibviz.ui.shared.settings import Choice, Query, Setting
from aibviz.ui.studies.controls import STUDY, VIEW
from aibviz.ui.studies.map_runs import is_map, saved_map_result
from aibviz.ui.studies.map_sheet import MAP
from aibviz.ui.studies.runs import StudyResult, saved_result
from aibviz.ui.studies.sheets import SUMMARIES


@dataclass(frozen=True, eq=False)
class Slice(StudyResult):
    size: float = 0
    view: str = ""
    option: str = ""

    @cached_property
    def table(self) -> pd.DataFrame:
        whole = saved_table(self.request.study.name)
        return whole[whole.signal == self.size]


def _choices(query: Query) -> list[Choice]:
    """The signal size, and the view's own choice if it has one."""
    result = saved_result(query[STUDY])
    sizes = {f"{it.signal:g}": f"{it.signal:g}" for it in result.request.study.scenarios}
    if query[VIEW] not in SUMMARIES:
        raise ValueError(f"the view must be one of {', '.join(SUMMARIES)}")
    size = Choice("size", "Signal size", next(iter(sizes)), "The true value of a signal.", sizes)
    if is_map(query[STUDY], query[VIEW]):
        return [size, MAP.menu(saved_map_result())]
    return [size, SUMMARIES[query[VIEW]].menu(result)]


def _settings(texts: Texts) -> list[Setting[Any]]:
    return [STUDY, VIEW, *(it for it in _choices(Query(texts)) if it.options)]


def _read(texts: Texts) -> Slice:
    query = Query(texts)
    size, option = _choices(query)
    return _slice(query[STUDY], float(query[size]), query[VIEW], query[option])


@lru_cache(maxsize=64)
def _slice(study: str, size: float, view: str, option: str) -> Slice:
    return Slice(saved_result(study).request, None, size, view, option)


@lru_cache(maxsize=64)
def _draw(part: Slice) -> Drawing:
    view = SUMMARIES[part.view].build(part, part.option)
    charts = {"study": view.chart}
    if is_map(part.request.study.name, part.view):
        charts["map"] = MAP.build(saved_map_result(), part.option).chart
    note = f"Saved results on {part.request.study.datasets} data sets for each scenario."
    return Drawing({name: chart for name, chart in charts.items() if chart}, note=note)


def average(part: Slice, method: str, percent: float, measure: str = "loss") -> float:
    return part.table.groupby(["prior", "percent"])[measure].mean()[method, percent]


def _paired(part: Slice, method: str, reference: str, percent: float) -> pd.Series:
    gaps = paired(part.table, reference)
    return gaps[(gaps.prior == method) & (gaps.percent == percent)].iloc[0]


def gap(part: Slice, method: str, reference: str, percent: float) -> float:
    return _paired(part, method, reference, percent)["mean"]


def margin(part: Slice, method: str, reference: str, percent: float) -> float:
    """The gap that chance could explain."""
    return _paired(part, method, reference, percent)["margin"]


def regret(_: Slice, method: str, signal: float, percent: float) -> float:
    """In one cell of the saved map."""
    cells = saved_map_result().cells.set_index(["prior", "signal", "percent"])
    return float(cells.regret[method, signal, percent])


def overall(_: Slice, method: str, measure: str) -> float:
    """Over the saved map: a column of `regret.overall`."""
    return float(saved_map_result().overall.set_index("prior")[measure][method])


SCENE = Scene(
    _settings,
    _read,
    _draw,
    {it.__name__: it for it in (average, gap, margin, regret, overall)}
    | {"datasets": lambda part: part.request.study.datasets},
    own=("size",),
)
