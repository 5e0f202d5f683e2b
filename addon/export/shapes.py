"""One evaluated mesh as triangles, with the UVs and colours that its materials use."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.materials import Material
from ..scene.paint import finishes_of
from ..scene.stamps import column, items_of, slots_of
from ..scene.transforms import transformed
from .looks import Look, Texture


class Shape:
    """A copy of an evaluated mesh, which Blender keeps only while it is being visited."""

    def __init__(self, obj: Any, worn: list[tuple[Material, Look | None]]) -> None:
        mesh: bpy.types.Mesh = obj.data
        self.materials, self.looks = (tuple(each) for each in zip(*worn, strict=True))
        faces = column(mesh.loop_triangles, "polygon_index").ravel()
        slots = slots_of(mesh)[faces].clip(0, len(worn) - 1)
        seen = np.array([look is not None for look in self.looks])[slots]
        loops = column(mesh.loop_triangles, "loops", 3)[seen]
        self.slots, self.finishes = slots[seen], finishes_of(mesh)[faces[seen]]
        self.vertices = column(mesh.vertices, "co", 3, np.float32).astype(np.float64)
        self.corners = column(mesh.loop_triangles, "vertices", 3)[seen]
        self.normals = column(mesh.corner_normals, "vector", 3, np.float32)[loops]
        self.uvs = _uv_map(mesh, "")[loops].astype(np.float64)
        self.colours: Floats | None = None
        for slot, look in enumerate(self.looks):
            if look is None or look.is_plain:
                continue
            own = self.slots == slot
            if look.texture and look.texture.space != "Position":
                points = self._texture_space(mesh, look.texture, loops[own], self.corners[own])
                self.uvs[own] = mapped(look.texture, points, self.normals[own])
            if look.tinted or look.attribute is not None:
                if self.colours is None:
                    self.colours = np.ones((*loops.shape, 3))
                paint = _paint(
                    mesh, look.attribute, faces[seen][own], loops[own], self.corners[own]
                )
                self.colours[own] = paint * (obj.color[:3] if look.tinted else 1.0)

    def _texture_space(
        self, mesh: bpy.types.Mesh, texture: Texture, loops: Ints, corners: Ints
    ) -> Floats:
        if texture.space == "UV":
            return np.pad(_uv_map(mesh, texture.uv_map)[loops], ((0, 0), (0, 0), (0, 1)))
        points = self.vertices[corners]
        if texture.space == "Generated":
            points = (points - mesh.texspace_location[:]) / mesh.texspace_size[:] / 2.0 + 0.5
        return points


def _uv_map(mesh: bpy.types.Mesh, name: str) -> np.ndarray:
    layers = mesh.uv_layers
    layer = layers.get(name) or next(
        (x for x in layers if x.active_render), next(iter(layers), None)
    )
    return column(layer.uv, "vector", 2, np.float32) if layer else np.zeros((len(mesh.loops), 2))


def mapped(texture: Texture, points: Floats, normals: Floats) -> Floats:
    """The UVs of triangles, from their corners in the texture's space."""
    moved = transformed(points, texture.mapping)
    if not texture.boxed or texture.space == "UV":
        return moved[..., :2]
    axes = np.array([(1, 2), (0, 2), (0, 1)])[np.abs(normals.sum(axis=1)).argmax(axis=1)]
    return np.take_along_axis(moved, axes[:, None], axis=2)


def _paint(
    mesh: bpy.types.Mesh, name: str | None, faces: Ints, loops: Ints, corners: Ints
) -> Floats:
    """Each corner's colour, or white if the mesh has no such attribute."""
    name = mesh.color_attributes.default_color_name if name == "" else name
    attribute = mesh.attributes.get(name) if name else None
    rows = {"CORNER": loops, "POINT": corners, "FACE": np.repeat(faces[:, None], 3, axis=1)}
    if attribute is None or attribute.domain not in rows or "COLOR" not in attribute.data_type:
        return np.ones((*loops.shape, 3))
    colours = column(items_of(attribute), "color", 4, np.float32)[:, :3]
    return colours.take(rows[attribute.domain], axis=0).astype(np.float64)
