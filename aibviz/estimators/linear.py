"""What the regression baselines share: standardised data, the result, and least squares."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from aibviz import checks
from aibviz.arrays import Array

COLLINEAR = 1e-10  # a unit column this close to the span of others adds nothing to them


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A linear predictor in the user's units. Every array is (p,)."""

    intercept: float
    coefficients: Array
    inclusion: Array | None = None  # posterior probabilities, where models are averaged
    selected: np.ndarray | None = None  # a mask, where the method selects
    note: str = ""

    def predict(self, X: Any) -> Array:
        """For rows whose columns are in the order of the fit."""
        rows, p = np.atleast_2d(checks.finite_array("X", X)), len(self.coefficients)
        if rows.shape[1:] != (p,):
            raise ValueError(f"X must have shape (rows, {p}), not {rows.shape}")
        return self.intercept + rows @ self.coefficients


@dataclass(frozen=True, eq=False)
class Standardised:
    """The response and the columns that vary, each with mean 0 and mean square 1."""

    X: Array
    y: Array
    used: np.ndarray  # (p,): which columns vary
    means: Array  # of the used columns, then of the response; so too `scales`
    scales: Array

    @classmethod
    def of(cls, X: Any, y: Any) -> Self:
        table = np.column_stack(paired_rows(X, y))
        varies = np.ptp(table, axis=0) > 1e-14 * np.abs(table).max(axis=0)
        if not varies[-1]:
            raise ValueError("the response is constant, so there is nothing to explain")
        if not varies[:-1].any():
            raise ValueError("every column of X is constant")
        table = table[:, varies]
        means, spans = table.mean(axis=0), np.ptp(table, axis=0)
        scales = spans * ((table - means) / spans).std(axis=0)  # squares of raw values may overflow
        table = (table - means) / scales
        return cls(table[:, :-1], table[:, -1], varies[:-1], means, scales)

    def require_spare_rows(self, spare: int, purpose: str) -> None:
        n, p = self.X.shape
        if n < p + spare:
            raise ValueError(
                f"{purpose} needs at least {p + spare:,} rows for {p:,} predictors, not {n:,}"
            )

    def compressed(self) -> tuple[Array, Array]:
        """X and y as unit vectors in at most p + 1 dimensions, with the same inner products."""
        R = np.linalg.qr(np.column_stack([self.X, self.y]), mode="r") / len(self.y) ** 0.5
        return R[:, :-1], R[:, -1]

    def result(
        self,
        beta: Array,
        note: str = "",
        selected: np.ndarray | None = None,
        inclusion: Array | None = None,
    ) -> LinearFit:
        """Return to the user's units and columns."""
        beta = beta * self.scales[-1] / self.scales[:-1]
        if constant := np.count_nonzero(~self.used):
            note = f"{note} Constant columns set aside: {constant}.".strip()
        return LinearFit(
            float(self.means[-1] - self.means[:-1] @ beta),
            self._widen(beta),
            None if inclusion is None else self._widen(inclusion),
            None if selected is None else self._widen(selected),
            note,
        )

    def _widen(self, values: np.ndarray) -> np.ndarray:
        wide = np.zeros(len(self.used), values.dtype)
        wide[self.used] = values
        return wide


def paired_rows(X: Any, y: Any) -> tuple[Array, Array]:
    """X, (n, p), and y, (n,), as checked arrays."""
    values, response = checks.finite_array("X", X), checks.finite_array("y", y)
    if values.ndim != 2 or not values.size:
        raise ValueError(f"X must have shape (n, p), not {values.shape}")
    n = checks.integer("the number of rows", len(values), 3)
    if response.shape not in ((n,), (n, 1)):
        raise ValueError(f"y must have shape ({n},) to match X, not {response.shape}")
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise ValueError("X and y have different row labels; align them first")
    return values, response.ravel()


def solve(X: Array, y: Array) -> tuple[Array, int, float]:
    """The shortest least-squares solution, the rank, and the share of y left unexplained."""
    beta, _, rank, _ = np.linalg.lstsq(X, y, rcond=COLLINEAR)
    return beta, int(rank), float(np.sum((y - X @ beta) ** 2) / (y @ y))


def least_squares(data: Standardised, seed: int) -> LinearFit:
    data.require_spare_rows(1, "least squares")
    beta, rank, _ = solve(data.X, data.y)
    collinear = "The columns are collinear: this is the shortest of many solutions."
    return data.result(beta, collinear if rank < len(beta) else "")
