import math
from pathlib import Path

import bpy
from interface import codes


def shows_all(stage, markers=None):
    region, eye = stage.region(), stage.space.region_3d.view_matrix
    places = [node.position for node in markers or stage.level().track().nodes]
    depths = [-(eye @ obj.matrix_world.translation).z for obj in bpy.data.objects]
    inside = [
        0 < x - region.x < region.width and 0 < y - region.y < region.height
        for x, y in map(stage.pixel, places)
    ]
    return all(inside) and stage.space.clip_start < min(depths) < max(depths) < stage.space.clip_end


def redo(stage, **changes):
    for name, value in changes.items():
        setattr(bpy.context.window_manager.operators[-1].properties, name, value)
    with stage.viewport():
        bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
    yield from stage.wait()


def scenario_drop_a_circuit_adjust_it_and_fix_all(stage):
    folder = Path(bpy.app.tempdir)
    turns = [math.tau * step / 40 for step in range(40)]
    rows = [f"{5e5 + 1400 * math.cos(x):.2f},{4e6 + 800 * math.sin(x):.2f}\n" for x in turns]
    (folder / "far.csv").write_text("x,y\n" + "".join(rows))
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.ops.ed.undo_push()
        files = [{"name": "far.csv"}]
        bpy.ops.wm.drop_import_file("INVOKE_DEFAULT", True, directory=str(folder), files=files)
    yield from stage.open_sidebar()
    assert stage.level().origin.position == (5e5, 4e6, 0.0)
    assert "far Surface" in bpy.data.objects
    assert shows_all(stage)

    yield from redo(stage, scale=0.005, width=1.0)
    (track,) = stage.level().tracks
    assert (track.nodes[0].position[0], track.nodes[0].width, codes(stage)) == (7.0, 1.0, [])
    assert track.vehicle.length == 0.45, "Fix All has chosen the model car"
    assert shows_all(stage)
    yield from redo(stage, fix=False)
    assert codes(stage) == ["too_narrow"]
    assert "Cube" not in bpy.data.objects

    # An update from the scene's own export fixes nothing, though the dialog began with Fix All on.
    bpy.ops.trackwright.export_level(filepath=str(folder / "own.json"))
    bpy.data.objects["far 001"].trackwright_node.name = "Newer"
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with stage.viewport():
        bpy.ops.trackwright.import_level("INVOKE_DEFAULT", True)
    yield from stage.wait(4)
    browser = next(x for x in stage.window.screen.areas if x.type == "FILE_BROWSER").spaces.active
    assert browser.active_operator.properties.fix
    browser.params.directory, browser.params.filename = bytes(folder) + b"/", "own.json"
    yield from stage.move((700, 500))
    yield from stage.press("RET")
    yield from stage.press("ESC")  # Closes the warning.
    assert stage.level().track().nodes[0].name == "", "the file has replaced the track"
    assert (len(stage.level().tracks), codes(stage)) == (1, ["too_narrow"])

    yield from stage.button("trackwright.fix_all", across=[0.72])
    assert codes(stage) == []
    yield from stage.move((500, 500))
    yield from stage.press("Z", ctrl=True)
    assert codes(stage) == ["too_narrow"]
    for _ in range(2):
        yield from stage.press("Z", ctrl=True)
    assert not bpy.data.objects, "each import is one step"


def scenario_drop_a_town_and_change_its_side(stage):
    folder = Path(bpy.app.tempdir)
    places = [(0, 0), (4, 0), (0, 4), (-4, 0), (0, -4)]
    nodes = (f'<node id="{i}" lat="{y / 1e3}" lon="{x / 1e3}"/>' for i, (x, y) in enumerate(places))
    street = '<way id="{0}"><nd ref="0"/><nd ref="{0}"/><tag k="highway" v="primary"/></way>'
    ways = map(street.format, range(1, 5))
    (folder / "town.osm").write_text(f"<osm>{''.join([*nodes, *ways])}</osm>")
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.ops.ed.undo_push()
        files = [{"name": "town.osm"}]
        bpy.ops.wm.drop_import_file("INVOKE_DEFAULT", True, directory=str(folder), files=files)
    yield from stage.wait()
    assert "Roads Surface" in bpy.data.objects
    assert shows_all(stage, stage.level().roads.waypoints)
    yield from redo(stage, drive_on="left")
    assert (stage.level().roads.side, len(stage.level().roads.links)) == ("left", 4)
