"""A track's visible surface: asphalt, edge lines, kerbs and the start line."""

import numpy as np

from ..arrays import Floats, Ints, cross, norm, running_total
from ..materials import ASPHALT, RED_PAINT, WHITE_PAINT
from ..mesh import Mesh, polygons, weld
from .geometry import TrackGeometry

_LIFT = 0.02  # Metres between layers that would otherwise flicker through each other.
_LINE_WIDTH = 0.25
_KERB_WIDTH = 0.9
_KERB_BLOCK = 2.0
_KERB_RADIUS = 120.0  # Bends that are tighter get kerbs.
_CHEQUER = 0.8


def asphalt_lift(geometry: TrackGeometry) -> float:
    """How far the main route's asphalt lies above `road_height`, in metres."""
    widths = [node.width for node in geometry.track.nodes]
    return 0.006 * float(np.median(widths)) if widths else 0.0


def track_surfaces(geometry: TrackGeometry) -> Mesh:
    """U runs from 0 at the left edge to 1 at the right, and V along, in mean road widths.

    The main route lies on top, and each branch a little under the one before.
    """
    sectors = geometry.sectors
    corners = sectors.corners.copy()
    depth = np.where(sectors.routes < 0, sectors.routes.max(initial=0) + 1, sectors.routes)
    corners[..., 2] += (_LIFT * (1.0 + 2.0 / (1.0 + depth)))[:, None]
    along = running_total(sectors.lengths) / max(float(geometry.widths.mean()), 1e-6)
    uvs = np.empty((len(sectors), 4, 2))
    uvs[..., 0] = (0.0, 1.0, 1.0, 0.0)
    uvs[:, :2, 1], uvs[:, 2:, 1] = along[:-1, None], along[1:, None]

    forks = np.array(geometry.topology.alternate) >= 0
    merges = np.bincount(sectors.target, minlength=len(forks)) > 1
    plain = np.flatnonzero(~forks[sectors.source] & ~merges[sectors.target])
    share = _LINE_WIDTH / np.maximum(norm(corners[plain, 1] - corners[plain, 0]), _LINE_WIDTH)
    lines = [_patch(corners[plain], 0.0, 1.0, edge, edge + share) for edge in (0.0, 1.0 - share)]
    red, white = _kerbs(geometry, corners, plain)
    paint = np.concatenate([*lines, white, _chequers(geometry, corners)])
    return weld(
        [polygons(ASPHALT, corners, uvs), polygons(WHITE_PAINT, paint), polygons(RED_PAINT, red)]
    )


def _patch(
    quads: Floats, u0: Floats | float, u1: Floats | float, v0: Floats | float, v1: Floats | float
) -> Floats:
    """A piece of each quad, just above it: `u` runs along and `v` across."""
    count = len(quads)
    u = np.stack([np.broadcast_to(each, count) for each in (u0, u0, u1, u1)], axis=-1)
    v = np.stack([np.broadcast_to(each, count) for each in (v0, v1, v1, v0)], axis=-1)
    weights = np.stack([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)], axis=-1)
    patches: Floats = weights @ quads + np.array((0.0, 0.0, _LIFT))
    return patches


def _kerbs(geometry: TrackGeometry, corners: Floats, plain: Ints) -> tuple[Floats, Floats]:
    """Red and white blocks along the inside of each bend."""
    sectors = geometry.sectors
    turn = cross(geometry.forward[sectors.source], geometry.forward[sectors.target])
    bends = plain[np.abs(turn[plain]) * _KERB_RADIUS > sectors.lengths[plain]]
    blocks = 2 * np.clip(np.round(sectors.lengths[bends] / (2 * _KERB_BLOCK)), 1, 50).astype(int)
    rows, counts = np.repeat(bends, blocks), np.repeat(blocks, blocks)
    place = np.arange(len(rows)) - np.repeat(np.cumsum(blocks) - blocks, blocks)
    share = _KERB_WIDTH / np.maximum(norm(corners[rows, 1] - corners[rows, 0]), _KERB_WIDTH)
    near = np.where(turn[rows] > 0.0, -share, 1.0)
    kerbs = _patch(corners[rows], place / counts, (place + 1) / counts, near, near + share)
    return kerbs[::2], kerbs[1::2]


def _chequers(geometry: TrackGeometry, corners: Floats) -> Floats:
    """Two rows of squares after the start gate, and before a sprint's last gate."""
    main = np.flatnonzero(geometry.sectors.routes == 0)
    found = [np.empty((0, 4, 3))]
    for row, at_end in zip(main[[0, -1]] if len(main) else (), (False, True), strict=False):
        if at_end and geometry.closed:
            break
        columns = int(np.clip(norm(corners[row, 1] - corners[row, 0]) / _CHEQUER, 2, 100))
        step = _CHEQUER / max(geometry.sectors.lengths[row], 2 * _CHEQUER)
        column = np.arange(columns)
        u = column % 2 * step + (1.0 - 2.0 * step if at_end else 0.0)
        quads = np.repeat(corners[row : row + 1], columns, axis=0)
        found.append(_patch(quads, u, u + step, column / columns, (column + 1) / columns))
    return np.concatenate(found)
