"""How a scene holds a track."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import bpy

from ...core.level import Branch, Look, Marker, Node, Track, Vec3, Vehicle
from ...core.mending.changes import Change
from ...core.mending.whole import fix_track
from ...core.precision import stored as rounded
from ...core.terrain.works import Works, track_works
from ...core.track.edits import bridge_gaps
from ...core.track.fixes import FIXES
from ...core.track.geometry import TrackGeometry, compile_track, recompile, wiring_of
from . import journal
from .custom import read_custom, write_custom
from .declared import read_declared, write_declared
from .fields import NO_ID, write_fields
from .kind import ById, Kind
from .mirroring import as_it_stands, settle
from .properties import NodeSettings, TrackSettings
from .sizing import fit_size, hold_size
from .transforms import heading_of, is_mirrored, position_of, world_matrix

_LONGEST_NAME = 63  # Bytes, in Blender 4.


class TrackKind(Kind[Track, TrackGeometry]):
    name, noun = "track", "node"
    display = "SPHERE"
    colour = "COLOR_02"
    part_settings = TrackSettings
    marker_settings = NodeSettings
    fixes = FIXES
    has_game_markers = True

    def items(self, data: Track) -> Sequence[Node]:
        return data.nodes

    def moved(self, data: Track, positions: Mapping[int, Vec3]) -> Track:
        nodes = (replace(x, position=positions.get(x.id, x.position)) for x in data.nodes)
        return replace(data, nodes=tuple(sorted(nodes, key=lambda node: node.id)))

    def read_marker(self, obj: bpy.types.Object, scale: float) -> Node:
        node, matrix = NodeSettings.of(obj), world_matrix(obj)
        to = node.branch.to
        return Node(
            node.id,
            position_of(matrix, scale),
            heading=heading_of(matrix) if node.manual_heading else None,
            next=None if node.next == NO_ID else node.next,
            branch=None if to == NO_ID else Branch(to, **read_declared(node.branch, scale)),
            properties=read_custom(obj, node),
            **as_it_stands(read_declared(node, scale), node, matrix),
        )

    def assemble(self, part: bpy.types.Collection, found: Iterable[Node], scale: float) -> Track:
        """Deleted nodes are bridged here, so a deletion needs no handler and undoes whole."""
        settings = TrackSettings.of(part)
        track = Track(
            track_name(part),
            None if settings.start == NO_ID else settings.start,
            tuple(sorted(found, key=attrgetter("id"))),
            vehicle=Vehicle(**read_declared(settings.vehicle, scale)),
            look=Look(**read_declared(settings.look, scale)),
            **read_declared(settings, scale),
        )
        return bridge_gaps(track, lambda: remembered_links(part))

    def amend(self, data: Track, old: Node, new: Node, /) -> Track | None:
        nodes, row = data.nodes, bisect_left(data.nodes, old.id, key=attrgetter("id"))
        alone = [each for each in nodes[row : row + 2] if each.id == old.id] == [old]
        if not alone or wiring_of(old) != wiring_of(new):
            return None
        amended = list(nodes)
        amended[row] = new
        return replace(data, nodes=tuple(amended))

    def compile(self, data: Track) -> TrackGeometry:
        return compile_track(data)

    def mend(
        self, data: Track, new_ids: Iterator[int] | None, spared: Collection[int]
    ) -> tuple[Track, tuple[Change, ...]]:
        return fix_track(data, new_ids, spared)

    def works(self, compiled: TrackGeometry) -> Works:
        return track_works(compiled)

    def recompile(self, before: TrackGeometry, data: Track, /) -> TrackGeometry:
        """Markers that follow the road are the second change in each step of a drag."""
        if data.markers and _but_for_poses(data) == _but_for_poses(before.track):
            return replace(before, track=data)
        return recompile(before, data)

    def write(self, part: bpy.types.Collection, objects: ById, data: Track, scale: float) -> None:
        for node in data.nodes:
            self._write_node(objects[node.id], node, scale)
        settings = TrackSettings.of(part)
        first = data.nodes[0].id if data.nodes else NO_ID
        write_fields(settings, {"start": first if data.start is None else data.start}, scale)
        write_declared(settings, data, scale)
        write_declared(settings.vehicle, rounded(data.vehicle), scale)
        write_declared(settings.look, rounded(data.look), scale)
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
        if old.width != node.width:
            hold_size(marker)
        write_declared(marker, node, scale)
        following = NO_ID if node.next is None else node.next
        write_fields(marker, {"next": following, "manual_heading": node.heading is not None}, scale)
        write_fields(marker.branch, {"to": node.branch.to if node.branch else NO_ID}, scale)
        if node.branch:
            write_declared(marker.branch, node.branch, scale)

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
        _remember_links(part, remembered_links(part) | links)

    def game_markers(self, data: Track) -> Sequence[Marker]:
        return data.markers

    def with_game_markers(self, data: Track, markers: tuple[Marker, ...]) -> Track:
        return replace(data, markers=markers) if markers or data.markers else data

    def begin_part(self, part: bpy.types.Collection, name: str) -> None:
        if len(name.encode()) > _LONGEST_NAME:
            TrackSettings.of(part).full_name = name

    def begin_marker(self, obj: bpy.types.Object) -> None:
        NodeSettings.of(obj).mirrored = False
        fit_size(NodeSettings.of(obj))

    def settle(self, objects: Iterable[bpy.types.Object], *, only_new: bool = False) -> None:
        """A node with no record of its mirrors means what it says."""
        nodes = map(NodeSettings.of, objects)
        settle(node for node in nodes if not (only_new and node.is_property_set("mirrored")))

    def gathered(self, data: Track) -> Track:
        return FIXES["missing_start"].mend(data, (), iter(()))


def _but_for_poses(track: Track) -> object:
    return replace(track, markers=()), [(x.id, x.kind, x.size, x.properties) for x in track.markers]


def track_name(part: bpy.types.Collection) -> str:
    full_name = TrackSettings.of(part).full_name
    return full_name if full_name.startswith(part.name) else part.name


def remembered_links(part: bpy.types.Collection) -> dict[int, int | None]:
    return dict(json.loads(TrackSettings.of(part).links or "[]"))


def _remember_links(part: bpy.types.Collection, links: dict[int, int | None]) -> None:
    text = json.dumps(list(links.items()), separators=(",", ":"))
    journal.put(TrackSettings.of(part), links=text)
