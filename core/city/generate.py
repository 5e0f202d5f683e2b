"""Whole networks at once: a grid of blocks, or roads along lines with their junctions found."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, cross, dot, norm
from ..errors import TrackwrightError
from ..level import Control, Link, Roads, Vec3, Waypoint
from ..limits import FARTHEST, MOST_GENERATED
from . import edits
from .crossings import HEADROOM, level_crossings, segments_near
from .graph import SHORTEST_LINK, Graph, other_end
from .presets import PRESETS, link_like

_MOST_ROUNDS = 4  # Merging waypoints shifts their roads, which may then cross others.


def city_grid(
    columns: int,
    rows: int,
    block: tuple[float, float],
    *,
    centre: Vec3 = (0.0, 0.0, 0.0),
    like: Link = PRESETS["street"],
    control: Control = "none",
) -> Roads:
    """Streets round `columns` by `rows` blocks, numbered from 1 in rows from the south-west."""
    if min(columns, rows) < 1 or not min(block) > 0.0:
        raise TrackwrightError("A city grid needs at least one block, of a size above 0.")
    if (count := (columns + 1) * (rows + 1)) > MOST_GENERATED:
        raise TrackwrightError(
            f"A grid of {columns:,} by {rows:,} blocks has {count:,} waypoints, past the limit of "
            f"{MOST_GENERATED:,}; ask for fewer blocks."
        )
    reach = [abs(centre[0]) + columns * block[0] / 2.0, abs(centre[1]) + rows * block[1] / 2.0]
    if not all(each <= FARTHEST for each in (*reach, abs(centre[2]))):
        raise TrackwrightError(
            "The grid reaches past the limit of 10,000 km from the origin; make its blocks smaller."
        )
    west, south = centre[0] - columns * block[0] / 2.0, centre[1] - rows * block[1] / 2.0
    waypoints, links = [], []
    for id_, (row, column) in enumerate(itertools.product(range(rows + 1), range(columns + 1)), 1):
        waypoints.append(
            Waypoint(id_, (west + column * block[0], south + row * block[1], centre[2]))
        )
        links += [link_like(like, id_, id_ + 1)] if column < columns else []
        links += [link_like(like, id_, id_ + columns + 1)] if row < rows else []
    return _controlled(Roads(waypoints=tuple(waypoints), links=tuple(links)), control)


def line_edges(lines: Iterable[tuple[Floats, bool]]) -> tuple[Floats, list[tuple[int, int]]]:
    """The vertices and edges of polylines, each given with whether it is closed."""
    vertices: list[Floats] = []
    edges: list[tuple[int, int]] = []
    for points, closed in lines:
        indices = range(len(vertices), len(vertices) + len(points))
        edges += itertools.pairwise([*indices, *indices[:closed]])
        vertices += list(points)
    return np.reshape(vertices, (-1, 3)), edges


def roads_from_edges(
    vertices: Floats,
    edges: Iterable[Sequence[int]],
    *,
    reach: float = 2.0,
    like: Link = PRESETS["street"],
    control: Control = "none",
) -> Roads:
    """A road along each edge, with a junction wherever edges meet or cross on one level.

    Points within `reach` of each other are one, and an end that stops that far short of a road, or
    beyond it, joins it. Edges with headroom between them stay apart, as a bridge.
    """
    edges = list(edges)
    _limit(len(edges), f"The source has {len(edges):,} edges")
    links = tuple(link_like(like, a, b) for a, b in edges)
    used = sorted({end for link in links for end in (link.source, link.target)})
    if not np.isfinite(vertices[used]).all():
        raise TrackwrightError("A vertex has no finite position; remove it.")
    if np.any(np.abs(vertices[used]) > FARTHEST):
        raise TrackwrightError(
            "A vertex lies past the limit of 10,000 km from the origin; scale the source down."
        )
    waypoints = [
        Waypoint(i, (x, y, z)) for i, (x, y, z) in zip(used, vertices[used].tolist(), strict=True)
    ]
    reach, new_ids = max(reach, SHORTEST_LINK), itertools.count(len(vertices))
    roads = _welded(Roads(waypoints=tuple(waypoints), links=links), reach)
    for _ in range(_MOST_ROUNDS):
        roads = _welded(_joined_ends(roads, reach, new_ids), reach)
        crossings = level_crossings(Graph(roads), MOST_GENERATED + 1)
        _limit(len(crossings), "The edges cross one another too often")
        pairs = [(roads.links[a], roads.links[b]) for a, b in crossings]
        if not pairs:
            break
        roads = _welded(join_crossings(roads, pairs, new_ids), reach)
    degrees = edits.degrees(roads)
    roads = edits.delete(roads, [each.id for each in roads.waypoints if not degrees[each.id]])
    if not roads.links:
        raise TrackwrightError(
            f"No edge reaches further than {reach:g} m across the ground; scale the source up."
        )
    return _controlled(edits.add(Roads(), roads, itertools.count(1)), control)


def _limit(count: int, fault: str) -> None:
    if count > MOST_GENERATED:
        raise TrackwrightError(
            f"{fault}, past the limit of {MOST_GENERATED:,}; use a simpler source, or a part of it."
        )


def join_crossings(
    roads: Roads, pairs: Iterable[tuple[Link, Link]], new_ids: Iterator[int]
) -> Roads:
    """Put a junction where the links of each pair cross in plan."""
    at = {id_: np.array(position) for id_, position in edits.positions(roads).items()}
    cuts: defaultdict[Link, list[tuple[float, int]]] = defaultdict(list)
    into = {}
    for first, second in pairs:
        apart = at[second.source] - at[first.source]
        spans = [at[link.target] - at[link.source] for link in (first, second)]
        ids = []
        for link, other in ((first, spans[1]), (second, spans[0])):
            share = float(cross(apart, other) / cross(spans[0], spans[1]))
            end = link.source if share < 0.5 else link.target
            at_end = min(share, 1.0 - share) * norm(spans[link is second]) < SHORTEST_LINK
            ids.append(end if at_end else next(new_ids))
            cuts[link] += [] if at_end else [(share, ids[-1])]
        into[max(ids)] = min(ids)
    for id_ in sorted(into):  # Where three meet, one that is merged into may itself be merged.
        into[id_] = into.get(into[id_], into[id_])
    return edits.merge(edits.split(roads, cuts), into)


def _controlled(roads: Roads, control: Control) -> Roads:
    degrees = edits.degrees(roads)
    waypoints = [replace(x, control=control) if degrees[x.id] > 2 else x for x in roads.waypoints]
    return replace(roads, waypoints=tuple(waypoints))


def _welded(roads: Roads, reach: float) -> Roads:
    """Merge waypoints within reach on one level. Junctions stay put, and loose ends give way."""
    degrees, at, into = edits.degrees(roads), edits.positions(roads), {}
    for link in roads.links:  # But a finely cut line is thinned from its end, or it would shrink.
        if math.dist(at[link.source][:2], at[link.target][:2]) <= reach:
            degrees.update(
                dict.fromkeys((x for x in (link.source, link.target) if degrees[x] == 1), 2)
            )
    cells: defaultdict[tuple[int, int], list[Waypoint]] = defaultdict(list)
    for each in sorted(roads.waypoints, key=lambda x: -degrees[x.id]):
        x, y, z = each.position
        column, row = math.floor(x / reach), math.floor(y / reach)
        near = [
            (distance, other.id)
            for cell in itertools.product(range(column - 1, column + 2), range(row - 1, row + 2))
            for other in cells.get(cell, ())
            if (distance := math.dist((x, y), other.position[:2])) <= reach
            and abs(z - other.position[2]) < HEADROOM
        ]
        if near:
            into[each.id] = min(near)[1]
        else:
            cells[column, row].append(each)
    merged = edits.merge(roads, into)
    upright = [merged.links[i] for i in Graph(merged).faults]
    return edits.disconnect(merged, upright)


def _joined_ends(roads: Roads, reach: float, new_ids: Iterator[int]) -> Roads:
    """Join each loose end to the nearest road within reach, other than its own."""
    graph, at = Graph(roads), edits.positions(roads)
    starts = np.reshape([at[link.source] for link in roads.links], (-1, 3))
    spans = np.reshape([at[link.target] for link in roads.links], (-1, 3)) - starts
    cuts: defaultdict[Link, list[tuple[float, int]]] = defaultdict(list)
    into = {}
    loose = {id_: own[0] for id_, own in graph.links_at.items() if len(own) == 1}
    points = np.reshape([at[id_] for id_ in loose], (-1, 3))
    nearby = segments_near(points, starts, starts + spans, np.full(len(starts), reach))
    for (id_, own), point, rows in zip(loose.items(), points, nearby, strict=True):
        shares = dot(point - starts[rows], spans[rows]) / dot(spans[rows], spans[rows])
        gaps = starts[rows] + spans[rows] * shares[:, None] - point
        beside = (np.abs(shares - 0.5) < 0.5) & (np.abs(gaps[:, 2]) < HEADROOM) & (rows != own)
        distances = np.where(beside, norm(gaps), np.inf)
        if distances[nearest := int(distances.argmin())] <= reach:
            link = roads.links[rows[nearest]]
            # Only a road that doubles back along another may join the one next to its own.
            adjacent = other_end(roads.links[own], id_) in (link.source, link.target)
            if not adjacent or distances[nearest] < SHORTEST_LINK:
                into[id_] = next(new_ids)
                cuts[link].append((float(shares[nearest]), into[id_]))
    return edits.merge(edits.split(roads, cuts), into)
