"""Seeing a town's cars from a racing driver's way."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ..arrays import Floats
from ..city.crossings import HEADROOM
from ..city.driving import CAR_LENGTH, CAR_WIDTH
from ..traffic.coverage import CLEARANCE
from .following import HARD_BRAKES
from .racer import Racer
from .sightings import Sighting
from .surroundings import IN_LINE, Surroundings
from .town import TRAIL_STEP, Town, TownCar
from .vehicle import Body
from .ways import Way

GUESS = 2.0
"""Seconds for which a town car is expected to keep its speed."""
_LEEWAY = 1.0  # Seconds by which a racer must be through before a car that crosses.
_SETTING_OFF = 4.0  # m/s: the mean speed of a car that starts across a junction.
_ALONG = 0.9  # The cosine at which a car drives along the track, and not across it.
_TURN = 0.1  # Radians.


@dataclass(frozen=True, slots=True)
class _Driverless:
    """All that the tactics ask of the racer in a `Sighting` that is in their way."""

    body: TownCar
    driver: None = None


@dataclass(slots=True)
class Hazard:
    car: TownCar
    sighting: Sighting
    gap: float
    """From the driver's nose to the car's nearest point, along the way."""
    behind: float
    """From the car's furthest point to the driver's tail, which is positive once it is by."""
    oncoming: bool


class Seen(NamedTuple):
    cars: list[Hazard]
    """Those on the road ahead or alongside, the nearest first."""
    crossings: list[Hazard]
    """The places where cars are about to cross the driver's path."""
    oncoming: list[Hazard]
    """The cars that come towards it, and the places where others will have turned to."""


class Hazards:
    def __init__(self, town: Town) -> None:
        self._town = town
        self._lines: dict[Way, Floats] = {}

    def around(self, view: Surroundings, sight: float) -> Seen:
        cars, crossings, oncoming = Seen([], [], [])
        for car, near in self._near_the_way(view, sight):
            hazard, cos = _placed(view, car, near)
            if hazard.behind > CAR_LENGTH:
                continue
            if _is_on_road(view, hazard.sighting):
                cars.append(hazard)
            if cos < _ALONG and car.speed and not is_on_trail(view.racer.body, car):
                crossings += _crossing(view, car, near)
            if hazard.oncoming and _is_on_road(view, hazard.sighting):
                oncoming.append(hazard)
            elif cos < _ALONG:
                oncoming += _turning_in(view, car, near)
        return Seen(sorted(cars, key=lambda each: each.gap), crossings, oncoming)

    def _near_the_way(self, view: Surroundings, sight: float) -> list[tuple[TownCar, float]]:
        """Each with about the distance along the way that it is beside."""
        body, way, distance = view.racer.body, view.racer.navigator.way, view.own.distance
        if way not in self._lines:
            self._lines[way] = np.array([(each.x, each.y, each.middle) for each in way.points])
        first = max(int((distance - 3.0 * CAR_LENGTH) / way.spacing), 0)
        line = self._lines[way][first : int((distance + sight) / way.spacing) + 2]
        if not (len(line) and (cars := self._town.near(body.x, body.y, sight))):
            return []
        offsets = np.array([(each.x, each.y, each.z) for each in cars])[:, None] - line
        apart = np.hypot(offsets[..., 0], offsets[..., 1])
        apart[np.abs(offsets[..., 2]) > HEADROOM + 0.1 * apart] = np.inf  # On another deck.
        found = []
        rows, gaps = (first + apart.argmin(axis=1)).tolist(), apart.min(axis=1).tolist()
        for car, row, gap in zip(cars, rows, gaps, strict=True):
            point = way.points[row]
            if gap < point.highest - point.lowest + 3.0 * CAR_LENGTH + GUESS * car.speed:
                found.append((car, row * way.spacing))
        self._town.foresee([car for car, _ in found])
        return found


def is_on_trail(body: Body, car: TownCar) -> bool:
    """Whether the car must wait for that racer, which should therefore not wait for it."""
    here, back = complex(body.x, body.y), complex(body.dx, -body.dy)
    along, across = (each / 2.0 + CLEARANCE for each in (body.vehicle.length, body.vehicle.width))
    offsets = ((place - here) * back for place, _ in car.trail)
    return any(abs(each.real) < along and abs(each.imag) < across for each in offsets)


