"""Strips that run along a track's sectors, and the mesh that they make.

A place along the sectors is a mark: a sector's row, plus the share of it that lies behind.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, running_total
from ..materials import Material
from ..mesh import Mesh, plan_uvs
from .geometry import TrackGeometry
from .mouths import Mouth, drape

SPECK = 2e-4
"""In road widths. An edge that is shorter becomes a point."""
_LINKS = 4099, 2**24 - 3  # A link's key is a hash of its nodes' ids that a float32 holds exactly.


class Strip(NamedTuple):
    """Quads, each within one sector, in driving order."""

    rows: Ints
    along: Floats
    """(quads, 2): where each begins and ends, from 0 at the entry gate to 1 at the exit."""
    left: Floats
    """(quads, 2): where its left side is at the two gates, from 0 at the left edge to 1."""
    right: Floats
    lifts: Floats
    """Metres above the road."""
    slots: Ints


def cut(marks: Floats, keep: Bools | None = None) -> tuple[Ints, Floats]:
    """A strip's `rows` and `along`, for the stretches between marks that include every gate."""
    along = np.empty((len(marks) - 1, 2))
    along[:, 0], along[:, 1] = marks[:-1], marks[1:]
    if keep is not None:
        along = along.compress(keep, axis=0)
    rows = along[:, 0].astype(np.int64)
    along -= rows[:, None]
    return rows, along


def with_marks(marks: Floats, more: Floats, lengths: Floats, gap: float) -> Floats:
    """Both, in order, but for those of `more` that are within `gap` metres of one of `marks`."""
    more = more[(more > 0.0) & (more < marks[-1])]
    after = np.searchsorted(marks, more)
    room = np.minimum(marks[after] - more, more - marks[after - 1]) * lengths[more.astype(np.int64)]
    return np.sort(np.concatenate([marks, more[room > gap]]), kind="stable")


def strip_mesh(
    geometry: TrackGeometry,
    asphalt: Sequence[Strip],
    paint: Sequence[Strip],
    materials: tuple[Material, ...],
    mouths: Sequence[Mouth],
    width: float,
) -> Mesh:
    """The first of `asphalt` has the main route. The others lie side by side on the same rows."""
    sectors, strips = geometry.sectors, [*asphalt, *paint]
    rows, along, left, right, lifts, slots = map(np.concatenate, zip(*strips, strict=True))
    firsts = np.cumsum([0, *(len(strip.rows) for strip in strips)])
    road = firsts[len(asphalt)]

    # Each quad ends on a rung of two vertices, and begins on its own or on the one before.
    fresh = np.ones(len(rows), np.bool_)
    marks = along + rows[:, None]
    fresh[1:] = (marks[1:, 0] != marks[:-1, 1]) | (lifts[1:] != lifts[:-1])
    fresh[1:] |= (along[1:, 0] == 0.0) & (sectors.source[rows[1:]] != sectors.target[rows[:-1]])
    fresh[firsts[firsts < len(rows)]] = True
    exits = np.cumsum(fresh + 1) - 1
    quads = np.repeat(np.arange(len(rows)), fresh + 1)
    u = along[:, 1].take(quads)
    u[exits[fresh] - 1] = along[fresh, 0]
    across = np.empty((len(quads), 2))
    for side, shares in enumerate((left, right)):
        entry = shares[:, 0].take(quads)
        across[:, side] = entry + u * (shares[:, 1].take(quads) - entry)
    vertices = _points(sectors.corners, rows.take(quads), u, across)
    vertices = vertices.reshape(-1, 3)
    corners = 2 * exits[:, None] + (-2, -1, 1, 0)
    shown = np.ones(len(rows), np.bool_)
    if mouths:
        within = rows.take(quads) + np.minimum(u, 1.0 - 1e-9)  # An exit is not the next row's.
        hidden = drape(mouths, vertices, np.repeat(within, 2), width)
        shown[:road] = ~hidden.take(corners[:road]).all(axis=1)
    vertices[:, 2] += np.repeat(lifts.take(quads), 2)

    uvs = plan_uvs(vertices).take(corners, axis=0)
    driven = running_total(sectors.lengths)
    distances = driven.take(rows)[:, None] + along * sectors.lengths.take(rows)[:, None]
    mean_width = max(float(geometry.widths[: len(geometry.track.nodes)].mean()), 1e-6)
    uvs[:road, :, 0] = across.take(corners[:road])
    uvs[:road, :, 1] = np.repeat(distances[:road] / mean_width, 2, axis=1)

    places = np.empty((len(rows), 4, 3), np.float32)
    keys, starts, lengths = (each.take(rows)[:, None] for each in _links(geometry, driven))
    places[..., 0] = np.repeat((distances - starts) / lengths, 2, axis=1)
    places[..., 1] = across.take(corners)
    places[..., 2] = keys

    same = _specks(vertices, corners, SPECK * width)
    if mouths:  # Each column's left side is the right side of the one before.
        lefts = corners[firsts[2] : road, [0, 3]].ravel()
        rights = corners[firsts[1] : firsts[len(asphalt) - 1], [1, 2]].ravel()
        same = np.concatenate([same, np.column_stack([lefts, rights])])
    if geometry.closed:  # The road's last rung on the main route is its first.
        last = np.searchsorted(asphalt[0].rows, len(geometry.topology.main)) - 1
        same = np.concatenate([same, np.column_stack([corners[last, [3, 2]], (0, 1)])])
    vertices, corners = _merged(vertices, corners, same)
    kept = corners != corners[:, [3, 0, 1, 2]]
    sides = np.full(len(rows), 4)
    uvs, places, corners = uvs.reshape(-1, 2), places.reshape(-1, 3), corners.ravel()
    if not (kept.all() and shown.all()):
        sides = kept.sum(axis=1)
        whole = shown & (sides > 2)
        kept = (kept & whole[:, None]).ravel()
        uvs, places, corners = (each.compress(kept, axis=0) for each in (uvs, places, corners))
        sides, slots = sides[whole], slots[whole]
        vertices, corners = _without(
            vertices, corners, np.bincount(corners, None, len(vertices)) > 0
        )
    return Mesh(
        vertices=vertices,
        corners=corners,
        uvs=uvs,
        sides=sides,
        slots=slots,
        materials=materials,
        smooth=True,
        places=places,
    )


