"""The road's two edges, and how much room there is beside them.

One rule keeps all that stands beside a road off every other road: it has the ground that is nearer
to its own edge than to theirs. So verges meet in the wedge of a fork, and barriers end at its tip.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, dot, norm, rightward
from ..track.mouths import drape
from ..track.overlaps import covered, is_clear, neighbours
from ..track.roadway import COLUMNS, Roadway, between_roads
from ..track.section import GROUND, TUNNEL
from ..track.strips import Strip, cut, rungs_of, within

LEFT, RIGHT = SIDES = 0, 1
UP = np.array((0.0, 0.0, 1.0))

_FACING = 0.5  # An edge faces another if the cosine between their outward directions is less.
_SHEAR = 0.3
_THINNED = 8
_STOREY = 0.1  # In road widths. Roads that are further apart in height are on two levels.
_LAP = 0.001  # In road widths.
_STEEP = 0.5  # Ground between two roads that would be steeper gives way to a wall.


@dataclass(frozen=True, kw_only=True)
class Rungs:
    """Lines across the road."""

    rows: Ints
    distances: Floats
    """Along all the sectors."""
    points: Floats
    """(2, rungs, 3): on the left edge, and on the right."""
    outward: Floats
    """Likewise: the level step along the rung that leads one metre away from the road."""
    rooms: Floats
    """(2, rungs)."""
    slopes: Floats
    """(2, rungs): of the ground, on its way to meet that of a road close by."""
    drops: Floats
    """(2, rungs): how far below that road's ground then still is."""

    def beside(self, side: int, out: Floats | float, up: Floats | float = 0.0) -> Floats:
        """(rungs, 3): so far out from an edge, or as far as there is room, and so far up."""
        reach = np.minimum(out, self.rooms[side])
        points: Floats = self.points[side] + reach[:, None] * self.outward[side]
        points[:, 2] += reach * self.slopes[side] + up
        return points

    def between(self, rungs: Ints, shares: Floats | None = None) -> "Rungs":
        """These rungs, or else new ones at a share of the way from each to the next."""

        def at(table: Floats, axis: int) -> Floats:
            found = table.take(rungs, axis)
            if shares is not None:
                weights = shares[:, None] if table.ndim == 3 else shares
                found += weights * (table.take(rungs + 1, axis) - found)
            return found

        return Rungs(
            rows=self.rows[rungs if shares is None else rungs + 1],
            distances=at(self.distances, 0),
            points=at(self.points, 1),
            outward=at(self.outward, 1),
            rooms=at(self.rooms, 1),
            slopes=at(self.slopes, 1),
            drops=at(self.drops, 1),
        )


