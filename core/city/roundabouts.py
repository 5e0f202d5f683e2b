"""Making roundabouts: a free ring, or one in the place of a junction."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from ..errors import TrackwrightError
from ..fields import field_of
from ..level import Link, Roads, Side, Vec3, Waypoint
from ..limits import FARTHEST
from . import edits
from .centre_line import KERB_RADIUS
from .crossings import HEADROOM
from .driving import LATERAL_LIMIT, SPACING
from .graph import Graph, half_width, other_end
from .link_lines import between
from .presets import link_like
from .ring_room import in_the_way, links_near
from .rings import ring_through

_STEP = math.radians(22.5)  # The most between waypoints, which looks round with straight links.
_LANE_WIDTHS = 5.0, 4.25  # Of one lane, and of several. A car takes more room in a bend.
_FASTEST = 11.1  # 40 km/h.
_ISLAND = 1.0  # The least radius of that.
_USUAL_ISLAND = 12.0
_TOGETHER = 25.0  # Metres between selected junctions that become one roundabout.
_SHARED_MOUTH = 2.0  # Metres between roads that join the ring at one waypoint.
_RESIZINGS = 0.9, 0.8, 0.7, 0.6, 0.5, 1.15, 1.3, 1.5, 1.75


class _Arm(NamedTuple):
    link: Link
    outer: int
    """The waypoint that stays."""
    position: Vec3
    """Where it meets the ring."""
    bearing: float


def usual_radius(lanes: int) -> float:
    return float(math.ceil(_USUAL_ISLAND + half_width(_ring_road((), _USUAL_ISLAND, lanes))))


def free_roundabout(centre: Vec3, radius: float, lanes: int, side: Side) -> Roads:
    """A level ring, numbered from 1."""
    like = _ring_road((), radius, lanes)
    _check(centre, radius, like)
    places = [
        _on_ring(centre, radius, i * _STEP, centre[2]) for i in range(round(math.tau / _STEP))
    ]
    waypoints = tuple(Waypoint(id_, each) for id_, each in enumerate(places, 1))
    return Roads(side, waypoints, _ring_links(waypoints, like, side))


def sites(roads: Roads, selected: Collection[int]) -> list[list[int]]:
    """Where a selection asks for roundabouts: at its junctions, with close ones taken together.

    One with no junction asks for one at each waypoint, such as a turning circle at a road's end.
    """
    graph, at = Graph(roads), edits.positions(roads)
    chosen = [id_ for id_ in selected if graph.links_at.get(id_)]
    chosen = [id_ for id_ in chosen if len(graph.links_at[id_]) > 2] or chosen
    if not chosen:
        raise TrackwrightError("The selected waypoints have no road; select a junction.")
    groups: list[list[int]] = []
    for id_ in sorted(chosen):
        if not ring_through(roads, id_):
            near = [x for x in groups if any(math.dist(at[id_], at[i]) < _TOGETHER for i in x)]
            groups = [x for x in groups if x not in near] + [[*(i for x in near for i in x), id_]]
    if not groups:
        raise TrackwrightError(f"Waypoint {chosen[0]} is on a roundabout already.")
    return groups


def suited_lanes(roads: Roads, site: Collection[int]) -> int:
    lanes = [link.lanes for id_ in site for link in edits.links_at(roads, id_)]
    return min(max(lanes), 2)


def suited_radius(roads: Roads, sites: Sequence[Sequence[int]], lanes: int) -> float:
    """One for all the rings. Where a road is in the way it is smaller, or else larger."""
    wanted = min(_wanted_radius(roads, site, lanes) for site in sites)
    least = max(_least_radius(roads, site, lanes) for site in sites)
    others = (float(math.ceil(max(wanted * each, least))) for each in _RESIZINGS)
    for radius in dict.fromkeys([wanted, *others]):
        with suppress(TrackwrightError):
            roundabouts_at(roads, sites, radius, lanes, count(max(edits.positions(roads)) + 1))
            return radius
    return wanted


def _spread(roads: Roads, site: Sequence[int]) -> float:
    centre = _middle(roads, site)
    return max(math.dist(edits.position_of(roads, id_)[:2], centre[:2]) for id_ in site)


def _least_radius(roads: Roads, site: Sequence[int], lanes: int) -> float:
    half = half_width(_ring_road((), _USUAL_ISLAND, lanes))
    return _spread(roads, site) + half + KERB_RADIUS + _ISLAND


def _wanted_radius(roads: Roads, site: Sequence[int], lanes: int) -> float:
    """With room for a car between its roads, if it then stays clear of the junctions around."""
    graph, at, centre = Graph(roads), edits.positions(roads), _middle(roads, site)
    half, mouths, room = half_width(_ring_road((), _USUAL_ISLAND, lanes)), [], math.inf
    for chain in graph.chains():
        for order in (1, -1):
            ids, links = chain.waypoints[::order], chain.links[::order]
            if ids[0] in site and ids[-1] not in site:
                mouths.append((_bearing(centre, at[ids[1]]), half_width(roads.links[links[0]])))
                if len(graph.links_at[ids[-1]]) != 2:
                    room = min(room, math.dist(at[ids[-1]][:2], centre[:2]))
    radius = usual = usual_radius(lanes) + _spread(roads, site)
    mouths.sort()
    for (a, one), (b, other) in pairwise([*mouths, *mouths[:1]]):
        arc = one + other + 2.0 * KERB_RADIUS + 1.5 * SPACING
        radius = max(radius, min(arc / ((b - a) % math.tau or math.tau), 1.5 * usual))
    least = _least_radius(roads, site, lanes)
    return float(math.ceil(max(min(radius, room / 2.0 - half - KERB_RADIUS), least)))


def roundabouts_at(
    roads: Roads, sites: Sequence[Sequence[int]], radius: float, lanes: int, new_ids: Iterator[int]
) -> Roads:
    for site in sites:
        if lost := set(site) - edits.positions(roads).keys():
            raise TrackwrightError(
                f"Waypoint {min(lost)} lies within another of the rings; make them smaller."
            )
        ringed = _with_ring(roads, site, radius, lanes, new_ids)
        if road := in_the_way(roads, ringed, _middle(roads, site), radius):
            raise TrackwrightError(
                f"A ring of radius {radius:g} m round waypoint {site[0]} would run into {road}; "
                "give another radius, or move that road."
            )
        roads = ringed
    return roads


def _with_ring(
    roads: Roads, site: Sequence[int], radius: float, lanes: int, new_ids: Iterator[int]
) -> Roads:
    """Replace all that lies within the radius by a ring. Its waypoints come last."""
    centre = _middle(roads, site)
    like = _ring_road((), radius, lanes)
    _check(centre, radius, like)
    roads, passing = _taken_in(roads, centre, radius, new_ids)
    inside, arms = _cut_back(roads, site, passing, centre, radius, half_width(like))
    if not arms:
        raise TrackwrightError(f"No road leaves a ring round waypoint {site[0]}; make it smaller.")
    like, heights = _ring_road([arm.link for arm in arms], radius, lanes), _Heights(centre, arms)
    mouths = [arms[0].bearing]
    for arm in arms[1:]:
        gaps = arm.bearing - mouths[-1], mouths[0] + math.tau - arm.bearing
        mouths += [arm.bearing] if min(gaps) * radius > _SHARED_MOUTH else []
    ring = [
        Waypoint(next(new_ids), _on_ring(centre, radius, bearing, heights.at(bearing)))
        for a, b in pairwise([*mouths, mouths[0] + math.tau])
        for bearing in np.linspace(a, b, math.ceil((b - a) / _STEP - 1e-6), endpoint=False).tolist()
    ]
    links = list(_ring_links(ring, like, roads.side))
    for arm in arms:
        mouth = min(ring, key=lambda each: math.dist(each.position[:2], arm.position[:2])).id
        ends = (arm.outer, mouth) if arm.link.source == arm.outer else (mouth, arm.outer)
        links.append(link_like(arm.link, *ends))
    rest = edits.delete(roads, inside)
    return replace(rest, waypoints=(*rest.waypoints, *ring), links=(*rest.links, *links))


def _taken_in(
    roads: Roads, centre: Vec3, radius: float, new_ids: Iterator[int]
) -> tuple[Roads, list[int]]:
    """A waypoint within the ring on each road that passes through it, added where there is none."""
    at, found = edits.positions(roads), []
    for link, point in links_near(roads, centre, radius):
        if abs(point[2] - centre[2]) >= HEADROOM:
            continue
        ends = [x for x in (link.source, link.target) if math.dist(at[x][:2], centre[:2]) < radius]
        if not ends:
            added = Waypoint(next(new_ids), tuple(point.tolist()))
            halves = link_like(link, link.source, added.id), link_like(link, added.id, link.target)
            links = (*(each for each in roads.links if each is not link), *halves)
            roads, ends = (
                replace(roads, waypoints=(*roads.waypoints, added), links=links),
                [added.id],
            )
        found += [x for x in ends if x not in at or abs(at[x][2] - centre[2]) < HEADROOM]
    return roads, found


def _cut_back(
    roads: Roads,
    site: Sequence[int],
    passing: Sequence[int],
    centre: Vec3,
    radius: float,
    half: float,
) -> tuple[set[int], list[_Arm]]:
    """The waypoints that the ring replaces, and the roads that leave it, anticlockwise."""
    graph, at = Graph(roads), edits.positions(roads)
    away = {id_: math.dist(position[:2], centre[:2]) for id_, position in at.items()}
    if (farthest := max(away[id_] for id_ in site)) >= radius:
        raise TrackwrightError(
            f"A ring round waypoint {site[0]} and the junctions beside it needs a radius of over "
            f"{farthest:.1f} m."
        )

    def take(id_: int) -> None:
        ends = len(graph.links_at[id_]) == 1
        if ends or (len(graph.links_at[id_]) > 2 and ring_through(roads, id_)):
            what = "the road's end" if ends else "the roundabout"
            raise TrackwrightError(
                f"A ring of radius {radius:g} m round waypoint {site[0]} would run into "
                f"{what} at waypoint {id_}; make it smaller."
            )
        inside.add(id_)
        pending.append(id_)

    inside, pending, leaving = set(site), list(site), []
    for id_ in sorted(set(passing) - inside):
        take(id_)
    while pending:
        inner = pending.pop()
        for link in (roads.links[i] for i in graph.links_at[inner]):
            outer = other_end(link, inner)
            if outer in inside:
                continue
            if away[outer] < radius + half + KERB_RADIUS:
                take(outer)
            else:
                leaving.append((link, inner, outer))
    arms = []
    for link, inner, outer in leaving:
        position = _crossing(at[inner], at[outer], centre, radius)
        arms.append(_Arm(link, outer, position, _bearing(centre, position)))
    return inside, sorted(arms, key=lambda arm: arm.bearing)


def _crossing(inner: Vec3, outer: Vec3, centre: Vec3, radius: float) -> Vec3:
    """Where a link leaves the circle. One that starts outside it is drawn in from its start."""
    start, span = np.subtract(inner, centre)[:2], np.subtract(outer, inner)[:2]
    if start @ start >= radius**2:
        return _on_ring(centre, radius, _bearing(centre, inner), inner[2])
    a, b, c = span @ span, start @ span, start @ start - radius**2
    return between(inner, outer, float(math.sqrt(b * b - a * c) - b) / float(a))


class _Heights:
    """Round a ring: on the plane that suits its roads best, and through each of them."""

    def __init__(self, centre: Vec3, arms: Sequence[_Arm]) -> None:
        self._bearings = np.array([arm.bearing for arm in arms])
        heights = np.array([arm.position[2] for arm in arms])
        self._base = float(heights.mean()) if len(arms) > 1 else centre[2]
        ways = np.column_stack([np.cos(self._bearings), np.sin(self._bearings)])
        # Roads that are nearly in line tell little of the slope across them.
        self._tilt = np.linalg.lstsq(ways, heights - self._base, rcond=0.3)[0]
        self._misses = heights - self._base - ways @ self._tilt

    def at(self, bearing: float) -> float:
        miss = np.interp(bearing, self._bearings, self._misses, period=math.tau)
        return float(self._base + self._tilt @ (math.cos(bearing), math.sin(bearing)) + miss)


def _ring_road(arms: Sequence[Link], radius: float, lanes: int) -> Link:
    """It has right of way over all of its roads, and is built as they all are."""
    spans, top = {each.span for each in arms}, max((each.priority for each in arms), default=0)
    return Link(
        0,
        0,
        lanes,
        _LANE_WIDTHS[lanes > 1],
        speed_limit=round(min(math.sqrt(LATERAL_LIMIT * max(radius, _ISLAND)), _FASTEST), 1),
        type="dirt" if {each.type for each in arms} == {"dirt"} else "street",
        one_way=True,
        priority=min(top + 1, int(field_of(Link, "priority").range.high)),
        span=spans.pop() if len(spans) == 1 else "ground",
        pavement=max((each.pavement for each in arms), default=0.0),
    )


def _check(centre: Vec3, radius: float, like: Link) -> None:
    if not radius >= (least := half_width(like) + _ISLAND):
        raise TrackwrightError(
            f"A roundabout that is {2.0 * half_width(like):g} m wide needs a radius of "
            f"{least:g} m or more."
        )
    if not all(abs(each) + radius <= FARTHEST for each in centre):
        raise TrackwrightError("The roundabout reaches past the limit of 10,000 km; shrink it.")


def _ring_links(ring: Sequence[Waypoint], like: Link, side: Side) -> tuple[Link, ...]:
    """The waypoints run anticlockwise, as traffic does that keeps to the right."""
    ids = [each.id for each in (*ring, ring[0])][:: 1 if side == "right" else -1]
    return tuple(link_like(like, a, b) for a, b in pairwise(ids))


def _middle(roads: Roads, site: Sequence[int]) -> Vec3:
    x, y, z = np.mean([edits.position_of(roads, id_) for id_ in site], axis=0).tolist()
    return x, y, z


def _bearing(centre: Vec3, position: Vec3) -> float:
    return math.atan2(position[1] - centre[1], position[0] - centre[0])


def _on_ring(centre: Vec3, radius: float, bearing: float, height: float) -> Vec3:
    return centre[0] + radius * math.cos(bearing), centre[1] + radius * math.sin(bearing), height
