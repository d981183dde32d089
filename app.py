"""The dashboard's navigation and process set-up. Start it with `streamlit run app.py`."""

import streamlit as st

from aibviz.ui import server
from aibviz.ui.routes import ROUTES
from aibviz.ui.shared.turns import PAGES


def main() -> None:
    st.set_page_config(layout="wide")
    pages = [
        st.Page("pages/priors.py", title="Priors", default=True),
        st.Page("pages/estimators.py", title="Estimators"),
        st.Page("pages/simulate.py", title="Simulate"),
        st.Page("pages/samplers.py", title="Samplers"),
        st.Page("pages/studies.py", title="Studies"),
        st.Page("pages/your_data.py", title="Your data"),
        st.Page("pages/portfolio.py", title="Portfolio"),
        st.Page("pages/lessons.py", title="Lessons"),
    ]
    with PAGES.claimed():
        st.navigation(pages, position="top").run()
    server.first_page_drawn.set()


app = st.App(
    main,
    routes=ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.show_error,
)
