"""What the Your data page shows: the table as read, the state of the run, a view and exports."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from aibviz.ui.shared import jobs
from aibviz.ui.shared.controls import choose_view
from aibviz.ui.shared.results import (
    CHANGED,
    literal,
    offer_csv,
    show_exports,
    show_method,
    show_notes,
    showing_errors,
)
from aibviz.ui.shared.settings import Choice
from aibviz.ui.your_data.analysis import Analysis
from aibviz.ui.your_data.desk import Desk, file_box
from aibviz.ui.your_data.views import VIEWS

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 60
TABLE = "table"
_Table = Callable[[Analysis], pd.DataFrame | None]
VIEW = Choice(
    "view",
    "View",
    "estimates",
    "What to look at.",
    {name: view.title for name, view in VIEWS.items()} | {TABLE: "Table"},
)
METHOD = """
The priors differ in the law of the local variances λ. The global scale τ has a half-Cauchy prior
unless you fix it. The shrinkage factor κ runs from 0 (untouched) to 1 (shrunk away).

Boxes span the quartiles, and whiskers the 5% and 95% points. The κ and λ boxes hold one posterior
mean or median for each coefficient. Moving τ refits with short chains at seven fixed values, from a
hundredth to ten times τ’s posterior median. With many coefficients, intervals and κ use an
evenly spaced sample of the draws.

A regression’s charts multiply each coefficient, β, by its predictor’s standard deviation, so that
sizes compare; downloads are in your units. Prediction error comes from held-out rows or five-fold
cross-validation, with scaling and tuning done on the training rows alone.

A mean is selected when its local false sign rate, the smaller of P(θ ≥ 0) and P(θ ≤ 0), is under
0.025. That is about zero, whatever the means are shrunk toward. In a regression the fitted values
are projected on nested submodels, and the smallest is selected whose cross-validated error is
within one standard error of the whole model’s. A category enters or leaves whole.
"""


def show_results(desk: Desk) -> None:
    """The table alone until it has been fitted; from then on, the run."""
    if desk.trouble:
        st.error(literal(f"{desk.trouble[0].upper()}{desk.trouble[1:].rstrip('.')}."))
    if desk.job and desk.has_run(desk.source):
        jobs.follow(desk.job, lambda: _show_run(desk), every=0.5)
        _show_details(desk)
    elif desk.source:
        st.markdown("Check that the table was read as you meant, then press **Run**.")
        _show_table(desk)
    elif desk.trouble:
        st.markdown("Correct the file, or say what is meant under **How to read it**.")
    else:
        st.markdown(
            "Upload or paste a table with a row for each observation. You will see how it was "
            "read before anything is fitted. No other viewer sees it, and it is dropped when you "
            "close this tab."
        )


def _show_table(desk: Desk) -> None:
    assert desk.source
    table = desk.source.table
    lines = [table.description, *table.notes, *(desk.notes or ())]
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))
    corner = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(corner, height=min(420, 35 * len(corner) + 38))
    if corner.shape != table.frame.shape:
        st.caption("Showing the first {} rows and {} columns.".format(*corner.shape))


def _show_run(desk: Desk) -> None:
    result = desk.result
    views = [name for name, view in VIEWS.items() if not result or view.applies(result.request)]
    with st.container(horizontal=True, vertical_alignment="center"):
        view = choose_view(VIEW, [*views, TABLE])
        with st.container():
            _show_state(desk)
    show_notes(result.notes if result else ())
    if view == TABLE:
        _show_table(desk)
    elif result and result.fits:
        st.markdown(VIEWS[view].lead)
        VIEWS[view].draw(result)
        notes = (*result.request.problem.notes, *result.fits[0].fit.notes)
        st.caption(literal(" ".join(dict.fromkeys(notes))))


def _show_state(desk: Desk) -> None:
    job = desk.job
    result = desk.result
    assert job
    if job.error:
        st.error(literal(job.error))
    elif job.running or not result:
        earlier = "" if job.request == desk.request else ", with the earlier settings"
        jobs.show_progress(job, literal(result.doing if result else "Starting") + earlier)
    elif job.request != desk.request:
        st.markdown(CHANGED)
    elif unsettled := ", ".join(it.name for it in result.fits if not it.fit.converged):
        stopped = f" Stopped at {job.progress:.0%}." if job.stopped else ""
        st.markdown(f":red[**Not converged:**] {literal(unsettled)}.{stopped}")
    elif job.stopped:
        st.markdown(f":orange[**Stopped at {job.progress:.0%}.**] These are the results so far.")
    else:
        st.markdown(":green[**Converged.**] Every prior passes the checks.")


def _show_details(desk: Desk) -> None:
    result = desk.result
    if result is None:
        return
    show_method(f"{result.request.problem.model.method}\n{METHOD}")
    if result.fits and desk.job and not desk.job.running:
        _show_exports(desk, result)


def _show_exports(desk: Desk, result: Analysis) -> None:
    def later(table: _Table) -> Callable[[], pd.DataFrame]:
        def contents() -> pd.DataFrame:  # through the desk, since Streamlit keeps this function
            found = table(desk.result) if desk.result else None
            return pd.DataFrame() if found is None else found

        return contents

    def offer(name: str, table: _Table, help: str) -> None:
        offer_csv(name, name.replace(" ", "-"), later(table), help)

    def more() -> None:
        offer("draws", Analysis.draws, "Thinned evenly if there are over two million values.")
        if result.request.problem.rows is None:
            return
        offer("predictions", Analysis.predictions, "For the table’s rows, with 95% intervals.")
        offer("submodels", Analysis.submodels, "The prediction error at each size.")
        if result.selectors:
            offer("baselines", Analysis.selections, "What they select, with any probabilities.")
        if result.errors is not None:
            offer("errors", lambda it: it.errors, "The prediction error of every method.")

    show_exports("summaries", later(Analysis.summaries), result.code, more)
    if result.request.problem.rows is None:
        return
    with st.expander("Predict new rows", expanded=desk.new_rows is not None), showing_errors():
        file_box("new_rows", "A table with the same predictors", "It needs no response.")
        if desk.new_rows:
            new = result.read(desk.new_rows)
            st.markdown(literal(" ".join([f"{desk.new_rows.name}:", new.description, *new.notes])))
            offer(
                "new predictions", lambda it: it.predictions(desk.new_rows), "With 95% intervals."
            )
