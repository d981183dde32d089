"""How a page finds its tab's desk. `static/tab.js` keeps the secret."""

import streamlit as st

from aibviz.ui.shared.charts import mount
from aibviz.ui.shared.desks import DESKS, Desk

SECRET = "tab secret"


def greet_tab() -> None:
    """Ask the browser which tab this is. Call it before every page."""
    known = SECRET in st.session_state
    data = {"known": known, "holds": known and open_desk().holds_work}  # a change prompts a call
    mount("tab", "tab", data, on_secret_change=lambda: None, on_changed_change=lambda: None)
    if secret := st.session_state["tab"].get("secret"):
        st.session_state[SECRET] = str(secret)


def open_desk() -> Desk:
    """This tab's desk. Until the tab has answered, the script stops; the answer reruns it."""
    if SECRET not in st.session_state:
        st.stop()
    return DESKS.open(st.session_state[SECRET])
