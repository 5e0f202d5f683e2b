"""A camera that follows a car.

It flies along the car's own trail, so that it goes wherever the car has found room: round a
hillside, through a tunnel and under a bridge.
"""

import math

import bpy
import numpy as np
from mathutils import Matrix
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Bools, Floats, running_total
from ...core.scale import scale_of
from ...core.track.geometry import TrackGeometry
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.transforms import set_parent
from .filming import (
    Course,
    Rekeying,
    aim,
    bores,
    geometry_of,
    make_ready,
    new_camera,
    played,
    set_cuts,
    take_over,
)
from .footing import track_footing
from .sampling import axes_of, blur_reach, smoothed, stints_of
from .scenery import Scenery
from .stored import MADE_FIELDS, Bake, cars_of, objects_of

TILT = math.radians(78.0)
"""Up from straight down."""

_LAG = 0.25  # Seconds that the view takes to swing round behind the car.
_STEADY, _DUCKING = 0.15, 0.3  # Seconds: the deviations of the blurs of its path and its dodges.
_LEAST_BLUR = 1.5  # Frames. A model's blur would be too short to steady anything.
# A model is large beside its track, so its camera keeps closer, to pass under the bridges.
_MODEL_BOOM = 0.7
_LOWEST, _CLEARANCE = 0.6, 0.45  # Over the road, and from any surface, in heights of the boom.
_CLOSINGS = (0.0, 0.2, 0.35, 0.5)  # Shares of the boom that it may give up, to see the car.
_DEEPEST = 3.0  # Lengths of the boom. Under more ground than this, it stays with the car.


def boom(length: float) -> tuple[float, float]:
    """For a car of that length: the height of the point looked at, and the distance from it."""
    size = scale_of(length).metres
    share = _MODEL_BOOM if size < 1.0 else 1.0
    return share * (0.9 * size + 0.2 * length), share * (3.5 * size + 1.5 * length)


def swing(view: float, heading: float, seconds: float, length: float) -> float:
    """The view's heading after that time spent turning towards that of a car of that length."""
    lag = _LAG * scale_of(length).seconds
    return view + math.remainder(heading - view, math.tau) * -math.expm1(-seconds / lag)


def follow(scene: bpy.types.Scene, bake: Bake, car: int, *, watch: bool = True) -> None:
    """Put the bake's camera behind a car, and to `watch`, make it the scene's."""
    obj, scale = cars_of(bake)[car], unit_scale(scene)
    course = played(scene, bake, obj)
    eyes, targets = _flight(course, bake, Scenery(scene), geometry_of(scene, bake))
    # It is the car's child, so its keys take back the car's own pitch and roll.
    to_car = course.axes.swapaxes(1, 2)
    locations = np.einsum("nij,nj->ni", to_car, eyes - course.positions) / scale
    x, y, z = (to_car @ axes_of(aim(targets - eyes))).transpose(2, 1, 0)
    angles = np.arctan2(y[2], z[2]), -np.arcsin(x[2].clip(-1.0, 1.0)), np.arctan2(x[1], x[0])
    rotations = np.unwrap(angles).T

    journal.hold_items(bake.made, MADE_FIELDS)
    camera = next(iter(objects_of(bake, "camera")), None)
    if camera is None:
        camera = new_camera(bake, "Chase Camera", "camera", scale)
    make_ready(bake, camera, scale)
    set_parent(camera, obj, Matrix())
    journal.put(bake, chased=car)
    journal.put(camera, location=locations[0], rotation_euler=rotations[0])
    with Rekeying(bake, camera) as keys:
        for path, values in (("location", locations), ("rotation_euler", rotations)):
            for axis in range(3):
                keys.glide(path, values[:, axis], course.holds, axis)
    if watch:
        set_cuts(scene)
        take_over(scene, bake, camera)


def chased_car(scene: bpy.types.Scene, bake: Bake | None) -> int | None:
    """The car that the scene's camera follows, if it is one of this bake's."""
    if bake is None or bake.chased < 0 or scene.camera not in objects_of(bake, "camera"):
        return None
    return bake.chased


