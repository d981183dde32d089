"""A grid of Plotly charts that update in place. Pages use it instead of `st.plotly_chart`."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from aibviz.figures.spec import Spec

# The address is relative to the page, so it holds behind a proxy's prefix.
_LOADER = """
const module = await import(new URL("aibviz/static/{script}.js", document.baseURI));
export default module.default;
"""


def show_charts(charts: Sequence[Spec], key: str, columns: int = 2, height: int = 300) -> None:
    """Draw charts `columns` abreast (fewer on a narrow screen), each `height` pixels tall."""
    mount("charts", key, {"charts": list(charts), "columns": columns, "height": height})


def mount(script: str, key: str, data: dict[str, Any], **options: Any) -> None:
    """Mount the component that `static/<script>.js` exports."""
    # Registered on use, since at import there may be no runtime to register with.
    # Plotly styles its charts from the document's head, which a shadow root would shut out.
    component = st.components.v2.component(
        f"aibviz_{script}", js=_LOADER.format(script=script), isolate_styles=False
    )
    # In a list, because Streamlit would import pandas to look for tables in a dictionary.
    component(key=key, data=[data], **options)
