import time
from dataclasses import replace

import bpy


def add_track(stage, **settings):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True, **settings)
        bpy.ops.trackwright.build_track_mesh("EXEC_DEFAULT", True)
        bpy.ops.object.select_all(action="DESELECT")


def running(stage):
    return next(iter(stage.module("addon.operators.bakes").RUNNING), None)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        yield


def invoke(stage, name, **arguments):
    with stage.viewport():
        assert getattr(bpy.ops.trackwright, name)("INVOKE_DEFAULT", True, **arguments)
    yield from stage.wait()


def contents():
    kinds = ("objects", "collections", "meshes", "materials", "actions")
    scene = bpy.context.scene
    names = [sorted(each.name for each in getattr(bpy.data, kind)) for kind in kinds]
    return names, scene.frame_end, len(scene.timeline_markers)


def scenario_bake_a_race_with_a_click(stage):
    add_track(stage, shape="FIGURE_EIGHT")
    scene = bpy.context.scene
    scene.trackwright_race.laps = 2
    yield from stage.open_sidebar()
    empty = contents()
    yield from stage.button("trackwright.bake_race")
    yield from until(lambda: "Car 7" in bpy.data.objects and not running(stage))
    assert stage.window.screen.is_animation_playing
    assert scene.frame_end > 1000
    grid = bpy.data.objects["Car 0"].matrix_world.translation.copy()
    yield from until(lambda: (bpy.data.objects["Car 0"].matrix_world.translation - grid).length > 1)
    yield from stage.press("SPACE")
    assert not stage.window.screen.is_animation_playing
    scene.frame_set(900)
    yield from stage.photograph("race-standings.png")

    baked = contents()
    yield from invoke(stage, "bake_race", laps=500)
    yield from until(lambda: running(stage).fraction > 0.01)
    distance = stage.space.region_3d.view_distance
    yield from stage.move(stage.pixel((0, 0)))
    yield from stage.send("WHEELUPMOUSE", "PRESS")
    assert stage.space.region_3d.view_distance < distance, "the view moves during a bake"
    yield from stage.photograph("race-progress.png")
    yield from stage.press("ESC")
    assert not running(stage)
    assert contents() == baked

    yield from invoke(stage, "chase_camera", car=5)
    assert stage.space.region_3d.view_perspective == "CAMERA"
    bpy.data.collections["Track"].objects[3].location.x += 1
    yield from stage.photograph("race-chase.png")
    yield from invoke(stage, "chase_camera")
    assert stage.space.region_3d.view_perspective == "PERSP"
    for _ in range(3):
        yield from stage.press("Z", ctrl=True)
    assert contents() == empty
    yield from stage.press("Z", ctrl=True, shift=True)
    assert contents() == baked


def scenario_watch_through_the_cameras(stage):
    add_track(stage, shape="FIGURE_EIGHT")
    scene, overlay = bpy.context.scene, stage.space.overlay
    overlay.show_cursor = False
    with stage.viewport():
        bpy.ops.trackwright.bake_race(cars=4, laps=1)
    scene.frame_set(150)
    yield from stage.open_sidebar()
    yield from stage.button("trackwright.trackside_cameras")
    assert scene.camera.name.startswith("Trackside")
    assert (overlay.show_extras, overlay.show_relationship_lines) == (False, False)
    yield from stage.photograph("race-trackside.png")
    yield from stage.move(stage.pixel(bpy.data.objects["Car 0"].location))
    for filming in (False, True):  # Blender's own way out of a camera's view, and back.
        yield from stage.press("NUMPAD_0")
        yield from until(lambda now=filming: overlay.show_extras != now, 5)
    yield from invoke(stage, "chase_camera", car=3)
    assert (scene.camera.name, overlay.show_extras) == ("Chase Camera", False)
    yield from stage.photograph("race-chase-clear.png")
    yield from invoke(stage, "chase_camera", car=3)
    assert (overlay.show_extras, overlay.show_cursor) == (True, False)

    yield from invoke(stage, "trackside_cameras")
    path = str(stage.pictures / "filming.blend")
    with stage.viewport():
        bpy.ops.wm.save_as_mainfile(filepath=path)
    yield from until(lambda: not overlay.show_extras, 5)
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from until(lambda: not stage.space.overlay.show_extras, 5)
    yield from invoke(stage, "clear_bake")
    assert (stage.space.overlay.show_extras, bpy.context.scene.camera.name) == (True, "Camera")


def view(stage):
    view, space = stage.space.region_3d, stage.space
    pose = view.view_location[:], view.view_rotation[:], view.view_distance, view.view_perspective
    return pose, space.clip_start, space.clip_end, space.show_region_ui, space.overlay.show_extras


