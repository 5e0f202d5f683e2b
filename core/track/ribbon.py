"""A track's visible surface: asphalt, edge lines, kerbs and the start line.

Every size here is in road widths, so that a track looks the same at any scale.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, norm, running_total
from ..materials import ASPHALT, RED_PAINT, WHITE_PAINT
from ..mesh import Mesh, polygons, weld
from .geometry import TrackGeometry
from .mouths import Mouth, find_mouths
from .overlaps import covered, is_clear, joined, neighbours
from .section import usual_width
from .strips import SPECK, Strip, cut, strip_mesh, with_marks

_MATERIALS = (ASPHALT, WHITE_PAINT, RED_PAINT)
_ASPHALT, _WHITE, _RED = range(3)

_LIFT = 0.001  # Between layers that would otherwise flicker through each other.
_PAINT = 0.002  # Above the asphalt.
_SAG = 0.001  # How far the two triangles of a twisted face may stand off the road.
_MOST_CUTS = 200_000  # Shared out among the sectors, for twists and again for kerbs.
_COLUMNS = 8  # Of the faces in the mouth of a branch, which are about square.
_SLIVER = 0.002
_LINE_WIDTH = 0.025
_KERB_WIDTH = 0.09
_KERB_BLOCK = 0.2
_KERB_RADIUS = 12.0  # Bends that are tighter get kerbs.
_CHEQUER = 0.08


@dataclass(frozen=True)
class _Road:
    geometry: TrackGeometry
    width: float
    gates: Ints
    """(2, sectors): the entry and the exit."""
    breadths: Floats
    """At each gate, square to the road. A mitred gate is longer than that."""
    edges: Floats
    """(2, sectors): the length of the left edge and of the right."""
    lifts: Floats
    """Of each sector's asphalt."""
    marks: Floats
    """Where the asphalt is cut across."""
    sags: Floats
    neighbours: tuple[Ints, Ints]
    mouths: list[Mouth]
    fine: Bools
    """The sectors in those."""


def track_surfaces(geometry: TrackGeometry) -> Mesh:
    """U runs from 0 at the left edge to 1 at the right, and V along, in mean road widths.

    The main route lies on top, and each branch a little under the one before.
    """
    if not len(geometry.sectors):
        return weld([polygons(each, np.empty((0, 4, 3))) for each in _MATERIALS])
    road = _measure(geometry)
    paint = [strip(road, side) for strip in (_line, _kerbs) for side in (0, 1)] + _chequers(road)
    return strip_mesh(geometry, _asphalt(road), paint, _MATERIALS, road.mouths, road.width)


def _measure(geometry: TrackGeometry) -> _Road:
    sectors, width = geometry.sectors, usual_width(geometry)
    gates = np.array([sectors.source, sectors.target])
    spans = geometry.right - geometry.left
    lengths = norm(spans)
    breadths = lengths.copy()
    for ends in gates[::-1]:  # Backwards, so that the main route has the last word at a fork.
        square = np.abs(cross(spans.take(ends, axis=0), sectors.directions))
        breadths[ends[::-1]] = square[::-1]
    breadths = np.maximum(breadths, np.maximum(lengths / 4.0, SPECK * width))
    x, y = sectors.columns[:2, :1:-1] - sectors.columns[:2, :2]
    edges = np.sqrt(x * x + y * y)
    depth = np.where(sectors.routes < 0, sectors.routes.max() + 1, sectors.routes)
    lifts = _LIFT * width * (1.0 + 1.0 / (1.0 + depth))
    sags = _sags(sectors.columns)
    near = neighbours(sectors, 2.0 * _KERB_WIDTH * width)
    mouths, fine = find_mouths(sectors, near, width), np.zeros(len(sectors), np.bool_)
    for mouth in mouths:
        fine[mouth.rows] = True
    wanted = np.maximum(sags / _SAG, fine * sectors.lengths * _COLUMNS) / width
    cuts = np.clip(np.ceil(wanted), 1, _most_cuts(geometry)).astype(np.int64)
    rows, places = _counted(cuts)
    marks = np.append(rows + places / cuts[rows], len(sectors))
    return _Road(
        geometry, width, gates, breadths, edges, lifts, marks, sags / cuts, near, mouths, fine
    )


