"""The edges of the paving in short pieces, and the room that there is beside each.

The room at a point is the radius of the largest circle that touches the edge there and crosses no
other on its level. What is squeezed into that lies on no road, and meets its neighbour halfway.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import get_args

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross, dot, norm, rightward, running_total, unit
from .cover import Boxes, Cover
from .crossings import HEADROOM
from .stretches import Build, Stretches

PARAPET, LINING, WING = 0.3, 0.5, 1.6
"""In metres, the thickness of a bridge's parapet, a tunnel's wall and the block at its mouth."""
NONE = -1
BUILDS: tuple[Build, ...] = get_args(Build)
_SIDES: dict[Build, tuple[float, float]] = {
    "ground": (0.0, 0.0),
    "ramp": (0.0, PARAPET),
    "bridge": (0.5, PARAPET),
    "tunnel": (0.8, LINING),
    "mouth": (0.8, WING),
}
"""The least footway, and the wall beyond it."""
_STEP, _MOST_STEPS = 2.0, 1_000_000  # Between two looks at the room.
_SHORTEST = 1e-3
_NOTCH = np.cos(np.radians(45.0))  # In a sharper notch, the two edges are strangers.
_NEIGHBOUR = 0.6  # So near, an edge that runs the same way is this one's own next piece.
_MITRE, _MOST_NUDGES = 1.5, 60
_NARROWEST = 0.1


@dataclass(frozen=True, eq=False)
class Edges:
    """Straight pieces with the paving on their left. The second axis is a piece's two ends."""

    points: Floats
    """(pieces, 2, 3)."""
    outward: Floats
    """(pieces, 2, 3): level, and longer than 1 at a corner, so that a band keeps its width."""
    footway: Floats
    """(pieces, 2): its width."""
    outer: Floats
    """(pieces, 2): from the edge to the back of the wall beyond that."""
    builds: Ints
    """Places in `BUILDS`."""
    links: Ints
    following: Ints
    """The row of the piece that carries on from each, or `NONE`."""

    def __len__(self) -> int:
        return len(self.links)

    def only(self, kept: Bools) -> "Edges":
        rows = np.append(np.where(kept, np.cumsum(kept) - 1, NONE), NONE)
        own = Edges(*(getattr(self, each.name)[kept] for each in fields(self)))
        return replace(own, following=rows[own.following])

    def built(self, *builds: Build) -> "Edges":
        return self.only(np.isin(self.builds, [BUILDS.index(each) for each in builds]))

    def beside(self, out: Floats | float, up: Floats | float = 0.0) -> Floats:
        """(pieces, 2, 3)."""
        found: Floats = self.points + self.outward * np.expand_dims(out, -1)
        found[..., 2] += up
        return found

    def strips(self) -> Floats:
        """(pieces, 4, 3): the ground that all beside the road takes up, facing up."""
        inner, outer = self.points, self.beside(self.outer)
        return np.stack([inner[:, 0], outer[:, 0], outer[:, 1], inner[:, 1]], axis=1)


def edges_of(stretches: Stretches, paving: Cover) -> Edges:
    """Those that have something beside them, and room for it."""
    whole = _whole(stretches)
    wanted = whole.only(whole.outer.max(axis=1) > 0.0)
    if not len(wanted):
        return wanted
    edges, firsts = _divided(wanted)
    lasts = np.flatnonzero(edges.following == NONE)
    ends = edges.following.copy()
    ends[lasts] = len(edges) + np.arange(len(lasts))
    both = np.column_stack([np.arange(len(edges)), ends])
    points, outward = (
        np.concatenate([x[:, 0], x[lasts, 1]]) for x in (edges.points, edges.outward)
    )
    room = _room(points, outward, whole.points, float(edges.outer.max()))[both]
    # A little way along the piece too, or in a notch it would lie on the other edge.
    along = unit(edges.points[:, 1] - edges.points[:, 0])[:, None] * np.array([[0.02], [-0.02]])
    probes = edges.beside(0.01)
    probes[..., :2] += along
    free = ~paving.lies_below(probes, -HEADROOM, HEADROOM).any(axis=1)

    pinched = (room < edges.outer).any(axis=1)
    outer = np.minimum(edges.outer, np.maximum(room, 5.0 * _SHORTEST))
    # A wall that has too little room is thinned, to a parapet, before the footway gives way.
    wall = np.minimum(edges.outer - edges.footway, PARAPET)
    edges = replace(edges, outer=outer, footway=np.clip(outer - wall, 0.0, edges.footway))
    pinched |= _fan_out(edges)
    plain = free & ~pinched & (edges.builds != BUILDS.index("ramp"))
    starts = np.flatnonzero(firsts | ~plain | ~np.roll(plain, 1))
    return _merged(edges, starts).only((free & (outer.max(axis=1) > _NARROWEST))[starts])


