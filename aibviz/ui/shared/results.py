"""What goes with every result: its CSV, the Python that reproduces it, and plain messages."""

import re
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from aibviz import data
from aibviz.priors.plugins import with_plugins

if TYPE_CHECKING:
    import pandas as pd

CHANGED = ":orange[**The controls have changed.**] Press Run to update."
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def literal(text: str) -> str:
    """Escape text for the places where Streamlit renders Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def show_notes(notes: Iterable[str]) -> None:
    """Show warnings as plain text."""
    # The container is there even when empty, so the charts below it are not remounted.
    with st.container():
        for note in notes:
            st.warning(literal(note))


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show the message of a ValueError raised in the block, and go on after the block."""
    try:
        yield
    except ValueError as error:
        st.error(literal(str(error)))


def show_folded(title: str, draw: Callable[[], object]) -> None:
    """An expander that is empty until opened: formulas and coloured code would delay the charts."""
    with (fold := st.expander(title, key=f"fold:{title}", on_change="rerun")):
        if fold.open:
            draw()


def show_method(text: str) -> None:
    """How a result was computed, folded away between the result and its exports."""
    show_folded("Model and method", lambda: st.markdown(text))


def offer_csv(label: str, name: str, table: Callable[[], "pd.DataFrame"], help: str) -> None:
    """A button that downloads `name`.csv. `table` runs on a click, in another thread."""
    st.download_button(
        f"Download {label}",
        lambda: data.export.to_download(table()),
        file_name=f"{name}.csv",
        mime="text/csv",
        help=help,
        on_click="ignore",
        key=f"download:{name}",
    )


def show_exports(
    name: str,
    table: Callable[[], "pd.DataFrame"],
    code: str,
    more: Callable[[], None] = lambda: None,
) -> None:
    """Offer `name`.csv and the Python behind it. `more` adds buttons to the row of downloads."""
    with st.container(horizontal=True):
        offer_csv("CSV", name, table, "The numbers behind these charts.")
        more()
    show_code(code)


def show_code(code: str) -> None:
    show_folded(
        "Python that reproduces this", lambda: st.code(with_plugins(code), language="python")
    )
