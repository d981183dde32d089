"""Predictions of a regression."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from aibviz.arrays import Array
from aibviz.models.inputs import listed, matrix

if TYPE_CHECKING:
    from aibviz.models.fit import Fit

_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Predictor:
    columns: pd.Index | None  # if the fit was to a DataFrame
    x_mean: Array
    y_mean: float
    rows: int

    def mean(self, X: Any, coefficients: Array) -> Array:
        return self.y_mean + self._centred(X) @ coefficients

    def interval(self, X: Any, fit: "Fit", level: float, noise: bool) -> pd.DataFrame:
        centred, beta = self._centred(X), np.concatenate(list(fit.draws["theta"]))
        # Evenly spread errors, in a fixed shuffle, stand for the intercept's and the noise.
        levels = (np.random.default_rng(0).permutation(len(beta)) + 0.5) / len(beta)
        errors = fit.draws["sigma"].ravel() * np.sqrt(noise + 1 / self.rows) * special.ndtri(levels)
        ends = [
            np.quantile(rows @ beta.T + errors, [(1 - level) / 2, (1 + level) / 2], axis=1).T
            for rows in np.array_split(centred, 1 + len(centred) // _ROWS_AT_ONCE)
        ]
        return pd.DataFrame(
            self.y_mean + np.column_stack([centred @ fit.mean, np.vstack(ends)]),
            index=X.index if isinstance(X, pd.DataFrame) else None,
            columns=["mean", "lower", "upper"],
        )

    def _centred(self, X: Any) -> Array:
        """A DataFrame's columns are matched by name, if the fit had names."""
        X = X.to_frame().T if isinstance(X, pd.Series) else X
        if not isinstance(X, pd.DataFrame):
            X = np.atleast_2d(X)
        elif self.columns is not None and not X.columns.equals(self.columns):
            if missing := [name for name in self.columns if name not in X.columns]:
                raise ValueError(f"the new rows lack the columns {listed(missing)}")
            X = X[self.columns]
        values = matrix("X", X, f"(rows, {len(self.x_mean)})")
        if values.shape[1] != len(self.x_mean):
            raise ValueError(f"X must have {len(self.x_mean)} columns, not {values.shape[1]}")
        return values - self.x_mean
