import json
import math
import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed, ops
from support.shared import CIRCUITS, circuit_path
from support.tiled import node_coordinates, read_with, resave
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Recording, load, save
from trackwright.level import VEHICLES, Level, Link, Origin, Roads, Waypoint
from trackwright.precision import stored
from trackwright.track.geometry import compile_track


def rich_level():
    track = with_branch(ring(), 2, [(30, 62, 1.5)], 9, mode="lead", lead=35.5)
    custom = {"surface": "gravel", "laps": [1, 2], "mixed": [1, "a", None], "deep": {"a": True}}
    track = with_node(track, 4, heading=130.0, pinned=True, racing_line=-0.25, properties=custom)
    track = replace(track, vehicle=VEHICLES["kart"], cut_tolerance=4.0, metric="classic")
    roads = Roads(
        "left",
        (Waypoint(0, (200.0, 0.0, 0.0), "stop"), Waypoint(7, (300.0, 0.0, 2.0), spawn=False)),
        (Link(0, 7, lanes=2, median=1.5, type="highway"),),
    )
    hill = replace(sprint([(0, 200), (50, 200, 3)]), name="Ein sehr langer Name " * 14)
    return stored(Level((track, hill), roads))


def positions():
    return {node.id: node.position for node in blender.level().track().nodes}


@pytest.mark.parametrize("suffix", [".json", ".tmx", ".tmj"])
@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_level_passes_through_a_saved_scene_byte_for_byte(tmp_path, suffix, scale):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    save(rich_level(), first)
    bpy.context.scene.unit_settings.scale_length = scale
    ops.import_level(filepath=str(first))
    blender.save_and_reopen(tmp_path)
    assert blender.level() == rich_level()
    ops.export_level(filepath=str(second))
    assert second.read_bytes() == first.read_bytes()


def test_suzuka_imports_as_empties_at_its_length(tmp_path):
    ops.import_level(filepath=str(circuit_path("Suzuka")))
    blender.save_and_reopen(tmp_path)
    assert [obj.type for obj in bpy.data.objects] == ["EMPTY"] * 1161
    assert compile_track(blender.level().track()).length == pytest.approx(5808.4, rel=1e-3)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if name == "Suzuka" else pytest.mark.exhaustive)
        for name in CIRCUITS
    ],
)
def test_a_real_circuits_map_loads_in_every_reader_where_the_scene_has_it(tmp_path, name):
    ops.import_level(filepath=str(circuit_path(name)))
    blender.save_and_reopen(tmp_path)
    ops.export_level(filepath=str(tmp_path / "map.tmx"))
    scene = [(id_, *obj.matrix_world.translation) for id_, obj in sorted(blender.markers().items())]
    # Tiled saves six digits, which is a tenth of a pixel, or 2.5 cm, on a map of over 2.5 km.
    for reader, found in node_coordinates(tmp_path / "map.tmx").items():
        assert np.array(sorted(found)) == pytest.approx(np.array(scene), abs=0.02), reader


