"""Drop to Terrain among bridges, towns and fitted ground, and the fixes for heights."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed, ops, select
from support.ledges import crossing, hillside, worst_ledge
from support.towns import town
from support.tracks import sprint, with_node
from trackwright import Level, compile_track
from trackwright.track.section import BRIDGE, stretches


def ground(height, scale=1.0):
    bpy.context.scene.unit_settings.scale_length = scale
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100, size=500 / scale)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = height(vertex.co.x * scale, vertex.co.y * scale) / scale
    bpy.context.object.name = "Ground"


def waves(x, _y):
    return 8 * np.sin(x / 25)


def road(z=0.0):
    return replace(sprint([(x, 0, z) for x in range(-200, 201, 50)]), shape="smooth")


def heights():
    return {node.id: node.position[2] for node in blender.level().track().nodes}


def steepest():
    geometry = compile_track(blender.level().track())
    steps = np.diff(geometry.centres[geometry.topology.main], axis=0)
    return (np.abs(steps[:, 2]) / np.hypot(*steps[:, :2].T)).max()


@pytest.mark.parametrize(
    ("span", "z", "ends"),
    [
        ("bridge", 9, 9),
        ("bridge", -9, 0),
        ("jump", 9, 9),
        ("tunnel", 9, 0),
        ("tunnel", -9, -9),
    ],
)
def test_a_span_stays_and_its_ends_only_leave_a_senseless_place(span, z, ends):
    ground(lambda x, _: 20.0 * (abs(x) < 30))
    blender.add(Level((with_node(with_node(road(z), 4, span=span), 5, span=span),)))
    ops.drop_track()
    assert list(heights().values()) == pytest.approx([0, 0, 0, ends, z, ends, 0, 0, 0], abs=1e-4)


def test_following_hills_adds_and_lifts_nothing_along_a_span():
    ground(waves)
    blender.add(Level((with_node(with_node(road(-10), 4, span="tunnel"), 5, span="tunnel"),)))
    ops.drop_track(clear_edges=True, follow_hills=True)
    nodes = blender.level().track().nodes
    assert len(nodes) > 12
    along = [(x.id, x.position[2], x.span) for x in nodes if abs(x.position[0]) <= 50]
    assert sorted(along) == [(4, -10, "tunnel"), (5, -10, "tunnel"), (6, -10, "ground")]


@pytest.mark.parametrize("scale", [1.0, 0.01])
@pytest.mark.parametrize("follow", [False, True])
def test_a_drop_eases_gradients_only_when_asked(scale, follow):
    ground(waves, scale)
    blender.add(Level((road(30),)))
    ops.drop_track(follow_hills=follow, max_gradient=10)
    assert 0.09 < steepest() < 0.1005
    assert abs(np.mean(list(heights().values()))) < 1
    ops.drop_track(follow_hills=follow)
    assert steepest() > 0.25


def test_easing_meets_the_nodes_that_stay_or_warns(capfd):
    ground(lambda *_: 0.0)
    blender.add(Level((with_node(road(8), 1, span="bridge"),)))
    ops.drop_track(max_gradient=10)
    assert (heights()[2], heights()[3] > 2, heights()[9]) == (8, True, pytest.approx(0, abs=1e-4))
    assert steepest() < 0.1005
    assert "steeper" not in capfd.readouterr().out
    before = heights()
    select(3, 4)
    ops.drop_track(max_gradient=1)
    assert {id_ for id_, z in heights().items() if z != before[id_]} == {3, 4}
    assert "still steeper than 1% at nodes 3 and 4" in capfd.readouterr().out


def test_a_track_lands_on_a_towns_road_and_the_town_looks_through_both():
    ground(lambda *_: 0.0)
    blender.add(Level((road(9),), town([(0, -100, 3), (0, 100, 3)], [(1, 2)])))
    ops.build_road_mesh()
    ops.build_track_mesh()
    ops.drop_track(whole=True)
    assert list(heights().values()) == pytest.approx([0, 0, 0, 0, 3, 0, 0, 0, 0], abs=0.1)
    ops.drop_roads(whole=True)
    assert [x.position[2] for x in blender.level().roads.waypoints] == pytest.approx(
        [0, 0], abs=1e-4
    )


def test_a_drop_sees_the_ground_as_it_was_before_fitting_and_a_town_in_its_cutting():
    ground(lambda *_: 0.0)
    blender.add(Level((road(6),), town([(0, -100, -5), (0, 100, -5)], [(1, 2)])))
    ops.build_road_mesh()
    ops.fit_terrain(terrain="Ground")
    ops.drop_track(whole=True)
    assert list(heights().values()) == pytest.approx([0, 0, 0, 0, -5, 0, 0, 0, 0], abs=0.1)
    assert bpy.data.objects["Ground"].modifiers[0].show_viewport


def test_a_fork_that_is_dropped_on_hills_is_one_surface():
    ground(lambda x, y: 0.1 * x + 3 * np.sin(y / 40))
    blender.add(Level((hillside(1, "smooth"),)))
    ops.drop_track(clear_edges=True, follow_hills=True)
    geometry = compile_track(blender.level().track())
    assert not geometry.diagnostics
    assert worst_ledge(geometry)[0] < 0.03


@pytest.mark.parametrize(
    "track",
    [
        with_node(road(), 5, position=(0, 0, 20)),
        crossing(1, "straight", 0.04),
        crossing(2, "smooth", 0.25),
        hillside(1, "straight"),
    ],
)
def test_the_problems_panel_mends_heights(track):
    blender.add(Level((track,)))
    problems = installed("addon.scene.problems").problems
    assert problems(bpy.context.scene)
    for _ in problems(bpy.context.scene):
        if problems(bpy.context.scene):
            ops.fix_problem(index=0)
    assert not problems(bpy.context.scene)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_wide_track_lands_on_a_street_in_a_cutting(scale):
    ground(lambda *_: 0.0, scale)
    blender.add(Level((), town([(-220, 0, -8), (220, 0, -3)], [(1, 2)])))
    ops.build_road_mesh()
    ops.fit_terrain(terrain="Ground")
    blender.add(Level((sprint([(x, 0, 9) for x in (-100, 0, 100)], width=14.0),)))
    for _ in range(2):
        ops.drop_track(whole=True, clear_edges=True, follow_hills=True)
        assert list(heights().values()) == pytest.approx([-6.64, -5.5, -4.36], abs=0.1)


def headroom():
    """Where a new figure-eight crosses itself: the bridge's height, less the other road's."""
    geometry = compile_track(blender.level().track())
    middles, aloft = geometry.sectors.corners.mean(axis=1), stretches(geometry, "span") == BRIDGE
    upper, lower = (x[np.hypot(*x.T[:2]).argmin(), 2] for x in (middles[aloft], middles[~aloft]))
    return upper - lower


@pytest.mark.parametrize("nodes", [8, 12, 13, 60])
def test_only_a_smooth_figure_eight_has_its_bridge_marked(nodes):
    ops.new_track(shape="FIGURE_EIGHT", nodes=nodes)
    assert {node.span for node in blender.level().track().nodes} == {"ground"}
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    ops.new_track(shape="FIGURE_EIGHT", nodes=nodes, smooth=True)
    geometry = compile_track(blender.level().track())
    assert 0.1 < geometry.sectors.lengths @ stretches(geometry, "span") / geometry.length < 0.4
    assert headroom() == pytest.approx(6, abs=0.7)


@pytest.mark.parametrize(
    "options", [{"max_gradient": 12}, {"clear_edges": True, "follow_hills": True}]
)
@pytest.mark.parametrize(("level", "rough"), [(0, 0), (25, 0.3), (-25, 0.3), (6, 1)])
def test_a_bridge_over_the_track_keeps_its_headroom(level, rough, options):
    ground(lambda x, y: level + rough * waves(x + 30, y))
    ops.new_track(shape="FIGURE_EIGHT", smooth=True)
    for _ in range(2):
        ops.drop_track(**options)
        assert 5.5 < headroom() < 7
        codes = {each.code for each in compile_track(blender.level().track()).diagnostics}
        assert codes <= ({"too_steep"} if rough == 1 and "follow_hills" in options else set())
    assert np.median(list(heights().values())) == pytest.approx(level, abs=3 + 5 * rough)
    if "max_gradient" in options:
        assert steepest() < 0.1205


@pytest.mark.parametrize(("level", "gap"), [(-9, 39), (9, 21), (40, 10)])
def test_a_viaduct_over_the_track_only_gives_way(level, gap):
    ground(lambda *_: level)
    ops.new_track(shape="FIGURE_EIGHT", smooth=True)
    for obj in blender.markers().values():
        obj.location.z *= 5
    ops.drop_track()
    assert headroom() == pytest.approx(gap, abs=1)
