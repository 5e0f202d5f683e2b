"""Bridges over the track's own road, which need their headroom wherever that road is dropped."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, counted
from ..level import Track
from .geometry import TrackGeometry, compile_track
from .overlaps import neighbours
from .regrading import with_heights
from .seating import surface_near
from .section import BRIDGE, JUMP, stretches, usual_width

# These are in road widths.
_STRIDE = 0.2  # Between two looks down from a bridge.
_LEAST_GAP = 0.1  # A road that is nearer joins the bridge.
_VIADUCT = 1.0  # A bridge that is higher is there for the valley, and not for the road.
_ACROSS = np.linspace(0.0, 1.0, 5)[:, None, None]


class Flyover(NamedTuple):
    ids: set[int]
    """The bridge's nodes."""
    below: set[int]
    """Those of the links that pass under it."""
    points: Floats
    """(points, 3): on the bridge, over those."""
    gaps: tuple[float, float]
    """The least and the most that it may stand over them."""


def flyovers(geometry: TrackGeometry) -> Iterator[Flyover]:
    sectors, spans, width = geometry.sectors, stretches(geometry, "span"), usual_width(geometry)
    if BRIDGE not in spans:
        return
    uppers, lowers = neighbours(sectors, _STRIDE * width, np.inf, own=True)
    for ids in _bridges(_ends(geometry)[spans == BRIDGE]):
        own = _deck(geometry, ids)
        pairs = own[uppers] & ~own[lowers] & (spans[lowers] != JUMP)
        if not pairs.any():
            continue
        points = _points(geometry, np.unique(uppers[pairs]), _STRIDE * width)
        below, gaps = set[int](), np.full(len(points), np.inf)
        for row in np.unique(lowers[pairs]):
            road = surface_near(sectors.corners[[row]], points, sectors.height_terms[[row]])
            drops = points[:, 2] - road.heights
            if (over := (road.outside <= 0.0) & (drops > _LEAST_GAP * width)).any():
                below.update(_ends(geometry)[row].tolist())
                gaps[over] = np.minimum(gaps, drops)[over]
        if below:
            points = points[np.isfinite(gaps)]
            gap, high = _gap(geometry, ids, points), _VIADUCT * width
            yield Flyover(ids, below, points, (gap, gap) if gap < high else (high, np.inf))


def carried(track: Track, bridges: Iterable[Flyover]) -> Track:
    """With each bridge raised or lowered in one piece, to stand over its road as it did."""
    for each in bridges:
        gap = _gap(compile_track(track), each.ids, each.points)
        move = float(np.clip(gap, *each.gaps)) - gap
        heights = [node.position[2] + move * (node.id in each.ids) for node in track.nodes]
        track = with_heights(track, np.array(heights))
    return track


def _ends(geometry: TrackGeometry) -> Ints:
    """(sectors, 2): the ids of the nodes between which each lies."""
    ids, sectors = np.array([node.id for node in geometry.track.nodes]), geometry.sectors
    return np.column_stack([ids[sectors.from_nodes], ids[sectors.to_nodes]])


def _bridges(links: Ints) -> list[set[int]]:
    """The nodes of links that hang together."""
    found: list[set[int]] = []
    for ends in map(set, np.unique(links, axis=0).tolist()):
        joined = ends.union(*(each for each in found if each & ends))
        found = [*(each for each in found if not each & ends), joined]
    return found


def _deck(geometry: TrackGeometry, ids: set[int]) -> Bools:
    own: Bools = stretches(geometry, "span") == BRIDGE
    own &= np.isin(_ends(geometry)[:, 0], list(ids))
    return own


def _points(geometry: TrackGeometry, rows: Ints, stride: float) -> Floats:
    """All over these sectors."""
    counts = np.ceil(geometry.sectors.lengths[rows] / stride).clip(1, 1000).astype(np.int64)
    owners, steps = counted(counts)
    along = ((steps + 0.5) / counts[owners])[:, None]
    a, b, c, d = geometry.sectors.corners[rows[owners]].swapaxes(0, 1)
    left, right = a + along * (d - a), b + along * (c - b)
    points: Floats = (left + _ACROSS * (right - left)).reshape(-1, 3)
    return points


def _gap(geometry: TrackGeometry, ids: set[int], points: Floats) -> float:
    """The least height of a bridge over the other road at these places."""
    sectors, own = geometry.sectors, _deck(geometry, ids)
    plan, places = sectors.corners[..., :2], points[:, :2]
    margin = _STRIDE * usual_width(geometry)
    near = (plan.min(axis=1) < places.max(axis=0) + margin).all(axis=1)
    near &= (plan.max(axis=1) > places.min(axis=0) - margin).all(axis=1)
    upper, lower = (
        surface_near(sectors.corners[rows], points, sectors.height_terms[rows]).heights
        for rows in (near & own, near & ~own & (stretches(geometry, "span") != JUMP))
    )
    return float((upper - lower).min())
