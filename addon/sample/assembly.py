"""Putting the sample into a scene: its level, scenery, light and cameras."""

import math
from typing import cast

import bpy
from mathutils import Vector

from ...core.city.network import compile_roads
from ...core.mesh import Mesh
from ...core.track.geometry import compile_track
from ..scene import journal
from ..scene.live_mesh import build_track_mesh
from ..scene.surfaces import fill_mesh, set_shader
from ..scene.tags import set_role
from ..scene.town_mesh import build_town_mesh
from ..scene.writer import add_level
from . import hills, scenery
from .layout import sample_level

_SKY = (0.42, 0.6, 0.9)
_CLUTTER = ("numbers", "sectors", "edges", "arrows", "banks", "barriers", "lanes", "turns")
_CAMERAS = (  # The name, where it stands, what it looks at, and its lens.
    ("Overview", (45.0, -560.0, 250.0), (45.0, 40.0, 25.0), 26.0),
    ("Start Line", (8.0, -124.0, 6.0), (-48.0, -110.0, 2.0), 40.0),
    ("Bridge", (104.0, -30.0, 27.0), (40.0, 45.0, 17.0), 30.0),
    ("Jump", (-140.0, -30.0, 19.0), (-105.0, 0.0, 14.0), 32.0),
    ("Town", (300.0, -190.0, 40.0), (262.0, -60.0, 12.0), 32.0),
)


def build_sample(scene: bpy.types.Scene) -> bpy.types.Object:
    """Fill an empty scene, in metres. Returns the terrain, which is not yet fitted to the roads."""
    level = sample_level()
    track, streets = compile_track(level.track()), compile_roads(level.roads)
    collection = bpy.data.collections.new("Scenery")
    scene.collection.children.link(collection)

    def add(name: str, data: bpy.types.ID) -> bpy.types.Object:
        obj = bpy.data.objects.new(name, data)
        collection.objects.link(obj)
        return obj

    def add_mesh(name: str, source: Mesh) -> bpy.types.Object:
        mesh = bpy.data.meshes.new(name)
        fill_mesh(mesh, source, 1.0)
        mesh.uv_layers.remove(mesh.uv_layers[0])  # Plain colours need none, and the file shrinks.
        return add(name, mesh)

    terrain = add_mesh("Terrain", hills.terrain())
    circuit, town = add_level(scene, level)
    build_town_mesh(scene, town, streets)
    build_track_mesh(circuit, track, 1.0)
    # The role makes nodes land on the ground, and not on treetops or roofs.
    set_role(add_mesh("Trees", scenery.trees(track)), "scenery")
    set_role(add_mesh("Buildings", scenery.buildings()), "scenery")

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
    journal.put(overlay, **dict.fromkeys(_CLUTTER, False))
    journal.put(scene.view_settings, view_transform="Standard")
    return terrain


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    world.color = _SKY
    set_shader(world, "BACKGROUND", {"Color": (*_SKY, 1.0), "Strength": 0.8})
    return world
