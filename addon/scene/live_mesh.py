"""Keeping a track's road mesh in step with the track.

Whatever may have changed a track ends in `follow`, which compares the road with the one that the
mesh records. So it needs no account of edits, and an undo is just another change.
"""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import bpy
import numpy as np
from bpy.app import handlers

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.limits import FARTHEST
from ...core.mesh import Mesh
from ...core.roadside.assembly import has_roadside, track_mesh
from ...core.track.geometry import TrackGeometry
from ...core.track.ribbon import track_surfaces
from ...core.track.section import BRIDGE, stretches
from . import drags, journal, live, live_terrain
from .fields import unit_scale
from .first_mesh import first_vertices
from .ground import heights_below
from .live_markers import follow_roads
from .migrations import DATA_VERSION
from .ownership import is_local
from .parts import ROADS, TRACK, parts
from .properties import TrackSettings
from .road_mesh import (
    claim_road_mesh,
    is_modelled,
    is_plain,
    overwrite,
    record_source,
    source_of,
    write_road_mesh,
)
from .town_mesh import has_bridge, is_town_outdated, refresh_town_mesh

# These end the source of a mesh that is left unfinished until a drag is over.
_BARE, _FOOTLESS = "|bare", "|footless"
_MOST_DRESSED = 15_000  # Faces. A larger mesh is dragged bare.


@dataclass
class _State:
    busy: bool = False
    """Writing a mesh can make Blender update, and call the handler again."""
    drag: int = 0
    plain: dict[int, bool] = field(default_factory=dict)
    """By `session_uid`, for that drag, in which nobody can paint: whether a mesh `is_plain`."""


_state = _State()


def build_track_mesh(
    part: bpy.types.Collection, geometry: TrackGeometry, scale: float
) -> bpy.types.Object:
    """Build the mesh or refresh it, and record which road it shows."""
    road = standing_mesh(geometry, scale)
    obj = write_road_mesh(part, TRACK, road, scale, partial(first_vertices, geometry))
    record_source(obj, f"{_digest(geometry)} {scale}")
    journal.put(TrackSettings.of(part), had_mesh=True)
    return obj


def is_outdated(scene: bpy.types.Scene, part: bpy.types.Collection) -> bool:
    """Whether the track has changed since its mesh was built. False if there is no telling."""
    settings = TrackSettings.of(part)
    recorded = source_of(settings.mesh).partition("|")[0]
    if not recorded:
        return False
    view = live.view_of(scene, part, TRACK)
    states = (view, view.at_rest()) if settings.live_mesh else (view,)
    return all(recorded != _source(scene, each) for each in states)


def stand_piers(scene: bpy.types.Scene) -> None:
    """Set bridges on the ground as it is now, and bring the town's mesh up to date.

    A mesh that is modelled on is left, and so is a track's that is outdated.
    """
    for part in parts(scene.collection, ROADS):
        if is_town_outdated(scene, part) or has_bridge(live.view_of(scene, part, ROADS).data):
            refresh_town_mesh(scene, part)
    for part in filter(is_local, parts(scene.collection, TRACK)):
        obj, view = TrackSettings.of(part).mesh, live.view_of(scene, part, TRACK)
        if obj is None or BRIDGE not in stretches(view.compiled, "span"):
            continue
        in_use = obj.users > 1 and is_local(obj)  # The track itself is one user.
        if in_use and source_of(obj) == _source(scene, view) and not is_modelled(obj):
            build_track_mesh(part, view.compiled, unit_scale(scene))


def catch_up(context: bpy.types.Context) -> None:
    """For the end of an operator, so that its undo step holds the mesh that goes with it."""
    drags.forget()
    journal.on_failure(live.forget)
    follow(context.scene)


def follow(scene: bpy.types.Scene) -> None:
    """Bring game markers and live meshes up to date. A mesh that cannot be written is left."""
    if _state.busy:
        return
    _state.busy = True
    try:
        follow_roads(scene)
        for part in parts(scene.collection, TRACK):
            if _is_live(part):
                with suppress(TrackwrightError):
                    _follow(scene, part)
    finally:
        _state.busy = False


def _is_live(part: bpy.types.Collection) -> bool:
    """A smooth track's switch comes on unless it has been set, and goes off with a deleted mesh."""
    settings = TrackSettings.of(part)
    if not is_local(part) or settings.version != DATA_VERSION:
        return False
    if settings.shape == "smooth" and not settings.is_property_set("live_mesh"):
        journal.put(settings, live_mesh=True)
    in_use = settings.mesh and settings.mesh.users > 1  # The track itself is one user.
    if settings.had_mesh and not in_use and not claim_road_mesh(part, TRACK):
        journal.put(settings, had_mesh=False, live_mesh=False)
    return settings.live_mesh


