"""Putting the sample into a scene: its level, scenery, light and cameras."""

import math

import bpy
from mathutils import Vector

from ...core.city.network import compile_roads
from ...core.city.paving import paving
from ...core.track.geometry import compile_track
from ...core.track.ribbon import track_surfaces
from ..scene import journal
from ..scene.parts import ROADS, TRACK
from ..scene.road_mesh import write_road_mesh
from ..scene.surfaces import fill_mesh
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
    write_road_mesh(circuit, TRACK, track_surfaces(track), 1.0)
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
        obj = add(name, bpy.data.meshes.new(name))
        fill_mesh(obj.data, source, 1.0)
        if name in {"Trees", "Buildings"}:  # So that nodes land on the ground, not on roofs.
            obj.trackwright_role = "scenery"

    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color = 3.2, (1.0, 0.95, 0.86)
    sun.location.z, sun.rotation_euler = 120.0, (math.radians(48.0), 0.0, math.radians(-40.0))
    for name, eye, target, lens in _CAMERAS:
        camera = add(f"{name} Camera", bpy.data.cameras.new(f"{name} Camera"))
        camera.location = eye
        camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
        camera.data.lens, camera.data.clip_start, camera.data.clip_end = lens, 1.0, 3000.0
        journal.put(scene, camera=scene.camera or camera)
    journal.put(scene, world=_sky())
    journal.put(scene.trackwright_overlay, numbers=False, sectors=False)
    journal.put(scene.view_settings, view_transform="Standard")


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    world.color = _SKY
    if world.node_tree is None:  # From Blender 5.0 every world has nodes.
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*_SKY, 1.0)
    background.inputs["Strength"].default_value = 0.8
    return world
