import bpy
from bake import contents, hold, invoke, running, until


def shared_circuit(stage, blocks):
    side = blocks + 1
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.city_grid(columns=blocks, rows=blocks, control="light")
        bpy.ops.trackwright.build_road_mesh()
        stops = f"{side + 2} {side + 4} {3 * side + 4} {3 * side + 2}"
        bpy.ops.trackwright.track_from_roads(waypoints=stops, traffic="share")
    scene = bpy.context.scene
    scene.trackwright_race.cars, scene.trackwright_race.laps = 4, 1
    scene.trackwright_traffic.cars, scene.trackwright_traffic.seconds = 120, 10


def scenario_test_drive_through_traffic(stage):
    shared_circuit(stage, 5)
    bpy.context.scene.trackwright_race.player = 3
    yield from stage.open_panels("TRACKWRIGHT_PT_race", "TRACKWRIGHT_PT_traffic", alone=True)
    yield from stage.look((0, 0), 500, 0.5)
    yield from stage.photograph("shared-panels.png")
    before = contents()
    yield from stage.move(stage.pixel((0, 0)))
    yield from invoke(stage, "test_drive")
    drive = running(stage).drive
    cars = [obj for obj in bpy.data.objects if obj.name.startswith("Town Car")]
    lamps = [obj for obj in bpy.data.objects if obj.trackwright_role == "lamp"]
    yield from stage.photograph("shared-grid.png")
    starts = [car.location.copy() for car in cars]
    yield from hold(stage, "W", lambda: drive.state.speed > 8)
    yield from stage.photograph("shared-drive.png")
    assert sum((car.location - x).length > 0.5 for car, x in zip(cars, starts, strict=True)) > 40
    assert sum(lamp.scale.x == 1 for lamp in lamps) == len(lamps) / 3 > 0
    yield from stage.press("ESC")
    yield from until(lambda: not running(stage))
    assert contents() == before
