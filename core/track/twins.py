"""Two linked nodes in one place."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..level import Node
from . import along
from .draft import Draft
from .edits import targets
from .gates import SHORTEST_LINK

_SAME_PLACE = 0.1  # Of the road's width. Far from the origin, rounding closes so large a gap.
_APART = 0.25  # Of the road's width, for two that must both stay.


def dissolve_twins(draft: Draft, pairs: Iterable[Sequence[int]]) -> None:
    """Make one node of each pair, with the values of both. If they disagree, move them apart."""
    heirs: dict[int, int] = {}

    def living(id_: int) -> int:
        first = id_
        while id_ in heirs:
            id_ = heirs[id_]
        if id_ != first:
            heirs[first] = id_
        return id_

    for pair in pairs:
        first, second = (draft.nodes[living(each)] for each in pair)
        if first is second or second.id not in targets(first):
            continue
        # Gates between two nodes may be in one place although the nodes are not.
        if abs(draft.place(first.id) - draft.place(second.id)) > _SAME_PLACE * first.width:
            continue
        if _must_both_stay(draft, first, second):
            _part(draft, first, second)
            continue
        keeps_second = second.branch or second.id in draft.spared or second.id == draft.start
        kept, gone = (first, second)[:: -1 if keeps_second and first.id not in draft.spared else 1]
        onward: dict[str, Any] = {"next": second.next, "line_between": second.line_between}
        draft.put(replace(first, next=None))
        draft.put(replace(kept, **(_own(gone) | _own(kept) | along.onward(second) | onward)))
        draft.remove(gone.id, kept.id)
        heirs[gone.id] = kept.id


def _own(node: Node) -> dict[str, Any]:
    values = {"branch": node.branch, "properties": node.properties}
    return along.own_values(node) | {name: value for name, value in values.items() if value}


def _must_both_stay(draft: Draft, first: Node, second: Node) -> bool:
    ours, theirs = _own(first), _own(second)
    return (
        first.next != second.id
        or first.id in targets(second)
        or (first.id in draft.spared and second.id in draft.spared)
        or any(ours[x] != theirs[x] for x in (ours.keys() & theirs.keys()) - {"heading"})
    )


def _part(draft: Draft, first: Node, second: Node) -> None:
    """The second goes on along its road, or else the first goes back along its own."""
    for node, other in ((second, draft.after(second.id)), (first, draft.before(first.id))):
        way = 0j if other is None else draft.place(other) - draft.place(node.id)
        if abs(way) > 10.0 * SHORTEST_LINK:
            share = min(0.5, _APART * node.width / abs(way))
            draft.move(node.id, draft.place(node.id) + share * way)
            return
    ahead = math.radians(second.heading or 0.0)
    way = complex(math.cos(ahead), math.sin(ahead))
    draft.move(second.id, draft.place(second.id) + _APART * second.width * way)
