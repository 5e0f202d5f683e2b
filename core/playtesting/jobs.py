"""The pieces of a playtest's work. Each gives the same result in whichever process it runs."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from ..cheats.found import Cheats
from ..cheats.search import search
from ..level import Track
from ..limits import RACE_POSES
from ..line.speed import speed_profile
from ..race.incidents import RaceLog
from ..race.logged import logged_race
from ..race.vehicle import STEP
from ..race.venue import Venue
from ..track.poses import grid_slots
from .results import Playtest
from .settings import USUAL_CARS, PlaytestSettings, race_settings
from .summary import summarise


class Jobs:
    """Each process makes one. It refuses a playtest that does not fit the grid or the limits."""

    def __init__(self, track: Track, settings: PlaytestSettings) -> None:
        self._venue = Venue(track)
        self._settings = _fitted(self._venue, settings)

    def search(self) -> Generator[float, None, Cheats]:
        return search(self._venue.geometry.track)

    def race(self, index: int) -> Generator[float, None, RaceLog]:
        return logged_race(self._venue, race_settings(self._settings, index))

    def summary(self, logs: Sequence[RaceLog], cheats: Cheats) -> Generator[float, None, Playtest]:
        yield 0.0
        return summarise(self._venue.geometry, self._settings, logs, cheats)


def _fitted(venue: Venue, settings: PlaytestSettings) -> PlaytestSettings:
    geometry = venue.geometry
    cars = settings.cars or max(len(grid_slots(geometry, USUAL_CARS)), 1)
    venue.for_field(cars)  # Refuses a field that is too large.
    laps = float(settings.races) * (settings.laps if geometry.closed else 1)
    seconds = laps * speed_profile(geometry).lap_time
    RACE_POSES.require(
        f"A playtest with about {round(seconds, 0):,.15g} s of racing in all",
        "ask for fewer races, laps or cars",
        seconds=seconds,
        step=STEP,
        cars=cars,
        record=False,
    )
    return replace(settings, cars=cars)
