import math

import numpy as np
import pytest

from support import blender
from support.blender import bpy, ops, select
from support.tracks import ring, sprint, with_branch
from trackwright.level import Level
from trackwright.track.geometry import compile_track


def geometry():
    return compile_track(blender.level().track())


def route():
    compiled = geometry()
    return [compiled.track.nodes[i].id for i in compiled.topology.main]


@pytest.mark.parametrize("shape", ["OVAL", "FIGURE_EIGHT"])
@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_new_shape_is_a_sound_circuit_in_metres(shape, scale):
    bpy.context.scene.unit_settings.scale_length = scale
    ops.new_track(shape=shape)
    compiled = geometry()
    assert compiled.closed
    assert compiled.diagnostics == ()
    assert np.ptp(compiled.centres[:, 0]) == pytest.approx(200, rel=0.02)
    assert set(compiled.widths) == {10.0}
    assert {obj.type for obj in bpy.data.objects} == {"EMPTY"}


def test_a_circuit_is_laid_from_one_node():
    ops.new_track(shape="NODE")
    ops.extend_track()
    ops.extend_track(location=(60, 40, 1))
    ops.extend_track(location=(-30, 40, 1))
    ops.close_loop()
    select(2, 3)
    ops.insert_node()
    ops.set_start()
    assert route() == [5, 3, 4, 1, 2]
    assert geometry().closed
    assert blender.level().track().nodes[4].position == (40, 20, 0.5)


def test_extending_at_the_start_moves_the_start():
    blender.add(Level((sprint([(0, 0), (30, 0)]),)))
    select(1)
    ops.extend_track()
    assert route() == [3, 1, 2]
    assert blender.level().track().nodes[2].position == (-30, 0, 0)


def test_ids_are_never_reused():
    blender.add(Level((sprint([(0, 0), (30, 0), (60, 0)]),)))
    select(3)
    ops.dissolve_nodes()
    ops.extend_track()
    assert route() == [1, 2, 4]


def test_a_branch_is_forked_merged_and_removed():
    ops.new_track()
    before = blender.level()
    select(2)
    ops.fork_branch()
    assert [each.code for each in geometry().diagnostics] == ["branch_dead_end"]
    select(6, 33)
    ops.join_nodes()
    assert geometry().topology.branches == [[1, 32, 5]]
    select(2)
    ops.remove_branch()
    assert blender.level() == before


def test_splitting_a_circuit_makes_a_sprint_of_all_its_nodes():
    blender.add(Level((ring(6),)))
    select(3, 4)
    ops.split_nodes()
    assert route() == [4, 5, 6, 1, 2, 3]


def test_reverse_smooth_and_resample_reach_the_scene():
    blender.add(Level((with_branch(ring(12), 2, [(0, 60)], 6),)))
    ops.reverse_track()
    assert route()[:3] == [1, 12, 11]
    ops.resample_track(spacing=5)
    assert geometry().length == pytest.approx(math.tau * 100, rel=0.002)
    assert len(route()) == pytest.approx(math.tau * 100 / 5, abs=2)
    before = geometry().length
    ops.smooth_track(repeat=20)
    assert geometry().length < before


def test_nodes_drop_through_the_road_mesh_onto_the_terrain():
    bpy.ops.mesh.primitive_plane_add(size=500, location=(0, 0, -7))
    blender.add(Level((ring(),)))
    ops.build_track_mesh()
    select(1, 2)
    ops.drop_track(offset=0.5)
    assert geometry().centres[:3, 2].tolist() == pytest.approx([-6.5, -6.5, 0], abs=1e-3)
    bpy.data.objects["Plane"].location.z = 30
    ops.drop_track(whole=True, offset=0)
    assert geometry().centres[:, 2] == pytest.approx(30, abs=0.01)


