"""Changing a track's shape. These act on the selected nodes, or on all if few are selected."""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ...core.errors import TrackwrightError
from ...core.level import Track, Vec3
from ...core.track import reshape
from ...core.track.geometry import compile_track
from ...core.track.ribbon import track_surfaces
from ..scene.claims import claimed
from ..scene.ground import ground_height
from ..scene.parts import TRACK, items_of
from ..scene.road_mesh import write_road_mesh
from .base import Edit, PartAction, length


class _OnSelection(PartAction):
    whole: bool = BoolProperty(
        name="Ignore Selection",
        description="Act on everything. This is the default unless two or more are selected",
        options={"SKIP_SAVE"},
    )

    def chosen(self, edit: Edit) -> set[int]:
        if not self.properties.is_property_set("whole"):
            self.whole = len(edit.selected) < 2
        return {each.id for each in edit.items} if self.whole else set(edit.selected)


class TRACKWRIGHT_OT_smooth_track(_OnSelection):
    """Ease the bends among the selected nodes, or of the whole track"""

    bl_idname = "trackwright.smooth_track"
    bl_label = "Smooth"
    only_moves = True

    factor: float = FloatProperty(
        name="Factor",
        description="How far each pass moves the nodes",
        default=0.5,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    repeat: int = IntProperty(
        name="Repeat", description="How many passes", default=1, min=1, max=1000
    )

    def edit(self, edit: Edit) -> None:
        ids = self.chosen(edit)
        edit.write(reshape.smooth(edit.data, ids, factor=self.factor, repeat=self.repeat))


class TRACKWRIGHT_OT_resample_track(_OnSelection):
    """Space nodes evenly along a curve through the selected nodes, or through the whole track"""

    bl_idname = "trackwright.resample_track"
    bl_label = "Resample"

    spacing: float = length("Spacing", "The distance between nodes", 10.0)

    def edit(self, edit: Edit) -> str:
        spacing = self.metres(edit.context, "spacing")
        ids, own = self.chosen(edit), claimed(edit.part, TRACK)
        track = reshape.resample(edit.data, ids, spacing, edit.new_ids, keep=own)
        unselected = {node.id for node in edit.items} - set(edit.selected)
        kept = [node.id for node in track.nodes if node.id not in unselected]
        edit.write(track, then_select=[track.start] if self.whole else kept)
        return f"{track.name} has {len(track.nodes)} nodes"


class Drop(_OnSelection):
    """Dropping markers onto the terrain, for tracks and roads alike."""

    bl_label = "Drop to Terrain"
    only_moves = True

    offset: float = length("Offset", "The height above the terrain", 0.0, least=-1000000.0)

    def prepared(self, edit: Edit, ids: set[int]) -> Any:
        """The track or roads to drop. Markers that this adds are dropped too."""
        return edit.data

    def footing(self, data: Any) -> list[list[Vec3]]:
        """For each marker, the points that must not be under the ground."""
        return [[item.position] for item in items_of(data)]

    def edit(self, edit: Edit) -> str:
        ids, offset = self.chosen(edit), self.metres(edit.context, "offset")
        data = self.prepared(edit, ids)
        ids |= {item.id for item in items_of(data)} - {item.id for item in edit.items}
        items, landed = [], 0
        for item, points in zip(items_of(data), self.footing(data), strict=True):
            found = [ground_height(edit.context, each) for each in points if item.id in ids]
            if heights := [each for each in found if each is not None]:
                item = replace(item, position=(*item.position[:2], max(heights) + offset))
                landed += 1
            items.append(item)
        noun = self.kind.noun
        if not landed:
            raise TrackwrightError(f"No visible surface lies above or below the {noun}s.")
        edit.write(replace(data, **{f"{noun}s": tuple(items)}))
        return f"Dropped {landed} of {len(ids)} {noun}s"


class TRACKWRIGHT_OT_drop_track(Drop):
    """Put the selected nodes, or the whole track, on the surface below"""

    bl_idname = "trackwright.drop_track"
    kind = TRACK

    clear_edges: bool = BoolProperty(
        name="Keep Edges Clear",
        description="On a side slope, rest on the higher edge, so that the ground covers no road",
    )

    def footing(self, data: Track) -> list[list[Vec3]]:
        if not self.clear_edges:
            return super().footing(data)
        geometry = compile_track(data)
        return np.stack([geometry.left, geometry.centres, geometry.right], axis=1).tolist()


class TRACKWRIGHT_OT_build_track_mesh(PartAction):
    """Build or refresh a UV-mapped mesh of the track and its branches"""

    bl_idname = "trackwright.build_track_mesh"
    bl_label = "Build Road Mesh"

    def edit(self, edit: Edit) -> str:
        geometry = compile_track(edit.data)
        if not len(geometry.sectors):
            raise TrackwrightError(f"{edit.part.name} has no road yet; extend it first.")
        obj = write_road_mesh(edit.part, TRACK, track_surfaces(geometry), edit.scale)
        return f"Built {obj.name}"
