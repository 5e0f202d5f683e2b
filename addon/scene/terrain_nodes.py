"""The Geometry Nodes that fit a terrain. They need no add-on, only the survey and the bores.

They divide the faces that are too large, hold each vertex between its limits, and open the tunnels.
"""

from collections.abc import Iterable
from typing import Any

import bpy

from ...core.terrain.survey import GRADING
from .terrain import FILL
from .wiring import Wire, Wiring

VERSION = 1
"""A tree from a release with another number is built again."""
LIMITS = "trackwright_limits"
"""On the survey's points: the lowest height, the highest, and the longest edge."""
BORE_SIZE = "trackwright_bore_size"
SURVEY, BORES, SLOPE, WELD = "Survey", "Bores", "Slope", "Weld"
"""The names of the nodes that hold what changes with the roads."""

_FITTED = (
    "trackwright_fitted"  # The fitted height, the longest edge in plan, and the room to spare.
)
_NEAR_BORE = "trackwright_near_bore"  # The longest edge in space.
_SEAM = "trackwright_seam"  # On the edges of faces that have been set aside.
_MOST_HALVINGS = 16
_ANY_SIZE = 1e9


def wire_up(tree: Any, uv_maps: Iterable[str]) -> None:
    """Fill an empty tree."""
    _Fit(tree, list(uv_maps)).build()


