"""A line as offsets along a route's gates: its links, its turns and their derivatives."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Complexes, Floats

Value = TypeVar("Value", bound=np.generic)

_SHORTEST = 1e-9  # m.


def ahead(values: NDArray[Value], rows: int = 1) -> NDArray[Value]:
    """Each gate's value from further round the ring. It is several times as quick as np.roll."""
    return np.concatenate([values[rows:], values[:rows]])


def behind(values: NDArray[Value]) -> NDArray[Value]:
    return np.concatenate([values[-1:], values[:-1]])


def in_plan(points: Floats) -> Complexes:
    return points[..., 0] + 1j * points[..., 1]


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

    @cached_property
    def link_terms(self) -> Complexes:
        """(3, links): from centre to centre, and what an offset at the tail or the head adds."""
        centres, across = in_plan(self.centres), in_plan(self.across)
        return np.array([ahead(centres) - centres, -across, ahead(across)])


class Shape:
    """The polyline through the gates at some offsets."""

    def __init__(self, gates: Gates, offsets: Floats) -> None:
        self.gates = gates
        between, by_tail, by_head = gates.link_terms
        self.links: Complexes = between + by_tail * offsets + by_head * ahead(offsets)
        self.lengths: Floats = np.maximum(np.abs(self.links), _SHORTEST)
        turned = self.links * behind(self.links).conj()
        angles = np.arctan2(turned.imag, turned.real)
        self.turns = gates.turning * angles
        """Radians to the left at each gate."""
        self.spans = (behind(self.lengths) + self.lengths) / 2.0
        self.bending = float((self.turns**2 / self.spans).sum())
        """The sum of curvature² * ds."""

    @cached_property
    def _growth(self) -> Complexes:
        """(2, links): the logarithm of each link, differentiated by the offsets at its ends."""
        return self.gates.link_terms[1:] * (self.links.conj() * (1.0 / self.lengths**2))

    @property
    def stretch(self) -> Floats:
        """(2, links): each link's length, differentiated by the offsets at its tail and head."""
        return self._growth.real * self.lengths

    @property
    def swing(self) -> Floats:
        """(2, links): the same for its heading."""
        return self._growth.imag

    def slopes(self, by_turn: Floats, by_arriving: Floats, by_leaving: Floats) -> Floats:
        """(3, gates): a gate's quantity, differentiated by the offsets before, at and after it.

        The arguments are its derivatives by the gate's turn and by the lengths of its two links.
        """
        swing, stretch = self.swing.copy(), self.stretch
        leaving = by_turn * swing + by_leaving * stretch
        arriving = ahead(by_arriving) * stretch - ahead(by_turn) * swing
        slopes = np.array([behind(arriving[0]), behind(arriving[1]) + leaving[0], leaving[1]])
        return slopes if self.gates.closed else self.gates.turning * slopes

    def linearise_bending(self) -> tuple[Floats, Floats]:
        """The gradient of `bending`, and the three bands of its Gauss-Newton matrix."""
        scale = np.sqrt(2.0 / self.spans)
        residuals = scale * self.turns
        by_length = residuals / (-4.0 * self.spans)
        before, at, after = self.slopes(scale, by_length, by_length)
        # From here on, each is by the offset at one gate: of the residual after it, or before it.
        following, previous = ahead(before), behind(after)
        gradient = following * ahead(residuals) + at * residuals + previous * behind(residuals)
        bands = [
            following**2 + at**2 + previous**2,
            following * ahead(at) + at * after,
            following * ahead(after),
        ]
        return gradient, np.array(bands)
