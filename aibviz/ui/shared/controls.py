"""Streamlit widgets for declared settings. The URL's query holds the values, not the widgets.

query = open_page("simulate", SETTINGS)     # once, at the top of the page
seed = control(SEED)                        # draws the widget; equals query[SEED]
st.button("Preset", on_click=write, args=([(SEED, 1), (SIGNAL, 4.0)],))
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aibviz.priors import CATALOGUE, Prior, get_prior
from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.results import literal, show_notes
from aibviz.ui.shared.settings import (
    SEPARATOR,
    Choice,
    Choices,
    Flag,
    Integer,
    Number,
    PriorList,
    Query,
    Setting,
    encode,
)

T = TypeVar("T")


def open_page(name: str, settings: Iterable[Setting[Any]] = ()) -> Query:
    """Start a page: restore the query it was left with, and mend and note mangled `settings`."""
    name = name.casefold()
    arriving = st.session_state.get("page") != name
    st.session_state["page"] = name
    set_query(remembered(name) if arriving and not st.query_params else st.query_params.to_dict())

    query = Query(st.query_params)
    values = [(setting, query[setting]) for setting in settings]
    if values:
        show_notes(query.notes)
    if query.notes:
        write(values)
    return query


def remembered(page: str) -> dict[str, str]:
    """The query that this viewer last had on a page."""
    return dict(st.session_state.get(f"query:{page}", {}))


def set_query(texts: Mapping[str, str]) -> None:
    """Replace the whole query of the open page."""
    st.session_state[f"query:{st.session_state.get('page')}"] = dict(texts)
    if texts != st.query_params.to_dict():  # each write adds to the browser's history
        st.query_params.from_dict(texts)


def read(setting: Setting[T]) -> T:
    """The current value of a setting, without a widget."""
    return Query(st.query_params)[setting]


def write(values: Iterable[tuple[Setting[Any], Any]]) -> None:
    """Change some settings and keep the rest. Call it from a callback, as a preset does."""
    values = list(values)
    changed = {setting.name for setting, _ in values}
    kept = {name: text for name, text in st.query_params.items() if name not in changed}
    set_query(kept | encode(values))


def control(
    setting: Setting[T], *, offer: Iterable[Prior] = (), quiet: bool = False, **options: Any
) -> T:
    """Draw the widget for a setting and return its value.

    A list of priors offers the catalogue and `offer`. `options`, such as `disabled`, go to
    the Streamlit widget. `quiet` spares the note on a link's value that is not on offer yet.
    """
    query = Query(st.query_params)
    value: Any = query[setting]
    if not quiet:
        _tell_once(query.notes)
    declared: Setting[Any] = setting
    match declared:
        case Number() | Integer():
            _number(declared, value, options)
        case Flag():
            st.toggle(**_bind(declared, value, declared.format), **options)
        case Choice(options=labels):
            bound = _bind(declared, value, declared.format)
            st.selectbox(options=list(labels), format_func=labels.__getitem__, **bound, **options)
        case Choices(options=labels):
            bound = _bind(declared, list(value), SEPARATOR.join)
            st.multiselect(options=list(labels), format_func=labels.__getitem__, **bound, **options)
        case PriorList():
            _priors(declared, value, offer, options)
        case _:
            raise TypeError(f"{type(setting).__name__} has no Streamlit widget")
    return read(setting)


def inline_choice(setting: Choice, width: int) -> str:
    """A menu with its label and help beside it, for a row above the charts."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown(setting.label, help=setting.help, width="content")
        return control(setting, label_visibility="collapsed", width=width)


def run_button(row: DeltaGenerator, help: str, enabled: bool = True) -> bool:
    """Run, which leads the first row of a page's controls. Says whether it was just pressed."""
    pressed = row.button("Run", type="primary", width="stretch", help=help, disabled=not enabled)
    return pressed and enabled


def stop_button(
    row: DeltaGenerator, job: Job[Any] | None, stop: Callable[[], None] | None = None
) -> None:
    """Stop, beside Run. Streamlit keeps the callback, so a job with private data gives `stop`."""
    row.button(
        "Stop",
        on_click=stop or (job.stop if job else None),
        disabled=not (job and job.running),
        width="stretch",
        help="End the run and keep the results so far.",
    )


def choose_view(setting: Choice, among: Iterable[str] | None = None) -> str:
    """A row of buttons for a page's views. One not `among` them gives way to the default."""
    key, names = f"{st.session_state.get('page')}:{setting.name}", list(among or setting.options)
    view = st.session_state[key] = read(setting) if read(setting) in names else setting.default
    st.segmented_control(
        setting.label,
        names,
        format_func=setting.options.__getitem__,
        required=True,
        wrap=True,  # on a phone, the last views would otherwise be out of sight
        key=key,
        on_change=lambda: write([(setting, st.session_state[key])]),
        help=setting.help,
        label_visibility="collapsed",
    )
    return view


def _tell_once(notes: Iterable[str]) -> None:
    """Options that follow a result are unknown to `open_page`, so the link is left as it is."""
    for note in notes:
        if note not in (told := st.session_state.setdefault("told", set())):
            told.add(note)
            st.toast(literal(note), duration="long")


def _bind(setting: Setting[Any], shown: Any, to_text: Callable[[Any], str]) -> dict[str, Any]:
    """Widget arguments that display `shown` and write each change to the URL."""
    key = f"setting:{setting.name}"
    st.session_state[key] = shown

    def store() -> None:
        set_query(st.query_params.to_dict() | {setting.name: to_text(st.session_state[key])})

    return {"label": setting.label, "help": setting.help, "key": key, "on_change": store}


def _number(setting: Number | Integer, value: float, options: dict[str, Any]) -> None:
    kind: Any = int if isinstance(setting, Integer) else float
    bound = _bind(setting, kind(value), setting.format) | options
    step = setting.step and kind(setting.step)
    if setting.slider is None:
        low, high = kind(setting.low), kind(setting.high)
        shape = "%d" if kind is int else "%g"
        st.number_input(min_value=low, max_value=high, step=step, format=shape, **bound)
        return
    low, high = kind(min(setting.slider[0], value)), kind(max(setting.slider[1], value))
    if setting.log:  # Streamlit's slider has no log scale
        stops = {float(f"{digit}e{power}") for power in range(-9, 10) for digit in (1, 2, 3, 5)}
        inside = {kind(stop) for stop in stops if low <= stop <= high} | {low, kind(value), high}
        st.select_slider(options=sorted(inside), format_func="{:,g}".format, **bound)
    else:
        st.slider(min_value=low, max_value=high, step=step, **bound)


def _priors(
    setting: PriorList, chosen: tuple[Prior, ...], offer: Iterable[Prior], options: dict[str, Any]
) -> None:
    labels = {prior.spec: prior.label for prior in (*offer, *map(get_prior, CATALOGUE), *chosen)}
    st.multiselect(
        options=list(labels),
        format_func=lambda spec: labels.get(spec, spec),
        max_selections=setting.most,
        accept_new_options=True,
        placeholder="Choose, or type ib(a=0.3,b=2)",
        **_bind(setting, [prior.spec for prior in chosen], SEPARATOR.join),
        **options,
    )
