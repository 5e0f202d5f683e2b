"""A track in the middle of many small edits, each as quick on a track of any size."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from ..level import Node, Track
from ..precision import stored_number
from . import along, stored_line
from .edits import redirect, targets


class Draft:
    """Its nodes must have ids of their own. Places in plan are complex numbers."""

    def __init__(self, track: Track, spared: Collection[int] = ()) -> None:
        self.nodes = {node.id: node for node in track.nodes}
        self.start = next(iter(self.nodes), None) if track.start is None else track.start
        self.spared = spared
        self._track = track
        self._arrivals: defaultdict[int, list[int]] = defaultdict(list)
        for node in track.nodes:
            self._link(node)

    def track(self) -> Track:
        unsaid = self._track.start is None and self.start == next(iter(self.nodes), None)
        start = None if unsaid else self.start
        return replace(self._track, start=start, nodes=tuple(self.nodes.values()))

    def place(self, id_: int) -> complex:
        return complex(*self.nodes[id_].position[:2])

    def arrivals(self, id_: int) -> list[int]:
        return list(self._arrivals[id_])

    def before(self, id_: int) -> int | None:
        """The node that leads here, unless there are none or several."""
        arrivals = self._arrivals[id_]
        return arrivals[0] if len(arrivals) == 1 and arrivals[0] != id_ else None

    def after(self, id_: int) -> int | None:
        to = self.nodes[id_].next
        return to if to in self.nodes and to != id_ else None

    def is_plain(self, id_: int) -> bool:
        """Whether the road only passes through it, so that nothing else would go with it."""
        before, after = self.before(id_), self.after(id_)
        if before is None or after is None or id_ == self.start or id_ in self.spared:
            return False
        node, first = self.nodes[id_], self.nodes[before]
        return not (
            along.has_own_values(replace(node, heading=None))
            or node.properties
            or first.next != id_
            or along.begins_stretch(first, node)
            or after in (before, *targets(first))
            or before in targets(self.nodes[after])
        )

    def put(self, node: Node) -> None:
        if node.id in self.nodes:
            self._unlink(self.nodes[node.id])
        self.nodes[node.id] = node
        self._link(node)

    def change(self, id_: int, **values: Any) -> None:
        self.nodes[id_] = replace(self.nodes[id_], **values)

    def move(self, id_: int, to: complex) -> None:
        z = self.nodes[id_].position[2]
        self.change(id_, position=(stored_number(to.real), stored_number(to.imag), z))

    def remove(self, id_: int, heir: int) -> None:
        """Whatever led to it leads to the heir."""
        for each in self.arrivals(id_):
            self.put(redirect(self.nodes[each], id_, heir))
        self._unlink(self.nodes.pop(id_))
        self.start = heir if self.start == id_ else self.start

    def insert(self, source: int, target: int, share: float, new_ids: Iterator[int]) -> int:
        """A node at that share of the straight line between two, and its id."""
        a, b, new = self.nodes[source], self.nodes[target], next(new_ids)
        first, last = along.measures([a, b])
        row = list(map(stored_number, (first + share * (last - first)).tolist()))
        self.put(along.between(a, b, new, row, target))
        self.put(stored_line.relinked(a, redirect(a, target, new)))
        return new

    def _link(self, node: Node) -> None:
        for to in targets(node):
            self._arrivals[to].append(node.id)

    def _unlink(self, node: Node) -> None:
        for to in targets(node):
            self._arrivals[to].remove(node.id)
