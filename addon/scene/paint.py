"""Carrying the artist's paint from a road mesh to the one that replaces it.

Paint is whatever lies on a mesh without changing its shape: face materials, UV maps, colours,
vertex groups, seams, smooth shading and other attributes. Each new face takes it from an old one.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import bmesh
import bpy
import numpy as np
from mathutils.interpolate import poly_3d_calc
from mathutils.kdtree import KDTree
from numpy.typing import DTypeLike

from ...core.arrays import Floats, Ints
from ...core.mesh import Mesh
from .stamps import column, is_own_uv_map, items_of, set_column, slots_of

FINISH = "trackwright_finish"
"""The face attribute that holds the slot which a face was built with: asphalt, a line, a kerb."""

_PLACE = ".trackwright_place"
"""The corner attribute that holds `Mesh.places`, by which paint stays on its link of a track."""

_SAME_PLACE = 1e-5  # As a share of the distance from the origin, which sets float32's error.
_WEIGHTS = (1.0, 4.0, 0.0)  # The far edge of the road is further off than all of a link.
_TYPES: dict[str, tuple[str, int, DTypeLike]] = {
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
}
"""By data type: the name of an item's value, its width and its number type."""
_FLAGS = (
    ("edges", "use_seam"),
    ("edges", "use_freestyle_mark"),
    ("polygons", "use_freestyle_mark"),
)
"""These are no attributes before Blender 5."""


@dataclass(frozen=True)
class _Faces:
    corners: list[Floats]
    starts: Ints
    """Each face's first corner."""
    centres: Floats
    finishes: Ints
    vertices: Ints
    """Each corner's vertex."""

    @classmethod
    def of(cls, mesh: bpy.types.Mesh) -> "_Faces":
        vertices = column(mesh.loops, "vertex_index").ravel()
        starts = column(mesh.polygons, "loop_start").ravel()
        corners = np.split(column(mesh.vertices, "co", 3, np.float32)[vertices], starts[1:])
        centres = column(mesh.polygons, "center", 3, np.float32)
        return cls(corners, starts, centres, finishes_of(mesh), vertices)


@dataclass(frozen=True)
class _OnLinks:
    """Faces as they lie on their links: X runs along a link from 0 to 1, and Y across it."""

    corners: list[Floats]
    middles: Floats
    reaches: Floats
    groups: dict[tuple[float, int], list[int]]
    """By link and finish."""

    @classmethod
    def of(cls, mesh: bpy.types.Mesh, faces: _Faces) -> "_OnLinks":
        places, groups = _values(mesh.attributes[_PLACE]), defaultdict(list)
        keys = zip(places[faces.starts, 2].tolist(), faces.finishes.tolist(), strict=True)
        for face, key in enumerate(keys):
            groups[key].append(face)
        places[:, 2] = 0.0
        low, high = (each.reduceat(places, faces.starts) for each in (np.minimum, np.maximum))
        return cls(
            np.split(places, faces.starts[1:]), (low + high) / 2.0, (high - low) / 2.0, groups
        )


@dataclass(frozen=True)
class _Blend:
    """For each new item, some old ones and their weights."""

    sources: Ints
    weights: Floats

    @property
    def chief(self) -> Ints:
        chief: Ints = self.sources[np.arange(len(self.sources)), self.weights.argmax(axis=1)]
        return chief

    def of(self, values: np.ndarray, *, bounded: bool = True) -> np.ndarray:
        if values.dtype != np.float32:
            return values.take(self.chief, axis=0)
        near = values[self.sources]
        mixed: np.ndarray = (near * self.weights[..., None]).sum(axis=1).astype(np.float32)
        return np.clip(mixed, near.min(axis=1), near.max(axis=1)) if bounded else mixed


def finishes_of(mesh: bpy.types.Mesh) -> Ints:
    if FINISH in mesh.attributes:
        return _values(mesh.attributes[FINISH]).ravel()
    return slots_of(mesh)


def record_origins(mesh: bpy.types.Mesh, road: Mesh) -> None:
    """Note what each face is and where, on a mesh that has just been built from the road."""
    _set_values(mesh.attributes.new(FINISH, "INT", "FACE"), road.slots.astype(np.int32))
    if road.places is not None:
        _set_values(mesh.attributes.new(_PLACE, "FLOAT_VECTOR", "CORNER"), road.places)


