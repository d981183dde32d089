"""A spline in place of a log density that is itself an integral, and so slow to evaluate."""

from collections.abc import Callable

import numpy as np
import scipy

from aibviz.arrays import Array

LogDensity = Callable[[Array], Array]


def tabulate(
    exact: LogDensity,
    limits: tuple[float, float],
    slopes: tuple[float, float],
    centre: float = 0.0,
    width: float = 4.0,
) -> LogDensity:
    """Good to about 1e-8 within `limits`; beyond them it falls away at the two `slopes`.

    The nodes crowd within `width` of `centre`. What is splined is the logarithm of the depth
    below the peak, which stays smooth in exponential and in doubly exponential tails.
    """

    def warp(u: Array) -> Array:
        return 3 * np.arcsinh(np.arcsinh((u - centre) / width) / 3)

    first, last = warp(np.array(limits))
    places = np.linspace(first, last, int((last - first) / 0.02))
    heights = exact(centre + width * np.sinh(3 * np.sinh(places / 3)))
    ceiling = heights.max() + 3
    spline = scipy.interpolate.make_interp_spline(places, np.log(ceiling - heights), k=5)
    left, right = np.minimum(slopes, 1e100)

    def approximate(u: Array) -> Array:
        inside = np.clip(u, *limits)
        fall = np.where(u > inside, right, -left) * (u - inside)
        return ceiling - np.exp(spline(warp(inside))) - fall

    return approximate
