"""Read the files of Kenneth French's data library: prose, then several tables in percent."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import pandas as pd

from aibviz.arrays import Array
from aibviz.data import cells, codes, monthly, reading
from aibviz.data.grids import Grid, read_grid
from aibviz.data.reading import ReadOptions, Row, counted, distinct, find_names, listed, quoted
from aibviz.data.tables import blanked, code_values

RISK_FREE = "RF"
_DELIMITERS = ",;\t|"
_MONTH = re.compile(r"\d{6}")
_FORMATTED_MONTH = re.compile(r"(\d{3})\D?(\d{3})(?:[.,]0+)?")  # as a number: 192,607.00
# Titles are reworded between releases, so a table is known by what it is not.
_OTHER_TABLE = re.compile(
    r"^(?!.*value).*equal|number of firms|firm size|market cap|average of|sum of", re.IGNORECASE
)


class _Section(NamedTuple):
    title: str
    header: Row
    body: list[Row]


def load_french(
    portfolios_file: monthly.File,
    factors_file: monthly.File | None = None,
    *,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    factors_options: ReadOptions = ReadOptions(),  # noqa: B008
) -> pd.DataFrame:
    """Monthly value-weighted returns less the risk-free rate, then the factors, in decimals.

    Each file is a path or bytes: CSV, zipped or not, or xlsx. Without the factors there is no
    risk-free rate, and the returns are raw. Missing returns are NaN. `attrs` holds the "vintage",
    the "notes" and, if there is one, the name of the "market" column.

    options, factors_options: how to read each file, if it was edited or saved again.
    """
    notes: list[str] = []
    returns, vintage = _read(portfolios_file, options, "portfolios", notes)
    if factors_file is None:
        if RISK_FREE not in returns:
            notes.append("With no factors file these are raw returns, not excess returns.")
        return monthly.described(returns.drop(columns=RISK_FREE, errors="ignore"), vintage, notes)
    factors, factors_vintage = _read(factors_file, factors_options, "factors", notes)
    if RISK_FREE in returns:
        raise ValueError("the portfolios file holds factors; give the portfolios first")
    if RISK_FREE not in factors:
        raise ValueError(f"the factors file has no column {RISK_FREE}, the risk-free rate")
    if re.findall(_MONTH, vintage) != re.findall(_MONTH, factors_vintage):
        notes.append("The two files are of different vintages.")
        vintage = f"Portfolios: {vintage} Factors: {factors_vintage}"
    return monthly.described(excess_returns(returns, factors, notes), vintage, notes)


def excess_returns(returns: pd.DataFrame, factors: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The returns less the risk-free rate, then the other factors, in the months they share."""
    shared = returns.index.intersection(factors.index)
    spans = f"the portfolios cover {_span(returns)} and the factors {_span(factors)}"
    if shared.empty:
        raise ValueError(f"the files have no month in common: {spans}")
    if not returns.index.equals(factors.index):
        notes.append(f"Kept the {counted(len(shared), 'month')} in both files: {spans}.")
    excess = returns.loc[shared].sub(factors.loc[shared, RISK_FREE], axis=0)
    both = pd.concat([excess, factors.loc[shared].drop(columns=RISK_FREE)], axis=1)
    return both.set_axis(distinct(both.columns), axis=1)


def _span(frame: pd.DataFrame) -> str:
    return f"{frame.index[0]} to {frame.index[-1]}"


