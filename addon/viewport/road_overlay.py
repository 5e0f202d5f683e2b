"""The parts of the roads' overlay, each under the name of its toggle."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.city.edits import positions
from ...core.city.network import compile_roads
from ...core.city.streets import round_an_edit
from ...core.diagnostics import Diagnostic
from ...core.level import Roads, Vec3
from ..scene.live import RoadsView
from . import pointer, road_layers, shapes
from .road_patches import patched, streets_of, whole
from .road_shapes import arrowheads, polygons, ribbons, strokes, trace
from .shapes import FAULT, PREVIEW, Colour, Drawing, Labels

_NUMBER: Colour = (0.9, 0.9, 0.9, 1.0)
_NAME: Colour = (1.0, 0.95, 0.7, 1.0)
_NUMBER_ROOM, _NAME_ROOM = 34.0, 33.0  # The less room, the sooner a label takes its place.
_NUMBER_DETAIL, _NAME_DETAIL = 2.0, 10.0
_NAME_SPACING = 200.0  # Metres between two labels of one street.
_PAIRS = ("crossing_without_junction", "roads_overlap")  # These name the ends of two links.
_UNMADE = (*_PAIRS, "dead_end_on_road")

lanes, edges, arrows = map(whole, (road_layers.lanes, road_layers.edges, road_layers.arrows))
turns, signs = map(whole, (road_layers.turns, road_layers.signs))


class _Names(NamedTuple):
    texts: list[str]
    ends: Ints
    """(names, 2): the places in `Roads.waypoints` between which each stands."""


def _names(view: RoadsView) -> _Names:
    """A street is named on its longest links, far apart."""
    links, points = view.data.links, view.derive(pointer.positions)
    rows = {each.id: row for row, each in enumerate(view.data.waypoints)}
    named = [x for x in links if x.name and x.source in rows and x.target in rows]
    ends = np.array([(rows[x.source], rows[x.target]) for x in named], np.int64).reshape(-1, 2)
    middles = points[ends].mean(axis=1).tolist()
    lengths = np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)
    taken: defaultdict[str, list[list[float]]] = defaultdict(list)
    chosen = []
    for i in np.argsort(-lengths, kind="stable").tolist():
        if all(math.dist(middles[i], each) > _NAME_SPACING for each in taken[named[i].name]):
            taken[named[i].name].append(middles[i])
            chosen.append(i)
    return _Names([named[i].name for i in chosen], ends[chosen])


def _labels(roads: Roads, points: Floats, names: _Names) -> Drawing:
    middles, waypoints = points[names.ends].mean(axis=1), roads.waypoints
    return [
        Labels(points, lambda i: str(waypoints[i].id), _NUMBER, _NUMBER_ROOM, None, _NUMBER_DETAIL),
        Labels(middles, names.texts.__getitem__, _NAME, _NAME_ROOM, None, _NAME_DETAIL),
    ]


def numbers(view: RoadsView) -> Drawing:
    return _labels(view.data, view.derive(pointer.positions), view.derive(_names))


def _numbers_in_a_drag(view: RoadsView) -> Drawing:
    if (base := view.base) is None:
        return numbers(view)
    points, rows = base.derive(pointer.positions).copy(), base.derive(streets_of).rows
    for row in (row for id_ in view.changed for row in rows[id_]):
        points[row] = view.data.waypoints[row].position
    return _labels(view.data, points, base.derive(_names))


def faults(view: RoadsView) -> Drawing:
    return _faults(view.data, view.compiled.diagnostics)


def _faults_in_a_drag(view: RoadsView) -> Drawing:
    """Those from before it, but for the ones that it may have moved or mended."""
    rested = view.at_rest()
    known = rested.derive(_faults_without)
    if view.changed not in known:
        found = (x for x in rested.compiled.diagnostics if view.changed.isdisjoint(x.nodes))
        known.clear()
        known[view.changed] = _faults(rested.data, found)
    return known[view.changed]


def _faults_without(_view: RoadsView) -> dict[frozenset[int], Drawing]:
    return {}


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
        rings = polygons(np.reshape(list(places), (-1, 3)), 16, 4.0)
        ends = np.reshape([(at[a], at[b]) for a, b in spans], (-1, 2, 3))
        drawn += [shapes.outlines(rings, colour, 3.0), strokes(ends, colour, 3.5)]
    return drawn


def preview(view: RoadsView, edited: Roads) -> Drawing:
    """The lanes that an edit would add, and any error or unmade junction that it would cause."""
    old, new = map(compile_roads, round_an_edit(view.derive(streets_of), edited))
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
    traced = trace([lane.path for lane in fresh])
    return [
        ribbons(traced, [lane.width for lane in fresh], shapes.faded(PREVIEW, 0.25)),
        strokes(traced.points, PREVIEW, 2.0),
        strokes(np.reshape(list(added.values()), (-1, 2, 3)), shapes.faded(PREVIEW, 0.7), 1.0),
        arrowheads(fresh, np.tile(PREVIEW, (len(fresh), 1)))[0],
        *_faults(new.roads, caused),
    ]


LAYERS = {"lanes": lanes, "edges": edges, "arrows": arrows, "turns": turns, "signs": signs}
IN_A_DRAG = {layer: patched(getattr(road_layers, name)) for name, layer in LAYERS.items()}
"""What stands in for each layer until the drag ends."""
LAYERS |= {"numbers": numbers, "faults": faults}
IN_A_DRAG |= {numbers: _numbers_in_a_drag, faults: _faults_in_a_drag}
