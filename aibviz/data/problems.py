"""From a table to the inputs of a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aibviz import checks
from aibviz.data.cells import number
from aibviz.data.reading import MAX_CELLS, counted, distinct, find_names, listed, quoted
from aibviz.data.tables import Table

MAX_LEVELS = 100  # of a text column that becomes indicators
_SE_NAMES = {"se", "sem", "stderr", "stderror", "standarderror"}

Levels = Mapping[str, tuple[str, ...] | None]  # by column: its categories, or None for numbers


@dataclass(frozen=True, eq=False)
class RegressionProblem:
    X: pd.DataFrame
    y: pd.Series
    notes: tuple[str, ...] = ()
    levels: Levels | None = None  # None: every column of X is a column of the table

    def encode(self, table: Table) -> pd.DataFrame:
        """Another table's rows with the columns of X. A gap or a new category is refused."""
        levels = self.levels or dict.fromkeys(self.X.columns)
        frame = table.frame
        if frame.index.name not in frame:  # a few new rows can make any column look like labels
            labels = frame.index.astype(str)
            values = labels.astype(float) if labels.str.isdecimal().all() else labels
            frame = frame.assign(**{str(labels.name): values})
        frame = frame[find_names(levels, frame.columns)].set_axis(list(levels), axis=1)
        if len(gaps := np.argwhere(frame.isna())):
            row, column = frame.index[gaps[0, 0]], frame.columns[gaps[0, 1]]
            raise ValueError(f"row {quoted(row)} has no value for {quoted(column)}")
        for name, known in levels.items():
            if known is None:
                _require_numbers(frame, [name])
            elif new := sorted(set(frame[name].map(_category)) - set(known)):
                raise ValueError(
                    f"{quoted(name)} has {listed(new)}, but the fit knows only {listed(known)}"
                )
        return _with_indicators(frame, levels)


@dataclass(frozen=True, eq=False)
class MeansProblem:
    y: pd.Series | pd.DataFrame  # (p,) with se, or (replicates, p) without
    se: pd.Series | float | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class MatrixProblem:
    Y: pd.DataFrame
    notes: tuple[str, ...] = ()


def regression_problem(table: Table, response: str, drop: Sequence[str] = ()) -> RegressionProblem:
    """Regress one column on all the others but `drop`."""
    frame, notes = table.frame, list[str]()
    [response] = _number_columns(frame, [response])
    label = str(frame.index.name)
    unused = {response, *find_names(drop, dict.fromkeys([*frame.columns, label]))}
    text = [name for name in frame.select_dtypes(exclude="number").columns if name not in unused]
    if names := [name for name in text if _is_free_text(frame[name])]:
        notes.append(
            f"Left out {listed(names)}: text too varied or too often empty to be categories."
        )
    unused.update(names)
    predictors = [name for name in frame.columns if name not in unused]
    frame = _complete_rows(frame[[*predictors, response]], notes)
    categories = {name: tuple(sorted(set(frame[name]))) for name in text if name not in unused}
    if constant := [name for name, known in categories.items() if len(known) == 1]:
        notes.append(f"Left out {listed(constant)}: the same text in every row.")
    levels = {name: categories.get(name) for name in predictors if name not in constant}
    if not levels:
        raise ValueError(f"no column is left to predict {quoted(response)} from")
    if baselines := [f"{name}={known[0]}" for name, known in levels.items() if known]:
        notes.append(f"Made indicators of the text columns, against {listed(baselines, 20)}.")
    for name, known in categories.items():
        if len({level.casefold() for level in known}) < len(known):
            notes.append(f"In {quoted(name)}, some categories differ only in letter case.")
    X = _with_indicators(frame, levels)
    return RegressionProblem(X, frame[response].astype(float), tuple(notes), levels)


