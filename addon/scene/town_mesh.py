"""A town's road mesh. It is too slow to follow each edit, so it records the roads that it shows."""

import zlib
from functools import partial
from operator import attrgetter

import bpy

from ...core.city.network import RoadNetwork
from ...core.city.paving import paving
from ...core.fields import fields_of
from ...core.level import Link, Roads, Waypoint
from . import live, live_terrain
from .fields import unit_scale
from .first_mesh import first_town_vertices
from .ground import heights_below
from .ownership import is_local
from .parts import ROADS
from .road_mesh import is_modelled, record_source, source_of, write_road_mesh

# The fields that leave no mark on the mesh.
_UNSEEN = {"name", "properties", "speed_limit", "spawn", "green", "yellow", "all_red"}
_WAYPOINT, _LINK = (
    attrgetter(*(x.name for x in fields_of(each) if x.name not in _UNSEEN))
    for each in (Waypoint, Link)
)


def build_town_mesh(
    scene: bpy.types.Scene, part: bpy.types.Collection, network: RoadNetwork
) -> bpy.types.Object:
    """Build the mesh or refresh it, with its piers on the ground. `network` is the part's."""
    scale = unit_scale(scene)
    live.forget()
    if has_bridge(network.roads):
        live_terrain.follow(scene)  # Or piers would stand on fill that is about to go.
    mesh = paving(network, ground=partial(heights_below, bpy.context, scale=scale))
    obj = write_road_mesh(part, ROADS, mesh, scale, partial(first_town_vertices, network))
    record_source(obj, _source(scene, part))
    return obj


def refresh_town_mesh(scene: bpy.types.Scene, part: bpy.types.Collection) -> None:
    """Rebuild the mesh, unless there is none, or it is deleted, linked or modelled on."""
    obj = _mesh_in_use(part)
    if obj and is_local(part) and not is_modelled(obj):
        live.forget()
        if (network := live.view_of(scene, part, ROADS).compiled).lanes:
            build_town_mesh(scene, part, network)


def is_town_outdated(scene: bpy.types.Scene, part: bpy.types.Collection) -> bool:
    """Whether the roads have changed since their mesh was built. False if there is no telling."""
    recorded = source_of(_mesh_in_use(part))
    return bool(recorded) and recorded != _source(scene, part)


def has_bridge(roads: Roads) -> bool:
    return any(link.span == "bridge" for link in roads.links)


def _mesh_in_use(part: bpy.types.Collection) -> bpy.types.Object | None:
    obj: bpy.types.Object | None = ROADS.settings(part).mesh
    return obj if obj and obj.users > 1 else None  # The part itself is one user.


def _source(scene: bpy.types.Scene, part: bpy.types.Collection) -> str:
    return f"{live.view_of(scene, part, ROADS).at_rest().derive(_digest)} {unit_scale(scene)}"


def _digest(view: live.RoadsView) -> str:
    roads = view.data
    items = list(map(_WAYPOINT, roads.waypoints)), list(map(_LINK, roads.links))
    return f"{zlib.crc32(repr((roads.side, roads.shape, items)).encode()):x}"
