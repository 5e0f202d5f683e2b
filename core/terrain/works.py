"""What a road asks of the ground, as found for a track. Sizes are shares of its usual width."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, counted, cross, norm, rightward, unit
from ..errors import TrackwrightError
from ..limits import MOST_FITTED_WIDTHS
from ..roadside.edges import SIDES, UP, Edges, edges_of
from ..track.geometry import TrackGeometry
from ..track.height import road_height
from ..track.mouths import drape
from ..track.roadway import Roadway, roadway_of
from ..track.section import BRIDGE, GROUND, JUMP, TUNNEL, Section, section_of
from ..track.strips import within

SINK = 0.002
"""The ground lies this far below a bare edge, or the two would flicker through each other."""
_SINK_BY_SIDE = 0.15  # The share of a thick road's side by which it lies lower still.
_STEP = 0.4  # The longest piece of road, and of its outline.
_TWIST = 0.04  # The most that one edge of a piece climbs beyond the other.
_ACROSS = np.linspace(-1.0, 1.0, 7)[1:-1]
# The road's bed goes on into a tunnel past where the hole begins, which hides the hole's rim.
HOLE, THRESHOLD = 0.06, 0.1
_ARCH = np.linspace(0.0, np.pi, 13)
INTO_LINING = 0.25  # The share of a tunnel's lining that is cleared of ground with its bore.
FINEST_IN_LINING = 0.3  # The share of it that a face beside the hole may span.


class End(NamedTuple):
    """The gate at which a road goes onto a bridge or into a tunnel, or stops for a jump."""

    place: Floats
    onward: Floats
    """A unit vector in plan, that way."""
    half: float
    """From the road's middle to its edge."""
    span: int
    section: Section


class Bed(NamedTuple):
    """The ground right under a road."""

    triangles: Floats
    """(triangles, 3, 3). The first side of each runs across the road."""
    edges: Floats
    """(edges, 2, 3): its outline, with the road on the left."""


_NO_BED = Bed(np.empty((0, 3, 3)), np.empty((0, 2, 3)))


class Works(NamedTuple):
    """In metres."""

    width: float
    ground: Bed = _NO_BED
    decks: Bed = _NO_BED
    """Of bridges and jumps. The ground must stay under these, but need not come up to them."""
    ends: tuple[End, ...] = ()
    bores: Floats = np.empty((0, 4, 3))
    """(quads, 4, 3) that face outwards: tubes within which no ground may be."""
    bore_size: float = 0.0
    """The longest edge that the ground may have where it meets those."""

    @property
    def edges(self) -> Floats:
        return np.concatenate([self.ground.edges, self.decks.edges])

    @property
    def triangles(self) -> Floats:
        return np.concatenate([self.ground.triangles, self.decks.triangles])


def track_works(geometry: TrackGeometry) -> Works:
    """It is built on the edges that the road's mesh is, so that the two meet."""
    section, sectors = section_of(geometry), geometry.sectors
    limit_works(f"{geometry.track.name} has", float(sectors.lengths.sum()), section.width)
    if not len(sectors):
        return Works(section.width)
    road = roadway_of(geometry, crossings=True)
    ends, spans, mouths = _ends(road)
    depths = road.width * np.array((HOLE, THRESHOLD))
    cuts = road.marks_at((mouths[:, :1] + mouths[:, 1:] * depths).ravel())
    edges = edges_of(road, np.append(_steps(road), cuts))

    own, solid = road.spans[edges.rows], np.zeros(len(edges.rows), np.bool_)
    bored = own == TUNNEL
    for (at, way), span in zip(mouths, spans, strict=True):
        depth = way * (edges.middles - at)
        own[bored & (depth > 0.0) & (depth < depths[1])] = span
        solid |= (depth > 0.0) & (depth < depths[0])
    lift = -(SINK * road.width + _SINK_BY_SIDE * section.thickness) * UP
    ground = _bed(edges.only(own == GROUND), section.verge, lift)
    decks = _bed(edges.only((own == BRIDGE) | (own == JUMP)), section.shoulder, lift)
    bores = _bores(edges.only(bored & ~solid))
    return Works(road.width, ground, decks, ends, bores, FINEST_IN_LINING * section.lining)


def limit_works(who: str, metres: float, width: float) -> None:
    if metres > MOST_FITTED_WIDTHS * width:
        raise TrackwrightError(
            f"{who} {metres / width:,.0f} times as much road as its road is wide, and terrain is "
            f"fitted to at most {MOST_FITTED_WIDTHS:,}; look for a stray marker, or shorten it."
        )


def _ends(road: Roadway) -> tuple[tuple[End, ...], list[int], Floats]:
    """With, for each way into a tunnel, the span before it, and its distance and direction."""
    geometry, ends, spans, mouths = road.geometry, {}, [], []
    for far, way in enumerate((1.0, -1.0)):
        met = np.full(len(geometry.centres), -1)
        for span in (BRIDGE, GROUND):
            met[road.gates[1 - far, road.spans == span]] = span
        gates = road.gates[far]
        for row in np.flatnonzero((met[gates] >= 0) & (met[gates] < road.spans)):
            gate, span = gates[row], int(road.spans[row])
            onward, half = way * geometry.forward[gate], float(road.breadths[gate]) / 2.0
            ends[gate, way, span] = End(geometry.centres[gate], onward, half, span, road.section)
            if span == TUNNEL:
                spans.append(int(met[gate]))
                mouths.append((road.driven[row + far], way))
    return tuple(ends.values()), spans, np.array(mouths).reshape(-1, 2)


