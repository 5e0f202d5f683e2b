"""What a playtest is, and each of its races."""

from dataclasses import dataclass

from ..race.settings import RaceSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class PlaytestSettings:
    races: int = 30
    seed: int = 0
    cars: int | None = None
    """None is 8, or as many as the grid holds. A result's settings have the number."""
    laps: int = 3
    competence: tuple[float, float] = (0.6, 1.0)
    """The worst driver's and the best's. The others are spread evenly between them."""


def race_settings(settings: PlaytestSettings, race: int) -> RaceSettings:
    """Those of one of its races, counted from 0. `Race(track, these)` is that very race."""
    cars, (low, high) = settings.cars or 8, settings.competence
    shares = [(car + race) % cars / max(cars - 1, 1) for car in range(cars)]
    field = tuple(low + (high - low) * each for each in shares)
    return RaceSettings(cars=cars, laps=settings.laps, seed=race, competences=field)
