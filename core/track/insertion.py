"""Adding nodes to a road so that it stays as it is."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, norm, running_total
from ..level import Track
from ..solver.corridor import to_segment
from . import along
from .geometry import TrackGeometry, compile_track
from .routes import NONE
from .tangents import wrapped

Link = tuple[int, int]
Adder = Callable[[Mapping[Link, Sequence[float]]], Track]
"""Makes the track with a node on each link, from a row of `along.measures` for each."""

# Halfway comes first. In the very middle of an S-bend a node would read as one on a straight.
_SHARES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)
_CLOSE = 0.02  # Widths by which the road may move.
_BOW = 0.15  # How far a link moves, in its lengths, as one end swings by a radian.
_STEERED_LINKS = 2  # From a new node to the furthest that it makes steer.
_SKIPPED = 8  # Of a link's fine points, one in so many shows how far it has moved.


def inserted(track: Track, links: Collection[Link], add: Adder, share: float | None) -> Track:
    if track.shape != "smooth":
        nodes, at = {node.id: node for node in track.nodes}, 0.5 if share is None else share
        ends = {link: along.measures([nodes[each] for each in link]) for link in links}
        return add({link: (a * (1.0 - at) + b * at).tolist() for link, (a, b) in ends.items()})
    old = compile_track(track)
    curves = {link: along.fine_measures(old, [old.rows[x] for x in link]) for link in links}
    headings = _headings(old)[: len(track.nodes)].tolist()

    def placed(shares: Mapping[Link, float]) -> Track:
        new = add({link: _at(curves[link], at) for link, at in shares.items()})
        own = [_heading_at(curves[link], at) for link, at in shares.items()]
        return _steered(new, np.array(headings + own))

    return placed(
        _best_shares(old, curves, placed) if share is None else dict.fromkeys(links, share)
    )


def unsteered(track: Track, ids: Collection[int]) -> Track:
    """With automatic headings at and near these nodes, whose links an edit is about to change."""
    if not any(node.steer for node in track.nodes):
        return track
    near = set(ids)
    links = [(x.id, x.next) for x in track.nodes if x.next is not None]
    links += [(x.id, x.branch.to) for x in track.nodes if x.branch]
    for _ in range(_STEERED_LINKS):
        near |= {each for link in links if near.intersection(link) for each in link}
    nodes = (replace(x, steer=0.0) if x.id in near else x for x in track.nodes)
    return replace(track, nodes=tuple(nodes))


def _best_shares(
    old: TrackGeometry, curves: dict[Link, Floats], placed: Callable[[dict[Link, float]], Track]
) -> dict[Link, float]:
    """Where on each link a node moves the road least."""
    best = dict.fromkeys(curves, (math.inf, _SHARES[0]))
    for share in _SHARES:
        new = compile_track(placed(dict.fromkeys(curves, share)))
        for middle, (link, curve) in enumerate(curves.items(), len(old.track.nodes)):
            source, target = (old.rows[each] for each in link)
            points = along.fine_measures(new, [source, middle, target])[::_SKIPPED, :2]
            moved = max(to_segment(x, curve[:-1, :2], curve[1:, :2])[0].min() for x in points)
            if (score := max(moved / (abs(old.widths[source]) or 1.0), _CLOSE)) < best[link][0]:
                best[link] = score, share
        if all(score <= _CLOSE for score, _ in best.values()):
            break
    return {link: share for link, (_, share) in best.items()}


def _steered(track: Track, wanted: Floats) -> Track:
    """Steer the nodes whose swing from these headings would show."""
    geometry, count = compile_track(track), len(track.nodes)
    links, reaches = geometry.links, np.zeros(count)
    lengths = norm(geometry.centres[links.target] - geometry.centres[links.source])
    for ends in (links.source, links.target):
        np.maximum.at(reaches, ends, lengths)
    swings = wrapped(wanted - _headings(geometry)[:count])
    shows = np.abs(swings) * reaches * _BOW > _CLOSE * geometry.widths[:count] / 2.0
    arriving, leaving = links.neighbours(count)
    nodes = list(track.nodes)
    for row in np.flatnonzero(shows & (arriving != NONE) & (leaving != NONE)):
        if not (node := nodes[row]).corner and node.heading is None:
            steer = round(node.steer + math.degrees(swings[row]), 2)
            nodes[row] = replace(node, steer=min(max(steer, -90.0), 90.0))
    return replace(track, nodes=tuple(nodes))


def _headings(geometry: TrackGeometry) -> Floats:
    return np.arctan2(geometry.forward[:, 1], geometry.forward[:, 0])


def _heading_at(curve: Floats, share: float) -> float:
    a, b = (_at(curve, share + each) for each in (-0.02, 0.02))
    return math.atan2(b[1] - a[1], b[0] - a[0])


def _at(curve: Floats, share: float) -> list[float]:
    known = running_total(norm(np.diff(curve, axis=0)))
    return [float(np.interp(share * known[-1], known, column)) for column in curve.T]
