"""All that the races on one track can share. No race leaves a trace in it."""

import math
from functools import cached_property
from operator import or_

import numpy as np

from ..errors import TrackwrightError
from ..level import Side, Track
from ..limits import MOST_RACED_METRES, limit_length
from ..motion.points import GRID
from ..precision import stored
from ..roadside.walls import wall_lines
from ..scale import scale_of
from ..track.geometry import compile_track, refuse_faults
from ..track.going import going_of
from ..track.poses import Pose, grid_slots
from .boosts import Boosts, has_boosts
from .branches import BranchTimes
from .decks import Decks
from .ground import Ground
from .vehicle import STEP, with_a_car_that_fits
from .walls import Walls
from .ways import Roadmap

_PATIENCE = 120.0  # Seconds in which some car must get a length further than it has ever been.
_DETOUR_PACE = 0.1  # The share of top speed at which the time for every detour is added to that.
_CRAWL = 0.1  # The share of a hairpin's speed, or of the lowest top speed.


class Venue:
    """A track that is ready to be raced on. Each part is made when a race first needs it."""

    def __init__(self, track: Track) -> None:
        given = compile_track(track)
        refuse_faults(given, "race")
        self.geometry = geometry = compile_track(stored(with_a_car_that_fits(given.track)))
        metres = geometry.sectors.lengths[geometry.sectors.routed].sum()
        limit_length(metres, MOST_RACED_METRES, "The track has {} of road to race on", "shorten it")
        self.scale = scale_of(geometry.track.vehicle.length)
        self.branch_times = BranchTimes(geometry)
        self._fields: dict[tuple[int, Side | None], tuple[list[Pose], Roadmap]] = {}

    def for_field(self, cars: int, side: Side | None = None) -> tuple[list[Pose], Roadmap]:
        """The grid and the ways, which beyond a sprint's finish have room for so many cars."""
        if (cars, side) not in self._fields:
            slots = grid_slots(self.geometry, cars)
            if len(slots) < cars:
                raise TrackwrightError(
                    f"The grid of {self.geometry.track.name} holds {len(slots)} "
                    f"{'car' if len(slots) == 1 else 'cars'}, not {cars}; "
                    "race fewer, or make the track longer or wider."
                )
            self._fields[cars, side] = slots, Roadmap(self.geometry, cars, side)
        return self._fields[cars, side]

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.geometry)

    @cached_property
    def decks(self) -> Decks:
        return Decks(self.geometry)

    @cached_property
    def walls(self) -> Walls | None:
        lines = wall_lines(self.geometry)
        return Walls(self.geometry, lines, GRID / self.scale.metres) if lines else None

    @cached_property
    def boosts(self) -> Boosts | None:
        tick = STEP * self.scale.seconds
        return Boosts(self.geometry, tick) if has_boosts(self.geometry) else None

    @cached_property
    def eventful(self) -> list[bool]:
        """By sector: whether a car on its road may pass a boost or the edge of a gap."""
        near_gap = self.ground.near_gap
        return list(map(or_, self.boosts.near, near_gap)) if self.boosts else near_gap

    @cached_property
    def crawl(self) -> float:
        """A speed far below that of any promised lap."""
        vehicle, going = self.geometry.track.vehicle, going_of(self.geometry)
        weakest = min(vehicle.acceleration, vehicle.braking, float(going.grips.min()))
        slowest = float(np.minimum(going.tops, going.limits).min())
        return _CRAWL * min(math.sqrt(weakest * vehicle.length), slowest)

    @cached_property
    def patience(self) -> float:
        """The seconds for which a race goes on while no car gets any further."""
        sectors, vehicle = self.geometry.sectors, self.geometry.track.vehicle
        lost = np.maximum(sectors.entry_stations - sectors.exit_stations, 0.0)
        detours = float((sectors.lengths + lost)[sectors.routes > 0].sum())
        return _PATIENCE + round(detours / (_DETOUR_PACE * vehicle.top_speed))
