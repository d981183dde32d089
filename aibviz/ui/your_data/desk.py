"""All that the pages hold of one viewer's own data, and the widgets that fill it.

Streamlit keeps a closed session's widgets, fragments and downloads, and never frees its uploads.
So uploads are moved here at once, everything else reaches them through the desk, and the desk is
cleared when its viewer disconnects.
"""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.jobs import Job

if TYPE_CHECKING:
    from aibviz.ui.portfolio import runs as portfolio_runs

FILE_TYPES = ("csv", "tsv", "txt", "xlsx")


@dataclass
class Desk:
    portfolios: Upload | None = None
    factors: Upload | None = None
    own_returns: Upload | None = None
    returns: "portfolio_runs.Returns | None" = None  # those that the controls have read
    asked: "tuple[portfolio_runs.Request, str | None] | None" = None  # and why it cannot be run
    backtest: "Job[portfolio_runs.Run] | None" = None

    def stop_backtest(self) -> None:
        if self.backtest:
            self.backtest.stop()

    def clear(self) -> None:
        for job in (self.backtest,):
            if job:
                job.stop()
                job.request = job.latest = job.error = None
        for it in fields(self):
            setattr(self, it.name, None)


@st.cache_resource(scope="session", on_release=Desk.clear, show_spinner=False)
def open_desk() -> Desk:
    return Desk()


def receipts(name: str) -> int:
    """How many tables the widgets of that name have taken. A new count gives empty widgets."""
    return int(st.session_state.get(f"data:receipts:{name}", 0))


def file_box(name: str, label: str, help: str, types: tuple[str, ...] = FILE_TYPES) -> None:
    """An uploader that puts its file in the desk's field `name`."""
    key = f"data:file:{name}:{receipts(name)}"

    def take() -> None:
        if (file := st.session_state[key]) and (context := get_script_run_ctx()):
            _receive(name, Upload(file.name, file.getvalue()))
            files = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
            files.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, types, key=key, help=help, on_change=take)


def _receive(name: str, upload: Upload) -> None:
    setattr(open_desk(), name, upload)
    st.session_state[f"data:receipts:{name}"] = receipts(name) + 1
