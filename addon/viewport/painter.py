"""Putting shapes and labels on the screen."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix
from numpy.typing import ArrayLike

from ...core.arrays import Floats, Ints, norm
from ..scene.fields import unit_scale
from ..scene.screen import eye_of, region_of, space_of
from .shapes import WHITE, Box, Colour, Dots, Drawing, Labels, Shape

_HIDDEN = np.array((1.0, 1.0, 1.0, 0.35), dtype=np.float32)  # This and the halo multiply colours.
_NEARER = 0.995
_DEPTHS = 2**22  # How many a depth buffer of 24 bits is sure to tell apart.
_HALO = np.array((0.0, 0.0, 0.0, 0.6), dtype=np.float32)
_PLATE = (0.04, 0.04, 0.05, 0.88)
_BOX = (1.0, 1.0, 1.0, 0.1)
_TEXT_SIZE = 11.0
_HANDLE_RADIUS = 9.0  # Pixels.
_LEGIBLE = 4.0  # Pixels.
_GAP = 5.5  # Pixels between a label and its point.
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])

Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, in region pixels."""

_batches: WeakKeyDictionary[Shape, dict[int, gpu.types.GPUBatch]] = WeakKeyDictionary()


def paint_shapes(context: bpy.types.Context, drawing: Drawing) -> None:
    """Lines get a dark halo, to read on any ground. What the scene hides shows through faintly."""
    shapes = (each for each in drawing if isinstance(each, Shape) and len(each.points))
    view, scale = eye_of(context), unit_scale(context.scene)
    (finest,) = _finest(context, np.array([view.view_location[:]]) * scale)
    ordered = sorted((x for x in shapes if x.detail >= finest), key=lambda each: each.width)
    to_view = view.view_matrix @ Matrix.Scale(1.0 / scale, 4)
    # Drawn a little nearer to the eye, lines do not flicker through the ground that they lie on.
    # From afar, fills would then cover the cars, so they come only as near as they must.
    if view.is_perspective:
        nearer = Matrix.Scale(_NEARER, 4)
    else:
        nearer = Matrix.Translation((0.0, 0.0, view.view_distance * (1.0 - _NEARER)))
    blur = view.view_distance / space_of(context).clip_start / _DEPTHS
    fills_nearer = Matrix.Scale(max(1.0 - blur * (view.view_perspective == "PERSP"), _NEARER), 4)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)
    with gpu.matrix.push_pop():
        for batch, depth_test in enumerate(("GREATER", "LESS_EQUAL", "LESS_EQUAL")):
            gpu.state.depth_test_set(depth_test)
            for shape in ordered if batch or not is_watching(context) else ():
                lifted = to_view @ Matrix.Translation((0.0, 0.0, shape.lift))
                gpu.matrix.load_matrix((nearer if shape.width else fills_nearer) @ lifted)
                _paint(context, shape, batch)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _paint(context: bpy.types.Context, shape: Shape, batch: int) -> None:
    """Batch 0 is lines' hidden parts. Then come fills and halos, and last the lines themselves."""
    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR" if shape.width else "FLAT_COLOR")
    if shape not in _batches:
        own = shape.colours
        # A fill has no hidden part, which would tint the cars that stand on it.
        colours = {0: own * _HIDDEN, 1: own * _HALO, 2: own} if shape.width else {1: own}
        primitive = "LINES" if shape.width else "TRIS"
        _batches[shape] = {
            key: batch_for_shader(shader, primitive, {"pos": shape.points, "color": each})
            for key, each in colours.items()
        }
    if batch in _batches[shape]:
        shader.bind()
        if shape.width:
            pixels = (shape.width + 2.0 * (batch == 1)) * ui_scale(context)
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", pixels)
        _batches[shape][batch].draw(shader)


def is_watching(context: bpy.types.Context) -> bool:
    """Whether the view is for watching or driving, where editing aids are in the way."""
    view = context.region_data
    through_camera = view is not None and view.view_perspective == "CAMERA"
    return through_camera or (view is not None and not space_of(context).overlay.show_extras)


def ui_scale(context: bpy.types.Context) -> float:
    return context.preferences.system.ui_scale or 1.0


def project(context: bpy.types.Context, points: Floats) -> Floats:
    """Region pixels for points in metres. Those behind the eye are far off screen."""
    matrix = np.array(eye_of(context).perspective_matrix)
    clip = points / unit_scale(context.scene) @ matrix[:, :3].T + matrix[:, 3]
    ahead = clip[:, 3:] > 1e-9
    screen = np.where(ahead, clip[:, :2] / np.where(ahead, clip[:, 3:], 1.0), -1e6)
    pixels: Floats = (screen + 1.0) / 2.0 * _region_size(context)
    return pixels


def _finest(context: bpy.types.Context, points: Floats) -> Floats:
    """At each point, the least size in metres that can still be made out."""
    view, scale = eye_of(context), unit_scale(context.scene)
    depths = points @ view.perspective_matrix[3][:3] + view.perspective_matrix[3][3] * scale
    pixels = view.window_matrix[0][0] * region_of(context).width / 2.0
    finest: Floats = _LEGIBLE * ui_scale(context) * depths / pixels
    return finest


def _region_size(context: bpy.types.Context) -> tuple[int, int]:
    region = region_of(context)
    return region.width, region.height


