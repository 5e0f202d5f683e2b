"""Where a car falls into line, at a ramp or the end of a lane.

Both streams are measured along the lane that they join. A car takes its place in that lane while
it is still far from it, and from then on follows the car ahead there, whichever road that is on.
"""

from ..city.driving import ACCELERATION, BRAKING, HEADWAY, SPACING
from .fleet import Fleet
from .queues import Car, Move

LOOK_AHEAD = 6.0
"""Seconds by which a merging car looks for a gap sooner than a car with right of way asks."""
RETRY = 0.25
"""Seconds between looks for a gap."""
_EASING = 1.5  # m/s²: how a car with no gap drops back.
_SLOWEST = 0.6  # The share of its usual speed that it drops back to.


def place_in_line(car: Car, move: Move, fleet: Fleet, *, overdue: bool) -> int | None:
    """The car's position among the places of its exit lane, or None while it has no gap."""
    places, speed = move.exit.places, fleet.speed[car.index]
    here, yields = _short_of_exit(car, move, fleet), move.turn.merges
    position = len(places)
    while position and places[position - 1].station(fleet) < here:
        position -= 1
    ahead = [(each.station(fleet), each.car) for each in places[:position][-1:]]
    behind = [(each.station(fleet), each.car) for each in places[position:][:1]]
    if yields:
        behind += _yet_to_ask(move, fleet)
    fits = all(
        station - here >= _gap(car, other, fleet, yields * HEADWAY / 2.0) or not speed
        for station, other in ahead
    ) and all(
        here - station >= _gap(other, car, fleet, HEADWAY, at_ease=yields)
        for station, other in behind
    )
    if fits:
        return position
    # A car that stands can let all in line go first, and those who come later let it in.
    return len(places) if not speed and (overdue or not yields) else None


def can_follow_last(car: Car, move: Move, fleet: Fleet) -> bool:
    """Whether the car need not brake hard for the last in line, which may have further to go."""
    speed, here = fleet.speed[car.index], _short_of_exit(car, move, fleet)
    return not speed or all(
        last.station(fleet) - here >= _gap(car, last.car, fleet, 0.0)
        for last in move.exit.places[-1:]
    )


def drop_back(car: Car, fleet: Fleet) -> None:
    """Ease off, so that the car alongside draws ahead."""
    i = car.index
    slower = max(fleet.speed[i] - _EASING * RETRY, _SLOWEST * car.target_speed)
    fleet.cruise[i] = min(fleet.cruise[i], slower)


def _short_of_exit(car: Car, move: Move, fleet: Fleet) -> float:
    return car.place.station(fleet) - move.entry.length - move.length


def _yet_to_ask(move: Move, fleet: Fleet) -> list[tuple[float, Car]]:
    """The first car of each through lane that has no place in line yet, and its station."""
    return [
        (place.station(fleet) - rival.entry.length - rival.length, place.car)
        for rival in move.rivals
        if not rival.turn.merges
        for place in rival.entry.places[rival.entry.permits :][:1]
    ]


def _gap(car: Car, leader: Car, fleet: Fleet, headway: float, *, at_ease: bool = False) -> float:
    """From centre to centre. `at_ease` adds what is lost while the leader gathers speed."""
    speed, leader_speed = fleet.speed[car.index], fleet.speed[leader.index]
    closing = (speed * speed - leader_speed * leader_speed) / (2.0 * BRAKING)
    lost = max(speed - leader_speed, 0.0) ** 2 / (4.0 * ACCELERATION) if at_ease else 0.0
    return SPACING + speed * fleet.step + max(0.0, closing + speed * headway) + lost
