"""Dropping a track onto the terrain, and what dropping roads shares with that."""

from functools import partial

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatProperty

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import USUAL_WIDTH, Track, Vec3
from ...core.limits import STEEPEST_GRADIENT
from ...core.track.drape import drape, off_ground
from ...core.track.flyovers import Flyover, carried, flyovers
from ...core.track.geometry import compile_track
from ...core.track.names import node_names
from ...core.track.regrading import regraded, steepness
from ...core.track.spacing import Z
from ..scene import journal
from ..scene.framing import usual_width
from ..scene.ground import ground_height
from ..scene.parts import ROADS, TRACK, members, parts
from ..scene.tags import role_of
from ..scene.terrain import unfitted
from .base import Edit, OnSelection, length

_SLACK = 1.02  # Of a gradient's limit.
_CARRIES = 3  # Easing moves the road under a flyover, which then has to be eased up to again.


class Drop(OnSelection[Data]):
    """Dropping markers onto the terrain, for tracks and roads alike."""

    bl_label = "Drop to Terrain"
    only_moves = True

    offset: float = length("Offset", "The height above the terrain", 0.0, least=-1000000.0)

    def prepared(self, edit: Edit[Data], ids: set[int]) -> Data:
        """The track or roads to drop. Markers that this adds are dropped too."""
        return edit.data

    def width(self, data: Data) -> float:
        """About how wide the road is, in metres."""
        return USUAL_WIDTH

    def footing(self, data: Data) -> list[list[Vec3]]:
        """For each marker, the points that must not be under the ground."""
        return [[item.position] for item in self.kind.items(data)]

    def roads(self, context: bpy.types.Context) -> set[bpy.types.Object]:
        """The meshes of Trackwright's own that it may land on."""
        return set()

    def finished(self, edit: Edit[Data], data: Data, landed: dict[int, Vec3]) -> Data:
        """What to write, given where markers meet the ground. Those that stay leave `landed`."""
        return self.kind.moved(data, landed)

    def ground(self, edit: Edit[Data], point: Vec3) -> float | None:
        """The height for the road at that point."""
        height = ground_height(edit.context, point, self._width, self._roads)
        return None if height is None else height + self.offset * edit.scale

    def edit(self, edit: Edit[Data]) -> str:
        ids, self._width = self.chosen(edit), self.width(edit.data)
        self._roads, noun = self.roads(edit.context), self.kind.noun
        with unfitted(edit.context):  # A fitted terrain is wherever the road already is.
            data = self.prepared(edit, ids)
            ids |= {item.id for item in self.kind.items(data)} - {item.id for item in edit.items}
            if not (landed := self._landings(edit, data, ids)):
                raise TrackwrightError(f"No visible surface lies above or below the {noun}s.")
            result = self.finished(edit, data, landed)
        edit.write(result)
        added = len(self.kind.items(result)) - len(self.kind.items(data))
        return f"Dropped {len(landed)} of {len(ids)} {noun}s{f', and added {added}' * bool(added)}"

    def _landings(self, edit: Edit[Data], data: Data, ids: set[int]) -> dict[int, Vec3]:
        landed: dict[int, Vec3] = {}
        for item, points in zip(self.kind.items(data), self.footing(data), strict=True):
            x, y, z = item.position
            found = [(self.ground(edit, each), each[2] - z) for each in points if item.id in ids]
            if heights := [height - rise for height, rise in found if height is not None]:
                landed[item.id] = x, y, max(heights)
        return landed


