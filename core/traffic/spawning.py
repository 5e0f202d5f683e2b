"""Where cars start, and how many fit."""

import math
from random import Random

from ..city.driving import SPACING
from ..errors import TrackwrightError
from ..level import Roads
from ..limits import MOST_TOWN_CARS
from .passing import RUN_UP
from .queues import Car, Queue
from .streets import Streets

_SHORT_OF_PORTAL = 0.1  # So that every car is on the map at the start.


class StartPlaces:
    """The places where a car may start, spread evenly along the lanes within the density cap."""

    def __init__(self, roads: Roads, streets: Streets, density_cap: float) -> None:
        flagged = {waypoint.id for waypoint in roads.waypoints if waypoint.spawn}
        self._obstructed = any(queue.obstructed for queue in streets.queues.values())
        self._places: list[tuple[Queue, float]] = []
        for queue in streets.queues.values():
            lane = queue.lane
            allowed = {
                link
                for link, id_ in zip(lane.links, lane.waypoints, strict=False)
                if id_ in flagged
            }
            count = math.ceil(queue.capacity * density_cap)
            for i in range(count):
                station = queue.line - SPACING * (i * queue.capacity // count)
                if queue.junction.portal:
                    station -= _SHORT_OF_PORTAL
                near = station - SPACING, station + RUN_UP
                if queue.zones[queue.zone_at(station)].link in allowed and not any(
                    span.meets(*near) for span in (*queue.obstructed, *queue.claimed)
                ):
                    self._places.append((queue, station))
        jam = sum(queue.capacity for queue in streets.queues.values())
        self.capacity = min(len(self._places), int(jam * density_cap), MOST_TOWN_CARS)

    def fill(self, count: int, random: Random) -> list[Car]:
        """Cars in places drawn at random."""
        if not self._places and not self._obstructed:
            raise TrackwrightError(
                "No cars fit, because no road that they can drive round leaves a waypoint where "
                "they may start; turn on a waypoint's start flag."
            )
        if count > self.capacity == MOST_TOWN_CARS:
            raise TrackwrightError(
                f"Traffic of {float(count):,.15g} cars is past the limit of {MOST_TOWN_CARS:,}; "
                "ask for fewer."
            )
        if count > self.capacity:
            fit = "1 car fits" if self.capacity == 1 else f"{self.capacity} cars fit"
            where = "between the obstacles" if self._obstructed else "on these roads"
            raise TrackwrightError(
                f"Only {fit} {where}, not {count}; ask for fewer, or add roads or start flags."
            )
        drawn = sorted(self._places, key=lambda _: random.random())[:count]
        return [Car(i, queue, station) for i, (queue, station) in enumerate(drawn)]
