"""A branch lies on the road that it leaves or joins, until it is clear of that road.

Its own heights would otherwise cut through that road, or hang over it. Gates only rise and tilt,
and more are put between them where the surface needs it, so nothing changes in plan.
Off the low edge of a bank it levels out, since the ground is likely to be there. A gate is
straight, so one that lies across that crease takes the line that is nearest to both sides, and
the two sides themselves go to `Sectors.creases`.
"""

import heapq
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, norm, rightward, running_total, smoothstep
from ..limits import STEEPEST_BANK
from .gates import Gates, with_gates
from .height import height_terms, road_height
from .links import Links
from .routes import NONE
from .sectors import corners_of, faulty, place_in, surface_terms
from .spacing import BANK, Z

# These are in road widths.
_STRIDE = 1.0 / 7.0  # Between the places where a gate may be added.
_FURTHEST = 300.0  # From the junction to the last of those.
_CLOSE = 0.0007  # No gate is moved, or added, for less.
_TOUCH = 0.002
_FRINGE = 0.125  # Beside the road, where its say in a gate's line runs out.
_FLYOVER = 0.3  # A node that is further above or below the road is not meant to lie on it.
_ROOM = 1.0  # The least in which a branch gets back to its own heights.
_RUN_OUT = 3.0  # In which it gives up the slope that it left the road with.

_RAMP = 0.08  # The gradient that leads back to its own heights, where nodes are too near.
_ACROSS = np.linspace(-1.0, 1.0, 9)
_FINELY = np.linspace(-1.0, 1.0, 41)  # A crease may be anywhere across a gate.
_OVERHANG = 0.003  # The say that a gate's part beside the road has, next to its part on the road.
_AT_A_TIME = 28  # Places that look for the road together.


class Surface(NamedTuple):
    """What some sectors are like at each of some points."""

    heights: Floats
    """Beside the road its tilt carries on."""
    outside: Floats
    """How far the point is from the road in plan. Negative on it."""
    low_edges: Floats
    """The height of the road's lower edge there."""
    downhill: Bools
    """Whether that edge is the nearer one."""


class _Rungs(NamedTuple):
    """A branch's gates from a junction on, and the places between them that could have one."""

    marks: Floats
    """Whole at a gate, which it counts from the junction."""
    along: Floats
    centres: Floats
    halves: Floats
    nodes: Ints
    """The rungs that are nodes, and the last one."""


def surface_near(corners: Floats, points: Floats, terms: Floats | None = None) -> Surface:
    """`terms` are the sectors' `height_terms`, which tell of creases."""
    u, across, beside, beyond = place_in(corners, points[:, None])
    off_an_end = np.sqrt(np.maximum(beside, 0.0) ** 2 + beyond * beyond)
    outside = np.where(beyond > 0.0, off_an_end, beside)
    nearest = np.arange(len(points)), outside.argmin(axis=1)
    terms = (height_terms(corners[..., 2]) if terms is None else terms)[nearest[1]].T
    u, across = u[nearest], across[nearest]
    on_road = np.clip(across, -1.0, 1.0)
    left, right, heights = (
        road_height(terms, u, each) for each in (np.full(len(u), -1.0), np.ones(len(u)), on_road)
    )
    tilts = (right - left) / 2.0
    heights += (across - on_road) * tilts
    return Surface(heights, outside[nearest], np.minimum(left, right), across * tilts < 0.0)


def seated(gates: Gates, links: Links, *, smooth: bool) -> Gates:
    """A straight track with no bank keeps the gates that version 1 gave it, one to a node.

    Games and scripts count on those. The checks tell of its ledges.
    """
    banked = bool(gates.halves[:, 2].any())
    rows = np.flatnonzero(links.at_junction & (smooth or banked or gates.counts > 0))
    if not len(rows) or not (banked or np.ptp(gates.centres[:, 2])):
        return gates
    for link in rows.tolist():
        route = links.routes[link]
        branch = np.flatnonzero(links.routes == route) if route > 0 else [link]
        for step, is_own_road in ((1, links.leads_on), (-1, links.leads_in)):
            if not is_own_road[link]:
                gates = _seat(gates, links, slice(branch[0], branch[-1] + 1), step, smooth)
    return gates