def _flight(
    course: Course, bake: Bake, scenery: Scenery, geometry: TrackGeometry | None
) -> tuple[Floats, Floats]:
    """Where the camera is at each frame, and the point that it looks at."""
    path, holds = course.positions, course.holds
    height, distance = boom(bake.car_length)
    second = scale_of(bake.car_length).seconds * bake.rate
    steady = max(_STEADY * second, _LEAST_BLUR)
    level = smoothed(path[:, 2:], holds, steady)[:, 0]

    def place(shares: Floats) -> tuple[Floats, Floats]:
        """For a boom cut to those shares: its foot on the trail, and the camera's usual height."""
        backs, noses = shares * distance * math.sin(TILT), course.axes[..., 0]
        stints = [_trail(path[each], noses[each], backs[each]) for each in stints_of(holds)]
        behind = smoothed(np.concatenate(stints), holds, steady)
        return path + behind, level + behind[:, 2] + shares * (height + distance * math.cos(TILT))

    # Where something comes between, as a rock does inside a hairpin, it closes in on the car.
    cuts, blocked = np.zeros(len(path)), np.arange(len(path))
    middles = path + course.axes[..., 2] * _LOWEST * height / 2.0
    for cut in _CLOSINGS:
        trail, usual = place(np.full(len(path), 1.0 - cut))
        eyes = np.column_stack([trail[:, :2], usual])
        clear = np.isinf(scenery.first_hits(eyes[blocked], middles[blocked]))
        cuts[blocked[clear]], blocked = cut, blocked[~clear]
    shares = 1.0 - _dodge(cuts, holds, _DUCKING * second)
    trail, usual = place(shares)
    targets = np.column_stack([path[:, :2], level + shares * height])

    road = track_footing(geometry)(trail, trail[:, None])[:, 0]
    trail[:, 2] = np.where(np.abs(road - trail[:, 2]) < distance / 2.0, road, trail[:, 2])
    lowest = trail + np.array([0.0, 0.0, _LOWEST * height])
    room = np.minimum(bores(geometry, trail), bores(geometry, path))
    cover = scenery.heights(lowest, _DEEPEST * distance)
    buried = _buried(scenery, lowest, cover, np.isfinite(room), _DEEPEST * distance)
    ground = np.where(buried, cover, scenery.heights(lowest, -height))
    floor = np.maximum(ground + _CLEARANCE * height, lowest[:, 2])
    roof = np.minimum(np.where(buried, np.inf, cover) - _CLEARANCE * height, trail[:, 2] + room)

    heights = usual + _dodge(floor - usual, holds, _DUCKING * second)
    heights -= _dodge(heights - np.maximum(roof, floor), holds, _DUCKING * second)
    return np.column_stack([trail[:, :2], np.maximum(heights, floor)]), targets


def _trail(path: Floats, noses: Floats, backs: Floats) -> Floats:
    """From the car to where it was so many metres ago, had it always driven forwards."""
    steps = np.diff(path, axis=0)
    steps[np.sum(steps * noses[1:], axis=1) < 0.0] *= -1.0
    steps = np.vstack([backs.max() * noses[0], steps])
    driven = running_total(np.linalg.norm(steps, axis=1))
    line = np.vstack([np.zeros(3), np.cumsum(steps, axis=0)])
    earlier = [np.interp(driven[1:] - backs, driven, each) for each in line.T]
    offsets: Floats = np.column_stack(earlier) - line[1:]
    return offsets


def _buried(scenery: Scenery, path: Floats, cover: Floats, tunnel: Bools, reach: float) -> Bools:
    """Where the surface over a path is ground that it has run into, and no roof to pass under."""
    buried = np.zeros(len(path), np.bool_)
    runs = np.flatnonzero(np.diff(np.isfinite(cover), prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs.tolist():
        edges = np.array([each for each in (start, stop) if 0 < each < len(path)], np.int64)
        if len(edges) and not tunnel[start:stop].any():
            depths = cover[start:stop] - path[start:stop, 2]
            pierced = np.isfinite(scenery.first_hits(path[edges - 1], path[edges]))
            buried[start:stop] = pierced.all() and depths.max() < reach
    return buried


def _dodge(needs: Floats, holds: Bools, deviation: float) -> Floats:
    """A smooth curve that is never below the needs, and is zero far from any."""
    reach = blur_reach(deviation)
    peaks = [
        sliding_window_view(np.pad(needs[each].clip(0.0), reach), 2 * reach + 1).max(axis=1)
        for each in stints_of(holds)
    ]
    return smoothed(np.concatenate(peaks)[:, None], holds, deviation)[:, 0]
