"""Laying the road between a track's nodes on the ground."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, rightward, running_total
from ..errors import TrackwrightError
from ..level import Node, Track, Vec3
from . import edits
from .geometry import TrackGeometry, compile_track
from .routes import NONE
from .section import BRIDGE, GROUND, JUMP, TUNNEL, stretches

Ground = Callable[[Vec3], float | None]
"""The height at which the road should lie at a point, if there is ground there."""

TOLERANCE = 0.02  # Road widths, as are the next four.
_RESTING = 0.2  # A gate that is nearer to the ground than this rests on it.
_STRIDE = 0.5  # Between two looks at the ground.
_SHORTEST_LINK = 1.0  # So that a step in the ground draws no crowd of nodes.
_ROUNDING = 1e-3
_MOST_LOOKS = 100_000
_MOST_ROUNDS = 16
_LIFTS = 3
_CLOSER = 2  # Times as many looks each way, to find the crests that would show through the road.


class _Link(NamedTuple):
    """Looks at the ground along the road from one node to the next."""

    ends: tuple[int, int]
    length: float
    width: float
    shares: Floats
    depths: Floats
    """How far the road is under the ground there. Negative where it floats."""
    free: Bools
    """Whether a node could be put there. One on another road would only take that road's height."""


def edge_drop(width: float, bank: float) -> float:
    """How far a banked gate's low edge is under its middle."""
    return width / 2.0 * abs(math.tan(math.radians(bank)))


def resting_place(old: Node, new: Node, forward: Floats, ground: Ground) -> Vec3:
    """Where a node belongs once its bank, or its width on a bank, has changed.

    One that rested on the ground still does, and no other is tilted into it.
    """
    x, y, z = new.position
    if old.bank == new.bank and not (new.bank and old.width != new.width):
        return x, y, z
    if (under := ground((x, y, z))) is None:
        return x, y, z
    gates = [
        np.outer((-0.5, 0.5), np.append(rightward(forward), math.tan(math.radians(node.bank))))
        * node.width
        for node in (old, new)
    ]
    before, after = _depths(np.add(gates, (x, y, z)), ground, edges=True).tolist()
    if before < -_RESTING * old.width:
        return x, y, z + max(after, 0.0)
    return x, y, max(z + after - before, min(z, under))


def off_ground(geometry: TrackGeometry) -> dict[int, tuple[float, float]]:
    """By id, the nodes of bridges, tunnels and jumps, with how far down and up each may be dropped.

    Those inside stay. An end may have been raised onto a ramp, or sunk into a cutting, so it only
    comes up out of the ground, or for a tunnel, down out of the air.
    """
    spans, count = stretches(geometry, "span"), len(geometry.track.nodes)
    if (spans == GROUND).all():
        return {}
    sides = np.array(geometry.gates.sectors.neighbours(len(geometry.centres)))[:, :count]
    found = {}
    for node, rows in zip(geometry.track.nodes, sides.T.tolist(), strict=True):
        kinds = {int(spans[row]) for row in rows if row != NONE}
        if kinds - {GROUND}:
            down, up = kinds == {GROUND, TUNNEL}, kinds in ({GROUND, BRIDGE}, {GROUND, JUMP})
            found[node.id] = -math.inf if down else 0.0, math.inf if up else 0.0
    return found


def drape(
    track: Track, ids: Collection[int], ground: Ground, new_ids: Iterator[int], *, edges: bool
) -> Track:
    """Add nodes among these ones, wherever the road strays from the ground by over TOLERANCE.

    With `edges`, it rests on whichever edge touches first, and is lifted until none is covered.
    Bridges, tunnels and jumps are left as they are.
    """
    chosen, kept = set(ids), off_ground(compile_track(track))
    links = _survey(compile_track(track), chosen, ground, edges)
    for _ in range(_MOST_ROUNDS):
        cuts = {link.ends: share for link in links if (share := _cut(link))}
        if not cuts:
            break
        added = [next(new_ids) for _ in cuts]
        for (ends, share), new in zip(cuts.items(), added, strict=True):
            track = edits.insert(track, {ends: new}, share)
        geometry = compile_track(track)
        rows = [geometry.rows[each] for each in added]
        depths = _depths(np.stack([geometry.left[rows], geometry.right[rows]], 1), ground, edges)
        track = _raised(track, dict(zip(added, np.nan_to_num(depths).tolist(), strict=True)))
        chosen.update(added)
        links = _survey(compile_track(track), chosen, ground, edges)
    for _ in range(_LIFTS if edges else 0):
        lifts: dict[int, float] = {}
        geometry = compile_track(track)
        for link in _survey(geometry, chosen, ground, edges, _CLOSER):
            if (depth := float(link.depths.max())) > _ROUNDING * link.width:
                lifts |= {end: max(depth, lifts.get(end, 0.0)) for end in link.ends}
        seated = _seated(geometry)
        lifts = {x: up for x, up in lifts.items() if not (x in kept or seated[geometry.rows[x]])}
        if not lifts:
            break
        track = _raised(track, lifts)
    return track


