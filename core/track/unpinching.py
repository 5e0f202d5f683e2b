"""Easing the pinched bends of a smooth track. Each way of doing so is tried on all at once."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ..errors import TrackwrightError
from ..level import Node, Track
from ..precision import stored
from . import edits
from .checks import sector_faults
from .geometry import TrackGeometry, compile_track, recompile
from .layout import nearest_nodes, nearest_rows
from .names import node_names
from .opening import opened
from .reshape import smooth
from .routes import NONE

_ROUNDINGS = [(0, False), *product((1, 2, 4, 8, 16), (False, True))]
_OPENED = -1, True
_LIGHT = (0, False), (2, False), (4, True)
_WAYS = [
    *product([(0.0, False)], [*_ROUNDINGS, _OPENED]),
    *product([(0.25, False), (0.25, True)], _LIGHT),
    ((0.25, True), _OPENED),
    *product(product((0.5, 0.75), (False, True)), _LIGHT),
    ((0.75, True), _OPENED),
    *product([(1.0, False), (1.0, True)], _LIGHT),
]
"""The share of the pinch that is narrowed, and the rounds of smoothing, or else opening.

Each comes with whether neighbours get it too.
"""
_HAIR = 1e-4  # Metres.


class _Bend(NamedTuple):
    own: set[int]
    around: set[int]
    """With their neighbours."""
    affected: set[int]
    """With the neighbours of those."""
    narrowest: float
    """The width that the pinch leaves, below which easing it would do more harm than good."""


def ease_bends(track: Track, ids: Sequence[int], *, rounding: bool = True) -> Track:
    """Round each bend by moving nodes up to a road's width, or else narrow the road there.

    The road ends no narrower than the pinch had made it.
    """
    geometry = compile_track(track)
    troubled = _troubled(geometry)
    # A neighbour's pinch is its own affair if it has a warning of its own.
    warned = {id_ for x in geometry.diagnostics if x.code == "pinched_bend" for id_ in x.nodes}
    for whole in dict.fromkeys((frozenset(troubled - warned), frozenset[int]())):
        bends = _bends(geometry, ids, whole)
        borne = troubled.difference(*(bend.around - warned for bend in bends))
        if (eased := _eased(geometry, bends, borne, rounding)) != track:
            return eased
    raise TrackwrightError(
        f"Easing and narrowing do not help at {node_names(track, ids)}; move the nodes apart."
    )


def _eased(geometry: TrackGeometry, waiting: list[_Bend], borne: set[int], rounding: bool) -> Track:
    """The nodes that are `borne` may stay pinched, unless they are a bend's own."""
    track = eased = geometry.track
    before = _narrowest(geometry)
    for (share, all_narrowed), (repeat, all_moved) in _WAYS:
        if not waiting:
            break
        if repeat > 0 and not rounding:
            continue
        own = {id_ for bend in waiting for id_ in bend.own}
        around = {id_ for bend in waiting for id_ in bend.around}
        freed = (replace(x, heading=None, steer=0.0) for x in eased.nodes if x.id in own)
        tried = edits.with_nodes(eased, *freed)
        if repeat > 0:
            tried = smooth(tried, around if all_moved else own, factor=0.25, repeat=repeat)
        least = {x: y.narrowest for y in waiting for x in (y.around if all_narrowed else y.own)}
        tried = edits.with_nodes(
            tried,
            *(
                replace(x, width=x.width - share * max(x.width - least[x.id], 0.0))
                for x in tried.nodes
                if x.id in least
            ),
        )
        if repeat < 0:
            tried = opened(recompile(geometry, tried), [bend.around for bend in waiting])
        nodes, spoilt = dict[int, Node](), set()
        for old, new in zip(eased.nodes, tried.nodes, strict=True):
            if old.id in around:
                nodes[new.id] = new
                too_narrow = new.width < min(old.width, track.vehicle.width)
                if too_narrow or math.dist(old.position, new.position) > old.width:
                    spoilt.add(new.id)
        after = recompile(geometry, edits.with_nodes(eased, *nodes.values()))
        left, widths = _troubled(after), _narrowest(after)
        spoilt |= (left - borne) | (left & own)
        for bend in waiting:
            spoilt |= {x for x in bend.around if widths[x] < min(bend.narrowest, before[x]) - _HAIR}
        for bend in [each for each in waiting if spoilt.isdisjoint(each.affected)]:
            waiting.remove(bend)
            borne -= bend.own
        done = around.difference(*(bend.around for bend in waiting))
        eased = edits.with_nodes(eased, *(_rounded(track, geometry, nodes[x]) for x in done))
    return eased


def _narrowest(geometry: TrackGeometry) -> dict[int, float]:
    """By node's id: the shortest of the gates that are nearest to it."""
    least = np.full(len(geometry.track.nodes), np.inf)
    np.minimum.at(least, nearest_rows(geometry, np.arange(len(geometry.widths))), geometry.widths)
    return dict(zip((node.id for node in geometry.track.nodes), least.tolist(), strict=True))


def _rounded(track: Track, geometry: TrackGeometry, node: Node) -> Node:
    old = track.nodes[geometry.topology.index[node.id]]
    names = ("position", "width", "heading")
    changed = [name for name in names if getattr(node, name) != getattr(old, name)]
    return replace(node, **{name: stored(getattr(node, name)) for name in changed})


def _troubled(geometry: TrackGeometry) -> set[int]:
    """The nodes that are nearest to a pinched gate or a faulty sector."""
    faulty = geometry.sectors.source[list(sector_faults(geometry))]
    return set(nearest_nodes(geometry, np.concatenate([np.flatnonzero(geometry.pinched), faulty])))


def _bends(geometry: TrackGeometry, ids: Sequence[int], whole: frozenset[int]) -> list[_Bend]:
    """Each takes in its neighbours among `whole`, and any other of these that it would touch."""
    nodes, topology, chosen = geometry.track.nodes, geometry.node_topology, set(ids)
    beside: dict[int, set[int]] = {node.id: {node.id} for node in nodes}
    for targets in (topology.next, topology.alternate):
        for node, to in zip(nodes, targets, strict=True):
            if to != NONE:
                beside[node.id].add(nodes[to].id)
                beside[nodes[to].id].add(node.id)

    def grown(ids: set[int]) -> set[int]:
        return set().union(*(beside[each] for each in ids))

    widths = _narrowest(geometry)
    joining, found, seen = whole | chosen, [], set[int]()
    for id_ in ids:
        own, fresh = set[int](), {id_} - seen
        while fresh:
            own |= fresh
            fresh = ((grown(fresh) & joining) | (grown(grown(fresh)) & chosen)) - own
        if own:
            seen |= own
            found.append(_Bend(own, grown(own), grown(grown(own)), min(widths[x] for x in own)))
    return found
