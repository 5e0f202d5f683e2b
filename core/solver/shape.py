"""A line as offsets along a route's gates: its links, its turns and their derivatives."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, cross, dot

Value = TypeVar("Value", bound=np.generic)

_SHORTEST = 1e-9  # m.


def ahead(values: NDArray[Value], rows: int = 1) -> NDArray[Value]:
    """Each gate's value from further round the ring. It is several times as quick as np.roll."""
    return np.concatenate([values[rows:], values[:rows]])


def behind(values: Floats) -> Floats:
    return ahead(values, -1)


@dataclass(frozen=True, eq=False)
class Gates:
    """One route's gates in driving order. An offset along one is in metres to the right.

    Link `i` leads from gate `i` to the next. An open route has a last link too, back to its
    first gate, which counts for nothing: so one ring-shaped computation serves both kinds.
    """

    centres: Floats
    """(gates, 2), as is `across`."""
    across: Floats
    closed: bool

    def points(self, offsets: Floats) -> Floats:
        return self.centres + (self.across.T * offsets).T

    @cached_property
    def turning(self) -> Floats:
        """1 where a line can turn, and 0 at an open route's ends."""
        turning = np.ones(len(self.centres))
        turning[[0, -1]] = self.closed
        return turning


class Shape:
    """The polyline through the gates at some offsets."""

    def __init__(self, gates: Gates, offsets: Floats) -> None:
        self.gates = gates
        self.points = gates.points(offsets)
        self.links = ahead(self.points) - self.points
        self.lengths: Floats = np.maximum(np.sqrt(dot(self.links, self.links)), _SHORTEST)
        arriving = behind(self.links)
        angles = np.arctan2(cross(arriving, self.links), dot(arriving, self.links))
        self.turns = gates.turning * angles
        """Radians to the left at each gate."""
        self.spans = (behind(self.lengths) + self.lengths) / 2.0
        self.bending = float(np.sum(self.turns**2 / self.spans))
        """The sum of curvature² * ds."""

    @cached_property
    def stretch(self) -> Floats:
        """(2, links): each link's length, differentiated by the offsets at its tail and head."""
        across = self.gates.across
        along: Floats = np.stack([-dot(self.links, across), dot(self.links, ahead(across))])
        return along / self.lengths

    @cached_property
    def swing(self) -> Floats:
        """(2, links): the same for its heading."""
        across = self.gates.across
        sideways: Floats = np.stack([-cross(self.links, across), cross(self.links, ahead(across))])
        return sideways / self.lengths**2

    def slopes(self, by_turn: Floats, by_arriving: Floats, by_leaving: Floats) -> Floats:
        """(3, gates): a gate's quantity, differentiated by the offsets before, at and after it.

        The arguments are its derivatives by the gate's turn and by the lengths of its two links.
        """
        (tail_swing, head_swing), (tail_stretch, head_stretch) = self.swing, self.stretch
        slopes = [
            by_arriving * behind(tail_stretch) - by_turn * behind(tail_swing),
            by_turn * (tail_swing - behind(head_swing))
            + by_arriving * behind(head_stretch)
            + by_leaving * tail_stretch,
            by_turn * head_swing + by_leaving * head_stretch,
        ]
        return self.gates.turning * np.stack(slopes)

    def linearise_bending(self) -> tuple[Floats, Floats]:
        """The gradient of `bending`, and the three bands of its Gauss-Newton matrix."""
        scale = np.sqrt(2.0 / self.spans)
        residuals = scale * self.turns
        by_length = -residuals / (4.0 * self.spans)
        before, at, after = self.slopes(scale, by_length, by_length)
        gradient = ahead(before * residuals) + at * residuals + behind(after * residuals)
        bands = [
            ahead(before**2) + at**2 + behind(after**2),
            ahead(before * at) + at * after,
            ahead(before * after),
        ]
        return gradient, np.stack(bands)
