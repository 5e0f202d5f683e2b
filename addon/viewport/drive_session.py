"""A race against the clock on the wall, with one car under the keyboard."""

import math
from dataclasses import dataclass

from ...core.level import Vec3
from ...core.motion.gravity import limits
from ...core.motion.rules import tightest_curvature
from ...core.race.ground import footing_on
from ...core.race.simulation import CarState, Controls, Race
from ...core.race.town import between
from ...core.scale import scale_of
from ...core.traffic.simulation import CarPoses

KEYS = {
    **dict.fromkeys(("UP_ARROW", "W"), "ahead"),
    **dict.fromkeys(("DOWN_ARROW", "S"), "back"),
    **dict.fromkeys(("LEFT_ARROW", "A"), "left"),
    **dict.fromkeys(("RIGHT_ARROW", "D"), "right"),
}

_COUNTDOWN = 3.0  # Seconds, as are the rest.
_LONGEST_WAIT = 0.25  # After a longer pause the race slows down, so that it does not run away.
_TO_FULL_LOCK = 0.3
_TO_CENTRE = 0.1
_NOTICE = 2.0
_NOTICES = {"cut": "You cut the track", "fall": "You fell"}
_CRAWL = 0.5  # m/s, below which the brake key reverses.
_BITE = 1.2  # Full lock asks this much of the grip, so that a turn wins over the throttle.


@dataclass(frozen=True)
class Glimpse:
    """A car between two steps. Angles are radians."""

    position: Vec3
    heading: float
    pitch: float
    roll: float

    @property
    def rotation(self) -> Vec3:
        """As Euler angles, for an object that faces +X."""
        return -self.roll, -self.pitch, self.heading


class Drive:
    def __init__(self, race: Race) -> None:
        self.race, self.player = race, race.settings.player
        self.vehicle = race.geometry.track.vehicle
        self.clock = -_COUNTDOWN
        self.held: set[str] = set()
        """The keys of `KEYS` that are down."""
        self.states = self._before = self._read_states()
        self._town = [race.traffic_poses()] * 2 if race.traffic else []
        self._wheel = 0.0
        self._notice = ("Go!", 0.0)

    @property
    def state(self) -> CarState:
        return self.states[self.player]

    @property
    def over(self) -> bool:
        """True a moment after the player's finish, or when no car gets anywhere any more."""
        if self.state.finished:
            return self.clock > math.fsum(self.state.lap_times) + _NOTICE
        return self.race.done

    def advance(self, seconds: float) -> None:
        self.clock += min(seconds, _LONGEST_WAIT)
        while self.race.time < self.clock:
            events = self.race.step(self._controls())
            self._before, self.states = self.states, self._read_states()
            if self._town:
                self._town = [self._town[1], self.race.traffic_poses()]
            for event in events:
                if event.kind == "reset":
                    self._before[event.car] = self.states[event.car]
                if event.car == self.player and event.kind in _NOTICES:
                    self._notice = _NOTICES[event.kind], self.clock

    def glimpse(self, car: int) -> Glimpse:
        """Where the car is at `clock`, which is within the last step."""
        before, after, back = self._before[car], self.states[car], self._share_back()
        x, y, z = (b + (a - b) * back for a, b in zip(before.position, after.position, strict=True))
        heading = after.heading + math.remainder(before.heading - after.heading, 360.0) * back
        pitch = after.pitch + (before.pitch - after.pitch) * back
        roll = after.roll + (before.roll - after.roll) * back
        return Glimpse((x, y, z), math.radians(heading), math.radians(pitch), math.radians(roll))

    def town(self) -> CarPoses:
        """The same for the traffic, in a race that has it."""
        return between(self._town[0], self._town[1], 1.0 - self._share_back())

    def banner(self) -> str:
        """What to tell the driver, in large letters."""
        state, (notice, since) = self.state, self._notice
        if self.clock < 0.0:
            return str(math.ceil(-self.clock))
        if state.finished:
            return f"Finished {state.place} of {len(self.states)}"
        if self.clock < since + _NOTICE:
            return notice
        return "Wrong way" if state.wrong_way else "Off track" if state.off_track else ""

    def road(self) -> str:
        """What the car is on."""
        state = self.state
        return "Airborne" if state.airborne else (state.surface or "").title()

    def _share_back(self) -> float:
        """How much of the last step lies beyond `clock`."""
        return min((self.race.time - self.clock) / self.race.step_seconds, 1.0)

    def _read_states(self) -> list[CarState]:
        return [self.race.state(car) for car in range(self.race.settings.cars)]

    def _controls(self) -> Controls:
        """Keys are on or off, so the wheel turns gradually, and no further than the tyres bite."""
        wants, speed = {KEYS[key] for key in self.held}, self.state.speed
        aim = ("right" in wants) - ("left" in wants)
        turning_in = aim != 0 and aim * self._wheel >= 0.0
        most = self.race.step_seconds / (_TO_FULL_LOCK if turning_in else _TO_CENTRE)
        self._wheel += min(max(aim - self._wheel, -most), most)
        vehicle = footing_on(self.vehicle, self.state.surface).vehicle
        pitch, roll = math.radians(self.state.pitch), math.radians(self.state.roll)
        left, right, _ = limits(vehicle, math.tan(pitch), math.tan(roll) / math.cos(pitch))
        grip = right if self._wheel > 0.0 else left
        demand = tightest_curvature(vehicle) * speed * speed / (_BITE * grip)
        steering = self._wheel / max(demand, 1.0)
        pedal = -1 if "back" in wants else int("ahead" in wants)
        if pedal * speed < -_CRAWL * scale_of(vehicle.length).speed:
            return Controls(brake=1.0, steering=steering)
        return Controls(throttle=pedal, steering=steering)
