"""What a cut drives over: which road or none, how high, and what that leaves the car.

The ground between two roads slopes evenly from one to the other. Where that is too steep for the
tyres, a car cannot go up, and flies on its way down. It ends a little outside the track's outline,
since nothing says that a game has any out there.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, counted
from ..motion.pace import Limits, limits_of
from ..motion.rules import SURFACES, travel
from ..scale import GRAVITY
from ..track.geometry import TrackGeometry
from ..track.going import going_of
from ..track.lookup import Locator
from ..track.routes import NONE
from ..track.section import GROUND, JUMP, stretches, usual_width
from .belts import Paths
from .fences import Fences
from .lap import Lap

_STEEPEST = 1.0  # The rise per metre that no tyres climb.
_BESIDE = 3.0  # Road widths within which a speed limit holds off the road too.
_OUTSIDE = 3.0  # Road widths of ground beyond the run-off, round the whole track.
_OUTWARD = np.exp(2j * np.pi * np.arange(16) / 16)  # The outline has a side that faces each.
_LOOK = 4  # Places from one look at the outline to the next.


@dataclass(frozen=True)
class Going:
    """By place."""

    sectors: Ints
    """NONE off the road."""
    stations: Floats
    """NaN where no road is above or below."""
    heights: Floats
    limits: Limits
    astray: Bools
    """Off the road, or on a failure path."""
    blocked: Bools


class Ground:
    def __init__(self, geometry: TrackGeometry, spacing: float) -> None:
        """`spacing` is the most that a path's places will be apart."""
        self._vehicle = vehicle = geometry.track.vehicle
        self._locator, self.fences = Locator(geometry), Fences(geometry, spacing)
        going, sectors, off = going_of(geometry), geometry.sectors, geometry.track.off_road
        grip, self.top = SURFACES[off].grip * vehicle.grip, SURFACES[off].speed * vehicle.top_speed
        """Off the road."""
        # NONE reads the last of each.
        self._grips = np.append(going.grips, grip)
        self._tops = np.append(np.minimum(going.tops, going.limits), self.top)
        self._spans = np.append(stretches(geometry, "span"), NONE)
        self._astray = np.append(sectors.exit_stations < sectors.entry_stations, True)
        self._limits = going.limits if np.isfinite(going.limits).any() else None
        corners = sectors.corners[sectors.routed].reshape(-1, 3)
        self._outline = _reach(corners[:, 0], corners[:, 1]).max(axis=0) + geometry.track.run_off
        self._outline += _OUTSIDE * usual_width(geometry)
        self._beside = _BESIDE * usual_width(geometry)
        self._steepest, self._ledge = min(grip / GRAVITY, _STEEPEST), travel(vehicle)

    def under(self, paths: Paths, lap: Lap) -> Going:
        sectors, stations, heights = self._roads(paths, lap)
        tops, spans, off = self._tops[sectors], self._spans[sectors], sectors == NONE
        # A bridge and a tunnel have no ground beside them.
        blocked = (spans == JUMP) | ((spans > GROUND) & (np.roll(off, 1) | np.roll(off, -1)))
        if self._limits is not None:
            first, last = paths.ends[paths.owners].T
            rows = (first + paths.shares * (last - first)).astype(np.int64)
            held = off & (np.abs(paths.places - lap.places[rows]) < self._beside)
            tops[held] = np.minimum(tops, self._limits[lap.sectors[rows]])[held]

        known = np.flatnonzero(~np.isnan(heights))
        rises, steps = np.diff(heights[known]), paths.steps[known[:-1]]
        steep = (np.abs(rises) > self._steepest * np.diff(known) * steps + self._ledge) & (
            steps > 0
        )
        blocked[known[:-1][steep & (rises > 0.0)]] = True
        lips, falls = known[:-1][steep & (rises < 0.0)], -rises[steep & (rises < 0.0)]
        flying = np.zeros(len(heights), np.bool_)
        if len(lips):
            blocked[lips] |= self._goes_on(paths, heights, lips)
            rows, flown, most = self._flights(paths, heights, lips, falls)
            heights[rows], flying[rows], tops[rows] = flown, True, most
            known = np.flatnonzero(~np.isnan(heights))
        heights = np.interp(np.arange(len(heights)), known, heights[known])
        rolling = (paths.steps > 0.0) & ~flying
        grades = np.divide(
            np.diff(heights, append=0.0), paths.steps, out=np.zeros(len(tops)), where=rolling
        )
        limits = limits_of(self._vehicle, grades, 0.0 * grades, self._grips[sectors], tops)
        limits = limits._replace(engine=limits.engine * ~flying, brake=limits.brake * ~flying)
        looks = paths.places[::_LOOK]
        blocked[::_LOOK] |= (_reach(looks.real, looks.imag) > self._outline).any(axis=1)
        blocked |= self.fences.hit(paths, heights, off)
        return Going(sectors, stations, heights, limits, self._astray[sectors], blocked)

    def _roads(self, paths: Paths, lap: Lap) -> tuple[Ints, Floats, Floats]:
        """Each place's sector, station and height, if any. Its nearer end chooses the deck."""
        ends = paths.ends[paths.owners, (paths.shares > 0.5).astype(np.int64)]
        points = np.stack([paths.places.real, paths.places.imag, lap.heights[ends]], axis=1)
        found = self._locator.locate_many(points)
        sectors, heights = found.sector, found.height
        tips = np.concatenate([paths.firsts, paths.lasts])
        sectors[tips], heights[tips] = lap.sectors[ends[tips]], lap.heights[ends[tips]]
        spans = self._spans[sectors]
        if (spans > GROUND).any():
            # It passes under a bridge or over a tunnel, unless it comes or goes along that road.
            joins = np.abs(np.diff(heights)) < self._steepest * paths.steps[:-1] + self._ledge
            runs = np.append(0, np.cumsum(~joins))
            met = np.zeros(runs[-1] + 1, np.bool_)
            met[runs[spans == GROUND]] = met[runs[tips]] = True
            sectors[~met[runs]], heights[~met[runs]] = NONE, np.nan
        return sectors, found.progress, heights

    def _goes_on(self, paths: Paths, heights: Floats, lips: Ints) -> Bools:
        """Whether the deck is still there after each, so that the car would fall through it."""
        beyond = paths.places[lips + 1]
        points = np.stack([beyond.real, beyond.imag, heights[lips]], axis=1)
        drops = heights[lips] - self._locator.locate_many(points).height
        return drops < self._steepest * paths.steps[lips] + self._ledge

    def _flights(
        self, paths: Paths, heights: Floats, lips: Ints, falls: Floats
    ) -> tuple[Ints, Floats, Floats]:
        """The places in the air, their heights, and the speed at which it lands before it turns."""
        turns = np.flatnonzero((paths.curvatures != 0.0) | (paths.steps == 0.0))
        seconds, steps = np.sqrt(2.0 * falls / GRAVITY), paths.steps[lips]
        farthest = np.ceil(self.top * seconds / steps).astype(np.int64)
        counts = np.minimum(turns[np.searchsorted(turns, lips)] - lips, farthest)
        flights, nth = counted(counts + 1)
        shares = nth / np.maximum(counts, 1)[flights]
        flown = heights[lips][flights] - falls[flights] * shares**2
        return lips[flights] + nth, flown, np.maximum(counts * steps / seconds, 1e-9)[flights]


def _reach(x: Floats, y: Floats) -> Floats:
    """(places, sides of the outline): how far out each is."""
    return np.outer(x, _OUTWARD.real) + np.outer(y, _OUTWARD.imag)
