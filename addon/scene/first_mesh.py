"""Where the first release put the vertices of a road mesh.

Its meshes have no stamp, so only these tell one that is as it was built from one that is not.
"""

import numpy as np

from ...core.arrays import Floats, Ints, cross, norm
from ...core.city.network import RoadNetwork
from ...core.city.paving import layered
from ...core.materials import ASPHALT
from ...core.mesh import polygons, weld
from ...core.track.geometry import TrackGeometry

# All in metres, whatever the road's width.
_LIFT = 0.02
_LINE_WIDTH = 0.25
_KERB_WIDTH = 0.9
_KERB_BLOCK = 2.0
_KERB_RADIUS = 120.0
_CHEQUER = 0.8
_TOWN_LIFTS = 0.05, 0.08


def first_town_vertices(network: RoadNetwork) -> Floats:
    return layered(network, _TOWN_LIFTS, first=True).vertices


def first_vertices(geometry: TrackGeometry) -> Floats:
    sectors = geometry.sectors
    corners = sectors.corners.copy()
    depth = np.where(sectors.routes < 0, sectors.routes.max(initial=0) + 1, sectors.routes)
    corners[..., 2] += (_LIFT * (1.0 + 2.0 / (1.0 + depth)))[:, None]
    forks = np.array(geometry.topology.alternate) >= 0
    merges = np.bincount(sectors.target, minlength=len(forks)) > 1
    plain = np.flatnonzero(~forks[sectors.source] & ~merges[sectors.target])
    share = _LINE_WIDTH / np.maximum(norm(corners[plain, 1] - corners[plain, 0]), _LINE_WIDTH)
    lines = [_patch(corners[plain], 0.0, 1.0, edge, edge + share) for edge in (0.0, 1.0 - share)]
    quads = [corners, *lines, _kerbs(geometry, corners, plain), *_chequers(geometry, corners)]
    return weld([polygons(ASPHALT, np.concatenate(quads))]).vertices


def _patch(
    quads: Floats, u0: Floats | float, u1: Floats | float, v0: Floats | float, v1: Floats | float
) -> Floats:
    """A piece of each quad, just above it: `u` runs along and `v` across."""
    u = np.stack([np.broadcast_to(each, len(quads)) for each in (u0, u0, u1, u1)], axis=-1)
    v = np.stack([np.broadcast_to(each, len(quads)) for each in (v0, v1, v1, v0)], axis=-1)
    weights = np.stack([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)], axis=-1)
    patches: Floats = weights @ quads + np.array((0.0, 0.0, _LIFT))
    return patches


def _kerbs(geometry: TrackGeometry, corners: Floats, plain: Ints) -> Floats:
    sectors = geometry.sectors
    turn = cross(geometry.forward[sectors.source], geometry.forward[sectors.target])
    bends = plain[np.abs(turn[plain]) * _KERB_RADIUS > sectors.lengths[plain]]
    blocks = 2 * np.clip(np.round(sectors.lengths[bends] / (2 * _KERB_BLOCK)), 1, 50).astype(int)
    rows, counts = np.repeat(bends, blocks), np.repeat(blocks, blocks)
    place = np.arange(len(rows)) - np.repeat(np.cumsum(blocks) - blocks, blocks)
    share = _KERB_WIDTH / np.maximum(norm(corners[rows, 1] - corners[rows, 0]), _KERB_WIDTH)
    near = np.where(turn[rows] > 0.0, -share, 1.0)
    return _patch(corners[rows], place / counts, (place + 1) / counts, near, near + share)


def _chequers(geometry: TrackGeometry, corners: Floats) -> list[Floats]:
    main, found = np.flatnonzero(geometry.sectors.routes == 0), []
    for at_end, row in enumerate([*main[:1], *([] if geometry.closed else main[-1:])]):
        columns = int(np.clip(norm(corners[row, 1] - corners[row, 0]) / _CHEQUER, 2, 100))
        step = _CHEQUER / max(geometry.sectors.lengths[row], 2 * _CHEQUER)
        column = np.arange(columns)
        u = column % 2 * step + (1.0 - 2.0 * step) * at_end
        quads = np.repeat(corners[row : row + 1], columns, axis=0)
        found.append(_patch(quads, u, u + step, column / columns, (column + 1) / columns))
    return found
