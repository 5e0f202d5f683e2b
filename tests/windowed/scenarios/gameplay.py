import time
from dataclasses import replace

import bpy


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        yield


def add_stunt_track(stage):
    """A boost, a jump, and then a stretch of dirt with a speed limit, between walls."""
    level = stage.module("core.level")
    places = [(0, 0), (70, 0), (90, 3), (110, 3), (140, 0), (190, 0), (280, 0), (330, 0)]
    nodes = [
        level.Node(i, (x, 0, z), next=i + 1 if i < len(places) - 1 else None, barrier="both")
        for i, (x, z) in enumerate(places)
    ]
    nodes[2] = replace(nodes[2], span="jump")
    nodes[5] = replace(nodes[5], surface="dirt", speed_limit=15)
    markers = tuple(level.Marker(i, "boost", (x, 0, 0), size=6) for i, x in enumerate((45, 200)))
    track = level.Track(nodes=tuple(nodes), markers=markers, look=level.LOOKS["kart"])
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level((track,)))
    with stage.viewport():
        bpy.ops.trackwright.build_track_mesh("EXEC_DEFAULT", True)
        bpy.ops.object.select_all(action="DESELECT")


def scenario_bake_a_jump(stage):
    add_stunt_track(stage)
    scene = bpy.context.scene
    with stage.viewport():
        bpy.ops.trackwright.bake_race(cars=5)
    car, frames = bpy.data.objects["Car 0"], []
    for frame in range(1, scene.frame_end):
        scene.frame_set(frame)
        if 103 < car.location.x < 125:
            frames.append(frame)
    scene.frame_set(frames[0])
    assert car.location.z > 3.5
    yield from stage.look((105, 0), 55, 1.35)
    yield from stage.photograph("jump-baked.png")
    with stage.viewport():
        bpy.ops.trackwright.chase_camera("INVOKE_DEFAULT", True, car=1)
    scene.frame_set(frames[len(frames) // 2])
    yield from stage.photograph("jump-chase.png")


def scenario_test_drive_over_a_jump(stage):
    add_stunt_track(stage)
    bpy.context.scene.trackwright_race.cars = 2
    yield from stage.look((80, 0), 150)
    yield from stage.move(stage.pixel((50, 0)))
    with stage.viewport():
        bpy.ops.trackwright.test_drive("INVOKE_DEFAULT", True)
    (operator,) = stage.module("addon.operators.bakes").RUNNING
    drive = operator.drive
    yield from stage.send("W", "PRESS")
    yield from until(lambda: drive.state.airborne and drive.state.boost)
    yield from stage.photograph("drive-jump.png")
    yield from until(lambda: drive.state.speed_limit and drive.state.boost)
    assert (drive.road(), drive.state.speed) == ("Dirt", 15)
    yield from stage.photograph("drive-limit.png")
    yield from stage.press("ESC")
