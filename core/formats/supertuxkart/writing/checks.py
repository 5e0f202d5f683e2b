"""The check lines. A kart must cross one of each group in turn, and then the start line."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

import numpy as np

from ....arrays import Floats, cross, dot, norm
from ....errors import TrackwrightError
from ....track.checkpoints import checkpoints_of
from ....track.layout import Layout
from ....track.section import usual_width
from .frame import Frame, add, text
from .graph import Graph
from .quads import Quad

_BELOW, _ABOVE = 1.0, 4.0  # Metres that the game's line reaches from its height.
_STEP = 4.8  # Between lines that are stacked, so that they overlap.
_SPARE = 4.0  # Metres under and over a road that they cover, for a kart that runs wide or flies.
_WING = 1.5  # Widths that a line reaches beyond the run-off. To miss one costs a whole lap.
_APART = 4.0  # Widths between automatic lines, at least.
_MOST_AUTOMATIC = 50
_EARLY = 0.12  # Of a lap. Once the last line is crossed, the game ends a lap in its first tenth.
_MOST_TESTS = 2e8  # Of a line against a quad, which the game makes for every way round as it loads.


def checks_xml(layout: Layout, graph: Graph, frame: Frame) -> Element:
    roads = np.array([each.corners for each in graph.quads])
    laps = np.unique(layout.sectors.target[layout.sectors.ends_lap])
    rungs = [[np.array([layout.left[gate], layout.right[gate]]) for gate in laps]]
    rungs += [
        [_rung(graph.quads[each], station) for each in _quads_at(graph, station)]
        for station in _stations(layout, graph)
    ]
    groups = [[x for rung in each for x in _lines(layout, roads, rung)] for each in rungs]
    _refuse_slow_loading(layout, graph, sum(map(len, groups)))
    bounds = list(accumulate(map(len, groups), initial=1))
    ids = [" ".join(map(str, range(*each))) for each in pairwise([0, *bounds[1:]])]
    root = Element("checks")
    add(root, "check-lap", kind="lap", same_group=ids[0], other_ids=ids[1])
    for number, lines in enumerate(groups):
        for (x1, height, z1), (x2, _, z2) in map(frame.place, lines):
            add(
                root,
                "check-line",
                kind="activate" if number else "lap",
                p1=text([x1, z1]),
                p2=text([x2, z2]),
                min_height=text(height),
                same_group=ids[number],
                other_ids=ids[(number + 1) % len(ids)],
            )
    return root


def _stations(layout: Layout, graph: Graph) -> list[float]:
    """The level's own checkpoints or else automatic ones, and one just before the finish."""
    track, last = layout.track, _last_station(layout, graph)
    if track.cut_rule != "checkpoints":
        nodes = tuple(replace(each, checkpoint=False) for each in track.nodes)
        layout = replace(layout, track=replace(track, cut_rule="checkpoints", nodes=nodes))
    gap = max(_APART * usual_width(layout), layout.length / _MOST_AUTOMATIC)
    stations = [0.0]
    for each in checkpoints_of(layout):
        if not each.automatic or (
            stations[-1] + gap <= each.station <= last - gap
            and not any(graph.quads[x].jump for x in _quads_at(graph, each.station))
        ):
            stations.append(each.station)
    return sorted({each for each in (*stations, last) if 0.0 < each < layout.length})


def _last_station(layout: Layout, graph: Graph) -> float:
    width, early = usual_width(layout), _EARLY * max(graph.distances.values())
    first = layout.length - min(2.0 * width, layout.length / 10.0)
    for station in np.arange(first, layout.length / 2.0, -width / 2.0).tolist():
        quads = _quads_at(graph, station)
        if all(graph.distances[x] > early and not graph.quads[x].jump for x in quads):
            return float(station)
    raise TrackwrightError(
        f"{layout.track.name} has nowhere for the check line that SuperTuxKart needs late in a "
        "lap, because a jump or a shortcut from the start passes all of its second half; "
        "shorten that, or move the start"
    )


def _quads_at(graph: Graph, station: float) -> list[int]:
    """One on each road. A failure path has none."""
    return [i for i, x in enumerate(graph.quads) if x.stations[0] <= station < x.stations[1]]


def _rung(quad: Quad, station: float) -> Floats:
    share = (station - quad.stations[0]) / (quad.stations[1] - quad.stations[0])
    return (1.0 - share) * quad.corners[:2] + share * quad.corners[:1:-1]


def _lines(layout: Layout, roads: Floats, rung: Floats) -> Iterator[Floats]:
    """Level lines, one over another, that make a wall across a road and the ground beside it.

    Each is (2, 3). They stop short of other roads, and the one at the road's own height is first.
    """
    middle, half = rung.mean(axis=0), float(norm(rung[1] - rung[0])) / 2.0
    across, rise = (rung[1] - rung[0])[:2] / (2.0 * half), abs(rung[1, 2] - middle[2])
    offsets, heights = _crossings(roads, middle, across)
    others = (np.abs(offsets) > half) | (np.abs(heights) > rise + _BELOW)
    offsets, heights = offsets[others], heights[others]
    wing = half + layout.track.run_off + _WING * usual_width(layout)
    layers = math.ceil((rise + _SPARE - _BELOW) / _STEP)
    for layer in sorted(range(-layers, layers + 1), key=abs):
        height = layer * _STEP - _BELOW
        near = offsets[(heights > height - 2.0 * _BELOW) & (heights < height + _ABOVE)]
        if abs(layer) * _STEP > rise + _STEP / 2.0 and (np.abs(near) < 2.0 * half).any():
            continue
        left, right = (
            max(np.min(side[side > 0.0] / 2.0, initial=wing), half + _BELOW)
            for side in (-near, near)
        )
        yield middle + np.array([[*(-left * across), height], [*(right * across), height]])


def _crossings(roads: Floats, point: Floats, across: Floats) -> tuple[Floats, Floats]:
    """Where the quads' middles cross a line through the point: how far along it, and how high."""
    entries, exits = roads[:, :2].mean(axis=1) - point, roads[:, 2:].mean(axis=1) - point
    before, after = cross(across, entries), cross(across, exits)
    rows = np.flatnonzero((before <= 0.0) != (after <= 0.0))
    shares = before[rows] / (before[rows] - after[rows])
    places = entries[rows] + shares[:, None] * (exits - entries)[rows]
    return dot(places, across), places[:, 2]


def _refuse_slow_loading(layout: Layout, graph: Graph, lines: int) -> None:
    if sum(graph.ways.values()) * lines > _MOST_TESTS:
        raise TrackwrightError(
            f"{layout.track.name} has {len(layout.topology.branches)} branches, and SuperTuxKart "
            "would stall as it tried every way round them; remove some"
        )
