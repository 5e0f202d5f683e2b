"""One car in a race: its body, who drives it, and what keeps track of it."""

import math
from dataclasses import replace

import numpy as np

from ..motion.path import snapped
from ..progress.tracker import Tracker
from ..recording import Event
from ..track.poses import Pose
from .driver import Driver
from .ground import Ground
from .navigator import Navigator
from .settings import RaceSettings, competence_of
from .vehicle import Body
from .ways import Roadmap

_SETTLING = 0.8  # What is left after a tick of a jump in the road's height, as between two routes.


class Racer:
    __slots__ = (
        *("_jump", "_on_way", "_roadmap", "body", "car", "competence", "driver", "navigator"),
        *("_ground", "column", "place", "resets", "tracker"),
    )

    def __init__(
        self, roadmap: Roadmap, ground: Ground, settings: RaceSettings, car: int, slot: Pose
    ) -> None:
        self._roadmap, self._ground = roadmap, ground
        self.car, self.place, self.resets = car, car + 1, 0
        self.body = Body(roadmap.vehicle)
        self.tracker = Tracker(roadmap.geometry, car=car, laps=settings.laps)
        self._jump, self._on_way = 0.0, False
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
        """Keep to the road's surface, given the tracker's events of this tick."""
        tracker, navigator, body = self.tracker, self.navigator, self.body
        roadmap, way = self._roadmap, navigator.way
        # Where routes overlap, the tracker can be on the road that the car is leaving.
        on_way = tracker.off_track or (
            bool(way.junctions) and roadmap.links[tracker.sector] not in way.links
        )
        middle = self._lean()
        height = middle + way.lift(navigator.distance, body.x, body.y) if on_way else tracker.height
        rerouted = events and any(each.kind == "route_changed" for each in events)
        if rerouted or on_way != self._on_way:
            self._jump = body.z + body.grade * body.speed * body.tick - height
        self._jump *= _SETTLING
        self._on_way, body.z = on_way, height + self._jump

    def _lean(self) -> float:
        """Give the body the road's slope, and return the height of the road's middle.

        These come from the car's way, since the tracker's last digit varies with numpy.
        """
        navigator = self.navigator
        points = navigator.way.points
        place = min(max(navigator.distance / navigator.way.spacing, 0.0), len(points) - 1.001)
        before, after, share = points[int(place)], points[int(place) + 1], place % 1.0
        grade = before.grade + (after.grade - before.grade) * share
        tilt = 0.0 if self.tracker.off_track else before.tilt + (after.tilt - before.tilt) * share
        cos, sin = navigator.cos, navigator.sin
        self.body.lean(grade * cos - tilt * sin, tilt * cos + grade * sin)
        return before.middle + (after.middle - before.middle) * share

    def _stand(self, pose: Pose) -> None:
        body, angle = self.body, math.radians(pose.heading)
        place = np.array([*pose.position[:2], math.cos(angle), math.sin(angle)])
        body.x, body.y, dx, dy = snapped(place, self._roadmap.grid).tolist()
        size = math.sqrt(dx * dx + dy * dy)
        body.dx, body.dy, body.z, body.speed = dx / size, dy / size, pose.position[2], 0.0
        self._jump, self._on_way = 0.0, False
        self.tracker.reset(replace(pose, position=(body.x, body.y, body.z)))
