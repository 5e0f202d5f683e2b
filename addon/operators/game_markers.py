"""Adding items, boosts and the game's own markers to a track."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ...core.errors import TrackwrightError
from ...core.track.anchors import Road
from ...core.track.edits import node_of
from ...core.track.geometry import compile_track
from ...core.track.marker_rows import laid, tidied, usual_size
from ...core.track.section import usual_width
from ..scene import journal, live
from ..scene.changes import CHANGES
from ..scene.fields import unit_scale, write_fields
from ..scene.game_markers import (
    adopt_game_markers,
    free_id,
    game_markers_by_id,
    is_game_marker,
    selected_game_markers,
    track_of,
)
from ..scene.game_settings import GameMarkerSettings, kinds_in_use
from ..scene.game_writer import unmark
from ..scene.ownership import require_local
from ..scene.parts import KINDS, TRACK, active_part, required_part, select
from ..scene.tags import role_of
from ..scene.transforms import position_of
from ..wording import counted, listed
from .base import Action, Edit, length, missing, place

MOST_IN_A_ROW = 32


def kind_property(**more: Any) -> Any:
    return StringProperty(
        name="Kind",
        description="A boost speeds cars up. An item, or any other word, is for the game",
        default="item",
        search=kinds_in_use,
        search_options={"SUGGESTION"},
        **more,
    )


class AddMarkers(Action):
    kind: str = kind_property()
    count: int = IntProperty(
        name="Across",
        description="How many. Two or more make a row across the road",
        default=1,
        min=1,
        max=MOST_IN_A_ROW,
    )
    size: float = length("Size", "How wide each one is. Zero suits the road", 0.0, 0.0)
    location: Sequence[float] = place("They go on the road that is nearest to this")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return missing(context, TRACK) or super().obstacle(context)

    def part(self, context: bpy.types.Context) -> bpy.types.Collection:
        return required_part(context, TRACK)

    def run(self, context: bpy.types.Context) -> str:
        edit = Edit(context, self.part(context), TRACK)
        require_local(edit.part)
        track = edit.data
        cursor = position_of(context.scene.cursor.matrix, edit.scale)
        fallback = node_of(track, edit.selected[-1]).position if edit.selected else cursor
        point, size = self.position(context, fallback), self.metres(context, "size")
        ids = itertools.count(free_id(edit.part, (each.id for each in track.markers)))
        new = laid(Road(compile_track(track)), point, self.kind, ids, self.count, size)
        edit.write(replace(track, markers=(*track.markers, *new)))
        objects = game_markers_by_id(edit.part)
        select(context, [objects[each.id] for each in new])
        return f"Added {counted(len(new), f'{new[0].kind} marker')}"


class TRACKWRIGHT_OT_add_markers(AddMarkers):
    """Put a marker, or a row of them, on the road at the selected node or else by the 3D cursor"""

    bl_idname = "trackwright.add_markers"
    bl_label = "Add Markers"


def plain_empties(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selected ones that are the artist's, and neither nodes nor markers."""
    return [
        obj
        for obj in context.view_layer.objects.selected
        if obj.type == "EMPTY"
        and not (role_of(obj) or is_game_marker(obj) or any(x.is_marker(obj) for x in KINDS))
    ]


class TRACKWRIGHT_OT_make_marker(Action):
    """Make your selected empties markers of the track. They keep their names, looks and places"""

    bl_idname = "trackwright.make_marker"
    bl_label = "Make Marker"

    kind: str = kind_property()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """The redo panel polls before it undoes, so markers must pass too."""
        if not (plain_empties(context) or selected_game_markers(context)):
            return "Select an empty"
        return super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        scene, scale = context.scene, unit_scale(context.scene)
        strays = [obj for obj in selected_game_markers(context) if not track_of(scene, obj)]
        if not (objects := [*plain_empties(context), *strays]):
            raise TrackwrightError("The selected empties are markers already.")
        if not self.kind.strip():
            raise TrackwrightError("A marker needs a kind, such as item or boost.")
        for obj in objects:
            if (part := track_of(scene, obj) or active_part(context, TRACK)) is None:
                raise TrackwrightError("The scene has no track.")
            require_local(part)
            require_local(obj)
            if not track_of(scene, obj):
                journal.link(part.objects, obj)
            if obj not in strays:
                size = usual_size(usual_width(live.view_of(scene, part, TRACK).compiled))
                values = {"kind": tidied(self.kind), "size": size}
                write_fields(GameMarkerSettings.of(obj), values, scale)
        adopt_game_markers()
        return f"Made a marker of {listed([obj.name for obj in objects])}"


class TRACKWRIGHT_OT_unmake_marker(Action):
    """Leave the selected markers as ordinary empties, which exports leave out"""

    bl_idname = "trackwright.unmake_marker"
    bl_label = "Make Ordinary Empty"

    def run(self, context: bpy.types.Context) -> None:
        if not (objects := selected_game_markers(context)):
            raise TrackwrightError("Select a marker.")
        for obj in objects:
            require_local(obj)
            unmark(obj)
            CHANGES.add(obj.session_uid)
