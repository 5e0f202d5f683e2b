"""The last step: compiling the roads, and mending what their checks still find."""

from ....city.network import compile_roads
from ....level import Roads, Side
from .ends import SCRAP, tidy
from .fitting import CROWDED, standing
from .graph import Point, Run, Streets, between, follow, is_node

_MOST_ROUNDS = 12
_GENTLE_ROUNDS = 6  # After these, a road that still has a fault is left out.
_UNFIT = "Roads that no car could follow as they are mapped are left out: {}."


def settled(streets: Streets, side: Side, keeps_yards: bool) -> Roads:
    for round_ in range(_MOST_ROUNDS):
        tidy(streets, keeps_yards)
        roads, points = streets.roads(side), streets.points
        faults = [
            (mend, [points[id_ - 1] for id_ in found.nodes])
            for found in compile_roads(roads).diagnostics
            if (mend := _MENDS.get(found.code))
        ]
        if not faults:
            break
        for mend, at in faults:
            if all(point.edges for point in at):
                mend(streets, at, round_ < _GENTLE_ROUNDS)
    return roads


def _run_through(a: Point, b: Point) -> Run | None:
    """The whole road that has the edge between them."""
    if not (edge := between(a, b)):
        return None
    back = follow(b, edge)
    return follow(back.points[-1], back.edges[-1])


def _ease(streets: Streets, at: list[Point], gently: bool) -> None:
    """Draws a sharp bend towards the line between its neighbours."""
    if is_node(point := at[0]):
        return
    if gently:
        ahead = (x.away(point) * min(x.length, 4.0 * x.half) for x in point.edges)
        point.at += sum(ahead) / 4.0
    elif run := _run_through(point, point.edges[0].other(point)):
        streets.leave_out(_UNFIT, run.edges)


def _make_room(streets: Streets, at: list[Point], gently: bool) -> None:
    """For a road that is too short for a car."""
    if not (run := _run_through(*at[:2])):
        return
    portals = [x for x in (at[0], at[-1]) if x.portal]
    if gently and portals:
        portals[0].at -= portals[0].edges[0].away(portals[0]) * 10.0
    else:
        streets.leave_out(SCRAP, run.edges)


def _draw_back(streets: Streets, at: list[Point], _gently: bool) -> None:
    if len(at[0].edges) == 1:
        streets.shorten(at[0], 2.0 * at[0].edges[0].half)


def _drop_lesser(streets: Streets, at: list[Point], _gently: bool) -> None:
    first, second = _run_through(*at[:2]), _run_through(*at[2:])
    if first and second:
        streets.leave_out(CROWDED, min(first, second, key=standing).edges)


def _drop_arms(streets: Streets, at: list[Point], _gently: bool) -> None:
    arms = sorted((follow(at[0], edge) for edge in at[0].edges), key=standing)
    streets.leave_out(CROWDED, (edge for run in arms[: len(arms) // 2] for edge in run.edges))


_MENDS = {
    "sharp_bend": _ease,
    "dead_end_on_road": _draw_back,
    "crossing_without_junction": _drop_lesser,
    "too_many_roads": _drop_arms,
}
