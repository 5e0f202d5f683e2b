"""CSV with a row for each node: a point along the road, with the widths beside it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints, norm, rightward, unit
from ...errors import TrackwrightError
from ...level import Node, Track
from ...track.geometry import compile_track
from ..gps.logged_line import track_from_line
from ..limits import MOST_NODES, limit
from ..lines.centre_line import leads_back, linked, repeats_first
from ..lines.polylines import places_of
from .doubts import BESIDE, on_order, second_pass
from .table import left_out

_DECIMALS = 6
_SAME_PLACE = 1e-3  # Metres.
_NEARLY = 0.02  # Of the width and of the usual step.
_SAME_LEVEL = 0.25  # Widths of height.
_ONE_LINE = 0.3  # Widths between two laps.


class Line(NamedTuple):
    points: Floats
    right: Floats
    left: Floats
    rows: Ints

    def only(self, kept: Bools | slice) -> "Line":
        return Line(self.points[kept], self.right[kept], self.left[kept], self.rows[kept])

    def middles(self, closed: bool) -> tuple[Floats, Floats]:
        """Midway between each row's edges, and the way ahead there."""
        padded = np.pad(self.points, ((1, 1), (0, 0)), "wrap" if closed else "edge")
        forward, points = unit(padded[2:] - padded[:-2]), self.points.copy()
        points[:, :2] += rightward(forward) * ((self.right - self.left) / 2.0)[:, None]
        return points, forward


def along_log(name: str, line: Line, times: Floats | None = None) -> tuple[Track, list[str]]:
    """For rows that may be noisy, and of several laps."""
    track, notes = track_from_line(name, line.middles(False)[0], line.right + line.left, times)
    return track, list(notes)


def through_rows(name: str, line: Line, has_widths: bool) -> tuple[Track, list[str]]:
    """Each node sits midway between its row's edges, and faces so that they stay where they are."""
    limit(len(line.rows), MOST_NODES, "rows")
    width = float(np.median(line.right + line.left))
    near = max(_NEARLY * min(width, _usual_step(line.points)), _SAME_PLACE)
    repeats = _repeats(line.points, near)
    if repeats.any() and _does_no_harm(name, line, repeats):
        repeats[:] = False
    kept = line.only(~repeats)
    if len(kept.rows) < 2:
        raise TrackwrightError("its rows are all at one place, and a road needs two")
    end = _lap_end(kept.points, near, width)
    if end == len(kept.rows) - 1 and _may_stay(name, kept):
        end += 1
    dropped = line.rows[repeats]
    if len(kept.rows) > end + 1 or (end < len(kept.rows) and not repeats_first(kept.points)):
        dropped = np.union1d(dropped, kept.rows[end:])
    notes = left_out(dropped, "for repeating an earlier place")
    closed = end < len(kept.rows) or leads_back(kept.points)
    kept = kept.only(slice(end))
    onward, gap = second_pass(kept.points)
    length = places_of(kept.points)[-1]
    if onward > 0 and gap < min(_ONE_LINE * width, BESIDE * length / 4.0):
        track, more = along_log(name, kept)
        return track, [
            *notes,
            "Its rows go round more than once, so they were read as laps.",
            *more,
        ]
    notes += on_order(kept.points, onward, has_widths)
    return _through(name, kept, closed), notes


def _through(name: str, line: Line, closed: bool) -> Track:
    points, forward = line.middles(closed)
    headings = np.degrees(np.arctan2(forward[:, 1], forward[:, 0]))
    rows = np.column_stack([points, line.right + line.left, headings]).round(_DECIMALS) + 0.0
    nodes = [
        Node(i, (x, y, z), width, heading=heading)
        for i, (x, y, z, width, heading) in enumerate(rows.tolist(), 1)
    ]
    return linked(name, nodes, closed)


def _usual_step(points: Floats) -> float:
    """The median by length, which no run of repeats can sway."""
    steps = np.sort(norm(np.diff(points, axis=0)))
    return float(steps[np.searchsorted(np.cumsum(steps), steps.sum() / 2.0)])


def _repeats(points: Floats, near: float) -> Bools:
    """The rows that are within `near`, in plan, of the last row that is no repeat."""
    repeats, places = np.zeros(len(points), np.bool_), (points[:, 0] + 1j * points[:, 1]).tolist()
    last = places[0]
    for row, place in enumerate(places[1:], 1):
        if abs(place - last) < near:
            repeats[row] = True
        else:
            last = place
    return repeats


def _does_no_harm(name: str, line: Line, repeats: Bools) -> bool:
    """Close rows may be meant, as for a sudden change of width. Then they cause no error."""
    if not np.diff(line.points[:, :2], axis=0).any(axis=1).all():
        return False
    closed = repeats_first(line.points)
    whole = line.only(slice(-1)) if closed else line
    found = compile_track(_through(name, whole, closed or leads_back(whole.points))).diagnostics
    faulty = {id_ - 1 for each in found if each.severity == "error" for id_ in each.nodes}
    return faulty.isdisjoint(np.flatnonzero(repeats).tolist())


def _may_stay(name: str, line: Line) -> bool:
    """Whether a last row that is close to the first leads on to it with no error."""
    if repeats_first(line.points) or not leads_back(line.points):
        return False
    return _does_no_harm(name, line, np.arange(len(line.rows)) == len(line.rows) - 1)


def _lap_end(points: Floats, near: float, width: float) -> int:
    """The row from which the rest only repeat the first rows, or else the number of rows."""

    def same(a: Floats, b: Floats) -> Bools:
        return np.asarray((norm(a - b) < near) & (np.abs(a - b)[..., 2] < _SAME_LEVEL * width))

    away = np.cumsum(norm(points - points[0]) >= near) >= 2
    back = np.flatnonzero(same(points, points[0]) & away)
    if (
        len(back)
        and len(points) - back[0] > 1
        and same(points[back[0] :], points[: -back[0]]).all()
    ):
        return int(back[0])
    return len(points) - int(len(points) > 3 and len(points) - 1 in back)
