"""The widgets that put a file on the desk, and those whose answers belong to that file."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from aibviz.data.tables import MAX_BYTES
from aibviz.ui.shared.charts import mount
from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.tab import open_desk

FILE_TYPES = ("csv", "tsv", "txt", "xlsx")


def file_box(slot: str, label: str, help: str, types: Sequence[str] = FILE_TYPES) -> Upload | None:
    """A box to choose or drop a file in, and the file that the slot holds.

    A slot whose name holds another upload's digest is emptied when that upload goes.
    """
    desk = open_desk()
    desk.slots.add(slot)
    upload = desk.uploads.get(slot)
    data = {
        "slot": slot,
        "label": label,
        "help": help,
        "accept": ",".join(f".{it}" for it in types),
        "most": MAX_BYTES,
        "held": upload and upload.name,
    }
    mount("upload", f"upload:{slot}", data, on_received_change=lambda: None)
    return upload


def remembered_widget(
    upload: Upload, name: str, default: Any, widget: Callable[..., Any], **arguments: Any
) -> Any:
    """Draw a widget whose value is kept with the file, and never in the link. Return the value."""
    key = f"file:{upload.receipt}:{name}"

    if key not in st.session_state:
        st.session_state[key] = upload.choices.get(name, default)
    upload.choices[name] = widget(key=key, **arguments)
    return upload.choices[name]
