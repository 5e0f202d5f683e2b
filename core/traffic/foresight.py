"""Where cars are about to drive, for those who must keep out of their way."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .simulation import Traffic


def trails(traffic: Traffic, cars: Sequence[int], metres: Floats) -> tuple[Floats, Floats]:
    """Each car's positions and headings so many metres on, as far as it has leave to drive."""
    marks = np.empty((len(cars), len(metres)))
    for row, number in enumerate(cars):
        car = traffic._cars[number]
        queue, move, here = car.place.queue, car.move, car.place.station(traffic._fleet)
        stations = here + metres
        if move and car.permit and not car.clearing:
            turned = stations - queue.length
            beyond = move.exit.base + np.minimum(turned - move.length, max(move.exit.line, 0.0))
            onward = np.where(turned < move.length, move.base + turned, beyond)
            marks[row] = np.where(turned < 0.0, queue.base + stations, onward)
        else:
            marks[row] = queue.base + np.minimum(stations, min(max(queue.line, here), queue.length))
    return traffic._streets.paths.poses(marks)[:2]
