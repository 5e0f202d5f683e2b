"""The ground itself: one sheet, which is level beside each road and rolls from one to the next.

It has points on the roads' rims, in a row under each road and a row beside it, under bridges and
jumps, and on lattices that grow coarser away from them. Sizes are shares of the road's usual width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints, dot, norm, unit
from ...materials import Material
from ...mesh import Mesh, plan_uvs
from ..works import outward
from .delaunay import Delaunay
from .floors import carried, distances, lowest, pressed, upward
from .rims import rims_of
from .sites import Site

_SINK = 0.0002  # Below a road's edge, or the two would flicker through each other.
_UNDER, _HOLLOW = 0.15, 0.02  # So far under a road, the ground has dipped by so much.
_BESIDE = 0.4  # So far beside it, the ground is still level.
_DEEP, _STEEP = 0.4, 1.5  # Under a bridge or a jump: how far it falls, and at what slope.
_PIT_CELL, _CELL = 0.5, 3.0
_BEYOND = 30.0  # It reaches so far past the roads, or by half the level's size if that is more.
_SIDE = 0.88  # A slope a little short of 45°.
_SOFT = 1000.0  # How much sooner than a rim any other point gives way to a road.
_MOST_HALVINGS, _ROUNDS = 5, 300


class _Points(NamedTuple):
    places: Floats
    """(points, 3), each at the greatest height that it may have."""
    fixed: bool
    """Whether they keep that height, rather than settle among their neighbours."""


def plain_ground(sites: Sequence[Site], floors: Floats, material: Material) -> Mesh:
    """For a site or more. It stays under the `floors`, which are all that cars drive on."""
    roads = upward(np.concatenate([x for site in sites for x in (site.beds, site.decks)]))
    gaps = upward(np.concatenate([site.gaps for site in sites]))
    width = min(site.width for site in sites)
    floors = np.concatenate([_without_sides(floors, roads, width), gaps])
    rims = [rims_of(site, roads) - (0.0, 0.0, _SINK * site.width) for site in sites]
    lines, covered = np.concatenate(rims), np.concatenate([roads, gaps])
    groups: list[_Points] = []
    for site, own in zip(sites, rims, strict=True):
        groups += [*_rows(own, site.width, lines, covered), _pits(site, lines)]
    groups.insert(0, _lattices(sites, lines, np.concatenate([covered, floors])))

    places = np.concatenate([each.places for each in groups])
    places[:, 2] = np.minimum(places[:, 2], lowest(floors, places) - _HOLLOW * width)
    sheet = Delaunay(places[:, :2].min(axis=0), places[:, :2].max(axis=0), 1e-4 * width)
    rows = np.concatenate([sheet.add(x.places) for x in groups])
    rim_rows, rim_heights = _join(sheet, lines)
    points, triangles = sheet.points(), sheet.triangles()

    heights, fixed = np.full(len(points), np.inf), np.zeros(len(points), np.bool_)
    np.minimum.at(heights, np.append(rows, rim_rows), np.append(places[:, 2], rim_heights))
    fixed[rows[np.concatenate([np.full(len(x.places), x.fixed) for x in groups])]] = True
    fixed[rim_rows] = True
    softness = np.full(len(points), _SOFT)
    softness[rim_rows] = 1.0
    vertices = np.column_stack([points, _settled(points, triangles, heights, fixed)])
    vertices[:, 2] = pressed(vertices, triangles, floors - (0, 0, _SINK * width / 2), softness)
    return Mesh(
        vertices=vertices,
        corners=triangles.ravel(),
        uvs=plan_uvs(vertices[triangles.ravel()]),
        sides=np.full(len(triangles), 3),
        slots=np.zeros(len(triangles), np.int64),
        materials=(material,),
        smooth=True,
    )


def _without_sides(floors: Floats, roads: Floats, width: float) -> Floats:
    """A thick road's sloping side is meant to go into the ground. A banked road may be as steep."""
    normals = np.cross(floors[:, 1] - floors[:, 0], floors[:, 2] - floors[:, 0])
    kept = np.hypot(normals[:, 0], normals[:, 1]) < _SIDE * normals[:, 2]
    kept[~kept] = carried(roads, floors[~kept].mean(axis=1), _HOLLOW * width)
    found: Floats = floors[kept]
    return found


def _rows(own: Floats, width: float, lines: Floats, covered: Floats) -> tuple[_Points, _Points]:
    """Under a road's `own` rims and beside them, wherever none of all the `lines` is nearer."""
    ways = outward(own)[:, None].repeat(2, axis=1)
    between = unit(ways[:-1, 1] + ways[1:, 0])
    smooth = (own[:-1, 1] == own[1:, 0]).all(axis=1) & (dot(between, ways[1:, 0]) > 0.9)
    ways[1:, 0][smooth] = between[smooth]
    wanted = np.ones((len(own), 2), np.bool_)
    wanted[:-1, 1] = ~smooth
    steps = np.column_stack([ways[wanted], np.zeros(wanted.sum())])

    def row(out: float) -> tuple[Floats, Floats]:
        points = own[wanted] + out * width * steps
        least = np.full(len(points), 0.8 * abs(out) * width)
        points = points[distances(lines, points, least) >= least]
        return points, lowest(covered, points)

    (under, above), (beside, over) = row(-_UNDER), row(_BESIDE)
    under[:, 2] = np.minimum(under[:, 2], above) - _HOLLOW * width
    free = over > beside[:, 2] + _DEEP * width
    return _Points(under[np.isfinite(above)], True), _Points(beside[free], True)


