import math

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed, ops
from support.tracks import ring, with_branch, with_node
from trackwright import Level, Run, compile_track, speed_profile, write_run


def line():
    return np.array([node.racing_line for node in blender.level().track().nodes])


def lap(radius, rows=240):
    """A little over one lap of `ring`, in twelve seconds."""
    angles = np.linspace(-0.1, math.tau + 0.1, rows)
    points = np.stack([radius * np.cos(angles), radius * np.sin(angles), 0 * angles], axis=1)
    return Run(np.linspace(0, 12, rows), points)


@pytest.mark.parametrize("objective", ["curvature", "time"])
def test_optimising_keeps_the_clearance_and_the_pins(objective):
    ops.new_track(shape="FIGURE_EIGHT")
    pinned = blender.markers()[5].trackwright_node
    pinned.pinned, pinned.racing_line = True, 0.25
    before = speed_profile(compile_track(blender.level().track())).lap_time
    ops.optimise_line(objective=objective, clearance=1.5)
    assert np.abs(line()).max() == pytest.approx(0.7, abs=0.03)
    assert line()[4] == 0.25
    assert speed_profile(compile_track(blender.level().track())).lap_time < before
    ops.centre_line()
    assert np.flatnonzero(line()).tolist() == [4]


def test_nodes_narrower_than_the_clearance_are_selected():
    blender.add(Level((with_node(ring(), 7, width=2.5),)))
    ops.optimise_line(clearance=1.5)
    assert [obj.trackwright_node.id for obj in bpy.context.selected_objects] == [7]


def test_learning_from_logs_names_the_nodes_that_none_crossed(tmp_path, capfd):
    track = with_node(with_branch(ring(), 2, [(30, 60)], 9), 25, racing_line=0.5)
    blender.add(Level((track,)))
    write_run(lap(103), tmp_path / "run.csv")
    ops.learn_from_files(directory=str(tmp_path), files=[{"name": "run.csv"}])
    assert line() == pytest.approx([0.6] * 24 + [0.5], abs=0.02)
    assert "no run crossed node 25" in capfd.readouterr().out


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_learning_from_an_animated_object(scale):
    scene = bpy.context.scene
    scene.unit_settings.scale_length = scale
    blender.add(Level((ring(),)))
    car = bpy.data.objects.new("Car", None)
    scene.collection.objects.link(car)
    for frame, point in enumerate(lap(98).points, 1):
        car.location = point / scale
        car.keyframe_insert("location", frame=frame)
    scene.frame_set(17)
    car.select_set(True)
    ops.learn_from_object()
    assert line() == pytest.approx(-0.4, abs=0.02)
    assert scene.frame_current == 17


def test_learning_from_the_runs_in_the_scene():
    (part,) = blender.add(Level((ring(),)))
    with pytest.raises(RuntimeError, match="take a Test Drive first"):
        ops.learn_from_runs()
    run, still = lap(102), np.zeros((240, 1))
    recording = installed("core").Recording(
        step=0.05,
        positions=run.points[:, None],
        headings=still,
        pitches=still,
        speeds=still,
        jumps=still > 0,
    )
    installed("addon.scene.runs").keep_run(bpy.context.scene, part, recording, 0, None)
    ops.learn_from_runs()
    assert line() == pytest.approx(0.4, abs=0.02)
