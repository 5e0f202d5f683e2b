"""Small tracks for tests."""

import math
from dataclasses import replace

from trackwright.level import Branch, Node, Track


def chain(points, first_id=1, then=None, **settings):
    """Nodes linked in order, the last one leading to `then`."""
    ids = range(first_id, first_id + len(points))
    return tuple(
        Node(id_, (*map(float, point), 0.0)[:3], next=following, **settings)
        for id_, point, following in zip(ids, points, [*ids[1:], then], strict=True)
    )


def sprint(points, **settings):
    return Track("Sprint", 1, chain(points, **settings))


def circuit(points, **settings):
    return Track("Circuit", 1, chain(points, then=1, **settings))


def ring(count=24, radius=100.0, **settings):
    """An anticlockwise circle that starts at (radius, 0)."""
    angles = [math.tau * i / count for i in range(count)]
    return circuit([(radius * math.cos(a), radius * math.sin(a)) for a in angles], **settings)


def with_node(track, node_id, **changes):
    nodes = tuple(replace(each, **changes) if each.id == node_id else each for each in track.nodes)
    return replace(track, nodes=nodes)


def with_branch(track, fork, points, merge, **settings):
    """The track with a branch through `points`. `settings` are the Branch's."""
    first = max(node.id for node in track.nodes) + 1
    track = with_node(track, fork, branch=Branch(first if points else merge, **settings))
    return replace(track, nodes=track.nodes + (chain(points, first, merge) if points else ()))
