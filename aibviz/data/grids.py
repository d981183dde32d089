"""From the bytes of a text file or a workbook to rows of cells, each with its line."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from bs4.dammit import UnicodeDammit

from aibviz.data import reading
from aibviz.data.reading import DELIMITERS, ReadOptions, Row, find_names, listed, quoted

_SAMPLE_LINES = 200
_DECLARATION = re.compile(r"sep=(.)[\r\n]")  # Excel's way to name the delimiter
_COMMA_NUMBER = re.compile(r"[-+−]?[\d.]+(,\d+)?([eE][-+]?\d+)?|[^,]*")

RawRow = tuple[int, list[str]]  # the line, and its cells as they were written


@dataclass(frozen=True)
class Grid:
    rows: list[Row]  # without the empty ones
    source: str  # such as "comma-separated text (utf-8)"
    delimiter: str | None = None  # None in a workbook
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_grid(content: bytes, options: ReadOptions) -> Grid:
    if len(content) > reading.MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of {reading.MAX_BYTES / 1e6:g} MB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old or password-protected workbook; save it as xlsx or CSV")
    read = _read_workbook if content.startswith(b"PK\x03\x04") else _read_text
    grid = read(content, options)
    if not grid.rows:
        raise ValueError("the table is empty")
    return grid


def _collect(rows: Iterable[RawRow]) -> list[Row]:
    """The rows that hold something, checked against the limits as they come."""
    kept: list[Row] = []
    size = 0
    for line, cells in rows:
        size += len(cells) or 1
        reading.require_size(len(kept), len(cells), size)
        if any(stripped := tuple(map(str.strip, cells))):
            kept.append(Row(line, stripped))
    return kept


def _read_text(content: bytes, options: ReadOptions) -> Grid:
    decoded = UnicodeDammit(content, user_encodings=[options.encoding or "utf-8", "windows-1252"])
    text, delimiter = (decoded.unicode_markup or "").rstrip("\x1a"), options.delimiter
    if "\0" in text:
        raise ValueError(
            "the file holds null characters, so it is not an xlsx workbook or plain text; set the "
            "encoding (utf-16, perhaps), or save it as CSV in UTF-8"
        )
    if declared := _DECLARATION.match(text):
        text, delimiter = text[declared.end(1) :], delimiter or declared[1]
    delimiter = delimiter or _find_delimiter(text, options.header_line or 1)
    rows = _collect(_split(_lines(text), delimiter))
    name = next((k for k, v in DELIMITERS.items() if v == delimiter), repr(delimiter))
    kind = f"{name}-separated text" if any(len(row.cells) > 1 for row in rows) else "text"
    return Grid(rows, f"{kind} ({decoded.original_encoding})", delimiter)


def _lines(text: str) -> Iterator[str]:
    # A StringIO would take four bytes a character.
    packed = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(packed, "utf-8", "surrogatepass")


def _split(lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[RawRow]:
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(
                f"line {line} cannot be split into cells ({error}); check its quotation marks "
                "and the delimiter"
            ) from None


def _find_delimiter(text: str, first_line: int) -> str:
    """The delimiter that gives the most lines one and the same number of cells."""
    filled = filter(str.strip, itertools.islice(_lines(text), first_line - 1, None))
    lines = [line[:1_000_000] for line in itertools.islice(filled, _SAMPLE_LINES)]
    if sum(map(len, lines)) > 2_000_000:
        lines = lines[:20]

    def agreement(delimiter: str) -> int:
        widths = Counter(len(cells) for _, cells in _split(lines, delimiter, strict=False))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        return most if 2 * most >= widths.total() else 0

    # A lone name above lines such as 1,5 is one column with decimal commas.
    alone = bool(lines) and "," not in lines[0]
    alone = alone and all(_COMMA_NUMBER.fullmatch(line.strip()) for line in lines)
    scores = {mark: agreement(mark) for mark in DELIMITERS.values() if mark != " "}
    if alone:
        del scores[","]
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    return " " if agreement(" ") else "\t"


def _read_workbook(content: bytes, options: ReadOptions) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > reading.MAX_UNPACKED_BYTES:
                limit = f"{reading.MAX_UNPACKED_BYTES / 1e6:g} MB"
                raise ValueError(f"the workbook unpacks to more than the limit of {limit}")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            with closing(book):
                return _read_sheets(book, options)
    except ValueError:
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser, ...
        raise ValueError(f"the file is not a readable xlsx workbook ({error})") from None


def _read_sheets(book: Any, options: ReadOptions) -> Grid:
    """The sheet asked for, or the first visible one that has the shape of a table."""
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    names = tuple(sheet.title for sheet in sheets)
    choices = names if options.sheet is None else find_names([options.sheet], names, "sheet")
    found = {}
    for name in choices:
        rows = found[name] = _collect(_sheet_rows(book[name], options.decimal or "."))
        if len(rows) > 2 and sum(map(_has_number, rows)) > len(rows) / 2:
            break
    else:
        name = max(found, key=lambda name: len(found[name]))
    width = max((len(row.cells) for row in found[name]), default=0)
    reading.require_size(len(found[name]) - 1, width, width * len(found[name]))
    rows = [Row(line, cells + ("",) * (width - len(cells))) for line, cells in found[name]]
    others = [other for other in choices if other != name]
    notes = (f"Read sheet {quoted(name)}, not {listed(others)}.",) if others else ()
    return Grid(rows, f"sheet {quoted(name)} of a workbook", None, names, notes)


def _has_number(row: Row) -> bool:
    return any(re.fullmatch(r"-?[\d.,]+(e[-+]\d+)?", cell) for cell in row.cells)


def _sheet_rows(sheet: Any, decimal: str) -> Iterator[RawRow]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_cell_text(value, decimal) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def _cell_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
