"""The model that a scene gives a game, and rays cast at it."""

from importlib import import_module

import numpy as np

from support import things
from support.blender import bpy, installed, parts

BVHTree = import_module("mathutils.bvhtree").BVHTree  # It exists only once Blender has started.
batches = installed("core.formats.games.batches").batches


class Game:
    """What an export of the scene would now hand to a writer."""

    def __init__(self):
        context = bpy.context
        first = parts.active_part(context, parts.TRACK)
        read = installed("addon.export.model").read_model
        self.model, self.warnings = read(context, context.scene.collection, first, screenshot=False)
        self.batches = [(part, each) for part in self.model.parts for each in batches(part)]

    @property
    def names(self):
        return {part.name for part in self.model.parts}

    def of(self, name):
        return [each for part, each in self.batches if part.name == name]

    def triangles(self, name):
        return np.concatenate([each.positions[each.triangles] for each in self.of(name)])

    def solids(self, name):
        return {each.solid for each in self.of(name)}

    def colliders(self):
        solid = [(part.role, each) for part, each in self.batches if each.solid]
        return Colliders([(role, x.solid, x.positions[x.triangles]) for role, x in solid])


class Colliders:
    def __init__(self, groups):
        """Each has a role, a surface and triangles."""
        self.kinds = [(role, surface) for role, surface, faces in groups for _ in faces]
        points = np.concatenate([faces for *_, faces in groups]).reshape(-1, 3)
        corners = np.arange(len(points)).reshape(-1, 3)
        self.tree = BVHTree.FromPolygons(points.tolist(), corners.tolist())

    def under(self, points, headroom=1.5):
        """For rays from above points of a road: the kinds that are hit, and the worst gap."""
        hits = [self.tree.ray_cast((x, y, z + headroom), (0, 0, -1)) for x, y, z in points.tolist()]
        assert all(at for at, *_ in hits), "there is a hole in the road"
        assert all(normal.z > 0 for _, normal, *_ in hits), "a face of the road is upside down"
        gaps = [abs(hit[3] - headroom) for hit in hits]
        return {self.kinds[hit[2]] for hit in hits}, max(gaps)


def box(name="Box", size=4.0, location=(0, 0, 0), material=None):
    """A cube with UVs, whose faces point outwards."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((np.array(corners) * size).tolist(), [], faces)
    mesh.shade_flat()
    mesh.uv_layers.new()
    if material:
        mesh.materials.append(material)
    return things.thing(name, mesh, location=location)


def volume(triangles):
    """Negative for a solid that is inside out."""
    return np.linalg.det(triangles - triangles[0, 0]).sum() / 6.0
