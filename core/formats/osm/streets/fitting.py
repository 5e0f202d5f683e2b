"""Making room between roads that are mapped closer together than their widths allow.

They shift a little, away from their junctions, which stay. Then their lanes narrow, and then they
lose lanes. If that is still too little, the lesser road is left out.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ....city.crossings import HEADROOM
from .ends import SCRAP
from .graph import Edge, Point, Run, Streets, distances
from .nearness import PARALLEL, Near, are_abreast, near_pairs, way_round, way_to_fork
from .road_tags import NARROWEST_LANE
from .thinning import ends_lanes, set_section, thin

_MARGIN = 0.3  # Metres that are left between two roads.
_SLACK = 0.15  # What may be missing from that.
_SHIFT = 1.5  # The furthest that a road moves before it gives up width.
_LAST_SHIFT = 4.0  # And before it is left out.
_SWERVE = 0.04  # Metres of that for each metre from a junction.
_STEP = 12.0
_PUSHES = 30
_PARTING = math.sin(math.radians(2.0))
_LONGEST_GORE = 600.0  # Metres from a slip road back to its fork, and on along the main road.
_INSIDE = 20.0  # A road that is shorter lies inside a junction.

FEWER = "Roads lie too close together for all of their lanes, so these have fewer: {}."
CROWDED = "Roads that lie on others, with no room to move, are left out: {}."


def fit(streets: Streets) -> bool:
    """Whether there was room for every road."""
    for pinch in _pinches(streets):
        _draw_back(streets, pinch)
    crowded = {edge: None for pinch in _pinches(streets) for edge in pinch[:2]}
    if not crowded:
        return True
    for edge in crowded:
        streets.divide(edge, _STEP)
    room = distances(point for point in streets.points if len(point.edges) > 2)
    shifts = {x: min(_SHIFT, _SWERVE * room.get(x, math.inf)) for x in streets.points}
    pinches = _pinches(streets)
    _narrow(streets, pinches, shifts)
    _push(pinches, shifts)
    all_fit = True
    if pinches := _pinches(streets):
        _narrow(streets, pinches, defaultdict(float))
        _push(pinches, {x: shift * _LAST_SHIFT / _SHIFT for x, shift in shifts.items()})
        runs = _runs_by_edge(streets.runs())
        for pinch in _pinches(streets):
            kept = pinch.first in streets.edges and pinch.second in streets.edges
            # The arms of a fork can still be one long junction.
            if kept and _lack(pinch) > 2.0 * _MARGIN and way_to_fork(pinch) == math.inf:
                lesser = min(runs[pinch.first], runs[pinch.second], key=standing)
                streets.leave_out(CROWDED, lesser.edges)
                all_fit = False
    thin(streets, _SLACK / 2.0)
    return all_fit


def standing(run: Run) -> tuple[int, float]:
    """Of two roads that have no room for each other, the greater stays."""
    return max(edge.link.priority for edge in run.edges), run.length


def _runs_by_edge(runs: Iterator[Run]) -> dict[Edge, Run]:
    return {edge: run for run in runs for edge in run.edges}


def _lack(pinch: Near) -> float:
    return pinch.first.half + pinch.second.half + _MARGIN - pinch.gap


def _pinches(streets: Streets) -> list[Near]:
    runs = _runs_by_edge(streets.runs())
    inside = {
        run
        for run in set(runs.values())
        if run.length < _INSIDE and min(len(run.points[i].edges) for i in (0, -1)) > 2
    }
    return [
        near
        for near in near_pairs(list(streets.edges), _MARGIN - _SLACK)
        if _on_one_deck(near)
        and not _meet(near, runs[near.first] in inside or runs[near.second] in inside)
    ]


def _on_one_deck(near: Near) -> bool:
    a, b = (x.a.z + (x.b.z - x.a.z) * share for x, share in zip(near[:2], near.shares, strict=True))
    return bool(abs(a - b) < HEADROOM + 0.4)


def _meet(near: Near, is_inside: bool) -> bool:
    """Whether they overlap only as the arms of a junction do, or the two sides of a bend."""
    first, second = near.first, near.second
    turn, close = second.heading / first.heading, 4.0 * (first.half + second.half)
    if is_inside or abs(turn.real) < PARALLEL or not are_abreast(first, second):
        return way_round(near, close) < close

    # The short road across a dual carriageway does not make its two sides arms of one junction.
    round_ = way_round(near, _LONGEST_GORE, first.heading)
    if round_ < close:
        return True
    same_way = first.link.one_way and second.link.one_way and turn.real > 0.0
    return round_ < _LONGEST_GORE and (same_way or abs(turn.imag) > _PARTING)


def _draw_back(streets: Streets, pinch: Near) -> None:
    """Shortens a road that ends on another."""
    if pinch.first not in streets.edges or pinch.second not in streets.edges:
        return
    turn = pinch.second.heading / pinch.first.heading
    if abs(turn.real) > PARALLEL and are_abreast(pinch.first, pinch.second):
        return
    for edge, share in zip((pinch.first, pinch.second), pinch.shares, strict=True):
        end = edge.a if share < 0.5 else edge.b
        if len(end.edges) == 1 and abs(edge.at(share) - end.at) < edge.half:
            streets.shorten(end, 2.0 * _lack(pinch))
            if edge not in streets.edges:
                streets.tell(SCRAP, [edge])
            return


def _give(pinch: Near, shifts: Mapping[Point, float]) -> float:
    return sum(
        shifts[edge.a] * (1.0 - share) + shifts[edge.b] * share
        for edge, share in zip((pinch.first, pinch.second), pinch.shares, strict=True)
    )


def _narrow(streets: Streets, pinches: list[Near], shifts: Mapping[Point, float]) -> None:
    """Each road from one junction to the next, by what shifting cannot make up."""
    roads = _runs_by_edge(streets.runs(ends_lanes))
    rooms = [(x.gap + _give(x, shifts) - _MARGIN, x.first, x.second) for x in pinches]
    rooms.sort(key=lambda each: each[0] - each[1].half - each[2].half)
    for room, *pair in rooms:
        while sum(map(_least_half, pair)) > room + _MARGIN:
            if not (able := [edge for edge in pair if edge.link.lanes > 1]):
                break
            edge = max(able, key=lambda edge: (edge.link.lanes, -edge.link.priority))
            streets.tell(FEWER, roads[edge].edges)
            set_section(roads[edge].edges, edge.link.lanes - 1, None)
    for room, *pair in rooms:
        lack = sum(edge.half for edge in pair) - room
        if lack > _SLACK and (spare := sum(edge.half - _least_half(edge) for edge in pair)) > 1e-6:
            kept = max(1.0 - lack / spare, 0.0)
            for edge in (each for each in pair if each.link.lane_width > NARROWEST_LANE):
                width = NARROWEST_LANE + (edge.link.lane_width - NARROWEST_LANE) * kept
                set_section(roads[edge].edges, None, math.floor(width * 20.0 + 1e-6) / 20.0)


def _least_half(edge: Edge) -> float:
    return edge.half * min(NARROWEST_LANE / edge.link.lane_width, 1.0)


def _push(pinches: list[Near], shifts: Mapping[Point, float]) -> None:
    """Moves the points of each pair apart, none by more than its shift."""
    homes = {end: end.at for pinch in pinches for edge in pinch[:2] for end in (edge.a, edge.b)}
    for _ in range(_PUSHES):
        before = {point: point.at for pinch in pinches for x in pinch[:2] for point in (x.a, x.b)}
        for first, second, _, _ in pinches:
            for edge, other in ((first, second), (second, first)):
                for point in (edge.a, edge.b):
                    _push_off(point, edge.half, other, homes, shifts)
        moving = {point for point, at in before.items() if abs(point.at - at) > 0.005}
        pinches = [x for x in pinches if moving & {x.first.a, x.first.b, x.second.a, x.second.b}]


def _push_off(
    point: Point,
    half: float,
    other: Edge,
    homes: Mapping[Point, complex],
    shifts: Mapping[Point, float],
) -> None:
    """If the point is too near the other road, both give way as far as they may."""
    share = min(max(((point.at - other.a.at) / (other.b.at - other.a.at)).real, 0.0), 1.0)
    apart = point.at - other.at(share)
    if not apart or (lack := half + other.half + _MARGIN - abs(apart)) < 0.02:
        return
    step = apart / abs(apart) * lack / 2.0
    for each, move in ((point, step), (other.a, step * (share - 1.0)), (other.b, -step * share)):
        away = each.at + move - homes[each]
        each.at = homes[each] + away * min(1.0, shifts[each] / max(abs(away), 1e-9))
