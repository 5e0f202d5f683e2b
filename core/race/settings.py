"""What a race is: who drives, and for how long."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from .. import inputs
from ..errors import TrackwrightError
from ..precision import stored_number
from .forks import draw


@dataclass(frozen=True, slots=True, kw_only=True)
class RaceSettings:
    """Cars are numbered from 0, in the order of the grid."""

    cars: int = 8
    laps: int = 3
    """A sprint is one run, whatever this is."""
    seed: int = 0
    competence: tuple[float, float] = (0.6, 1.0)
    """The range, within 0 to 1, from which the seed draws each driver's competence."""
    competences: Sequence[float] | None = None
    """One for each car, in place of the draw."""
    player: int = 0
    """The car whose lead opens `lead` forks."""
    human: bool = False
    """Whether the player's car obeys the controls given to each step, and has no AI driver."""
    record: bool = True
    """Whether to keep every step for `Race.recording`, at 72 bytes for each car."""

    def __post_init__(self) -> None:
        for name in ("cars", "laps", "seed", "player"):
            if not (isinstance(value := getattr(self, name), Integral) and inputs.is_number(value)):
                inputs.refuse(value, f"The race's {name}", "a whole number")
        for name in ("human", "record"):
            inputs.flag(getattr(self, name), f"The race's setting {name}")
        if self.cars < 1 or self.laps < 1:
            raise TrackwrightError("A race needs at least 1 car and 1 lap.")
        if not 0 <= self.player < self.cars:
            raise TrackwrightError(f"The player must be a car from 0 to {self.cars - 1}.")
        if not _are_shares(self.competence, 2) or self.competence[0] > self.competence[1]:
            raise TrackwrightError("The competence must be a range from low to high within 0 to 1.")
        if self.competences is not None and not _are_shares(self.competences, self.cars):
            raise TrackwrightError(f"The competences must be {self.cars} numbers from 0 to 1.")


def competence_of(settings: RaceSettings, car: int) -> float:
    """Rounded as a Blender scene holds it. More cars change no car's draw."""
    if settings.competences is not None:
        return stored_number(float(settings.competences[car]))
    low, high = (stored_number(float(each)) for each in settings.competence)
    return low + (high - low) * draw(settings.seed, "competence", car)


def _are_shares(values: Sequence[float], count: int) -> bool:
    if isinstance(values, Mapping):  # By car.
        values = [values.get(car, -1.0) for car in range(len(values))]
    return inputs.are_numbers(values, count) and all(0.0 <= each <= 1.0 for each in values)
