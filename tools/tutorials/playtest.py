"""Takes the picture of docs/playtest-blender.md: the sample, with too few checkpoints."""

from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps


def tutorial(stage: "Stage") -> "Steps":
    bpy.ops.wm.open_mainfile(filepath="sample.blend")
    yield from stage.wait(6)
    scene, parts = bpy.context.scene, stage.module("addon.scene.parts")
    (track,) = parts.parts(scene.collection, parts.TRACK)
    for number, node in parts.markers_by_id(track, parts.TRACK).items():
        node.trackwright_node.checkpoint = number == 13
    with stage.viewport():
        bpy.ops.trackwright.clear_bake(kind="race")
        bpy.ops.trackwright.playtest()
    yield from stage.open_panels("TRACKWRIGHT_PT_playtest", alone=True)
    yield from stage.look((20, 10), 600, 0.6)
    yield from stage.illustrate("playtest")
