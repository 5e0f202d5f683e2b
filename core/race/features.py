"""What a driver prepares for along a way: the run-up to a jump, and a boost beside the line."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..motion.gravity import pull
from ..scale import scale_of
from ..track.course import NOVICE, Course
from ..track.section import JUMP, stretches
from .lanes import Lanes

_TO_SPARE = 1.2  # Times the square of the least speed that clears a gap.
_SURE_PUSH = 0.8  # The share of a novice's acceleration that is counted on in a run-up.
_ON_THE_BOOST = 0.7  # The share of a boost's radius within which a driver aims.
# Seconds and speeds are those of a full-size car, and shrink with a model.
_MOVING_OVER = 1.8  # m/s sideways.
_SETTLING = 1.2  # Seconds.
_STRAIGHT_ENOUGH = 0.6  # The share of its grip that the line may take, round a detour.
_BRAKING = 0.8  # A boost is wasted if the speed squared must fall to this share just after it.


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


class Detour(NamedTuple):
    """Between two distances, the offsets that lead over a boost."""

    start: float
    end: float
    right: float
    left: float


def jumps_of(course: Course, novice: Floats, grips: Floats) -> list[RunUp]:
    """In order. `novice` has that driver's speeds squared, and `grips` the surface's m/s²."""
    if course.relief is None:
        return []
    gaps = (stretches(course.layout, "span") == JUMP)[np.array(course.sectors)[course.links]]
    jumps, spacing, end = [], course.spacing, 0
    for lip, _, least, _ in course.relief.jumps(np.sqrt(novice)):
        square = min(_TO_SPARE * least * least, float(novice[lip]))
        start, left = lip, square
        while start > end and left > 0.0:
            start -= 1
            push = min(NOVICE.throttle * course.vehicle.acceleration, float(grips[start]))
            push -= pull(course.vehicle, float(course.grades[start]))
            left -= 2.0 * spacing * _SURE_PUSH * push
        end = lip + 1
        while end < len(gaps) - 1 and gaps[end]:
            end += 1
        jumps.append(RunUp(start * spacing, lip * spacing, end * spacing, square))
    return jumps


def detours_of(course: Course, expert: Floats, grips: Floats, lanes: Lanes) -> list[Detour]:
    """In order, for the boosts that are safe and cheap to reach. Of a row, only the nearest."""
    scale, spacing = scale_of(course.vehicle.length), course.spacing
    detours: list[Detour] = []
    for distance, offset, radius in sorted(course.boosts, key=lambda x: abs(x.offset) - x.radius):
        right, left = offset - _ON_THE_BOOST * radius, offset + _ON_THE_BOOST * radius
        aside = min(max(0.0, right), left)
        row = min(max(int(distance / spacing), 0), len(expert) - 1)
        seconds = abs(aside) / (_MOVING_OVER * scale.speed) + _SETTLING * scale.seconds
        reach = seconds * float(np.sqrt(expert[row]))
        if any(x.start < distance and distance - reach < x.end for x in detours):
            continue
        if aside:
            steps = int(reach / spacing) + 1
            around = slice(max(row - steps, 0), row + steps)
            turning = np.abs(course.curvatures[around]) * expert[around] / grips[around]
            lane = aside - lanes.divide[row]
            if (
                not lanes.lowest[row] <= lane <= lanes.highest[row]
                or turning.max() > _STRAIGHT_ENOUGH
                or expert[row : row + steps // 2 + 1].min() < _BRAKING * expert[row]
            ):
                continue
        detours.append(Detour(distance - reach, distance, right, left))
    return sorted(detours)
