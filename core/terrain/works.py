"""What a track or a town asks of the ground. Sizes here are shares of the road's usual width."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, norm, rightward, unit
from ..city.graph import half_width
from ..city.network import RoadNetwork
from ..city.paving import ROAD_HEIGHT
from ..errors import TrackwrightError
from ..limits import MOST_FITTED_WIDTHS
from ..track.height import road_height
from ..track.layout import Layout
from ..track.section import BRIDGE, GROUND, JUMP, TUNNEL, Section, section_of, stretches

SINK = 0.002
"""The ground lies this far below a bare edge, or the two would flicker through each other."""
_SINK_BY_SIDE = 0.15  # The share of a thick road's side by which it lies lower still.
_STEP = 0.4  # The longest piece of road, and of its outline.
_TWIST = 0.04  # The most that one edge of a piece climbs beyond the other.
_ACROSS = np.linspace(-1.0, 1.0, 5)
# The road's bed goes on into a tunnel past where the hole begins, which hides the hole's rim.
_HOLE, _THRESHOLD = 0.06, 0.1
_ARCH = np.linspace(0.0, np.pi, 13)
_INTO_LINING = 0.25  # The share of a tunnel's lining that is cleared of ground with its bore.
_FINEST_IN_LINING = 0.3  # The share of it that a face beside the hole may span.
_NO_BORES = np.empty((0, 4, 3))


class End(NamedTuple):
    """The gate at which a road goes into a tunnel, or stops for a jump."""

    place: Floats
    onward: Floats
    """A unit vector in plan, into the tunnel or the gap."""
    half: float
    """From the road's middle to its edge."""
    span: int
    section: Section


@dataclass(frozen=True, eq=False, kw_only=True)
class Works:
    """In metres. Heights are those of the ground right under the road."""

    width: float
    beds: Floats
    """(triangles, 3, 3): all road that no ground may rise above."""
    filled_beds: Bools
    """Whether the ground must also come up to each, as it need not to a bridge."""
    edges: Floats
    """(edges, 2, 3): the beds' outline, with the road on its left."""
    filled_edges: Bools
    ends: tuple[End, ...]
    bores: Floats
    """(quads, 4, 3) that face outwards: tubes within which no ground may be."""
    bore_size: float
    """The longest edge that the ground may have where it meets those."""


class _Pieces(NamedTuple):
    """Short lengths of road."""

    rows: Ints
    """Each one's sector."""
    shares: Floats
    """(pieces, 2): where in that it begins and ends."""


def track_works(layout: Layout) -> Works:
    section, spans, sectors = section_of(layout), stretches(layout, "span"), layout.sectors
    width, reach = section.width, section.width / np.maximum(sectors.lengths, 1e-9)
    _limit(f"{layout.track.name} has", float(sectors.lengths.sum()), width)
    before, after = _neighbours(layout, spans)
    beds = []
    for span, side in ((GROUND, section.verge), (BRIDGE, section.shoulder)):
        enters, leaves = ((spans == TUNNEL) & each[span] for each in (before, after))
        depth = np.minimum(_THRESHOLD * reach, 1.0)
        runs = (spans == span, 0.0, 1.0), (enters, 0.0, depth), (leaves, 1.0 - depth, 1.0)
        cuts = [_cuts(layout, _pieces(layout, width, *run), side) for run in runs]
        beds.append(_triangles(np.concatenate(cuts)))
    ends = [
        End(layout.centres[gate], way * layout.forward[gate], float(half), span, section)
        for span in (TUNNEL, JUMP)
        for gates, met, way in ((sectors.source, before, 1.0), (sectors.target, after, -1.0))
        for gate in np.unique(gates[(spans == span) & (met[GROUND] | met[BRIDGE])])
        for half in [norm(layout.right[gate] - layout.left[gate]) / 2.0]
    ]
    first, last = (
        np.minimum(_HOLE * reach, 1.0) * (each[GROUND] | each[BRIDGE]) for each in (before, after)
    )
    tubes = _pieces(layout, width, (spans == TUNNEL) & (first + last < 1.0), first, 1.0 - last)
    return _works(
        width,
        beds,
        -SINK * width - _SINK_BY_SIDE * section.thickness,
        tuple(ends),
        _bores(_cuts(layout, tubes, section.shoulder), section),
        _FINEST_IN_LINING * section.lining,
    )


