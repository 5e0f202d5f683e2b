"""A track to bake on, and looking at what a bake left in the scene."""

import json
import struct

import numpy as np

from support.blender import bpy
from support.tracks import circuit, with_branch
from throwaway import installed

stored = installed("addon.bake.stored")


def with_lay_by(**branch):
    """A circuit whose first straight has a branch beside it, from node 3 to node 4."""
    points = [(0, 0), (80, 0), (160, 0), (320, 0), (400, 0), (440, 60), (400, 120), (0, 120)]
    track = circuit([*points, (-100, 120), (-140, 60), (-100, 0)])
    return with_branch(track, 3, [(210, -15), (270, -15)], 4, **branch)


def bake(kind="race"):
    return stored.last_bake(bpy.context.scene, kind)


def cars(kind="race"):
    return list(stored.cars_of(bake(kind)).values())


def results(kind="race"):
    return stored.results_of(bake(kind))


def outdated(kind="race"):
    bpy.context.view_layer.update()
    return installed("addon.bake.freshness").why_outdated(bpy.context.scene, kind, bake(kind))


def matrices(objects, frames):
    """(frames, objects, 4, 4), as Blender plays them."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        found.append([np.array(obj.matrix_world) for obj in objects])
    return np.array(found)


def places(objects, frames):
    return matrices(objects, frames)[..., :3, 3]


def gltf_of(folder):
    """The JSON and the buffer that `gltf_curves` has exported."""
    data = (folder / "scene.glb").read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + size]), data[28 + size :]


def gltf_curves(folder):
    """Export the scene, and return the animated values by node name and path."""
    bpy.ops.export_scene.gltf(filepath=str(folder / "scene.glb"))
    gltf, buffer = gltf_of(folder)

    if hasattr(bpy.data.actions[0], "slots"):
        assert len(gltf["animations"]) == 1, "a bake is one animation"

    def values(index):
        accessor = gltf["accessors"][index]
        offset = gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        count, width = accessor["count"], int(accessor["type"][-1])
        return np.frombuffer(buffer, "<f4", count * width, offset).reshape(count, width)

    return {
        (gltf["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]): values(
            animation["samplers"][channel["sampler"]]["output"]
        )
        for animation in gltf["animations"]
        for channel in animation["channels"]
    }
