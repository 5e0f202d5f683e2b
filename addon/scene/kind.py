"""All that differs between a track and roads in a scene, for the code that serves both.

A part is a collection that holds a track or roads. Its markers are empties: nodes or waypoints.
What the artist calls markers, such as items and boosts, are game markers in this code.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, Literal, TypeGuard, TypeVar

import bpy

from ...core.city.network import RoadNetwork
from ...core.fix import Data, Fix
from ...core.level import Marker, Node, Vec3, Waypoint
from ...core.mending.changes import Change
from ...core.terrain.works import Works
from ...core.track.geometry import TrackGeometry
from .fields import NO_ID
from .properties import MarkerSettings, PartSettings

Compiled = TypeVar("Compiled", bound=TrackGeometry | RoadNetwork)

ById = Mapping[int, bpy.types.Object]


class Kind(ABC, Generic[Data, Compiled]):
    name: str
    noun: str
    """What a marker is called."""
    display: Literal["SPHERE", "CUBE"]
    colour: Literal["COLOR_02", "COLOR_05"]
    part_settings: type[PartSettings]
    marker_settings: type[MarkerSettings]
    fixes: Mapping[str, Fix[Data]]
    """By diagnostic code."""
    has_game_markers = False

    def is_part(self, collection: bpy.types.Collection) -> bool:
        return self.part_settings.is_on(collection) and self.settings(collection).version > 0

    def settings(self, collection: bpy.types.Collection) -> PartSettings:
        return self.part_settings.of(collection)

    def is_marker(self, obj: bpy.types.Object | None) -> TypeGuard[bpy.types.Object]:
        group = self.marker_settings
        return obj is not None and group.is_on(obj) and group.of(obj).id != NO_ID

    def marker(self, obj: bpy.types.Object) -> MarkerSettings:
        return self.marker_settings.of(obj)

    @abstractmethod
    def items(self, data: Data) -> Sequence[Node | Waypoint]:
        """The nodes or the waypoints."""

    @abstractmethod
    def moved(self, data: Data, positions: Mapping[int, Vec3]) -> Data:
        """With the items of these ids in new places, and all in the order of their ids."""

    @abstractmethod
    def read_marker(self, obj: bpy.types.Object, scale: float) -> Any:
        """All that one empty holds, in a form that only `assemble` need know."""

    @abstractmethod
    def assemble(self, part: bpy.types.Collection, found: Iterable[Any], scale: float) -> Data:
        """Put together the part's own settings and what was read of its markers."""

    @abstractmethod
    def compile(self, data: Data) -> Compiled: ...

    @abstractmethod
    def mend(
        self, data: Data, new_ids: Iterator[int] | None, spared: Collection[int]
    ) -> tuple[Data, tuple[Change, ...]]:
        """Fix All, which removes none of `spared`."""

    @abstractmethod
    def works(self, compiled: Compiled) -> Works:
        """What it asks of the ground."""

    def recompile(self, _before: Compiled, data: Data, /) -> Compiled:
        """The same as `compile`, for a kind that can save time by knowing the last state."""
        return self.compile(data)

    def amend(self, _data: Data, _old: Any, _new: Any, /) -> Data | None:
        """What `assemble` would give with one marker read anew, if there is a quicker way to it."""
        return None

    def changed(self, _before: Data, _after: Data, /) -> frozenset[int] | None:
        """The ids round which two states differ, for a kind that can show such a change locally."""
        return None

    @abstractmethod
    def write(self, part: bpy.types.Collection, objects: ById, data: Data, scale: float) -> None:
        """Set all that differs. Each item has its empty already, and that is in its place."""

    @abstractmethod
    def relink(
        self,
        part: bpy.types.Collection,
        objects: Sequence[bpy.types.Object],
        ids: Mapping[int, int],
    ) -> None:
        """For markers whose old ids have become `ids`: keep their links, or cut those to others."""

    def game_markers(self, data: Data) -> Sequence[Marker]:
        return ()

    def with_game_markers(self, data: Data, markers: tuple[Marker, ...]) -> Data:
        return data

    def begin_part(self, part: bpy.types.Collection, name: str) -> None:
        """Set what a new collection needs beyond its version and token."""

    def begin_marker(self, obj: bpy.types.Object) -> None:
        """Set what a new empty needs beyond its identity."""

    def settle(self, objects: Iterable[bpy.types.Object], *, only_new: bool = False) -> None:
        """Take in how these markers have been transformed, or only those never seen before."""

    def gathered(self, data: Data) -> Data:
        """With what a part lacks when it is made of stray markers."""
        return data


AnyKind = Kind[Any, Any]
