"""Compiling only the streets that a change reaches, so that it costs the same in any town.

How far a change reaches is measured, and not deduced from the rules of junctions: the vicinity
grows until the lanes that leave it end exactly where they did before.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from functools import cached_property
from itertools import compress, count
from operator import is_not

import numpy as np

from ..arrays import Floats
from ..level import Link, Roads, Waypoint
from .graph import half_width, other_end
from .layout import Lane
from .network import RoadNetwork, compile_roads
from .paths import PathPoint

_SAME = 1e-6  # Metres, and radians.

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


class Streets:
    """A compiled network, indexed for walking outwards from its waypoints."""

    def __init__(self, network: RoadNetwork) -> None:
        self.network, self.roads = network, network.roads
        self.rows: defaultdict[int, list[int]] = defaultdict(list)
        """By id: the places in `Roads.waypoints`, of which only faulty roads have several."""
        self.links_at: defaultdict[int, list[int]] = defaultdict(list)
        self.lanes_at: defaultdict[int, list[Lane]] = defaultdict(list)
        for row, waypoint in enumerate(self.roads.waypoints):
            self.rows[waypoint.id].append(row)
        for row, link in enumerate(self.roads.links):
            self.links_at[link.source].append(row)
            self.links_at[link.target].append(row)
        for lane in network.lanes:
            self.lanes_at[lane.waypoints[0]].append(lane)
            self.lanes_at[lane.waypoints[-1]].append(lane)
        self._members = {id_: ids for ids in network.junctions.values() for id_ in ids}
        self.spare_id = max(self.rows, default=0) + 1

    def walk(self, ids: Iterable[int]) -> tuple[set[int], set[int]]:
        """The waypoints and the links of the roads at these, each as far as its next junction."""
        reached, rows = set(ids), set[int]()
        pending = list(reached)
        for id_ in pending:
            for row in self.links_at[id_]:
                rows.add(row)
                if (end := other_end(self.roads.links[row], id_)) not in reached:
                    reached.add(end)
                    if not self.is_end(end):
                        pending.append(end)
        return reached, rows

    def is_end(self, id_: int) -> bool:
        """Whether a road ends here, and does not just bend."""
        return id_ in self._members or len(self.links_at[id_]) != 2

    def whole(self, ids: Iterable[int]) -> set[int]:
        """With all the members of their junctions."""
        return {member for id_ in ids for member in self._members.get(id_, (id_,))}

    def widened(self, ids: Iterable[int]) -> set[int]:
        """With their roads, and the junctions that those lead to."""
        return self.whole(self.walk(self.whole(ids))[0])

    @cached_property
    def boxes(self) -> Floats:
        """(links, 2, 2): the lowest and the highest corner round each link's paving."""
        return _boxes(self.roads.links, self.roads.waypoints)


def _boxes(links: Iterable[Link], waypoints: Iterable[Waypoint]) -> Floats:
    at, nowhere = {each.id: each.position[:2] for each in waypoints}, (math.nan, math.nan)
    rows = [(*at.get(x.source, nowhere), *at.get(x.target, nowhere), half_width(x)) for x in links]
    table = np.reshape(rows, (-1, 5))
    ends, half = table[:, :4].reshape(-1, 2, 2), table[:, 4:]
    return np.stack([ends.min(axis=1) - half, ends.max(axis=1) + half], axis=1)


