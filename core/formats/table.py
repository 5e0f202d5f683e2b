"""Columns of numbers from CSV, as loggers, spreadsheets and people write it."""

import csv
import io
import math
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Floats, Ints
from ..errors import TrackwrightError
from .files import encoding_of
from .limits import limit

LENGTHS: Mapping[str, float] = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **{"mm": 0.001, "cm": 0.01, "km": 1000.0, "in": 0.0254, "yd": 0.9144},
}
TIMES: Mapping[str, float] = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **{"us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60.0},
}

_DELIMITERS = "\t;,| "  # Of two that find as many numbers, the earlier wins.
_HEAD_ROWS = 200
_LONGEST_LINE = 1_000_000
_LARGEST = 1e15
_FILLERS = {
    *("pos", "position", "coord", "coordinate", "world", "centre", "center", "ref"),
    *("tr", "track", "road", "to", "the", "of"),
}
_SPREADSHEET_ERROR = re.compile(r"#{3,}|#[^\W\d][\w/]*[!?]?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")

_Row = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Column:
    """A column's spellings, in lower case with their words sorted, and the units it may have."""

    spellings: tuple[str, ...]
    units: Mapping[str, float] | None
    """None for a label, such as a car's name, whose values are numbered as they appear."""


@dataclass(frozen=True, eq=False)
class Table:
    """The columns that were found, in metres and seconds."""

    columns: dict[str, Floats]
    rows: Ints
    """Each value's line in the file."""
    unread: list[str]
    """The names of the other columns."""


@dataclass(frozen=True, slots=True)
class _Layout:
    places: dict[str, tuple[int, float]]
    """Each column's index, and the size of its unit."""
    first_line: int
    names: list[str]
    """Of every column. Without a header they are empty."""


def read_table(
    data: bytes,
    columns: Mapping[str, Column],
    orders: Sequence[Sequence[str]],
    most_rows: int,
) -> Table:
    """`orders` are the columns of a file with no header. The first holds the required ones."""
    delimiter, layout = _survey(data, columns, orders)
    count = len(layout.names)
    numbers = _Numbers(delimiter)
    labels: dict[str, int] = {}
    found = {name: array("d") for name in layout.places}
    lines = array("q")
    for line, cells in _rows(_lines(data), delimiter):
        if line < layout.first_line or _is_comment(cells):
            continue
        if any(cells[count:]):
            raise TrackwrightError(f"row {line} has more than the {count} columns expected")
        for name, (index, _) in layout.places.items():
            cell = cells[index] if index < len(cells) else ""
            if columns[name].units is None:
                found[name].append(labels.setdefault(cell, len(labels)))
            else:
                found[name].append(numbers.read(cell, line, name))
        lines.append(line)
        limit(len(lines), most_rows, "rows")
    numbers.refuse_ambiguity()
    if not lines:
        raise TrackwrightError("it has no rows of numbers")
    scaled = {name: np.array(found[name]) * unit for name, (_, unit) in layout.places.items()}
    read = {index for index, _ in layout.places.values()}
    unread = [name for index, name in enumerate(layout.names) if index not in read]
    return Table(scaled, np.array(lines, dtype=np.int64), unread)


def read_columns(
    data: bytes, columns: Mapping[str, Column], orders: Sequence[Sequence[str]]
) -> set[str]:
    """Which of the columns `read_table` would find. It needs only the start of the file."""
    return set(_survey(data, columns, orders)[1].places)


def _survey(
    data: bytes, columns: Mapping[str, Column], orders: Sequence[Sequence[str]]
) -> tuple[str, _Layout]:
    head = list(islice(_lines(data), _HEAD_ROWS))
    if any("\0" in line for line in head):
        raise TrackwrightError("it is not CSV text")
    delimiter = max(_DELIMITERS, key=lambda each: _count_numbers(head, each))
    return delimiter, _layout(list(_rows(iter(head), delimiter)), columns, orders)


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


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return bool(_GROUPED.fullmatch(cell))
    return True


def _is_comment(cells: list[str]) -> bool:
    """A row of numbers that starts with the likes of #N/A is broken data, and no comment."""
    return cells[0].startswith("#") and not (
        _SPREADSHEET_ERROR.fullmatch(cells[0]) and any(map(_is_number, cells))
    )


def _count_numbers(head: list[str], delimiter: str) -> int:
    rows = (line.split(delimiter, 100) for line in head if delimiter in line)
    return sum(_is_number(cell.strip().strip('"')) for cells in rows for cell in cells)