def can_carry(mesh: bpy.types.Mesh) -> bool:
    return all(each.data_type in _TYPES for each in _attributes(mesh))


def carry_paint(
    old: bpy.types.Mesh, before: bmesh.types.BMesh, new: bpy.types.Mesh
) -> tuple[bmesh.types.BMesh, Ints]:
    """Paint the new mesh. Return it with its vertex groups, and each vertex's old one.

    `before` is the old mesh as a BMesh.
    """
    points = _carry_attributes(old, new) if old.polygons and new.polygons else None
    after = bmesh.new()
    after.from_mesh(new)
    if points and (groups := before.verts.layers.deform.active):
        weights, layer = [dict(v[groups]) for v in before.verts], after.verts.layers.deform.verify()
        for group in {each for row in weights for each in row}:
            members = points.of(np.array([[group in row] for row in weights]))
            blended = points.of(np.array([[row.get(group, 0.0)] for row in weights], np.float32))
            for vertex, (member,), (weight,) in zip(after.verts, members, blended, strict=True):
                if member or weight > 1e-3:
                    vertex[layer][group] = weight
    return after, points.chief if points else np.empty(0, np.int64)


def _attributes(mesh: bpy.types.Mesh) -> list[bpy.types.Attribute]:
    """Blender's own, such as the selection, have names that start with a dot."""
    names = {"position", FINISH}
    return [each for each in mesh.attributes if each.name[0] != "." and each.name not in names]


def _values(attribute: bpy.types.Attribute) -> np.ndarray:
    return column(items_of(attribute), *_TYPES[attribute.data_type])


def _set_values(attribute: bpy.types.Attribute, values: np.ndarray) -> None:
    set_column(items_of(attribute), _TYPES[attribute.data_type][0], values)


def _carry_attributes(old: bpy.types.Mesh, new: bpy.types.Mesh) -> _Blend:
    before, after = _Faces.of(old), _Faces.of(new)
    if FINISH not in old.attributes:  # Its slots may be the artist's choice.
        twins, moved = _match(after, before, alike=False)
        found = moved | np.isclose(before.centres, after.centres[twins], atol=1e-3).all(axis=1)
        guess = np.where(np.isin(before.finishes, after.finishes), before.finishes, 0)
        before = replace(before, finishes=np.where(found, after.finishes[twins], guess))
    faces, paired = _match(before, after)
    outlines = [before.corners[each] for each in faces.tolist()]
    shapes = list(after.corners)
    for face, source, outline, shape in _match_on_links(old, new, before, after):
        faces[face], outlines[face], shapes[face] = source, outline, shape
        paired[face] = np.array_equal(outline, shape)
    corners = _corner_blend(before, replace(after, corners=shapes), faces, outlines, paired)
    # A vertex takes after the corner that reaches least beyond its old face.
    order = np.lexsort((-corners.weights.min(axis=1).round(4), after.vertices))
    best = order[np.searchsorted(after.vertices[order], np.arange(len(new.vertices)))]
    points = _Blend(before.vertices[corners.sources[best]], corners.weights[best])
    blends = {"CORNER": corners, "POINT": points}

    slots = column(old.polygons, "material_index").ravel()[faces]
    known = np.isin(after.finishes, before.finishes)
    usual = column(new.polygons, "material_index").ravel()
    new.polygons.foreach_set("material_index", np.where(known, slots, usual))
    own = _lay_out_uv_maps(old, new)
    edges = cache(lambda: _edges(old, new, points))  # Slow, and most meshes have no use for it.
    for attribute in _attributes(old):
        if attribute.name not in {own, "material_index"}:
            values = _values(attribute)
            if attribute.domain == "FACE":
                values = values[faces]
            elif attribute.domain == "EDGE":
                values = np.vstack([values, np.zeros_like(values[:1])])[edges()]
            else:  # UVs run on past a face's edge, and nothing else does.
                values = blends[attribute.domain].of(values, bounded=values.shape[1] != 2)
            target = new.attributes.get(attribute.name) or new.attributes.new(
                attribute.name, attribute.data_type, attribute.domain
            )
            _set_values(target, values)
    for domain, name in _FLAGS:
        items = getattr(old, domain)
        if hasattr(items[0], name) and (flags := column(items, name, 1, np.bool_)).any():
            sources = faces if domain == "polygons" else edges()
            getattr(new, domain).foreach_set(name, np.append(flags, False)[sources])
    return points


