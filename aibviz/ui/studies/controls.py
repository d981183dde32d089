"""The settings of the Studies page, which follow the chosen study, and the request they make."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import streamlit as st

from aibviz.estimators import ESTIMATORS
from aibviz.priors import CATALOGUE
from aibviz.studies.catalogue import STUDIES
from aibviz.studies.methods import parse_method
from aibviz.studies.scenarios import NOISE, REPLICATES
from aibviz.studies.simulated import DISTRIBUTIONS, PERCENT, SIGNAL
from aibviz.ui.shared.common import SEED
from aibviz.ui.shared.controls import (
    control,
    open_page,
    read,
    remembered,
    set_query,
)
from aibviz.ui.shared.frame import Asked
from aibviz.ui.shared.settings import (
    SEPARATOR,
    Choice,
    Choices,
    Integer,
    Number,
    Query,
    Setting,
    encode,
)
from aibviz.ui.shared.tab import open_desk
from aibviz.ui.shared.views import view_setting
from aibviz.ui.studies.runs import TITLES, StudyRequest, saved_result
from aibviz.ui.studies.views import VIEWS

MOST_FITS = 60_000
MOST_GROWTH = 10
STUDY = Choice(
    "study",
    "Study",
    next(iter(STUDIES)),
    "A study of Cao (2014). It opens on your last run of it, or else on its saved results.",
    TITLES,
)
VIEW = view_setting(VIEWS)


class _Labels(dict[str, str]):
    def __missing__(self, typed: str) -> str:
        return typed


@dataclass(frozen=True)
class _Typed(Choices):
    """Up to `most` items, chosen or typed. `clean` gives an item's standard form, or refuses it."""

    clean: Callable[[str], str]
    most: int

    def parse(self, text: str) -> tuple[str, ...]:
        items = tuple(dict.fromkeys(map(self.clean, filter(None, text.split(SEPARATOR)))))
        if len(items) > self.most:
            raise ValueError(f"it can hold at most {self.most} items")
        return items

    def nearest(self, text: str) -> tuple[str, ...]:
        items: list[str] = []
        for item in text.split(SEPARATOR):
            with suppress(ValueError):
                items.append(self.clean(item))
        return tuple(dict.fromkeys(items))[: self.most] or self.default


@dataclass(frozen=True)
class Form:
    """One study's settings. `design` is named after fields of its scenarios."""

    name: str
    datasets: Integer
    signals: _Typed
    percents: _Typed
    methods: _Typed
    design: tuple[Setting[Any], ...]

    @property
    def settings(self) -> tuple[Setting[Any], ...]:
        lists = (self.signals, self.percents, self.methods)
        return (STUDY, VIEW, SEED, self.datasets, *lists, *self.design)

    def request(self) -> StudyRequest:
        """What the controls ask for; a ValueError says why it cannot be run."""
        study = STUDIES[self.name]
        for setting in (self.signals, self.percents, self.methods):
            if not read(setting):
                raise ValueError(f"“{setting.label}” is empty: choose or type at least one")
        first: Any = study.scenarios[0]
        changes = {setting.name: read(setting) for setting in self.design}
        scenarios = tuple(
            replace(first, signal=signal, percent=percent, **changes)
            for signal in sorted(map(float, read(self.signals)))
            for percent in sorted(map(float, read(self.percents)))
        )
        methods = read(self.methods)
        datasets = read(self.datasets)
        growth = max(1, changes["p"] / first.p) if "p" in changes else 1
        if (fits := datasets * len(scenarios) * len(methods)) * growth > MOST_FITS:
            raise ValueError(
                f"This asks for {fits:,} fits, and at this size the page runs at most "
                f"{int(MOST_FITS / growth):,}. Ask for fewer, or use the aibviz study command."
            )
        study = replace(study, scenarios=scenarios, methods=methods, datasets=datasets)
        return StudyRequest(study, read(SEED))

    def values(self, request: StudyRequest) -> list[tuple[Setting[Any], Any]]:
        """The settings that make this request."""
        fields = vars(request.study.scenarios[0])
        return [
            (STUDY, self.name),
            (SEED, request.seed),
            (self.datasets, request.study.datasets),
            (self.signals, tuple(map(SIGNAL.format, request.signals))),
            (self.percents, tuple(map(PERCENT.format, request.percents))),
            (self.methods, request.study.methods),
            *((setting, fields[setting.name]) for setting in self.design),
        ]


