"""How fast the cars in its way let a driver go."""

import math

from .driver import Leader
from .run_ups import RunUp
from .sightings import Sighting
from .surroundings import CREEP, IN_LINE, PULLING_OUT, STANDING_GAP, Surroundings

_UNTIL = 0.3  # Seconds for which a plan must hold.
_SLOW = 0.9  # The share of the speed squared for a jump, below which a car holds others up.
HARD_BRAKES = 1.5  # Times those that a driver counts on behind another car.
_LANDING = 2.0  # Car lengths beyond a gap, in which a car cannot yet brake.


def leader_of(
    view: Surroundings, lane: float, candidates: list[tuple[float, Sighting]]
) -> Leader | None:
    """Of the cars in the way, the one that allows the least speed."""
    body, brakes = view.racer.body, 2.0 * view.driver.brakes
    length, width = body.vehicle.length, body.vehicle.width
    walk, jump = length * body.scale.ticks, view.jump
    leader, least = None, math.inf
    for gap, sighting in candidates:
        pace = sighting.pace if sighting.pace > 0.0 else 0.0
        room = gap - length * STANDING_GAP
        if pace < walk:
            room -= length * (PULLING_OUT - STANDING_GAP) * (1.0 - pace / walk)
        across, close = sighting.across, IN_LINE * width + sighting.breadth
        way_round = sighting.merge is None and not -close < lane - across < close
        if (
            jump
            and sighting.distance >= jump.start
            and not (way_round and not sighting.racer.driver)
            and _waits(view, jump, sighting)
        ):
            room = min(room, jump.start - view.own.distance - length)
            pace, way_round = 0.0, False
        safe = pace * pace + brakes * room
        if safe >= least:
            continue
        creep = 0.0
        if way_round and (gap > 0.25 * length or abs(view.nose() - across) > close):
            creep = CREEP * walk
        safe = safe if safe > creep * creep else creep * creep
        if safe < least:
            least, other = safe, sighting.racer.body
            # Backing up can open a way round a human who has stopped.
            parked = not sighting.racer.driver and sighting.pace < CREEP * walk
            blocks = not (way_round or (parked and view.fits_past(sighting)))
            leader = Leader(other, room, other.speed - pace, creep, blocks)
    return leader


def run_up_speed(
    view: Surroundings, jump: RunUp, in_the_way: list[tuple[float, Sighting]]
) -> float:
    """The square of the speed that a driver on a run-up must keep, whatever else would slow it."""
    body, distance = view.racer.body, view.own.distance
    least = jump.needed(distance + body.vehicle.length)
    if distance < jump.lip:  # A run-up can reach back through a corner, which comes first.
        soon = view.racer.navigator.way.point_at(
            distance + body.speed * _UNTIL * body.scale.seconds
        )
        least = min(least, view.own.point.novice, soon.novice)
    for _, other in in_the_way:
        # Better to fall in than to ram a car that is still on the run-up.
        if (other.distance < jump.lip and other.pace * other.pace < least) or _waits(
            view, jump, other
        ):
            return 0.0
    return least


def _waits(view: Surroundings, jump: RunUp, other: Sighting) -> bool:
    """Whether that car is too slow to follow over the jump, and there is time to stop for it."""
    body, brakes = view.racer.body, 2.0 * view.driver.brakes
    room = jump.start - view.own.distance + body.vehicle.length
    if other.distance < jump.start or body.speed * body.speed > HARD_BRAKES * brakes * room:
        return False
    landing = max(other.distance - jump.end - _LANDING * body.vehicle.length, 0.0)
    return other.pace * other.pace + brakes * landing < _SLOW * jump.needed(other.distance)
