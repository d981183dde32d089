"""The controls that say how to read an uploaded table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from aibviz.data.codes import SuspectedCodesError
from aibviz.data.tables import DECIMALS, DELIMITERS, ReadOptions
from aibviz.ui.your_data.sources import Upload

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "shift-jis")
_DETECT: dict[str, Any] = {"index": None, "placeholder": "Detect", "persist_state": "session"}


def choose_reading(upload: Upload, key: str, read: Callable[[Upload], object]) -> Upload:
    """The upload with the options chosen. If `read` asks about codes, their box is in view."""
    asked = _suspected_codes(upload, key, read)
    in_view = st.container()
    folded = st.expander("How to read it")
    with folded:
        options = _choose_options(upload, key)
    codes = (in_view if asked else folded).multiselect(
        "Missing codes",
        [*asked, "none"],
        key=f"{key}:codes",
        accept_new_options=True,
        persist_state="session",
        placeholder="Choose or type",
        help="What stands for a missing value: -200 in any column, or age=99 in one.",
    )
    options = replace(options, missing_codes=codes or None)
    return upload if options == upload.options else replace(upload, options=options)


def _suspected_codes(upload: Upload, key: str, read: Callable[[Upload], object]) -> tuple[str, ...]:
    """They are remembered, so that the box stays where it is once they have been answered."""
    try:
        read(upload)
    except SuspectedCodesError as query:
        st.session_state[f"{key}:suspects"] = query.codes
    except ValueError:
        pass  # the page shows it in place of a result
    return tuple(st.session_state.get(f"{key}:suspects", ()))


def _choose_options(upload: Upload, key: str) -> ReadOptions:
    """Names can be typed as well as chosen, because the table may not be readable yet."""
    names, sheets = _known_names(upload)

    def choose(label: str, options: Any, help: str, **more: Any) -> Any:
        return st.selectbox(label, options, help=help, key=f"{key}:{label}", **_DETECT, **more)

    typed = {"accept_new_options": True}
    return ReadOptions(
        sheet=choose("Sheet", sheets, "Which sheet of a workbook to read.", **typed),
        delimiter=choose("Delimiter", DELIMITERS, "What separates the cells of a line."),
        decimal=choose("Decimal mark", DECIMALS, "With a comma, 1,234 is a little over one."),
        encoding=choose("Encoding", ENCODINGS, "Set it if letters look wrong.", **typed),
        header_line=st.number_input(
            "Header line",
            min_value=0,
            value=None,
            placeholder="Detect",
            key=f"{key}:header",
            persist_state="session",
            help="The line that names the columns, counted from 1. 0 if there is none.",
        ),
        labels=choose(
            "Row labels",
            ["", *names],
            "The column that names the rows. It is never a predictor.",
            format_func=lambda name: name or "None",
            **typed,
        ),
        text_columns=st.multiselect(
            "Read as text",
            names,
            key=f"{key}:text",
            accept_new_options=True,
            persist_state="session",
            help="Columns of codes or categories, which become indicators.",
        ),
        keep_summaries=st.checkbox(
            "Keep summaries",
            key=f"{key}:summaries",
            persist_state="session",
            help="Read rows that look like totals or means of the others as data.",
        ),
    )


def _known_names(upload: Upload) -> tuple[list[str], tuple[str, ...]]:
    try:
        frame = upload.table.frame
    except ValueError:
        return [], ()
    return list(dict.fromkeys([str(frame.index.name), *frame.columns])), upload.table.sheets
