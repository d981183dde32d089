from itertools import count
from types import SimpleNamespace

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.interpolate import RegularGridInterpolator

from aibviz.figures.sampler_surface import Surface
from aibviz.figures.samplers import MASSES, Chains, autocorrelation_charts, trace_charts
from aibviz.figures.spec import array
from aibviz.inference.chains import last
from aibviz.studies.scenarios import Scenario
from aibviz.ui.samplers.race import RaceRequest

REQUEST = RaceRequest(
    Scenario(10, 5), iterations=1000, step_sizes=(("N", 0.001),), start=(("N", 0.2),)
)


@pytest.fixture(scope="module")
def result():
    return last(REQUEST.steps())[1]


@pytest.mark.parametrize("plane", [("N", "tau"), ("M", "N")])
def test_each_contour_holds_its_share_of_the_default_samplers_draws(result, plane):
    surface, default = result.posterior.surface(*plane), result.entrants[-1]
    height = RegularGridInterpolator(
        (surface.x, surface.y), surface.log_density.T, bounds_error=False, fill_value=-np.inf
    )(tuple(default.chains.values[key] for key in plane))
    for mass in MASSES:
        error = np.sqrt(mass * (1 - mass) / default.score.effective)
        assert (height > surface.level(mass)).mean() == pytest.approx(mass, abs=4 * error)


def test_the_paths_begin_at_the_start_and_only_the_default_converges(result):
    assert [entrant.score.converged for entrant in result.entrants] == [False, False, True]
    first = result.table().query("iteration == 1 and sampler != 'Default'")
    assert first.logit_N.to_numpy() == pytest.approx(np.full(8, np.log(0.25)), abs=0.01)
    assert not first.kept.any()


def test_the_code_reproduces_the_verdicts(result, capsys):
    exec(result.code, {})
    printed = capsys.readouterr().out
    assert all(entrant.score.verdict in printed for entrant in result.entrants)


def test_the_charts_are_valid_plotly(result):
    others = trace_charts(result.runs, "tau") + autocorrelation_charts(result.runs, "M")
    for chart in result.paths() + others:
        for trace in chart["data"]:  # the validator does not know the theme's colours
            trace["line"]["color"] = "black"
        assert len(go.Figure(chart).data) >= 4


def test_a_race_cut_short_keeps_the_draws_so_far_and_says_so():
    request = RaceRequest(REQUEST.scenario, iterations=12_000)
    gibbs = []
    for _, snapshot in request.steps():
        if snapshot and snapshot.entrants[1:]:
            break
        if snapshot:
            gibbs.append(snapshot)
    *partial, whole = gibbs
    assert [it.runs[0].length for it in partial] == [2500, 5000, 6000, 8500, 11_000]
    for it in partial:
        [chains] = it.runs
        assert it.entrants[0].score is None
        assert (chains.values["N"] == whole.runs[0].values["N"][:, : chains.length]).all()
        assert not it.table().finished.any()
        assert it.table().kept.sum() == 4 * max(chains.length - 6000, 0)
        charts = it.paths() + trace_charts(it.runs, "N") + autocorrelation_charts(it.runs, "N")
        assert all("(partial)" in chart["layout"]["title"]["text"] for chart in charts)
    assert whole.table().finished.all()


def test_a_sampler_is_not_charged_for_the_time_between_its_steps(monkeypatch):
    clock = SimpleNamespace(ticks=count(), waited=0)
    clock.perf_counter = lambda: next(clock.ticks) + clock.waited
    monkeypatch.setattr("aibviz.ui.samplers.entrants.time", clock)
    for _, snapshot in REQUEST.steps():  # noqa: B007
        clock.waited += 1000
    assert [entrant.score.seconds for entrant in snapshot.entrants] == [2, 2, 2]  # a tick a chunk


def test_a_chain_that_never_moves_is_perfectly_correlated():
    stuck = Chains("Stuck", dict.fromkeys(("N", "tau"), np.zeros((1, 20))), 0, 20)
    [chart] = autocorrelation_charts([stuck], "N")
    assert chart["data"][0]["y"] == array(np.ones(10))


def test_the_contour_of_a_normal_is_the_known_circle():
    x, y = np.linspace(-5, 5, 30), np.linspace(-4, 8, 40)
    surface = Surface(x, y, -(x**2 + (y[:, None] - 2) ** 2) / 2).refined()
    across, up = (side[:-1] for side in surface.contour(0.9))
    assert np.hypot(across, up - 2) == pytest.approx(np.sqrt(-2 * np.log(0.1)), rel=0.005)
    assert np.hypot(np.diff(across), np.diff(up)).sum() == pytest.approx(13.48, rel=0.005)
