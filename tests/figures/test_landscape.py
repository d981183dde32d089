import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from aibviz.analysis import landscape
from aibviz.figures import landscape as figures
from aibviz.studies.scenarios import Scenario
from tests.figures.test_fits import unpack

DATA = Scenario(signal=10, percent=20).simulate(0)


@pytest.fixture(scope="module")
def plane():
    return landscape(DATA.y, tau=1, truth=DATA.truth)


@pytest.mark.parametrize("by_loss", [False, True])
def test_the_named_priors_and_the_posterior_lie_on_a_valid_chart(plane, by_loss):
    chart = figures.landscape_chart(plane, plane.posterior(), by_loss)
    go.Figure(json.loads(json.dumps(chart, allow_nan=False)))
    traces = {it["name"]: it for it in chart["data"]}
    assert [unpack(traces["Strawderman-Berger"][it])[0] for it in "xy"] == [0.5, 1]
    assert "95% of AIB’s posterior" in traces


def test_the_least_loss_is_a_cells_own_even_beside_a_cliff(plane):
    on_show = plane.loss[plane.b >= 0.001][:, plane.a >= 0.01]
    assert figures.best(plane, by_loss=True).value == pytest.approx(on_show.min())


def test_blank_cells_stay_blank_and_are_explained(plane):
    holed = replace(
        plane, log_likelihood=np.where(plane.b[:, None] < 0.3, np.nan, plane.log_likelihood)
    )
    assert holed.posterior() is None
    bands = figures.landscape_chart(holed, None)["data"][0]
    colours = unpack(bands["z"]).reshape(len(unpack(bands["y"])), -1)
    assert np.isnan(colours[unpack(bands["y"]) < 0.3]).all() and np.isfinite(colours[-1]).all()
    assert "blank" in figures.key(holed, None)
    empty = replace(plane, log_likelihood=np.nan * plane.log_likelihood)
    assert figures.landscape_chart(empty, empty.posterior())["layout"]["annotations"]
