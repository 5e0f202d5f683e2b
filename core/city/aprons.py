"""The ground of any junction: its roads, its kerbs' curves and all that its turns sweep."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from . import outlines, paths
from .centre_line import KERB_RADIUS
from .junctions import Junction
from .layout import TAPER, Arm
from .outlines import Loop
from .paths import Path, PathPoint, beside
from .relief import relaxed
from .sheets import NO_SHEET, ROUNDING, Kerb, Sheet, neighbours, rounded_corner, wheel_points

_IN_LINE = math.radians(130.0)
_SWEPT = 1.5  # From a turn's centre line to the kerb, where the ground is widened for it.
_LAP = 0.02  # By which the shapes of the roads overlap at a waypoint.
_SNAP = 0.05
_HILL_STEP = 3.0  # Between the vertices of ground that is not level.
_MOST_HILL_POINTS = 300


def _loop(points: Sequence[PathPoint]) -> Loop:
    return np.array([complex(x, y) for x, y, _, _ in points])


def _loop_of(points: Floats) -> Loop:
    loop: Loop = (points[:, 0] + 1j * points[:, 1]).astype(np.complex128)
    return loop


def _band(path: Path, half: float, laps: tuple[float, float] = (0.0, 0.0)) -> Loop:
    """The outline of a road. Inside a tight bend its edge stops short of the centre of the bend."""
    ends = paths.ahead(path[0].at(0.0), -laps[0]), paths.ahead(path[-1].at(1.0), laps[1])
    sides = []
    for aside in (half, -half):
        points = [beside(ends[0], aside)]
        for piece in path:
            inner = piece.turn * aside < 0.0 and piece.radius < half
            reach = math.copysign(piece.radius, aside) if inner else aside
            points += [beside(each, reach) for each in paths.drawn_points((piece,))]
        loop = _loop([*points, beside(ends[1], aside)])
        sides.append(loop[np.append(True, np.abs(np.diff(loop)) > 1e-3)])
    return np.concatenate([sides[0], sides[1][::-1]])


def _shapes(junction: Junction) -> Iterator[Loop]:
    for i, (path, half) in enumerate(junction.paved()):
        yield _band(path, half, (_LAP, _LAP * (i >= len(junction.arms))))
    for arms in junction.arms_at.values():
        for a, b, gap in neighbours(arms, [arm.outward[0].heading for arm in arms]):
            middle, first, last = a.outward[0].at(0.0), a.road.half_width, b.road.half_width
            if gap < _IN_LINE:
                continue
            # A narrower road meets the edge of a wider one a little way along.
            ends = [
                beside(paths.point_at(arm.outward, min(along, arm.setback)), aside)
                for arm, along, aside in (
                    (a, max(TAPER * (last - first), 0.0), -first),
                    (b, max(TAPER * (first - last), 0.0), last),
                )
            ]
            round_ = rounded_corner(middle, first, last, gap) if gap > math.pi + ROUNDING else []
            if round_ or gap > math.pi or first != last:
                hub = beside((*middle[:3], middle[3] + gap / 2.0 - math.pi / 2.0), _LAP * 5.0)
                yield _loop([hub, ends[0], *round_, ends[1]])


def _mouth(arm: Arm) -> list[PathPoint]:
    """Its points from right to left, as a car that leaves by it sees them."""
    half, median = arm.road.half_width, 0.0 if arm.link.one_way else arm.link.median / 2.0
    return [
        beside(arm.mouth, x) for x in ((half, median, -median, -half) if median else (half, -half))
    ]


def _outline(junction: Junction, turns: Sequence[Path]) -> list[Loop]:
    loops = outlines.union(list(_shapes(junction)))
    if not loops:
        return []
    mouths = _loop([point for arm in junction.arms for point in _mouth(arm)])
    loops = [outlines.filleted(each, KERB_RADIUS, mouths) for each in loops]
    bare = [x for x in turns if not outlines.inside(loops, _loop_of(wheel_points(x))).all()]
    beyond = [
        _band((paths.Piece(*arm.mouth, 2.0, 0.0, 0.0),), arm.road.half_width + 1e-3, (1e-3, 0.0))
        for arm in junction.arms
    ]
    if bare:
        half = min(_SWEPT, *(arm.link.lane_width / 2.0 for arm in junction.arms))
        loops = outlines.union(loops + [_band(each, half) for each in bare], beyond)
        loops = [outlines.filleted(each, KERB_RADIUS / 2.0) for each in loops]
    return outlines.union(loops, beyond) if loops else []


def joined_sheet(junction: Junction, turns: Sequence[Path], *, level: bool) -> Sheet:
    mouths, outline = [(arm, _mouth(arm)) for arm in junction.arms], _outline(junction, turns)
    if not outline:
        return NO_SHEET
    size = abs(sum(map(outlines.area, outline)))
    step = math.inf if level else max(_HILL_STEP, math.sqrt(size / _MOST_HILL_POINTS))
    rims = [_rim(loop, mouths, step) for loop in outline]
    loops = [_loop_of(rim) for rim, _ in rims]
    crown = np.empty((0, 3)) if level else _crown(loops, step)
    faces = outlines.triangles(loops, _loop_of(crown))
    vertices = np.concatenate([*(rim for rim, _ in rims), crown])
    if level:
        vertices[:, 2] = junction.members[0].position[2]
    else:
        vertices[:, 2] = relaxed(vertices, faces, junction.strips().heights(vertices))
    kerbs: list[Kerb] = []
    parts = np.split(vertices, np.cumsum([len(loop) for loop in loops]))
    for loop, rim, (_, gates) in zip(outline, parts, rims, strict=False):
        kerbs += _kerbs(junction, rim, gates, island=outlines.area(loop) < 0.0)
    return Sheet(vertices, faces, kerbs)


def _crown(loops: Sequence[Loop], step: float) -> Floats:
    """(n, 3): a lattice inside the outline and clear of it, with no heights yet."""
    rim = np.concatenate(loops)
    step = max(step, max(np.ptp(rim.real), np.ptp(rim.imag)) / 100.0)
    xs, ys = (np.arange(each.min(), each.max(), step) for each in (rim.real, rim.imag))
    places = (xs + 1j * ys[:, None] + np.arange(len(ys))[:, None] % 2 * step / 2.0).ravel()
    for probe in (1.0, 1j, -1.0, -1j, 0.0):
        places = places[outlines.inside(loops, places + probe * step / 3.0)]
    return np.column_stack([places.real, places.imag, np.full(len(places), np.nan)])


_Gate = tuple[int, int, Arm]
"""The places in a rim of the first and the last point across an arm's mouth."""