class TRACKWRIGHT_OT_drop_track(Drop[Track]):
    """Put the selected nodes, or the whole track, on the surface below"""

    bl_idname = "trackwright.drop_track"
    kind = TRACK

    clear_edges: bool = BoolProperty(
        name="Keep Edges Clear",
        description="On a side slope, rest on the higher edge, so that the ground covers no road",
    )

    follow_hills: bool = BoolProperty(
        name="Follow Hills",
        description="Add nodes where the road between them would leave the ground",
    )

    max_gradient: float = FloatProperty(
        name="Steepest Gradient",
        description="Ease the road to this rise over its length, by cutting into the hills and "
        "standing over the dips. At 0 it is as steep as the ground",
        default=0.0,
        min=0.0,
        max=100.0,
        soft_max=100.0 * STEEPEST_GRADIENT,
        precision=0,
        subtype="PERCENTAGE",
        options={"SKIP_SAVE"},
    )

    def roads(self, context: bpy.types.Context) -> set[bpy.types.Object]:
        towns = parts(context.scene.collection, ROADS)
        return {obj for town in towns for obj in members(town) if role_of(obj) == "road"}

    def finished(self, edit: Edit[Track], data: Track, landed: dict[int, Vec3]) -> Track:
        geometry, grounds = compile_track(data), {id_: at[2] for id_, at in landed.items()}
        found, spans = set(landed), off_ground(geometry)
        bridges = [each for each in flyovers(geometry) if each.ids <= self.chosen(edit)]
        aloft = {id_ for each in bridges for id_ in each.ids}
        for id_ in found & set(spans):
            del landed[id_]
        landed |= _ends(data, (found & set(spans)) - aloft, spans, grounds)
        track = carried(TRACK.moved(data, landed), bridges)
        if self.follow_hills:  # But not up a flyover's ramps, which would leave a step at the top.
            ground = partial(self.ground, edit)
            track = drape(track, found - aloft, ground, edit.new_ids, edges=self.clear_edges)
            track = carried(track, bridges)
        if self.max_gradient:
            fixed = ({node.id for node in data.nodes} - found) | set(spans)
            track = _eased(track, self.max_gradient / 100.0, fixed, bridges)
        else:
            track = TRACK.moved(track, _ends(track, found & aloft, spans, grounds))
        moved = (x for x in track.nodes if x.id in found & aloft)
        landed |= {x.id: x.position for x in moved if x != data.nodes[geometry.rows[x.id]]}
        return track

    def width(self, data: Track) -> float:
        return usual_width(data.nodes)

    def footing(self, data: Track) -> list[list[Vec3]]:
        if not self.clear_edges:
            return super().footing(data)
        geometry = compile_track(data)
        gates = np.stack([geometry.left, geometry.centres, geometry.right], axis=1)
        gates = gates[: len(data.nodes)]
        # Near a junction, a gate may not be at its node's height.
        moves = geometry.gates.measures[Z, : len(gates)] - [x.position[2] for x in data.nodes]
        gates[..., 2] -= moves[:, None]
        return [[(x, y, z) for x, y, z in gate] for gate in gates.tolist()]


def _ends(
    track: Track, ids: set[int], spans: dict[int, tuple[float, float]], grounds: dict[int, float]
) -> dict[int, Vec3]:
    """The new places of those nodes that `off_ground` lets go towards the ground."""
    places = {}
    for node in (each for each in track.nodes if each.id in ids):
        (x, y, z), (down, up) = node.position, spans[node.id]
        if move := min(max(grounds[node.id] - z, down), up):
            places[node.id] = x, y, z + move
    return places


def _eased(track: Track, limit: float, fixed: set[int], bridges: list[Flyover]) -> Track:
    """With a warning where the fixed nodes leave too little room for that."""
    for _ in range(_CARRIES if bridges else 0):
        track = carried(regraded(compile_track(track), limit, fixed).track, bridges)
    fixed = fixed.union(*(each.below for each in bridges))
    geometry = regraded(compile_track(track), limit, fixed)
    track, links, nodes = geometry.track, geometry.links, geometry.track.nodes
    steep = np.flatnonzero(steepness(geometry) > _SLACK * limit)
    ends = ({nodes[links.source[i]].id, nodes[links.target[i]].id} for i in steep)
    if ids := sorted({id_ for each in ends for id_ in each - fixed}):
        journal.warn(
            f"The road is still steeper than {limit:.0%} at {node_names(track, ids)}, to meet "
            "the bridges, tunnels, jumps and other nodes that stay"
        )
    return track
