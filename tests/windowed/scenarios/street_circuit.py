import bpy
from road_tool import at, roads


def town(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.city_grid()
        bpy.ops.trackwright.use_tool(kind="roads")
        bpy.ops.object.select_all(action="DESELECT")
        bpy.ops.ed.undo_push()
    yield from stage.open_panels("TRACKWRIGHT_PT_track", alone=True)
    yield from stage.look((45, -15), 480, 0.4)


def redo(stage, **changes):
    """As the redo panel does."""
    for name, value in changes.items():
        setattr(bpy.context.window_manager.operators[-1].properties, name, value)
    with stage.viewport():
        bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
    yield from stage.wait(4)


def previewed(stage):
    """The texts beside the waypoints."""
    with stage.viewport():
        drawing = stage.module("addon.viewport.pointer").preview(bpy.context)
    return [x.text(i) for x in drawing if hasattr(x, "text") for i in range(len(x.points))]


def scenario_click_a_circuit_round_a_roundabout(stage):
    yield from town(stage)
    yield from stage.click(at(stage, 6))
    with stage.viewport():
        bpy.ops.trackwright.roundabout("INVOKE_DEFAULT", True)
    assert len(roads(stage).waypoints) == 15 + 16
    yield from redo(stage, radius=20.0, lanes=2)
    assert at(stage, 17) == stage.pixel((-40, -60))
    assert roads(stage).links[-5].lanes == 2
    before = stage.level()

    with stage.viewport():
        bpy.ops.trackwright.track_from_roads("INVOKE_DEFAULT")
    yield from stage.press("RET")
    for id_ in (2, 4, 16):
        yield from stage.click(at(stage, id_))
    yield from stage.press("BACK_SPACE")
    assert previewed(stage) == ["Start", "Via 1", "400 m"]
    yield from stage.press("ESC")
    assert stage.level() == before
    assert not previewed(stage)

    yield from stage.button("trackwright.track_from_roads")
    for pixel in (at(stage, 2), at(stage, 4), stage.pixel((120, 100)), at(stage, 4)):
        yield from stage.click(pixel)
    assert previewed(stage)[2:] == [
        "Via 2",
        "The track passes waypoint 4 already; choose another.",
    ]
    yield from stage.click(at(stage, 10))
    yield from stage.move(at(stage, 2))
    assert previewed(stage)[-1].startswith("Close the circuit")
    yield from stage.photograph("circuit-preview.png")
    yield from stage.press("LEFTMOUSE")
    (track,) = stage.level().tracks
    assert track.traffic == "keep_off"
    assert track.nodes[-1].next == track.start
    assert stage.level().roads == before.roads
    assert not previewed(stage)
    assert bpy.context.window_manager.operators[-1].properties.waypoints == "2 4 16 10"
    yield from stage.photograph("circuit-made.png")

    yield from redo(stage, closed=False, traffic="share")
    (track,) = stage.level().tracks
    assert track.traffic == "share"
    assert track.nodes[-1].next is None
    yield from stage.press("Z", ctrl=True)
    assert stage.level() == before

    with stage.viewport():
        bpy.ops.trackwright.track_from_roads("INVOKE_DEFAULT")
    for id_ in (1, 13):
        yield from stage.click(at(stage, id_))
    yield from stage.press("RET")
    assert [each.name for each in stage.level().tracks] == ["Street Sprint"]
