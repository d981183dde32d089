"""Checks that the models share."""

from typing import Any

import pandas as pd

from aibviz import checks

SCALE_RANGE = (1e-12, 1e12)


def global_scale(
    tau: Any, tau_scale: Any, default_scale: float = 1.0
) -> tuple[float | None, float]:
    """`tau` (None: learn it) and the scale of its half-Cauchy prior."""
    return (
        None if tau is None else checks.number("tau", tau, *SCALE_RANGE),
        default_scale if tau_scale is None else checks.number("tau_scale", tau_scale, *SCALE_RANGE),
    )


def column_names(data: Any, count: int) -> pd.Index:
    """The labels of a DataFrame's columns or a Series' entries; otherwise positions."""
    if isinstance(data, pd.DataFrame):
        return data.columns
    return data.index if isinstance(data, pd.Series) else pd.RangeIndex(count)
