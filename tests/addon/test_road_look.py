"""A track's look in Blender: presets, materials, piers, and what the mesh follows."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed, ops, parts
from support.dressed import hill_circuit, road_points, with_all
from support.tracks import ring, sprint, with_node
from trackwright import LOOKS, Level, compile_track, load, save

live_mesh, drags = installed("addon.scene.live_mesh"), installed("addon.scene.drags")
RING = replace(ring(8, 60), shape="smooth", look=LOOKS["circuit"])


def settings():
    return parts.active_part(bpy.context, parts.TRACK).trackwright_track


def mesh():
    bpy.context.view_layer.update()
    return settings().mesh.data


def worn():
    slots = {face.material_index for face in mesh().polygons}
    return {mesh().materials[each].name.removeprefix("Trackwright ") for each in slots}


def node(id_):
    return blender.markers()[id_].trackwright_node


def replace_material(name):
    slot = mesh().materials.find(f"Trackwright {name}")
    assert slot >= 0
    mesh().materials[slot] = bpy.data.materials.new(f"My {name}")


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_blenders_own_rays_meet_the_true_height(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    track = with_node(with_all(hill_circuit(4), barrier="both"), 8, span="bridge")
    blender.add(Level((track,)))
    assert not mesh().copy().validate()
    assert all(face.use_smooth for face in mesh().polygons)
    cast, graph = bpy.context.scene.ray_cast, bpy.context.evaluated_depsgraph_get()
    points = road_points(compile_track(track), 5)
    hits = [cast(graph, np.add(x, (0, 0, 30)) / scale, (0, 0, -1))[1].z for x in points]
    assert np.abs(np.array(hits) * scale - points[:, 2]).max() <= 0.02


@pytest.mark.parametrize("name", LOOKS)
def test_a_preset_sets_every_option_and_goes_to_a_file_and_back(name, tmp_path):
    blender.add(Level((replace(RING, look=replace(LOOKS["kart"], verge=0.9)),)))
    assert settings().look.preset == "custom"
    settings().look.preset = name
    blender.save_and_reopen(tmp_path)
    assert settings().look.preset == name
    for ending in ("json", "tmx"):
        save(blender.level(), tmp_path / f"level.{ending}")
        assert load(tmp_path / f"level.{ending}").track().look == LOOKS[name]


def test_a_script_of_the_first_release_gets_the_plain_ribbon():
    ops.new_track()
    ops.build_track_mesh()
    assert settings().look.preset == "plain"
    assert len(mesh().materials) == 3
    assert max(each.uv.x for each in mesh().uv_layers[0].data[:40]) == 1.0


def test_a_new_smooth_track_is_a_circuit_with_no_barriers():
    ops.new_track(smooth=True)
    assert settings().look.preset == "circuit"
    assert worn() == {"Asphalt", "White Paint", "Red Paint", "Verge", "Concrete"}


def test_the_live_mesh_follows_the_look_and_each_stretch():
    blender.add(Level((RING,)))
    for owner, name, value, comes in [
        (node(1), "surface", "ice", "Ice"),
        (node(2), "barrier", "left", "Steel"),
        (settings().look, "barrier_style", "fence", "Wood"),
        (settings().look, "verge_style", "gravel", "Gravel"),
        (node(4), "span", "tunnel", "Tunnel Lamp"),
    ]:
        assert comes not in worn()
        setattr(owner, name, value)
        assert comes in worn()


def test_the_artists_materials_survive_edits_presets_and_a_reload(tmp_path):
    blender.add(Level((with_node(RING, 2, surface="dirt"),)))
    for name in ("Asphalt", "Dirt", "Verge"):
        replace_material(name)
    before, slots = worn(), len(mesh().materials)
    blender.markers()[3].location.x += 5
    assert worn() == before
    settings().look.preset, node(2).surface = "plain", "asphalt"
    assert worn() == {"My Asphalt", "White Paint", "Red Paint"}
    blender.save_and_reopen(tmp_path)
    settings().look.preset, node(5).surface = "circuit", "dirt"
    assert (worn(), len(mesh().materials)) == (before, slots)


def test_materials_stay_with_their_parts_when_the_slots_are_sorted():
    blender.add(Level((RING,)))
    replace_material("Verge")
    obj = settings().mesh
    obj.active_material_index = mesh().materials.find("My Verge")
    with bpy.context.temp_override(object=obj):
        for _ in range(3):
            bpy.ops.object.material_slot_move(direction="UP")
    blender.markers()[3].location.x += 5
    node(3).surface = "dirt"
    graph = bpy.context.evaluated_depsgraph_get()

    def material_at(x, y):
        face = bpy.context.scene.ray_cast(graph, (x, y, 9), (0, 0, -1))[3]
        return mesh().materials[mesh().polygons[face].material_index].name

    found = [material_at(*each) for each in ((0.3, -60), (0.3, -67), (-8, 59))]
    assert found == ["Trackwright Asphalt", "My Verge", "Trackwright Dirt"]


def test_paint_on_a_barrier_stays_on_that_barrier():
    blender.add(Level((with_all(replace(RING, look=LOOKS["kart"]), barrier="both"),)))
    mesh().materials.append(bpy.data.materials.new("Advert"))
    blue, advert = (mesh().materials.find(x) for x in ("Trackwright Blue Paint", "Advert"))
    for face in mesh().polygons:
        if face.material_index == blue and face.center.y > 62:
            face.material_index = advert
    blender.markers()[7].location.y -= 8
    centres = np.array([x.center for x in mesh().polygons if x.material_index == advert])
    assert len(centres) > 20
    assert centres[:, 1].min() > 60


def test_piers_go_down_to_the_artists_ground():
    bpy.ops.mesh.primitive_plane_add(size=500, location=(0, 0, -40))
    blender.add(
        Level((with_node(replace(sprint([(0, 0), (90, 0)]), shape="smooth"), 1, span="bridge"),))
    )
    assert -50 < min(vertex.co.z for vertex in mesh().vertices) < -40


def test_a_long_track_is_dragged_bare_and_dressed_again_afterwards(monkeypatch):
    blender.add(Level((replace(ring(1600, 2400), shape="smooth", look=LOOKS["circuit"]),)))
    assert "Verge" in worn()
    with monkeypatch.context() as patch:
        patch.setattr(drags, "is_held", lambda: True)
        blender.markers()[3].location.x += 1
        assert "Verge" not in worn()
        assert not live_mesh.is_outdated(bpy.context.scene, settings().id_data)
    drags._end()
    assert "Verge" in worn()
