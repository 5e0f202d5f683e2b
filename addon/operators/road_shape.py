"""Laying roads on the terrain, and building their mesh."""

import math
from collections import Counter

import bpy
import numpy as np
from bpy.props import BoolProperty

from ...core.arrays import rightward, unit
from ...core.city import edits
from ...core.city.flyovers import bridged, flyovers
from ...core.city.graph import half_width
from ...core.city.link_lines import Places
from ...core.city.network import compile_roads
from ...core.errors import TrackwrightError
from ...core.level import Roads, Vec3
from ..scene import journal
from ..scene.ground import ground_height
from ..scene.parts import ROADS, TRACK, active_part, members, parts
from ..scene.properties import TrackSettings
from ..scene.tags import role_of
from ..scene.town_mesh import build_town_mesh, refresh_town_mesh
from ..wording import listed
from .base import Edit, Outcome, RoadsAction
from .dropping import Drop

_STRIDE = 12.0  # Metres between the waypoints that follow a hill.
_MOST_STEPS = 200_000
_UNEVEN = 0.05  # Metres: as much as the road mesh stands above its waypoints.


class TRACKWRIGHT_OT_drop_roads(Drop[Roads]):
    """Put the selected waypoints, or all of them, on the surface below"""

    bl_idname = "trackwright.drop_roads"
    kind = ROADS

    follow_hills: bool = BoolProperty(
        name="Follow Hills",
        description="Add waypoints where the ground is uneven, and keep the edges clear of it",
    )

    keep_bridges: bool = BoolProperty(
        name="Keep Bridges and Tunnels",
        description="In a flat town, they and their ramps keep their height above the ground. "
        "In a town that is on hills already, they stay where they are",
        options={"SKIP_SAVE"},
    )
    mesh: bool = BoolProperty(
        name="Update Road Mesh",
        description="Rebuild the town's mesh, if it has one",
        options={"SKIP_SAVE"},
    )

    def edit(self, edit: Edit[Roads]) -> str:
        message, scene = super().edit(edit), edit.context.scene
        if self.mesh:
            refresh_town_mesh(scene, edit.part)
        tracks = parts(scene.collection, TRACK)
        if names := [x.name for x in tracks if TrackSettings.of(x).traffic != "ignore"]:
            journal.warn(f"The roads moved without {listed(names)}; use Drop to Terrain on it too")
        return message

    def finished(self, edit: Edit[Roads], data: Roads, landed: dict[int, Vec3]) -> Roads:
        if self.keep_bridges and (level := _flat_level(edit.data)) is not None:
            at = edits.positions(data)
            landed |= {id_: (x, y, z + at[id_][2] - level) for id_, (x, y, z) in landed.items()}
        elif self.keep_bridges:
            for link in (each for each in data.links if each.span != "ground"):
                landed.pop(link.source, None)
                landed.pop(link.target, None)
        return super().finished(edit, data, landed)

    def prepared(self, edit: Edit[Roads], ids: set[int]) -> Roads:
        at, places, cuts = edits.positions(edit.data), Places(edit.data), {}
        links = [x for x in edit.data.links if self.follow_hills and {x.source, x.target} <= ids]
        steps = [round(math.dist(at[x.source][:2], at[x.target][:2]) / _STRIDE) for x in links]
        if sum(steps) > _MOST_STEPS:
            raise TrackwrightError(
                f"Follow Hills takes {_MOST_STEPS * _STRIDE / 1000.0:,.0f} km of road at a time; "
                "select fewer waypoints."
            )
        for link, count in zip(links, steps, strict=True):
            shares = np.linspace(0, 1, count + 1).tolist()
            found = (ground_height(edit.context, places.at(link, s)) for s in shares)
            heights = [each for each in found if each is not None]
            if len(heights) == len(shares) and _is_uneven(heights):
                cuts[link] = [(share, next(edit.new_ids)) for share in shares[1:-1]]
        return edits.split(edit.data, cuts, on_curve=True)

    def footing(self, data: Roads) -> list[list[Vec3]]:
        at = edits.positions(data)
        points = {id_: [position] for id_, position in at.items()}
        for link in data.links if self.follow_hills else ():
            across = rightward(unit(np.subtract(at[link.target], at[link.source])))
            dx, dy = (across * half_width(link)).tolist()
            for id_ in (link.source, link.target):
                x, y, z = at[id_]
                points[id_] += [(x + dx, y + dy, z), (x - dx, y - dy, z)]
        return list(points.values())


def _flat_level(roads: Roads) -> float | None:
    """The height of a flat town: the one that most waypoints share, bridges and tunnels aside."""
    aloft = {id_ for x in roads.links if x.span != "ground" for id_ in (x.source, x.target)}
    heights = [each.position[2] for each in roads.waypoints if each.id not in aloft]
    commonest = Counter(heights).most_common(1)
    return next((z for z, count in commonest if aloft and 2 * count > len(heights)), None)


def _is_uneven(heights: list[float]) -> bool:
    straight = np.linspace(heights[0], heights[-1], len(heights))
    return float(np.abs(straight - heights).max()) > _UNEVEN


class TRACKWRIGHT_OT_build_road_mesh(RoadsAction):
    """Build or refresh a UV-mapped mesh of the roads and junctions, with their markings"""

    bl_idname = "trackwright.build_road_mesh"
    bl_label = "Build Road Mesh"

    bridge_flyovers: bool = BoolProperty(
        name="Bridge Flyovers",
        description="Make each road that passes over another a bridge, so that it stands on piers",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        """A town that has a mesh already keeps its look until the artist asks."""
        part = active_part(context, ROADS)
        if part and not self.properties.is_property_set("bridge_flyovers"):
            self.bridge_flyovers = not any(role_of(each) == "road" for each in members(part))
        return self.execute(context)

    def edit(self, edit: Edit[Roads]) -> str:
        network = compile_roads(edit.data)
        if not network.lanes:
            raise TrackwrightError(f"{edit.part.name} has no road yet; connect two waypoints.")
        note = ""
        if aloft := flyovers(network):
            note = ". A road passes over another with no piers; tick Bridge Flyovers for them"
            if self.bridge_flyovers:
                roads = bridged(edit.data, aloft)
                edit.write(roads)
                network, note = compile_roads(roads), ", with a bridge at each flyover"
        obj = build_town_mesh(edit.context.scene, edit.part, network)
        return f"Built {obj.name}{note}"
