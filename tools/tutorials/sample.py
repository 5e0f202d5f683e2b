"""Takes the README's picture, of sample.blend in a windowed Blender."""

from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps


def tutorial(stage: "Stage") -> "Steps":
    bpy.ops.wm.open_mainfile(filepath="sample.blend")
    yield from stage.wait(6)
    yield from stage.open_sidebar()
    bpy.context.scene.frame_set(345)
    yield from stage.look((190, 30), 670, 0.85)
    yield from stage.illustrate("sample")