def _lay_out_uv_maps(old: bpy.types.Mesh, new: bpy.types.Mesh) -> str | None:
    """Give the new mesh the old one's maps, in order. Return the name of the built one, if any."""
    own = next((each.name for each in old.uv_layers if is_own_uv_map(old, each)), None)
    built = column(new.uv_layers[0].uv, "vector", 2, np.float32)
    new.uv_layers.remove(new.uv_layers[0])
    for layer in old.uv_layers:
        new.uv_layers.new(name=layer.name, do_init=False)
    for layer in old.uv_layers:
        if layer.active_render:
            new.uv_layers[layer.name].active_render = True
    if old.uv_layers:
        new.uv_layers.active_index = old.uv_layers.active_index
    if own:
        new.uv_layers[own].uv.foreach_set("vector", built.ravel())
    return own


def _match(before: _Faces, after: _Faces, *, alike: bool = True) -> tuple[Ints, np.ndarray]:
    """Each new face's old one, of the same finish if `alike`, and whether it is that one, moved.

    Faces that have not moved find themselves. If as many others have gone as have come, they have
    moved, and keep their order. Otherwise each takes the nearest.
    """
    faces, paired = np.zeros(len(after.starts), np.int64), np.zeros(len(after.starts), np.bool_)
    for finish in np.unique(after.finishes * alike):
        own = np.flatnonzero(after.finishes * alike == finish)
        others = np.flatnonzero(before.finishes * alike == finish)
        if not len(others):
            others = np.arange(len(before.starts))
        tree = KDTree(len(others))
        for face in others.tolist():
            tree.insert(before.centres[face], face)
        tree.balance()
        _, nearest, gaps = zip(*map(tree.find, after.centres[own].tolist()), strict=True)
        faces[own] = nearest
        sizes = np.abs(after.centres[own]).max(axis=1) + 1.0
        still = np.array(gaps) <= _SAME_PLACE * sizes
        come, gone = own[~still], np.setdiff1d(others, faces[own[still]])
        if [len(after.corners[i]) for i in come] == [len(before.corners[i]) for i in gone]:
            faces[come], paired[come] = gone, True
    return faces, paired


def _match_on_links(
    old: bpy.types.Mesh, new: bpy.types.Mesh, before: _Faces, after: _Faces
) -> Iterator[tuple[int, int, Floats, Floats]]:
    """Where both meshes have a link, faces match by their place on it, wherever it now lies.

    This gives the new face, the old one, and the corners of the old and of the new as places.
    """
    if _PLACE not in old.attributes or _PLACE not in new.attributes:
        return
    was, now = _OnLinks.of(old, before), _OnLinks.of(new, after)
    for key in was.groups.keys() & now.groups.keys():
        sources, faces = was.groups[key], now.groups[key]
        middles, reaches = was.middles[sources], was.reaches[sources]
        for face in faces:
            gaps = np.abs(middles - now.middles[face])
            outside = np.maximum(gaps - reaches, 0.0)
            source = sources[((outside + 1e-3 * gaps) @ _WEIGHTS).argmin()]
            yield face, source, was.corners[source], now.corners[face]


def _corner_blend(
    before: _Faces, after: _Faces, faces: Ints, outlines: list[Floats], paired: np.ndarray
) -> _Blend:
    """`outlines` has the corners of each new face's old one."""
    most = max(map(len, before.corners))
    sources = np.zeros((len(after.vertices), most), np.int64)
    weights = np.zeros((len(after.vertices), most))
    for i, (corners, start) in enumerate(zip(after.corners, after.starts, strict=True)):
        outline, rows = outlines[i].tolist(), slice(start, start + len(corners))
        sources[rows] = before.starts[faces[i]] + np.arange(most) % len(outline)
        weights[rows, : len(outline)] = (
            np.eye(len(outline))
            if paired[i]
            else [poly_3d_calc(outline, each) for each in corners.tolist()]
        )
    return _Blend(sources, np.nan_to_num(weights))


def _edges(old: bpy.types.Mesh, new: bpy.types.Mesh, points: _Blend) -> Ints:
    """Each new edge's old one, or -1."""
    known = {frozenset(ends): i for i, ends in enumerate(column(old.edges, "vertices", 2).tolist())}
    ends = points.chief[column(new.edges, "vertices", 2)].tolist()
    return np.array([known.get(frozenset(each), -1) for each in ends])
