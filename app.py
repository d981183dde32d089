"""The dashboard's navigation and process set-up. Start it with `streamlit run app.py`."""

import streamlit as st

from aibviz.ui import register, server
from aibviz.ui.routes import ROUTES
from aibviz.ui.shared.address import show_address
from aibviz.ui.shared.tab import greet_tab
from aibviz.ui.shared.turns import PAGES


def main() -> None:
    st.set_page_config(layout="wide")
    pages = [
        st.Page(f"pages/{page.name}.py", title=page.title, default=page is register.PAGES[0])
        for page in register.PAGES
    ]
    with PAGES.claimed():
        greet_tab()
        st.navigation(pages, position="top").run()
        show_address()
    server.first_page_drawn.set()


app = st.App(
    main,
    routes=ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.show_error,
)
