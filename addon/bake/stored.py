"""What a .blend file stores of bakes: the settings for the next one, and what the last one made."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, cast

import bpy
from bpy.props import CollectionProperty, FloatProperty, PointerProperty, StringProperty

from ...core.race.settings import RaceSettings
from ...core.traffic.settings import TrafficSettings
from ..scene.changes import redraw
from ..scene.fields import choice, integer, number, switch
from ..scene.tags import role_of
from ..scene.typed import Attached, Items

BakeKind = Literal["race", "traffic", "ghost"]
BAKE_KINDS: tuple[tuple[BakeKind, str, str], ...] = (
    ("race", "Race", "The baked race"),
    ("traffic", "Traffic", "The baked traffic"),
    ("ghost", "Ghost", "The replay of a Test Drive run"),
)

_RACE, _TRAFFIC = RaceSettings(), TrafficSettings()
# Panels ask at every frame.
_parsed: Callable[[str], dict[str, Any]] = lru_cache(maxsize=4)(json.loads)


class Made(bpy.types.PropertyGroup):
    # By pointer, so that a renamed car is still the bake's, and the artist's copy of one is not.
    data: bpy.types.ID | None = PointerProperty(
        type=bpy.types.ID, name="Data", description="Something a bake made"
    )
    key: str = StringProperty(
        name="Key", description="What the next bake knows it by, if not by name"
    )
    pose: str = StringProperty(
        name="Pose", description="Where the bake stood it, to tell if it has moved"
    )


MADE_FIELDS = ("data", "key", "name", "pose")
"""`name` is the one that the bake gave it."""


class Bake(Attached[bpy.types.Collection]):
    attached = bpy.types.Collection, "trackwright_bake"

    made: Items[Made] = CollectionProperty(
        type=Made, name="Made", description="All that Clear removes"
    )
    track: bpy.types.Collection | None = PointerProperty(
        type=bpy.types.Collection, name="Track", description="The track that was raced on"
    )
    digest: str = StringProperty(name="Digest", description="Stands for the level as it was baked")
    first_frame: int = integer("First Frame", "The frame at which the simulation starts", 1)
    last_frame: int = integer("Last Frame", "The frame at which the simulation ends", 1)
    rate: float = FloatProperty(name="Frame Rate", description="Frames a second when it was baked")
    car_length: float = FloatProperty(
        name="Car Length", description="The simulated body, in metres"
    )
    results: str = StringProperty(name="Results", description="How it came out, as JSON")
    report: str = StringProperty(name="Report", description="How it came out, as text")
    chased: int = integer("Chased Car", "The car that the chase camera follows, or -1 for none", -1)
    former_camera: bpy.types.Object | None = PointerProperty(
        type=bpy.types.Object,
        name="Former Camera",
        description="The scene's camera before one of the bake's",
    )

    @property
    def collection(self) -> bpy.types.Collection:
        return cast(bpy.types.Collection, self.id_data)


def _is_artists(_settings: "CarSettings", data: bpy.types.Object | bpy.types.Collection) -> bool:
    objects = [data] if isinstance(data, bpy.types.Object) else data.all_objects
    return not any(role_of(obj) for obj in objects)


class BakeSlot(Attached[bpy.types.Scene]):
    """What a scene holds for each kind of bake."""

    baked: bpy.types.Collection | None = PointerProperty(
        type=bpy.types.Collection, name="Bake", description="The collection of the last bake"
    )
    markers: str = StringProperty(
        name="Markers", description="The names and frames of its timeline markers, as JSON"
    )
    waiting: Items[Made] = CollectionProperty(
        type=Made,
        name="Waiting",
        description="What is kept of earlier bakes, because the artist has built on it",
    )


class CarSettings(BakeSlot):
    seed: int = integer("Seed", "The same seed gives the same result", 0)
    model: Literal["BUILT_IN", "OBJECT", "COLLECTION"] = choice(
        "Model",
        "What the cars look like",
        ("BUILT_IN", "Built-in", "Low-poly cars in distinct colours"),
        ("OBJECT", "Object", "Copies of an object and its children"),
        ("COLLECTION", "Collection", "Instances of a collection"),
    )
    object: bpy.types.Object | None = PointerProperty(
        type=bpy.types.Object, name="Object", description="The car to copy", poll=_is_artists
    )
    collection: bpy.types.Collection | None = PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="The car to instance",
        poll=_is_artists,
    )
    forward: Literal["+X", "+Y", "-X", "-Y"] = choice(
        "Forward",
        "The axis that the model's nose points along, with Z up",
        *((axis, axis, f"The nose points along {axis}") for axis in ("+X", "+Y", "-X", "-Y")),
        default="-Y",
    )
    fit: bool = switch("Scale to Fit", "Scale the model to the length of the simulated car")


def _competence(name: str, description: str, default: float) -> Any:
    return number(name, description, default, max=1.0, subtype="FACTOR")


class RaceBakeSettings(CarSettings):
    attached = bpy.types.Scene, "trackwright_race"

    cars: int = integer("Cars", "How many cars start", _RACE.cars, min=1, soft_max=50)
    laps: int = integer("Laps", "How many laps of a circuit", _RACE.laps, min=1, soft_max=20)
    worst: float = _competence(
        "Worst", "The least competence that a driver may have", _RACE.competence[0]
    )
    best: float = _competence(
        "Best", "The most competence that a driver may have", _RACE.competence[1]
    )
    player: int = integer(
        "Player",
        "The car whose lead opens Lead branches, and yours in a Test Drive. Car 0 is on pole",
        _RACE.player,
        min=0,
    )
    show_standings: bool = switch("Standings", "List the cars in the viewport", True, update=redraw)
    show_labels: bool = switch(
        "Car Labels", "Show each car's number, place, lap and distance", True, update=redraw
    )


class TrafficBakeSettings(CarSettings):
    attached = bpy.types.Scene, "trackwright_traffic"

    cars: int = integer("Cars", "How many cars drive", _TRAFFIC.cars, min=1, soft_max=500)
    seconds: float = number(
        "Duration", "How long to simulate", _TRAFFIC.seconds, "TIME_ABSOLUTE", min=0.1
    )


class GhostBakeSettings(BakeSlot):
    attached = bpy.types.Scene, "trackwright_ghost"


class Timeline(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_timeline"

    own_end: int = integer("Own End", "The scene's last frame, before a bake changed it", 0)
    baked_end: int = integer("Baked End", "The last frame that a bake gave the scene", -1)
    cuts: str = StringProperty(
        name="Cuts", description="The names and frames of the trackside cameras' markers, as JSON"
    )


_SLOTS: dict[BakeKind, type[BakeSlot]] = {
    "race": RaceBakeSettings,
    "traffic": TrafficBakeSettings,
    "ghost": GhostBakeSettings,
}


def key_of(data: bpy.types.ID, name: str) -> str:
    is_car = isinstance(data, bpy.types.Object) and role_of(data) == "car"
    return f"car {data.get('car')}" if is_car else name


def settings_of(scene: bpy.types.Scene, kind: BakeKind) -> BakeSlot:
    return _SLOTS[kind].of(scene)


def last_bake(scene: bpy.types.Scene, kind: BakeKind) -> Bake | None:
    collection = settings_of(scene, kind).baked
    if collection is None or collection not in scene.collection.children_recursive:
        return None
    return Bake.of(collection)


def last_report(scene: bpy.types.Scene, kind: BakeKind) -> str | None:
    """The last race's results or traffic's report, as the command line prints it."""
    bake = last_bake(scene, kind)
    return bake.report if bake else None


def results_of(bake: Bake) -> dict[str, Any]:
    """The fields of a race's Results, with its `laps`, or of a TrafficReport."""
    return _parsed(bake.results)


def objects_of(bake: Bake, role: str) -> list[bpy.types.Object]:
    """In the order of their making."""
    objects = (each.data for each in bake.made if isinstance(each.data, bpy.types.Object))
    return [obj for obj in objects if role_of(obj) == role]


def cars_of(bake: Bake) -> dict[int, bpy.types.Object]:
    return {obj["car"]: obj for obj in objects_of(bake, "car") if obj.get("car") is not None}
