import math
from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy, ops, parts
from support.towns import TOWNS, grid, road, star, town
from throwaway import installed
from trackwright import Level, Link, compile_roads

LINE = [(0, 0), (50, 0), (100, 0), (150, 0)]


@pytest.fixture(params=[1.0, 0.01])
def scale(request):
    bpy.context.scene.unit_settings.scale_length = request.param
    return request.param


def add(new):
    return blender.add(Level(roads=new))[0]


def roads():
    return blender.level().roads


def select(*ids):
    blender.select(*ids, kind=parts.ROADS)


def ends():
    return {(link.source, link.target) for link in roads().links}


def codes():
    return [each.code for each in compile_roads(roads()).diagnostics]


def shared():
    return bpy.context.scene.trackwright_selected_roads


def add_object(data):
    obj = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(obj)
    parts.select(bpy.context, [obj])
    return obj


def add_curve(points, kind):
    curve = bpy.data.curves.new("Curve", "CURVE")
    spline = curve.splines.new(kind)
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 1.0)
    spline.use_endpoint_u = True
    return add_object(curve)


def test_a_city_grid_is_sound_and_in_metres(scale):
    bpy.context.scene.cursor.location = (100 / scale, 0, 0)
    ops.city_grid()
    assert codes() == []
    assert (len(roads().waypoints), len(roads().links)) == (16, 24)
    assert roads().waypoints[0].position == (-20, -120, 0)
    assert roads().links[0] == Link(1, 2)
    assert len(compile_roads(roads()).light_groups) == 24
    assert {obj.type for obj in bpy.data.objects} == {"EMPTY"}


def test_a_second_grid_joins_the_same_roads_under_new_ids():
    ops.city_grid(columns=1, rows=1)
    bpy.context.scene.cursor.location.x = 200
    ops.city_grid(columns=1, rows=1, type="dirt")
    assert len(bpy.context.selected_objects) == 4
    select(2, 5)
    ops.connect_waypoints()
    assert (len(bpy.data.collections), len(roads().links), codes()) == (1, 9, [])


def test_roads_are_laid_and_taken_up_again(scale):
    add(town(LINE[:2], road([1, 2], lanes=2)))
    select(2)
    ops.extend_road()
    ops.extend_road(location=(100 / scale, 60 / scale, 0))
    assert [each.position for each in roads().waypoints[2:]] == [(100, 0, 0), (100, 60, 0)]
    select(1, 2)
    ops.insert_waypoint()
    select(4, 5)
    ops.connect_waypoints()
    assert ends() == {(1, 5), (5, 2), (2, 3), (3, 4), (4, 5)}
    assert {link.lanes for link in roads().links} == {2}
    ops.disconnect_waypoints()
    select(5, 4)
    ops.dissolve_waypoints()
    assert ends() == {(1, 2), (2, 3)}
    select(3)
    ops.extend_road()
    assert (3, 6) in ends(), "ids are never reused"


def test_one_way_runs_to_the_active_waypoint_flips_and_toggles():
    add(town(LINE, [(1, 2), (3, 2), (3, 4)]))
    select(4, 3, 2, 1)
    ops.make_one_way()
    assert set(roads().links) == set(road([4, 3, 2, 1], one_way=True))
    ops.flip_roads()
    assert set(roads().links) == set(road([1, 2, 3, 4], one_way=True))
    ops.make_one_way()
    assert not any(link.one_way for link in roads().links)