def _path(gates: Gates, own: slice, step: int) -> tuple[Ints, Ints]:
    """The sectors of these links and their gates, both from the junction on."""
    first = own.start + int(gates.counts[: own.start].sum())
    rows = first + np.arange(own.stop - own.start + int(gates.counts[own].sum()))
    path = np.append(gates.sectors.source[rows], gates.sectors.target[rows[-1]])
    return rows[::step], path[::step]


def _seat(gates: Gates, links: Links, own: slice, step: int, smooth: bool) -> Gates:
    """`own` is the branch's links, and `step` is 1 at its fork and -1 at its merge."""
    rows, path = _path(gates, own, step)
    if gates.seated is not None:  # The fork's mouth is done.
        path = path[: np.append(gates.seated[path[1:-1]], True).argmax() + 2]
    width = 2.0 * float(norm(gates.halves[path[0]]))
    if width < 1e-6:
        return gates
    rungs = _rungs(gates, path, width)
    surface = _under(gates, int(rows.min()), int(path[0]), rungs, width)
    if surface is None:
        return gates
    heights, outside, floors = surface
    now = rungs.centres[: len(heights), 2:] + _ACROSS * rungs.halves[: len(heights), 2:]
    gaps = np.maximum(heights, floors) - now
    held = _held(rungs, gaps, outside, width)
    ledges = np.abs(gaps[: held + 1][outside[: held + 1] < _TOUCH * width])
    if not held or ledges.max(initial=0.0) < _CLOSE * width:
        return gates

    on = slice(held + 1)
    lines, sides = _lines((heights - now)[on], (floors - now)[on], outside[on], width)
    shifts = _faded(rungs, lines, float(floors[held].min()), width, smooth)
    creased, sides = sides.any(), np.vstack([sides, np.zeros((len(shifts) - len(sides), 2, 2))])
    marks = rungs.marks[: len(shifts)]
    kept = _needed(marks, shifts[:, None] + sides, _CLOSE * width)
    used = rows[: int(np.ceil(marks[-1]))]
    if faulty(_corners(gates, used)).any():
        return gates

    added = marks[kept][marks[kept] % 1.0 > 0.0][::step]
    shares = added % 1.0 if step > 0 else 1.0 - added % 1.0
    gates = with_gates(gates, links, rows[added.astype(np.int64)], shares)  # A copy, in any case.
    moved, kept = _path(gates, own, step)[1][1 : len(kept) - 1], kept[1:-1]
    _shift(gates, moved, *shifts[kept].T)
    flags = np.zeros(len(gates.centres), np.bool_) if gates.seated is None else gates.seated
    flags[moved[kept <= held]] = True
    creases = gates.creases
    if creased:
        creases = np.zeros((len(flags), 2, 2)) if creases is None else creases
        creases[moved] = sides[kept] @ ((1.0, 1.0), (-1.0, 1.0))
    return replace(gates, seated=flags, creases=creases)


def _rungs(gates: Gates, path: Ints, width: float) -> _Rungs:
    centres, halves = gates.centres[path], gates.halves[path]
    lengths = norm(np.diff(centres, axis=0))
    along = running_total(lengths)
    near = np.clip(_FURTHEST * width - along[:-1], 0.0, lengths)
    parts = np.maximum(np.round(near / (_STRIDE * width)), 1.0).astype(np.int64)
    firsts = np.append(0, np.cumsum(parts))
    rows = np.repeat(np.arange(len(parts)), parts)
    shares = (np.arange(len(rows)) - firsts[rows]) * (near / np.maximum(lengths, 1e-9) / parts)[
        rows
    ]
    marks = np.append(rows + shares, len(parts))
    table = np.column_stack([along, centres, halves])
    table = np.vstack([table[rows] + shares[:, None] * np.diff(table, axis=0)[rows], table[-1:]])
    is_node = path < len(gates.centres) - gates.counts.sum()
    is_node[-1] = True
    return _Rungs(marks, table[:, 0], table[:, 1:4], table[:, 4:], firsts[is_node])


