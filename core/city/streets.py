"""Walking outwards from waypoints of a compiled town, and cutting out what that reaches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from functools import cached_property
from itertools import count
from operator import attrgetter

import numpy as np

from ..arrays import Floats, Ints
from ..level import Link, Roads, Waypoint
from .graph import half_width, other_end
from .layout import Lane
from .network import RoadNetwork

_SECTION = attrgetter("lanes", "lane_width", "one_way")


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
        """Whether a road ends here. Not at a sharp bend, whose junction depends on all the road."""
        if len(self.links_at[id_]) != 2:
            return True
        a, b = (_SECTION(self.roads.links[row]) for row in self.links_at[id_])
        controlled = any(self.roads.waypoints[row].control != "none" for row in self.rows[id_])
        return id_ in self._members and (controlled or a != b)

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

    @cached_property
    def grounds(self) -> tuple[Ints, Floats]:
        """Each junction's leader, and the corners of a box round it."""
        return grounds_of(self.network, self.network.junctions)


def grounds_of(network: RoadNetwork, leaders: Iterable[int]) -> tuple[Ints, Floats]:
    """Junctions that lie on one another are one, whether or not a road joins them."""
    ids = list(leaders)
    rows = {id_: row for row, leader in enumerate(ids) for id_ in network.junctions[leader]}
    spots = [(rows[x.id], *x.position[:2], 0.0) for x in network.roads.waypoints if x.id in rows]
    for lane in network.lanes:
        for end, share in ((0, 0.0), (-1, 1.0)):
            if (id_ := lane.waypoints[end]) in rows:
                spots.append((rows[id_], *lane.path[end].at(share)[:2], lane.width))
    table = np.reshape(spots, (-1, 4))
    low, high = np.full((len(ids), 2), np.inf), np.full((len(ids), 2), -np.inf)
    np.minimum.at(low, table[:, 0].astype(np.int64), table[:, 1:3] - table[:, 3:])
    np.maximum.at(high, table[:, 0].astype(np.int64), table[:, 1:3] + table[:, 3:])
    return np.array(ids, np.int64), np.stack([low, high], axis=1)


def touched(boxes: Floats, others: Floats) -> list[int]:
    """The rows of the boxes that touch any of the others."""
    found = np.zeros(len(boxes), np.bool_)
    (left, bottom), (right, top) = boxes.transpose(1, 2, 0)
    for (west, south), (east, north) in others.tolist():
        found |= (left <= east) & (right >= west) & (bottom <= north) & (top >= south)
    rows: list[int] = np.flatnonzero(found).tolist()
    return rows


def _boxes(links: Iterable[Link], waypoints: Iterable[Waypoint]) -> Floats:
    at, nowhere = {each.id: each.position[:2] for each in waypoints}, (math.nan, math.nan)
    rows = [(*at.get(x.source, nowhere), *at.get(x.target, nowhere), half_width(x)) for x in links]
    table = np.reshape(rows, (-1, 5))
    ends, half = table[:, :4].reshape(-1, 2, 2), table[:, 4:]
    return np.stack([ends.min(axis=1) - half, ends.max(axis=1) + half], axis=1)


class Excerpt:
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


def round_an_edit(streets: Streets, edited: Roads) -> tuple[Roads, Roads]:
    """The same excerpt before and after an edit that adds waypoints, and adds or removes links.

    It has every road that a new link may cross.
    """
    roads = streets.roads
    removed, added = _differences(roads.links, edited.links)
    new = [each for each in edited.waypoints if not streets.rows.get(each.id)]
    ids = {id_ for link in (*removed, *added) for id_ in (link.source, link.target)}
    ends = [roads.waypoints[row] for id_ in ids for row in streets.rows.get(id_, ())]
    for row in touched(streets.boxes, _boxes(added, [*ends, *new])):
        ids.update((roads.links[row].source, roads.links[row].target))
    spare_id = max([streets.spare_id, *(each.id + 1 for each in new)])
    before = Excerpt(streets, streets.widened(ids), spare_id).of(roads)
    links = (*(link for link in before.links if link not in removed), *added)
    return before, replace(before, waypoints=(*before.waypoints, *new), links=links)


def _differences(old: Iterable[Link], new: Iterable[Link]) -> Iterator[list[Link]]:
    """Those that only the one has, and those that only the other has. An edit reuses most."""
    one, other = ({id(link): link for link in links} for links in (old, new))
    gone, come = ([a[x] for x in a if x not in b] for a, b in ((one, other), (other, one)))
    for some, others in ((gone, set(come)), (come, set(gone))):
        yield [link for link in some if link not in others]
