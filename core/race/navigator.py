"""Where a car is on its way, and the junctions that it has passed."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from math import trunc

from .vehicle import Body
from .ways import Roadmap, Way

NOTICE = 2.0  # Seconds before a fork by which a car has always chosen.
_MOST_CHOICES = 8  # At one look. A car far from its way can seem to be beyond every fork.
REACTION = 0.8  # Seconds before it must act on the choice.


@dataclass(slots=True)
class Passage:
    """A car at a fork or a merge. Nodes are indices."""

    time: float
    node: int
    following: int


class Navigator:
    """Follows one body along a way, and changes ways as it chooses at forks."""

    __slots__ = (
        *("_body", "_logged", "_roadmap", "cos", "distance", "offset", "passages", "point"),
        *("sin", "way"),
    )

    def __init__(self, roadmap: Roadmap, body: Body, sector: int) -> None:
        self._roadmap, self._body = roadmap, body
        self.passages: list[Passage] = []
        self.offset = 0.0
        self.sin, self.cos = 0.0, 1.0
        """Of the angle from the way's direction to the car's."""
        self.way, row = roadmap.way_through(*roadmap.links[sector])
        self.distance = self.way.gates[row]
        self.point = self.way.points[0]
        self._enter(self.way, row)
        self._logged = self.distance

    def follow(self) -> None:
        """Catch up with the body, once a tick."""
        body, way = self._body, self.way
        near = self.distance + body.speed * self.cos * body.tick
        # Nearly always the first try of `Way.project` is right, so that is written out.
        spacing = way.spacing
        row = trunc(near / spacing + 0.5)
        ahead = spacing
        if row >= 0 and row <= way.last:
            point = way.points[row]
            dx, dy, curvature = point.dx, point.dy, point.curvature
            from_x, from_y = body.x - point.x, body.y - point.y
            offset = from_y * dx - from_x * dy
            if (stretch := 1.0 - curvature * offset) > 0.4:
                ahead = (from_x * dx + from_y * dy) / stretch
        if ahead < spacing and ahead > -spacing:
            turn = curvature * ahead
            self.distance, self.offset = row * spacing + ahead, offset - turn * ahead * 0.5
            self.point, dx, dy = point, dx - dy * turn, dy + dx * turn
        else:
            self.distance, self.offset, dx, dy, self.point = way.project(body.x, body.y, near)
        self.sin, self.cos = dx * body.dy - dy * body.dx, dx * body.dx + dy * body.dy

    def row_of(self, sector: int) -> int | None:
        """Where in the way the sector is: the nearest time, and short of the open choice."""
        way = self.way
        rows = way.links.get(self._roadmap.links[sector], ())
        settled = [row for row in rows if way.decision is None or row < way.decision]
        return min(settled, key=lambda row: abs(way.gates[row] - self.distance), default=None)

    def keep_to(self, sector: int) -> None:
        """Go where the tracker says, for a human, who tells nobody which way it will go."""
        way, row = self.way, self.row_of(sector)
        slack = 2.0 * self._roadmap.vehicle.length
        if row is None or not way.gates[row] - slack < self.distance < way.gates[row + 1] + slack:
            self.move_to(sector)

    def move_to(self, sector: int) -> list[int]:
        """Find the body in that sector. The result is the forks whose choices it has lost."""
        row = self.row_of(sector)
        if row is not None:
            self._enter(self.way, row)
            return []
        old = self.way
        lost = [
            old.nodes[row]
            for row in old.junctions
            if old.gates[row] > self._logged and (old.decision is None or row < old.decision)
        ]
        way, row = self._roadmap.way_through(*self._roadmap.links[sector])
        self._enter(way, row)
        self._logged = self.distance
        # The car has taken the other side of the fork that it passed last.
        behind = [each for each in way.junctions if each <= row]
        if behind and self.passages and self.passages[-1].node == way.nodes[behind[-1]]:
            self.passages[-1].following = way.nodes[behind[-1] + 1]
        return [node for node in lost if node in self._roadmap.forks]

    def look_ahead(self, takes_branch: Callable[[int, int], bool], car: int) -> None:
        """Choose at each fork as late as leaves time to brake, and to move over, for either way."""
        roadmap, speed, way = self._roadmap, self._body.speed, self.way
        if way.decision is None:
            return
        braking = speed * speed / (2.0 * roadmap.gentle_braking)
        second, near = speed * self._body.scale.seconds, 5.0 * roadmap.vehicle.length
        beyond = way.gates[way.decision] - self.distance - near
        if beyond > braking and beyond > second * NOTICE:
            return
        sight = min(braking + near, roadmap.sight)
        notice = min(second * NOTICE + near, roadmap.sight)
        topology = roadmap.geometry.topology
        for _ in range(_MOST_CHOICES):
            old = self.way
            if (row := old.decision) is None:
                break
            ahead = old.gates[row] - self.distance
            if ahead > max(sight, notice):
                break
            node = old.nodes[row]
            if ahead > notice and ahead > roadmap.parting(node) + second * REACTION:
                break
            links = (
                topology.alternate
                if node in roadmap.forks and takes_branch(car, node)
                else topology.next
            )
            self.way, first = roadmap.way_after(old, links[node], self.distance)
            # The two ways round the corners at their ends differently, so the shift is taken here.
            here = max(old.link_at(self.distance), first)
            shift = self.way.gates[here - first] - old.gates[here]
            unlogged = [each for each in old.junctions if old.gates[each] > self._logged]
            self._logged += shift
            if unlogged and unlogged[0] >= first:
                self._logged = min(self._logged, self.way.gates[unlogged[0] - first] - 1e-9)
            self._locate(self.distance + shift)

    def seconds_to_choice(self) -> float:
        """About how long the car will take to the fork of its open choice."""
        assert self.way.decision is not None
        there, speed = self.way.gates[self.way.decision], max(self._body.speed, 0.0)
        ahead, point = max(there - self.distance, 0.0), self.way.point_at(there)
        reachable = speed * speed + 2.0 * self._body.vehicle.acceleration * ahead
        return 2.0 * ahead / max(speed + math.sqrt(min(point.expert, reachable)), 1e-6)

    def note_passages(self, time: float) -> None:
        way, distance = self.way, self.distance
        if distance <= self._logged:
            return
        gates = way.junction_gates
        for row in way.junctions[bisect_right(gates, self._logged) : bisect_right(gates, distance)]:
            ago = (distance - way.gates[row]) / max(self._body.speed, self._body.scale.speed)
            self.passages.append(Passage(time - ago, way.nodes[row], way.nodes[row + 1]))
        self._logged = distance

    def _enter(self, way: Way, row: int) -> None:
        self.way = way
        self._locate(way.find(self._body.x, self._body.y, row))

    def _locate(self, near: float) -> None:
        self.distance = near - self._body.speed * self.cos * self._body.tick
        self.follow()
