"""A town's bridges: decks with parapets, on piers, and the walled ramps that lead up to them.

Sizes are in metres.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Floats, Ints, cross
from ..materials import CONCRETE, STONE
from ..mesh import Mesh
from ..roadside.bridges import Ground
from . import paths
from .cover import Cover
from .crossings import HEADROOM
from .edges import BUILDS, Edges
from .paths import PathPoint
from .solids import band, blocks, flats, footprint, lifted, placed, prism, sheet, upright
from .stretches import Stretches

DECK = 1.0
_FASCIA = 0.4  # The deck's depth at its very edge.
_PARAPET = 1.0
_LOW = 0.3, 1.3  # A ramp's parapet rises from nothing while the ramp climbs between these.
_BAY = 18.0  # From pier to pier.
_TRIES = sorted(np.linspace(-0.45, 0.45, 19).tolist(), key=abs)  # In bays.
_PIER = 1.0  # Its thickness.
_BREADTHS = 0.5, 0.2  # Of the road's width: the second where the first has no room.
_HEAD = 1.2  # Over this height, a pier widens to carry the deck.
_CLEAR = 0.4  # From a pier to any road or pavement.
_FOOTING = 3.0  # How far it goes into a terrain, which may slope or be fitted later.
_OVER_ZERO = 30.0  # A bridge with nothing else to go by stands on height 0, if that is so near.

_Floor = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""For points on some links: the ground's height, and that at which what stands there ends."""


def bridges(
    stretches: Stretches, edges: Edges, paving: Cover, taken: Cover, ground: Ground | None
) -> Iterator[Mesh]:
    """`taken` is the paving with all that lies beside it."""
    floor = _floor(stretches, ground)
    decks = edges.built("bridge")
    back = (decks.outer, _PARAPET), (decks.outer, -_FASCIA), (0.0, -DECK)
    yield from prism(decks, [(decks.footway, 0.0), (decks.footway, _PARAPET), *back], CONCRETE)
    yield sheet(CONCRETE, lifted(stretches.triangles("bridge")[:, ::-1], -DECK))
    yield upright(CONCRETE, stretches.cuts("bridge"), -DECK, 0.0)
    yield from _ramps(stretches, edges.built("ramp"), paving, floor)
    yield _abutments(stretches, edges, paving, floor)
    yield from _piers(stretches, taken, floor)


def _floor(stretches: Stretches, ground: Ground | None) -> _Floor:
    """With no terrain, the ground is at the foot of the ramps, or at a road that passes below."""
    feet = np.full(len(stretches.links), np.nan)
    feet[list(stretches.feet)] = list(stretches.feet.values())
    decks = [each for each in stretches.roads if each.build == "bridge"]
    counts = [2 + min(int(paths.length_of(each.path) / 2.0), 1_000) for each in decks]
    looks = [
        x for each, n in zip(decks, counts, strict=True) for x in paths.spaced_points(each.path, n)
    ]
    points = paths.positions_of(looks).reshape(-1, 3)
    links = np.repeat(np.array([each.link for each in decks], np.int64), counts)
    tops, levels = np.full(len(feet), -np.inf), feet.copy()
    np.maximum.at(tops, links, points[:, 2])
    for rows, drops in Cover(stretches.triangles("ground", "ramp")).drops(points):
        over = drops > HEADROOM
        np.minimum.at(levels, links[rows[over]], (points[rows, 2] - drops)[over])
    for foot in np.unique(feet[links]):  # The links of one bridge have the same.
        own = (feet == foot) & np.isfinite(tops)
        levels[own] = level = levels[own].min()
        if tops[own].max() - level < HEADROOM and 0.0 < level < _OVER_ZERO:
            levels[own] = 0.0

    def floor(points: Floats, links: Ints) -> tuple[Floats, Floats]:
        found = ground(points) if ground and len(points) else np.full(len(points), np.nan)
        level = levels[links]
        bare = np.isnan(found)
        return np.where(bare, level, found), np.where(bare, level - _FASCIA, found - _FOOTING)

    return floor


def _ramps(stretches: Stretches, edges: Edges, paving: Cover, floor: _Floor) -> Iterator[Mesh]:
    """A wall goes down to the ground, unless that would be onto another road."""
    backs = edges.beside(edges.outer)
    found = floor(backs.reshape(-1, 3), edges.links.repeat(2))
    heights, depths = (backs[..., 2] - each.reshape(-1, 2) for each in found)
    raised = heights.max(axis=1) > _LOW[0]
    edges, heights, depths = edges.only(raised), heights[raised], depths[raised]
    top = np.interp(heights, _LOW, (0.13, _PARAPET))
    inner = np.minimum(edges.footway, edges.outer - 0.002)
    outline = (inner, 0.0), (inner, top), (edges.outer, top), (edges.outer, -_FASCIA)
    yield from prism(edges, [*outline, (0.0, -_FASCIA)], CONCRETE)
    yield sheet(CONCRETE, lifted(stretches.triangles("ramp")[:, ::-1], -_FASCIA))
    # Where a lower road comes under the pavement, the wall steps back to the kerb.
    out = np.maximum(edges.outer - 0.1, 0.0)
    out[paving.lies_below(edges.beside(out + 0.05), _FASCIA)] = 0.0
    clear = ~paving.lies_below(edges.beside(out - 0.35), HEADROOM).any(axis=1)
    rails = edges.beside(out, -_FASCIA), edges.beside(out, -np.maximum(depths, _FASCIA + 0.01))
    yield band(STONE, *(rail[clear] for rail in rails))


