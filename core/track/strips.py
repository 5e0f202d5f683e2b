"""Strips that run along a track's sectors, and the mesh that they make.

A place along the sectors is a mark: a sector's row, plus the share of it that lies behind.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, running_total
from ..materials import Material
from ..mesh import Mesh, plan_uvs
from .geometry import TrackGeometry
from .height import road_height
from .mouths import Mouth, drape
from .sectors import Sectors

SPECK = 2e-4
"""In road widths. An edge that is shorter becomes a point."""
_LINKS = 4099, 2**24 - 3  # A link's key is a hash of its nodes' ids that a float32 holds exactly.


class Strip(NamedTuple):
    """Quads, each within one sector, in driving order."""

    rows: Ints
    along: Floats
    """(2, quads): where each begins and ends, from 0 at the entry gate to 1 at the exit."""
    left: Floats
    """(2, quads): where its left side is at the two gates, from 0 at the left edge to 1."""
    right: Floats
    lifts: Floats
    """Metres above the road."""
    slots: Ints


def cut(marks: Floats, keep: Bools | None = None) -> tuple[Ints, Floats]:
    """A strip's `rows` and `along`, for the stretches between marks that include every gate."""
    along = np.array([marks[:-1], marks[1:]])
    if keep is not None:
        along = along.compress(keep, axis=1)
    rows = np.floor(along[0])
    along -= rows
    return rows.astype(np.int64), along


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
    quads = Strip(*(np.concatenate(each, axis=-1) for each in zip(*strips, strict=True)))
    firsts = np.cumsum([0, *(len(strip.rows) for strip in strips)])
    road, rungs = firsts[len(asphalt)], _rungs(sectors, quads, firsts)
    vertices = _points(sectors, rungs).reshape(-1, 3)
    corners, ends = np.empty((len(quads.rows), 4), np.int64), 2 * rungs.exits
    for corner, step in enumerate((-2, -1, 1, 0)):
        np.add(ends, step, out=corners[:, corner])
    shown, paved = np.ones(len(corners), np.bool_), rungs.exits[road - 1] + 1
    if mouths:
        within = rungs.rows + np.minimum(rungs.along, 1.0 - 1e-9)  # An exit is not the next row's.
        hidden = drape(mouths, vertices, np.repeat(within, 2), width, 2 * paved)
        shown[:road] = ~hidden.take(corners[:road]).all(axis=1)
    for side in range(2):
        vertices[side::2, 2] += rungs.lifts

    driven, uvs = running_total(sectors.lengths), plan_uvs(vertices)
    mean_width = max(float(geometry.widths[: len(geometry.track.nodes)].mean()), 1e-6)
    distances = _distances(sectors, driven, rungs.rows[:paved], rungs.along[:paved])
    for side in range(2):
        uvs[side : 2 * paved : 2, 0] = rungs.across[side, :paved]
        uvs[side : 2 * paved : 2, 1] = distances / mean_width
    uvs = uvs.take(corners.ravel(), axis=0)
    places = _places(geometry, driven, quads, rungs.across.T.take(corners))

    same = specks = _specks(vertices, rungs.exits, SPECK * width)
    if mouths:  # Each column's left side is the right side of the one before.
        lefts = corners[firsts[2] : road, [0, 3]].ravel()
        rights = corners[firsts[1] : firsts[len(asphalt) - 1], [1, 2]].ravel()
        same = np.concatenate([same, np.column_stack([lefts, rights])])
    if geometry.closed:  # The road's last rung on the main route is its first.
        last = np.searchsorted(asphalt[0].rows, len(geometry.topology.main)) - 1
        same = np.concatenate([same, np.column_stack([corners[last, [3, 2]], (0, 1)])])
    vertices, corners = _merged(vertices, corners, same)
    mesh = Mesh(
        vertices=vertices,
        corners=corners.ravel(),
        uvs=uvs,
        sides=np.full(len(corners), 4),
        slots=quads.slots,
        materials=materials,
        smooth=True,
        places=places,
    )
    return _tidied(mesh, shown) if len(specks) or mouths else mesh


class _Rungs(NamedTuple):
    """Pairs of vertices. Each quad ends on a rung of its own, and begins on the one before."""

    rows: Ints
    along: Floats
    across: Floats
    """(2, rungs): of the left vertex and of the right."""
    lifts: Floats
    exits: Ints
    """The rung on which each quad ends."""


