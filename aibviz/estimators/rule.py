"""What every coordinate-wise rule offers. The noise is N(0, 1)."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aibviz import checks
from aibviz.arrays import Array
from aibviz.estimators.numerics import REACH, normal_pdf, panels, sizes


class Conditions(NamedTuple):
    """Fan and Li's (2001) three conditions for a good rule."""

    unbiased: bool  # y - estimate vanishes as |y| grows
    sparse: bool  # an interval of y is set to exactly zero
    continuous: bool


class Rule(ABC):
    """An odd, non-decreasing estimate of one theta from one y."""

    name: ClassVar[str]
    title: ClassVar[str]

    @abstractmethod
    def shrink(self, size: Array) -> Array:
        """The estimate at y = size >= 0."""

    @property
    @abstractmethod
    def unbiased(self) -> bool: ...

    @property
    @abstractmethod
    def code(self) -> str:
        """Python that builds this rule."""

    @property
    def threshold(self) -> float:
        """The largest |y| that is set to zero."""
        return 0.0

    @property
    def continuous(self) -> bool:
        return True

    @property
    def breaks(self) -> tuple[float, ...]:
        """The y > 0 at which the rule jumps or has a corner."""
        return (self.threshold,) if self.threshold else ()

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.unbiased, self.threshold > 0, self.continuous)

    def estimate(self, y: ArrayLike) -> Array:
        y = checks.finite_array("y", y)
        return (np.sign(y) * self.shrink(np.abs(y)) + 0.0)[()]

    def penalty(self, theta: ArrayLike) -> Array:
        """The penalty for which the rule minimises (y - theta)^2 / 2 + penalty(theta)."""
        return self.cost(np.abs(checks.finite_array("theta", theta)))[()]

    def cost(self, size: Array) -> Array:
        """`penalty` at |theta| = size. Declare it where it has a closed form.

        At an estimate the penalty's slope is y minus that estimate, so it can be integrated
        along the rule. It is infinite at a size that the rule reaches for no y up to 10,000.
        """
        span = size.max(initial=0) + 6
        y = self.threshold + span * np.linspace(0, 1, 161) ** 1.5
        theta = self.shrink(y)
        if theta[-1] < size.max(initial=0):
            beyond = self.threshold + np.geomspace(span, max(1e4, 2 * span), 40)[1:]
            y, theta = np.append(y, beyond), np.append(theta, self.shrink(beyond))
        theta = np.maximum.accumulate(theta)
        slope = y - theta
        area = np.concatenate([[0], np.cumsum(np.diff(theta) * (slope[1:] + slope[:-1]) / 2)])
        node = np.maximum(np.searchsorted(theta, size) - 1, 0)
        rest = (size - theta[node]) * (slope[node] + np.interp(size, theta, slope)) / 2
        return np.where(size > theta[-1], np.inf, area[node] + rest)

    def risk(self, theta: ArrayLike) -> Array:
        """E (estimate - theta)^2, by quadrature. That of y itself is 1."""
        size = sizes("|θ|", theta)[..., None]
        # A rule can leave a break with infinite slope, so the panels there are finer.
        breaks = np.add.outer(self.breaks, [0, 0.003, 0.05]).ravel()
        y, weights = panels(0, size.max(initial=0) + REACH, 0.75, breaks)
        estimate = self.shrink(y)
        loss = sum((estimate - at) ** 2 * normal_pdf(y - at) for at in (size, -size))
        return (loss @ weights)[()]
