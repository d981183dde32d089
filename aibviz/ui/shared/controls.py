"""Streamlit widgets for declared settings. The page's query holds the values, not the widgets.

seed = control(SEED)    # draws the widget; equals read(SEED)
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from aibviz.priors import CATALOGUE, Prior, get_prior
from aibviz.ui.shared.address import (
    current_query,
    on_this_page,
    read,
    set_query,
    setting_notes,
    write,
)
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.settings import (
    SEPARATOR,
    Choice,
    Choices,
    Flag,
    Integer,
    Number,
    NumberList,
    PriorList,
    Query,
    Setting,
    refusal,
)

T = TypeVar("T")

LARGEST_COUNT = 10**9


def control(
    setting: Setting[T], *, offer: Iterable[Prior] = (), quiet: bool = False, **options: Any
) -> T:
    """Draw the widget for a setting and return its value.

    A list of priors offers the catalogue and `offer`. `options`, such as `disabled`, go to
    the Streamlit widget. `quiet` spares the note on a link's value that is not on offer yet.
    """
    query = Query(current_query())
    value: Any = query[setting]
    if query.notes and not quiet:
        _tell_once(setting, query.notes[0])
    declared: Setting[Any] = setting
    match declared:
        case Number() | Integer() if declared.slider:
            _slider(declared, declared.slider, value, options)
        case Number() | Integer():  # st.number_input drops characters, and so reads 1/2 as 12
            text = declared.format(value)
            _draw(st.text_input, declared, text, {"value": text}, autocomplete="off", **options)
        case Flag():
            _draw(st.toggle, declared, value, {"value": value}, declared.format, **options)
        case Choice(options=labels):
            start = {"index": list(labels).index(value)}
            menu: dict[str, Any] = {"options": list(labels), "format_func": labels.__getitem__}
            _draw(st.selectbox, declared, value, start, **menu, **options)
        case Choices(options=labels):
            _list(declared, value, labels, options)
        case NumberList():  # with numbers on offer, Enter would take 15 for 1
            typed = {"accept_new_options": True, "placeholder": "Type a number"}
            _list(declared, [declared.one.format(it) for it in value], {}, options | typed)
        case PriorList():
            _priors(declared, value, offer, options)
        case _:
            raise TypeError(f"{type(setting).__name__} has no Streamlit widget")
    _show_note(setting)
    return read(setting)


def count_box(
    label: str,
    *,
    key: str,
    help: str,
    on_change: Callable[[], None] = lambda: None,
    placeholder: str | None = None,
) -> int | None:
    """A box for a whole number that is kept under `key`, and not in the link. It may be empty."""
    setting = Integer(key, label, 0, help, 0, LARGEST_COUNT)
    box = f"{key}:text"

    def store() -> None:
        text = st.session_state[box].strip()
        try:
            st.session_state[key] = setting.parse(text) if text else None
        except ValueError as error:
            setting_notes()[key] = refusal(setting, text, error)
        else:
            setting_notes().pop(key, None)
            on_change()

    count: int | None = st.session_state.get(key)
    st.session_state[box] = "" if count is None else str(count)
    st.text_input(label, key=box, on_change=store, help=help, placeholder=placeholder)
    _show_note(setting)
    return count


def inline_choice(setting: Choice, width: int) -> str:
    """A menu with its label and help beside it, for a row above the charts."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown(setting.label, help=setting.help, width="content")
        return control(setting, label_visibility="collapsed", width=width)


def choose_view(setting: Choice, among: Iterable[str] | None = None) -> str:
    """A row of buttons for a page's views. One not `among` them gives way to the default."""
    names = list(among or setting.options)
    view = read(setting) if read(setting) in names else setting.default
    key = f"{st.session_state.get('page')}:{setting.name}"
    st.session_state[key] = view
    st.segmented_control(
        setting.label,
        names,
        format_func=setting.options.__getitem__,
        required=True,
        wrap=True,  # on a phone, the last views would otherwise be out of sight
        key=key,
        on_change=on_this_page(lambda: write([(setting, st.session_state[key])])),
        help=setting.help,
        label_visibility="collapsed",
    )
    return view


