"""The settings of the Simulate page, and the request that they add up to."""

from dataclasses import replace
from typing import Any

import streamlit as st

from aibviz.priors import CATALOGUE, Prior
from aibviz.studies.scenarios import PUBLISHED, Scenario
from aibviz.ui.comparison import EXAMPLE, Request
from aibviz.ui.controls import control, read, write
from aibviz.ui.prior_selection import current_prior
from aibviz.ui.results import literal
from aibviz.ui.settings import Choice, Flag, Integer, Number, PriorList, Setting

_USUAL = EXAMPLE.scenario
P = Integer("p", "Means, p", _USUAL.p, "How many means to estimate.", 2, 10_000, True, (10, 10_000))
SIGNAL = Number(
    "signal",
    "Signal size",
    _USUAL.signal,
    "The true value of every mean that is not zero.",
    -1000,
    1000,
    slider=(0, 15),
    step=0.5,
)
PERCENT = Number(
    "percent",
    "Share of signals, %",
    _USUAL.percent,
    "The other means are exactly zero.",
    0,
    100,
    slider=(0, 100),
    step=1,
)
REPLICATES = Integer(
    "replicates",
    "Replicates",
    _USUAL.replicates,
    "Observations of each mean. With one, the fits are told the noise variance.",
    1,
    100,
)
NOISE = Number(
    "noise_variance",
    "Noise variance σ²",
    _USUAL.noise_variance,
    "The variance of one observation around its mean.",
    0.01,
    10_000,
    step=0.5,
)
SCENARIO = (SIGNAL, PERCENT, P, REPLICATES, NOISE)  # named after the fields of Scenario

SEED = Integer("seed", "Seed", EXAMPLE.seed, "A seed repeats the data and the draws.", 0, 10**9)
PRIORS = PriorList(
    "priors",
    "Priors to compare",
    EXAMPLE.priors,
    "Choose up to seven, or type a setting such as ib(a=0.3,b=2).",
    most=7,
)
FIX_TAU = Flag("fix_tau", "Fix τ", False, "Hold the global scale still instead of learning it.")
TAU = Number("tau", "Fixed τ", 1.0, "Smaller shrinks everything more.", 1e-3, 1e3, step=0.1)
ADAPTIVE = CATALOGUE["aib"]
HYPERPRIORS = tuple(
    Number(name, it.label, float(it.default), it.help, it.low, it.high, step=0.5)
    for name, it in ADAPTIVE.parameters().items()
)
VIEW = Choice(
    "view",
    "View",
    "overview",
    "What to look at.",
    {
        "overview": "Overview",
        "intervals": "Estimates",
        "inclusion": "Inclusion",
        "shapes": "M and N",
        "traces": "Convergence",
    },
)
SETTINGS: tuple[Setting[Any], ...] = (*SCENARIO, SEED, PRIORS, FIX_TAU, TAU, *HYPERPRIORS, VIEW)


def show_controls() -> tuple[Request, bool]:
    """Draw the controls. Return what they ask for, and whether a preset was just chosen."""
    _presets()
    control(SIGNAL, format="%g")
    control(PERCENT, format="%g")
    control(P)
    control(SEED)
    _priors()
    with st.expander("Noise, τ and AIB’s hyperpriors"):
        control(REPLICATES)
        control(NOISE)
        fixed = control(FIX_TAU)
        control(TAU, disabled=not fixed)
        st.caption("AIB learns M ~ Gamma(shape, rate) and N ~ Beta(α, β).")
        for setting in HYPERPRIORS:
            control(setting)
    priors = tuple(dict.fromkeys(map(_with_hyperpriors, read(PRIORS))))
    request = Request(_scenario(), priors, read(TAU) if fixed else None, read(SEED))
    return request, st.session_state.pop("simulate:preset chosen", False)


def _scenario() -> Scenario:
    return Scenario(read(SIGNAL), read(PERCENT), read(P), read(REPLICATES), read(NOISE))


def _with_hyperpriors(prior: Prior) -> Prior:
    """Give AIB the hyperpriors of the controls, except where its own text sets them."""
    if not isinstance(prior, ADAPTIVE):
        return prior
    return replace(prior, **({it.name: read(it) for it in HYPERPRIORS} | prior.changes))


def _presets() -> None:
    key, presets = "simulate:preset", {preset.label: preset for preset in PUBLISHED}

    def choose() -> None:
        if preset := presets.get(st.session_state[key]):
            write((setting, getattr(preset, setting.name)) for setting in SCENARIO)
            st.session_state["simulate:preset chosen"] = True

    scenario = _scenario()
    st.session_state[key] = scenario.label if scenario in PUBLISHED else None
    st.selectbox(
        "Published scenario",
        presets,
        index=None,
        key=key,
        on_change=choose,
        placeholder="Your own",
        help="Run one of the nine scenarios of Cao (2014): 100 means, 2 replicates, σ² = 2.",
    )


def _priors() -> None:
    explored, _ = current_prior()
    chosen = control(PRIORS, offer=[explored])
    st.button(
        "Add the Priors page’s prior",
        help=f"Compare {literal(explored.label)} too.",
        disabled=explored in chosen or len(chosen) == PRIORS.most,
        on_click=write,
        args=([(PRIORS, (*chosen, explored))],),
        width="stretch",
    )
