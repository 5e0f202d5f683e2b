"""Keeping cars out of each other."""

import math
from collections.abc import Callable, Sequence

from .vehicle import Body, Place

Confine = Callable[[int, Place], object]

_MOST_PASSES = 40  # A push can cause the next overlap, all the way along a queue.
SLACK = 0.005  # m of overlap that is left alone, so that the passes end.
BOUNCE = 0.1  # The share of the closing speed that comes back.
# Cars are sorted along this direction, which no straight drawn on a grid is square to.
_SWEEP_X, _SWEEP_Y = 0.96, 0.28


def separate(
    bodies: Sequence[Body],
    same_deck: Callable[[int, int], bool],
    confine: Confine | None = None,
) -> set[tuple[int, int]]:
    """Push overlapping bodies apart, and give the pairs of indices that touched.

    `confine` is told of each body that is pushed, and from where, and may move it back.
    """
    touched: set[tuple[int, int]] = set()
    vehicle = bodies[0].vehicle
    diagonal = math.sqrt(vehicle.length * vehicle.length + vehicle.width * vehicle.width)
    for _ in range(_MOST_PASSES):
        pushed = False
        for i, j in close_pairs(bodies, diagonal):
            a, b = bodies[i], bodies[j]
            push = _overlap(a, b)
            if push and same_deck(i, j):
                starts = (a.x, a.y, a.dx, a.dy), (b.x, b.y, b.dx, b.dy)
                _collide(a, b, *push)
                if confine:
                    confine(i, starts[0])
                    confine(j, starts[1])
                touched.add((i, j) if i < j else (j, i))
                pushed = True
        if not pushed:
            break
    return touched


def close_pairs(bodies: Sequence[Body], reach: float) -> list[tuple[int, int]]:
    """The indices of those whose centres are that near in plan."""
    squared = reach * reach
    keys = [each.x * _SWEEP_X + each.y * _SWEEP_Y for each in bodies]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    pairs, first, before = [], 0, -math.inf
    for i in order:
        if before >= (least := keys[i] - reach):
            while keys[order[first]] < least:
                first += 1
            a, row = bodies[i], first
            while (j := order[row]) != i:
                dx, dy = a.x - bodies[j].x, a.y - bodies[j].y
                if dx * dx + dy * dy < squared:
                    pairs.append((i, j))
                row += 1
        before = keys[i]
    return pairs


def _overlap(a: Body, b: Body) -> tuple[float, float, float] | None:
    """The direction from `a` to `b` in which they met, and how far they are into each other."""
    length, width, dx, dy = a.vehicle.length / 2.0, a.vehicle.width / 2.0, a.dx, a.dy
    cos, sin = abs(dx * b.dx + dy * b.dy), abs(dx * b.dy - dy * b.dx)
    x, y, abreast = b.x - a.x, b.y - a.y, width + width * cos + length * sin
    if abs(y * dx - x * dy) >= abreast:
        return None
    in_line = length + length * cos + width * sin
    if abs(x * dx + y * dy) >= in_line:
        return None
    moved_x = (b.dx * b.speed - a.dx * a.speed) * a.tick
    moved_y = (b.dy * b.speed - a.dy * a.speed) * a.tick
    least, push, slack = math.inf, None, SLACK * a.scale.metres
    for nx, ny, extent in (
        (-a.dy, a.dx, abreast),
        (-b.dy, b.dx, abreast),
        (a.dx, a.dy, in_line),
        (b.dx, b.dy, in_line),
    ):
        now = x * nx + y * ny
        if abs(now) >= extent - slack:
            return None
        # They met on the axis that was the clearest a step ago. The shallowest one now would
        # squirt a fast car out of the side of the one that it ran into.
        before = now - (moved_x * nx + moved_y * ny)
        if extent - abs(before) < least:
            least = extent - abs(before)
            push = (nx, ny, extent - now) if before >= 0.0 else (-nx, -ny, extent + now)
    return push


def _collide(a: Body, b: Body, nx: float, ny: float, depth: float) -> None:
    shift = depth / 2.0 + SLACK * a.scale.metres
    a.x, a.y = a.x - nx * shift, a.y - ny * shift
    b.x, b.y = b.x + nx * shift, b.y + ny * shift
    # The tyres take whatever part of the blow is across a car.
    along_a, along_b = a.dx * nx + a.dy * ny, b.dx * nx + b.dy * ny
    closing = a.speed * along_a - b.speed * along_b
    if closing > 0.0:
        blow = closing * (1.0 + BOUNCE) / 2.0
        a.speed -= blow * along_a
        b.speed += blow * along_b
