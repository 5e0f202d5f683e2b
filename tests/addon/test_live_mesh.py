"""The road mesh follows the track by itself, and still leaves the artist's work alone."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender, things
from support.blender import bpy, installed, ops, parts, select
from support.state import mesh_state
from support.tracks import ring, sprint
from trackwright import Level, compile_track
from trackwright.track.ribbon import track_surfaces

drags, live = installed("addon.scene.drags"), installed("addon.scene.live")
live_mesh, overlay = installed("addon.scene.live_mesh"), installed("addon.viewport.overlay")

RING = replace(ring(10, 60), shape="smooth")


def part():
    return parts.active_part(bpy.context, parts.TRACK)


def settings():
    return part().trackwright_track


def update():
    bpy.context.view_layer.update()


def move(node=3, by=9.0):
    blender.markers()[node].location.y += by
    update()


def is_outdated():
    return live_mesh.is_outdated(bpy.context.scene, part())


def is_fresh():
    """Whether what Blender shows is the mesh of the track as it is read afresh."""
    obj = settings().mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    shown = np.array([obj.matrix_world @ each.co for each in obj.data.vertices])
    wanted = track_surfaces(compile_track(blender.level().track())).vertices
    shown *= bpy.context.scene.unit_settings.scale_length
    return shown.shape == wanted.shape and np.allclose(shown, wanted, atol=1e-3)


def meshes():
    return [obj for obj in bpy.data.objects if obj.type == "MESH"]


def gravel():
    mesh = settings().mesh.data
    return [face for face in mesh.polygons if mesh.materials[face.material_index].name == "Gravel"]


def paint_a_link():
    """The asphalt from node 2 to node 3 of the ring."""
    faces = [face for face in settings().mesh.data.polygons if face.material_index == 0]
    chosen = [x.index for x in faces if 36 < np.degrees(np.arctan2(x.center.y, x.center.x)) < 72]
    things.paint(settings().mesh, chosen)
    update()


def check_the_link_is_painted():
    geometry = compile_track(blender.level().track())
    corners = geometry.sectors.corners[geometry.sectors.from_nodes == geometry.rows[2]]
    one, other = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    area = np.linalg.norm(np.cross(one, other), axis=1).sum() / 2.0
    assert sum(face.area for face in gravel()) == pytest.approx(area, rel=1e-3)


@pytest.fixture
def held(monkeypatch):
    """An operator has the mouse until this is called."""
    monkeypatch.setattr(drags, "is_held", lambda: True)

    def let_go():
        monkeypatch.undo()
        drags._end()

    return let_go


def test_the_mesh_appears_with_the_first_link():
    blender.add(Level((replace(sprint([(0, 0)]), shape="smooth"),)))
    assert not meshes()
    select(1)
    ops.extend_track()
    assert is_fresh()
    assert bpy.context.selected_objects == [blender.markers()[2]]
    assert not settings().mesh.data.validate()
    assert all(face.use_smooth for face in settings().mesh.data.polygons)


def delete_a_node():
    select(4)
    bpy.ops.object.delete()


def translate():
    select(4, 5)
    bpy.ops.transform.translate(value=(-9, 4, 3))


def hide_and_widen():
    blender.markers()[2].hide_viewport = True
    update()
    blender.markers()[2].trackwright_node.width = 16


def dissolve():
    select(4)
    ops.dissolve_nodes()


EDITS = {
    "move": move,
    "transform": translate,
    "delete": delete_a_node,
    "operator": dissolve,
    "bank": lambda: setattr(blender.markers()[2].trackwright_node, "bank", 0.4),
    "hidden node": hide_and_widen,
    "shape": lambda: setattr(settings(), "shape", "straight"),
    "unit scale": lambda: setattr(bpy.context.scene.unit_settings, "scale_length", 0.5),
}


@pytest.mark.parametrize("edit", EDITS)
def test_it_follows_an_edit_and_its_undo_and_redo(edit):
    bpy.ops.ed.undo_push()
    blender.add(Level((RING,)))
    bpy.ops.ed.undo_push()
    before = mesh_state(settings().mesh.data)
    EDITS[edit]()
    bpy.ops.ed.undo_push()  # As Blender does: before the update that the edit calls for.
    update()
    assert is_fresh()
    bpy.ops.ed.undo()
    assert is_fresh()
    assert mesh_state(settings().mesh.data) == before
    bpy.ops.ed.redo()
    assert is_fresh()
    assert (len(meshes()), len(bpy.data.meshes), is_outdated()) == (1, 1, False)


def test_a_mesh_that_came_after_the_last_undo_step_undoes_and_comes_again():
    bpy.ops.ed.undo_push()
    blender.add(Level((ring(10, 60),)))
    bpy.ops.ed.undo_push()
    settings().shape = "smooth"
    bpy.ops.ed.undo_push()
    update()
    assert is_fresh()
    bpy.ops.ed.undo()
    assert (meshes(), settings().live_mesh) == ([], False)
    bpy.ops.ed.redo()
    assert is_fresh()


def test_one_edit_builds_once_and_anything_else_not_at_all(monkeypatch):
    blender.add(Level((RING,)))
    built, build = [], live_mesh.track_mesh
    monkeypatch.setattr(live_mesh, "track_mesh", lambda *each: built.append(1) or build(*each))
    move()
    things.thing().location.x += 1
    blender.markers()[2].trackwright_node.racing_line = 0.5
    settings().mesh.location.z = 1
    for _ in range(3):
        update()
    assert len(built) == 1


def test_a_straight_track_has_no_mesh_until_it_is_switched_on():
    blender.add(Level((ring(10, 60),)))
    move()
    assert (meshes(), settings().live_mesh, is_outdated()) == ([], False, False)
    settings().live_mesh = True
    update()
    assert is_fresh()


def test_switched_off_it_says_when_it_is_outdated(tmp_path):
    blender.add(Level((RING,)))
    settings().live_mesh = False
    before = mesh_state(settings().mesh.data)
    assert not is_outdated()
    move()
    blender.save_and_reopen(tmp_path)
    assert (mesh_state(settings().mesh.data), is_outdated()) == (before, True)
    ops.build_track_mesh()
    assert (is_fresh(), is_outdated(), settings().live_mesh) == (True, False, False)


@pytest.mark.parametrize("how", ["operator", "script"])
def test_a_deleted_mesh_stays_away_until_it_is_asked_for(how):
    blender.add(Level((RING,)))
    if how == "operator":
        parts.select(bpy.context, meshes())
        bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(settings().mesh)
    move()
    assert (list(bpy.context.scene.objects.keys()), settings().live_mesh) == (
        [obj.name for obj in part().objects if obj.type == "EMPTY"],
        False,
    )
    settings().live_mesh = True
    update()
    assert is_fresh()
    assert settings().mesh.name in bpy.context.scene.objects


def test_undoing_the_deletion_makes_it_live_again():
    bpy.ops.ed.undo_push()
    blender.add(Level((RING,)))
    parts.select(bpy.context, meshes())
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    move()
    assert is_fresh()


def test_a_mesh_that_has_been_modelled_on_stops_following():
    blender.add(Level((RING,)))
    move()
    first = settings().mesh
    first.data.vertices[0].co.z += 1
    before = mesh_state(first.data)
    move()
    assert (meshes(), is_outdated()) == ([first], True)
    ops.build_track_mesh()
    move()
    assert is_fresh()
    assert mesh_state(first.data) == before


def test_it_waits_while_the_mesh_is_in_edit_mode():
    blender.add(Level((RING,)))
    parts.select(bpy.context, meshes())
    bpy.ops.object.mode_set(mode="EDIT")
    move()
    assert is_outdated()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert is_fresh()


def test_materials_modifiers_and_children_stay():
    blender.add(Level((RING,)))
    obj, mine = settings().mesh, bpy.data.materials.new("Mine")
    obj.data.materials[0] = mine
    obj.modifiers.new("Thick", "SOLIDIFY").show_viewport = False
    obj.location.x, obj.rotation_euler.z = 5, 1
    children = [things.thing(parent=obj, location=(1, 2, 3)), things.thing(parent=obj)]
    move()
    children[1].parent_type, children[1].parent_vertices = "VERTEX", (90, 0, 0)
    before = things.worlds(children)
    move(by=40)
    assert is_fresh()
    assert obj.data.materials[obj.data.polygons[0].material_index] == mine
    assert (obj.modifiers.keys(), len(obj.data.materials)) == (["Thick"], 3)
    assert things.worlds(children) == pytest.approx(before, abs=1e-3)


def test_paint_stays_on_its_link_as_the_faces_come_and_go():
    blender.add(Level((RING,)))
    paint_a_link()
    counts = set()
    for _ in range(4):
        for obj in blender.markers().values():
            obj.location.x += 70
        move(by=15)
        counts.add(len(settings().mesh.data.polygons))
        check_the_link_is_painted()
    assert len(counts) > 1
    assert is_fresh()


def test_undo_brings_back_the_paint_of_a_deleted_stretch():
    bpy.ops.ed.undo_push()
    blender.add(Level((RING,)))
    paint_a_link()
    bpy.ops.ed.undo_push()
    bpy.data.batch_remove([blender.markers()[each] for each in (2, 3)])
    bpy.ops.ed.undo_push()
    update()
    bpy.ops.ed.undo()
    check_the_link_is_painted()


def test_a_linked_track_is_left_alone(tmp_path):
    blender.add(Level((RING,)))
    settings().live_mesh = False
    move()
    settings().live_mesh = True
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {part()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (source, target):
        target.collections = source.collections
    bpy.context.scene.collection.children.link(target.collections[0])
    update()
    assert (settings().live_mesh, is_outdated(), len(meshes())) == (True, True, 1)


def test_rays_look_through_it():
    bpy.ops.mesh.primitive_plane_add(size=400, location=(0, 0, -3))
    blender.add(Level((RING,)))
    assert settings().mesh
    assert installed("addon.scene.ground").ground_height(bpy.context, (0, 60, 1)) == pytest.approx(
        -3
    )


def test_in_a_drag_the_line_waits_and_then_appears(held, monkeypatch):
    drags.forget()
    with monkeypatch.context() as before:
        before.setattr(drags, "is_held", lambda: False)
        blender.add(Level((replace(RING, keep_optimal=True),)))
        list(overlay.drawings(bpy.context))
    profile_of = installed("addon.viewport.track_overlay").profile_of
    first = live.view_of(bpy.context.scene, part(), parts.TRACK)
    for _ in range(2):
        move()
        list(overlay.drawings(bpy.context))
        installed("addon.scene.problems").problems(bpy.context.scene)
        view = live.view_of(bpy.context.scene, part(), parts.TRACK)
        assert is_fresh()
        assert view.at_rest() is first
        assert profile_of not in view._derived
        assert "line" in vars(first.compiled)
        assert "line" not in vars(view.compiled)
    held()
    list(overlay.drawings(bpy.context))
    assert view.at_rest() is view
    assert profile_of in view._derived


def test_a_painted_mesh_catches_up_when_the_drag_ends(held):
    blender.add(Level((RING,)))
    paint_a_link()
    move()
    assert not is_fresh()
    held()
    assert is_fresh()
    check_the_link_is_painted()