def _spread_out(context: bpy.types.Context, pixels: Floats, room: float) -> Ints:
    """The first of the pixels on screen in each square of that size."""
    size = _region_size(context)
    shown = np.flatnonzero(np.all((pixels > 0.0) & (pixels < size), axis=1))
    cells = (pixels[shown] // room).astype(np.int64) @ (1, 1 << 20)
    return shown[np.sort(np.unique(cells, return_index=True)[1])]


def paint_flat(context: bpy.types.Context, drawing: Drawing) -> None:
    """The boxes and dots of a drawing, which are measured in pixels."""
    scale = ui_scale(context)
    for each in drawing:
        if isinstance(each, Box):
            _paint_rectangles(np.array([each.low]), np.subtract(each.high, each.low), _BOX)
        elif isinstance(each, Dots):
            pixels = project(context, each.points)
            pixels = pixels[norm(pixels - np.roll(pixels, 1, axis=0)) >= each.room * scale]
            centres = pixels[_spread_out(context, pixels, each.size * scale / 2.0)].round()
            for colour, size in ((_PLATE, each.size + 2.0), (each.colour, each.size)):
                _paint_rectangles(centres - size * scale / 2.0, (size * scale,) * 2, colour)


def paint_labels(
    context: bpy.types.Context,
    drawing: Drawing,
    covered: Sequence[Rectangle] = (),
    handles: Iterable[Floats] = (),
) -> list[Rectangle]:
    """Draw the labels that find room, so that zooming out thins them, and say where they are.

    One that `covered` overlaps is left out but keeps its room, so that a passing car does not
    reshuffle the others. One that would hide the place of one of `handles` steps up, over it.
    """
    scale, drawn, texts = ui_scale(context), [], []
    height, pad, radius = (each * scale for each in (1.4 * _TEXT_SIZE, 3.5, _HANDLE_RADIUS))
    knobs = project(context, np.reshape([*handles], (-1, 3)))
    taken, cover = np.empty((0, 4)), np.reshape(covered, (-1, 4))
    groups = (each for each in drawing if isinstance(each, Labels))
    for labels in sorted(groups, key=lambda each: each.room):
        pixels, room = project(context, labels.points), labels.room * scale
        pixels[labels.detail < _finest(context, labels.points)] = -1.0
        rows = _spread_out(context, pixels, max(room, 8.0))
        for i, side in zip(rows.tolist(), _sides(context, labels, rows), strict=True):
            text = labels.text(i)
            width = text_width(context, text) + 2.0 * pad
            half = np.array((width, height)) / 2.0
            x, y = (pixels[i] + side * (half + _GAP * scale) - half).tolist()
            for across, up in knobs[knobs[:, 1].argsort()].tolist():
                if -radius < across - x < width + radius and -radius < up - y < height + radius:
                    y = up + radius
            box = x, y, x + width, y + height
            if not _overlaps(taken, box, room):
                taken = np.vstack([taken, box])
                if not _overlaps(cover, box):
                    drawn.append(box)
                    texts.append((text, x + pad, y + pad, labels.colour))
    low, high = np.reshape(drawn, (-1, 2, 2)).transpose(1, 0, 2)
    _paint_rectangles(low, (high - low)[:, None], _PLATE)
    for each in texts:
        paint_text(context, *each)
    return drawn


def _sides(context: bpy.types.Context, labels: Labels, rows: Ints) -> Floats:
    """Where these labels stand from their points: from -1 to 1, rightwards and upwards."""
    if labels.away_from is None:
        return np.ones((len(rows), 2))
    away = project(context, labels.points[rows]) - project(context, labels.away_from[rows])
    reach = np.abs(away).max(axis=1, keepdims=True)
    sides: Floats = np.divide(2.0 * away, reach, out=np.ones_like(away), where=reach > 1e-6)
    return sides.clip(-1.0, 1.0)


def _overlaps(boxes: Floats, box: Rectangle, room: float = 0.0) -> bool:
    near = (boxes[:, :2] - room < box[2:]) & (boxes[:, 2:] + room > box[:2])
    return bool(near.all(axis=1).any())


def paint_plate(x: float, y: float, width: float, height: float, colour: Colour = _PLATE) -> None:
    _paint_rectangles(np.array([(x, y)]), (width, height), colour)


def _paint_rectangles(origins: Floats, size: ArrayLike, colour: Colour) -> None:
    if len(origins):
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        corners = (
            (origins[:, None] + _UNIT_SQUARE * np.asarray(size)).reshape(-1, 2).astype(np.float32)
        )
        gpu.state.blend_set("ALPHA")
        shader.bind()
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)
        gpu.state.blend_set("NONE")


def text_width(context: bpy.types.Context, text: str, size: float = _TEXT_SIZE) -> float:
    blf.size(0, size * ui_scale(context))
    return blf.dimensions(0, text)[0]


def paint_text(
    context: bpy.types.Context,
    text: str,
    x: float,
    y: float,
    colour: Sequence[float] = WHITE,
    size: float = _TEXT_SIZE,
) -> None:
    """Outlined text at region pixels."""
    blf.size(0, size * ui_scale(context))
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0.0, 0.0, 0.0, 1.0)
    blf.shadow_offset(0, 0, 0)
    blf.color(0, *colour)
    blf.position(0, round(x), round(y), 0.0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def unregister() -> None:
    _batches.clear()
