"""The run-up that a driver keeps before each jump of a way."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..motion.gravity import pull
from ..track.course import NOVICE, Course

_TO_SPARE = 1.2  # Times the square of the least speed that clears a gap.
_SURE_PUSH = 0.8  # The share of a novice's acceleration that is counted on in a run-up.


class RunUp(NamedTuple):
    """A jump, by distances along the way."""

    start: float
    """From here, a car that stands gets fast enough."""
    lip: float
    end: float
    square: float
    """Of the speed to have at the lip."""

    def needed(self, distance: float) -> float:
        """The square of the speed to have there."""
        if distance >= self.lip:
            return self.square
        return self.square * max(distance - self.start, 0.0) / max(self.lip - self.start, 1e-9)


def jumps_of(course: Course, novice: Floats, grips: Floats) -> list[RunUp]:
    """In order. `novice` has that driver's speeds squared, and `grips` the surface's m/s²."""
    if course.relief is None:
        return []
    jumps, spacing, end = [], course.spacing, 0
    for lip, landing, _, least, _ in course.relief.jumps(np.sqrt(novice)):
        square = min(_TO_SPARE * least * least, float(novice[lip]))
        start, left = lip, square
        while start > end and left > 0.0:
            start -= 1
            push = min(NOVICE.throttle * course.vehicle.acceleration, float(grips[start]))
            push -= pull(course.vehicle, float(course.grades[start]))
            left -= 2.0 * spacing * _SURE_PUSH * push
        end = landing
        jumps.append(RunUp(start * spacing, lip * spacing, end * spacing, square))
    return jumps
