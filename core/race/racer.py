"""One car in a race: its body, who drives it, and what keeps track of it."""

import math
from dataclasses import replace

import numpy as np

from ..motion.points import snapped
from ..progress.tracker import Tracker
from ..recording import Event
from ..track.poses import Pose
from .driver import Driver
from .flight import Flight
from .ground import Ground
from .navigator import Navigator
from .settings import RaceSettings, competence_of
from .vehicle import Body
from .ways import Roadmap, Way

_CHANGES_OF_ROAD = {"route_changed", "off_track", "rejoin"}
_NO_TILT = 0.003  # As a car has that is a little askew on a hill. It changes its grip by under 1%.
# A car's limits are worked out again once its grade and tilt have changed by so much together,
_NEW_SLOPE = 0.02
_SAME_SLOPE = 4  # or else after so many ticks.


class Racer:
    __slots__ = (
        *("_ground", "_leaned", "_leaning", "_on_way", "_roadmap", "body", "car", "column"),
        *("competence", "driver", "flight", "navigator", "place", "resets", "sector", "tracker"),
    )

    def __init__(
        self, roadmap: Roadmap, ground: Ground, settings: RaceSettings, car: int, slot: Pose
    ) -> None:
        self._roadmap, self._ground = roadmap, ground
        self.car, self.place, self.resets = car, car + 1, 0
        self.body = Body(roadmap.vehicle)
        self.tracker = Tracker(roadmap.geometry, car=car, laps=settings.laps)
        self.flight = Flight(self.body, ground)
        self._on_way, self._leaned, self._leaning = False, 0, 0.0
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
        """Catch up with the body, and give it the ground that it is now on. Once a tick."""
        body, tracker, navigator, ground = self.body, self.tracker, self.navigator, self._ground
        x, y = body.x, body.y
        navigator.follow()
        events = tracker.update(time, x, y, body.z)
        if off_track := tracker.off_track:
            row = navigator.way.sector_at(navigator.distance)
            footing = ground.under(row, x, y, body.z)
        else:
            a, b, c, d, e, f, known = ground.within[row := tracker.sector]
            if known is None or a * x + b * y < c or d * x + e * y < f:
                footing = ground.under(row, x, y, body.z)
            else:
                footing = known
        if footing is not body.footing:
            body.stand_on(footing)
        if not ground.hilly:
            return events

        # The slope comes from the car's way, since the tracker's last digit varies with numpy.
        point, cos, sin = navigator.point, navigator.cos, navigator.sin
        ahead, aside = point.grade, 0.0 if off_track else point.tilt
        grade, tilt = ahead * cos - aside * sin, aside * cos + ahead * sin
        if -_NO_TILT < tilt < _NO_TILT:
            tilt = 0.0
        change = self._leaning + abs(grade - body.grade) + abs(tilt - body.tilt)
        if change > _NEW_SLOPE or not self._leaned:
            body.lean(grade, tilt)
            self._leaned, self._leaning = _SAME_SLOPE, 0.0
        else:
            body.grade, body.tilt = grade, tilt
            self._leaned, self._leaning = self._leaned - 1, change

        # Where routes overlap, the tracker can be on the road that the car is leaving.
        way = navigator.way
        on_way = off_track or (bool(way.junctions) and self._roadmap.links[row] not in way.links)
        if not on_way:
            height = tracker.height
        elif off_track:
            height = ground.infield.height(x, y, body.z)
        else:
            row = way.sector_at(navigator.distance)
            height = _middle(way, navigator.distance) + way.lift(navigator.distance, x, y)
        ledge = on_way != self._on_way
        if events and any(each.kind in _CHANGES_OF_ROAD for each in events):
            ledge = True
        self._on_way, self.sector = on_way, row
        self.flight.follow(height, row, ledge)
        return events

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
        self._on_way = False
        self.flight.restart()
        body.set_boost(0.0)
        self.tracker.reset(replace(pose, position=(body.x, body.y, body.z)))


def _middle(way: Way, distance: float) -> float:
    """The height of the road's middle."""
    place = min(max(distance / way.spacing, 0.0), len(way.points) - 1.001)
    before, after = way.points[int(place)].middle, way.points[int(place) + 1].middle
    return before + (after - before) * (place % 1.0)
