"""The parts of a track's overlay, each under the name of its toggle."""

import numpy as np

from ...core.arrays import Floats, norm, rightward, running_total
from ...core.level import Branch
from ...core.line.speed import SpeedProfile, speed_colours, speed_profile
from ...core.track.checks import sector_faults
from ...core.track.geometry import TrackGeometry
from ...core.track.poses import grid_slots
from ..scene.live import TrackView
from ..wording import distance
from . import shapes
from .shapes import FAULT, WHITE, Colour, Dots, Drawing, Labels

MODE_COLOURS: dict[str, Colour] = {
    "lever": (0.25, 0.8, 1.0, 1.0),
    "lead": (0.45, 1.0, 0.35, 1.0),
    "chance": (1.0, 0.5, 0.95, 1.0),
}
_LOOSE: Colour = (1.0, 0.75, 0.2, 1.0)
_GRID_SLOTS = 12
_ARROW_SPACING = 4.0  # Road widths.
_NUMBER_ROOM = 55.0


def profile_of(view: TrackView) -> SpeedProfile:
    return speed_profile(view.compiled)


def _forks(geometry: TrackGeometry) -> list[tuple[list[int], Branch]]:
    paths = geometry.topology.branches
    return [(path, branch) for path in paths if (branch := geometry.track.nodes[path[0]].branch)]


def _route_colours(view: TrackView) -> Floats:
    """One per sector. Route -1, of loose sectors, picks the palette's last colour."""
    modes = [MODE_COLOURS[branch.mode] for _, branch in _forks(view.compiled)]
    palette: Floats = np.array([WHITE, *modes, _LOOSE])
    return palette[view.compiled.sectors.routes]


def edges(view: TrackView) -> Drawing:
    corners, colours = view.compiled.sectors.corners, view.derive(_route_colours)
    return [
        shapes.segments(corners[:, entry], corners[:, exit_], colours, 2.0)
        for entry, exit_ in ((0, 3), (1, 2))
    ]


def sectors(view: TrackView) -> Drawing:
    colours = shapes.faded(view.derive(_route_colours), 0.05)
    colours[::2] *= (0.15, 0.15, 0.15, 4.0)
    return [shapes.quads(view.compiled.sectors.corners, colours)]


def gates(view: TrackView) -> Drawing:
    geometry = view.compiled
    return [
        shapes.segments(geometry.left, geometry.right, shapes.faded(WHITE, 0.45), 1.0),
        Dots(geometry.centres, WHITE, 4.0, 14.0),
    ]


def arrows(view: TrackView) -> Drawing:
    geometry, links = view.compiled, view.compiled.sectors
    widths = np.maximum(geometry.widths[links.source], 0.1)
    marks = running_total(links.lengths / widths) // _ARROW_SPACING
    rows = (np.diff(marks) > 0) | (np.diff(links.routes, prepend=-2) != 0)
    middles, colours = links.corners[rows].mean(axis=1), view.derive(_route_colours)[rows]
    return [shapes.chevrons(middles, links.directions[rows], widths[rows] * 0.35, colours)]


def racing_line(view: TrackView) -> Drawing:
    geometry, profile = view.compiled, view.derive(profile_of)
    drawn = []
    for route in profile.routes:
        colours = np.ones((len(route.speeds) - 1, 4))
        colours[:, :3] = speed_colours(route.speeds[1:], geometry.track.vehicle.top_speed)
        drawn.append(shapes.segments(route.points[:-1], route.points[1:], colours, 3.0))
    braking = [geometry.topology.index[each] for each in profile.braking_points]
    at, across = geometry.line[braking], shapes.flat(rightward(geometry.forward[braking]))
    return [*drawn, shapes.segments(at - across, at + across, (1.0, 0.55, 0.1, 1.0), 4.0)]


