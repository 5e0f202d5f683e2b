"""What a playtest is, and each of its races."""

from dataclasses import dataclass
from numbers import Integral

from .. import inputs
from ..errors import TrackwrightError
from ..limits import MOST_PLAYTEST_RACES, MOST_RACERS
from ..precision import stored_number
from ..race.forks import draw
from ..race.settings import RaceSettings

USUAL_CARS = 8
_SEEDS = 1 << 31  # A race's seed must fit one of Blender's integers.


@dataclass(frozen=True, slots=True, kw_only=True)
class PlaytestSettings:
    races: int = 30
    seed: int = 0
    cars: int | None = None
    """None is 8, or as many as the grid holds. A result's settings have the number."""
    laps: int = 3
    competence: tuple[float, float] = (0.6, 1.0)
    """The worst driver's and the best's. The others are spread evenly between them."""

    def __post_init__(self) -> None:
        # Values are kept as plain ones, since they go to other processes and into JSON.
        for name in ("races", "seed", "laps", *["cars"] * (self.cars is not None)):
            if not (isinstance(value := getattr(self, name), Integral) and inputs.is_number(value)):
                inputs.refuse(value, f"The playtest's {name}", "a whole number")
            object.__setattr__(self, name, int(value))
        if self.races < 1 or self.laps < 1 or (self.cars is not None and self.cars < 1):
            raise TrackwrightError("A playtest needs at least 1 race, 1 car and 1 lap.")
        for name, most in (("races", MOST_PLAYTEST_RACES), ("cars", MOST_RACERS)):
            if (count := getattr(self, name) or 0) > most:
                raise TrackwrightError(
                    f"A playtest of {float(count):,.15g} {name} is past the limit of {most:,}; "
                    "ask for fewer."
                )
        shares = RaceSettings(competence=self.competence).competence
        object.__setattr__(self, "competence", (float(shares[0]), float(shares[1])))


def field(settings: PlaytestSettings) -> list[float]:
    """Each driver's competence, the worst first. A lone driver has the middle of the range."""
    cars, (low, high) = settings.cars or USUAL_CARS, map(stored_number, settings.competence)
    shares = [driver / (cars - 1) for driver in range(cars)] if cars > 1 else [0.5]
    return [stored_number(low + (high - low) * each) for each in shares]


def drivers_on_grid(settings: PlaytestSettings, race: int) -> list[int]:
    """Which driver of the `field` has each slot, pole first.

    A round has as many races as cars, and is a Williams square that is shuffled afresh: each driver
    has each slot once, and starts behind another driver once, or at most twice in an odd field.
    """
    cars = settings.cars or USUAL_CARS
    round_, turn = divmod(race, cars)
    drivers = _shuffled(cars, settings.seed, "drivers", round_)
    row = _shuffled(cars, settings.seed, "rows", round_)[turn]
    zigzag = [(slot + 1) // 2 if slot % 2 else -slot // 2 for slot in range(cars)]
    return [drivers[(row + each) % cars] for each in zigzag]


def race_settings(settings: PlaytestSettings, race: int) -> RaceSettings:
    """The settings with which `Race` repeats one of the races, counted from 0."""
    race = inputs.whole(race, "The race's number")
    if not 0 <= race < settings.races:
        raise TrackwrightError(f"The playtest has races 0 to {settings.races - 1}, not {race}.")
    competences, grid = field(settings), drivers_on_grid(settings, race)
    player = _shuffled(len(grid), settings.seed, "players")[race % len(grid)]
    return RaceSettings(
        cars=len(grid),
        laps=settings.laps,
        seed=(int(draw(settings.seed, "races") * _SEEDS) + race) % _SEEDS,
        competences=tuple(competences[driver] for driver in grid),
        player=grid.index(player),
    )


def _shuffled(count: int, *key: int | str) -> list[int]:
    return sorted(range(count), key=lambda each: draw(*key, each))
