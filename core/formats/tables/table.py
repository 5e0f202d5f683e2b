"""Columns of numbers from CSV, as loggers, spreadsheets and people write it."""

import csv
import io
import math
import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...diagnostics import name_ids
from ...errors import TrackwrightError
from ..files import encoding_of
from ..limits import MOST_NAMED, limit
from .cells import Numbers, is_degrees, is_number, seconds_of, signed
from .header import Column, Form, Places, find_columns, rest_of_header, with_units

_DELIMITERS = "\t;,| "  # Of two that find as many numbers, the earlier wins.
_HEAD_ROWS = 200
_LONGEST_LINE = 1_000_000
_LATEST = 1e19  # Nanoseconds since 1970.
_SPREADSHEET_ERROR = re.compile(r"#{3,}|#[^\W\d][\w/]*[!?]?")

_Row = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class Table:
    """The columns that were found, in metres, seconds and degrees."""

    columns: dict[str, Floats]
    rows: Ints
    """Each value's line in the file."""
    unread: list[str]
    """The names of the other columns."""
    titles: dict[str, str]
    """What the file calls each column."""
    labels: dict[str, list[str]]
    """What the numbers in each column of labels stand for."""

    def only(self, kept: Bools) -> "Table":
        columns = {name: values[kept] for name, values in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[kept])


@dataclass(frozen=True, slots=True)
class _Layout:
    form: Form
    places: Places
    first_line: int
    names: list[str]
    """Of every column. Without a header they are empty."""


def read_table(
    data: bytes,
    columns: Mapping[str, Column],
    orders: Sequence[Sequence[str]],
    most_rows: int,
    others: Sequence[Form] = (),
) -> Table:
    """`orders` are the columns of a file with no header. The first holds the required ones.

    A header that lacks those is read as the first of the `others` that it fits.
    """
    return _read(data, *_survey(data, columns, orders, others), most_rows)


def read_form(data: bytes, forms: Sequence[Form], most_rows: int) -> Table | None:
    """As the first of the forms that its header fits, if any does."""
    delimiter, head = _head(data)
    layout = _named(head, forms)
    return _read(data, delimiter, layout, most_rows) if layout else None


def left_out(rows: Ints, why: str) -> list[str]:
    """A note that names the first few rows, if there are any."""
    if not len(rows):
        return []
    verb = "were" if len(rows) > 1 else "was"
    return [f"{name_ids('Row', rows.tolist(), MOST_NAMED)} {verb} left out {why}."]


def _read(data: bytes, delimiter: str, layout: _Layout, most_rows: int) -> Table:
    count = len(layout.names)
    numbers = Numbers(delimiter)
    kinds = {name: layout.form.columns[name] for name in layout.places}
    labels: dict[str, dict[str, int]] = {name: {} for name in kinds if not kinds[name].units}
    found = {name: array("d") for name in kinds}
    readers = [
        (index, found[name].append, _reader(name, kinds[name], unit, numbers, labels))
        for name, (index, unit) in layout.places.items()
    ]
    lines = array("q")
    for line, cells in _rows(_lines(data), delimiter):
        if line < layout.first_line or _is_comment(cells):
            continue
        if any(cells[count:]):
            raise TrackwrightError(f"row {line} has more than the {count} columns expected")
        for index, append, read in readers:
            append(read(cells[index] if index < len(cells) else "", line))
        lines.append(line)
        limit(len(lines), most_rows, "rows")
    numbers.refuse_ambiguity()
    if not lines:
        raise TrackwrightError("it has no rows of numbers")
    used = {index for index, _ in layout.places.values()}
    return Table(
        {name: np.array(values) for name, values in found.items()},
        np.array(lines, dtype=np.int64),
        [name for index, name in enumerate(layout.names) if index not in used],
        {name: layout.names[index][:40] for name, (index, _) in layout.places.items()},
        {name: list(seen) for name, seen in labels.items()},
    )


def _reader(
    name: str, column: Column, unit: float, numbers: Numbers, labels: dict[str, dict[str, int]]
) -> Callable[[str, int], float]:
    """What turns the column's cell, in a line, into its value."""
    if (seen := labels.get(name)) is not None:
        return lambda cell, _: seen.setdefault(cell, len(seen))
    if not (column.gaps or column.clock or column.compass):
        return lambda cell, line: numbers.read(cell, line, name) * unit

    def read(cell: str, line: int) -> float:
        if column.gaps and cell.lower() in ("", "nan"):
            return math.nan
        if column.clock:
            try:
                if ":" in cell:
                    return seconds_of(cell, line)
                return numbers.read(cell, line, name, _LATEST) * unit
            except TrackwrightError:
                if column.gaps:
                    return math.nan
                raise
        if column.compass:
            cell = signed(cell, line, name, column.compass)
        return numbers.read(cell, line, name) * unit

    return read


def read_columns(
    data: bytes,
    columns: Mapping[str, Column],
    orders: Sequence[Sequence[str]],
    others: Sequence[Form] = (),
) -> set[str]:
    """Which of the columns `read_table` would find. It needs only the start of the file."""
    return set(_survey(data, columns, orders, others)[1].places)


