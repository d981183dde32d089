"""The race of three samplers."""

import numpy as np

from aibviz.figures.samplers import autocorrelation_charts, trace_charts
from aibviz.inference.diagnostics import COLUMNS, diagnose
from aibviz.studies.scenarios import Scenario
from aibviz.ui.lessons.scenes import Drawing, Scene, Texts
from aibviz.ui.samplers import controls
from aibviz.ui.samplers.entrants import Entrant, Score
from aibviz.ui.samplers.race import TITLES, Race, RaceRequest
from aibviz.ui.shared.common import SEED
from aibviz.ui.shared.examples import steps_of
from aibviz.ui.shared.settings import Query


def _read(texts: Texts) -> RaceRequest:
    query = Query(texts)
    scenario = Scenario(query[controls.SIGNAL], query[controls.PERCENT], query[controls.P])
    steps, start = (
        tuple((key, query[setting]) for key, setting in settings.items())
        for settings in (controls.STEPS, controls.STARTS if query[controls.TOGETHER] else {})
    )
    return RaceRequest(scenario, query[SEED], query[controls.ITERATIONS], steps, start)


def _draw(race: Race) -> Drawing:
    rows = {
        "paths": race.paths(),
        "trace": trace_charts(race.runs, "N"),
        "correlation": autocorrelation_charts(race.runs, "N"),
    }
    return Drawing(
        {
            f"{sampler}-{kind}": chart
            for kind, charts in rows.items()
            for sampler, chart in zip(TITLES, charts, strict=True)
        }
    )


def _entrant(race: Race, sampler: str) -> Entrant:
    return dict(zip(TITLES, race.entrants, strict=True))[sampler]


def _score(race: Race, sampler: str) -> Score:
    score = _entrant(race, sampler).score
    assert score is not None  # a lesson draws a race only once it has ended
    return score


def accepted(race: Race, sampler: str, move: str) -> float:
    return _score(race, sampler).acceptance[move]


def effective(race: Race, sampler: str) -> float:
    return _score(race, sampler).effective


def kept(race: Race, sampler: str) -> int:
    chains = _entrant(race, sampler).chains
    return chains.values["N"][:, chains.warmup :].size


def rhat(race: Race, sampler: str) -> float:
    """Of the worst of τ, M and N."""
    chains = _entrant(race, sampler).chains
    draws = np.stack(list(chains.values.values()))[..., chains.warmup :]
    return diagnose(draws)[:, COLUMNS.index("r_hat")].max()


SCENE = Scene(
    lambda texts: (*controls.RUN, SEED),
    _read,
    _draw,
    {it.__name__: it for it in (accepted, effective, kept, rhat)},
    steps_of,
)
