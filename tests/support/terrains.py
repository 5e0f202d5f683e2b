"""Terrains as an artist might bring them, and measuring how they meet a road."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from support import things
from support.blender import bpy, installed
from support.tracks import sprint, with_node
from trackwright import compile_track
from trackwright.track.height import road_height
from trackwright.track.section import GROUND, section_of, stretches

column = installed("addon.scene.stamps").column
BVHTree = import_module("mathutils.bvhtree").BVHTree  # It exists only once Blender has started.

_NO_SIDE = 0.75  # A verge's side slopes at 45°, and is meant to go into the ground.


def hills(seed, size=1.0):
    """Heights of some 20 m either way, on slopes of up to about 30°, all times `size`."""
    dice = np.random.default_rng([seed, 14])
    waves, phases = dice.normal(size=(2, 5)) / 55.0, dice.uniform(0.0, 6.3, 5)
    return lambda x, y: 5.0 * size * np.sin(np.c_[x, y] / size @ waves + phases).sum(axis=1)


def grid(heights, size=480.0, faces=40, name="Terrain", centre=(0.0, 0.0)):
    """A square of quads. Its UVs are its vertices' x and y, over `size`."""
    steps, row = np.linspace(-size / 2, size / 2, faces + 1), faces + 1
    x, y = (each.ravel() + at for each, at in zip(np.meshgrid(steps, steps), centre, strict=True))
    first = (np.arange(faces)[:, None] * row + np.arange(faces)).ravel()
    quads, mesh = first[:, None] + (0, 1, row + 1, row), bpy.data.meshes.new(name)
    mesh.from_pydata(np.c_[x, y, heights(x, y) + 0.0 * x].tolist(), [], quads.tolist())
    mesh.uv_layers.new().uv.foreach_set("vector", (np.c_[x, y][quads] / size).ravel())
    return things.thing(name, mesh)


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


class Surface:
    """Objects as Blender shows them now, in metres."""

    def __init__(self, *objects):
        scale, found = bpy.context.scene.unit_settings.scale_length, []
        for obj in map(evaluated, objects):
            matrix = np.array(obj.matrix_world)
            points = column(obj.data.vertices, "co", 3, np.float32) @ matrix[:3, :3].T
            found.append((points + matrix[:3, 3])[column(obj.data.loop_triangles, "vertices", 3)])
        self.triangles = scale * np.concatenate(found)
        corners = np.arange(3 * len(self.triangles)).reshape(-1, 3)
        self.tree = BVHTree.FromPolygons(self.triangles.reshape(-1, 3).tolist(), corners.tolist())

    def heights(self, points, upright=-1.0):
        """Of its top at each point. NaN if there is none, or its normal's z is under `upright`."""
        top = float(self.triangles[..., 2].max()) + 1.0
        hits = (self.tree.ray_cast((x, y, top), (0, 0, -1)) for x, y, *_ in points.tolist())
        return np.array([at.z if at and up.z >= upright else np.nan for at, up, *_ in hits])

    def slopes(self, points, step):
        """The rise over the run, across a step from each point."""
        here = self.heights(points)
        east, north = (self.heights(points[:, :2] + each) - here for each in step * np.eye(2))
        return np.hypot(east, north) / step


def on_road(track, across, span=GROUND, count=3000, out=0.0):
    """Random points of the true road, between two places across it, or `out` metres beyond."""
    geometry, dice = compile_track(track), np.random.default_rng(0)
    sectors = geometry.sectors
    weights = sectors.lengths * (stretches(geometry, "span") == span)
    rows = dice.choice(len(sectors), count, p=weights / weights.sum())
    u, across = dice.uniform(size=(count, 1)), dice.uniform(*across, (count, 1))
    corners = sectors.corners[rows]
    left, right = ((1 - u) * corners[:, a] + u * corners[:, b] for a, b in ((0, 3), (1, 2)))
    gates = (right - left) * (1, 1, 0)
    points = left + gates * ((across + 1) / 2 + across * out / np.hypot(*gates.T[:2])[:, None])
    points[:, 2] = road_height(sectors.height_terms[rows].T, u[:, 0], across[:, 0])
    return points


def edges(track, span=GROUND, out=0.0):
    return np.vstack([on_road(track, (side, side), span, 1500, out) for side in (-1, 1)])


def road_meshes():
    return [obj for obj in bpy.context.scene.objects if obj.trackwright_role == "road"]


def misfits(track, *terrains):
    """Rays at the road's mesh and at the ground, which give two tables of x, y and a distance.

    The first is how far the ground is above the road and its verges, and the second how far it is
    below their open edge. The distances are in road widths.
    """
    ground, road = Surface(*terrains), Surface(*road_meshes())
    section = section_of(compile_track(track))
    width, verge = section.width, section.verge
    upright = _NO_SIDE if section.thickness else 0.0
    rim = edges(track, out=verge - 0.002 * width)
    inner = np.vstack([on_road(track, (-1, 1)), edges(track, out=verge / 2 - 0.002 * width), rim])
    inner[:, 2] = (ground.heights(inner) - road.heights(inner, upright)) / width
    rim[:, 2] = (road.heights(rim, upright) - ground.heights(rim)) / width
    clear = np.isnan(road.heights(edges(track, out=verge + section.thickness + 0.01 * width)))
    assert np.isfinite(ground.heights(inner)).all(), "there is a hole in the ground"
    return inner[np.isfinite(inner[:, 2])], rim[clear & np.isfinite(rim[:, 2])]


def misfit(track, *terrains):
    """The worst of each."""
    return tuple(each[:, 2].max() for each in misfits(track, *terrains))


def open_edges(obj, half):
    """(edges, 2, 3): those without two faces, but for the border of a square about the origin."""
    mesh = evaluated(obj).data
    faces = np.bincount(column(mesh.loops, "edge_index").ravel(), minlength=len(mesh.edges))
    ends = column(mesh.vertices, "co", 3, np.float32)[column(mesh.edges, "vertices", 2)[faces != 2]]
    return ends[np.abs(ends[..., :2]).min(axis=1).max(axis=1) < 0.999 * half]


def straight(span, heights=(0, 0, 0, 0), **settings):
    """Along X, from -150 to 150. Its middle, from -40 to 40, has that span."""
    points = [(x, 0, z) for x, z in zip((-150, -40, 40, 150), heights, strict=True)]
    return with_node(sprint(points, width=10.0, **settings), 2, span=span)


def hairpins(rise, apart=22.0):
    """Four level legs along X, each so much higher than the last and so far north of it."""
    points = []
    for leg in range(4):
        way, y, z = (-1) ** leg, apart * (leg - 1.5), rise * (leg - 1.5)
        points += [(way * x, y, z) for x in (-90, -50, 0, 50, 90)]
        points += [(way * 125, y + apart / 2, z + rise / 2)] * (leg < 3)
    return replace(sprint(points, width=8.0), shape="smooth")