def _cut(link: _Link) -> float | None:
    """The share of the link at which it needs a node, if it does."""
    strays = np.abs(link.depths) * link.free
    worst = int(strays.argmax())
    margin = max(_SHORTEST_LINK * link.width / link.length, 0.25)
    if strays[worst] <= TOLERANCE * link.width or margin > 0.5:
        return None
    return float(np.clip(link.shares[worst], margin, 1.0 - margin))


def _survey(
    geometry: TrackGeometry, chosen: set[int], ground: Ground, edges: bool, density: int = 1
) -> list[_Link]:
    sectors, nodes = geometry.sectors, geometry.track.nodes
    rows_of: dict[tuple[int, int], list[int]] = {}
    pairs = zip(sectors.from_nodes.tolist(), sectors.to_nodes.tolist(), strict=True)
    grounded, seated = stretches(geometry, "span") == GROUND, _seated(geometry)
    for row, (a, b) in enumerate(pairs):
        if grounded[row] and nodes[a].id in chosen and nodes[b].id in chosen:
            rows_of.setdefault((a, b), []).append(row)
    links, looks = [], 0.0
    for (a, b), rows in rows_of.items():
        marks, width = running_total(sectors.lengths[rows]), (nodes[a].width + nodes[b].width) / 2.0
        if not (marks[-1] > 0.0 and width > 0.0):
            continue
        count = max(marks[-1] / (_STRIDE * width), 2.0)
        if (looks := looks + count) > _MOST_LOOKS:
            raise TrackwrightError("That is too much road to follow at a time; select fewer nodes.")
        shares = np.linspace(0.0, 1.0, density * int(np.ceil(count)) + 1)
        gates = np.concatenate([sectors.corners[rows, :2], sectors.corners[rows[-1:], :1:-1]])
        columns = [np.interp(shares * marks[-1], marks, each) for each in gates.reshape(-1, 6).T]
        depths = _depths(np.stack(columns, axis=1).reshape(-1, 2, 3), ground, edges, density)
        flags = seated[np.append(sectors.source[rows], sectors.target[rows[-1]])]
        free = (np.interp(shares * marks[-1], marks, flags) == 0.0) & (shares % 1.0 > 0.0)
        if (found := ~np.isnan(depths)).any():
            ends, looks_at = (nodes[a].id, nodes[b].id), (shares[found], depths[found], free[found])
            links.append(_Link(ends, float(marks[-1]), width, *looks_at))
    return links


def _seated(geometry: TrackGeometry) -> Bools:
    flags = geometry.gates.seated
    return np.zeros(len(geometry.centres), np.bool_) if flags is None else flags


def _depths(gates: Floats, ground: Ground, edges: bool, density: int = 1) -> Floats:
    """For (gates, 2, 3): how far the deepest point of each is under the ground, or NaN for none."""
    across = np.linspace(0.0, 1.0, 2 * density + 1)[:, None] if edges else 0.5
    points = gates[:, :1] * (1.0 - across) + gates[:, 1:] * across
    heights = [ground((x, y, z)) for x, y, z in points.reshape(-1, 3).tolist()]
    found = np.array(heights, dtype=np.float64).reshape(points.shape[:2])
    depths: Floats = np.fmax.reduce(found - points[..., 2], axis=1)
    return depths


def _raised(track: Track, lifts: dict[int, float]) -> Track:
    nodes = (
        replace(node, position=(*node.position[:2], node.position[2] + lifts[node.id]))
        for node in track.nodes
        if node.id in lifts
    )
    return edits.with_nodes(track, *nodes)
