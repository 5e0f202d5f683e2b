"""Changing how a track's nodes are linked."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.track import edits
from ...core.track.names import node_name
from ...core.track.proposals import branch_position, onward_position
from ...core.track.routes import trace
from ..bake.levers import move_levers
from ..scene import live
from ..scene.parts import TRACK, active_part
from .base import Edit, TrackAction, place


class TRACKWRIGHT_OT_extend_track(TrackAction):
    """Add a node beyond the selected end of the track, or beyond its last node"""

    bl_idname = "trackwright.extend_track"
    bl_label = "Extend"

    location: Sequence[float] = place("Where the new node goes. By default, straight ahead")

    def edit(self, edit: Edit[Track]) -> None:
        track = edit.data
        last = [track.nodes[i].id for i in trace(track).main[-1:]]
        end = next((each for each in edit.selected[-1:] + last if edits.is_end(track, each)), None)
        if end is None:
            raise TrackwrightError(f"{track.name} has no end to extend; insert a node instead.")
        new = next(edit.new_ids)
        position = self.position(edit.context, onward_position(track, end))
        edit.write(edits.extend(track, end, position, new), then_select=[new])


class TRACKWRIGHT_OT_insert_node(TrackAction):
    """Add a node between selected neighbours, or after the one selected node"""

    bl_idname = "trackwright.insert_node"
    bl_label = "Insert"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> None:
        ids = edit.selected
        if len(ids) == 1:
            ids = ids + edits.targets(edits.node_of(edit.data, ids[0]))[:1]
        links = {link: next(edit.new_ids) for link in edits.links_among(edit.data, ids)}
        edit.write(edits.insert(edit.data, links), then_select=links.values())


class TRACKWRIGHT_OT_close_loop(TrackAction):
    """Lead the track's last node back to the start"""

    bl_idname = "trackwright.close_loop"
    bl_label = "Close Loop"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        part = active_part(context, TRACK)
        closed = part and live.view_of(context.scene, part, TRACK).compiled.closed
        return "The track is already closed" if closed else super().obstacle(context)

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(edits.close_loop(edit.data))


class TRACKWRIGHT_OT_set_start(TrackAction):
    """Put the start line at the active node"""

    bl_idname = "trackwright.set_start"
    bl_label = "Set Start"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(replace(edit.data, start=edit.selected[-1]))


class TRACKWRIGHT_OT_fork_branch(TrackAction):
    """Start a branch at the active node. Go on with the Track tool, and click a node to merge"""

    bl_idname = "trackwright.fork_branch"
    bl_label = "Fork"
    needs_selected = 1

    location: Sequence[float] = place(
        "Where the branch's first node goes. By default, ahead and to one side"
    )

    def edit(self, edit: Edit[Track]) -> None:
        source, new = edit.selected[-1], next(edit.new_ids)
        position = self.position(edit.context, branch_position(edit.data, source))
        edit.write(edits.fork(edit.data, source, position, new), then_select=[new])


class TRACKWRIGHT_OT_join_nodes(TrackAction):
    """Link two selected nodes: merge a loose end, or fork from the first to the active one"""

    bl_idname = "trackwright.join_nodes"
    bl_label = "Join"
    needs_selected = 2

    def edit(self, edit: Edit[Track]) -> None:
        if len(edit.selected) > 2:
            raise TrackwrightError(f"{len(edit.selected)} nodes are selected; select just two.")
        edit.write(edits.connect(edit.data, *edit.selected))


class TRACKWRIGHT_OT_split_nodes(TrackAction):
    """Remove the links between the selected nodes"""

    bl_idname = "trackwright.split_nodes"
    bl_label = "Split"
    needs_selected = 2

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(edits.disconnect(edit.data, edits.links_among(edit.data, edit.selected)))


class TRACKWRIGHT_OT_remove_branch(TrackAction):
    """Remove the active node's branch, with the branch's own nodes"""

    bl_idname = "trackwright.remove_branch"
    bl_label = "Remove Branch"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> None:
        source = edit.selected[-1]
        if (node := edits.node_of(edit.data, source)).branch is None:
            raise TrackwrightError(f"The selected {node_name(node)} has no branch; select a fork.")
        edit.write(edits.remove_branch(edit.data, source))


class TRACKWRIGHT_OT_dissolve_nodes(TrackAction):
    """Remove the selected nodes, and link their neighbours"""

    bl_idname = "trackwright.dissolve_nodes"
    bl_label = "Dissolve"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(edits.dissolve(edit.data, edit.selected))


class TRACKWRIGHT_OT_reverse_track(TrackAction):
    """Drive the track the other way"""

    bl_idname = "trackwright.reverse_track"
    bl_label = "Reverse"

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(edits.reverse(edit.data, edit.new_ids))
        ids = [node.id for node in edit.items]
        move_levers(edit.part, {ids[path[0]]: ids[path[-1]] for path in trace(edit.data).branches})