def _most_cuts(geometry: TrackGeometry) -> int:
    return min(max(_MOST_CUTS // len(geometry.sectors), 16), 1000)


def _sags(columns: Floats) -> Floats:
    """How far each sector's diagonals pass above and below the road: half of their own gap."""
    a, b, c, d = columns.transpose(1, 2, 0)
    one, other, twist = c - a, d - b, a - b + c - d
    area = cross(one, other)
    volume = twist[:, 2] * area + one[:, 2] * cross(other, twist) + other[:, 2] * cross(twist, one)
    sags: Floats = np.abs(volume) / np.where(area > 0.0, 4.0 * area, np.inf)
    return sags


def _counted(counts: Ints) -> tuple[Ints, Ints]:
    """Each row as often as its count says, and which time that is."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def _hidden(road: _Road, *lines: Floats) -> Floats:
    """The marks between which any of these lines is on another route's road."""
    sectors, margin = road.geometry.sectors, _SLIVER * road.width
    found = [covered(sectors, road.neighbours, each.T, margin) for each in lines]
    return joined(np.concatenate(found))


def _with(road: _Road, marks: Floats, more: Floats) -> Floats:
    if not len(more):
        return marks
    return with_marks(marks, more, road.geometry.sectors.lengths, _SLIVER * road.width)


def _asphalt(road: _Road) -> list[Strip]:
    """The road's whole width, and then the columns of the mouths from left to right."""

    def strip(keep: Bools | None, left: float, right: float) -> Strip:
        rows, along = cut(road.marks, keep)
        sides = np.full_like(along, left), np.full_like(along, right)
        return Strip(rows, along, *sides, road.lifts[rows], np.full(len(rows), _ASPHALT))

    if not road.mouths:
        return [strip(None, 0.0, 1.0)]
    fine = road.fine[road.marks[:-1].astype(np.int64)]
    columns = (strip(fine, i / _COLUMNS, (i + 1) / _COLUMNS) for i in range(_COLUMNS))
    return [strip(~fine, 0.0, 1.0), *columns]


def _beside(
    road: _Road, side: int, rows: Ints, along: Floats, inset: Floats, slots: Ints, *, inner: bool
) -> Strip:
    """A painted strip from one edge of the road to `inset`, which is towards its middle or not."""
    edge, other = np.full_like(along, side), inset.take(rows, axis=1)
    left, right = (other, edge) if side == inner else (edge, other)
    return Strip(rows, along, left, right, road.lifts[rows] + _PAINT * road.width, slots)


def _line(road: _Road, side: int) -> Strip:
    shares = np.minimum(_LINE_WIDTH * road.width / road.breadths, 0.25).take(road.gates)
    hidden = _hidden(road, np.full_like(shares, side))
    marks = _with(road, road.marks, hidden)
    rows, along = cut(marks, is_clear(marks, hidden) if len(hidden) else None)
    inset = 1.0 - shares if side else shares
    return _beside(road, side, rows, along, inset, np.full(len(rows), _WHITE), inner=True)


def _kerbs(road: _Road, side: int) -> Strip:
    """Red and white blocks along the inside of each bend, of one length from end to end of it."""
    geometry, inner = road.geometry, road.edges[side]
    sectors = geometry.sectors
    turn = cross(*(geometry.forward.take(ends, axis=0) for ends in road.gates))
    bends = (-turn if side else turn) * _KERB_RADIUS * road.width > sectors.lengths
    bends &= ~(geometry.pinched[sectors.source] | geometry.pinched[sectors.target])
    goes_on = bends[:-1] & (sectors.source[1:] == sectors.target[:-1])
    runs = np.cumsum(bends & ~np.append(False, goes_on)) * bends
    lengths = np.bincount(runs, inner * bends)
    pairs = np.round(lengths / (2.0 * _KERB_BLOCK * road.width))
    pairs = np.minimum(pairs, np.bincount(runs) * _most_cuts(geometry) // 2)
    blocks = inner * (2.0 * pairs / np.maximum(lengths, 1e-12))[runs]
    count = running_total(blocks)
    borders = np.interp(np.arange(round(count[-1])), count, np.arange(len(count)))

    # In a tight bend the gates meet just past the edge, and a kerb must stop short of that.
    shares = _KERB_WIDTH * road.width / road.breadths
    rows = np.flatnonzero(bends)
    rooms = _rooms(sectors.columns[:2].take(rows, axis=2).T, side)
    tight = rooms < shares.take(ends := road.gates.take(rows, axis=1))
    np.minimum.at(shares, ends[tight], rooms[tight])
    inset = 1.0 + shares.take(road.gates) if side else -shares.take(road.gates)

    hidden = _hidden(road, np.full_like(inset, side), inset)
    marks = _with(road, _with(road, road.marks, borders), hidden)
    kerbed = (blocks > 0.0) & (inner > SPECK * road.width)
    keep = kerbed[marks[:-1].astype(np.int64)]
    rows, along = cut(marks, keep & is_clear(marks, hidden) if len(hidden) else keep)
    block = count[rows] + blocks[rows] * (along[0] + along[1]) / 2.0
    slots = np.where(block.astype(np.int64) & 1, _WHITE, _RED)
    return _beside(road, side, rows, along, inset, slots, inner=False)


def _rooms(corners: Floats, side: int) -> Floats:
    """(2, sectors): how far each gate can go on past that edge, in its own lengths."""
    entry, exit_ = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 3]
    edge = corners[:, 3 - side] - corners[:, side]
    crossings = np.array([cross(exit_, edge), cross(entry, edge)])
    rooms: Floats = np.maximum(crossings, 0.0) / np.maximum(np.abs(cross(entry, exit_)), 1e-12)
    return 0.9 * rooms


def _chequers(road: _Road) -> list[Strip]:
    """Two rows of squares after the start gate, and before a sprint's last gate."""
    geometry, sectors = road.geometry, road.geometry.sectors
    stations = running_total(sectors.lengths[sectors.routes == 0])
    size = min(_CHEQUER * road.width, stations[-1] / 4.0)
    if size <= 0.0:
        return []
    strips = []
    for start in (0.0,) if geometry.closed else (0.0, stations[-1] - 2.0 * size):
        bounds = np.interp(start + size * np.arange(3), stations, np.arange(len(stations)))
        breadth = road.breadths[sectors.source[min(int(bounds[0]), len(sectors) - 1)]]
        columns = int(np.clip(breadth / (_CHEQUER * road.width), 2, 100))
        for first in (0, 1):
            low, high = bounds[first : first + 2]
            between = road.marks[slice(*np.searchsorted(road.marks, (low, high)))]
            rows, along = cut(np.concatenate([[low], between[between > low], [high]]))
            rows = np.minimum(rows, len(sectors) - 1)
            # Clear of the edge lines, and of the asphalt's triangles in the middle of the road.
            lift = road.lifts[0] + 1.25 * _PAINT * road.width + road.sags[rows].max()
            own = np.arange(first, columns, 2)
            left = np.array([np.repeat(own / columns, len(rows))] * 2)
            rows, along = np.tile(rows, len(own)), np.tile(along, len(own))
            lifts, slots = np.full(len(rows), lift), np.full(len(rows), _WHITE)
            strips.append(Strip(rows, along, left, left + 1.0 / columns, lifts, slots))
    return strips
