"""The clear way out of a problem, in one form for tracks and roads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from .level import Roads, Track

Data = TypeVar("Data", bound=Track | Roads)


class Fix(NamedTuple, Generic[Data]):
    label: str
    mend: Callable[[Data, Sequence[int], Iterator[int]], Data]
    """It takes the track or the roads, the diagnostic's ids, and ids for whatever it adds."""
    deletes: bool = False
    """Whether the label says that it deletes. Any other fix must spare the artist's own work."""
