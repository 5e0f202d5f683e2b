"""What operators share: reporting errors, saying why a button is off, and editing a part."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Generic, Literal

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import Roads, Track, Vec3
from ..scene import journal, live_mesh
from ..scene.changes import redraw
from ..scene.fields import unit_scale
from ..scene.kind import AnyKind, Kind
from ..scene.migrations import migrate_all
from ..scene.ownership import why_fixed
from ..scene.parts import (
    ROADS,
    TRACK,
    active_part,
    markers_by_id,
    required_part,
    select,
    selected_markers,
)
from ..scene.reader import read_part
from ..scene.typed import declaration
from ..scene.writer import check_ids, write_part
from ..wording import with_scene_speeds

Severity = Literal["INFO", "WARNING", "ERROR"]
Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
"""What an operator's `execute`, `invoke` and `modal` return."""


def length(name: str, description: str, metres: float, least: float = 0.01) -> Any:
    """An operator's length, to be read with `Action.metres`."""
    return FloatProperty(
        name=name, description=description, default=metres, min=least, unit="LENGTH"
    )


def edge_tolerance() -> Any:
    return FloatProperty(
        name="Tolerance",
        description="How far the track's edges may stray from the source before a node is added. "
        "Zero means a 50th of the road's width",
        min=0.0,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )


def place(description: str) -> Any:
    """An operator's optional world position, to be read with `Action.position`."""
    return FloatVectorProperty(
        name="Location", description=description, subtype="TRANSLATION", options={"SKIP_SAVE"}
    )


def missing(context: bpy.types.Context, kind: AnyKind) -> str | None:
    """The obstacle for an operator that needs a track, or roads."""
    return None if active_part(context, kind) else f"The scene has no {kind.name}"


class Action(bpy.types.Operator):
    """An operator of one undo step, which turns a TrackwrightError into a report."""

    bl_options = {"REGISTER", "UNDO"}
    """Never UNDO alone: the redo panel would stay on an earlier operator, and rewind past this."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """Why the operator cannot run now, if there is a reason."""
        return why_fixed(context.scene) if context.mode == "OBJECT" else "Switch to Object Mode"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: bpy.types.Context) -> str | None:
        """Do the work, writing through the journal, and return what to tell the artist."""
        raise NotImplementedError

    def conclude(self, context: bpy.types.Context) -> None:
        """For an operator with more to tell, once all is written. The last report is shown."""

    def execute(self, context: bpy.types.Context) -> Outcome:
        migrate_all()  # A script may have enabled the add-on since the last handler ran.
        try:
            with journal.transaction() as warnings:
                message = self.run(context)
                live_mesh.catch_up(context)
        except TrackwrightError as error:
            self.tell("ERROR", str(error))
            return {"CANCELLED"}
        if message:
            self.tell("INFO", message)
        self.conclude(context)
        self.warn(warnings)
        redraw()
        return {"FINISHED"}

    def tell(self, level: Severity, message: str) -> None:
        self.report({level}, with_scene_speeds(message))

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.tell("WARNING", warning)

    def metres(self, context: bpy.types.Context, name: str, default: float | None = None) -> float:
        """A length property in metres. If it is not set, it becomes `default` or its own default.

        Both of those are in metres, whatever the unit scale.
        """
        scale = unit_scale(context.scene)
        if not self.properties.is_property_set(name):
            if default is None:
                default = declaration(type(self), name).keywords["default"]
            setattr(self, name, default / scale)
        return float(getattr(self, name)) * scale

    def position(self, context: bpy.types.Context, fallback: Vec3) -> Vec3:
        """The `location` property in metres. If it is not set, it becomes the fallback."""
        scale = unit_scale(context.scene)
        if not self.properties.is_property_set("location"):
            self.properties.location = [each / scale for each in fallback]
        x, y, z = self.properties.location
        return x * scale, y * scale, z * scale


class FromSource(Action):
    """An action that builds on the artist's curve or mesh, and then selects what it made."""

    wanted: ClassVar[str]
    """What to say when `sources` finds none."""
    _left_active: ClassVar[int | None] = None

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        raise NotImplementedError

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """The redo panel polls before it undoes, so the selection that a run left must pass."""
        active, sources = context.view_layer.objects.active, cls.sources(context)
        if not (sources or (active and active.session_uid == cls._left_active)):
            return cls.wanted
        any_mode = sources and sources[0].type == "MESH"
        return why_fixed(context.scene) if any_mode else super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        if not (sources := self.sources(context)):
            raise TrackwrightError(f"{self.wanted}.")
        message = self.build(context, sources)
        active = context.view_layer.objects.active
        type(self)._left_active = active.session_uid if active else None
        return message


