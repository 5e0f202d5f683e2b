"""Gates, sectors, stations and the diagnostics of a track."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.driving import straight
from support.ledges import crossing
from support.shared import circuit_path
from support.tracks import chain, circuit, ring, sprint, with_branch, with_node
from trackwright import Branch, Locator, Marker, Node, Track, compile_track, load
from trackwright.track.checks import CODES


def codes(track):
    return {each.code for each in compile_track(track).diagnostics}


def test_a_gate_runs_from_the_left_edge_to_the_right():
    geometry = compile_track(with_node(straight(), 2, width=6.0, racing_line=0.5))
    assert geometry.left[1].tolist() == [20, 3, 0]
    assert geometry.right[1].tolist() == [20, -3, 0]
    assert geometry.line[1].tolist() == [20, -1.5, 0]


def test_a_node_faces_along_the_bisector_unless_it_has_a_heading():
    track = sprint([(0, 0), (100, 0), (100, 30)])
    assert compile_track(track).forward[1] == pytest.approx([0.5**0.5] * 2)
    assert compile_track(with_node(track, 2, heading=30.0)).forward[1, 1] == pytest.approx(0.5)


def test_lengths_and_stations():
    track = with_node(sprint([(0, 0, 0), (30, 0, 40), (60, 0, 40)]), 3, racing_line=1.0)
    geometry = compile_track(track)
    assert geometry.stations.tolist() == [0, 30, 60]
    assert (geometry.length, geometry.length_3d) == (60, 80)
    assert geometry.line_stations == pytest.approx([0, 30, 30 + math.hypot(30, 5)])
    assert geometry.line_length == geometry.line_stations[-1]
    assert geometry.sectors.directions.tolist() == [[1, 0], [1, 0]]
    assert geometry.sectors.lengths.tolist() == [30, 30]


def test_ids_and_the_order_of_listing_mean_nothing():
    track = ring()
    shuffled = compile_track(replace(track, nodes=track.nodes[::-1]))
    assert shuffled.stations[::-1].tolist() == compile_track(track).stations.tolist()


def test_a_loop_of_20000_nodes_compiles():
    geometry = compile_track(ring(20_000, 10_000.0))
    assert geometry.closed
    assert not geometry.diagnostics
    assert len(geometry.sectors) == 20_000
    assert geometry.length == pytest.approx(math.tau * 10_000)


def test_a_shortcuts_stations_are_scaled_between_its_fork_and_its_merge():
    main = [(-40, 0), (0, 0), (0, 30), (40, 30), (40, 0), (80, 0)]
    geometry = compile_track(with_branch(sprint(main, width=4.0), 2, [(20, 0)], 5))
    fork, merge = geometry.stations[[1, 4]]
    assert merge - fork == 100
    assert geometry.stations[6] == fork + 50
    assert Locator(geometry).locate(20, 0).progress == pytest.approx(fork + 50)
    arriving = geometry.sectors.exit_stations[geometry.sectors.target == 4]
    assert arriving.tolist() == [merge, merge]


def test_a_branch_may_merge_at_the_start_gate():
    geometry = compile_track(with_branch(ring(), 22, [], 1))
    assert not geometry.diagnostics
    assert geometry.sectors.exit_stations[-1] == geometry.length


FAULTS = {
    "too_few_nodes": sprint([(0, 0)]),
    "missing_start": replace(ring(), start=99),
    "duplicate_id": replace(ring(), nodes=(*ring().nodes, Node(3, (0, 0, 0)))),
    "bad_value": with_node(ring(), 3, width=math.nan),
    "dangling_link": with_node(ring(), 3, next=99),
    "self_link": with_node(ring(), 3, next=3),
    "loop_misses_start": with_node(ring(), 24, next=2),
    "branch_without_fork": replace(ring(), nodes=ring().nodes + chain([(60, 58)], 50, 6)),
    "branch_dead_end": with_branch(ring(), 3, [(60, 60)], None),
    "branch_bypasses_start": with_branch(ring(), 20, [(-10, 0)], 6),
    "zero_length_sector": sprint([(0, 0), (20, 0), (20, 0), (40, 0)]),
    "concave_sector": with_node(sprint([(0, 0), (4, 12)], heading=0.0), 2, heading=80.0),
    "twisted_sector": with_node(sprint([(0, 0), (30, 0)]), 2, heading=180.0),
    "pinched_bend": replace(sprint([(0, 0), (40, 0), (43, 3), (40, 6), (0, 30)]), shape="smooth"),
    "branch_rejoins_earlier": with_branch(ring(), 8, [(0, 130), (90, 130), (130, 0)], 2),
    "redundant_branch": with_node(ring(), 3, branch=Branch(4)),
    "unreachable_nodes": replace(ring(), nodes=ring().nodes + chain([(0, 0), (20, 0)], 50)),
    "duplicate_marker_id": replace(ring(), markers=(Marker(1, "item", (100, 0, 0)),) * 2),
    "marker_far_from_road": replace(ring(), markers=(Marker(1, "item", (0, 0, 0)),)),
    "sharp_corner": sprint([(-100, 0), (0, 0), (-98, 17)], barrier="both"),
    "too_narrow": with_node(ring(), 3, width=1.0),
    "jump_not_cleared": with_node(sprint([(x, 0) for x in range(0, 201, 40)]), 3, span="jump"),
    "too_steep": with_node(ring(), 7, position=(0, 100, 12)),
    "low_headroom": crossing(0, "smooth", 0.22),
    "ledge": with_branch(sprint([(x, 0) for x in range(0, 201, 40)]), 2, [(100, 30, 3)], 5),
}


@pytest.mark.parametrize("code", CODES)
def test_each_fault_gives_its_diagnostic(code):
    assert code in codes(FAULTS[code])


def test_a_diagnostic_names_its_nodes_and_its_track():
    (found,) = [d for d in compile_track(FAULTS["self_link"]).diagnostics if d.code == "self_link"]
    assert (found.severity, found.nodes, found.track) == ("error", (3,), "Circuit")


@pytest.mark.parametrize(
    "code", ["branch_rejoins_earlier", "branch_bypasses_start", "pinched_bend"]
)
def test_what_can_be_raced_only_warns(code):
    assert {each.severity for each in compile_track(FAULTS[code]).diagnostics} == {"warning"}


@pytest.mark.parametrize(
    "track", [ring(), straight(), circuit([(0, 0), (90, 0), (45, 80)]), ring(500)]
)
def test_a_sound_track_has_no_diagnostics(track):
    assert codes(track) == set()


ids = st.integers(1, 7)
numbers = st.floats() | st.integers(-3, 3).map(lambda n: n * 30.0)
nodes = st.builds(
    Node,
    id=ids,
    position=st.tuples(numbers, numbers, numbers),
    width=numbers,
    heading=st.none() | numbers,
    next=st.none() | ids,
    branch=st.none() | st.builds(Branch, ids),
)


@pytest.mark.filterwarnings("error")
@given(st.builds(Track, start=st.none() | ids, nodes=st.lists(nodes, max_size=7).map(tuple)))
def test_compiling_and_locating_never_raise(track):
    geometry = compile_track(track)
    assert all(each.code in CODES for each in geometry.diagnostics)
    assert np.isfinite(geometry.sectors.corners).all()
    locator = Locator(geometry)
    single = locator.locate(1.0, 2.0)
    assert locator.locate_many([(1.0, 2.0)]).sector[0] == (single.sector if single else -1)


@pytest.mark.parametrize(
    ("name", "length"), [("Suzuka", 5808.4), ("Spa", 7005.0), ("Norisring", 2302.4)]
)
def test_real_circuits_have_their_lengths_and_no_faults(name, length):
    geometry = compile_track(load(circuit_path(name)).track())
    assert geometry.length == pytest.approx(length, abs=0.06)
    assert not geometry.diagnostics
