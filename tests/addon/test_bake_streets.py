"""Bakes of towns with portals, and of tracks along their streets."""

from dataclasses import replace

import numpy as np
import pytest

from support import bakes, blender
from support.bakes import cars, matrices, outdated, places
from support.blender import bpy, ops
from support.street_races import grid_circuit
from throwaway import installed
from trackwright import (
    Level,
    Link,
    Race,
    RaceSettings,
    Roads,
    Traffic,
    TrafficSettings,
    Waypoint,
    open_roads,
)

TRACK, ROADS = grid_circuit(block=50.0)
HIGHWAY = Roads(
    waypoints=(Waypoint(1, (0, 0, 0), portal=True), Waypoint(2, (150, 0, 0), portal=True)),
    links=(Link(1, 2, one_way=True),),
)


def bake_highway():
    """The recording, and the frames that fall on its rows."""
    blender.add(Level(roads=HIGHWAY))
    bpy.context.scene.render.fps = 20
    ops.bake_traffic(cars=8, seconds=20)
    traffic = Traffic(HIGHWAY, TrafficSettings(cars=8, seconds=20))
    traffic.run()
    return traffic.recording()


def own_model():
    """A body with keys of its own, a wheel, and a part that is always hidden."""
    bpy.ops.mesh.primitive_cube_add(size=2, location=(0, 0, 1.2))
    body = bpy.context.object
    bpy.ops.mesh.primitive_cylinder_add(radius=0.4, depth=0.2, rotation=(0, np.pi / 2, 0))
    wheel = bpy.context.object
    wheel.name, wheel.parent, wheel.location = "Wheel", body, (1, 0, -0.8)
    bpy.ops.mesh.primitive_cube_add(size=0.2)
    flag = bpy.context.object
    flag.name, flag.parent, flag.hide_render = "Flag", body, True
    flag.keyframe_insert("rotation_euler", frame=1)
    settings = bpy.context.scene.trackwright_traffic
    settings.model, settings.object = "OBJECT", body
    return flag


@pytest.mark.parametrize("model", [None, own_model])
def test_a_car_that_is_away_is_hidden_whole(model, tmp_path):
    flag = model and model()
    recording = bake_highway()
    assert recording.away.any()
    if flag:
        assert len(installed("addon.scene.animation").curves_of(flag)) == 3
    ops.bake_traffic(cars=8, seconds=20)
    blender.save_and_reopen(tmp_path)
    families = [[car, *car.children_recursive] for car in cars("traffic")]
    for row in range(0, len(recording.away), 5):
        bpy.context.scene.frame_set(1 + 2 * row)
        for family, away, place in zip(
            families, recording.away[row], recording.positions[row], strict=True
        ):
            assert {obj.hide_viewport for obj in family} == {away}
            assert all(obj.hide_render == (away or "Flag" in obj.name) for obj in family)
            assert away or family[0].matrix_world.translation[:] == pytest.approx(place, abs=0.02)


def test_no_car_streaks_between_portals_and_its_camera_looks_along_the_road():
    recording = bake_highway()
    car = int(recording.away.sum(axis=0).argmax())
    curve = installed("addon.scene.animation").find_curve(cars("traffic")[car], "location")
    steps = np.abs(np.diff([curve.evaluate(frame) for frame in np.arange(1, 401, 0.25)]))
    assert steps.max() > 100
    assert ((steps < 0.3) | (steps > 100)).all()
    ops.chase_camera(kind="traffic", car=car)
    frames = 1 + 2 * np.flatnonzero(recording.away[:, car])
    poses = matrices([bpy.context.scene.camera], frames)[:, 0]
    assert (-poses[:, 0, 2] * (75 - poses[:, 0, 3]) > 50).all()


def test_cars_show_again_once_the_portals_are_gone():
    recording = bake_highway()
    bpy.context.scene.frame_set(1 + 2 * int(recording.away.any(axis=1).argmax()))
    for obj in blender.markers(blender.parts.ROADS).values():
        obj.trackwright_waypoint.portal = False
        for link in obj.trackwright_waypoint.links:
            link.one_way = False
    ops.bake_traffic(cars=8, seconds=20)
    objects = bakes.bake("traffic").collection.objects
    assert not any(obj.hide_viewport or obj.hide_render for obj in objects)
    ops.clear_bake(kind="traffic")
    assert "Former Traffic" not in bpy.data.collections


def add_circuit(rule):
    blender.add(Level((replace(TRACK, traffic=rule),), ROADS))
    scene = bpy.context.scene
    scene.render.fps = 20
    scene.trackwright_race.cars, scene.trackwright_race.laps = 2, 1
    scene.trackwright_traffic.cars, scene.trackwright_traffic.seconds = 12, 5


def rule_holder():
    return next(each for each in bpy.data.collections if each.name == TRACK.name).trackwright_track


@pytest.mark.parametrize(
    "bake", [ops.bake_race, pytest.param(ops.bake_traffic, marks=pytest.mark.slow)]
)
def test_either_bake_of_shared_streets_gives_both(bake):
    add_circuit("share")
    bake()
    level, traffic = blender.level(), TrafficSettings(cars=12, seconds=5)
    race = Race(level.track(), RaceSettings(cars=2, laps=1), roads=level.roads, traffic=traffic)
    race.run()
    town = race.traffic.recording().positions[:-1:10]
    frames = 1 + 20 * np.arange(len(town))
    assert places(cars("traffic"), frames) == pytest.approx(town, abs=0.02)
    racers = race.recording().positions[::20][: len(town)]
    assert places(cars(), frames) == pytest.approx(racers, abs=0.02)
    assert bakes.bake().last_frame == bakes.bake("traffic").last_frame > 400
    assert (outdated(), outdated("traffic")) == (None, None)

    waypoint = blender.markers(blender.parts.ROADS)[1]
    waypoint.location.x -= 4
    assert {outdated(), outdated("traffic")} == {"The roads have changed"}
    waypoint.location.x += 4
    rule_holder().vehicle.top_speed += 1
    assert {outdated(), outdated("traffic")} == {"The track has changed"}


def test_closed_streets_stay_empty_and_follow_the_track():
    add_circuit("keep_off")
    ops.bake_traffic()
    assert bakes.bake() is None
    traffic = Traffic(open_roads(blender.level()), TrafficSettings(cars=12, seconds=5))
    traffic.run()
    assert places(cars("traffic"), [101])[0] == pytest.approx(traffic.poses().positions, abs=0.02)
    assert outdated("traffic") is None
    rule_holder().traffic = "ignore"
    assert outdated("traffic") == "The track has changed"


@pytest.mark.slow
def test_a_shared_bake_that_fails_late_leaves_both_as_they_were(monkeypatch):
    add_circuit("share")
    ops.bake_race()
    before, jobs = blender.snapshot(), installed("addon.bake.jobs")
    publish = jobs.publish

    def only_traffic(draft, kind, *rest):
        if kind == "race":
            raise installed("core.errors").TrackwrightError("No race today.")
        publish(draft, kind, *rest)

    monkeypatch.setattr(jobs, "publish", only_traffic)
    with pytest.raises(RuntimeError, match="No race today"):
        ops.bake_traffic(cars=3)
    assert blender.snapshot() == before