@dataclass(frozen=True, kw_only=True)
class Edges:
    """Pieces of road in driving order, each from one rung to the next."""

    road: Roadway
    rungs: Rungs
    exits: Ints
    """The rung on which each piece ends."""
    free: Bools
    """(2, pieces): whether that edge is clear of other roads."""

    @property
    def rows(self) -> Ints:
        return self.rungs.rows[self.exits]

    @property
    def middles(self) -> Floats:
        return (self.rungs.distances[self.exits - 1] + self.rungs.distances[self.exits]) / 2.0

    def only(self, pieces: Bools) -> "Edges":
        exits, used = self.exits[pieces], np.zeros(len(self.rungs.rows), np.bool_)
        used[exits] = used[exits - 1] = True
        rungs = self.rungs.between(np.flatnonzero(used))
        return replace(
            self, rungs=rungs, exits=np.cumsum(used)[exits] - 1, free=self.free[:, pieces]
        )

    def lowest(self) -> Floats:
        """The height of the road's lowest point on each rung. In a mouth it may be no edge's."""
        road, rungs = self.road, self.rungs
        lowest: Floats = rungs.points[..., 2].min(axis=0)
        own = np.flatnonzero(road.fine[rungs.rows])
        rows = rungs.rows[own].repeat(COLUMNS)
        along = (road.marks_at(rungs.distances[own]).repeat(COLUMNS) - rows).clip(0.0, 1.0)
        across = np.add.outer((0.0, 0.5), np.arange(COLUMNS))
        points = road.points(rows, along, np.tile(across / COLUMNS, len(own))).reshape(-1, 3)
        drape(road.mouths, points, within(rows, along).repeat(2), road.width, len(points))
        lowest[own] = np.minimum(lowest[own], points[:, 2].reshape(-1, 2 * COLUMNS).min(axis=1))
        return lowest

    def runs(self) -> tuple[Ints, Ints]:
        """The first and the last rung of each unbroken run of pieces."""
        breaks = np.diff(self.exits, prepend=-2, append=-1) != 1
        return self.exits[breaks[:-1]] - 1, self.exits[breaks[1:]]

    def at(self, distances: Floats) -> Rungs:
        """Each distance must be on one of the pieces."""
        known = self.rungs.distances
        pieces = np.searchsorted(known[self.exits], distances).clip(None, len(self.exits) - 1)
        entries = self.exits[pieces] - 1
        lengths = np.maximum(known[entries + 1] - known[entries], 1e-12)
        return self.rungs.between(entries, ((distances - known[entries]) / lengths).clip(0.0, 1.0))

    def spread(self, spacing: float, inset: float) -> tuple[Ints, Floats]:
        """Even places along each run, the outer ones `inset` from its ends: runs and distances."""
        begins, ends = (self.rungs.distances[each] for each in self.runs())
        insets = np.minimum(inset, (ends - begins) / 2.0)
        lengths = ends - begins - 2.0 * insets
        most = self.road.most_cuts * len(self.road.spans) / max(lengths.sum(), 1e-12)
        gaps = np.round(lengths * min(1.0 / spacing, most)).astype(np.int64)
        runs, steps = counted(gaps + 1)
        shares = np.where(gaps[runs] > 0, steps / np.maximum(gaps[runs], 1), 0.5)
        return runs, (begins + insets)[runs] + shares * lengths[runs]


def edges_of(road: Roadway, more: Floats) -> Edges:
    """`more` are marks at which the pieces must be cut too."""
    sectors, section, width = road.geometry.sectors, road.section, road.width
    walled = section.shoulder + (section.portal if TUNNEL in road.spans else section.lining)
    reach = max(section.verge + section.thickness, walled)
    near = between_roads(neighbours(sectors, 3.0 * reach, np.inf, own=True), road.spans)
    hidden = [road.hidden(np.full(road.gates.shape, float(side))) for side in SIDES]
    crowded = np.unique(near[0])
    cuts = np.ceil(sectors.lengths[crowded] * COLUMNS / width).clip(1, road.most_cuts)
    owners, steps = counted(cuts.astype(np.int64))
    marks = _coarse_marks(road)
    for each in (*hidden, more, crowded[owners] + steps / cuts[owners]):
        marks = road.with_marks(marks, each)

    rows, along = cut(marks)
    whole = Strip(rows, along, 0.0 * along, 0.0 * along + 1.0, road.lifts[rows], rows)
    lines = rungs_of(sectors, whole, np.zeros(1, np.int64))
    points = road.points(lines.rows, lines.along, lines.across)
    if road.mouths:
        places = np.repeat(within(lines.rows, lines.along), 2)
        drape(road.mouths, points.reshape(-1, 3), places, width, 0)
    points = points.swapaxes(0, 1) + lines.lifts[:, None] * UP

    def from_gates(values: Floats) -> Floats:
        entry, exit_ = values.take(road.gates.take(lines.rows, axis=1))
        blended: Floats = entry + lines.along * (exit_ - entry)
        return blended

    step = (points[RIGHT] - points[LEFT]) * (1.0 - UP) / from_gates(road.breadths)[:, None]
    rungs = Rungs(
        rows=lines.rows,
        distances=road.distances(lines.rows, lines.along),
        points=points,
        outward=np.array([-step, step]),
        rooms=np.array([from_gates(_room_in_bends(road, side, 2.0 * reach)) for side in SIDES]),
        slopes=np.zeros((2, len(step))),
        drops=np.zeros((2, len(step))),
    )
    if len(near[0]):
        _square_up(road, rungs)
        _share_ground(road, rungs, near, hidden, reach)
    free = np.array([is_clear(marks, each) for each in hidden])
    return Edges(road=road, rungs=rungs, exits=lines.exits, free=free)


