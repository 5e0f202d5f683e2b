"""The sample's circuit and town."""

import itertools
from dataclasses import replace

import numpy as np

from ...core.level import Branch, Control, Level, Link, Node, Roads, Track, Vec3, Waypoint
from ...core.track import edits
from ...core.track.anchors import Road
from ...core.track.geometry import compile_track
from ...core.track.marker_rows import laid
from ...core.track.shapes import track_through

# fmt: off
_MAIN = (
    (-30, -110, 0), (30, -110, 0), (85, -105, 0), (122, -70, 1), (113, -22, 3), (68, 8, 6),
    (10, 35, 7),  # The bridge.
    (-45, 68, 6), (-68, 112, 4), (-38, 150, 3), (30, 156, 2), (105, 150, 2),
    (160, 146, 2), (178, 127, 2), (160, 108, 2),  # The hairpin.
    (110, 104, 1), (58, 84, 0), (10, 35, 0), (-22, 0, 0),
    (-58, -14, 0),  # Node 20: the shortcut forks.
    (-92, 8, 1), (-112, 55, 3), (-150, 82, 4), (-195, 66, 4),
    (-212, 18, 3),  # Node 25: the failure path merges.
    (-208, -35, 1),
    (-192, -84, 0),  # Node 27: the shortcut merges.
    (-150, -109, 0), (-90, -110, 0),
)
# fmt: on
_SHORTCUT = ((-100, -22, 0), (-145, -28, 0), (-180, -50, 0))
_FAILURE = ((-128, -8, 0.5), (-140, 24, 2), (-166, 50, 3.4), (-196, 44, 3.4))
_WIDTH, _BRANCH_WIDTH = 12.0, 8.0
_BANKS = {3: 6, 4: 16, 5: 10, 8: -6, 9: -18, 10: -12, 13: -14, 14: -25, 15: -14, 23: 12}
_NAMES = {1: "Start", 4: "Town Bend", 7: "Bridge", 9: "Hilltop", 14: "Hairpin"}
_DIRT = {102}
_MARKERS = (
    ("item", 4, (25.0, -110.0, 0.0)),
    ("item", 4, (95.0, 99.0, 1.0)),
    ("boost", 1, (5.0, 158.0, 2.0)),
)

TOWN_CORNER = (205.0, -135.0)
BLOCK = 65.0
BLOCKS = 3


def sample_level() -> Level:
    return Level((_circuit(),), _town())


def _circuit() -> Track:
    track = track_through("Valley Circuit", np.array(_MAIN, dtype=np.float64), _WIDTH, closed=True)
    track = _with_branch(track, 20, Branch(101, "lead", lead=25.0, name="Shortcut"), _SHORTCUT, 27)
    track = _with_branch(track, 101, Branch(111, "chance", 0.3, name="Detour"), _FAILURE, 25)
    nodes = tuple(
        replace(
            node,
            bank=float(_BANKS.get(node.id, 0)),
            name=_NAMES.get(node.id, ""),
            surface="dirt" if node.id in _DIRT else "asphalt",
        )
        for node in track.nodes
    )
    track = edits.renumber(replace(track, nodes=nodes, shape="smooth", keep_optimal=True))
    road, ids = Road(compile_track(track)), itertools.count(1)
    rows = (laid(road, point, kind, ids, count) for kind, count, point in _MARKERS)
    return replace(track, markers=tuple(itertools.chain(*rows)))


def _with_branch(
    track: Track, fork: int, branch: Branch, points: tuple[Vec3, ...], merge: int
) -> Track:
    ids = itertools.pairwise([*range(branch.to, branch.to + len(points)), merge])
    nodes = [
        Node(own, point, _BRANCH_WIDTH, next=to)
        for (own, to), point in zip(ids, points, strict=True)
    ]
    return edits.change(edits.with_nodes(track, *nodes), fork, branch=branch)


def _town() -> Roads:
    """A grid with lights at two crossings, stop signs at a third, and one one-way street."""
    side = BLOCKS + 1
    controls: dict[int, Control] = {6: "light", 11: "light", 10: "stop"}
    waypoints = [
        Waypoint(id_, (TOWN_CORNER[0] + BLOCK * column, TOWN_CORNER[1] + BLOCK * row, 0.0))
        for id_, (row, column) in enumerate(itertools.product(range(side), repeat=2), 1)
    ]
    waypoints = [
        replace(each, control=controls.get(each.id, "none"), green=8.0) for each in waypoints
    ]
    eastward = [Link(each.id, each.id + 1) for each in waypoints if each.id % side]
    northward = [
        Link(each.id, each.id + side, one_way=each.id in {3, 7}) for each in waypoints[:-side]
    ]
    return Roads(waypoints=tuple(waypoints), links=(*eastward, *northward))
