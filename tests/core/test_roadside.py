"""A track's whole mesh, as rays from above meet it, against shapely and the road's own heights."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely

from support.dressed import (
    faces_named,
    hill_circuit,
    outline,
    points_along,
    road_points,
    top_of,
    upward,
    with_all,
)
from support.faces import heights_on
from support.ledges import hillside
from support.scribbles import scribble
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import LOOKS, Look, compile_track
from trackwright.roadside.assembly import track_mesh
from trackwright.track.overlaps import neighbours
from trackwright.track.poses import grid_slots
from trackwright.track.section import section_of
from trackwright.track.shapes import figure_eight

LINE = sprint([(x, 0) for x in range(0, 201, 50)])
BARRIERS = {"rail": ["Steel"], "wall": ["Blue Paint"], "fence": ["Wood"]}


def built(track, look=None, ground=None):
    geometry = compile_track(replace(track, look=LOOKS.get(look, look) or track.look))
    return geometry, track_mesh(geometry, ground)


def worn(mesh):
    return {mesh.materials[slot].name for slot in mesh.slots}


def plan(mesh, *names):
    return shapely.union_all(shapely.polygons(upward(faces_named(mesh, *names))[..., :2]))


def seeds(quick, many):
    slow = (pytest.param(each, marks=pytest.mark.exhaustive) for each in range(quick, many))
    return [*range(quick), *slow]


@pytest.mark.parametrize("width", [0.5, 10.0, 40.0])
@pytest.mark.parametrize("seed", seeds(1, 6))
def test_the_top_of_the_mesh_is_the_true_height_within_two_centimetres(seed, width):
    look = ["circuit", "country", "kart"][seed % 3]
    track = hill_circuit(seed, look, scale=width / 10.0, branch=False)
    geometry, mesh = built(with_all(track, barrier="both"))
    points = road_points(geometry, 12)
    for first in (0, 1):
        above = top_of(mesh, points, first=first) - points[:, 2]
        assert 0.0 < above.min() <= above.max() <= min(0.02, 0.002 * width)


@pytest.mark.parametrize("shape", ["smooth", "straight"])
@pytest.mark.parametrize("seed", seeds(1, 12))
def test_a_fork_is_one_surface_with_no_ledge_and_no_gap_beside_it(seed, shape):
    geometry, mesh = built(hill_circuit(seed, shape=shape))
    main, branch = (outline(geometry, geometry.sectors.routes == each) for each in (0, 1))
    road = main | branch
    for edge, region in ((main, branch.buffer(-0.1)), (road, road.buffer(1.0))):
        outer = points_along(edge.buffer(0.005).boundary & region, 0.4)
        lines = shapely.shortest_line(shapely.points(outer), edge.buffer(-0.005))
        steps = top_of(mesh, outer) - top_of(mesh, shapely.get_coordinates(lines)[1::2])
        assert np.abs(steps).max() < 0.02
    own = road_points(geometry, 20, geometry.sectors.routes == 1)
    own = own[~shapely.contains_xy(main, *own[:, :2].T)]
    assert np.abs(top_of(mesh, own) - own[:, 2]).max() <= 0.02
    shared = points_along((main & branch).buffer(-0.2).boundary, 0.3)
    rows, _ = heights_on(upward(faces_named(mesh, "Asphalt")), shared)
    assert np.bincount(rows).tolist() == [1] * len(shared), "one layer"
    for out in (0.5, 1.5, 2.5):
        assert (
            np.isfinite(top_of(mesh, points_along(road.buffer(out).boundary, 0.4))).mean() > 0.995
        )


@pytest.mark.parametrize("shape", ["smooth", "straight"])
@pytest.mark.parametrize("seed", seeds(1, 9))
def test_no_kerb_line_verge_or_barrier_crosses_a_mouth(seed, shape):
    look = ["circuit", "kart", "rally"][seed % 3]
    geometry, mesh = built(with_all(hill_circuit(seed, look, shape=shape), barrier="both"))
    road = outline(geometry)
    middle = road.buffer(-0.45, join_style="mitre") - shapely.Point(geometry.centres[0]).buffer(60)
    paint = np.concatenate(faces_named(mesh, "White Paint", "Red Paint"))
    assert not shapely.contains_xy(middle, *paint[:, :2].T).any()
    points = road_points(geometry, 12 if shape == "smooth" else 200, reach=0.97)
    assert (top_of(mesh, points) == top_of(mesh, points, "Asphalt", "White Paint")).all()
    posts = np.concatenate(faces_named(mesh, *BARRIERS[LOOKS[look].barrier_style]))[:, :2]
    assert not shapely.contains_xy(road, *posts.T).any()


@pytest.mark.parametrize("style", BARRIERS)
@pytest.mark.parametrize(("side", "ys"), [("left", {1}), ("right", {-1}), ("both", {1, -1})])
def test_a_barrier_stands_on_its_side_of_its_stretch(style, side, ys):
    _, mesh = built(with_node(LINE, 2, barrier=side), Look(barrier_style=style))
    x, y, z = np.concatenate(faces_named(mesh, *BARRIERS[style])).T
    assert (x.min(), x.max()) == pytest.approx((50, 100), abs=2.6)
    assert set(np.sign(y)) == ys
    assert 5.9 < np.abs(y).min() < np.abs(y).max() < 7.0
    assert z.min() < 0.0 < 0.6 < z.max() < 1.1


@pytest.mark.parametrize("look", LOOKS)
def test_no_preset_has_barriers_until_a_stretch_asks(look):
    geometry, mesh = built(hill_circuit(1, look, branch=False))
    assert worn(mesh).isdisjoint(["Steel", "Blue Paint", "Wood"])
    points = road_points(geometry, 1)
    assert np.abs(top_of(mesh, points) - points[:, 2]).max() < 0.02


def test_the_road_has_thickness_and_verges_in_shares_of_its_width():
    _, mesh = built(LINE, Look(thickness=0.05, verge=0.2, verge_style="gravel"))
    beside = np.array([(70.3, y) for y in (5.1, -6.9, 7.25, 7.6)])
    assert top_of(mesh, beside, "Gravel") == pytest.approx([0, 0, -0.25, -np.inf], abs=0.01)
    assert mesh.vertices[:, 2].min() == pytest.approx(-0.5, abs=0.01)


@pytest.mark.parametrize("span", ["ground", "bridge", "jump"])
def test_the_body_is_closed_and_faces_outwards(span):
    """The faces of a closed solid cancel out, and enclose a positive volume."""
    bare = Look(thickness=0.05, verge=0.2, edge_lines=False, start_line=False, kerbs="none")
    _, mesh = built(with_node(with_all(LINE, bank=10.0), 2, span=span), bare)
    fans = np.array([[f[0], *f[i : i + 2]] for f in mesh.faces for i in range(1, len(f) - 1)])
    a, b, c = (mesh.vertices[fans] + (30.0, 20.0, 10.0)).transpose(1, 0, 2)
    assert np.cross(b - a, c - a).sum(axis=0) == pytest.approx(0.0, abs=1e-6)
    volume = (np.cross(a, b) * c).sum() / 6.0
    assert volume == pytest.approx(7.25 * (150 if span == "jump" else 200), rel=0.12)


def test_each_surface_has_its_material_and_only_asphalt_is_painted():
    track = LINE
    for id_, surface in enumerate(["dirt", "grass", "ice"], 2):
        track = with_node(track, id_, surface=surface)
    _, mesh = built(track, "country")
    for i, name in enumerate(["Asphalt", "Dirt", "Grass Road", "Ice"]):
        assert plan(mesh, name).bounds == pytest.approx((50 * i, -5, 50 * i + 50, 5))
    assert plan(mesh, "White Paint").bounds[2] == pytest.approx(50)


def test_the_way_into_a_branch_has_the_surface_of_the_branch():
    track = with_node(with_branch(LINE, 2, [(100, 40)], 4), 6, surface="dirt")
    geometry, mesh = built(track)
    main, branch = (outline(geometry, geometry.sectors.routes == each) for each in (0, 1))
    assert (plan(mesh, "Asphalt") ^ main).area < 0.1
    assert (plan(mesh, "Dirt") ^ (branch - main)).area < 0.01 * branch.area


@pytest.mark.parametrize("span", ["ground", "bridge"])
def test_the_underside_stays_under_a_branch_at_the_foot_of_a_bank(span):
    geometry, mesh = built(with_all(hillside(4, "straight", bank=20), span=span), "circuit")
    points = road_points(geometry, 100, geometry.sectors.routes == 1, reach=0.97)
    found, heights = heights_on(upward([x[::-1] for x in faces_named(mesh, "Concrete")]), points)
    assert len(found) >= len(points)
    assert (heights < points[found, 2]).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"verge": 3.0}, "look's verge is 3"),
        ({"verge": math.nan}, "verge"),
        ({"kerbs": "x"}, "kerbs"),
    ],
)
def test_a_bad_look_is_a_problem_and_still_gives_a_mesh(changes, words):
    geometry, mesh = built(LINE, Look(**changes))
    assert [(x.code, words in x.message) for x in geometry.diagnostics] == [("bad_value", True)]
    assert np.isfinite(mesh.vertices).all()


def test_a_flat_fork_is_one_layer_too():
    geometry, mesh = built(replace(with_branch(LINE, 2, [(100, 40)], 4), shape="smooth"))
    area = shapely.area(shapely.polygons(upward(faces_named(mesh, "Asphalt"))[..., :2])).sum()
    assert area == pytest.approx(outline(geometry).area, rel=0.005)


def test_each_option_adds_its_paint_and_nothing_else():
    bare = Look(kerbs="none", edge_lines=False, start_line=False)
    track = replace(ring(12, 60), shape="smooth")
    assert worn(built(track, bare)[1]) == {"Asphalt"}
    dashes = plan(built(track, replace(bare, centre_line=True))[1], "White Paint")
    assert np.hypot(*shapely.get_coordinates(dashes).T) == pytest.approx(60, abs=0.25)
    assert dashes.area == pytest.approx(math.tau * 60 * 3.5 / 9 * 0.18, rel=0.05)


@pytest.mark.parametrize("track", [LINE, hill_circuit(2)], ids=["sprint", "circuit"])
def test_each_car_on_the_grid_stands_behind_its_mark(track):
    geometry, mesh = built(track, Look(edge_lines=False, start_line=False, grid_marks=True))
    paint = plan(mesh, "White Paint")
    for pose in grid_slots(geometry, 12):
        ahead = np.array([f(math.radians(pose.heading)) for f in (math.cos, math.sin)])
        nose, clear = (pose.position[:2] + each * ahead for each in (2.25, 3.2))
        assert not shapely.LineString([pose.position[:2], nose]).intersects(paint)
        assert shapely.LineString([nose, clear]).intersects(paint)


def test_racing_kerbs_lie_at_the_apex_and_outside_the_exit():
    corner = [(-200, 0), (-100, 0), (0, 0), (21.2, 8.8), (30, 30), (30, 130), (30, 230)]
    _, mesh = built(replace(sprint(corner), shape="smooth"), Look(kerbs="racing"))
    x, y, _ = np.concatenate(faces_named(mesh, "Red Paint")).T
    inside = np.hypot(x, y - 30) < 30
    assert (inside & (np.abs(np.degrees(np.arctan2(x, 30 - y)) - 45) < 10)).any()
    assert ((x > 34) & (y > 32)).any()
    assert x.min() > -20
    assert not (~inside & (y < 0)).any(), "none outside the entry"


@pytest.mark.parametrize("look", ["circuit", "kart", "plain"])
def test_uvs_are_in_metres(look):
    track = with_node(
        with_all(hill_circuit(0, look, branch=False), barrier="left"), 3, span="bridge"
    )
    _, mesh = built(with_node(track, 6, span="tunnel"))
    following = np.arange(1, len(mesh.corners) + 1)
    following[mesh.starts + mesh.sides - 1] = mesh.starts
    points = mesh.vertices[mesh.corners]
    metres, units = (np.linalg.norm(x[following] - x, axis=1) for x in (points, mesh.uvs))
    slots = np.repeat(mesh.slots, mesh.sides)
    for slot in np.unique(slots):
        own = slots == slot
        assert np.abs(units - metres)[own].sum() < 0.06 * metres[own].sum(), mesh.materials[slot]
    assert mesh.smooth


@pytest.mark.parametrize(("shape", "uvs"), [("straight", "auto"), ("smooth", "widths")])
def test_uvs_in_road_widths_are_those_of_the_first_release(shape, uvs):
    _, mesh = built(replace(LINE, shape=shape), Look(uvs=uvs))
    asphalt = mesh.uvs[np.repeat(mesh.slots, mesh.sides) == 0]
    assert (*asphalt.min(axis=0), *asphalt.max(axis=0)) == pytest.approx((0, 0, 1, 20))


@pytest.mark.parametrize("look", ["plain", "circuit"])
def test_a_jump_has_no_road(look):
    _, mesh = built(with_node(with_all(LINE, barrier="both"), 2, span="jump"), look)
    assert not ((mesh.vertices[:, 0] > 50.01) & (mesh.vertices[:, 0] < 99.99)).any()
    tops = top_of(mesh, np.array([(49.9, 1.0), (75.0, 1.0), (100.1, 1.0)]))
    assert np.isfinite(tops).tolist() == [True, False, True]


def test_a_bridge_stands_on_piers_that_reach_the_ground_and_keep_off_the_road_below():
    track = with_all(circuit(figure_eight(260.0, 16)), span="ground")
    for node in track.nodes:
        if node.position[2] > 1.0:
            track = with_node(track, node.id, span="bridge")
    geometry, mesh = built(
        replace(track, shape="smooth"), "circuit", lambda points: -20.0 + 0.1 * points[:, 0]
    )
    feet = mesh.vertices[mesh.vertices[:, 2] < -3.0]
    assert len(feet) > 12 * 3
    assert (feet[:, 2] < -20.5 + 0.1 * feet[:, 0]).all()
    below = outline(geometry, geometry.sectors.corners[..., 2].max(axis=1) < 0.5).buffer(1.0)
    assert not shapely.contains_xy(below, *feet[:, :2].T).any()
    assert np.abs(feet[:, 0]).min() < 25.0, "there are piers near the crossing"


@pytest.mark.parametrize("span", ["bridge", "ground"])
@pytest.mark.parametrize("height", [3.5, 5.0, 7.0])
def test_roads_that_pass_over_each_other_keep_their_own_sides(span, height):
    points = [(-90, 0, 0), (90, 0, 0), (90, 90, height), (0, 90, height)]
    points += [(0, 60, height), (0, -90, height)]
    points[1:1] = [(60, 0, 0)]
    track = with_all(with_node(sprint(points), 6, span=span), barrier="both")
    _, mesh = built(track, "circuit")
    along = np.arange(-20.1, 20.0, 0.5)
    sheet = upward(faces_named(mesh, "Verge", "Concrete"))
    for x, y, level in ((along, 0.0 * along + 5.9, 0.0), (0.0 * along + 5.5, along, height)):
        rows, heights = heights_on(sheet, np.column_stack([x, y]))
        assert len(set(rows[np.abs(heights - level) < 0.02])) == len(along)


@pytest.mark.parametrize("gap", [2.0, 4.0, 6.0])
def test_a_wall_holds_up_the_upper_leg_of_a_close_hairpin(gap):
    far = 10.0 + gap
    turn = (21 + far / 2, far / 2, 3.5)
    legs = [
        (-60, 0, -3),
        (-20, 0, 0),
        (20, 0, 2.5),
        turn,
        (20, far, 4.5),
        (-20, far, 7),
        (-60, far, 10),
    ]
    _, mesh = built(replace(sprint(legs), shape="smooth"), "circuit")
    xs = np.arange(-55.1, 15.0, 0.5)
    for y in (4.0 + gap / 2.0 + 0.5, 6.0 + gap / 2.0 - 0.5):
        tops = top_of(mesh, np.column_stack([xs, 0.0 * xs + y]), "Verge", "Asphalt")
        assert np.abs(np.diff(tops)).max() < 0.15, "no verge is torn"
    wall = np.concatenate(faces_named(mesh, "Stone"))
    wall = wall[np.abs(wall[:, 0] + 20.0) < 2.0]
    assert wall[:, 1] == pytest.approx(far / 2.0, abs=0.6)
    assert wall[:, 2].min() < 0.0 < 6.9 < wall[:, 2].max()


@pytest.mark.parametrize("span", ["tunnel", "jump"])
def test_a_branchs_tunnel_or_jump_begins_clear_of_the_main_road(span):
    track = with_node(with_branch(LINE, 1, [(100, 60)], 5), 6, span=span)
    geometry, mesh = built(replace(track, shape="smooth"), "circuit")
    main = geometry.sectors.routes == 0
    points = road_points(geometry, 200, main)
    assert np.abs(top_of(mesh, points) - points[:, 2]).max() <= 0.02
    mouth = points_along(outline(geometry, main).buffer(0.1).boundary & outline(geometry), 0.5)
    assert top_of(mesh, mouth) == pytest.approx(0.0, abs=0.02)
    middle = top_of(mesh, np.array([(100.1, 60.1)]))[0]
    assert middle > 6.0 if span == "tunnel" else np.isinf(middle)


def test_a_bridge_that_lies_on_the_ground_has_no_piers():
    _, mesh = built(with_node(LINE, 2, span="bridge"), ground=lambda points: 0.0 * points[:, 0])
    assert mesh.vertices[:, 2].min() == pytest.approx(-0.7, abs=0.01)


@pytest.mark.parametrize("ids", [(4, 5), (10, 1)], ids=["mid-lap", "over the start"])
def test_a_tunnel_is_a_roofed_tube_with_room_to_drive_and_a_portal_at_each_end(ids):
    track = hill_circuit(3, branch=False)
    for each in ids:
        track = with_node(track, each, span="tunnel")
    geometry, mesh = built(track)
    section, rows = section_of(geometry), np.isin(geometry.sectors.from_nodes + 1, ids)
    points = road_points(geometry, 10, rows)
    every = faces_named(mesh, "Concrete", "Tunnel Lamp")
    found, heights = heights_on(upward([each[::-1] for each in every]), points)
    gaps, roofs = heights - points[found, 2], np.full(len(points), np.inf)
    np.minimum.at(roofs, found[gaps > 0.0], gaps[gaps > 0.0])
    assert 0.5 * section.headroom < roofs.min() < roofs.max() < 1.1 * section.headroom
    blocks = top_of(mesh, points) - points[:, 2] > section.headroom + 2.0 * section.lining
    assert len(shapely.MultiPoint(points[blocks, :2]).buffer(12.0).geoms) == 2


def test_verges_stop_at_a_level_crossing_and_share_the_ground_between_close_roads():
    flat = circuit(figure_eight(260.0, 16) * (1, 1, 0))
    hairpin = sprint([(0, 0), (60, 0), (100, 0), (108, 7, 0.5), (100, 14, 1), (60, 13, 1.5)])
    for track in (flat, hairpin):
        geometry, mesh = built(with_all(replace(track, shape="smooth"), barrier="both"), "circuit")
        road, sheet = outline(geometry), upward(faces_named(mesh, "Verge"))
        level = sheet[np.ptp(sheet[..., 2], axis=1) < 0.3]
        assert (shapely.union_all(shapely.polygons(level[..., :2])) & road).area < 0.5
        points = road_points(geometry, 8, reach=0.98)
        assert (top_of(mesh, points) - points[:, 2]).max() < 0.02


@pytest.mark.parametrize("look", ["circuit", "kart"])
def test_a_slot_car_track_is_a_full_size_one_in_small(look):
    areas = []
    for scale in (1.0, 0.05):
        track = with_all(hill_circuit(4, look, scale=scale), barrier="both")
        _, mesh = built(with_node(with_node(track, 7, span="bridge"), 9, span="tunnel"))
        names = sorted(worn(mesh) - {"White Paint"})  # The grid goes by the car.
        areas.append({name: plan(mesh, name).area / scale**2 for name in names})
    assert areas[1] == pytest.approx(areas[0], rel=0.03)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", seeds(10, 200))
def test_any_scribble_gives_a_sound_mesh(seed):
    dice, track = np.random.default_rng(seed), scribble(seed)
    for node in track.nodes:
        span = dice.choice(["ground", "ground", "bridge", "tunnel", "jump"]).item()
        track = with_node(track, node.id, span=span, barrier=dice.choice(["none", "both"]).item())
    _, mesh = built(replace(track, shape=["smooth", "straight"][seed % 2]), [*LOOKS][seed % 5])
    assert all(np.isfinite(each).all() for each in (mesh.vertices, mesh.uvs, mesh.places))
    assert all(len(set(face)) == len(face) > 2 for face in mesh.faces)
    assert set(mesh.corners.tolist()) == set(range(len(mesh.vertices)))
    assert len(mesh.uvs) == len(mesh.places) == len(mesh.corners)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("span", ["ground", "bridge", "tunnel", "jump"])
@pytest.mark.parametrize(
    "track",
    [
        sprint([(0, 0)]),
        sprint([(0, 0), (0, 0)]),
        sprint([(0, 0), (1, 0)]),
        circuit([(0, 0), (10, 0)]),
        ring(6, 30, width=0.0),
        replace(ring(6, 30), start=99),
        with_branch(ring(6, 30), 2, [(60, 60)], None),
        with_branch(ring(6, 30), 2, [], 5),
    ],
)
def test_a_half_built_track_gives_a_mesh(track, span):
    for look in ("kart", "country"):
        _, mesh = built(with_all(track, span=span, barrier="both"), look)
        assert np.isfinite(mesh.vertices).all()
        assert set(mesh.corners.tolist()) == set(range(len(mesh.vertices)))


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_all_the_pairs_whose_boxes_meet(seed):
    sectors = compile_track(hill_circuit(seed)).sectors
    low, high = sectors.corners.min(axis=1) - 7.0, sectors.corners.max(axis=1)
    wanted = {
        (i, j)
        for i, j in combinations(range(len(sectors)), 2)
        if sectors.routes[i] != sectors.routes[j]
        and (low[i] <= high[j]).all()
        and (low[j] <= high[i]).all()
    }
    assert wanted
    assert set(zip(*neighbours(sectors, 7.0), strict=True)) == wanted | {x[::-1] for x in wanted}
