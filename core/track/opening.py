"""Shifting and turning the nodes of tight bends, by little more than gives the road room to turn.

Smoothing cuts a corner, and only tightens a hairpin, whose legs have to part instead.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..level import Track
from .geometry import TrackGeometry, recompile
from .pinching import tightness
from .routes import NONE
from .spacing import WIDTH, X, Y

_ROUNDS = 12
_MOST_NODES = 40  # Of a bend. Each costs two trials in every round.
_AIM = 0.95  # Of the tightness at which a pinch begins.
_PROBE, _STRIDE = 1e-5, 0.1  # In road widths.
_TURN = 4.0  # Radians that count as much as a move of one width.
_SAMPLES = np.linspace(0.0, 1.0, 5)  # Along a link.
_HOPELESS = 4.5  # A bend so tight is a kink, which no slope leads out of.
_HEADWAY = 0.95  # The most of its excess that a round may leave a bend, to go on with it.
_DAMPING = 0.3


def opened(geometry: TrackGeometry, bends: Sequence[Collection[int]]) -> Track:
    """Each bend is the ids of the nodes that may move. Ends stay. The result may still pinch.

    Each round measures how every node's shift bears on the tightness of the links near it, and
    solves for the least shifts that would do.
    """
    track, links, topology = geometry.track, geometry.links, geometry.node_topology
    groups, free = [], []
    for bend in bends:
        rows = sorted(topology.index[id_] for id_ in bend)
        rows = [x for x in rows if NONE not in (topology.prev[x], topology.next[x])]
        if 0 < len(rows) <= _MOST_NODES:
            near = np.isin(links.source, rows) | np.isin(links.target, rows)
            groups.append(
                ([2 * row + way for row in rows for way in (0, 1)], np.repeat(near, len(_SAMPLES)))
            )
            free += rows

    def shifted(shifts: Floats) -> Track:
        nodes = list(track.nodes)
        for row in free:
            node, (aside, turn) = nodes[row], shifts[2 * row : 2 * row + 2].tolist()
            (x, y, z), (dx, dy) = node.position, geometry.forward[row].tolist()
            position = x - dy * aside * node.width, y + dx * aside * node.width, z
            heading = math.degrees(math.atan2(dy, dx) + _TURN * turn)
            nodes[row] = replace(node, position=position, heading=heading, steer=0.0)
        return replace(track, nodes=tuple(nodes))

    def excess(shifts: Floats) -> Floats:
        return _along_links(recompile(geometry, shifted(shifts))) - _AIM

    shifts = np.zeros(2 * len(track.nodes))  # A move aside and a turn, node after node.
    now = excess(shifts)
    for _ in range(_ROUNDS):
        if not (groups := [x for x in groups if 1.0 < now[x[1]].max() + _AIM < _HOPELESS]):
            break
        slopes, step = [], np.zeros(len(shifts))
        for turn in range(max(len(rows) for rows, _ in groups)):
            probed = shifts.copy()
            probed[[rows[turn] for rows, _ in groups if turn < len(rows)]] += _PROBE
            slopes.append((excess(probed) - now) / _PROBE)
        for rows, near in groups:
            step[rows] = _least_step(np.array(slopes)[: len(rows), near].T, now[near])
        waiting = groups
        for share in (1.0, 0.4, 0.15, 0.05):
            found = excess(shifts + share * step)
            helped = [_cost(found[near]) < _HEADWAY * _cost(now[near]) for _, near in waiting]
            for rows in (x[0] for x, better in zip(waiting, helped, strict=True) if better):
                shifts[rows] += share * step[rows]
                step[rows] = 0.0
            if not (
                waiting := [x for x, better in zip(waiting, helped, strict=True) if not better]
            ):
                break
        groups = [x for x in groups if not any(x is stuck for stuck in waiting)]
        now = excess(shifts)
    return shifted(shifts)


def _along_links(geometry: TrackGeometry) -> Floats:
    """The tightness at a few places on each link. Its greatest alone would have no slope."""
    measures, counts = geometry.gates.measures, geometry.gates.counts + 1
    points, forward = (
        np.asarray(x + 1j * y, np.complex128) for x, y in (measures[[X, Y]], geometry.forward.T)
    )
    found = tightness(points, forward, measures[WIDTH] / 2.0, geometry.sectors)
    places = (np.cumsum(counts) - counts)[:, None] + _SAMPLES * (counts - 1)[:, None]
    sampled: Floats = np.interp(places.ravel(), np.arange(len(found)), found)
    return sampled


def _cost(excess: Floats) -> float:
    return float(np.square(np.maximum(excess, 0.0)).sum())


def _least_step(slopes: Floats, excess: Floats) -> Floats:
    """Damped least squares, over the links that are too tight or that the step would make so."""
    active = excess > 0.0
    while True:
        rows = slopes[active]
        normal = rows.T @ rows + _DAMPING * np.eye(slopes.shape[1])
        step = np.linalg.solve(normal, -rows.T @ excess[active]).astype(np.float64)
        if not (more := (excess + slopes @ step > 0.0) & ~active).any():
            return step * (_STRIDE / max(float(np.abs(step).max()), _STRIDE))
        active |= more
