"""A town on hills with a race through it: what the buttons keep in step."""

from dataclasses import replace

import pytest

from support import blender
from support.blender import bpy, installed, ops
from support.towns import town
from trackwright import Level


def slope(rise=0.05, size=300):
    bpy.ops.mesh.primitive_plane_add(size=size)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = 10 + rise * vertex.co.x
    return bpy.context.object


def flyover():
    """A street along Y, and a bridge over it between waypoints 4 and 5."""
    places = [(0, -40, 0), (0, 40, 0), (-90, 0, 0), (-20, 0, 6.5), (20, 0, 6.5), (90, 0, 0)]
    roads = town(places, [(1, 2), (3, 4), (4, 5), (5, 6)])
    links = tuple(replace(x, span="bridge") if x.source == 4 else x for x in roads.links)
    blender.add(Level(roads=replace(roads, links=links)))
    ops.build_road_mesh()


def heights():
    return [each.position[2] for each in blender.level().roads.waypoints]


def is_outdated():
    bpy.context.view_layer.update()
    check = installed("addon.scene.town_mesh").is_town_outdated
    return check(bpy.context.scene, bpy.data.collections["Roads"])


def mesh_heights():
    return [each.co.z for each in bpy.data.objects["Roads Surface"].data.vertices]


def test_a_towns_mesh_is_outdated_only_by_what_it_would_show():
    flyover()
    waypoint = bpy.data.objects["Roads 001"]
    waypoint.trackwright_waypoint.green = 9
    assert not is_outdated()
    waypoint.location.y -= 5
    assert is_outdated()
    ops.build_road_mesh()
    assert not is_outdated()
    waypoint.trackwright_waypoint.control = "stop"
    assert is_outdated()
    bpy.data.objects.remove(bpy.data.objects["Roads Surface"])
    assert not is_outdated()


def test_the_drop_button_keeps_a_flyover_and_brings_the_mesh_along():
    flyover()
    slope()
    for _ in range(2):
        ops.drop_roads(whole=True, keep_bridges=True, mesh=True)
        assert heights() == pytest.approx([10, 10, 5.5, 15.5, 17.5, 14.5], abs=1e-3)
        assert max(mesh_heights()) > 17.5
        assert not is_outdated()
    ops.drop_roads(whole=True)
    assert heights()[3:5] == pytest.approx([9, 11], abs=1e-3), "a script's drop is as it was"
    assert is_outdated()


def test_fit_terrain_lengthens_a_towns_piers():
    flyover()
    ground = slope(0.0)
    ground.location.z = -12
    assert min(mesh_heights()) > -1
    ops.fit_terrain(terrain=ground.name)
    assert min(mesh_heights()) < -1.5


def circuit(columns):
    ops.city_grid(columns=columns, rows=1, block_x=60, block_y=60)
    ops.track_from_roads(waypoints=f"1 2 {columns + 3}")
    settings = bpy.context.scene.trackwright_traffic
    settings.cars, settings.seconds = 2, 1


def town_cars():
    return [obj for obj in bpy.data.objects if obj.name in {"Town Car 0", "Town Car 1"}]


def test_traffic_that_keeps_off_is_baked_with_the_race_and_lasts_as_long(capfd):
    circuit(3)
    ops.bake_race(cars=1, laps=1)
    assert not town_cars()
    ops.bake_race(cars=1, laps=1, traffic=True)
    scene, places = bpy.context.scene, []
    for frame in (scene.frame_end // 2, scene.frame_end):
        scene.frame_set(frame)
        places.append([car.location[:] for car in town_cars()])
    assert places[0] != places[1]
    bakes = installed("addon.bake.stored").last_bake
    why = installed("addon.bake.freshness").why_outdated
    assert [why(scene, x, bakes(scene, x)) for x in ("race", "traffic")] == [None, None]
    slope()
    ops.drop_roads(whole=True)
    assert "The roads moved without Street Circuit" in capfd.readouterr().out


def test_a_race_that_closes_every_street_is_baked_without_traffic(capfd):
    circuit(1)
    assert ops.bake_race(cars=1, laps=1, traffic=True) == {"FINISHED"}
    assert "No traffic: Street Circuit closes every street" in capfd.readouterr().out
