"""The scene's tracks and towns, each with its own mesh up to date."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np

from ...core.city.network import RoadNetwork, compile_roads
from ...core.city.paving import paving
from ...core.formats.games.road_parts import town_part, track_part
from ...core.formats.model import Part
from ...core.level import Surface
from ...core.materials import TOWN_MATERIALS, TRACK_MATERIALS, Material
from ...core.mesh import Mesh
from ...core.terrain.works import Works
from ...core.track.geometry import TrackGeometry, compile_track
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.ground import heights_below
from ..scene.kind import AnyKind
from ..scene.live_mesh import is_outdated, standing_mesh
from ..scene.ownership import is_local
from ..scene.paint import FINISH, finishes_of
from ..scene.parts import ROADS, TRACK, parts, visible_collections
from ..scene.reader import read_part
from ..scene.road_mesh import claim_road_mesh, is_modelled, write_road_mesh
from ..scene.stamps import column
from ..scene.transforms import transformed, world_matrix
from .things import rendered
from .ways import Ways, town_ways, track_ways


@dataclass(eq=False, kw_only=True)
class Road:
    """A track or a town."""

    name: str
    ways: Ways
    works: Works
    finishes: tuple[Material, ...]
    ground: Surface
    """What a terrain is, if this is the first road."""
    beside: Surface
    """What its own shoulders are."""
    generated: Callable[[], Part]
    obj: bpy.types.Object | None = None
    """Its own mesh, if that shows."""
    doubtful: bool = False
    """Whether that cannot be rebuilt, and may be of an earlier road."""
    gave_way: bool = False
    """Whether its mesh is kept out of renders, as Fit to Surface leaves it."""


def current_roads(
    context: bpy.types.Context, root: bpy.types.Collection, first: bpy.types.Collection | None
) -> Iterator[Road]:
    """Inside a rehearsal, since it rebuilds stale meshes. Of hidden tracks, only `first` counts."""
    scene, layer = context.scene, context.view_layer
    scale, renders, visible = unit_scale(scene), rendered(layer), visible_collections(layer)

    def find_mesh(
        road: Road, part: bpy.types.Collection, kind: AnyKind, build: Callable[[], Mesh]
    ) -> None:
        obj = claim_road_mesh(part, kind) if is_local(part) else kind.settings(part).mesh
        if obj and obj in renders and _is_shown(layer, obj):
            road.obj, road.doubtful = obj, not is_local(part) or is_modelled(obj)
            if not road.doubtful:
                _bring_up_to_date(part, kind, obj, build(), scale)
        else:
            road.gave_way = obj is not None and obj.hide_render

    for part in parts(root, TRACK):
        track = compile_track(read_part(part, TRACK, scale))
        if len(track.sectors):
            road = _track_road(part.name, track)
            find_mesh(road, part, TRACK, partial(standing_mesh, track, scale))
            road.doubtful = road.doubtful and is_outdated(scene, part)
            if len(road.ways.quads) and (road.obj or part == first or part in visible):
                yield road
    ground = partial(heights_below, context, scale=scale)
    for part in parts(root, ROADS):
        town = compile_roads(read_part(part, ROADS, scale))
        if town.lanes:
            road = _town_road(part.name, town)
            find_mesh(road, part, ROADS, partial(paving, town, ground=ground))
            if len(road.ways.quads):
                yield road


def _track_road(name: str, track: TrackGeometry) -> Road:
    return Road(
        name=name,
        ways=track_ways(track),
        works=TRACK.works(track),
        finishes=TRACK_MATERIALS,
        ground=track.track.off_road,
        beside=track.track.off_road,
        generated=partial(track_part, track),
    )


def _town_road(name: str, town: RoadNetwork) -> Road:
    return Road(
        name=name,
        ways=town_ways(town),
        works=ROADS.works(town),
        finishes=TOWN_MATERIALS,
        ground="grass",
        beside="asphalt",
        generated=partial(town_part, town),
    )


def _is_shown(layer: bpy.types.ViewLayer, obj: bpy.types.Object) -> bool:
    """Even if it is outside a viewport's local view."""
    if obj.hide_viewport or obj.hide_get(view_layer=layer):
        return False
    return not visible_collections(layer).isdisjoint(obj.users_collection)


def _bring_up_to_date(
    part: bpy.types.Collection, kind: AnyKind, obj: bpy.types.Object, road: Mesh, scale: float
) -> None:
    mesh = obj.data
    if not isinstance(mesh, bpy.types.Mesh):
        return
    points = transformed(column(mesh.vertices, "co", 3, np.float32), world_matrix(obj)) * scale
    alike = FINISH in mesh.attributes and np.array_equal(finishes_of(mesh), road.slots)
    rounding = 1e-6 * np.abs(road.vertices).max(initial=1.0)
    if not (
        alike
        and points.shape == road.vertices.shape
        and np.allclose(points, road.vertices, 0.0, rounding)
    ):
        journal.put(obj, data=mesh.copy())
        with journal.unwarned():
            write_road_mesh(part, kind, road, scale)
