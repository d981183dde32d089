"""What the Studies page shows: the state of the run, one view of the result, and its exports."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import cast

import pandas as pd
import streamlit as st

from aibviz.figures import studies as figures
from aibviz.figures.spec import Spec
from aibviz.studies.summaries import problems
from aibviz.ui.shared import jobs
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.controls import choose_view, inline_choice
from aibviz.ui.shared.jobs import Job, show_progress
from aibviz.ui.shared.results import (
    CHANGED,
    literal,
    offer_csv,
    show_exports,
    show_method,
    show_notes,
)
from aibviz.ui.shared.settings import Choice
from aibviz.ui.shared.tables import show_table
from aibviz.ui.studies import absences
from aibviz.ui.studies.controls import VIEW
from aibviz.ui.studies.latex import to_latex
from aibviz.ui.studies.runs import Curves, Request, Result, saved_result, trace_curves
from aibviz.ui.studies.tables import readable, with_notes
from aibviz.ui.studies.views import TABS, Sheet

METHOD = """
Every method sees the same simulated data sets, so the difference of two losses is far more
precise than either. A difference is called **real** beyond three of its standard errors, widened
by Student’s t when there are few data sets; the bars in Differences reach that far. A **clear
winner** really beats every other method. Watching a run and stopping it at a pleasing moment
overstates the evidence.

Only the product τ²λ sets the shrinkage, so compare the λ of signals and noise within a prior.
Values of λ and τ beyond $10^{\\pm 12}$ are drawn at that edge.

A value **differs** from the publication beyond three combined standard errors, ours widened in
the same way. Cao (2014) gives standard errors for losses only.
For a hyperparameter, that of the published
value is estimated from our spread across data sets. Under AIB the posterior mean of τ is
infinite, so its published value is not compared. The independent losses were computed without
aibviz, and can mark a gap that our run is too short to see.

A failed fit has no loss and is left out of the averages; an unconverged one stays in. Both are
counted above the chart.
"""
_SECONDS_BETWEEN_DRAWS = 0.7


def show_results(name: str, request: Request | None) -> None:
    """The viewer's run of this study or, until it has something to show, the saved results."""
    job: Job[Result] | None = jobs.current("studies")
    if job and cast(Request, job.request).study.name != name:
        job = None
    view = choose_view(VIEW)

    def latest() -> Result:
        return (job and job.latest) or saved_result(name)

    def draw() -> None:
        result = latest()
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container():
                _show_state(job, result, request)
            option = _choose_option(result, view)
        _show_problems(result)
        if view in TABS:
            _show_view(_build(result, view, option), result, view)

    if job:
        jobs.follow(job, draw, _SECONDS_BETWEEN_DRAWS)
    else:
        draw()
    if view not in TABS:
        _show_shrinkage(cast(Request, job.request) if job and job.running else latest().request)


@lru_cache(maxsize=32)
def _build(result: Result, view: str, option: str) -> Sheet:
    return TABS[view].build(result, option)


def _choose_option(result: Result, view: str) -> str:
    tab = TABS.get(view)
    if not tab or not (options := tab.options(result)):
        return ""
    setting = Choice(tab.name, tab.label, next(iter(options)), "What this view shows.", options)
    return inline_choice(setting, width=230)


def _show_state(job: Job[Result] | None, result: Result, request: Request | None) -> None:
    progress, study = result.progress, result.request.study
    size = f"{study.datasets:,} data sets a scenario, seed {result.request.seed}."
    count = f"{progress.done:,} of {progress.total:,} data sets" if progress else ""
    if job and job.error:
        st.error(literal(job.error))
    if job and job.running:
        doing = "Starting"
        if progress:
            doing = f"{count}, about {_duration(progress.seconds_left or 0)} left"
        changed = "" if job.request == request else ", with the earlier settings"
        show_progress(job, doing + changed)
        if not progress:
            st.caption("The saved results show until the first data set is done.")
        return
    if not progress:
        state = f":blue[**Saved results.**] {size}"
    elif progress.done < progress.total:
        state = f":orange[**Stopped**] after {count}."
    else:
        state = f":green[**Finished.**] {size}"
    if request != result.request:
        state += f" {CHANGED}"
    st.markdown(state)


def _duration(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def _show_problems(result: Result) -> None:
    bad = problems(result.table)
    with st.container():  # there even when empty, so that the chart below is not remounted
        if bad.empty:
            return
        st.warning(
            f"Of {len(result.table):,} fits, {bad.failed.sum():,} failed and are left out of the "
            f"averages, and {bad.unconverged.sum():,} did not converge and are included."
        )
        with st.expander("Which fits"):
            table = readable(bad, result.looks).rename(columns=str.capitalize)
            show_table(table, "study:problems")


def _show_chart(chart: Spec, request: Request) -> None:
    rows = len({scenario.signal for scenario in request.study.scenarios})
    show_charts([chart], "study", columns=1, height=max(520, 160 * rows))


def _show_view(view: Sheet, result: Result, name: str) -> None:
    st.markdown(literal(view.lead))
    if view.chart:
        _show_chart(view.chart, result.request)
    design = result.request.study
    if remarks := [*absences.no_signal(design), *absences.no_baseline(design), *view.remarks]:
        st.caption(literal(" ".join(remarks)))
    if not view.table.empty:
        _show_table(view.table)
    show_method(METHOD)
    study = result.request.study.name

    def more() -> None:
        rows = "A CSV with a row for each data set and method."
        offer_csv("every fit", f"{study}-fits", lambda: result.table, rows)
        if not view.table.empty:
            st.download_button(
                "Download LaTeX",
                lambda: to_latex(view.table),
                f"{study}-{name}.tex",
                "text/x-tex",
                help="This table, cut into tabulars that fit an article’s page.",
                on_click="ignore",
            )

    if not view.numbers.empty:
        show_exports(f"{study}-{name}", lambda: view.numbers, result.request.code, more)


def _show_table(table: pd.DataFrame) -> None:
    table, texts = with_notes(table)
    show_table(table, "study:table")
    if texts:
        st.markdown("\n".join(f"1. {literal(text)}" for text in texts))


def _show_shrinkage(request: Request) -> None:
    """The curves need fits of their own, which a second job makes once for each request."""
    wanted = replace(request, study=replace(request.study, datasets=1))
    found = jobs.current("studies:curves")
    job: Job[Curves] = (
        found
        if found and found.request == wanted
        else jobs.start("studies:curves", wanted, trace_curves(wanted))
    )

    def draw() -> None:
        curves = job.latest
        if job.running:
            show_progress(job, "Fitting the first data set of each scenario")
        else:
            st.markdown("A good prior flattens the noise and leaves the signals on the diagonal.")
        show_notes([job.error] if job.error else curves.problems if curves else ())
        if curves and not curves.table.empty:
            seen = figures.looks(request.study.methods)
            _show_chart(figures.shrinkage(curves.table, seen), request)
            show_method(METHOD)
            if not job.running:
                show_exports("shrinkage", lambda: curves.table, request.curves_code)

    jobs.follow(job, draw, _SECONDS_BETWEEN_DRAWS)
