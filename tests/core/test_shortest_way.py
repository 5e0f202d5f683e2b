"""The shortest way along a road and its run-off, against ways that are found by other means."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.conduct import sound_track
from support.driving import stadium, straight
from support.pit_lanes import with_pit_lane
from support.tracks import ring, sprint, with_branch
from trackwright import compile_track, pose_at
from trackwright.progress.places import place_near
from trackwright.progress.shortest_way import ShortestWays
from trackwright.track.adjacency import adjacency_of


def shortest_way(geometry, start, end):
    return ShortestWays(geometry, start).length_to(end)


def place(geometry, x, y, progress=0.0):
    quad = min(adjacency_of(geometry).around(x, y), key=lambda each: each.distance(x, y))
    return place_near(geometry, quad, x, y, progress)


def by_lines_of_sight(ground, start, end):
    points = np.vstack([start, end, shapely.get_coordinates(ground.simplify(0.01))])
    shapely.prepare(ground := ground.buffer(0.02))
    pairs = np.stack(np.broadcast_arrays(points[:, None], points), axis=2)
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    lengths[~shapely.covers(ground, shapely.linestrings(pairs))] = np.inf
    best = lengths[0]
    for _ in points:
        best = np.minimum(best, (best[:, None] + lengths).min(axis=0))
    return best[1]


@pytest.mark.parametrize(("kind", "seed"), [("sparse", 1), ("sparse", 2), ("smooth", 0)])
def test_it_is_as_long_as_the_best_chain_of_lines_of_sight(kind, seed):
    geometry = sound_track(kind, seed)
    sectors = geometry.sectors
    for first in np.linspace(40, geometry.length - 140, 4):
        ends = [(x, pose_at(geometry, x, 0.9).position[:2]) for x in (first, first + 100)]
        near = (sectors.exit_stations > first - 30) & (sectors.entry_stations < first + 130)
        near &= sectors.routes == 0
        roads = shapely.polygons(sectors.corners[near, :, :2])
        ground = shapely.union_all(shapely.buffer(roads, 3.0, quad_segs=2))
        start, end = (place(geometry, *point, progress) for progress, point in ends)
        expected = pytest.approx(by_lines_of_sight(ground, start.point, end.point), abs=0.05)
        assert shortest_way(geometry, start, end) == expected
        assert shortest_way(geometry, end, start) == expected


def test_it_goes_round_a_hairpin_whose_legs_share_their_run_off():
    geometry = compile_track(stadium())
    way = shortest_way(geometry, place(geometry, 50, 4), place(geometry, 50, 8))
    assert way == pytest.approx(100, abs=10)


@pytest.mark.parametrize("laps", [0.75, -0.25, 1.75])
def test_it_goes_the_way_that_gives_the_progress(laps):
    geometry = compile_track(ring(200))
    start, end = place(geometry, 92.1, 0.1), place(geometry, 0, -92.1, laps * geometry.length)
    assert shortest_way(geometry, start, end) == pytest.approx(abs(laps) * math.tau * 92, rel=0.002)


def test_it_passes_the_start_by_a_pit_lane():
    geometry = compile_track(with_pit_lane("straight"))
    assert shortest_way(
        geometry, place(geometry, -60, -25), place(geometry, 60, -25)
    ) == pytest.approx(120)


def test_it_never_goes_up_a_failure_path():
    geometry = compile_track(with_branch(straight(), 7, [(150, 50), (90, 70), (30, 50)], 4))
    top, bottom = place(geometry, 120, 60), place(geometry, 60, 60)
    assert shortest_way(geometry, top, bottom) < 65
    assert shortest_way(geometry, bottom, top) > 150


@pytest.mark.parametrize("spread", [-2.0, 0.0, 2.0])
@pytest.mark.parametrize("apart", [10.5, 12.0, 15.0])
@pytest.mark.parametrize("short", [4.0, 10.0, 25.0])
def test_it_turns_in_the_eye_of_a_tight_smooth_hairpin(spread, apart, short):
    """It is never longer than the way round the road's own inner edge, nor short of the eye."""
    half = apart / 2
    leg = [(-120, -half - 3 - spread), (-60, -half - 1), (-15, -half), (0, -half)]
    points = [*leg, (half, 0), *[(x, -y) for x, y in leg[::-1]]]
    geometry = compile_track(replace(sprint(points), shape="smooth"))
    start, end = (place(geometry, -short, side * half) for side in (-1, 1))
    way = shortest_way(
        geometry, replace(start, point=(-short, 0.0)), replace(end, point=(-short, 0.0))
    )
    assert 2 * short - 8 <= way < 2 * short + 2 * (half - 5) + 3