class _Fit(Wiring):
    def __init__(self, tree: bpy.types.NodeTree, uv_maps: list[str]) -> None:
        super().__init__(tree)
        self.uv_maps = uv_maps
        self.survey, self.bores = (
            self.node("ObjectInfo", name=name, label=name)["Geometry"] for name in (SURVEY, BORES)
        )
        self.slope, self.weld = (
            self.node("ShaderNodeValue", name=name, label=name) for name in (SLOPE, WELD)
        )
        self.position, self.index = self.node("InputPosition"), self.node("InputIndex")
        self.x, self.y, self.z = self.position.parts()
        self.height, self.size, self.room = self.read(_FITTED, "FLOAT_VECTOR").parts()
        self.near_bore = self.read(_NEAR_BORE, "FLOAT")
        self.fitted = self.vector(self.x, self.y, self.height)

    def build(self) -> None:
        given = self.node("NodeGroupInput")
        mesh = self.node("SeparateComponents", given)
        others = [each for each in _outputs(mesh) if each.socket != mesh.socket]
        place = self.node("ObjectInfo", self.node("SelfObject"))["Transform"]
        mesh = self._moved(mesh, place)
        self.underside = self._underside(mesh)
        mesh = self._divided(self._measured(mesh, True))
        mesh = self.store(mesh, FILL, self.height - self.z)
        mesh = self._opened(self.node("SetPosition", mesh, Position=self.fitted))
        for name in (_FITTED, _NEAR_BORE, _SEAM):
            mesh = self.node("RemoveAttribute", mesh, Name=name)
        mesh = self._moved(mesh, self.node("FunctionNodeInvertMatrix", place))
        mesh = self.node("JoinGeometry", [mesh, *others])
        has_road = self._has(self.survey) | self._has(self.bores)
        self.node("NodeGroupOutput", has_road.pick(mesh, given))
        self.arrange()

    def _count(self, mesh: Wire) -> Wire:
        return self.node("AttributeDomainSize", mesh)

    def _has(self, mesh: Wire) -> Wire:
        return self._count(mesh) > 0.0

    def _moved(self, mesh: Wire, matrix: Wire) -> Wire:
        moved = self.node("Transform", mesh).choosing("Mode", "Matrix")
        self.feed(moved.socket.node, Transform=matrix)
        return moved

    def _underside(self, mesh: Wire) -> Wire:
        """Whether a vertex is on the bottom of a slab, whichever way the mesh's normals point."""
        upward = self.node("InputNormal").parts()[2]
        base = self.node("BoundBox", mesh)["Min"].parts()[2] - 1.0
        columns = upward * self.node("InputMeshFaceArea") * (self.z - base)
        volume = self.node("AttributeStatistic", mesh, Attribute=columns, domain="FACE")["Sum"]
        return upward * volume.math("SIGN") < -0.5

    def _measured(self, mesh: Wire, which: Wire | bool) -> Wire:
        """With `_FITTED` and `_NEAR_BORE` on these vertices."""
        low, high, size = self.node(
            "SampleNearestSurface",
            self.survey,
            self.read(LIMITS, "FLOAT_VECTOR"),
            Sample_Position=self.vector(self.x, self.y, 0.0),
            data_type="FLOAT_VECTOR",
        ).parts()
        low = self.underside.pick(-_ANY_SIZE, low)
        high = self.underside.pick(high - size, high)
        # The top of a cut and the toe of a fill are rounded, or they would show the faces' teeth.
        rounding = ((high - low) * 0.5).math("MINIMUM", size * self.slope * 0.6)
        height = self.z.math("SMOOTH_MAX", low, rounding).math("SMOOTH_MIN", high, rounding)
        room = (self.z - low).math("MINIMUM", high - self.z)
        free = self.vector(self.z, _ANY_SIZE, _ANY_SIZE)
        found = self._has(self.survey).pick(self.vector(height, size, room), free)
        mesh = self.store(mesh, _FITTED, found, Selection=which)
        distance = self.node("Proximity", self.bores, Sample_Position=self.fitted)["Distance"]
        sizes = self.read(BORE_SIZE, "FLOAT")
        finest = self.node("AttributeStatistic", self.bores, Attribute=sizes)["Min"]
        near = self._has(self.bores).pick(finest + distance * (2.0 * GRADING), size + _ANY_SIZE)
        return self.store(mesh, _NEAR_BORE, near, Selection=which)

    def _too_long(self) -> Wire:
        """For an edge. It depends only on its two ends, so tiles agree along their border."""
        run = self._length(self.vector(self.x, self.y, 0.0))
        size, room, near_bore = (
            first.math("MINIMUM", last)
            for first, last in map(self._at_ends, (self.size, self.room, self.near_bore))
        )
        by_road = (run > size) & (room < run * (self.slope + 0.5))
        return by_road | (self._length(self.fitted) > near_bore)

    def _at_ends(self, field: Wire) -> tuple[Wire, Wire]:
        first = self.node("InputMeshEdgeVertices")
        return field.at(first), field.at(first["Vertex Index 2"])

    def _length(self, points: Wire) -> Wire:
        first, last = self._at_ends(points)
        return first.math("DISTANCE", last)

    def _divided(self, mesh: Wire) -> Wire:
        """Each round sets aside the faces that are small enough, and halves the others' edges."""
        begin = self.tree.nodes.new("GeometryNodeRepeatInput")
        end = self.tree.nodes.new("GeometryNodeRepeatOutput")
        begin.pair_with_output(end)
        end.repeat_items.new("GEOMETRY", "Done")
        seam = self.read(_SEAM, "BOOLEAN")
        too_long = (self._too_long() & ~seam).on("EDGE")  # Rounding must not reopen the question.
        large = too_long.any("EDGE", "FACE")
        many_sided = self.node("InputMeshFaceNeighbors") > 4.5  # Its middle may lie outside it.
        mesh = self.node("Triangulate", mesh, large & many_sided)
        self.feed(begin, Iterations=_MOST_HALVINGS, Geometry=mesh)
        left, done = (Wire(self, begin.outputs[name]) for name in ("Geometry", "Done"))
        parted = large.any("FACE", "EDGE") & (~large).any("FACE", "EDGE")
        left = self.store(left, _SEAM, seam | parted, domain="EDGE")
        left = self.node("SeparateGeometry", left, large, domain="FACE")
        done = self.node("JoinGeometry", [done, left["Inverted"]])
        self.feed(end, Geometry=self._halved(left, too_long), Done=done)
        parts = [Wire(self, end.outputs[name]) for name in ("Done", "Geometry")]
        return self._welded(self.node("JoinGeometry", parts), seam.any("EDGE", "POINT"))

    def _halved(self, mesh: Wire, too_long: Wire) -> Wire:
        """Blender halves every edge, so the middle of one that is to stay whole goes to its end.

        That leaves no vertex on a neighbour's edge, where a crack would open. The old vertices come
        first, then one for each edge, and then one for each face.
        """
        old = self._count(mesh)
        edge, is_new = self.index - old, self.index > old - 0.5

        def of_edge(field: Wire) -> Wire:
            return self.node(
                "SampleIndex", mesh, field, edge, domain="EDGE", data_type=field.data_type
            )

        spare = (is_new & (edge < old["Edge Count"]) & ~of_edge(too_long)).on("POINT")
        home = of_edge(self.node("InputMeshEdgeVertices")).on("POINT")
        finer = self._measured(self.node("SubdivideMesh", mesh), is_new & ~spare)
        # Beside an edge that stays whole, a middle that is too fine would be divided for ever.
        kept = (~too_long + 0.0).on("EDGE")
        spans = (kept * self._length(self.fitted)).on("EDGE").on("FACE")
        least = spans.math("DIVIDE", kept.on("FACE")) * 0.75
        least = self.node("SampleIndex", mesh, least, edge - old["Edge Count"], domain="FACE")
        sizes = self.vector(self.height, self.size.math("MAXIMUM", least), self.room)
        finer = self.store(finer, _FITTED, sizes)
        finer = self.store(finer, _NEAR_BORE, self.near_bore.math("MAXIMUM", least))
        for name in self.uv_maps:
            finer = self._stretched(finer, name, spare, home, old)
        for name, data_type in ((_FITTED, "FLOAT_VECTOR"), (_NEAR_BORE, "FLOAT")):
            finer = self.store(finer, name, self.read(name, data_type).at(home), Selection=spare)
        # A stretched quad may be dented, so it is split from its old corner to the face's middle.
        bent = spare.any("POINT", "FACE")
        first = self.node("VertexOfCorner", self.node("CornersOfFace"))
        at_edge = (first > old - 0.5) & (first < old + old["Edge Count"])
        for which, method in ((bent & at_edge, "Fixed Alternate"), (bent, "Fixed")):
            finer = self.node("Triangulate", finer, which).choosing("Quad Method", method)
        finer = self.node("SetPosition", finer, spare, self.position.at(home))
        return self._welded(finer, spare | ~is_new)

    def _stretched(self, mesh: Wire, name: str, spare: Wire, home: Wire, old: Wire) -> Wire:
        """A UV map, with the corners at spare vertices taken to where those are going."""
        uv, vertex = self.read(name, "FLOAT_VECTOR"), self.node("VertexOfCorner")
        before, after = (self.node("OffsetCornerInFace", Offset=each) for each in (-1, 1))
        corner = (vertex.at(before, "CORNER") < old).pick(before, after)
        anchor = uv.at(corner, "CORNER")
        is_home = (vertex.at(corner, "CORNER") - home).math("ABSOLUTE") < 0.5
        moved = is_home.pick(anchor, uv + uv - anchor)
        changed = self.store(
            mesh, name, moved, Selection=spare, data_type="FLOAT2", domain="CORNER"
        )
        exists = self.node("SampleIndex", mesh, uv["Exists"], data_type="BOOLEAN")
        return exists.pick(changed, mesh)

    def _welded(self, mesh: Wire, which: Wire) -> Wire:
        return self.node("MergeByDistance", mesh, which, Distance=self.weld)

    def _opened(self, mesh: Wire) -> Wire:
        """A vertex is in a bore if what lies above it is the inside of an arch."""
        hit = self.node("Raycast", self.bores, Ray_Direction=(0, 0, 1), Ray_Length=_ANY_SIZE)
        inside = hit & (hit["Hit Normal"].parts()[2] > 0.0)
        opened = self.node("DeleteGeometry", mesh, inside.any("POINT", "FACE"), domain="FACE")
        return self._has(self.bores).pick(opened, mesh)


def _outputs(wire: Wire) -> list[Wire]:
    return [Wire(wire.tree, each) for each in wire.socket.node.outputs if each.enabled]
