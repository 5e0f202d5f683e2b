"""A fork or a merge is one surface in the road's true heights."""

from dataclasses import replace

import numpy as np
import pytest

from support.drawings import drawing
from support.ledges import hillside, worst_ledge
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Locator, compile_track

KINDS = [("smooth", 0.0), ("smooth", 20.0), ("straight", 20.0)]


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(("shape", "bank"), KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_a_branch_on_a_hillside_lies_on_the_main_road(seed, shape, bank, dense):
    size = 0.05 if seed == 5 else 1.0
    geometry = compile_track(hillside(seed, shape, dense=dense, bank=bank, size=size))
    assert geometry.gates.seated.any()
    assert worst_ledge(geometry)[0] < 0.02 * size


@pytest.mark.parametrize(("shape", "bank"), KINDS)
def test_nothing_changes_in_plan_or_on_the_main_road(shape, bank, monkeypatch):
    track = hillside(3, shape, bank=bank)
    geometry, nodes = compile_track(track), len(track.nodes)
    monkeypatch.setattr("trackwright.track.layout.seated", lambda gates, *_, **__: gates)
    plain = compile_track(track)
    assert len(geometry.centres) > len(plain.centres)
    assert np.array_equal(*(x.sectors.corners[x.sectors.routes == 0] for x in (geometry, plain)))
    assert geometry.stations[:nodes] == pytest.approx(plain.stations[:nodes])
    points = np.random.default_rng(0).uniform(-220.0, 220.0, (20_000, 2))
    found, wanted = (Locator(each).locate_many(points) for each in (geometry, plain))
    assert found.progress == pytest.approx(wanted.progress, nan_ok=True)
    assert found.across == pytest.approx(wanted.across, nan_ok=True)


def test_only_nodes_on_or_close_to_the_other_road_give_up_their_height():
    track = hillside(6, "smooth", dense=True)
    geometry = compile_track(track)
    points = np.array([node.position for node in track.nodes])
    moved = np.abs(geometry.centres[: len(points), 2] - points[:, 2]) > 1e-9
    assert moved.sum() > 10
    assert np.abs(np.hypot(*points[moved, :2].T) - 150.0).max() < 20.0


def test_a_branch_of_a_branch_lies_on_both_roads():
    track = sprint([(x, 0, 0.08 * x + 2.0 * np.sin(x / 50.0)) for x in range(0, 481, 60)])
    track = with_branch(track, 2, [(100, 7, 9), (200, 40, 16), (320, 40, 27)], 8)
    track = with_branch(track, 10, [(170, 70, 14), (340, 80, 30)], 9)
    assert worst_ledge(compile_track(replace(track, shape="smooth")))[0] < 0.02


def test_a_lane_that_never_leaves_the_road_follows_it_from_end_to_end():
    xs = range(0, 1201, 40)
    track = sprint([(x, 0, 2.0 * np.sin(x / 60.0)) for x in xs])
    track = with_branch(track, 2, [(x, 7, 0.5) for x in xs[3:-3:2]], 30)
    assert worst_ledge(compile_track(replace(track, shape="smooth")))[0] < 0.02


def test_a_deck_over_the_mouth_is_not_taken_for_the_road():
    points = [(-200, 0, 0), (0, 0, 0), (200, 0, 4), (260, 120, 7), (20, 140, 8), (20, -90, 8)]
    track = with_branch(sprint(points), 2, [(100, 50, 3)], 4)
    assert worst_ledge(compile_track(replace(track, shape="smooth")), below=5.0)[0] < 0.02


def test_a_node_high_over_the_road_keeps_its_height():
    track = with_branch(sprint([(x, 0) for x in range(0, 401, 50)]), 2, [(200, 3, 8)], 8)
    assert compile_track(replace(track, shape="smooth")).centres[9, 2] == 8.0


def test_a_level_mouth_gains_no_gate():
    track = with_node(with_branch(ring(12, 120), 1, [(60, 30), (-60, 30)], 7), 10, bank=20.0)
    assert len(compile_track(track).centres) == len(track.nodes)


@pytest.mark.parametrize("seed", range(20))
def test_seating_brings_no_error(seed):
    track = drawing(seed, hills=1.0, banks=20.0, corners=0.2, branch=True)
    assert not [x for x in compile_track(track).diagnostics if x.severity == "error"]
