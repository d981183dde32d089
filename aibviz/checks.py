"""Checks of user input. Each returns the value in working form or raises a ValueError."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from aibviz.arrays import Array


def finite_array(name: str, values: Any) -> Array:
    """`values` as floats, all finite."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("complex values")
        if hasattr(values, "to_numpy"):
            values = values.to_numpy(dtype=float, na_value=np.nan)
        if isinstance(values, np.ma.MaskedArray):
            values = np.where(values.mask, np.nan, values.data)
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers ({error})") from None
    bad = ~np.isfinite(array)
    if bad.any():
        index = np.argwhere(bad)[0].tolist()
        kind = "a missing" if np.isnan(array[tuple(index)]) else "an infinite"
        raise ValueError(f"{name} has {kind} value" + (f" at index {index}" if index else ""))
    return array


def positive_array(name: str, values: Any) -> Array:
    array = finite_array(name, values)
    if (array <= 0).any():
        raise ValueError(f"{name} must be positive, not {array.min():g}")
    return array


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be {_range(low, high)}, not {float(value):g}")
    return float(value)


def integer(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """A whole number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be {_range(low, high)}, not {value}")
    return int(value)


def one_of(name: str, value: Any, choices: Any) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
    return value


def _range(low: float, high: float) -> str:
    return f"at least {low:,.10g}" if high == math.inf else f"between {low:,.10g} and {high:,.10g}"
