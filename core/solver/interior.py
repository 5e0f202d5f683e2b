"""The part of a primal-dual interior-point method that keeps unknowns between their bounds."""

import numpy as np

from ..arrays import Floats
from .banded import solve_banded
from .shape import ahead

_TO_BOUND = 0.995  # How much of the way to a bound one step may go.
_LEAST_ROOM = 1e-6  # Between the bounds of an unknown that can move.
_INWARD = np.array([[1.0], [-1.0]])


class Box:
    """Unknowns strictly between bounds, and the forces with which the bounds push on them."""

    def __init__(self, bounds: Floats, start: Floats, inset: float, barrier: float) -> None:
        """`bounds` is (2, unknowns), lowest first. `inset` is the start's least share of room."""
        low, high = self._bounds = np.ascontiguousarray(bounds)  # Or numpy would loop by twos.
        self._free = high - low > _LEAST_ROOM
        self._mask = self._free.astype(np.float64)
        self.pairs = 2 * int(np.count_nonzero(self._free))
        """How many bounds can push."""
        margin = inset * (high - low)
        self.values: Floats = np.clip(start, low + margin, high - margin)
        self._slacks = self.slacks(self.values)
        self._forces = self._mask * barrier / self._slacks

    def slacks(self, values: Floats) -> Floats:
        return np.where(self._free, _INWARD * (values - self._bounds), 1.0)

    @property
    def gap(self) -> float:
        """The sum of slack * force, which is what the barrier still costs."""
        return float(np.sum(self._slacks * self._forces))

    def newton(self, gradient: Floats, bands: Floats, barrier: float) -> tuple[Floats, float]:
        """The step for a cost with that gradient and banded Hessian, and the gain it predicts."""
        mask, slacks = self._mask, self._slacks
        downhill = mask * (barrier * (1.0 / slacks[0] - 1.0 / slacks[1]) - gradient)
        if self.pairs < 2 * len(mask):
            bands = bands * mask * np.stack([ahead(mask, k % len(mask)) for k in range(len(bands))])
        # The factor keeps the matrix positive definite through rounding.
        bands[0] = bands[0] * (1.0 + 1e-14) + (self._forces / slacks).sum(axis=0) + (1.0 - mask)
        step = solve_banded(bands, downhill)
        return step, float(np.sum(downhill * step))

    def longest(self, step: Floats) -> float:
        """The share of a step that stays between the bounds."""
        return longest_share(_INWARD * step / self._slacks)

    def advance(self, step: Floats, share: float, barrier: float) -> float:
        """Take a share of the step. The forces follow as far as they can, which is the result."""
        change = self._mask * (barrier - self._forces * _INWARD * step) / self._slacks
        change -= self._forces
        followed = longest_share(change / np.where(self._free, self._forces, 1.0))
        self._forces = self._forces + followed * change
        self.values = self.values + share * step
        self._slacks = self.slacks(self.values)
        return followed


def longest_share(changes: Floats) -> float:
    """The share of a step, up to 1, that keeps values positive, given their relative changes."""
    return _TO_BOUND / max(_TO_BOUND, -float(changes.min()))