def _lines(stretches: Stretches) -> Iterator[tuple[Floats, Build, int, Floats | float]]:
    """Each run of edge, with its build, its link and the width of its pavement at each point."""
    links = stretches.links
    for stretch in stretches.roads:
        rungs = stretch.rungs
        for points in (rungs[:, 1], rungs[::-1, 0]):
            yield points, stretch.build, stretch.link, links[stretch.link].pavement
    for junction in stretches.junctions:
        for kerb in junction.kerbs:
            first, last = (links[i].pavement for i in kerb.links)
            widths: Floats | float = max(first, last)  # One that ends goes on round the corner.
            if first and last and first != last:
                run = running_total(norm(np.diff(kerb.points, axis=0)))
                widths = first + (last - first) * run / max(run[-1], _SHORTEST)
            yield kerb.points, junction.build, junction.link, widths


def _whole(stretches: Stretches) -> Edges:
    lines, kinds, links, widths = zip(*_lines(stretches), strict=True)
    counts = np.array([len(each) for each in lines])
    points, owners = np.concatenate(lines), counted(counts)[0]
    pavement = np.concatenate([np.full(n, x) for n, x in zip(counts, widths, strict=True)])
    spans = np.diff(points, axis=0)
    starts = np.flatnonzero((np.diff(owners) == 0) & (norm(spans) > _SHORTEST / 10.0))
    both, owners, ahead = starts[:, None] + (0, 1), owners[starts], unit(spans[starts])
    points = points[both]

    following = np.arange(1, len(starts) + 1)
    lasts = np.flatnonzero(np.diff(owners, append=NONE))
    firsts = np.append(0, lasts[:-1] + 1)
    # Round numbers must not lie where rounding could part them.
    heads, tails = (
        map(tuple, np.floor(each / (10.0 * _SHORTEST) + 0.318).tolist())
        for each in (points[firsts, 0], points[lasts, 1])
    )
    beginning = dict(zip(heads, firsts.tolist(), strict=True))
    following[lasts] = [beginning.pop(each, NONE) for each in tails]
    cosines, sines = dot(ahead, ahead[following]), cross(ahead, ahead[following])
    following[(cosines < np.where(sines < 0.0, _NOTCH, -0.5))] = NONE

    outward, joined = np.zeros_like(points), np.flatnonzero(following != NONE)
    outward[..., :2] = rightward(ahead)[:, None]
    middle = outward[joined, 0] + outward[following[joined], 0]
    middle *= (np.minimum(2.0 / norm(middle), _MITRE) / norm(middle))[:, None]
    outward[joined, 1] = outward[following[joined], 0] = middle

    builds = np.array([BUILDS.index(each) for each in kinds])[owners]
    least, wall = np.array([_SIDES[each] for each in BUILDS])[builds].T[..., None]
    footway = np.maximum(pavement[both], least)
    own = np.array(links)[owners]
    return Edges(points, outward, footway, footway + wall, builds, own, following)


def _divided(edges: Edges) -> tuple[Edges, Bools]:
    """With which of the parts are the first of their piece."""
    spans = edges.points[:, 1] - edges.points[:, 0]
    lengths = norm(spans)
    counts = np.ceil(lengths / max(_STEP, lengths.sum() / _MOST_STEPS)).astype(np.int64)
    rows, steps = counted(counts)
    shares = (steps[:, None] + (0, 1)) / counts[rows, None]
    firsts, lasts = np.cumsum(counts) - counts, np.cumsum(counts) - 1
    following = np.arange(1, len(rows) + 1)
    following[lasts] = np.append(firsts, NONE)[edges.following]
    points = edges.points[rows, :1] + spans[rows, None] * shares[..., None]
    outward = np.zeros_like(points)
    outward[..., :2] = rightward(unit(spans))[rows, None]
    outward[firsts, 0], outward[lasts, 1] = edges.outward.swapaxes(0, 1)
    footway, outer = (x[rows, :1] + np.diff(x)[rows] * shares for x in (edges.footway, edges.outer))
    parts = Edges(points, outward, footway, outer, edges.builds[rows], edges.links[rows], following)
    return parts, steps == 0


