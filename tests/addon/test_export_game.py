"""Export for Game: its ways in, what the scene remembers, and the files against each other."""

import json
from dataclasses import replace

import numpy as np
import pytest

from support import blender, terrains, things
from support.blender import bpy, installed, ops
from support.dressed import hill_circuit
from support.scene_models import Colliders, box
from support.shared import ROOT
from support.state import differences, file_state
from support.tracks import ring, sprint, with_node
from trackwright import Level

game_folder = installed("addon.export.game_folder").game_folder
MODEL, LEVEL = "trackwright/level.glb", "trackwright/level.trackwright"


def files(folder):
    return {
        x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*") if x.is_file()
    }


def small():
    blender.add(Level((ring(8, 30.0),)))
    box("Shed")


def imported(folder):
    """The game's colliders as Blender's importer reads them, and the paths from the JSON."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / MODEL))
    solid = [obj for obj in bpy.context.scene.objects if "surface" in obj]
    colliders = Colliders([(x["role"], x["surface"], terrains.Surface(x).triangles) for x in solid])
    track = json.loads((folder / LEVEL).read_bytes())["tracks"][0]
    paths = [np.array(x["points"])[:, [0, 2, 1]] * (1, -1, 1) for x in track["derived"]["paths"]]
    return colliders, paths


@pytest.mark.exhaustive
def test_the_sample_lines_up_in_its_own_colours_and_nothing_is_in_a_cars_way(tmp_path, capfd):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    shown = {x.name: x.diffuse_color[:3] for x in bpy.data.materials}
    road = terrains.on_road(blender.level().track(), (-0.95, 0.95), count=6000)
    landing, lip = (-114.1, -6), (-99.9, 6)  # The corners of the jump's gap.
    before = file_state()
    ops.export_game(directory=str(tmp_path), target="GODOT")
    assert differences(before, file_state()) == [("scenes", "Scene", "trackwright_export")]
    assert "Warning" not in capfd.readouterr().out

    colliders, paths = imported(tmp_path)
    driven = np.concatenate(paths)
    aloft = np.all((landing < driven[:, :2]) & (driven[:, :2] < lip), axis=1)
    kinds, gap = colliders.under(np.concatenate([road, driven[~aloft]]))
    assert (kinds, gap < 0.03) == ({("road", "asphalt"), ("road", "dirt")}, True)
    for path in paths:
        for start, step in zip(np.add(path, (0, 0, 0.2)), np.diff(path, axis=0), strict=False):
            assert colliders.tree.ray_cast(start, step, np.linalg.norm(step))[0] is None
    names = {obj.name.split()[0].removesuffix("-col") for obj in bpy.context.scene.objects}
    assert names == {"Valley", "Roads", "Terrain", "Trees", "Buildings"}
    assert len(bpy.data.materials) > 12
    for each in bpy.data.materials:
        colour = each.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value
        assert colour[:3] == pytest.approx(shown[each.name], abs=1e-4)


@pytest.mark.parametrize(("unit", "size"), [(0.01, 1.0), (1.0, 0.1), (7.5, 1.0)])
def test_the_model_lines_up_with_the_json_at_any_unit_scale(unit, size, tmp_path):
    bpy.context.scene.unit_settings.scale_length = unit
    track = hill_circuit(2, "plain", scale=0.4 * size, branch=False)
    blender.add(Level((track,)))
    bpy.context.scene.collection.children[0].trackwright_track.vehicle.preset = (
        "kart" if size == 1 else "model"
    )
    terrains.grid(lambda x, _: 0 * x - 6 * size / unit, 200 * size / unit, 1)
    box("Shed", 3 * size / unit, (0, 5 * size / unit, 0))
    ops.export_game(directory=str(tmp_path), target="GODOT")
    colliders, (path,) = imported(tmp_path)
    kinds, gap = colliders.under(path, size)
    assert (kinds, gap < 0.03 * size) == ({("road", "asphalt")}, True)
    kinds, gap = colliders.under(np.array([(0, 5, 3), (0, -5, -6)]) * size, size)
    assert (kinds, gap < 1e-3) == ({("scenery", "wall"), ("terrain", "grass")}, True)


def test_every_way_gives_the_same_game_and_the_scene_remembers_it(tmp_path):
    small()
    blender.save_and_reopen(tmp_path)
    ops.export_level(filepath=str(tmp_path / "level.json"))
    with pytest.raises(RuntimeError, match="No folder was named"):
        ops.export_game()
    ops.export_game(directory=str(tmp_path / "game"))
    first, blend = files(tmp_path / "game"), blender.save_and_reopen(tmp_path)
    assert bpy.context.scene.trackwright_export.godot_folder == "//game"
    assert b'"Shed-col"' in first[MODEL]
    (tmp_path / "level.json").unlink()
    for again in (ops.export_game, ops.export_again):
        (tmp_path / "game" / MODEL).unlink()
        again()
        assert files(tmp_path / "game") == first
    assert not (tmp_path / "level.json").exists()
    ops.export_again(file=True)
    assert (tmp_path / "level.json").exists()
    main = installed("addon.export.command").main
    assert main(["export", blend, str(tmp_path / "built"), "--format", "godot"]) == 0
    assert files(tmp_path / "built") == first


def test_a_warning_of_the_level_is_reported_once(tmp_path, capfd):
    blender.add(Level((with_node(ring(8, 30.0), 3, span="jump"),)))
    ops.export_game(directory=str(tmp_path), target="WEB")
    assert capfd.readouterr().out.count("The jump at node") == 1


def test_the_active_track_is_the_one_raced(tmp_path):
    _, other = blender.add(Level((ring(6, 30.0), replace(ring(6, 60.0), name="Other"))))
    blender.select(1, part=other)
    ops.export_game(directory=str(tmp_path), target="GODOT")
    tracks = json.loads((tmp_path / LEVEL).read_bytes())["tracks"]
    assert [each["name"] for each in tracks] == ["Other", "Circuit"]


def test_each_target_has_a_folder_of_its_own(tmp_path):
    small()
    for target in ("GODOT", "WEB"):
        ops.export_game(directory=str(tmp_path / target), target=target)
    for file, given in (("WEB/level.js", {}), (f"GODOT/{MODEL}", {"target": "GODOT"})):
        (tmp_path / file).unlink()
        ops.export_game(**given)
        assert (tmp_path / file).is_file()


def test_a_refusal_leaves_the_folder_and_the_scene_as_they_were(tmp_path):
    blender.add(Level((sprint([(0, 0), (60, 0), (120, 0)]),)))
    ops.export_game(directory=str(tmp_path / "game"), target="GODOT")
    earlier, before = files(tmp_path), file_state()
    with pytest.raises(RuntimeError, match="sprint"):
        ops.export_game(directory=str(tmp_path / "kart"), target="SUPERTUXKART")
    assert differences(before, file_state()) == []
    blender.markers()[2].location = blender.markers()[1].location
    with pytest.raises(RuntimeError, match="Cannot export a level"):
        ops.export_game()
    assert files(tmp_path) == earlier


def test_a_json_file_gets_the_scenes_model_beside_it_unless_it_has_errors(tmp_path):
    small()
    ops.export_level(filepath=str(tmp_path / "a.json"), gltf=True)
    assert b'"Shed-col"' in (tmp_path / "a.glb").read_bytes()
    blender.add(Level((with_node(replace(ring(4), name="Broken"), 2, next=77),)))
    ops.export_level(filepath=str(tmp_path / "b.json"), gltf=True, allow_errors=True)
    assert sorted(x.name for x in tmp_path.glob("b.*")) == ["b.json"]


@pytest.mark.exhaustive
def test_supertuxkart_gets_the_cameras_view_if_that_shows_the_road(tmp_path):
    small()
    ops.build_track_mesh()
    camera = bpy.context.scene.camera = things.camera(location=(0, 0, 95))
    red = bpy.data.materials.new("Red")
    red.diffuse_color = 1, 0, 0, 1
    installed("addon.scene.surfaces").set_shader(
        red, "BSDF_PRINCIPLED", {"Base Color": (1, 0, 0, 1)}
    )
    box("Balloon", 1.0, (0, 0, 88), red)

    def redness():
        before = file_state()
        ops.export_game(directory=str(tmp_path), target="SUPERTUXKART")
        assert {each[-1] for each in differences(before, file_state())} <= {"trackwright_export"}
        shot = bpy.data.images.load(str(tmp_path / "screenshot.png"))
        pixels = np.reshape(shot.pixels, (-1, 4))
        return (pixels[:, 0] > pixels[:, 1] + 0.2).mean()

    assert redness() > 0.03
    camera.location.z = 90.5  # It sees only the balloon.
    camera.data.lens = 200
    assert redness() < 0.03


def test_the_dialog_makes_a_folder_inside_one_that_is_for_other_things(tmp_path):
    def picked(folder, format="godot", name="Côte 2!", last=None):
        return game_folder(tmp_path / folder, format, name, last).relative_to(tmp_path).as_posix()

    for name in ("empty/.git", "Desktop", "tracks", "work/art", "mine/scenes"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "mine" / "project.godot").write_text("")
    assert [picked(each) for each in ("empty", "new", "mine")] == ["empty", "new", "mine"]
    assert picked("Desktop") == "Desktop/cote_2_godot"
    assert picked("tracks", "supertuxkart", "鈴鹿") == "tracks/track"
    assert picked("work", name="../art") == "work/art_godot"

    small()
    game = tmp_path / "work" / "art_godot"
    ops.export_game(directory=str(game), target="GODOT")
    assert picked("work/art_godot") == picked("work", last=game) == "work/art_godot"
    assert picked("work", name="art") == "work/art_godot_2", "that is another scene's game"
    assert picked("work/art_godot", "supertuxkart", "bay") == "work/bay"

    ops.export_game(directory=str(tmp_path / "work"), target="GODOT")
    assert (tmp_path / "work" / "project.godot").is_file(), "a script gets the folder that it names"
