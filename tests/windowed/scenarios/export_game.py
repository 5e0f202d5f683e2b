from pathlib import Path

import bpy

BUTTON = "trackwright.export_game"


def browser(stage):
    areas = stage.window.screen.areas
    return next((area.spaces.active for area in areas if area.type == "FILE_BROWSER"), None)


def scenario_pick_a_folder_once_and_then_export_in_one_click(stage):
    desktop = Path(bpy.app.tempdir, "Desktop")
    desktop.mkdir()
    (desktop / "notes.txt").write_text("Mine.")
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with stage.viewport():
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True, nodes=8, smooth=True)
        bpy.ops.mesh.primitive_cube_add(size=8)
    yield from stage.open_panels("TRACKWRIGHT_PT_export", alone=True)
    yield from stage.photograph("game-first.png")

    yield from stage.button(BUTTON)
    yield from stage.wait(6)
    browser(stage).params.directory = bytes(desktop) + b"/"
    yield from stage.move((700, 500))
    yield from stage.photograph("game-dialog.png")
    yield from stage.press("RET")
    yield from stage.wait(6)
    (game,) = (each for each in desktop.iterdir() if each.is_dir())
    assert (game / "project.godot").is_file()
    assert len(list(desktop.iterdir())) == 2

    (game / "project.godot").unlink()
    yield from stage.button(BUTTON)
    yield from stage.wait(6)
    assert browser(stage) is None
    assert (game / "project.godot").is_file()
    yield from stage.photograph("game-exported.png")
