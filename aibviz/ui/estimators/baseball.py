"""The view of Efron and Morris's batters: early averages, shrunk, against the rest of 1970."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from aibviz import data, models
from aibviz.arrays import Array
from aibviz.estimators import james_stein
from aibviz.figures.estimators import Chart, Series, named_axis
from aibviz.figures.spec import axis
from aibviz.figures.style import MLE, TRUTH, prior_style, series_style
from aibviz.priors import CATALOGUE
from aibviz.ui.estimators.parts import IMPORTS, EstimatorView, Panel, Shown
from aibviz.ui.shared.settings import Choice, Number

if TYPE_CHECKING:
    import pandas as pd

METHOD = r"""
Efron and Morris (1975) took 18 players' averages over their first 45 at-bats of 1970. Each is
treated as normal, with standard error $\sqrt{\bar y (1 - \bar y) / 45}$; they used an arcsine
scale, so their figures differ a little. The error is the sum of squared differences from the
averages in the rest of the season, which are noisy too.

James-Stein shrinks toward the grand mean. The Bayesian fits learn that mean and τ, and are
sampled once, with seed 0, when one of them is first chosen.
"""

PRIORS = ("normal", "hs", "aib")
TITLES = {"js": "James-Stein", "hand": "By hand"} | {n: CATALOGUE[n].title for n in PRIORS}
STYLES = {"js": series_style(0), "hand": series_style(4)} | {n: prior_style(n) for n in PRIORS}
SHOWN = Choice("method", "Estimate", "js", "The estimate that the charts show.", TITLES)
KAPPA = Number("kappa", "by hand κ", 0.5, "The share of the way to the grand mean.", 0, 1)
AVERAGE = axis("batting average", (0.14, 0.42), tickformat=".3f")


def show(panel: Panel) -> Shown:
    method, kappa, players = panel.read(SHOWN), panel.read(KAPPA), _players()
    early, later, se = (players[column].to_numpy() for column in ("early", "later", "se"))
    gap = early - early.mean()
    estimates = {"js": james_stein(early, se, target="mean"), "hand": early - kappa * gap}
    priors = PRIORS if method in PRIORS else ()
    estimates |= {name: _fitted(name) for name in priors}
    estimate, title, style = estimates[method], TITLES[method], STYLES[method]

    def error(values: Array) -> Array:
        return ((values - later) ** 2).sum(axis=-1)

    rows = np.arange(len(early))[::-1]
    dots = [
        Series("First 45 at-bats", MLE, early, rows, size=7),
        Series("Rest of the season", TRUTH, later, rows, size=7),
        Series(title, style, estimate, rows, size=8),
    ]
    paths = np.column_stack([early, estimate, later, np.full(len(early), np.nan)]).ravel()
    slopes = [Series(title, replace(style, width=1.2), np.tile([0, 1, 2, 2], len(early)), paths)]
    shares = np.linspace(0, 1, 51)
    errors = [
        Series("By hand", STYLES["hand"], shares, error(early - shares[:, None] * gap)),
        Series("By hand", STYLES["hand"], [kappa], [error(estimates["hand"])], size=11),
        Series(title, style, [0, 1], [error(estimate)] * 2),
    ]
    surnames = [name.split()[-1] for name in players.index[::-1]]
    charts = [
        Chart("Each batter’s average", AVERAGE, named_axis(surnames), dots),
        Chart(
            "Averages, early to late",
            named_axis(["early", "shrunk", "later"], 0.2),
            AVERAGE,
            slopes,
        ),
        Chart("Error against shrinkage", axis("κ", (0, 1)), axis("total error", (0, 0.08)), errors),
    ]

    compared = {"First 45 at-bats": early, "Grand mean": early - gap}
    compared |= {TITLES[name]: values for name, values in estimates.items()}
    table = [["Estimate", "Total squared error", "Share of the early averages’ error"]]
    table += [[k, f"{error(v):.4f}", f"{error(v) / error(early):.0%}"] for k, v in compared.items()]
    closer = np.count_nonzero(np.abs(estimate - later) < np.abs(early - later))
    readout = f"{title} is closer than the early average for {closer} of {len(early)} players."
    code = f"""{IMPORTS.rstrip()}
from aibviz.data.builtin import baseball

players = baseball()
y, se, later = (players[column].to_numpy() for column in ("early", "se", "later"))
estimates = {{
    "js": estimators.james_stein(y, se, target="mean"),
    "hand": y - {kappa!r} * (y - y.mean()),
}}
"""
    for name in priors:
        code += f'estimates["{name}"] = aibviz.fit_means(y, "{name}", se=se, target="mean").mean\n'
    code += "errors = {name: ((value - later) ** 2).sum() for name, value in estimates.items()}\n"
    return Shown(charts, table, readout, code, players.assign(**compared))


@cache
def _players() -> "pd.DataFrame":
    return data.builtin.baseball()


@cache
def _fitted(prior: str) -> Array:
    early, se = (_players()[column].to_numpy() for column in ("early", "se"))
    return models.means.fit_means(early, prior, se=se, target="mean").mean


VIEW = EstimatorView(
    "Baseball", "Shrunken averages predict the rest of the season better.", METHOD, show
)
