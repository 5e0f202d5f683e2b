"""What lies on and under the road for the game's sake: zippers, and floors that rescue a kart."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, norm, rightward, unit
from ....level import Marker
from ....scale import GRAVITY
from ....track.layout import Layout
from ....track.names import node_name
from ....track.nearest import nearest_road
from ....track.poses import point_in
from ....track.section import JUMP, owner_of, stretches, usual_width
from .karts import KART, SLOWEST, TOP_SPEED

_LIFT = 0.04  # Metres over the road, and over its paint.
_CELLS = 4  # Along each side of a pad, so that it follows the road's twist.
_LAUNCH = 3.0  # Metres of the ramp that a jump's zipper covers.
_DRAG = -math.log(0.8)  # In the air, a kart loses a fifth of its speed each second.
_SPARE = 1.2  # Times the least speed that clears a gap.
_FASTEST = 1.6 * TOP_SPEED  # What the game's own zippers give.
_FALL = 2.0  # Metres, after which a kart is rescued.
_HEADROOM = 3.0  # That a road needs under such a floor.
_BEYOND = 100.0  # Metres by which the lowest floor is wider than the world.


@dataclass(frozen=True, slots=True)
class Jump:
    """A gap. The game puts a kart that fell in back just before it, with no run-up.

    It would fall again for ever, but for a zipper on the lip that gives it the speed at once.
    """

    name: str
    ramp: int
    """The sector before it."""
    sectors: list[int]
    length: float
    needed: float
    """The least speed that clears it, which may be infinite."""

    @property
    def launch(self) -> tuple[int, int]:
        """The zipper's speed, and the seconds in the air."""
        speed = math.ceil(min(_SPARE * self.needed, _FASTEST))
        return speed, math.ceil(self.length / speed)

    @property
    def warning(self) -> str | None:
        if _SPARE * self.needed > _FASTEST:
            return (
                f"The karts are too slow for the jump at {self.name}, so a race may never end. "
                "Shorten the gap, lower the landing or steepen the ramp."
            )
        if self.needed > SLOWEST:
            return (
                f"The jump at {self.name} needs {self.needed:.0f} m/s, and the slowest karts reach "
                f"{SLOWEST:.0f} m/s. The zipper on its lip throws them over."
            )
        return None


def jumps_of(layout: Layout) -> Iterator[Jump]:
    sectors, centres = layout.sectors, layout.centres
    gaps = (stretches(layout, "span") == JUMP) & sectors.routed
    for first in np.flatnonzero(gaps).tolist():
        ramp = int(np.argmax(sectors.target == sectors.source[first]))
        if gaps[ramp]:
            continue
        rows = [first]
        while gaps[row := int(np.argmax(sectors.source == sectors.target[rows[-1]]))]:
            if row in rows:
                break
            rows.append(row)
        foot, lip = centres[sectors.source[ramp]], centres[sectors.source[first]]
        gap = centres[sectors.target[rows[-1]]] - lip
        grade, length = (lip[2] - foot[2]) / sectors.lengths[ramp], float(norm(gap))
        name = node_name(owner_of(layout, first))
        yield Jump(name, ramp, rows, length, _least_speed(grade, length, gap[2]))


def _least_speed(grade: float, length: float, rise: float) -> float:
    """That carries a kart from a ramp to a place so far away and so much higher."""
    seconds = np.arange(0.01, 10.0, 0.01)
    coasted = (1.0 - np.exp(-_DRAG * seconds)) / _DRAG  # Metres for each m/s that it leaves with.
    fallen = GRAVITY * (seconds - coasted) / _DRAG
    speeds = length * math.hypot(1.0, grade) / coasted
    return float(np.min(speeds[grade * length - fallen >= rise], initial=math.inf))


def boost_pad(layout: Layout, marker: Marker) -> Floats:
    """(along, across, 3): a grid of points from its back left corner."""
    angle, size = math.radians(marker.heading), max(marker.size, KART.width)
    forward = np.array([math.cos(angle), math.sin(angle)])
    steps = np.linspace(-size / 2.0, size / 2.0, _CELLS + 1)
    points = np.tile(np.array(marker.position, np.float64), (_CELLS + 1, _CELLS + 1, 1))
    points[..., :2] += steps[:, None, None] * forward + steps[:, None] * rightward(forward)
    return _laid(layout, points, size)


def launch_pad(layout: Layout, jump: Jump) -> Floats:
    """The same, from edge to edge of the lip."""
    left, right = (np.array(point_in(layout, jump.ramp, 1.0, side)) for side in (-1.0, 1.0))
    ends = layout.centres[[layout.sectors.source[jump.ramp], layout.sectors.target[jump.ramp]]]
    back = (ends[0] - ends[1]) * _LAUNCH / math.dist(*ends)
    lip = np.linspace(left, right, _CELLS + 1)
    return _laid(layout, np.linspace(lip + back, lip + back / 100.0, _CELLS + 1), _LAUNCH)


def _laid(layout: Layout, grid: Floats, reach: float) -> Floats:
    """On the road, unless its middle is further from that than `reach`."""
    points = grid.reshape(-1, 3).copy()
    road = nearest_road(layout, points, int(np.count_nonzero(layout.sectors.routed)))
    if road.beside[len(points) // 2] <= reach:
        points[:, 2] -= road.above
    points[:, 2] += _LIFT
    return points.reshape(grid.shape)


def floor_of_gap(layout: Layout, jump: Jump) -> Floats | None:
    """A grid too. There is none where another road runs through the gap."""
    sectors, margin = layout.sectors, usual_width(layout)
    gates = [*sectors.source[jump.sectors], sectors.target[jump.sectors[-1]]]
    left, right = layout.left[gates], layout.right[gates]
    wing = np.pad(margin * unit(right - left), ((0, 0), (0, 1)))
    grid = np.stack([left - wing, right + wing], axis=1)
    grid[..., 2] = grid[[0, -1], :, 2].min() - _FALL
    samples = np.linspace(grid[:, 0], grid[:, 1], 2 * _CELLS + 1)
    samples = np.linspace(samples[:, :-1], samples[:, 1:], 2 * _CELLS + 1).reshape(-1, 3)
    road = nearest_road(layout, samples, int(np.count_nonzero(sectors.routed)))
    crossed = (road.beside == 0.0) & (road.above > -_FALL / 2.0) & (road.above < _HEADROOM)
    return None if (crossed & ~np.isin(road.sectors, jump.sectors)).any() else grid


def lowest_floor(low: Floats, high: Floats) -> Floats:
    """Under a world with these bounds."""
    (west, south, bottom), (east, north, _) = low - (_BEYOND, _BEYOND, _FALL), high + _BEYOND
    return np.array([[(x, y, bottom) for x in (west, east)] for y in (south, north)])
