"""Baking traffic."""

import bpy

from ...core.city.closures import open_roads
from ...core.precision import stored_number
from ...core.traffic.settings import TrafficSettings
from ...core.traffic.simulation import Traffic
from ..bake.draft import Job
from ..bake.jobs import bake_race, bake_traffic
from ..bake.stored import RaceBakeSettings, TrafficBakeSettings
from ..scene.fields import unit_scale
from ..scene.parts import ROADS, TRACK, active_part, markers, parts
from ..scene.properties import TrackSettings
from ..scene.reader import read_level, read_part
from ..wording import counted
from .bakes import Baking
from .base import missing
from .lengthy import setting
from .race import cars_to_start, new_race, town_cars_to_start


def sharing_track(context: bpy.types.Context) -> bpy.types.Collection | None:
    """The track whose race is baked with the traffic: the active one, if that shares."""
    tracks = (active_part(context, TRACK), *parts(context.scene.collection, TRACK))
    sharing = (x for x in tracks if x and TrackSettings.of(x).traffic == "share")
    return next((each for each in sharing if markers(each, TRACK)), None)


class TRACKWRIGHT_OT_bake_traffic(Baking):
    """Simulate traffic on the scene's roads, and key its cars and lights into the timeline"""

    bl_idname = "trackwright.bake_traffic"
    bl_label = "Bake Traffic"

    cars: int = setting(TrafficBakeSettings, "cars")
    seconds: float = setting(TrafficBakeSettings, "seconds")
    seed: int = setting(TrafficBakeSettings, "seed")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return missing(context, ROADS) or super().obstacle(context)

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, note = context.scene, ""
        level, settings = read_level(scene), TrafficBakeSettings.of(scene)
        roads, part = open_roads(level), sharing_track(context)
        track = read_part(part, TRACK, unit_scale(scene)) if part else None
        racers = cars_to_start(RaceBakeSettings.of(scene), track) if track else 0
        if not self.properties.is_property_set("cars"):
            self.cars = town_cars_to_start(settings, roads, racers)
            if self.cars < settings.cars:
                note = f"These roads hold only {counted(self.cars, 'car')}. "
        self.fall_back(settings, "seconds", "seed")
        seconds = stored_number(self.seconds)
        chosen = TrafficSettings(cars=self.cars, seconds=seconds, seed=self.seed)
        if part and track:
            race = new_race(scene, part, track, roads, chosen, cars=racers)
            yield from bake_race(scene, part, track, race, level.roads)
            traffic, seconds = race.traffic, round(race.time, 1)
            note += f"Baked the race on {part.name} too. "
        else:
            traffic = Traffic(roads, chosen)
            yield from bake_traffic(scene, traffic, level.roads)
        gridlocks = len(traffic.report().gridlocks) if traffic else 0
        jams = f", with {counted(gridlocks, 'gridlock')}" if gridlocks else ""
        return f"{note}Baked {counted(self.cars, 'car')} for {seconds:g} s{jams}"
