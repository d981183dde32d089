import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from aibviz.figures import studies as figures
from aibviz.studies.catalogue import STUDIES
from aibviz.ui.studies.absences import all_noise
from aibviz.ui.studies.curves import CurvesRequest
from aibviz.ui.studies.runs import StudyRequest, StudyResult, saved_result
from aibviz.ui.studies.sheets import SUMMARIES

SAVED = saved_result("means")


def views(result):
    for tab in SUMMARIES.values():
        for option in tab.options(result) or [""]:
            yield tab.build(result, option)


@pytest.mark.parametrize("name", STUDIES)
def test_every_view_of_a_saved_study_is_valid_plotly(name):
    result = saved_result(name)
    for tab in SUMMARIES.values():
        view = tab.build(result, next(iter(tab.options(result)), ""))
        if view.chart:
            go.Figure(
                json.loads(
                    json.dumps(view.chart, allow_nan=False).replace(
                        "var(--st-background-color)", "white"
                    )
                )
            )


@pytest.mark.parametrize("failed", [False, True])
def test_every_view_copes_with_the_first_data_set_alone(failed):
    table = SAVED.table.head(len(SAVED.looks)).copy()
    if failed:
        table.loc[:, "loss":"log_lambda_noise"] = np.nan
    shown = list(views(StudyResult(SAVED.request, SimpleNamespace(table=table))))
    assert not any(view.numbers.get("real", pd.Series([False])).any() for view in shown)
    assert ("(0 of 1)" in shown[0].table.AIB.item()) == failed


@pytest.mark.saved_numbers
def test_the_curves_and_the_code_shown_give_the_fits_of_the_saved_study():
    study = SAVED.request.study
    request = StudyRequest(
        replace(study, scenarios=study.scenarios[:1], methods=["hs"], datasets=2), 0
    )
    *_, (_, curves) = CurvesRequest.of(StudyResult(request)).steps()
    saved = SAVED.table.query("prior == 'hs'").loss.head(2).tolist()
    loss = ((curves.table.estimate - curves.table.truth) ** 2).sum()
    assert loss == pytest.approx(saved[0], rel=1e-4)
    go.Figure(figures.shrinkage(curves.table, SAVED.looks, joined=True))
    exec(curves.code, {})
    exec(StudyResult(request).code, names := {})
    assert names["table"].loss.tolist() == pytest.approx(saved, rel=1e-4)


def test_published_values_keep_their_last_zeros():
    printed = SUMMARIES["publication"].build(SAVED, "all").table.Published
    assert {"17.67 ± 0.20", "41.90 ± 0.39", "1.40"} <= set(printed)


def test_shrinkage_names_the_data_sets_that_hold_no_signal():
    curves = pd.DataFrame({"signal": 4.0, "percent": [5, 5, 20, 20], "truth": [0.0, 0, 0, 4]})
    assert list(all_noise(curves)) == ["This data set holds no signal, only noise, at size 4, 5%."]
    assert list(all_noise(curves.tail(2))) == []
