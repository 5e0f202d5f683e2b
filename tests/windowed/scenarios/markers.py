"""Placing items and boosts by hand, on a track that has every piece of gameplay."""

from dataclasses import replace

import bpy
import numpy as np
from smooth_track import settle
from track_tool import at, geometry, tool

NODES = [
    *((-20, -45, 0), (25, -45, 0), (65, -35, 0), (78, 5, 0), (55, 40, 1), (18, 45, 3.5)),
    *((4, 45, 2), (-35, 42, 0), (-72, 25, 0), (-68, -25, 0)),
]
FIELDS = {
    2: {"speed_limit": 60 / 3.6},
    3: {"barrier": "right", "bank": 10.0},
    4: {"barrier": "right", "bank": 15.0, "checkpoint": True},
    6: {"span": "jump"},
    8: {"surface": "dirt"},
    9: {"surface": "ice", "checkpoint": True},
}


def add_track(stage):
    level = stage.module("core.level")
    nodes = [
        level.Node(i, position, next=i % len(NODES) + 1, **FIELDS.get(i, {}))
        for i, position in enumerate(NODES, 1)
    ]
    track = level.Track("Track", 1, tuple(nodes), shape="smooth", cut_rule="checkpoints")
    track = replace(track, keep_optimal=True, look=level.LOOKS["circuit"])
    with stage.viewport():
        bpy.data.batch_remove(bpy.data.objects[:])
        stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level((track,)))
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()


def markers(stage):
    return stage.level().track().markers


def places(stage):
    return stage.module("core.track.markers").marker_places(geometry(stage))


def scenario_place_and_slide_markers(stage):
    add_track(stage)
    yield from stage.look((15, -5), 190, 0.8)
    yield from stage.open_sidebar()
    yield from stage.popover_button("TRACKWRIGHT_PT_markers", "trackwright.use_marker_tool")
    assert tool(stage) == "trackwright.marker"
    options = bpy.context.scene.trackwright_marker_tool

    yield from stage.move(stage.pixel((0, -45, 0)), ctrl=True)
    yield from stage.photograph("markers-preview.png")
    yield from stage.press("LEFTMOUSE", ctrl=True)
    assert np.allclose(places(stage).across, [-0.75, -0.25, 0.25, 0.75], atol=0.02)
    options.kind = "boost"
    yield from stage.click(stage.pixel((40, 44, 2)))
    options.kind = "camera"
    yield from stage.click(stage.pixel((-55, -35, 0)))
    yield from stage.click(stage.pixel((0, 0, 0)))
    assert [each.kind for each in markers(stage)] == [*["item"] * 4, "boost", "camera"]
    assert not bpy.context.view_layer.objects.selected, "a click beside the road deselects"

    placed = markers(stage)
    yield from stage.drag(stage.pixel(placed[4].position), stage.pixel((74, 15, 0.3)))
    boost = markers(stage)[4]
    assert abs(boost.position[1] - 15) < 3
    assert abs(places(stage).above[4]) < 0.01
    assert 90 < boost.heading < 125, "it turns with the road"
    yield from stage.press("Z", ctrl=True)
    assert markers(stage) == placed

    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="trackwright.track")
    across = places(stage).across
    yield from stage.drag(at(stage, 1), stage.pixel((-20, -58, 0)))
    yield from settle(stage)
    dragged = markers(stage)
    assert dragged[0].position[1] < placed[0].position[1] - 3
    assert np.allclose(places(stage).across, across, atol=0.02)
    yield from stage.press("G")
    yield from stage.move((stage.mouse[0] + 60, stage.mouse[1] + 50))
    assert markers(stage) != dragged
    yield from stage.press("ESC")
    assert markers(stage) == dragged
    yield from stage.press("DEL")
    assert markers(stage) != dragged
    assert np.allclose(places(stage).across, across, atol=0.05)
    yield from stage.press("Z", ctrl=True)
    assert markers(stage) == dragged
    yield from stage.press("Z", ctrl=True)
    assert markers(stage) == placed

    yield from stage.click(at(stage, 2))
    yield from settle(stage)
    yield from stage.photograph("markers-gameplay.png")
    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="trackwright.marker")
    yield from stage.click(stage.pixel(placed[4].position))
    assert bpy.context.view_layer.objects.active.name == "Boost 005"
    yield from stage.look((25, 42, 2), 60, 1.15)
    yield from stage.photograph("markers-jump.png")
    for node in bpy.data.objects:
        node.trackwright_node.checkpoint = False
    yield from stage.look((-10, -40, 0), 80, 1.0)
    yield from settle(stage)
    yield from stage.photograph("markers-automatic.png")
