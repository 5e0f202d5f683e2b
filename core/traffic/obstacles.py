"""Things in the road that the simulation does not drive, such as a game's player."""

from collections.abc import Sequence
from dataclasses import dataclass

from .. import inputs
from ..city.driving import CAR_LENGTH, CAR_WIDTH
from ..errors import TrackwrightError
from ..limits import FARTHEST


@dataclass(frozen=True, slots=True)
class Obstacle:
    """A box that cars keep clear of. With no height in its position, it is on every deck."""

    position: Sequence[float]
    heading: float = 0.0
    """Radians, anticlockwise from +X."""
    length: float = CAR_LENGTH
    width: float = CAR_WIDTH
    speed: float = 0.0
    """In m/s along its heading, so that cars can follow it, and keep out of its way."""

    def __post_init__(self) -> None:
        if not inputs.are_numbers(self.position, 2, 3):
            given = inputs.shown(self.position)
            raise TrackwrightError(f"An obstacle needs 2 or 3 coordinates, not {given}.")
        for each in (*self.position, self.heading, self.length, self.width, self.speed):
            if not (inputs.is_number(each) and abs(each) <= FARTHEST):
                raise TrackwrightError(
                    "An obstacle needs a position, heading, size and speed that are numbers of up "
                    f"to {FARTHEST:,.0f}, not {inputs.shown(each)}."
                )
        if min(self.length, self.width) < 0.0:
            raise TrackwrightError(f"An obstacle needs a length and width of 0 or more: {self}.")
