"""What a node's fields become when an edit adds nodes or turns the track round, as declared."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Floats, norm, running_total
from ..fields import fields_of
from ..level import Node, Vec3
from .easing import through
from .layout import Layout

_DECLARED = [each for each in fields_of(Node) if each.about]
_BLENDED = [each.name for each in _DECLARED if each.along == "blend"]
_STRETCHED = [each.name for each in _DECLARED if each.along == "stretch"]
# The two exceptions only hold the road and its line in shape, which an edit does afresh.
_OWN = [
    each
    for each in _DECLARED
    if each.along == "node" and each.name not in ("steer", "line_between")
]
_CARRIED = [each.name for each in _DECLARED if each.along != "node" and each.carried]
EASED = [0, 1, 2, *(3 + _BLENDED.index(name) for name in ("width", "bank", "racing_line"))]
"""The column of `measures` for each row of the gates' own."""
STEPS_PER_SECTOR = 8


def measures(nodes: Sequence[Node]) -> Floats:
    """A row for each node: x, y, z, and then each field that blends."""
    rows = [(*node.position, *(getattr(node, name) for name in _BLENDED)) for node in nodes]
    return np.array(rows, dtype=np.float64)


def between(source: Node, target: Node, new_id: int, row: Sequence[float], to: int) -> Node:
    """A new node on the stretch of road that begins with this link, from a row of `measures`."""
    x, y, z, *blended = row
    values: dict[str, Any] = dict(zip(_BLENDED, blended, strict=True))
    return Node(new_id, (x, y, z), next=to, **values, **stretch(source, target))


def beyond(node: Node, new_id: int, position: Vec3) -> Node:
    """A new node that carries on from this one, not yet linked."""
    return Node(new_id, position, **{name: getattr(node, name) for name in _CARRIED})


def stretch(source: Node, target: Node) -> dict[str, Any]:
    """The values that hold all along a link."""
    return onward(source if source.next == target.id else target)


def stretch_back(source: Node, target: Node) -> dict[str, Any]:
    """The same, when the link is driven the other way."""
    turned = turned_round(source if source.next == target.id else target)
    return {name: turned.get(name, value) for name, value in stretch(source, target).items()}


def onward(node: Node) -> dict[str, Any]:
    """The values that hold from a node on."""
    return {name: getattr(node, name) for name in _STRETCHED}


def begins_stretch(source: Node, target: Node) -> bool:
    """Whether the road changes at the end of a link."""
    return stretch(source, target) != onward(target)


def has_own_values(node: Node) -> bool:
    """Whether something would be lost with the node, which its neighbours do not tell."""
    return bool(node.branch or own_values(node))


def own_values(node: Node) -> dict[str, Any]:
    """Those of its settings that are set, and are for this node alone."""
    return {x.name: value for x in _OWN if x.is_set(value := getattr(node, x.name))}


def turned_round(node: Node) -> dict[str, Any]:
    """The values that differ when the node is passed the other way."""
    return {
        each.name: each.reverse(value)
        for each in _DECLARED
        if each.reverse and (value := getattr(node, each.name)) is not None
    }


def fine_measures(geometry: Layout, path: Sequence[int]) -> Floats:
    """Rows as `measures` gives them, close together along the road through these nodes' rows."""
    nodes, counts = geometry.track.nodes, geometry.gates.counts
    rows: list[Floats] = []
    for source, target in pairwise(path):
        link = geometry.link_rows[source, target]
        first, count = geometry.first_gates[link], counts[link]
        gates = geometry.gates.measures[:, [source, *range(first, first + count), target]]
        known = running_total(norm(np.diff(gates.T, axis=0)))
        steps = np.linspace(0.0, count + 1, (count + 1) * STEPS_PER_SECTOR + 1)
        wanted = np.interp(steps, np.arange(count + 2), known)
        ends = measures([nodes[source], nodes[target]])
        fine = ends[0] + (wanted / (known[-1] or 1.0))[:, None] * (ends[1] - ends[0])
        for row, column in enumerate(EASED):
            fine[:, column] = through(known, gates[row], wanted)
        fine[:, 3:] = np.clip(fine[:, 3:], ends[:, 3:].min(axis=0), ends[:, 3:].max(axis=0))
        rows.append(fine[bool(rows) :])
    return np.concatenate(rows)
