"""The Published view: an example beside the dissertation's results for it."""

import pandas as pd
import streamlit as st

from aibviz.figures import regression as figures
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.tables import show_table
from aibviz.ui.shared.views import View
from aibviz.ui.your_data.analysis import Analysis
from aibviz.ui.your_data.sources import Example


def _published(result: Analysis) -> None:
    source = result.request.source
    problem = result.request.problem
    assert isinstance(source, Example)
    assert problem.rows is not None
    assert problem.test_rows is not None
    X, y = (part.iloc[problem.test_rows] for part in problem.rows)
    show_charts([figures.profile(result.fits)], "profile", columns=1, height=400)
    table = {
        shown.name: [
            source.published.get(shown.fit.prior.spec),
            ((shown.fit.predict(X) - y) ** 2).mean() ** 0.5,
        ]
        for shown in result.fits
    }
    rows = pd.Index(["Published (Table 3.6)", "Here"], name="Test RMSE")
    cells = pd.DataFrame(table, rows, dtype=float).map("{:.2f}".format, na_action="ignore")
    show_table(cells.fillna("not published").reset_index(), "published")
    if "distinct" in source.roles:
        st.caption("The dissertation drew its own 60 rows, left them unscaled and fixed τ at 1.")


def _is_published(result: Analysis) -> bool:
    source = result.request.source
    return isinstance(source, Example) and bool(source.published)


PUBLISHED = View(
    "published",
    "Published",
    "In Figure 3.2 of Cao (2014), AIB keeps a few spikes where NEG and DE spread them out.",
    _published,
    _is_published,
)
