"""Baking a race."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...core.city.closures import open_roads
from ...core.errors import TrackwrightError
from ...core.level import Level, Roads, Track
from ...core.precision import stored_number
from ...core.race.settings import RaceSettings
from ...core.race.simulation import Race
from ...core.race.town import usual_cars
from ...core.race.vehicle import with_a_car_that_fits
from ...core.track.geometry import compile_track
from ...core.track.poses import grid_slots
from ...core.traffic.simulation import TrafficSettings
from ..bake.draft import Job
from ..bake.freshness import why_outdated
from ..bake.jobs import bake_race
from ..bake.levers import keyed_levers
from ..bake.stored import RaceBakeSettings, TrafficBakeSettings, last_bake
from ..scene.fields import unit_scale
from ..scene.parts import TRACK, required_part
from ..scene.reader import read_level, read_part
from ..wording import counted, lap_time
from .bakes import Baking
from .base import Outcome, missing
from .lengthy import setting


def cars_to_start(settings: RaceBakeSettings, track: Track) -> int:
    """The scene's number of cars. Until the artist sets it, no more than the grid holds."""
    if settings.is_property_set("cars"):
        return settings.cars
    return len(grid_slots(compile_track(with_a_car_that_fits(track)), settings.cars)) or 1


def town_cars_to_start(settings: TrafficBakeSettings, roads: Roads, racers: int) -> int:
    """The scene's number of cars. Until the artist sets it, no more than the roads hold."""
    return settings.cars if settings.is_property_set("cars") else usual_cars(roads, racers)


def scenes_traffic(scene: bpy.types.Scene, roads: Roads, racers: int) -> TrafficSettings:
    stored = TrafficBakeSettings.of(scene)
    cars, seconds = town_cars_to_start(stored, roads, racers), stored_number(stored.seconds)
    return TrafficSettings(cars=cars, seconds=seconds, seed=stored.seed)


def new_race(
    scene: bpy.types.Scene,
    part: bpy.types.Collection,
    track: Track,
    roads: Roads | None = None,
    traffic: TrafficSettings | None = None,
    **choices: Any,
) -> Race:
    """`choices` are RaceSettings in place of the scene's."""
    stored = RaceBakeSettings.of(scene)
    low, high = sorted((stored.worst, stored.best))
    settings = RaceSettings(laps=stored.laps, seed=stored.seed, competence=(low, high))
    settings = replace(settings, player=min(stored.player, choices["cars"] - 1), **choices)
    levers = keyed_levers(scene, part, track)
    return Race(track, settings, levers=levers, roads=roads, traffic=traffic)


class TRACKWRIGHT_OT_bake_race(Baking):
    """Simulate a race on the active track, put its cars into the timeline, and play it"""

    bl_idname = "trackwright.bake_race"
    bl_label = "Bake Race"

    cars: int = setting(RaceBakeSettings, "cars")
    laps: int = setting(RaceBakeSettings, "laps")
    seed: int = setting(RaceBakeSettings, "seed")
    traffic: bool = BoolProperty(
        name="Town Traffic",
        description="If the town's cars keep off the track, bake them too, for the whole race",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return missing(context, TRACK) or super().obstacle(context)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """Traffic that the artist has baked by itself stays, while it is up to date."""
        if not self.properties.is_property_set("traffic"):
            bake = last_bake(context.scene, "traffic")
            self.traffic = not bake or bool(
                bake.track or why_outdated(context.scene, "traffic", bake)
            )
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, part = context.scene, required_part(context, TRACK)
        track = read_part(part, TRACK, unit_scale(scene))
        settings, note = RaceBakeSettings.of(scene), ""
        if not self.properties.is_property_set("cars"):
            self.cars = cars_to_start(settings, track)
            if self.cars < settings.cars:
                note = f"The grid holds only {counted(self.cars, 'car')}. "
        if with_a_car_that_fits(track) is not track:
            note += "The road is too narrow for the vehicle, so model cars raced. "
        self.fall_back(settings, "laps", "seed")
        choices = {"cars": self.cars, "laps": self.laps, "seed": self.seed}

        def in_town(level: Level) -> Race:
            roads = open_roads(level) if level.roads.links else None
            traffic = scenes_traffic(scene, roads, self.cars) if roads else None
            return new_race(scene, part, track, roads, traffic, **choices)

        beside = self.traffic and track.traffic == "keep_off"
        level = read_level(scene) if beside or track.traffic == "share" else Level()
        try:
            race = in_town(level)
        except TrackwrightError as error:
            if not beside:
                raise
            race = in_town(Level())
            note += f"No traffic: {error} "
        yield from bake_race(scene, part, track, race, level.roads)
        if race.traffic:
            note += f"Baked {counted(race.traffic.settings.cars, 'town car')} too. "
        winner = race.results().cars[0]
        if winner.time is None or not winner.finished:
            return f"{note}No car reached the finish"
        return f"{note}Car {winner.car} wins in {lap_time(winner.time)}"