@pytest.mark.parametrize("hide", ["eye", "monitor", "collection", "exclude"])
def test_parented_scaled_and_hidden_nodes_export_where_they_are(tmp_path, hide):
    (part,) = blender.add(Level((ring(8),)))
    root, middle = (bpy.data.objects.new(name, None) for name in ("Root", "Middle"))
    part.objects.link(root)
    part.objects.link(middle)
    middle.parent, middle.location = root, (5, 0, 0)
    for obj in blender.markers().values():
        obj.parent, obj.delta_location = middle, (0, 0, 1)
        obj.matrix_parent_inverse.translation = (0, -3, 0)
    root.location, root.rotation_euler, root.scale = (10, 20, 2), (0, 0, 0.7), (2, 1.5, 1)
    bpy.context.view_layer.update()
    true = [tuple(obj.matrix_world.translation) for _, obj in sorted(blender.markers().items())]
    for obj in part.objects:
        obj.hide_set(hide == "eye")
        obj.hide_viewport = hide == "monitor"
    part.hide_viewport = hide == "collection"
    bpy.context.view_layer.layer_collection.children[0].exclude = hide == "exclude"
    root.location.x += 7
    for _ in range(2):
        ops.export_level(filepath=str(tmp_path / "level.json"))
        found = [node.position for node in load(tmp_path / "level.json").track().nodes]
        assert np.array(found) == pytest.approx(np.add(true, (7, 0, 0)), abs=1e-3)
        blender.save_and_reopen(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("missing.json", None),
        ("empty.csv", b""),
        ("truncated.json", b'{"format": "trackwright", "version": 1, "tracks": [{"na'),
        ("wrong.tmx", b"\x89PNG\r\n\x1a\n\0\0"),
        ("other.json", b'{"name": "package"}'),
        ("picture.png", b"\x89PNG"),
        ("bare.json", b'{"format": "trackwright", "version": 1}'),
    ],
)
def test_a_bad_file_gives_one_sentence_and_changes_nothing(tmp_path, name, content):
    blender.add(Level((ring(),)))
    before = blender.snapshot()
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(RuntimeError, match=name) as caught:
        ops.import_level(filepath=str(tmp_path / name))
    assert len(str(caught.value).strip().splitlines()) == 1
    assert blender.snapshot() == before


def test_a_level_with_errors_is_refused_by_name_unless_it_is_work_in_progress(tmp_path):
    blender.add(Level((ring(),)))
    out = tmp_path / "level.json"
    ops.export_level(filepath=str(out))
    earlier = out.read_bytes()
    blender.markers()[5].location = blender.markers()[6].location
    with pytest.raises(RuntimeError, match=r"nodes \d and \d"):
        ops.export_again()
    with pytest.raises(RuntimeError, match="Cannot export"):
        ops.export_level(filepath=str(tmp_path / "level.tmx"), allow_errors=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [earlier]
    ops.export_level(filepath=str(out), allow_errors=True)
    assert load(out) == blender.level()


def test_settings_are_remembered_and_follow_a_moved_project(tmp_path):
    (tmp_path / "here").mkdir()
    blender.add(Level((ring(),)))
    blender.save_and_reopen(tmp_path / "here")
    ops.export_level(filepath="//level.json", axes="unreal")
    bpy.ops.wm.save_mainfile()
    moved = (tmp_path / "here").rename(tmp_path / "there")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "scene.blend"))
    blender.markers()[1].location.x = 101
    ops.export_again()
    written = json.loads((moved / "level.json").read_text())
    assert written["tracks"][0]["nodes"][0]["position"] == [10100, 0, 0]


def test_a_node_moved_in_tiled_moves_in_the_scene_that_exported_it(tmp_path):
    blender.add(rich_level())
    before, obj = positions(), blender.markers()[3]
    out = tmp_path / "level.tmx"
    ops.export_level(filepath=str(out), pixels_per_metre=2)
    edited = resave("1.8", out, tmp_path / "edited.tmj")
    document = json.loads(edited.read_text())
    objects = [each for layer in document["layers"] for each in layer["objects"]]
    [each for each in objects if each["type"] == "node"][2]["y"] -= 6
    edited.write_text(json.dumps(document))
    resave("1.8", edited, out)
    ops.import_level(filepath=str(out))
    assert len(bpy.data.collections) == 3
    assert obj.location.y == pytest.approx(before[3][1] + 3, abs=0.01)
    moved = with_node(rich_level().tracks[0], 3, position=positions()[3])
    assert blender.level() == replace(rich_level(), tracks=(moved, rich_level().tracks[1]))
    ops.import_level(filepath=str(out), mode="ADD")
    assert len(blender.level().tracks) == 4


def test_rectangles_never_replace_the_track_that_they_came_from(tmp_path):
    blender.add(Level((rich_level().tracks[0],)))
    ops.export_level(filepath=str(tmp_path / "level.tmx"), profile="numbered")
    ops.import_level(filepath=str(tmp_path / "level.tmx"))
    assert blender.level().tracks[0] == rich_level().tracks[0]
    assert len(blender.level().tracks) == 2