def _under(
    gates: Gates, stop: int, junction: int, rungs: _Rungs, width: float
) -> tuple[Floats, Floats, Floats] | None:
    """(rungs, across): the first three of `Surface`, as far as the first rung that is clear.

    The road is that of the sectors before row `stop` which join on to the junction. It is followed
    a stretch at a time, so that another deck is never taken for it.
    """
    found, start, ways = [], junction, _Ways(gates, stop)
    for first in range(0, len(rungs.marks), _AT_A_TIME):
        part = slice(first, first + _AT_A_TIME)
        points = (rungs.centres[part, None] + _ACROSS[:, None] * rungs.halves[part, None])[..., :2]
        reach = float(norm(rungs.centres[first] - gates.centres[start]) + np.ptp(rungs.along[part]))
        rows = ways.near(start, 1.25 * reach + width)
        corners = _corners(gates, rows)
        low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
        plan, margin = corners[..., :2], _STRIDE * width + _FRINGE * width
        near = ((plan.min(axis=1) <= high + margin) & (plan.max(axis=1) >= low - margin)).all(1)
        if not near.any():
            break
        rows, corners = rows[near], corners[near]
        ends = gates.sectors.source[rows], gates.sectors.target[rows]
        terms = surface_terms(corners, gates.creases, *ends)
        surface = surface_near(corners, points.reshape(-1, 2), terms)
        found.append(np.reshape(surface[:3], (3, -1, len(_ACROSS))))
        clear = np.flatnonzero(found[-1][1].min(axis=1) >= _TOUCH * width)
        if len(clear):
            found[-1] = found[-1][:, : clear[0] + 1]
            break
        start = int(ends[0][norm(gates.centres[ends[0]] - rungs.centres[part][-1]).argmin()])
    if not found:
        return None
    heights, outside, floors = np.concatenate(found, axis=1)
    return heights, outside, floors


class _Ways:
    """The sectors before a row, to be followed in any direction."""

    def __init__(self, gates: Gates, stop: int) -> None:
        sectors = gates.sectors
        self._gates, self._stop = gates, stop
        self._neighbours = sectors.neighbours(len(gates.centres))
        self._turnings: dict[int, list[int]] = {}
        for row in np.flatnonzero(sectors.at_junction[:stop]).tolist():
            for end in (sectors.source, sectors.target):
                self._turnings.setdefault(end.item(row), []).append(row)

    def near(self, gate: int, reach: float) -> Ints:
        """Those that come within so far of a gate, by road."""
        sectors, centres = self._gates.sectors, self._gates.centres
        waiting, found = [(0.0, gate)], set()
        while waiting:
            far, gate = heapq.heappop(waiting)
            own = (each.item(gate) for each in self._neighbours)
            for row in (*own, *self._turnings.get(gate, ())):
                if NONE < row < self._stop and row not in found:
                    found.add(row)
                    other = sectors.source.item(row) + sectors.target.item(row) - gate
                    x, y = (centres.item(other, i) - centres.item(gate, i) for i in range(2))
                    if (further := far + abs(complex(x, y))) < reach:
                        heapq.heappush(waiting, (further, other))
        return np.array(sorted(found), np.int64)


def _corners(gates: Gates, rows: Ints) -> Floats:
    both = np.concatenate([gates.sectors.source[rows], gates.sectors.target[rows]])
    centres, halves, entries = gates.centres[both], gates.halves[both], np.arange(len(rows))
    return corners_of(centres - halves, centres + halves, entries, entries + len(rows))


def _held(rungs: _Rungs, gaps: Floats, outside: Floats, width: float) -> int:
    """The last rung to lie on the road. That is the first clear one, as the way to it is not."""
    nodes = rungs.nodes[rungs.nodes < min(len(gaps), len(rungs.marks) - 1)]
    apart = np.abs(gaps[nodes, outside[nodes].argmin(axis=1)]) > _FLYOVER * width
    if apart[1:].any():
        return int(nodes[apart[1:].argmax()])
    return min(len(gaps) - 1, len(rungs.marks) - 2)


def _lines(gaps: Floats, floors: Floats, outside: Floats, width: float) -> tuple[Floats, Floats]:
    """Each rung's line as `_fitted` gives it, and (rungs, 2, 2): those of a crease's sides over it.

    The road is `gaps` above the rungs, and the level beside its low edge is `floors` above them.
    """
    on_road = np.clip(1.0 - outside / (_FRINGE * width), 0.0, 1.0) ** 2 + _OVERHANG
    lines, sides = _fitted(gaps, on_road), np.zeros((len(gaps), 2, 2))
    if (floors - gaps).max() > _CLOSE * width:
        top, say = np.maximum(gaps, floors), np.where(gaps < floors, 1.0, _OVERHANG)
        level = _fitted(floors, say)
        # Where the road twists, that line would come up through it further in.
        through = level[:, :1] + level[:, 1:] * _ACROSS > top + _CLOSE * width
        level = _fitted(floors, np.where(through & (outside < 0.0), 1.0, say))
        over = (level[:, :1] + level[:, 1:] * _ACROSS - top) * (outside < 0.0)
        level[:, 0] -= np.maximum(over.max(axis=1), 0.0)
        sides = np.stack([lines, level], axis=1)
        lines = _fitted(top, np.maximum(on_road, say))
        sides -= lines[:, None]
    lines[0] = sides[0] = 0.0
    return lines, sides


