"""Moving a car into the next lane, where there is a gap and the length to finish in."""

from bisect import bisect_right
from itertools import pairwise

from ..city.driving import BRAKING, CLEAR, HEADWAY, SPACING, braking_distance
from ..city.paths import TINY
from .fleet import Fleet
from .queues import Car, Place, Queue, Swerve

SHORTEST_CHANGE = 12.0
_SHORTEST_DODGE = 7.0  # At a crawl, round an obstacle.
SECONDS = 2.5
_MARGIN = 1.0
# The car keeps its place in the old lane by its odometer, which a bend puts out of step.
_MOST_DRIFT = 0.7
_MOST_STRETCH = 0.09  # The share by which one lane of a bend may be longer than the other.


def shortest_dodge(queue: Queue) -> float:
    return _SHORTEST_DODGE * max(1.0, queue.lane.width / 3.5)


def change_lane(
    car: Car, target: Queue, fleet: Fleet, side: float, row: int, within: float | None
) -> Swerve | None:
    """Start the change if it is safe. The car then has a place in both lanes."""
    place, i = car.place, car.index
    queue, odometer, speed = place.queue, fleet.odometer[i], fleet.speed[i]
    here = odometer - place.origin
    there = abreast(queue, target, here)
    position = sum(each.station(fleet) > there for each in target.places)
    if position < target.permits or target.room() < 1:
        return None
    free = min(queue.line - here, target.line - there) - _MARGIN
    if within is None:
        least = max(SHORTEST_CHANGE * max(1.0, queue.lane.width / 4.0), speed * SECONDS)
        needed = max(braking_distance(speed), fleet.cruise[i] * SECONDS, least)
        # It would only have to leave that lane again, or it has just left it.
        if any(span.last > there and span.speed is None for span in target.obstructed):
            return None
    else:
        least, free = max(shortest_dodge(queue), speed * SECONDS), min(free, within)
        needed = max(braking_distance(speed), min(free, fleet.cruise[i] * SECONDS))
    stretch = there - SPACING, there + needed + SPACING
    if any(span.meets(*stretch) for span in (*target.obstructed, *target.claimed)):
        return None
    if queue.brushed and queue.fenced_from(target, here - CLEAR, here + needed):
        return None
    if own := queue.places.index(place):
        free = min(free, _rest(queue.places[own - 1], fleet) - here)
    if position:
        ahead = target.places[position - 1]
        if not _can_follow(
            ahead.station(fleet) - there, speed, fleet.speed[ahead.car.index], fleet.step
        ):
            return None
        free = min(free, _rest(ahead, fleet) - there)
    if position < len(target.places):
        behind = target.places[position]
        if not _can_follow(
            there - behind.station(fleet), fleet.speed[behind.car.index], speed, fleet.step
        ):
            return None
    slow = min(target.line, target.zones[target.zone_at(there)].slow)
    if free < least or there + braking_distance(speed) > slow:
        return None
    for length in (max(least, min(free, fleet.cruise[i] * SECONDS)), least):
        if _keeps_abreast(queue, target, here, length):
            break
    else:
        return None
    car.other, car.place = place, Place(car, target, odometer - there, fleet.spare_slot(place.slot))
    target.insert(position, car.place, fleet)
    shift = side * (queue.lane.number - target.lane.number) * queue.lane.width
    return Swerve(i, target.base + there, length, shift, length / SECONDS, row)


def abreast(queue: Queue, other: Queue, station: float) -> float:
    """The station of the other lane beside this one's. Their paths match piece for piece."""
    ours, theirs = queue.joints, other.joints
    i = min(max(bisect_right(ours, station), 1), len(ours) - 1)
    share = (station - ours[i - 1]) / (ours[i] - ours[i - 1])
    start, end = (theirs[-i], theirs[-i - 1]) if other is queue.oncoming else theirs[i - 1 : i + 1]
    if not 0.0 <= share <= 1.0:
        beyond = min(station, 0.0) + max(station - ours[-1], 0.0)
        return (end if share > 0.0 else start) + (-beyond if other is queue.oncoming else beyond)
    return start + share * (end - start)


def _keeps_abreast(queue: Queue, other: Queue, start: float, length: float) -> bool:
    """Whether the road is straight enough for that length to change lanes on."""
    end = start + length
    joints = queue.joints[bisect_right(queue.joints, start) : bisect_right(queue.joints, end)]
    drifts = [(each, abreast(queue, other, each) - each) for each in (start, *joints, end)]
    return all(
        abs(drift - drifts[0][1]) < _MOST_DRIFT
        and abs(drift - last_drift) <= _MOST_STRETCH * (station - last_station) + TINY
        for (last_station, last_drift), (station, drift) in pairwise(drifts)
    )


def _rest(leader: Place, fleet: Fleet) -> float:
    """The station that a follower is sure to reach, even if the leader brakes now."""
    braking = braking_distance(fleet.speed[leader.car.index])
    return leader.station(fleet) + braking - SPACING - _MARGIN


def _can_follow(distance: float, speed: float, leader_speed: float, step: float) -> bool:
    gap = distance - SPACING
    closing = (speed * speed - leader_speed * leader_speed) / (2.0 * BRAKING)
    return gap >= _MARGIN + max(speed * step, closing + speed * HEADWAY)