def _survey(
    data: bytes,
    columns: Mapping[str, Column],
    orders: Sequence[Sequence[str]],
    others: Sequence[Form],
) -> tuple[str, _Layout]:
    delimiter, head = _head(data)
    forms = [Form(columns, tuple(orders[0])), *others]
    return delimiter, _named(head, forms) or _bare(head, forms, orders)


def _head(data: bytes) -> tuple[str, list[_Row]]:
    """The delimiter, and the first rows."""
    head = list(islice(_lines(data), _HEAD_ROWS))
    if any("\0" in line for line in head):
        raise TrackwrightError("it is not CSV text")
    delimiter = max(_DELIMITERS, key=lambda each: _count_numbers(head, each))
    return delimiter, list(_rows(iter(head), delimiter))


def _lines(data: bytes) -> Iterator[str]:
    # Titles in a legacy code page lose their accents, and the numbers lose nothing.
    stream = io.TextIOWrapper(io.BytesIO(data), encoding_of(data), "replace")
    while line := stream.readline(_LONGEST_LINE + 1):
        limit(len(line), _LONGEST_LINE, "characters in a row")
        yield line


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[_Row]:
    """The rows that are not blank, with their line numbers."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 0
    try:
        for row in reader:
            first, line = line + 1, reader.line_num
            if line > first and _count_numbers("".join(row).splitlines()[1:], delimiter) > 1:
                raise TrackwrightError(f"a quote in row {first} is not closed")
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
    except csv.Error:
        raise TrackwrightError(f"row {reader.line_num} is not valid CSV") from None


def _is_comment(cells: list[str]) -> bool:
    """A row of numbers that starts with the likes of #N/A is broken data, and no comment."""
    return cells[0].startswith("#") and not (
        _SPREADSHEET_ERROR.fullmatch(cells[0]) and any(map(is_number, cells))
    )


def _count_numbers(head: list[str], delimiter: str) -> int:
    rows = (line.split(delimiter, 100) for line in head if delimiter in line)
    bare = (cell.strip().strip('"') for cells in rows for cell in cells)
    return sum(is_number(cell) or is_degrees(cell) for cell in bare)


def _named(head: list[_Row], forms: Sequence[Form]) -> _Layout | None:
    """By the first form that a row fits. A fault in one form counts only if no other fits."""
    faults = []
    for form in forms:
        try:
            for i, (line, cells) in enumerate(head):
                if all(map(is_number, cells)):
                    continue
                places = find_columns(line, cells, form)
                if all(name in places for name in form.required):
                    return _under(head[i:], places, form)
        except TrackwrightError as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return None


def _under(head: list[_Row], places: Places, form: Form) -> _Layout:
    """`head` begins with the names. Only right under them may a comment be the row of units."""
    names = head[0][1]
    rows = [
        (line, cells)
        for i, (line, cells) in enumerate(head)
        if not (i and _is_comment(cells)) or (i == 1 and with_units(cells, places, form))
    ]
    sized, count = rest_of_header(names, [cells for _, cells in rows[1:]], places, form)
    return _Layout(form, sized, rows[count][0] + 1, names)


def _bare(head: list[_Row], forms: Sequence[Form], orders: Sequence[Sequence[str]]) -> _Layout:
    advice = f"name the columns {', '.join(orders[0])} in a header row"
    above: _Row | None = None
    for line, cells in head:
        while not cells[-1]:
            cells.pop()
        if _is_comment(cells) or sum(map(is_number, cells)) < max(2, len(cells) / 2):
            above = line, cells
            continue
        # A line of prose above the numbers is a title, and a word to each column is a header.
        if above and len(above[1]) == len(cells):
            raise _lacking(above, forms)
        for form in forms:
            if form.opening and re.fullmatch(form.opening, cells[0], re.IGNORECASE):
                places = {name: (i, 1.0) for i, name in enumerate(form.required)}
                return _Layout(form, places, line, [""] * len(cells))
        for order in orders:
            if len(order) == len(cells):
                places = {name: (i, 1.0) for i, name in enumerate(order)}
                return _Layout(forms[0], places, line, [""] * len(cells))
        raise TrackwrightError(f"row {line} has {len(cells)} columns and no header; {advice}")
    # Rows with too few numbers to count as data, such as latitudes with no longitudes.
    if any(is_number(cell) or is_degrees(cell) for _, cells in head for cell in cells):
        for row in head:
            if any(_known(row, form) for form in forms):
                raise _lacking(row, forms)
    raise TrackwrightError("it has no rows of numbers")


def _known(header: _Row, form: Form) -> set[str]:
    """Which of the form's required columns the row names."""
    return find_columns(*header, form).keys() & form.required


def _lacking(header: _Row, forms: Sequence[Form]) -> TrackwrightError:
    """Says what is missing from the form that the header has most of."""
    form = max(forms, key=lambda each: len(_known(header, each)))
    missing = " or ".join(name for name in form.required if name not in _known(header, form))
    return TrackwrightError(
        f"row {header[0]} names no {missing} column; "
        f"name the columns {', '.join(form.required)} in a header row"
    )
