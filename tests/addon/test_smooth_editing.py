"""Editing a smooth track through the panels and the operators, at any scale."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from support import bakes, blender, things
from support.blender import bpy, installed, ops, select
from support.tracks import ring, sprint, with_branch
from trackwright import Level, compile_track, save


def track():
    return blender.level().track()


def shared():
    return bpy.context.scene.trackwright_selected_nodes


def positions():
    return np.array([node.position for node in track().nodes])


def sizes():
    return [obj.empty_display_size for _, obj in sorted(blender.markers().items())]


def test_turning_keep_optimal_off_keeps_the_line():
    ops.new_track(smooth=True)
    line = compile_track(track()).line
    assert np.abs(line - compile_track(track()).centres).max() > 3
    ops.keep_optimal(on=False)
    assert not track().keep_optimal
    assert compile_track(track()).line == pytest.approx(line, abs=0.05)
    ops.keep_optimal()
    ops.centre_line()
    geometry = compile_track(track())
    assert (track().keep_optimal, geometry.line) == (False, pytest.approx(geometry.centres))


def test_a_line_that_is_kept_optimal_shows_its_true_value_and_setting_it_pins():
    ops.new_track(smooth=True)
    geometry = compile_track(track())
    row = int(np.linalg.norm(geometry.line - geometry.centres, axis=1)[:12].argmax())
    select(row + 1)
    value = shared().racing_line
    assert abs(value) > 0.5
    point = geometry.centres[row] + value * (geometry.right[row] - geometry.centres[row])
    assert point == pytest.approx(geometry.line[row], abs=1e-3)
    shared().pinned = True
    assert track().nodes[row].racing_line == pytest.approx(value, abs=1e-5)

    select(row + 1)
    shared().pinned = False
    shared().racing_line = 0.25
    assert (track().nodes[row].pinned, shared().racing_line, track().keep_optimal) == (1, 0.25, 1)


def test_setting_a_stored_line_pins_nothing():
    ops.new_track()
    shared().racing_line = 0.25
    assert (track().nodes[0].racing_line, track().nodes[0].pinned) == (0.25, False)


@pytest.mark.parametrize("degrees", [60.5, -75])
def test_a_bank_typed_past_the_limit_is_refused(degrees, caplog):
    ops.new_track(smooth=True)
    select(3, 4)
    shared().bank = math.radians(-60)
    assert [node.bank for node in track().nodes[1:5]] == [0, -60, -60, 0]
    refusal, before = installed("addon.scene.selection").refusal, blender.snapshot()
    assert refusal() is None
    shared().bank = math.radians(degrees)
    assert blender.snapshot() == before
    assert refusal() == f"A bank of {degrees}° is too steep; keep within 60° either way."
    assert refusal() in caplog.text
    select(5)
    assert refusal() is None


@pytest.mark.parametrize("degrees", [60.5, -75, math.inf])
def test_a_script_cannot_bank_a_node_past_the_limit(degrees, caplog):
    ops.new_track(smooth=True)
    node = blender.markers()[3].trackwright_node
    node.bank = math.radians(60)
    assert (track().nodes[2].bank, caplog.text) == (60, "")
    before = blender.snapshot()
    node.bank = math.radians(degrees)
    assert blender.snapshot() == before
    assert re.search(r"Track 003: A bank of \S+° is too steep; keep within 60° either", caplog.text)


def test_a_steep_bank_from_a_file_is_kept_as_a_problem_that_a_typed_bank_mends(tmp_path):
    save(Level((ring(bank=57),)), path := tmp_path / "steep.json")
    path.write_text(path.read_text().replace('"bank": 57', '"bank": 75'))
    ops.import_level(filepath=str(path))
    assert {node.bank for node in track().nodes} == {75}
    assert {each.code for each in compile_track(track()).diagnostics} == {"bad_value"}
    select(*blender.markers())
    shared().bank = math.radians(20)
    assert compile_track(track()).diagnostics == ()


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_move_carries_neighbours_along_the_track_and_not_across_a_hairpin(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    there, back = [(x, 0) for x in range(0, 200, 20)], [(x, 15) for x in range(180, -1, -20)]
    blender.add(Level((sprint(there + back),)))
    before = positions()
    blender.markers()[6].lock_location[2] = True
    select(4)
    ops.move_nodes(offset=(0, 0, 8 / scale), reach=50 / scale)
    rise = (positions() - before)[:, 2]
    assert rise[3] == pytest.approx(8)
    assert 8 > rise[2] > rise[1] > 0
    assert rise[4] == pytest.approx(rise[2], abs=1e-4)
    assert np.flatnonzero(rise).tolist() == [1, 2, 3, 4]


def test_the_default_reach_and_tolerance_follow_the_width():
    results = []
    for size in (1.0, 0.05):
        bpy.ops.wm.read_homefile(use_empty=True)
        ops.new_track(size=200 * size, width=10 * size, nodes=80)
        ops.move_nodes(offset=(0, -20 * size, 0))
        moved = positions() / size
        ops.simplify_track()
        results.append((moved, len(track().nodes)))
    (large, many), (small, few) = results
    assert small == pytest.approx(large, abs=0.01)
    assert abs(many - few) <= 1
    assert many < 30


def test_simplify_keeps_the_shape_and_the_nodes_that_were_worked_on():
    blender.add(Level((ring(120),)))
    nodes = blender.markers()
    nodes[17].name = "Mine"
    things.thing("Post", parent=nodes[50])
    ops.simplify_track(tolerance=0.1)
    ids = {node.id for node in track().nodes}
    assert (track().shape, len(ids) < 20, ids >= {1, 17, 50}) == ("smooth", True, True)
    assert np.hypot(*compile_track(track()).centres[:, :2].T) == pytest.approx(100, abs=0.14)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_empties_follow_the_width_until_the_artist_resizes_them(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    ops.new_track(size=8 / scale, width=0.5 / scale, smooth=True)
    assert sizes() == pytest.approx([0.05 / scale] * 12)
    blender.markers()[2].empty_display_size = 7
    select(1, 2)
    shared().width = 0.8 / scale
    assert sizes()[:3] == pytest.approx([0.08 / scale, 7, 0.05 / scale])


def test_mirroring_nodes_mirrors_the_bank_and_the_line():
    ops.new_track(smooth=True, shape="FIGURE_EIGHT")
    select(3, 4)
    shared().bank = math.radians(20)
    ops.optimise_line(objective="time")
    before = compile_track(track())
    select(*range(1, 13))
    bpy.ops.transform.mirror(constraint_axis=(True, False, False), center_override=(0, 0, 0))
    for _ in range(2):
        after = compile_track(track())
        assert track().nodes[2].bank == -20
        for new, old in ((after.line, before.line), (after.left, before.right)):
            assert new * (-1, 1, 1) == pytest.approx(old, abs=0.01)
        bpy.ops.object.transform_apply(location=False, rotation=False)


def hills(size):
    """Returns their height, for points of any shape."""

    def height(points):
        return size * 4 * np.sin(points[..., 0] / size / 20) * np.cos(points[..., 1] / size / 35)

    bpy.ops.mesh.primitive_grid_add(x_subdivisions=120, y_subdivisions=120, size=240 * size)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = height(np.array(vertex.co))
    return height


def clearances(height):
    """Of the road's lowest point across, all along it."""
    corners = compile_track(track()).sectors.corners
    u = np.linspace(0, 1, 9)[:, None, None, None]
    edges = corners[:, :2] * (1 - u) + corners[:, :1:-1] * u
    points = np.concatenate([edges, edges.mean(axis=2, keepdims=True)], axis=2)
    return (points[..., 2] - height(points)).min(axis=2)