def _coarse_marks(road: Roadway) -> Floats:
    """An edge is straight from gate to gate, so it needs few of the cuts that a twist does."""
    marks = road.marks
    bent = np.append(road.fine, True)[marks.astype(np.int64)]
    return marks.compress(bent | (marks % 1.0 == 0.0) | (np.arange(len(marks)) % _THINNED == 0))


def _room_in_bends(road: Roadway, side: int, most: float) -> Floats:
    """At each gate."""
    rooms = np.full(len(road.breadths), most)
    found = road.rooms(np.arange(len(road.spans)), side) * road.breadths.take(road.gates)
    tight = found < most
    np.minimum.at(rooms, road.gates[tight], found[tight])
    return rooms


def _square_up(road: Roadway, rungs: Rungs) -> None:
    """A straight branch begins on the other road's gate, which may lie almost along it."""
    geometry, links = road.geometry, road.geometry.links
    link = np.repeat(np.arange(len(links)), geometry.gates.counts + 1)[rungs.rows]
    own = np.flatnonzero(links.at_junction[link])
    _, starts, lengths = (each[rungs.rows[own]] for each in road.links)
    behind = rungs.distances[own] - starts
    # At its own node the branch goes on round a corner, whose gate is the mitre.
    ways = np.where(links.leads_in[link[own]], lengths - behind, np.inf)
    ways = np.where(links.leads_on[link[own]], behind, ways)
    weights = np.clip(ways / np.minimum(3.0 * road.width, lengths), 0.0, 1.0)[:, None]
    for side in SIDES:
        aheads = geometry.sectors.sides[rungs.rows[own], 3 - 2 * side]
        outward, normals = rungs.outward[side, own], rightward(aheads)
        shears = dot(outward, aheads) / np.maximum(dot(outward, normals), 1e-6)
        turns = normals + shears.clip(-_SHEAR, _SHEAR)[:, None] * aheads - outward[:, :2]
        rungs.outward[side, own, :2] += weights * turns * aheads.any(axis=1, keepdims=True)


