"""Changing how waypoints are linked. Each edit returns new Roads."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from ..errors import TrackwrightError
from ..level import Link, Roads, Vec3, Waypoint
from .graph import SHORTEST_LINK, other_end
from .link_lines import Places
from .presets import PRESETS, link_like
from .rings import ring_through

_IN_LINE = math.cos(math.radians(40.0))
_FIRST_REACH = 50.0  # Metres from a lone waypoint to the next.


def positions(roads: Roads) -> dict[int, Vec3]:
    return {waypoint.id: waypoint.position for waypoint in roads.waypoints}


def position_of(roads: Roads, waypoint: int) -> Vec3:
    if (position := positions(roads).get(waypoint)) is None:
        raise TrackwrightError(f"The roads have no waypoint {waypoint}.")
    return position


def degrees(roads: Roads) -> Counter[int]:
    """How many links meet at each waypoint."""
    return Counter(end for link in roads.links for end in (link.source, link.target))


def count_junctions(roads: Roads) -> int:
    return sum(count > 2 for count in degrees(roads).values())


def links_at(roads: Roads, waypoint: int) -> list[Link]:
    return [link for link in roads.links if waypoint in (link.source, link.target)]


def link_between(roads: Roads, a: int, b: int) -> Link | None:
    return next((link for link in links_at(roads, a) if other_end(link, a) == b), None)


def is_among(source: int, target: int, ids: Collection[int]) -> bool:
    """Whether a selection takes in a road: by both its ends, or by the only waypoint chosen."""
    return (source in ids) + (target in ids) >= min(max(len(ids), 1), 2)


def links_among(roads: Roads, ids: Collection[int]) -> list[Link]:
    chosen = set(ids)
    links = [link for link in roads.links if is_among(link.source, link.target, chosen)]
    if not links:
        raise TrackwrightError("No road joins the selected waypoints; select both ends of one.")
    return links


def change(roads: Roads, links: Iterable[Link], edit: Callable[[Link], Link]) -> Roads:
    chosen = set(links)
    return replace(roads, links=tuple(edit(x) if x in chosen else x for x in roads.links))


def place(roads: Roads, position: Vec3, new_id: int) -> Roads:
    """Add a waypoint with no road."""
    return replace(roads, waypoints=(*roads.waypoints, Waypoint(new_id, position)))


def add(roads: Roads, more: Roads, new_ids: Iterator[int]) -> Roads:
    """Add other roads under new ids. Their waypoints come last."""
    ids = {waypoint.id: next(new_ids) for waypoint in more.waypoints}
    return replace(
        roads,
        waypoints=(*roads.waypoints, *(replace(each, id=ids[each.id]) for each in more.waypoints)),
        links=(*roads.links, *(link_like(x, ids[x.source], ids[x.target]) for x in more.links)),
    )


def onward_position(roads: Roads, tip: int) -> Vec3:
    """Into the widest gap between a waypoint's roads, as far as the last of them is long."""
    (x, y, z), at = position_of(roads, tip), positions(roads)
    others = [at[other_end(link, tip)] for link in links_at(roads, tip)]
    if not others:
        return x + _FIRST_REACH, y, z
    bearings = sorted(math.atan2(other[1] - y, other[0] - x) for other in others)
    low, high = max(pairwise([*bearings, bearings[0] + math.tau]), key=lambda gap: gap[1] - gap[0])
    bearing, reach = (low + high) / 2.0, math.dist((x, y), others[-1][:2]) or _FIRST_REACH
    return x + reach * math.cos(bearing), y + reach * math.sin(bearing), z


def extend(
    roads: Roads, tip: int, position: Vec3, new_id: int, *, like: Link = PRESETS["street"]
) -> Roads:
    """Add a waypoint, and connect the tip to it. A portal moves on to the road's new end."""
    longer = connect(place(roads, position, new_id), tip, new_id, like=like)
    is_portal = any(each.portal for each in roads.waypoints if each.id == tip)
    if is_portal and len(links_at(roads, tip)) == 1:
        return _with_portals(longer, {tip: False, new_id: True})
    return longer


