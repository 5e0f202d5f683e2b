"""What the cars round one driver mean for it: which are in its way, beside it, or to be passed.

Places across the road are measured from the divide between its two lanes.
"""

import math

from .driver import Driver
from .sightings import Sighting
from .vehicle import Body

# In car widths, from a car's centre to the side of another: where it passes, and where it is
# so close as to be in line.
PASSING, IN_LINE = 0.9, 0.63
VERGE = 0.7  # The share of the run-off that a car uses to get round one that blocks the road.
# In car lengths, behind a moving car and behind a stopped one, which it must steer round.
STANDING_GAP, PULLING_OUT = 0.35, 1.2
CREEP = 0.5  # Car lengths a second.

_QUICKER = 0.015  # The edge in competence that is worth an attack.
_CRAWLING = 0.55  # Below this share of a novice's speed squared, any driver passes a car.
_CROSSING = 2.0  # Car lengths to spare, for crossing behind a slow car to its other side.
_VERGE_PACE = 4.0  # Times a creep.
_MERGE_LEAD = 1.0  # Seconds by which a car must be sure to reach a merge first, not to give way.
# A driver pulls out so many car lengths before it is held up, or so many seconds behind.
_STRIKE, _STRIKE_SECONDS = 1.5, 0.6
_KEEP_AT_IT = 1.5  # Times those seconds, once it is out. A gap stretches on the way out of a bend.


