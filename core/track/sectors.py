"""A track's sectors, and what makes one faulty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, cross
from .height import height_terms

STRAIGHT = 1e-9
"""The sine of a turn that is rounding and no dent."""
_PIVOT = 2e-3  # Metres. An edge that is shorter is a point, but for rounding.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sectors:
    """The quads between gates: the main route's in order, then each branch's, then loose ones."""

    source: Ints
    """The row of the entry gate."""
    target: Ints
    from_nodes: Ints
    """The row of the node whose link it is on, as `to_nodes` is that of the link's other end."""
    to_nodes: Ints
    directions: Floats
    """(sectors, 2) unit vectors."""
    lengths: Floats
    corners: Floats
    """(sectors, 4, 3), anticlockwise: entry left, entry right, exit right, exit left."""
    entry_stations: Floats
    """NaN for a sector on no complete route."""
    exit_stations: Floats
    """The lap's length, not zero, where a lap ends."""
    ends_lap: Bools
    """Whether the exit is a circuit's start gate, or the gate beside that on a pit lane."""
    routes: Ints
    """0 on the main route, `i + 1` on branch `i`, and -1 on no complete route."""
    creases: Floats | None = None
    """(gates, 2, 2), if a branch crosses the foot of a bank: how far the bank, and the level road
    beside it, are above each gate's left and right end. Zero elsewhere.
    """

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def columns(self) -> Floats:
        """(3, 4, sectors): `corners` by axis, on which arithmetic is several times as fast."""
        return self.corners.T.copy()

    @cached_property
    def turns(self) -> Floats:
        """(sectors, 4): the sine of the turn at each corner. None is negative in a convex one."""
        return _turns(self._side_columns).T

    @cached_property
    def sides(self) -> Floats:
        """(sectors, 4, 2): the unit vector from each corner to the next.

        Where the road pivots on one of its edges, the sector is a triangle and that side is zero,
        even if rounding has made it a speck that points backwards.
        """
        return self._side_columns.T.copy()

    @cached_property
    def _side_columns(self) -> Floats:
        return _sides(self.columns)

    @cached_property
    def height_terms(self) -> Floats:
        """What `road_height` takes: (sectors, 4), or with creases (sectors, 8)."""
        return surface_terms(self.corners, self.creases, self.source, self.target)

    @cached_property
    def tilted(self) -> Bools:
        """The sectors with a gate whose ends differ in height."""
        heights = self.corners[..., 2]
        tilted: Bools = (heights[:, 0] != heights[:, 1]) | (heights[:, 2] != heights[:, 3])
        if self.creases is not None:
            tilted |= self.height_terms[:, [2, 3, 6, 7]].any(axis=1)
        return tilted

    def creased(self) -> dict[int, Floats]:
        """By row, (2, 4, 3): the corners of two surfaces, of which the road is the upper one."""
        if self.creases is None:
            return {}
        lifts = _corner_lifts(self.creases, self.source, self.target)
        rows = np.flatnonzero(lifts.any(axis=(1, 2)))
        sides = self.corners[rows, None] + lifts[rows, ..., None] * (0.0, 0.0, 1.0)
        return dict(zip(rows.tolist(), sides, strict=True))

    @property
    def routed(self) -> Bools:
        """The sectors that cars are tracked on."""
        return self.routes >= 0


def corners_of(left: Floats, right: Floats, source: Ints, target: Ints) -> Floats:
    # `take` is several times as fast as indexing, and the overlay lays a track out on each edit.
    rows = np.column_stack([source, source + len(left), target + len(left), target])
    return np.concatenate([left, right]).take(rows, axis=0)


def surface_terms(corners: Floats, creases: Floats | None, source: Ints, target: Ints) -> Floats:
    """`Sectors.height_terms` of the sectors between these gates."""
    heights = corners[..., 2]
    if creases is None:
        return height_terms(heights)
    lifts = _corner_lifts(creases, source, target)
    return np.hstack([height_terms(heights + lifts[:, side]) for side in range(2)])


def _corner_lifts(creases: Floats, source: Ints, target: Ints) -> Floats:
    return np.concatenate([creases[source], creases[target, :, ::-1]], 2)


def place_in(corners: Floats, points: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """For points and (..., 4, 3) sectors: `u`, `across`, and how far they are beside and beyond.

    Beside is negative between the edges, and beyond is zero between the gates.
    """
    left, span = corners[..., 0, :2], corners[..., 1, :2] - corners[..., 0, :2]
    ahead, widening = corners[..., 3, :2] - left, corners[..., 2, :2] - corners[..., 3, :2] - span
    offsets = points[..., :2] - left
    # The rung through a point solves a u² + b u + c = 0.
    a, c = cross(ahead, widening), cross(span, offsets)
    b = cross(widening, offsets) + cross(ahead, span)
    root = np.sqrt(np.maximum(b * b - 4.0 * a * c, 0.0))
    u = np.clip(2.0 * c / np.maximum(root - b, 1e-12), 0.0, 1.0)
    x, y = (offsets[..., i] - u * ahead[..., i] for i in range(2))
    rung_x, rung_y = (span[..., i] + u * widening[..., i] for i in range(2))
    widths = np.maximum(np.sqrt(rung_x * rung_x + rung_y * rung_y), 1e-9)
    across = 2.0 * (x * rung_x + y * rung_y) / widths**2 - 1.0
    beyond = np.abs(rung_x * y - rung_y * x) / widths
    return u, across, (np.abs(across) - 1.0) * widths / 2.0, beyond * (beyond > 1e-6 * widths)


def dents(turns: Floats) -> Ints:
    """How many corners of each quad point inwards. One that has no area counts as twisted."""
    flat = np.all(np.abs(turns) <= STRAIGHT, axis=1)
    return np.where(flat, 2, (turns < -STRAIGHT).sum(axis=1))


def faulty(corners: Floats) -> Bools:
    return dents(_turns(_sides(corners.T)).T) > 0


def _sides(columns: Floats) -> Floats:
    """(2, 4, sectors)."""
    sides = columns[:2].take((1, 2, 3, 0), axis=1)
    sides -= columns[:2]
    squares = sides[0] ** 2 + sides[1] ** 2
    sides /= np.sqrt(np.where(squares > 0.0, squares, 1.0))
    specks = squares < _PIVOT**2
    specks[::2] = False  # These sides are the gates.
    rows = np.flatnonzero(specks[1] | specks[3])
    if len(rows):
        dented = rows[np.any(_turns(sides[..., rows]) < -STRAIGHT, axis=0)]
        sides[..., dented] *= ~specks[:, dented]
    return sides


def _turns(sides: Floats) -> Floats:
    """(4, sectors)."""
    (x, y), (from_x, from_y) = sides, sides.take((3, 0, 1, 2), axis=1)
    turns: Floats = from_x * y - from_y * x
    return turns
