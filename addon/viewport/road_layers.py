"""The layers of the roads' overlay that show a compiled network.

Each piece of a shape names the waypoints that it belongs to, so that a drag can swap just a few.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, Ints, rightward
from ...core.city.driving import side_sign
from ...core.city.graph import half_width
from ...core.city.network import RoadNetwork
from ...core.city.paths import beside
from ...core.city.turns import Turn
from ...core.level import Link, Vec3
from . import shapes
from .road_shapes import (
    Traced,
    arrowheads,
    directions,
    filled,
    hull,
    polygons,
    ribbons,
    strokes,
    trace,
)
from .shapes import WHITE, Colour, Shape

_TYPE_COLOURS: dict[str, Colour] = {
    "dirt": (0.9, 0.68, 0.42, 1.0),
    "street": (0.55, 0.82, 1.0, 1.0),
    "highway": (0.45, 1.0, 0.6, 1.0),
}
_ONE_WAY: Colour = (1.0, 0.55, 0.95, 1.0)
_TURN: Colour = (0.75, 0.88, 1.0, 0.9)
_YIELDING_TURN: Colour = (1.0, 0.8, 0.3, 0.9)
_PHASE_COLOURS: Sequence[Colour] = (
    (0.1, 1.0, 0.9, 1.0),
    (0.72, 0.42, 1.0, 1.0),
    (1.0, 0.6, 0.1, 1.0),
    (0.2, 0.45, 1.0, 1.0),
    (1.0, 1.0, 0.3, 1.0),
    (0.4, 1.0, 0.3, 1.0),
)
"""The first two are no lamp's colour, so that a group is not taken for a light's state."""
_SIGN_RED: Colour = (0.85, 0.08, 0.08, 1.0)
_LAMPS: Sequence[Colour] = ((0.1, 0.9, 0.3, 1.0), (1.0, 0.8, 0.1, 1.0), (1.0, 0.15, 0.1, 1.0))
_DARK: Colour = (0.03, 0.03, 0.04, 1.0)
_PORTAL: Colour = (0.2, 1.0, 0.75, 1.0)
_COMPOUND: Colour = (1.0, 1.0, 0.75, 0.9)
_SIGN_RADIUS = 1.5
_TURN_WIDTH = 2.5  # Of the shade that lets an arc show on light ground.
_FINE = 4.0  # Metres: the `detail` of what would only blur a whole town.


class Owned(NamedTuple):
    shape: Shape
    owners: Ints
    """(pieces, 1 or 2): the waypoints of each of the shape's equal runs of points."""


def _owned(shape: Shape, owners: ArrayLike, detail: float = math.inf) -> Owned:
    ids = np.asarray(owners, dtype=np.int64)
    return Owned(replace(shape, detail=detail), ids if ids.ndim == 2 else ids[:, None])


class Sheet:
    """What the layers of a network share. Given `ids`, it has only what is at those waypoints."""

    def __init__(self, network: RoadNetwork, ids: frozenset[int] | None = None) -> None:
        self.network, self.roads, self._ids = network, network.roads, ids
        self.side = side_sign(self.roads)
        self.waypoints = [each for each in self.roads.waypoints if self.has(each.id)]
        self.lanes = [
            x for x in network.lanes if self.has(x.waypoints[0]) or self.has(x.waypoints[-1])
        ]
        self.links: list[Link] = [self.roads.links[lane.links[0]] for lane in self.lanes]
        ends = [(lane.waypoints[0], lane.waypoints[-1]) for lane in self.lanes]
        self.ends: Ints = np.array(ends, dtype=np.int64).reshape(-1, 2)

    def has(self, id_: int) -> bool:
        return self._ids is None or id_ in self._ids

    @cached_property
    def traced(self) -> Traced:
        return trace([lane.path for lane in self.lanes])

    @cached_property
    def colours(self) -> Floats:
        found = [_ONE_WAY if link.one_way else _TYPE_COLOURS[link.type] for link in self.links]
        return np.reshape(found, (-1, 4))


