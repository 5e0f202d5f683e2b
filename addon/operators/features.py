"""Making a jump or a pit lane in one click."""

from dataclasses import replace

from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.track import edits
from ...core.track.names import node_label
from ...core.track.ramps import with_jump
from ...core.track.routes import branch_through, trace
from ..scene.selection import pit_speed
from ..wording import speed
from .base import Edit, TrackAction

_PIT_STOPS = 0.1  # The share of cars that take a pit lane on each lap.


class TRACKWRIGHT_OT_add_jump(TrackAction):
    """Build a ramp and a gap between the active node and the next. A short stretch is all gap"""

    bl_idname = "trackwright.add_jump"
    bl_label = "Jump"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> None:
        track, lip = with_jump(edit.data, edit.selected[-1], edit.new_ids)
        edit.write(track, then_select=[lip])


class TRACKWRIGHT_OT_make_pit_lane(TrackAction):
    """Give the active node's whole branch a speed limit, and send one car in ten down it"""

    bl_idname = "trackwright.make_pit_lane"
    bl_label = "Make Pit Lane"
    needs_selected = 1

    def edit(self, edit: Edit[Track]) -> str:
        track, topology = edit.data, trace(edit.data)
        row = topology.index[edit.selected[-1]]
        fork, *lane = (track.nodes[each] for each in branch_through(topology, row) or [row])
        if not (lane and fork.branch):
            raise TrackwrightError(
                f"Node {node_label(fork)} is not on a branch; select one that is."
            )
        limit, name = pit_speed(track.vehicle.top_speed), fork.branch.name or "Pit Lane"
        branch = replace(fork.branch, name=name, mode="chance", probability=_PIT_STOPS)
        limited = (replace(node, speed_limit=limit) for node in lane)
        edit.write(edits.with_nodes(track, replace(fork, branch=branch), *limited))
        return f"{name} has a limit of {speed(limit)}, and {_PIT_STOPS:.0%} of cars take it"