def _rungs(sectors: Sectors, quads: Strip, firsts: Ints) -> _Rungs:
    """A quad that does not go on from the one before it gets a rung to begin on."""
    rows, (begins, ends), left, right, lifts, _ = quads
    fresh = np.ones(len(rows), np.bool_)
    fresh[1:] = (begins[1:] + rows[1:] != ends[:-1] + rows[:-1]) | (lifts[1:] != lifts[:-1])
    if (jumps := np.append(False, sectors.source[1:] != sectors.target[:-1])).any():
        fresh |= (begins == 0.0) & jumps.take(rows)
    fresh[firsts[firsts < len(rows)]] = True
    counts = fresh + 1
    exits, owners = np.cumsum(counts) - 1, np.repeat(np.arange(len(rows)), counts)
    along = ends.take(owners)
    along[exits[fresh] - 1] = begins[fresh]
    across = np.empty((2, len(owners)))
    for side, (entry, exit_) in enumerate((left, right)):
        np.add(entry.take(owners), along * (exit_ - entry).take(owners), out=across[side])
    return _Rungs(rows.take(owners), along, across, lifts.take(owners), exits)


def _points(sectors: Sectors, rungs: _Rungs) -> Floats:
    """(rungs, 2, 3). What lies beside the road is level with its edge."""
    rows, points = rungs.rows, np.empty((len(rungs.rows), 2, 3))
    for axis, (entry_left, entry_right, exit_right, exit_left) in enumerate(sectors.columns):
        left, span = (
            entry.take(rows) + rungs.along * (exit_ - entry).take(rows)
            for entry, exit_ in ((entry_left, exit_left), (entry_right, exit_right))
        )
        span -= left
        for side, across in enumerate(rungs.across.clip(0.0, 1.0) if axis == 2 else rungs.across):
            np.add(left, across * span, out=points[:, side, axis])
    if sectors.creases is not None:
        terms = sectors.height_terms.take(rows, axis=0).T
        for side, across in enumerate(rungs.across):
            points[:, side, 2] = road_height(terms, rungs.along, 2.0 * across - 1.0)
    return points


def _distances(sectors: Sectors, driven: Floats, rows: Ints, along: Floats) -> Floats:
    return driven.take(rows) + along * sectors.lengths.take(rows)


def _places(
    geometry: TrackGeometry, driven: Floats, quads: Strip, across: Floats
) -> NDArray[np.float32]:
    places = np.empty((len(quads.rows), 4, 3), np.float32)
    keys, starts, lengths = (each.take(quads.rows) for each in _links(geometry, driven))
    shares = (_distances(geometry.sectors, driven, quads.rows, quads.along) - starts) / lengths
    for corner in range(4):
        places[:, corner, 0], places[:, corner, 2] = shares[corner // 2], keys
    places[..., 1] = across
    return places.reshape(-1, 3)


def _links(geometry: TrackGeometry, driven: Floats) -> tuple[Floats, Floats, Floats]:
    """For each sector: its link's key, how far along the sectors that begins, and its length."""
    sectors, (factor, prime) = geometry.sectors, _LINKS
    ids = np.array([node.id % prime for node in geometry.track.nodes], np.int64)
    keys = (ids[sectors.from_nodes] * factor + ids[sectors.to_nodes]) % prime
    begins = np.diff(keys, prepend=-1) != 0
    bounds, link = driven[np.append(begins, True)], np.cumsum(begins) - 1
    return keys.astype(np.float64), bounds[link], np.maximum(np.diff(bounds), 1e-9)[link]


def _specks(vertices: Floats, exits: Ints, speck: float) -> Ints:
    """(pairs, 2): the ends of each edge that has no length in plan, the later vertex first."""
    x, y = vertices[:, 0], vertices[:, 1]
    pairs = []
    for step in (1, 2):  # Across a rung, and along to the next.
        near = np.flatnonzero(np.abs(x[step:] - x[:-step]) < speck)
        near = near[np.abs(y[near + step] - y[near]) < speck]
        if step == 1:
            near = near[near % 2 == 0]
        else:
            near = near[exits[np.searchsorted(exits, near // 2 + 1)] == near // 2 + 1]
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
    rows, firsts = np.flatnonzero(kept), names[gone]
    names[rows] = np.arange(len(rows))
    names[gone] = names[firsts]
    return vertices.take(rows, axis=0), names.take(corners)


def _tidied(mesh: Mesh, shown: Bools) -> Mesh:
    """Without the quads that are not shown, or the corners that merging has made repeats."""
    corners = mesh.corners.reshape(-1, 4).T
    kept = corners != corners.take((3, 0, 1, 2), axis=0)
    if kept.all() and shown.all():
        return mesh
    sides = sum(kept, np.zeros(len(shown), np.int64))
    whole = shown & (sides > 2)
    rows = np.flatnonzero((kept & whole).T)
    corners = mesh.corners.take(rows)
    used = np.bincount(corners, None, len(mesh.vertices)) > 0
    return replace(
        mesh,
        vertices=mesh.vertices.compress(used, axis=0),
        corners=(np.cumsum(used) - 1).take(corners),
        uvs=mesh.uvs.take(rows, axis=0),
        sides=sides[whole],
        slots=mesh.slots[whole],
        places=None if mesh.places is None else mesh.places.take(rows, axis=0),
    )