def hold(stage, key, condition):
    yield from stage.send(key, "PRESS")
    yield from until(condition)
    yield from stage.send(key, "RELEASE")


def scenario_test_drive_with_real_keys(stage):
    add_track(stage, size=400, width=20)
    bpy.context.scene.trackwright_race.player = 3
    with stage.viewport():
        bpy.ops.trackwright.bake_race(laps=1)
    yield from stage.open_sidebar()
    before = view(stage), contents()
    yield from stage.move(stage.pixel((0, 0)))
    yield from invoke(stage, "test_drive")
    drive = running(stage).drive
    assert view(stage) != before[0]
    assert not bpy.data.objects["Car 0"].visible_get()
    yield from stage.photograph("drive-grid.png")

    yield from hold(stage, "UP_ARROW", lambda: drive.state.speed > 6)
    for key, side in (("A", 1), ("RIGHT_ARROW", -1)):
        start = drive.state.heading
        yield from hold(stage, key, lambda a=start, s=side: (drive.state.heading - a) * s > 3)
    yield from stage.photograph("drive-racing.png")
    assert bpy.data.objects["Wheel FL of Driver 3"].rotation_euler.y != 0.0
    assert (
        stage.space.region_3d.view_location.xy - bpy.data.objects["Driver 3"].location.xy
    ).length < 0.01
    yield from hold(stage, "S", lambda: drive.state.speed < -1)
    yield from stage.press("R")
    yield from until(lambda: drive.state.speed == 0)
    yield from hold(stage, "W", lambda: drive.state.speed > 3)
    yield from stage.press("ESC")
    assert (view(stage), contents()) == before
    assert bpy.data.objects["Car 0"].visible_get()

    (run,) = stage.module("addon.scene.runs").stored_runs(
        bpy.context.scene, bpy.data.collections["Track"]
    )
    assert abs(run.points[-1] - drive.state.position).max() < 1e-3
    yield from invoke(stage, "bake_ghost")
    yield from until(lambda: stage.window.screen.is_animation_playing)
    yield from stage.press("SPACE")
    bpy.context.scene.frame_set(60)
    yield from invoke(stage, "chase_camera", kind="ghost")
    yield from stage.photograph("drive-ghost.png")

    yield from invoke(stage, "test_drive")
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from stage.wait(4)
    assert not running(stage), "opening a file ends the drive"


def scenario_drive_to_the_finish_and_read_the_results(stage):
    level = stage.module("core.level")
    places = [(0, 0), (40, 0), (100, 0), (130, 0), (70, -12)]
    nodes = [
        level.Node(i, (x, y, 0), next=following)
        for i, ((x, y), following) in enumerate(zip(places, [1, 2, 3, None, 2], strict=True))
    ]
    nodes[1] = replace(nodes[1], branch=level.Branch(4, "chance"))
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    stage.module("addon.scene.writer").add_level(
        scene, level.Level((level.Track(nodes=tuple(nodes)),))
    )
    scene.trackwright_race.cars = 2
    yield from stage.look((80, 0), 150)
    yield from stage.move(stage.pixel((50, 0)))
    yield from invoke(stage, "test_drive")
    yield from hold(stage, "W", lambda: not running(stage))
    assert scene.trackwright_runs.runs[0].best_lap > 5
    with stage.viewport():
        bpy.ops.trackwright.bake_race(cars=3, seed=1)
    scene.frame_set(scene.frame_end - 5)
    yield from stage.open_sidebar()
    with stage.viewport():
        bpy.ops.wm.call_panel(name="TRACKWRIGHT_PT_results")
    yield from stage.photograph("race-results.png")


def scenario_bake_traffic(stage):
    level = stage.module("core.level")
    arms = [(0, 0), (70, 0), (0, 70), (-70, 0), (0, -70), (70, 70), (140, 0), (-70, -70)]
    waypoints = [level.Waypoint(i, (x, y, 0)) for i, (x, y) in enumerate(arms)]
    waypoints[:2] = replace(waypoints[0], control="light"), replace(waypoints[1], control="stop")
    pairs = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 5), (5, 2), (1, 6), (3, 7), (7, 4)]
    roads = level.Roads(waypoints=tuple(waypoints), links=tuple(level.Link(*p) for p in pairs))
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level(roads=roads))
    yield from stage.look((10, 0), 60, 1.0)
    yield from stage.open_sidebar()
    yield from invoke(stage, "bake_traffic")
    yield from until(lambda: stage.window.screen.is_animation_playing)
    yield from stage.move(stage.pixel((0, 0)))
    yield from stage.press("SPACE")
    bpy.context.scene.frame_set(600)
    assert sum(obj.scale.x == 1 for obj in bpy.data.objects if obj.trackwright_role == "lamp") == 4
    yield from stage.photograph("traffic-baked.png")
