"""Working on a few streets at a time, so that a fix costs the same in a town of any size."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..level import Link, Roads

_JUNCTIONS_OUT = 2


class Town:
    """Roads to edit in place. No waypoint's id may repeat, and no link may dangle."""

    def __init__(self, roads: Roads) -> None:
        self._roads = roads
        self.waypoints = {each.id: each for each in roads.waypoints}
        self._links: dict[int, Link] = {}
        self._at: defaultdict[int, set[int]] = defaultdict(set)
        self._count = 0
        for link in roads.links:
            self._add(link)

    def roads(self) -> Roads:
        waypoints, links = tuple(self.waypoints.values()), tuple(self._links.values())
        return replace(self._roads, waypoints=waypoints, links=links)

    def excerpt(self, ids: Iterable[int]) -> Roads:
        """These waypoints, their neighbours and the neighbours of those, with their roads."""
        near, rows = set(ids), set[int]()
        for _ in range(_JUNCTIONS_OUT + 1):
            rows = {row for id_ in near for row in self._at[id_]}
            near |= {end for x in rows for end in (self._links[x].source, self._links[x].target)}
        waypoints = tuple(self.waypoints[id_] for id_ in sorted(near) if id_ in self.waypoints)
        links = tuple(self._links[row] for row in sorted(rows))
        return replace(self._roads, waypoints=waypoints, links=links)

    def splice(self, old: Roads, new: Roads) -> None:
        """Put an edited excerpt in the place of the one that it was."""
        kept, had = set(new.links), set(old.links)
        for link in had - kept:
            for row in [x for x in self._at[link.source] if self._links[x] == link]:
                del self._links[row]
                self._at[link.source].discard(row)
                self._at[link.target].discard(row)
        for link in new.links:
            if link not in had:
                self._add(link)
        for id_ in {x.id for x in old.waypoints} - {x.id for x in new.waypoints}:
            del self.waypoints[id_]
        self.waypoints.update((each.id, each) for each in new.waypoints)

    def _add(self, link: Link) -> None:
        self._links[self._count] = link
        self._at[link.source].add(self._count)
        self._at[link.target].add(self._count)
        self._count += 1
