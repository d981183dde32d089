"""What the Portfolio page shows: the state of the run, one view of it, and its exports."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from aibviz.figures import portfolio as figures
from aibviz.figures import portfolio_weights as weights
from aibviz.ui.portfolio.controls import COST, PERIOD, SCALING
from aibviz.ui.portfolio.report import Report, publication
from aibviz.ui.portfolio.runs import Request, Run, saved_result
from aibviz.ui.shared import jobs
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.controls import choose_view, control, read, write
from aibviz.ui.shared.results import literal, offer_csv, show_exports, show_method, show_notes
from aibviz.ui.shared.settings import Choice, Integer
from aibviz.ui.your_data.desk import Desk

VIEWS = {
    "growth": "Growth",
    "risk": "Risk",
    "weights": "Weights",
    "year": "One year",
    "shrinkage": "τ, M, N",
    "published": "Table 4.7",
}
VIEW = Choice("view", "View", "growth", "What to show of the backtest.", VIEWS)
DATE = Integer("date", "Weights from", 0, "A rebalancing date.", 0, 999_912)  # such as 199908
LEADS = {
    "risk": "Look for the years in which a strategy’s Sharpe ratio falls back to that of 1/N.",
    "weights": "Large long positions are paid for by short ones in very similar assets.",
    "year": "An interval that spans zero means that the data cannot tell long from short.",
    "shrinkage": "Each window learns its own shrinkage. Lines are medians, bands 95% intervals.",
    "published": "1/N reproduces the dissertation; the priors score higher here than published.",
}
DIFFERENCE = """
The dissertation does not say how it scaled the weights. Dividing them by their sum gives
figures of its size, and may be what was done, but is erratic: the sum can be near zero. French has
also revised his history since. EMP is Chevrier and McCulloch’s (2008) long-only model, which is not
run here. These rows are the saved run’s, before costs, whatever the controls say.
"""
METHOD = r"""
Monthly excess returns are $r_t \sim N(\Sigma w, \Sigma)$, so $w = \Sigma^{-1}\mu$ is the
mean-variance portfolio. Each weight times its asset’s standard deviation has the shrinkage prior
$N(0, \tau^2 \lambda_i)$. The posterior mean from one window is held until the next fit, and
restored every month.

**Scaling.** Raw weights are for a risk aversion of 1, and can lose more than everything in a month;
a growth curve then ends at a cross, though the table pools all months. The default sizes each
window’s weights to 10% annual volatility within that window. They need not sum to one.

**The table.** Return, volatility and turnover are annual. Leverage is long plus short, for each
dollar of wealth. The interval is from 2,000 paired resamples of blocks of months. Costs are charged
on trades alone: borrowing shares and cash is taken to be free, which flatters the levered.

**The saved run** holds none of French’s returns. Its market is that of the built-in sample, an
earlier vintage that ends in 2017-03, and its turnover is averaged between refits.
"""


def show_results(desk: Desk, request: Request, obstacle: str | None) -> None:
    """The fragment and the downloads outlive the viewer, so they reach the data by the desk."""
    desk.asked = request, obstacle
    view = read(SCALING), read(COST) / 1e4, read(PERIOD)

    def report() -> Report:
        asked = desk.asked[0] if desk.asked else saved_result().request
        run = _run(desk, asked)
        return Report(run, asked if run.covers(asked) else _own(run, asked), *view)

    if desk.backtest:
        jobs.follow(desk.backtest, lambda: _show(desk, report()), every=1.0)
    else:
        _show(desk, report())
    show_method(METHOD)
    if not (desk.backtest and desk.backtest.running):
        _show_exports(report)


def _run(desk: Desk, request: Request) -> Run:
    """The viewer's own run, unless only the saved one has what is asked."""
    job, saved = desk.backtest, saved_result()
    if not (job and job.latest):
        return saved
    only_saved = saved.covers(request) and not job.latest.covers(request)
    return saved if only_saved and not job.running else job.latest


