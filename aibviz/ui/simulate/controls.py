"""The settings of the Simulate page, and the request that they add up to."""

from dataclasses import replace
from typing import Any, cast
from uuid import uuid4

import streamlit as st

from aibviz.priors import CATALOGUE, Prior
from aibviz.studies.catalogue import SCENARIOS
from aibviz.studies.simulated import Signals
from aibviz.ui.shared.address import mend, on_this_page, read, write
from aibviz.ui.shared.common import SEED
from aibviz.ui.shared.controls import control
from aibviz.ui.shared.explored import explored_prior
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.running_page import Asked, RunningPage
from aibviz.ui.shared.settings import Choice, Flag, Integer, Number, PriorList, Setting
from aibviz.ui.shared.views import view_setting
from aibviz.ui.simulate.comparison import EXAMPLE, Simulation
from aibviz.ui.simulate.views import VIEWS

MODEL = Choice(
    "model",
    "Model",
    EXAMPLE.model.name,
    "The kind of data to simulate. Choosing one runs it.",
    {name: kind.model.title for name, kind in SCENARIOS.items()},
)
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
    Number(name, it.label, float(it.default), it.help, *it.slider, step=0.5)
    for name, it in ADAPTIVE.parameters().items()
    if it.serves
)
VIEW = view_setting(VIEWS)
_OF_SCENARIOS = {
    it.name: it for kind in SCENARIOS.values() for it in kind.controls.values()
}.values()
SETTINGS: tuple[Setting[Any], ...] = (
    MODEL,
    *_OF_SCENARIOS,
    SEED,
    PRIORS,
    FIX_TAU,
    TAU,
    *HYPERPRIORS,
    VIEW,
)


def show_controls() -> Asked:
    """Draw the controls. A preset that has just been chosen runs at once."""
    left, right = st.columns([3, 2], gap="xsmall")
    with left:
        kind = SCENARIOS[control(MODEL)]
    with right:
        control(SEED)
    if changes := kind.mend(read):
        mend(changes)
    if kind.presets():
        _presets(kind)
    _scenario_controls([it for it in kind.controls.values() if it not in kind.rare])
    _priors()
    with st.expander(f"{'Noise, τ' if kind.rare else 'τ'} and AIB’s hyperpriors"):
        for rare in kind.rare:
            control(rare)
        fixed = control(FIX_TAU)
        control(TAU, disabled=not fixed)
        st.caption("AIB learns M ~ Gamma(shape, rate) and N ~ Beta(α, β).")
        for setting in HYPERPRIORS:
            control(setting)
    priors = tuple(dict.fromkeys(map(_with_hyperpriors, read(PRIORS))))
    request = Simulation(kind.from_controls(read), priors, read(TAU) if fixed else None, read(SEED))
    return Asked(
        request.subject, request, start=st.session_state.pop("simulate:preset chosen", False)
    )


def _scenario_controls(settings: list[Setting[Any]]) -> None:
    """Each slider and menu has a row, and the other controls share one."""
    sliders = [it for it in settings if isinstance(it, Number | Integer) and it.slider]
    for slider in sliders:
        shape: dict[str, Any] = {} if slider.log else {"format": "%g"}
        control(cast(Setting[Any], slider), **shape)
    for menu in (menus := [it for it in settings if isinstance(it, Choice)]):
        control(menu)
    if others := [it for it in settings if it not in (*sliders, *menus)]:
        for column, setting in zip(st.columns(len(others), gap="xsmall"), others, strict=True):
            with column:
                control(setting)


def _with_hyperpriors(prior: Prior) -> Prior:
    """Give AIB the hyperpriors of the controls, except where its own text sets them."""
    if not isinstance(prior, ADAPTIVE):
        return prior
    try:
        return replace(prior, **({it.name: read(it) for it in HYPERPRIORS} | prior.changes))
    except ValueError:  # the text's values do not go with the controls'
        return prior


def _presets(kind: type[Signals]) -> None:
    presets = {preset.label: preset for preset in kind.presets()}
    scenario = kind.from_controls(read)
    label = scenario.label if scenario in kind.presets() else None
    key = _key_for_menu_showing(label)

    @on_this_page
    def choose() -> None:
        if preset := presets.get(st.session_state[key]):
            write((setting, getattr(preset, name)) for name, setting in kind.controls.items())
            st.session_state["simulate:preset chosen"] = True

    st.selectbox(
        "Published scenario",
        presets,
        index=list(presets).index(label) if label else None,
        key=key,
        on_change=choose,
        placeholder="Your own",
        help="Set the controls to a scenario of Cao (2014), and run it.",
    )


def _key_for_menu_showing(label: str | None) -> str:
    """A new key whenever the menu must change: a late word from the old one would start a run."""
    key = st.session_state.get("simulate:preset key", "simulate:preset")
    if st.session_state.get(key, label) != label:
        key = st.session_state["simulate:preset key"] = f"simulate:preset:{uuid4()}"
    return key


def _priors() -> None:
    explored = explored_prior()
    chosen = control(PRIORS, offer=[explored])
    st.button(
        "Add the Priors page’s prior",
        help=f"Compare {literal(explored.label)} too.",
        disabled=explored in chosen or len(chosen) == PRIORS.most,
        on_click=write,
        args=([(PRIORS, (*chosen, explored))],),
        width="stretch",
    )


PAGE = RunningPage("simulate", show_controls, VIEWS, "Simulate, then fit each prior.")
