"""From a table to one mean for each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aibviz import checks
from aibviz.data.problems.columns import complete_rows
from aibviz.data.problems.roles import MeansRoles, complete_roles
from aibviz.data.reading import counted, distinct, quoted
from aibviz.data.tables import Table


@dataclass(frozen=True, eq=False)
class MeansProblem:
    y: pd.Series | pd.DataFrame  # (p,) with se, or (replicates, p) without
    se: pd.Series | float | None
    notes: tuple[str, ...] = ()


def means_problem(
    table: Table,
    estimate: str | None = None,
    se: str | float | None = None,
    replicates: Sequence[str] = (),
    *,
    variance: str | None = None,
    statistic: str | None = None,
    log: bool = False,
) -> MeansProblem:
    """From an estimate and its standard error, or from replicates; see `MeansRoles`.

    What is not given is taken from the columns' names. Where they leave doubt, a ValueError asks.
    """
    given = MeansRoles(estimate, se, variance, statistic, log, tuple(replicates))
    roles = complete_roles(table.frame, given)
    notes = [roles.description]
    frame = complete_rows(_named(table, notes)[roles.columns], notes)
    if roles.estimate is None:
        return MeansProblem(frame.T, None, tuple(notes))
    y = frame[roles.estimate]
    if roles.log:
        y = _positive(y, "ratios").transform("log")
    if roles.statistic is not None:
        errors = _implied_errors(y, frame[roles.statistic], notes)
        return MeansProblem(y[errors.index], errors, tuple(notes))
    if roles.variance is not None:
        return MeansProblem(y, _positive(frame[roles.variance], "variances") ** 0.5, tuple(notes))
    if isinstance(roles.se, str):
        return MeansProblem(y, _positive(frame[roles.se], "standard errors"), tuple(notes))
    return MeansProblem(y, float(checks.positive_array("se", roles.se)), tuple(notes))


def _named(table: Table, notes: list[str]) -> pd.DataFrame:
    """Rows that the reader only numbered are named by a text column in which most cells differ.

    The reader takes no labels from a column with repeats, since it may be a regression's category.
    """
    frame = table.frame
    if table.options.labels is not None or not isinstance(frame.index, pd.RangeIndex):
        return frame
    variety = frame.select_dtypes(exclude="number").nunique()
    if variety.empty or 2 * variety.max() <= len(frame):
        return frame
    column = variety.idxmax()
    notes.append(f"Named the means by {quoted(column)}, and numbered any name that repeats.")
    names = [f"row {row}" if pd.isna(name) else str(name) for row, name in frame[column].items()]
    return frame.set_axis(pd.Index(distinct(names), name=column))


def _implied_errors(y: pd.Series, statistic: pd.Series, notes: list[str]) -> pd.Series:
    if len(opposed := y.index[np.sign(y) * np.sign(statistic) < 0]):
        raise ValueError(
            f"{quoted(statistic.name)} is not {quoted(y.name)} over its standard error, since "
            f"their signs differ in row {quoted(opposed[0])}; say which column gives the errors"
        )
    known = (y != 0) & (statistic != 0)
    if not known.all():
        rows = counted(int((~known).sum()), "row")
        notes.append(f"Left out {rows} in which a zero hides the standard error.")
    return y[known] / statistic[known]


def _positive(column: pd.Series, what: str) -> pd.Series:
    if len(bad := column.index[column <= 0]):
        raise ValueError(f"{what} must be positive, unlike that of row {quoted(bad[0])}")
    return column
