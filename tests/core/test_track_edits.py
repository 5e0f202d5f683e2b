import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.ledges import crossing
from support.tracks import chain, circuit, ring, sprint, with_branch, with_node
from trackwright import Marker, TrackwrightError
from trackwright.level import Branch, Track
from trackwright.track import edits, reshape, shapes
from trackwright.track.checks import CODES
from trackwright.track.fixes import FIXES
from trackwright.track.geometry import compile_track
from trackwright.track.sources import chains, strip_tracks


def forked():
    track = with_branch(ring(), 2, [(60, 58), (20, 72), (-20, 72)], 11, mode="lead")
    return with_branch(track, 25, [(30, 85)], 8, mode="chance")


def codes(track):
    return [each.code for each in compile_track(track).diagnostics]


def all_ids(track):
    return [node.id for node in track.nodes]


@pytest.mark.parametrize("track", [forked(), sprint([(0, 0), (30, 5), (60, 0)])])
def test_reversing_keeps_the_road_and_twice_gives_the_track_back(track):
    track = with_node(track, 2, racing_line=0.5)
    back = edits.reverse(track)
    before, after = compile_track(track), compile_track(back)
    assert after.left == pytest.approx(before.right)
    assert after.line == pytest.approx(before.line)
    assert len(after.topology.branches) == len(before.topology.branches)
    assert edits.reverse(back) == track


def test_reversing_refuses_to_lose_a_branch():
    track = with_branch(with_branch(ring(), 2, [(30, 60)], 9), 4, [(20, 80)], 9)
    with pytest.raises(TrackwrightError, match="Two branches merge at node 9"):
        edits.reverse(track)


@given(st.sets(st.integers(1, 24), max_size=21))
def test_dissolving_keeps_the_order_of_what_is_left(gone):
    geometry = compile_track(edits.dissolve(ring(), gone))
    assert geometry.closed
    route = [geometry.track.nodes[i].id for i in geometry.topology.main]
    assert route == [each for each in range(1, 25) if each not in gone]


@given(st.sets(st.integers(1, 28)))
def test_dissolving_leaves_no_link_to_nothing(gone):
    assert not {"dangling_link", "self_link", "missing_start"} & set(
        codes(edits.dissolve(forked(), gone))
    )


@given(st.floats(3.0, 30.0))
def test_resampling_keeps_routes_and_what_was_authored(spacing):
    track = with_node(with_node(forked(), 15, pinned=True), 18, properties={"pit": True})
    new = reshape.resample(track, all_ids(track), spacing, itertools.count(100))
    geometry = compile_track(new)
    assert {1, 2, 8, 11, 15, 18, 25} == {each for each in all_ids(new) if each < 100}
    assert len(geometry.topology.branches) == 2
    assert all(geometry.topology.reached)
    assert np.hypot(*geometry.centres[geometry.topology.main, :2].T) == pytest.approx(100, abs=0.05)
    assert np.median(geometry.sectors.lengths) == pytest.approx(spacing, rel=0.25)


def test_resampling_a_selection_leaves_the_rest():
    new = reshape.resample(ring(), [3, 4, 5], 5.0, itertools.count(100))
    assert [each for each in all_ids(new) if each < 100] == [1, 2, 3, *range(5, 25)]
    assert len(new.nodes) == 23 + 9
    with pytest.raises(TrackwrightError, match="over 50,000 nodes"):
        reshape.resample(ring(), range(25), 0.01, itertools.count(100))


def test_smoothing_fades_a_zigzag_and_holds_the_ends():
    track = sprint([(10 * i, 4 * (i % 2)) for i in range(9)])
    points = compile_track(reshape.smooth(track, range(10), factor=1.0, repeat=2)).centres
    assert points[[0, -1]].tolist() == [[0, 0, 0], [80, 0, 0]]
    assert np.ptp(points[2:-2, 1]) < 0.2


def test_renumbering_follows_the_driving_order():
    track = edits.insert(forked(), {(1, 2): 99})
    new = edits.renumber(track)
    assert compile_track(new).topology.main == list(range(25))
    assert all_ids(new) == list(range(1, 30))
    assert compile_track(new).sectors.corners == pytest.approx(compile_track(track).sectors.corners)


def test_the_figure_eight_has_room_under_its_bridge():
    points = shapes.figure_eight(200.0, 200)
    crossing = points[np.hypot(points[:, 0], points[:, 1]) < 8.0, 2]
    assert crossing[crossing > 1.0].min() - crossing[crossing < 1.0].max() > 5.0


def test_chains_are_found_in_any_edge_order():
    edges = [(4, 3), (0, 2), (6, 5), (1, 0), (5, 3), (2, 1)]
    assert list(chains(edges)) == [([4, 3, 5, 6], False), ([0, 1, 2], True)]


def test_a_ring_of_quads_gives_gates_on_its_rungs():
    angles = np.arange(12) * math.tau / 12
    rims = [
        (r * np.cos(angles + t), r * np.sin(angles + t), 0 * angles)
        for r, t in ((40, 0), (50, 0.05))
    ]
    vertices = np.concatenate([np.transpose(each) for each in rims])
    faces = [(i, i + 12, (i + 1) % 12 + 12, (i + 1) % 12) for i in range(12)]
    (track,) = strip_tracks("Ring", vertices, faces)
    geometry = compile_track(track)
    assert geometry.closed
    assert np.concatenate([geometry.left, geometry.right]) == pytest.approx(vertices)


FAULTS = {
    "missing_start": replace(ring(), start=99),
    "dangling_link": with_node(ring(), 3, branch=Branch(99)),
    "self_link": with_node(sprint([(0, 0), (30, 0)]), 2, next=2),
    "redundant_branch": with_node(ring(), 3, branch=Branch(4)),
    "loop_misses_start": Track("T", 50, ring().nodes + chain([(100, -30)], 50, 1)),
    "branch_dead_end": with_branch(ring(), 2, [(60, 58)], None),
    "branch_bypasses_start": with_branch(ring(), 20, [(-10, 0)], 6),
    "pinched_bend": replace(sprint([(0, 0), (40, 0), (43, 3), (40, 6), (0, 30)]), shape="smooth"),
    "zero_length_sector": with_node(ring(), 4, position=ring().nodes[4].position),
    "concave_sector": with_node(ring(), 1, heading=5.0),
    "twisted_sector": circuit([(0, 0), (60, 0), (63, 2), (60, 4), (0, 50)]),
    "branch_without_fork": edits.dissolve(with_branch(ring(), 2, [(60, 58), (20, 72)], 9), [2]),
    "unreachable_nodes": Track("T", 1, ring().nodes + chain([(0, 0), (20, 0)], 50)),
    "duplicate_marker_id": replace(ring(), markers=(Marker(1, "item", (100, 0, 0)),) * 3),
    "too_narrow": with_node(ring(), 3, width=1.0),
    "too_steep": with_node(ring(), 7, position=(0, 100, 12)),
    "low_headroom": crossing(0, "smooth", 0.22),
    "ledge": crossing(0, "smooth", 0.04),
}


@pytest.mark.parametrize("code", FIXES)
def test_each_fix_removes_its_problem_and_adds_no_error(code):
    track = FAULTS[code]
    found = [each for each in compile_track(track).diagnostics if each.code == code]
    mended = FIXES[code].mend(track, found[0].nodes, itertools.count(100))
    assert codes(mended).count(code) < len(found)
    before, after = ([CODES[each] for each in codes(t)].count("error") for t in (track, mended))
    assert after <= before - (CODES[code] == "error")
