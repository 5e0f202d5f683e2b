"""A map holds a circuit as pieces of line. Which of them, in what order, make the lap?"""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, norm

_SHARPEST = math.radians(125.0)  # At a fork. Where there is one way on, any turn is taken.
# A pit lane can be longer than the road beside it, so a route's length is weighed against these.
_FOR_CHANGING = 0.04  # At a fork, onto a piece that was drawn apart.
_FOR_TURNING = 0.05  # At a fork, for each radian.
_FOR_REVERSING = 0.02  # For a route that is all against the way that it was drawn.
_LEAST_LAP = 0.5  # Of the longest open route. A shorter loop is only a loop in that.
_STARTS = 6
_STEPS = 3000  # Of one search, and a few for each piece. It tries the likeliest ways first.
_MOST_WAYS_ON = 8


@dataclass(frozen=True, eq=False)
class Piece:
    """A line that meets others only at its ends."""

    rows: Floats
    """x and y in metres, and then whatever the caller wants carried along."""
    ends: tuple[Hashable, Hashable]
    """Equal for pieces that meet."""
    owner: int
    """The same for pieces that were drawn as one line."""
    one_way: bool = False


class Leg(NamedTuple):
    """A piece as it is driven."""

    piece: Piece
    backwards: bool
    tail: Hashable
    head: Hashable
    length: float
    entering: float
    """Its bearing at the tail, in radians."""
    leaving: float


_Trail = tuple[Leg, "_Trail"] | None


def length_of(rows: Floats) -> float:
    return float(norm(np.diff(rows[:, :2], axis=0)).sum())


def length_along(route: Sequence[Leg]) -> float:
    return sum(leg.length for leg in route)


def rows_of(route: Sequence[Leg]) -> Floats:
    """A point that two legs share has the values of the one that leaves it."""
    parts = [leg.piece.rows[:: -1 if leg.backwards else 1] for leg in route]
    return np.concatenate([*(part[:-1] for part in parts), parts[-1][-1:]])


def groups_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Those that hang together, in the order of their first pieces."""
    meeting = defaultdict(list)
    for piece in pieces:
        for end in piece.ends:
            meeting[end].append(piece)
    groups, seen = [], set()
    for first in (piece for piece in pieces if piece not in seen):
        seen.add(first)
        groups.append(group := [first])
        for piece in group:
            for other in (each for end in piece.ends for each in meeting.pop(end, ())):
                if other not in seen:
                    seen.add(other)
                    group.append(other)
    return groups


def legs_of(piece: Piece) -> list[Leg]:
    steps = np.diff(piece.rows[:, 0] + 1j * piece.rows[:, 1])
    moving = steps[steps != 0.0] if steps.any() else steps
    first, last, length = cmath.phase(moving[0]), cmath.phase(moving[-1]), float(abs(steps).sum())
    tail, head = piece.ends
    forward = Leg(piece, False, tail, head, length, first, last)
    backward = Leg(piece, True, head, tail, length, last + math.pi, first + math.pi)
    return [forward] if piece.one_way else [forward, backward]


def turn_between(before: Leg, after: Leg) -> float:
    return abs(math.remainder(after.entering - before.leaving, math.tau))


def main_route(pieces: Sequence[Piece]) -> list[Leg]:
    """The longest lap that keeps straight on at its forks, or else the longest open route."""
    search = _Search(pieces)
    longest = sorted(search.legs, key=lambda leg: (leg.backwards, -leg.length))
    entered = Counter(leg.head for leg in search.legs)
    sources = [leg for leg in longest if entered[leg.tail] == (not leg.piece.one_way)]
    starts = longest[:_STARTS] + [x for x in longest if x.backwards][:2] + sources[:_STARTS]
    for start in dict.fromkeys(starts):
        search.follow(start)
    lap, road = (_unwound(search.best[is_lap][1]) for is_lap in (True, False))
    route = lap if lap and length_along(lap) >= _LEAST_LAP * length_along(road) else road
    if route[0].tail == route[-1].head:  # A lap begins with the piece that the file has first.
        order = {piece: i for i, piece in enumerate(pieces)}
        first = min(range(len(route)), key=lambda i: order[route[i].piece])
        route = route[first:] + route[:first]
    return route


def _unwound(trail: _Trail) -> list[Leg]:
    route = []
    while trail:
        route.append(trail[0])
        trail = trail[1]
    return route[::-1]


class _Search:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.legs = [leg for piece in pieces for leg in legs_of(piece)]
        self.best: dict[bool, tuple[float, _Trail]] = dict.fromkeys(
            (True, False), (-math.inf, None)
        )
        """By whether it is a lap."""
        self._arms = Counter(end for piece in pieces for end in piece.ends)
        self._leaving = defaultdict(list)
        for leg in self.legs:
            self._leaving[leg.tail].append(leg)
        # The likeliest way through a fork is free, or a lap with many forks would lose by them.
        self._least: dict[Hashable, float] = defaultdict(lambda: _FOR_CHANGING + math.pi)
        for leg in self.legs:
            for other in self._leaving[leg.head][:_MOST_WAYS_ON]:
                self._least[leg.head] = min(self._least[leg.head], self._cost(leg, other))

    def follow(self, start: Leg) -> None:
        """Depth first, through routes that take no piece twice."""
        taken: set[Piece] = set()
        stack: list[tuple[Iterator[tuple[float, Leg]], _Trail, float, float, float]]
        stack = [(iter([(0.0, start)]), None, 0.0, 0.0, 0.0)]
        for _ in range(_STEPS + 2 * len(self.legs)):
            if not stack:
                return
            onward, trail, length, against, cost = stack[-1]
            price, leg = next((x for x in onward if x[1].piece not in taken), (0.0, None))
            if leg is None:
                stack.pop()
                taken -= {trail[0].piece} if trail else set()
                continue
            taken.add(leg.piece)
            trail, cost = (leg, trail), cost + price
            length, against = length + leg.length + 1e-9, against + leg.length * leg.backwards
            score = math.log(length) - cost - _FOR_REVERSING * against / length
            self._offer(False, score, trail)
            if leg.head == start.tail:
                self._offer(True, score - self._price(leg, start), trail)
            ways = [(self._price(leg, x), x) for x in self._leaving[leg.head][:_MOST_WAYS_ON]]
            ways = sorted((x for x in ways if x[0] < math.inf), key=lambda way: way[0])
            stack.append((iter(ways), trail, length, against, cost))

    def _offer(self, is_lap: bool, score: float, trail: _Trail) -> None:
        if score > self.best[is_lap][0]:
            self.best[is_lap] = score, trail

    def _price(self, before: Leg, after: Leg) -> float:
        return max(self._cost(before, after) - self._least[before.head], 0.0)

    def _cost(self, before: Leg, after: Leg) -> float:
        if self._arms[before.head] <= 2:
            return 0.0
        if (turn := turn_between(before, after)) > _SHARPEST:
            return math.inf
        return _FOR_TURNING * turn + _FOR_CHANGING * (before.piece.owner != after.piece.owner)
