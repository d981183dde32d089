"""The views of an analysis. Each says what to look at, and draws whatever has arrived."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
import streamlit as st

from aibviz.arrays import Array
from aibviz.figures import covariance
from aibviz.figures import fits as fit_figures
from aibviz.figures import regression as figures
from aibviz.figures.fits import Shown
from aibviz.figures.style import GREY, SYMBOLS, Style
from aibviz.ui.charts import show_charts
from aibviz.ui.controls import control
from aibviz.ui.results import literal
from aibviz.ui.settings import Choice, Number
from aibviz.ui.simulate.results import show_convergence
from aibviz.ui.your_data.analysis import Analysis, Request
from aibviz.ui.your_data.sources import Example

MOST_LISTED = 40
RULE = Choice(
    "rule",
    "Rule",
    "kappa",
    "The κ rule (Cao 2014, section 3.5) keeps what is shrunk little.",
    {
        "kappa": "Weight kept, 1 − κ",
        "interval": "Credible interval leaves out zero",
        "inclusion": "Inclusion probability",
    },
)
THRESHOLD = Number(
    "threshold", "Threshold", 0.5, "Higher selects fewer.", 0, 1, slider=(0, 1), step=0.01
)
LEVEL = Number(
    "level", "Interval’s level", 0.95, "Higher selects fewer.", 0.5, 0.99, False, (0.5, 0.99), 0.01
)
SETTINGS = (RULE, THRESHOLD, LEVEL)


@dataclass(frozen=True)
class View:
    title: str
    lead: str
    draw: Callable[[Analysis], None]
    applies: Callable[[Request], bool] = lambda _: True


def _estimates(result: Analysis) -> None:
    fits, on = result.fits, result.coordinates
    show_charts([figures.coefficients(fits, on)], "coefficients", columns=1, height=335)
    show_charts([figures.shrinkage(fits, on), figures.kappa_boxes(fits)], "shrinkage", height=260)


def _scales(result: Analysis) -> None:
    fits = result.fits
    groups = {"All": pd.Series(True, result.coordinates.names).to_numpy()}
    boxes = [fit_figures.lambda_boxes(fits, groups), fit_figures.tau_boxes(fits)]
    show_charts([figures.kappa_boxes(fits), *boxes], "scales", columns=3, height=480)


def _selection(result: Analysis) -> None:
    on, (left, right) = result.coordinates, st.columns(2, gap="medium")
    with left:
        rule = control(RULE)
    with right:
        threshold = control(LEVEL if rule == "interval" else THRESHOLD)
    scores = _scores(result, rule)
    if scores:
        quantity = "Widest level without zero" if rule == "interval" else RULE.options[rule]
        show_charts([figures.selection(scores, on, quantity, threshold)], "selection", 1, 270)
    else:
        st.info("None of these methods has that score. Select by credible intervals instead.")
    rows = {
        it.name: _listing(on.names, score, score >= threshold, rule == "inclusion")
        for it, score in scores
    }
    for title, fit in result.selectors.items():
        assert fit.selected is not None
        weighs = fit.inclusion is not None
        score = np.abs(fit.coefficients * on.scales) if fit.inclusion is None else fit.inclusion
        rows.setdefault(title, _listing(on.names, score, fit.selected, weighs))
    table = pd.DataFrame(
        rows.values(), pd.Index(rows, name="Method"), ["Selects", "Strongest first"]
    )
    widths = {"Method": 140, "Selects": 70, "Strongest first": 680}
    config = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    st.dataframe(
        table.reset_index(), hide_index=True, column_config=config, row_height=24, height="content"
    )
    if result.selectors:
        st.caption(
            "In brackets are inclusion probabilities. Baselines select by their own rules, unless "
            "they are in the chart."
        )


def _scores(result: Analysis, rule: str) -> list[tuple[Shown | figures.Rival, Array]]:
    """The methods that the rule applies to, each with its score for every coefficient."""
    every: list[tuple[Shown | figures.Rival, Array | None]] = [
        (it, {"kappa": it.kept, "interval": it.sure, "inclusion": it.fit.inclusion}[rule])
        for it in result.fits
    ]
    if rule == "inclusion":
        for (title, fit), symbol in zip(result.selectors.items(), cycle(SYMBOLS)):
            every.append((figures.Rival(title, Style(GREY, symbol=symbol)), fit.inclusion))
    return [(method, score) for method, score in every if score is not None]


def _listing(names: pd.Index, score: Array, chosen: np.ndarray, quote: bool) -> tuple[int, str]:
    """How many are chosen, and their names by falling score."""
    order = np.argsort(-score, kind="stable")
    ranked = order[chosen[order]]
    items = [f"{names[j]}" + f" ({score[j]:.2f})" * quote for j in ranked[:MOST_LISTED]]
    return len(ranked), ", ".join(items) + " …" * (len(ranked) > MOST_LISTED)


def _covariance(result: Analysis) -> None:
    [Y] = result.request.problem.inputs
    show_charts(covariance.spread(result.fits, Y), "covariance", columns=1, height=285)


def _tau(result: Analysis) -> None:
    on = result.coordinates
    some = on.largest(result.fits, figures.MOST_PATHS)
    charts = [
        figures.tau_path(shown, result.paths[shown.fit.prior], on, some)
        for shown in result.fits
        if shown.fit.prior in result.paths
    ]
    if not charts:
        st.info("This is the last stage of a run, and has not been reached.")
        return
    show_charts(charts, "paths", min(len(charts), 3), 295 if len(charts) > 3 else 480)


def _prediction(result: Analysis) -> None:
    if (errors := result.errors) is None:
        st.info("This stage follows the fits, and has not been reached.")
        return
    rows = result.request.problem.test_rows
    title = "Cross-validated error" if rows is None else f"Error on {len(rows):,} held-out rows"
    styles = {shown.fit.prior.label: shown.style for shown in result.fits}
    chart, table = st.columns(2)
    with chart:
        show_charts([figures.errors(title, errors["rmse"], errors["se"], styles)], "errors", 1, 520)
    titles = {"rmse": "RMSE", "difference": "Behind", "difference_se": "Paired se"}
    table.dataframe(
        errors.dropna().sort_values("rmse")[list(titles)].rename_axis("Method"),
        column_config={
            name: st.column_config.NumberColumn(title, format="%.4g", width=75)
            for name, title in titles.items()
        }
        | {"_index": st.column_config.Column(width=190)},
        row_height=30,
        height="content",
    )
    for note, methods in errors[errors["note"] != ""].groupby("note", sort=False):
        st.caption(literal(f"{', '.join(methods.index)}. {note}"))


def _published(result: Analysis) -> None:
    source, problem = result.request.source, result.request.problem
    assert isinstance(source, Example)
    assert problem.rows is not None
    assert problem.test_rows is not None
    X, y = (part.iloc[problem.test_rows] for part in problem.rows)
    show_charts([figures.profile(result.fits)], "profile", columns=1, height=400)
    table = {
        shown.name: [
            source.published.get(shown.fit.prior.spec),
            ((shown.fit.predict(X) - y) ** 2).mean() ** 0.5,
        ]
        for shown in result.fits
    }
    rows = pd.Index(["Published (Table 3.6)", "Here"], name="Test RMSE")
    st.dataframe(pd.DataFrame(table, rows, dtype=float).style.format(precision=2))
    if "distinct" in source.roles:
        st.caption("The dissertation drew its own 60 rows, left them unscaled and fixed τ at 1.")


def _convergence(result: Analysis) -> None:
    show_convergence(result.fits, complete=len(result.fits) == len(result.request.priors))


VIEWS = {
    "estimates": View(
        "Estimates",
        "Where the priors agree, the data decide; where they differ, the prior does.",
        _estimates,
    ),
    "scales": View(
        "κ, λ, τ", "A tall box means that the prior treats the coefficients differently.", _scales
    ),
    "covariance": View(
        "Covariance",
        "Where an interval is wide, the rows say little about that part of Σ.",
        _covariance,
        lambda request: request.model == "multivariate",
    ),
    "selection": View(
        "Selection", "Move the threshold to see which choices are close.", _selection
    ),
    "tau": View(
        "Moving τ",
        "The grey band holds 90% of τ’s posterior. A line that is level there hardly depends on τ.",
        _tau,
    ),
    "prediction": View(
        "Prediction",
        "A method less than two paired standard errors behind the best is not clearly worse.",
        _prediction,
        lambda request: request.problem.rows is not None,
    ),
    "published": View(
        "Published",
        "In Figure 3.2 of Cao (2014), AIB keeps a few spikes where NEG and DE spread them out.",
        _published,
        lambda request: isinstance(request.source, Example) and bool(request.source.published),
    ),
    "traces": View(
        "Convergence", "Chains that have converged overlap in one level band.", _convergence
    ),
}
