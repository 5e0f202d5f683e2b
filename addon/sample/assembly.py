"""Putting the sample into a scene: its level, scenery, light and cameras."""

import math
from typing import cast

import bpy
from mathutils import Vector

from ...core.city.network import compile_roads
from ...core.city.paving import paving
from ...core.track.geometry import compile_track
from ..scene import journal
from ..scene.live_mesh import build_track_mesh
from ..scene.parts import ROADS
from ..scene.road_mesh import write_road_mesh
from ..scene.surfaces import fill_mesh, set_shader
from ..scene.tags import set_role
from ..scene.writer import add_level
from . import scenery
from .layout import sample_level

_SKY = (0.42, 0.6, 0.9)
_CAMERAS = (  # The name, where it stands, what it looks at, and its lens.
    ("Overview", (100.0, -520.0, 330.0), (100.0, -8.0, 0.0), 29.0),
    ("Start Line", (12.0, -128.0, 7.0), (-48.0, -108.0, 0.0), 40.0),
    ("Bridge", (-34.0, -26.0, 15.0), (10.0, 35.0, 3.0), 35.0),
    ("Town", (240.0, -128.0, 42.0), (276.0, -62.0, 0.0), 32.0),
)


def build_sample(scene: bpy.types.Scene) -> None:
    """Fill an empty scene, in metres."""
    level = sample_level()
    track = compile_track(level.track())
    circuit, town = add_level(scene, level)
    build_track_mesh(circuit, track, 1.0)
    write_road_mesh(town, ROADS, paving(compile_roads(level.roads)), 1.0)

    collection = bpy.data.collections.new("Scenery")
    scene.collection.children.link(collection)

    def add(name: str, data: bpy.types.ID) -> bpy.types.Object:
        obj = bpy.data.objects.new(name, data)
        collection.objects.link(obj)
        return obj

    for name, source in (
        ("Terrain", scenery.terrain(track)),
        ("Trees", scenery.trees(track)),
        ("Buildings", scenery.buildings()),
        ("Bridge", scenery.bridge(track)),
        ("Shoulders", scenery.shoulders(track)),
    ):
        mesh = bpy.data.meshes.new(name)
        fill_mesh(mesh, source, 1.0)
        obj = add(name, mesh)
        if name in {"Trees", "Buildings"}:  # So that nodes land on the ground, not on roofs.
            set_role(obj, "scenery")

    light = cast(bpy.types.SunLight, bpy.data.lights.new("Sun", "SUN"))
    light.energy, light.color = 3.2, (1.0, 0.95, 0.86)
    sun = add("Sun", light)
    sun.location.z, sun.rotation_euler = 120.0, (math.radians(48.0), 0.0, math.radians(-40.0))
    for name, eye, target, lens in _CAMERAS:
        optics = bpy.data.cameras.new(f"{name} Camera")
        optics.lens, optics.clip_start, optics.clip_end = lens, 1.0, 3000.0
        camera = add(f"{name} Camera", optics)
        camera.location = eye
        camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
        journal.put(scene, camera=scene.camera or camera)
    journal.put(scene, world=_sky())
    # Its accessor is in viewport/, which this folder may not import.
    overlay = scene.trackwright_overlay  # type: ignore[attr-defined]
    journal.put(overlay, numbers=False, sectors=False)
    journal.put(scene.view_settings, view_transform="Standard")


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    world.color = _SKY
    set_shader(world, "BACKGROUND", {"Color": (*_SKY, 1.0), "Strength": 0.8})
    return world
