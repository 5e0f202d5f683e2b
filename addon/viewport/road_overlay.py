"""The parts of the roads' overlay, each under the name of its toggle."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats, Ints, counted, rightward
from ...core.city.edits import positions
from ...core.city.layout import Lane
from ...core.city.network import RoadNetwork
from ...core.city.path_table import PathTable
from ...core.city.paths import Path
from ...core.city.signals import StopLine
from ...core.city.turns import Turn
from ...core.diagnostics import Diagnostic
from ...core.level import Control, Link, Roads, Vec3
from ..scene.live import RoadsView
from . import shapes
from .road_junctions import junctions
from .shapes import FAULT, PREVIEW, WHITE, Colour, Drawing, Labels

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
_STEP = math.radians(12.0)  # The most that an arc turns along one drawn segment.
_ARROW_SPACING = 45.0
_SIGN_RADIUS = 1.5
_TURN_WIDTH = 2.5  # Of the shade that lets an arc show on light ground.
_NUMBER_ROOM = 34.0
_PAIRS = ("crossing_without_junction", "roads_overlap")  # These name the ends of two links.
_UNMADE = (*_PAIRS, "dead_end_on_road")


@dataclass(frozen=True)
class _Traced:
    """Paths as segments: the two ends of each, the way to the right at both, and its path."""

    points: Floats
    right: Floats
    owners: Ints

    def beside(self, distances: Floats) -> Floats:
        """The segments moved to the right, by a distance for each path."""
        return self.points + self.right * distances[self.owners, None, None]


def _trace(paths: Sequence[Path]) -> _Traced:
    if not paths:
        return _Traced(np.empty((0, 2, 3)), np.empty((0, 2, 3)), np.empty(0, dtype=np.int64))
    table = PathTable(paths)
    counts = np.array([1 + int(abs(piece.turn) / _STEP) for path in paths for piece in path])
    pieces, steps = counted(counts)
    reach = (steps[:, None] + np.array((0, 1))) * (table.lengths / counts)[pieces, None]
    points, headings, _ = table.poses(table.starts[pieces, None] + reach)
    return _Traced(points, shapes.flat(rightward(_directions(headings))), table.owners[pieces])


def _directions(headings: Floats) -> Floats:
    return np.stack([np.cos(headings), np.sin(headings)], axis=-1)


def _lines(segments: Floats, colour: Floats | Colour, width: float) -> shapes.Shape:
    return shapes.segments(segments[:, 0], segments[:, 1], colour, width)


def _ribbons(traced: _Traced, widths: Sequence[float], colour: Floats | Colour) -> shapes.Shape:
    half = np.array(widths) / 2.0
    corners = np.concatenate([traced.beside(half), traced.beside(-half)[:, ::-1]], axis=1)
    return shapes.quads(corners, colour)


def _arrows(lanes: Sequence[Lane], colours: Floats) -> Drawing:
    if not lanes:
        return []
    table, lengths = PathTable([lane.path for lane in lanes]), np.array([x.length for x in lanes])
    counts = np.clip(np.round(lengths / _ARROW_SPACING), 1, 200).astype(int)
    rows = np.repeat(np.arange(len(lanes)), counts)
    steps = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5
    points, headings, _ = table.poses(
        np.array(table.bases)[rows] + steps * (lengths / counts)[rows]
    )
    sizes = np.array([lane.width * 0.65 for lane in lanes])[rows]
    return [shapes.chevrons(points, _directions(headings), sizes, colours[rows])]


def _polygons(centres: Floats, sides: int, radius: float, headings: Floats | float = 0.0) -> Floats:
    """Level regular polygons, each with a corner along its heading."""
    angles = np.reshape(headings, (-1, 1)) + np.arange(sides) * math.tau / sides
    return centres[:, None] + shapes.flat(_directions(angles)) * radius


def _filled(octagons: Floats, colour: Colour) -> shapes.Shape:
    return shapes.quads(octagons[:, [0, 1, 2, 3, 0, 3, 4, 7, 4, 5, 6, 7]].reshape(-1, 4, 3), colour)


def _traced_lanes(view: RoadsView) -> _Traced:
    return _trace([lane.path for lane in view.compiled.lanes])


def _lane_links(view: RoadsView) -> list[Link]:
    return [view.data.links[lane.links[0]] for lane in view.compiled.lanes]


def _lane_colours(view: RoadsView) -> Floats:
    links = view.derive(_lane_links)
    return np.reshape([_ONE_WAY if x.one_way else _TYPE_COLOURS[x.type] for x in links], (-1, 4))


def _points(roads: Roads) -> Floats:
    return np.reshape([each.position for each in roads.waypoints], (-1, 3))


def lanes(view: RoadsView) -> Drawing:
    """With the waypoints, which are hollow where cars may not start."""
    traced, diamonds = view.derive(_traced_lanes), _polygons(_points(view.data), 4, 1.0)
    starts = np.array([each.spawn for each in view.data.waypoints], dtype=bool)
    return [
        _ribbons(traced, [lane.width for lane in view.compiled.lanes], shapes.faded(_DARK, 0.4)),
        _lines(traced.points, view.derive(_lane_colours)[traced.owners], 1.25),
        shapes.quads(diamonds[starts], WHITE),
        shapes.outlines(diamonds, np.where(starts[:, None], WHITE, (0.55, 0.55, 0.55, 1.0)), 2.5),
    ]


def edges(view: RoadsView) -> Drawing:
    traced, side = view.derive(_traced_lanes), -1.0 if view.data.side == "left" else 1.0
    pairs = list(zip(view.compiled.lanes, view.derive(_lane_links), strict=True))
    half = np.array([side * lane.width / 2.0 for lane, _ in pairs])
    outer = np.array([lane.number == link.lanes - 1 for lane, link in pairs], dtype=bool)
    inner = np.array([not x.number and (y.one_way or y.median > 0) for x, y in pairs], dtype=bool)
    found = [traced.beside(half)[outer[traced.owners]], traced.beside(-half)[inner[traced.owners]]]
    return [_lines(np.concatenate(found), shapes.faded(WHITE, 0.5), 1.0)]


def arrows(view: RoadsView) -> Drawing:
    return _arrows(view.compiled.lanes, view.derive(_lane_colours))


def _yields(turn: Turn, control: Control) -> bool:
    return {"none": turn.across or turn.minor, "light": turn.across}.get(control, False)


def turns(view: RoadsView) -> Drawing:
    found = [turn for junction in view.derive(junctions) for turn in junction.turns]
    traced = _trace([turn.path for turn in found])
    controls = {each.id: each.control for each in view.data.waypoints}
    yields = np.array([_yields(turn, controls[turn.waypoint]) for turn in found], dtype=bool)
    return [
        _lines(traced.points, np.where(yields[traced.owners, None], _YIELDING_TURN, _TURN), 1.0),
        _ribbons(traced, [_TURN_WIDTH] * len(found), shapes.faded(_DARK, 0.25)),
    ]


def signs(view: RoadsView) -> Drawing:
    """Stop lines, with signs laid flat to be read from above. Lights have their group's colour."""
    lines: list[StopLine] = []
    colours: list[Colour] = []
    for junction in view.derive(junctions):
        first = min((line.group or 0 for line in junction.lines), default=0)
        for line in junction.lines:
            phase = _PHASE_COLOURS[((line.group or 0) - first) % len(_PHASE_COLOURS)]
            colours.append({"light": phase, "stop": _SIGN_RED, "yield": WHITE}[line.control])
        lines += junction.lines
    ends, tints = np.reshape([x.ends for x in lines], (-1, 2, 3)), np.reshape(colours, (-1, 4))
    headings, posts = (
        np.array([x.heading for x in lines]),
        np.reshape([x.post for x in lines], (-1, 3)),
    )
    ahead = shapes.flat(_directions(headings))
    aside = shapes.flat(rightward(ahead)) * (-1.0 if view.data.side == "left" else 1.0)
    centres = posts + (aside - ahead) * _SIGN_RADIUS
    stop, light, give = (
        np.array([line.control == name for line in lines], dtype=bool)
        for name in ("stop", "light", "yield")
    )
    octagons = _polygons(centres[stop], 8, _SIGN_RADIUS, headings[stop] + math.tau / 16)
    triangles = _polygons(centres[give], 3, _SIGN_RADIUS, headings[give] + math.pi)
    box = np.array([(-1.8, -0.7), (-1.8, 0.7), (1.8, 0.7), (1.8, -0.7)])
    boxes = centres[light, None] + box @ np.stack([ahead, aside], axis=1)[light]
    lamps = [
        _filled(_polygons(centres[light] + ahead[light] * (i - 1) * 1.1, 8, 0.48), lamp)
        for i, lamp in enumerate(_LAMPS)
    ]
    return [
        _lines(ends, tints, 4.0),
        _filled(octagons, _SIGN_RED),
        shapes.outlines(octagons, WHITE, 1.0),
        shapes.quads(triangles[:, [0, 1, 2, 2]], WHITE),
        shapes.outlines(triangles, _SIGN_RED, 2.0),
        shapes.quads(boxes, _DARK),
        *lamps,
        shapes.outlines(boxes, tints[light], 1.0),
    ]