class _Excerpt:
    """Some junctions with all their roads. Each road that leads on ends at a portal of its own."""

    def __init__(self, streets: Streets, ids: Set[int], spare_id: int) -> None:
        reached, rows = streets.walk(ids)
        cut = {x for x in reached - ids if streets.is_end(x) and len(streets.links_at[x]) > 1}
        self._waypoints = sorted(row for id_ in reached - cut for row in streets.rows[id_])
        self._links = sorted(rows)
        links = streets.roads.links
        ends = [
            (i, side, streets.rows[id_][0])
            for i, row in enumerate(self._links)
            for side in ("source", "target")
            if (id_ := getattr(links[row], side)) in cut and streets.rows[id_]
        ]
        self._portals = dict(zip(count(spare_id), ends))

    def of(self, roads: Roads) -> Roads:
        """`roads` has the waypoints and links of the streets, in their order, with any values."""
        waypoints = [roads.waypoints[row] for row in self._waypoints]
        links = [roads.links[row] for row in self._links]
        for id_, (i, side, row) in self._portals.items():
            waypoints.append(Waypoint(id_, roads.waypoints[row].position, portal=True))
            ends = (id_, links[i].target) if side == "source" else (links[i].source, id_)
            links[i] = replace(links[i], source=ends[0], target=ends[1])
        return replace(roads, waypoints=tuple(waypoints), links=tuple(links))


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
            self._excerpt = _Excerpt(streets, margin, streets.spare_id)
            wider = streets.widened(margin)
            if wider == margin or not self._spills(compile_roads(self._excerpt.of(streets.roads))):
                return
            margin = wider

    def compile(self, roads: Roads) -> RoadNetwork:
        """An excerpt of the changed roads, which at `ids` is what compiling them all would give.

        Only whether a turn `circulates` is guessed: all roads out of it are taken to lead back.
        """
        while spills := self._spills(network := compile_roads(self._excerpt.of(roads))):
            self._take_in(self._streets.whole(spills) | self._bends_to(spills) | self.ids)
        return network

    def _bends_to(self, ids: set[int]) -> set[int]:
        """The bends between these and the vicinity."""
        streets = self._streets
        return {x for x in streets.walk(ids)[0] & self._border if not streets.is_end(x)}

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
        return moves == self._moves(old) and all(circulates for *_, circulates in moves)

    def _lanes(self, network: RoadNetwork, *, near: bool) -> list[Lane]:
        ids = self.ids
        return [
            x for x in network.lanes if (x.waypoints[0] in ids or x.waypoints[-1] in ids) == near
        ]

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


def _are_alike(some: list[Lane], others: list[Lane]) -> bool:
    by_name = {(lane.waypoints, lane.number): lane.path for lane in others}
    return len(some) == len(others) and all(
        (path := by_name.get((lane.waypoints, lane.number), ())) == lane.path
        or (
            len(path) == len(lane.path)
            and all(math.dist(a[:7], b[:7]) < _SAME for a, b in zip(path, lane.path, strict=True))
        )
        for lane in some
    )


def round_an_edit(streets: Streets, edited: Roads) -> tuple[Roads, Roads]:
    """The same excerpt before and after an edit that adds waypoints, and adds or removes links.

    It has every road that a new link may cross.
    """
    roads = streets.roads
    removed, added = _differences(roads.links, edited.links)
    new = [each for each in edited.waypoints if not streets.rows.get(each.id)]
    ids = {id_ for link in (*removed, *added) for id_ in (link.source, link.target)}
    ends = [roads.waypoints[row] for id_ in ids for row in streets.rows.get(id_, ())]
    for low, high in _boxes(added, [*ends, *new]):
        touch = (streets.boxes[:, 0] <= high) & (streets.boxes[:, 1] >= low)
        for row in np.flatnonzero(touch.all(axis=1)).tolist():
            ids.update((roads.links[row].source, roads.links[row].target))
    spare_id = max([streets.spare_id, *(each.id + 1 for each in new)])
    before = _Excerpt(streets, streets.widened(ids), spare_id).of(roads)
    links = (*(link for link in before.links if link not in removed), *added)
    return before, replace(before, waypoints=(*before.waypoints, *new), links=links)


def _differences(old: Iterable[Link], new: Iterable[Link]) -> Iterator[list[Link]]:
    """Those that only the one has, and those that only the other has. An edit reuses most."""
    one, other = ({id(link): link for link in links} for links in (old, new))
    gone, come = ([a[x] for x in a if x not in b] for a, b in ((one, other), (other, one)))
    for some, others in ((gone, set(come)), (come, set(gone))):
        yield [link for link in some if link not in others]
