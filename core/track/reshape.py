"""Changing a track's shape while keeping its routes: smoothing, resampling and falloff."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, dot, norm, unit
from ..errors import TrackwrightError
from ..level import Track
from . import along
from .edits import carried, markers_carried, redirect
from .geometry import TrackGeometry, compile_track
from .insertion import unsteered
from .routes import NONE, trace
from .shapes import polyline_length, spread

MOST_NEW_NODES = 50_000
_STEPS_PER_LINK = 16


def smooth(track: Track, ids: Collection[int], *, factor: float, repeat: int) -> Track:
    """Ease nodes towards the line between their neighbours. Ends stay."""
    topology, chosen = trace(track), set(ids)
    before, after = np.array(topology.prev), np.array(topology.next)
    wanted = np.array([node.id in chosen for node in track.nodes], dtype=np.bool_)
    moving = np.flatnonzero(wanted & (before != NONE) & (after != NONE))
    points = np.array([node.position for node in track.nodes], dtype=np.float64).reshape(-1, 3)
    for _ in range(repeat):
        a, at, b = points[before[moving]], points[moving], points[after[moving]]
        share = norm(at - a) / np.maximum(norm(at - a) + norm(b - at), 1e-12)
        # Half of the way at most: any more and a zigzag would flip instead of fading.
        points[moving] += factor / 2.0 * (a + (b - a) * share[:, None] - at)
    nodes = list(track.nodes)
    for i, (x, y, z) in zip(moving.tolist(), points[moving].tolist(), strict=True):
        nodes[i] = replace(nodes[i], position=(x, y, z))
    return markers_carried(track, replace(track, nodes=tuple(nodes)))


def resample(
    track: Track,
    ids: Collection[int],
    spacing: float,
    new_ids: Iterator[int],
    *,
    keep: Collection[int] = (),
) -> Track:
    """Space nodes evenly along a curve through the chosen ones.

    The start, forks, merges, ends, the ids to `keep`, nodes with something of their own such as a
    pin, and nodes where a stretch begins all stay, so nothing authored is lost.
    """
    geometry, chosen = compile_track(track), set(ids)
    topology, links = geometry.node_topology, geometry.links
    inside = np.array([node.id in chosen for node in track.nodes], dtype=np.bool_)
    among = inside[links.source] & inside[links.target]
    if not among.any():
        raise TrackwrightError("There is no road between the selected nodes; select neighbours.")
    if (
        geometry.sectors.lengths[np.repeat(among, geometry.gates.counts + 1)].sum()
        > MOST_NEW_NODES * spacing
    ):
        raise TrackwrightError(f"That spacing makes over {MOST_NEW_NODES:,} nodes; use more.")

    anchors = anchored(geometry, inside, keep)
    old_track, track = track, unsteered(track, chosen)
    rows = along.measures(track.nodes)
    nodes = {node.id: node for node in track.nodes}
    firsts = among & anchors[links.source]
    for path in np.column_stack([links.source, links.target])[firsts].tolist():
        while not anchors[path[-1]]:
            path.append(topology.next[path[-1]])
        smooth_road = track.shape == "smooth"
        curve = (
            along.fine_measures(geometry, path)
            if smooth_road
            else _curve(rows[path], geometry.forward[path])
        )
        fewest = 3 if path[0] == path[-1] else min(2, len(path) - 1)
        count = max(fewest, round(polyline_length(curve, closed=False) / spacing))
        between = spread(curve, count + 1, closed=False)[1:-1].tolist()
        old = [track.nodes[i].id for i in path]
        new = [*(next(new_ids) for _ in between), old[-1]]
        for gone in old[1:-1]:
            del nodes[gone]
        nodes[old[0]] = redirect(nodes[old[0]], old[1], new[0])
        first, second = (track.nodes[i] for i in path[:2])
        for (own, to), row in zip(pairwise(new), between, strict=True):
            nodes[own] = along.between(first, second, own, row, to)
    return carried(old_track, replace(track, nodes=tuple(nodes.values())))


def anchored(geometry: TrackGeometry, inside: Bools, keep: Collection[int]) -> Bools:
    """The nodes that must stay when those `inside` are laid afresh."""
    nodes, topology, links = geometry.track.nodes, geometry.node_topology, geometry.links
    among = inside[links.source] & inside[links.target]
    arrivals = np.bincount(links.target, minlength=len(inside))
    anchors: Bools = ~inside | (arrivals != 1) | (np.array(topology.next) == NONE)
    anchors[np.concatenate([links.source[~among], links.target[~among]])] = True
    anchors[topology.main[:1]] = True
    anchors |= [node.id in keep or along.has_own_values(node) for node in nodes]
    for source, target in zip(links.source.tolist(), links.target.tolist(), strict=True):
        anchors[target] |= along.begins_stretch(nodes[source], nodes[target])
    return anchors


def _curve(rows: Floats, forward: Floats) -> Floats:
    """A fine polyline: x and y on cubics that pass square through the gates, the rest linear."""
    t = np.linspace(0.0, 1.0, _STEPS_PER_LINK, endpoint=False)[None, :, None]
    starts, chords = rows[:-1, None], np.diff(rows, axis=0)[:, None]
    leaving, arriving = forward[:-1, None], forward[1:, None]
    # This length of tangent makes the cubic follow a circle where the nodes lie on one.
    cosine = np.clip(dot(unit(chords), leaving + arriving) / 2.0, 0.0, 1.0)
    reach = (2.0 * norm(chords) / (1.0 + cosine))[..., None]
    flat = chords[..., :2]
    fine = starts + chords * t
    fine[..., :2] += (
        t * (1 - t) * ((1 - t) * (leaving * reach - flat) - t * (arriving * reach - flat))
    )
    return np.concatenate([fine.reshape(-1, rows.shape[1]), rows[-1:]])


def falloff(track: Track, ids: Collection[int], reach: float) -> dict[int, float]:
    """By id, the share of these nodes' move that each node takes, fading out along the road."""
    geometry, chosen = compile_track(track), set(ids)
    links, sectors = geometry.links, geometry.sectors
    link = np.repeat(np.arange(len(links)), geometry.gates.counts + 1)
    lengths = np.bincount(link, sectors.lengths, len(links)).tolist()
    beside: list[list[tuple[float, int]]] = [[] for _ in track.nodes]
    for a, b, length in zip(links.source.tolist(), links.target.tolist(), lengths, strict=True):
        beside[a].append((length, b))
        beside[b].append((length, a))
    waiting = [(0.0, row) for row, node in enumerate(track.nodes) if node.id in chosen]
    weights: dict[int, float] = {}
    while waiting:
        far, row = heapq.heappop(waiting)
        if track.nodes[row].id in weights:
            continue
        near = 1.0 - far / reach if far else 1.0
        weights[track.nodes[row].id] = near * near * (3.0 - 2.0 * near)
        for length, other in beside[row]:
            if far + length < reach:
                heapq.heappush(waiting, (far + length, other))
    return weights