def _with_portals(roads: Roads, portals: Mapping[int, bool]) -> Roads:
    waypoints = (
        replace(x, portal=portals[x.id]) if x.id in portals else x for x in roads.waypoints
    )
    return replace(roads, waypoints=tuple(waypoints))


def connect(roads: Roads, first: int, second: int, *, like: Link = PRESETS["street"]) -> Roads:
    """Add a road like the one that it continues, at `first` or at a dead end, or else `like`."""
    start, end = position_of(roads, first), position_of(roads, second)
    if math.dist(start[:2], end[:2]) < SHORTEST_LINK:
        raise TrackwrightError(f"A road needs some length; go further from waypoint {first}.")
    if link_between(roads, first, second):
        raise TrackwrightError(f"A road already joins waypoints {first} and {second}.")
    new = _continued(roads, first, second)
    if new is None and len(links_at(roads, second)) == 1:
        new = _continued(roads, second, first)
    if new is None or not new.one_way:
        new = link_like(new or like, first, second)
    return replace(roads, links=(*roads.links, new))


def _continued(roads: Roads, tip: int, to: int) -> Link | None:
    """The road most in line, carried on. One-way traffic keeps its flow, or else turns off.

    A side road is another street, built in the same way. Nothing carries on from a roundabout.
    """
    at, links = positions(roads), links_at(roads, tip)
    if not links or ring_through(roads, tip):
        return None
    best, link = max(
        ((_straightness(at, other_end(link, tip), tip, to), link) for link in links),
        key=lambda each: each[0],
    )
    carries_on = len(links) == 1 or best > _IN_LINE
    if not carries_on:
        link = replace(link, name="", priority=0, properties={})
    upstream = link.one_way and link.source == tip and carries_on
    return link_like(link, to, tip) if upstream else link_like(link, tip, to)


def _straightness(at: Mapping[int, Vec3], a: int, b: int, c: int) -> float:
    """The cosine of the turn at `b`."""
    first, second = (
        math.atan2(at[end][1] - at[start][1], at[end][0] - at[start][0])
        for start, end in ((a, b), (b, c))
    )
    return math.cos(second - first)


def _through(at: Mapping[int, Vec3], waypoint: int, others: Sequence[int]) -> dict[int, int]:
    """The neighbour that the road from each neighbour runs on to, if it does run on."""
    onward: dict[int, int] = {}
    ranked = sorted((-_straightness(at, a, waypoint, b), a, b) for a, b in combinations(others, 2))
    for bend, a, b in ranked:
        if (-bend > _IN_LINE or len(others) == 2) and a not in onward and b not in onward:
            onward[a], onward[b] = b, a
    return onward


def disconnect(roads: Roads, links: Iterable[Link]) -> Roads:
    gone = set(links)
    return replace(roads, links=tuple(link for link in roads.links if link not in gone))


def split(
    roads: Roads, cuts: Mapping[Link, Sequence[tuple[float, int]]], *, on_curve: bool = False
) -> Roads:
    """Put waypoints along links, each given as a share of the way from the source and an id.

    They go on the links' chords, or `on_curve` where smooth roads really run.
    """
    places = Places(roads if on_curve else replace(roads, shape="straight"))
    waypoints, links, pending = list(roads.waypoints), [], dict(cuts)
    for link in roads.links:
        stops = sorted(pending.pop(link, ()))
        waypoints += [Waypoint(id_, places.at(link, share)) for share, id_ in stops]
        ids = [link.source, *(id_ for _, id_ in stops), link.target]
        links += [link_like(link, a, b) for a, b in pairwise(ids)] if stops else [link]
    return replace(roads, waypoints=tuple(waypoints), links=tuple(links))


def merge(roads: Roads, into: Mapping[int, int]) -> Roads:
    """Replace waypoints by the ones that they map to, which take over their roads."""
    links = [
        link_like(link, into.get(link.source, link.source), into.get(link.target, link.target))
        for link in roads.links
    ]
    kept = tuple(each for each in roads.waypoints if into.get(each.id, each.id) == each.id)
    return tidy(replace(roads, waypoints=kept, links=tuple(links)))