def _share_ground(
    road: Roadway, rungs: Rungs, near: tuple[Ints, Ints], hidden: list[Floats], reach: float
) -> None:
    """Cut each room to the largest circle that touches the edge there, and crosses no other."""
    sectors, (rows, others) = road.geometry.sectors, near
    firsts, stops = np.searchsorted(rungs.rows, [rows, rows + 1])
    # The rung at a sector's entry belongs to the sector before.
    firsts -= (firsts > 0) & (sectors.source[rows] == sectors.target[rows - 1])
    pairs, steps = counted(stops - firsts)
    # Both of the other sector's edges, each running with the road on its left.
    every, others = np.repeat(firsts[pairs] + steps, 2), np.repeat(others[pairs], 2)
    corners = np.tile((1, 3), len(pairs))
    normals, passing = rightward(sectors.sides[others, corners]), _passing(road, near, reach)
    for side in SIDES:
        cosines = dot(rungs.outward[side].take(every, axis=0), normals)
        facing = np.flatnonzero((cosines < _FACING) & normals.any(axis=1))
        own, other, corner = every[facing], others[facing], corners[facing]
        begin, end = (sectors.corners[other, each % 4] for each in (corner, corner + 1))
        radii, rises, shares = _circles(rungs, side, own, (begin, end), normals[facing])
        # A bridge, a tunnel, or a road that passes over or under, has no ground to share.
        built = (road.spans[rungs.rows[own]] != GROUND) | (road.spans[other] != GROUND)
        apart = built | (passing[rungs.rows[own]] & passing[other])
        meets = (radii < 1.5 * reach) & ~(
            apart & (np.abs(rises) > _STOREY * road.width + radii / 4)
        )
        rises = np.where(built, 0.0, rises)
        # Only an edge that shows has ground to claim.
        step = 0.05 * road.width / np.maximum(sectors.lengths[other], 1e-12)
        along = np.where(corner == 1, shares, 1.0 - shares)
        marks = other + np.clip([along - step, along + step], 1e-6, 1.0 - 1e-6)
        left, right = ((np.searchsorted(each, marks) % 2 == 0).any(axis=0) for each in hidden)
        meets &= np.where(corner == 1, right, left)
        # Two routes lie at different lifts, so they can overlap a little, and leave no crack.
        radii += _LAP * road.width * (sectors.routes[rungs.rows[own]] != sectors.routes[other])
        own, radii, rises = own[meets], radii[meets], rises[meets]
        order = np.lexsort((radii, own))
        least = order[np.diff(own[order], prepend=-1) != 0]
        own, radii, rises = own[least], radii[least], rises[least]
        rungs.rooms[side, own] = np.minimum(rungs.rooms[side, own], radii)
        fades = np.clip(3.0 - 2.0 * radii / reach, 0.0, 1.0)
        slopes = rises / np.maximum(2.0 * radii, 0.02 * road.width)
        gentle = np.clip(2.0 - np.abs(slopes) / _STEEP, 0.0, 1.0)
        rungs.slopes[side, own] = fades * gentle * slopes
        rungs.drops[side, own] = np.maximum(-rises, 0.0) * (1.0 - fades * gentle) * fades


def _passing(road: Roadway, near: tuple[Ints, Ints], reach: float) -> Bools:
    """The sectors at and around each place where one road goes over another."""
    sectors, (rows, others) = road.geometry.sectors, near
    heights = sectors.columns[2].mean(axis=0)
    apart = np.abs(heights[rows] - heights[others]) > 2.0 * _STOREY * road.width
    middle = np.full((len(heights), 2), 0.5)
    marks = covered(sectors, (rows[apart], others[apart]), middle, 0.0)
    distances = np.interp(marks, np.arange(len(road.driven)), road.driven)
    around = (road.width + 3.0 * reach) * np.array((-1.0, 1.0))
    firsts, lasts = road.marks_at(distances + around).astype(np.int64).T
    ends = (np.bincount(each, None, len(heights) + 2) for each in (firsts, lasts + 1))
    return np.cumsum(np.subtract(*ends))[: len(heights)] > 0


def _circles(
    rungs: Rungs, side: int, own: Ints, lines: tuple[Floats, Floats], normals: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each circle that touches a rung's end and a line: its radius, the rise from the one to
    the other, and the share of the line that lies before it.
    """
    points, outward = rungs.points[side, own], rungs.outward[side, own]
    begins, spans = lines[0] - points, lines[1] - lines[0]
    gaps = -dot(begins, normals)
    radii = np.maximum(gaps, 0.0) / (1.0 - dot(outward, normals))
    shares = dot(radii[:, None] * outward - begins, spans) / np.maximum(dot(spans, spans), 1e-18)
    touches = begins + shares.clip(0.0, 1.0)[:, None] * spans
    ahead = dot(touches, outward)
    at_ends = np.where(ahead > 0.0, norm(touches) ** 2 / np.maximum(2.0 * ahead, 1e-12), np.inf)
    radii = np.where((shares >= 0.0) & (shares <= 1.0), radii, at_ends)
    # An edge may be a sliver into the other road before it counts as hidden.
    behind = gaps < -0.01 * norm(rungs.points[RIGHT, own] - rungs.points[LEFT, own])
    return np.where(behind, np.inf, radii), touches[:, 2], shares.clip(0.0, 1.0)
