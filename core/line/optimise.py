"""Finding the racing line of least curvature or least time inside a clearance."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from .. import inputs
from ..arrays import Bools, Floats, dot, rightward
from ..diagnostics import Diagnostic, Severity, name_ids, refuse_errors
from ..errors import TrackwrightError
from ..level import Track
from ..limits import FARTHEST
from ..solver.corridor import Corridor
from ..solver.least_curvature import least_curvature
from ..solver.shape import Gates, ahead
from ..track.geometry import TrackGeometry, compile_track
from .least_time import Lap, least_time
from .placing import with_line
from .speed import with_approaches

Objective = Literal["curvature", "time"]

CODES: dict[str, Severity] = {"narrower_than_clearance": "warning", "line_kept": "warning"}

_MARGIN = 0.25  # m between the car's side and the edge, where no clearance is given.
_SETTLED = 0.004  # m. A smaller move of a node is not worth solving again for.
_NOTICEABLE = 0.02  # m. Where more is missing in the end, the artist is told.
_MOST_ROUNDS = 8
# A line can be found round every other error, such as a branch that is not finished yet.
_BLOCKING = {"too_few_nodes", "missing_start", "duplicate_id", "bad_value", "zero_length_sector"}
_TANGLES = {"concave_sector", "twisted_sector"}


@dataclass(frozen=True, slots=True)
class OptimisedLine:
    """A track with its new racing line, and the places where that falls short."""

    track: Track
    diagnostics: tuple[Diagnostic, ...]


def optimise_line(
    track: Track, *, clearance: float | None = None, objective: Objective = "curvature"
) -> OptimisedLine:
    """Set the racing line of the main route, then of each branch between its fork and its merge.

    `clearance` is the least distance from the line to an edge. None gives half the vehicle's
    width and 0.25 m. Pinned nodes, and nodes on no complete route, keep their positions.
    """
    if not isinstance(objective, str) or objective not in get_args(Objective):
        given = inputs.shown(objective)
        raise TrackwrightError(f"The objective is {given}; use 'curvature' or 'time'.")
    if clearance is not None:
        if not inputs.is_number(clearance):
            inputs.refuse(clearance, "The clearance", "a number")
        clearance = float(clearance)
    if clearance is not None and not 0.0 <= clearance <= FARTHEST:
        raise TrackwrightError(f"The clearance is {clearance:g} m; use a distance of 0 or more.")
    geometry = compile_track(track)
    refuse_errors((d for d in geometry.diagnostics if d.code in _BLOCKING), "optimise the line")
    track = geometry.track
    if clearance is None:
        clearance = track.vehicle.width / 2.0 + _MARGIN

    # Gates that cross have no room between them to measure.
    tangled = [id_ for each in geometry.diagnostics if each.code in _TANGLES for id_ in each.nodes]
    faulty = np.zeros(len(track.nodes), dtype=np.bool_)
    faulty[[geometry.topology.index[id_] for id_ in tangled]] = True
    search = _Search(geometry, clearance, faulty | [node.pinned for node in track.nodes])
    search.smooth()
    if objective == "time":
        search.quicken()

    narrow = "The road is too narrow for a clearance of {} m at {}; widen it or ask for less."
    kept = "The line is unchanged at {1}, beside a concave or twisted sector; mend the sector."
    diagnostics = tuple(
        Diagnostic(
            code, CODES[code], ids, text.format(f"{clearance:g}", name_ids("node", ids)), track.name
        )
        for code, text, marked in (
            ("narrower_than_clearance", narrow, search.too_narrow() & ~faulty),
            ("line_kept", kept, faulty),
        )
        if (ids := tuple(track.nodes[i].id for i in np.flatnonzero(marked)))
    )
    positions = np.where(search.placed, 2.0 * search.offsets / geometry.widths, np.nan)
    return OptimisedLine(with_line(track, positions), diagnostics)


class _Route:
    """The main route, or a branch with one gate of the road on either side of it."""

    def __init__(self, geometry: TrackGeometry, path: list[int], clearance: float) -> None:
        self.is_main = path is geometry.topology.main
        nodes, own = (
            (path, slice(0, len(path))) if self.is_main else with_approaches(geometry, path)
        )
        self.nodes = np.array(nodes)
        closed = self.is_main and geometry.closed
        across = rightward(geometry.forward[self.nodes])
        # Far from the origin, a dense line's small turns would drown in rounding.
        centres = geometry.centres[self.nodes, :2] - geometry.centres[path[0], :2]
        # By columns, so that numpy loops along the gates and not over x and y.
        self.gates = Gates(np.asfortranarray(centres), np.asfortranarray(across), closed)
        self.owned = np.zeros(len(nodes), dtype=np.bool_)
        """The gates that this route places: a fork and a merge belong to the road they are on."""
        self.owned[own if self.is_main else slice(own.start + 1, own.stop - 1)] = True
        self.links = np.zeros(len(nodes), dtype=np.bool_)
        self.links[own.start : own.stop - (not closed)] = True
        self.corridor = Corridor(self.gates, geometry.widths[self.nodes], self.links, clearance)


class _Search:
    """Every node's offset, and the bounds on it, which tighten as the search goes on."""

    def __init__(self, geometry: TrackGeometry, clearance: float, held: Bools) -> None:
        topology = geometry.topology
        self.vehicle = geometry.track.vehicle
        self.routes = [
            _Route(geometry, path, clearance) for path in (topology.main, *topology.branches)
        ]
        self.offsets = dot(geometry.line - geometry.centres, rightward(geometry.forward))
        self.speeds = np.full(len(held), math.inf)
        room = np.stack([-geometry.widths, geometry.widths]) / 2.0
        self.placed = np.zeros_like(held)
        for route in self.routes:
            room[:, route.nodes[route.owned]] = route.corridor.bounds()[:, route.owned]
            self.placed[route.nodes[route.owned]] = True
        self.placed &= ~held
        self.narrow = room[0] > room[1] + 1e-9
        middle = np.clip(room.mean(axis=0), -geometry.widths / 2.0, geometry.widths / 2.0)
        self.room = np.where(held, self.offsets, np.where(self.narrow, middle, room))
        self.bounds = self.room.copy()
        # Starting from the centre line makes the result independent of the line that was there.
        self.offsets[self.placed] = 0.0
        # No move of its neighbours gives a link the clearance that one of its ends lacks.
        self.clear = (room[0] - _SETTLED <= self.room[0]) & (self.room[1] <= room[1] + _SETTLED)

    def smooth(self) -> None:
        """Find the line of least curvature."""
        self._settle(
            lambda route, warm: least_curvature(
                route.gates, self.offsets[route.nodes], self._bounds(route), warm=warm
            )
        )

    def quicken(self) -> None:
        """Go on from the line of least curvature to the fastest."""
        main = self.routes[0]
        smooth = self._lap(main)

        def solve(route: _Route, _warm: bool) -> Floats:
            return least_time(self._lap(route), self._bounds(route))

        self.bounds = self.room.copy()
        self._settle(solve)
        # On a few far-apart gates, what the clearance takes back can outweigh the gain.
        if self._lap(main).time > smooth.time:
            self.bounds[:, main.nodes] = self.offsets[main.nodes] = smooth.offsets
            self._settle(solve)

    def _settle(self, solve: Callable[[_Route, bool], Floats]) -> None:
        """Solve, and tighten the bounds where the line sags between gates, until it does not."""
        for done in range(_MOST_ROUNDS):
            for route in self.routes:
                self.offsets[route.nodes[route.owned]] = solve(route, done > 0)[route.owned]
            if max(self._tighten(route) for route in self.routes) < _SETTLED:
                break
        self.offsets = np.clip(self.offsets, *self.bounds)

    def _lap(self, route: _Route) -> Lap:
        """Drive a route, between the speeds that the routes before it were driven at."""
        first, last = self.speeds[route.nodes[[0, -1]]].tolist()
        ends = (0.0, math.inf) if route.is_main else (first, last)
        lap = Lap(route.gates, self.offsets[route.nodes], self.vehicle, ends)
        at_gates = lap.speeds[lap.samples.rows[: len(route.nodes)]]
        self.speeds[route.nodes[route.owned]] = at_gates[route.owned]
        return lap

    def too_narrow(self) -> Bools:
        """The nodes that lack the clearance at their gates, or on a link beside them."""
        narrow = np.zeros_like(self.narrow)
        for route in self.routes:
            moves = route.corridor.shortfalls(self.offsets[route.nodes], self._clear_links(route))
            narrow[route.nodes[moves.max(axis=0) > _NOTICEABLE]] = True
        return np.where(self.placed, narrow | self.narrow, self.narrow)

    def _clear_links(self, route: _Route) -> Bools:
        clear = self.clear[route.nodes]
        links: Bools = route.links & clear & ahead(clear)
        return links

    def _bounds(self, route: _Route) -> Floats:
        return np.where(route.owned, self.bounds[:, route.nodes], self.offsets[route.nodes])

    def _tighten(self, route: _Route) -> float:
        """Draw in the bounds where the route lacks clearance. The result is the largest move."""
        nodes, links = route.nodes, self._clear_links(route)
        # The sides of a branch's first and last sectors cross the road that it joins.
        curved = links & route.owned & ahead(route.owned)
        offsets, (low, high) = self.offsets[nodes], self.bounds[:, nodes]
        # A move along a gate that is askew to its link gains only part of what was lacking.
        for _ in range(_MOST_ROUNDS):
            left, right = route.corridor.shortfalls(offsets, links, curved)
            raised = np.clip(np.where(left > _SETTLED / 4.0, offsets + left, low), low, high)
            lowered = np.clip(np.where(right > _SETTLED / 4.0, offsets - right, high), low, high)
            middle = (raised + lowered) / 2.0
            low, high = np.minimum(raised, middle), np.maximum(lowered, middle)
            before, offsets = offsets, np.clip(offsets, low, high)
            if np.abs(offsets - before).max() < _SETTLED:
                break
        np.maximum.at(self.bounds[0], nodes, low)
        np.minimum.at(self.bounds[1], nodes, high)
        return float(np.abs(offsets - self.offsets[nodes]).max())
