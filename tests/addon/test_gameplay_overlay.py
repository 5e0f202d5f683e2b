"""The overlay shows each piece of gameplay where it is, and nothing on a track that has none."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Level, Marker

LAYERS = installed("addon.viewport.track_overlay").LAYERS
shapes = installed("addon.viewport.shapes")
GAMEPLAY = "surfaces", "speed_limits", "jumps", "barriers", "checkpoints", "markers"
STRAIGHT = sprint([(0, 0), (100, 0), (200, 0), (300, 0)])


def drawn(track, layer):
    """The points of a layer's shapes, and its labels."""
    (part,) = blender.add(Level((track,)))
    view = installed("addon.scene.live").view_of(bpy.context.scene, part, blender.parts.TRACK)
    found = LAYERS[layer](view)
    points = [each.points for each in found if isinstance(each, shapes.Shape)]
    labels = (each for each in found if isinstance(each, shapes.Labels))
    texts = [each.text(i) for each in labels for i in range(len(each.points))]
    return np.vstack([np.empty((0, 3)), *points]), texts


@pytest.mark.parametrize("layer", GAMEPLAY)
def test_a_plain_track_has_none(layer):
    points, texts = drawn(STRAIGHT, layer)
    assert (len(points), texts) == (0, [])


@pytest.mark.parametrize(
    ("layer", "values", "labels"),
    [
        ("surfaces", {"surface": "ice"}, ["Ice"]),
        ("speed_limits", {"speed_limit": 25.0}, ["Limit 90 km/h"]),
        ("jumps", {"span": "jump"}, []),
        ("barriers", {"barrier": "left"}, []),
    ],
)
def test_a_stretch_is_shown_from_its_node_to_the_next(layer, values, labels):
    points, texts = drawn(with_node(STRAIGHT, 2, **values), layer)
    assert (points[:, 0].min(), points[:, 0].max()) == pytest.approx((100, 200))
    assert (texts, points[:, 1].min() >= 5) == (labels, layer == "barriers")


def test_a_stretch_over_the_start_line_has_one_label():
    track = with_node(with_node(ring(8), 8, surface="dirt"), 1, surface="dirt")
    assert drawn(track, "surfaces")[1] == ["Dirt"]


def test_a_marked_checkpoint_is_an_arch_on_both_roads_and_an_automatic_one_lies_flat():
    track = replace(with_branch(ring(12), 2, [(20, 30), (-20, 30)], 6), cut_rule="checkpoints")
    points, texts = drawn(with_node(track, 4, checkpoint=True), "checkpoints")
    assert (texts, points[:, 2].max() > 2) == (["Checkpoint 1"] * 2, True)
    points, texts = drawn(track, "checkpoints")
    assert (texts[0], points[:, 2].max()) == ("Auto 1", 0)


def test_a_boost_points_its_way_and_lies_on_a_banked_road():
    nodes = tuple(replace(node, bank=45.0) for node in STRAIGHT.nodes)
    boost = Marker(1, "boost", (50.0, 0.0, 0.0), 180.0, 2.0)
    points, _ = drawn(replace(STRAIGHT, nodes=nodes, markers=(boost,)), "markers")
    assert points[points[:, 0].argmin()] == pytest.approx((46, 0, 0), abs=1e-4)
    assert points[:, 2] == pytest.approx(-points[:, 1], abs=1e-4)


def test_a_kind_of_the_games_own_is_named():
    markers = tuple(Marker(i, kind, (50.0, i, 0.0)) for i, kind in enumerate(("item", "coin")))
    assert drawn(replace(STRAIGHT, markers=markers), "markers")[1] == ["coin"]


def test_the_racing_line_flies_over_a_jump():
    ramp = sprint([(0, 0), (200, 0), (220, 0, 3), (235, 0, 0), (500, 0)])
    points, _ = drawn(with_node(ramp, 3, span="jump"), "racing_line")
    assert points[points[:, 0] > 235, 2].max() > 3


@pytest.mark.parametrize("points", [[(0, 0)], [(0, 0), (0, 0)], [(0, 0), (1e20, 0)]])
def test_a_broken_track_is_drawn_without_an_error(points):
    fields = {"surface": "dirt", "span": "jump", "barrier": "both", "speed_limit": 9.0}
    track = replace(sprint(points, checkpoint=True, **fields), cut_rule="checkpoints")
    blender.add(Level((replace(track, markers=(Marker(1, "", (1.0, 0.0, 0.0), size=0.0),)),)))
    found = installed("addon.viewport.overlay").drawings(bpy.context)
    assert all(np.isfinite(each.points).all() for each in found)
