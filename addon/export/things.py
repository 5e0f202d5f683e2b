"""All that a scene both shows and renders, as triangles in metres, with modifiers and instances."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import TrackwrightError
from ...core.materials import Material
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.paint import finishes_of
from ..scene.parts import layer_collections
from ..scene.stamps import column, items_of, slots_of
from ..wording import listed
from .choice import Use, use_of
from .looks import Look, Texture
from .palette import Palette

HEAVY, MOST_TRIANGLES = 1_000_000, 5_000_000
_SURFACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass(eq=False, kw_only=True)
class Thing:
    """One mesh, everywhere that one object puts it. Arrays have a row for each triangle."""

    name: str
    owner: bpy.types.Object
    use: Use
    instanced: bool
    materials: tuple[Material, ...]
    vertices: Floats
    corners: Ints
    slots: Ints
    finishes: Ints
    """On a road mesh, what each face was built as."""
    copies: Ints
    """Which copy of the mesh each is in."""
    sizes: Floats
    """(copies, 3): the extent of each copy."""
    normals: Floats
    uvs: Floats
    colours: Floats | None

    @property
    def triangles(self) -> Floats:
        return self.vertices[self.corners]

    @cached_property
    def facing(self) -> Floats:
        """Each triangle's normal, as long as twice its area."""
        first, second, third = self.triangles.swapaxes(0, 1)
        return np.cross(second - first, third - first)

    def turn_over(self) -> None:
        self.corners, self.uvs = self.corners[:, ::-1], self.uvs[:, ::-1]
        self.normals, self.facing = -self.normals[:, ::-1], -self.facing
        self.colours = None if self.colours is None else self.colours[:, ::-1]


@dataclass(eq=False)
class _Found:
    source: bpy.types.Object
    use: Use
    instanced: bool
    shape: "_Shape"
    matrices: list[Floats] = field(default_factory=list)


def read_things(
    context: bpy.types.Context, palette: Palette, left_out: Collection[bpy.types.Object]
) -> list[Thing]:
    """In the order of their names. What is hidden only in the viewport gives a warning."""
    layer = context.view_layer
    wanted = {obj: use_of(obj) for obj in rendered(layer) if obj not in left_out}
    wanted = {obj: use for obj, use in wanted.items() if use != "out"}
    shapes: dict[object, _Shape] = {}
    found: dict[tuple[bpy.types.Object, _Shape, Use], _Found] = {}
    members: dict[bpy.types.Object, dict[bpy.types.Object, Use]] = {}
    shown = set()
    for each in context.evaluated_depsgraph_get().object_instances:
        obj: Any = each.object
        owner, source = (each.parent or obj).original, obj.original
        shown.add(owner)
        # A curve with a surface comes a second time, as an instance of a mesh.
        if owner not in wanted or not (isinstance(obj.data, bpy.types.Mesh) and each.show_self):
            continue
        if source not in members.setdefault(owner, {}):
            members[owner][source] = _use_in(owner, wanted[owner], source)
        if (use := members[owner][source]) == "out" or not obj.data.polygons:
            continue
        if source == owner and not each.is_instance and not _renders_itself(owner):
            continue
        worn = tuple(x.material and x.material.original for x in obj.material_slots) or (None,)
        if (key := (obj.data.as_pointer(), worn, obj.color[:])) not in shapes:
            shapes[key] = _Shape(obj, [palette.read(material) for material in worn])
        entry = _Found(
            source, use, each.is_instance and owner.type not in _SURFACES - {"MESH"}, shapes[key]
        )
        entry = found.setdefault((owner, entry.shape, use), entry)
        entry.matrices.append(np.array(each.matrix_world, np.float64))
    if hidden := sorted(obj.name for obj in wanted.keys() - shown if _has_faces(obj)):
        journal.warn(f"The game is without what the viewport hides: {listed(hidden)}.")
    weights = Counter[str]()
    for (owner, shape, _), entry in found.items():
        weights[owner.name] += len(shape.corners) * len(entry.matrices)
    _check_weight(weights)
    scale = unit_scale(context.scene)
    things = (_placed(owner, entry, scale) for (owner, _, _), entry in found.items())
    return sorted((x for x in things if len(x.corners)), key=lambda x: (x.owner.name_full, x.name))


