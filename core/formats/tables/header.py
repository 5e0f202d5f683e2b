"""Which column of a CSV is which, by the names and units in its header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from ...errors import TrackwrightError
from .cells import is_number

_FILLERS = {
    *("pos", "position", "coord", "coordinate", "world", "centre", "center", "ref"),
    *("tr", "track", "road", "to", "the", "of"),
}
_TIME_STYLE = re.compile(r"utc|gmt|iso[ -]?(8601)?|(unix|epoch)( time)?|[-dhmsy/ ]+:[:.,0fhmsx]+")
_BROKEN_VALUE = re.compile(r"[-+\u2212.]*\d(?!\d*: ?[a-z]).*|#.*|\?+|n/?a|null|none|err(or)?")

Places = dict[str, tuple[int, float]]
"""Each column's index, and the size of its unit."""


@dataclass(frozen=True)
class Column:
    """A column's spellings, in lower case, and the units it may have. Words come in any order."""

    spellings: tuple[str, ...]
    units: Mapping[str, float] | None
    """None for a label, such as a car's name, whose values are numbered as they appear."""
    ranked: bool = False
    """Whether a file may have several, of which the one with the earliest spelling is read."""
    gaps: bool = False
    """Whether a cell may be blank, which gives NaN. So does a time that cannot be read."""
    clock: bool = False
    """Whether a cell may be a time on a clock, or a date with one."""
    compass: str = ""
    """For degrees: the letters of the positive hemisphere and the negative one."""

    @cached_property
    def ranks(self) -> dict[str, int]:
        listed = list(enumerate(self.spellings))[::-1]
        return {" ".join(sorted(spelling.split())): rank for rank, spelling in listed}

    def size_of(self, unit: str) -> float | None:
        return (self.units or {}).get(unit) if unit else 1.0

    def is_style(self, remark: str) -> bool:
        """Whether it says how times are written, in the place of a unit."""
        return self.clock and bool(_TIME_STYLE.fullmatch(remark))


@dataclass(frozen=True, eq=False)
class Form:
    """One kind of table."""

    columns: Mapping[str, Column]
    required: tuple[str, ...]
    opening: str = ""
    """A file with no header begins with the required columns if its first cell matches this."""


def find_columns(line: int, cells: list[str], form: Form) -> Places:
    places: Places = {}
    best: dict[str, int] = {}
    unknown: dict[str, str] = {}
    for index, cell in enumerate(cells):
        for words, unit, bracketed in _readings(cell):
            for name, column in form.columns.items():
                if (rank := column.ranks.get(words)) is None:
                    continue
                size = 1.0 if bracketed and column.is_style(unit) else column.size_of(unit)
                if size is None:
                    if column.units and (bracketed or unit in ("px", "deg")):
                        unknown.setdefault(name, unit)
                elif name in places and not column.ranked:
                    raise TrackwrightError(f"row {line} names two {name} columns; remove one")
                elif name not in places or rank < best[name]:
                    places[name], best[name] = (index, size), rank
    for name, unit in unknown.items():
        if not form.columns[name].ranked or (name in form.required and name not in places):
            raise TrackwrightError(f"row {line} gives {name} in the unknown unit {unit!r}")
    return places


def _readings(cell: str) -> list[tuple[str, str, bool]]:
    """Its sorted words, its unit, and whether that is in brackets. A last word may be a unit."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:80]).casefold()
    title, _, bracket = spaced.replace("[", "(").partition("(")
    words = [word for word in re.findall(r"[^\W_]+", title) if word not in _FILLERS]
    readings = [(words, bracket.strip(")] "))]
    if len(words) > 1 and not bracket:
        readings.append(([word for word in words[:-1] if word != "in"], words[-1]))
    return [(" ".join(sorted(each)), unit, bool(bracket)) for each, unit in readings]


def rest_of_header(
    names: list[str], below: Sequence[list[str]], places: Places, form: Form
) -> tuple[Places, int]:
    """The places in their units, and how many of the rows below the names are still header.

    A row that may be broken data, or units that are not known, is left to be refused as data.
    """
    measures = {i: units for name, (i, _) in places.items() if (units := form.columns[name].units)}

    def read(cells: list[str]) -> list[str]:
        return [cells[i].casefold() if i < len(cells) else "" for i in measures]

    def is_header(cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        counts = len(filled) > 2 and filled == [str(i + 1) for i in range(len(filled))]
        if counts and not cells[0] and "" in read(cells):  # Channels may be numbered.
            return True
        return not any(map(is_number, cells)) and not any(map(_BROKEN_VALUE.fullmatch, read(cells)))

    def may_be_units(cell: str) -> bool:
        words = re.findall(r"\w+", cell)
        return len(words) == 1 or any(word in each for word in words for each in measures.values())

    count = int(bool(below) and with_units(below[0], places, form) is not None)
    rows = [*below[:count], *takewhile(is_header, below[count:])]
    given = [
        (i, sized)
        for i, cells in enumerate(rows)
        if any(read(cells)) and (sized := with_units(cells, places, form))
    ]
    for i, cells in enumerate(rows[count:], count):
        doubtful = i in dict(given[1:]) if given else any(map(may_be_units, read(cells)))
        if cells != names and (doubtful or not any(read(cells))):
            break
        count += 1
    return given[0][1] if given and given[0][0] < count else places, count


def with_units(cells: list[str], places: Places, form: Form) -> Places | None:
    """Data loggers put the units in a row of their own, under the names. None for another row."""
    sized = dict(places)
    for name, (index, _) in places.items():
        column = form.columns[name]
        if column.units:
            unit = cells[index].strip("#()[] ").casefold() if index < len(cells) else ""
            if unit in column.units:
                sized[name] = index, column.units[unit]
            elif unit not in ("", "-") and not column.is_style(unit):
                return None
    return None if any(map(is_number, cells)) else sized