class Surroundings:
    """The traffic around one driver."""

    __slots__ = (
        *("attacker", "beside", "driver", "in_line", "left", "obstacles", "own", "racer"),
        *("right", "rival", "rivals", "verge", "jump"),
    )

    def __init__(self, own: Sighting, driver: Driver) -> None:
        self.own, self.racer, self.driver = own, own.racer, driver
        self.right, self.left = -math.inf, math.inf
        """The places between which the cars on either side leave it."""
        self.in_line: list[tuple[float, Sighting]] = []
        """The cars that it must stay behind, each after the gap to it."""
        self.beside: list[tuple[float, Sighting]] = []
        """Those that it must drop behind if the road is too narrow."""
        self.obstacles: list[tuple[float, float, float, bool]] = []
        """The cars to steer round: a place, how far from it to pass, how urgently, and whether it
        is too close to change sides behind."""
        self.rival: Sighting | None = None
        """The nearest slower driver that it has caught."""
        self.rivals: list[Body] = []
        """All of those."""
        self.attacker: Sighting | None = None
        """The nearest driver that has pulled out to pass it."""
        self.verge = 0.0
        """How far beyond its room on the road it may go, to get round a human who has stopped."""
        way = own.racer.navigator.way
        self.jump = way.jump_after(own.distance) if way.jumps else None

    def look_ahead(self, seen: list[Sighting]) -> None:
        racer, driver, own = self.racer, self.driver, self.own
        body = racer.body
        speed, length, width = body.speed, body.vehicle.length, body.vehicle.width
        shrink = 1.0 - own.point.curvature * racer.navigator.offset  # Inside a bend, gaps shrink.
        shrink = shrink if shrink < 1.0 else 1.0
        far, brakes = 3.0 * length + speed * body.scale.seconds, 2.0 * driver.brakes
        if self.jump:  # A car beyond the gap may be a reason to stop before the run-up.
            far += self.jump.end - self.jump.start
        stopping = speed * driver.headway + speed * speed / brakes
        creep = CREEP * length * body.scale.ticks
        for sighting in seen:
            gap = (sighting.distance - own.distance) * shrink - length
            pace = sighting.pace if sighting.pace > 0.0 else 0.0
            spare = gap - stopping + pace * pace / brakes  # After slowing to that car's speed.
            if spare > far and gap > 2.0 * length:
                if gap > stopping + far:
                    break
                continue
            other = sighting.racer
            if other is racer:
                continue
            if sighting.merge is not None:
                if not self._first_to(sighting.merge, sighting):
                    self.in_line.append((gap, sighting))
                continue
            there, across = sighting.point, sighting.across
            aside, close = across - own.across, IN_LINE * width + sighting.breadth
            stopped = pace < creep and pace < other.body.top / 2.0
            # At speed, the ground beside the road is a last resort.
            if (
                stopped
                and not other.driver
                and (speed < _VERGE_PACE * creep or not self.fits_past(sighting))
            ):
                self.verge = width / 2.0 + VERGE * racer.tracker.geometry.track.run_off
            abreast = aside >= close or aside <= -close
            if not abreast or aside * sighting.leaving < 0.0 or self._single_file(sighting):
                self.in_line.append((gap, sighting))
            elif spare < 0.0 or -close < aside + sighting.shift < close:
                self.beside.append((gap, sighting))
            if gap < 0.0 and other.driver and body in other.driver.plan.rivals:
                self.attacker = sighting
            if gap < 0.0 or (abreast and (spare if spare < gap else gap) < STANDING_GAP * length):
                self.keep_clear(sighting, sighting.shift)
            if (
                stopped
                or not other.driver
                or (pace * pace < (crawl := _CRAWLING * there.novice) and crawl < speed * speed)
            ):
                urgency = 1.0 / (1.0 + max(spare, 0.0) / (4.0 * length))
                reach = PASSING * width + sighting.breadth
                late = gap < PULLING_OUT * length or (abreast and spare < _CROSSING * length)
                self.obstacles.append((across, reach, urgency, late))
            elif driver.boldness > other.driver.boldness + _QUICKER:
                seconds = _STRIKE_SECONDS * (_KEEP_AT_IT if driver.plan.rivals else 1.0)
                if spare < _STRIKE * length or gap < length + speed * seconds * body.scale.seconds:
                    self.rival = self.rival or sighting
                    self.rivals.append(other.body)

    def look_behind(self, seen: list[Sighting]) -> None:
        """A driver moves in front of no car that could not slow for it."""
        racer, own = self.racer, self.own
        body = racer.body
        speed, length, brakes = body.speed, body.vehicle.length, 2.0 * self.driver.brakes
        for sighting in seen:
            other, pace = sighting.racer, sighting.pace
            if other is racer or sighting.merge is not None:
                continue
            gap = own.distance - sighting.distance - length
            if other.driver and body in other.driver.plan.rivals:
                if not self.alongside(self.attacker, 1.0):
                    self.attacker = sighting
            elif gap < 0.0 and other.body in self.driver.plan.rivals:  # It is not by yet.
                self.rival = sighting
                self.rivals.append(other.body)
            if gap < 0.1 * length:
                self.keep_clear(sighting, sighting.shift if gap < 0.0 else 0.0)
            elif (
                gap - (pace * pace - speed * speed) / brakes < STANDING_GAP * length
                and abs(sighting.across - own.across)
                >= IN_LINE * body.vehicle.width + sighting.breadth
            ):
                self.keep_clear(sighting, 0.0)

    def alongside(self, other: Sighting | None, lengths: float) -> bool:
        """Whether there is such a car, within so many car lengths of being level."""
        reach = lengths * self.racer.body.vehicle.length
        return other is not None and -reach < other.distance - self.own.distance < reach

    def fits_past(self, other: Sighting) -> bool:
        """Whether there is room on either side of that car."""
        point, across = other.point, other.across
        room = max(point.highest - across, across - point.lowest) + self.verge
        return room > PASSING * self.racer.body.vehicle.width + other.breadth

    def nose(self) -> float:
        return self.own.across + self.racer.navigator.sin * self.racer.body.vehicle.length / 2.0

    def _single_file(self, other: Sighting) -> bool:
        """Whether that car is on a road that is too narrow for two."""
        there, width = other.point, self.racer.body.vehicle.width
        return (
            there.highest - there.lowest + 2.0 * self.verge < (IN_LINE + 0.5) * width
            and there.lowest - width < other.across < there.highest + width
            and not self.driver.launching
        )

    def _first_to(self, merge: float, other: Sighting) -> bool:
        navigator = self.racer.navigator
        usual = math.sqrt(navigator.way.point_at(merge).novice)
        slowest = min(self.racer.body.speed, usual)
        fastest = max(other.pace, (other.pace + math.sqrt(other.point.expert)) / 2.0, 1e-6)
        arrival = (merge - other.distance) / fastest
        lead = _MERGE_LEAD * self.racer.body.scale.seconds
        return merge - navigator.distance < slowest * (arrival - lead)

    def keep_clear(self, other: Sighting, shift: float) -> None:
        """Leave that car its place, and its room on the road if the road is about to take it."""
        point, across = self.own.point, other.across
        vehicle = self.racer.body.vehicle
        # In a bend, a car's corners stand out from its lane.
        swing = abs(point.curvature) * vehicle.length * vehicle.length / 8.0
        reach = PASSING * vehicle.width + other.breadth + swing
        spare = math.inf if self.driver.launching else self.verge
        if across > self.own.across:
            edge = across + shift if shift < 0.0 else across
            edge = (edge if edge < point.highest + spare else point.highest + spare) - reach
            self.left = edge if edge < self.left else self.left
        else:
            edge = across + shift if shift > 0.0 else across
            edge = (edge if edge > point.lowest - spare else point.lowest - spare) + reach
            self.right = edge if edge > self.right else self.right
