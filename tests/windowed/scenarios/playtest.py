import math
from dataclasses import replace
from pathlib import Path

import addon_utils
import bpy
import numpy as np
from bake import invoke, running, until

CORNERS = [(0, 0), (120, 0), (165, 45), (120, 90), (70, 60), (40, 150), (0, 185), (-35, 140)]


def workers():
    """The Pythons that Blender has started, on Linux."""
    found = Path("/proc/self/task").glob("*/children")
    children = [pid for each in found for pid in each.read_text().split()]
    return [pid for pid in children if "python" in Path(f"/proc/{pid}/comm").read_text()]


def add_track(stage):
    """Its one checkpoint leaves its northern loop unguarded. A unit is a centimetre."""
    level, scene = stage.module("core.level"), bpy.context.scene
    scene.unit_settings.scale_length = 0.01
    nodes = [
        level.Node(i, (x, y, 0.0), next=i % len(CORNERS) + 1, checkpoint=i == 3)
        for i, (x, y) in enumerate(CORNERS, 1)
    ]
    track = replace(level.Track("Quay", 1, tuple(nodes)), shape="smooth", cut_rule="checkpoints")
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        stage.module("addon.scene.writer").add_level(scene, level.Level((track,)))
        bpy.ops.trackwright.build_track_mesh()
        race = scene.trackwright_race
        race.cars, race.laps, race.worst = 4, 1, 0.2
        bpy.ops.ed.undo_push()


def scenario_playtest(stage):
    stage.module("core.playtesting.workers").Workers._run_here = None  # It would block Blender.
    stored, freshness = (stage.module(f"addon.playtest.{x}") for x in ("stored", "freshness"))

    def ask(question):
        return question(bpy.context.scene, bpy.data.collections["Quay"])

    def start_a_long_one():
        yield from invoke(stage, "playtest", races=900)
        yield from until(workers)

    def has_stopped():
        return not (running(stage) or workers() or stage.window.modal_operators)

    add_track(stage)
    yield from stage.open_panels("TRACKWRIGHT_PT_playtest", alone=True)
    yield from stage.look((9000, 8500), 33000, 0.5)
    stage.space.clip_start, view = 50.0, stage.space.region_3d

    yield from start_a_long_one()
    yield from until(lambda: running(stage).fraction > 0.006)
    yield from stage.move(stage.pixel((0, 0)))
    yield from stage.send("WHEELDOWNMOUSE", "PRESS")
    assert view.view_distance > 33000, "the view moves meanwhile"
    assert not stage.module("addon.scene.drags").is_held()
    yield from stage.photograph("playtest-progress.png")
    yield from stage.button("trackwright.cancel_playtest", across=[0.6])
    yield from stage.move(stage.pixel((0, 0)))
    assert has_stopped()
    for key, ctrl in (("ESC", False), ("Z", True)):
        with stage.viewport():
            bpy.ops.ed.undo_push()
        yield from start_a_long_one()
        yield from stage.press(key, ctrl=ctrl)
        assert has_stopped()
    assert ask(stored.record_of) is None

    bpy.context.scene.trackwright_playtest.races = 3
    yield from stage.button("trackwright.playtest", across=[0.5])
    with stage.viewport():  # Which stops a bake, but no playtest.
        bpy.ops.wm.save_as_mainfile(filepath=str(stage.pictures / "playtest.blend"))
    yield from until(has_stopped)
    assert ask(freshness.why_outdated) is None
    playtest = ask(stored.result_of).playtest
    yield from stage.photograph("playtest-result.png")

    busiest = max(playtest.stretches, key=lambda each: each.counts["pass"])
    yield from stage.button("trackwright.pick_moment", across=[0.48])
    yield from stage.move(stage.pixel(100.0 * np.mean([*busiest.left, *busiest.right], axis=0)))
    yield from stage.photograph("playtest-pick.png")
    yield from stage.press("LEFTMOUSE")
    yield from until(lambda: "Car 3" in bpy.data.objects and has_stopped())
    moment, car = busiest.moments["pass"], bpy.context.view_layer.objects.active
    assert (car.name, stage.window.screen.is_animation_playing) == (f"Car {moment.car}", False)
    assert 0.0 < moment.time - (bpy.context.scene.frame_current - 1) / 24 < 2.1
    assert (view.view_location - car.matrix_world.translation).length < view.view_distance / 2
    yield from stage.photograph("playtest-watch.png")

    cheat = playtest.findings[0]
    yield from stage.button("trackwright.show_finding", across=[0.5])
    assert (cheat.code, math.dist(view.view_location / 100, cheat.position) < 0.1) == (
        "cheat",
        True,
    )
    yield from stage.photograph("playtest-cheat.png")
    before = stage.level().track()
    yield from stage.button("trackwright.fix_cut", across=[0.5])
    assert stage.level().track() != before
    assert ask(freshness.why_outdated) == "The track has changed"
    yield from stage.photograph("playtest-fixed.png")
    yield from stage.press("Z", ctrl=True)
    assert (stage.level().track(), ask(freshness.why_outdated)) == (before, None)

    yield from invoke(stage, "playtest", races=1)
    with stage.viewport():  # The artist grabs a node, and holds it until all the work is done.
        stage.module("addon.scene.parts").select(bpy.context, [bpy.data.objects["Quay 002"]])
    yield from stage.move(stage.pixel((0, 0)))
    yield from stage.press("G")
    yield from stage.move(stage.pixel((500, 0)))
    yield from until(lambda: running(stage).fraction == 1.0)
    assert running(stage)
    yield from stage.press("RET")
    yield from until(has_stopped)
    assert ask(stored.result_of).playtest.settings.races == 1
    assert ask(freshness.why_outdated) == "The track has changed"

    yield from start_a_long_one()
    bpy.ops.wm.open_mainfile(filepath=str(stage.pictures / "playtest.blend"))
    yield from stage.wait(4)
    assert has_stopped()
    yield from start_a_long_one()
    addon_utils.disable("bl_ext.user_default.trackwright")
    yield from stage.move((600, 500))
    assert not workers()