def _steps(road: Roadway) -> Floats:
    """Marks that cut the sectors until flat triangles can follow them."""
    corners = road.geometry.sectors.corners
    left, right = corners[:, 3] - corners[:, 0], corners[:, 2] - corners[:, 1]
    twist = np.abs(left[:, 2] - right[:, 2])
    needed = np.maximum(np.maximum(norm(left), norm(right)) / _STEP, twist / _TWIST) / road.width
    rows, shares = _divided(needed)
    marks: Floats = rows + shares[:, 0]
    return marks


def _divided(needed: Floats) -> tuple[Ints, Floats]:
    """Rows in so many equal parts: each part's row, and the shares of that at its two ends."""
    counts = np.maximum(np.ceil(needed), 1.0).astype(np.int64)
    rows, places = counted(counts)
    return rows, (places[:, None] + np.array((0.0, 1.0))) / counts[rows, None]


def _bed(edges: Edges, side: float, lift: Floats) -> Bed:
    """With a strip beside each edge, but for one that lies on another road."""
    road, rungs = edges.road, edges.rungs
    sectors, (left, right) = road.geometry.sectors, rungs.points
    along = (rungs.distances - road.driven[rungs.rows]) / sectors.lengths[rungs.rows].clip(1e-9)
    between = left[:, None] + (right - left)[:, None] * (_ACROSS[:, None] + 1.0) / 2.0
    terms = sectors.height_terms[rungs.rows].T[..., None]
    heights = road_height(terms, *np.broadcast_arrays(along[:, None], _ACROSS))
    draped = np.dstack([between[..., :2], heights])
    marks = within(rungs.rows, along).repeat(len(_ACROSS))
    drape(road.mouths, draped.reshape(-1, 3), marks, road.width, 0)
    between[..., 2] = np.minimum(between[..., 2], draped[..., 2])
    lines = np.hstack([left[:, None].repeat(2, 1), between, right[:, None].repeat(2, 1)])
    bounds = edges.exits[:, None] - (1, 0)
    cuts, hidden = lines[bounds], []
    block = max(side, road.section.shoulder + road.section.portal)
    at_portal = (road.spans[edges.rows] == TUNNEL)[:, None, None]
    for each, free, rim, inward in zip(SIDES, edges.free, (0, -1), (1, -1), strict=True):
        strip, apron = (rungs.beside(each, x)[bounds] for x in (side, block))
        cuts[free, :, rim] = np.where(at_portal, apron, strip)[free]
        # Where a verge climbs to meet another road, faces across its foot would stand out of it.
        rise = cuts[:, :, rim, 2] - cuts[:, :, rim + inward, 2]
        cuts[:, :, rim + inward, 2] -= np.maximum(rise, 0.0) / 2.0
        hidden.append(cuts[~free, ::inward, rim])
    triangles = _quads(cuts)[:, [0, 1, 2, 2, 3, 0]].reshape(-1, 3, 3)
    return outlined(triangles + lift, np.concatenate(hidden) + lift, road.width)


def _quads(cuts: Floats) -> Floats:
    """From (pieces, 2, points, 3): the points across each end of each piece."""
    corners = cuts[:, 0, :-1], cuts[:, 0, 1:], cuts[:, 1, 1:], cuts[:, 1, :-1]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def outlined(triangles: Floats, hidden: Floats, width: float) -> Bed:
    """A side is on the outline unless another, or one of `hidden`, runs along it the other way."""
    spans = triangles[:, 1:] - triangles[:, :1]
    triangles = triangles[cross(spans[:, 0], spans[:, 1]) > 1e-9 * width**2]
    own = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    # Round numbers must not lie where rounding could part them.
    cells = np.floor(np.concatenate([own, hidden]).reshape(-1, 3) / (1e-3 * width) + 0.318)
    starts, ends = np.unique(cells, axis=0, return_inverse=True)[1].reshape(-1, 2).T
    alone = ~np.isin(starts * len(cells) + ends, ends * len(cells) + starts)[: len(own)]
    first, last = own[alone].swapaxes(0, 1)
    rows, shares = _divided(norm(last - first) / (1.25 * _STEP * width))
    edges = first[rows, None] + (last - first)[rows, None] * shares[..., None]
    return Bed(triangles, edges[norm(edges[:, 1] - edges[:, 0]) > 1e-4 * width])


def _bores(edges: Edges) -> Floats:
    """Round each piece: from left to right over the arch, and back under the floor."""
    section = edges.road.section
    margin, walls = INTO_LINING * section.lining, section.headroom / 2.0
    left, right = (edges.rungs.beside(each, section.shoulder + margin) for each in SIDES)
    middle, rise = (left + right) / 2.0, (walls + margin) * UP
    arch = [middle + np.cos(x) * (left - middle) + np.sin(x) * rise + walls * UP for x in _ARCH]
    floor = [each - margin * UP for each in (right, *edges.rungs.points[::-1], left)]
    rings = np.stack([*arch, *floor, arch[0]], axis=1)
    return _quads(np.stack([rings[edges.exits - 1], rings[edges.exits]], axis=1))


def outward(edges: Floats) -> Floats:
    """Unit vectors in plan, away from the road."""
    return rightward(unit(edges[:, 1] - edges[:, 0]))
