"""Track from Mesh and Track from Curve, on roads that are already modelled."""

import numpy as np
import pytest

from support import blender
from support.blender import bpy, installed, ops
from support.modelled import Road, edge_errors, ground, hairpins, winding, with_pit_lane
from support.roadworks import active, arrayed, bezier, modelled, poly, vertices
from support.state import differences, file_state
from trackwright import compile_track

LOOP = [(0, -80, 0), (110, -60, 3), (130, 40, 8), (30, 50, 4), (-60, 90, 0), (-120, 0, 2)]
TILTS, RADII = np.array([0, 15, 25, -10, 10, 0]), [1, 1.2, 1.3, 1, 0.8, 1]


def track():
    (only,) = blender.level().tracks
    return only


def assert_on(true, most=45):
    across, up = edge_errors(track(), true)
    assert across < 0.5
    assert up < 0.15
    assert (track().shape, len(track().nodes) <= most) == ("smooth", True)
    geometry = compile_track(track())
    assert (geometry.closed, geometry.diagnostics) == (true.closed, ())


def between(one, other, closed=True):
    return Road((one + other) / 2, (other - one) / 2, closed)


@pytest.mark.parametrize(
    ("across", "how"),
    [((-1, 1), {"triangulate": True}), ((-1, -0.4, 0.3, 1), {}), ((-1, 1), {"weld": False})],
)
@pytest.mark.parametrize("true", [winding(), hairpins()], ids=["circuit", "sprint"])
def test_a_mesh_that_is_no_strip_gives_a_smooth_track(true, across, how):
    modelled("Road", true.quads(across), **how)
    ops.track_from_mesh()
    assert_on(true)
    assert np.linalg.norm(track().nodes[0].position - true.centres[0]) < 2.5
    assert compile_track(track()).forward[0] @ (true.centres[3] - true.centres[0])[:2] > 0
    assert [obj.name for obj in bpy.data.objects if obj.type == "MESH"] == ["Road"]


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(("long", "wide"), [(1, 1), (3, 1), (1, 3), (2, 2)])
def test_an_unwelded_array_along_a_curve_gives_one_track(long, wide, closed):
    path = bezier(LOOP, closed=closed, tilts=TILTS)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=long, y_subdivisions=wide, size=1)
    piece = bpy.context.object
    for vertex in piece.data.vertices:
        vertex.co.xy = (vertex.co.x + 0.5) * 2 * long, vertex.co.y * 10
    grid = vertices(arrayed(piece, path)).reshape(-1, wide + 1, long + 1, 3)[:, :, :-1]
    ops.track_from_mesh()
    true = between(grid[:, 0].reshape(-1, 3), grid[:, -1].reshape(-1, 3), closed)
    across, up = edge_errors(track(), true, skip=0.01)
    assert (across < 0.5, up < 0.15, compile_track(track()).closed) == (True, True, closed)
    assert len(track().nodes) < 35


def test_a_strip_is_smooth_from_the_menu_and_as_before_from_a_script():
    true = winding()
    obj = modelled("Road", true.quads())
    ops.track_from_mesh()
    assert (track().shape, len(track().nodes)) == ("straight", 300)
    assert {node.bank for node in track().nodes} == {0}
    bpy.data.batch_remove([*bpy.data.collections, *(x for x in bpy.data.objects if x != obj)])
    active(obj)
    ops.track_from_mesh(smooth=True)
    assert_on(true)


def test_two_strips_side_by_side_are_still_two_tracks():
    true = hairpins()
    left = modelled("Left", true.quads((-1, 0)))
    right = modelled("Right", true.quads((0, 1)))
    with bpy.context.temp_override(selected_editable_objects=[left, right]):
        bpy.ops.object.join()
    ops.track_from_mesh()
    assert [len(each.nodes) for each in blender.level().tracks] == [301, 301]


def test_a_straight_track_can_be_asked_for():
    modelled("Road", winding().quads(), triangulate=True)
    ops.track_from_mesh(smooth=False)
    assert track().shape == "straight"
    assert edge_errors(track(), winding())[0] < 0.5


