"""The tracks and routes of a GPX file, as arrays."""

import math
from array import array
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Floats
from ...errors import TrackwrightError
from ...series import filled
from ..limits import limit
from ..xml_text import parse_xml
from .places import near_the_rest

MOST_FIXES = 1_000_000
"""Eleven hours at 25 Hz."""
_HIGHEST = 100_000.0  # Metres. Beyond it a height is a receiver's way to say that it has none.


@dataclass(frozen=True, eq=False)
class Piece:
    """A track's segment, or a route."""

    rows: Floats
    """Latitude, longitude, height and seconds since 1970. The last two may be NaN."""
    number: int
    """Of the track or the route, in the file."""
    name: str
    is_route: bool


@dataclass
class _Reading:
    """Takes each element as it closes, so that a long log is never held as a tree."""

    pieces: list[Piece] = field(default_factory=list)
    waypoints: int = 0
    count: int = 0
    lines: int = 0
    values: "array[float]" = field(default_factory=lambda: array("d"))
    segments: list[Floats] = field(default_factory=list)

    def closed(self, element: Element) -> None:
        tag = _tag(element)
        if tag in ("trkpt", "rtept"):
            self.count += 1
            limit(self.count, MOST_FIXES, "points")
            self.values.extend(_point(element, self.count))
        elif tag == "wpt":
            self.waypoints += 1
        elif tag in ("trkseg", "trk", "rte"):
            if self.values:
                self.segments.append(np.array(self.values).reshape(-1, 4))
                del self.values[:]
            if tag != "trkseg":
                self.lines += 1
                name = " ".join(_texts(element).get("name", "").split())
                self.pieces += [Piece(x, self.lines, name, tag == "rte") for x in self.segments]
                self.segments = []
        else:
            return
        element.clear()


def read_pieces(data: bytes) -> tuple[list[Piece], list[str]]:
    """At least one, of which none is empty, and sentences on what is left out."""
    reading = _Reading()
    root = parse_xml(data, reading.closed).root
    if _tag(root) != "gpx":
        raise TrackwrightError(f"it is not GPX: its first element is <{root.tag[:40]}>")
    if not reading.pieces and reading.waypoints:
        raise TrackwrightError(
            "it has only waypoints, which are in no order; join them into a route or a track"
        )
    if not reading.pieces:
        raise TrackwrightError("it has no track or route with any points")
    pieces, notes = [each for each in reading.pieces if not each.is_route], []
    if pieces and len(pieces) < len(reading.pieces):
        notes.append("The file has both tracks and routes; its routes are left out.")
    pieces = pieces or reading.pieces
    if not np.isnan([each.rows[0, 3] for each in pieces]).any():
        pieces.sort(key=lambda each: each.rows[0, 3])
    rows = rows_of(pieces)
    near = near_the_rest(rows[:, 0], rows[:, 1])
    if not near.any():
        raise TrackwrightError("its points are not of one place")
    if not near.all():
        notes.append(f"Points far from all the others are left out: {np.sum(~near):,}.")
    parts = np.split(near, np.cumsum([len(each.rows) for each in pieces[:-1]], dtype=np.int64))
    kept = zip(pieces, parts, strict=True)
    return [replace(each, rows=each.rows[part]) for each, part in kept if part.any()], notes


def rows_of(pieces: list[Piece]) -> Floats:
    return np.concatenate([each.rows for each in pieces])


def times_of(rows: Floats) -> Floats | None:
    """With the odd missing one filled in. None if most are missing."""
    return filled(rows[:, 3]) if np.isnan(rows[:, 3]).mean() < 0.5 else None


def timed_fixes(data: bytes) -> tuple[Floats, Floats]:
    """The whole file as one run: its times, and (n, 2) latitudes and longitudes."""
    rows = rows_of(read_pieces(data)[0])
    times = times_of(rows)
    if times is None or times[0] == times[-1]:
        raise TrackwrightError("its points have no times, so it is a line and not a run")
    if len(backward := np.flatnonzero(np.diff(times) < 0.0)):
        moment = np.datetime64(int(times[backward[0] + 1]), "s")
        raise TrackwrightError(f"the time goes back to {moment}Z; keep one car's points, in order")
    return times, rows[:, :2]


def _tag(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def _texts(element: Element) -> dict[str, str]:
    return {_tag(each): each.text.strip() for each in element if each.text}


def _point(element: Element, number: int) -> tuple[float, float, float, float]:
    texts = _texts(element)
    latitude = _number(element.get("lat", ""), 90.0, "lat", number)
    longitude = _number(element.get("lon", ""), 360.0, "lon", number)
    height = math.nan
    if texts.get("ele", "").lower() not in ("", "nan"):
        height = _number(texts["ele"], math.inf, "ele", number)
    time = _seconds(texts["time"], number) if texts.get("time") else math.nan
    return latitude, longitude, height if abs(height) < _HIGHEST else math.nan, time


def _number(text: str, most: float, name: str, number: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) <= most or "_" in text:
        found = f"the {name} {text[:40]!r}" if text else f"no {name}"
        wanted = "metres, such as 412.5" if name == "ele" else "decimal degrees, such as 50.4372"
        raise TrackwrightError(f"point {number} has {found}; it needs {wanted}")
    return value


def _seconds(text: str, number: int) -> float:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise TrackwrightError(
            f"point {number} has the time {text[:40]!r}; it needs one like 2024-05-04T10:00:00Z"
        ) from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
