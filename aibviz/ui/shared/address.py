"""The query of the open page: where its settings live, and how the address bar follows them.

    open_page(__file__, SETTINGS)     # once, at the top of the page
    seed = read(SEED)
    st.button("Preset", on_click=write, args=([(SEED, 1), (SIGNAL, 4.0)],))

The browser sends its address with every rerun, but that lags behind quick changes. So the session
holds the query, and pages read it here, never from `st.query_params`. A viewer's change (`write`,
`set_query`) adds an entry to the browser's history; a correction (`mend`, `mend_query`) adds none.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from aibviz.ui.shared.charts import mount
from aibviz.ui.shared.results import show_notes
from aibviz.ui.shared.settings import Query, Setting, encode

T = TypeVar("T")
Values = Iterable[tuple[Setting[Any], Any]]

_LONGEST_LAG = 50  # changes that the browser may not have heard of yet


def open_page(script: str, settings: Iterable[Setting[Any]] = ()) -> Query:
    """Start the page in that file, on its link's query or else the one that it was left with."""
    name = Path(script).stem
    link = st.query_params.to_dict()
    arriving = st.session_state.get("page") != name
    if arriving:
        _outdated().append(current_query())  # a late change may yet bring it to the address bar
        _outdated().append(link)
        st.session_state["page"] = name
    if arriving and not link and not _went_back_or_forward():
        _forget_notes()
    elif arriving or _went_back_or_forward() or link not in (current_query(), *_outdated()):
        st.session_state[f"query:{name}"] = link
        _forget_notes()
    return check_link(settings)


def check_link(settings: Iterable[Setting[Any]]) -> Query:
    """Mend the values that these settings refuse, and say so until the viewer changes something."""
    query = Query(current_query())
    values = [(setting, query[setting]) for setting in settings]
    if query.notes:
        mend_query(_with(values), query.notes)
    if values:
        show_link_notes()
    return query


def show_link_notes() -> None:
    show_notes(st.session_state.get("link notes", ()))


def setting_notes() -> dict[str, str]:
    """What to say beside a control, by its setting's name, until the viewer changes something."""
    return st.session_state.setdefault("setting notes", {})


def current_query() -> dict[str, str]:
    """The query of the open page."""
    return remembered(st.session_state.get("page", ""))


def remembered(page: str) -> dict[str, str]:
    """The query that this viewer last had on a page."""
    return dict(st.session_state.get(f"query:{page}", {}))


def read(setting: Setting[T]) -> T:
    """The current value of a setting, without a widget."""
    return Query(current_query())[setting]


def write(values: Values) -> None:
    """Change some settings and keep the rest. Call it from a callback, as a preset does."""
    set_query(_with(values))


def set_query(texts: Mapping[str, str]) -> None:
    """Replace the whole query of the open page, as the viewer has asked."""
    _forget_notes()
    if texts != current_query():
        mend_query(texts)
        st.query_params.from_dict(texts)


def on_this_page(callback: Callable[[], None]) -> Callable[[], None]:
    """Wrap the `on_change` of a widget that writes to the query.

    If a rerun crosses a change of page, Streamlit calls every callback of the page just left.
    """
    page = _page_of_this_run()

    def guarded() -> None:
        if _page_of_this_run() == page:
            callback()

    return guarded


def mend(values: Values) -> None:
    """Correct some settings and keep the rest."""
    mend_query(_with(values))


def mend_query(texts: Mapping[str, str], notes: Iterable[str] = ()) -> None:
    """Correct the whole query, with `notes` that say why."""
    if texts != current_query():
        _outdated().append(current_query())
    st.session_state[f"query:{st.session_state.get('page', '')}"] = dict(texts)
    earlier = st.session_state.get("link notes", ())
    st.session_state["link notes"] = tuple(dict.fromkeys((*earlier, *notes)))


def show_address() -> None:
    """Put the query in the address bar. Streamlit could do so only by adding to the history."""
    # The page and the link are there so that the script runs again when either changes.
    seen = [st.session_state.get("page"), st.query_params.to_dict()]
    mount("address", "address", {"query": current_query(), "seen": seen})


def _with(values: Values) -> dict[str, str]:
    values = list(values)
    changed = {setting.name for setting, _ in values}
    kept = {name: text for name, text in current_query().items() if name not in changed}
    return kept | encode(values)


def _outdated() -> deque[dict[str, str]]:
    """Queries that have been replaced here, and that the browser may still send."""
    return st.session_state.setdefault("outdated queries", deque(maxlen=_LONGEST_LAG))


def _went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def _page_of_this_run() -> str | None:
    context = get_script_run_ctx()
    return context.page_script_hash if context else None


def _forget_notes() -> None:
    st.session_state["link notes"] = ()
    setting_notes().clear()
