import json
from pathlib import Path

import bpy
from track_tool import at, geometry, route


def codes(stage):
    found = stage.module("addon.scene.problems").problems(bpy.context.scene)
    return [each.diagnostic.code for each in found]


def scenario_blenders_keys_and_the_problems_panel(stage):
    with stage.viewport():
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True, nodes=16)
    yield from stage.open_sidebar()
    yield from stage.click(at(stage, 3))
    yield from stage.press("DEL")
    assert (route(stage)[:3], codes(stage)) == ([1, 2, 4], [])
    yield from stage.press("Z", ctrl=True)
    assert route(stage)[:3] == [1, 2, 3]

    yield from stage.click(at(stage, 2))
    yield from stage.press("D", shift=True)
    yield from stage.click(stage.pixel((30, -10)))
    assert (len(route(stage)), codes(stage)) == (16, ["unreachable_nodes"])
    yield from stage.press("C", ctrl=True)
    yield from stage.press("V", ctrl=True)
    assert codes(stage) == ["unreachable_nodes", "stray_markers"]
    for _ in range(2):
        yield from stage.press("Z", ctrl=True)
    assert codes(stage) == []

    yield from stage.click(at(stage, 1))
    bpy.context.scene.trackwright_selected_nodes.manual_heading = True
    yield from stage.press("R")
    yield from stage.press("Z")
    for _ in range(2):
        yield from stage.send("NINE", "PRESS", unicode="9")
        yield from stage.send("NINE", "RELEASE")
    yield from stage.press("RET")
    assert codes(stage)[0] in {"concave_sector", "twisted_sector"}
    with stage.viewport():
        bpy.ops.object.select_all(action="DESELECT")
    yield from stage.button("trackwright.show_problem")
    with stage.viewport():
        assert len(bpy.context.selected_objects) == 2
    assert stage.space.region_3d.view_distance < 150
    yield from stage.photograph("problem-framed.png")
    yield from stage.button("trackwright.fix_problem")
    assert geometry(stage).diagnostics == ()


def scenario_every_panel_menu_and_dialog_draws(stage):
    addon, drawn = stage.module("addon"), set()
    classes = [c for c in addon._classes(addon._modules()) if hasattr(c, "draw")]

    def watch(cls, draw):
        def watched(self, context):
            drawn.add(cls.__name__)
            draw(self, context)

        cls.draw = watched

    for cls in classes:
        watch(cls, cls.draw)
    with stage.viewport():
        bpy.ops.trackwright.add_sample_level()
    with stage.viewport():
        bpy.ops.trackwright.playtest(races=1)
    core = stage.module("core")
    race = core.Race(stage.level().track(), core.RaceSettings(cars=1, laps=1))
    race.run()
    kept = bpy.context.scene, bpy.data.collections["Valley Circuit"], race.recording(), 0, 55.0
    stage.module("addon.scene.runs").keep_run(*kept)
    origin = core.Origin((0.0, 0.0, 412.5), 47.2, 14.7, credit="© An invented survey")
    track = stage.module("addon.scene.parts").TRACK
    stage.module("addon.scene.origins").set_origin(kept[1], track, origin)
    yield from stage.open_panels()
    bpy.context.scene.trackwright_export.filepath = "//level.tmx"
    bpy.context.scene.frame_set(400)
    bpy.context.scene.trackwright_export.godot_folder = bpy.app.tempdir
    for name in ("Trees", "Item 001", "Valley Circuit 020", "Roads 006"):
        with stage.viewport():
            chosen = [bpy.data.objects[name]]
            stage.module("addon.scene.parts").select(bpy.context, chosen)
        stage.area.tag_redraw()
        yield from stage.wait()
    with stage.viewport():
        bpy.ops.trackwright.set_road_property(key="tolls", value="[1, 2]")
    yield from stage.move((600, 500))
    menus = [c.__name__ for c in classes if issubclass(c, bpy.types.Menu)]
    for name in (*menus, "VIEW3D_MT_add", "TOPBAR_MT_file_import", "TOPBAR_MT_file_export"):
        with stage.viewport():
            bpy.ops.wm.call_menu(name=name)
        yield from stage.wait()
        yield from stage.press("ESC")
    with stage.viewport():
        chosen += [bpy.data.objects["Valley Circuit 020"]]
        stage.module("addon.scene.parts").select(bpy.context, chosen)
    for cls in classes:
        if issubclass(cls, stage.module("addon.ui.layout").Popover):
            with stage.viewport():
                bpy.ops.wm.call_panel(name=cls.__name__)
            yield from stage.press("ESC")

    out = Path(bpy.app.tempdir, "dialog.json")
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    bpy.context.scene.trackwright_export.filepath = str(out.with_suffix(".tmx"))
    with stage.viewport():
        bpy.ops.trackwright.export_level("INVOKE_DEFAULT")
    yield from stage.photograph("export-dialog.png")
    browser = next(area for area in stage.window.screen.areas if area.type == "FILE_BROWSER")
    yield from stage.move((700, 500))
    browser.spaces.active.params.filename = out.name
    yield from stage.press("RET")
    written = json.loads(out.read_text())["roads"]["waypoints"]
    assert len(written) == len(stage.level().roads.waypoints) > 0

    area = stage.area
    area.type = "PREFERENCES"
    with bpy.context.temp_override(window=stage.window, area=area):
        bpy.context.preferences.active_section = "ADDONS"
        bpy.context.window_manager.addon_search = "Trackwright"
        bpy.ops.preferences.addon_expand(module=addon.EXTENSION)
    yield from stage.photograph("preferences.png")
    shown = (bpy.types.Panel, bpy.types.Menu, bpy.types.AddonPreferences)
    missed = {c.__name__ for c in classes if issubclass(c, shown)} - drawn
    assert not missed, missed


def scenario_drop_a_file_orbit_and_rebind_a_key(stage):
    folder = Path(bpy.app.tempdir)
    (folder / "road.csv").write_text("x,y\n0,0\n40,0\n80,5\n")
    with stage.viewport():
        files = [{"name": "road.csv"}]
        bpy.ops.wm.drop_import_file("INVOKE_DEFAULT", directory=str(folder), files=files)
        bpy.ops.trackwright.use_tool(kind="track")
    yield from stage.wait()
    assert route(stage) == [1, 2, 3]

    live = stage.module("addon.scene.live")
    ((_, before),) = live.views(bpy.context.scene)
    rotation = stage.space.region_3d.view_rotation.copy()
    yield from stage.move(stage.pixel((40, -20)))
    yield from stage.press("NUMPAD_4")
    assert stage.space.region_3d.view_rotation != rotation
    assert live.views(bpy.context.scene)[0][1] is before, "orbiting compiles nothing"

    tools = stage.module("addon.viewport.tools")
    keys = stage.module("addon.ui.keys").bindings(bpy.context, tools.TrackTool)
    next(item for item in keys if item.type == "I").type = "K"
    yield from stage.press("I")
    assert route(stage) == [1, 2, 3]
    yield from stage.press("K")
    assert route(stage) == [1, 4, 2, 3]