@pytest.mark.parametrize(
    ("scale", "x", "y"), [(1.0, 0, 0), (0.01, 0, 0), (1.0, 512_345, 5_412_347)]
)
def test_the_top_down_picture_is_aligned_to_the_pixel(tmp_path, scale, x, y):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((sprint([(0, 0), (70, 10)]),), origin=Origin((x, y, 0.0))))
    bpy.ops.mesh.primitive_plane_add(size=4 / scale, location=(30 / scale, 12 / scale, 5 / scale))
    before = blender.snapshot(), bpy.context.scene.render.engine, len(bpy.data.scenes)
    options = {"image": True, "pixels_per_metre": 2, "source_coordinates": bool(x)}
    ops.export_level(filepath=str(tmp_path / "map.tmx"), **options)
    assert (blender.snapshot(), bpy.context.scene.render.engine, len(bpy.data.scenes)) == before
    frame, _ = read_with("pytiled-parser", tmp_path / "map.tmx")
    assert 'source="map-top.png"' in (tmp_path / "map.tmx").read_text()
    image = bpy.data.images.load(str(tmp_path / "map-top.png"))
    pixels = np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))[::-1]
    rows, columns = np.nonzero(pixels[..., 3] > 0.5)
    left, top = (x + 28 - frame["tw_origin_x"]) * 2, (frame["tw_origin_y"] - y - 14) * 2
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (left, left + 7, top, top + 7)
    assert pixels[rows, columns, :3].mean() > 0.5, "a scene without a sun is still lit"


def test_a_collection_exporter_writes_only_its_collection(tmp_path):
    blender.add(rich_level())
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Circuit"]
    bpy.ops.collection.exporter_add(name="TRACKWRIGHT_FH_tiled")
    exporter = bpy.data.collections["Circuit"].exporters[0]
    exporter.export_properties.filepath = str(tmp_path / "one.tmx")
    bpy.ops.collection.export_all()
    assert load(tmp_path / "one.tmx") == Level(rich_level().tracks[:1])
    assert not bpy.context.scene.trackwright_export.filepath


def test_the_command_exports_with_a_true_status(tmp_path, capsys):
    main = installed("addon.export.command").main
    blender.add(Level((ring(),)))
    blend, out = blender.save_and_reopen(tmp_path), str(tmp_path / "out.tmx")
    assert main(["export", blend, out, "--pixels-per-metre", "8"]) == 0
    assert read_with("PyTMX", out)[0]["tw_pixels_per_metre"] == 8
    assert math.isclose(load(out).track().nodes[0].position[0], 100)
    assert main(["export", str(tmp_path / "gone.blend"), out]) == 1
    assert main(["export", blend, out, "--scene", "Other"]) == 1
    assert "no scene named 'Other'" in capsys.readouterr().err
    assert main(["export"]) == 2


def painted_map(path, **more):
    ground = {"id": 1, "type": "tilelayer", "name": "Ground", "data": [0]}
    size = {"width": 1, "height": 1, "tilewidth": 64, "tileheight": 64}
    origin = [{"name": "tw_origin_x", "type": "float", "value": 0}]
    document = {"type": "map", **size, "layers": [ground], "properties": origin, **more}
    path.write_text(json.dumps(document))
    return str(path)


