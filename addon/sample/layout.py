"""The sample's circuit and town: what an artist would click out and set in the sidebar."""

import itertools
from dataclasses import replace
from typing import Any

from ...core.level import LOOKS, Branch, Control, Level, Link, Node, Roads, Track, Vec3, Waypoint
from ...core.track.anchors import Road
from ...core.track.geometry import compile_track
from ...core.track.marker_rows import laid

_SHORTCUT = Branch(28, "lead", lead=25.0, name="Shortcut")
_PIT_LANE = Branch(30, "chance", 0.25, name="Pit Lane")
_DIRT = {"width": 9.0, "surface": "dirt", "bank": 10.0, "barrier": "left"}
_PITS = {"width": 8.0, "speed_limit": 80.0 / 3.6}
_STRAIGHT = {"pinned": True}  # A straight racing line, since cars cannot steer in the air.
_CHECKPOINTS = {4, 8, 13, 17, 22, 26}

# Each node leads to the one below it, unless it names its `next`.
_NODES: dict[int, tuple[Vec3, dict[str, Any]]] = {
    1: ((-30, -115, 0), {"name": "Start"}),
    2: ((65, -115, 0), {}),
    3: ((118, -98, 1.5), {"bank": 10.0, "barrier": "left"}),
    4: ((134, -52, 3), {"name": "Town Bend", "bank": 16.0, "barrier": "left"}),
    5: ((98, -8, 3), {"barrier": "left"}),
    6: ((40, 40, 5), {"name": "Underpass", "barrier": "left"}),
    7: ((2, 85, 9), {"barrier": "right"}),
    8: ((-8, 135, 14), {"name": "The Climb", "bank": -18.0, "barrier": "both"}),
    9: ((32, 171, 18.5), {"bank": -10.0, "barrier": "right"}),
    10: ((80, 178, 22), {"name": "Tunnel", "span": "tunnel"}),
    11: ((132, 177, 25), {"barrier": "right"}),
    12: ((178, 172, 27), {"bank": -8.0, "barrier": "both"}),
    13: ((202, 145, 27.5), {"name": "Hairpin", "bank": -20.0, "barrier": "both"}),
    14: ((180, 117, 26), {"bank": -8.0, "barrier": "left"}),
    15: ((130, 95, 22.5), {"barrier": "left"}),
    16: ((80, 64, 19.5), {"name": "Bridge", "span": "bridge"}),
    17: ((4, 18, 16.5), {"barrier": "both"}),
    18: ((-42, 1, 14.5), {"barrier": "both"}),
    19: ((-80, 0, 13), _STRAIGHT),
    20: ((-100, 0, 14), {**_STRAIGHT, "name": "Jump", "span": "jump"}),
    21: ((-114, 0, 12), _STRAIGHT),
    22: ((-160, 0, 9.5), {**_STRAIGHT, "branch": _SHORTCUT}),
    23: ((-240, 28, 8), {"barrier": "left"}),
    24: ((-305, 12, 7), {"name": "Crag", "bank": 14.0, "barrier": "left"}),
    25: ((-300, -62, 3.5), {"bank": 10.0, "barrier": "left"}),
    26: ((-172, -114, 0.3), {}),
    27: ((-120, -115, 0), {"branch": _PIT_LANE, "next": 1}),
    28: ((-212, -20, 6.5), _DIRT),
    29: ((-224, -72, 3), {**_DIRT, "next": 26}),
    30: ((-76, -134, 0), _PITS),
    31: ((-28, -137, 0), _PITS),
    32: ((20, -134, 0), {**_PITS, "next": 2}),
}
_MARKERS = (  # The kind, how many lie across the road, and where.
    ("item", 4, (70.0, 15.0, 4.0)),
    ("item", 4, (150.0, 104.0, 24.0)),
    ("boost", 1, (52.0, 179.0, 20.5)),
    ("boost", 1, (-140.0, -119.5, 0.0)),
)

STREETS = (  # Where the town's waypoints are, in rows from south to north.
    ((200, -118), (246, -130), (304, -130), (350, -116)),
    ((186, -72), (245, -71), (303, -69), (364, -67)),
    ((198, -26), (243, -12), (301, -10), (348, -20)),
)
_CONTROLS: dict[int, Control] = {6: "light", 7: "stop"}


def sample_level() -> Level:
    return Level((_circuit(),), _town())


def _circuit() -> Track:
    nodes = tuple(
        Node(
            id_,
            place,
            checkpoint=id_ in _CHECKPOINTS,
            **{"width": 12.0, "next": id_ + 1, **settings},
        )
        for id_, (place, settings) in _NODES.items()
    )
    track = Track(
        "Valley Circuit",
        start=1,
        nodes=nodes,
        shape="smooth",
        look=LOOKS["circuit"],
        cut_rule="checkpoints",
        keep_optimal=True,
    )
    road, ids = Road(compile_track(track)), itertools.count(1)
    rows = (laid(road, point, kind, ids, count) for kind, count, point in _MARKERS)
    return replace(track, markers=tuple(itertools.chain(*rows)))


def _town() -> Roads:
    """A ring road round three streets, with traffic lights, a stop sign and a one-way street."""
    side = len(STREETS[0])
    waypoints = [
        Waypoint(id_, (x, y, 0.0), _CONTROLS.get(id_, "none"), green=8.0)
        for id_, (x, y) in enumerate(itertools.chain(*STREETS), 1)
    ]
    eastward = [Link(each.id, each.id + 1) for each in waypoints if each.id % side]
    northward = [
        Link(each.id, each.id + side, one_way=each.id in {3, 7}) for each in waypoints[:-side]
    ]
    links = (replace(each, pavement=2.0) for each in (*eastward, *northward))
    return Roads(waypoints=tuple(waypoints), links=tuple(links), shape="smooth")
