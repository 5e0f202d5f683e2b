"""How a scene holds a track."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import bpy

from ...core.level import Branch, Node, Track, Vec3, Vehicle
from ...core.precision import stored as rounded
from ...core.track.edits import bridge_gaps
from ...core.track.fixes import FIXES
from ...core.track.geometry import TrackGeometry, compile_track
from . import journal
from . import properties as stored
from .custom import read_custom, write_custom
from .fields import NO_ID, pick, read_fields, write_fields
from .kind import ById, Kind
from .mirroring import is_flipped, settle
from .properties import NodeSettings, TrackSettings
from .transforms import heading_of, is_mirrored, position_of, world_matrix

_LONGEST_NAME = 63  # Bytes, in Blender 4.


class TrackKind(Kind[Track, TrackGeometry]):
    name, noun = "track", "node"
    display = "SPHERE"
    colour = "COLOR_02"
    part_settings = TrackSettings
    marker_settings = NodeSettings
    fixes = FIXES

    def items(self, data: Track) -> Sequence[Node]:
        return data.nodes

    def moved(self, data: Track, positions: Mapping[int, Vec3]) -> Track:
        nodes = (replace(x, position=positions.get(x.id, x.position)) for x in data.nodes)
        return replace(data, nodes=tuple(sorted(nodes, key=lambda node: node.id)))

    def read_marker(self, obj: bpy.types.Object, scale: float) -> Node:
        node, matrix = NodeSettings.of(obj), world_matrix(obj)
        forks = node.branch.to != NO_ID
        values = read_fields(node, stored.NODE_FIELDS, scale)
        if values["racing_line"] and is_flipped(node, matrix):
            values["racing_line"] *= -1.0
        return Node(
            node.id,
            position_of(matrix, scale),
            heading=heading_of(matrix) if node.manual_heading else None,
            next=None if node.next == NO_ID else node.next,
            branch=Branch(**read_fields(node.branch, stored.BRANCH_FIELDS, scale))
            if forks
            else None,
            properties=read_custom(obj, node),
            **values,
        )

    def assemble(self, part: bpy.types.Collection, found: Iterable[Node], scale: float) -> Track:
        """Deleted nodes are bridged here, so a deletion needs no handler and undoes whole."""
        settings = TrackSettings.of(part)
        tolerance = read_fields(settings, ["cut_tolerance"], scale)["cut_tolerance"]
        track = Track(
            track_name(part),
            None if settings.start == NO_ID else settings.start,
            tuple(sorted(found, key=lambda node: node.id)),
            cut_tolerance=tolerance if settings.use_cut_tolerance else None,
            vehicle=Vehicle(**read_fields(settings.vehicle, stored.VEHICLE_FIELDS, scale)),
            **read_fields(settings, stored.TRACK_FIELDS, scale),
        )
        return bridge_gaps(track, lambda: _remembered_links(part))

    def compile(self, data: Track) -> TrackGeometry:
        return compile_track(data)

    def write(self, part: bpy.types.Collection, objects: ById, data: Track, scale: float) -> None:
        for node in data.nodes:
            self._write_node(objects[node.id], node, scale)
        settings = TrackSettings.of(part)
        first = data.nodes[0].id if data.nodes else NO_ID
        values = pick(data, stored.TRACK_FIELDS) | {
            "start": first if data.start is None else data.start,
            "use_cut_tolerance": data.cut_tolerance is not None,
        }
        if data.cut_tolerance is not None:
            values["cut_tolerance"] = data.cut_tolerance
        write_fields(settings, values, scale)
        write_fields(settings.vehicle, pick(rounded(data.vehicle), stored.VEHICLE_FIELDS), scale)
        _remember_links(part, {node.id: node.next for node in data.nodes})

    def _write_node(self, obj: bpy.types.Object, node: Node, scale: float) -> None:
        old = self.read_marker(obj, scale)
        if old == node:
            return
        node, marker = rounded(node), NodeSettings.of(obj)
        if old.properties != node.properties:
            write_custom(obj, marker, node.properties)
        journal.hold(marker, "mirrored_at")
        journal.put(marker, mirrored=is_mirrored(world_matrix(obj)))
        values = pick(node, stored.NODE_FIELDS) | {
            "next": NO_ID if node.next is None else node.next,
            "manual_heading": node.heading is not None,
        }
        write_fields(marker, values, scale)
        branch = pick(node.branch, stored.BRANCH_FIELDS) if node.branch else {"to": NO_ID}
        write_fields(marker.branch, branch, scale)

    def relink(
        self,
        part: bpy.types.Collection,
        objects: Sequence[bpy.types.Object],
        ids: Mapping[int, int],
    ) -> None:
        nodes = [NodeSettings.of(obj) for obj in objects]
        for node in nodes:
            journal.put(node, next=ids.get(node.next, NO_ID))
            journal.put(node.branch, to=ids.get(node.branch.to, NO_ID))
        links = {node.id: None if node.next == NO_ID else node.next for node in nodes}
        _remember_links(part, _remembered_links(part) | links)

    def begin_part(self, part: bpy.types.Collection, name: str) -> None:
        if len(name.encode()) > _LONGEST_NAME:
            TrackSettings.of(part).full_name = name

    def begin_marker(self, obj: bpy.types.Object) -> None:
        NodeSettings.of(obj).mirrored = False

    def settle(self, objects: Iterable[bpy.types.Object], *, only_new: bool = False) -> None:
        """A node with no record of its mirrors means what it says."""
        nodes = map(NodeSettings.of, objects)
        settle(node for node in nodes if not (only_new and node.is_property_set("mirrored")))

    def gathered(self, data: Track) -> Track:
        return FIXES["missing_start"].mend(data, (), iter(()))


def track_name(part: bpy.types.Collection) -> str:
    full_name = TrackSettings.of(part).full_name
    return full_name if full_name.startswith(part.name) else part.name


def _remembered_links(part: bpy.types.Collection) -> dict[int, int | None]:
    return dict(json.loads(TrackSettings.of(part).links or "[]"))


def _remember_links(part: bpy.types.Collection, links: dict[int, int | None]) -> None:
    text = json.dumps(list(links.items()), separators=(",", ":"))
    journal.put(TrackSettings.of(part), links=text)
