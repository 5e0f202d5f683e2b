"""The paint on a track: lines, kerbs, the start line and the grid.

Every size here is in road widths, so that a track looks the same at any scale.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross, dot, running_total
from ..materials import RED_PAINT, WHITE_PAINT, slot_of
from .overlaps import is_clear
from .poses import grid_slots
from .roadway import SPECK, Roadway
from .strips import Strip, cut

_WHITE, _RED = slot_of(WHITE_PAINT), slot_of(RED_PAINT)
_ASPHALT = 0  # Among the words of `surface`.

_LINE_WIDTH = 0.025
_DASH_WIDTH, _DASH, _DASH_PERIOD = 0.018, 0.35, 0.9
_KERB_WIDTH = 0.09
_KERB_BLOCK = 0.2
_KERB_RADIUS = {"inside": 12.0, "racing": 7.0}  # Bends that are tighter get kerbs.
_EXIT = 1.5  # An exit kerb lies so far before the end of its bend, and after it.
_SHORTEST_BEND = 0.5  # Radians of turn that earn an apex and an exit.
_CHEQUER = 0.08
_GRID_SLOTS = 12
_MOST_DASHES = 100_000


def markings(road: Roadway) -> list[Strip]:
    look, strips = road.geometry.track.look, []
    if look.edge_lines:
        strips += [_line(road, side) for side in (0, 1)]
    if look.kerbs in _KERB_RADIUS:
        strips += [_kerbs(road, side, each) for side, each in enumerate(_kerbed(road, look.kerbs))]
    if look.centre_line:
        strips.append(_dashes(road))
    if look.start_line:
        strips += _chequers(road)
    if look.grid_marks:
        strips += _grid(road)
    return strips


def _beside(
    road: Roadway, side: int, rows: Ints, along: Floats, inset: Floats, slots: Ints, *, inner: bool
) -> Strip:
    """A painted strip from one edge of the road to `inset`, which is towards its middle or not."""
    edge, other = np.full_like(along, side), inset.take(rows, axis=1)
    left, right = (other, edge) if side == inner else (edge, other)
    return Strip(rows, along, left, right, road.lifts[rows] + 1.2 * road.layer, slots)


def _clear(road: Roadway, marks: Floats, wanted: Bools, *lines: Floats) -> tuple[Ints, Floats]:
    """The stretches between marks in the `wanted` sectors, where no line is on another road."""
    hidden = road.hidden(*lines)
    marks = road.with_marks(marks, hidden)
    keep = wanted[marks[:-1].astype(np.int64)]
    return cut(marks, keep & is_clear(marks, hidden) if len(hidden) else keep)


def _line(road: Roadway, side: int) -> Strip:
    shares = np.minimum(_LINE_WIDTH * road.width / road.breadths, 0.25).take(road.gates)
    rows, along = _clear(road, road.marks, road.surfaces == _ASPHALT, np.full_like(shares, side))
    inset = 1.0 - shares if side else shares
    return _beside(road, side, rows, along, inset, np.full(len(rows), _WHITE), inner=True)


def _runs(road: Roadway, wanted: Bools) -> Ints:
    """A number from 1 for each unbroken run of these sectors, and 0 for the others."""
    goes_on = wanted[:-1] & (road.gates[0, 1:] == road.gates[1, :-1])
    return np.where(wanted, np.cumsum(wanted & ~np.append(False, goes_on)), 0)


def _kerbed(road: Roadway, style: str) -> list[Bools]:
    """The sectors that have a kerb on their left, and on their right."""
    geometry, lengths = road.geometry, road.geometry.sectors.lengths
    turn = cross(*(geometry.forward.take(ends, axis=0) for ends in road.gates))
    sides = [sign * turn * _KERB_RADIUS[style] * road.width > lengths for sign in (1.0, -1.0)]
    if style == "racing":
        sides = _apexes_and_exits(road, sides, np.abs(turn))
    fit = ~geometry.pinched.take(road.gates).any(axis=0) & (road.surfaces == _ASPHALT)
    return [each & fit for each in sides]


def _apexes_and_exits(road: Roadway, bends: list[Bools], turns: Floats) -> list[Bools]:
    middles, routes = (road.driven[1:] + road.driven[:-1]) / 2.0, road.geometry.sectors.routes
    apexes, exits = [], []
    for inside in bends:
        runs = _runs(road, inside)
        apexes.append(inside & (np.bincount(runs, turns)[runs] > _SHORTEST_BEND))
        lasts = np.flatnonzero(apexes[-1] & (runs != np.append(runs[1:], 0)))
        reach = np.array([[-_EXIT], [_EXIT]]) * road.width
        firsts, stops = np.searchsorted(middles, road.driven[lasts + 1] + reach)
        owners, steps = counted(stops - firsts)
        rows, outside = firsts[owners] + steps, np.zeros_like(inside)
        outside[rows[routes[rows] == routes[lasts[owners]]]] = True
        exits.append(outside)
    return [apexes[0] | exits[1], apexes[1] | exits[0]]


def _kerbs(road: Roadway, side: int, kerbed: Bools) -> Strip:
    """Red and white blocks, of one length from end to end of each kerb."""
    x, y = road.geometry.sectors.columns[:2, 3 - side] - road.geometry.sectors.columns[:2, side]
    edges, runs = np.sqrt(x * x + y * y), _runs(road, kerbed)
    lengths = np.bincount(runs, edges * kerbed)
    pairs = np.round(lengths / (2.0 * _KERB_BLOCK * road.width))
    pairs = np.minimum(pairs, np.bincount(runs) * road.most_cuts // 2)
    blocks = edges * (2.0 * pairs / np.maximum(lengths, 1e-12))[runs]
    count = running_total(blocks)
    borders = np.interp(np.arange(round(count[-1])), count, np.arange(len(count)))

    shares, rows = _KERB_WIDTH * road.width / road.breadths, np.flatnonzero(kerbed)
    rooms = road.rooms(rows, side)
    tight = rooms < shares.take(ends := road.gates.take(rows, axis=1))
    np.minimum.at(shares, ends[tight], rooms[tight])
    inset = 1.0 + shares.take(road.gates) if side else -shares.take(road.gates)

    wanted = (blocks > 0.0) & (edges > SPECK * road.width)
    marks = road.with_marks(road.marks, borders)
    rows, along = _clear(road, marks, wanted, np.full_like(inset, side), inset)
    block = count[rows] + blocks[rows] * (along[0] + along[1]) / 2.0
    slots = np.where(block.astype(np.int64) & 1, _WHITE, _RED)
    return _beside(road, side, rows, along, inset, slots, inner=False)


def _patches(road: Roadway, begins: Floats, ends: Floats, left: Floats, right: Floats) -> Strip:
    """White, between distances along the sectors and shares across. None may end on the next."""
    low, high = road.marks_at(begins), road.marks_at(ends)
    firsts = np.searchsorted(road.marks, low, "right") - 1
    owners, steps = counted(np.maximum(np.searchsorted(road.marks, high) - firsts, 0))
    pieces = road.marks[firsts[owners] + steps + np.array([[0], [1]])]
    rows = pieces[0].astype(np.int64)
    along = pieces.clip(low[owners], high[owners]) - rows
    # Clear of the edge lines, and of the surface's triangles in the middle of the road.
    sags = np.zeros(len(low))
    np.maximum.at(sags, owners, road.sags[rows])
    lifts = road.lifts[rows] + 1.5 * road.layer + sags[owners]
    left, right = (np.array([each[owners]] * 2) for each in (left, right))
    return Strip(rows, along, left, right, lifts, np.full(len(rows), _WHITE))


def _dashes(road: Roadway) -> Strip:
    period = max(_DASH_PERIOD * road.width, road.driven[-1] / _MOST_DASHES)
    begins = np.arange(period / 2.0, road.driven[-1] - period, period)
    ends = begins + _DASH * road.width
    marks = road.marks_at(np.array([begins, ends]))
    first, last = marks.astype(np.int64)
    hidden = np.searchsorted(road.hidden(np.full(road.gates.shape, 0.5)), marks)
    runs = _runs(road, road.surfaces == _ASPHALT)
    keep = (runs[first] > 0) & (runs[first] == runs[last])
    keep &= (hidden[0] == hidden[1]) & (hidden[0] % 2 == 0)
    half = np.minimum(_DASH_WIDTH * road.width / road.breadths[road.gates[0, first[keep]]], 0.2) / 2
    return _patches(road, begins[keep], ends[keep], 0.5 - half, 0.5 + half)


def _chequers(road: Roadway) -> list[Strip]:
    """Two rows of squares after the start gate, and before a sprint's last gate."""
    sectors = road.geometry.sectors
    length = road.driven[np.count_nonzero(sectors.routes == 0)]
    size = min(_CHEQUER * road.width, length / 4.0)
    if size <= 0.0:
        return []
    strips = []
    for start in (0.0,) if road.geometry.closed else (0.0, length - 2.0 * size):
        breadth = road.breadths[sectors.source[np.searchsorted(road.driven, start, "right") - 1]]
        columns = int(np.clip(breadth / (_CHEQUER * road.width), 2, 100))
        for first in (0, 1):
            left = np.arange(first, columns, 2) / columns
            begins = np.full(len(left), start + first * size)
            strips.append(_patches(road, begins, begins + size, left, left + 1.0 / columns))
    return strips


