"""The posterior of normal means by quadrature."""

from __future__ import annotations

import numpy as np

from aibviz.inference.quadrature.posterior import Integrated
from aibviz.inference.quadrature.summing import sum_posterior
from aibviz.models.means.fitting import means_model
from aibviz.priors import Prior, as_prior


def integrate_means(
    y: np.typing.ArrayLike,
    prior: Prior | str = "aib",
    *,
    se: np.typing.ArrayLike | None = None,
    tau: float | None = None,
    tau_scale: float | None = None,
) -> Integrated:
    """The posterior that `fit_means` samples, in milliseconds, shrunk toward zero.

    It raises `OutOfReach` wherever its grid does not hold the posterior.
    """
    _, model, _, unit = means_model(y, as_prior(prior), se, 0.0, tau, tau_scale)
    return Integrated(model, unit, sum_posterior(model))
