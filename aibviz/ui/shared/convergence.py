"""The Convergence view, for any page that compares fits."""

from collections.abc import Sequence

import streamlit as st

from aibviz.figures.fits import Shown, traces
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.controls import control
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.settings import Choice


def show_convergence(fits: Sequence[Shown], complete: bool) -> None:
    """One fit's traces and verdict. Until the fits are `complete`, a link may name one to come."""
    by_spec = {shown.fit.prior.spec: shown.fit for shown in fits}
    labels = {shown.fit.prior.spec: shown.label for shown in fits}
    whose = Choice("of", "Chains of", next(iter(labels)), "The prior whose traces to show.", labels)
    choice, verdict = st.columns([1, 2], vertical_alignment="bottom")
    with choice:
        fit = by_spec[control(whose, quiet=not complete)]
    verdict.markdown(literal(" ".join([fit.verdict, *fit.notes])))
    show_charts(traces(fit), "traces", height=235)
