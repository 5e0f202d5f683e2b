"""Changing a track's shape. These act on the selected nodes, or on all if few are selected."""

import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import Track, Vec3
from ...core.track import reshape
from ...core.track.geometry import compile_track
from ...core.track.ribbon import track_surfaces
from ..scene.claims import claimed
from ..scene.ground import ground_height
from ..scene.parts import TRACK
from ..scene.road_mesh import write_road_mesh
from .base import Edit, PartAction, TrackAction, length


class _OnSelection(PartAction[Data]):
    whole: bool = BoolProperty(
        name="Ignore Selection",
        description="Act on everything. This is the default unless two or more are selected",
        options={"SKIP_SAVE"},
    )

    def chosen(self, edit: Edit[Data]) -> set[int]:
        if not self.properties.is_property_set("whole"):
            self.whole = len(edit.selected) < 2
        return {each.id for each in edit.items} if self.whole else set(edit.selected)


class TRACKWRIGHT_OT_smooth_track(_OnSelection[Track], TrackAction):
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

    def edit(self, edit: Edit[Track]) -> None:
        ids = self.chosen(edit)
        edit.write(reshape.smooth(edit.data, ids, factor=self.factor, repeat=self.repeat))


class TRACKWRIGHT_OT_resample_track(_OnSelection[Track], TrackAction):
    """Space nodes evenly along a curve through the selected nodes, or through the whole track"""

    bl_idname = "trackwright.resample_track"
    bl_label = "Resample"

    spacing: float = length("Spacing", "The distance between nodes", 10.0)

    def edit(self, edit: Edit[Track]) -> str:
        spacing = self.metres(edit.context, "spacing")
        ids, own = self.chosen(edit), claimed(edit.part, TRACK)
        track = reshape.resample(edit.data, ids, spacing, edit.new_ids, keep=own)
        unselected = {node.id for node in edit.items} - set(edit.selected)
        kept = [node.id for node in track.nodes if node.id not in unselected]
        start = [] if track.start is None else [track.start]
        edit.write(track, then_select=start if self.whole else kept)
        return f"{track.name} has {len(track.nodes)} nodes"


class Drop(_OnSelection[Data]):
    """Dropping markers onto the terrain, for tracks and roads alike."""

    bl_label = "Drop to Terrain"
    only_moves = True

    offset: float = length("Offset", "The height above the terrain", 0.0, least=-1000000.0)

    def prepared(self, edit: Edit[Data], ids: set[int]) -> Data:
        """The track or roads to drop. Markers that this adds are dropped too."""
        return edit.data

    def footing(self, data: Data) -> list[list[Vec3]]:
        """For each marker, the points that must not be under the ground."""
        return [[item.position] for item in self.kind.items(data)]

    def edit(self, edit: Edit[Data]) -> str:
        ids, offset = self.chosen(edit), self.metres(edit.context, "offset")
        data = self.prepared(edit, ids)
        ids |= {item.id for item in self.kind.items(data)} - {item.id for item in edit.items}
        landed: dict[int, Vec3] = {}
        for item, points in zip(self.kind.items(data), self.footing(data), strict=True):
            found = [ground_height(edit.context, each) for each in points if item.id in ids]
            if heights := [each for each in found if each is not None]:
                landed[item.id] = (*item.position[:2], max(heights) + offset)
        noun = self.kind.noun
        if not landed:
            raise TrackwrightError(f"No visible surface lies above or below the {noun}s.")
        edit.write(self.kind.moved(data, landed))
        return f"Dropped {len(landed)} of {len(ids)} {noun}s"


class TRACKWRIGHT_OT_drop_track(Drop[Track]):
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
        gates = np.stack([geometry.left, geometry.centres, geometry.right], axis=1).tolist()
        return [[(x, y, z) for x, y, z in gate] for gate in gates]


class TRACKWRIGHT_OT_build_track_mesh(TrackAction):
    """Build or refresh a UV-mapped mesh of the track and its branches"""

    bl_idname = "trackwright.build_track_mesh"
    bl_label = "Build Road Mesh"

    def edit(self, edit: Edit[Track]) -> str:
        geometry = compile_track(edit.data)
        if not len(geometry.sectors):
            raise TrackwrightError(f"{edit.part.name} has no road yet; extend it first.")
        obj = write_road_mesh(edit.part, TRACK, track_surfaces(geometry), edit.scale)
        return f"Built {obj.name}"
