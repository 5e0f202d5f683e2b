"""The AI driver: from a lane and a car to follow, to controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt, trunc

from ..motion.rules import BOOST_PUSH
from ..track.course import NOVICE
from .forks import draw
from .lanes import LANE, USUAL_GRIP
from .navigator import Navigator
from .vehicle import STEP, Body

LAUNCH_SECONDS = 3.0
"""For which a driver keeps to its column of the grid, or less for a model."""

# Seconds and speeds are those of a full-size car, and shrink with a model.
_HEADWAY = 0.08  # Seconds behind the car ahead, on top of the standing gap.

_FOLLOWING_BRAKES = 0.6  # The share of its brakes that a driver counts on behind another car.
_AIM_ERROR = 1.2  # In car widths, at competence 0.
_FORM = 0.25  # How far competence 0 drifts on a good spell or a bad one. Competence 1 is steady.
_DRIFT_SECONDS = (3.0, 14.0)  # Between the turning points of the aim, and of the form.
_SOUND = 0.6  # From this competence up, a driver never misjudges a corner.
_BLUNDERS = 0.15  # The share of its spells in which competence 0 does.
_BLUNDER_SECONDS = 5.0
_OVERSPEED = 0.1  # The share of top speed by which a blunder is faster than an expert.
_REACTION = (0.6, 0.15)  # Seconds on the grid, at competence 0 and 1.
_TOO_FAR_IN = 0.5  # The share of the way from the line to the tightest arc that a car can turn.
_PEDAL_SECONDS = 0.15  # In which a driver means to reach the speed that it wants.
_LANE_SECONDS = 0.7  # How far ahead it aims when it is off its lane.
_SIDESTEP = 2.2  # m/s sideways, at most.
_HOMING = 0.1  # From off the road it comes back faster: as this share of its grip can undo.
_ASKEW = 0.02  # The square of the sine of an angle to its lane.
_HANDS = 3.0 * STEP  # How far it turns the wheel in a tick, where 1 is full lock.
_EASING = 0.35  # The share of a change of lane that it takes up in a tick.
_IN_HAND = 0.1  # The share of its grip, beyond its usual, with which an attacker keeps its pace.
_REVERSE_SECONDS = 1.5
_STEADY = 0.1  # The share of its grip by which a steady hand changes the car's turn in one go.


class _Drift:
    """A smooth wander between -1 and 1 that depends only on its key and the time."""

    def __init__(self, period: float, *key: int | str) -> None:
        self._period, self._key = period, key
        self._phase = draw(*key)
        self._turn, self._from, self._to = -1, 0.0, self._drawn(0)

    def at(self, time: float) -> float:
        turns = time / self._period + self._phase
        turn = trunc(turns)
        if turn != self._turn:
            self._from = self._to if turn == self._turn + 1 else self._drawn(turn)
            self._turn, self._to = turn, self._drawn(turn + 1)
        share = turns - turn
        return self._from + (self._to - self._from) * share * share * (3.0 - 2.0 * share)

    def _drawn(self, turn: int) -> float:
        return 2.0 * draw(*self._key, turn) - 1.0


@dataclass(slots=True)
class Leader:
    """The car that a driver must stay behind."""

    body: Body
    room: float
    """The metres that the driver may close on it, as the plan is made."""
    askew: float
    """How much of its speed is not along the driver's way."""
    creep: float
    """The speed at which the driver may edge round it, if it has stopped."""
    blocks: bool
    """Whether there is no way round it."""


@dataclass(slots=True)
class Plan:
    """What the tactics decide for one driver, a few times a second."""

    lane: float
    """The place to steer for, from the divide."""
    spot: float
    """The place that it would choose if no car were beside it."""
    offset: float | None = None
    """For a car with the road to itself, which follows the line: its offset from that."""
    crowded: bool = False
    """Whether a car is alongside."""
    leader: Leader | None = None
    rivals: Sequence[Body] = ()
    """The cars that it has pulled out to pass."""
    least: float = 0.0
    """The square of the speed that it must keep up, to clear a jump."""
    most: float = inf
    """The square of the speed to which it eases off."""
    delicate: bool = False
    """Whether it is on a run-up, or steering round a human or a car that crawls."""


