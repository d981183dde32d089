"""The widgets that put a file on the desk, and those whose answers belong to that file."""

from collections.abc import Callable, Sequence
from functools import partial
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
    """Draw a widget whose value is kept with the file, and never in the link. Return the value.

    The default also stands in for a choice that is no longer among the `options`.
    """
    key = f"file:{upload.receipt}:{name}"
    value = upload.choices.get(name, default)
    if "options" in arguments and not arguments.get("accept_new_options"):
        value = _on_offer(value, arguments["options"], default)
    st.session_state[key] = upload.choices[name] = value
    return widget(key=key, on_change=partial(_keep, upload.receipt, name, key), **arguments)


def _keep(receipt: str, name: str, key: str) -> None:
    """Streamlit keeps a closed session's callbacks, so this one reaches the file by the desk."""
    for upload in open_desk().uploads.values():
        if upload.receipt == receipt:
            upload.choices[name] = st.session_state[key]


def _on_offer(value: Any, options: Sequence[Any], default: Any) -> Any:
    if isinstance(value, list) and value:
        return [item for item in value if item in options] or default
    return value if value == [] or value in options else default