def _follow(scene: bpy.types.Scene, part: bpy.types.Collection) -> None:
    view, obj = live.view_of(scene, part, TRACK), TrackSettings.of(part).mesh
    geometry, source, scale = view.compiled, _source(scene, view), unit_scale(scene)
    if source_of(obj) in (source, source + (draft := _draft(obj, geometry))):
        return
    if not np.abs(geometry.sectors.corners).max(initial=0) <= FARTHEST:
        return
    if obj is None:
        if len(geometry.sectors):
            with journal.transaction():
                build_track_mesh(part, geometry, scale)
    elif obj.mode != "OBJECT":
        return
    elif _is_plain(obj):
        make = {_BARE: track_surfaces, _FOOTLESS: track_mesh}.get(draft)
        overwrite(obj, make(geometry) if make else standing_mesh(geometry, scale), scale)
        record_source(obj, source + draft)
    # Carrying paint is slow, and each time may shift it a little. With no road it would be lost.
    elif not drags.current() and len(geometry.sectors) and not is_modelled(obj):
        with journal.transaction():
            build_track_mesh(part, geometry, scale)


def _draft(obj: bpy.types.Object | None, geometry: TrackGeometry) -> str:
    """What a drag does without: all that is beside a long road, or else the ground under piers."""
    if not drags.current() or obj is None or not isinstance(obj.data, bpy.types.Mesh):
        return ""
    large = len(obj.data.polygons) > _MOST_DRESSED or source_of(obj).endswith(_BARE)
    if large and drags.is_held() and has_roadside(geometry):
        return _BARE
    return _FOOTLESS if BRIDGE in stretches(geometry, "span") else ""


def standing_mesh(geometry: TrackGeometry, scale: float) -> Mesh:
    """The whole mesh, with its piers on the scene's ground."""

    def ground(points: Floats) -> Floats:
        live_terrain.follow(bpy.context.scene)  # Or piers would stand on fill that is about to go.
        return heights_below(bpy.context, points, scale)

    return track_mesh(geometry, ground)


def _is_plain(obj: bpy.types.Object) -> bool:
    if not drags.current() or drags.current() != _state.drag:
        _state.drag, _state.plain = drags.current(), {}
    if obj.session_uid not in _state.plain:
        _state.plain[obj.session_uid] = is_plain(obj)
    return _state.plain[obj.session_uid]


def _source(scene: bpy.types.Scene, view: live.TrackView) -> str:
    return f"{view.derive(_digest_of)} {unit_scale(scene)}"


def _digest_of(view: live.TrackView) -> str:
    return _digest(view.compiled)


def _digest(geometry: TrackGeometry) -> str:
    with np.errstate(over="ignore"):
        corners = geometry.sectors.corners.astype(np.float32)
    track, car = geometry.track, geometry.track.vehicle
    grid = (car.length, car.width) if track.look.grid_marks else ()
    digest = zlib.crc32(repr((track.look, track.shape, grid)).encode())
    along = (stretches(geometry, name) for name in ("surface", "span", "barrier"))
    digest = zlib.crc32(corners.tobytes(), digest)
    for each in (geometry.sectors.routes, *along):
        digest = zlib.crc32(each.tobytes(), digest)
    return f"{digest:x}"


@handlers.persistent
def _after_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """Amid an operator the track may be half written, so this waits until that has succeeded."""
    if depsgraph.id_type_updated("MESH") and not drags.is_held():
        _state.plain.clear()
    journal.on_success(follow, scene)
    journal.on_success(live_terrain.follow, scene)


@handlers.persistent
def _follow_shown(*_arguments: object) -> None:
    shown = {window.scene for window in bpy.context.window_manager.windows}
    for scene in shown | {bpy.context.scene}:
        follow(scene)
    live_terrain.follow(bpy.context.scene)


_LISTENERS = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.undo_post, _follow_shown),
    (handlers.redo_post, _follow_shown),
    (handlers.load_post, _follow_shown),
    (drags.AFTERWARDS, _follow_shown),
)


def register() -> None:
    """These come after the handlers of `live`, which note what has changed."""
    for listeners, handler in _LISTENERS:
        listeners.append(handler)


def unregister() -> None:
    for listeners, handler in _LISTENERS:
        listeners.remove(handler)
