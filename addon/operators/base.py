"""What operators share: reporting errors, saying why a button is off, and editing a part."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import bpy
from bpy.props import FloatProperty, FloatVectorProperty

from ...core.errors import TrackwrightError
from ...core.level import Vec3
from ..scene.changes import redraw
from ..scene.fields import unit_scale
from ..scene.parts import (
    TRACK,
    Kind,
    active_part,
    items_of,
    markers_by_id,
    select,
    selected_markers,
)
from ..scene.reader import read_roads, read_track
from ..scene.writer import check_ids, write_part


def length(name: str, description: str, metres: float, least: float = 0.01) -> Any:
    """An operator's length, to be read with `Action.metres`."""
    return FloatProperty(
        name=name, description=description, default=metres, min=least, unit="LENGTH"
    )


def place(description: str) -> Any:
    """An operator's optional world position, to be read with `Action.position`."""
    return FloatVectorProperty(
        name="Location", description=description, subtype="TRANSLATION", options={"SKIP_SAVE"}
    )


class Action:
    """An operator of one undo step, which turns a TrackwrightError into a report."""

    bl_options: ClassVar[set[str]] = {"REGISTER", "UNDO"}
    """Never UNDO alone: the redo panel would stay on an earlier operator, and rewind past this."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """Why the operator cannot run now, if there is a reason."""
        return None if context.mode == "OBJECT" else "Switch to Object Mode"

    @classmethod
    def poll(cls: Any, context: bpy.types.Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: bpy.types.Context) -> str | None:
        """Do the work, changing the scene last, and return what to tell the artist."""
        raise NotImplementedError

    def execute(self: Any, context: bpy.types.Context) -> set[str]:
        try:
            message = self.run(context)
        except TrackwrightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if message:
            self.report({"INFO"}, message)
        redraw()
        return {"FINISHED"}

    def metres(self: Any, context: bpy.types.Context, name: str) -> float:
        """A length property in metres. Its default is in metres too, whatever the unit scale."""
        scale = unit_scale(context.scene)
        if not self.properties.is_property_set(name):
            setattr(self, name, self.properties.bl_rna.properties[name].default / scale)
        return getattr(self, name) * scale

    def position(self: Any, context: bpy.types.Context, fallback: Vec3) -> Vec3:
        """The `location` property in metres. If it is not set, it becomes the fallback."""
        scale = unit_scale(context.scene)
        if not self.properties.is_property_set("location"):
            self.location = [each / scale for each in fallback]
        x, y, z = self.location
        return x * scale, y * scale, z * scale


class Edit:
    """A part as it stands, and the means to replace it with an edited one."""

    def __init__(self, context: bpy.types.Context, part: bpy.types.Collection, kind: Kind) -> None:
        self.context, self.part, self.kind = context, part, kind
        self.scale = unit_scale(context.scene)
        self.data: Any = (read_track if kind is TRACK else read_roads)(part, self.scale)
        self.items = items_of(self.data)
        self.selected = [kind.marker(obj).id for obj in selected_markers(context, part, kind)]
        """The selected ids, the active one last."""
        self.new_ids: Iterator[int] = itertools.count(kind.settings(part).next_id)
        check_ids(self.items, kind)

    def write(self, data: Any, *, then_select: Iterable[int] | None = None) -> None:
        write_part(self.part, self.kind, data, self.scale)
        if then_select is not None:
            objects = markers_by_id(self.part, self.kind)
            select(self.context, [objects[each] for each in then_select])


class PartAction(Action):
    """An action on the active track or roads."""

    kind: ClassVar[Kind] = TRACK
    needs_selected: ClassVar[int] = 0

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        part = active_part(context, cls.kind)
        if part is None:
            return f"The scene has no {cls.kind.name}"
        if part.library:
            return f"{part.name} is linked from another file"
        selected = filter(cls.kind.is_marker, context.view_layer.objects.selected)
        if len(list(itertools.islice(selected, cls.needs_selected))) < cls.needs_selected:
            return cls._selection_wanted()
        return super().obstacle(context)

    @classmethod
    def _selection_wanted(cls) -> str:
        count, noun = cls.needs_selected, cls.kind.noun
        return f"Select a {noun}" if count == 1 else f"Select {count} {noun}s"

    def edit(self, edit: Edit) -> str | None:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> str | None:
        edit = Edit(context, active_part(context, self.kind), self.kind)
        if len(edit.selected) < self.needs_selected:
            raise TrackwrightError(f"{self._selection_wanted()} of {edit.part.name}.")
        return self.edit(edit)