def _placed(view: Surroundings, car: TownCar, near: float) -> tuple[Hazard, float]:
    """With the cosine of its angle to the way.

    One that goes along the road takes up all the room from its place to where the two will meet.
    """
    body, way = view.racer.body, view.racer.navigator.way
    distance, low, high, depth, cos = _extent(way, complex(car.x, car.y), car.heading, near)
    pace, ahead = car.speed * cos, distance - view.own.distance
    reach = depth + body.vehicle.length / 2.0
    if abs(cos) < _ALONG:
        pace = min(pace, 0.0)
    elif cos > 0.0:
        seconds = min(max(ahead - reach, 0.0) / max(body.speed - pace, 1.0) + 0.5, GUESS)
        if step := min(round(car.speed * seconds / TRAIL_STEP), len(car.trail) - 1):
            _, right, left, _, _ = _extent(way, *car.trail[step], distance + step * TRAIL_STEP)
            low, high = min(low, right), max(high, left)
    sighting = _sighting(way, car, distance, low, high, pace)
    return Hazard(car, sighting, ahead - reach, -ahead - reach, cos < -0.5), cos


def _crossing(view: Surroundings, car: TownCar, near: float) -> Iterator[Hazard]:
    """The first place at which the driver must give way to that car, if there is one."""
    body, way, own = view.racer.body, view.racer.navigator.way, view.own
    length, width = body.vehicle.length, body.vehicle.width
    lanes = own.across, view.driver.plan.lane
    shortest = body.speed * body.speed / (2.0 * HARD_BRAKES * view.driver.brakes)
    first = None
    for step, (place, heading) in enumerate(car.trail[1:], 1):
        near, offset, dx, dy, point = way.project(place.real, place.imag, near)
        relative = cmath.rect(1.0, heading) / complex(dx, dy)
        cos, sin, across = abs(relative.real), abs(relative.imag), offset - point.divide
        half = (CAR_WIDTH * cos + CAR_LENGTH * sin) / 2.0
        close = half + IN_LINE * width
        if relative.real < -_ALONG or not min(lanes) - close < across < max(lanes) + close:
            continue
        gap = near - own.distance - (length + CAR_LENGTH * cos + CAR_WIDTH * sin) / 2.0
        through = (gap + 2.0 * length) / max(body.speed, _SETTING_OFF)
        comes = step * TRAIL_STEP / max(car.speed, _SETTING_OFF)
        if gap > -length and comes < through + _LEEWAY and (first is None or gap < first.gap):
            sighting = _sighting(way, car, near, across - half, across + half, 0.0)
            sighting.merge = near  # So there is no way round it.
            first = Hazard(car, sighting, gap, -gap, False)
        if relative.real > _ALONG:
            break  # From here on it is a car to follow.
    if first and first.gap > shortest:
        yield first


def _turning_in(view: Surroundings, car: TownCar, near: float) -> Iterator[Hazard]:
    way, length = view.racer.navigator.way, view.racer.body.vehicle.length
    if abs(car.trail[-1][1] - car.heading) < _TURN:
        return
    for place, heading in car.trail[1:]:
        near, low, high, depth, cos = _extent(way, place, heading, near)
        if cos < -_ALONG:
            sighting = _sighting(way, car, near, low, high, -max(car.speed, _SETTING_OFF))
            gap = near - view.own.distance - depth - length / 2.0
            if _is_on_road(view, sighting):
                yield Hazard(car, sighting, gap, -gap, True)
            return


def _is_on_road(view: Surroundings, seen: Sighting) -> bool:
    margin, own = 2.0 * view.racer.body.vehicle.width + seen.breadth, view.own.across
    return (
        min(seen.point.lowest, own) - margin < seen.across < max(seen.point.highest, own) + margin
    )


def _sighting(
    way: Way, car: TownCar, distance: float, low: float, high: float, pace: float
) -> Sighting:
    across, breadth, racer = (low + high) / 2.0, (high - low) / 2.0, cast(Racer, _Driverless(car))
    return Sighting(distance, way.point_at(distance), across, 0.0, pace, breadth, racer)


def _extent(
    way: Way, place: complex, heading: float, near: float
) -> tuple[float, float, float, float, float]:
    """A town car's distance, its two sides from the divide, half its depth, and its cosine."""
    distance, offset, dx, dy, point = way.project(place.real, place.imag, near)
    forward = cmath.rect(1.0, heading)
    relative = forward / complex(dx, dy)
    cos, sin, sides = relative.real, abs(relative.imag), [offset - point.divide]
    for end in (-CAR_LENGTH / 2.0, CAR_LENGTH / 2.0):
        at = place + forward * end
        _, offset, _, _, point = way.project(at.real, at.imag, distance + end * cos)
        sides.append(offset - point.divide)
    half, depth = CAR_WIDTH * abs(cos) / 2.0, (CAR_LENGTH * abs(cos) + CAR_WIDTH * sin) / 2.0
    return distance, min(sides) - half, max(sides) + half, depth, cos
