"""Carrying the artist's paint from a road mesh to the one that replaces it.

Paint is whatever lies on a mesh without changing its shape: face materials, UV maps, colours,
vertex groups, seams, smooth shading and other attributes. Each new face takes it from an old one.
"""

from dataclasses import dataclass, replace
from functools import cache

import bmesh
import bpy
import numpy as np
from mathutils.interpolate import poly_3d_calc
from mathutils.kdtree import KDTree
from numpy.typing import DTypeLike

from ...core.arrays import Bools, Floats, Ints, counted
from ...core.mesh import Mesh
from .stamps import column, is_own_uv_map, items_of, set_column, slots_of

FINISH = "trackwright_finish"
"""The face attribute that holds the slot which a face was built with: asphalt, a line, a kerb."""

_PLACE = ".trackwright_place"
"""The corner attribute that holds `Mesh.places`, by which paint stays on its link of a track."""

_SAME_PLACE = 1e-5  # As a share of the distance from the origin, which sets float32's error.
_WEIGHTS = (1.0, 4.0, 0.0)  # The far edge of the road is further off than all of a link.
_BATCH = 200_000  # Pairs of faces that are compared at a time.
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
    points: Floats
    """Of each corner."""
    starts: Ints
    """Each face's first corner."""
    sides: Ints
    centres: Floats
    finishes: Ints
    vertices: Ints
    """Each corner's vertex."""
    places: Floats | None
    """Of each corner, on a track: X runs along its link from 0 to 1, and Y across it."""
    links: Ints
    """A number for each face's link."""

    @classmethod
    def of(cls, mesh: bpy.types.Mesh) -> "_Faces":
        vertices = column(mesh.loops, "vertex_index").ravel()
        starts = column(mesh.polygons, "loop_start").ravel()
        points = column(mesh.vertices, "co", 3, np.float32)[vertices]
        centres = column(mesh.polygons, "center", 3, np.float32)
        places, links = None, np.zeros(len(starts), np.int64)
        if _PLACE in mesh.attributes:
            places = _values(mesh.attributes[_PLACE])
            links, places[:, 2] = places[starts, 2].astype(np.int64), 0.0
        sides = np.diff(starts, append=len(vertices))
        return cls(points, starts, sides, centres, finishes_of(mesh), vertices, places, links)

    def corners(self, faces: Ints) -> Ints:
        owners, steps = counted(self.sides[faces])
        corners: Ints = self.starts[faces][owners] + steps
        return corners

    def groups(self) -> dict[int, Ints]:
        """The faces of each link and finish."""
        keys = self.links << 16 | self.finishes
        order = np.argsort(keys, kind="stable")
        names, firsts = np.unique(keys[order], return_index=True)
        return dict(zip(names.tolist(), np.split(order, firsts[1:]), strict=True))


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
    corners = _corner_blend(before, after, faces, paired, _on_links(before, after, faces, paired))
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


def _match(before: _Faces, after: _Faces, *, alike: bool = True) -> tuple[Ints, Bools]:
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
        if np.array_equal(after.sides[come], before.sides[gone]):
            faces[come], paired[come] = gone, True
    return faces, paired


def _on_links(before: _Faces, after: _Faces, faces: Ints, paired: Bools) -> Bools:
    """Where both meshes have a link, faces match by their place on it, wherever it now lies.

    This corrects what `_match` found, and returns which faces it did that for.
    """
    linked = np.zeros(len(faces), np.bool_)
    if before.places is None or after.places is None:
        return linked
    (low, high), (least, most) = (
        [each.reduceat(places, starts) for each in (np.minimum, np.maximum)]
        for places, starts in ((before.places, before.starts), (after.places, after.starts))
    )
    was, now = before.groups(), after.groups()
    for key in was.keys() & now.keys():
        sources, own = was[key], now[key]
        same = np.array_equal(before.sides[sources], after.sides[own]) and np.allclose(
            before.places[before.corners(sources)], after.places[after.corners(own)], 0, _SAME_PLACE
        )
        linked[own], paired[own] = True, same
        if same:
            faces[own] = sources
            continue
        middles, reaches = (
            (high[sources] + low[sources]) / 2.0,
            (high[sources] - low[sources]) / 2.0,
        )
        for batch in np.array_split(own, 1 + len(own) * len(sources) // _BATCH):
            gaps = np.abs(middles - (least[batch, None] + most[batch, None]) / 2.0)
            outside = np.maximum(gaps - reaches, 0.0)
            faces[batch] = sources[((outside + 1e-3 * gaps) @ _WEIGHTS).argmin(axis=1)]
    return linked


def _corner_blend(
    before: _Faces, after: _Faces, faces: Ints, paired: Bools, linked: Bools
) -> _Blend:
    """A `paired` face is its old one, corner for corner. A `linked` one blends by its places."""
    most = int(before.sides[faces[~paired]].max(initial=1))
    owners, steps = counted(after.sides)
    steps = (
        np.add.outer(steps * paired[owners], np.arange(most)) % before.sides[faces[owners], None]
    )
    weights = np.zeros(steps.shape)
    weights[:, 0] = 1.0
    for face in np.flatnonzero(~paired).tolist():
        outline, corners = (
            (each.places if each.places is not None and linked[face] else each.points)[
                each.starts[row] : each.starts[row] + each.sides[row]
            ].tolist()
            for each, row in ((before, faces[face]), (after, face))
        )
        rows = slice(after.starts[face], after.starts[face] + len(corners))
        weights[rows, : len(outline)] = [poly_3d_calc(outline, each) for each in corners]
    return _Blend(before.starts[faces[owners], None] + steps, np.nan_to_num(weights))


def _edges(old: bpy.types.Mesh, new: bpy.types.Mesh, points: _Blend) -> Ints:
    """Each new edge's old one, or -1."""
    known = {frozenset(ends): i for i, ends in enumerate(column(old.edges, "vertices", 2).tolist())}
    ends = points.chief[column(new.edges, "vertices", 2)].tolist()
    return np.array([known.get(frozenset(each), -1) for each in ends])