def lanes(sheet: Sheet) -> list[Owned]:
    """With the waypoints, which are hollow where cars may not start."""
    traced, widths = sheet.traced, [lane.width for lane in sheet.lanes]
    diamonds = polygons(np.reshape([each.position for each in sheet.waypoints], (-1, 3)), 4, 1.0)
    starts = np.array([each.spawn for each in sheet.waypoints], dtype=bool)
    ids, ends = np.array([each.id for each in sheet.waypoints]), sheet.ends[traced.owners]
    rims = np.where(starts[:, None], WHITE, (0.55, 0.55, 0.55, 1.0))
    return [
        _owned(ribbons(traced, widths, shapes.faded(_DARK, 0.4)), ends),
        _owned(strokes(traced.points, sheet.colours[traced.owners], 1.25), ends),
        _owned(shapes.quads(diamonds[starts], WHITE), ids[starts]),
        _owned(shapes.outlines(diamonds, rims, 2.5), ids, 2.0 * _FINE),
        *_compounds(sheet),
        *_portals(sheet),
    ]


def _compounds(sheet: Sheet) -> list[Owned]:
    """One outline round the mouths of each junction that has several waypoints."""
    junctions = sheet.network.junctions
    leaders = {
        x: id_ for id_, ids in junctions.items() if len(ids) > 1 for x in ids if sheet.has(x)
    }
    corners: defaultdict[int, list[Vec3]] = defaultdict(list)
    for each in sheet.waypoints:
        if each.id in leaders:
            corners[leaders[each.id]].append(each.position)
    for lane in sheet.lanes if leaders else ():
        for end, share in ((0, 0.0), (-1, 1.0)):
            if (id_ := lane.waypoints[end]) in leaders:
                mouth, half = lane.path[end].at(share), lane.width / 2.0
                corners[leaders[id_]] += (beside(mouth, -half)[:3], beside(mouth, half)[:3])
    outlines = {id_: hull(points) for id_, points in corners.items()}
    sides = [(x, side) for x, ring in outlines.items() for side in pairwise([*ring, *ring[:1]])]
    segments = np.reshape([side for _, side in sides], (-1, 2, 3))
    return [_owned(strokes(segments, _COMPOUND, 1.5), [id_ for id_, _ in sides], 2.0 * _FINE)]


def _portals(sheet: Sheet) -> list[Owned]:
    """A ring as wide as the road."""
    portals = set(filter(sheet.has, sheet.network.portals))
    radii = {
        id_: half_width(link) + 1.5
        for lane, link in zip(sheet.lanes, sheet.links, strict=True)
        for id_ in (lane.waypoints[0], lane.waypoints[-1])
        if id_ in portals
    }
    found = [each for each in sheet.waypoints if each.id in radii]
    centres, ids = np.reshape([each.position for each in found], (-1, 3)), [x.id for x in found]
    rings = polygons(centres, 24, np.array([radii[id_] for id_ in ids]))
    return [_owned(shapes.outlines(rings, _PORTAL, 3.0), ids)]


def edges(sheet: Sheet) -> list[Owned]:
    traced, pairs = sheet.traced, list(zip(sheet.lanes, sheet.links, strict=True))
    half = np.array([sheet.side * lane.width / 2.0 for lane in sheet.lanes])
    outer = np.array([lane.number == link.lanes - 1 for lane, link in pairs], dtype=bool)
    inner = np.array([not x.number and (y.one_way or y.median > 0) for x, y in pairs], dtype=bool)
    rows = np.concatenate([outer[traced.owners], inner[traced.owners]])
    found = np.concatenate([traced.beside(half), traced.beside(-half)])[rows]
    ends = sheet.ends[np.tile(traced.owners, 2)[rows]]
    return [_owned(strokes(found, shapes.faded(WHITE, 0.5), 1.0), ends, _FINE)]


