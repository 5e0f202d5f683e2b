"""Adding the sample level."""

import bpy

from ..bake.naming import tell_cars_apart
from ..bake.stored import RaceBakeSettings, TrafficBakeSettings
from ..sample.assembly import build_sample
from ..scene import journal
from ..scene.framing import frame, positions_in
from ..scene.live_terrain import fit
from ..scene.reader import read_level
from .base import Action
from .lengthy import busy


class TRACKWRIGHT_OT_add_sample_level(Action):
    """Add a scene with a mountain circuit, a town, a race and traffic. Yours stays as it is"""

    bl_idname = "trackwright.add_sample_level"
    bl_label = "Add Sample Level"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return busy() or super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        scene = context.scene
        if scene.objects or scene.world or scene.unit_settings.scale_length != 1.0:
            scene = bpy.data.scenes.new("Sample Level")
            if context.window:
                journal.put(context.window, scene=scene)
        terrain = build_sample(scene)
        operators = bpy.ops.trackwright  # type: ignore[attr-defined]  # No stub knows our own.
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            race, traffic = RaceBakeSettings.of(scene), TrafficBakeSettings.of(scene)
            journal.put(race, cars=8, laps=1, seed=2)
            operators.bake_race()
            seconds = (scene.frame_end - scene.frame_start) // scene.render.fps
            journal.put(traffic, cars=24, seconds=seconds)
            operators.bake_traffic()
            frame(context, positions_in(read_level(scene)), from_above=True)
            fit(scene, [terrain])  # Last, so that Blender works out the fitted ground only once.
        if self.options.is_invoke:
            tell_cars_apart(scene)
        return "Added the sample level: press Space to play it"
