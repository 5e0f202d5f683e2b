"""Who took each branch, and the time that it gains or loses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..level import BranchMode
from ..track.course import EXPERT, NOVICE, Course
from ..track.geometry import TrackGeometry
from ..track.routes import NONE
from .navigator import Passage
from .racer import Racer

_DECIMALS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class BranchResult:
    """Gains are seconds against the fork's normal way on, and negative for a loss."""

    fork: int
    """A node id, as is `merge`."""
    merge: int
    mode: BranchMode
    visits: int
    """How often a car came to the fork."""
    taken: int
    gain: float | None
    """Between the mean times from the fork to where the two ways meet, each evened out to the
    field's mean competence. None unless cars drove both."""
    ideal_gain: float
    """At the car's limits on a free road, counting the speed lost before and after the branch."""
    name: str = ""
    """The branch's, as the next two are its nodes'."""
    fork_name: str = ""
    merge_name: str = ""


class BranchTimes:
    """What a track's ways take on a free road, which is the same in every race."""

    def __init__(self, geometry: TrackGeometry) -> None:
        self.geometry = geometry
        self._spreads: dict[tuple[int, ...], float] = {}

    @cached_property
    def ideal_gains(self) -> list[float]:
        """One for each branch."""
        return ideal_gains(self.geometry)

    def spread(self, way: tuple[int, ...]) -> float:
        """How much longer competence 0 takes along those gates than competence 1."""
        if way not in self._spreads:
            course = Course(self.geometry, self.geometry.line, way)
            novice, expert = (float(course.times(course.drive(x)[0])[-1]) for x in (NOVICE, EXPERT))
            self._spreads[way] = novice - expert
        return self._spreads[way]


def branches_taken(racer: Racer) -> list[tuple[float, int]]:
    """The time and the fork's id of each."""
    geometry = racer.tracker.geometry
    return [
        (each.time, geometry.track.nodes[each.node].id)
        for each in _passages(racer)
        if each.following == geometry.topology.alternate[each.node] != NONE
    ]


def branch_results(free: BranchTimes, racers: Sequence[Racer]) -> tuple[BranchResult, ...]:
    logs = [(each.competence, _passages(each)) for each in racers]
    paths = zip(free.geometry.topology.branches, free.ideal_gains, strict=True)
    return tuple(_result(free, path, logs, gain) for path, gain in paths)


def ideal_gains(geometry: TrackGeometry) -> list[float]:
    """One for each branch."""
    times = (
        [_ideal(geometry, way) for way in _both_ways(geometry, path)]
        for path in geometry.topology.branches
    )
    return [round(normal - alternate, _DECIMALS) for normal, alternate in times]


def _passages(racer: Racer) -> list[Passage]:
    """Those within the race. A merge on the finish line is passed a moment after it or before."""
    finish = racer.tracker.finish_time
    end = math.inf if finish is None else finish
    start = racer.tracker.geometry.topology.main[0]
    return [
        replace(each, following=NONE) if each.node == start and each.time > end - 1.0 else each
        for each in racer.navigator.passages
        if each.time < end + (each.node == start)
    ]


def _result(
    free: BranchTimes,
    path: list[int],
    logs: list[tuple[float | None, list[Passage]]],
    ideal_gain: float,
) -> BranchResult:
    geometry = free.geometry
    nodes, fork = geometry.track.nodes, path[0]
    normal, alternate = _both_ways(geometry, path)
    common = set(normal)
    meeting = next(node for node in alternate[1:] if node in common)
    # A path that rejoins earlier comes back to the fork, so all of its time is lost.
    returns = meeting == fork and fork in alternate[1:-1]
    times: dict[bool, list[tuple[float | None, float]]] = {False: [], True: []}
    visits = taken = 0
    for competence, log in logs:
        left: Passage | None = None
        for each in log:
            if left and each.node == meeting and (left.following == path[1] or not returns):
                times[left.following == path[1]].append((competence, each.time - left.time))
                left = None
            if each.node == fork and each.following != NONE:
                left = each
                visits += 1
                taken += each.following == path[1]
    gain = None
    if times[True] and (times[False] or returns):
        field = [each for each, _ in logs if each is not None]
        usual, branched = (
            _mean_time(free, way[: way.index(meeting, 1) + 1], runs, field) if runs else 0.0
            for way, runs in ((normal, times[False]), (alternate, times[True]))
        )
        gain = round(usual - branched, _DECIMALS)
    branch = nodes[fork].branch
    assert branch is not None
    return BranchResult(
        fork=nodes[fork].id,
        merge=nodes[path[-1]].id,
        mode=branch.mode,
        visits=visits,
        taken=taken,
        gain=gain,
        ideal_gain=ideal_gain,
        name=branch.name,
        fork_name=nodes[fork].name,
        merge_name=nodes[path[-1]].name,
    )


def _mean_time(
    free: BranchTimes,
    way: list[int],
    runs: list[tuple[float | None, float]],
    field: list[float],
) -> float:
    """Of runs along the way, each a competence and a time, as if by the field's mean driver."""
    if len(set(field)) < 2:
        return math.fsum(time for _, time in runs) / len(runs)
    spread, mean = free.spread(tuple(way)), math.fsum(field) / len(field)
    evened = (
        time if competence is None else time + spread * (competence - mean)
        for competence, time in runs
    )
    return math.fsum(evened) / len(runs)


def _both_ways(geometry: TrackGeometry, path: list[int]) -> list[list[int]]:
    """From a branch's fork to the finish line: the normal way, and the way by the branch.

    If one of them passes beside the line, as a pit lane does, both go on for the lap after it.
    """
    topology, sectors = geometry.topology, geometry.sectors
    ways = [[path[0], *_onward(geometry, node)] for node in (topology.next[path[0]], path[1])]
    lap_gates = set(sectors.target[sectors.ends_lap].tolist())
    laps = [sum(each in lap_gates for each in way[1:]) for way in ways]
    lap = [*topology.main[1:], topology.main[0]]
    return [way + lap * (max(laps) - own) for way, own in zip(ways, laps, strict=True)]


def _onward(geometry: TrackGeometry, node: int) -> list[int]:
    """From the node by `next` to the finish line."""
    topology, path = geometry.topology, []
    while node != NONE:
        path.append(node)
        node = NONE if node == topology.main[0] and topology.closed else topology.next[node]
    return path


def _ideal(geometry: TrackGeometry, onward: list[int]) -> float:
    """The time of a run that goes that way from its fork: on a circuit, a flying lap."""
    topology, before = geometry.topology, [onward[0]]
    while before[-1] != topology.main[0]:
        before.append(topology.prev[before[-1]])
    return Course(geometry, geometry.line, before[:0:-1] + onward, closed=topology.closed).time