def town_works(network: RoadNetwork) -> Works:
    halves = sorted(half_width(network.roads.links[lane.links[0]]) for lane in network.lanes)
    width = max(2.0 * halves[len(halves) // 2], 1e-3) if halves else 1.0
    _limit("The town has", sum(network.link_lengths), width)
    triangles = [np.empty((0, 3, 3))]
    for surface in network.surfaces:
        if len(surface.sides):
            faces = surface.vertices[surface.corners].reshape(len(surface.sides), -1, 3)
            triangles += [faces[:, [0, i, i + 1]] for i in range(1, faces.shape[1] - 1)]
    return _works(width, [np.concatenate(triangles), triangles[0]], ROAD_HEIGHT - SINK * width)


def _limit(who: str, metres: float, width: float) -> None:
    if metres > MOST_FITTED_WIDTHS * width:
        raise TrackwrightError(
            f"{who} {metres / width:,.0f} times as much road as its road is wide, and terrain is "
            f"fitted to at most {MOST_FITTED_WIDTHS:,}; look for a stray marker, or shorten it."
        )


def _works(
    width: float,
    beds: list[Floats],
    lift: float,
    ends: tuple[End, ...] = (),
    bores: Floats = _NO_BORES,
    bore_size: float = 0.0,
) -> Works:
    """`beds` has the triangles of the road on the ground, and then those of its bridges."""
    upright = (x[cross(x[:, 1] - x[:, 0], x[:, 2] - x[:, 0]) > 1e-9 * width**2] for x in beds)
    beds = [each + np.array((0.0, 0.0, lift)) for each in upright]
    edges = [_outline(each, width) for each in beds]
    return Works(
        width=width,
        beds=np.concatenate(beds),
        filled_beds=np.repeat((True, False), [len(each) for each in beds]),
        edges=np.concatenate(edges),
        filled_edges=np.repeat((True, False), [len(each) for each in edges]),
        ends=ends,
        bores=bores,
        bore_size=bore_size,
    )


def _neighbours(layout: Layout, spans: Ints) -> tuple[Bools, Bools]:
    """Each (4, sectors): whether a sector of each span leads into this one, or on from it."""
    source, target = layout.sectors.source, layout.sectors.target
    arrives, departs = np.zeros((2, 4, len(layout.centres)), np.bool_)
    arrives[spans, target] = departs[spans, source] = True
    return arrives[:, source], departs[:, target]


def _pieces(
    layout: Layout, width: float, chosen: Bools, start: Floats | float, end: Floats | float
) -> _Pieces:
    """The chosen sectors between two shares of each, cut until flat triangles can follow them."""
    corners, start, end = layout.sectors.corners, *np.broadcast_arrays(start, end, chosen)[:2]
    left, right = corners[:, 3] - corners[:, 0], corners[:, 2] - corners[:, 1]
    twist = np.abs(left[:, 2] - right[:, 2])
    needed = np.maximum(np.maximum(norm(left), norm(right)) / _STEP, twist / _TWIST) / width
    rows, shares = _divided(needed * (end - start), chosen)
    return _Pieces(rows, start[rows, None] + (end - start)[rows, None] * shares)


def _divided(needed: Floats, chosen: Bools | bool = True) -> tuple[Ints, Floats]:
    """Rows in so many equal parts: each part's row, and the shares of that at its two ends."""
    counts = np.maximum(np.ceil(needed), 1.0).astype(np.int64) * chosen
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    return rows, (places[:, None] + np.array((0.0, 1.0))) / counts[rows, None]


def _cuts(layout: Layout, pieces: _Pieces, side: float) -> Floats:
    """(pieces, 2, points, 3): across each end from the left, with a level strip on both sides."""
    sectors, u = layout.sectors, pieces.shares[..., None]
    corners = sectors.corners[pieces.rows, None]
    left = (1.0 - u) * corners[:, :, 0] + u * corners[:, :, 3]
    right = (1.0 - u) * corners[:, :, 1] + u * corners[:, :, 2]
    across = np.array((-1.0, *_ACROSS, 1.0))
    cuts: Floats = left[:, :, None] + (right - left)[:, :, None] * (across[:, None] + 1.0) / 2.0
    terms = sectors.height_terms[pieces.rows].T[..., None, None]
    cuts[..., 2] = road_height(terms, u + 0.0 * across, across + 0.0 * u)
    # At a corner the gate is longer than the road is wide, and so is the way across the strip.
    gates = layout.right - layout.left
    outward = gates[:, :2] / np.minimum(norm(gates), layout.widths).clip(1e-9)[:, None]
    entry, leaving = (outward[each[pieces.rows], None] for each in (sectors.source, sectors.target))
    strip = side * ((1.0 - u) * entry + u * leaving)
    cuts[:, :, 0, :2] -= strip
    cuts[:, :, -1, :2] += strip
    return cuts


def _quads(cuts: Floats) -> Floats:
    corners = cuts[:, 0, :-1], cuts[:, 0, 1:], cuts[:, 1, 1:], cuts[:, 1, :-1]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def _triangles(cuts: Floats) -> Floats:
    triangles: Floats = _quads(cuts)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    return triangles


def _outline(triangles: Floats, width: float) -> Floats:
    """The sides along which no other triangle runs the other way, in short lengths."""
    points = triangles.reshape(-1, 3)
    keys = np.floor(points / (1e-3 * width) + 0.318)  # Round numbers must not lie on a boundary.
    starts = np.unique(keys, axis=0, return_inverse=True)[1].reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    alone = ~np.isin(starts * len(points) + ends, ends * len(points) + starts)
    first, last = triangles[alone], np.roll(triangles, -1, axis=1)[alone]
    rows, shares = _divided(norm(last - first) / (1.25 * _STEP * width))
    edges: Floats = first[rows, None] + (last - first)[rows, None] * shares[..., None]
    return edges[norm(edges[:, 1] - edges[:, 0]) > 1e-4 * width]


def _bores(cuts: Floats, section: Section) -> Floats:
    """Round each piece: from left to right over the arch, and back under the floor."""
    margin, walls = _INTO_LINING * section.lining, section.headroom / 2.0
    left, right = cuts[:, :, :1], cuts[:, :, -1:]
    half = (right - left) / 2.0
    half[..., :2] += margin * unit(half)
    up = np.array((0.0, 0.0, 1.0))
    arch = (left + right) / 2.0 - half * np.cos(_ARCH)[:, None]
    arch += up * (walls + (walls + margin) * np.sin(_ARCH))[:, None]
    floor = cuts[:, :, ::-1] - up * margin
    floor[:, :, [0, -1], :2] = arch[:, :, [-1, 0], :2]
    return _quads(np.concatenate([arch, floor, arch[:, :, :1]], axis=2))


def outward(edges: Floats) -> Floats:
    """Unit vectors in plan, away from the road."""
    return rightward(unit(edges[:, 1] - edges[:, 0]))
