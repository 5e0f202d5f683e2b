"""Room on the map for pins and names.

They keep their size in pixels while the map is scaled, so each is tried on maps of several widths.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .frame import WIDTH, Frame

NARROW = 520
"""Pixels. A map that is narrower shows only the names that fit on a phone."""
_SCALES = np.array([310.0, NARROW, 740.0]) / WIDTH
_TURNS = np.radians(np.arange(16) * 22.5 - 90.0)
_DIRECTIONS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1)
_CLASH = 1000.0  # The cost of covering a label or leaving the map. A pixel of distance costs 1.
_COVER = 12.0  # The cost of each point of the road that is covered.
_MOST_COVERED = 3.0  # Of those points: a name may graze the road, but not cross it.


@dataclass(frozen=True, slots=True)
class Spot:
    offset: Floats
    """Pixels from the point to the middle of its label."""
    aside: Floats
    """As much again, in the map's units."""
    fits_narrow: bool
    fits_wide: bool


class Room:
    def __init__(self, frame: Frame, drawn: Floats) -> None:
        self._size = _SCALES[:, None, None] * (WIDTH, frame.height)
        self._drawn = drawn[:, :2]
        self._middles = np.zeros((len(_SCALES), 0, 2))
        self._halves = np.zeros((0, 2))

    def reserve(self, point: Floats, half: Floats, offset: Floats | float = 0.0) -> None:
        middle = _SCALES[:, None, None] * point[:2] + offset
        self._middles = np.concatenate([self._middles, middle], axis=1)
        self._halves = np.concatenate([self._halves, [half]])

    def find(
        self,
        point: Floats,
        half: Floats,
        gaps: Floats,
        clear: float = 0.0,
        *,
        optional: bool = False,
    ) -> Spot:
        """The best place for a box, one of `gaps` from a circle of `clear` units round the point.

        `half` is half of the box's size. Like the gaps, it is in pixels.
        """
        reach = np.clip(1.5 * _DIRECTIONS, -1.0, 1.0) * half
        offsets = (reach + gaps[:, None, None] * _DIRECTIONS).reshape(-1, 2)
        asides = np.tile(clear * _DIRECTIONS, (len(gaps), 1))
        middles = _SCALES[:, None, None] * (point[:2] + asides) + offsets
        apart = np.abs(middles[:, :, None] - self._middles[:, None])
        clashes = (apart < half + self._halves).all(axis=-1).sum(axis=-1)
        clashes += 2 * ((middles < half) | (middles > self._size - half)).any(axis=-1)
        within = (2.0 * half + gaps.max()) / _SCALES[0] + clear
        near = self._drawn[(np.abs(self._drawn - point[:2]) < within).all(axis=1)]
        apart = np.abs(middles[:, :, None] - _SCALES[:, None, None, None] * near)
        covered = (apart < half + 1.0).all(axis=-1).sum(axis=-1) * _SCALES[:, None]
        free = (clashes == 0) & (covered < _MOST_COVERED)
        costs = ((_CLASH * clashes + _COVER * covered) * _SCALES[:, None]).sum(axis=0)
        # Better left off a phone than off every screen.
        costs += np.repeat(gaps, len(_DIRECTIONS)) + optional * _CLASH * ~free[1:].all(axis=0)
        best = int(costs.round(3).argmin())
        fits = free[:, best]
        return Spot(offsets[best].round(), asides[best], bool(fits.all()), bool(fits[1:].all()))


def text_width(text: str) -> float:
    """About how many pixels it takes at the size of a place's name, in a wide font."""
    return sum(12.0 if _is_wide(each) else 8.4 if each.isupper() else 6.6 for each in text)


def _is_wide(letter: str) -> bool:
    return letter in "MWmw…" or unicodedata.east_asian_width(letter) in ("W", "F")
