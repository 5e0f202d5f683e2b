"""Cameras beside the track that aim and zoom at the leader, and the cuts between them."""

import bpy
import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.errors import TrackwrightError
from ...core.scale import scale_of
from ..scene import journal
from ..scene.animation import find_curve
from ..scene.fields import unit_scale
from ..scene.ownership import dependents
from ..scene.transforms import parent_space, world_matrix
from .filming import (
    Rekeying,
    aim,
    frames_of,
    geometry_of,
    make_ready,
    new_camera,
    played,
    release,
    set_cuts,
    take_over,
)
from .reuse import data_of, is_worked_on
from .sampling import smoothed
from .scenery import Scenery
from .stored import MADE_FIELDS, Bake, cars_of, objects_of
from .thinning import thin
from .vantages import vantages

ROLE = "trackside"

# Lengths are in those of a car, and seconds are a full-size car's.
_HEIGHT = 0.3
_FRAMED = 5.0  # The frame's width where the car is.
_JUMP = 1.5  # To a new leader who is further off than this, the view jumps.
_LENSES = 24.0, 300.0  # Millimetres, on a sensor of `_SENSOR`.
_SENSOR = 36.0
_PANNING, _ZOOMING = 0.12, 0.4  # Seconds: the deviations of the blurs.
_CANDIDATES = 5  # The nearest cameras, among which one is looked for that sees the car.
# What a second costs with the car hidden, or driving away, and what a cut costs. Beside these, each
# doubling of the distance costs 1.
_HIDDEN, _LEAVING, _CUT = 30.0, 0.5, 1.5
_STRAY, _ZOOM_STRAY = 0.001, 0.25  # Radians and millimetres: the keys' tolerances.


def film(scene: bpy.types.Scene, bake: Bake, *, watch: bool = True) -> tuple[int, int]:
    """Place and key the cameras, and to `watch`, cut between them. Count cameras and shots."""
    geometry, scale = geometry_of(scene, bake), unit_scale(scene)
    if geometry is None:
        raise TrackwrightError("The race's track is gone or broken; bake the race again.")
    path, holds = _leader(scene, bake)
    scenery, second = Scenery(scene), scale_of(bake.car_length).seconds * bake.rate
    places = vantages(geometry, scenery, _HEIGHT * bake.car_length)
    if not len(places):
        raise TrackwrightError(
            f"No place beside {geometry.track.name} has a view of it; "
            "fit the terrain, or hide what covers the road."
        )
    journal.hold_items(bake.made, MADE_FIELDS)
    if watch:
        set_cuts(scene)
    cameras = _stand(bake, places / scale, scale)
    eyes = np.array([world_matrix(each).translation for each in cameras]) * scale
    targets = smoothed(path, holds, _PANNING * second)
    for camera, eye in zip(cameras, eyes, strict=True):
        _point(bake, camera, targets - eye, holds, _ZOOMING * second)
    if not watch:
        return len(cameras), 0
    shots = _shots(_costs(scenery, eyes, path) / second)
    starts = np.flatnonzero(np.diff(shots, prepend=-1)).tolist()
    take_over(scene, bake, cameras[shots[0]])
    set_cuts(scene, [(cameras[shots[at]], bake.first_frame + at) for at in starts])
    return len(cameras), len(starts)


def _leader(scene: bpy.types.Scene, bake: Bake) -> tuple[Floats, Bools]:
    """The middle of the leading car at each frame, and the frames after which that jumps."""
    cars, frames = list(cars_of(bake).values()), np.array(frames_of(bake))
    if not cars:
        raise TrackwrightError("The race has no cars left; bake it again.")
    best, leaders = np.full(len(frames), np.inf), np.zeros(len(frames), np.int64)
    for number, car in enumerate(cars):
        if (curve := find_curve(car, '["place"]')) and curve.keyframe_points:
            at, places = np.array([key.co[:] for key in curve.keyframe_points]).T
            places = places[(np.searchsorted(at, frames, "right") - 1).clip(0)]
            leaders[places < best], best = number, np.minimum(best, places)
    path, holds = np.empty((len(frames), 3)), np.zeros(len(frames), np.bool_)
    for number in np.unique(leaders).tolist():
        course, leads = played(scene, bake, cars[number]), leaders == number
        path[leads], holds[leads] = course.positions[leads], course.holds[leads]
    steps = np.diff(path, axis=0)
    for at in np.flatnonzero(np.diff(leaders)).tolist():
        holds[at] |= np.linalg.norm(steps[at] - steps[max(at - 1, 0)]) > _JUMP * bake.car_length
    return path + np.array([0.0, 0.0, _HEIGHT * bake.car_length / 2.0]), holds


