"""What one cell of CSV may hold: a number, a time on a clock, a date, or degrees."""

import math
import re
from datetime import UTC, datetime

from ...errors import TrackwrightError

LARGEST = 1e15
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)Z?")
_COMPASS = re.compile(r"([NSEW]?) ?([-+]?\d+(?:[.,]\d+)?) ?°? ?([NSEW]?)", re.IGNORECASE)
_MINUTES = re.compile(r"\d\s*[°:d ]\s*\d")


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return bool(_GROUPED.fullmatch(cell))
    return True


def is_degrees(cell: str) -> bool:
    return bool(_COMPASS.fullmatch(cell))


def seconds_of(cell: str, line: int) -> float:
    """Of h:mm:ss.f or m:ss.f, or since 1970 for a date with a time, which is UTC unless it says."""
    if clock := _CLOCK.fullmatch(cell):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    try:
        moment = datetime.fromisoformat(cell.upper().removesuffix(" UTC").replace("/", "-"))
    except ValueError:
        raise TrackwrightError(
            f"in row {line}, the time {cell[:40]!r} is not understood; "
            "write it as seconds, as 14:05:09.5 or as 2024-05-31T14:05:09.5"
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def signed(cell: str, line: int, name: str, letters: str) -> str:
    """Degrees as a plain number. `letters` are the positive hemisphere's and the negative one's."""
    if found := _COMPASS.fullmatch(cell):
        letter = (found[1] + found[3]).upper()
        if not letter:
            return found[2]
        if letter in tuple(letters) and found[2][0].isdigit():
            return found[2] if letter == letters[0] else "-" + found[2]
    elif _MINUTES.search(cell[:40]):
        raise TrackwrightError(
            f"in row {line}, {name} has {cell[:40]!r}, in degrees and minutes; "
            "save the file with decimal degrees, such as 50.4372"
        )
    return cell


class Numbers:
    """Reads cells with either decimal mark, and refuses a file where a mark may mean thousands."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._decimal: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}

    def read(self, cell: str, line: int, name: str, largest: float = LARGEST) -> float:
        try:
            settled = "." in self._decimal or "." not in cell
            value = float(cell) if settled else self._spelled(cell, line)
        except ValueError:
            value = self._spelled(cell, line)
        if "_" in cell or not abs(value) < largest:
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