@pytest.mark.parametrize("size", [1.0, 0.05])
def test_following_hills_leaves_the_road_between_nodes_on_the_ground(size):
    height = hills(size)
    ops.new_track(smooth=True, size=200 * size, width=10 * size, nodes=8)
    blender.markers()[3].trackwright_node.bank = math.radians(15)
    ops.drop_track(clear_edges=True)
    assert (len(track().nodes), clearances(height).min() < -0.5 * size) == (8, True)
    ops.drop_track(clear_edges=True, follow_hills=True)
    assert 8 < len(track().nodes) < 32
    assert clearances(height).min() > -0.04 * size
    assert clearances(height).max() < 0.5 * size


def test_following_level_ground_adds_no_node_and_lifts_a_bank_clear():
    things.terrain(-5)
    circuit = ring(8, 60)
    nodes = tuple(replace(node, bank=20.0) for node in circuit.nodes)
    blender.add(Level((replace(circuit, nodes=nodes, shape="smooth"),)))
    ops.drop_track(clear_edges=True, follow_hills=True)
    assert len(track().nodes) == 8
    assert compile_track(track()).left[:, 2] == pytest.approx(-5, abs=0.01)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_road_on_the_ground_banks_and_widens_about_its_low_edge(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    bpy.ops.mesh.primitive_plane_add(size=400 / scale)
    blender.add(Level((replace(ring(8, 60), shape="smooth"),)))
    flat = track()
    select(3)
    for name, value in (("bank", 0.4), ("width", 16 / scale), ("bank", 0.1), ("bank", -0.5)):
        setattr(shared(), name, value)
        geometry = compile_track(track())
        low, high = sorted((geometry.left[2, 2], geometry.right[2, 2]))
        assert (low, high > 1) == (pytest.approx(0, abs=1e-3), True)
    shared().bank, shared().width = 0, flat.nodes[2].width / scale
    assert positions() == pytest.approx(np.array([node.position for node in flat.nodes]), abs=1e-3)
    ops.auto_bank(speed=15 / scale)
    assert positions()[:, 2].min() > 1
    assert compile_track(track()).left[:, 2] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("width", [0.5, 0.15])
def test_a_model_road_finds_the_floor_under_its_own_mesh(width):
    bpy.ops.mesh.primitive_plane_add(size=40)
    ops.new_track(shape="OVAL", size=16 * width, width=width, smooth=True)
    ops.auto_bank()
    geometry, count = compile_track(track()), len(track().nodes)
    assert np.abs(geometry.banks).max() > 5
    lows = np.minimum(geometry.left[:count, 2], geometry.right[:count, 2])
    assert lows == pytest.approx(0, abs=0.01 * width)


def test_a_model_road_drops_to_the_floor_under_a_low_bridge():
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.ops.mesh.primitive_plane_add(size=1, location=(2, 0, 0.3))
    road = sprint([(x, 0, 0.05) for x in (0, 2, 4)], width=0.5)
    blender.add(Level((replace(road, shape="smooth"),)))
    ops.drop_track(clear_edges=True, follow_hills=True)
    assert positions()[:, 2] == pytest.approx([0, 0, 0], abs=1e-3)


def test_a_bridge_a_locked_node_and_a_modelled_bank_tilt_about_the_middle():
    blender.add(Level((replace(sprint([(x, 0) for x in (0, 50, 100)]), shape="smooth"),)))
    bpy.ops.mesh.primitive_plane_add(size=400)
    ground, nodes = bpy.context.object, blender.markers()
    nodes[1].location.z, nodes[2].lock_location[2] = 8, True
    select(1, 2)
    shared().bank = math.radians(20)
    assert positions()[:, 2].tolist() == [8, 0, 0]
    ground.rotation_euler.x = math.radians(-20)
    select(3)
    shared().bank = math.radians(20)
    assert positions()[2, 2] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("metres", "decimals", "text"),
    [(0.5, 1, "0.50 m"), (4.26, 0, "4.3 m"), (0, 0, "0 m"), (9.97, 0, "10 m"), (20, 1, "20.0 m")],
)
def test_a_short_distance_shows_two_digits(metres, decimals, text):
    assert installed("addon.wording").distance(metres, decimals) == text


