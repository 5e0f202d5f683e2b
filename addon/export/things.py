"""All that a scene both shows and renders, as triangles in metres, with modifiers and instances."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sized
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import TrackwrightError
from ...core.materials import Material
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.parts import layer_collections
from ..scene.tags import role_of
from ..wording import listed
from .choice import Use, use_of
from .palette import Palette
from .shapes import Shape, mapped

HEAVY, MOST_TRIANGLES = 1_000_000, 5_000_000
_SURFACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass(eq=False, kw_only=True)
class Thing:
    """One mesh, everywhere that one object puts it. Arrays have a row for each triangle."""

    name: str
    owner: bpy.types.Object
    source: bpy.types.Object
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


class _Copies(NamedTuple):
    """What the places of one thing have in common."""

    owner: bpy.types.Object
    source: bpy.types.Object
    """The owner, or the object that it shows copies of."""
    instanced: bool
    shape: Shape

    @property
    def name(self) -> str:
        if self.source != self.owner:
            return f"{self.owner.name} {self.source.name}"
        return f"{self.owner.name} Instances" if self.instanced else self.owner.name


def read_things(
    context: bpy.types.Context, palette: Palette, left_out: Collection[bpy.types.Object]
) -> list[Thing]:
    """In the order of their names. What is hidden only in the viewport gives a warning."""
    wanted = {x for x in rendered(context.view_layer) if x not in left_out and use_of(x) != "out"}
    shapes: dict[object, Shape] = {}
    found = defaultdict[_Copies, list[Floats]](list)
    use_in, shown = cache(partial(_use_in, members=cache(_members))), set[bpy.types.Object]()
    for each in context.evaluated_depsgraph_get().object_instances:
        obj: Any = each.object
        owner, source = (each.parent or obj).original, obj.original
        shown.update((owner, source))
        # A curve with a surface comes a second time, as an instance of a mesh.
        if owner not in wanted or not (isinstance(obj.data, bpy.types.Mesh) and each.show_self):
            continue
        instanced = each.is_instance and (source != owner or owner.type == "MESH")
        if not obj.data.polygons or use_in(owner, source, instanced) == "out":
            continue
        worn = tuple(x.material and x.material.original for x in obj.material_slots) or (None,)
        if (key := (obj.data.as_pointer(), worn, obj.color[:])) not in shapes:
            shapes[key] = Shape(obj, [palette.read(material) for material in worn])
        found[_Copies(owner, source, instanced, shapes[key])].append(np.array(each.matrix_world))
    if hidden := sorted(obj.name for obj in wanted - shown if _is_missed(obj)):
        journal.warn(f"The game is without what the viewport hides: {listed(hidden)}.")
    _check_weight(found)
    scale = unit_scale(context.scene)
    things = (
        _placed(x, use_in(*x[:3]), np.array(places, np.float64), scale)
        for x, places in found.items()
    )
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


def _members(collection: bpy.types.Collection) -> dict[bpy.types.Object, bool]:
    """Whether each renders in an instance of the collection."""
    renders = set(_rendered_in(collection))
    return {obj: obj in renders for obj in collection.all_objects}


def _use_in(
    owner: bpy.types.Object,
    source: bpy.types.Object,
    instanced: bool,
    members: Callable[[bpy.types.Collection], dict[bpy.types.Object, bool]],
) -> Use:
    use = use_of(owner)
    if not instanced:
        return use if _renders_itself(owner) else "out"
    inner = owner.instance_collection if owner.instance_type == "COLLECTION" else None
    if inner and not members(inner).get(source, True):
        return "out"
    if source != owner and (own := use_of(source)) != "auto":
        return own
    # The trees that are scattered on a grass field are no grass.
    return "auto" if owner.type == "MESH" and use not in ("seen", "wall") else use


def _renders_itself(obj: bpy.types.Object) -> bool:
    if obj.parent and obj.parent.instance_type in {"VERTS", "FACES"}:
        return False
    instances = obj.particle_systems or obj.instance_type != "NONE"
    return obj.show_instancer_for_render or not instances


def _is_missed(obj: bpy.types.Object) -> bool:
    """A hidden road is made anew."""
    return role_of(obj) != "road" and (obj.type in _SURFACES or bool(obj.instance_collection))


def _check_weight(found: Mapping[_Copies, Sized]) -> None:
    weights = Counter[str]()
    for each, places in found.items():
        weights[each.source.name] += len(each.shape.corners) * len(places)
    if (total := weights.total()) > HEAVY:
        ((name, most),) = weights.most_common(1)
        advice = f"{name} has {most:,} of them; simplify it, or set its In Game to Left Out."
        if total > MOST_TRIANGLES:
            raise TrackwrightError(
                f"The game would have {total:,} triangles, and the limit is {MOST_TRIANGLES:,}. "
                + advice
            )
        journal.warn(f"The game has {total:,} triangles, and may run slowly. {advice}")


def _placed(found: _Copies, use: Use, matrices: Floats, scale: float) -> Thing:
    shape, matrices = found.shape, np.nan_to_num(matrices)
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
            uvs[own] = mapped(look.texture, vertices[corners[own]], normals[own])

    sound = np.isfinite(vertices.sum(axis=1))[corners].all(axis=1)
    sound &= np.abs(cofactors).max(axis=(1, 2))[copies] > 0.0
    kept = np.flatnonzero(sound)
    order = kept[:, None], np.where(mirrored[copies[kept], None], (0, 2, 1), (0, 1, 2))
    colours = None if shape.colours is None else shape.colours[rows][order]
    return Thing(
        name=found.name,
        owner=found.owner,
        source=found.source,
        use=use,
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
