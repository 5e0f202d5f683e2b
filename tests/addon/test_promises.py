"""Programs written against a release keep working, and what it stored opens whole."""

import json

import pytest

from support import bakes, blender, scene_playtests
from support.blender import bpy, installed, ops
from support.shared import ROOT
from support.surface import surface
from trackwright import load, save

FIXTURES = ROOT / "tests" / "fixtures"
VERSION_1, VERSION_2 = FIXTURES / "version1", FIXTURES / "version2"


def test_the_public_surface_is_the_pinned_one():
    released, added = (
        set((FIXTURES / name).read_text().splitlines()) for name in ("surface.txt", "added.txt")
    )
    now = surface()
    assert sorted(released - now) == [], "these were released, and must stay"
    new = "\n".join(sorted(now - released))
    assert now - released == added, f"If all this is meant to be public, make added.txt:\n{new}"


def holds(new, old):
    """Whether a JSON value has all that an older one had."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["level.json", "level.tmx", "level.blend"])
@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("version*")), ids=lambda each: each.name)
def test_each_version_opens_whole(folder, name, tmp_path):
    if name.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=str(folder / name))
    level = blender.level() if name.endswith(".blend") else load(folder / name)
    save(level, tmp_path / "now.json", derived=False)
    authored = json.loads((folder / "authored.json").read_text(encoding="utf-8"))
    del authored["version"]
    assert holds(json.loads((tmp_path / "now.json").read_text(encoding="utf-8")), authored)


def test_a_version_1_scene_keeps_its_bake_its_run_and_its_settings():
    bpy.ops.wm.open_mainfile(filepath=str(VERSION_1 / "level.blend"))
    scene, stored = bpy.context.scene, installed("addon.bake.stored")
    bake = stored.last_bake(scene, "race")
    assert installed("addon.bake.freshness").why_outdated(scene, "race", bake) is None
    assert len(installed("addon.viewport.standings").standings(scene, bake)) == 2
    assert (scene.trackwright_export.filepath, scene.trackwright_export.axes) == (
        "//out.json",
        "unity",
    )
    assert ops.learn_from_runs() == {"FINISHED"}
    ops.clear_bake(kind="race")
    assert not [obj for obj in scene.objects if obj.trackwright_role]


def open_built():
    """A mirrored, renamed track and a town, with their meshes, their bakes and cameras on cars."""
    bpy.ops.wm.open_mainfile(filepath=str(VERSION_1 / "built.blend"))
    return bpy.context.scene, bpy.data.objects


def test_version_1_markers_keep_their_line_and_are_told_from_renamed_ones():
    _, objects = open_built()
    stored = [obj.trackwright_node.racing_line for obj in blender.markers().values()][::-1]
    assert max(map(abs, stored)) > 0.5
    assert [node.racing_line for node in blender.level().track().nodes] == pytest.approx(
        stored, abs=1e-5
    )
    ops.resample_track(whole=True, spacing=9)
    old = [obj.name for obj in objects if obj.name.startswith(("Track 0", "Hairpin"))]
    assert old == ["Hairpin", "Track 001"]


def test_version_1_meshes_and_bakes_are_refreshed_in_place():
    scene, objects = open_built()
    for kind in ("race", "traffic"):
        assert bakes.outdated(kind) is None
    before, meshes, camera = set(objects), bpy.data.meshes.keys(), scene.camera
    ops.build_track_mesh()
    ops.build_road_mesh()
    ops.bake_race(cars=2, laps=1, seed=3)
    ops.bake_traffic(cars=2, seconds=3)
    wheels = {obj for obj in objects if obj.trackwright_role == "wheel"}
    assert (set(objects) - wheels, len(wheels), scene.camera) == (before, 16, camera)
    # The old bodies have wheels in them, and no stamp to rule out an edit. They become spares.
    used = {mesh.name for mesh in bpy.data.meshes if not mesh.use_fake_user}
    assert used - {wheel.data.name for wheel in wheels} == set(meshes)
    assert (objects["On Board"].parent, camera.parent) == tuple(bakes.cars())
    for kind in ("traffic", "race"):
        ops.clear_bake(kind=kind)
    assert objects["On Board"].parent.name == "Former Car 0"
    assert scene.frame_end > 100


def test_a_version_1_car_body_that_differs_is_kept_as_a_spare(tmp_path):
    open_built()
    body = bakes.cars()[0].data
    body.vertices[0].co.z = 9
    ops.bake_race(cars=2, laps=1)
    blender.save_and_reopen(tmp_path)
    assert [mesh.vertices[0].co.z for mesh in bpy.data.meshes if mesh.use_fake_user] == [9]


def open_version_2():
    """A circuit with all that a track can have, in a fitted terrain, beside a town."""
    bpy.ops.wm.open_mainfile(filepath=str(VERSION_2 / "level.blend"))
    return bpy.context.scene, bpy.data.collections["Côte"]


def test_a_version_2_scene_keeps_its_bakes_its_playtest_and_its_settings():
    scene, track = open_version_2()
    assert (bakes.outdated("race"), bakes.outdated("traffic"), len(bakes.cars())) == (None, None, 2)
    assert sum(scene_playtests.result(track).playtest.wins_by_slot) == 2
    assert (scene.trackwright_export.target, scene.trackwright_export.web_folder) == (
        "WEB",
        "//game",
    )
    assert bpy.data.objects["Terrain"].trackwright_in_game.use == "dirt"
    assert len({each.camera for each in scene.timeline_markers} - {None}) > 1


def test_a_version_2_road_mesh_terrain_and_markers_follow_an_edit_in_place():
    _, track = open_version_2()
    names, boost = bpy.data.objects.keys(), blender.game_markers(track)[2]
    before = boost.location.copy()
    blender.markers(part=track)[4].location.x += 6.0
    blender.markers(part=track)[11].location.z += 2.0
    bpy.context.view_layer.update()
    assert (boost.location - before)[:] == pytest.approx((6.0, 0.0, 0.0), abs=0.01)
    assert bpy.data.objects.keys() == names
    assert not installed("addon.scene.live_mesh").is_outdated(bpy.context.scene, track)
    point = blender.markers(part=track)[11].location
    _, hit, *_ = bpy.data.objects["Terrain"].ray_cast((*point.xy, 100.0), (0.0, 0.0, -1.0))
    assert point.z - 1.0 < hit.z < point.z