def numbers(view: RoadsView) -> Drawing:
    waypoints = view.data.waypoints
    colour = (0.9, 0.9, 0.9, 1.0)
    return [Labels(_points(view.data), lambda i: str(waypoints[i].id), colour, _NUMBER_ROOM)]


def faults(view: RoadsView) -> Drawing:
    return _faults(view.data, view.compiled.diagnostics)


def _faults(roads: Roads, diagnostics: Iterable[Diagnostic]) -> Drawing:
    """Errors are red, and warnings amber. A ring marks the very place, or else each waypoint."""
    at, drawn, found = positions(roads), [], list(diagnostics)
    for severity, colour in (("warning", PREVIEW), ("error", FAULT)):
        places: set[Vec3] = set()
        spans: list[Sequence[int]] = []
        for each in (each for each in found if each.severity == severity):
            own = [id_ for id_ in each.nodes if id_ in at]
            places.update([each.position] if each.position else (at[id_] for id_ in own))
            if each.code in _PAIRS:
                spans += [own[:2], own[2:]]
            elif severity == "error" and "link" in each.code:
                spans += pairwise(own)
        rings = _polygons(np.reshape(list(places), (-1, 3)), 16, 4.0)
        ends = np.reshape([(at[a], at[b]) for a, b in spans], (-1, 2, 3))
        drawn += [shapes.outlines(rings, colour, 3.0), _lines(ends, colour, 3.5)]
    return drawn


