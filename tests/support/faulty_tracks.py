"""A sound track as an artist clicks one, and the faults that a playtest must find in it."""

from dataclasses import replace

from support.tracks import circuit, with_branch, with_node
from trackwright import VEHICLES

_POINTS = [(0, 0), (70, 0), (140, 0), (185, 35), (180, 95), (120, 115), (70, 106), (20, 120)]
_POINTS += [(-45, 115), (-75, 60), (-60, 10)]
_HEIGHTS = [0, 0, 1, 4, 8, 9, 6, 5, 7, 4, 1]
STYLES = ("straight", "smooth", "hills", "model")


def sound(style="smooth"):
    """A lap of about 650 m with eleven nodes. Its first three lie on a straight."""
    heights = _HEIGHTS if style == "hills" else [0] * len(_POINTS)
    track = circuit([(x, y, z) for (x, y), z in zip(_POINTS, heights, strict=True)])
    track = replace(track, shape="straight" if style == "straight" else "smooth")
    return as_model(track) if style == "model" else track


def as_model(track):
    """At 1:10."""
    nodes = tuple(
        replace(node, position=tuple(x / 10.0 for x in node.position), width=node.width / 10.0)
        for node in track.nodes
    )
    return replace(track, nodes=nodes, vehicle=VEHICLES["model"], run_off=track.run_off / 10.0)


def changed(track, ids, **changes):
    for each in ids:
        track = with_node(track, each, **changes)
    return track


def narrowed(track, ids=None):
    """One car wide, with a little to spare."""
    return changed(track, ids or range(1, len(_POINTS) + 1), width=1.4 * track.vehicle.width)


def with_shortcut(track, **settings):
    """From node 2 across the infield to node 8."""
    (x, y, z), (_, far, high) = track.nodes[1].position, track.nodes[7].position
    points = [(x * 1.3, y + 0.22 * far, z), (x * 0.45, y + 0.6 * far, 0.7 * high)]
    track = with_branch(track, 2, points, 9, **{"mode": "chance", "name": "Alley", **settings})
    return changed(track, (12, 13), width=track.nodes[1].width)


def with_needle(track):
    """Node 3 is dragged far out, and the road comes straight back from it."""
    size = track.nodes[0].width / 10.0
    for each, (x, y) in {3: (260, 0), 4: (160, 19), 5: (120, 60), 6: (105, 95)}.items():
        z = track.nodes[each - 1].position[2]
        track = with_node(track, each, position=(x * size, y * size, z))
    return replace(track, shape="straight")


def with_jump(track):
    """A ramp ends at node 3, and its gap at node 4, just before the road turns."""
    size = track.nodes[0].width / 10.0
    moved = {2: (110, 0, 0), 3: (130, 0, 4), 4: (150, 0, 0), 5: (162, 24, 0)}
    for each, position in moved.items():
        track = with_node(track, each, position=tuple(x * size for x in position))
    return with_node(track, 3, span="jump")
