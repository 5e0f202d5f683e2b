"""Raising and lowering nodes until the road is no steeper than a limit."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..level import Track
from ..slopes import within
from .geometry import TrackGeometry, recompile
from .gradients import first_sectors, gradients
from .section import JUMP, stretches

_MOST_ROUNDS = 24
_PATIENCE = 2  # Rounds in which the gradient past the limits must fall below this share:
_STUCK = 0.95
_SETTLED = 1e-5  # Of the shortest link.
_NUDGE = 0.2  # Of a link's length: about the part of it that is steepest.
_SPARE = 0.99  # Of a limit: what a link that is still over it aims for.


def steepness(geometry: TrackGeometry) -> Floats:
    """The greatest gradient of each link."""
    return np.maximum.reduceat(np.abs(gradients(geometry)), first_sectors(geometry))


def with_heights(track: Track, heights: Floats) -> Track:
    nodes = (
        node if z == node.position[2] else replace(node, position=(*node.position[:2], z))
        for node, z in zip(track.nodes, heights.tolist(), strict=True)
    )
    return replace(track, nodes=tuple(nodes))


def regraded(
    geometry: TrackGeometry, limits: float | Floats, fixed: Collection[int] = ()
) -> TrackGeometry:
    """With no link steeper than its limit, as far as the nodes whose ids are `fixed` allow.

    A smooth road is steeper in the middle of a link than from node to node, so this takes rounds.
    """
    track, links, firsts = geometry.track, geometry.links, first_sectors(geometry)
    if not len(links):
        return geometry
    given = np.array([node.position[2] for node in track.nodes], np.float64)
    held = np.array([node.id in fixed for node in track.nodes], np.bool_)
    lengths = np.add.reduceat(geometry.sectors.lengths, firsts)
    roads = stretches(geometry, "span")[firsts + geometry.gates.counts // 2] != JUMP
    most = np.tile(np.where(roads, limits * lengths, np.inf), (2, 1))  # Up, and down.
    # A branch climbs from where it comes off the other road, whatever the height of its junction.
    own_ends = np.where(links.leads_in, links.target, links.source)
    from_mouths = (links.leads_on != links.leads_in) & ~held[own_ends]
    heights, ends = given.copy(), (links.source.tolist(), links.target.tolist())
    too_much: list[float] = []
    for _ in range(_MOST_ROUNDS):
        slopes, firsts = gradients(geometry), first_sectors(geometry)
        peaks = np.maximum.reduceat([slopes, -slopes], firsts, axis=1)
        rises = np.outer((1.0, -1.0), heights[links.target] - heights[links.source])
        steep = peaks > limits
        too_much.append(float((peaks - limits)[steep].sum()))
        if not steep.any() or _is_stuck(too_much):
            break
        shares = _SPARE * limits / np.maximum(peaks, 1e-9)
        tightened = steep & ~from_mouths
        most[tightened] = np.clip(rises * shares, 0.0, most)[tightened]
        excess = np.maximum(peaks - _SPARE * limits, 0.0) * steep * from_mouths
        nudges = (excess[1] - excess[0]) * _NUDGE * lengths * np.where(links.leads_in, 1.0, -1.0)
        np.add.at(given, own_ends, nudges)
        before, heights = heights, within(given, zip(*ends, *most.tolist(), strict=True), held)
        if np.abs(heights - before).max() < _SETTLED * lengths.min():
            break
        geometry = recompile(geometry, with_heights(track, heights))
    return geometry


def _is_stuck(too_much: list[float]) -> bool:
    """Whether the last rounds have gained next to nothing, as when fixed nodes are in the way."""
    return len(too_much) > _PATIENCE and too_much[-1] > _STUCK * too_much[-1 - _PATIENCE]
