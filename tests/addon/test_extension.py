"""The zip, its registration, and the sample."""

import importlib
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from build import build
from support import blender, terrains
from support.blender import bpy, installed, ops
from support.shared import ROOT
from support.tiled import node_coordinates
from throwaway import PACKAGE
from trackwright import check, compile_track


def test_the_zip_holds_the_add_on_the_core_the_runtimes_and_nothing_else(tmp_path):
    names = {name for name in zipfile.ZipFile(build(tmp_path)).namelist() if name[-1] != "/"}
    files = [each for name in ("addon", "core", "runtimes") for each in (ROOT / name).rglob("*")]
    source = {each.relative_to(ROOT).as_posix() for each in files if each.is_file()}
    wanted = {name for name in source if "__pycache__" not in name}
    assert names == wanted | {"__init__.py", "LICENSE", "blender_manifest.toml"}


def traces():
    types = (bpy.types.Object, bpy.types.Collection, bpy.types.Scene, bpy.types.WindowManager)
    names = [name for each in types for name in each.bl_rna.properties.keys()]  # noqa: SIM118
    handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    names += [f.__module__ for each in handlers if isinstance(each, list) for f in each]
    return sorted(name for name in [*names, *dir(bpy.types)] if "trackwright" in name.lower())


def test_disabling_leaves_nothing_behind_and_enabling_finds_the_track_again():
    addon_utils = importlib.import_module("addon_utils")
    ops.new_track()
    before = blender.level(), traces()
    addon_utils.disable(PACKAGE, default_set=True, handle_error=pytest.fail)
    left = traces()
    addon_utils.enable(PACKAGE, default_set=True, handle_error=pytest.fail)
    assert left == []
    assert (blender.level(), traces()) == before


def assert_is_the_sample():
    level, scene = blender.level(), bpy.context.scene
    assert check(level) == ()
    assert installed("addon.scene.problems").problems(scene) == []
    assert [node.branch.mode for node in level.track().nodes if node.branch] == ["lead", "chance"]
    assert {each.kind for each in level.track().markers} == {"item", "boost"}
    assert {each.control for each in level.roads.waypoints} == {"none", "stop", "light"}
    assert any(link.one_way for link in level.roads.links)
    cars = [obj for obj in scene.objects if obj.trackwright_role == "car" and not obj.parent]
    places = []
    for frame in (1, 1200):
        scene.frame_set(frame)
        places.append([tuple(car.matrix_world.translation) for car in cars])
    assert len(cars) == 32
    bakes = [installed("addon.bake.stored").last_bake(scene, kind) for kind in ("race", "traffic")]
    assert {each.first_frame for each in bakes} == {scene.frame_start}
    assert scene.frame_end == max(each.last_frame for each in bakes)
    assert min(each.last_frame for each in bakes) > scene.frame_end - scene.render.fps
    assert np.linalg.norm(np.subtract(*places), axis=1).min() > 1.0


def test_the_sample_file_is_small_sound_and_plays():
    assert (ROOT / "sample.blend").stat().st_size < 5_000_000
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    assert_is_the_sample()
    (timeline,) = (x for x in bpy.data.screens["Layout"].areas if x.ui_type == "TIMELINE")
    (frames,) = (x for x in timeline.regions if x.type == "WINDOW")
    assert frames.view2d.region_to_view(frames.width, 0)[0] >= bpy.context.scene.frame_end
    terrain, track = bpy.data.objects["Terrain"], blender.level().track()
    road = terrains.on_road(track, (-1, 1), count=300)
    fitted, fills = terrains.evaluated(terrain), []
    for x, y, z in road.tolist():
        _, ground, _, face = fitted.ray_cast((x, y, z + 3), (0, 0, -1))
        assert 0 < z - ground.z < 1
        corner = fitted.data.polygons[face].vertices[0]
        fills.append(fitted.data.attributes["trackwright_fill"].data[corner].value)
    assert min(fills) < -3 < 3 < max(fills), "Fit Terrain, not the sculpting, makes the road's bed"


def test_the_button_makes_the_same_scene_and_spares_the_artists():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    saved, names = compile_track(blender.level().track()), set(bpy.context.scene.objects.keys())
    bpy.ops.wm.read_homefile(use_empty=True)
    mine = bpy.context.scene
    bpy.ops.mesh.primitive_cube_add()
    ops.add_sample_level()
    assert_is_the_sample()
    assert (mine.objects.keys(), mine.frame_end) == (["Cube"], 250)
    assert set(bpy.context.scene.objects.keys()) == names, "run tools/make_sample.py"
    assert compile_track(blender.level().track()).line == pytest.approx(saved.line, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
def test_the_samples_map_loads_in_every_reader_where_the_scene_has_it(tmp_path, suffix):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    ops.export_level(filepath=str(tmp_path / f"sample{suffix}"))
    for kind in blender.parts.KINDS:
        objects = sorted(blender.markers(kind).items())
        scene = np.array([(id_, *obj.matrix_world.translation) for id_, obj in objects])
        for reader, found in node_coordinates(tmp_path / f"sample{suffix}", kind=kind.noun).items():
            assert np.array(sorted(found)) == pytest.approx(scene, abs=0.01), reader


def test_each_of_the_scenes_own_diagnostics_has_its_row():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    for code, severity in installed("addon.scene.problems").CODES.items():
        assert f"| `{code}` | {severity} |" in page


def test_the_redo_panel_can_never_rewind_past_an_undo_step():
    options = {name: getattr(ops, name).bl_options for name in dir(ops)}
    assert [
        name for name, each in options.items() if "UNDO" in each and "REGISTER" not in each
    ] == []


def test_every_icon_exists_in_this_blender():
    source = "".join(each.read_text(encoding="utf-8") for each in ROOT.glob("addon/**/*.py"))
    known = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    used = set(re.findall(r'icon="(\w+)"', source))
    assert used
    assert used <= set(known)
    folder = Path(bpy.utils.system_resource("DATAFILES", path="icons"))
    for tool in installed("addon.viewport.tools").TOOLS.values():
        assert (folder / f"{tool.bl_icon}.dat").exists()
