"""A camera that follows a car."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.scale import scale_of
from ..scene import journal
from ..scene.animation import action_of, curves_of, find_curve, hold_action
from ..scene.fields import unit_scale
from ..scene.tags import role_of, set_role
from ..scene.transforms import set_parent
from .keys import Keys, carry_own_curves
from .stored import MADE_FIELDS, Bake, cars_of, objects_of

TILT = math.radians(78.0)
"""Up from straight down."""
LENS = 28.0

_LAG = 0.25  # Seconds that the view takes to swing round behind the car.
_NEAR, _FAR = 0.5, 5000.0  # Metres.
# A model is large beside its track, so its camera keeps closer, to pass under the bridges.
_MODEL_BOOM = 0.7


def boom(length: float) -> tuple[float, float]:
    """For a car of that length: the height of the point looked at, and the distance from it."""
    size = scale_of(length).metres
    share = _MODEL_BOOM if size < 1.0 else 1.0
    return share * (0.9 * size + 0.2 * length), share * (3.5 * size + 1.5 * length)


def nearest_seen(length: float) -> float:
    """The metres at which the view of a car of that length is clipped."""
    return _NEAR * scale_of(length).metres


def swing(view: float, heading: float, seconds: float, length: float) -> float:
    """The view's heading after that time spent turning towards that of a car of that length."""
    lag = _LAG * scale_of(length).seconds
    return view + math.remainder(heading - view, math.tau) * -math.expm1(-seconds / lag)


def follow(scene: bpy.types.Scene, bake: Bake, car: int, *, watch: bool = True) -> None:
    """Put the bake's camera behind a car, and to `watch`, make it the scene's."""
    obj, scale = cars_of(bake)[car], unit_scale(scene)
    journal.hold_items(bake.made, MADE_FIELDS)
    camera = next(iter(objects_of(bake, "camera")), None) or _new_camera(bake, scale)
    if not camera.users_collection:
        journal.link(bake.collection.objects, camera)
    lens, near = camera.data, nearest_seen(bake.car_length)
    # The camera may be from a bake of larger cars.
    if near < _NEAR and isinstance(lens, bpy.types.Camera) and lens.clip_start > near / scale:
        journal.put(lens, clip_start=near / scale)
    set_parent(camera, obj, Matrix())
    journal.put(bake, chased=car)
    former, own = action_of(camera), list(curves_of(camera))
    for index, entry in enumerate(bake.made):
        if former and entry.data == former:
            bake.made.remove(index)
            journal.on_success(_remove_if_unused, former)
            break
    bake.made.add().data = action = bpy.data.actions.new(camera.name)

    lags = _lags(obj, bake)
    height, distance = (each / scale for each in boom(bake.car_length))
    back = -distance * math.sin(TILT)
    location = back, 0.0, height + distance * math.cos(TILT)
    journal.put(camera, location=location, rotation_euler=(TILT, 0.0, -math.pi / 2.0))
    hold_action(camera)
    keys = Keys(camera, action, bake.first_frame)
    keys.glide("location", back * np.cos(lags), index=0)
    keys.glide("location", back * np.sin(lags), index=1)
    keys.glide("rotation_euler", lags - math.pi / 2.0, index=2)
    carry_own_curves(own, camera)
    if watch and scene.camera != camera:
        artists = scene.camera
        if artists and role_of(artists) == "camera":  # Another bake's, which knows it.
            owners = (Bake.of(each) for each in artists.users_collection)
            artists = next((each.former_camera for each in owners), None)
        journal.put(bake, former_camera=artists)
        journal.put(scene, camera=camera)


def _remove_if_unused(action: bpy.types.Action) -> None:
    if not action.users:
        bpy.data.actions.remove(action)


def chased_car(scene: bpy.types.Scene, bake: Bake | None) -> int | None:
    """The car that the scene's camera follows, if it is one of this bake's."""
    if bake is None or bake.chased < 0 or scene.camera not in objects_of(bake, "camera"):
        return None
    return bake.chased


def _new_camera(bake: Bake, scale: float) -> bpy.types.Object:
    lens = bpy.data.cameras.new("Chase Camera")
    lens.lens, lens.clip_start, lens.clip_end = LENS, _NEAR / scale, _FAR / scale
    lens.display_size *= scale_of(bake.car_length).metres
    camera = bpy.data.objects.new(lens.name, lens)
    set_role(camera, "camera")
    bake.made.add().data = lens
    bake.made.add().data = camera
    return camera


def _lags(obj: bpy.types.Object, bake: Bake) -> Floats:
    """The angle from the car's heading to the view's, at each frame."""
    curve = find_curve(obj, "rotation_euler", 2)
    frames = range(bake.first_frame, bake.last_frame + 1)
    headings = [curve.evaluate(frame) for frame in frames] if curve else [0.0]
    view, seconds, lags = headings[0], 1.0 / bake.rate, []
    for heading in headings:
        view = swing(view, heading, seconds, bake.car_length)
        lags.append(math.remainder(view - heading, math.tau))
    return np.array(lags)