def _grid(road: Roadway) -> list[Strip]:
    """A bracket round the nose of each car."""
    geometry, car = road.geometry, road.geometry.track.vehicle
    if geometry._malformed or not 0.0 < 1.5 * car.width < road.width:
        return []
    slots = grid_slots(geometry, _GRID_SLOTS)
    if not slots:
        return []
    rows, points = np.array([x.sector for x in slots]), np.array([x.position for x in slots])
    stations = np.array([x.progress for x in slots]) % geometry.length
    along = (stations - road.driven[rows]) / np.maximum(geometry.sectors.lengths[rows], 1e-12)
    left, right = road.points(rows, along, np.array([0.0 * along, 0.0 * along + 1.0])).swapaxes(
        0, 1
    )
    squares = np.maximum(dot(right - left, right - left), 1e-12)
    middles, metre = dot(points - left, right - left) / squares, 1.0 / np.sqrt(squares)
    line, noses = 0.08 * car.width, stations + 0.6 * car.length
    low, high = ((middles + each * 0.65 * car.width * metre).clip(0.0, 1.0) for each in (-1, 1))
    backs = np.maximum(noses - 0.3 * car.length, 0.0)
    return [
        _patches(road, noses, noses + line, low, high),
        _patches(road, backs, noses, low, low + line * metre),
        _patches(road, backs, noses, high - line * metre, high),
    ]
