"""The track between two lines that are its edges.

Where the lines' points pair off straight across the road, each pair is a gate. Otherwise the
lines are zipped together by their shortest rungs, and a smooth road runs midway between them.
"""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, cross, dot, norm, unit
from ...errors import TrackwrightError
from ...level import Node, Track
from ...limits import STEEPEST_BANK
from ...track.geometry import compile_track
from .centre_line import leads_back, linked, repeats_first
from .drawn_line import placed_track
from .going_round import goes_round, lap_end
from .polylines import at_places, feet, gaps_to, nearest_around, places_of, spread

_SAMPLES = 31
_NARROWEST = 0.01  # Metres.
_RUNG_STEP = 0.25  # Widths along each line.
_NODE_STEP = 0.6  # Widths.
_SPARE_STEPS = 40_000  # Beyond four to a point, for lines that are very long for their width.
_AROUND = 6  # Steps either side of a rung's end, where the line may come nearer.
_SQUARE = math.sin(math.radians(15.0))  # How far a pair may be from straight across.
_WIDEST = 8.0  # Times the usual width.
_STARTS = 3


class EdgeError(TrackwrightError):
    """Two lines that are not the edges of one road. The message has a {} for the place."""

    def __init__(self, problem: str, place: Floats) -> None:
        super().__init__(problem.format(f"x = {place[0]:.1f}, y = {place[1]:.1f}"))
        self.problem, self.place = problem, place


def track_between(
    name: str, left: Floats, right: Floats, closed: bool | None = None, start: Floats | None = None
) -> Track:
    """A track with no errors between two lines of (n, 3) and (m, 3) points, with widths and banks.

    It runs the way that `left` does, on whichever side that lies. `right` may run either way, and
    on a lap it may begin anywhere. A lap starts nearest to `start`, or else where `left` begins.
    With None, it is closed if both lines go round.
    """
    if min(len(left), len(right)) < 2 or min(places_of(left)[-1], places_of(right)[-1]) == 0.0:
        raise TrackwrightError("each edge needs two points that are apart")
    width = float(np.median([gaps_to(right, each).min() for each in spread(left, _SAMPLES)]))
    if width < _NARROWEST:
        raise TrackwrightError("its two edges lie on each other, so the road has no width")
    if closed is None:
        closed = _both_go_round(left, right, width)
    if start is None and (paired := _through_pairs(name, left, right, closed)):
        return paired
    if closed:
        left, right = (_ring(each, width) for each in (left, right))
    length = max(places_of(left)[-1], places_of(right)[-1])
    step = max(_RUNG_STEP * width, length / (_SPARE_STEPS + 4 * (len(left) + len(right))))
    left, right = _evenly(left, step), _evenly(right, step)
    right, rungs = min(
        ((way, _zipped(left, way)) for way in _ways(left[0], right, closed)),
        key=lambda each: norm(left[each[1][0]] - each[0][each[1][1]]).mean(),
    )
    rungs = rungs if closed else _alongside(rungs)
    _refuse_strays(left[rungs[0]], right[rungs[1]], width + step)
    rows = _middles(left, right, rungs, closed, step * _NODE_STEP / _RUNG_STEP, start)
    track, places = placed_track(name, rows[:, :3], np.maximum(rows[:, 3], _NARROWEST), closed)
    banks = np.interp(places, np.arange(len(rows)), rows[:, 4], period=len(rows)).round(2) + 0.0
    nodes = (replace(node, bank=b) for node, b in zip(track.nodes, banks.tolist(), strict=True))
    return replace(track, nodes=tuple(nodes))


def _both_go_round(left: Floats, right: Floats, width: float) -> bool:
    whole, broken = sorted((left, right), key=lambda line: float(norm(line[-1] - line[0])))
    if not goes_round(whole, width):
        return False
    if goes_round(broken, width):
        return True
    if leads_back(whole) or repeats_first(whole):
        raise EdgeError(
            "one of its edges goes round, but the other stops near {}; give the whole of both",
            broken[-1],
        )
    return False


def _through_pairs(name: str, left: Floats, right: Floats, closed: bool) -> Track | None:
    """Keeps the edges exactly, if the points pair off and that gives no errors."""
    if len(left) != len(right):
        return None
    if closed and repeats_first(left):
        left, right = left[:-1], right[:-1]
    middles, across = (left + right) / 2.0, right - left
    onward = unit(np.roll(middles, -1, axis=0) - middles)
    behind = np.roll(onward, 1, axis=0)
    if not closed:
        onward[-1], behind[0] = behind[-1], onward[0]
    forward = unit(onward + behind)
    if np.abs(dot(forward, unit(across))).max() > _SQUARE:
        return None
    across *= -np.sign(np.median(cross(forward, across)))
    headings = np.degrees(np.arctan2(across[:, 0], -across[:, 1]))
    rows = np.column_stack([middles, norm(across), headings, _banks(across)]).round(6) + 0.0
    nodes = [
        Node(i, (x, y, z), width, heading=heading, bank=bank)
        for i, (x, y, z, width, heading, bank) in enumerate(rows.tolist(), 1)
    ]
    track = linked(name, nodes, closed)
    return None if any(x.severity == "error" for x in compile_track(track).diagnostics) else track