def test_the_road_mesh_is_refreshed_in_place_and_exports_to_gltf(tmp_path):
    blender.add(Level((with_branch(ring(), 2, [(0, 60)], 10),)))
    ops.build_track_mesh()
    surface = bpy.data.objects["Circuit Surface"]
    surface.data.materials[0] = bpy.data.materials.new("Mine")
    blender.markers()[1].location.x = 120
    ops.build_track_mesh()
    mesh = surface.data
    assert len(bpy.data.meshes) == 1
    assert mesh.materials[0].name == "Mine"
    assert max(vertex.co.x for vertex in mesh.vertices) == pytest.approx(125, abs=1)
    road = [face for face in mesh.polygons if face.material_index == 0]
    assert len(road) == 26
    assert all(face.normal.z > 0.99 for face in mesh.polygons)
    assert [mesh.uv_layers[0].uv[i].vector.x for i in road[0].loop_indices] == [0, 1, 1, 0]
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "track.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "track.glb"))
    assert bpy.data.objects["Circuit Surface"].data.uv_layers


@pytest.mark.parametrize("add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"])
def test_a_track_follows_a_bevelled_curve(add):
    getattr(bpy.ops.curve, add)(radius=50, location=(5, 0, 2))
    bpy.context.object.scale = (2, 2, 2)
    bpy.context.object.data.bevel_depth = 1.0
    ops.track_from_curve(spacing=8)
    compiled = geometry()
    radii = np.hypot(compiled.centres[:, 0] - 5, compiled.centres[:, 1])
    assert compiled.closed
    assert radii == pytest.approx(100, rel=0.1)
    assert compiled.sectors.lengths == pytest.approx(8, rel=0.03)
    assert len(bpy.data.curves) == 1


def test_a_poly_curve_keeps_its_points_and_direction():
    curve = bpy.data.curves.new("Line", "CURVE")
    spline = curve.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", [90, 0, 0, 1, 40, 5, 1, 1, 0, 0, 2, 1])
    obj = bpy.data.objects.new("Line", curve)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    ops.track_from_curve()
    assert geometry().centres.tolist() == [[90, 0, 0], [40, 5, 1], [0, 0, 2]]


def test_a_track_follows_an_edge_loop():
    bpy.ops.mesh.primitive_circle_add(vertices=20, radius=60)
    ops.track_from_mesh(width=7)
    assert geometry().length == pytest.approx(40 * 60 * math.sin(math.pi / 20), rel=1e-5)
    assert set(geometry().widths) == {7}


def test_a_track_follows_the_quads_selected_in_edit_mode():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=5, y_subdivisions=5, size=60)
    mesh = bpy.context.object.data
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match="select one edge loop or one strip"):
        ops.track_from_mesh()
    assert blender.snapshot() == before
    for item in (*mesh.vertices, *mesh.edges, *mesh.polygons):
        item.select = False
    for vertex in mesh.vertices:
        vertex.select = abs(vertex.co.y) < 7
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="VERT")
    ops.track_from_mesh()
    assert geometry().length == pytest.approx(60)
    assert geometry().widths == pytest.approx(12)


@pytest.mark.parametrize(
    ("name", "ids", "cause"),
    [
        ("close_loop", (), "already closed"),
        ("extend_track", (2,), "no end to extend"),
        ("insert_node", (1, 3), "not neighbours"),
        ("join_nodes", (1, 2), "already leads"),
        ("join_nodes", (1,), "Select 2 nodes"),
        ("remove_branch", (1,), "has no branch"),
        ("drop_track", (), "No visible surface"),
        ("track_from_curve", (), "Select a curve"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(name, ids, cause):
    blender.add(Level((ring(),)))
    select(*ids)
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match=cause):
        getattr(ops, name)()
    assert blender.snapshot() == before


def test_a_gate_rests_on_its_higher_edge_when_asked():
    bpy.ops.mesh.primitive_plane_add(size=500, rotation=(math.atan(0.2), 0, 0))
    blender.add(Level((sprint([(0, 0, 9), (30, 0, 9)]),)))
    ops.drop_track(clear_edges=True)
    assert geometry().centres[:, 2] == pytest.approx(1.0, abs=1e-3)