def test_an_export_warns_of_nodes_off_the_map_and_takes_an_origin_once(tmp_path, capfd):
    blender.add(Level((ring(8, 20.0),)))
    out = painted_map(tmp_path / "web.json")
    ops.export_level(filepath=out, pixels_per_metre=1)
    assert "origin option at -32, 32" in capfd.readouterr().out
    ops.export_level(filepath=out, origin=(-32, 32), image=True)
    ops.export_again()
    assert "off the map" not in capfd.readouterr().out
    layers = json.loads((tmp_path / "web.json").read_text())["layers"]
    assert [each["name"] for each in layers[:2]] == ["Ground", "Picture"]
    assert load(out) == blender.level()
    main = installed("addon.export.command").main
    blend = blender.save_and_reopen(tmp_path)
    assert main(["export", blend, out, "--no-image", "--origin", "-30", "5"]) == 0
    assert "warning: 3 of 8 nodes lie off the map" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("iso.tmj", "isometric"),
        ("taken.tmx", "taken-top.png: it holds"),
        ("level.tmj", "holds a level"),
        ("package.json", "another program's data"),
    ],
)
def test_an_export_refuses_before_it_renders_or_writes(tmp_path, monkeypatch, name, cause):
    blender.add(Level((ring(8),)))
    blend = blender.save_and_reopen(tmp_path)
    painted_map(tmp_path / "iso.tmj", orientation="isometric")
    shutil.copy(blend, tmp_path / "taken-top.png")
    (tmp_path / "level.tmj").write_text('{"format": "trackwright", "version": 1}')
    (tmp_path / "package.json").write_text('{"name": "game"}')
    monkeypatch.delattr(installed("addon.export.job"), "render_top_down")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(RuntimeError, match=cause):
        ops.export_level(filepath=str(tmp_path / name), image=True, merge="iso" in name)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_neither_export_again_nor_the_command_replaces_the_scene(tmp_path, capsys):
    blender.add(Level((ring(8),)))
    out = tmp_path / "out.tmx"
    ops.export_level(filepath=str(out), merge=False)
    blend = blender.save_and_reopen(tmp_path)
    out.unlink()
    out.hardlink_to(blend)
    with pytest.raises(RuntimeError, match="may not replace"):
        ops.export_again()
    assert installed("addon.export.command").main(["export", blend, str(out)]) == 1
    assert "same file as the input" in capsys.readouterr().err
    assert out.samefile(blend)


def test_save_as_csv_replaces_a_run_and_no_circuit(tmp_path):
    (part,) = blender.add(Level((ring(8),)))
    flat = np.zeros((2, 1))
    columns = dict.fromkeys(("headings", "pitches", "speeds", "jumps"), flat)
    recording = Recording(step=0.1, positions=np.ones((2, 1, 3)), **columns)
    installed("addon.scene.runs").keep_run(bpy.context.scene, part, recording, 0, None)
    path = tmp_path / "lap.csv"
    path.write_text("x,y,width\n0,0,9\n50,0,9\n")
    with pytest.raises(RuntimeError, match="holds a circuit"):
        ops.save_run(filepath=str(path))
    assert len(load(path).track().nodes) == 2
    path.write_text("t,x,y\n0,0,9\n")
    ops.save_run(filepath=str(path))
    assert path.read_text() == "t,x,y,z\n0,1,1,1\n0.1,1,1,1\n"


def test_the_options_shown_for_a_json_file_follow_what_it_holds(tmp_path):
    def shown(path):
        layout, settings = Mock(), bpy.context.scene.trackwright_export
        settings.filepath = str(path)
        installed("addon.operators.files").draw_options(layout, settings)
        return {call.args[1] for call in layout.mock_calls if call.args}

    assert shown(tmp_path / "a.json") == {"axes", "source_coordinates", "gltf", "all_keys"}
    assert shown(painted_map(tmp_path / "a.json")) == shown(tmp_path / "a.tmx") > {"merge"}


def test_the_picture_replaces_only_a_picture_that_was_rendered_for_a_map(tmp_path):
    blender.add(Level((ring(8, 20),)))
    picture, options = tmp_path / "map-top.png", {"image": True, "pixels_per_metre": 1}
    own = bpy.data.images.new("Mine", 4, 4)
    own.save(filepath=str(picture))
    before = picture.read_bytes()
    with pytest.raises(RuntimeError, match="a picture that Trackwright did not render"):
        ops.export_level(filepath=str(tmp_path / "map.tmx"), **options)
    assert picture.read_bytes() == before
    picture.unlink()
    for name in ("map.tmx", "map.tmj"):
        ops.export_level(filepath=str(tmp_path / name), **options)
    picture.write_bytes(before)  # Unsigned, as version 1 left them.
    ops.export_level(filepath=str(tmp_path / "map.tmx"), **options)
    assert picture.read_bytes() != before
