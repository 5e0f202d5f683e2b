"""Locating points."""

import gc
import math
import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.drawings import drawing
from support.driving import along, figure_eight, straight
from support.rough_tracks import wreck
from support.shared import CIRCUITS, circuit_path, slow_except
from support.tracks import circuit, ring, sprint, with_branch
from trackwright import Locator, Tracker, TrackwrightError, compile_track, load
from trackwright.track import seams
from trackwright.track.quads import quads_of


def moved(track, offset):
    nodes = [
        replace(node, position=tuple(np.add(node.position, (offset, -offset, 0)).tolist()))
        for node in track.nodes
    ]
    return replace(track, nodes=tuple(nodes))


@pytest.mark.parametrize("offset", [0.0, 5e6])
@pytest.mark.parametrize("track", [ring(37), sprint([(0, 0), (33, 7), (61, 40), (70, 90)])])
def test_each_point_on_a_gate_has_exactly_one_owner(track, offset):
    geometry = compile_track(moved(track, offset))
    shares = np.linspace(0, 1, 21)[:, None, None]
    points = (geometry.left + shares * (geometry.right - geometry.left)).reshape(-1, 3)
    quads = quads_of(geometry).each
    assert {sum(quad.holds(x, y) for quad in quads) for x, y, _ in points.tolist()} == {1}
    assert (Locator(geometry).locate_many(points).sector >= 0).all()


def test_a_node_belongs_to_the_sector_that_it_enters():
    geometry = compile_track(ring(37))
    found = Locator(geometry).locate_many(geometry.centres)
    assert found.sector.tolist() == list(range(37))
    assert found.progress.tolist() == geometry.stations.tolist()


def test_the_sides_and_a_sprints_last_gate_are_inclusive():
    locator = Locator(compile_track(straight()))
    assert locator.locate(200, 0).progress == pytest.approx(200)
    assert locator.locate(30, 5).across == pytest.approx(-1)
    assert locator.locate(30, -5).across == pytest.approx(1)
    assert [locator.locate(*p) for p in [(200.001, 0), (-0.001, 0), (30, 5.001)]] == [None] * 3


@given(
    st.lists(st.tuples(st.floats(80, 120), st.floats(4, 16)), min_size=8, max_size=14),
    st.integers(0, 100),
)
def test_locating_inverts_the_bilinear_map(shape, seed):
    angles = np.linspace(0, math.tau, len(shape), endpoint=False)
    track = circuit(
        [(r * math.cos(a), r * math.sin(a), r) for a, (r, _) in zip(angles, shape, strict=True)]
    )
    nodes = [replace(node, width=w) for node, (_, w) in zip(track.nodes, shape, strict=True)]
    geometry = compile_track(replace(track, nodes=tuple(nodes)))
    random = np.random.default_rng(seed)
    stations, across = random.uniform(0, geometry.length, 50), random.uniform(-1, 1, 50)
    points = along(geometry, stations, across)
    locator = Locator(geometry)
    many = locator.locate_many(points[:, :2])
    assert many.progress == pytest.approx(stations)
    assert many.across == pytest.approx(across)
    assert many.height == pytest.approx(points[:, 2])
    for i, point in enumerate(points.tolist()):
        one = locator.locate(*point)
        assert one.sector == many.sector[i]
        assert (one.progress, one.across) == pytest.approx((stations[i], across[i]))


@pytest.mark.parametrize("turn", [0.0, 1e-14, 1e-10, 1e-6])
def test_nearly_parallel_gates_lose_no_precision(turn):
    track = straight(heading=0.0)
    track = replace(track, nodes=(replace(track.nodes[0], heading=turn), *track.nodes[1:]))
    assert Locator(compile_track(track)).locate(7.0, 3.0).progress == pytest.approx(7, abs=1e-6)


def test_height_decides_between_decks():
    geometry = compile_track(figure_eight(rise=8.0))
    locator = Locator(geometry)
    points = [(0.5, 0.1, 5.0), (0.5, 0.1, -3.0)]
    expected = pytest.approx([geometry.length / 4, geometry.length * 3 / 4], abs=1)
    assert [locator.locate(*point).progress for point in points] == expected
    assert locator.locate_many(points).progress == expected


