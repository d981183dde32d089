"""Page tests run one page's script under Streamlit's AppTest."""

import secrets

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from aibviz.ui.shared.desks import DESKS
from aibviz.ui.shared.tab import SECRET


@pytest.fixture
def open_page(pytestconfig):
    """`open_page("simulate", seed=3)` runs pages/simulate.py as if opened at ?seed=3."""

    secret = secrets.token_hex(16)

    def run(name, /, **query):
        page = AppTest.from_file(pytestconfig.rootpath / "pages" / f"{name}.py")
        page.default_timeout = 420  # a cold numba cache compiles first
        page.session_state[SECRET] = secret
        page.query_params.update(
            {k: v if isinstance(v, list) else str(v) for k, v in query.items()}
        )
        page.run()
        assert not page.exception
        return page

    yield run
    DESKS.open(secret).clear()
    st.cache_resource.clear()  # every AppTest has the same session id, and so would share jobs
