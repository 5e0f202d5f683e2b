import random
from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy
from support.towns import TOWNS, grid, star, town
from throwaway import installed
from trackwright import Level

overlay = installed("addon.viewport.road_overlay")
details = installed("addon.viewport.road_junctions")
live = installed("addon.scene.live")


def view_of(roads):
    roads = blender.own(roads)
    return live.View(blender.parts.ROADS, roads, blender.parts.ROADS.compile(roads))


def points(drawing):
    return np.concatenate([each.points for each in drawing])


@pytest.mark.parametrize(
    "roads", [town([], []), town([(0, 0)], [(1, 1)]), *(x() for x in TOWNS.values())]
)
def test_every_layer_draws_any_roads(roads):
    view = view_of(roads)
    for layer in overlay.LAYERS.values():
        assert all(np.isfinite(each.points).all() for each in layer(view))


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_arrows_point_the_way_that_their_side_drives(side, sign):
    (shape,) = overlay.arrows(view_of(town([(0, 0), (200, 0)], [(1, 2)], side)))
    tails, tips = shape.points[::4], shape.points[1::4]
    assert set(np.sign(tips[:, 1])) == {-1, 1}
    assert (np.sign(tips[:, 0] - tails[:, 0]) == sign * np.sign(tips[:, 1])).all()


def test_turn_arcs_join_the_lanes():
    view = view_of(star())
    drawn = overlay.turns(view)[0].points
    for lane in view.compiled.lanes:
        for end in lane.points[[0, -1]]:
            assert np.linalg.norm(drawn - end, axis=1).min() < 1e-3


def test_facing_lights_share_a_colour():
    lines = overlay.signs(view_of(star(control="light")))[0]
    east_west = np.abs(lines.points[:, 0]) > np.abs(lines.points[:, 1])
    groups = [{tuple(each) for each in lines.colours[rows]} for rows in (east_west, ~east_west)]
    assert [len(each) for each in groups] == [1, 1]
    assert groups[0] != groups[1]


def test_only_faulty_roads_are_marked():
    assert not len(points(overlay.faults(view_of(star()))))
    assert len(points(overlay.faults(view_of(star(length=6.0)))))


def test_a_crossing_is_ringed_and_framed_where_the_roads_meet():
    roads = town([(-20, 30), (400, 30), (0, -300), (0, 60)], [(1, 2), (2, 3), (3, 4)])
    rings = overlay.faults(view_of(roads))[0].points
    assert len(rings)
    assert np.linalg.norm(rings - (0, 30, 0), axis=1) == pytest.approx(4.0, abs=1e-4)
    blender.add(Level(roads=roads))
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    index = [each.diagnostic.code for each in found].index("crossing_without_junction")
    blender.ops.show_problem(index=index)
    assert len(bpy.context.selected_objects) == 4
    (area,) = (each for each in bpy.context.screen.areas if each.type == "VIEW_3D")
    assert area.spaces.active.region_3d.view_location[:] == pytest.approx((0, 30, 0), abs=1e-4)


def test_a_toggle_hides_its_layer():
    blender.add(Level(roads=star(control="stop")))
    drawings, settings = (
        installed("addon.viewport.overlay").drawings,
        bpy.context.scene.trackwright_overlay,
    )
    for name in overlay.LAYERS:
        before = len(list(drawings(bpy.context)))
        setattr(settings, name, False)
        assert len(list(drawings(bpy.context))) < before


@pytest.mark.parametrize("seed", range(4))
def test_a_drag_reuses_far_junctions_and_draws_what_a_full_compile_would(seed):
    rng, roads = random.Random(seed), grid(8, 45.0, "light", lanes=2)
    links = [replace(link, one_way=rng.random() < 0.1 * seed) for link in roads.links]
    roads, reused = replace(roads, links=tuple(links)), 0
    before = details.junctions(view_of(roads))
    for _ in range(10):
        waypoints, i = list(roads.waypoints), rng.randrange(64)
        x, y, z = (each + rng.uniform(-15, 15) for each in waypoints[i].position)
        waypoints[i] = replace(waypoints[i], position=(x, y, z))
        roads = replace(roads, waypoints=tuple(waypoints))
        view = view_of(roads)
        found = details.junctions(view)
        reused += any(a is b for a, b in zip(before, found, strict=True))
        before = found
        turns = [turn for each in found for turn in each.turns]
        lines = [line for each in found for line in each.lines]
        for drawn, full, measure in (
            (turns, view.compiled.turns, lambda x: [*x.points.ravel(), x.minor, x.across]),
            (lines, view.compiled.stop_lines, lambda x: np.ravel(x.ends)),
        ):
            a, b = (
                [measure(x) for x in sorted(each, key=lambda x: x.waypoint)]
                for each in (drawn, full)
            )
            np.testing.assert_allclose(a, b, atol=1e-4)
    assert reused