def _pits(site: Site, lines: Floats) -> _Points:
    """All over the bridges and the gaps."""
    triangles, cell = np.concatenate([site.decks, site.gaps]), _PIT_CELL * site.width
    points = _scattered(triangles, cell)
    room = distances(lines, points, np.full(len(points), _DEEP / _STEEP * site.width))
    points[:, 2] -= _STEEP * room
    return _Points(points[room > 0.5 * _UNDER * site.width], False)


def _scattered(triangles: Floats, cell: float) -> Floats:
    """A point on them in about every cell that they reach."""
    found = [np.empty((0, 3))]
    while len(triangles):
        sides = norm(np.roll(triangles, -1, axis=1) - triangles)
        small = sides.max(axis=1) < cell
        found.append(triangles[small].mean(axis=1))
        turned = (sides[~small].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[~small], turned[..., None], axis=1).swapaxes(0, 1)
        triangles = np.concatenate([np.stack([x, (a + b) / 2.0, c], axis=1) for x in (a, b)])
    points = np.concatenate(found)
    cells = np.floor(points[:, :2] / cell)
    order = np.argsort(norm(points[:, :2] / cell - cells - 0.5), kind="stable")
    firsts = np.unique(cells[order, 0] + 1j * cells[order, 1], return_index=True)[1]
    return points[order[firsts]]


def _lattices(sites: Sequence[Site], lines: Floats, floors: Floats) -> _Points:
    """Each is twice as coarse as the last. The coarsest covers the whole ground."""
    width = max(site.width for site in sites)
    known = np.concatenate([floors.reshape(-1, 3), lines.reshape(-1, 3)])[:, :2] / (_CELL * width)
    low, high = known.min(axis=0), known.max(axis=0)
    beyond = max(_BEYOND / _CELL, float((high - low).max()) / 2.0)
    doublings = int(np.log2(beyond / 3.0))
    coarsest = 2**doublings
    x, y = (
        coarsest * np.arange((a - beyond) // coarsest, (b + beyond) // coarsest + 2)
        for a, b in zip(low, high, strict=True)
    )
    found, near = [np.add.outer(x, 1j * y).ravel()], known[:, 0] + 1j * known[:, 1]
    around = np.add.outer(np.arange(-1, 2), 1j * np.arange(-1, 2)).ravel()
    for step in 2.0 ** np.arange(doublings):
        near = np.unique(np.round(near / step)) * step
        found.insert(1, np.unique(np.add.outer(near, step * around)))
    cells = np.concatenate(found) * _CELL * width
    points = np.column_stack([cells.real, cells.imag, np.full(len(cells), np.inf)])
    least = np.full(len(points), 2.5 * _BESIDE * width)
    return _Points(points[distances(lines, points, least) >= least], False)


def _join(sheet: Delaunay, lines: Floats) -> tuple[Ints, Floats]:
    """Make each line a row of the sheet's sides, by halving it. Gives its points and heights."""
    ends = sheet.add(lines.reshape(-1, 3)).reshape(-1, 2)
    for _ in range(_MOST_HALVINGS):
        rows = sheet.lacks(ends)
        middles = lines[rows].mean(axis=1)
        added = sheet.add(middles)
        lines = np.concatenate([lines, np.stack([middles, lines[rows, 1]], axis=1)])
        ends = np.concatenate([ends, np.column_stack([added, ends[rows, 1]])])
        lines[rows, 1], ends[rows, 1] = middles, added
    return ends.ravel(), lines[..., 2].ravel()


def _settled(points: Floats, triangles: Ints, most: Floats, fixed: Bools) -> Floats:
    """Each free point takes the mean height of its neighbours, as far as its `most` lets it."""
    starts = np.concatenate([triangles, triangles]).ravel()
    ends = np.concatenate([np.roll(triangles, step, axis=1) for step in (1, -1)]).ravel()
    pairs = np.unique(starts * len(points) + ends)
    starts, ends = np.divmod(pairs[~fixed[pairs // len(points)]], len(points))
    weights = norm(points[starts] - points[ends]) ** -2.0
    weights /= np.bincount(starts, weights)[starts]
    heights = np.where(fixed, most, np.minimum(most, np.median(most[np.isfinite(most)])))
    for _ in range(_ROUNDS):
        means = np.bincount(starts, weights * heights[ends], len(points))
        heights = np.where(fixed, most, np.minimum(most, means))
    return heights
