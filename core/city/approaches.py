"""The roads that lead down from bridges."""

import heapq

from .graph import Graph, other_end
from .network import RoadNetwork

_LONGEST = 250.0  # Metres from a bridge. A road that still falls is going down a hill.
_LEVEL = 0.05  # Metres.


def feet_of_ramps(network: RoadNetwork) -> dict[int, float]:
    """For the links of bridges, and those that fall away from them: the height of their foot."""
    links = network.roads.links
    if not any(link.span == "bridge" for link in links):
        return {}
    graph = Graph(network.roads)
    z = {id_: each.position[2] for id_, each in graph.waypoints.items()}
    bridges = [i for i in graph.lengths if links[i].span == "bridge"]
    pending = sorted({(0.0, end) for i in bridges for end in (links[i].source, links[i].target)})
    found, seen = set(bridges), set[int]()
    while pending:
        distance, id_ = heapq.heappop(pending)
        if id_ not in seen and distance < _LONGEST:
            seen.add(id_)
            for i in graph.links_at[id_]:
                far = other_end(links[i], id_)
                if links[i].span == "ground" and z[far] < z[id_] + _LEVEL:
                    found.add(i)
                    heapq.heappush(pending, (distance + graph.lengths[i], far))
    # From the lowest waypoint up, so that each link takes the lowest foot that it leads down to.
    feet: dict[int, float] = {}
    for lowest in sorted(graph.waypoints, key=z.__getitem__):
        climbing = [lowest]
        while climbing:
            id_ = climbing.pop()
            for i in graph.links_at[id_]:
                far = other_end(links[i], id_)
                onward = links[i].span == "bridge" or z[far] > z[id_] - _LEVEL
                if onward and i in found and i not in feet:
                    feet[i] = z[lowest]
                    climbing.append(far)
    ends = {i: (links[i].source, links[i].target) for i in feet}
    raised = {i for i, foot in feet.items() if max(z[x] for x in ends[i]) > foot + _LEVEL}
    return {i: feet[i] for i in raised.union(bridges)}
