"""Joining the routes' gates into one road with forks.

The game's edge only says that one quad follows another. The two may overlap, lie side by side or
meet at a right angle. So a fork moves back and a merge moves on, and the branch gives up its gates
that lie on the other road, until a car can turn from the one to the other.
"""

import cmath
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ...errors import TrackwrightError
from .driveline import Quad, Route
from .gates import Gate, Oddities, gates_along

_MOST_SKIPPED = 12  # Gates, on each side of a junction.
_WIDEST_ANGLE = math.radians(75.0)  # Between a link and the heading at one of its ends.
_RADIUS = 0.6  # Road widths: a turn that is wide enough.


@dataclass(slots=True)
class Fork:
    to: Gate
    quad: int
    """That the game's graph forks from."""
    wanted: bool
    """Whether the game's AI takes the branch."""
    probability: float = 0.0


@dataclass(slots=True)
class Network:
    main: list[Gate]
    """From the start, which is not repeated."""
    next: dict[Gate, Gate] = field(default_factory=dict)
    """Of every gate, route after route."""
    forks: dict[Gate, Fork] = field(default_factory=dict)


def join(quads: list[Quad], routes: list[Route], odd: Oddities) -> Network:
    main = gates_along(quads, routes[0].quads, odd, closed=True)
    if len(main) < 3:
        raise TrackwrightError("seen from above, the quads of its main loop make no circuit")
    roads = [[*main, main[0]]]
    network = Network(main, dict(pairwise(roads[0])))
    places = {quad: (0, place) for place, quad in enumerate(routes[0].quads)}
    ranks: dict[Gate, int] = {}
    for route in routes[1:]:
        behind = _behind(roads, *places[route.fork])
        before = [gate for gate in behind if gate not in network.forks]
        if not before:
            raise TrackwrightError(
                f"too many ways fork at quad {route.fork}; spread them along the road"
            )
        after = _ahead(roads, *places[route.merge])
        road = _branch(before, gates_along(quads, route.quads, odd, closed=False), after)
        if road[1] not in (road[0], network.next[road[0]]):
            wanted = not quads[route.first].ai_ignores
            network.forks[road[0]] = Fork(road[1], route.fork, wanted)
            ranks[road[0]] = behind.index(road[0])
        network.next.update(pairwise(road[1:]))
        places |= {quad: (len(roads), place) for place, quad in enumerate(route.quads)}
        roads.append(road)
    usual = {a: b for route in routes for a, b in pairwise([*route.quads, route.merge])}
    # The game's AI takes each way from a quad equally often, and here they fork one by one.
    ways: Counter[int] = Counter()
    for gate in sorted(ranks, key=ranks.__getitem__):
        if (fork := network.forks[gate]).wanted:
            ways[fork.quad] += 1
            fork.probability = 1.0 / (ways[fork.quad] + (not quads[usual[fork.quad]].ai_ignores))
    return network


def _behind(roads: list[list[Gate]], route: int, place: int) -> list[Gate]:
    """The gates from a quad's exit backwards. A branch's first and last are other roads'."""
    road = roads[route]
    last = bisect_right(road, place + 1, 1, len(road) - 1, key=lambda gate: gate.place) - 1
    return road[max(last - _MOST_SKIPPED, 0) : last + 1][::-1]


def _ahead(roads: list[list[Gate]], route: int, place: int) -> list[Gate]:
    """The gates from a quad's entry onwards."""
    road = roads[route]
    first = bisect_left(road, place, min(route, 1), len(road) - 1, key=lambda gate: gate.place)
    return road[first : first + _MOST_SKIPPED + 1]


def _branch(before: list[Gate], own: list[Gate], after: list[Gate]) -> list[Gate]:
    """Its gates, from its fork to its merge."""
    # A branch that shares a gate with the other road is joined already.
    if forked := bool(own) and _shared(own[0], before[0]):
        own, before = own[1:], before[:1]
    if merged := bool(own) and _shared(own[-1], after[0]):
        own, after = own[:-1], after[:1]
    if not own:
        fork, merge = _link(before, after)
        return [before[fork], after[merge]]
    spare = min(_MOST_SKIPPED + 1, (len(own) + 1) // 2)
    fork, first = _link(before, own[: 1 if forked else spare])
    last, merge = _link(own[::-1][: 1 if merged else spare], after)
    return [before[fork], *own[first : len(own) - last], after[merge]]


def _shared(one: Gate, other: Gate) -> bool:
    return one.is_at(other) and abs(one.across - other.across) <= 0.1 * one.width


def _link(sources: Sequence[Gate], targets: Sequence[Gate]) -> tuple[int, int]:
    """How many of each to skip: the least road that leaves a wide turn, or else for the widest."""
    back, on = (
        [0.0, *accumulate(abs(a.centre - b.centre) for a, b in pairwise(gates))]
        for gates in (sources, targets)
    )
    return min(
        ((i, j) for i in range(len(sources)) for j in range(len(targets))),
        key=lambda at: (-_room(sources[at[0]], targets[at[1]]), back[at[0]] + on[at[1]]),
    )


def _room(source: Gate, target: Gate) -> float:
    """1 for a turn that is wide enough, less for a tighter one, and below 0 for none at all."""
    chord = target.centre - source.centre
    if abs(chord) <= 0.1 * source.width:
        return -math.pi
    a = cmath.phase(chord * source.forward.conjugate())
    b = cmath.phase(target.forward * chord.conjugate())
    if (angle := max(abs(a), abs(b))) > _WIDEST_ANGLE:
        return -angle
    # A cubic curve bends most at an end, by this much over its chord's length.
    bend = max(abs(4.0 * a - 2.0 * b), abs(4.0 * b - 2.0 * a))
    needed = _RADIUS * max(source.width, target.width) * bend
    return 1.0 if needed <= abs(chord) else abs(chord) / needed
