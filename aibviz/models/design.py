"""A regression's data, checked, centred and scaled, with what had to be set aside."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import linalg

from aibviz import checks
from aibviz.arrays import Array
from aibviz.models.inputs import column_names, column_sd, listed, matrix, varies

MAX_SMALLER_SIDE = 2000  # of rows and columns
_EXACT = 1e-12  # a residual sum of squares below this share of the total is rounding error


@dataclass(frozen=True, eq=False)
class Design:
    X: Array  # the columns that vary, centred and divided by `x_scale`
    y: Array  # centred and divided by `y_scale`
    names: pd.Index
    used: np.ndarray  # (p,): which columns vary
    x_mean: Array  # (p,)
    x_scale: Array
    y_mean: float
    y_scale: float
    notes: tuple[str, ...]

    @classmethod
    def of(cls, X: Any, y: Any, standardize: bool) -> Self:
        values, response = _checked(X, y)
        names = column_names(X, values.shape[1])
        design = cls._centre(values, response, names, standardize, ())
        if design.is_improper:
            first = np.sort(
                np.unique(np.column_stack([values, response]), axis=0, return_index=True)[1]
            )
            note = (
                f"Dropped {len(values) - len(first)} duplicate rows: where the predictors can fit "
                "every row exactly, a repeated row would prove that there is no noise."
            )
            if len(first) >= max(3, len(values) / 3):  # else the fit is exact for another reason
                design = cls._centre(values[first], response[first], names, standardize, (note,))
        if design.is_improper:
            raise ValueError(
                "the predictors fit the response exactly with rows to spare, so sigma's posterior "
                "is improper; is the response, or a column computed from it, among them?"
            )
        return design

    @classmethod
    def _centre(
        cls, X: Array, y: Array, names: pd.Index, standardize: bool, notes: tuple[str, ...]
    ) -> Self:
        used = varies(X)
        if not varies(y):
            raise ValueError("the response is constant, so there is nothing to explain")
        if not used.any():
            raise ValueError("every column of X is constant")
        if not used.all():
            notes = (*notes, f"Set aside as constant, with coefficient 0: {listed(names[~used])}.")
        x_mean, y_mean = X.mean(axis=0), float(y.mean())
        X, y = (X - x_mean)[:, used], y - y_mean
        X, y = X - X.mean(axis=0), y - y.mean()  # a large offset leaves rounding that adds rank
        x_scale, y_scale = column_sd(X) if standardize else np.ones(X.shape[1]), float(column_sd(y))
        return cls(X / x_scale, y / y_scale, names, used, x_mean, x_scale, y_mean, y_scale, notes)

    @cached_property
    def _least_squares(self) -> tuple[Array, int, float]:
        """The shortest solution, the rank, and the share of the response left unexplained."""
        norms = np.linalg.norm(self.X, axis=0)
        solution, _, rank, _ = linalg.lstsq(self.X / norms, self.y, 1e-11, lapack_driver="gelsy")
        residual = self.y - self.X @ (solution / norms)
        return solution / norms, int(rank), float(residual @ residual / (self.y @ self.y))

    @property
    def is_improper(self) -> bool:
        _, rank, unexplained = self._least_squares
        return unexplained < _EXACT and rank < len(self.y) - 1

    @property
    def least_squares(self) -> Array | None:
        """In the user's units, where it is unique."""
        solution, rank, _ = self._least_squares
        return self.in_units(solution) if rank == len(solution) else None

    def in_units(self, coefficients: Array) -> Array:
        return self.widen(coefficients * (self.y_scale / self.x_scale), 0.0)

    def widen(self, values: Array, fill: float) -> Array:
        """Put back the columns that were set aside, along the last axis."""
        if self.used.all():
            return values
        wide = np.full((*values.shape[:-1], len(self.used)), fill)
        wide[..., self.used] = values
        return wide


def _checked(X: Any, y: Any) -> tuple[Array, Array]:
    values, response = matrix("X", X, "(n, p)"), checks.finite_array("y", y)
    if response.shape not in ((len(values),), (len(values), 1)):
        raise ValueError(f"y must have shape ({len(values)},) to match X, not {response.shape}")
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame):  # noqa: SIM102
        if not X.index.equals(y.index):
            raise ValueError("the rows of X and y are labelled differently; align them first")
    checks.integer("the number of rows", len(values), 3)
    checks.integer("the smaller of rows and columns", min(values.shape), 1, MAX_SMALLER_SIDE)
    return values, response.ravel()
