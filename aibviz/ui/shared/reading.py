"""The controls that say how to read an uploaded table. Their answers are kept with the file."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any

import streamlit as st

from aibviz.data.codes import SuspectedCodesError
from aibviz.data.tables import DECIMALS, DELIMITERS, ReadOptions
from aibviz.ui.shared.controls import count_box
from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.uploads import remembered_widget

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "shift-jis")
_TYPED = {"accept_new_options": True}  # because the table may not be readable yet
_OPTIONS = [option.name for option in fields(ReadOptions)]  # each is the name of a choice


def choose_reading(upload: Upload, read: Callable[[Upload], object]) -> Upload:
    """The upload with the options chosen. If `read` asks about codes, their box is in view."""
    _try_reading(upload, read)
    suspects = upload.choices.get("suspects", ())
    in_view = st.container()
    folded = st.expander("How to read it")
    with folded:
        _ask_format(upload)
        _ask_roles(upload)
    with in_view if suspects else folded:
        _ask_codes(upload, suspects)
    return _as_chosen(upload)


def choose_format(upload: Upload) -> Upload:
    """`choose_reading` for a file with a fixed layout: it has no row labels or summaries."""
    with st.expander("How to read it"):
        _ask_format(upload)
        _ask_codes(upload, ())
    return _as_chosen(upload)


def _ask_codes(upload: Upload, suspects: Sequence[str]) -> None:
    remembered_widget(
        upload,
        "missing_codes",
        [],
        st.multiselect,
        label="Missing codes",
        options=[*suspects, "none"],
        accept_new_options=True,
        placeholder="Choose or type",
        help="What stands for a missing value: -200 in any column, or age=99 in one.",
    )


def _as_chosen(upload: Upload) -> Upload:
    chosen = {name: upload.choices.get(name) for name in _OPTIONS}
    given: dict[str, Any] = {name: it for name, it in chosen.items() if it not in (None, [])}
    return upload.read_with(ReadOptions(**given))


def _try_reading(upload: Upload, read: Callable[[Upload], object]) -> None:
    """Note what the file has to offer. It stays on offer if a later choice spoils the reading."""
    with suppress(ValueError):  # the page shows it in place of a result
        try:
            read(_as_chosen(upload))
        except SuspectedCodesError as query:
            upload.choices["suspects"] = query.codes
            return
        table = _as_chosen(upload).table
        names = [str(table.frame.index.name), *table.frame.columns]
        upload.choices["known names"] = list(dict.fromkeys(names))
        upload.choices["known sheets"] = table.sheets


def _choose(upload: Upload, name: str, label: str, options: Any, help: str, **more: Any) -> None:
    more |= {"label": label, "options": list(options), "help": help}
    remembered_widget(upload, name, None, st.selectbox, index=None, placeholder="Detect", **more)


def _ask_format(upload: Upload) -> None:
    sheets = upload.choices.get("known sheets", [])
    _choose(upload, "sheet", "Sheet", sheets, "Which sheet of a workbook to read.", **_TYPED)
    _choose(upload, "delimiter", "Delimiter", DELIMITERS, "What separates the cells of a line.")
    _choose(
        upload, "decimal", "Decimal mark", DECIMALS, "With a comma, 1,234 is a little over one."
    )
    _choose(upload, "encoding", "Encoding", ENCODINGS, "Set it if letters look wrong.", **_TYPED)
    remembered_widget(
        upload,
        "header_line",
        None,
        count_box,
        label="Header line",
        placeholder="Detect",
        help="The line that names the columns, counted from 1. 0 if there is none.",
    )
    remembered_widget(
        upload,
        "text_columns",
        [],
        st.multiselect,
        label="Read as text",
        options=upload.choices.get("known names", []),
        help="Columns of codes or categories, which become indicators.",
        **_TYPED,
    )


def _ask_roles(upload: Upload) -> None:
    names = upload.choices.get("known names", [])
    _choose(
        upload,
        "labels",
        "Row labels",
        ["", *names],
        "The column that names the rows. It is never a predictor.",
        format_func=lambda name: name or "None",
        **_TYPED,
    )
    remembered_widget(
        upload,
        "keep_summaries",
        False,
        st.checkbox,
        label="Keep summaries",
        help="Read rows that look like totals or means of the others as data.",
    )
