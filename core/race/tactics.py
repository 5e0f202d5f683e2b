"""Racecraft: whom each AI driver follows, whom it passes, and on which side."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

from .driver import Driver, Leader, Plan
from .racer import Racer
from .sightings import Sighting, sightings

_MOST_AHEAD, _MOST_BEHIND = 8, 4  # The cars that a driver heeds, however many there are.
# In car widths, from a car's centre to the side of another: where it passes, and where it is
# so close as to be in line.
_PASSING, _IN_LINE = 0.9, 0.63
_KERB = 0.25  # In car widths: how far beyond its room on the road a car may stray.
_VERGE = 0.7  # The share of the run-off that a car uses to get round one that blocks the road.
# In car lengths, behind a moving car and behind a stopped one, which it must steer round.
_STANDING_GAP, _PULLING_OUT = 0.35, 1.2
_CREEP = 0.5  # Car lengths a second.
_QUICKER = 0.015  # The edge in competence that is worth an attack.
_CRAWLING = 0.55  # Below this share of a novice's speed squared, any driver passes a car.
_MERGE_LEAD = 1.0  # Seconds by which a car must be sure to reach a merge first, not to give way.


def plans(racers: Sequence[Racer]) -> Iterator[tuple[Driver, Plan]]:
    """Each driver with its next plan. It changes nothing.

    A driver heeds the lanes that others are steering for, so adopt each plan before taking the
    next, or two cars would move into one gap.
    """
    for way in {racer.navigator.way: None for racer in racers if racer.driver}:
        seen = sorted(sightings(way, racers), key=attrgetter("distance"))
        for row, own in enumerate(seen):
            racer = own.racer
            navigator = racer.navigator
            if racer.driver and navigator.way is way and navigator.distance == own.distance:
                view = _View(racer, racer.driver)
                view.look_ahead(seen[row + 1 : row + 1 + _MOST_AHEAD])
                view.look_behind(seen[max(row - _MOST_BEHIND, 0) : row])
                yield racer.driver, view.decide()


class _View:
    """The traffic around one driver."""

    __slots__ = ("beside", "driver", "in_line", "left", "racer", "right", "targets", "verge")

    def __init__(self, racer: Racer, driver: Driver) -> None:
        self.racer, self.driver = racer, driver
        self.right, self.left = -math.inf, math.inf
        """The offsets between which the cars on either side leave it."""
        self.in_line: list[tuple[float, Sighting]] = []
        """The cars that it must stay behind, each after the gap to it."""
        self.beside: list[tuple[float, Sighting]] = []
        """Those that it must drop behind if the road is too narrow."""
        self.targets: list[tuple[float, float, float, bool]] = []
        """The cars to pass: an offset, how far from it to pass, how urgently, and whether it is
        too close to change sides behind."""
        self.verge = 0.0
        """How far beyond its room on the road it may go, to get round a human who has stopped."""

    def look_ahead(self, seen: list[Sighting]) -> None:
        racer, driver = self.racer, self.driver
        navigator, speed = racer.navigator, racer.body.speed
        length, width = racer.body.vehicle.length, racer.body.vehicle.width
        offset, creep = navigator.offset, _CREEP * length * racer.body.scale.ticks
        shrink = min(1.0 - navigator.point.curvature * offset, 1.0)  # Inside a bend, gaps shrink.
        soon = speed * racer.body.scale.seconds
        for sighting in seen:
            distance, across, pace, breadth, other, leaving, merge = sighting
            gap = (distance - navigator.distance) * shrink - length
            pace = pace if pace > 0.0 else 0.0
            # The gap that would be left after slowing to that car's speed.
            spare = (
                gap - speed * driver.headway - (speed * speed - pace * pace) / (2.0 * driver.brakes)
            )
            if other is racer or (gap > 2.0 * length and spare > 3.0 * length + soon):
                continue
            if merge is not None:
                if not self._first_to(merge, sighting):
                    self.in_line.append((gap, sighting))
                continue
            there = navigator.way.point_at(distance)
            aside, close = across - offset, _IN_LINE * width + breadth
            if not other.driver and pace < creep:
                self.verge = width / 2.0 + _VERGE * racer.tracker.geometry.track.run_off
            single_file = not driver.launching and (
                there.highest - there.lowest + 2.0 * self.verge < (_IN_LINE + 0.5) * width
                and there.lowest - width < across < there.highest + width
            )
            if abs(aside) < close or single_file or aside * leaving < 0.0:
                self.in_line.append((gap, sighting))
            elif spare < 0.0 or abs(aside + other.sidestep()) < close:
                self.beside.append((gap, sighting))
            if gap < 0.0 or (spare < 0.0 and abs(aside) >= close):
                self._keep_clear(sighting, other.sidestep())
            quicker = not other.driver or driver.boldness > other.driver.boldness + _QUICKER
            slow = _CRAWLING * there.novice
            if quicker or pace < creep or pace * pace < slow < speed * speed:
                urgency = 1.0 / (1.0 + max(spare, 0.0) / (4.0 * length))
                self.targets.append(
                    (across, _PASSING * width + breadth, urgency, gap < _PULLING_OUT * length)
                )

    def look_behind(self, seen: list[Sighting]) -> None:
        """A driver moves in front of no car that could not slow for it."""
        racer = self.racer
        navigator, speed, vehicle = racer.navigator, racer.body.speed, racer.body.vehicle
        for sighting in seen:
            distance, across, pace, breadth, other, _, merge = sighting
            if other is racer or merge is not None:
                continue
            gap = navigator.distance - distance - vehicle.length
            spare = gap - (pace * pace - speed * speed) / (2.0 * self.driver.brakes)
            apart = abs(across - navigator.offset) >= _IN_LINE * vehicle.width + breadth
            if gap < 0.1 * vehicle.length or (apart and spare < _STANDING_GAP * vehicle.length):
                self._keep_clear(sighting, other.sidestep() if gap < 0.0 else 0.0)

    def decide(self) -> Plan:
        driver, point = self.driver, self.racer.navigator.point
        width = self.racer.body.vehicle.width
        right, left = self.right, self.left
        spot = 0.0
        if driver.launching:
            spot = self._column()
        elif self.targets:
            spot = self._passing_lane()
        run_off = self.racer.tracker.geometry.track.run_off
        beyond = max(min(_KERB * width, _VERGE * run_off), self.verge)
        lowest, highest = point.lowest - beyond, point.highest + beyond
        if driver.launching:  # At this pace there is time to move over later.
            lowest, highest = min(lowest, spot), max(highest, spot)
        lane = spot if self.targets or driver.launching else driver.aim_error
        lane = min(max(lane, lowest), highest)
        lane = (right + left) / 2.0 if right > left else min(max(lane, right), left)
        on_road = min(max(lane, lowest), highest)
        squeezed = on_road != lane or right - left > (_PASSING - _IN_LINE) * width
        in_the_way = self.in_line + self.beside if squeezed else self.in_line
        leader = self._leader(on_road, in_the_way) if in_the_way else None
        return Plan(on_road, spot, right > -math.inf or left < math.inf, leader)

    def _column(self) -> float:
        """The offset of its column of the grid, which the racing line may cut across."""
        racer, tracker = self.racer, self.racer.tracker
        width = float(tracker.geometry.widths[tracker.geometry.sectors.source[tracker.sector]])
        # Rounded, since the tracker's last digit varies with numpy and a race would magnify it.
        size = racer.body.scale.metres
        aside = round((tracker.across - racer.column) * width / 2.0 / size, 2) * size
        return racer.navigator.offset + aside

    def _nose(self) -> float:
        navigator = self.racer.navigator
        return navigator.offset + navigator.sin * self.racer.body.vehicle.length / 2.0

    def _first_to(self, merge: float, other: Sighting) -> bool:
        navigator = self.racer.navigator
        usual = math.sqrt(navigator.way.point_at(merge).novice)
        own = navigator.way.point_at(other.distance).expert
        slowest = min(self.racer.body.speed, usual)
        fastest = max(other.pace, (other.pace + math.sqrt(own)) / 2.0, 1e-6)
        arrival = (merge - other.distance) / fastest
        lead = _MERGE_LEAD * self.racer.body.scale.seconds
        return merge - navigator.distance < slowest * (arrival - lead)

    def _keep_clear(self, other: Sighting, sidestep: float) -> None:
        """Leave that car its place, and its room on the road if the road is about to take it."""
        navigator = self.racer.navigator
        reach = _PASSING * self.racer.body.vehicle.width + other.breadth
        spare = math.inf if self.driver.launching else self.verge
        if other.offset > navigator.offset:
            edge = min(other.offset, other.offset + sidestep, navigator.point.highest + spare)
            self.left = min(self.left, edge - reach)
        else:
            edge = max(other.offset, other.offset + sidestep, navigator.point.lowest - spare)
            self.right = max(self.right, edge + reach)

    def _passing_lane(self) -> float:
        """The offset that is clearest of the cars to be passed."""
        navigator, width = self.racer.navigator, self.racer.body.vehicle.width
        point, offset, last = navigator.point, navigator.offset, self.driver.plan.spot
        lowest, highest = point.lowest - self.verge, point.highest + self.verge
        lowest, highest = (
            max(lowest, min(self.right, highest)),
            min(highest, max(self.left, lowest)),
        )
        nose = self._nose()
        lanes = [0.0, offset]
        for across, reach, _, _ in self.targets[:3]:
            lanes += (across - reach, across + reach)
        best, least = offset, math.inf
        for lane in lanes:
            lane = lowest if lane < lowest else highest if lane > highest else lane
            # Among free lanes: near the line, near the car, as before, and inside the next bend.
            cost = 0.04 * (abs(lane) + abs(lane - offset) + abs(lane - last) / 2.0) / width
            if lane * point.bend < 0.0:
                cost += 0.02
            if not point.lowest <= lane <= point.highest:
                cost += 0.1
            for across, reach, urgency, close in self.targets:
                if abs(lane - across) < 0.88 * reach:
                    cost += urgency
                elif close and (lane - across) * (nose - across) < 0.0:
                    cost += urgency * min(3.0 * abs(nose - across) / width, 1.2)
            if cost < least:
                best, least = lane, cost
        return best

    def _leader(self, lane: float, candidates: list[tuple[float, Sighting]]) -> Leader | None:
        """Of the cars in the way, the one that allows the least speed."""
        driver, vehicle = self.driver, self.racer.body.vehicle
        length, width = vehicle.length, vehicle.width
        nose, walk = self._nose(), length * self.racer.body.scale.ticks
        leader, least = None, math.inf
        for gap, (_, across, pace, breadth, other, _, merge) in candidates:
            pace = max(pace, 0.0)
            stopped = max(1.0 - pace / walk, 0.0)
            room = gap - length * (_STANDING_GAP + (_PULLING_OUT - _STANDING_GAP) * stopped)
            way_round = merge is None and abs(lane - across) >= _IN_LINE * width + breadth
            fits = gap > 0.25 * length or abs(nose - across) > breadth + _IN_LINE * width
            creep = _CREEP * walk if way_round and fits else 0.0
            safe = max(pace * pace + 2.0 * driver.brakes * room, creep * creep)
            if safe < least:
                least = safe
                blocks = not (way_round or self._gap_beside(other, across, breadth))
                leader = Leader(other.body, room, other.body.speed - pace, creep, blocks)
        return leader

    def _gap_beside(self, other: Racer, across: float, breadth: float) -> bool:
        """Whether backing up would open a way round a human who has stopped."""
        point = self.racer.navigator.point
        room = max(point.highest - across, across - point.lowest) + self.verge
        free = not other.driver and self.verge > 0.0
        return free and room > _PASSING * other.body.vehicle.width + breadth
