"""Barriers along chosen stretches. Sizes are in road widths."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, counted
from ..materials import BLUE_PAINT, STEEL, WHITE_PAINT, WOOD, Material, slot_of
from ..mesh import Mesh
from ..track.roadway import Roadway
from ..track.section import BRIDGE, GROUND, TUNNEL, stretches
from .edges import SIDES, Edges, Rungs
from .solids import boxes, prism

_THICKNESS = 0.04
_FOOTING = 0.06  # How far it goes into the ground.
_BLOCK = 0.25  # The length of one in a wall.
_FLARE = 0.15  # Metres outwards for each metre from a parapet or from a tunnel's wall.
_WIDE = 0.2  # Metres of room that are lost in each metre.
_POST, _POST_SPACING = 0.014, 0.3


class _Style(NamedTuple):
    outlines: tuple[tuple[tuple[float, float], ...], ...]
    """The corners of each long part, out from the barrier's front and up from the ground."""
    finish: Material | None
    """None is blue and white in turn."""
    posts: float
    """Their height."""


def _plank(low: float, high: float) -> tuple[tuple[float, float], ...]:
    return (0.0, low), (0.0, high), (0.006, high), (0.006, low)


_WAVE = (0.006, 0.04), (0.0, 0.048), (0.005, 0.058), (0.0, 0.068), (0.006, 0.076)
_WALL = (0.0, -_FOOTING), (0.0, 0.05), (0.008, 0.065), (0.032, 0.065), (_THICKNESS, 0.05)
_STYLES = {
    "rail": _Style((_WAVE,), STEEL, 0.074),
    "wall": _Style(((*_WALL, (_THICKNESS, -_FOOTING)),), None, 0.0),
    "fence": _Style((_plank(0.035, 0.052), _plank(0.075, 0.092)), WOOD, 0.102),
}


def block_marks(road: Roadway) -> Floats:
    """Where a wall changes colour."""
    if road.geometry.track.look.barrier_style != "wall":
        return np.empty(0)
    rows = np.flatnonzero(stretches(road.geometry, "barrier"))
    starts, blocks = _blocks(road, rows)
    firsts, stops = np.ceil((road.driven[[rows, rows + 1]] - starts) / blocks)
    owners, steps = counted(np.minimum(stops - firsts, road.most_cuts).astype(np.int64))
    return road.marks_at(starts[owners] + (firsts[owners] + steps) * blocks[owners])


def _blocks(road: Roadway, rows: Ints) -> tuple[Floats, Floats]:
    """Where each sector's link begins, and the length of its blocks. It has whole pairs of them."""
    _, starts, lengths = (each[rows] for each in road.links)
    return starts, lengths / np.maximum(np.round(lengths / (2.0 * _BLOCK * road.width)), 1.0) / 2.0


def barrier_size(road: Roadway) -> tuple[float, float]:
    """Its thickness, with any posts, and its height, in metres."""
    style = _style_of(road)
    out, up = np.concatenate(style.outlines).max(axis=0).tolist()
    return max(out, 1.4 * _POST) * road.width, max(up, style.posts) * road.width


def barrier_runs(edges: Edges) -> Iterator[tuple[int, Edges, Floats]]:
    """For each side that has any: the pieces with a barrier, and how far out its front is."""
    road = edges.road
    # The words of `barrier` count in binary: left is 1, right is 2, and both is 3.
    sides = (stretches(road.geometry, "barrier") * (road.spans == GROUND))[edges.rows]
    for side in SIDES:
        roomy = edges.rungs.rooms[side] > _THICKNESS * road.width
        wanted = (sides >> side & 1 > 0) & edges.free[side]
        wanted &= roomy[edges.exits] & roomy[edges.exits - 1]
        if wanted.any():
            wanted &= ~_in_corner(edges, side)
        if wanted.any():
            own = edges.only(wanted)
            yield side, own, _fronts(road, own.rungs, side)


def _style_of(road: Roadway) -> _Style:
    return _STYLES.get(road.geometry.track.look.barrier_style, _STYLES["rail"])


def barriers(edges: Edges) -> Iterator[Mesh]:
    road, width, style = edges.road, edges.road.width, _style_of(edges.road)
    for side, own, fronts in barrier_runs(edges):
        starts, blocks = _blocks(road, own.rows)
        blue = (own.middles - starts) // blocks % 2 > 0
        finish = style.finish or np.where(blue, slot_of(BLUE_PAINT), slot_of(WHITE_PAINT))
        for outline in style.outlines:
            rails = [own.rungs.beside(side, fronts + x * width, z * width) for x, z in outline]
            yield from prism(own, side, rails, [finish] * len(rails))
        if style.finish:
            post = _POST * width
            at = own.at(own.spread(_POST_SPACING * width, post)[1])
            out = np.interp(at.distances, own.rungs.distances, fronts) + 0.9 * post
            tops = at.beside(side, out, style.posts * width)
            yield boxes(
                road, at, tops, (post, post, (style.posts + _FOOTING) * width), style.finish
            )


def _in_corner(edges: Edges, side: int) -> Bools:
    """Where two roads meet at a wide angle, their barriers meet too, well back from the tip."""
    rungs, exits = edges.rungs, edges.exits
    rooms, lengths = rungs.rooms[side], np.diff(rungs.distances)[exits - 1]
    squeezed = _fronts(edges.road, rungs, side) >= rooms - _THICKNESS * edges.road.width
    wide = np.abs(np.diff(rooms))[exits - 1] > _WIDE * lengths
    found: Bools = wide & squeezed[exits] & squeezed[exits - 1]
    return found


def _fronts(road: Roadway, rungs: Rungs, side: int) -> Floats:
    """How far from the edge it stands: at the back of the verge, or in line with what it meets."""
    section, thickness = road.section, _THICKNESS * road.width
    fronts = np.full(len(rungs.rows), max(section.verge - thickness, section.shoulder))
    walled = np.flatnonzero((road.spans == BRIDGE) | (road.spans == TUNNEL))
    if len(walled):
        walls = road.driven[np.union1d(walled, walled + 1)]
        after = np.searchsorted(walls, rungs.distances).clip(1, len(walls) - 1)
        gaps = np.abs(walls[[after - 1, after]] - rungs.distances).min(axis=0)
        fronts = np.minimum(fronts, section.shoulder + _FLARE * gaps)
    np.minimum(fronts, rungs.rooms[side] - thickness, out=fronts)
    return fronts