def _fan_out(edges: Edges) -> Bools:
    """Turn `outward` where it would cross its neighbour at a kink, and say on which pieces."""
    ahead = np.zeros((len(edges), 3))
    ahead[:, :2] = unit(edges.points[:, 1] - edges.points[:, 0])
    joined, before = edges.following != NONE, np.full(len(edges), NONE)
    before[edges.following[joined]] = np.flatnonzero(joined)
    turned, rows = np.zeros(len(edges), np.bool_), np.arange(len(edges))
    for _ in range(_MOST_NUDGES):
        backs = edges.points[rows] + edges.outward[rows] * edges.outer[rows, :, None]
        lengths = dot(backs[:, 1] - backs[:, 0], ahead[rows])
        crossed = (lengths < _SHORTEST) & (edges.outer[rows].min(axis=1) > _NARROWEST)
        if not crossed.any():
            break
        rows, lacking = rows[crossed], (0.6 * (4.0 * _SHORTEST - lengths))[crossed]
        for end, others in enumerate((before[rows], edges.following[rows])):
            nudges = ahead[rows] * ((2 * end - 1) * lacking / edges.outer[rows, end])[:, None]
            edges.outward[rows, end] += nudges
            edges.outward[others[others != NONE], 1 - end] += nudges[others != NONE]
        rows = np.setdiff1d([before[rows], rows, edges.following[rows]], [NONE])
        turned[rows] = True
    return turned


def _merged(edges: Edges, starts: Ints) -> Edges:
    """With each run of pieces from one of these rows to the next made one."""
    lasts = np.append(starts[1:], len(edges)) - 1
    tables = edges.points, edges.outward, edges.footway, edges.outer
    points, outward, footway, outer = (np.stack([x[starts, 0], x[lasts, 1]], 1) for x in tables)
    following = edges.following[lasts]
    following = np.where(following == NONE, NONE, np.searchsorted(starts, following))
    builds, links = edges.builds[starts], edges.links[starts]
    return Edges(points, outward, footway, outer, builds, links, following)


def _room(points: Floats, outward: Floats, others: Floats, most: float) -> Floats:
    """In lengths of `outward`. `others` is (pieces, 2, 3), and room past `most` is not measured."""
    room, ways = np.full(len(points), np.inf), unit(outward)
    spans = others[:, 1] - others[:, 0]
    lengths, aheads = norm(spans), unit(spans)
    boxes = Boxes(others.min(axis=1) - most, others.max(axis=1) + most)
    for rows, found in boxes.holding(points + most * outward):
        # From here on, x is along the other edge from its start, and y away from its paving.
        ahead, length, apart = aheads[found], lengths[found], points[rows] - others[found, 0]
        x, y = dot(apart, ahead), cross(apart, ahead)
        way_x, way_y = dot(ways[rows], ahead), cross(ways[rows], ahead)
        nearest = x.clip(0.0, length)
        counts = np.abs(apart[:, 2] - spans[found, 2] * nearest / length) < HEADROOM
        counts &= (way_y < _NOTCH) | (np.hypot(x - nearest, y) > _NEIGHBOUR)
        radii = y / np.maximum(1.0 - way_y, 1e-9)
        touches = np.abs(x + radii * way_x - length / 2.0) < length / 2.0 + _SHORTEST
        radii[~touches | (y < -_SHORTEST) | (way_y > 1.0 - 1e-6)] = np.inf
        for end in (x, x - length):
            towards = -(end * way_x + y * way_y)
            circles = (end**2 + y**2) / np.maximum(2.0 * towards, 1e-12)
            radii = np.minimum(radii, np.where(towards > 1e-9, circles, np.inf))
        counts &= radii < _MITRE * most
        np.minimum.at(room, rows[counts], radii[counts])
    room /= norm(outward)
    return room
