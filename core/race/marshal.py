"""Getting stuck cars going again, and finding a safe place for a car that is reset."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..city.driving import CAR_LENGTH
from ..track.poses import Pose
from ..track.section import JUMP, stretches
from .racer import Racer
from .vehicle import Body
from .ways import Roadmap, Way

if TYPE_CHECKING:
    from .town import Town

_BACK_UP_AFTER = 3.0  # Seconds without getting a quarter of a car's length further.
_RESET_AFTER = 10.0  # The same, or off the track.
_LONGEST_DEADLOCK = 4  # Cars that each wait for the next.
_WARNING = 2.0  # Seconds that a car coming up needs, to avoid one that is put back on the road.
_PLACES_ABREAST = 3  # The middle of the road, and its two edges.
_MOST_PLACES = 40
_AFTER_A_FALL = 2.0  # Car lengths from any other car.
_RUN_UP = 3.0  # Car lengths of drivable road that a car needs ahead of it after a reset.
_RED_LIGHT = 45.0  # Seconds for which a car may queue behind a town's cars.
_JAM = 4.0  # A town car's lengths, within which it is what a car is stuck on.
_TOWN_SIGHT = 300.0  # Metres, within which those matter to a reset.
_STEEPEST = 1.0  # The rise per metre, between a place and a car, that may be one road's.


@dataclass(slots=True)
class _Watch:
    """When a car last got anywhere, and where that was."""

    time: float
    x: float
    y: float
    backed_up: bool = False
    moved: float = 0.0
    """When it last got anywhere, even if it has had good reason to wait since."""

    def restart(self, time: float, body: Body) -> None:
        self.time, self.x, self.y, self.backed_up = time, body.x, body.y, False


class Marshal:
    def __init__(self, roadmap: Roadmap, racers: Sequence[Racer]) -> None:
        self._roadmap, self._racers = roadmap, racers
        self.town: Town | None = None
        self._jammed: set[Body] = set()
        self._watches = [_Watch(0.0, each.body.x, each.body.y) for each in racers]
        self._gaps = set(np.flatnonzero(stretches(roadmap.geometry, "span") == JUMP).tolist())
        self._owners = {each.body: each for each in racers}

    def stuck(self, time: float) -> Iterator[Racer]:
        """The AI cars that need a reset. Each is first told to back up and try again."""
        for racer, watch in zip(self._racers, self._watches, strict=True):
            body, driver, navigator = racer.body, racer.driver, racer.navigator
            if not driver or racer.tracker.finish_time is not None:
                continue
            point, length = navigator.point, body.vehicle.length
            seconds, pace = body.scale.seconds, body.speed * navigator.cos
            moving = (
                pace * seconds > length
                or pace > body.footing.limit / 2.0
                or (body.x - watch.x) * point.dx + (body.y - watch.y) * point.dy > length / 4.0
            )
            if (moving and not racer.tracker.off_track) or driver.launching:
                watch.restart(time, body)
                watch.moved = time
            elif self._queuing(racer, time - watch.moved):
                watch.restart(time, body)
            elif time - watch.time > _RESET_AFTER * seconds:
                if self.town and self.town.near(body.x, body.y, _JAM * CAR_LENGTH):
                    self._jammed.add(body)
                yield racer
                watch.restart(time, body)
            elif time - watch.time > _BACK_UP_AFTER * seconds and not (watch.backed_up or moving):
                if self._traffic_near(body):  # That will pass, so the wait is not held against it.
                    watch.time = time - _BACK_UP_AFTER * seconds
                elif self._clear_behind(body):
                    watch.backed_up = True
                    driver.back_up()

    def _traffic_near(self, body: Body) -> bool:
        """Whether a moving car is about to come by."""
        seconds, length = _WARNING * body.scale.seconds, body.vehicle.length
        for other in self._owners:
            x, y, reach = body.x - other.x, body.y - other.y, other.speed * seconds
            along, across = x * other.dx + y * other.dy, y * other.dx - x * other.dy
            if reach > length and 0.0 < along < reach + length and abs(across) < 2.0 * length:
                return True
        return False

    def _clear_behind(self, body: Body) -> bool:
        length = body.vehicle.length
        x, y = body.x - body.dx * length, body.y - body.dy * length
        if self.town and self.town.near(x, y, (length + CAR_LENGTH) / 2.0):
            return False
        return all(
            other is body or math.hypot(other.x - x, other.y - y) > length for other in self._owners
        )

    def _queuing(self, racer: Racer, waited: float) -> bool:
        """Whether it waits for a car that is not in turn waiting for it."""
        ahead = racer
        for _ in range(_LONGEST_DEADLOCK):
            leader = ahead.driver.plan.leader if ahead.driver else None
            if leader and leader.body not in self._owners:  # A town car waits for what it faces.
                facing = leader.body.dx * ahead.body.dx + leader.body.dy * ahead.body.dy
                if facing > 0.5 or leader.body.speed:
                    patient = waited < _RED_LIGHT or ahead is not racer
                    return patient and not racer.tracker.off_track
                break
            if not (leader and leader.blocks):
                break
            ahead = self._owners[leader.body]
            if ahead is racer:
                return False
        return ahead is not racer and not racer.tracker.off_track

    def safe_place(self, racer: Racer) -> Pose:
        """The last legal place, or the nearest one to it that traffic leaves free.

        A car that was in a jump's gap goes beyond it, and one on the run-up to where that begins.
        """
        others = [each.body for each in self._racers if each is not racer]
        poses = list(self._places(racer))
        self._jammed.discard(racer.body)
        if self.town:
            others += self.town.near(*poses[0].position[:2], _TOWN_SIGHT)
            # After the legal place come the right edge and the left, row by row.
            poses = poses[1 if self.town.home < 0.0 else 2 :: 2] + poses
        if racer.flight.fallen:  # A whole pack may fall in, and abreast it would jostle.
            apart = _AFTER_A_FALL * racer.body.vehicle.length
            poses.sort(
                key=lambda x: any(math.dist(x.position[:2], (y.x, y.y)) < apart for y in others)
            )
        for warning in (_WARNING * racer.body.scale.seconds, 0.0):
            for pose in poses[: _PLACES_ABREAST if warning else None]:
                if all(_clear(pose, other, warning) for other in others):
                    return pose
        return poses[0]

    def _places(self, racer: Racer) -> Iterator[Pose]:
        legal, roadmap, navigator = racer.tracker.last_legal, self._roadmap, racer.navigator
        if racer.driver and racer.tracker.off_track and _on_its_way(racer):
            # Its path leaves the track there, so from further back it would only fail again.
            legal = self._pose(legal, navigator.way, navigator.distance, 0.0)
        way, row = roadmap.way_through(*roadmap.links[legal.sector])
        distance = way.find(*legal.position[:2], row)
        beyond = _past_the_undrivable(way, distance, racer.body) if racer.driver else distance
        length, jump = roadmap.vehicle.length, way.jump_after(beyond)
        finish = way.gates[-2 if way.decision is None else -1]
        row = row if legal.sector in self._gaps else way.link_at(beyond)
        while way.gates[row] < finish and way.sectors[row] in self._gaps:
            row += 1
            beyond = min(way.gates[row] + length, finish)
        if jump and beyond < jump.lip + way.spacing:
            beyond = min(beyond, jump.start)
        # Behind a gap or an undrivable bend, it would only fail again.
        behind = beyond - _RUN_UP * length
        onward = beyond > distance or _past_the_undrivable(way, behind, racer.body) > behind
        if racer.body in self._jammed:  # From further back it would only meet that car again.
            beyond, onward = min(beyond + _JAM * CAR_LENGTH, finish), True
        step = 1.3 * length if onward else -1.3 * length
        yield legal if beyond == distance else self._pose(legal, way, beyond, 0.0)
        for place in range(_MOST_PLACES):
            there = beyond + place * step
            if not 0.0 <= there <= finish:
                return
            if way.sector_at(there) in self._gaps:
                continue
            point = way.point_at(there)
            for lane in (point.lowest, point.highest):
                yield self._pose(legal, way, there, point.divide + lane)

    def _pose(self, legal: Pose, way: Way, distance: float, offset: float) -> Pose:
        point, row = way.point_at(distance), way.link_at(distance)
        x, y = point.x - point.dy * offset, point.y + point.dx * offset
        # Beside the path, a gate that is askew can be passed sooner or later than on it.
        entry, exit_ = self._roadmap.quads.each[way.sectors[row]].ahead(x, y)
        row = min(max(row + (exit_ >= 0.0) - (entry < 0.0), 0), len(way.sectors) - 1)
        quad = self._roadmap.quads.each[way.sectors[row]]
        return replace(
            legal,
            position=(x, y, quad.height(quad.along(x, y), x, y)),
            heading=math.degrees(math.atan2(point.dy, point.dx)),
            sector=quad.row,
        )


def _on_its_way(racer: Racer) -> bool:
    body, navigator = racer.body, racer.navigator
    return abs(navigator.offset) < body.vehicle.width and navigator.cos > 0.5 and not body.airborne


def _past_the_undrivable(way: Way, distance: float, body: Body) -> float:
    """A car that fails at a bend tighter than its lock would only fail there again.

    It is never carried through a fork or over a line that ends a lap.
    """
    if not way.curved:
        return distance
    end = way.gates[-2 if way.decision is None else way.decision] - way.spacing
    there = distance
    while there < min(distance + _RUN_UP * body.vehicle.length, end):
        if abs(way.point_at(there).curvature) > body.lock:
            distance = min(there + way.spacing, end)
        there += way.spacing
    return distance


def _clear(pose: Pose, other: Body, seconds: float) -> bool:
    """Whether a car at the pose is out of the other's path for that long."""
    x, y, z = pose.position
    vehicle = other.vehicle
    along = (x - other.x) * other.dx + (y - other.y) * other.dy
    across = (y - other.y) * other.dx - (x - other.x) * other.dy
    angle = math.radians(pose.heading)
    turned = abs(math.cos(angle) * other.dy - math.sin(angle) * other.dx)
    reach = 1.2 * vehicle.length
    return (
        abs(z - other.z) > vehicle.length + _STEEPEST * math.hypot(along, across)
        or abs(across) > 1.15 * vehicle.width + turned * vehicle.length / 2.0
        or not -reach < along < reach + max(other.speed, 0.0) * seconds
    )
