"""What the chase camera and the trackside cameras share."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Bools, Floats
from ...core.scale import scale_of
from ...core.track.geometry import TrackGeometry
from ...core.track.section import TUNNEL, section_of, stretches
from ...core.track.stance import Stances
from ..scene import journal, live
from ..scene.animation import Animated, action_of, curves_of, find_curve, hold_action
from ..scene.fields import unit_scale
from ..scene.parts import TRACK, parts
from ..scene.tags import role_of, set_role
from .keys import Keys, carry_own_curves
from .sampling import axes_of
from .stored import BAKE_KINDS, Bake, Timeline, last_bake

CAMERA_ROLES = {"camera", "trackside"}
"""The first is the chase camera's."""

_LENS = 28.0
_NEAR, _FAR = 0.5, 5000.0  # Metres.
_ARCH = 0.7  # Of a tunnel's headroom: what is clear all the way across the road.


class Course(NamedTuple):
    """A car as its keys play, in metres."""

    positions: Floats
    axes: Floats
    """(frames, 3, 3), whose columns are ahead, left and up."""
    holds: Bools


def frames_of(bake: Bake) -> range:
    return range(bake.first_frame, bake.last_frame + 1)


def played(scene: bpy.types.Scene, bake: Bake, car: bpy.types.Object) -> Course:
    frames, columns = frames_of(bake), []
    holds = np.zeros(len(frames), np.bool_)
    for path in ("location", "rotation_euler"):
        for axis in range(3):
            curve, still = find_curve(car, path, axis), getattr(car, path)[axis]
            columns.append(list(map(curve.evaluate, frames)) if curve else [still] * len(frames))
            for key in list(curve.keyframe_points)[:-1] if curve and path == "location" else ():
                if key.interpolation == "CONSTANT" and round(key.co.x) in frames:
                    holds[round(key.co.x) - frames.start] = True
    table = np.array(columns).T
    return Course(table[:, :3] * unit_scale(scene), axes_of(table[:, 3:]), holds)


def geometry_of(scene: bpy.types.Scene, bake: Bake) -> TrackGeometry | None:
    """Of the track that it was baked on, unless that is gone or leads nowhere."""
    if bake.track is None or bake.track not in parts(scene.collection, TRACK):
        return None
    geometry = live.view_of(scene, bake.track, TRACK).compiled
    return geometry if geometry.sectors.routed.any() else None


def bores(geometry: TrackGeometry | None, path: Floats) -> Floats:
    """The room over each point of a car's path: infinite, but for a tunnel."""
    if geometry is None or not len(sectors := Stances(geometry, meshed=True).sectors(path)):
        return np.full(len(path), np.inf)
    inside = stretches(geometry, "span")[sectors] == TUNNEL
    return np.where(inside, _ARCH * section_of(geometry).headroom, np.inf)


def nearest_seen(length: float) -> float:
    """The metres at which the view of a car of that length is clipped."""
    return _NEAR * scale_of(length).metres


def aim(sights: Floats) -> Floats:
    """(frames, 3): Euler angles that look along each line, with a level horizon."""
    x, y, z = sights.T
    turns = np.unwrap(np.arctan2(-x, y))
    return np.column_stack([np.arctan2(np.hypot(x, y), -z), np.zeros_like(x), turns])


def new_camera(bake: Bake, name: str, role: str, scale: float) -> bpy.types.Object:
    lens = bpy.data.cameras.new(name)
    lens.lens, lens.clip_start, lens.clip_end = _LENS, _NEAR / scale, _FAR / scale
    lens.display_size *= scale_of(bake.car_length).metres
    camera = bpy.data.objects.new(lens.name, lens)
    set_role(camera, role)
    bake.made.add().data = lens
    bake.made.add().data = camera
    return camera


def make_ready(bake: Bake, camera: bpy.types.Object, scale: float) -> None:
    """It may have been taken out of the scene, or be from a bake of larger cars."""
    if not camera.users_collection:
        journal.link(bake.collection.objects, camera)
    lens, near = camera.data, nearest_seen(bake.car_length)
    if near < _NEAR and isinstance(lens, bpy.types.Camera) and lens.clip_start > near / scale:
        journal.put(lens, clip_start=near / scale)
    journal.put(camera, rotation_mode="XYZ")


class Rekeying:
    """A `with` block that writes a camera's keys afresh. The artist's on other paths stay."""

    def __init__(self, bake: Bake, owner: Animated) -> None:
        self._owner, self._former = owner, list(curves_of(owner))
        if former := action_of(owner):
            release(bake, [former])
        bake.made.add().data = action = bpy.data.actions.new(owner.name)
        hold_action(owner)
        self._keys = Keys(owner, action, bake.first_frame)

    def __enter__(self) -> Keys:
        return self._keys

    def __exit__(self, error: object, *_details: object) -> None:
        if error is None:
            carry_own_curves(self._former, self._owner)


def release(bake: Bake, data: Iterable[bpy.types.ID]) -> None:
    """Of those that the bake made, remove each in turn unless something has come to use it."""
    for each in data:
        for index, entry in enumerate(bake.made):
            if entry.data == each:
                bake.made.remove(index)
                journal.on_success(_remove_if_unused, each)
                break


def _remove_if_unused(data: bpy.types.ID) -> None:
    if not data.users:
        bpy.data.batch_remove([data])


def take_over(scene: bpy.types.Scene, bake: Bake, camera: bpy.types.Object) -> None:
    """Make it the scene's camera, and have the bake remember the artist's."""
    artists = scene.camera
    if artists and role_of(artists) in CAMERA_ROLES:  # Its bake knows the one before it.
        bakes = filter(None, (last_bake(scene, kind) for kind, *_ in BAKE_KINDS))
        owners = (each for each in bakes if any(x.data == artists for x in each.made))
        artists = next((each.former_camera for each in owners), None)
    journal.put(bake, former_camera=artists)
    journal.put(scene, camera=camera)


def own_cuts(scene: bpy.types.Scene) -> list[bpy.types.TimelineMarker]:
    """One that the artist has moved, renamed or bound to another camera is theirs."""
    placed, found = json.loads(Timeline.of(scene).cuts or "[]"), []
    # One with no camera has lost it, unless it is the artist's with the same name and frame.
    for marker in sorted(scene.timeline_markers, key=lambda each: each.camera is None):
        bound = marker.camera is None or role_of(marker.camera) == "trackside"
        if bound and [marker.name, marker.frame] in placed:
            placed.remove([marker.name, marker.frame])
            found.append(marker)
    return found


def set_cuts(scene: bpy.types.Scene, cuts: Iterable[tuple[bpy.types.Object, int]] = ()) -> None:
    """Replace the markers that switch between the trackside cameras."""
    markers, placed = scene.timeline_markers, []
    for marker in own_cuts(scene):
        # Unbound at once, so that it neither switches the camera nor counts as a use of it.
        journal.put(marker, camera=None, name="")
        journal.on_success(markers.remove, marker)
    for camera, frame in cuts:
        marker = markers.new(camera.name, frame=frame)
        journal.on_failure(markers.remove, marker)
        marker.camera, marker.select = camera, False
        placed.append((marker.name, frame))
    if placed or Timeline.of(scene).cuts:
        journal.put(Timeline.of(scene), cuts=json.dumps(placed) if placed else "")
