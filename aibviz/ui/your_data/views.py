"""The views of an analysis. Each says what to look at, and draws whatever has arrived."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from aibviz.figures import covariance
from aibviz.figures import fits as fit_figures
from aibviz.figures import regression as figures
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.convergence import show_convergence
from aibviz.ui.shared.results import literal
from aibviz.ui.your_data import selection
from aibviz.ui.your_data.analysis import Analysis, Request
from aibviz.ui.your_data.sources import Example

SETTINGS = selection.SETTINGS


@dataclass(frozen=True)
class View:
    title: str
    lead: str
    draw: Callable[[Analysis], None]
    applies: Callable[[Request], bool] = lambda _: True


def _estimates(result: Analysis) -> None:
    fits = result.fits
    on = result.coordinates
    show_charts([figures.coefficients(fits, on)], "coefficients", columns=1, height=335)
    show_charts([figures.shrinkage(fits, on), figures.kappa_boxes(fits)], "shrinkage", height=260)


def _scales(result: Analysis) -> None:
    fits = result.fits
    groups = {"All": pd.Series(True, result.coordinates.names).to_numpy()}
    boxes = [fit_figures.lambda_boxes(fits, groups), fit_figures.tau_boxes(fits)]
    show_charts([figures.kappa_boxes(fits), *boxes], "scales", columns=3, height=480)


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
    source = result.request.source
    problem = result.request.problem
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
        lambda request: "covariance" in request.problem.model.views,
    ),
    "selection": View(
        "Selection",
        "Trust most what is selected under every prior.",
        selection.show,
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
        lambda request: request.problem.model.predicts,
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