def preview(old: RoadNetwork, new: RoadNetwork) -> Drawing:
    """The lanes that an edit would add, and any error or unmade junction that it would cause."""
    known, at = set(old.roads.links), positions(new.roads)
    split = {end for link in known - set(new.roads.links) for end in (link.source, link.target)}
    added = {
        i: (at[link.source], at[link.target])
        for i, link in enumerate(new.roads.links)
        if link not in known and not split & {link.source, link.target}
    }
    fresh = [
        replace(lane, path=path)
        for lane in new.lanes
        if added.keys() & lane.links
        and (path := tuple(piece for piece in lane.path if piece.link in added))
    ]
    before = {(each.code, each.nodes) for each in old.diagnostics}
    caused = [
        each
        for each in new.diagnostics
        if (each.severity == "error" or each.code in _UNMADE)
        and (each.code, each.nodes) not in before
    ]
    traced = _trace([lane.path for lane in fresh])
    return [
        _ribbons(traced, [lane.width for lane in fresh], shapes.faded(PREVIEW, 0.25)),
        _lines(traced.points, PREVIEW, 2.0),
        _lines(np.reshape(list(added.values()), (-1, 2, 3)), shapes.faded(PREVIEW, 0.7), 1.0),
        *_arrows(fresh, np.tile(PREVIEW, (len(fresh), 1))),
        *_faults(new.roads, caused),
    ]


LAYERS = {each.__name__: each for each in (lanes, edges, arrows, turns, signs, numbers, faults)}
