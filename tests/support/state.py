"""All that a file holds, as plain values, to compare before and after."""

import importlib
from functools import cache

import numpy as np

from support.blender import bpy, installed

animation = installed("addon.scene.animation")
column = installed("addon.scene.stamps").column

_OF_OBJECTS = (
    *("parent", "parent_type", "parent_vertices", "matrix_parent_inverse", "data", "location"),
    *("rotation_mode", "rotation_euler", "rotation_quaternion", "scale", "delta_location"),
    *("delta_rotation_euler", "hide_viewport", "hide_render", "empty_display_type"),
)


def plain(value):
    if isinstance(value, float):
        return round(value, 4) + 0.0
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.PropertyGroup):
        return {each: plain(getattr(value, each)) for each in _names(type(value))}
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return [plain(each) for each in value] if hasattr(value, "__len__") else value


@cache
def _names(type_, prefix=""):
    found = (each.identifier for each in type_.bl_rna.properties)
    return [each for each in found if each.startswith(prefix) and each != "rna_type"]


def _ours(data):
    shown = (name for name in _names(type(data), "trackwright") if "selected" not in name)
    return {name: plain(getattr(data, name)) for name in shown}


def keys(obj):
    return {
        (curve.data_path, curve.array_index): [
            column(curve.keyframe_points, *each).round(3).tobytes()
            for each in (("co", 2, np.float32), ("handle_left", 2, np.float32), ("interpolation",))
        ]
        for curve in animation.curves_of(obj)
    }


def mesh_state(mesh):
    faces = column(mesh.polygons, "loop_start"), column(mesh.loops, "vertex_index")
    found = {"faces": [each.tobytes() for each in faces]}
    for each in mesh.attributes:
        if each.name[0] != "." and len(each.data):
            name = next(x for x in ("vector", "color", "value") if hasattr(each.data[0], x))
            values = np.zeros(len(each.data) * np.size(getattr(each.data[0], name)), np.float32)
            each.data.foreach_get(name, values)
            if values.any():
                found[each.name] = values.tobytes()
    found["groups"] = _weights(mesh)
    return found | {"materials": plain(mesh.materials), "uvs": mesh.uv_layers.keys()}


def _weights(mesh):
    """Each vertex's (group, weight) pairs, which a BMesh gives many times as fast as a mesh."""
    copy = importlib.import_module("bmesh").new()
    copy.from_mesh(mesh)
    layer = copy.verts.layers.deform.active
    found = [each[layer].items() for each in copy.verts] if layer else [[]] * len(copy.verts)
    copy.free()
    return found


def _object(obj):
    data = obj.animation_data
    return {
        **{name: plain(getattr(obj, name)) for name in _OF_OBJECTS},
        "custom": {name: plain(value) for name, value in obj.items() if "trackwright" not in name},
        "slots": [(each.link, plain(each.material)) for each in obj.material_slots],
        "constraints": [
            plain([getattr(each, name, None) for name in ("target", "inverse_matrix")])
            for each in obj.constraints
        ],
        "modifiers": [
            plain([each.name, each.show_viewport, getattr(each, "node_group", None)])
            for each in obj.modifiers
        ],
        "action": plain(data and data.action),
        "drivers": [each.data_path for each in data.drivers] if data else [],
        "keys": keys(obj),
    }


def _collection(each):
    return {"objects": sorted(each.objects.keys()), "children": sorted(each.children.keys())}


def _scene(scene):
    return {
        **_collection(scene.collection),
        "frames": (scene.frame_start, scene.frame_current, scene.frame_end),
        "markers": sorted((each.name, each.frame) for each in scene.timeline_markers),
        "looks": plain([scene.camera, scene.world]),
    }


def file_state():
    """Flat, so that a failed comparison names what differs."""
    layer = bpy.context.view_layer
    layer.update()
    state = {
        "selected": sorted(layer.objects.selected.keys()),
        "context": plain([layer.objects.active, bpy.context.scene, bpy.context.mode]),
    }
    readers = {"objects": _object, "collections": _collection, "scenes": _scene}
    readers |= {"meshes": mesh_state}
    others = "materials", "actions", "cameras", "curves", "lights", "worlds", "node_groups"
    for store in (*readers, *others):
        for each in getattr(bpy.data, store):
            values = readers.get(store, lambda _: {})(each) | _ours(each)
            state[store, each.name] = each.use_fake_user
            state |= {(store, each.name, name): value for name, value in values.items()}
    return state


def differences(before, after):
    return [key for key in {*before, *after} if before.get(key) != after.get(key)]