def start(view: TrackView) -> Drawing:
    geometry, main = view.compiled, view.compiled.topology.main
    if not main:
        return []
    ends = main[:1] if geometry.closed or len(main) < 2 else [main[0], main[-1]]
    across = np.linspace(0.0, 1.0, 9)[:, None, None]
    marks = geometry.left[ends] * (1.0 - across) + geometry.right[ends] * across
    chequer = np.repeat([WHITE, (0.0, 0.0, 0.0, 1.0)] * 4, len(ends), axis=0)
    slots = grid_slots(geometry, _GRID_SLOTS)
    centres = np.reshape([slot.position for slot in slots], (-1, 1, 3))
    angles = np.radians([slot.heading for slot in slots])
    forward = np.stack([np.cos(angles), np.sin(angles)], axis=-1)[:, None]
    vehicle = geometry.track.vehicle
    ahead = forward * np.array([-1, -1, 1, 1])[:, None] * vehicle.length / 2.0
    aside = rightward(forward) * np.array([-1, 1, 1, -1])[:, None] * vehicle.width / 2.0
    return [
        shapes.segments(marks[:-1].reshape(-1, 3), marks[1:].reshape(-1, 3), chequer, 6.0),
        shapes.outlines(centres + shapes.flat(ahead + aside), (1.0, 0.9, 0.3, 0.9), 1.0),
        Labels(geometry.left[ends], ("Start", "Finish").__getitem__),
    ]


def branches(view: TrackView) -> Drawing:
    def labels(path: list[int], branch: Branch) -> Labels:
        def text(_: int) -> str:
            if branch.mode == "chance":
                return f"Chance {branch.probability:.0%}"
            return "Lever" if branch.mode == "lever" else f"Lead {distance(branch.lead)}"

        middle = view.compiled.centres[path[(len(path) - 1) // 2 :][:2]].mean(axis=0, keepdims=True)
        return Labels(middle, text, MODE_COLOURS[branch.mode])

    return [labels(path, branch) for path, branch in _forks(view.compiled)]


def numbers(view: TrackView) -> Drawing:
    geometry = view.compiled
    # Rows with more factors of two come first, so that zooming adds labels between the others.
    rows = np.arange(len(geometry.centres))
    order = np.argsort(-((rows ^ (rows - 1)) & 0xFFFFFF), kind="stable")

    def text(i: int) -> str:
        node, station = geometry.track.nodes[order[i]], geometry.stations[order[i]]
        return str(node.id) if np.isnan(station) else f"{node.id} · {distance(station)}"

    return [Labels(geometry.centres[order], text, (0.9, 0.9, 0.9, 1.0), _NUMBER_ROOM)]


def faults(view: TrackView) -> Drawing:
    corners = view.compiled.sectors.corners[list(sector_faults(view.compiled))]
    return [shapes.quads(corners, shapes.faded(FAULT, 0.45)), shapes.outlines(corners, FAULT, 3.5)]


def preview(old: TrackGeometry, new: TrackGeometry) -> Drawing:
    """The sectors that an edit would add, and any that it would spoil."""

    def links(geometry: TrackGeometry) -> list[tuple[int, int]]:
        ids = np.array([node.id for node in geometry.track.nodes])
        ends = ids[geometry.sectors.source].tolist(), ids[geometry.sectors.target].tolist()
        return list(zip(*ends, strict=True))

    before, after, faulty = links(old), links(new), sector_faults(new)
    known, spoilt = set(before), {before[row] for row in sector_faults(old)}
    rows = [
        row
        for row, link in enumerate(after)
        if link not in known or (row in faulty and link not in spoilt)
    ]
    corners = new.sectors.corners[rows]
    colours = np.reshape([FAULT if row in faulty else shapes.PREVIEW for row in rows], (-1, 4))
    sizes = norm(corners[:, 1] - corners[:, 0]) * 0.35
    return [
        shapes.quads(corners, shapes.faded(colours, 0.25)),
        shapes.outlines(corners, colours, 2.0),
        shapes.chevrons(corners.mean(axis=1), new.sectors.directions[rows], sizes, colours),
    ]


LAYERS = {
    each.__name__: each
    for each in (sectors, gates, edges, arrows, racing_line, start, branches, numbers, faults)
}
