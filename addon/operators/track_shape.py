"""Changing a track's shape. These act on the selected nodes, or on all if few are selected."""

from collections.abc import Sequence

import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty, IntProperty

from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.track import reshape
from ...core.track.geometry import compile_track
from ...core.track.simplify import simplify
from ..scene.claims import claimed
from ..scene.framing import usual_width
from ..scene.live_mesh import build_track_mesh
from ..scene.parts import TRACK, markers_by_id
from ..scene.placing import unlocked
from ..scene.track_options import REACH
from ..wording import counted
from .base import Edit, OnSelection, TrackAction, length

_TOLERANCE = 0.02  # Road widths.


class TRACKWRIGHT_OT_smooth_track(OnSelection[Track], TrackAction):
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


class TRACKWRIGHT_OT_resample_track(OnSelection[Track], TrackAction):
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


class TRACKWRIGHT_OT_simplify_track(OnSelection[Track], TrackAction):
    """Make the track smooth, with as few nodes as keep its shape. Nodes that you worked on stay"""

    bl_idname = "trackwright.simplify_track"
    bl_label = "Simplify"

    tolerance: float = length(
        "Tolerance", "How far the edges may move. By default, a 50th of the width", 0.2, 1e-5
    )

    def edit(self, edit: Edit[Track]) -> str:
        tolerance = self.metres(
            edit.context, "tolerance", _TOLERANCE * usual_width(edit.data.nodes)
        )
        ids, own = self.chosen(edit), claimed(edit.part, TRACK)
        track = simplify(edit.data, tolerance, None if self.whole else ids, keep=own)
        left = {node.id for node in track.nodes}
        edit.write(track, then_select=[each for each in edit.selected if each in left])
        return f"{track.name} has {counted(len(left), 'node')}, and had {len(edit.items):,}"


class TRACKWRIGHT_OT_move_nodes(TrackAction):
    """Move the selected nodes, and carry their neighbours with a falloff along the track"""

    bl_idname = "trackwright.move_nodes"
    bl_label = "Move with Falloff"
    needs_selected = 1
    only_moves = True

    offset: Sequence[float] = FloatVectorProperty(
        name="Offset", description="How far the selected nodes move", subtype="TRANSLATION"
    )
    reach: float = length(
        "Reach", "How far along the track nodes follow. By default, 15 road widths", 150.0, 0.0
    )

    def edit(self, edit: Edit[Track]) -> str:
        width = usual_width(node for node in edit.data.nodes if node.id in edit.selected)
        reach, offset = self.metres(edit.context, "reach", REACH * width), np.array(self.offset)
        weights = reshape.falloff(edit.data, edit.selected, reach)
        objects, moved = markers_by_id(edit.part, TRACK), {}
        for node in edit.data.nodes:
            if weight := weights.get(node.id):
                x, y, z = (node.position + offset * edit.scale * weight).tolist()
                moved[node.id] = unlocked(objects[node.id], node.position, (x, y, z))
        edit.write(TRACK.moved(edit.data, moved))
        return f"Moved {counted(len(moved), 'node')}"


class TRACKWRIGHT_OT_build_track_mesh(TrackAction):
    """Build or refresh a UV-mapped mesh of the track and its branches"""

    bl_idname = "trackwright.build_track_mesh"
    bl_label = "Build Road Mesh"

    def edit(self, edit: Edit[Track]) -> str:
        geometry = compile_track(edit.data)
        if not len(geometry.sectors):
            raise TrackwrightError(f"{edit.part.name} has no road yet; extend it first.")
        obj = build_track_mesh(edit.part, geometry, edit.scale)
        return f"Built {obj.name}"
