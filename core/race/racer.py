"""One car in a race: its body, who drives it, and what keeps track of it."""

import math
from dataclasses import replace

import numpy as np

from ..motion.path import snapped
from ..progress.tracker import Tracker
from ..recording import Event
from ..track.poses import Pose
from .driver import Driver
from .flight import Flight
from .ground import Ground
from .navigator import Navigator
from .settings import RaceSettings, competence_of
from .vehicle import Body
from .ways import Roadmap

_CHANGES_OF_ROAD = {"route_changed", "off_track", "rejoin"}


class Racer:
    __slots__ = (
        *("_on_way", "_roadmap", "body", "car", "competence", "driver", "navigator"),
        *("_ground", "column", "flight", "place", "resets", "tracker"),
    )

    def __init__(
        self, roadmap: Roadmap, ground: Ground, settings: RaceSettings, car: int, slot: Pose
    ) -> None:
        self._roadmap, self._ground = roadmap, ground
        self.car, self.place, self.resets = car, car + 1, 0
        self.body = Body(roadmap.vehicle)
        self.tracker = Tracker(roadmap.geometry, car=car, laps=settings.laps)
        self.flight = Flight(self.body, ground)
        self._on_way = False
        self._stand(slot)
        self.tracker.update(0.0, self.body.x, self.body.y, self.body.z)
        self.column = self.tracker.across
        """Where its grid slot is across the road."""
        self.navigator = Navigator(roadmap, self.body, slot.sector)
        self._lean()
        self.feel_ground()
        self.competence: float | None = None
        self.driver: Driver | None = None
        if not (settings.human and car == settings.player):
            self.competence = competence_of(settings, car)
            self.driver = Driver(self.body, self.navigator, self.competence, settings.seed, car)

    @property
    def sector(self) -> int:
        """The one that the car takes its height from."""
        if self._on_way:
            return self.navigator.way.sector_at(self.navigator.distance)
        return self.tracker.sector

    def sidestep(self) -> float:
        """How far to the left the car is about to move."""
        if self.driver:
            return self.driver.plan.lane - self.navigator.offset
        return self.body.speed * self.navigator.sin * 0.5 * self.body.scale.seconds

    def put(self, pose: Pose) -> list[int]:
        """Stand the car there. The result is the forks whose choices it has lost."""
        self._stand(pose)
        lost = self.navigator.move_to(pose.sector)
        self._lean()
        self.feel_ground()
        if self.driver:
            self.driver.restart()
        return lost

    def feel_ground(self) -> None:
        """Give the body its footing, once the tracker has caught up with it."""
        body, tracker, ground = self.body, self.tracker, self._ground
        x, y, row, edge = body.x, body.y, tracker.sector, -ground.kerb
        quad, footing = ground.quads[row], ground.within[row]
        (a, b, c), (d, e, f) = quad.left, quad.right
        if tracker.off_track:
            footing = ground.under(
                self.navigator.way.sector_at(self.navigator.distance), x, y, body.z
            )
        elif footing is None or a * x + b * y + c < edge or d * x + e * y + f < edge:
            footing = ground.under(row, x, y, body.z)
        if footing is not body.footing:
            body.stand_on(footing)

    def follow_height(self, events: tuple[Event, ...]) -> None:
        """Keep to the road's surface or fly over it, given the tracker's events of this tick."""
        tracker, navigator, body = self.tracker, self.navigator, self.body
        way, row = navigator.way, tracker.sector
        # Where routes overlap, the tracker can be on the road that the car is leaving.
        on_way = tracker.off_track or (
            bool(way.junctions) and self._roadmap.links[row] not in way.links
        )
        middle = self._lean()
        if not on_way:
            height = tracker.height
        elif tracker.off_track:
            height = self._ground.infield.height(body.x, body.y, body.z)
            row = way.sector_at(navigator.distance)
        else:
            height = middle + way.lift(navigator.distance, body.x, body.y)
        ledge = on_way != self._on_way
        if events and any(each.kind in _CHANGES_OF_ROAD for each in events):
            ledge = True
        self._on_way = on_way
        self.flight.follow(height, row, ledge)

    def _lean(self) -> float:
        """Give the body the road's slope, and return the height of the road's middle.

        These come from the car's way, since the tracker's last digit varies with numpy.
        """
        navigator = self.navigator
        way = navigator.way
        points = way.points
        place, last = navigator.distance / way.spacing, len(points) - 1.001
        place = 0.0 if place < 0.0 else last if place > last else place
        row = int(place)
        before, after, share = points[row], points[row + 1], place - row
        grade, tilt, middle = before.grade, before.tilt, before.middle
        grade += (after.grade - grade) * share
        tilt = 0.0 if self.tracker.off_track else tilt + (after.tilt - tilt) * share
        cos, sin = navigator.cos, navigator.sin
        self.body.lean(grade * cos - tilt * sin, tilt * cos + grade * sin)
        return middle + (after.middle - middle) * share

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