@pytest.mark.parametrize(
    ("name", "ids", "why"),
    [
        ("connect_waypoints", (1, 2), "already joins"),
        ("connect_waypoints", (1,), "Select 2 waypoints"),
        ("disconnect_waypoints", (1, 4), "No road joins"),
        ("flip_roads", (), "Select a waypoint"),
        ("make_one_way", (3,), "No road joins"),
        ("drop_roads", (), "No visible surface"),
        ("roads_from_mesh", (), "Select a mesh"),
        ("roads_from_curves", (), "curves"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(name, ids, why):
    add(town(LINE, [(1, 2)]))
    select(*ids)
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match=why):
        getattr(ops, name)()
    assert blender.snapshot() == before


def test_settings_reach_all_the_roads_among_the_selection_and_are_inherited(scale):
    add(grid(3))
    select(1, 2, 3, 9)
    shared().lanes, shared().type, shared().speed_limit = 2, "highway", 90
    shared().lane_width, shared().median = 4 / scale, 2 / scale
    avenue = {"lanes": 2, "lane_width": 4, "median": 2, "speed_limit": 25, "type": "highway"}
    assert [x for x in roads().links if x != Link(x.source, x.target)] == road([1, 2, 3], **avenue)
    select(3)
    ops.extend_road(location=(300 / scale, 0, 0))
    assert Link(3, 10, **avenue) in roads().links
    assert (shared().lanes, shared().type) == (2, "highway")
    ops.road_preset(type="dirt")
    assert Link(3, 10, 1, 3.0, 0.0, 8.3, "dirt") in roads().links


def test_the_speed_limit_is_in_the_scenes_units(scale):
    add(star())
    select(2)
    assert shared().speed_limit == pytest.approx(50, abs=0.1)
    bpy.context.scene.unit_settings.system = "IMPERIAL"
    shared().speed_limit = 30
    assert [x.speed_limit for x in roads().links] == pytest.approx([13.4112, 13.9, 13.9, 13.9])


def test_signs_lights_start_flags_and_the_side_are_set():
    add(grid(3))
    select(2, 5)
    shared().control, shared().spawn, shared().side = "light", False, "left"
    shared().green, shared().yellow, shared().all_red = 20, 4, 1
    select(4)
    shared().control = "stop"
    assert {each.cycle for each in compile_roads(roads()).light_groups} == {50}
    assert [each.id for each in roads().waypoints if not each.spawn] == [2, 5]
    assert (roads().side, compile_roads(roads()).types[4]) == ("left", "stop_sign")


def test_roads_from_a_mesh_follow_its_transform_and_its_selection(scale):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, size=2)
    obj = bpy.context.object
    obj.scale = (80 / scale,) * 3
    ops.roads_from_mesh(control="stop")
    assert (len(roads().links), codes()) == (12, [])
    assert sum(compile_roads(roads()).link_lengths) == pytest.approx(960)
    assert sum(each.control == "stop" for each in roads().waypoints) == 5
    obj.location.z = 20 / scale
    for each in (*obj.data.vertices, *obj.data.edges, *obj.data.polygons):
        each.select = False
    obj.data.edges[0].select = True
    for index in obj.data.edges[0].vertices:
        obj.data.vertices[index].select = True
    parts.select(bpy.context, [obj])
    bpy.ops.object.mode_set(mode="EDIT")
    ops.roads_from_mesh()
    assert (len(roads().links), bpy.context.mode) == (13, "OBJECT")


def test_roads_from_curves_meet_on_the_level_and_bridge_above_it():
    curves = [
        add_curve([(-100, 0, 0), (-30, 30, 0), (30, -30, 0), (100, 0, 0)], "NURBS"),
        add_curve([(0, -80, 0), (0, 80, 0), (60, 80, 6), (60, -80, 6)], "POLY"),
    ]
    parts.select(bpy.context, curves)
    ops.roads_from_curves()
    types = compile_roads(roads()).types
    found = [each.position for each in roads().waypoints if types[each.id] == "intersection"]
    assert len(found) == 1
    assert math.dist(found[0], (0, 0, 0)) < 1
    assert codes() == []


def test_a_mesh_too_small_for_roads_leaves_nothing_behind():
    bpy.ops.mesh.primitive_plane_add(size=0.5)
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match="scale the source up"):
        ops.roads_from_mesh()
    assert blender.snapshot() == before


def test_roads_drop_through_their_own_mesh_to_the_terrain(scale):
    bpy.ops.mesh.primitive_plane_add(size=500 / scale, location=(0, 0, -7 / scale))
    add(star())
    ops.build_road_mesh()
    ops.drop_roads()
    assert [each.position[2] for each in roads().waypoints] == pytest.approx([-7] * 5, abs=1e-3)


@pytest.mark.parametrize("name", TOWNS)
def test_the_road_mesh_lies_under_every_waypoint_and_is_refreshed_in_place(name, scale):
    add(TOWNS[name]())
    ops.build_road_mesh()
    ops.build_road_mesh()
    (obj,) = [each for each in bpy.data.objects if each.type == "MESH"]
    assert len(obj.data.materials) == 5
    assert obj.data.uv_layers
    bpy.context.view_layer.update()
    for lane in compile_roads(roads()).lanes:
        middle = lane.points[:2].mean(axis=0)
        hit, point, normal, _ = obj.ray_cast((middle + np.array((0, 0, 1))) / scale, (0, 0, -1))
        assert hit
        assert abs(point.z * scale - middle[2]) < 0.2
        assert normal.z > 0.9


def test_a_crossing_is_mended_from_the_problems_panel_with_a_fresh_id():
    add(town([(0, 0), (90, 0), (40, -40), (40, 40), (9, 9)], [(1, 2), (3, 4)]))
    select(5)
    bpy.ops.object.delete()
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    ops.fix_problem(index=[x.diagnostic.code for x in found].index("crossing_without_junction"))
    assert (ends(), codes()) == ({(1, 6), (6, 2), (3, 6), (6, 4)}, [])


def test_an_emptied_collection_does_not_choose_the_driving_side():
    add(star())
    bpy.data.batch_remove(list(bpy.data.objects))
    add(replace(star(), side="left"))
    assert roads().side == "left"


def test_a_grid_goes_beside_a_track_that_is_at_the_cursor():
    ops.new_track()
    ops.city_grid()
    level = blender.level()
    east = max(node.position[0] for node in level.track().nodes)
    assert min(each.position[0] for each in level.roads.waypoints) == pytest.approx(east + 30)


def test_dropped_roads_follow_hills_and_stay_plain_on_the_flat():
    def height(x):
        return 4 * math.sin(max(x, 0) / 25) ** 2

    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=1, size=200)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = height(vertex.co.x)
    ops.city_grid(columns=2, rows=2)
    ops.drop_roads(follow_hills=True)
    roads = blender.level().roads
    at = {each.id: each.position for each in roads.waypoints}
    assert sum(x < -1 for x, _, _ in at.values()) == 3
    for link in roads.links:
        x, _, z = ((a + b) / 2 for a, b in zip(at[link.source], at[link.target], strict=True))
        assert -0.25 < z - height(x) < 0.6
    assert compile_roads(roads).diagnostics == ()
