"""One circuit's pieces as a track: its lap, its start and its branches."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from ...arrays import Floats, dot, norm, running_total
from ...errors import TrackwrightError
from ...level import Branch, Node, Track
from ...track.geometry import compile_track
from ..lines.drawn_line import placed_track
from ..lines.going_round import goes_round
from ..lines.joined_lines import Leg, legs_of, rows_of, turn_between
from ..lines.polylines import places_of, spread
from . import tags
from .flyovers import flyover_heights
from .raceways import WAY, Circuit, Raceways, way_names

_NEAR_START = 3.0  # Widths from the lap to a start line's node.
_ALONG_STRAIGHT = 0.6  # Where a start goes that the map does not mark, so that the grid fits.
_STRAIGHT_ON = np.radians(4.0)
_SHARPEST_FORK = np.radians(100.0)
_MOST_BRANCHES = 24
_UNFIT = {"branch_bypasses_start", "branch_rejoins_earlier", "ledge", "low_headroom"}


class CircuitTrack:
    """`width` is for ways that give none, and `starts` are the map's start lines."""

    def __init__(
        self, raceways: Raceways, circuit: Circuit, lap: list[Leg], width: float, starts: Floats
    ) -> None:
        self._ways, self._width, self._lap = raceways.ways, width, lap
        self.notes: list[str] = []
        self.has_widths = True
        self._name = circuit.name
        on_lap = {leg.piece for leg in lap}
        spare = [x for x in circuit.pieces + circuit.others if x not in on_lap]
        side_roads = list(islice(self._side_roads(map(legs_of, spare)), _MOST_BRANCHES))

        rows = rows_of(lap)
        closed = lap[0].tail == lap[-1].head
        if not closed and goes_round(_flat(rows), float(np.median(self._widths(rows)))):
            gap = norm(rows[0] - rows[-1])
            self.notes.append(f"The lap of {self._name!r} is closed across a gap of {gap:.0f} m.")
            rows, closed = np.vstack([rows, rows[0]]), True
        if closed:
            marked = raceways.places(circuit.starts) if circuit.starts else starts
            rows = self._from_start(rows, marked, side_roads)
        else:
            self.notes.append(f"The ways of {self._name!r} make no lap, so it is a sprint.")
        layers = np.array([tags.layer(self._ways[int(i)].tags) for i in rows[:, WAY]])
        heights = flyover_heights(rows, layers, self._widths(rows), closed)
        self.track = self._laid(rows, heights, closed)

        self._points = np.array([node.position for node in self.track.nodes])
        branches = [road for road in side_roads if self._branch_off(road)]
        used = on_lap.union(leg.piece for road in branches for leg in road)
        if branches:
            ids = (self._ways[leg.piece.owner].id for road in branches for leg in road)
            self.notes.append(
                f"Cars keep to the main lap of {self._name!r}, and its branches along "
                f"{way_names(ids)} are shut until their levers are opened."
            )
        self.left_out = [self._ways[piece.owner].id for piece in spare if piece not in used]

    def _widths(self, rows: Floats) -> Floats:
        said = [tags.width(self._ways[int(i)].tags) for i in rows[:, WAY]]
        return np.array([each or self._width for each in said])

    def _side_roads(self, spare: Iterator[list[Leg]]) -> Iterator[list[Leg]]:
        """Routes that leave the lap and come back to it, each keeping as straight as it can."""
        leaving: dict[Hashable, list[Leg]] = defaultdict(list)
        for leg in (leg for legs in spare for leg in legs):
            leaving[leg.tail].append(leg)
        onward, taken = {leg.tail: leg for leg in self._lap}, set()
        forks = [(a, b) for a in self._lap for b in leaving[a.head][:_MOST_BRANCHES]]
        for before, first in sorted(forks, key=lambda x: not self._is_pit_lane(x[1])):
            road, ways = [before], [first]
            while ways := [x for x in ways if x.piece not in taken]:
                leg = min(ways, key=lambda x: turn_between(road[-1], x))
                if turn_between(road[-1], leg) > _SHARPEST_FORK:
                    break
                road.append(leg)
                taken.add(leg.piece)
                if leg.head in onward:
                    if turn_between(leg, onward[leg.head]) <= _SHARPEST_FORK:
                        yield road[1:]
                    break
                ways = leaving[leg.head][:_MOST_BRANCHES]

    def _is_pit_lane(self, leg: Leg) -> bool:
        return self._ways[leg.piece.owner].is_pit_lane

    def _from_start(self, rows: Floats, marked: Floats, side_roads: list[list[Leg]]) -> Floats:
        """The lap's rows, from its start line round to it."""
        found = (_nearest(rows, point) for point in marked[:_MOST_BRANCHES])
        miss, place = min(found, default=(np.inf, 0.0))
        if miss > _NEAR_START * self._widths(rows).max():
            pits = [leg for road in side_roads for leg in road if self._is_pit_lane(leg)]
            if pits:
                lane = rows_of([max(pits, key=lambda leg: leg.length)])
                where, place = "beside the pit lane", _nearest(rows, spread(lane, 1)[0, :2])[1]
            else:
                where, place = "on the longest straight", _on_longest_straight(rows)
            self.notes.append(f"No start line is marked on {self._name!r}, so it starts {where}.")
        step = min(int(place), len(rows) - 2)
        start = rows[step].copy()
        start[:2] += (rows[step + 1, :2] - start[:2]) * (place - step)
        return np.vstack([start, rows[step + 1 : -1], rows[: step + 1], start])

    def _laid(self, rows: Floats, heights: Floats, closed: bool) -> Track:
        """A track along the rows, whose nodes have what the ways' tags say."""
        points = np.column_stack([rows[:, :2], heights])
        track, places = placed_track(self._name, points, self._widths(rows), closed)
        onward = np.append(places[1:], len(rows) - 1.0)
        steps = np.minimum((places + np.maximum(onward, places)) / 2.0, len(rows) - 2).astype(int)
        nodes, last_name = [], self._name
        for node, way in zip(track.nodes, rows[steps, WAY].astype(int).tolist(), strict=True):
            said = self._ways[way].tags
            self.has_widths &= tags.width(said) is not None
            name = said.get("name", last_name)
            shown = name if name not in (last_name, self._name) else ""
            nodes.append(
                replace(node, name=shown, surface=tags.surface(said), span=tags.span(said))
            )
            last_name = name
        return replace(track, nodes=tuple(nodes))

    def _branch_off(self, road: list[Leg]) -> bool:
        """Adds the road as a branch, if the track is then still sound."""
        rows, nodes, had_widths = rows_of(road), list(self.track.nodes), self.has_widths
        fork, merge = (int(norm(self._points - [*rows[i, :2], 0.0]).argmin()) for i in (0, -1))
        if len(rows) == 2:
            rows = np.array([rows[0], [*rows[:, :2].mean(axis=0), rows[0, WAY]], rows[1]])
        covered = places_of(rows)
        heights = np.interp(covered, covered[[0, -1]], self._points[[fork, merge], 2])
        inner: Sequence[Node] = ()
        with suppress(TrackwrightError):  # It is too short to be a road.
            inner = self._laid(rows, heights, False).nodes[1:-1]
        # A node that is still on the lap's own road would make the branch turn on the spot.
        ends = self._points[[fork, merge]]
        inner = [x for x in inner if norm(ends - x.position).min() > x.width] or inner
        if inner and fork != merge and not nodes[fork].branch:
            first = len(nodes) + 1
            named = (self._ways[leg.piece.owner].tags.get("name") for leg in road)
            name = next(filter(None, named), "Pit Lane" * any(map(self._is_pit_lane, road)))
            nodes[fork] = replace(nodes[fork], branch=Branch(first, name=name))
            nodes += [replace(x, id=i, next=i + 1, name="") for i, x in enumerate(inner, first)]
            nodes[-1] = replace(nodes[-1], next=nodes[merge].id)
            track = replace(self.track, nodes=tuple(nodes))
            found = compile_track(track).diagnostics
            own = [x for x in found if x.code in _UNFIT and _concerns(x.nodes, fork + 1, first)]
            if not own and not any(each.severity == "error" for each in found):
                self.track = track
                return True
        self.has_widths = had_widths
        return False


