"""Sculpting a terrain, and cutting and filling it to meet the roads."""

import math
from functools import partial

import bpy
from bpy.props import FloatProperty, StringProperty

from ...core.errors import TrackwrightError
from ..scene import journal, live
from ..scene.framing import make_room, positions_in
from ..scene.live_mesh import stand_piers
from ..scene.live_terrain import GENTLEST, STEEPEST, USUAL, TerrainSettings, fit, scene_works
from ..scene.new_ground import add_ground
from ..scene.ownership import require_local
from ..scene.parts import select
from ..scene.reader import read_level
from ..scene.screen import viewport_in
from ..scene.terrain import fits_of, fitted
from ..scene.terrain_choice import choose_terrains, could_be_terrain, existing_ground
from ..scene.terrain_survey import remove_unused
from ..scene.track_options import TrackOptions
from ..wording import listed
from .base import Action


def _meshes(_self: object, context: bpy.types.Context, _text: str) -> list[str]:
    return [obj.name for obj in context.scene.objects if could_be_terrain(obj)]


class TRACKWRIGHT_OT_sculpt_hills(Action):
    """Sculpt the terrain: drag to raise it, and hold Ctrl to dig. If there is none, add one"""

    bl_idname = "trackwright.sculpt_hills"
    bl_label = "Sculpt Hills"

    def run(self, context: bpy.types.Context) -> str:
        works, places = scene_works(context.scene), positions_in(read_level(context.scene))
        width = min((x.width for x in works), default=TrackOptions.of(context.scene).width_metres)
        places = places or [(0.0, 0.0, 0.0)]
        ground = existing_ground(context, works, width) or add_ground(context.scene, places, width)
        require_local(ground)
        select(context, [ground])
        if viewport_in(context.area):
            make_room(context, places[0], width)
        journal.on_success(partial(bpy.ops.object.mode_set, mode="SCULPT"))
        return "Drag to raise hills, and hold Ctrl to dig. F sets the brush's size"


class TRACKWRIGHT_OT_fit_terrain(Action):
    """Cut and fill the terrain to meet the roads, with a modifier that follows them"""

    bl_idname = "trackwright.fit_terrain"
    bl_label = "Fit Terrain"

    terrain: str = StringProperty(
        name="Terrain",
        description="The mesh to fit. If empty, the selected ones, or the ground under the road",
        search=_meshes,
        options={"SKIP_SAVE"},
    )
    # With a hard limit, Blender would quietly take 34 radians for the steepest slope.
    slope: float = FloatProperty(
        name="Slope",
        description="How steeply the ground is cut and filled, for all the scene's terrains",
        default=USUAL,
        soft_min=GENTLEST,
        soft_max=STEEPEST,
        step=100,
        subtype="ANGLE",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> str:
        settings = TerrainSettings.of(context.scene)
        if not self.properties.is_property_set("slope"):
            self.slope = settings.slope
        if not GENTLEST - 1e-6 <= self.slope <= STEEPEST + 1e-6:
            least, most, given = map(math.degrees, (GENTLEST, STEEPEST, self.slope))
            raise TrackwrightError(
                f"The slope must be from {least:g}° to {most:g}°, not {given:.4g}°; "
                "a script gives it in radians."
            )
        live.forget()
        if not (works := scene_works(context.scene)):
            raise TrackwrightError("The scene has no road to fit to; draw a track or a town first.")
        terrains = choose_terrains(context, self.terrain, works)
        journal.put(settings, slope=self.slope)
        fit(context.scene, terrains)
        stand_piers(context.scene)
        return f"Fitted {listed([obj.name for obj in terrains])} to the roads"


class TRACKWRIGHT_OT_unfit_terrain(Action):
    """Remove the modifier, which leaves the terrain as you made it"""

    bl_idname = "trackwright.unfit_terrain"
    bl_label = "Remove Fit"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    terrain: str = StringProperty(name="Terrain", description="The fitted mesh")

    def run(self, context: bpy.types.Context) -> None:
        obj = next((each for each in fitted(context.scene) if each.name == self.terrain), None)
        if obj is None:
            raise TrackwrightError(f"The scene has no fitted terrain called {self.terrain}.")
        require_local(obj)
        for modifier in fits_of(obj):
            journal.on_success(obj.modifiers.remove, modifier)
        journal.on_success(remove_unused)
