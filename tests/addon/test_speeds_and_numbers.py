"""Blender shows every speed in the scene's unit, and a car has one number."""

from dataclasses import replace

import pytest

from support import bakes, blender
from support.blender import bpy, installed, ops
from support.tracks import ring, sprint, with_node
from trackwright import Level

wording = installed("addon.wording")
UNITS = [("METRIC", 1.0, 3.6), ("METRIC", 0.01, 3.6), ("IMPERIAL", 0.3048, 2.236936)]


@pytest.mark.parametrize(("system", "scale", "factor"), UNITS)
def test_speed_fields_are_in_the_scenes_unit(system, scale, factor):
    scene = bpy.context.scene
    scene.unit_settings.system, scene.unit_settings.scale_length = system, scale
    (part,) = blender.add(Level((ring(8, 60),)))
    blender.select(1)
    vehicle, nodes = part.trackwright_track.vehicle, scene.trackwright_selected_nodes
    assert vehicle.shown_top_speed == pytest.approx(70 * factor)
    nodes.use_speed_limit = True
    vehicle.shown_top_speed, nodes.speed_limit = 40 * factor, 10 * factor
    track = blender.level().track()
    assert (track.vehicle.top_speed, track.nodes[0].speed_limit) == pytest.approx((40, 10), 1e-5)
    banks = []
    for given in ({"speed": 12 / scale}, {"shown_speed": 12 * factor}):
        ops.auto_bank(whole=True, **given)
        banks.append(blender.level().track().nodes[0].bank)
        ops.auto_bank(whole=True, speed=0)
    assert banks[0] == pytest.approx(banks[1], abs=0.01) != 0


@pytest.mark.parametrize(("system", "unit"), [("METRIC", "km/h"), ("IMPERIAL", "mph")])
def test_reports_give_speeds_in_the_scenes_unit(system, unit):
    bpy.context.scene.unit_settings.system = system
    track = with_node(sprint([(x, 0) for x in range(0, 201, 40)]), 3, span="jump")
    track = with_node(track, 3, position=(80, 0, 2))
    blender.add(Level((replace(track, vehicle=replace(track.vehicle, top_speed=10)),)))
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    index = [each.diagnostic.code for each in found].index("jump_not_cleared")
    with pytest.raises(RuntimeError, match=rf"needs [\d.]+ {unit}, .* has [\d.]+ {unit};"):
        ops.fix_problem(index=index)


def test_only_speeds_are_converted():
    said = wording.with_scene_speeds("Needs 2.05 m/s, up to 1,000 m/s, at 3 m/s² in 4 m.")
    assert said == "Needs 7.4 km/h, up to 3,600 km/h, at 3 m/s² in 4 m."


def test_places_are_ordinals():
    places = " ".join(map(wording.ordinal, (1, 2, 3, 4, 11, 13, 21, 112)))
    assert places == "1st 2nd 3rd 4th 11th 13th 21st 112th"


def test_a_car_keeps_its_number_when_its_name_is_taken():
    scene, naming = bpy.context.scene, installed("addon.bake.naming")
    taken = bpy.data.objects.new("Car 0", None)
    blender.add(Level((sprint([(0, 0), (40, 0), (80, 0)]),)))

    def names():
        rows = installed("addon.viewport.standings").standings(scene, bakes.bake())
        assert sorted((row.car, row.name) for row in rows) == [(0, "Car 0"), (1, "Car 1")]
        return [obj.name for obj in bakes.cars()]

    ops.bake_race(cars=2)
    assert names() == ["Car 0.001", "Car 1"], "as a script has always found them"
    naming.tell_cars_apart(scene)
    ops.bake_race(cars=2)
    assert (names(), taken.name) == ([f"Car 0 ({scene.name})", "Car 1"], "Car 0")
    bakes.cars()[1].name = "Hero"
    assert naming.shown_name(bakes.cars()[1], 1) == "Hero"
