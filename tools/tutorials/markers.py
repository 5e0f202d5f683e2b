"""Takes the picture of docs/markers.md: a track with every piece of gameplay."""

from typing import TYPE_CHECKING, Any

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps

_NODES: tuple[tuple[tuple[float, float, float], dict[str, Any]], ...] = (
    ((-32, -28, 0), {}),
    ((8, -28, 0), {"speed_limit": 60 / 3.6}),
    ((36, -24, 0), {"barrier": "right", "bank": 8.0}),
    ((54, 2, 0), {"barrier": "right", "bank": 14.0, "checkpoint": True}),
    ((36, 28, 0), {}),
    ((2, 32, 3), {"span": "jump"}),
    ((-8, 32, 0.5), {}),
    ((-42, 28, 0), {"surface": "dirt"}),
    ((-60, 0, 0), {"checkpoint": True}),
)


def tutorial(stage: "Stage") -> "Steps":
    level, ops = stage.module("core.level"), bpy.ops.trackwright
    nodes = [
        level.Node(i, position, next=i % len(_NODES) + 1, **fields)
        for i, (position, fields) in enumerate(_NODES, 1)
    ]
    track = level.Track(
        nodes=tuple(nodes),
        shape="smooth",
        cut_rule="checkpoints",
        keep_optimal=True,
        vehicle=level.VEHICLES["kart"],
        look=level.LOOKS["circuit"],
    )
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level((track,)))
        ops.add_markers(kind="item", count=4, location=(-12, -28, 0))
        ops.add_markers(kind="camera", location=(-52, -16, 0))
        ops.add_markers(kind="boost", location=(28, 31, 0))
        bpy.ops.wm.tool_set_by_id(name="trackwright.marker")
    stage.module("addon.viewport.overlay").OverlaySettings.of(bpy.context.scene).numbers = False
    yield from stage.open_sidebar()
    yield from stage.look((12, -6), 145, 0.85)
    yield from stage.wait(20)
    yield from stage.illustrate("markers")