def test_names_reach_the_level_the_problems_and_the_results():
    blender.add(Level((replace(with_branch(ring(), 2, [(0, 60)], 10), shape="smooth"),)))
    fork = blender.markers()[2].trackwright_node
    fork.name, fork.branch.name = "Grandstand", "Pit Lane"
    assert (track().nodes[1].name, track().nodes[1].branch.name) == ("Grandstand", "Pit Lane")
    ops.bake_race(cars=2, laps=1)
    (branch,) = installed("addon.bake.stored").results_of(bakes.bake())["branches"]
    title = installed("addon.ui.race_panels")._title(branch)
    assert title == "Pit Lane from 2 (Grandstand) to 10"
    fork.width = 1
    problems = installed("addon.scene.problems").problems(bpy.context.scene)
    assert "The car is wider than node 2 (Grandstand); widen the road." in [
        each.diagnostic.message for each in problems
    ]


@pytest.mark.parametrize("width", [10.0, 0.5])
def test_a_cars_tag_is_just_over_its_roof(width):
    ops.new_track(smooth=True, size=20 * width, width=width)
    ops.bake_race(cars=1, laps=1)
    (row,) = installed("addon.viewport.standings").standings(bpy.context.scene, bakes.bake())
    assert row.roof[2] == pytest.approx(bakes.cars()[0].dimensions.z, rel=0.25)
