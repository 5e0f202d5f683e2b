"""How steep a track is."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, norm
from ..level import Vehicle
from ..limits import STEEPEST_GRADIENT
from ..motion.gravity import MOST_TAKEN
from ..scale import GRAVITY
from .layout import Layout
from .section import JUMP, stretches


class Climb(NamedTuple):
    """Links in a row that are too steep, uphill or down."""

    links: Ints
    ids: list[int]
    gradient: float
    position: Floats
    """Where it is steepest."""


def steepest_allowed(vehicle: Vehicle) -> float:
    drive = min(vehicle.acceleration, vehicle.grip)
    return min(STEEPEST_GRADIENT, MOST_TAKEN * drive / GRAVITY)


def first_sectors(layout: Layout) -> Ints:
    """Of each link."""
    return np.cumsum(layout.gates.counts + 1) - layout.gates.counts - 1


def gradients(layout: Layout) -> Floats:
    """Each sector's rise per metre in plan, along the middle of the road.

    It is zero in a jump, and where a branch only follows the road that it lies on.
    """
    sectors, points, seated = layout.sectors, layout.gates.measures[:3], layout.gates.seated
    spans = (points.take(sectors.target, axis=1) - points.take(sectors.source, axis=1)).T
    found: Floats = spans[:, 2] / np.maximum(norm(spans), 1e-9)
    if not found.any():
        return found
    found[stretches(layout, "span") == JUMP] = 0.0
    if seated is not None:
        ends = np.zeros(len(sectors), np.bool_)
        for nodes, own in ((sectors.source, sectors.target), (sectors.target, sectors.source)):
            ends |= seated[own] & (seated[nodes] | layout.gates.sectors.at_junction)
        # It comes off a bank with the bank's slope, which takes the rest of the link to give up.
        carried = np.maximum.reduceat(np.abs(found) * ends, first_sectors(layout))
        found[np.abs(found) <= 1.05 * np.repeat(carried, layout.gates.counts + 1)] = 0.0
    return found


def climbs(layout: Layout, limit: float) -> list[Climb]:
    steepness = np.abs(gradients(layout))
    if steepness.max(initial=0.0) <= limit:
        return []
    links, firsts, nodes = layout.links, first_sectors(layout), layout.track.nodes
    steep = np.flatnonzero(np.maximum.reduceat(steepness, firsts) > limit)
    apart = links.target[steep[:-1]] != links.source[steep[1:]]
    found = []
    for run in np.split(steep, np.flatnonzero(apart | (np.diff(steep) > 1)) + 1):
        first, stop = firsts[run[0]], firsts[run[-1]] + layout.gates.counts[run[-1]] + 1
        row = first + int(steepness[first:stop].argmax())
        ids = [nodes[i].id for i in (*links.source[run], links.target[run[-1]])]
        middle = layout.sectors.corners[row].mean(axis=0)
        found.append(Climb(run, list(dict.fromkeys(ids)), float(steepness[row]), middle))
    return found