def arrows(sheet: Sheet) -> list[Owned]:
    shape, rows = arrowheads(sheet.lanes, sheet.colours)
    return [_owned(shape, sheet.ends[rows], _FINE)]


def _yielding(network: RoadNetwork, found: Sequence[Turn]) -> list[bool]:
    """Where every road stops, none yields to another."""
    controls = {lane: line.control for line in network.stop_lines for lane in line.lanes}
    free = {turn.waypoint for turn in found if controls.get(turn.from_lane) != "stop"}
    return [
        turn.across
        if controls.get(turn.from_lane) == "light"
        else turn.waypoint in free and (turn.across or turn.minor or turn.merges)
        for turn in found
    ]


def turns(sheet: Sheet) -> list[Owned]:
    found = [turn for turn in sheet.network.turns if sheet.has(turn.waypoint)]
    traced = trace([turn.path for turn in found])
    yields = np.array(_yielding(sheet.network, found), dtype=bool)[traced.owners, None]
    ids = np.array([turn.waypoint for turn in found])[traced.owners]
    shade = ribbons(traced, [_TURN_WIDTH] * len(found), shapes.faded(_DARK, 0.25))
    return [
        _owned(strokes(traced.points, np.where(yields, _YIELDING_TURN, _TURN), 1.0), ids, _FINE),
        _owned(shade, ids),
    ]


def signs(sheet: Sheet) -> list[Owned]:
    """Stop lines, with signs laid flat to be read from above. Lights have their group's colour."""
    lines = [line for line in sheet.network.stop_lines if sheet.has(line.waypoint)]
    firsts = {group.waypoint: group.index for group in reversed(sheet.network.light_groups)}
    colours = [
        {"stop": _SIGN_RED, "yield": WHITE}.get(line.control)
        or _PHASE_COLOURS[((line.group or 0) - firsts.get(line.waypoint, 0)) % len(_PHASE_COLOURS)]
        for line in lines
    ]
    ends, tints = np.reshape([x.ends for x in lines], (-1, 2, 3)), np.reshape(colours, (-1, 4))
    headings, posts = (
        np.array([x.heading for x in lines]),
        np.reshape([x.post for x in lines], (-1, 3)),
    )
    ahead = shapes.flat(directions(headings))
    aside = shapes.flat(rightward(ahead)) * sheet.side
    centres = posts + (aside - ahead) * _SIGN_RADIUS
    stop, light, give = (
        np.array([line.control == name for line in lines], dtype=bool)
        for name in ("stop", "light", "yield")
    )
    octagons = polygons(centres[stop], 8, _SIGN_RADIUS, headings[stop] + math.tau / 16)
    triangles = polygons(centres[give], 3, _SIGN_RADIUS, headings[give] + math.pi)
    box = np.array([(-1.8, -0.7), (-1.8, 0.7), (1.8, 0.7), (1.8, -0.7)])
    boxes = centres[light, None] + box @ np.stack([ahead, aside], axis=1)[light]
    lamps = [
        filled(polygons(centres[light] + ahead[light] * (i - 1) * 1.1, 8, 0.48), lamp)
        for i, lamp in enumerate(_LAMPS)
    ]
    ids = np.array([line.waypoint for line in lines])
    boards = (
        (filled(octagons, _SIGN_RED), stop),
        (shapes.outlines(octagons, WHITE, 1.0), stop),
        (shapes.quads(triangles[:, [0, 1, 2, 2]], WHITE), give),
        (shapes.outlines(triangles, _SIGN_RED, 2.0), give),
        (shapes.quads(boxes, _DARK), light),
        *((lamp, light) for lamp in lamps),
        (shapes.outlines(boxes, tints[light], 1.0), light),
    )
    return [
        _owned(strokes(ends, tints, 4.0), ids, 2.0 * _FINE),
        *(_owned(shape, ids[rows], _FINE) for shape, rows in boards),
    ]
