"""Follows docs/first-track.md click by click, in Blender's default file and layout."""

import math
from pathlib import Path

import bpy
from bake import running, until
from track_tool import at, geometry, node

LOOP = [
    *((330, 330), (560, 290), (800, 300), (960, 400), (930, 560)),
    *((760, 590), (660, 700), (470, 730), (300, 640), (230, 470)),
]
ROW = 23  # Pixels from one row of buttons to the next.
# Where the search for a button begins, since each place that it tries costs a redraw.
BELOW = {"use_tool": 30, "drop_track": 180, "add_jump": 225, "export_game": 570}
BELOW |= dict.fromkeys(["sculpt_hills", "make_pit_lane", "fit_terrain"], 330)


def click(stage, operator, across=0.6):
    below = BELOW.get(operator, 420)
    yield from stage.button(f"trackwright.{operator}", across=[across], below=below)
    yield from until(lambda: not running(stage), 400)


def column(stage, share):
    return stage.region("UI").x + round(share * stage.region("UI").width)


def stroke(stage, *pixels, **keys):
    yield from stage.move(pixels[0], **keys)
    yield from stage.send("LEFTMOUSE", "PRESS", **keys)
    for pixel in pixels[1:]:
        yield from stage.move(pixel, **keys)
    yield from stage.send("LEFTMOUSE", "RELEASE", **keys)


def find_a_brush(stage):
    """Debian's Blender comes with none."""
    if bpy.context.tool_settings.sculpt.brush is None:
        bpy.data.brushes.new("Draw", mode="SCULPT").asset_mark()
        yield from stage.wait(4)
        with stage.viewport():
            bpy.ops.brush.asset_activate(
                asset_library_type="LOCAL", relative_asset_identifier="Brush/Draw"
            )


def depth(stage, node_id):
    """How far the ground, as it is shown, lies below a node."""
    x, y, z = node(stage, node_id).position
    ground = bpy.data.objects["Terrain"].evaluated_get(bpy.context.view_layer.depsgraph)
    ox, oy, oz = ground.location
    return z - oz - ground.ray_cast((x - ox, y - oy, 99), (0, 0, -1))[1].z


def browser(stage):
    areas = stage.window.screen.areas
    return next((area.spaces.active for area in areas if area.type == "FILE_BROWSER"), None)


def draw_and_race(stage):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    overlay = stage.space.overlay  # The floor is a fifth of each redraw on a virtual screen.
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
    yield from stage.open_sidebar()
    yield from click(stage, "use_tool", 0.25)
    for pixel in [*LOOP, LOOP[0]]:
        yield from stage.click(pixel)
    bpy.context.scene.trackwright_race.laps = 1
    yield from click(stage, "bake_race")
    assert stage.window.screen.is_animation_playing
    assert {"Car 7", "Track Surface"} <= set(bpy.data.objects.keys())
    yield from stage.press("SPACE")
    for row in range(2):  # Look and Vehicle.
        yield from stage.click((column(stage, 0.6), 845 - ROW * row))
        yield from stage.press("K")
    assert stage.level().track().vehicle == stage.module("core.level").VEHICLES["kart"]


def sculpt(stage):
    yield from click(stage, "sculpt_hills", 0.25)
    yield from find_a_brush(stage)
    yield from stroke(stage, (560, 520), (770, 600), (900, 640))
    yield from stroke(stage, (340, 770), (460, 600), ctrl=True)
    yield from stage.button("object.mode_set", across=[0.25], below=180)
    assert depth(stage, 6) < -3, "a hill buries the road"
    yield from click(stage, "drop_track")
    assert node(stage, 6).position[2] > 2


def add_features(stage):
    yield from stage.click(at(stage, 4))
    x, y = stage.handle("BANK")
    yield from stage.drag((x, y), (x, y + 30))
    yield from stage.click(at(stage, 9))
    yield from click(stage, "add_jump", 0.75)
    bridge = column(stage, 0.34), stage.mouse[1]
    yield from stage.click(at(stage, 8))
    yield from stage.click(bridge)

    yield from stage.click(at(stage, 5))
    yield from stage.move((830, 650))
    yield from stage.press("F")
    yield from stage.click((bridge[0], bridge[1] + ROW))  # Dirt.
    yield from stage.click(at(stage, 7))
    yield from stage.click(at(stage, 1))
    yield from stage.move((460, 362))
    yield from stage.press("F")
    yield from click(stage, "make_pit_lane")
    yield from stage.click((668, 352))
    yield from stage.click(at(stage, 3))
    nodes = stage.level().track().nodes
    assert 10 < node(stage, 4).bank < 20
    assert {x.id: x.span for x in nodes if x.span != "ground"} == {8: "bridge", 12: "jump"}
    assert [x.id for x in nodes if x.surface == "dirt"] == [14]
    assert [x.id for x in nodes if x.speed_limit] == [15, 16]
    assert {x.id: x.branch.probability for x in nodes if x.branch} == {1: 0.1, 5: 0.5}


def playtest(stage):
    bpy.context.scene.trackwright_playtest.races = 1
    yield from click(stage, "playtest", 0.5)
    with stage.viewport():
        _, result = stage.module("addon.operators.playtest").active_result(bpy.context)
    assert result.playtest.stretches
    assert not any(each.counts["reset"] for each in result.playtest.stretches)


def move_a_corner(stage):
    before = node(stage, 10).position
    yield from stage.drag(at(stage, 10), (190, 450))
    assert math.dist(node(stage, 10).position, before) > 5
    yield from until(lambda: not stage.module("addon.scene.drags").current())
    depths = [depth(stage, each) for each in (6, 10)]
    assert all(0.2 < each < 0.6 for each in depths), "a fitted ground dips under the road"


def film(stage):
    yield from click(stage, "bake_race")
    yield from stage.press("SPACE")
    yield from click(stage, "trackside_cameras")
    assert stage.space.region_3d.view_perspective == "CAMERA"
    assert sum(bool(each.camera) for each in bpy.context.scene.timeline_markers) > 2


def export(stage):
    desktop = Path(bpy.app.tempdir, "Desktop")
    desktop.mkdir()
    (desktop / "notes.txt").write_text("Mine.")
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from click(stage, "export_game")
    yield from until(lambda: browser(stage) and browser(stage).params)
    browser(stage).params.directory = bytes(desktop) + b"/"
    yield from stage.move((700, 500))
    yield from stage.press("RET")
    yield from stage.wait(6)
    (game,) = (each for each in desktop.iterdir() if each.is_dir())
    assert len(list(desktop.iterdir())) == 2
    (game / "project.godot").unlink()
    yield from click(stage, "export_game")
    assert browser(stage) is None, "the folder is asked for only once"
    assert (game / "project.godot").is_file()


def scenario_from_a_new_file_to_a_game(stage):
    yield from draw_and_race(stage)
    yield from sculpt(stage)
    yield from add_features(stage)
    yield from click(stage, "fit_terrain", 0.5)
    assert geometry(stage).diagnostics == ()
    yield from playtest(stage)
    yield from stage.photograph("first-playtested.png")
    yield from move_a_corner(stage)
    yield from film(stage)
    yield from export(stage)
