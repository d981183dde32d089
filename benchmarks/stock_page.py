"""The Priors page's charts on Streamlit's stock slider, charts and settings, as a baseline."""

import plotly.express as px
import streamlit as st

from aibviz import get_prior
from aibviz.figures.prior_views import KAPPA, RULE, TAILS, THETA, curve

prior = get_prior("ib", a=st.slider("a", 0.01, 5.0, 0.5), b=st.slider("b", 0.01, 5.0, 0.5))
tau = st.slider("τ", 0.01, 5.0, 1.0)
st.plotly_chart(px.scatter(x=[prior.a], y=[prior.b], log_x=True, log_y=True))
for view in (KAPPA, THETA, TAILS, RULE):
    (x, ours), (_, pinned) = (curve(view, it, tau, 0.0) for it in (prior, get_prior("de")))
    st.plotly_chart(
        px.line({"x": x, "ib": ours, "de": pinned}, x="x", y=["ib", "de"], title=view.title)
    )
