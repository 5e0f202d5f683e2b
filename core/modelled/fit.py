"""Fitting a roughly drawn track to the road that lies under it."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, dot, norm, running_total
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Node, Track
from ..limits import STEEPEST_BANK
from ..track import along
from ..track.checks import BLOCKING
from ..track.edits import redirect
from ..track.geometry import compile_track
from ..track.names import node_name
from ..track.shapes import suited
from ..track.stored_line import carried
from .choice import Choice, Survey
from .openings import SPACING
from .ribbons import BANK, WIDTH, few_nodes, usual_tolerance
from .sections import Sections, in_tight_bends, measure
from .sheet import Scenery, Sheet
from .ways import Lattice, LostError, long_runs

_UNFINISHED = BLOCKING | {"dangling_link", "self_link", "loop_misses_start", "branch_dead_end"}
_ROWS_PER_WIDTH = round(1.0 / SPACING)
_LEAST_GAP = 0.25  # Rows between two nodes that were drawn at one place along the road.
_ROUNDING = 0.5  # Degrees by which a bank at the limit may measure more.


@dataclass(frozen=True)
class Fitted:
    track: Track
    surface: str
    """Words for what it was fitted to."""


def fit_to_surface(
    track: Track,
    scenery: Scenery,
    new_ids: Iterator[int] | None = None,
    *,
    tolerance: float | None = None,
    whole: bool = False,
) -> Fitted:
    """The track as a smooth one on the road nearest to its nodes, which all stay.

    With `whole`, all of the scenery is road. Nodes on no route are left where they are.
    """
    geometry = compile_track(track)
    refuse_errors((each for each in geometry.diagnostics if each.code in _UNFINISHED), "fit")
    topology, closed = geometry.node_topology, geometry.closed
    routes = [[track.nodes[i] for i in path] for path in (topology.main, *topology.branches)]
    survey, stated = Survey(scenery), float(np.median([node.width for node in routes[0]]))
    choice = survey.choose(_positions(routes[0]), stated, closed=closed, whole=whole)
    if choice is None:
        raise _not_found(routes[0][0])
    sheet, ways = _ways(survey, choice, routes, closed)

    drawn = {node.id: node for node in track.nodes}
    nodes, spare = dict(drawn), itertools.count(max(drawn) + 1)
    for number, (route, way) in enumerate(zip(routes, ways, strict=True)):
        loop = closed and not number
        sections = measure(sheet, np.concatenate(way), closed=loop)
        if number:
            route = [nodes[node.id] for node in route]
        _lay(nodes, route, sections, _stations(sections, route, way, loop), spare, number, loop)
    if tolerance is None:
        tolerance = usual_tolerance(choice.width)
    routed = {node.id for route in routes for node in route} | (nodes.keys() - drawn.keys())
    dense = replace(track, shape="smooth", nodes=tuple(nodes.values()))
    fitted = few_nodes(dense, tolerance, new_ids or itertools.count(max(drawn) + 1), routed, drawn)
    if (track.vehicle, track.run_off) == (Track().vehicle, Track().run_off):
        fitted = suited(fitted)
    # The line as it was drawn, not as the many nodes in between blurred it.
    return Fitted(carried(track, fitted), scenery.words_for(choice.patches))


def _positions(nodes: list[Node]) -> Floats:
    return np.array([node.position for node in nodes], np.float64)


def _not_found(node: Node) -> TrackwrightError:
    return TrackwrightError(
        f"No road lies under or near {node_name(node)}; "
        "move it onto the road, or name the road's object or material."
    )


def _ways(
    survey: Survey, choice: Choice, routes: list[list[Node]], closed: bool
) -> tuple[Sheet, list[list[Floats]]]:
    """The road's surface, and for each link of each route a rough line along it."""
    scenery, road = survey.scenery, choice.patches.copy()
    sheet = Sheet(scenery.only(road), choice.width)
    lattice, found = Lattice(sheet, road), None
    if all(lattice.is_near(point) for route in routes for point in _positions(route)):
        with contextlib.suppress(TrackwrightError):
            found = _routed(lattice, routes, closed)
    if found is None:
        # The road may go on in another material: a bridge, a pit lane or a stretch of dirt.
        wider = scenery.only(road | survey.narrow(choice.width))
        lattice = Lattice(Sheet(wider, choice.width), road)
        found = _routed(lattice, routes, closed)
        cells = np.concatenate([path for paths in found for path in paths])
        road |= long_runs(lattice.patches[cells], len(road))
        sheet = Sheet(scenery.only(road), choice.width)
    return sheet, [[lattice.points[path] for path in paths] for paths in found]


def _routed(lattice: Lattice, routes: list[list[Node]], closed: bool) -> list[list[list[int]]]:
    found: list[list[list[int]]] = []
    cells: dict[int, int] = {}
    for route in routes:
        ends = (cells[route[0].id], cells[route[-1].id]) if found else None
        try:
            paths = lattice.route(_positions(route), closed=closed and not found, ends=ends)
        except LostError as lost:
            node, following = route[lost.index], route[(lost.index + 1) % len(route)]
            if not lost.onwards:
                raise _not_found(node) from None
            raise TrackwrightError(
                f"No road leads from {node_name(node)} to {node_name(following)}; "
                "move them onto one road, or close the gap in it."
            ) from None
        stops = [*(path[0] for path in paths), paths[-1][-1]]
        cells = dict(zip((node.id for node in route), stops, strict=False)) | cells
        found.append(paths)
    return found