def active_of_type(context: bpy.types.Context, object_type: str) -> list[bpy.types.Object]:
    obj = context.view_layer.objects.active
    return [obj] if obj and obj.type == object_type else []


def leave_edit_mode(context: bpy.types.Context) -> None:
    active = context.view_layer.objects.active
    if active and context.mode != "OBJECT":
        journal.on_failure(partial(bpy.ops.object.mode_set, mode=active.mode))
        bpy.ops.object.mode_set(mode="OBJECT")


class Edit(Generic[Data]):
    """A part as it stands, and the means to replace it with an edited one."""

    def __init__(
        self, context: bpy.types.Context, part: bpy.types.Collection, kind: Kind[Data, Any]
    ) -> None:
        self.context, self.part, self.kind = context, part, kind
        self.scale = unit_scale(context.scene)
        self.data = read_part(part, kind, self.scale)
        self.items = kind.items(self.data)
        self.selected = [kind.marker(obj).id for obj in selected_markers(context, part, kind)]
        """The selected ids, the active one last."""
        self.new_ids: Iterator[int] = itertools.count(kind.settings(part).next_id)
        check_ids(self.items, kind.noun)

    def write(
        self, data: Data, *, then_select: Iterable[int] | None = None, spared: Collection[int] = ()
    ) -> None:
        write_part(self.part, self.kind, data, self.scale, spared)
        if then_select is not None:
            objects = markers_by_id(self.part, self.kind)
            select(self.context, [objects[each] for each in then_select])


class PartAction(Action, Generic[Data]):
    """An action on the active track or roads."""

    kind: ClassVar[Kind[Data, Any]]
    needs_selected: ClassVar[int] = 0
    only_moves: ClassVar[bool] = False
    """Whether it is of use on a library override."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        part = active_part(context, cls.kind)
        if part is None:
            return missing(context, cls.kind)
        if part.library or (part.override_library and not cls.only_moves):
            return why_fixed(part)
        selected = filter(cls.kind.is_marker, context.view_layer.objects.selected)
        if len(list(itertools.islice(selected, cls.needs_selected))) < cls.needs_selected:
            return cls._selection_wanted()
        return super().obstacle(context)

    @classmethod
    def _selection_wanted(cls) -> str:
        count, noun = cls.needs_selected, cls.kind.noun
        return f"Select a {noun}" if count == 1 else f"Select {count} {noun}s"

    def edit(self, edit: Edit[Data]) -> str | None:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> str | None:
        edit = Edit(context, required_part(context, self.kind), self.kind)
        if len(edit.selected) < self.needs_selected:
            raise TrackwrightError(f"{self._selection_wanted()} of {edit.part.name}.")
        return self.edit(edit)


class OnSelection(PartAction[Data]):
    """An action on the selected nodes or waypoints, or on all if fewer than two are selected."""

    whole: bool = BoolProperty(
        name="Ignore Selection",
        description="Act on everything. This is the default unless two or more are selected",
        options={"SKIP_SAVE"},
    )

    def chosen(self, edit: Edit[Data]) -> set[int]:
        if not self.properties.is_property_set("whole"):
            self.whole = len(edit.selected) < 2
        return {each.id for each in edit.items} if self.whole else set(edit.selected)


class TrackAction(PartAction[Track]):
    kind = TRACK


class RoadsAction(PartAction[Roads]):
    kind = ROADS
