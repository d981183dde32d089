import itertools
import json
from urllib.parse import parse_qsl

import plotly.graph_objects as go
import pytest

from aibviz.studies import maps, runner
from aibviz.studies.scenarios import Scenario
from aibviz.ui.shared.settings import Query
from aibviz.ui.simulate.settings import FIX_TAU, PRIORS
from aibviz.ui.studies.map_runs import MapRequest, saved_map_result
from aibviz.ui.studies.map_sheet import MAP, MOST_LINKED_PRIORS, links


def first_of(methods, **design):
    return next(MapRequest(maps.map_study(methods, **design), 0).steps())[1]


def draw_all(result):
    for shown in MAP.options(result):
        text = json.dumps(MAP.build(result, shown).chart, allow_nan=False)
        go.Figure(json.loads(text.replace("var(--st-text-color)", "black")))
        assert len(list(itertools.chain(*links(result, shown)))) == 225


def test_the_saved_map_names_each_winner_and_marks_each_tie_in_its_own_cell():
    result = saved_map_result()
    draw_all(result)
    drawn = {}
    for trace in MAP.build(result, "winner").chart["data"]:
        for y, row in zip(trace["y"], trace["text"], strict=True):
            drawn |= {
                (maps.SIZES[y], maps.PERCENTS[x]): it
                for x, it in zip(trace["x"], row, strict=True)
                if it
            }
    assert drawn == {
        place: "=" if cell.tied.any() else result.looks[cell.prior[cell.loss.idxmin()]].short
        for place, cell in result.cells.groupby(["signal", "percent"])
    }


@pytest.mark.parametrize("failed", [False, True])
def test_a_map_can_be_drawn_from_its_first_data_set(failed, monkeypatch):
    if failed:
        monkeypatch.setattr(maps._CellData, "outcome", lambda *_: 1 / 0)
    result = first_of(["js", "mle"])
    draw_all(result)
    assert ("fits failed" in result.trouble) == failed


def test_a_run_goes_from_coarse_to_whole_and_its_code_reproduces_it(monkeypatch):
    monkeypatch.setattr(runner, "on_cores", lambda work, items, _: (work(it) for it in items))
    request = MapRequest(maps.map_study(["js"], 3, p=20, distribution="normal"), 5)
    results = [result for _, result in request.steps()]
    *_, sketch = (it for it in results if it.is_coarse)
    assert "coarse" in sketch.about
    assert sketch.cells.n.tolist() == [2] * 25
    assert next(it for it in results if not it.is_coarse).cells.n.tolist() == [2] * 225
    exec(results[-1].code, names := {})
    assert names["cells"].equals(results[-1].cells)


@pytest.mark.parametrize(
    ("methods", "specs", "fixed"),
    [
        (["js", "de", "hs_tau1", "hs"], ["de(rate=1)", "hs"], False),
        (["hs_tau1", "mle"], ["hs"], True),
    ],
)
def test_a_cell_links_to_its_own_scenario_and_priors(methods, specs, fixed):
    design = {"p": 30, "replicates": 3, "noise_variance": 0.5, "distribution": "heavy"}
    top_left = links(first_of(methods, **design), "winner")[0][0]
    query = Query(dict(parse_qsl(top_left["href"].removeprefix("simulate?"))))
    assert Scenario.from_controls(query.__getitem__) == Scenario(15, 1, **design)
    assert [prior.spec for prior in query[PRIORS]] == specs
    assert query[FIX_TAU] == fixed
    assert PRIORS.most == MOST_LINKED_PRIORS