def _own(run: Run, asked: Request) -> Request:
    """The run's own request, cut down to the strategies that are still asked for."""
    kept = tuple(it for it in asked.strategies if it in run.request.strategies)
    return replace(run.request, strategies=kept) if kept[1:] else run.request


def _show(desk: Desk, report: Report) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = choose_view(VIEW)
        with st.container():
            _show_state(desk, report)
    shown = list(report.shown.values())
    st.markdown(LEADS.get(view) or report.lead)
    if view == "growth":
        show_charts([figures.growth(shown)], view, columns=1, height=310)
        st.dataframe(report.summary(), row_height=27, height="content")
    elif view == "risk":
        charts = [figures.drawdowns(shown), figures.rolling_sharpe(shown)]
        show_charts(charts, view, columns=1, height=270)
    elif view == "shrinkage":
        charts = figures.hyperparameters(shown)
        show_charts(charts, view, columns=max(len(charts), 1), height=480)
        if not charts:
            st.info("Only priors have these. Add one and press Run.")
    elif view == "published":
        st.dataframe(publication())
        st.markdown(DIFFERENCE)
    else:
        _show_weights(report, one_year=view == "year")
    st.caption(literal(saved_result().vintage if view == "published" else report.provenance))
    show_notes(report.run.notes)


def _show_state(desk: Desk, report: Report) -> None:
    job, (request, obstacle) = desk.backtest, desk.asked or (report.request, None)
    failed = [
        f"{it.label}: {it.result.verdict}"
        for it in report.shown.values()
        if not it.result.converged
    ]
    if job and job.running:
        doing = "Fitting" if job.latest else "Starting; the very first run compiles the sampler"
        jobs.show_progress(
            job, doing + ("" if job.request == request else ", with the earlier settings")
        )
    elif job and job.error and job.request == request:
        st.error(literal(job.error))
    elif not report.run.covers(request):
        advice = literal(obstacle[0].upper() + obstacle[1:]) if obstacle else "Press Run to update."
        st.markdown(f":orange[**The controls have changed.**] {advice}")
    elif job and job.latest is report.run and job.progress < 1:
        st.markdown(f":orange[**Stopped at {job.progress:.0%}.**] These are the windows so far.")
    elif not failed and any(it.result.windows[0].verdict for it in report.shown.values()):
        st.markdown(":green[**Every window converged.**]")
    if failed:
        st.markdown(f":red[{literal(' '.join(failed))}]")


def _show_weights(report: Report, one_year: bool) -> None:
    labels = {spec: it.label for spec, it in report.shown.items()}
    left, right = st.columns([1, 3])
    with left:
        whose = Choice("of", "Strategy", next(iter(labels)), "Whose weights to show.", labels)
        shown = report.shown[control(whose)]
    if not one_year:
        show_charts(weights.through_time(shown), "weights", height=490)
        return
    dates = {100 * it.date.year + it.date.month: it.date for it in shown.result.windows}
    chosen = read(DATE) if read(DATE) in dates else max(dates)
    if len(dates) > 1:
        st.session_state["portfolio:date"] = chosen
        right.select_slider(
            DATE.label,
            list(dates),
            format_func=lambda date: f"{date // 100}-{date % 100:02}",
            key="portfolio:date",
            on_change=lambda: write([(DATE, st.session_state["portfolio:date"])]),
            help=DATE.help,
        )
    if grids := weights.grids(shown, dates[chosen]):
        show_charts(grids, "grids", height=275)
    chart = weights.intervals(shown, dates[chosen])
    show_charts([chart], "intervals", columns=1, height=205 if grids else 480)


def _show_exports(report: Callable[[], Report]) -> None:
    def more() -> None:
        help = "Every window’s weights, with their intervals, κ, τ, M and N."
        offer_csv("weights", "weights", lambda: report().positions(), help)

    show_exports("backtest", lambda: report().monthly(), report().code, more)