def _rim(
    loop: Loop, mouths: Sequence[tuple[Arm, list[PathPoint]]], step: float
) -> tuple[Floats, list[_Gate]]:
    """(n, 3), with the roads' own points across their mouths. Other heights are NaN."""
    spans = np.roll(loop, -1) - loop
    across: dict[int, list[tuple[float, Arm, list[PathPoint]]]] = {}
    for arm, points in mouths:
        ends = _loop(points)[[0, -1]]
        local = (ends.mean() - loop) / spans
        shares = np.clip(local.real, 0.0, 1.0)
        gaps = np.where(
            ((ends[1] - ends[0]) / spans).real > 0.0, np.abs((local - shares) * spans), np.inf
        )
        if gaps[edge := int(gaps.argmin())] < _SNAP:
            across.setdefault(edge, []).append((float(shares[edge]), arm, points))
    rim: list[tuple[float, float, float]] = []
    gates = []
    for edge, (start, span) in enumerate(zip(loop.tolist(), spans.tolist(), strict=True)):
        here = sorted(across.get(edge, ()), key=lambda each: each[0])
        corners = [
            x[2][k] for x in (*here, *across.get((edge - 1) % len(loop), ())) for k in (0, -1)
        ]
        # A mouth's own corner takes the place of the edge's start.
        first = int(any(abs(complex(*each[:2]) - start) <= _SNAP for each in corners))
        count = 1 if here else 1 + min(int(abs(span) / step), 50)
        added = (start + span * i / count for i in range(first, count))
        rim += [(each.real, each.imag, math.nan) for each in added]
        for _, arm, points in here:
            gates.append((len(rim), len(rim) + len(points) - 1, arm))
            rim += [each[:3] for each in points]
    return np.array(rim), gates


def _kerbs(junction: Junction, rim: Floats, gates: list[_Gate], *, island: bool) -> Iterator[Kerb]:
    twice = np.concatenate([rim, rim])
    for (_, start, a), (end, _, b) in pairwise([*gates, *gates[:1]]):
        points = twice[start : end + 1 + len(rim) * (end < start)]
        yield Kerb(points, (a.outward[0].link, b.outward[0].link))
    if not gates:
        pieces = [piece for path, _ in junction.paved() for piece in path]
        link = min(pieces, key=lambda piece: math.dist(piece.at(0.5)[:2], rim[0, :2])).link
        yield Kerb(twice[: len(rim) + 1], (link, link), island)