def means_problem(
    table: Table,
    estimate: str | None = None,
    se: str | float | None = None,
    replicates: Sequence[str] = (),
) -> MeansProblem:
    """One mean for each row: from an estimate and its standard error, or from replicates.

    se: a column's name, or one number for all rows. By default, a column named like "se".
    With no standard error and no estimate, every column of numbers is a replicate.
    """
    frame, notes = table.frame, list[str]()
    available = _number_columns(frame, ())
    if replicates and (estimate is not None or se is not None):
        raise ValueError("give either replicates, or an estimate and its standard error")
    if se is None and not replicates:
        se = next(
            (n for n in available if "".join(filter(str.isalpha, n.lower())) in _SE_NAMES), None
        )
        if se is not None:
            notes.append(f"Took {quoted(se)} as the standard errors.")
    if se is None:
        names = _number_columns(frame, replicates)
        if estimate is not None or len(names) < 2:
            raise ValueError(
                "one column of estimates needs a standard error: give se as a column or a number "
                "(1 for z-scores), or give two or more replicates"
            )
        if not replicates:
            notes.append(f"Took {listed(names)} as replicates of each row's mean.")
        return MeansProblem(_complete_rows(frame[names], notes).T, None, tuple(notes))

    if isinstance(se, str) and se not in frame and (value := number(se, ".")) is not None:
        se = value
    errors = _number_columns(frame, [se]) if isinstance(se, str) else []
    if estimate is None:
        others = [name for name in available if name not in errors]
        if len(others) != 1:
            raise ValueError(
                f"say which column is the estimate; those of numbers are {listed(available)}"
            )
        estimate = others[0]
        notes.append(f"Took {quoted(estimate)} as the estimates.")
    [estimate] = _number_columns(frame, [estimate])
    if estimate in errors:
        raise ValueError(f"{quoted(estimate)} cannot be both the estimate and its standard error")
    frame = _complete_rows(frame[[estimate, *errors]], notes)
    if not errors:
        return MeansProblem(frame[estimate], float(checks.positive_array("se", se)), tuple(notes))
    if len(bad := frame.index[frame[errors[0]] <= 0]):
        raise ValueError(f"standard errors must be positive, unlike that of row {quoted(bad[0])}")
    return MeansProblem(frame[estimate], frame[errors[0]], tuple(notes))


def matrix_problem(table: Table, columns: Sequence[str] = ()) -> MatrixProblem:
    """Rows as observations of several variables: by default, all the columns of numbers."""
    frame, notes = table.frame, list[str]()
    names = _number_columns(frame, columns)
    if not columns and len(text := frame.columns.difference(names, sort=False)):
        notes.append(f"Left out the text in {listed(text)}.")
    return MatrixProblem(_complete_rows(frame[names], notes), tuple(notes))


def _number_columns(frame: pd.DataFrame, wanted: Sequence[str]) -> list[str]:
    """The wanted columns as the table spells them or, if none is named, all those of numbers."""
    if not wanted:
        if names := list(frame.select_dtypes("number").columns):
            return names
        raise ValueError("the table has no column of numbers; check the delimiter and header line")
    label = str(frame.index.name)
    names = find_names(wanted, dict.fromkeys([*frame.columns, label]))
    if label in names and label not in frame:
        raise ValueError(
            f"{quoted(label)} was read as row labels; set the labels to none to use it"
        )
    _require_numbers(frame, names)
    return names


def _require_numbers(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if not pd.api.types.is_numeric_dtype(frame[name]):
            words = listed(frame[name].dropna().unique(), 3)
            raise ValueError(f"{quoted(name)} must hold numbers, not text such as {words}")


def _is_free_text(column: pd.Series) -> bool:
    """Names, dates and remarks: indicators would pick out single rows, or gaps cost most rows."""
    levels, filled = column.nunique(), column.count()
    return levels > MAX_LEVELS or (levels > 5 and 2 * levels > filled) or 2 * filled < len(column)


def _complete_rows(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    missing = frame.isna()
    gaps = missing.any(axis=1)
    if gaps.any():
        counts = missing.sum().sort_values(ascending=False, kind="stable")
        where = listed(counts.index[counts > 0])
        if gaps.all():
            raise ValueError(f"every row has a missing value; leave out some of {where}")
        notes.append(
            f"Left out {gaps.sum():,} of {len(frame):,} rows for missing values in {where}."
        )
    return frame[~gaps]


def _category(value: object) -> str:
    """A category such as 2 or 3+ is read as a number where only the 2 occurs."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _with_indicators(frame: pd.DataFrame, levels: Levels) -> pd.DataFrame:
    """Numbers as they are, and a 0/1 column for each category but the first."""
    width = sum(len(known) - 1 if known else 1 for known in levels.values())
    if width * len(frame) > 4 * MAX_CELLS:
        raise ValueError(
            f"with indicators there are {counted(width, 'predictor')}, which passes the limit of "
            f"{4 * MAX_CELLS:,} cells; leave out some text columns"
        )
    names, columns = [], []
    for name, known in levels.items():
        if known is None:
            names.append(name)
            columns.append(frame[name].to_numpy(dtype=float))
        else:
            words = frame[name].map(_category).to_numpy()
            names += [f"{name}={level}" for level in known[1:]]
            columns += [words == level for level in known[1:]]
    return pd.DataFrame(np.column_stack(columns), frame.index, distinct(names), dtype=float)
