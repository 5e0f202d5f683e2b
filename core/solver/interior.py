"""The part of a primal-dual interior-point method that keeps unknowns between their bounds."""

import numpy as np

from ..arrays import Floats
from .banded import solve_banded
from .shape import ahead

_TO_BOUND = 0.995  # How much of the way to a bound one step may go.
_LEAST_ROOM = 1e-6  # Between the bounds of an unknown that can move.
_LEAST_FORCE = 0.5  # Of what the barrier asks of a bound at its distance.
_INWARD = np.array([[1.0], [-1.0]])


class Box:
    """Unknowns strictly between bounds, and the forces with which the bounds push on them."""

    def __init__(self, bounds: Floats, start: Floats, inset: float, barrier: float) -> None:
        """`bounds` is (2, unknowns), lowest first. `inset` is the start's least share of room."""
        low, high = self._bounds = np.ascontiguousarray(bounds)  # Or numpy would loop by twos.
        self._free = high - low > _LEAST_ROOM
        self._mask = self._free.astype(np.float64)
        self._inward, self._held = _INWARD * self._mask, 1.0 - self._mask
        self.pairs = 2 * int(np.count_nonzero(self._free))
        """How many bounds can push."""
        margin = inset * (high - low)
        self.values: Floats = np.clip(start, low + margin, high - margin)
        self._slacks = self.slacks(self.values)
        self._forces = self._mask * barrier / self._slacks

    def slacks(self, values: Floats) -> Floats:
        slacks: Floats = self._inward * (values - self._bounds) + self._held
        return slacks

    @property
    def gap(self) -> float:
        """The sum of slack * force, which is what the barrier still costs."""
        return float((self._slacks * self._forces).sum())

    def newton(self, gradient: Floats, bands: Floats, barrier: float) -> tuple[Floats, float]:
        """The step for a cost with that gradient and banded Hessian, and the gain it predicts."""
        mask, nearness = self._mask, 1.0 / self._slacks
        downhill = mask * (barrier * (nearness[0] - nearness[1]) - gradient)
        stiffness = self._forces * nearness
        if self.pairs < 2 * len(mask):
            bands = bands * mask * np.stack([ahead(mask, k % len(mask)) for k in range(len(bands))])
        # The factor keeps the matrix positive definite through rounding.
        bands[0] = bands[0] * (1.0 + 1e-14) + stiffness[0] + stiffness[1] + self._held
        step = solve_banded(bands, downhill)
        return step, float((downhill * step).sum())

    def longest(self, step: Floats) -> float:
        """The share of a step that stays between the bounds."""
        return longest_share(self._inward * step / self._slacks)

    def advance(self, step: Floats, share: float, barrier: float) -> float:
        """Take a share of the step. The forces follow as far as they can, which is the result."""
        change = self._mask * (barrier - self._forces * _INWARD * step) / self._slacks
        change -= self._forces
        followed = longest_share(change / np.where(self._free, self._forces, 1.0))
        self._forces = self._forces + followed * change
        self.values = self.values + share * step
        self._slacks = self.slacks(self.values)
        return followed

    def leap(self, step: Floats, share: float, barrier: float) -> None:
        """Take a share of the step, and all of the forces' step.

        Each force stops at its own least value, so that none holds the others back. That saves a
        quarter of the iterations, where a line search keeps the values from going astray.
        """
        forces = (barrier - self._forces * self._inward * step) / self._slacks
        self.values = self.values + share * step
        self._slacks = self.slacks(self.values)
        self._forces = self._mask * np.maximum(forces, _LEAST_FORCE * barrier / self._slacks)


def longest_share(changes: Floats) -> float:
    """The share of a step, up to 1, that keeps values positive, given their relative changes."""
    return _TO_BOUND / max(_TO_BOUND, -float(changes.min()))