class Driver:
    """Carries out its latest `Plan`, as well as its competence allows."""

    __slots__ = (
        *("_aim", "_body", "_form", "_hold", "_navigator", "_reversing", "aim_error", "boldness"),
        *("_eased", "_key", "_room", "_steering", "brakes", "competence", "launching", "plan"),
        *("_cornered", "_lane_seconds", "_pedal_seconds", "_sidestep", "headway", "reckless"),
        *("_caution", "_grip", "_homing", "_lanes", "_luck", "_spell", "_throttle", "steady"),
    )

    def __init__(
        self, body: Body, navigator: Navigator, competence: float, seed: int, car: int
    ) -> None:
        self._body, self._navigator = body, navigator
        self.competence = self.boldness = competence
        """`boldness` is the competence that the driver shows just now."""
        self.aim_error = 0.0
        self.reckless = self._cornered = False
        self.launching = True
        """Whether it still keeps to its column of the grid."""
        self.steady = False
        """Whether its latest controls will do for two ticks, as they mostly do."""
        self.brakes = self._grip = self._sidestep = self._lane_seconds = 0.0
        self._caution = self._throttle = 1.0
        self._feel_road()
        self._homing = self._sidestep
        self.headway = _HEADWAY * body.scale.seconds
        self._pedal_seconds = _PEDAL_SECONDS * body.scale.seconds
        self._lanes = 1.0 / (LANE * body.vehicle.width)
        self._key = seed, "blunder", car
        self._spell, self._luck = -1, 0.0
        self._aim = _Drift(_DRIFT_SECONDS[0], seed, "aim", car)
        self._form = _Drift(_DRIFT_SECONDS[1], seed, "form", car)
        self._hold = round((_REACTION[0] + (_REACTION[1] - _REACTION[0]) * competence) / STEP)
        self._reversing, self._steering = 0, 0.0
        self._eased = across = navigator.offset - navigator.point.divide
        self.plan = Plan(across, across)
        self._room = 0.0  # The metres that it may still close on the leader.

    def adopt(self, plan: Plan) -> None:
        if (plan.offset is None) != (self.plan.offset is None):
            divide = self._navigator.point.divide
            self._eased += -divide if plan.offset is None else divide
        self.plan = plan
        if plan.leader:
            self._room = plan.leader.room

    def drift(self, time: float) -> None:
        time *= self._body.scale.ticks
        self._feel_road()
        navigator, body = self._navigator, self._body
        point = navigator.point
        across = navigator.offset - point.divide
        astray = across - point.highest if across > 0.0 else point.lowest - across
        astray -= body.vehicle.width / 2.0
        self._cornered = astray > 0.0 and self._inside_a_hairpin()
        self._homing = self._sidestep
        if astray > body.vehicle.width and not (self.plan.crowded or self.launching):
            far = min(astray, abs(across - self.plan.lane)) - body.vehicle.width
            self._homing += sqrt(2.0 * _HOMING * body.grip * max(far, 0.0))
        self.launching = self.launching and time < LAUNCH_SECONDS and not self._cornered
        flaw = 1.0 - self.competence
        self.aim_error = flaw * _AIM_ERROR * body.vehicle.width * self._aim.at(time)
        self.boldness = self.competence + flaw * _FORM * self._form.at(time)
        self._throttle = NOVICE.throttle + (1.0 - NOVICE.throttle) * self.boldness
        self.reckless = False
        if self.competence < _SOUND and not self.plan.crowded:
            if (spell := trunc(time / _BLUNDER_SECONDS)) != self._spell:
                self._spell, self._luck = spell, draw(*self._key, spell)
            self.reckless = self._luck < _BLUNDERS * (1.0 - self.competence / _SOUND)

    def _feel_road(self) -> None:
        """Suit its brakes and its steering to the surface. It counts on no hill to go on rising."""
        body, ahead = self._body, self._navigator.point.grip
        grip = body.grip if body.grip < ahead else ahead
        level = grip if grip < body.vehicle.braking else body.vehicle.braking
        downhill = body.pull * grip / body.grip if body.pull < 0.0 else 0.0
        self.brakes = _FOLLOWING_BRAKES * (level + downhill)
        self._caution = grip / ahead  # Under 1 on ground that is worse than the road.
        if grip != self._grip:
            self._grip, nimble = grip, sqrt(grip / USUAL_GRIP)
            self._sidestep = _SIDESTEP * body.scale.speed * nimble
            self._lane_seconds = _LANE_SECONDS * body.scale.seconds / nimble

    def _inside_a_hairpin(self) -> bool:
        """Whether the side on which it has no room is the inside of one, as from the grid."""
        navigator, bend = self._navigator, self._navigator.point.bend
        tightest = _TOO_FAR_IN * (1.0 - abs(bend) / self._body.lock)
        return navigator.way.curved and bend * navigator.offset > tightest

    def back_up(self) -> None:
        self._reversing = round(_REVERSE_SECONDS / STEP)

    def restart(self) -> None:
        """Forget the traffic, after a reset."""
        self._eased = across = self._navigator.offset - self._navigator.point.divide
        self.plan, self._reversing = Plan(across, across, None, self.plan.crowded), 0

    def controls(self) -> tuple[float, float, float]:
        """Throttle, brake and steering for this tick, and for the next if it is then `steady`."""
        if self._hold:
            self._hold -= 1
            return 0.0, 1.0, 0.0
        body, navigator, plan = self._body, self._navigator, self.plan
        vehicle, speed, offset = body.vehicle, body.speed, navigator.offset
        grip, square = body.grip, speed * speed + 1e-6

        # Steer by the lane's own curvature, and correct towards a point ahead in it.
        way = navigator.way
        points, spacing, last = way.points, way.spacing, way.last_step
        seconds = body.tick if self.steady else body.tick * 0.5  # To the middle of the move.
        place = (navigator.distance + speed * seconds) / spacing
        place = 0.0 if place < 0.0 else last if place > last else place
        row = trunc(place)
        here, there, share = points[row], points[row + 1], place - row
        curvature = here.curvature
        curvature += (there.curvature - curvature) * share
        stretch = 1.0 - curvature * offset
        curvature /= stretch if stretch > 0.4 else 0.4
        reach = speed * self._lane_seconds
        if reach < vehicle.wheelbase:
            reach = vehicle.wheelbase
        if plan.offset is None:
            curvature += here.bow + (there.bow - here.bow) * share
            veer = here.veer + (there.veer - here.veer) * share
            across = offset - here.divide - veer * (navigator.distance - row * spacing)
            goal = plan.lane
        else:
            veer, across, goal = 0.0, offset, plan.offset
        eased = self._eased + (goal - self._eased) * _EASING
        aim, sidestep = (eased - across) / reach, self._homing
        steepest = sidestep / speed if speed * 0.7 > sidestep else 0.7
        aim = steepest if aim > steepest else -steepest if aim < -steepest else aim
        error = aim + veer - navigator.sin
        if navigator.cos < 0.0:
            error = -2.0 if navigator.sin > 0.0 else 2.0
        correction = error * 3.5 / reach
        most = 0.4 * (grip if body.left == body.right else _in_hand(body, curvature * square))
        most /= square
        curvature += most if correction > most else -most if correction < -most else correction
        steering = -curvature / body.lock
        steering = 1.0 if steering > 1.0 else -1.0 if steering < -1.0 else steering
        turn = abs(steering - self._steering)
        if turn > _HANDS:
            steering = self._steering + (_HANDS if steering > self._steering else -_HANDS)
        self._steering = steering
        self.steady = steady = (
            turn < _HANDS
            and turn * body.lock * square < _STEADY * grip
            and speed < here.planted
            and body.footing.on_road
            and not (plan.delicate or self.reckless or body.airborne or self._reversing)
        )
        self._eased = eased + (goal - eased) * _EASING if steady else eased
        if body.airborne:  # The wheels are turned for the landing, and the pedals can wait.
            return 0.0, 0.0, steering
        if self._reversing:
            self._reversing -= 1
            return (-0.5 if speed > -self._sidestep else 0.0), 0.0, -steering

        if speed > 0.0:
            place += speed * (self._pedal_seconds + body.tick * 0.5 - seconds) / spacing
            place = place if place < last else last
            row = trunc(place)
            here, there, share = points[row], points[row + 1], place - row
        novice, expert = here.novice, here.expert
        novice += (there.novice - novice) * share
        expert += (there.expert - expert) * share
        wanted = (novice + (expert - novice) * self.boldness) * self._caution
        if self.reckless and wanted < square:  # It brakes too late, and goes no faster.
            rash = sqrt(expert) + _OVERSPEED * vehicle.top_speed
            wanted = min(rash * rash, square)
        if plan.offset is None:
            lanes = across * self._lanes
            if lanes > 0.0:
                loss = here.left_loss * lanes if lanes > 1.0 else here.left_loss
            else:
                loss = here.right_loss * -lanes if lanes < -1.0 else here.right_loss
            if plan.rivals:
                loss -= _IN_HAND
        else:
            loss = here.bend * offset  # The inside of a bend is tighter than the line.
        if loss > 0.0:
            wanted *= 1.0 - loss if loss < 0.7 else 0.3
        # It can turn no tighter than its tyres allow, so it slows down to get back to its lane.
        if curvature > 0.0:
            sideways, turning = curvature * square, body.left
        else:
            sideways, turning = -curvature * square, body.right
        if sideways > turning:
            wanted = min(wanted, square * turning / sideways)
        if error > 0.3 or error < -0.3:
            wanted = min(wanted, turning / body.lock)
        elif error * navigator.sin < -_ASKEW:  # It straightens up before it goes any faster.
            wanted = min(wanted, max(square, turning / body.lock))
        if wanted > plan.most:
            wanted = plan.most
        if self._cornered:  # Slowly enough to move over steeply.
            wanted = min(wanted, 9.0 * self._sidestep * self._sidestep)
        if (leader := plan.leader) is not None:
            ahead = leader.body.speed - leader.askew
            ahead = 0.0 if ahead < 0.0 else ahead
            safe = ahead * ahead + 2.0 * self.brakes * (self._room - speed * self.headway)
            self._room += (ahead - speed) * (2.0 * body.tick if steady else body.tick)
            if safe < wanted:
                creep = leader.creep * leader.creep
                wanted = safe if safe > creep else creep
        if wanted < plan.least:
            wanted = plan.least

        change = (sqrt(wanted) - speed) / self._pedal_seconds
        used = sideways / turning
        spare = sqrt(1.0 - used * used) if used < 1.0 else 0.0  # As a share of the grip.
        pull = body.pull
        if change >= 0.0:
            if body.boost:
                change /= 1.0 + BOOST_PUSH * body.boost
            spare *= grip - pull
            force = (change if change < spare else spare) + pull
        else:
            spare = (spare if spare > 0.45 else 0.45) * (grip + pull)
            force = pull + (change if change > -spare else -spare)
        if force >= 0.0:
            throttle, most = force / vehicle.acceleration, self._throttle
            if pull > 0.0:  # It is timid only with what the hill leaves.
                most += (1.0 - most) * pull / vehicle.acceleration
            return (throttle if throttle < most else most), 0.0, steering
        brake = -force / vehicle.braking
        return 0.0, (brake if brake < 1.0 else 1.0), steering


def _in_hand(body: Body, turn: float) -> float:
    """The m/s² that a driver on a bank counts on to correct its course, in a turn to the left.

    A swerve down the bank is easy, but it has to be caught against the bank. In a bend that the
    bank suits, steering less catches it.
    """
    if body.left > body.right:
        least, most = body.right, body.left
    else:
        least, most, turn = body.left, body.right, -turn
    if turn > 0.0:
        least += turn
    return least if least < most else most
