"""One car in a race: its body, who drives it, and what keeps track of it."""

import math
from dataclasses import replace

import numpy as np

from ..motion.points import snapped
from ..recording import Event
from ..track.poses import Pose
from .driver import Driver
from .flight import Flight
from .ground import Footing, Ground
from .navigator import Navigator
from .settings import RaceSettings, competence_of
from .tracking import RaceTracker
from .vehicle import Body
from .ways import Roadmap, Way

_CHANGES_OF_ROAD = {"route_changed", "off_track", "rejoin"}
_NO_TILT = 0.003  # As a car has that is a little askew on a hill. It changes its grip by under 1%.
# A car's limits are worked out again once its grade and tilt have changed by so much together,
_NEW_SLOPE = 0.02
_SAME_SLOPE = 4  # or else after so many looks.


class Racer:
    __slots__ = (
        *("_ground", "_leaned", "_leaning", "_on_way", "_roadmap", "body", "car", "column"),
        *("competence", "driver", "flight", "navigator", "place", "resets", "sector", "tracker"),
        *("gliding", "held", "pads"),
    )

    def __init__(
        self, roadmap: Roadmap, ground: Ground, settings: RaceSettings, car: int, slot: Pose
    ) -> None:
        self._roadmap, self._ground = roadmap, ground
        self.car, self.place, self.resets = car, car + 1, 0
        self.body = Body(roadmap.vehicle)
        self.tracker = RaceTracker(roadmap.geometry, car=car, laps=settings.laps)
        self.flight = Flight(self.body, ground)
        self._on_way, self._leaned, self._leaning = False, 0, 0.0
        self.gliding = False
        """True only if it is on the road of its tracker's sector."""
        self.pads: set[int] = set()
        """The markers that it has had its boost from, and is still on."""
        self._stand(slot)
        self.tracker.update(0.0, self.body.x, self.body.y, self.body.z)
        self.column = self.tracker.across
        """Where its grid slot is across the road."""
        self.navigator = Navigator(roadmap, self.body, slot.sector)
        self.sector = slot.sector
        """The one that the car takes its footing and its height from."""
        self._settle()
        self.competence: float | None = None
        self.driver: Driver | None = None
        if not (settings.human and car == settings.player):
            self.competence = competence_of(settings, car)
            self.driver = Driver(self.body, self.navigator, self.competence, settings.seed, car)

    def put(self, pose: Pose) -> list[int]:
        """Stand the car there. The result is the forks whose choices it has lost."""
        self._stand(pose)
        lost = self.navigator.move_to(pose.sector)
        self._settle()
        if self.driver:
            self.driver.restart()
        return lost

    def follow(self, time: float) -> tuple[Event, ...]:
        """Catch up with the body, and give it the ground that it is now on. Once a tick.

        While its controls are held, a planted car keeps its bearings and its slope too.
        """
        body, tracker, navigator = self.body, self.tracker, self.navigator
        planted = self.gliding and body.speed < navigator.point.planted and not self._on_way
        if looks := not (planted and self.held):
            navigator.follow()
        else:
            navigator.distance += body.moved * navigator.cos
        height = tracker.glide(time, body.x, body.y, body.z)
        self.gliding = gliding = height is not None
        events = () if gliding else tracker.update(time, body.x, body.y, body.z)
        row, ground = tracker.sector, self._ground
        if not gliding or (footing := ground.plain[row]) is None:
            footing = self._footing()
        if footing is not body.footing:
            body.stand_on(footing)
        if not ground.hilly:
            return events
        if looks:
            self._lean()

        way = navigator.way
        if planted and height is not None and footing.on_road and row in way.rows:
            self.sector = row
            self.flight.roll(height, row)
            return events
        # Where routes overlap, the tracker can be on the road that the car is leaving.
        if tracker.off_track or (row not in way.rows and way.junctions):
            row, height = way.sector_at(navigator.distance), self._height_on_way()
            ledge, self._on_way = not self._on_way, True
        else:
            height = tracker.height if height is None else height
            ledge, self._on_way = self._on_way, False
        if events and any(each.kind in _CHANGES_OF_ROAD for each in events):
            ledge = True
        self.sector = row
        self.flight.follow(height, row, ledge)
        return events

    def _lean(self) -> None:
        # The slope comes from the car's way, since the tracker's last digit varies with numpy.
        body, navigator = self.body, self.navigator
        point, cos, sin = navigator.point, navigator.cos, navigator.sin
        grade, tilt = point.grade * cos, point.grade * sin
        if point.tilt != 0.0 and not self.tracker.off_track:
            grade -= point.tilt * sin
            tilt += point.tilt * cos
        if tilt < _NO_TILT and tilt > -_NO_TILT:
            tilt = 0.0
        change = self._leaning + abs(grade - body.grade)
        if tilt != body.tilt:
            change += abs(tilt - body.tilt)
        if change > _NEW_SLOPE or not self._leaned:
            body.lean(grade, tilt)
            self._leaned, self._leaning = _SAME_SLOPE, 0.0
        else:
            body.grade, body.tilt = grade, tilt
            self._leaned, self._leaning = self._leaned - 1, change

    def _footing(self) -> Footing:
        body, navigator, ground, row = self.body, self.navigator, self._ground, self.tracker.sector
        if self.tracker.off_track:
            row = navigator.way.sector_at(navigator.distance)
        elif (footing := ground.plain[row]) and ground.within_kerbs(row, body.x, body.y):
            return footing
        return ground.under(row, body.x, body.y, body.z)

    def _height_on_way(self) -> float:
        body, way, distance = self.body, self.navigator.way, self.navigator.distance
        if self.tracker.off_track:
            return self._ground.infield.height(body.x, body.y, body.z)
        return _middle(way, distance) + way.lift(distance, body.x, body.y)

    def _settle(self) -> None:
        """For a car that has just been stood on the road."""
        body, point, self.sector = self.body, self.navigator.point, self.tracker.sector
        cos, sin = self.navigator.cos, self.navigator.sin
        body.lean(point.grade * cos - point.tilt * sin, point.tilt * cos + point.grade * sin)
        body.stand_on(self._ground.under(self.sector, body.x, body.y, body.z))

    def _stand(self, pose: Pose) -> None:
        body, angle = self.body, math.radians(pose.heading)
        place = np.array([*pose.position[:2], math.cos(angle), math.sin(angle)])
        body.x, body.y, dx, dy = snapped(place, self._roadmap.grid).tolist()
        size = math.sqrt(dx * dx + dy * dy)
        body.dx, body.dy, body.z, body.speed = dx / size, dy / size, pose.position[2], 0.0
        self._on_way = self.gliding = False
        self.held: tuple[float, float, float] | None = None
        """The controls that its driver keeps for the next tick."""
        self.flight.restart()
        body.set_boost(0.0)
        self.tracker.reset(replace(pose, position=(body.x, body.y, body.z)))


def _middle(way: Way, distance: float) -> float:
    """The height of the road's middle."""
    place = min(max(distance / way.spacing, 0.0), len(way.points) - 1.001)
    before, after = way.points[int(place)].middle, way.points[int(place) + 1].middle
    return before + (after - before) * (place % 1.0)