def open_form() -> Form:
    """Start the page, whose settings depend on the study that its link names."""
    arriving = st.session_state.get("page") != "studies" and not st.query_params
    form = form_of(Query(remembered("studies") if arriving else st.query_params)[STUDY])
    open_page("studies", form.settings)
    return form


def show_controls(form: Form) -> Asked:
    """Draw the controls, and say what they ask for."""
    _show_settings(form)
    try:
        return Asked((form.name,), form.request())
    except ValueError as error:
        return Asked((form.name,), obstacle=str(error), is_error=True)


def set_controls(request: StudyRequest) -> None:
    """Make the controls ask for this. The view stays."""
    set_query(encode([*form_of(request.study.name).values(request), (VIEW, read(VIEW))]))


def _change_study() -> None:
    """Open a study where the viewer left it: on their last run, or else on the saved one."""
    name = st.session_state["setting:study"]
    own = open_desk().history("studies").of((name,))
    set_controls(own[0].request if own else saved_result(name).request)


def _show_settings(form: Form) -> None:
    st.session_state["setting:study"] = form.name
    st.selectbox(
        STUDY.label,
        STUDY.options,
        format_func=STUDY.options.__getitem__,
        key="setting:study",
        on_change=_change_study,
        help=STUDY.help,
    )
    left, right = st.columns(2)
    with left:
        control(form.datasets)
    with right:
        control(SEED)
    for setting in (form.signals, form.percents, form.methods):
        control(setting, accept_new_options=True, placeholder="Choose or type")
    if form.design:
        with st.expander("Design of the data"):
            for field in form.design:
                control(field)


@cache
def form_of(name: str) -> Form:
    """The settings of the study of that name, which default to those of its saved results."""
    study = saved_result(name).request.study
    limit = f"For each scenario. The page runs up to {MOST_FITS:,} fits, fewer at a larger p."
    labels = _Labels()
    for method in (*study.methods, *CATALOGUE, *ESTIMATORS):
        with suppress(ValueError):  # offer only what can work on these data
            study.scenarios[0].check(parse_method(method))
            labels[method] = parse_method(method).label
    methods = _Typed(
        "methods",
        "Methods",
        study.methods,
        "Up to ten. You can type a setting such as ib(a=0.3,b=2), or hs_tau1 to fix τ at 1.",
        labels,
        lambda text: parse_method(text).name,
        10,
    )
    signals = (it.signal for it in study.scenarios)
    percents = (it.percent for it in study.scenarios)
    return Form(
        name,
        Integer("datasets", "Data sets", study.datasets, limit, 2, 2000),
        _numbers(SIGNAL, "Signal sizes", signals, (0.5, 2, 3, 6, 15)),
        _numbers(PERCENT, "Shares of signals, %", percents, (1, 2, 10, 30, 80)),
        methods,
        _design(vars(study.scenarios[0])),
    )


def _numbers(one: Number, label: str, usual: Iterable[float], more: Iterable[float]) -> _Typed:
    chosen = sorted(set(usual))
    offered = _Labels({one.format(it): one.format(it) for it in sorted({*chosen, *more})})
    hint = "Choose or type up to five. Every size is crossed with every share."
    default = tuple(map(one.format, chosen))
    return _Typed(one.name, label, default, hint, offered, lambda it: one.format(one.parse(it)), 5)


def _design(fields: dict[str, Any]) -> tuple[Setting[Any], ...]:
    """A setting for each field that these scenarios have and a viewer may change."""
    sizes = {
        "p": ("Dimension, p", "How many values to estimate. A larger p can be far slower."),
        "n": ("Observations, n", "The rows of each data set."),
    }
    hint = "For random signals, the size is their standard deviation."
    others = (Choice("distribution", "Signals", "fixed", hint, DISTRIBUTIONS), REPLICATES, NOISE)
    return (
        *(
            Integer(key, label, fields[key], text, 2, MOST_GROWTH * fields[key])
            for key, (label, text) in sizes.items()
            if key in fields
        ),
        *(replace(it, default=fields[it.name]) for it in others if it.name in fields),
    )
