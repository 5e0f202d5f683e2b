"""What lies in the way of a roundabout that is being made."""

import numpy as np

from ..arrays import Floats, dot, norm
from ..diagnostics import Diagnostic
from ..level import Link, Roads, Vec3
from . import edits
from .graph import Graph
from .network import compile_roads

_MEETINGS = {"crossing_without_junction", "roads_overlap", "dead_end_on_road"}
_AROUND = 100.0  # Metres beyond a ring in which roads are checked, whatever the town's size.


def links_near(roads: Roads, centre: Vec3, reach: float) -> list[tuple[Link, Floats]]:
    """Those that come so near in plan, each with its nearest point."""
    at, links = edits.positions(roads), [roads.links[i] for i in Graph(roads).lengths]
    ends = np.reshape([(at[link.source], at[link.target]) for link in links], (-1, 2, 3))
    starts, spans = ends[:, 0], ends[:, 1] - ends[:, 0]
    shares = np.clip(dot(np.subtract(centre, starts), spans) / dot(spans, spans), 0.0, 1.0)
    points = starts + shares[:, None] * spans
    return [(links[i], points[i]) for i in np.flatnonzero(norm(points - centre) < reach).tolist()]


def in_the_way(before: Roads, after: Roads, centre: Vec3, radius: float) -> str | None:
    """The road at which the ring adds an error or an overlap, in words, if there is one."""
    reach = radius + _AROUND
    if not (faults := _faults(after, centre, reach)):
        return None
    stay = edits.positions(before).keys() & edits.positions(after).keys()
    known = {(x.code, frozenset(stay & set(x.nodes))) for x in _faults(before, centre, reach)}
    for fault in faults:
        old = frozenset(stay & set(fault.nodes))
        # A road that is cut back keeps the faults that it had, under the id of its new end.
        if (fault.code, old) not in known or 2 * len(old) <= len(set(fault.nodes)):
            return _road_at(before, after, fault, old)
    return None


def _faults(roads: Roads, centre: Vec3, reach: float) -> list[Diagnostic]:
    links = {link for link, _ in links_near(roads, centre, reach)}
    ids = {end for link in links for end in (link.source, link.target)}
    found = compile_roads(edits.delete(roads, edits.positions(roads).keys() - ids)).diagnostics
    return [x for x in found if x.severity == "error" or x.code in _MEETINGS]


def _road_at(before: Roads, after: Roads, fault: Diagnostic, old: frozenset[int]) -> str:
    """By waypoints that the artist has, and not by those of a ring that is never made."""
    ids = set(fault.nodes)
    touching = [x for x in after.links if {x.source, x.target} & ids]
    had = edits.positions(before).keys()
    if not (touching := [x for x in touching if {x.source, x.target} & had]):
        return "its own roads"
    link = max(touching, key=lambda x: [len({x.source, x.target} & y) for y in (ids, old)])
    ends = [each for each in (link.source, link.target) if each in had]
    place = "between waypoints {} and {}" if len(ends) == 2 else "to waypoint {}"
    return f"{link.name or 'the road'} {place.format(*ends)}"
