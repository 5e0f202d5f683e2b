"""All of a track's paths, joined so that any series of choices is one line that a car can drive.

Each route has a path. A branch's leaves another path where its fork must be decided, and joins one
where the two agree again. By then a car may have passed the point where the next fork is decided.
That fork gets a *link*: a path from the one branch to the other, with no turnoffs of its own.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ...race.navigator import NOTICE, REACTION
from ...race.ways import Roadmap
from ...track.geometry import TrackGeometry
from .lines import Line, Overlap, beyond
from .path import End, Path, Spot, Turnoff, cut, end_of

_NEAR = 5.0  # Car lengths before a fork by which even a standing car has chosen.
_SHORTEST = 2.0  # Car lengths that a path goes on for, after the last place where it is needed.
_EARLIEST = 0.9  # The share of a lap by which a fork can be decided ahead.


@dataclass(eq=False)
class _Leg:
    """What is to become a path. Gates are counted in its line, and distances along that."""

    route: int
    line: Line
    fork: int
    merge: int
    start: float = 0.0
    end: float = 0.0
    floor: float = -math.inf
    """It has no turnoff before this, because links join it up to here."""
    leaves: "tuple[_Leg, Overlap] | None" = None
    joins: "tuple[_Leg, Overlap] | None" = None
    branches: "list[_Leg]" = field(default_factory=list)
    """Those that fork from its route, in driving order."""
    links: "dict[int, _Leg]" = field(default_factory=dict)
    """By the gate of their fork."""


class Network:
    def __init__(self, geometry: TrackGeometry) -> None:
        self._roadmap, self._topology = Roadmap(geometry, cars=0), geometry.topology
        self._shortest = _SHORTEST * geometry.track.vehicle.length
        self._legs = [self._main()]
        self._add_branches()
        self._branch_at = {leg.line.gates[leg.fork]: leg for leg in self._legs[1:]}
        self._make_room()
        self.paths: list[Path] = []
        """One for each route, and then the links."""
        while not self._lay_all():
            pass
        _brake_for_each_other(self.paths)

    def entries(self) -> list[int]:
        """For each sector of a route, the point of that route's path at its entry."""
        found = []
        for leg, path in zip(self._legs, self.paths, strict=False):
            marks = leg.line.marks[leg.fork : leg.merge]
            found += [min(max(round(path.index(each)), 0), len(path) - 1) for each in marks]
        return found

    def _main(self) -> _Leg:
        topology = self._topology
        leg = self._leg(0, [], topology.main + topology.main[: topology.closed])
        leg.start = leg.line.marks[leg.fork]
        leg.end = leg.line.marks[leg.merge] if topology.closed else leg.line.length
        return leg

    def _leg(self, route: int, before: list[int], own: list[int]) -> _Leg:
        before = before or beyond(self._roadmap, own[0], self._topology.prev)[::-1]
        after = beyond(self._roadmap, own[-1], self._topology.next)
        line = Line(self._roadmap, before + own + after)
        return _Leg(route, line, len(before), len(before) + len(own) - 1)

    def _add_branches(self) -> None:
        main = self._legs[0]
        homes = {gate: (main, main.fork + i) for i, gate in enumerate(self._topology.main)}
        for route, gates in enumerate(self._topology.branches, 1):
            leg = self._leg(route, [], gates)
            line, (parent, fork), (joined, merge) = leg.line, homes[gates[0]], homes[gates[-1]]
            leg.leaves = parent, Overlap(line, leg.fork, parent.line, fork)
            leg.joins = joined, Overlap(line, leg.merge, joined.line, merge)
            leg.start = self._decision(leg, leg.leaves[1], math.inf)
            merged = line.marks[leg.merge]
            last = min(merged + self._roadmap.sight, line.length - self._shortest)
            leg.end = leg.joins[1].joining(merged, max(last, merged)) + self._shortest
            parent.branches.append(leg)
            homes |= {gate: (leg, leg.fork + i) for i, gate in enumerate(gates[1:-1], 1)}
            self._legs.append(leg)

    def _decision(self, leg: _Leg, overlap: Overlap, latest: float) -> float:
        """As in a race, it is as late as leaves time to brake, and to move over, for either way."""
        line, roadmap = leg.line, self._roadmap
        fork = line.marks[leg.fork]
        first = max(fork - roadmap.sight, 0.0)
        parting = overlap.parting(first, max(min(fork, latest), first))
        seconds = np.sqrt(line.at(line.squares[1], (parting, fork))) * roadmap.scale.seconds
        notice = NOTICE * seconds[1] + _NEAR * roadmap.vehicle.length
        return float(max(min(parting - REACTION * seconds[0], fork - notice), first))

    def _make_room(self) -> None:
        """Lengthen each branch's path for those that leave it or join it."""
        for leg in self._legs[:0:-1]:
            assert leg.leaves
            assert leg.joins
            (parent, leaving), (joined, joining) = leg.leaves, leg.joins
            if parent.route:
                parent.start = min(parent.start, float(leaving.onto(leg.start)) - self._shortest)
            if self._runs_out(leg):
                leg.end = leg.line.length
            elif joined.route:
                joined.end = max(joined.end, float(joining.onto(leg.end)) + self._shortest)

    def _runs_out(self, leg: _Leg) -> bool:
        """Whether it reaches a sprint's finish, and so joins no other path."""
        return leg.line.stops and leg.end >= leg.line.marks[len(leg.line.gates) - 1]

    def _lay_all(self) -> bool:
        """False if it has to be done again, because a link joins a path after a turnoff."""
        self.paths, legs = [], list(self._legs)
        self._starts: dict[_Leg, int] = {}
        """The point of the path before it. On a circuit's main path it may be negative."""
        self._choices: dict[_Leg, list[_Leg]] = {}
        """The legs that turn off it, in driving order."""
        for leg in self._legs:
            self.paths.append(path := self._lay(leg))
            links = [self._link(leg, gate) for gate in self._missed(leg, path)]
            self._choices[leg] = leg.branches + links
            numbers = [each.route for each in leg.branches]
            numbers += range(len(legs), len(legs) + len(links))
            path.turnoffs = self._turnoffs(leg, path, numbers)
            legs += links
        links, settled = legs[len(self._legs) :], True
        for link in links:
            assert link.joins
            joined, overlap = link.joins
            floor = float(overlap.onto(link.end))
            if floor > joined.floor:
                joined.floor, path = floor, self.paths[joined.route]
                settled &= all(each.at > path.index(floor) + 1 for each in path.turnoffs)
        if settled:
            self.paths += map(self._lay, links)
        return settled

    def _lay(self, leg: _Leg) -> Path:
        line, then = leg.line, None
        first, last = end_of(line, leg.start), end_of(line, leg.end)
        if leg.leaves:
            first = self._end_on(*leg.leaves, self._starts[leg])
        if leg.joins and not (self._runs_out(leg) and leg.route != leg.joins[0].route):
            point = self._landing(leg)
            last = self._end_on(*leg.joins, point)
            then = Spot(leg.joins[0].route, point % len(self.paths[leg.joins[0].route]))
        elif self._topology.closed:
            last, then = first._replace(distance=leg.end), Spot(0, 0)
        path = cut(line, leg.route, first, last)
        path.then = then
        return path

    def _end_on(self, other: _Leg, overlap: Overlap, point: int) -> End:
        path = self.paths[other.route]
        place = path.points[point % len(path), :2]
        direction = other.line.at(other.line.directions, path.distance(point % len(path)))
        return End(overlap.back(place, path.distance(point)), place, direction)

    def _laps(self, leg: _Leg) -> bool:
        return self._topology.closed and not leg.route

    def _landing(self, leg: _Leg) -> int:
        """The point of the path that it joins. On a circuit's main path it may be past the last."""
        assert leg.joins
        joined, overlap = leg.joins
        path = self.paths[joined.route]
        point = max(math.ceil(path.index(float(overlap.onto(leg.end)))), 0)
        # A car that arrives on a turnoff would leave it in doubt whether it had passed that.
        turnoffs = {each.at for each in path.turnoffs}
        point = next(
            (x for x in range(point, point + len(path)) if x % len(path) not in turnoffs), point
        )
        return point if self._laps(joined) else min(point, len(path) - 1)

    def _missed(self, leg: _Leg, path: Path) -> list[int]:
        """The gates of the forks after its merge that the path which it joins decides too soon."""
        if not leg.joins:
            return []
        if not path.then:
            gates = enumerate(leg.line.gates[leg.merge :], leg.merge)
            return [i for i, gate in gates if gate in self._roadmap.forks]
        (joined, overlap), landing = leg.joins, self._landing(leg)
        points, gates_in_lap = len(self.paths[joined.route]), len(self._topology.main)
        missed = []
        for lap in range(landing // points + 2 if self._laps(joined) else 1):
            for each in self._choices[joined]:
                after = _gate_left(each) + lap * gates_in_lap - overlap.others_gate
                if after >= 0 and self._starts[each] + lap * points < landing:
                    missed.append(leg.merge + after)
        return missed

    def _link(self, leg: _Leg, gate: int) -> _Leg:
        if gate not in leg.links:
            before = leg.line.gates[: gate + 1]
            while len(before) <= gate:
                before.append(self._topology.next[before[-1]])
            fork = before.pop()
            branch = self._branch_at[fork]
            link = self._leg(branch.route, before, self._topology.branches[branch.route - 1])
            line = link.line
            link.leaves = leg, Overlap(line, leg.merge, leg.line, leg.merge)
            link.joins = branch, Overlap(line, gate, branch.line, branch.fork)
            link.start = min(self._decision(link, link.leaves[1], leg.end), leg.end)
            # It has to end well before the branch's own next choice.
            choice = _gate_left(branch.branches[0]) if branch.branches else branch.merge
            last = (line.marks[gate] + line.marks[gate + choice - branch.fork]) / 2.0
            joined = link.joins[1].joining(line.marks[leg.merge], last)
            link.end = min(max(joined + self._shortest, link.start + line.fade(link.start)), last)
            leg.links[gate] = link
        return leg.links[gate]

    def _turnoffs(self, leg: _Leg, path: Path, numbers: list[int]) -> tuple[Turnoff, ...]:
        """Forks are decided in driving order, each at a point of its own if there are enough."""
        choices, count, marks = self._choices[leg], len(path), leg.line.marks
        forks, points = [], []
        for each in choices:
            assert each.leaves
            forks.append(math.ceil(path.index(marks[min(_gate_left(each), len(marks) - 1)])) - 1)
            points.append(math.floor(path.index(float(each.leaves[1].onto(each.start)))))
        latest = count
        if self._laps(leg) and choices:
            earliest = math.floor(_EARLIEST * count)
            points = [max(a, b - earliest) for a, b in zip(points, forks, strict=True)]
            latest += min(point - i for i, point in enumerate(points))
        for i in reversed(range(len(points))):
            latest = points[i] = min(points[i], latest - 1)
        if not self._laps(leg):
            least = math.ceil(max(path.index(leg.floor), 0.0)) + 1 if leg.route else 0
            points = [min(max(x, least + i), count - 1) for i, x in enumerate(points)]
            forks = [min(max(a, b), count - 1) for a, b in zip(forks, points, strict=True)]
        self._starts |= zip(choices, points, strict=True)
        turnoffs = (
            Turnoff(each.route - 1, at % count, until % count, number)
            for each, at, until, number in zip(choices, points, forks, numbers, strict=True)
        )
        return tuple(sorted(turnoffs, key=lambda each: each.at))


def _gate_left(leg: _Leg) -> int:
    """Where its fork comes in the gates of the line that it leaves."""
    assert leg.leaves
    overlap = leg.leaves[1]
    return overlap.others_gate + leg.fork - overlap.gate


def _brake_for_each_other(paths: list[Path]) -> None:
    """Lower speeds until a car can brake for whatever it chooses, wherever it changes paths."""
    lowered = True
    while lowered:
        lowered = False
        for path in paths[::-1]:
            changes = [(each.at, Spot(each.path, 0)) for each in path.turnoffs]
            before = path.speeds.copy()
            for point, onto in [*changes, (-1, path.then)] if path.then else changes:
                allowed = paths[onto.path].speeds[:, onto.point]
                path.speeds[:, point] = np.minimum(path.speeds[:, point], allowed)
            if (path.speeds < before - 1e-6).any():
                path.brake()
                lowered = True