def test_without_height_the_main_route_wins_an_overlap():
    geometry = compile_track(with_branch(straight(), 3, [(70, 20), (110, 20)], 8))
    locator = Locator(geometry)
    assert locator.locate(43, 2).sector == locator.locate_many([(43, 2)]).sector[0] == 2
    assert geometry.sectors.routes[locator.locate(90, 20).sector] == 1


@pytest.mark.filterwarnings("error")
def test_points_off_the_road_or_not_finite_are_nowhere():
    locator = Locator(compile_track(ring()))
    points = [(0, 0), (1e300, 0), (math.nan, 0), (0, -math.inf), (-1e6, -1e6)]
    found = locator.locate_many(points)
    assert found.sector.tolist() == [-1] * 5
    assert np.isnan([found.progress, found.across, found.height]).all()
    assert [locator.locate(*point) for point in points] == [None] * 5
    assert len(locator.locate_many([]).sector) == 0


@pytest.mark.parametrize("points", [[1.0, 2.0], [[1, 2, 3, 4]], [["a", "b"]], [[1, 2], [3]]])
def test_points_of_the_wrong_shape_are_refused(points):
    with pytest.raises(TrackwrightError, match="points to locate"):
        Locator(compile_track(ring())).locate_many(points)


def test_huge_sectors_beside_tiny_ones():
    points = [(x / 10, x / 10) for x in range(200)] + [(1e5, 1e5), (2e5, 2e5)]
    found = Locator(compile_track(sprint(points))).locate_many([(1.05, 1.05), (1.5e5, 1.5e5)])
    assert found.sector.tolist() == [10, 200]


def test_shared_tables_do_not_keep_a_geometry_alive():
    geometry = compile_track(ring())
    Locator(geometry), Tracker(geometry).update(0, 100, 0)
    alive = weakref.ref(geometry)
    del geometry
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("name", slow_except(CIRCUITS, "Suzuka"))
def test_the_grid_misses_nothing_on_a_real_circuit(name):
    geometry = compile_track(load(circuit_path(name)).track())
    random = np.random.default_rng(0)
    points = geometry.centres[random.integers(len(geometry.centres), size=20_000), :2]
    points += random.normal(0, 6, points.shape)
    expected = np.full(len(points), -1)
    for row in reversed(range(len(geometry.sectors))):
        corners = geometry.sectors.corners[row, :, :2]
        near = np.flatnonzero(np.abs(points[:, 0] - corners[0, 0]) < 40)
        sides, offsets = np.roll(corners, -1, axis=0) - corners, points[near, None] - corners
        inside = sides[:, 0] * offsets[..., 1] > sides[:, 1] * offsets[..., 0]
        expected[near[inside.all(axis=1)]] = row
    assert np.array_equal(Locator(geometry).locate_many(points).sector, expected)


def test_the_start_line_takes_the_quick_way_too():
    geometry = compile_track(ring())
    points = along(geometry, np.linspace(-1.0, 1.0, 20) % geometry.length, np.zeros(20))
    assert seams.CROWDED not in seams.seams_of(geometry).near(points)[1]
    last = len(geometry.sectors) - 1
    assert Locator(geometry).locate_many(points).sector.tolist() == [last] * 10 + [0] * 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_the_quick_way_gives_what_a_search_of_every_cell_gives(seed, monkeypatch):
    drawn = drawing(seed, hills=0.1 * (seed % 3), banks=20.0 * (seed % 2), branch=seed > 2)
    geometry = compile_track(wreck(seed) if seed > 5 else drawn)
    random, locator = np.random.default_rng(seed), Locator(geometry)
    corners = geometry.sectors.corners.reshape(-1, 3)
    points = corners[random.integers(len(corners), size=14_000)]
    points += random.normal(0, 1, points.shape) * random.choice([0, 4, 4, 1e3, 1e12], (14_000, 1))
    points = points[:, : 2 + seed % 2]
    quick = locator.locate_many(points)
    assert (quick.sector >= 0).sum() > 500
    for row, point in enumerate(points[:300].tolist()):
        one = locator.locate(*point)
        assert (one.sector if one else -1) == quick.sector[row]
        if one and seed <= 5:
            assert quick.across[row] == pytest.approx(one.across, abs=1e-6)

    everything = np.arange(len(points)), np.full(len(points), seams.CROWDED)
    monkeypatch.setattr(seams.Seams, "near", lambda *_: everything)
    for name, plain in vars(locator.locate_many(points)).items():
        assert np.array_equal(getattr(quick, name), plain, equal_nan=True)
