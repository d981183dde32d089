"""What stands below the Priors board: the method, and the curves as a table and as code."""

from typing import TYPE_CHECKING

import streamlit as st

from aibviz.figures.priors import VIEWS, curve
from aibviz.ui.prior_board import Selection
from aibviz.ui.results import literal

if TYPE_CHECKING:
    import pandas as pd

METHOD = r"""
Each prior is a scale mixture of normals, seen here through one observation with σ = 1:

$$y \mid \theta \sim N(\theta, 1), \qquad \theta \mid \lambda \sim N(0, \tau^2 \lambda), \qquad
\kappa = \frac{1}{1 + \tau^2 \lambda}, \qquad E[\theta \mid y] = (1 - E[\kappa \mid y])\, y.$$

The inverted beta prior has $1 / (1 + \lambda) \sim \mathrm{Beta}(a, b)$. Its tails fall like
$|\theta|^{-1-2a}$, and it has a pole at zero when $b \le 1/2$. The plane places every other
prior at the $a$ and $b$ with the same tails and peak; one beyond the plane sits at its edge.

Every curve comes from quadrature or a closed form. An arrow marked ∞ is a pole: the density
grows without bound there, though the mass near it is finite.
"""


def show_method(selection: Selection) -> None:
    """The model, and the formula and source of each family on show."""
    with st.expander("Formulas and method"):
        st.markdown(METHOD)
        for family in dict.fromkeys(type(prior) for prior in selection.priors):
            st.markdown(f"**{family.title}** · {literal(family.source)}\n\n${family.formula}$")


def curves_table(selection: Selection) -> "pd.DataFrame":
    """Every point of every curve on show, one to a row."""
    import pandas as pd  # slow to import, and needed only on a click

    return pd.concat(
        pd.DataFrame(
            {"prior": prior.spec, "tau": selection.tau, "curve": view.method, "x": x, "value": y}
        )
        for prior in dict.fromkeys(selection.priors)
        for view in VIEWS
        for x, y in [curve(view, prior, selection.tau)]
    )


def curves_code(selection: Selection) -> str:
    """Python that computes the curves on show."""
    priors = "".join(f"    {prior.code},\n" for prior in dict.fromkeys(selection.priors))
    return f"""\
import numpy as np
import aibviz

priors = [
{priors}]
tau = {selection.tau!r}
curves = {{
    prior.label: {{
        "kappa": prior.kappa_pdf(np.linspace(0.01, 0.99, 99), tau),
        "theta": prior.theta_pdf(np.linspace(-3, 3, 121), tau),
        "tails": prior.theta_pdf(np.geomspace(1, 100, 50), tau),
        "rule": prior.posterior_mean(np.linspace(0, 8, 65), tau),
    }}
    for prior in priors
}}
"""
