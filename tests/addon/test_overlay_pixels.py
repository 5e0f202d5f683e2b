"""The overlay as the GPU draws it, off screen, on a ring that is seen from above."""

import importlib
import math

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed
from support.tracks import ring, with_node
from trackwright import Level

gpu = importlib.import_module("gpu")
mathutils = importlib.import_module("mathutils")

pytestmark = pytest.mark.skipif(
    bpy.app.version < (5, 2), reason="this Blender has no gpu.init(), so it draws only in a window"
)

RING = ring(24, 40.0, width=10.0)
GROUND = (0.0, 0.25, 0.0, 1.0)


class Picture:
    """What the viewport's two draw handlers paint, with only the named toggles on."""

    def __init__(self, *toggles):
        settings = bpy.context.scene.trackwright_overlay
        for name in set(settings.bl_rna.properties.keys()) - {"rna_type", "name", "show"}:
            setattr(settings, name, name in toggles)
        window = bpy.context.window_manager.windows[0]
        area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
        region = next(each for each in area.regions if each.type == "WINDOW")
        view = area.spaces.active.region_3d
        view.view_perspective, view.view_rotation = "ORTHO", (1, 0, 0, 0)
        view.view_location, view.view_distance = (0, 0, 0), 130.0
        gpu.init()
        with bpy.context.temp_override(window=window, area=area, region=region):
            view.update()
            self.pixels = self._draw(view, region.width, region.height)
        self.scale = view.window_matrix[0][0] * region.width / 2.0  # Pixels to a metre.
        self.middle = np.array((region.width, region.height)) / 2.0
        self.painted = np.abs(self.pixels - GROUND[:3]).max(axis=2) > 0.02

    @staticmethod
    def _draw(view, width, height):
        to_pixels = mathutils.Matrix.Translation((-1, -1, 0)) @ mathutils.Matrix.Diagonal(
            (2 / width, 2 / height, 1, 1)
        )
        screen = gpu.types.GPUOffScreen(width, height)
        with screen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            frame = gpu.state.active_framebuffer_get()
            frame.clear(color=GROUND, depth=1.0)
            for stage, projection in (("POST_VIEW", view.window_matrix), ("POST_PIXEL", to_pixels)):
                gpu.matrix.load_identity()
                gpu.matrix.load_projection_matrix(projection)
                installed("addon.viewport.overlay")._draw(stage)
            read = frame.read_color(0, 0, width, height, 4, 0, "UBYTE")
        screen.free()
        read.dimensions = width * height * 4
        return np.array(read).reshape(height, width, 4)[..., :3] / 255.0

    def places(self, mask=None):
        """Where pixels are in metres: by default, all that were painted."""
        rows, columns = np.nonzero(self.painted if mask is None else mask)
        return (np.column_stack([columns, rows]) + 0.5 - self.middle) / self.scale

    def at(self, x, y):
        column, row = (self.middle + np.multiply((x, y), self.scale)).astype(int)
        return self.pixels[row, column]

    @property
    def white(self):
        return self.pixels.min(axis=2) > 0.8


def test_edges_are_white_on_a_dark_halo_and_lie_where_the_road_ends():
    blender.add(Level((RING,)))
    picture = Picture("edges")
    radii = np.hypot(*picture.places().T)
    assert np.abs(np.abs(radii - 40.0) - 5.0).max() < 0.8
    white = picture.places(picture.white)
    for edge in (white[np.hypot(*white.T) < 40.0], white[np.hypot(*white.T) > 40.0]):
        degrees = np.degrees(np.arctan2(edge[:, 1], edge[:, 0])) // 2
        assert len(set(degrees)) == 180
    assert (picture.pixels.max(axis=2) < 0.15).sum() > len(white) / 4


def test_the_picture_follows_a_moved_node():
    blender.add(Level((RING,)))
    assert Picture("edges").places()[:, 0].max() == pytest.approx(45.0, abs=0.5)
    blender.markers()[1].location.x += 3.0
    bpy.context.view_layer.update()
    assert Picture("edges").places()[:, 0].max() == pytest.approx(48.0, abs=0.5)


def test_only_a_faulty_sector_is_red():
    (part,) = blender.add(Level((RING,)))
    assert not Picture("faults").painted.any()
    bpy.data.batch_remove([*part.objects, part])
    blender.add(Level((with_node(RING, 7, heading=90.0),)))
    picture = Picture("faults")
    red = picture.places(picture.pixels[..., 0] > picture.pixels[..., 1] + 0.3)
    assert len(red) > 100
    assert np.hypot(*(red - (0.0, 40.0)).T).max() < 14.0


def test_the_start_is_labelled_with_text_on_a_plate():
    blender.add(Level((RING,)))
    picture = Picture("start")
    # The label stands off the road, by the gate's left end.
    column, row = (picture.middle + np.array((35.0 * picture.scale - 32, -4))).astype(int)
    label = picture.pixels[row : row + 10, column : column + 22]
    assert 0.05 < (label.min(axis=2) > 0.5).mean() < 0.6
    assert (label.max(axis=2) < 0.12).mean() > 0.2


def test_nothing_is_drawn_with_the_overlay_off():
    blender.add(Level((RING,)))
    middle = 40.0 * math.cos(math.pi / 24) * np.array((math.cos(0.13), math.sin(0.13)))
    assert Picture("sectors").at(*middle) != pytest.approx(GROUND[:3], abs=0.02)
    bpy.context.scene.trackwright_overlay.show = False
    assert not Picture("sectors", "edges", "gates", "start", "numbers").painted.any()
