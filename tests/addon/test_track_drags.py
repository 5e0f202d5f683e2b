"""A change to a few nodes reads only those, and must give what reading the whole track would."""

import random

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed
from support.tracks import ring, with_branch
from trackwright import Level

live, drags = installed("addon.scene.live"), installed("addon.scene.drags")
LAYERS = installed("addon.viewport.track_overlay").LAYERS
TRACK = blender.parts.TRACK

VALUES = {
    "width": (0.5, 8.0, 12.0),
    "bank": (0.0, 0.2),
    "name": ("", "Hairpin"),
    "corner": (False, True),
    "surface": ("asphalt", "dirt"),
    "span": ("ground", "bridge", "jump"),
    "barrier": ("none", "left"),
    "use_speed_limit": (False, True),
    "line_between": ("", "nonsense"),
}


def part():
    return blender.parts.parts(bpy.context.scene.collection, TRACK)[0]


def view():
    return live.view_of(bpy.context.scene, part(), TRACK)


def whole():
    return installed("addon.scene.reader").read_part(part(), TRACK, 1.0)


def shown(state):
    drawn = [each for layer in LAYERS.values() for each in state.derive(layer)]
    arrays = [getattr(x, name, np.empty(0)) for x in drawn for name in ("points", "colours")]
    texts = [x.text(i) for x in drawn if hasattr(x, "text") for i in range(len(x.points))]
    return [each.tobytes() for each in arrays], texts, state.compiled.diagnostics


@pytest.fixture(params=[False, True], ids=["script", "drag"])
def nodes(request, monkeypatch):
    blender.add(Level((with_branch(ring(12), 2, [(20, 60), (-20, 60)], 6),)))
    monkeypatch.setattr(drags, "is_held", lambda: request.param)
    bpy.context.view_layer.update()
    shown(view())
    yield list(blender.markers().values())
    drags.forget()


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_random_changes_show_what_a_fresh_compile_shows(nodes, shape):
    rng = random.Random(shape)
    TRACK.settings(part()).shape = shape
    for _ in range(14):
        for node in rng.sample(nodes, 2):
            node.location.x += rng.uniform(-3, 3)
            name = rng.choice(list(VALUES))
            setattr(TRACK.marker(node), name, rng.choice(VALUES[name]))
        if rng.random() < 0.15:
            TRACK.marker(rng.choice(nodes)).next = rng.randint(1, 16)
        bpy.context.view_layer.update()
        assert view().data == whole()
        assert shown(view()) == shown(live.View(TRACK, whole()))


def test_a_move_does_not_go_through_the_other_nodes(nodes, monkeypatch):
    TRACK.settings(part()).live_mesh = True
    for step in range(4):
        if step == 2:  # By now the new mesh has been seen.
            monkeypatch.setattr(live, "_assembled", None)
        nodes[3].location.x += 1.0
        bpy.context.view_layer.update()
        assert view().data == whole()


def test_what_a_script_changes_with_no_update_is_seen_with_its_next_edit():
    blender.add(Level((ring(12),)))
    nodes = blender.markers()
    for change in (
        lambda: setattr(part(), "name", "Harbour"),
        lambda: part().objects.unlink(nodes[5]),
        lambda: setattr(TRACK.marker(nodes[7]), "owner", 0),
    ):
        bpy.context.view_layer.update()
        before = view()
        change()
        TRACK.marker(nodes[1]).width += 1.0
        assert view().data == whole() != before.data


def test_the_grid_is_laid_out_again_only_when_a_drag_moves_the_road_under_it(monkeypatch):
    blender.add(Level((ring(12),)))
    stand_in = installed("addon.viewport.track_overlay").IN_A_DRAG[LAYERS["start"]]
    monkeypatch.setattr(drags, "is_held", lambda: True)
    kept = []
    for id_, node in sorted(blender.markers().items()):
        drags.forget()
        before = view().derive(LAYERS["start"])
        node.location.x += 2.0
        bpy.context.view_layer.update()
        drawn = view().derive(stand_in)
        for ours, fresh in zip(drawn, view().derive(LAYERS["start"]), strict=True):
            np.testing.assert_allclose(ours.points, fresh.points, atol=1e-6)
        kept += [id_] * (drawn is before)
    drags.forget()
    assert kept == [4, 5, 6, 7, 8, 9]