def _banks(across: Floats) -> Floats:
    """Of spans from the left edge to the right."""
    banks = np.degrees(np.arctan2(across[:, 2], norm(across)))
    return np.asarray(np.clip(banks, -STEEPEST_BANK, STEEPEST_BANK))


def _ring(line: Floats, width: float) -> Floats:
    """Ending on its first point, and with no overshoot."""
    return np.vstack([line[: lap_end(line, width * _RUNG_STEP)], line[:1]])


def _evenly(line: Floats, step: float) -> Floats:
    length = places_of(line)[-1]
    return at_places(line, np.linspace(0.0, length, max(math.ceil(length / step), 4) + 1))


def _ways(first: Floats, line: Floats, closed: bool) -> list[Floats]:
    """Both ways along the line. A ring begins at each of its nearest passes of `first`."""
    lines = [line]
    if closed:
        gaps = np.linalg.norm(line[:-1] - first, axis=1)
        passes = np.flatnonzero((gaps <= np.roll(gaps, 1)) & (gaps <= np.roll(gaps, -1)))
        nearest = passes[np.argsort(gaps[passes], kind="stable")[:_STARTS]]
        lines = [np.vstack([line[row:-1], line[: row + 1]]) for row in nearest]
    return [way for each in lines for way in (each, each[::-1])]


def _zipped(left: Floats, right: Floats) -> Ints:
    """(2, rungs): rows of each line. Each rung moves one end on, whichever keeps it shorter."""
    a, b = ((line[:, 0] + 1j * line[:, 1]).tolist() for line in (left, right))
    i = j = 0
    rows = [0]
    for _ in range(len(a) + len(b) - 2):
        if j + 1 == len(b) or (i + 1 < len(a) and abs(a[i + 1] - b[j]) <= abs(a[i] - b[j + 1])):
            i += 1
        else:
            j += 1
        rows.append(i)
    return np.array([rows, np.arange(len(rows)) - rows], dtype=np.int64)


def _alongside(rungs: Ints) -> Ints:
    """Without the ends where one line runs on alone."""
    first = max(int((rungs > 0).all(axis=0).argmax()) - 2, 0)
    last = int((rungs == rungs[:, -1:]).any(axis=0).argmax()) + 2
    if last - first < rungs.shape[1] / 2.0:
        raise TrackwrightError("its two edges do not run side by side; give both of the whole road")
    return rungs[:, first:last]


def _refuse_strays(left: Floats, right: Floats, width: float) -> None:
    middles, across = (left + right) / 2.0, right - left
    if norm(across).max() > _WIDEST * width:
        raise EdgeError(
            "its edges part near {}; list each edge in driving order, with no gap",
            middles[norm(across).argmax()],
        )
    sides = np.cumsum(cross(unit(np.diff(middles, axis=0)), unit(across[1:])))
    sides *= np.sign(sides[-1])
    if (backward := np.maximum.accumulate(sides) - sides).max() > 2.0 / _RUNG_STEP:
        raise EdgeError(
            "its edges change sides near {}; keep each edge on its own side of the road",
            middles[sides[: backward.argmax()].argmax()],
        )


def _middles(
    left: Floats, right: Floats, rungs: Ints, closed: bool, step: float, start: Floats | None
) -> Floats:
    """Rows of x, y, z, width and bank, about `step` apart and equally far from both edges."""
    line = np.column_stack([(left[rungs[0]] + right[rungs[1]]) / 2.0, *rungs])
    known = places_of(line)
    places = np.linspace(0.0, known[-1], max(math.ceil(known[-1] / step), 8) + 1)
    if closed:
        begin = 0.0
        if start is not None:
            misses = feet(start, line[:-1, :3], line[1:, :3]) - start
            row = norm(misses).argmin()
            begin = known[row] + norm(misses[row] + start - line[row, :3])
        places = (places[:-1] + begin) % known[-1]
    found = at_places(line, places)
    middles, rows = found[:, :3], found[:, 3:].round().astype(np.int64)
    on_left = nearest_around(left, middles, rows[:, 0], _AROUND, closed)
    on_right = nearest_around(right, middles, rows[:, 1], _AROUND, closed)
    to_left, to_right, across = (
        norm(on_left - middles),
        norm(on_right - middles),
        on_right - on_left,
    )
    middles[:, :2] += unit(across) * ((to_right - to_left) / 2.0)[:, None]
    middles[:, 2] = (on_left[:, 2] + on_right[:, 2]) / 2.0
    side = -np.sign(cross(np.diff(middles, axis=0), across[1:]).sum())
    return np.column_stack([middles, to_left + to_right, _banks(across * side)])
