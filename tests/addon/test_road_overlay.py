from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy
from support.towns import TOWNS, grid, road, star, town
from throwaway import installed
from trackwright import Level

overlay = installed("addon.viewport.road_overlay")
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


def test_a_portal_is_ringed_and_a_plain_dead_end_is_not():
    roads = town([(0, 0), (200, 0)], [(1, 2)])
    assert not len(overlay.lanes(view_of(roads))[-1].points)
    first, last = roads.waypoints
    ring = overlay.lanes(view_of(replace(roads, waypoints=(first, replace(last, portal=True)))))[-1]
    assert np.linalg.norm(ring.points - (200, 0, 0), axis=1) == pytest.approx([5.0] * 48, abs=1e-4)


def test_only_minor_roads_stop_and_yield_under_minor_stop():
    view = view_of(star((0, 180, 270), "minor_stop"))
    assert (overlay.signs(view)[0].points[:, 1] < -3).tolist() == [True, True]
    arcs = overlay.turns(view)[0]
    amber = arcs.colours[:, 2] < 0.5
    assert amber[arcs.points[:, 1] < -5].any()
    assert not amber[(arcs.points[:, 1] > 0) & (arcs.points[:, 0] > 7.4)].all()
    assert (overlay.turns(view_of(star((0, 180, 270), "stop")))[0].colours[:, 2] > 0.5).all()


def test_a_street_is_named_now_and_then():
    ids = range(1, 22)
    roads = town([(50 * i, 0) for i in ids], road(ids, name="Mill Lane"))
    names = overlay.numbers(view_of(roads))[1]
    assert {names.text(i) for i in range(len(names.points))} == {"Mill Lane"}
    assert 3 <= len(names.points) <= 5
    assert not len(overlay.numbers(view_of(star()))[1].points)


def test_a_preview_sees_a_far_road_that_it_crosses_and_compiles_no_more(monkeypatch):
    view, sizes = view_of(grid(20)), []
    edits, whole = installed("core.city.edits"), overlay.compile_roads
    monkeypatch.setattr(overlay, "compile_roads", lambda x: sizes.append(len(x.links)) or whole(x))
    edited = edits.extend(view.data, 211, (1250.0, 1050.0, 0.0), 401)
    *_, rings, _, _, _ = overlay.preview(view, edited)
    centres = rings.points.reshape(-1, 32, 3).mean(axis=1)
    assert sorted(np.round(centres[:, :2]).tolist()) == [[1100, 1020], [1200, 1040]]
    assert max(sizes) < len(edited.links) / 5


def test_a_compound_junction_has_one_outline_round_all_its_waypoints():
    points = [(0, 0), (10, 0), (-80, 0), (90, 0), (0, 80), (10, -80)]
    roads = town(points, [(1, 2), (1, 3), (2, 4), (1, 5), (2, 6)], controls={1: "light"})
    sides = overlay.lanes(view_of(roads))[-2].points.reshape(-1, 2, 3)
    assert (sides[:, 1] == np.roll(sides[:, 0], -1, axis=0)).all()
    for point in ((0, 0, 0), (10, 0, 0)):
        assert (np.cross(sides[:, 1] - sides[:, 0], point - sides[:, 0])[:, 2] > 0).all()
    assert len(overlay.signs(view_of(roads))[0].points) == 2 * 4
    assert not len(overlay.lanes(view_of(star()))[-2].points)
