"""Finding the jumps that the slowest driver does not get over."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..diagnostics import Finding
from .course import NOVICE, Course
from .layout import Layout
from .names import node_name
from .route_courses import route_gates
from .section import JUMP, owner_of, stretches

_GRID = 9.0  # In car lengths: the road that a grid of eight takes.
_OFF_FORM = 0.93  # The share of a novice's speed that it has on a bad day.


def check_jumps(layout: Layout, line: Floats) -> Iterator[Finding]:
    """Each jump is taken as on the first lap, when the cars come from a standing start."""
    sectors = layout.sectors
    gaps = (stretches(layout, "span") == JUMP) & sectors.routed
    # The grid is behind a circuit's start line, and on a sprint's first stretch.
    reach, closed = _GRID * layout.track.vehicle.length, layout.topology.closed
    first = sectors.entry_stations <= (0.0 if closed else reach)
    last = closed & (sectors.exit_stations > layout.length - reach)
    seen = {
        owner_of(layout, row).id
        for row in np.flatnonzero(gaps & (first | last) & (sectors.routes == 0))
    }
    for node in [x for x in layout.track.nodes if x.id in seen]:
        message = f"The jump at {node_name(node)} is at the starting grid; move the start away."
        yield "jump_not_cleared", [node.id], message, node.position
    for route in np.unique(sectors.routes[gaps]).tolist():
        course = Course(layout, line, _from_the_start(layout, route))
        if course.relief is None:
            continue
        speeds = _OFF_FORM * course.drive(NOVICE, 0.0)[0]
        for jump in course.relief.jumps(speeds):
            row = int(course.under[jump.lip + 1])
            if sectors.routes[row] != route or (owner := owner_of(layout, row)).id in seen:
                continue
            seen.add(owner.id)
            if jump.aside > layout.widths[sectors.target[row]] / 2.0:
                fault = "is in a bend, and cars cannot steer in the air; straighten it"
            elif jump.needed == math.inf:
                fault = "lands higher than its ramp points; lower the landing, or raise the ramp"
            elif jump.speed < jump.needed:
                fault = (
                    f"needs {jump.needed:.3g} m/s, and the slowest driver has {jump.speed:.3g} m/s"
                    "; shorten the gap, lower the landing, or give it a steeper ramp or more run-up"
                )
            else:
                continue
            x, y, z = layout.centres[sectors.source[row]].tolist()
            yield (
                "jump_not_cleared",
                [owner.id],
                f"The jump at {node_name(owner)} {fault}.",
                (x, y, z),
            )


def _from_the_start(layout: Layout, route: int) -> list[int]:
    topology = layout.topology
    if not route:
        return topology.main * (1 + topology.closed)
    gates, own = route_gates(layout, route)
    before = [gates[own.start]]
    while before[-1] != topology.main[0]:
        before.append(topology.prev[before[-1]])
    return before[:0:-1] + gates[own.start :]
