"""The last step: compiling the roads, and mending what their checks still find."""

from collections.abc import Callable

from ....city.network import compile_roads
from ....level import Roads, Side
from .ends import tidy
from .fitting import CROWDED, FEWER, standing
from .graph import Edge, Point, Run, Streets, between, follow, is_node
from .road_tags import NARROWEST_LANE
from .thinning import ends_lanes, set_section

_MOST_ROUNDS = 12
_GENTLE_ROUNDS = 6  # After these, a road that still has a fault is left out.
_CHORD = 3.0  # Half widths across a bend that is cut off.
_LONGEST_CUT = 20.0  # Half widths along each of its sides.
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


def _run_through(a: Point, b: Point, stops: Callable[[Point], bool] = is_node) -> Run | None:
    """The whole road that has the edge between them."""
    if not (edge := between(a, b)):
        return None
    back = follow(b, edge, stops)
    return follow(back.points[-1], back.edges[-1], stops)


def _ease(streets: Streets, at: list[Point], gently: bool) -> None:
    """Cuts a sharp bend off where its two sides have parted, or else narrows the road."""
    if is_node(bend := at[0]):
        return
    sides, half = [follow(bend, edge, ends_lanes) for edge in bend.edges], bend.edges[0].half
    if not gently:
        if run := _run_through(bend, sides[0].points[1]):
            streets.leave_out(_UNFIT, run.edges)
        return
    reach = min(min(side.length for side in sides) - 1.0, _LONGEST_CUT * half)
    if sides[0].points[-1] is bend:
        reach = min(reach, sides[0].length / 3.0)
    for steps in range(2, int(2.0 * reach / half) + 1):
        cuts = [_along(side, steps * half / 2.0) for side in sides]
        first, second = (side.edges[i].at(x) for side, (i, x) in zip(sides, cuts, strict=True))
        if abs(first - second) > _CHORD * half:
            for side, (i, share) in zip(sides, cuts, strict=True):
                streets.split(side.edges[i], share)
            for side, (i, _) in zip(sides, cuts, strict=True):
                for point in side.points[1 : i + 1]:
                    streets.dissolve(point)
            streets.dissolve(bend)
            return
    if not _narrow(streets, sides[0].edges + sides[1].edges):
        streets.dissolve(bend)


def _narrow(streets: Streets, edges: list[Edge]) -> bool:
    """By one step, unless it is as narrow as can be. They all have one cross-section."""
    if (link := edges[0].link).lane_width > NARROWEST_LANE:
        set_section(edges, None, NARROWEST_LANE)
    elif link.lanes > 1:
        streets.tell(FEWER, edges)
        set_section(edges, link.lanes - 1, None)
    return edges[0].link is not link


def _along(run: Run, metres: float) -> tuple[int, float]:
    """Which edge is so far along, and the share of it from its `a`, which is clear of its ends."""
    i = 0
    while metres > run.edges[i].length and i + 1 < len(run.edges):
        metres, i = metres - run.edges[i].length, i + 1
    share = min(max(metres / run.edges[i].length, 0.05), 0.95)
    return i, share if run.edges[i].a is run.points[i] else 1.0 - share


def _draw_back(streets: Streets, at: list[Point], _gently: bool) -> None:
    if len(at[0].edges) == 1:
        streets.shorten(at[0], 2.0 * at[0].edges[0].half)


def _drop_lesser(streets: Streets, at: list[Point], _gently: bool) -> None:
    first, second = _run_through(at[0], at[1]), _run_through(at[2], at[3])
    if first and second:
        streets.leave_out(CROWDED, min(first, second, key=standing).edges)


def _part(streets: Streets, at: list[Point], gently: bool) -> None:
    roads = [
        run for pair in (at[:2], at[2:]) if (run := _run_through(pair[0], pair[1], ends_lanes))
    ]
    narrowed = [gently and _narrow(streets, run.edges) for run in roads]
    if not any(narrowed):
        _drop_lesser(streets, at, gently)


def _thin_out(streets: Streets, at: list[Point], _gently: bool) -> None:
    """A tangle that is too much for one junction loses the least of its roads."""
    runs = (follow(point, edge) for point in at if is_node(point) for edge in point.edges)
    distinct = sorted({frozenset(run.edges): run for run in runs}.values(), key=standing)
    least = distinct[: len(distinct) // 4 + 1]
    streets.leave_out(CROWDED, (edge for run in least for edge in run.edges))


_MENDS = {
    "sharp_bend": _ease,
    "dead_end_on_road": _draw_back,
    "crossing_without_junction": _drop_lesser,
    "roads_overlap": _part,
    "too_many_roads": _thin_out,
    "link_too_short": _thin_out,
}