def _fitted(gaps: Floats, weights: Floats) -> Floats:
    """(gates, 2): the rise of each gate, and of its right end over that, which closes the gaps."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    middles = weights @ _ACROSS
    arms = _ACROSS - middles[:, None]
    tilts = (weights * arms * gaps).sum(axis=1) / (weights * arms * arms).sum(axis=1)
    return np.column_stack([(weights * gaps).sum(axis=1) - tilts * middles, tilts])


def _faded(rungs: _Rungs, shifts: Floats, floor: float, width: float, smooth: bool) -> Floats:
    """The shifts of the rungs on the road, and then of those that lead back to the own heights."""
    held = len(shifts) - 1
    past = rungs.along[held:] - rungs.along[held]
    end = int(rungs.nodes[rungs.nodes > held][0]) - held
    rise, tilt = np.abs(shifts[held]).tolist()
    if past[end] < _ROOM * width and rise - tilt < _FLYOVER * width:
        room = max(_ROOM * width, (rise + tilt) / _RAMP)
        end = min(int(np.searchsorted(past, room)), len(past) - 1)
    past, rest = past[: end + 1], max(past[end], 1e-9)
    share = past / rest
    if not smooth:
        return np.vstack([shifts[:-1], shifts[held] * (1.0 - share)[:, None]])
    faded = shifts[held] * (1.0 - smoothstep(share))[:, None]
    slope = (shifts[held, 0] - shifts[held - 1, 0]) / max(np.ptp(rungs.along[held - 1 :][:2]), 1e-9)
    faded[:, 0] += slope * past * np.maximum(1.0 - past / min(rest, _RUN_OUT * width), 0.0) ** 2
    own = slice(held, held + end + 1)
    lows = rungs.centres[own, 2] + faded[:, 0] - np.abs(rungs.halves[own, 2] + faded[:, 1])
    faded[1:, 0] += np.maximum(min(floor, lows[0], lows[-1]) - lows[1:], 0.0)
    return np.vstack([shifts[:-1], faded])


def _needed(marks: Floats, sides: Floats, tolerance: float) -> Ints:
    """The rungs to have gates, so that the rest are near enough. `sides` is (rungs, 2, 2)."""
    lifts = sides[..., :1] + sides[..., 1:] * (
        _FINELY if np.ptp(sides, axis=1).any() else (-1.0, 1.0)
    )
    kept, rows = marks % 1.0 == 0.0, np.arange(len(marks))
    kept[-1], wanted = True, lifts.max(axis=1)
    while True:
        have = np.flatnonzero(kept)
        gap = np.minimum(np.cumsum(kept), len(have) - 1)
        a, b = have[gap - 1], have[gap]
        shares = ((marks - marks[a]) / (marks[b] - marks[a]))[:, None, None]
        errors = np.abs((lifts[a] + shares * (lifts[b] - lifts[a])).max(axis=1) - wanted).max(1)
        worst = np.maximum.reduceat(errors, have[:-1])[gap - 1]
        if not len(more := rows[(errors == worst) & (errors > tolerance) & ~kept]):
            return have
        kept[more] = True


def _shift(gates: Gates, rows: Ints, rises: Floats, tilts: Floats) -> None:
    reaches = np.maximum(norm(gates.halves[rows]), 1e-9)
    steepest = np.tan(np.radians(STEEPEST_BANK))
    slopes = np.clip((gates.halves[rows, 2] + tilts) / reaches, -steepest, steepest)
    gates.centres[rows, 2] += rises
    gates.halves[rows, 2] = slopes * reaches
    pinches = dot(gates.centres[rows] - gates.measures[:3, rows].T, rightward(gates.forward[rows]))
    gates.measures[Z, rows] = gates.centres[rows, 2] - slopes * pinches
    gates.measures[BANK, rows] = np.degrees(np.arctan(slopes)).clip(-STEEPEST_BANK, STEEPEST_BANK)
