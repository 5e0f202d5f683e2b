"""A cut across the road: what lies beside it and over it, and how large that is.

The mesh, the terrain and the checks all take their sizes from here, so that they meet.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, dot, norm
from ..fields import field_of
from ..level import Node
from .layout import Layout, nodes_with, per_layout
from .routes import NONE

GROUND, BRIDGE, TUNNEL, JUMP = range(4)
"""What `stretches` gives for `span`."""

_MOST_SECTORS = 200  # From a junction to where a branch is clear of it.


class Section(NamedTuple):
    """In metres. Whatever is beside the road is measured in plan, and level with its edge."""

    width: float
    """The road's usual one."""
    verge: float
    """From the road's edge to the mesh's, on the ground."""
    thickness: float
    """How far the side slopes down from there. It goes out by as much."""
    shoulder: float
    """From the road's edge to a tunnel's wall, or to a bridge's parapet."""
    deck: float
    """From the road down to the underside of a bridge."""
    headroom: float
    """From the road to a tunnel's crown. Its walls are upright for half of that."""
    lining: float
    """The thickness of a tunnel's tube."""
    portal: float
    """The solid block at a tunnel's mouth is this deep, and reaches so far beyond the bore."""


@per_layout
def usual_width(layout: Layout) -> float:
    """The width that sizes all that is drawn on a track: the median of its nodes'."""
    widths, middle = layout.widths[: len(layout.track.nodes)], len(layout.track.nodes) // 2
    return max(float(np.partition(widths, middle)[middle]), 1e-3) if len(widths) else 1.0


def section_of(layout: Layout) -> Section:
    width, look = usual_width(layout), layout.track.look
    verge, thickness = (max(0.0, min(x, 1.0)) * width for x in (look.verge, look.thickness))
    return Section(
        width,
        verge,
        thickness,
        shoulder=0.12 * width,
        deck=max(thickness, 0.07 * width),
        headroom=0.65 * width,
        lining=0.08 * width,
        portal=0.3 * width,
    )


@per_layout  # A step of a drag asks for each of them several times.
def stretches(layout: Layout, name: str) -> Ints:
    """For each sector, the place among its words of a choice that holds from node to node."""
    found = np.zeros(len(layout.sectors), np.int64)
    if rows := nodes_with(layout, name):
        places = {word: place for place, word in enumerate(field_of(Node, name).words)}
        nodes = layout.track.nodes
        own = np.zeros(len(nodes), np.int64)
        own[rows] = [places.get(getattr(nodes[row], name), 0) for row in rows]
        found = own[owners(layout)]
        if name == "span":
            _keep_off_junctions(layout, found)
    found.flags.writeable = False
    return found


@per_layout
def owners(layout: Layout) -> Ints:
    """By sector, the row of the node whose settings hold: from a fork, the branch's first."""
    links = layout.links
    return np.repeat(np.where(links.leads_on, links.source, links.target), layout.gates.counts + 1)


def owner_of(layout: Layout, sector: int) -> Node:
    return layout.track.nodes[int(owners(layout)[sector])]


def _keep_off_junctions(layout: Layout, spans: Ints) -> None:
    """A branch's tunnel or jump begins where the branch is clear of the road that it leaves.

    Before that it has that road's span, or a portal would stand across the road. One that is
    nowhere clear stays as it is.
    """
    sectors, section = layout.sectors, section_of(layout)
    beside = layout.gates.sectors.neighbours(len(layout.centres))
    for route in np.unique(sectors.routes[(spans >= TUNNEL) & (sectors.routes > 0)]).tolist():
        rows = np.flatnonzero(sectors.routes == route)
        for step, ends in ((1, sectors.source), (-1, sectors.target)):
            own = rows[::step]
            # The other road's sector on the far side of the junction, or else beside the branch.
            others = [each[ends[own[0]]] for each in beside[::step] if each[ends[own[0]]] != NONE]
            if (span := spans[own[0]]) < TUNNEL or not others or spans[others[0]] == span:
                continue
            own = own[: min(int(np.append(spans[own] == span, False).argmin()), _MOST_SECTORS)]
            room = 2.0 * section.shoulder + section.portal if span == TUNNEL else 0.0
            clear = _gaps(layout, ends[own], sectors.routes[others[0]]) > room
            spans[own[: clear.argmax()]] = spans[others[0]]


def _gaps(layout: Layout, gates: Ints, route: int) -> Floats:
    """About how far each gate is from a route's road, in plan."""
    sectors = layout.sectors
    middles = sectors.corners.mean(axis=1)
    reach = (
        np.ptp(layout.centres[gates], axis=0).sum() + 3.0 * layout.widths.max() + sectors.lengths
    )
    rows = np.flatnonzero(
        (sectors.routes == route) & (norm(middles - layout.centres[gates[0]]) < reach)
    )
    offsets = layout.centres[gates, None, :2] - layout.centres[sectors.source[rows], :2]
    along = dot(offsets, sectors.directions[rows]).clip(0.0, sectors.lengths[rows])
    apart = norm(offsets - along[..., None] * sectors.directions[rows])
    gaps: Floats = (apart - layout.widths[sectors.source[rows]] / 2.0).min(axis=1, initial=np.inf)
    return gaps - layout.widths[gates] / 2.0