def _stations(sections: Sections, route: list[Node], way: list[Floats], closed: bool) -> Floats:
    """For each node the row, with a fraction, that is abreast of it. They rise."""
    centres = sections.rows[:, :3]
    count, stops = len(centres), [*(path[0] for path in way), way[-1][-1]]
    lengths = running_total(np.array([norm(np.diff(path, axis=0)).sum() for path in way]))
    stations = []
    at = 0.0
    for node, stop, step in zip(route, stops, np.diff(lengths, prepend=0.0), strict=False):
        step *= count / (lengths[-1] or 1.0)
        rows = _around(at + step, 2 * _ROWS_PER_WIDTH + 0.2 * step, count, closed)
        at = rows[np.linalg.norm(centres[rows % count] - stop, axis=1).argmin()]
        rows = _around(at, 1.5 * _ROWS_PER_WIDTH, count, closed)
        starts, spans = centres[rows[:-1] % count], np.diff(centres[rows % count], axis=0)
        offsets = np.array(node.position) - starts
        shares = np.clip(dot(offsets, spans) / np.maximum(dot(spans, spans), 1e-18), 0.0, 1.0)
        nearest = norm(offsets - spans * shares[:, None]).argmin()
        stations.append(rows[nearest] + shares[nearest])
    gaps = _LEAST_GAP * np.arange(len(route))
    last = stations[0] + count - _LEAST_GAP if closed else count - 1.0
    rising: Floats = np.minimum(np.maximum.accumulate(stations - gaps), last - gaps[-1]) + gaps
    return rising


def _around(row: float, reach: float, count: int, closed: bool) -> Ints:
    reach = min(reach, count / 2.0) if closed else reach
    rows = np.arange(int(row - reach), int(row + reach) + 2)
    return rows if closed else np.unique(np.clip(np.append(rows, rows[0] - 1), 0, count - 1))


def _lay(
    nodes: dict[int, Node],
    route: list[Node],
    sections: Sections,
    stations: Floats,
    spare: Iterator[int],
    number: int,
    closed: bool,
) -> None:
    """Move a route's nodes to their stations, and link them through many new ones."""
    count = len(sections.rows)
    if closed:
        route, stations = [*route, route[0]], np.append(stations, stations[0] + count)
    # A curve through every second row would kink where a hairpin begins.
    wanted = (np.arange(count) % 2 == 0) | in_tight_bends(sections.rows, closed=closed)
    if number:  # A branch finds its own way out of the other road, and back in.
        own = np.flatnonzero(sections.edged)
        first, last = (own[0], own[-1]) if len(own) else (count, 0)
        wanted[: max(first, int(stations[0]) + _ROWS_PER_WIDTH)] = False
        wanted[max(min(last, int(stations[-1]) - _ROWS_PER_WIDTH) + 1, 0) :] = False
    for i, (node, station) in enumerate(zip(route, stations.tolist(), strict=True)):
        if not (number and i in (0, len(route) - 1)):
            nodes[node.id] = _placed(nodes[node.id], _row_at(sections.rows, station, closed), node)
    for (source, target), (start, end) in zip(
        itertools.pairwise(route), itertools.pairwise(stations), strict=True
    ):
        rows = np.arange(np.ceil(start + 1.0), end - 1.0).astype(np.int64) % count
        rows = rows[wanted[rows]]
        ids = [*(next(spare) for _ in rows), target.id]
        nodes[source.id] = redirect(nodes[source.id], target.id, ids[0])
        behind, ahead = along.measures([source, target])
        blends = np.linspace(behind, ahead, len(rows) + 2)[1:-1].tolist()
        for (own_id, to), row, blend in zip(itertools.pairwise(ids), rows, blends, strict=True):
            new = along.between(source, target, own_id, blend, to)
            nodes[own_id] = _placed(new, sections.rows[row], source)


def _row_at(rows: Floats, station: float, closed: bool) -> Floats:
    """On a curve through the nearest four, since a node on their chord would kink a tight bend."""
    first = int(station // 1.0) - 1
    near = np.arange(4) + (first if closed else min(max(first, 0), len(rows) - 4))
    row: Floats = np.polyfit(near - station, rows[near % len(rows)], 3)[-1]
    return row


def _placed(node: Node, row: Floats, near: Node) -> Node:
    x, y, z = row[:3].tolist()
    width, bank = float(row[WIDTH]), float(row[BANK])
    if abs(bank) > STEEPEST_BANK + _ROUNDING:
        raise TrackwrightError(
            f"The road is banked by {abs(bank):.0f}° at or after {node_name(near)}, "
            f"and the limit is {STEEPEST_BANK:g}°; flatten it there."
        )
    bank = min(max(round(bank, 2), -STEEPEST_BANK), STEEPEST_BANK) + 0.0
    return replace(node, position=(x, y, z), width=width, bank=bank, heading=None, steer=0.0)
