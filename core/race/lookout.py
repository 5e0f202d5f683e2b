"""What a town's cars mean for a racing driver, in the terms that its tactics know.

Unlike rivals they come towards it and cross its road. So it passes only where it can get back to
its own side in time, and waits short of a car that has begun to cross.
"""

import math
from collections.abc import Sequence
from operator import itemgetter

from ..city.driving import CAR_LENGTH
from ..traffic.obstacles import Obstacle
from .hazards import GUESS, Hazard, Hazards, is_on_trail
from .sightings import Sighting
from .surroundings import CREEP, IN_LINE, PASSING, PULLING_OUT, STANDING_GAP, VERGE, Surroundings
from .town import Town

# Seconds.
_SIGHT = 4.0  # How far a driver looks, beyond where it could stop.
_REACTION = 0.6
_TUCKING_IN = 2.0  # To spare after a pass, before a car that comes the other way.
_SLOW = 3.0  # Times a creep.
_RETURN = 2.0  # Car lengths, in which it gets back to its own side at a crawl.
_PLATOON = 4.0  # Car lengths. There is no pulling in between cars that are closer.


class Lookout:
    def __init__(self, town: Town) -> None:
        self._town, self._hazards = town, Hazards(town)

    def heed(self, view: Surroundings, rivals: Sequence[Sighting]) -> None:
        """Add the town's cars to what a driver has seen, which includes those rivals ahead."""
        body, driver, own = view.racer.body, view.driver, view.own
        speed, length, width = max(body.speed, 0.0), body.vehicle.length, body.vehicle.width
        brakes, creep = 2.0 * driver.brakes, CREEP * length * body.scale.ticks
        stopping = speed * driver.headway + speed * speed / brakes
        sight = stopping + _SIGHT * speed + 20.0 * CAR_LENGTH
        hazards, crossings, oncoming = self._hazards.around(view, sight)
        view.in_line += [(each.gap, each.sighting) for each in crossings]
        self._town.rooms.pop(body, None)
        if any(_needs_verge(view, each, speed < _SLOW * creep) for each in hazards):
            view.verge = width / 2.0 + VERGE * view.racer.tracker.geometry.track.run_off
        for hazard in hazards:
            sighting, gap = hazard.sighting, hazard.gap
            aside, close = sighting.across - own.across, IN_LINE * width + sighting.breadth
            abreast, pace = abs(aside) >= close, max(sighting.pace, 0.0)
            if hazard.behind > -length / 2.0:  # Town cars make way for what is ahead of them.
                if hazard.behind < STANDING_GAP * length:
                    view.keep_clear(sighting, 0.0)
                continue
            if hazard.oncoming and gap > 0.0:  # It comes on while the driver brakes.
                gap = max(gap + sighting.pace * (2.0 * speed / brakes + _REACTION), 0.0)
            spare = gap - stopping + pace * pace / brakes
            if not abreast:
                view.in_line.append((gap, sighting))
                if hazard.oncoming and speed < _SLOW * creep and is_on_trail(body, hazard.car):
                    self._ask_for_room(view, hazard)
            elif spare < 0.0:
                view.beside.append((gap, sighting))
            if abreast and min(spare, gap) < STANDING_GAP * length:
                view.keep_clear(sighting, 0.0)
            if spare < 4.0 * length + (speed - pace) * GUESS:
                urgency = (1.0 + hazard.oncoming) / (1.0 + max(spare, 0.0) / (4.0 * length))
                late = gap < STANDING_GAP * length or (abreast and spare < 2.0 * length)
                reach = PASSING * width + sighting.breadth
                view.obstacles.append((sighting.across, reach, urgency, late))
        seconds, metres = _pass_needs(view, hazards, rivals)
        for hazard in (each for each in oncoming if each.behind < 0.0):
            coming = -hazard.sighting.pace
            # It can slow down to tuck in before a car that stands.
            spare = _TUCKING_IN * (speed + coming if coming else speed / 2.0) + _RETURN * length
            if hazard.gap < metres + coming * seconds + spare:
                _keep_home(view, hazard, self._town.home)

    def _ask_for_room(self, view: Surroundings, hazard: Hazard) -> None:
        """Have a car that it faces stop far enough off to be steered round."""
        body, car = view.racer.body, hazard.car
        room = 2.0 * PULLING_OUT * body.vehicle.length
        if body not in self._town.rooms and hazard.gap < room + 2.0 * CAR_LENGTH:
            ahead = max(hazard.gap - room, 0.0) + CAR_LENGTH
            place = car.x + car.dx * ahead, car.y + car.dy * ahead, car.z
            self._town.rooms[body] = Obstacle(place, length=0.0, width=0.0)


