"""Signs that rows of points are no line along a road: edges, cones, a jumble, or other axes."""

import math
import re

import numpy as np

from ...arrays import Floats, cross, dot, norm, running_total, unit
from ...errors import TrackwrightError
from ..lines.polylines import gaps_to, places_of, spread, turns_of
from .table import Table

BESIDE = 0.06  # Of a lap's length, between two edges.
REVERSAL = math.radians(110.0)
_SAMPLES = 40
_FEWEST_ROWS = 20
_MOST_CODES = 8
_SCRIBBLE_STEPS = 300  # The longest, among which crossings are counted.


def refuse_other_up(points: Floats, is_log: bool) -> None:
    """A ramp or a spiral may be as tall as a circuit that stands on edge, but is not as steep."""
    east, north, up = np.ptp(points, axis=0)
    if up <= 2.0 * min(east, north):
        return
    tall = up > max(east, north) / 4.0
    places = running_total(np.linalg.norm(np.diff(points, axis=0), axis=1))
    stops = np.linspace(0.0, places[-1], 2 * _SAMPLES)
    steps = np.diff([np.interp(stops, places, axis) for axis in points.T]).T
    steep = (np.abs(steps[:, 2]) > norm(steps)).mean()
    turns_back = norm(steps).sum() > 1.5 * math.hypot(east, north)
    if (tall and (is_log or steep > 0.05)) or (turns_back and steep > 0.0):
        raise TrackwrightError(
            "its z spans more than its x or y, so z seems not to be up; "
            "name the heights 'z', and the other two columns 'x' and 'y'"
        )


def on_codes(table: Table, points: Floats) -> list[str]:
    """For a column that may give cones' colours in a team's own codes, which cannot be guessed.

    It counts only if the rows are no plain line. One such as 'type' may be about something else,
    so then rows that could still be a road get a note.
    """
    if "t" in table.columns or not 2 <= len(table.labels.get("colour", ())) <= _MOST_CODES:
        return []
    title = table.titles["colour"]
    advice = "write 'blue' in it for the left ones and 'yellow' for the right"
    if not _is_scribble(points):
        if not (_zigzags(points) or second_pass(points)[0]):
            return []
        if not re.search("colo|cone", title.lower()):
            return [f"If the column {title!r} tells cones apart, {advice}."]
    codes = ", ".join(repr(code[:20]) for code in sorted(table.labels["colour"]))
    raise TrackwrightError(
        f"its rows seem to be cones, but the column {title!r} has {codes}, which do not say their "
        f"sides; {advice}, or remove it if they are no cones"
    )


def on_order(points: Floats, onward: int, has_widths: bool) -> list[str]:
    """`onward` is from `second_pass`."""
    advice = "if they are two edges or cones, add a column 'side' with 'left' or 'right' in it."
    if _is_scribble(points):
        found = "Its rows seem to be in no driving order, as the road keeps doubling back"
        return [f"{found}; sort them along the road" + ("." if has_widths else f", or {advice}")]
    if has_widths:
        return []
    if onward:
        return [f"Its rows were read as one road that runs beside itself; {advice}"]
    if _zigzags(points):
        return [f"Its rows were read as one road that zigzags; {advice}"]
    return []


def _zigzags(points: Floats) -> bool:
    """Whether most turns are square or sharper, or are clear and go left, right, left."""
    turns = turns_of(points)
    if len(turns) < _FEWEST_ROWS - 2:
        return False
    steps = np.diff(points, axis=0)
    hands = np.sign(cross(steps[:-1], steps[1:]))
    usual = math.degrees(np.median(turns))
    return usual > 88.0 or (usual > 30.0 and bool((hands[:-1] != hands[1:]).mean() > 0.9))


def _is_scribble(points: Floats) -> bool:
    """Whether much of its length ends in a reversal, and it crosses itself as hairpins do not.

    Rows that are sorted by x or y cross nothing, but go over the same ground again and again.
    """
    line = points[np.append(True, norm(np.diff(points, axis=0)) > 0.0)]
    back = turns_of(line) > REVERSAL
    steps = np.diff(line, axis=0)
    lengths = norm(steps)
    ending = np.append(back, False) | np.append(False, back)
    if back.sum() < 6 or lengths[ending].sum() < 0.3 * lengths.sum():
        return False
    if lengths.sum() > 25.0 * np.ptp(line[:, :2], axis=0).max():
        return True
    longest = np.argsort(lengths)[-_SCRIBBLE_STEPS:]
    starts, ways = line[longest, None], steps[longest, None]
    parted = cross(ways, line[longest] - starts) * cross(ways, line[longest + 1] - starts) < 0.0
    return bool((parted & parted.T).sum() // 2 >= 6)


def second_pass(points: Floats) -> tuple[int, float]:
    """1 if most of the line has more of itself alongside, -1 if that runs against it, or else 0.

    With it comes the usual gap. The nearest stretch to any part of a plain circuit runs against it,
    but at no steady distance.
    """
    places, ways = places_of(points), unit(np.diff(points, axis=0))
    length = places[-1]
    found = []
    for i, point in enumerate(spread(points, _SAMPLES) if len(points) > 7 else ()):
        place = (i + 0.5) * length / _SAMPLES
        apart = np.abs((places[:-1] + places[1:]) / 2.0 - place)
        own = np.searchsorted(places, place) - 1
        far = np.minimum(apart, length - apart) > length / 12.0 + np.diff(places) / 2.0
        gaps = np.where(far, gaps_to(points, point), np.inf)
        found.append((dot(ways[own], ways[gaps.argmin()]), gaps.min()))
    cosines, gaps = np.array(found).reshape(-1, 2).T
    close = gaps < BESIDE * length / 2.0
    if (onward := close & (cosines > 0.9)).sum() > 0.55 * _SAMPLES:
        return 1, float(np.median(gaps[onward]))
    if (back := close & (cosines < -0.9)).sum() > 0.75 * _SAMPLES:
        gap = float(np.median(gaps[back]))
        bends = np.ptp(np.unwrap(np.arctan2(ways[:, 1], ways[:, 0]))[: len(ways) // 3]) > 1.0
        if bends and (np.abs(gaps - gap) < 0.25 * gap).sum() > 0.75 * _SAMPLES:
            return -1, gap
    return 0, math.inf
