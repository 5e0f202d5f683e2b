"""A mountain circuit with a tunnel and a bridge, and measuring the cars and cameras on it."""

import math
from dataclasses import replace

import numpy as np

from support import blender
from support.blender import bpy
from support.things import thing
from support.tracks import circuit
from trackwright import VEHICLES, Level


def hills(x, y):
    return 9.0 * np.sin(x / 37.0) * np.cos(y / 45.0) + 22.0 * np.exp(-(x**2 + (y - 70) ** 2) / 700)


def add_ground(height=hills, reach=160.0, count=81, size=1.0):
    """`size` is in Blender's units for each metre of `height`."""
    x, y = np.meshgrid(*[np.linspace(-reach, reach, count)] * 2)
    corners = (np.arange(count - 1)[:, None] * count + np.arange(count - 1)).reshape(-1, 1)
    mesh = bpy.data.meshes.new("Ground")
    points = size * np.column_stack([x.ravel(), y.ravel(), height(x, y).ravel()])
    mesh.from_pydata(points.tolist(), [], (corners + np.array([0, 1, count + 1, count])).tolist())
    return thing("Ground", mesh)


def mountain_circuit(preset="kart", size=1.0):
    """It climbs to a tunnel through the peak of `hills`, and comes back over a bridge."""
    rows = [(-20, -70, 0), (40, -72, 1), (85, -50, 3), (60, -10, 6), (90, 35, 4), (50, 68, 3)]
    rows += [(28, 70, 3), (-26, 70, 3), (-70, 60, 2), (-85, 20, 0), (-50, -10, 0), (-80, -55, 0)]
    track = circuit([tuple(size * np.array(row, float)) for row in rows])
    spans, banks = {7: "tunnel", 10: "bridge"}, {3: 10.0, 5: 12.0, 12: 8.0}
    nodes = [
        replace(x, width=8.0 * size, span=spans.get(x.id, "ground"), bank=banks.get(x.id, 0.0))
        for x in track.nodes
    ]
    return replace(track, nodes=tuple(nodes), shape="smooth", vehicle=VEHICLES[preset])


def add_mountain(preset="kart", size=1.0, *, fit=True):
    blender.add(Level((mountain_circuit(preset, size),)))
    ground = add_ground(size=size / bpy.context.scene.unit_settings.scale_length)
    blender.ops.build_track_mesh()
    if fit:
        blender.ops.fit_terrain(terrain=ground.name)
    return ground


def wheels_of(car):
    return sorted((x for x in car.children if x.trackwright_role == "wheel"), key=lambda x: x.name)


def tree_of(*objects):
    """Their evaluated surfaces, which must stand at the origin."""
    from mathutils.bvhtree import BVHTree

    depsgraph = bpy.context.evaluated_depsgraph_get()
    return [BVHTree.FromObject(obj, depsgraph) for obj in objects]


def is_clear(trees, start, end):
    line = np.subtract(end, start)
    return all(x.ray_cast(start, line, math.hypot(*line))[0] is None for x in trees)
