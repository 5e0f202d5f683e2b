"""What lies over or under what. Floors are (triangles, 3, 3), and face up."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Bools, Floats, Ints, cross, dot, norm

_BLOCK = 40_000  # Pairs of boxes that are compared at once.
_LOT = 20_000  # Pairs that meet, and are worked on at once.


def upward(triangles: Floats) -> Floats:
    """Those that can be floors."""
    spans = triangles[:, 1:] - triangles[:, :1]
    found: Floats = triangles[cross(spans[:, 0], spans[:, 1]) > 1e-9 * norm(spans).sum(axis=1) ** 2]
    return found


def lowest(floors: Floats, points: Floats) -> Floats:
    """The height of the lowest floor at each point, or infinity."""
    found = np.full(len(points), np.inf)
    for rows, heights in _heights(floors, points):
        np.minimum.at(found, rows, heights)
    return found


def carried(floors: Floats, points: Floats, within: float) -> Bools:
    """Whether each point has a floor so near, above it or below."""
    found = np.zeros(len(points), np.bool_)
    for rows, heights in _heights(floors, points):
        found[rows[np.abs(heights - points[rows, 2]) < within]] = True
    return found


def distances(lines: Floats, points: Floats, most: Floats) -> Floats:
    """In plan, from each point to the nearest of (lines, 2, 3), or else its `most`."""
    found = most.copy()
    squares = points[:, None, :2] + most[:, None, None] * np.array([[-1.0], [1.0]])
    for rows, others in _meeting(squares, lines):
        offsets, spans = (
            points[rows, :2] - lines[others, 0, :2],
            np.diff(lines[others], axis=1)[:, 0],
        )
        along = (dot(offsets, spans) / dot(spans, spans).clip(1e-30)).clip(0.0, 1.0)
        np.minimum.at(found, rows, norm(offsets - along[:, None] * spans[:, :2]))
    return found


def pressed(points: Floats, triangles: Ints, floors: Floats, softness: Floats) -> Floats:
    """Heights that put every triangle under every floor. Softer points give way more.

    Two planes are furthest apart at a corner of the shape that they share in plan. That is a
    corner of one of the triangles, or a place where their sides cross.
    """
    drops, faces = np.zeros(len(points)), points[triangles]
    for rows, others in _meeting(faces, floors):
        close = faces[rows, :, 2].max(axis=1) > floors[others, :, 2].min(axis=1)
        rows, face, floor = rows[close], faces[rows[close]], floors[others[close]]
        places = np.concatenate([face[..., :2], floor[..., :2], _crossings(face, floor)], axis=1)
        on_face, on_floor = _shares(face[:, None], places), _shares(floor[:, None], places)
        excess = (on_face * face[:, None, :, 2] - on_floor * floor[:, None, :, 2]).sum(axis=2)
        pairs, at = np.nonzero((excess > 0.0) & (np.minimum(on_face, on_floor).min(axis=2) > -1e-7))
        corners, shares = triangles[rows[pairs]], on_face[pairs, at].clip(0.0)
        giving = shares * softness[corners]
        needed = giving * (excess[pairs, at] / (giving * shares).sum(axis=1))[:, None]
        np.maximum.at(drops, corners.ravel(), needed.ravel())
    heights: Floats = points[:, 2] - drops
    return heights


def _heights(floors: Floats, points: Floats) -> Iterator[tuple[Ints, Floats]]:
    """In lots: a point's row for each floor at its place, and that floor's height there."""
    for rows, others in _meeting(points[:, None], floors):
        shares = _shares(floors[others], points[rows])
        on = shares.min(axis=1) > -1e-7
        yield rows[on], (shares[on] * floors[others[on], :, 2]).sum(axis=1)


def _shares(triangles: Floats, points: Floats) -> Floats:
    """How much of each corner makes up each point, in plan."""
    a, b, c = (triangles[..., corner, :2] for corner in range(3))
    area, offsets = cross(b - a, c - a), points[..., :2] - a
    second, third = cross(offsets, c - a) / area, cross(b - a, offsets) / area
    return np.stack([1.0 - second - third, second, third], axis=-1)


def _crossings(ones: Floats, others: Floats) -> Floats:
    """(pairs, 9, 2): the point on each side of one that is nearest to each side of the other."""
    starts, ends = ones[:, :, None, :2], np.roll(ones, 1, axis=1)[:, :, None, :2]
    ways = (np.roll(others, 1, axis=1) - others)[:, None]
    before, after = (cross(ways, each - others[:, None, :, :2]) for each in (starts, ends))
    shares = (before / np.where(before == after, np.inf, before - after)).clip(0.0, 1.0)
    found: Floats = starts + shares[..., None] * (ends - starts)
    return found.reshape(-1, 9, 2)


def _meeting(ones: Floats, others: Floats) -> Iterator[tuple[Ints, Ints]]:
    """In lots: the rows of shapes, each (shapes, corners, 2 or 3), whose boxes meet in plan."""
    (low, high), (other_low, other_high) = (
        (each[..., :2].min(axis=1), each[..., :2].max(axis=1)) for each in (ones, others)
    )
    waiting = [(np.arange(len(ones)), np.arange(len(others)))] if len(ones) else []
    found: list[Ints] = []
    count = 0
    while waiting:
        rows, near = waiting.pop()
        least, most = low[rows].min(axis=0), high[rows].max(axis=0)
        near = near[((other_low[near] <= most) & (other_high[near] >= least)).all(axis=1)]
        if len(rows) > 1 and len(rows) * len(near) > _BLOCK:
            order = np.argsort(low[rows, np.argmax(most - least)], kind="stable")
            waiting += [(half, near) for half in np.array_split(rows[order], 2)]
            continue
        met = np.ones((len(rows), len(near)), np.bool_)
        for axis in (0, 1):
            met &= other_low[near, axis] <= high[rows, axis, None]
            met &= other_high[near, axis] >= low[rows, axis, None]
        i, j = np.nonzero(met)
        found.append(np.array([rows[i], near[j]]))
        if (count := count + len(i)) > _LOT or not waiting:
            lot, found, count = np.concatenate(found, axis=1), [], 0
            yield lot[0], lot[1]