def _abutments(stretches: Stretches, edges: Edges, paving: Cover, floor: _Floor) -> Mesh:
    """The wall under each end of a bridge, which closes the ramp behind it."""
    widths = np.zeros(len(stretches.links))
    decks = edges.builds == BUILDS.index("bridge")
    np.maximum.at(widths, edges.links[decks], edges.outer[decks].max(axis=1))
    ends = [
        (point, each.half + max(widths[each.link] - 0.12, 0.0), each.link)
        for each in stretches.roads
        for point, beyond in each.ends()
        if each.build == "bridge" != beyond
    ]
    shares = np.linspace(-1.0, 1.0, 13)
    rows = np.reshape([placed(x, [0.0], half * shares) for x, half, _ in ends], (-1, 13, 3))
    links = np.array([link for _, _, link in ends], np.int64)
    tops, bottoms = lifted(rows, -0.05), rows.copy()
    bottoms[..., 2] = np.minimum(floor(rows[:, 6], links)[1], rows[:, 6, 2] - DECK)[:, None]
    over = paving.lies_below(rows, HEADROOM)
    bottoms[over.any(axis=1), :, 2] = rows[over.any(axis=1), :, 2] - DECK
    return flats(STONE, np.stack([tops[:, 0], tops[:, -1], bottoms[:, -1], bottoms[:, 0]], axis=1))


def _places(stretches: Stretches) -> Iterator[list[tuple[PathPoint, float, int]]]:
    """For each pier, where it could stand, the best first: with the road's width, and its link."""
    run: list[paths.Piece] = []
    roads = stretches.roads
    for each, following in zip(roads, [*roads[1:], None], strict=True):
        if each.build != "bridge":
            continue
        run += each.path
        onward = following and following.build == "bridge" and following.path[0]
        if onward and math.dist(run[-1].at(1.0)[:3], onward[:3]) < 1e-3:
            continue
        path, length, run = tuple(run), paths.length_of(tuple(run)), []
        count = min(round(length / _BAY), 2_000)
        for i in range(count):
            tries = (paths.point_at(path, (i + 0.5 + x) * length / count) for x in _TRIES)
            yield [(point, 2.0 * each.half, each.link) for point in tries]
    for junction in stretches.junctions:
        if junction.build == "bridge" and len(corners := junction.triangles):
            areas = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            middles = corners.mean(axis=1)[np.argsort(-areas)[:6]].tolist()
            yield [((x, y, z, 0.0), 2.4 * _PIER, junction.link) for x, y, z in middles]


def _piers(stretches: Stretches, taken: Cover, floor: _Floor) -> Iterator[Mesh]:
    """Each steps aside from what passes below, or else is narrowed, or else is left out."""
    pending, chosen = list(_places(stretches)), list[tuple[PathPoint, float, int, float]]()
    options = [(share, i) for share in _BREADTHS for i in range(len(_TRIES))]
    for share, i in options:
        tries = [each[i % len(each)] for each in pending]
        if not tries:
            break
        breadths = [max(share * width, _PIER) for _, width, _ in tries]
        count = 3 + int(min(max(breadths), 100.0))
        along, across = (np.linspace(-1.0, 1.0, n) for n in (3, count))
        probes = [
            placed(point, along * (_PIER / 2.0 + _CLEAR), across * (breadth / 2.0 + _CLEAR))
            for (point, _, _), breadth in zip(tries, breadths, strict=True)
        ]
        blocked = [each.any() for each in taken.lies_below(np.array(probes), DECK)]
        chosen += [(*x, b) for x, b, no in zip(tries, breadths, blocked, strict=True) if not no]
        pending = [each for each, no in zip(pending, blocked, strict=True) if no]
    if not chosen:
        return
    points = paths.positions_of([each[0] for each in chosen])
    ground, feet = floor(points, np.array([each[2] for each in chosen]))
    shafts = np.array([footprint(point, _PIER, breadth) for point, _, _, breadth in chosen])
    heads = np.array([footprint(x, _PIER, min(1.8 * b, 0.9 * w)) for x, w, _, b in chosen])
    standing = points[:, 2] - DECK > ground
    shafts, heads, feet = shafts[standing], heads[standing], feet[standing, None]
    necks, bases = lifted(shafts, -DECK - _HEAD), shafts.copy()
    bases[..., 2] = np.minimum(feet, necks[..., 2] - 0.01)
    yield blocks(CONCRETE, bases, necks)
    yield blocks(CONCRETE, necks, lifted(heads, -0.8 * DECK))