def _layout(
    head: list[_Row], columns: Mapping[str, Column], orders: Sequence[Sequence[str]]
) -> _Layout:
    required = orders[0]
    advice = f"name the columns {', '.join(required)} in a header row"
    above: _Row | None = None
    for i, (line, cells) in enumerate(head):
        places = _header(line, cells, columns)
        if all(name in places for name in required):
            below = head[i + 1] if i + 1 < len(head) else (line, [])
            if units := _unit_row(below[1], places, columns):
                return _Layout(units, below[0] + 1, cells)
            return _Layout(places, line + 1, cells)
    for line, cells in head:
        while not cells[-1]:
            cells.pop()
        if _is_comment(cells) or sum(map(_is_number, cells)) < max(2, len(cells) / 2):
            above = line, cells
            continue
        # A line of prose above the numbers is a title, and a word to each column is a header.
        if above and len(above[1]) == len(cells):
            known = _header(*above, columns)
            missing = " or ".join(name for name in required if name not in known)
            raise TrackwrightError(f"row {above[0]} names no {missing} column; {advice}")
        for order in orders:
            if len(order) == len(cells):
                places = {name: (i, 1.0) for i, name in enumerate(order)}
                return _Layout(places, line, [""] * len(cells))
        raise TrackwrightError(f"row {line} has {len(cells)} columns and no header; {advice}")
    raise TrackwrightError("it has no rows of numbers")


def _header(
    line: int, cells: list[str], columns: Mapping[str, Column]
) -> dict[str, tuple[int, float]]:
    places: dict[str, tuple[int, float]] = {}
    for index, cell in enumerate(cells):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:80]).casefold()
        title, _, bracket = spaced.replace("[", "(").partition("(")
        words = [word for word in re.findall(r"[^\W_]+", title) if word not in _FILLERS]
        readings = [(words, bracket.strip(")] "))]
        if len(words) > 1 and not bracket:
            readings.append(([word for word in words[:-1] if word != "in"], words[-1]))
        for name, column in columns.items():
            for name_words, unit in readings:
                if " ".join(sorted(name_words)) not in column.spellings:
                    continue
                size = (column.units or {}).get(unit) if unit else 1.0
                if size is None and column.units and (bracket or unit in ("px", "deg")):
                    raise TrackwrightError(f"row {line} gives {name} in the unknown unit {unit!r}")
                if size is None:
                    continue
                if name in places:
                    raise TrackwrightError(f"row {line} names two {name} columns; remove one")
                places[name] = index, size
    return places


def _unit_row(
    cells: list[str], places: dict[str, tuple[int, float]], columns: Mapping[str, Column]
) -> dict[str, tuple[int, float]] | None:
    """Data loggers put the units in a row of their own, under the names."""
    sized = dict(places)
    for name, (index, _) in places.items():
        if units := columns[name].units:
            unit = cells[index].strip("#()[] ").casefold() if index < len(cells) else ""
            if unit in units:
                sized[name] = index, units[unit]
            elif unit not in ("", "-"):
                return None
    return None if any(map(_is_number, cells)) else sized


class _Numbers:
    """Reads cells with either decimal mark, and refuses a file where a mark may mean thousands."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._decimal: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}

    def read(self, cell: str, line: int, name: str) -> float:
        try:
            settled = "." in self._decimal or "." not in cell
            value = float(cell) if settled else self._spelled(cell, line)
        except ValueError:
            value = self._spelled(cell, line)
        if "_" in cell or not abs(value) < _LARGEST:
            found = f"{cell[:40]!r}, which is not a usable number" if cell else "no value"
            raise TrackwrightError(f"in row {line}, {name} has {found}")
        return value

    def _spelled(self, cell: str, line: int) -> float:
        """The slow way, which notes what each mark means. NaN for what is no number."""
        digits = cell.replace("\u2212", "-")
        if (grouped := _GROUPED.fullmatch(digits)) is None:
            self._decimal.update(mark for mark in ".," if mark in digits)
        elif grouped[1] in ".," and len(digits) == grouped.end(1) + 3:
            self._doubtful.setdefault(grouped[1], (line, cell))
        else:
            digits = digits.replace(grouped[1], "")
            self._decimal.update(mark for mark in ".," if mark in digits)
        try:
            return float(digits.replace(",", "."))
        except ValueError:
            return math.nan

    def refuse_ambiguity(self) -> None:
        for mark, (line, cell) in self._doubtful.items():
            rivals = (self._decimal | self._doubtful.keys()) - {mark}
            if rivals or (mark == self._delimiter and mark not in self._decimal):
                raise TrackwrightError(
                    f"{cell!r} in row {line} may be a decimal or thousands; "
                    "save the file without thousands separators"
                )
