"""The button that goes between a page's saved results and the viewer's own."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from aibviz.ui.shared.runs import Request
from aibviz.ui.shared.tab import open_desk

SetControls = Callable[[Any], None]


def offer_saved(page: str, saved: Request, set_controls: SetControls, label: str) -> None:
    def recall() -> None:
        # A repeat of the saved run, whole or stopped, holds nothing more and would hide it.
        open_desk().history(page).drop(lambda job: job.request == saved)
        set_controls(saved)

    help = "Set the controls to those of the saved results."
    st.button(label, on_click=recall, help=help, key="recall")


def offer_own(page: str, saved: Request, set_controls: SetControls) -> None:
    def recall() -> None:
        if request := _last_own(page, saved):
            set_controls(request)

    if _last_own(page, saved):
        help = "Set the controls to those of your last run, and show it."
        st.button("Show your last run", on_click=recall, help=help, key="recall")


def _last_own(page: str, saved: Request) -> Request | None:
    jobs = open_desk().history(page).of(saved.subject)
    shown = (job.request for job in jobs if job.result and not job.error)
    return next((request for request in shown if request != saved), None)
