"""The Estimators page's charts, by position, and numbers of its rules, batters and pairs."""

from typing import Any

import numpy as np

from aibviz.arrays import Array
from aibviz.data.builtin import baseball
from aibviz.estimators import BAYES_RULES, GLOBAL_RULES, RULES, Rule, james_stein
from aibviz.estimators.pair import pair_modes, pair_posterior
from aibviz.priors import CATALOGUE
from aibviz.ui.estimators.baseball import KAPPA
from aibviz.ui.estimators.board import VIEW, VIEWS, estimator_board
from aibviz.ui.estimators.global_rules import P
from aibviz.ui.estimators.pair import read_pair
from aibviz.ui.estimators.parts import Panel
from aibviz.ui.estimators.rules import PRIOR, TAU
from aibviz.ui.lessons.scenes import Drawing, Plotted, Scene, Texts
from aibviz.ui.shared.settings import Query, Setting

_EARLY, _LATER, _SE = baseball()[["early", "later", "se"]].to_numpy().T
_PARTS = {"first": np.array([1, 0]), "second": np.array([0, 1]), "sum": np.array([1, 1])}


class _Asked(Query):
    """A query that keeps its texts, which the board takes."""

    def __init__(self, texts: Texts) -> None:
        super().__init__(texts)
        self.texts = texts


def _settings(texts: Texts) -> list[Setting[Any]]:
    panel = Panel(Query(texts))
    VIEWS[panel.query[VIEW]].show(panel)
    return [VIEW, *(setting for setting, _ in panel.values.values())]


def _draw(query: _Asked) -> Drawing:
    frame = estimator_board(query.texts)
    charts = {str(i): it for i, it in enumerate(frame["charts"], start=1)}
    return Drawing(charts, frame["legend"], about=frame["about"])


def _rule(query: Query, name: str) -> Rule:
    if name in RULES:
        return Panel(query).build(RULES[name], RULES.values())
    family = CATALOGUE[query[PRIOR]]
    return BAYES_RULES[name](Panel(query).build(family, [family]), query[TAU])


def estimate(query: Query, rule: str, y: float) -> float:
    return float(_rule(query, rule).estimate(np.array([y], float))[0])


def risk(query: Query, rule: str, theta: float) -> float:
    return float(_rule(query, rule).risk(np.array([theta], float))[0])


def relative_risk(query: Query, rule: str, norm: float | list[float]) -> float:
    """As a share of the MLE's risk. Given several norms, the largest."""
    built, p = Panel(query).build(GLOBAL_RULES[rule], GLOBAL_RULES.values()), query[P]
    return float(built.risk(np.array(norm, float, ndmin=1), p).max() / p)


def _averages(query: Query, method: str) -> Array:
    by_hand = _EARLY - query[KAPPA] * (_EARLY - _EARLY.mean())
    return {"hand": by_hand, "js": james_stein(_EARLY, _SE, target="mean")}[method]


def batting_error(query: Query, method: str = "hand") -> float:
    """As a share of the early averages' squared error."""
    return np.sum((_averages(query, method) - _LATER) ** 2) / np.sum((_EARLY - _LATER) ** 2)


def batting_closer(query: Query, method: str = "hand") -> int:
    return np.sum(np.abs(_averages(query, method) - _LATER) < np.abs(_EARLY - _LATER))


def batting_kappa(query: Query, method: str) -> float:
    """The share by which a method shrinks; "best" is chosen in hindsight."""
    target = _LATER if method == "best" else _averages(query, method)
    return 1 - (target - _EARLY.mean()) @ (gap := _EARLY - _EARLY.mean()) / (gap @ gap)


def batting_spread(query: Query, kind: str) -> float:
    return {"early": _EARLY.std(ddof=1), "later": _LATER.std(ddof=1), "luck": _SE.mean()}[kind]


def pair_mean(query: Query, part: str) -> float:
    return _PARTS[part] @ pair_posterior(*read_pair(Panel(query))).mean


def pair_sd(query: Query, part: str) -> float:
    covariance = pair_posterior(*read_pair(Panel(query))).covariance
    return np.sqrt(_PARTS[part] @ covariance @ _PARTS[part])


def pair_se(query: Query, part: str) -> float:
    """Least squares' standard error."""
    r = read_pair(Panel(query)).correlation
    return np.sqrt(_PARTS[part] @ np.linalg.solve([[1, r], [r, 1]], _PARTS[part]))


def pair_mode(query: Query, part: str) -> float:
    """At the mode whose first coefficient is largest."""
    return _PARTS[part] @ pair_modes(*read_pair(Panel(query)))[0]


def pair_peaks(query: Query) -> int:
    return len(pair_modes(*read_pair(Panel(query))))


def pair_zero(query: Query, part: str) -> float:
    """The probability of exactly zero."""
    posterior = pair_posterior(*read_pair(Panel(query)))
    first, second = posterior.zero_probability
    return {"first": first, "second": second, "sum": posterior.null_probability}[part]


_PAIR = (pair_mean, pair_sd, pair_se, pair_mode, pair_peaks, pair_zero)
_BATTING = (batting_error, batting_closer, batting_kappa, batting_spread)
SCENE = Scene(
    _settings,
    _Asked,
    _draw,
    {it.__name__: it for it in (estimate, risk, relative_risk, *_BATTING, *_PAIR)}
    | {"batters": lambda query: len(_EARLY)},
    plotted=(
        Plotted("estimate", "1", "y"),
        Plotted("risk", "3", "theta"),
        Plotted("relative_risk", "1", "norm"),
    ),
)
