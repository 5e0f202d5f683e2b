"""The parts of a track's overlay, each under the name of its toggle. Sizes are in road widths."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ...core.arrays import Bools, Floats, Ints, cross, dot, norm, rightward, running_total
from ...core.level import Branch
from ...core.line.speed import RouteSpeeds, SpeedProfile, speed_colours, speed_profile
from ...core.track.checks import sector_faults
from ...core.track.geometry import TrackGeometry
from ...core.track.height import height_terms, road_height
from ...core.track.layout import nodes_with
from ...core.track.poses import Pose, grid_slots
from ...core.track.section import usual_width
from ..scene.live import TrackView
from ..wording import distance
from . import marker_overlay, shapes, stretch_overlay
from .shapes import FAULT, WHITE, Colour, Dots, Drawing, Labels, Shape

MODE_COLOURS: dict[str, Colour] = {
    "lever": (0.25, 0.8, 1.0, 1.0),
    "lead": (0.45, 1.0, 0.35, 1.0),
    "chance": (1.0, 0.5, 0.95, 1.0),
}
_LOOSE: Colour = (1.0, 0.75, 0.2, 1.0)
_PINCHED: Colour = (1.0, 0.62, 0.0, 1.0)
_BANK: Colour = (0.55, 0.9, 1.0, 1.0)
_NUMBER: Colour = (0.9, 0.9, 0.9, 1.0)
_WAITING: Colour = (0.8, 0.8, 0.8, 0.55)
_GRID_SLOTS = 12
_GRID_SHARE = 0.2  # Of a lap: how far back slots are drawn, beyond the first two.
_SQUARES = np.linspace(0.0, 1.0, 9)[:, None, None]  # Their borders, across the start line.
_CHEQUER = np.array([WHITE, (0.0, 0.0, 0.0, 1.0)] * 4)
_AHEAD, _ASIDE = np.array([[-1.0, -1.0, 1.0, 1.0], [-1.0, 1.0, 1.0, -1.0]])[..., None]  # A slot.
_ARROW_SPACING = 4.0
_ARROW = 0.35
_BRAKING_MARK = 0.1
_PLUMB_SPACING = 0.25
_NOTICEABLE = 0.01  # How far a click must shift a link for the preview to show it.
_LEAST_BANK = 0.5  # Degrees.
_NUMBER_ROOM = 55.0  # Pixels.
_BANK_ROOM = 20.0

Layer = Callable[[TrackView], Drawing]


def profile_of(view: TrackView) -> SpeedProfile:
    return speed_profile(view.compiled)


def _node_positions(view: TrackView) -> Floats:
    """A node is not in the middle of its gate at a pinch, at a mitre or on another road."""
    geometry, nodes = view.compiled, view.compiled.track.nodes
    positions = geometry.centres[: len(nodes)].copy()
    if geometry.track.shape == "smooth":
        for row in np.flatnonzero(geometry.pinched[: len(nodes)]).tolist():
            positions[row] = nodes[row].position
        for row in nodes_with(geometry, "corner"):
            positions[row] = nodes[row].position
    if (seated := geometry.gates.seated) is not None:
        for row in np.flatnonzero(seated[: len(nodes)]).tolist():
            positions[row] = nodes[row].position
    return positions


def _forks(geometry: TrackGeometry) -> list[tuple[list[int], Branch]]:
    paths = geometry.topology.branches
    return [(path, branch) for path in paths if (branch := geometry.track.nodes[path[0]].branch)]


def _modes(view: TrackView) -> tuple[str, ...]:
    return tuple(branch.mode for _, branch in _forks(view.compiled))


@lru_cache(maxsize=8)
def _palette(modes: tuple[str, ...]) -> Floats:
    """A colour for each route. Route -1, of loose sectors, picks the last."""
    return np.array([WHITE, *(MODE_COLOURS[each] for each in modes), _LOOSE], np.float32)


@lru_cache(maxsize=8)
def _shades(modes: tuple[str, ...]) -> Floats:
    """A light and a dark one for each route."""
    light = shapes.faded(_palette(modes), 0.05)
    shades = np.stack([light, light * (0.15, 0.15, 0.15, 4.0)], axis=1)
    return shades.reshape(-1, 4).astype(np.float32)


def _route_colours(view: TrackView) -> Floats:
    """One per sector."""
    return _palette(_modes(view)).take(view.compiled.sectors.routes, axis=0)


def _link_starts(geometry: TrackGeometry) -> Bools:
    """The sectors that leave a node."""
    starts: Bools = geometry.sectors.source < len(geometry.track.nodes)
    return starts


def _draped(shape: Shape, geometry: TrackGeometry, rows: Ints) -> Shape:
    """Laid on the road. The shape has the same number of points in each of these sectors."""
    sectors, corners = geometry.sectors, geometry.sectors.corners.take(rows, axis=0)
    if len(rows) and corners[..., 2].min() < corners[..., 2].max():
        points = shape.points.reshape(len(rows), -1, 3)
        offsets = points - geometry.centres[sectors.source[rows], None]
        forward = sectors.directions[rows, None]
        u = dot(offsets, forward) / np.maximum(sectors.lengths[rows, None], 1e-9)
        half = np.abs(cross(corners[:, 1:3] - corners[:, [0, 3]], forward)).mean(axis=1) / 2.0
        across = cross(offsets, forward) / np.maximum(half[:, None], 1e-9)
        points[..., 2] = road_height(height_terms(corners[..., 2]).T[..., None], u, across)
    return shape


def _chevrons(geometry: TrackGeometry, rows: Ints, colours: Floats) -> Shape:
    sectors, centres = geometry.sectors, geometry.centres
    source, target = sectors.source[rows], sectors.target[rows]
    middles = (centres.take(source, axis=0) + centres.take(target, axis=0)) / 2.0
    directions = sectors.directions.take(rows, axis=0)
    arrows = shapes.chevrons(middles, directions, geometry.widths[source] * _ARROW, colours)
    return _draped(arrows, geometry, rows)


def edges(view: TrackView) -> Drawing:
    sides = shapes.sides(view.compiled.sectors.corners, view.derive(_route_colours), 2.0)
    return [sides, *stretch_overlay.span_labels(view)]


def sectors(view: TrackView) -> Drawing:
    """Light and dark from node to node."""
    links = view.compiled.sectors
    rows = 2 * links.routes + (np.cumsum(_link_starts(view.compiled)) & 1)
    return [shapes.quads(links.corners, _shades(_modes(view)).take(rows, axis=0))]


def gates(view: TrackView) -> Drawing:
    geometry, count = view.compiled, len(view.data.nodes)
    alpha, size = (0.7, 6.0) if view.data.shape == "smooth" else (0.45, 4.0)
    colour = shapes.faded(WHITE, alpha)
    return [
        shapes.segments(geometry.left[:count], geometry.right[:count], colour, 1.0),
        Dots(view.derive(_node_positions), WHITE, size, 14.0),
    ]


def arrows(view: TrackView) -> Drawing:
    geometry, links = view.compiled, view.compiled.sectors
    widths = np.maximum(geometry.widths[links.source], usual_width(view.compiled) / 100.0)
    marks = np.floor(running_total(links.lengths / widths) / _ARROW_SPACING)
    due = marks[1:] > marks[:-1]
    due[1:] |= links.routes[1:] != links.routes[:-1]  # Each route begins with an arrow.
    due[:1] = True
    rows = np.flatnonzero(due)
    return [_chevrons(geometry, rows, view.derive(_route_colours)[rows])]


def racing_line(view: TrackView) -> Drawing:
    geometry, profile = view.compiled, view.derive(profile_of)
    drawn = []
    for route in profile.routes:
        colours = np.ones((len(route.speeds) - 1, 4))
        colours[:, :3] = speed_colours(route.speeds[1:], geometry.track.vehicle.top_speed)
        path = route.points
        if route.lifts.any():
            path = path + np.outer(route.lifts, (0.0, 0.0, 1.0))
            drawn.append(_flight_marks(route, path, usual_width(view.compiled)))
        drawn.append(shapes.segments(path[:-1], path[1:], colours, 3.0))
    braking = [geometry.rows[each] for each in profile.braking_points]
    at, spans = geometry.line[braking], geometry.right[braking] - geometry.left[braking]
    across = spans * (_BRAKING_MARK * usual_width(view.compiled) / norm(spans).clip(1e-9))[:, None]
    return [*drawn, shapes.segments(at - across, at + across, (1.0, 0.55, 0.1, 1.0), 4.0)]


def _flight_marks(route: RouteSpeeds, path: Floats, width: float) -> Shape:
    """Plumb lines from a car in the air down to the road, by which the eye judges its height."""
    marks = np.floor(running_total(norm(np.diff(path, axis=0))) / (_PLUMB_SPACING * width))
    rows = np.flatnonzero((np.diff(marks, prepend=-1.0) > 0.0) & (route.lifts > 0.0))
    return shapes.segments(path[rows], route.points[rows], stretch_overlay.JUMP_COLOUR, 1.5)


def _line_in_a_drag(view: TrackView) -> Drawing:
    """Grey, as its speeds must wait. A line that is kept optimal stays where it was."""
    return (view.at_rest() if view.data.keep_optimal else view).derive(_grey_line)


def _grey_line(view: TrackView) -> Drawing:
    line, links = view.compiled.line, view.compiled.sectors
    starts, ends = (line.take(each[links.routed], axis=0) for each in (links.source, links.target))
    return _lifted([shapes.segments(starts, ends, _WAITING, 2.0)], usual_width(view.compiled))


def _nothing(_view: TrackView) -> Drawing:
    return []


def _grid(view: TrackView) -> list[Pose]:
    geometry = view.compiled
    slots = grid_slots(geometry, _GRID_SLOTS)
    return slots[:2] + [x for x in slots[2:] if -x.progress <= _GRID_SHARE * geometry.length]


def _start_in_a_drag(view: TrackView) -> Drawing:
    """Laying out the grid is slow, so it stays while the road under it and the lines does."""
    rest = view.at_rest()
    was, now = rest.compiled.sectors.corners, view.compiled.sectors.corners
    finish = max(len(rest.compiled.topology.main) - 2, 0)
    rows = [0, finish, *(slot.sector for slot in rest.derive(_grid))]
    alike = len(was) == len(now) > 0 and view.data.vehicle == rest.data.vehicle
    return (rest if alike and np.array_equal(was[rows], now[rows]) else view).derive(
        LAYERS["start"]
    )


def start(view: TrackView) -> Drawing:
    geometry, main = view.compiled, view.compiled.topology.main
    if not main:
        return []
    ends = main[:1] if geometry.closed or len(main) < 2 else [main[0], main[-1]]
    left, right = geometry.left[ends], geometry.right[ends]
    marks, chequer = left * (1.0 - _SQUARES) + right * _SQUARES, _CHEQUER.repeat(len(ends), axis=0)
    slots = view.derive(_grid)
    centres = np.reshape([slot.position for slot in slots], (-1, 1, 3))
    angles = np.radians([slot.heading for slot in slots])
    forward = np.stack([np.cos(angles), np.sin(angles)], axis=-1)[:, None]
    vehicle = geometry.track.vehicle
    ahead = forward * _AHEAD * vehicle.length / 2.0
    aside = rightward(forward) * _ASIDE * vehicle.width / 2.0
    boxes = shapes.outlines(centres + shapes.flat(ahead + aside), (1.0, 0.9, 0.3, 0.9), 1.0)
    return [
        shapes.segments(marks[:-1].reshape(-1, 3), marks[1:].reshape(-1, 3), chequer, 6.0),
        _draped(boxes, geometry, np.array([slot.sector for slot in slots], np.int64)),
        Labels(left, ("Start", "Finish").__getitem__, away_from=right),
    ]


def branches(view: TrackView) -> Drawing:
    def labels(path: list[int], branch: Branch) -> Labels:
        def text(_: int) -> str:
            mode = "Lever" if branch.mode == "lever" else f"Lead {distance(branch.lead)}"
            if branch.mode == "chance":
                mode = f"Chance {branch.probability:.0%}"
            return f"{branch.name} · {mode}" if branch.name else mode

        geometry = view.compiled
        along = running_total(norm(np.diff(geometry.centres[path], axis=0)))
        left, right = (
            np.array([[np.interp(along[-1] / 2.0, along, each) for each in edge[path].T]])
            for edge in (geometry.left, geometry.right)
        )
        return Labels(right, text, MODE_COLOURS[branch.mode], away_from=left)

    return [labels(path, branch) for path, branch in _forks(view.compiled)]


def banks(view: TrackView) -> Drawing:
    """Under each banked node, the wedge by which its gate rises, and the angle at its high end."""
    geometry = view.compiled
    angles = geometry.banks[: len(view.data.nodes)]
    rows = np.flatnonzero(np.abs(angles) >= _LEAST_BANK)
    if not len(rows):
        return []
    rows = rows[np.argsort(-np.abs(angles[rows]), kind="stable")]
    left, right, rising = geometry.left[rows], geometry.right[rows], angles[rows, None] > 0.0
    high, low = np.where(rising, right, left), np.where(rising, left, right)
    foot = np.column_stack([high[:, :2], low[:, 2]])
    return [
        shapes.outlines(np.stack([low, high, foot], axis=1), _BANK, 1.0),
        Labels(high, lambda i: f"Bank {abs(angles[rows[i]]):.0f}°", _BANK, _BANK_ROOM, low),
    ]


@lru_cache(maxsize=8)
def _label_order(count: int) -> Ints:
    """Rows with more factors of two come first, so that zooming adds labels between the others."""
    rows = np.arange(count)
    return np.argsort(-((rows ^ (rows - 1)) & 0xFFFFFF), kind="stable")


def numbers(view: TrackView) -> Drawing:
    geometry, nodes = view.compiled, view.compiled.track.nodes
    order, named = _label_order(len(nodes)), nodes_with(geometry, "name")

    def text(row: int) -> str:
        node, station = nodes[row], geometry.stations[row]
        words = [node.name, str(node.id), "" if np.isnan(station) else distance(station)]
        return " · ".join(filter(None, words))

    left, right = (edge.take(order, axis=0) for edge in (geometry.left, geometry.right))
    return [
        Labels(geometry.right[named], lambda i: text(named[i]), away_from=geometry.left[named]),
        Labels(right, lambda i: text(order[i]), _NUMBER, _NUMBER_ROOM, left),
    ]


def faults(view: TrackView) -> Drawing:
    geometry, drawn = view.compiled, list[Shape]()
    if faulty := sector_faults(geometry):
        corners = geometry.sectors.corners[list(faulty)]
        fill = shapes.quads(corners, shapes.faded(FAULT, 0.45))
        drawn += [fill, shapes.outlines(corners, FAULT, 3.5)]
    if geometry.pinched.any():
        corners = geometry.sectors.corners[_pinched(geometry)]
        fill = shapes.quads(corners, shapes.faded(_PINCHED, 0.35))
        drawn += [fill, shapes.sides(corners, _PINCHED, 3.0)]
    return drawn


def _pinched(geometry: TrackGeometry) -> Bools:
    links = geometry.sectors
    pinched: Bools = geometry.pinched[links.source] | geometry.pinched[links.target]
    return pinched


def preview(old: TrackGeometry, new: TrackGeometry) -> Drawing:
    """The links that an edit would add or spoil, and the outline of any that it would bend."""
    (before, _), (after, owners) = _links(old), _links(new)
    width, faulty = usual_width(new), np.zeros(len(new.sectors), np.bool_)
    faulty[list(sector_faults(new))] = True
    added, bent = np.zeros((2, len(after)), np.bool_)
    for i, (link, (at, spoilt)) in enumerate(after.items()):
        added[i] = link not in before or (spoilt and not before[link][1])
        if not added[i] and new.track.shape == "smooth":
            bent[i] = norm(at - before[link][0]) > _NOTICEABLE * width
    rows = np.flatnonzero((added | bent)[owners])
    filled = rows[(added[owners] | _pinched(new))[rows]]
    colours = np.where(faulty[:, None], FAULT, shapes.PREVIEW)
    fills = shapes.faded(colours, 0.25)
    fills[_pinched(new) & ~faulty] = shapes.faded(_PINCHED, 0.6)
    links, count = new.sectors, len(new.track.nodes)
    ends = np.union1d(links.source[filled], links.target[filled])
    ends = ends[ends < count]
    along = running_total(links.lengths)
    bounds = along[np.flatnonzero(np.diff(owners, prepend=-1, append=-1))]
    middles = np.searchsorted(along[1:-1], (bounds[:-1] + bounds[1:]) / 2.0)
    middles = middles[added[owners[middles]]]
    drawn = [
        shapes.quads(links.corners[filled], fills[filled]),
        shapes.sides(links.corners[rows], colours[rows], 2.0),
        shapes.segments(new.left[ends], new.right[ends], shapes.PREVIEW, 2.0),
        _chevrons(new, middles, colours[middles]),
    ]
    return _lifted(drawn, width)


def _links(geometry: TrackGeometry) -> tuple[dict[tuple[int, int], tuple[Floats, bool]], Ints]:
    """By its nodes' ids, each link's centre of mass and whether it is faulty; and each sector's."""
    links, ids = geometry.sectors, np.asarray(geometry.ids)
    pairs = np.column_stack([ids[links.from_nodes], ids[links.to_nodes]])
    pairs, owners = np.unique(pairs, axis=0, return_inverse=True)
    owners, weights = owners.ravel(), np.maximum(links.lengths, 1e-9)
    middles = links.corners.mean(axis=1)[:, :2].T
    sums = [np.bincount(owners, weights * each) for each in (*middles, 1.0)]
    centres = np.column_stack(sums[:2]) / sums[2][:, None]
    spoilt = np.bincount(owners[list(sector_faults(geometry))], minlength=len(pairs)) > 0
    found = zip(pairs.tolist(), centres, spoilt.tolist(), strict=True)
    return {(a, b): (centre, bad) for (a, b), centre, bad in found}, owners


def _lifted(drawing: Drawing, width: float) -> Drawing:
    lift = shapes.LIFT * width
    return [
        Shape(x.points, x.colours, x.width, lift, x.detail) if isinstance(x, Shape) else x
        for x in drawing
    ]


def _on_the_mesh(layer: Layer) -> Layer:
    return lambda view: _lifted(layer(view), usual_width(view.compiled))


_ALL = (
    *(sectors, gates, edges, arrows, racing_line, start, branches, banks),
    *(stretch_overlay.checkpoints, stretch_overlay.speed_limits, stretch_overlay.surfaces),
    *(stretch_overlay.jumps, stretch_overlay.barriers, marker_overlay.markers),
    *(numbers, faults),
)

LAYERS = {each.__name__: _on_the_mesh(each) for each in _ALL}
IN_A_DRAG = {
    LAYERS["racing_line"]: _line_in_a_drag,
    LAYERS["start"]: _start_in_a_drag,
    LAYERS["barriers"]: _nothing,
}
"""What stands in for a slow layer until the drag ends."""
BESIDE_A_PLAYTEST: dict[Layer, Layer] = {LAYERS["racing_line"]: _grey_line}
"""The colours of speeds would pass for those of its counts."""
