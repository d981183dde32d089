"""What the Samplers page shows of a race."""

import re
from collections.abc import Sequence
from typing import cast

import streamlit as st

from aibviz.figures.samplers import autocorrelation_charts, trace_charts
from aibviz.figures.spec import Spec
from aibviz.ui.samplers import race as sampler_race
from aibviz.ui.samplers.controls import PLANE, TRACED
from aibviz.ui.samplers.race import MOVES, TITLES, Entrant, Race, Request, Score
from aibviz.ui.shared import jobs
from aibviz.ui.shared.charts import mount, show_charts
from aibviz.ui.shared.controls import inline_choice
from aibviz.ui.shared.jobs import Job, show_progress
from aibviz.ui.shared.results import CHANGED, literal, show_exports, show_method

LEAD = "**Chains that can be trusted each fill the contours of the exact posterior.**"
METHOD = r"""
All three samplers fit AIB to the same data, with four chains, one to a colour.

- **Gibbs** (Cao 2014, section 2.3.1) makes random-walk Metropolis moves in $\log M$,
  $\operatorname{logit} N$, each $\log \lambda_i$ and $\log \tau$, then draws $\sigma^2$ and
  $\theta$.
- **Collapsed** (section 2.3.2) does the same with $\theta$ integrated out.
- **Default** integrates out every $\lambda_i$ too, and proposes $(\tau, \sigma, M, N)$ at once. It
  has no step sizes or starting points to set, and keeps 1,000 draws a chain.

Given all the $\lambda_i$, $M$ and $N$ can hardly move, and the reverse, so no step size makes the
first two mix well when there are many means.

The contours hold 50%, 90% and 99% of the posterior, summed on a grid. Effective draws are those
of the worst hyperparameter, and are only a rough guide for chains that have not converged. Times
include warm-up and set-up, but not compilation. A fit has converged when every hyperparameter has
R-hat below 1.01 and at least 400 effective draws.
"""


def current_job(request: Request, restart: bool) -> Job[Race]:
    """The viewer's race, started anew if asked or if there is none yet."""
    job = jobs.current("samplers")
    if job is None or restart:
        job = jobs.start("samplers", request, sampler_race.run(request, afresh=restart))
        job.wait(0.1)  # the opening race is usually ready, and is then drawn at once
    return job


def show_player(charts: Sequence[Spec], key: str, height: int = 285) -> None:
    """Charts in a row, with play, pause and step for their traces marked "path"."""
    mount("player", key, {"charts": list(charts), "height": height})


def show_result(job: Job[Race], request: Request) -> None:
    """The state of the race, and its charts once it has ended."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            _show_state(job, request)
        with st.container(horizontal=True, width="content"):
            x, y = inline_choice(PLANE, width=115).split("-")
            traced = inline_choice(TRACED, width=80)
    result = job.latest
    if job.running or result is None or not result.entrants:
        return
    show_player(result.paths(x, y), "paths")
    for column, entrant in zip(st.columns(len(TITLES)), result.entrants, strict=False):
        column.markdown(_score(entrant), help=entrant.score and _detail(entrant.score))
    charts = trace_charts(result.runs, traced) + autocorrelation_charts(result.runs, traced)
    show_charts(charts, "traces", columns=len(result.entrants), height=180)


def show_details(job: Job[Race]) -> None:
    """The method, and the exports of a race that has ended."""
    show_method(METHOD)
    if not job.running and job.latest and job.latest.entrants:
        show_exports("chains", job.latest.table, cast(Request, job.request).code)


def _show_state(job: Job[Race], request: Request) -> None:
    if job.error:
        st.error(literal(job.error))
    elif job.running:
        doing = "Sampling" if job.progress else "Summing the exact posterior"
        show_progress(job, f"{doing}; the very first run also compiles the samplers")
    elif job.request != request:
        st.markdown(CHANGED)
    elif job.stopped:
        st.markdown(":orange[**Stopped.**] These are the draws so far.")
    else:
        st.markdown(LEAD)


def _score(entrant: Entrant) -> str:
    chains = entrant.chains
    score = entrant.score
    if score is None:
        return (
            f"{chains.title}: :orange[**Partial,**] {chains.length:,} of {chains.planned:,} "
            "iterations. Only a whole run is timed and judged."
        )
    speed = score.effective / score.seconds
    rates = ", ".join(f"{MOVES[move]} {rate:.0%}" for move, rate in score.acceptance.items())
    state, _, reasons = score.verdict.partition(":")
    colour = "green" if score.converged else "red"
    reason = reasons if score.converged else re.split(r";|\. ", reasons)[0] + ". Do not rely on it."
    return (
        f"{chains.title}: **{speed:,.0f}** effective draws a second  \n"
        f"Accepted: {rates}  \n"
        f":{colour}[**{state}:**]{literal(reason)}"
    )


def _detail(score: Score) -> str:
    count = f"{score.effective:,.0f} effective draws in {score.seconds:.2f} s."
    return literal(f"{count} {score.verdict}")
