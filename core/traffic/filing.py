"""Cars that file through a large junction, each behind the foes that were let in before it.

A car may drive as far as the first place that an earlier foe has still to pass. It waits only for
earlier cars, and every car has room to get out of the way, so no ring of waiting can form.
"""

import math

from ..city.driving import HALF_CAR
from .fleet import Fleet
from .queues import Car, Move


def can_follow_in(move: Move, fleet: Fleet) -> bool:
    """Whether a car could get past the line. A permit for one that cannot only bars the others."""
    entry, inside = move.entry, move.entry.junction.inside
    for place in entry.places[: entry.permits]:
        # It would be caught inside, behind a car that queues there for another lane.
        if (
            (ahead := place.car.move)
            and ahead is not move
            and ahead.spare
            and ahead.exit.room() < 0
        ):
            return False
    return all(_reach(other, move, fleet) > HALF_CAR for other in inside if other.move in move.foes)


def follow_in(car: Car, move: Move, fleet: Fleet) -> None:
    """Put a car that gets its permit behind the foes that are in the junction."""
    for other in move.entry.junction.inside:
        if other.move in move.foes and (reach := _reach(other, move, fleet)) < math.inf:
            car.after[other] = car.turn_origin + reach
            other.before.append(car)
    _set_gate(car, fleet)


def draw_on(car: Car, fleet: Fleet) -> None:
    """Let those who have followed the car in come as far as it allows by now."""
    for other in car.before:
        assert other.move is not None
        other.after[car] = other.turn_origin + _reach(car, other.move, fleet)
        _set_gate(other, fleet)


def drop_out(car: Car, fleet: Fleet) -> None:
    """Forget a car that is clear of the junction, or has lost its permit."""
    for other in car.before:
        del other.after[car]
        _set_gate(other, fleet)
    for other in car.after:
        other.before.remove(car)
    car.before, car.after = [], {}
    _set_gate(car, fleet)


def _reach(first: Car, move: Move, fleet: Fleet) -> float:
    """The station of the move up to which a car may go, after that one."""
    conflicts = move.entry.junction.conflicts
    assert conflicts is not None
    assert first.move is not None
    station = fleet.odometer[first.index] - first.turn_origin
    return conflicts.limit(first.move.number, station, move.number)


def _set_gate(car: Car, fleet: Fleet) -> None:
    fleet.gate[car.index] = min(car.after.values(), default=math.inf)