def test_the_faces_selected_in_edit_mode_are_the_road():
    true = winding()
    verges = np.concatenate([true.quads((-3, -1)), true.quads((1, 3))])
    obj = modelled("Land", verges, ("Asphalt", true.quads((-1, 0, 1))), triangulate=True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    obj.active_material_index = 1
    bpy.ops.object.material_slot_select()
    ops.track_from_mesh(smooth=True)
    assert_on(true)


def test_a_road_with_too_many_vertices_to_follow_is_measured(monkeypatch):
    monkeypatch.setattr(installed("addon.scene.sources"), "_MOST_VERTICES", 100)
    modelled("Road", winding().quads((-1, 0, 1)))
    ops.track_from_mesh()
    assert_on(winding())


def test_a_side_road_is_left_out_with_a_warning(capfd):
    main, lane = with_pit_lane()
    modelled("Road", main.quads(), lane.quads(), triangulate=True)
    ops.track_from_mesh()
    assert_on(main)
    assert "Road has side roads that the track leaves out" in capfd.readouterr().out


def test_an_edge_loop_gives_a_few_smooth_nodes_and_a_road_mesh():
    bpy.ops.mesh.primitive_circle_add(vertices=96, radius=60)
    ops.track_from_mesh(smooth=True, width=7)
    assert (len(track().nodes) <= 10, {node.width for node in track().nodes}) == (True, {7})
    assert compile_track(track()).length == pytest.approx(120 * np.pi, rel=0.004)
    assert "Circle Surface" in bpy.data.objects


PROFILES = {
    "flat": ([(-5, 0), (5, 0)], False, (0, 1)),
    "off centre": ([(2, 1), (11, 1)], False, (0, 1)),
    "walls": ([(-6, 2), (-5, 2), (-5, 0), (5, 0), (5, 2), (6, 2)], False, (2, 3)),
    "embankment": ([(0, 1), (5, 1), (9, -2), (-9, -2), (-5, 1)], True, (1, 4)),
}


@pytest.mark.parametrize("name", PROFILES)
def test_a_track_lies_on_a_curves_bevel(name):
    points, closed, (one, other) = PROFILES[name]
    profile = poly("Profile", np.array(points) / 2, closed=closed)
    profile.scale, profile.location = (2, 2, 1), (300, 0, 0)
    path = bezier(LOOP, tilts=TILTS, radii=RADII, bevel_mode="OBJECT", bevel_object=profile)
    path.data.twist_mode, path.data.offset = "MINIMUM", 0.7
    path.location, path.rotation_euler.z, path.scale = (9, 8, 7), 1.0, (-1.1, 1.1, 1.1)
    bpy.context.view_layer.update()
    rings = vertices(path).reshape(6 * 48, len(points), 3)
    ops.track_from_curve(smooth=True)
    assert_on(between(rings[:, one], rings[:, other]))
    assert track().nodes[0].position[:2] == pytest.approx(
        rings[48, [one, other], :2].mean(axis=0), abs=0.5
    )
    assert len(bpy.data.curves) == 2


@pytest.mark.parametrize(("lying", "closed"), [(90, True), (-90, False)])
def test_an_extruded_curve_that_is_tilted_flat_is_a_road(lying, closed):
    path = bezier(LOOP, closed=closed, tilts=TILTS + lying, radii=RADII, extrude=5.0)
    rungs = vertices(path).reshape(-1, 2, 3)
    ops.track_from_curve(smooth=True)
    assert_on(between(rungs[:, 0], rungs[:, 1], closed))


@pytest.mark.parametrize(
    ("settings", "width"), [({}, 12), ({"bevel_depth": 4}, 12 * np.cos(0.2)), ({"extrude": 1}, 12)]
)
@pytest.mark.parametrize("scale", [1.0, 0.1])
def test_radius_and_tilt_count_on_any_curve(settings, width, scale):
    bpy.context.scene.unit_settings.scale_length = scale
    path = poly("Line", [(0, 0), (50, 0), (100, 0)], **settings)
    path.scale = (1 / scale,) * 3
    for point in path.data.splines[0].points:
        point.radius, point.tilt = 1.5, (0.1 if "extrude" in settings else 0.2)
    ops.track_from_curve(smooth=True, width=8 / scale)
    bank = -np.degrees(path.data.splines[0].points[0].tilt)
    assert [(x.width, x.bank) for x in track().nodes] == [
        pytest.approx((width, bank), abs=0.02)
    ] * 2


def test_a_flat_curve_keeps_its_corners():
    path = poly("Square", [(0, 0), (90, 0), (90, 90), (0, 90)], closed=True)
    path.data.dimensions = "2D"
    path.data.fill_mode = "BOTH"
    ops.track_from_curve(smooth=True)
    assert [(x.position, x.corner) for x in track().nodes] == [
        (pytest.approx((x, y, 0), abs=1e-3), True) for x, y in [(0, 0), (90, 0), (90, 90), (0, 90)]
    ]


@pytest.mark.parametrize("use_bevel", [None, True])
def test_a_scripts_curve_takes_its_bevel_only_when_asked(use_bevel):
    bezier(LOOP, tilts=10.0, radii=2.0, bevel_depth=3.0)
    ops.track_from_curve(**({"use_bevel": True} if use_bevel else {}))
    assert track().shape == "straight"
    assert compile_track(track()).sectors.lengths == pytest.approx(10, rel=0.03)
    wanted = (12 * np.cos(np.radians(10)), -10) if use_bevel else (10, 0)
    found = np.array([(node.width, node.bank) for node in track().nodes])
    assert found == pytest.approx(np.broadcast_to(wanted, found.shape), abs=0.2)


def test_a_small_figure_eight_has_a_small_bridge():
    ops.new_track(shape="FIGURE_EIGHT", smooth=True, size=10, width=0.5)
    assert max(node.position[2] for node in track().nodes) < 0.31
    assert compile_track(track()).diagnostics == ()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bezier(LOOP, tilts=[0, 0, 75, 0, 0, 0]), "Path is banked past the limit of 60°"),
        (lambda: bezier(LOOP, radii=0.0), "Path has no width at x"),
        (lambda: poly("Mast", [(0, 0, 0), (0, 0, 9)]), "Mast has no length as seen from above"),
        (lambda: poly("Dot", [(0, 0)]), "Dot has no spline of two points or more"),
        (lambda: modelled("Field", ground()), "Field is not shaped like a road"),
        (
            lambda: modelled("Wall", winding().quads((1, 1, 1), lifts=(0, 1, 2))),
            "Wall is not shaped",
        ),
    ],
)
def test_what_is_no_road_is_refused(make, cause):
    operator = ops.track_from_mesh if make().type == "MESH" else ops.track_from_curve
    before = file_state()
    with pytest.raises(RuntimeError, match=cause):
        operator(smooth=True)
    assert differences(before, file_state()) == []