def _needs_verge(view: Surroundings, hazard: Hazard, slow: bool) -> bool:
    """It may leave the road round a car that stands facing it, or that fills the road.

    Once out there, it may stay until it is by.
    """
    own, seen, vehicle = view.own, hazard.sighting, view.racer.body.vehicle
    if hazard.behind > vehicle.length or hazard.gap > 3.0 * PULLING_OUT * vehicle.length:
        return False
    aside = abs(seen.across - own.across) - seen.breadth
    if not own.point.lowest < own.across < own.point.highest and hazard.gap < vehicle.length:
        return aside < 2.0 * vehicle.width
    waits = slow and hazard.car.speed < 1.0 and aside < PASSING * vehicle.width
    return waits and hazard.behind < 0.0 and (hazard.oncoming or not view.fits_past(seen))


def _pass_needs(
    view: Surroundings, hazards: list[Hazard], rivals: Sequence[Sighting]
) -> tuple[float, float]:
    """The seconds and metres to get by the next cars that go the driver's way."""
    body = view.racer.body
    speed, length, width = max(body.speed, 0.0), body.vehicle.length, body.vehicle.width
    queue = [
        (each.gap, -each.behind, seen)
        for each in hazards
        if not each.oncoming and each.behind < 0.0
        if abs((seen := each.sighting).across + seen.point.divide) < seen.breadth + width
    ]
    for rival in rivals:
        ahead = rival.distance - view.own.distance
        queue.append((ahead - length, ahead + length, rival))
    queue.sort(key=itemgetter(0))
    seconds, metres, last = 0.0, 0.0, None
    for start, end, sighting in queue:
        pace = max(sighting.pace, 0.0)
        if start > metres + _PLATOON * length + (0.0 if last else _SIGHT * max(speed - pace, 0.0)):
            break
        metres, last = max(metres, end), sighting
    if last:
        pace = max(last.pace, 0.0)
        push, closing = body.vehicle.acceleration / 2.0, speed - pace
        flat_out = (math.sqrt(closing * closing + 2.0 * push * metres) - closing) / push
        seconds = max(flat_out, metres / max(math.sqrt(last.point.novice) - pace, 1.0))
        metres += pace * seconds
    return seconds, metres


def _keep_home(view: Surroundings, oncoming: Hazard, home: float) -> None:
    """Stay on its own side of that car, if the road and the cars alongside leave room there."""
    seen, vehicle = oncoming.sighting, view.racer.body.vehicle
    limit = seen.across + home * (PASSING * vehicle.width + seen.breadth)
    slack = (PASSING - IN_LINE) * vehicle.width
    wrong = (seen.across - view.own.across) * home
    if oncoming.gap < STANDING_GAP * vehicle.length and wrong > seen.breadth:
        return  # It is passing on the other side already.
    if not seen.point.lowest - slack <= limit <= seen.point.highest + slack:
        return  # The car has the driver's own side, as on a one-way street.
    if home < 0.0 and limit + slack >= view.right:
        view.left = min(view.left, limit)
    elif home > 0.0 and limit - slack <= view.left:
        view.right = max(view.right, limit)
    elif wrong < seen.breadth:  # It waits where it is, and not on the far verge.
        if home < 0.0:
            view.left = min(view.left, max(view.own.across, view.right))
        else:
            view.right = max(view.right, min(view.own.across, view.left))
