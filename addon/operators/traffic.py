"""Baking traffic."""

import bpy

from ...core.precision import stored_number
from ...core.traffic.settings import TrafficSettings
from ...core.traffic.simulation import Traffic, cars_that_fit
from ..bake.draft import Job
from ..bake.jobs import bake_traffic
from ..bake.stored import TrafficBakeSettings
from ..scene.parts import ROADS, active_part
from ..scene.reader import read_level
from ..wording import counted
from .bakes import Baking
from .lengthy import setting


class TRACKWRIGHT_OT_bake_traffic(Baking):
    """Simulate traffic on the scene's roads, and key its cars and lights into the timeline"""

    bl_idname = "trackwright.bake_traffic"
    bl_label = "Bake Traffic"

    cars: int = setting(TrafficBakeSettings, "cars")
    seconds: float = setting(TrafficBakeSettings, "seconds")
    seed: int = setting(TrafficBakeSettings, "seed")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return (
            super().obstacle(context) if active_part(context, ROADS) else "The scene has no roads"
        )

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, note = context.scene, ""
        roads, settings = read_level(scene).roads, TrafficBakeSettings.of(scene)
        if not (self.properties.is_property_set("cars") or settings.is_property_set("cars")):
            self.cars = min(settings.cars, cars_that_fit(roads) or 1)
            if self.cars < settings.cars:
                note = f"These roads hold only {counted(self.cars, 'car')}. "
        self.fall_back(settings, "cars", "seconds", "seed")
        seconds = stored_number(self.seconds)
        traffic = Traffic(roads, TrafficSettings(cars=self.cars, seconds=seconds, seed=self.seed))
        yield from bake_traffic(scene, traffic)
        gridlocks = len(traffic.report().gridlocks)
        jams = f", with {counted(gridlocks, 'gridlock')}" if gridlocks else ""
        return f"{note}Baked {counted(self.cars, 'car')} for {seconds:g} s{jams}"
