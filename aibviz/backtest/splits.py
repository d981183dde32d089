"""The walk-forward calendar: which months train each portfolio, and which months hold it."""

import re
from dataclasses import dataclass

import pandas as pd

from aibviz import checks

Month = str | pd.Period

WINDOW, HOLD = 120, 12
PUBLISHED = (pd.Period("1973-08", "M"), pd.Period("2007-07", "M"))
LONGEST = 12_000  # months


@dataclass(frozen=True)
class Split:
    """Train from `since` to the month before `date`, and hold from `date` to `until`."""

    since: pd.Period
    date: pd.Period
    until: pd.Period


def month(name: str, value: Month) -> pd.Period:
    if not re.fullmatch(r"[1-9]\d{3}-(0[1-9]|1[0-2])", str(value)):
        raise ValueError(f"{name} must be a month such as 1973-08, not {value!r}")
    return pd.Period(str(value), "M")


def period(
    earliest: pd.Period, latest: pd.Period, start: Month | None, end: Month | None
) -> tuple[pd.Period, pd.Period]:
    """With neither date, the dissertation's if they fit. Otherwise a missing one is the limit."""
    if start is None and end is None and earliest <= PUBLISHED[0] and PUBLISHED[1] <= latest:
        return PUBLISHED
    first = earliest if start is None else month("start", start)
    last = latest if end is None else month("end", end)
    if first < earliest:
        raise ValueError(f"start cannot be {first}: the earliest possible is {earliest}")
    if max(first, last) > latest:
        raise ValueError(f"the period cannot reach {max(first, last)}: the returns end in {latest}")
    if last < first:
        raise ValueError(f"the period ends in {last}, before it starts in {first}")
    return first, last


def walk(
    first: Month,
    last: Month,
    window: int = WINDOW,
    hold: int = HOLD,
    start: Month | None = None,
    end: Month | None = None,
) -> list[Split]:
    """The splits of data that run from `first` to `last`. The final one may be cut short."""
    first, last = month("first", first), month("last", last)
    window, hold = checks.integer("window", window, 3, LONGEST), checks.integer("hold", hold, 1)
    if first + window > last:
        raise ValueError(
            f"a window of {window} months leaves none to test: the returns cover {first} to {last}"
        )
    start, end = period(first + window, last, start, end)
    dates = pd.period_range(start, end, freq="M")[::hold]
    return [Split(date - window, date, min(date + min(hold, LONGEST) - 1, end)) for date in dates]
