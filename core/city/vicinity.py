"""Compiling only the streets that a change reaches, so that it costs the same in any town.

How far a change reaches is measured, and not deduced from the rules of junctions: the vicinity
grows until the lanes that leave it end exactly where they did before.
"""

import math
from collections.abc import Hashable, Iterable, Set
from dataclasses import replace
from itertools import compress, count
from operator import is_not

from ..level import Roads
from .layout import Lane
from .network import RoadNetwork, compile_roads, focused
from .paths import Path, PathPoint
from .streets import Excerpt, Streets, grounds_of, touched

_SAME = 1e-6  # Metres, and radians.

_Paths = dict[Hashable, Path]
_Mouths = dict[tuple[int, int, int, bool], PathPoint]
"""By junction, the next waypoint, the lane's number and whether it arrives: where it ends."""


def changed_waypoints(before: Roads, after: Roads) -> frozenset[int] | None:
    """Those that differ, or whose roads do. None if the two differ in more than such values."""
    if (len(before.waypoints), len(before.links)) != (len(after.waypoints), len(after.links)):
        return None
    if replace(before, waypoints=after.waypoints, links=after.links) != after:
        return None
    ids = set()
    for row in compress(count(), map(is_not, before.waypoints, after.waypoints)):
        old, new = before.waypoints[row], after.waypoints[row]
        if old.id != new.id:
            return None
        if old != new:
            ids.add(new.id)
    if before.links is not after.links:
        for row in compress(count(), map(is_not, before.links, after.links)):
            was, link = before.links[row], after.links[row]
            if (was.source, was.target) != (link.source, link.target):
                return None
            if was != link:
                ids.update((link.source, link.target))
    return frozenset(ids)


class Vicinity:
    """What changes of some waypoints, and of the roads at them, can alter. It only ever grows."""

    def __init__(self, streets: Streets, changed: Set[int]) -> None:
        self._streets, self.changed = streets, changed
        self._take_in(streets.widened(changed))

    def _take_in(self, ids: set[int]) -> None:
        streets = self._streets
        self.ids = frozenset(ids)
        """Its waypoints. The lanes that end at these, and their turns and lines, may differ."""
        margin = streets.widened(ids)
        self._border = margin - ids
        lanes = (lane for id_ in self._border for lane in streets.lanes_at[id_])
        self._mouths = self._mouths_of(lanes)
        while True:
            self._excerpt = Excerpt(streets, margin, streets.spare_id)
            wider = streets.widened(margin)
            if wider == margin or not self._spills(compile_roads(self._excerpt.of(streets.roads))):
                return
            margin = wider

    def compile(self, roads: Roads) -> RoadNetwork:
        """An excerpt of the changed roads, which at `ids` is what compiling them all would give.

        It has turns only there. Which of them lead back, and so which awkward ones are open, is
        guessed by taking it that all the roads out of the excerpt do.
        """
        streets = self._streets
        while True:
            network = compile_roads(self._excerpt.of(roads))
            if not (more := self._spills(network) | self._landed_on(network)):
                return focused(network, self.ids)
            self._take_in(streets.whole(more) | self.ids)

    def _landed_on(self, network: RoadNetwork) -> set[int]:
        """The junctions outside that those in the vicinity may now overlap."""
        leaders, boxes = self._streets.grounds
        own = grounds_of(network, self.ids.intersection(network.junctions))[1]
        return set(leaders[touched(boxes, own)].tolist()) - self.ids - self._border

    def _mouths_of(self, lanes: Iterable[Lane]) -> _Mouths:
        found: _Mouths = {}
        for lane in lanes:
            first, second, *_ = ids = lane.waypoints
            if first in self._border and ids[-1] in self.ids:
                found[first, second, lane.number, False] = lane.path[0].at(0.0)
            elif first in self.ids and ids[-1] in self._border:
                found[ids[-1], ids[-2], lane.number, True] = lane.path[-1].at(1.0)
        return found

    def _spills(self, network: RoadNetwork) -> set[int]:
        """The junctions just outside that this state of the roads would alter."""
        old, new = self._mouths, self._mouths_of(network.lanes)
        found = {
            key[0]
            for key in old.keys() | new.keys()
            if key not in old or key not in new or not _coincide(old[key], new[key])
        }
        for members in network.junctions.values():
            if not self.ids.isdisjoint(members):
                found.update(self._border.intersection(members))
        return found

    def is_all_that_differs(self, excerpt: RoadNetwork, whole: RoadNetwork) -> bool:
        """Whether `whole` is the old network with the excerpt in place of the vicinity.

        It is found without the whole's turns, which are most of the cost of a town.
        """
        old = self._streets.network
        if not (
            _are_alike(self._lanes(old, near=False), self._lanes(whole, near=False))
            and _are_alike(self._lanes(excerpt, near=True), self._lanes(whole, near=True))
        ):
            return False
        # The same moves, all of which led back before, leave every circuit in the town as it was.
        moves = self._moves(excerpt)
        if moves != self._moves(old) or not all(circulates for *_, circulates in moves):
            return False
        # How tight a way through several waypoints is can open or close others, anywhere in town.
        return _are_alike(self._compound_turns(excerpt), self._compound_turns(old))

    def _compound_turns(self, network: RoadNetwork) -> _Paths:
        lanes, ids = network.lanes, self.ids
        return {
            (*(_name(lanes[i]) for i in (turn.from_lane, turn.to_lane)), turn.waypoints): turn.path
            for turn in network.turns
            if turn.waypoint in ids and len(network.junctions[turn.waypoint]) > 1
        }

    def _lanes(self, network: RoadNetwork, *, near: bool) -> _Paths:
        return {
            _name(lane): lane.path
            for lane in network.lanes
            if (lane.waypoints[0] in self.ids or lane.waypoints[-1] in self.ids) == near
        }

    def _moves(self, network: RoadNetwork) -> set[tuple[tuple[int, ...], tuple[int, ...], bool]]:
        lanes = network.lanes
        moves = {
            (lanes[turn.from_lane].waypoints, lanes[turn.to_lane].waypoints, turn.circulates)
            for turn in network.turns
            if turn.waypoint in self.ids
        }
        return moves | {((id_,), (id_,), True) for id_ in network.portals if id_ in self.ids}


def _coincide(a: PathPoint, b: PathPoint) -> bool:
    return math.dist(a[:3], b[:3]) < _SAME and abs(math.remainder(a[3] - b[3], math.tau)) < _SAME


def _name(lane: Lane) -> Hashable:
    return lane.waypoints, lane.number


def _are_alike(some: _Paths, others: _Paths) -> bool:
    """But for the places of their links, which an excerpt numbers anew."""
    return some.keys() == others.keys() and all(
        path == (other := others[name])
        or (
            len(path) == len(other)
            and all(math.dist(a[:7], b[:7]) < _SAME for a, b in zip(path, other, strict=True))
        )
        for name, path in some.items()
    )
