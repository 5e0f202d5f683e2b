from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.bakes import cars
from support.blender import bpy, ops
from support.tracks import sprint
from throwaway import installed
from trackwright import VEHICLES, Level

STRAIGHT = sprint([(0, 0), (100, 0), (200, 0)])


@pytest.mark.parametrize("preset", VEHICLES)
def test_a_built_in_car_is_its_vehicles_size_and_stands_on_the_road(preset):
    vehicle = VEHICLES[preset]
    blender.add(Level((replace(STRAIGHT, vehicle=vehicle),)))
    ops.bake_race(cars=1)
    corners = np.array(cars()[0].bound_box)
    assert np.ptp(corners, axis=0)[:2] == pytest.approx((vehicle.length, vehicle.width), abs=0.02)
    assert corners[:, 2].min() == pytest.approx(0, abs=1e-3)


def test_every_car_has_a_colour_of_its_own():
    blender.add(Level((STRAIGHT,)))
    ops.bake_race(cars=14)
    assert len({car.material_slots[0].material.diffuse_color[:] for car in cars()}) == 14
    paints = map(installed("addon.bake.models").paint_of, range(200))
    assert len({paint.colour for paint in paints}) == 200


def artists_car(nose):
    """A box 2 m long, far from the origin, with a child that marks its nose."""
    collection = bpy.data.collections.new("Mine")
    bpy.context.scene.collection.children.link(collection)
    mesh = bpy.data.meshes.new("Body")
    mesh.from_pydata([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], [], [])
    body, tip = bpy.data.objects.new("Body", mesh), bpy.data.objects.new("Nose", None)
    body.location, tip.parent, tip.location = (50, 60, 7), body, nose
    for obj in (body, tip):
        collection.objects.link(obj)
    bpy.context.view_layer.update()
    return body, collection


@pytest.mark.parametrize("model", ["OBJECT", "COLLECTION"])
@pytest.mark.parametrize(
    ("forward", "nose", "fit"),
    [("+X", (1, 0, 0), 0), ("-X", (-1, 0, 0), 0), ("+Y", (0, 1, 0), 1), ("-Y", (0, -1, 0), 0)],
)
def test_the_artists_model_drives_nose_first_and_is_left_alone(model, forward, nose, fit):
    blender.add(Level((STRAIGHT,)))
    settings = bpy.context.scene.trackwright_race
    settings.object, settings.collection = artists_car(nose)
    settings.model, settings.forward, settings.fit = model, forward, bool(fit)
    before = blender.snapshot()[1]
    ops.bake_race(cars=1)
    bpy.context.scene.frame_set(80)
    (tip,) = (
        cars()[0].matrix_world.inverted() @ each.matrix_world.translation
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if "Nose" in each.object.name and (each.is_instance or each.object.name != "Nose")
    )
    size = 2.25 if fit else 1
    assert tip[:] == pytest.approx((size, 0, size), abs=1e-3)
    ops.clear_bake()
    assert blender.snapshot()[1] == before
    assert settings.object.location[:] == (50, 60, 7)


def test_a_baked_car_is_refused_as_a_model():
    blender.add(Level((STRAIGHT,)))
    ops.bake_race(cars=1)
    settings = bpy.context.scene.trackwright_race
    settings.model, settings.object = "OBJECT", cars()[0]
    with pytest.raises(RuntimeError, match="choose a car of your own"):
        ops.bake_race(cars=1)