def _read(
    file: monthly.File, options: ReadOptions, kind: str, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """A file's monthly returns and its vintage. Messages and notes say which file they mean."""
    own: list[str] = []
    try:
        grid, section = _find_returns(_unzipped(monthly.content_of(file)), options)
        frame = monthly.in_calendar_order(_frame(section, grid, options, own), own)
        signed = any("%" in cell for row in section.body for cell in row.cells)
        if not signed and monthly.looks_like_percent(frame) is False:
            raise ValueError("the returns look like decimals, but the library's are in percent")
        frame = monthly.as_decimals(frame, percent=not signed)
    except ValueError as error:
        raise ValueError(f"in the {kind} file, {error}") from None
    notes += [f"{kind.capitalize()} file: {note}" for note in own]
    first = grid.rows[0]
    stated = first is not section.header and _text(first) != section.title
    return frame, _text(first) if stated or "CRSP" in _text(first) else "Vintage not stated."


def _unzipped(content: bytes) -> bytes:
    """The one CSV file in an archive. Anything else, a workbook included, is left as it is."""
    if not content.startswith(b"PK") or len(content) > reading.MAX_BYTES:
        return content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "[Content_Types].xml" in archive.namelist():
                return content
            names = [
                name
                for name in archive.namelist()
                if name.lower().endswith(".csv") and not name.startswith("__MACOSX")
            ]
            if len(names) != 1:
                raise ValueError(f"the archive holds {counted(len(names), 'CSV file')}, not one")
            with archive.open(names[0]) as member:
                return member.read(reading.MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"the archive cannot be unpacked ({error})") from None


def _find_returns(content: bytes, options: ReadOptions) -> tuple[Grid, _Section]:
    # Prose would mislead a guess at the delimiter; only the right one sets the months apart.
    faults = []
    delimiters = options.delimiter or _DELIMITERS
    for delimiter in delimiters:
        try:
            grid = read_grid(content, replace(options, delimiter=delimiter))
        except ValueError as error:
            faults.append(error)
            continue
        for section in _monthly_sections([_with_plain_month(row) for row in grid.rows]):
            if _is_wanted(section, options.header_line):
                return grid, section
        if grid.delimiter is None:
            break
    if len(faults) == len(delimiters):
        raise faults[0]
    if options.header_line is not None:
        raise ValueError(f"line {options.header_line} is not the header of a monthly table")
    raise ValueError(
        "there is no table of monthly value-weighted returns, with months such as 192607; "
        "take the library's monthly CSV file"
    )


def _is_wanted(section: _Section, header_line: int | None) -> bool:
    if header_line is None:
        return not _OTHER_TABLE.search(section.title)
    return section.header.line == header_line


def _with_plain_month(row: Row) -> Row:
    match = _FORMATTED_MONTH.fullmatch(row.cells[0])
    return Row(row.line, (match[1] + match[2], *row.cells[1:])) if match else row


def _monthly_sections(rows: list[Row]) -> Iterator[_Section]:
    """Each run of months, with the header and the title above it."""
    runs = [list(run) for _, run in groupby(rows, _is_data)]
    for above, body in pairwise(runs):
        if _is_data(body[0]) and any(_MONTH.fullmatch(row.cells[0]) for row in body):
            yield _Section(_text(above[-2]) if len(above) > 1 else "", above[-1], body)


def _is_data(row: Row) -> bool:
    """A row with a damaged month counts too, so that it cannot silently end its table."""
    if row.cells[0].isdecimal():
        return True
    values = [cell for cell in row.cells[1:4] if cell]
    # With no month it is the header, unless its cells have decimals as returns do.
    could_be = row.cells[0] or all("." in cell or "," in cell for cell in values)
    return bool(could_be and values) and None not in map(cells.any_number, values)


def _text(row: Row) -> str:
    return ", ".join(filter(None, row.cells))


def _frame(section: _Section, grid: Grid, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    names = [" ".join(name.split()) for name in section.header.cells[1:]]
    names = [RISK_FREE if name.upper() == RISK_FREE else name for name in names]
    while names and not names[-1]:  # a spreadsheet pads every row to the widest
        names.pop()
    if not names or not all(names):
        raise ValueError(f"line {section.header.line} should name every column of returns")
    for line, row in section.body:
        if len(row) <= len(names) or any(row[len(names) + 1 :]):
            raise ValueError(
                f"line {line} has {counted(len(row) - 1, 'return')} under "
                f"{counted(len(names), 'name')}; is the file cut short or edited?"
            )
    lines = [row.line for row in section.body]
    grid.require_values(lines)
    labels, *columns = zip(*(row.cells[: len(names) + 1] for row in section.body), strict=True)
    months = monthly.find_months(labels)
    if months is None:
        raise ValueError(f"{quoted(labels[0])} on line {lines[0]} is not a month such as 192607")
    named = dict(zip(distinct(names), columns, strict=True))
    if text := find_names(options.text_columns, named):
        notes.append(f"Left out the text in {listed(text)}.")
    return pd.DataFrame(_numbers(named, text, lines, grid, options), index=months)


def _numbers(
    columns: Mapping[str, Sequence[str]],
    text: list[str],
    lines: list[int],
    grid: Grid,
    options: ReadOptions,
) -> dict[str, Array]:
    missing = codes.by_column(map(str, options.missing_codes or ()), list(columns))
    kept = {name: blanked(it, missing[name]) for name, it in columns.items() if name not in text}
    if not kept:
        raise ValueError("every column is named as text")
    decimal = options.decimal or cells.find_decimal(kept.values(), lines, grid.delimiter)
    return {
        name: cells.checked_numbers(
            name, column, lines, decimal, [*monthly.MISSING_CODES, *code_values(missing[name])]
        )
        for name, column in kept.items()
    }
