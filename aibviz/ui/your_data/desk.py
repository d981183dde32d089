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

from aibviz.ui.shared.jobs import Job
from aibviz.ui.your_data.analysis import Analysis, Request
from aibviz.ui.your_data.sources import Source, Upload

if TYPE_CHECKING:
    from aibviz.ui.portfolio import runs as portfolio_runs

FILE_TYPES = ("csv", "tsv", "txt", "xlsx")


@dataclass
class Desk:
    upload: Upload | None = None
    new_rows: Upload | None = None  # to predict
    source: Source | None = None  # the table that the controls have read
    request: Request | None = None  # what the controls ask for, if they can be met
    trouble: str | None = None  # why they cannot
    notes: tuple[str, ...] | None = None  # what the request does with the table's rows and columns
    job: Job[Analysis] | None = None

    # The Portfolio page's
    portfolios: Upload | None = None
    factors: Upload | None = None
    own_returns: Upload | None = None
    returns: "portfolio_runs.Returns | None" = None  # those that the controls have read
    asked: "tuple[portfolio_runs.Request, str | None] | None" = None  # and why it cannot be run
    backtest: "Job[portfolio_runs.Run] | None" = None

    @property
    def result(self) -> Analysis | None:
        return self.job.latest if self.job else None

    def has_run(self, source: Source | None) -> bool:
        """Whether the job is of that table."""
        return self.job is not None and cast(Request, self.job.request).source is source

    def stop(self) -> None:
        if self.job:
            self.job.stop()

    def stop_backtest(self) -> None:
        if self.backtest:
            self.backtest.stop()

    def clear(self) -> None:
        for job in (self.job, self.backtest):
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


def paste_box(name: str) -> None:
    """A text area that puts its table in the desk's field `name`."""
    key = f"data:paste:{name}:{receipts(name)}"
    st.text_area(
        "Paste cells, with their header",
        key=key,
        on_change=lambda: _receive(name, Upload("pasted.txt", st.session_state[key].encode())),
        help="Copy them from a spreadsheet, paste, and press Ctrl+Enter.",
    )


def _receive(name: str, upload: Upload) -> None:
    setattr(open_desk(), name, upload)
    st.session_state[f"data:receipts:{name}"] = receipts(name) + 1
