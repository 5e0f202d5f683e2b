"""Racecraft: whom each AI driver follows, whom it passes, on which side, and who is left room.

Places across the road are measured from the divide between its two lanes.
"""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

from .driver import Driver, Leader, Plan
from .features import RunUp
from .lanes import LANE
from .racer import Racer
from .sightings import Sighting, sightings
from .vehicle import Body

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
_FORESIGHT = 0.6  # Seconds ahead at which others expect a car that follows the line.
_STRIKE = 1.5  # In car lengths: how close to being held up a driver pulls out.
_STRIKE_SECONDS = 0.6
_KEEP_AT_IT = 1.5
_BEATEN = 0.75  # In car lengths: how nearly level an attacker must be, to have won the place.
_LIFT = 0.95  # The share of the attacker's speed to which the beaten driver eases off,
_EASING_OFF = 0.4  # by at most these m/s from one plan to the next.
_SLOW = 0.9  # The share of the speed squared for a jump, below which a car holds others up.
_FIRST = 0.2
_TOL = 0.15
_SWITCH = 0.1  # Seconds that the other lane must gain, to be worth crossing to.


def plans(racers: Sequence[Racer]) -> Iterator[tuple[Driver, Plan]]:
    """Each driver with its next plan. It changes nothing.

    A driver heeds the lanes that others are steering for, so adopt each plan before taking the
    next, or two cars would move into one gap.
    """
    for way in {racer.navigator.way: None for racer in racers if racer.driver}:
        seen = sightings(way, racers)
        seen.sort(key=attrgetter("distance"))
        for row, own in enumerate(seen):
            navigator, driver = own.racer.navigator, own.racer.driver
            if driver and navigator.way is way and navigator.distance == own.distance:
                view = _View(own, driver)
                view.look_ahead(seen[row + 1 : row + 1 + _MOST_AHEAD])
                view.look_behind(seen[row - _MOST_BEHIND if row > _MOST_BEHIND else 0 : row])
                plan = view.decide()
                own.shift = plan.lane - own.across
                yield driver, plan


