"""A car's height: on its suspension, in the air, and over the gap of a jump."""

from collections.abc import Iterator

from ..motion.rules import travel
from ..scale import GRAVITY
from ..track.quads import Quad
from ..track.routes import NONE
from .ground import Ground
from .vehicle import Body

_SETTLING = 0.8  # What is left after a tick of a step in the road's height, as between two routes.
_SETTLED = 1e-3  # The share of its suspension's travel, at which such a step is gone.
_NOD = 1.2  # By how much the nose's slope can change in a second in the air.
_STEEPEST = 1.0  # Of the nose, in the air.
_PROBE = 1e-3  # In car lengths: how far before a lip its grade is measured.


class Flight:
    """Heights decide only when a car is in the air, so their last digits move no car."""

    __slots__ = (
        *("_body", "_crashed", "_ground", "_height", "_over_gap", "_slack", "_step"),
        *("_travel", "fallen", "gap", "nose"),
    )

    def __init__(self, body: Body, ground: Ground) -> None:
        self._body, self._ground, self._travel = body, ground, travel(body.vehicle)
        self.restart()

    def restart(self) -> None:
        """For a body that has been stood on the road."""
        body = self._body
        body.airborne, body.climb = False, 0.0
        self._height = body.z
        """Of the road, at the last tick."""
        self.gap = 0
        """The sector in or beside which it last had nothing under it."""
        self._slack = 0.0
        """How far its suspension reaches down."""
        self._step = 0.0
        """How far above the road it is shown, just after a ledge."""
        self._over_gap = self._crashed = False
        self.fallen = False
        """Whether it is so far down a gap that only a reset helps."""
        self.nose = 0.0
        """In the air: its rise for each metre ahead."""

    def roll(self, height: float, row: int) -> None:
        """The same as `follow`, on a road that is too even to lift the car."""
        body = self._body
        if self._slack > 0.0 or self._step != 0.0 or body.airborne:
            self.follow(height, row, False)
        else:
            self._height = body.z = height
            body.climb = body.grade * body.speed

    def follow(self, height: float, row: int, ledge: bool) -> None:
        """Go by the road's height under the car, in that sector. A `ledge` throws no car."""
        body = self._body
        tick, rise = body.tick, height - self._height
        self._height = height
        if ledge:
            even = body.grade * body.speed * tick
            self._step, rise = self._step + even - rise, even
        if self._step:
            self._step *= _SETTLING if abs(self._step) > _SETTLED * self._travel else 0.0
            height += self._step
        if body.airborne or body.footing.surface is None:
            self._fly(height, row)
            return
        # The grade is that of a whole wheelbase. A car rises and drops only as far as that and the
        # road under its centre agree, so its wheels straddle a ridge or a rut that is shorter.
        least, most = rise / tick, body.grade * body.speed
        if least > most:
            least, most = most, least
        climb = body.climb - GRAVITY * tick
        slack = self._slack + (climb - most) * tick
        if slack <= 0.0:
            self._slack, body.climb, body.z = 0.0, climb if climb > least else least, height
        elif slack <= self._travel:
            self._slack, body.climb, body.z = slack, climb, height
        else:
            self._take_off(height + slack - self._travel, climb, body.grade)

    def cross_gaps(self, quad: Quad, x: float, y: float) -> None:
        """Leave each lip and meet each far edge on the way from a place in that sector.

        They are judged at the very moment of passing, however far a car moves in a tick.
        """
        body = self._body
        entry, exit_ = quad.ahead(body.x, body.y)
        if entry >= 0.0 > exit_:
            return
        dx, dy = body.x - x, body.y - y
        for share, road, gap, leaving in self._edges(quad, x, y):
            at_x, at_y, ago = x + share * dx, y + share * dy, (1.0 - share) * body.tick
            edge = road.height(road.along(at_x, at_y), at_x, at_y)
            z = body.z - (body.climb + GRAVITY * (ago - body.tick) / 2.0) * ago
            if leaving and not (body.airborne and z > edge):
                probe = _PROBE * body.vehicle.length * (1.0 if body.speed > 0.0 else -1.0)
                at_x, at_y = at_x - probe * body.dx, at_y - probe * body.dy
                grade = (edge - road.height(road.along(at_x, at_y), at_x, at_y)) / probe
                climb = grade * body.speed - GRAVITY * ago / 2.0
                self._take_off(edge + climb * ago, climb + GRAVITY * (body.tick - ago) / 2.0, grade)
            if leaving:
                self._over_gap, self.gap = True, gap.row
            elif self._over_gap and not self._crashed:
                if z < edge - self._travel:
                    self._crash(x, y)
                    return
                self._over_gap = False
                self._step = min(z - edge, 0.0) / _SETTLING

    def _edges(self, quad: Quad, x: float, y: float) -> Iterator[tuple[float, Quad, Quad, bool]]:
        """The share of the move at each, its road, its gap, and whether the car leaves the road."""
        body, quads, gaps = self._body, self._ground.quads, self._ground.gaps
        forward = quad.ahead(body.x, body.y)[1] >= 0.0
        for _ in quads:
            before, now = quad.ahead(x, y)[forward], quad.ahead(body.x, body.y)[forward]
            row = quad.after if forward else quad.before
            if row == NONE or (now >= 0.0) != forward or (before >= 0.0) == forward:
                return
            if gaps[row] != gaps[quad.row]:
                road, gap = (quad, quads[row]) if gaps[row] else (quads[row], quad)
                yield before / (before - now), road, gap, gaps[row]
            quad = quads[row]

    def _take_off(self, z: float, climb: float, nose: float) -> None:
        body = self._body
        body.airborne, body.z, body.climb, self._slack, self.nose = True, z, climb, 0.0, nose

    def _crash(self, x: float, y: float) -> None:
        """Against the side of the gap."""
        body, self._crashed = self._body, True
        body.x, body.y, body.speed, body.climb = x, y, 0.0, min(body.climb, 0.0)

    def _fly(self, height: float, row: int) -> None:
        body = self._body
        if not body.airborne:  # Over the side of the road.
            climb = body.climb - GRAVITY * body.tick
            self._take_off(body.z + climb * body.tick, climb, body.grade)
        if body.footing.surface is None:
            self._over_gap, self.gap = True, row
        elif self._over_gap and not self._crashed:  # In from the side.
            self._over_gap = body.z < height - self._travel
            if self._over_gap:
                self._crash(body.x, body.y)
            else:
                self._step += min(body.z - height, 0.0)
                height = min(body.z, height)

        speed, nod = body.speed, _NOD * body.tick / body.scale.seconds
        path = body.climb / speed if abs(speed) > 1e-9 else -_STEEPEST
        path = min(max(path, -_STEEPEST), _STEEPEST)
        self.nose += min(max(path - self.nose, -nod), nod)
        if self._over_gap:
            self.fallen = body.z < self._ground.floors[self.gap] - body.vehicle.length
        elif body.z <= height:
            body.airborne, body.z = False, height
        else:  # Neither end of it goes into the road.
            room = 2.0 * (body.z - height) / body.vehicle.length
            self.nose = min(max(self.nose, body.grade - room), body.grade + room)
