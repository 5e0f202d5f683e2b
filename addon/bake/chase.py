"""A camera that follows a car."""

import math
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ..scene.fields import unit_scale
from .keys import Keys, find_curve
from .stored import cars_of, objects_of

TILT = math.radians(78.0)
"""Up from straight down."""
LENS = 28.0

_LAG = 0.25  # Seconds that the view takes to swing round behind the car.
_FAR = 5000.0  # Metres.


def boom(length: float) -> tuple[float, float]:
    """For a car of that length: the height of the point looked at, and the distance from it."""
    return 0.9 + 0.2 * length, 3.5 + 1.5 * length


def swing(view: float, heading: float, seconds: float) -> float:
    """The view's heading after that time spent turning towards the car's."""
    return view + math.remainder(heading - view, math.tau) * -math.expm1(-seconds / _LAG)


def chase(scene: bpy.types.Scene, bake: Any, car: int) -> None:
    """Put the bake's camera behind a car, and make it the scene's."""
    obj, scale = cars_of(bake)[car], unit_scale(scene)
    camera = next(iter(objects_of(bake, "camera")), None) or _new_camera(bake, scale)
    if not camera.users_collection:
        bake.id_data.objects.link(camera)
    camera.parent, bake.chased = obj, car
    former = camera.animation_data and camera.animation_data.action
    if former and former in [each.data for each in bake.made]:
        bpy.data.actions.remove(former)
    bake.made.add().data = action = bpy.data.actions.new(camera.name)

    lags = _lags(obj, bake)
    height, distance = (each / scale for each in boom(bake.car_length))
    back = -distance * math.sin(TILT)
    camera.location = back, 0.0, height + distance * math.cos(TILT)
    camera.rotation_euler = TILT, 0.0, -math.pi / 2.0
    keys = Keys(camera, action, bake.first_frame)
    keys.glide("location", back * np.cos(lags), index=0)
    keys.glide("location", back * np.sin(lags), index=1)
    keys.glide("rotation_euler", lags - math.pi / 2.0, index=2)
    if scene.camera != camera:
        if scene.camera is None or not scene.camera.trackwright_role:
            bake.former_camera = scene.camera
        else:  # Another bake's, which knows the artist's.
            owners = (each.trackwright_bake for each in scene.camera.users_collection)
            bake.former_camera = next((each.former_camera for each in owners), None)
        scene.camera = camera


def chased_car(scene: bpy.types.Scene, bake: Any) -> int | None:
    """The car that the scene's camera follows, if it is one of this bake's."""
    if bake is None or bake.chased < 0 or scene.camera not in objects_of(bake, "camera"):
        return None
    return bake.chased


def _new_camera(bake: Any, scale: float) -> bpy.types.Object:
    lens = bpy.data.cameras.new("Chase Camera")
    lens.lens, lens.clip_start, lens.clip_end = LENS, 0.5 / scale, _FAR / scale
    camera = bpy.data.objects.new(lens.name, lens)
    camera.trackwright_role = "camera"
    bake.made.add().data = lens
    bake.made.add().data = camera
    return camera


def _lags(obj: bpy.types.Object, bake: Any) -> Floats:
    """The angle from the car's heading to the view's, at each frame."""
    curve = find_curve(obj, "rotation_euler", 2)
    frames = range(bake.first_frame, bake.last_frame + 1)
    headings = [curve.evaluate(frame) for frame in frames] if curve else [0.0]
    view, seconds, lags = headings[0], 1.0 / bake.rate, []
    for heading in headings:
        view = swing(view, heading, seconds)
        lags.append(math.remainder(view - heading, math.tau))
    return np.array(lags)