def rendered(layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
    root = layer.layer_collection
    included = {each.collection for each in layer_collections(layer) if not each.exclude}
    return set(_rendered_in(root.collection, included))


def _rendered_in(
    collection: bpy.types.Collection, included: Collection[bpy.types.Collection] | None = None
) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        if included is None or collection in included:
            yield from (x for x in collection.objects if x.visible_camera and not x.hide_render)
        for child in collection.children:
            yield from _rendered_in(child, included)


def _use_in(owner: bpy.types.Object, use: Use, source: bpy.types.Object) -> Use:
    """Of an object that another one shows copies of."""
    if source == owner:
        return use
    inner = owner.instance_collection if owner.instance_type == "COLLECTION" else None
    if inner and inner.all_objects.get(source.name) == source and source not in _rendered_in(inner):
        return "out"
    own = use_of(source)
    return use if own == "auto" else own


def _renders_itself(obj: bpy.types.Object) -> bool:
    return obj.show_instancer_for_render or not (
        obj.particle_systems or obj.instance_type != "NONE"
    )


def _has_faces(obj: bpy.types.Object) -> bool:
    return obj.type in _SURFACES or obj.instance_collection is not None


def _check_weight(weights: Counter[str]) -> None:
    if (total := weights.total()) > HEAVY:
        ((name, most),) = weights.most_common(1)
        advice = f"{name} has {most:,} of them; simplify it, or set its In Game to Left Out."
        if total > MOST_TRIANGLES:
            raise TrackwrightError(
                f"The game would have {total:,} triangles, and the limit is {MOST_TRIANGLES:,}. "
                + advice
            )
        journal.warn(f"The game has {total:,} triangles, and may run slowly. {advice}")


class _Shape:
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
                self.uvs[own] = _mapped(look.texture, points, self.normals[own])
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


def _mapped(texture: Texture, points: Floats, normals: Floats) -> Floats:
    matrix = np.array(texture.mapping)
    points = points @ matrix[:3, :3].T + matrix[:3, 3]
    if not texture.boxed or texture.space == "UV":
        return points[..., :2]
    axes = np.array([(1, 2), (0, 2), (0, 1)])[np.abs(normals.sum(axis=1)).argmax(axis=1)]
    return np.take_along_axis(points, axes[:, None], axis=2)


def _paint(
    mesh: bpy.types.Mesh, name: str | None, faces: Ints, loops: Ints, corners: Ints
) -> Floats:
    """Each corner's colour, or white if the mesh has no such attribute."""
    name = mesh.color_attributes.default_color_name if name == "" else name
    attribute = mesh.attributes.get(name) if name else None
    rows = {"CORNER": loops, "POINT": corners, "FACE": np.repeat(faces[:, None], 3, axis=1)}
    if attribute is None or attribute.domain not in rows or "COLOR" not in attribute.data_type:
        return np.ones((*loops.shape, 3))
    return column(items_of(attribute), "color", 4, np.float32)[rows[attribute.domain], :3]


def _placed(owner: bpy.types.Object, found: _Found, scale: float) -> Thing:
    shape, matrices = found.shape, np.nan_to_num(np.array(found.matrices))
    count, turns = len(matrices), matrices[:, :3, :3].swapaxes(1, 2)
    points = shape.vertices @ turns + matrices[:, None, :3, 3]
    copies = np.repeat(np.arange(count), len(shape.corners))
    rows = np.tile(np.arange(len(shape.corners)), count)
    vertices = points.reshape(-1, 3)
    corners = shape.corners[rows] + (copies * len(shape.vertices))[:, None]

    # Unlike the inverse, this carries the normals of an object that is scaled flat.
    cofactors = np.cross(np.roll(turns, -1, axis=1), np.roll(turns, -2, axis=1))
    mirrored = np.linalg.det(turns) < 0.0
    cofactors[mirrored] *= -1.0
    normals = (shape.normals.reshape(-1, 3) @ cofactors).reshape(-1, 3, 3)
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    normals = np.where(lengths > 0.0, normals / np.maximum(lengths, 1e-300), (0.0, 0.0, 1.0))

    uvs, slots = shape.uvs[rows], shape.slots[rows]
    for slot, look in enumerate(shape.looks):
        if look and look.texture and look.texture.space == "Position":
            own = slots == slot
            uvs[own] = _mapped(look.texture, vertices[corners[own]], normals[own])

    sound = np.isfinite(vertices).all(axis=1)[corners].all(axis=1)
    sound &= np.abs(cofactors).any(axis=(1, 2))[copies]
    kept = np.flatnonzero(sound)
    order = kept[:, None], np.where(mirrored[copies[kept], None], (0, 2, 1), (0, 1, 2))
    colours = None if shape.colours is None else shape.colours[rows][order]
    return Thing(
        name=owner.name if found.source == owner else f"{owner.name} {found.source.name}",
        owner=owner,
        use=found.use,
        instanced=found.instanced,
        materials=shape.materials,
        vertices=np.nan_to_num(vertices, posinf=0.0, neginf=0.0) * scale,
        corners=corners[order],
        slots=slots[kept],
        finishes=shape.finishes[rows[kept]],
        copies=copies[kept],
        sizes=np.ptp(points, axis=1) * scale,
        normals=normals[order],
        uvs=np.nan_to_num(uvs[order], posinf=0.0, neginf=0.0),
        colours=None if colours is None else np.nan_to_num(colours).clip(0.0, 1.0),
    )
