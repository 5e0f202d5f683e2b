"""Strips that run along a track's sectors, and the mesh that they make."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..materials import TRACK_MATERIALS
from ..mesh import Mesh, plan_uvs, trimmed
from .mouths import drape
from .roadway import SPECK, Roadway
from .section import JUMP
from .sectors import Sectors

SPARE = len(TRACK_MATERIALS) - 3
"""See `Mesh.spare`."""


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


def strip_mesh(road: Roadway, surface: Sequence[Strip], paint: Sequence[Strip]) -> Mesh:
    """The first of `surface` has the main route. The others lie side by side on the same rows."""
    geometry, strips = road.geometry, [*surface, *paint]
    quads = Strip(*(np.concatenate(each, axis=-1) for each in zip(*strips, strict=True)))
    firsts = np.cumsum([0, *(len(strip.rows) for strip in strips)])
    stop, rungs = firsts[len(surface)], rungs_of(geometry.sectors, quads, firsts)
    vertices = road.points(rungs.rows, rungs.along, rungs.across).reshape(-1, 3)
    corners, ends = np.empty((len(quads.rows), 4), np.int64), 2 * rungs.exits
    for corner, step in enumerate((-2, -1, 1, 0)):
        np.add(ends, step, out=corners[:, corner])
    paved = rungs.exits[stop - 1] + 1
    if road.mouths:
        marks = np.repeat(within(rungs.rows, rungs.along), 2)
        showing = drape(road.mouths, vertices, marks, road.width, 2 * paved)
    for side in range(2):
        vertices[side::2, 2] += rungs.lifts
    uvs = _uvs(road, rungs, vertices, paved).take(corners.ravel(), axis=0)
    places = _places(road, rungs, corners)

    same = specks = _specks(vertices, rungs.exits, SPECK * road.width)
    if road.mouths:  # Each column's left side is the right side of the one before.
        lefts = corners[firsts[2] : stop, [0, 3]].ravel()
        rights = corners[firsts[1] : firsts[len(surface) - 1], [1, 2]].ravel()
        same = np.concatenate([same, np.column_stack([lefts, rights])])
        vertices = np.column_stack([vertices, showing])  # So that it stays with its vertex.
    if geometry.closed:  # The road's last rung on the main route is its first.
        last = np.searchsorted(surface[0].rows, len(geometry.topology.main)) - 1
        same = np.concatenate([same, np.column_stack([corners[last, [3, 2]], (0, 1)])])
    vertices, corners = _merged(vertices, corners, same)
    mesh = Mesh(
        vertices=vertices,
        corners=corners.ravel(),
        uvs=uvs,
        sides=np.full(len(corners), 4),
        slots=quads.slots,
        materials=TRACK_MATERIALS,
        spare=SPARE,
        smooth=True,
        places=places,
    )
    bare = not geometry.track.look.surface
    if bare or len(specks) or (road.spans == JUMP).any():
        shown = road.spans.take(quads.rows) != JUMP
        shown[:stop] &= not bare
        mesh = _tidied(mesh, shown)
    if road.mouths:
        mesh = trimmed(replace(mesh, vertices=mesh.vertices[:, :3]), mesh.vertices[:, 3])
    return mesh


def within(rows: Ints, along: Floats) -> Floats:
    """Marks, in which a sector's exit is not yet the next row."""
    marks: Floats = rows + np.minimum(along, 1.0 - 1e-9)
    return marks


class _Rungs(NamedTuple):
    """Pairs of vertices. Each quad ends on a rung of its own, and begins on the one before."""

    rows: Ints
    along: Floats
    across: Floats
    """(2, rungs): of the left vertex and of the right."""
    lifts: Floats
    exits: Ints
    """The rung on which each quad ends."""


def rungs_of(sectors: Sectors, quads: Strip, firsts: Ints) -> _Rungs:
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


def _uvs(road: Roadway, rungs: _Rungs, vertices: Floats, paved: int) -> Floats:
    """Of each vertex. The first `paved` rungs are the surface's."""
    track, rows, along = road.geometry.track, rungs.rows, rungs.along
    distances = road.distances(rows, along)
    if track.look.uvs == "metres" or (track.look.uvs == "auto" and track.shape == "smooth"):
        halves, uvs = road.geometry.gates.halves, np.empty((len(vertices), 2))
        entry, exit_ = 2.0 * np.sqrt(np.einsum("ij,ij->i", halves, halves)).take(road.gates)
        widths = entry.take(rows) + along * (exit_ - entry).take(rows)
        for side in range(2):
            np.multiply(rungs.across[side] - 0.5, widths, out=uvs[side::2, 0])
            uvs[side::2, 1] = distances
        return uvs
    uvs = plan_uvs(vertices)
    mean_width = max(float(road.geometry.widths[: len(track.nodes)].mean()), 1e-6)
    for side in range(2):
        uvs[side : 2 * paved : 2, 0] = rungs.across[side, :paved]
        uvs[side : 2 * paved : 2, 1] = distances[:paved] / mean_width
    return uvs


def _places(road: Roadway, rungs: _Rungs, corners: Ints) -> NDArray[np.float32]:
    """Of each corner. Two links share a rung, which ends the one and begins the other."""
    places = np.empty((2 * len(rungs.rows), 3), np.float32)
    keys, starts, lengths = (each.take(rungs.rows) for each in road.links)
    shares = (road.distances(rungs.rows, rungs.along) - starts) / lengths
    for side in range(2):
        for axis, values in enumerate((shares, rungs.across[side], keys)):
            places[side::2, axis] = values
    places = places.take(corners, axis=0)
    firsts = np.flatnonzero(places[:, 0, 2] != places[:, 2, 2])
    places[firsts, :2, 0], places[firsts, :2, 2] = 0.0, places[firsts, 2:, 2]
    return places.reshape(-1, 3)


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
