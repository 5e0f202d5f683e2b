"""The automatic fix of a diagnostic, in one form for tracks and roads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from .level import Marker, Node, Roads, Track, Waypoint

Data = TypeVar("Data", bound=Track | Roads)
_Item = TypeVar("_Item", Node, Waypoint, Marker)


class Fix(NamedTuple, Generic[Data]):
    label: str
    mend: Callable[[Data, Sequence[int], Iterator[int]], Data]
    """It takes the track or the roads, the diagnostic's ids, and ids for whatever it adds."""
    deletes: bool = False
    """Whether the label says that it deletes. Any other fix must spare the artist's own work."""


def renumbered(items: Sequence[_Item], new_ids: Iterator[int]) -> tuple[_Item, ...]:
    """Of the items that share an id, the first keeps it and the others get new ones."""
    first = {item.id: i for i, item in reversed(list(enumerate(items)))}
    return tuple(
        x if first[x.id] == i else replace(x, id=next(new_ids)) for i, x in enumerate(items)
    )
