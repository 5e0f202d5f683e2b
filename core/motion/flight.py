"""Where a car leaves the ground, and how fast it may be going when it does.

In the air it can neither steer nor brake. So it takes a crest no faster than lands it near its
path, at a speed that it can have there.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..level import Vehicle
from ..scale import GRAVITY
from .rules import travel

_DRIFT = 0.4  # In car widths: how far beside its path a car may land.
_OVERSPEED = 1.01  # By how much it may be too fast there.
_SPARE = 1.06  # Times the least speed that clears a gap. Running wide is better than falling in.
_HALVINGS = 9


class Flight(NamedTuple):
    """Its ends are places of the path. On a closed one they may lie in the next lap."""

    start: int
    end: int
    speed: float
    grade: float
    """At which it leaves."""


class Jump(NamedTuple):
    lip: int
    """The last place on the road."""
    landing: int
    """The first beyond the gap."""
    speed: float
    needed: float
    """The least speed that clears the gap, which may be infinite."""
    aside: float
    """How far the path has turned away by the gap's end, in metres."""


class Relief:
    """A path seen from the side. Its places are evenly spaced."""

    def __init__(
        self,
        vehicle: Vehicle,
        spacing: float,
        heights: Floats,
        curvatures: Floats,
        tilts: Floats,
        gaps: Bools,
        closed: bool,
    ) -> None:
        """`gaps` marks the places that have no road."""
        self._spacing, self._closed, self._count = spacing, closed, len(heights) - closed
        self._travel, self._drift = travel(vehicle), _DRIFT * vehicle.width
        heights, self._gaps = self._laps(heights), self._laps(gaps) > 0.0
        rises = np.diff(heights) / spacing
        rises = np.concatenate([[rises[self._count - 1 if closed else 0]], rises])
        # A bank presses a turning car onto the road by this times its speed².
        presses = np.maximum(self._laps(curvatures * tilts), 0.0) * ~self._gaps
        self._falls = (np.append(-np.diff(rises) / spacing, 0.0) - presses)[: self._count]
        """1/m: how sharply the road curves down."""
        self._presses: list[float] = (presses * spacing * spacing).tolist()
        # A lip lies somewhere in the step after the last place on the road.
        self._lips = (np.append(self._gaps[1:], False) & ~self._gaps)[: self._count]
        self._heights: list[float] = heights.tolist()
        self._grades: list[float] = rises.tolist()
        self._curvatures: list[float] = self._laps(curvatures).tolist()
        self._void: list[bool] = self._gaps.tolist()

    def _laps(self, values: Floats | Bools) -> Floats:
        own = values.astype(np.float64)
        return np.tile(own[:-1], 2) if self._closed else own

    def flights(self, speeds: Floats, nerve: float) -> list[Flight]:
        """Those of a car that means to drive at these speeds, each slowed as much as it must be.

        With a `nerve` under 1, it plans as if it were that much lighter.
        """
        gravity = GRAVITY * nerve
        count, planned = self._count, self._laps(speeds).tolist()
        light = self._falls * speeds[:count] * speeds[:count] > gravity
        found: list[Flight] = []
        landed = 0
        for start in np.flatnonzero((light | self._lips) & ~self._gaps[:count]).tolist():
            if start < landed:
                continue
            speed = planned[start]
            landed, flies, safe = self._fly(start, speed, planned, gravity)
            if not flies:
                continue
            if not safe:
                speed = min(self._safest(start, speed, planned, gravity), speed)
                landed, flies, _ = self._fly(start, speed, planned, gravity)
            found.append(Flight(start, landed if flies else start, speed, self._grades[start]))
        return found

    def lifts(self, flights: list[Flight]) -> Floats:
        """How far the wheels are off the road at each place. Over a gap it is never quite 0."""
        lifts = np.zeros(self._count)
        for start, end, speed, grade in flights:
            flown = np.arange(end - start) * self._spacing
            arc = self._heights[start] + flown * (grade - GRAVITY * flown / (2.0 * speed * speed))
            above = arc - self._heights[start:end] - self._travel
            lifts[np.arange(start, end) % self._count] = np.maximum(
                above, 1e-9 * self._gaps[start:end]
            )
        return np.append(lifts, lifts[: self._closed])

    def jumps(self, speeds: Floats) -> list[Jump]:
        found = []
        for lip in np.flatnonzero(self._lips).tolist():
            end = self._landing(lip)
            angles = np.cumsum(self._curvatures[lip:end]) * self._spacing
            aside = abs(float(angles.sum())) * self._spacing
            found.append(Jump(lip, end, float(speeds[lip]), self._least(lip), aside))
        return found

    def _landing(self, lip: int) -> int:
        end = lip + 1
        while end < len(self._void) - 1 and self._void[end]:
            end += 1
        return end

    def _least(self, lip: int) -> float:
        end = self._landing(lip)
        length = (end - lip) * self._spacing
        drop = self._heights[lip] + self._grades[lip] * length - self._heights[end] + self._travel
        return length * float(np.sqrt(GRAVITY / (2.0 * drop))) if drop > 0.0 else np.inf

    def _safest(self, start: int, speed: float, planned: list[float], gravity: float) -> float:
        slow, fast = 0.0, speed
        for _ in range(_HALVINGS):
            middle = (slow + fast) / 2.0
            slow, fast = (
                (middle, fast) if self._fly(start, middle, planned, gravity)[2] else (slow, middle)
            )
        reach = self._fly(start, speed, planned, gravity)[0]
        lips = [each for each in range(start, reach) if self._lips[each % self._count]]
        if lips:
            return max(slow, _SPARE * self._least(lips[0]))
        return slow or fast

    def _fly(
        self, start: int, speed: float, planned: list[float], gravity: float
    ) -> tuple[int, bool, bool]:
        """Where it comes down, whether it was in the air, and whether it lands well."""
        heights, spacing, void = self._heights, self._spacing, self._void
        sinking = gravity * spacing * spacing / max(speed * speed, 1e-12)
        height, rise = heights[start], self._grades[start] * spacing + sinking / 2.0
        place, flies, angle, aside = start, False, 0.0, 0.0
        for place in range(start + 1, min(len(heights), start + self._count)):
            rise -= sinking + self._presses[place]
            height += rise
            above = height - heights[place]
            if void[place] or above > self._travel:
                flies = True
                angle += self._curvatures[place] * spacing
                aside += angle * spacing
            elif above <= 0.0 or flies:
                break
        # It needs some road to turn back in, too.
        astray = abs(aside) + abs(angle) * speed * speed * abs(angle) / GRAVITY > self._drift
        return place, flies, not flies or (not astray and speed <= _OVERSPEED * planned[place])
