"""A rebuild refreshes Trackwright's road mesh, and keeps the artist's work on it and its copies."""

import numpy as np
import pytest

from support import blender, things, towns
from support.blender import bpy, installed, ops, parts, select
from support.state import mesh_state
from support.things import bob, thing, worlds
from support.tracks import ring, sprint
from trackwright import Level

STRAIGHT = sprint([(x, 0) for x in range(0, 200, 20)])


@pytest.fixture(params=[parts.TRACK, parts.ROADS], ids=["track", "roads"])
def kind(request):
    is_track = request.param is parts.TRACK
    blender.add(Level((ring(12, 60),)) if is_track else Level(roads=towns.grid(3)))
    build(request.param)
    return request.param


def build(kind=parts.TRACK):
    (ops.build_track_mesh if kind is parts.TRACK else ops.build_road_mesh)()
    return built(kind)


def built(kind=parts.TRACK):
    return kind.settings(parts.active_part(bpy.context, kind)).mesh


def copy_of(obj):
    parts.select(bpy.context, [obj])
    bpy.ops.object.duplicate()
    return bpy.context.object


def delete(obj):
    parts.select(bpy.context, [obj])
    bpy.ops.object.delete()


def corners(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def as_in_version_1(kind):
    obj = built(kind)
    obj.data.attributes.remove(obj.data.attributes["trackwright_finish"])
    obj.data.trackwright_stamp = ""
    kind.settings(parts.active_part(bpy.context, kind)).property_unset("mesh")


def painted(obj):
    """The faces that have all of the artist's paint."""
    mesh, group = obj.data, obj.vertex_groups["Bumps"].index
    colours = mesh.color_attributes["Dirt"].data
    faces = [face for face in mesh.polygons if mesh.materials[face.material_index].name == "Gravel"]
    for face in faces:
        assert face.use_smooth
        assert all(
            colours[i].color[:] == pytest.approx((0.5, 0.25, 0, 1)) for i in face.loop_indices
        )
        assert all(group in [g.group for g in mesh.vertices[i].groups] for i in face.vertices)
    return faces


@pytest.mark.parametrize("edited", [True, False])
@pytest.mark.parametrize("old", [True, False])
def test_a_copy_is_never_taken_for_the_road_mesh(kind, edited, old, tmp_path):
    if old:
        as_in_version_1(kind)
        blender.save_and_reopen(tmp_path)
    name, copy = built(kind).name, copy_of(built(kind))
    copy.name, copy.location.x = "Mine", 500
    copy.data.vertices[0].co.z += edited
    before = mesh_state(copy.data)
    delete(built(kind))
    blender.save_and_reopen(tmp_path)
    blender.markers(kind)[2].location.x += 4
    assert build(kind).name == name
    assert mesh_state(bpy.data.objects["Mine"].data) == before
    assert bpy.data.objects["Mine"].location.x == 500


def test_a_copy_that_shares_the_mesh_keeps_the_old_shape(kind):
    twin = thing("Twin", built(kind).data)
    before = mesh_state(twin.data)
    blender.markers(kind)[2].location.x += 4
    assert mesh_state(build(kind).data) != before == mesh_state(twin.data)


@pytest.mark.parametrize("how", ["vertex", "shape key"])
def test_a_mesh_that_has_been_modelled_on_stays_beside_a_new_one(kind, how, capfd):
    first = built(kind)
    if how == "vertex":
        first.data.vertices[0].co.z += 1
    else:
        first.shape_key_add()
    before = mesh_state(first.data)
    second = build(kind)
    assert "has been modelled on" in capfd.readouterr().out
    assert build(kind) == second != first
    assert mesh_state(first.data) == before


def test_a_rebuild_lands_in_the_world_and_moves_no_child(kind):
    obj, wanted = built(kind), corners(built(kind))
    things.hang(obj, thing("Root", location=(3, 4, 5)))
    obj.location, obj.rotation_euler.z, obj.scale = (30, 0, 2), 0.5, (-2, 2, 2)
    mine = [bob(thing(parent=obj, location=(1, 2, 3))), thing(parent=obj), thing(parent=obj)]
    mine[1].parent_type, mine[1].parent_vertices = "VERTEX", (9, 0, 0)
    mine[2].parent_type, mine[2].parent_vertices = "VERTEX_3", obj.data.polygons[0].vertices[:3]
    obj.modifiers.new("Thick", "SOLIDIFY").show_viewport = False
    before = worlds([obj, *mine])
    assert build(kind) == obj
    assert corners(obj) == pytest.approx(wanted, abs=1e-3)
    assert all(face.normal.z > 0.9 for face in obj.data.polygons)
    assert worlds([obj, *mine]) == pytest.approx(before, abs=1e-3)
    assert obj.modifiers.keys() == ["Thick"]


@pytest.mark.parametrize("old", [True, False])
def test_paint_survives_a_rebuild_that_changes_nothing(kind, old, tmp_path):
    things.paint(built(kind), [1, 2, len(built(kind).data.polygons) - 1])
    built(kind).data.edges[3].use_seam = True
    before = mesh_state(built(kind).data)
    if old:
        as_in_version_1(kind)
        blender.save_and_reopen(tmp_path)
    after = mesh_state(build(kind).data)
    assert after.keys() == before.keys()
    assert [key for key in before if before[key] != after[key]] == []
    assert [edge.index for edge in built(kind).data.edges if edge.use_seam] == [3]
    assert len(bpy.data.meshes) == 1


def test_paint_goes_with_its_faces_when_everything_moves(kind):
    things.paint(built(kind), [1, 2])
    before = np.array([face.center for face in painted(built(kind))])
    for obj in blender.markers(kind).values():
        obj.location.x += 300
    after = np.array([face.center for face in painted(build(kind))])
    assert after == pytest.approx(before + np.array((300, 0, 0)), abs=1e-3)


def resample():
    ops.resample_track(whole=True, spacing=5)


def reverse_and_bend():
    ops.reverse_track()
    blender.markers()[9].location.y += 12


@pytest.mark.parametrize("edit", [resample, reverse_and_bend, ops.insert_node, ops.set_start])
def test_paint_stays_on_its_stretch_when_the_faces_change(edit):
    blender.add(Level((STRAIGHT,)))
    obj = build()
    things.paint(obj, [2, 3])
    obj.data.uv_layers["Lightmap"].active_render = True
    select(3 if edit is ops.insert_node else 2)
    edit()
    mesh, faces = obj.data, painted(build())
    span = [mesh.vertices[i].co.x for face in faces for i in face.vertices]
    assert (min(span), max(span), sum(face.area for face in faces)) == pytest.approx((40, 80, 400))
    assert [(each.name, each.active_render) for each in mesh.uv_layers] == [
        ("UVMap", False),
        ("Lightmap", True),
    ]
    for loop in (mesh.loops[i] for face in faces for i in face.loop_indices):
        plan = mesh.uv_layers["Lightmap"].uv[loop.index].vector * 100
        assert plan[:] == pytest.approx(mesh.vertices[loop.vertex_index].co.xy[:], abs=1e-3)


def test_the_built_uv_map_is_made_afresh_until_the_artist_changes_it():
    blender.add(Level((STRAIGHT,)))
    mesh = build().data
    mesh.uv_layers[0].name = "Road"

    def longest():
        return max(each.vector.y for each in mesh.uv_layers["Road"].uv)

    blender.markers()[10].location.x += 20
    build()
    assert (mesh.uv_layers.keys(), longest()) == (["Road"], 20)
    for each in mesh.uv_layers[0].uv:
        each.vector *= 3
    blender.markers()[10].location.x += 20
    for _ in range(2):
        build()
        assert (mesh.uv_layers.keys(), longest()) == (["Road"], 60)


def test_kerbs_find_a_material_after_the_unused_slots_are_gone():
    blender.add(Level((STRAIGHT,)))
    mesh = build().data
    mesh.materials.pop()
    things.paint(built(), [0])
    blender.markers()[5].location.y += 15
    build()
    worn = {mesh.materials[face.material_index].name for face in mesh.polygons}
    assert "Trackwright Red Paint" in worn
    assert len(painted(built())) == 1


def test_a_version_1_mesh_that_differs_is_kept_as_a_spare(kind, tmp_path):
    as_in_version_1(kind)
    blender.save_and_reopen(tmp_path)
    obj = built(kind)
    obj.data.vertices[0].co.z += 1
    before = mesh_state(obj.data)
    assert build(kind) == obj
    blender.save_and_reopen(tmp_path)
    assert before in [mesh_state(mesh) for mesh in bpy.data.meshes]


def test_a_copied_scene_rebuilds_its_own_mesh(kind):
    first = built(kind)
    before = mesh_state(first.data)
    bpy.ops.scene.new(type="FULL_COPY")
    blender.markers(kind)[2].location.x += 4
    second = build(kind)
    assert [obj for obj in bpy.data.objects if obj.type == "MESH"] == [first, second]
    assert mesh_state(first.data) == before
    assert installed("addon.scene.stamps").is_as_made(second.data)


def test_a_mesh_that_is_sorted_into_another_collection_is_still_the_one(kind):
    obj, part = built(kind), parts.active_part(bpy.context, kind)
    part.objects.unlink(obj)
    bpy.context.scene.collection.objects.link(obj)
    assert build(kind) == obj
    bpy.context.scene.collection.children.link(twin := part.copy())
    bpy.context.view_layer.update()
    assert (kind.settings(part).mesh, kind.settings(twin).mesh) == (obj, None)


def test_a_hook_and_freestyle_marks_stay_on_their_stretch():
    blender.add(Level((STRAIGHT,)))
    obj = build()
    face, hook = obj.data.polygons[4], obj.modifiers.new("Hook", "HOOK")
    hook.vertex_indices_set(face.vertices[:1])
    held = obj.data.vertices[face.vertices[0]].co.copy()
    if marks := hasattr(face, "use_freestyle_mark"):
        face.use_freestyle_mark = True
    resample()
    mesh = build().data
    gaps = [(mesh.vertices[i].co - held).length for i in hook.vertex_indices]
    assert (min(gaps), max(gaps) <= 10) == (0, True)
    assert not marks or sum(each.area for each in mesh.polygons if each.use_freestyle_mark) == 200