def _concerns(ids: Sequence[int], fork: int, first: int) -> bool:
    return any(each == fork or each >= first for each in ids)


def _flat(rows: Floats) -> Floats:
    return np.column_stack([rows[:, :2], np.zeros(len(rows))])


def _nearest(rows: Floats, point: Floats) -> tuple[float, float]:
    """How far the point is from the line, and its place among the rows."""
    steps, spans = np.diff(rows[:, :2], axis=0), point - rows[:-1, :2]
    shares = np.clip(dot(spans, steps) / np.maximum(dot(steps, steps), 1e-12), 0.0, 1.0)
    misses = norm(spans - steps * shares[:, None])
    step = int(misses.argmin())
    return float(misses[step]), step + float(shares[step])


def _on_longest_straight(rows: Floats) -> float:
    """A place among a lap's rows."""
    steps = np.diff(rows[:, 0] + 1j * rows[:, 1])
    twice = np.tile(steps, 2)  # The straight may run through the first row.
    covered = running_total(np.abs(twice))
    bends = np.flatnonzero(np.abs(np.angle(twice[1:] * twice[:-1].conj())) > _STRAIGHT_ON) + 1
    if len(bends) < 2:
        return 0.0
    lengths = np.diff(covered[bends])
    station = covered[bends[lengths.argmax()]] + _ALONG_STRAIGHT * lengths.max()
    return float(np.interp(station, covered, np.arange(len(covered)))) % len(steps)
