"""The racing line of least curvature that keeps a clearance from the edges."""

from collections.abc import Callable

import numpy as np

from ..arrays import Bools, Floats, dot, rightward
from ..level import Vehicle
from ..scale import scale_of
from ..solver.corridor import Corridor
from ..solver.least_curvature import least_curvature
from ..solver.shape import Gates, ahead
from .checks import sector_faults
from .layout import Layout
from .routes import with_approaches

_MARGIN = 0.25  # m between the car's side and the edge, where no clearance is given.
_SETTLED = 0.004  # m. A smaller move of a gate's point is not worth solving again for.
_NOTICEABLE = 0.02  # m. Where more is missing in the end, the artist is told.
_MOST_ROUNDS = 8


def usual_clearance(vehicle: Vehicle) -> float:
    return vehicle.width / 2.0 + _MARGIN * scale_of(vehicle.length).metres


class Route:
    """The main route, or a branch with one gate of the road on either side of it."""

    def __init__(self, geometry: Layout, path: list[int], clearance: float, scale: float) -> None:
        self.is_main = path is geometry.topology.main
        nodes, own = (
            (path, slice(0, len(path)))
            if self.is_main
            else with_approaches(geometry.topology, path)
        )
        self.nodes = np.array(nodes)
        closed = self.is_main and geometry.topology.closed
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
        self.corridor = Corridor(
            self.gates, geometry.widths[self.nodes], self.links, clearance, scale
        )


class Search:
    """Every gate's offset, and the bounds on it, which tighten as the search goes on."""

    def __init__(self, geometry: Layout, clearance: float) -> None:
        topology, sectors = geometry.topology, geometry.sectors
        self.geometry = geometry
        # Gates that cross have no room between them to measure.
        tangled = list(sector_faults(geometry))
        self.faulty = np.zeros(len(geometry.centres), np.bool_)
        self.faulty[sectors.source[tangled]] = self.faulty[sectors.target[tangled]] = True
        held = self.faulty.copy()
        held[: len(geometry.track.nodes)] |= [node.pinned for node in geometry.track.nodes]
        # The fixed lengths here and in the solver suit a kart, or any larger car.
        self.scale = scale_of(geometry.track.vehicle.length).metres
        self.routes = [
            Route(geometry, path, clearance, self.scale)
            for path in (topology.main, *topology.branches)
        ]
        self.offsets = dot(geometry.authored_line - geometry.centres, rightward(geometry.forward))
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
        self.settled = _SETTLED * self.scale
        # No move of its neighbours gives a link the clearance that one of its ends lacks.
        self.clear = (room[0] - self.settled <= self.room[0]) & (
            self.room[1] <= room[1] + self.settled
        )

    def smooth(self) -> None:
        """Find the line of least curvature."""

        def solve(route: Route, warm: bool) -> Floats:
            start, bounds = self.offsets[route.nodes], self._bounds(route)
            return least_curvature(route.gates, start, bounds, warm=warm, rough=not warm)

        # A rough line shows most of what the bounds must give, so one fine search usually does.
        for route in self.routes:
            self.offsets[route.nodes[route.owned]] = solve(route, False)[route.owned]
        for route in self.routes:
            self._tighten(route, rounds=1)
        self._settle(lambda route, _: solve(route, True))

    def across(self) -> Floats:
        """Where the line crosses each gate, from -1 to 1, and NaN where it has not been placed."""
        return np.where(self.placed, 2.0 * self.offsets / self.geometry.widths, np.nan)

    def _settle(self, solve: Callable[[Route, bool], Floats]) -> None:
        """Solve, and tighten the bounds where the line sags between gates, until it does not."""
        for done in range(_MOST_ROUNDS):
            for route in self.routes:
                self.offsets[route.nodes[route.owned]] = solve(route, done > 0)[route.owned]
            if max(self._tighten(route) for route in self.routes) < self.settled:
                break
        self.offsets = np.clip(self.offsets, *self.bounds)

    def too_narrow(self) -> Bools:
        """The gates where the line lacks the clearance, or lacks it on a link beside them."""
        narrow = np.zeros_like(self.narrow)
        for route in self.routes:
            moves = route.corridor.shortfalls(self.offsets[route.nodes], self._clear_links(route))
            narrow[route.nodes[moves.max(axis=0) > _NOTICEABLE * self.scale]] = True
        return np.where(self.placed, narrow | self.narrow, self.narrow)

    def _clear_links(self, route: Route) -> Bools:
        clear = self.clear[route.nodes]
        links: Bools = route.links & clear & ahead(clear)
        return links

    def _bounds(self, route: Route) -> Floats:
        return np.where(route.owned, self.bounds[:, route.nodes], self.offsets[route.nodes])

    def _tighten(self, route: Route, rounds: int = _MOST_ROUNDS) -> float:
        """Draw in the bounds where the route lacks clearance. The result is the largest move."""
        nodes, links = route.nodes, self._clear_links(route)
        # The sides of a branch's first and last sectors cross the road that it joins.
        curved = links & route.owned & ahead(route.owned)
        offsets, (low, high) = self.offsets[nodes], self.bounds[:, nodes]
        # A move along a gate that is askew to its link gains only part of what was lacking.
        for _ in range(rounds):
            left, right = route.corridor.shortfalls(offsets, links, curved)
            raised = np.clip(np.where(left > self.settled / 4.0, offsets + left, low), low, high)
            lowered = np.clip(
                np.where(right > self.settled / 4.0, offsets - right, high), low, high
            )
            middle = (raised + lowered) / 2.0
            low, high = np.minimum(raised, middle), np.maximum(lowered, middle)
            before, offsets = offsets, np.clip(offsets, low, high)
            if np.abs(offsets - before).max() < self.settled:
                break
        np.maximum.at(self.bounds[0], nodes, low)
        np.minimum.at(self.bounds[1], nodes, high)
        return float(np.abs(offsets - self.offsets[nodes]).max())
