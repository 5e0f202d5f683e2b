"""Modelled roads as Blender objects."""

import bmesh
import numpy as np

from support.blender import bpy
from support.things import thing


def material(name):
    return bpy.data.materials.get(name) or bpy.data.materials.new(name)


def modelled(name, *patches, weld=True, triangulate=False):
    """From (material, quads) for each patch, or plain quads."""
    patches = [each if isinstance(each, tuple) else ("", each) for each in patches]
    points = np.concatenate([quads for _, quads in patches]).reshape(-1, 3)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 4).tolist())
    for paint, _ in patches:
        mesh.materials.append(material(paint) if paint else None)
    slots = np.repeat(np.arange(len(patches)), [len(quads) for _, quads in patches])
    mesh.polygons.foreach_set("material_index", slots.tolist())
    work = bmesh.new()
    work.from_mesh(mesh)
    if weld:
        bmesh.ops.remove_doubles(work, verts=work.verts, dist=1e-4)
    if triangulate:
        bmesh.ops.triangulate(work, faces=work.faces)
    work.to_mesh(mesh)
    work.free()
    return active(thing(name, mesh))


def active(obj):
    bpy.context.view_layer.objects.active = obj
    return obj


def poly(name, points, *, closed=False, **settings):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [x for each in points for x in (*(*each, 0.0)[:3], 1.0)])
    spline.use_cyclic_u = closed
    for key, value in settings.items():
        setattr(curve, key, value)
    return active(thing(name, curve))


def bezier(points, *, closed=True, tilts=0.0, radii=1.0, **settings):
    """Tilts are in degrees."""
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions, curve.resolution_u, curve.twist_mode = "3D", 48, "Z_UP"
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(len(points) - 1)
    spline.use_cyclic_u = closed
    tilts, radii = (np.broadcast_to(each, len(points)) for each in (np.radians(tilts), radii))
    for point, place, tilt, radius in zip(spline.bezier_points, points, tilts, radii, strict=True):
        point.co, point.tilt, point.radius = place, tilt, radius
        point.handle_left_type = point.handle_right_type = "AUTO"
    for key, value in settings.items():
        setattr(curve, key, value)
    return active(thing("Path", curve))


def arrayed(piece, path):
    """Repeated along a curve with Array and Curve modifiers, and not merged."""
    array, bend = piece.modifiers.new("Array", "ARRAY"), piece.modifiers.new("Curve", "CURVE")
    array.fit_type, array.curve, bend.object = "FIT_CURVE", path, path
    bpy.context.view_layer.update()
    return active(piece)


def vertices(obj):
    """In the world, with the modifiers and the bevel."""
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.to_mesh().vertices])
