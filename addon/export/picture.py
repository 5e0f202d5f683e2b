"""Rendering the scene: from straight above, to lie under a map, and through its camera."""

import struct
import tempfile
import zlib
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.formats import MapFrame
from ..scene.fields import unit_scale
from ..scene.surfaces import set_shader
from ..scene.tags import role_of
from ..scene.transforms import lineage

_MOST_PIXELS = 16_384  # A side. Larger textures load on few GPUs.
_SAMPLES = 12
_VIEW, _VIEW_SAMPLES = (320, 240), 4
_IN_VIEW = 0.1  # The least share of the road. A camera that was never aimed sees less.
_SIGNATURE = b"tEXtSoftware\0Trackwright"  # A PNG chunk's type and its data.
_AFTER_HEADER = 33  # Bytes.


def render_top_down(scene: bpy.types.Scene, frame: MapFrame) -> bytes:
    """A PNG of exactly the frame. A copy of the scene is rendered, so its settings stay."""
    if max(frame.width, frame.height) > _MOST_PIXELS:
        raise TrackwrightError(
            f"The picture would be {frame.width:,} by {frame.height:,} pixels, and the limit is "
            f"{_MOST_PIXELS:,}; use fewer pixels per metre."
        )
    lens = bpy.data.cameras.new("Top-Down")
    camera = _camera(scene, frame, lens)
    try:
        return _signed(_render(scene, camera, frame.width, frame.height, quick=False))
    finally:
        bpy.data.batch_remove([camera, lens])


def render_view(scene: bpy.types.Scene, road: Floats) -> bytes | None:
    """A small PNG through the scene's camera, if that sees some of these points, in metres."""
    camera = scene.camera
    if camera is None or not isinstance(lens := camera.data, bpy.types.Camera):
        return None
    some = road[:: len(road) // 200 + 1] / unit_scale(scene)
    places = np.array([world_to_camera_view(scene, camera, Vector(x)) for x in some.tolist()])
    if ((places > 0.0) & (places < (1.0, 1.0, lens.clip_end))).all(axis=1).mean() < _IN_VIEW:
        return None
    try:
        return _render(scene, camera, *_VIEW, quick=True)
    except TrackwrightError:
        return None


def _render(
    scene: bpy.types.Scene, camera: bpy.types.Object, width: int, height: int, *, quick: bool
) -> bytes:
    """Without baked cars. A `quick` one has a sky, and no light that has bounced."""
    cars = [
        obj
        for obj in scene.objects
        if not (obj.hide_render or obj.library)
        and any(role_of(each) == "car" for each in lineage(obj))
    ]
    copy = scene.copy()
    made: list[bpy.types.ID] = [copy]
    try:
        for car in cars:
            car.hide_render = True
        if camera.name not in copy.collection.objects:
            copy.collection.objects.link(camera)
        copy.camera = camera
        if not any(isinstance(obj.data, bpy.types.SunLight) for obj in scene.objects):
            copy.world = _white_sky()
            made.append(copy.world)
        _configure(copy, width, height, quick=quick)
        with tempfile.TemporaryDirectory() as folder:
            copy.render.filepath = str(Path(folder, "picture.png"))
            bpy.ops.render.render(write_still=True, scene=copy.name)
            return Path(copy.render.filepath).read_bytes()
    except (RuntimeError, OSError, TypeError) as error:
        raise TrackwrightError(f"Cycles could not render the picture: {error}") from error
    finally:
        for car in cars:
            car.hide_render = False
        bpy.data.batch_remove(made)


def is_signed(png: bytes) -> bool:
    """Whether `render_top_down` made it."""
    return png.startswith(_SIGNATURE, _AFTER_HEADER + 4)


def _signed(png: bytes) -> bytes:
    size, check = (
        struct.pack(">I", each) for each in (len(_SIGNATURE) - 4, zlib.crc32(_SIGNATURE))
    )
    return png[:_AFTER_HEADER] + size + _SIGNATURE + check + png[_AFTER_HEADER:]


def _camera(scene: bpy.types.Scene, frame: MapFrame, lens: bpy.types.Camera) -> bpy.types.Object:
    scale = unit_scale(scene)
    heights = [(obj.matrix_world @ Vector(c)).z for obj in scene.objects for c in obj.bound_box]
    low, high = min(heights, default=0.0) - 100.0 / scale, max(heights, default=0.0) + 100.0 / scale
    lens.type, lens.sensor_fit = "ORTHO", "HORIZONTAL"
    lens.ortho_scale, lens.clip_end = (frame.right - frame.left) / scale, high - low
    camera = bpy.data.objects.new("Top-Down", lens)
    x, y = (frame.left + frame.right) / 2.0, (frame.top + frame.bottom) / 2.0
    camera.location = x / scale, y / scale, high
    return camera


def _white_sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Top-Down")
    world.color = (1.0, 1.0, 1.0)
    set_shader(world, "BACKGROUND", {"Color": (1.0, 1.0, 1.0, 1.0)})
    return world


def _configure(scene: bpy.types.Scene, width: int, height: int, *, quick: bool) -> None:
    """Cycles on the CPU is the one engine that needs no display."""
    render = scene.render
    render.engine = "CYCLES"
    scene.cycles.device, scene.cycles.samples = "CPU", _VIEW_SAMPLES if quick else _SAMPLES
    if quick:
        scene.cycles.max_bounces = 0
    scene.cycles.use_denoising = False
    scene.timeline_markers.clear()  # One could switch cameras.
    render.resolution_x, render.resolution_y = width, height
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1.0, 1.0
    render.use_border = render.use_compositing = render.use_sequencer = False
    render.use_motion_blur = render.use_multiview = render.use_stamp = False
    render.film_transparent = not quick
    for stamp in (each for each in dir(render) if each.startswith("use_stamp_")):
        setattr(render, stamp, False)  # They would put the date and the file's path in the PNG.
    image = render.image_settings
    if hasattr(image, "media_type"):  # From Blender 5.0.
        image.media_type = "IMAGE"
    image.file_format, image.color_mode, image.color_depth = "PNG", "RGBA", "8"