def _show_note(setting: Setting[Any]) -> None:
    if note := setting_notes().get(setting.name):
        st.warning(literal(note))


def _tell_once(setting: Setting[Any], note: str) -> None:
    """Options that follow a result are unknown to `open_page`, so the link is left as it is."""
    told = st.session_state.setdefault("told", set())
    if note not in told:
        told.add(note)
        setting_notes()[setting.name] = note


def _draw(
    widget: Callable[..., Any],
    setting: Setting[Any],
    shown: Any,
    start: Mapping[str, Any],
    to_text: Callable[[Any], str] = str,
    **options: Any,
) -> None:
    """Draw a widget that holds `shown`, as the arguments `start` would make a new one do."""
    key = f"setting:{setting.name}"

    @on_this_page
    def store() -> None:
        _accept(setting, to_text(st.session_state[key]))

    # Setting it on every run would undo the key presses that are still on their way.
    if st.session_state.get(key, shown) != shown:
        st.session_state[key] = shown
        start = {}
    held = widget(setting.label, help=setting.help, key=key, on_change=store, **start, **options)
    if held != shown:  # a restarted server has no callback for the first change
        store()
        st.rerun()


def _accept(setting: Setting[Any], text: str) -> None:
    """Put what the viewer entered in the query, or leave the setting as it was and say why."""
    try:
        value = setting.parse(text)
    except ValueError as error:
        setting_notes()[setting.name] = refusal(setting, _new_part(setting, text), error)
    else:
        set_query(current_query() | {setting.name: setting.format(value)})


def _new_part(setting: Setting[Any], text: str) -> str:
    """Of a list, only the items that have just been added."""
    before = setting.format(read(setting)).split(SEPARATOR)
    return SEPARATOR.join(it for it in text.split(SEPARATOR) if it not in before) or text


def _slider(
    setting: Number | Integer, span: tuple[float, float], value: float, options: dict[str, Any]
) -> None:
    kind: Any = int if isinstance(setting, Integer) else float
    value = kind(value)
    low = kind(min(span[0], value))
    high = kind(max(span[1], value))
    if setting.log:  # Streamlit's slider has no log scale
        stops = {float(f"{digit}e{power}") for power in range(-9, 10) for digit in (1, 2, 3, 5)}
        inside = {kind(stop) for stop in stops if low <= stop <= high} | {low, value, high}
        scale: dict[str, Any] = {"options": sorted(inside), "format_func": "{:,g}".format}
    else:
        scale = {"min_value": low, "max_value": high, "step": setting.step and kind(setting.step)}
    widget: Any = st.select_slider if setting.log else st.slider
    _draw(widget, setting, value, {"value": value}, **scale, **options)


def _list(
    setting: Setting[Any], chosen: Sequence[str], labels: Mapping[str, str], options: dict[str, Any]
) -> None:
    """Enter takes the first line on offer, so that must not be a loose match, or all matches."""
    is_typed = options.get("accept_new_options")
    offered = _shorter_first(labels) if is_typed else list(labels)
    _draw(
        st.multiselect,
        setting,
        list(chosen),
        {"default": list(chosen)},
        SEPARATOR.join,
        options=list(dict.fromkeys([*offered, *chosen])),
        format_func=lambda item: labels.get(item, item),
        filter_mode="prefix" if is_typed else "contains",
        select_all=False,
        **options,
    )


def _shorter_first(labels: Mapping[str, str]) -> list[str]:
    """The items in their order, except that Normal goes before Normal-gamma, and so on."""
    texts = list(labels.values())

    def place(item: str) -> tuple[int, int]:
        first = next(i for i, text in enumerate(texts) if text.startswith(labels[item]))
        return first, len(labels[item])

    return sorted(labels, key=place)


def _priors(
    setting: PriorList, chosen: tuple[Prior, ...], offer: Iterable[Prior], options: dict[str, Any]
) -> None:
    labels = {prior.spec: prior.label for prior in (*offer, *map(get_prior, CATALOGUE), *chosen)}
    typed = {
        "max_selections": setting.most,
        "accept_new_options": True,
        "placeholder": "Choose, or type ib(a=0.3,b=2)",
    }
    _list(setting, [prior.spec for prior in chosen], labels, typed | options)