def _points(corners: Floats, rows: Ints, u: Floats, across: Floats) -> Floats:
    """(rungs, 2, 3). A coordinate at a time is several times as fast as rows of three."""
    points = np.empty((len(rows), 2, 3))
    for axis in range(3):
        entry_left, entry_right, exit_right, exit_left = (
            corners[:, corner, axis].take(rows) for corner in range(4)
        )
        left = entry_left + u * (exit_left - entry_left)
        span = entry_right + u * (exit_right - entry_right) - left
        for side in range(2):
            points[:, side, axis] = left + across[:, side] * span
    return points


def _links(geometry: TrackGeometry, driven: Floats) -> tuple[Floats, Floats, Floats]:
    """For each sector: its link's key, how far along the sectors that begins, and its length."""
    sectors, ids = geometry.sectors, np.asarray(geometry.ids[: len(geometry.track.nodes)])
    factor, prime = _LINKS
    ids = (ids % prime).astype(np.int64)
    keys = (ids[sectors.from_nodes] * factor + ids[sectors.to_nodes]) % prime
    begins = np.diff(keys, prepend=-1) != 0
    bounds, link = driven[np.append(begins, True)], np.cumsum(begins) - 1
    return keys.astype(np.float64), bounds[link], np.maximum(np.diff(bounds), 1e-9)[link]


def _specks(vertices: Floats, corners: Ints, speck: float) -> Ints:
    """(pairs, 2): the ends of each edge that has no length in plan, the later vertex first."""
    x, y = vertices[:, 0], vertices[:, 1]
    pairs = []
    for step in (1, 2):  # Across a rung, and along to the next.
        near = np.flatnonzero(np.abs(x[step:] - x[:-step]) < speck)
        near = near[np.abs(y[near + step] - y[near]) < speck]
        if step == 1:
            near = near[near % 2 == 0]
        else:
            near = near[np.isin(near - near % 2, corners[:, 0])] if len(near) else near
        pairs.append(np.column_stack([near + step, near]))
    return np.concatenate(pairs)


def _merged(vertices: Floats, corners: Ints, same: Ints) -> tuple[Floats, Ints]:
    """With the first vertex of each pair replaced by the second, which is an earlier one."""
    if not len(same):
        return vertices, corners
    names, gone = np.arange(len(vertices)), same[:, 0]
    names[gone] = same[:, 1]
    while (names[names[gone]] != names[gone]).any():
        names[gone] = names[names[gone]]
    kept = np.ones(len(vertices), np.bool_)
    kept[gone] = False
    return vertices.compress(kept, axis=0), (np.cumsum(kept) - 1).take(names).take(corners)


def _without(vertices: Floats, corners: Ints, used: Bools) -> tuple[Floats, Ints]:
    return vertices.compress(used, axis=0), (np.cumsum(used) - 1).take(corners)
