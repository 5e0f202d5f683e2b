"""What can be chosen about a run of traffic."""

import math
from dataclasses import dataclass
from numbers import Integral

from .. import inputs
from ..city.driving import LATERAL_LIMIT
from ..errors import TrackwrightError

STEPS = (0.01, 0.5)


@dataclass(frozen=True, slots=True, kw_only=True)
class TrafficSettings:
    """The same roads and settings always give the same traffic."""

    cars: int = 20
    seconds: float = 60.0
    """`math.inf` runs for as long as a game keeps stepping."""
    seed: int = 0
    step: float = 0.1
    """Seconds, from 0.01 to 0.5."""
    lateral_limit: float = LATERAL_LIMIT
    """The most sideways acceleration in a turn or a bend, in m/s²."""
    density_cap: float = 0.5
    """The most cars allowed, as a share of those that would fill every lane nose to tail."""
    record: bool = True
    """Whether to keep every step for `Traffic.recording`, at 16 bytes for each car."""
    overtaking: bool = False
    """Whether cars may pass a stopped obstacle on the oncoming lane. In a race they always may."""

    def __post_init__(self) -> None:
        for name in ("cars", "seconds", "step", "lateral_limit", "density_cap"):
            if not inputs.is_number(value := getattr(self, name)):
                inputs.refuse(value, f"The traffic's {name}", "a number")
        if not (inputs.is_number(self.seed) and math.isfinite(self.seed)):
            inputs.refuse(self.seed, "The traffic's seed", "a whole number")
        inputs.flag(self.record, "The traffic's setting record")
        inputs.flag(self.overtaking, "The traffic's setting overtaking")
        if not isinstance(self.cars, Integral) or self.cars < 1:
            need = f"a whole number of cars from 1 up, not {self.cars}"
        elif not self.seconds > 0.0:
            need = f"a duration above 0 seconds, not {self.seconds}"
        elif not STEPS[0] <= self.step <= STEPS[1]:
            need = f"a step from {STEPS[0]} to {STEPS[1]} seconds, not {self.step}"
        elif not 0.1 <= self.lateral_limit < math.inf:
            need = f"a lateral limit of 0.1 m/s² or more, not {self.lateral_limit}"
        elif not 0.0 < self.density_cap <= 1.0:
            need = f"a density cap above 0 and up to 1, not {self.density_cap}"
        else:
            return
        raise TrackwrightError(f"Traffic needs {need}.")
