"""A track's visible surface, against shapely and the road's own heights."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.faces import ASPHALT, RED, WHITE, faces, heights_on, plans, triangles
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import Locator, compile_track
from trackwright.track.ribbon import track_surfaces


def smooth(track):
    return replace(track, shape="smooth")


def drawn(seed, scale=1.0):
    """A sparse circuit over hills, with banks, uneven widths and a corner."""
    rng = np.random.default_rng(seed)
    angles = (np.arange(10) + rng.uniform(-0.3, 0.3, 10)) * math.tau / 10
    radii = rng.uniform(60, 130, 10)
    points = np.column_stack(
        [radii * np.cos(angles), radii * np.sin(angles), rng.uniform(0, 9, 10)]
    )
    track = circuit(points * scale)
    nodes = [
        replace(node, bank=rng.uniform(-30, 30), width=rng.uniform(8, 12) * scale)
        for node in track.nodes
    ]
    return smooth(with_node(replace(track, nodes=tuple(nodes)), 4, corner=True))


def surfaces(track):
    return track_surfaces(compile_track(track))


def test_a_ten_metre_road_has_quarter_metre_lines_and_kerbs_of_ninety_centimetres():
    mesh = surfaces(smooth(ring(12, 60)))
    radii = np.hypot(*np.concatenate(faces(mesh, RED))[:, :2].T)
    assert (radii.min(), radii.max()) == pytest.approx((54.1, 55.0), abs=0.12)
    straight = surfaces(sprint([(0, 0), (100, 0)]))
    lines = [each for each in plans(straight, WHITE) if each.length > 100]
    assert shapely.bounds(lines) == pytest.approx(
        np.array([(0, 4.75, 100, 5), (0, -5, 100, -4.75)])
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_slot_car_track_is_a_full_size_one_in_small(seed):
    large, small = surfaces(drawn(seed)), surfaces(drawn(seed, 0.05))
    for slot in (ASPHALT, WHITE, RED):
        areas = [shapely.area(plans(mesh, slot)).sum() for mesh in (large, small)]
        assert areas[1] == pytest.approx(areas[0] * 0.05**2, rel=0.02)
    assert np.ptp(small.vertices, axis=0) == pytest.approx(
        np.ptp(large.vertices, 0) * 0.05, rel=0.01
    )


@pytest.mark.parametrize("track", [ring(12, 60), ring(700, 60), smooth(ring(7, 60))])
def test_kerb_blocks_are_of_one_length_however_dense_the_gates(track):
    red = shapely.union_all(shapely.buffer(plans(surfaces(track), RED), 1e-6))
    lengths = shapely.area(red.geoms) / 0.9
    assert len(lengths) == pytest.approx(math.tau * 55 / 4, abs=2)
    assert lengths == pytest.approx(2.0, abs=0.15)


TWISTED = with_node(with_node(sprint([(0, 0), (60, 0), (120, 9)]), 1, bank=-40), 2, bank=45)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("track", [TWISTED, *(drawn(seed) for seed in range(4))])
def test_the_asphalt_hugs_the_road_and_the_paint_stays_above_it(track, first):
    geometry = compile_track(track)
    mesh = track_surfaces(geometry)
    asphalt = triangles(faces(mesh, ASPHALT), first)
    points = np.concatenate([weights @ asphalt for weights in (np.eye(3) * 0.47 + 0.53 / 3)])
    points = np.concatenate([points, np.array((0.49, 0.02, 0.49)) @ asphalt])
    found = Locator(geometry).locate_many(points)
    clear = found.sector >= 0
    clear &= ~geometry.pinched[geometry.sectors.source[found.sector]]
    clear &= ~geometry.pinched[geometry.sectors.target[found.sector]]
    above = (points[:, 2] - found.height)[clear]
    assert clear.mean() > 0.8
    assert above.min() > 0.0
    assert above.max() < 0.045
    paint = triangles(faces(mesh, WHITE, RED), 1 - first).mean(axis=1)
    rows, under = heights_on(asphalt, paint)
    assert len(rows) > 100
    assert (paint[rows, 2] - under).min() > 0.002


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_no_paint_crosses_the_road_where_a_branch_overlaps_it(shape):
    xs = np.arange(24.0, 178.0, 3.0)
    lane = np.column_stack([xs, 22.0 * np.sin((xs - 20.0) / 160.0 * math.pi) ** 2])
    track = with_branch(sprint([(x, 0) for x in range(0, 201, 4)]), 6, lane.tolist(), 46)
    mesh = surfaces(replace(track, shape=shape))
    road = shapely.union_all(shapely.buffer(plans(mesh, ASPHALT), 1e-4))
    paint = shapely.union_all(plans(mesh, WHITE, RED))
    middle = road.buffer(-0.4, join_style="mitre") & shapely.box(5, -50, 195, 50)
    assert (paint & middle).area < 0.02
    rim = road.boundary & shapely.box(5, -50, 195, 50)
    assert len(road.interiors) == 1
    assert (rim - paint.buffer(0.05)).length < 1.0, "the lines go all round, island and all"


def test_a_branch_on_a_bridge_leaves_the_lines_under_it():
    over = [(60, 30, 4), (100, 30, 8), (100, -30, 8), (140, -30, 4)]
    mesh = surfaces(with_branch(sprint([(x, 0) for x in range(0, 201, 20)]), 2, over, 10))
    low = [shapely.Polygon(each[:, :2]) for each in faces(mesh, WHITE) if each[:, 2].max() < 1]
    assert shapely.union_all(low).contains(shapely.LineString([(90, 4.9), (110, 4.9)]))


HAIRPIN = smooth(sprint([(0, 0), (40, 0), (46, 5), (40, 11), (0, 30)], width=12.0))
CORNER = smooth(with_node(sprint([(0, 0), (50, 0), (50, 50)]), 2, corner=True))


@pytest.mark.parametrize("track", [HAIRPIN, CORNER, *(drawn(seed) for seed in range(8))])
def test_every_face_is_sound_and_faces_up_and_the_asphalt_has_no_hole(track):
    geometry = compile_track(track)
    mesh = track_surfaces(geometry)
    polygons = plans(mesh, ASPHALT, WHITE, RED)
    assert all(each.is_valid and each.exterior.is_ccw for each in polygons)
    assert all(len(set(face)) == len(face) for face in mesh.faces)
    assert set(mesh.corners.tolist()) == set(range(len(mesh.vertices)))
    assert len(mesh.uvs) == len(mesh.places) == len(mesh.corners)
    area = shapely.area(shapely.polygons(geometry.sectors.corners[..., :2])).sum()
    assert shapely.area(plans(mesh, ASPHALT)).sum() == pytest.approx(area, rel=1e-4)


def test_a_pinched_inside_has_no_kerb_on_the_road():
    assert compile_track(HAIRPIN).pinched.any()
    mesh = surfaces(HAIRPIN)
    road = shapely.union_all(plans(mesh, ASPHALT))
    assert sum((each & road).area for each in plans(mesh, RED)) < 0.05


def test_lines_keep_their_width_into_a_mitred_corner():
    paint = shapely.union_all(plans(surfaces(CORNER), WHITE))
    for x in (20, 44, 54):
        assert (paint & shapely.LineString([(x, -6), (x, -4)])).length == pytest.approx(0.25, 0.02)


def test_the_chequers_are_whole_on_short_sectors():
    mesh = surfaces(sprint([(x / 4, 0) for x in range(200)]))
    paint = shapely.union_all(plans(mesh, WHITE)) & shapely.box(0, -10 / 3, 20, 10 / 3)
    assert paint.area == pytest.approx(20 / 3 * 0.8)
    assert paint.bounds[2] == pytest.approx(1.6)


@pytest.mark.parametrize("shape", ["straight", "smooth"])
@pytest.mark.parametrize(
    "track",
    [
        sprint([(0, 0)]),
        sprint([(0, 0), (0, 0)]),
        circuit([(0, 0), (10, 0)]),
        circuit([(0, 0), (0, 0), (0, 0)]),
        ring(6, 30, width=0.0),
        replace(ring(6, 30), start=99),
        with_branch(ring(6, 30), 2, [(60, 60)], None),
        with_branch(ring(6, 30), 2, [], 5),
    ],
)
def test_a_half_built_track_gives_a_mesh(track, shape):
    mesh = surfaces(replace(track, shape=shape))
    assert np.isfinite(mesh.vertices).all()
    assert all(len(set(face)) == len(face) > 2 for face in mesh.faces)