def _stand(bake: Bake, places: Floats, scale: float) -> list[bpy.types.Object]:
    """Give each place a camera. One that the artist has moved stays, and keeps its turn."""
    cameras = objects_of(bake, ROLE)
    for number in range(len(cameras), len(places)):
        cameras.append(new_camera(bake, f"Trackside {number + 1}", ROLE, scale))
    entries = {each.data: each for each in bake.made if each.data}
    moved = {x for x in cameras if x.parent or entries[x].pose not in {"", _place_of(x)}}
    for camera, place in zip(cameras, places, strict=False):
        if camera not in moved:
            journal.put(camera, location=place)
            entries[camera].pose = _place_of(camera)
    spare = {
        x for x in cameras[len(places) :] if x not in moved and not is_worked_on(x, {*entries})
    }
    spare -= dependents(spare).keys()
    for camera in spare:
        for home in camera.users_collection:
            journal.unlink(home.objects, camera)
        release(bake, [camera, *data_of(camera)])
    cameras = [each for each in cameras if each not in spare]
    for camera in cameras:
        make_ready(bake, camera, scale)
    return cameras


def _place_of(camera: bpy.types.Object) -> str:
    return " ".join(f"{each:.4f}" for each in camera.location[:])


def _point(
    bake: Bake, camera: bpy.types.Object, sights: Floats, holds: Bools, deviation: float
) -> None:
    angles = aim(sights @ np.array(parent_space(camera).to_quaternion().to_matrix()))
    journal.put(camera, rotation_euler=angles[0])
    with Rekeying(bake, camera) as keys:
        for axis, curve in enumerate(thin(angles.T, np.full(3, _STRAY), holds)):
            keys.curve("rotation_euler", curve, axis)
    if isinstance(lens := camera.data, bpy.types.Camera):
        lengths = np.linalg.norm(sights, axis=1) * _SENSOR / (_FRAMED * bake.car_length)
        zooms = np.exp(smoothed(np.log(lengths.clip(*_LENSES))[:, None], holds, deviation))
        journal.put(lens, lens=zooms[0, 0])
        with Rekeying(bake, lens) as keys:
            keys.curve("lens", thin(zooms.T, np.array([_ZOOM_STRAY]), holds)[0])


def _costs(scenery: Scenery, eyes: Floats, path: Floats) -> Floats:
    """(frames, cameras): how poor a second of each view is."""
    distances = np.stack([np.linalg.norm(path - eye, axis=1) for eye in eyes], axis=1)
    nearest = np.argsort(distances, axis=1)[:, :_CANDIDATES]
    leaving = np.diff(distances, axis=0, append=distances[-1:]) > 0.0
    costs: Floats = np.log2(distances.clip(1e-9)) + _LEAVING * leaving + _HIDDEN
    for camera, eye in enumerate(eyes):
        frames = np.flatnonzero((nearest == camera).any(axis=1))
        clear = np.isinf(scenery.first_hits(np.tile(eye, (len(frames), 1)), path[frames]))
        costs[frames[clear], camera] -= _HIDDEN
    return costs


def _shots(costs: Floats) -> Ints:
    """The camera at each frame, for the least cost of views and cuts together."""
    totals, stays = np.zeros(costs.shape[1]), np.empty(costs.shape, np.bool_)
    best = np.empty(len(costs), np.int64)
    for frame, row in enumerate(costs):
        cut = totals.min() + _CUT
        stays[frame] = totals <= cut
        totals = np.minimum(totals, cut) + row
        best[frame] = totals.argmin()
    for frame in range(len(costs) - 1, 0, -1):
        if stays[frame, best[frame]]:
            best[frame - 1] = best[frame]
    return best