def tidy(roads: Roads) -> Roads:
    """Drop links that lead nowhere, and repeats. Two opposite one-way roads become one two-way."""
    at, kept = positions(roads), dict[frozenset[int], Link]()
    for link in roads.links:
        if link.source != link.target and link.source in at and link.target in at:
            ends = frozenset((link.source, link.target))
            first = kept[ends] = _united(kept[ends], link) if ends in kept else link
            if first.one_way and not (link.one_way and link.source == first.source):
                kept[ends] = replace(first, one_way=False)
    return replace(roads, links=tuple(kept.values()))


def _united(link: Link, other: Link) -> Link:
    """A road that takes another's place too, with what only that one was called or carried."""
    properties = {**other.properties, **link.properties}
    return replace(link, name=link.name or other.name, properties=properties)


def delete(roads: Roads, ids: Collection[int]) -> Roads:
    """Remove waypoints, with their roads."""
    gone = set(ids)
    return replace(
        roads,
        waypoints=tuple(each for each in roads.waypoints if each.id not in gone),
        links=tuple(x for x in roads.links if x.source not in gone and x.target not in gone),
    )


def dissolve(roads: Roads, ids: Collection[int]) -> Roads:
    """Remove waypoints, keeping the roads that run through them and dropping those that end.

    A joined road has the span, the pavement and the priority of its longer part. A portal moves
    back to the road's new end.
    """
    at, arms = positions(roads), _arms(tidy(roads).links)
    portals = {each.id for each in roads.waypoints if each.portal}
    for id_ in ids:
        own = arms.pop(id_, {})
        for other in own:
            del arms[other][id_]
            if id_ in portals and len(own) == len(arms[other]) == 1:
                portals.add(other)
        for a, b in _through(at, id_, list(own)).items():
            if b not in arms[a]:
                ends = (a, b) if own[a].source == a else (b, a)
                longer = own[a if math.dist(at[a], at[id_]) >= math.dist(at[b], at[id_]) else b]
                arms[a][b] = arms[b][a] = replace(
                    link_like(_united(own[a], own[b]), *ends),
                    span=longer.span,
                    pavement=longer.pavement,
                    priority=longer.priority,
                )
    links = [link for id_, own in arms.items() for link in own.values() if link.source == id_]
    roads = _with_portals(roads, dict.fromkeys(portals, True))
    return delete(replace(roads, links=tuple(links)), ids)


def _arms(links: Iterable[Link]) -> defaultdict[int, dict[int, Link]]:
    """Each waypoint's links, by the neighbour."""
    arms: defaultdict[int, dict[int, Link]] = defaultdict(dict)
    for link in links:
        arms[link.source][link.target] = arms[link.target][link.source] = link
    return arms


def flip(roads: Roads, links: Iterable[Link]) -> Roads:
    return change(roads, links, lambda link: link_like(link, link.target, link.source))


def make_two_way(roads: Roads, links: Iterable[Link]) -> Roads:
    return change(roads, links, lambda link: replace(link, one_way=False))


def make_one_way(roads: Roads, links: Sequence[Link], *, towards: int | None = None) -> Roads:
    """Give each run of these roads one flow, however its links were drawn.

    A run flows as its one-way links already do, or else to `towards` if it ends there, or else as
    its first link was drawn.
    """
    at, arms = positions(roads), _arms(links)
    onward = {id_: _through(at, id_, list(own)) for id_, own in arms.items()}
    ends = {(other, towards) for other in arms[towards]} if towards in onward else set()
    seeds = [(link.source, link.target) for link in links if link.one_way]
    seeds += [(a, b) for a, b in sorted(ends) if b is not None and a not in onward[b]]
    seeds += [(link.source, link.target) for link in links]
    flows: set[tuple[int, int]] = set()
    for seed in seeds:
        pending = [seed]
        while pending:
            a, b = pending.pop()
            if (a, b) not in flows and (b, a) not in flows:
                flows.add((a, b))
                pending += [(b, onward[b][a])] if a in onward[b] else []
                pending += [(onward[a][b], a)] if b in onward[a] else []

    def directed(link: Link) -> Link:
        a, b = link.source, link.target
        return replace(link if (a, b) in flows else link_like(link, b, a), one_way=True)

    return change(roads, links, directed)
