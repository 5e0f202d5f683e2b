"""Where a branch meets a banked road: the heights that cars get, and the mesh, against shapely."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.faces import ASPHALT, RED, WHITE, faces, heights_on, plans, triangles
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Locator, compile_track
from trackwright.track.height import road_height
from trackwright.track.ribbon import track_surfaces


def forked(angle, bank, *, bend, scale=1.0, reach=45):
    """The branch leaves at that angle to the left, and its way back is the mirror image."""
    track = ring(12, 120) if bend else sprint([(120, y) for y in range(-60, 481, 60)])
    track = replace(track, nodes=tuple(replace(node, bank=bank) for node in track.nodes))
    fork, merge = (1, 7) if bend else (2, 9)
    out = 120 + reach * cmath.exp(1j * math.radians(90 + angle))
    if bend:
        middle = [] if angle > 0 else [(170, 140, 0), (0, 190, 0), (-170, 140, 0)]
        points = [(out.real, out.imag, 1), *middle, (-out.real, out.imag, -1)]
    else:
        wide = 120 - math.copysign(90, angle)
        points = [(out.real, out.imag, 1), (wide, 210, 0), (out.real, 420 - out.imag, -1)]
    track = with_branch(track, fork, points, merge)
    nodes = [
        replace(x, position=tuple(scale * each for each in x.position), width=10.0 * scale)
        for x in track.nodes
    ]
    return replace(track, shape="smooth", nodes=tuple(nodes))


CASES = [
    (angle, bank, bend)
    for angle, bank in [(35, 25), (-30, 25), (60, -25), (90, 25), (-90, 40), (135, 25), (-140, 10)]
    for bend in (False, True)
]


def main_road(track):
    return compile_track(replace(track, nodes=tuple(replace(x, branch=None) for x in track.nodes)))


def outline(geometry, route):
    corners = geometry.sectors.corners[geometry.sectors.routes == route]
    return shapely.union_all(shapely.buffer(shapely.polygons(corners[..., :2]), 1e-7))


def step_at_the_edge(track):
    """The greatest jump in the mesh's top over the main road's edge, and the most that pokes up."""
    geometry = compile_track(track)
    width = track.nodes[0].width
    main, branch = outline(geometry, 0), outline(geometry, 1)
    mesh = track_surfaces(geometry)
    asphalt = faces(mesh, ASPHALT)
    spans = [np.ptp(each[:, 1]) for each in np.split(mesh.places, mesh.starts[1:])[: len(asphalt)]]
    whole = triangles([x for x, span in zip(asphalt, spans, strict=True) if span == 1.0], 0)
    every = triangles(asphalt, 0)

    def top(points, sheet=every):
        rows, heights = heights_on(sheet, points)
        found = np.full(len(points), -np.inf)
        np.maximum.at(found, rows, heights)
        assert np.isfinite(found).all(), "there is a hole"
        return found

    def points_on(lines):
        shares = np.linspace(0.001, 0.999, 500)
        return shapely.get_coordinates(
            shapely.line_interpolate_point(lines, shares, normalized=True)
        )

    beside = points_on(main.buffer(1e-4 * width).boundary & branch.buffer(-0.01 * width))
    lines = shapely.shortest_line(shapely.points(beside), main.buffer(-1e-4 * width))
    step = np.abs(top(beside) - top(shapely.get_coordinates(lines)[1::2])).max()
    both = (main & branch).buffer(-0.03 * width)
    inner = np.concatenate([points_on(both.buffer(-x * width).boundary) for x in (0, 0.05, 0.2)])
    return step / width, (top(inner) - top(inner, whole)).max() / width


@pytest.mark.parametrize(("angle", "bank", "bend"), CASES)
def test_a_car_on_the_branch_is_on_the_main_road_for_as_long_as_they_overlap(angle, bank, bend):
    track = forked(angle, bank, bend=bend)
    geometry = compile_track(track)
    corners = geometry.sectors.corners[geometry.sectors.routes == 1]
    weights = np.random.default_rng(0).dirichlet(np.ones(2), (2, 30))
    (a, b), (c, d) = weights.transpose(0, 2, 1)
    points = (np.column_stack([a * c, a * d, b * d, b * c]) @ corners).reshape(-1, 3)
    terms = geometry.sectors.height_terms[geometry.sectors.routes == 1]
    points[:, 2] = road_height(terms.T[..., None], b, d - c).ravel()
    points = points[shapely.contains_xy(outline(geometry, 0).buffer(-0.1), *points[:, :2].T)]
    gaps = points[:, 2] - Locator(main_road(track)).locate_many(points).height
    assert len(gaps) > 100
    assert np.abs(gaps).max() < 0.1
    assert geometry.centres[: len(track.nodes), 2].tolist() == [x.position[2] for x in track.nodes]
    tilts = np.degrees(np.arctan((geometry.right - geometry.left)[:, 2] / geometry.widths))
    assert geometry.banks == pytest.approx(tilts)


@pytest.mark.parametrize("bank", [10.0, 25.0])
@pytest.mark.parametrize("places", [[(55, 45), (-10, 55)], [(40, 10), (-30, 30)]])
def test_a_branch_levels_out_at_the_foot_of_a_bank_and_cars_stay_on_its_mesh(bank, places):
    ground = -5.0 * math.tan(math.radians(bank))
    track = with_branch(ring(12, 100, bank=bank), 1, [(x, y, ground) for x, y in places], 6)
    geometry = compile_track(replace(track, shape="smooth"))
    asphalt = triangles(faces(track_surfaces(geometry), ASPHALT), 0)
    assert asphalt[..., 2].min() > ground
    own = geometry.sectors.routes == 1
    corners, terms = geometry.sectors.corners[own], geometry.sectors.height_terms[own].T
    for u, right in np.random.default_rng(0).uniform(0.03, 0.97, (12, 2)):
        points = np.array([1 - right, right, right, 1 - right]) * [1 - u, 1 - u, u, u] @ corners
        top = np.full(len(points), -np.inf)
        np.maximum.at(top, *heights_on(asphalt, points))
        cars = road_height(terms, np.full(len(top), u), np.full(len(top), 2 * right - 1))
        assert np.abs(top - cars).max() < 0.1


@pytest.mark.parametrize("angle", [35, -30, 90])
def test_with_room_to_climb_back_to_its_node_a_branch_has_no_ridge(angle):
    geometry = compile_track(forked(angle, 25, bend=False, reach=90))
    path = geometry.centres[geometry.topology.branches[0]]
    grades = np.arctan2(np.diff(path[:, 2]), np.hypot(*np.diff(path[:, :2], axis=0).T))
    assert np.degrees(np.abs(np.diff(grades))).max() < 10


@pytest.mark.parametrize("scale", [1.0, 0.05])
@pytest.mark.parametrize(("angle", "bank", "bend"), CASES)
def test_the_mesh_has_no_step_or_hole_and_nothing_comes_through(angle, bank, bend, scale):
    step, highest = step_at_the_edge(forked(angle, bank, bend=bend, scale=scale))
    assert step < 0.003
    assert highest < 0.001


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_the_mesh_also_closes_up_to_level_nodes_that_stand_on_a_banked_road(shape):
    xs = np.arange(24.0, 178.0, 6.0)
    lane = np.column_stack([xs, 22.0 * np.sin((xs - 20.0) / 160.0 * math.pi) ** 2])
    track = sprint([(x, 0) for x in range(0, 201, 4)], bank=15.0)
    step, highest = step_at_the_edge(replace(with_branch(track, 6, lane.tolist(), 46), shape=shape))
    assert step < 0.005
    assert highest < 0.002


@pytest.mark.parametrize(("angle", "bank", "bend"), CASES[::3])
def test_little_asphalt_lies_under_other_asphalt_and_no_paint_under_any(angle, bank, bend):
    geometry = compile_track(forked(angle, bank, bend=bend))
    mesh, shared = track_surfaces(geometry), outline(geometry, 0) & outline(geometry, 1)
    asphalt = plans(mesh, ASPHALT)
    assert shapely.area(asphalt).sum() - shapely.union_all(asphalt).area < 0.3 * shared.area
    paint = triangles(faces(mesh, WHITE, RED), 1).mean(axis=1)
    rows, under = heights_on(triangles(faces(mesh, ASPHALT), 0), paint)
    assert (paint[rows, 2] - under).min() > 0.0


def test_a_branch_leaves_the_main_road_and_a_level_track_as_they_are():
    track = forked(60, 25, bend=True)
    geometry = compile_track(track)
    assert not geometry.centres[geometry.topology.main, 2].any()
    assert geometry.banks[geometry.topology.main] == pytest.approx(25)
    level = replace(with_branch(ring(12, 120), 1, [(60, 30), (-60, 30)], 7), shape="smooth")
    assert not compile_track(with_node(level, 10, position=(0, -120, 9))).left[-20:, 2].any()
