"""Adding up a cost's gradient and banded Hessian, from terms that each touch a few unknowns."""

import numpy as np

from ..arrays import Floats, Ints


class Terms:
    """Which unknowns each term touches. That stays the same from one Newton step to the next."""

    def __init__(self, unknowns: Ints, count: int) -> None:
        """`unknowns` is (touched, terms), of a ring of `count` unknowns."""
        self.unknowns, self._count = unknowns, count
        rows, columns = (unknowns[each] for each in np.triu_indices(len(unknowns)))
        apart = (columns - rows) % count
        self._places = np.where(
            2 * apart <= count, apart * count + rows, (count - apart) * count + columns
        )

    def total(self, values: Floats) -> Floats:
        """For each unknown, the sum of its values. They are shaped like `unknowns`."""
        return _totals(self.unknowns, values, self._count)

    def add_squares(self, bands: Floats, parts: list[tuple[Floats, Floats]]) -> None:
        """Add each part's weights times the outer products of its slopes to the matrix."""
        products = np.zeros(self._places.shape)
        for weights, slopes in parts:
            first = 0
            for row, weighted in enumerate(weights * slopes):
                products[first : first + len(slopes) - row] += weighted * slopes[row:]
                first += len(slopes) - row
        bands += _totals(self._places, products, bands.size).reshape(bands.shape)


def _totals(places: Ints, values: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(places.ravel(), values.ravel(), count), dtype=np.float64)
