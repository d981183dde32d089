import base64
import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

import aibviz
from aibviz.figures import fits
from aibviz.figures.boxes import LEVELS, Box, log_boxes
from aibviz.figures.style import prior_style
from aibviz.studies.scenarios import Scenario

DATA = Scenario(signal=10, percent=20, p=60).simulate(0)


@pytest.fixture(scope="module")
def shown():
    return fits.Shown.of(aibviz.fit_means(DATA.y, "aib"), prior_style("aib"))


def unpack(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), "<f4")


def charts(shown, data):
    return [
        fits.shrinkage(shown, data.mle, data.truth),
        fits.losses(shown, [1.0] * len(shown), 2.0),
        fits.lambda_boxes(shown, {"Signals": data.truth != 0, "Noise": data.truth == 0}),
        fits.tau_boxes(shown),
        fits.intervals(shown, data.mle, data.truth),
    ]


def test_plotly_accepts_every_figure_with_fits_and_without(shown):
    extra = [fits.shapes(shown), *fits.traces(shown.fit)]
    for chart in [*charts([shown], DATA), *charts([], DATA), *extra]:
        go.Figure(json.loads(json.dumps(chart, allow_nan=False)))
    assert {chart["layout"]["yaxis"]["title"]["text"] for chart in extra[1:]} == set("τσMN")


def test_the_curve_pairs_each_observed_mean_with_its_estimate(shown):
    curve = fits.shrinkage([shown], DATA.mle)["data"][-1]
    order = np.argsort(DATA.mle)
    np.testing.assert_allclose(unpack(curve["x"]), DATA.mle[order], rtol=1e-6)
    np.testing.assert_allclose(unpack(curve["y"]), shown.fit.mean[order], rtol=1e-6)


def test_each_interval_surrounds_its_estimate(shown):
    bars, estimates, *_ = fits.intervals([shown], DATA.mle)["data"]
    low, high, _ = unpack(bars["y"]).reshape(-1, 3).T
    assert np.all((low < unpack(estimates["y"])) & (unpack(estimates["y"]) < high))


def test_signals_have_larger_lambda_than_noise(shown):
    signals, noise, *_ = charts([shown], DATA)[2]["data"]
    assert signals["name"] == "AIB: Signals"
    assert signals["lowerfence"][0] > noise["upperfence"][0]


def test_a_prior_without_lambda_has_no_box(shown):
    assert (
        fits.lambda_boxes([replace(shown, log_lambda=None)], {"All": DATA.mle < 99})["data"] == []
    )


def test_boxes_hold_quantiles_and_put_an_atom_at_a_marked_edge():
    logs = np.log(10) * np.linspace(0, 4, 101)
    logs[:10] = -np.inf
    chart = log_boxes("", "", [Box("here", "all", "#000000", logs)], ["all"])
    five = [chart["data"][0][level][0] for level in LEVELS]
    np.testing.assert_allclose(np.log10(five), [-12, 1, 2, 3, 3.8])
    assert chart["layout"]["yaxis"]["ticktext"][0].startswith("≤")


def test_charts_stay_light_and_keep_the_extremes_at_large_p():
    data = Scenario(signal=10, percent=0.05, p=10_000).simulate(0)
    fit = aibviz.fit_means(data.y, "hs", tau=0.01, draws=100, chains=2)
    every = charts([fits.Shown.of(fit, prior_style("hs"))], data)
    assert len(json.dumps(every)) < 25_000
    assert unpack(every[0]["data"][-1]["x"]).max() == pytest.approx(data.mle.max())


def test_a_finished_fits_intervals_are_those_of_its_table():
    fit = aibviz.fit_means(DATA.y, "hs")
    table = aibviz.analysis.comparison_table([fit])[: len(fit.names)]
    shown = fits.Shown.of(fit, prior_style("hs"))
    assert pytest.approx(table[["lower", "upper"]].to_numpy()) == shown.interval.T
    title = fits.intervals([shown], shown.mean)["layout"]["title"]["text"]
    assert f"{table['interval_level'].iloc[0]:.0%}" in title
