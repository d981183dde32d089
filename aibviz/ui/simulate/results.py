"""What the Simulate page shows of a run: its state, one view of the result, and its exports."""

from typing import cast

import streamlit as st

from aibviz.ui.shared import jobs
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.controls import choose_view
from aibviz.ui.shared.convergence import show_convergence
from aibviz.ui.shared.jobs import Job, show_progress
from aibviz.ui.shared.results import CHANGED, literal, show_exports, show_method, show_notes
from aibviz.ui.shared.snapshots import left_out
from aibviz.ui.simulate import comparison
from aibviz.ui.simulate.comparison import Comparison, Request
from aibviz.ui.simulate.controls import VIEW, VIEWS
from aibviz.ui.simulate.views import EXTRA_VIEWS

LEADS = {
    "overview": "A good prior flattens the noise to zero and leaves the signals on the diagonal.",
    "intervals": "Look for intervals that are short around zero and still cover the truth.",
    "inclusion": "Signals should sit near one and noise near zero; in between is doubt.",
    "shapes": "Where the draws crowd together, the data have chosen the prior’s shape.",
    "traces": "Chains that have converged overlap in one level band.",
}
NO_ESTIMATE = "With p ≥ n there is no least-squares estimate. A good prior’s points land on the ×s."
METHOD = r"""
All priors see the same data, with $\tau \sim \text{half-Cauchy}(0, 1)$ unless you fix it. They
differ in the law of $\lambda_i$. Unless the model says otherwise, the loss is
$\sum_i (\hat\theta_i - \theta_i)^2$. One data set cannot rank close priors: try other seeds.

Boxes span the quartiles, and whiskers the 5% and 95% points. The λ boxes hold one posterior
median for each $\theta_i$, because the posterior mean of λ is infinite under heavy-tailed priors.
Only the product $\tau^2 \lambda_i$ sets the shrinkage, so compare signals with noise within a
prior. Values beyond $10^{\pm 12}$ are drawn at the edge, as is an atom at zero. A uniform slab
has no λ.

A fit has converged when each learned hyperparameter has R-hat below 1.01 and at least 400
effective draws. With large $p$ the charts show a spread of them; the CSV has them all.
"""


def current_job(request: Request, restart: bool) -> Job[Comparison]:
    """The viewer's run, started anew if asked, or if there is none of this model yet."""
    job = jobs.current("simulate")
    if job is None or restart or cast(Request, job.request).model is not request.model:
        job = jobs.start("simulate", request, comparison.run(request))
        job.wait(0.1)  # the opening example is usually ready, and is then drawn at once
    return job


def show_result(job: Job[Comparison], request: Request) -> None:
    """The state of the run, and the chosen view of its latest snapshot."""
    result = job.latest
    extras = {name: view for name, view in EXTRA_VIEWS.items() if name in request.model.views}
    with st.container(horizontal=True, vertical_alignment="center"):
        view = choose_view(VIEW, [*VIEWS, *extras])
        with st.container():
            _show_state(job, request)
    show_notes(left_out(cast(Request, job.request).refusals))
    leads = LEADS | {name: extra.lead for name, extra in extras.items()}
    if result and not result.reference.estimator:
        leads["overview"] = NO_ESTIMATE
    st.markdown(leads[view])
    if result is None:
        return
    if view in extras:
        charts = extras[view].charts(result.data, result.fits)
        show_charts(charts, view, columns=1, height=extras[view].height)
    elif view == "overview":
        show_charts(result.overview[:2], "curves", height=355)
        show_charts(result.overview[2:], "boxes", height=245)
    elif view == "intervals":
        show_charts(result.intervals, "intervals", columns=1, height=560)
    elif view == "inclusion" and result.inclusion:
        show_charts(result.inclusion, "inclusion", columns=1, height=480)
    elif view == "inclusion":
        st.info("Only a prior with an atom at zero has these. Run with spike-and-slab to see them.")
    elif view == "shapes" and result.shapes:
        show_charts(result.shapes, "shapes", height=560)
    elif view == "shapes":
        st.info("None of these priors learns its shape. Run with AIB or spike-and-slab to see one.")
    elif result.fits:
        show_convergence(result.fits, complete=not job.running)


def show_details(job: Job[Comparison]) -> None:
    """The method, and the exports of a run that has ended."""
    request = cast(Request, job.request)
    show_method("\n\n".join([request.scenario.story, request.model.method, METHOD]))
    if not job.running and job.latest and job.latest.fits:
        show_exports("simulation", job.latest.table, request.code(job.latest))


def _show_state(job: Job[Comparison], request: Request) -> None:
    fits = job.latest.fits if job.latest else ()
    unsettled = ", ".join(shown.name for shown in fits if not shown.fit.converged)
    if job.error:
        st.error(literal(job.error))
    elif job.running:
        doing = "Sampling" if job.progress else "Starting; the very first run compiles the sampler"
        changed = "" if job.request == request else ", with the earlier settings"
        show_progress(job, doing + changed)
    elif job.request != request:
        st.markdown(CHANGED)
    elif job.stopped:
        st.markdown(f":orange[**Stopped at {job.progress:.0%}.**] These are the draws so far.")
    elif not fits and request.priors:
        st.markdown(":orange[**Nothing was fitted.**] Choose another prior and press Run.")
    elif not fits:
        st.markdown(":orange[**No prior is chosen.**] Choose one and press Run.")
    elif unsettled:
        st.markdown(f":red[**Not converged:**] {literal(unsettled)}. See Convergence.")
    else:
        st.markdown(":green[**Converged.**] Every prior passes the checks.")