class _View:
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
        creep = _CREEP * length * body.scale.ticks
        seconds = _STRIKE_SECONDS * (_KEEP_AT_IT if driver.plan.rivals else 1.0)
        striking = length + speed * seconds * body.scale.seconds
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
            aside, close = across - own.across, _IN_LINE * width + sighting.breadth
            stopped = pace < creep and pace < other.body.top / 2.0
            if stopped and not other.driver:
                self.verge = width / 2.0 + _VERGE * racer.tracker.geometry.track.run_off
            single_file = (
                there.highest - there.lowest + 2.0 * self.verge < (_IN_LINE + 0.5) * width
                and there.lowest - width < across < there.highest + width
                and not driver.launching
            )
            abreast = not -close < aside < close
            if not abreast or single_file or aside * sighting.leaving < 0.0:
                self.in_line.append((gap, sighting))
            elif spare < 0.0 or -close < aside + sighting.shift < close:
                self.beside.append((gap, sighting))
            if gap < 0.0 and other.driver and body in other.driver.plan.rivals:
                self.attacker = sighting
            if gap < 0.0 or (abreast and (spare if spare < gap else gap) < _STANDING_GAP * length):
                self._keep_clear(sighting, sighting.shift)
            if (
                stopped
                or not other.driver
                or pace * pace < _CRAWLING * there.novice < speed * speed
            ):
                urgency = 1.0 / (1.0 + max(spare, 0.0) / (4.0 * length))
                reach = _PASSING * width + sighting.breadth
                self.obstacles.append((across, reach, urgency, gap < _PULLING_OUT * length))
            elif (
                (spare < _STRIKE * length or gap < striking)
                and driver.boldness > other.driver.boldness + _QUICKER
                and there.expert > there.novice  # Under a speed limit, nobody is quicker.
            ):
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
                if not self._alongside(self.attacker, 1.0):
                    self.attacker = sighting
            elif gap < 0.0 and other.body in self.driver.plan.rivals:  # It is not by yet.
                self.rival = sighting
                self.rivals.append(other.body)
            if gap < 0.1 * length:
                self._keep_clear(sighting, sighting.shift if gap < 0.0 else 0.0)
            elif (
                gap - (pace * pace - speed * speed) / brakes < _STANDING_GAP * length
                and abs(sighting.across - own.across)
                >= _IN_LINE * body.vehicle.width + sighting.breadth
            ):
                self._keep_clear(sighting, 0.0)

    def decide(self) -> Plan:
        racer, driver, point = self.racer, self.driver, self.own.point
        width = racer.body.vehicle.width
        right, left = self.right, self.left
        crowded = right > -math.inf or left < math.inf
        beyond = _VERGE * racer.tracker.geometry.track.run_off
        beyond = self.verge or (beyond if beyond < _KERB * width else _KERB * width)
        lowest, highest = point.lowest - beyond, point.highest + beyond
        offset = None
        rivals: Sequence[Body] = ()
        least, jump, distance = 0.0, self.jump, self.own.distance
        if jump and distance > jump.start:
            least = jump.needed(distance + racer.body.vehicle.length)
            self.rival = None
        if driver.launching:
            spot = self._column()
        elif self.obstacles:
            spot = self._way_round()
        elif self.attacker and not self._alongside(self.rival, 1.0):
            spot = -self._side_of(self.attacker) * LANE * width
        elif self.rival:
            spot, rivals = self._passing_side(self.rival) * LANE * width, self.rivals
        else:
            way, aim = racer.navigator.way, driver.aim_error
            if way.detours and (detour := way.detour_at(distance)):
                aim = min(max(aim, detour.right), detour.left)
            soon = racer.body.speed * _FORESIGHT * racer.body.scale.seconds
            spot = aim - way.point_at(distance + soon).divide
            if not crowded:
                right_edge, left_edge = lowest + point.divide, highest + point.divide
                if aim > 0.0:
                    offset = aim if aim < left_edge else left_edge if left_edge > 0.0 else 0.0
                else:
                    offset = aim if aim > right_edge else right_edge if right_edge < 0.0 else 0.0
        lane = lowest if spot < lowest else highest if spot > highest else spot
        in_the_way = self.in_line
        if crowded:
            wanted = (right + left) / 2.0 if right > left else min(max(lane, right), left)
            lane = lowest if wanted < lowest else highest if wanted > highest else wanted
            if abs(lane - wanted) > _TOL * width or right - left > (_PASSING - _IN_LINE) * width:
                in_the_way = in_the_way + self.beside
        leader = self._leader(lane, in_the_way) if in_the_way else None
        if (
            least
            and jump
            and any(x.distance < jump.lip and x.pace * x.pace < least for _, x in in_the_way)
        ):
            least = 0.0  # Better to fall in than to ram a car that is still on the run-up.
        most = self._lift(self.attacker) if self.attacker else math.inf
        return Plan(lane, spot, offset, crowded, leader, rivals, least, most)

    def _alongside(self, other: Sighting | None, lengths: float) -> bool:
        """Whether there is such a car, within so many car lengths of being level."""
        reach = lengths * self.racer.body.vehicle.length
        return other is not None and -reach < other.distance - self.own.distance < reach

    def _lift(self, attacker: Sighting) -> float:
        """Beaten, a driver eases off to get back to the line. This is its most speed, squared."""
        body = self.racer.body
        if attacker.distance < self.own.distance - _BEATEN * body.vehicle.length:
            return math.inf
        most = max(_LIFT * attacker.pace, body.speed - _EASING_OFF * body.scale.speed, 0.0)
        return (
            most * most
            if attacker.pace > _CREEP * body.vehicle.length * body.scale.ticks
            else math.inf
        )

    def _side_of(self, attacker: Sighting) -> float:
        """1 if it is coming by on the left, and -1 on the right."""
        if self._alongside(attacker, 1.0):
            return 1.0 if attacker.across > self.own.across else -1.0
        assert attacker.racer.driver
        return 1.0 if attacker.racer.driver.plan.spot > 0.0 else -1.0

    def _passing_side(self, rival: Sighting) -> float:
        """The quicker lane, unless it is too late to cross behind the other car."""
        own, plan, body = self.own, self.driver.plan, self.racer.body
        side = 1.0 if own.across > rival.across else -1.0
        if self._alongside(rival, 1.1):
            return side
        worth = _SWITCH * body.scale.seconds
        if plan.rivals:
            side = 1.0 if plan.spot > 0.0 else -1.0
        else:
            worth *= _FIRST
        return -side if side * own.point.favour < -worth else side

    def _column(self) -> float:
        """The place of its column of the grid, which the racing line may cut across."""
        racer, tracker = self.racer, self.racer.tracker
        width = float(tracker.geometry.widths[tracker.geometry.sectors.source[tracker.sector]])
        # Rounded, since the tracker's last digit varies with numpy and a race would magnify it.
        size = racer.body.scale.metres
        aside = round((tracker.across - racer.column) * width / 2.0 / size, 2) * size
        return self.own.across + aside

    def _nose(self) -> float:
        return self.own.across + self.racer.navigator.sin * self.racer.body.vehicle.length / 2.0

    def _first_to(self, merge: float, other: Sighting) -> bool:
        navigator = self.racer.navigator
        usual = math.sqrt(navigator.way.point_at(merge).novice)
        slowest = min(self.racer.body.speed, usual)
        fastest = max(other.pace, (other.pace + math.sqrt(other.point.expert)) / 2.0, 1e-6)
        arrival = (merge - other.distance) / fastest
        lead = _MERGE_LEAD * self.racer.body.scale.seconds
        return merge - navigator.distance < slowest * (arrival - lead)

    def _keep_clear(self, other: Sighting, shift: float) -> None:
        """Leave that car its place, and its room on the road if the road is about to take it."""
        point, across = self.own.point, other.across
        vehicle = self.racer.body.vehicle
        # In a bend, a car's corners stand out from its lane.
        swing = abs(point.curvature) * vehicle.length * vehicle.length / 8.0
        reach = _PASSING * vehicle.width + other.breadth + swing
        spare = math.inf if self.driver.launching else self.verge
        if across > self.own.across:
            edge = across + shift if shift < 0.0 else across
            edge = (edge if edge < point.highest + spare else point.highest + spare) - reach
            self.left = edge if edge < self.left else self.left
        else:
            edge = across + shift if shift > 0.0 else across
            edge = (edge if edge > point.lowest - spare else point.lowest - spare) + reach
            self.right = edge if edge > self.right else self.right

    def _way_round(self) -> float:
        """The place that is clearest of the obstacles."""
        point, place, last = self.own.point, self.own.across, self.driver.plan.spot
        width = self.racer.body.vehicle.width
        lowest, highest = point.lowest - self.verge, point.highest + self.verge
        lowest, highest = (
            max(lowest, min(self.right, highest)),
            min(highest, max(self.left, lowest)),
        )
        nose, line = self._nose(), -point.divide
        lanes = [line, place]
        for across, reach, _, _ in self.obstacles[:3]:
            lanes += (across - reach, across + reach)
        best, least = place, math.inf
        for lane in lanes:
            lane = lowest if lane < lowest else highest if lane > highest else lane
            # Among free lanes: near the line, near the car, as before, and inside the next bend.
            cost = 0.04 * (abs(lane - line) + abs(lane - place) + abs(lane - last) / 2.0) / width
            if (lane - line) * point.bend < 0.0:
                cost += 0.02
            if not point.lowest <= lane <= point.highest:
                cost += 0.1
            for across, reach, urgency, close in self.obstacles:
                if abs(lane - across) < 0.88 * reach:
                    cost += urgency
                elif close and (lane - across) * (nose - across) < 0.0:
                    cost += urgency * min(3.0 * abs(nose - across) / width, 1.2)
            if cost < least:
                best, least = lane, cost
        return best

    def _leader(self, lane: float, candidates: list[tuple[float, Sighting]]) -> Leader | None:
        """Of the cars in the way, the one that allows the least speed."""
        body, brakes = self.racer.body, 2.0 * self.driver.brakes
        length, width = body.vehicle.length, body.vehicle.width
        walk = length * body.scale.ticks
        leader, least = None, math.inf
        for gap, sighting in candidates:
            pace = sighting.pace if sighting.pace > 0.0 else 0.0
            room = gap - length * _STANDING_GAP
            if pace < walk:
                room -= length * (_PULLING_OUT - _STANDING_GAP) * (1.0 - pace / walk)
            across, close = sighting.across, _IN_LINE * width + sighting.breadth
            way_round = sighting.merge is None and not -close < lane - across < close
            if self.jump and (wait := self._wait(self.jump, sighting, way_round)) is not None:
                room, pace, way_round = min(room, wait), 0.0, False
            safe = pace * pace + brakes * room
            if safe >= least:
                continue
            creep = 0.0
            if way_round and (gap > 0.25 * length or abs(self._nose() - across) > close):
                creep = _CREEP * walk
            safe = safe if safe > creep * creep else creep * creep
            if safe < least:
                least, other = safe, sighting.racer.body
                blocks = not (way_round or (self.verge and self._gap_beside(sighting)))
                leader = Leader(other, room, other.speed - pace, creep, blocks)
        return leader

    def _wait(self, jump: RunUp, other: Sighting, way_round: bool) -> float | None:
        """The metres to the run-up, if it must stop there and can, for a car that is too slow."""
        body, room = self.racer.body, jump.start - self.own.distance
        if (way_round and not other.racer.driver) or other.distance < jump.start:
            return None
        # Beyond the gap, there is some road in which to slow for it.
        landing = max(other.distance - jump.end - 2.0 * body.vehicle.length, 0.0)
        brakes = 2.0 * self.driver.brakes
        slow = other.pace * other.pace + brakes * landing < _SLOW * jump.needed(other.distance)
        able = body.speed * body.speed < 1.5 * brakes * (room + body.vehicle.length)
        return room if slow and able else None

    def _gap_beside(self, other: Sighting) -> bool:
        """Whether backing up would open a way round a human who has stopped."""
        point, width = self.own.point, self.racer.body.vehicle.width
        room = max(point.highest - other.across, other.across - point.lowest) + self.verge
        return not other.racer.driver and room > _PASSING * width + other.breadth
