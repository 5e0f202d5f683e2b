"""Setting a track's bank from its bends."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, cross, norm, running_total
from ..errors import TrackwrightError
from ..level import Track
from ..limits import FARTHEST, STEEPEST_BANK
from ..scale import GRAVITY
from . import edits
from .geometry import compile_track, require_geometry
from .routes import NONE

_REACH = 3.0  # In road widths: how far before and after a node the road's turning counts.
_SHARES = (np.arange(24) + 0.5) / 24.0  # Of that reach, where the road's heading is read.
_WEIGHTS = np.sin(np.pi * _SHARES)  # With no edge to them, no one node's noise shows.
_DECIMALS = 1
_RUN_OUT = 5.0  # In road widths: how far along a straight its bend's bank may reach.
_SLIGHT = 3.0  # Degrees of bank that are worth no node.
_STRAIGHT = 0.05  # In road widths: how far a link that is straight may bow.


def auto_bank(track: Track, ids: Collection[int], *, speed: float, limit: float) -> Track:
    """Bank nodes so that a car at `speed` needs no grip to follow the road's middle.

    `limit` is the steepest bank in degrees. Nodes on no complete route keep theirs.
    """
    if not 0.0 <= limit <= STEEPEST_BANK:
        raise TrackwrightError(
            f"A bank of {limit:g}° is past the limit; use 0° to {STEEPEST_BANK:g}°."
        )
    if not 0.0 <= speed <= FARTHEST:
        raise TrackwrightError(f"Cannot bank for a speed of {speed:g} m/s; use 0 or more.")
    # A twist adds gates, so the banks that it has now would colour the result.
    geometry = compile_track(replace(track, nodes=tuple(replace(x, bank=0.0) for x in track.nodes)))
    require_geometry(geometry, "bank the bends")
    topology, nodes, chosen = geometry.topology, list(track.nodes), set(ids)
    if len(topology.main) < 2:
        raise TrackwrightError(f"{track.name} has no road yet; extend it first.")
    for path in (topology.main, *topology.branches):
        # A fork and a merge belong to the road that they are on.
        own = path if path is topology.main else path[1:-1]
        rows = [row for row in own if row < len(nodes) and nodes[row].id in chosen]
        closed = path is topology.main and topology.closed
        if path is not topology.main:
            path = [topology.prev[path[0]], *path, topology.next[path[-1]]]
            path = [row for row in path if row != NONE]
        places = {row: place for place, row in enumerate(path)}
        curvatures = _curvatures(
            geometry.centres[path + path[:1] * closed],
            [places[row] for row in rows],
            _REACH * np.array([nodes[row].width for row in rows]),
            closed,
        )
        for row, curvature in zip(rows, curvatures.tolist(), strict=True):
            bank = round(math.degrees(math.atan(speed * speed * curvature / GRAVITY)), _DECIMALS)
            nodes[row] = replace(nodes[row], bank=min(max(bank, -limit), limit) + 0.0)
    return replace(track, nodes=tuple(nodes))


def with_run_outs(
    track: Track, banked: Track, ids: Collection[int], new_ids: Iterator[int]
) -> Track:
    """With a node on each long straight, near an end that `banked` tilts, where it can be level.

    A bank eases all the way to the next node. Only links between `ids` get one.
    """
    geometry, nodes = compile_track(track), banked.nodes
    links = zip(geometry.links.source.tolist(), geometry.links.target.tolist(), strict=True)
    for link, (source, target) in enumerate(links):
        first, last = nodes[source], nodes[target]
        chord = geometry.centres[target] - geometry.centres[source]
        length, width = float(norm(chord)), max(first.width, last.width)
        gates = geometry.centres[geometry.first_gates[link] :][: geometry.gates.counts[link]]
        bow = np.abs(cross(gates - geometry.centres[source], chord)).max(initial=0.0)
        if first.id not in ids or last.id not in ids or bow > _STRAIGHT * width * length:
            continue
        run, start = _RUN_OUT * width, first.id
        for end in (first, last):
            if abs(end.bank) > _SLIGHT and length > 2.0 * run:
                share, new = run / length if end is first else 1.0 - run / length, next(new_ids)
                track = edits.insert(track, {(start, last.id): new}, share)
                start, length = new, length - run
    return track


def _curvatures(points: Floats, rows: list[int], reaches: Floats, closed: bool) -> Floats:
    """At those rows, from the mean headings after and before each, which even out any noise."""
    links = np.diff(points, axis=0)
    along = running_total(norm(links))
    real = np.diff(along) > 0.0
    if not real.any():
        return np.zeros(len(rows))
    middles = ((along[:-1] + along[1:]) / 2.0)[real]
    headings = np.arctan2(links[real, 1], links[real, 0])
    reaches = np.clip(reaches, 1e-6 * along[-1], along[-1] / 4.0)
    if closed:
        middles = np.concatenate([middles - along[-1], middles, middles + along[-1]])
        headings = np.tile(headings, 3)
    headings, here, spread = np.unwrap(headings), along[rows, None], reaches[:, None] * _SHARES
    after, before = (np.interp(here + each, middles, headings) for each in (spread, -spread))
    curvatures: Floats = (after - before) @ _WEIGHTS / (2.0 * spread @ _WEIGHTS)
    return curvatures
