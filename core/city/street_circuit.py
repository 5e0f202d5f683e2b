"""A track along a town's streets."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import inputs
from ..arrays import Floats, norm, running_total
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..fields import field_of
from ..level import Link, Look, Node, Roads, Track, TrafficRule
from ..limits import STEEPEST_BANK, limit_length
from ..modelled.ribbons import BANK, WIDTH, few_nodes
from ..track.geometry import compile_track
from ..track.shapes import polyline_length
from .graph import Graph
from .network import RoadNetwork, compile_roads
from .street_lines import StreetLines, raced_width
from .street_ribbon import Paving, Ribbon
from .street_routes import Route, Router

LOOK = Look(
    kerbs="none", edge_lines=False, grid_marks=True, uvs="metres", structures=False, surface=False
)
"""Nothing that would lie across a side street, hide the town's paint or double what it has."""

_STEP = 1.0  # Metres between the points that are fitted to the paving.
_LONGEST = 100_000.0
_TOLERANCE = 0.15  # Metres by which an edge may stray, for the sake of fewer nodes.
_LIFT = 0.03  # Above the paving, which clears its paint.
_GRID, _GETAWAY = 45.0, 25.0  # Metres of straight that are wanted behind the start, and ahead.
_STRAIGHT = 0.1  # Radians of turning in those.
_RAISINGS = 8
_MALFORMED = {"bad_value", "duplicate_id"}


def track_from_roads(
    roads: Roads,
    waypoints: Sequence[int],
    *,
    closed: bool = True,
    name: str = "Street Circuit",
    traffic: TrafficRule = "keep_off",
) -> Track:
    """A smooth track along the streets through these waypoints, in their order.

    It takes short ways that pass no place twice, and may go against a one-way street. A circuit
    starts on the straight nearest to the first waypoint, and a sprint at that waypoint.
    """
    inputs.require(roads, Roads, "The roads")
    if not inputs.is_sequence(waypoints):
        inputs.refuse(waypoints, "The waypoints", "a list of ids")
    if not isinstance(name, str):
        inputs.refuse(name, "The track's name", "text")
    if not (isinstance(traffic, str) and traffic in field_of(Track, "traffic").words):
        inputs.refuse(traffic, "The traffic rule", field_of(Track, "traffic").allowed)
    stops = [inputs.whole(each, "A waypoint's id") for each in waypoints]
    network = compile_roads(roads)
    route = street_route(network, stops, closed=inputs.flag(closed, "The setting closed"))
    return replace(track_along(network, route), name=name, traffic=traffic)


def street_route(network: RoadNetwork, stops: Sequence[int], *, closed: bool) -> Route:
    """To name the first stop again at the end closes the route too."""
    refuse_errors((x for x in network.diagnostics if x.code in _MALFORMED), "make a track")
    if len(stops) > 2 and stops[0] == stops[-1]:
        stops, closed = stops[:-1], True
    return Router(Graph(network.roads)).route(stops, closed=closed)


def track_along(network: RoadNetwork, route: Route) -> Track:
    limit_length(route.length, _LONGEST, "The track would be {} long", "choose a shorter way")
    points, places = StreetLines(Graph(network.roads)).along(route, _STEP)
    links = [network.roads.links[i] for i in places.tolist()]
    widths = np.array([raced_width(link) for link in links])
    paving = Paving(network, points, widths.max() + 10.0 * _STEP)
    ribbon = Ribbon(paving, points, widths, route.closed)
    if route.closed and polyline_length(ribbon.points, closed=True) < math.pi * widths.min():
        raise TrackwrightError(
            f"The loop through waypoint {route.waypoints[0]} has no room inside it for a circuit; "
            "choose waypoints that are further apart."
        )
    first = _start(ribbon) if route.closed else 0
    rows = np.roll(ribbon.rows(), -first, axis=0)
    dense = _dense(rows, links[first:] + links[:first], route.closed)
    track = _raised(few_nodes(dense, _TOLERANCE, itertools.count(1)), paving)
    return replace(track, look=LOOK, keep_optimal=True)


def _start(ribbon: Ribbon) -> int:
    """The row nearest to the first with a straight for the grid, or else the straightest."""
    points = ribbon.points
    steps = norm(np.roll(points, -1, axis=0) - points)
    along = running_total(np.tile(steps, 3))
    turned = running_total(np.tile(ribbon.bends() * steps, 3))
    own, lap = along[len(points) : 2 * len(points)], steps.sum()
    turning = np.interp(own + _GETAWAY, along, turned) - np.interp(own - _GRID, along, turned)
    turning = np.maximum(turning, _STRAIGHT) + _STRAIGHT * ribbon.in_junction
    away = np.minimum(own - lap, 2.0 * lap - own)
    return int(np.lexsort((away, turning))[0])


def _dense(rows: Floats, links: Sequence[Link], closed: bool) -> Track:
    """With a node at each row, but for those that a corner has crowded together."""
    cells = (running_total(norm(np.diff(rows, axis=0))) / (_STEP / 2.0)).astype(np.int64)
    kept = np.flatnonzero(np.diff(cells, prepend=-1)).tolist()
    kept = kept if closed else [*kept[: max(len(kept) - 1, 1)], len(rows) - 1]
    nodes = [
        Node(
            id_,
            tuple(rows[row, :WIDTH].tolist()),
            float(rows[row, WIDTH]),
            next=id_ + 1 if id_ < len(kept) else 1 if closed else None,
            bank=round(float(rows[row, BANK].clip(-STEEPEST_BANK, STEEPEST_BANK)), 2) + 0.0,
            surface="dirt" if links[row].type == "dirt" else "asphalt",
            span=links[row].span,
        )
        for id_, row in enumerate(kept, 1)
    ]
    return Track(start=1, nodes=tuple(nodes))


def _raised(track: Track, paving: Paving) -> Track:
    """With each node high enough that the paving shows nowhere through the road beside it."""
    shares = np.linspace(0.0, 1.0, 9)
    along, across = shares[:, None, None], np.clip(shares, 0.02, 0.98)[:, None]
    for _ in range(_RAISINGS):
        sectors = compile_track(track).sectors
        a, b, c, d = sectors.corners.transpose(1, 0, 2)[:, :, None, None]
        left, right = a + along * (d - a), b + along * (c - b)
        points = left + across * (right - left)
        depths = np.nan_to_num(paving.heights(points) + _LIFT - points[..., 2]).max(axis=(1, 2))
        if depths.max() < 1e-3:
            break
        lifts, ends = np.zeros(len(track.nodes)), np.array([sectors.from_nodes, sectors.to_nodes])
        gaps = norm(np.array([x.position for x in track.nodes])[ends] - points[:, 4, 4])
        weights = gaps[::-1] / np.maximum(gaps.max(axis=0), 1e-9)  # The nearer node does the most.
        np.maximum.at(lifts, ends, weights * depths)
        nodes = (
            replace(node, position=(*node.position[:2], node.position[2] + lift))
            for node, lift in zip(track.nodes, lifts.tolist(), strict=True)
        )
        track = replace(track, nodes=tuple(nodes))
    return track
