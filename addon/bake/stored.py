"""What a .blend file stores of bakes: the settings for the next one, and what the last one made."""

import json
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, PointerProperty, StringProperty

from ...core.race.settings import RaceSettings
from ...core.traffic.settings import TrafficSettings
from ..scene.changes import redraw
from ..scene.fields import choice, integer, number, switch

BAKE_KINDS = (
    ("race", "Race", "The baked race"),
    ("traffic", "Traffic", "The baked traffic"),
    ("ghost", "Ghost", "The replay of a Test Drive run"),
)

_RACE, _TRAFFIC = RaceSettings(), TrafficSettings()
_parsed = lru_cache(maxsize=4)(json.loads)  # Panels ask at every frame.


class Made(bpy.types.PropertyGroup):
    # By pointer, so that a renamed car is still the bake's, and the artist's copy of one is not.
    data: PointerProperty(type=bpy.types.ID, name="Data", description="Something a bake made")
    key: StringProperty(name="Key", description="What the next bake knows it by")
    pose: StringProperty(
        name="Pose", description="Where the bake stood it, to tell if it has moved"
    )


MADE_FIELDS = ("data", "key", "name", "pose")
"""`name` is the one that the bake gave it."""


class Bake(bpy.types.PropertyGroup):
    attached = bpy.types.Collection, "trackwright_bake"

    made: CollectionProperty(type=Made, name="Made", description="All that Clear removes")
    track: PointerProperty(
        type=bpy.types.Collection, name="Track", description="The track that was raced on"
    )
    digest: StringProperty(name="Digest", description="Stands for the level as it was baked")
    first_frame: integer("First Frame", "The frame at which the simulation starts", 1)
    last_frame: integer("Last Frame", "The frame at which the simulation ends", 1)
    rate: FloatProperty(name="Frame Rate", description="Frames a second when it was baked")
    car_length: FloatProperty(name="Car Length", description="The simulated body, in metres")
    results: StringProperty(name="Results", description="How it came out, as JSON")
    report: StringProperty(name="Report", description="How it came out, as text")
    chased: integer("Chased Car", "The car that the chase camera follows, or -1 for none", -1)
    former_camera: PointerProperty(
        type=bpy.types.Object,
        name="Former Camera",
        description="The scene's camera before the chase camera",
    )


def _is_artists(_settings: Any, data: bpy.types.Object | bpy.types.Collection) -> bool:
    objects = [data] if isinstance(data, bpy.types.Object) else data.all_objects
    return not any(obj.trackwright_role for obj in objects)


class BakeSlot:
    """What a scene holds for each kind of bake."""

    baked: PointerProperty(
        type=bpy.types.Collection, name="Bake", description="The collection of the last bake"
    )
    markers: StringProperty(
        name="Markers", description="The names and frames of its timeline markers, as JSON"
    )
    waiting: CollectionProperty(
        type=Made,
        name="Waiting",
        description="What is kept of earlier bakes, because the artist has built on it",
    )


class CarSettings(BakeSlot):
    seed: integer("Seed", "The same seed gives the same result", 0)
    model: choice(
        "Model",
        "What the cars look like",
        ("BUILT_IN", "Built-in", "Low-poly cars in distinct colours"),
        ("OBJECT", "Object", "Copies of an object and its children"),
        ("COLLECTION", "Collection", "Instances of a collection"),
    )
    object: PointerProperty(
        type=bpy.types.Object, name="Object", description="The car to copy", poll=_is_artists
    )
    collection: PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="The car to instance",
        poll=_is_artists,
    )
    forward: choice(
        "Forward",
        "The axis that the model's nose points along, with Z up",
        *((axis, axis, f"The nose points along {axis}") for axis in ("+X", "+Y", "-X", "-Y")),
        default="-Y",
    )
    fit: switch("Scale to Fit", "Scale the model to the length of the simulated car")


def _competence(name: str, description: str, default: float) -> Any:
    return number(name, description, default, max=1.0, subtype="FACTOR")


class RaceBakeSettings(CarSettings, bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_race"

    cars: integer("Cars", "How many cars start", _RACE.cars, min=1, soft_max=50)
    laps: integer("Laps", "How many laps of a circuit", _RACE.laps, min=1, soft_max=20)
    worst: _competence("Worst", "The least competence that a driver may have", _RACE.competence[0])
    best: _competence("Best", "The most competence that a driver may have", _RACE.competence[1])
    player: integer(
        "Player",
        "The car whose lead opens Lead branches, and yours in a Test Drive. Car 0 is on pole",
        _RACE.player,
        min=0,
    )
    show_standings: switch("Standings", "List the cars in the viewport", True, update=redraw)
    show_labels: switch(
        "Car Labels", "Show each car's place, lap and distance beside it", True, update=redraw
    )


class TrafficBakeSettings(CarSettings, bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_traffic"

    cars: integer("Cars", "How many cars drive", _TRAFFIC.cars, min=1, soft_max=500)
    seconds: number("Duration", "How long to simulate", _TRAFFIC.seconds, "TIME_ABSOLUTE", min=0.1)


class GhostBakeSettings(BakeSlot, bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_ghost"


class Timeline(bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_timeline"

    own_end: integer("Own End", "The scene's last frame, before a bake changed it", 0)
    baked_end: integer("Baked End", "The last frame that a bake gave the scene", -1)


def key_of(data: bpy.types.ID, name: str) -> str:
    is_car = isinstance(data, bpy.types.Object) and data.trackwright_role == "car"
    return f"car {data.get('car')}" if is_car else name


def settings_of(scene: bpy.types.Scene, kind: str) -> Any:
    return getattr(scene, f"trackwright_{kind}")


def last_bake(scene: bpy.types.Scene, kind: str) -> Any:
    """The scene's Bake of that kind, or None. Its `id_data` is its collection."""
    collection = settings_of(scene, kind).baked
    present = collection is not None and collection in scene.collection.children_recursive
    return collection.trackwright_bake if present else None


def last_report(scene: bpy.types.Scene, kind: str) -> str | None:
    """The last race's results or traffic's report, as the command line prints it."""
    bake = last_bake(scene, kind)
    return bake.report if bake else None


def results_of(bake: Any) -> dict[str, Any]:
    """The fields of a race's Results, with its `laps`, or of a TrafficReport."""
    return _parsed(bake.results)


def objects_of(bake: Any, role: str) -> list[bpy.types.Object]:
    """In the order of their making."""
    objects = (each.data for each in bake.made if isinstance(each.data, bpy.types.Object))
    return [obj for obj in objects if obj.trackwright_role == role]


def cars_of(bake: Any) -> dict[int, bpy.types.Object]:
    return {obj["car"]: obj for obj in objects_of(bake, "car") if obj.get("car") is not None}
