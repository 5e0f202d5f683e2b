"""Insert, Simplify and the falloff keep a smooth road as it was."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from support.drawings import drawing
from support.scribbles import gaps, smooth
from support.shared import circuit_path, slow_except
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import TrackwrightError, compile_track, load
from trackwright.track import edits
from trackwright.track.fixes import FIXES
from trackwright.track.reshape import falloff, resample
from trackwright.track.shapes import figure_eight, oval
from trackwright.track.simplify import simplify
from trackwright.track.spacing import WIDTH


def moved(old, new, parts=("left", "right")):
    """The furthest that a gate of the old main road is from the new road, in 3D."""
    roads = [compile_track(each) for each in (old, new)]
    laps = [x.topology.main + x.topology.main[: x.closed] for x in roads]
    return max(
        gaps(*(getattr(x, part)[lap] for x, lap in zip(roads, laps, strict=True))).max()
        for part in parts
    )


def cut_off(track):
    """The most by which a straight link's outer edge runs inside the bend that it stands for."""
    geometry = compile_track(track)
    lap = geometry.topology.main + geometry.topology.main[:1]
    turns = np.linalg.norm(np.diff(geometry.forward[lap], axis=0), axis=1)
    edges = (
        np.linalg.norm(np.diff(x[lap], axis=0), axis=1) for x in (geometry.left, geometry.right)
    )
    return (turns * np.maximum(*edges) / 8).max()


def dense(track, spacing=4.0):
    ids = [node.id for node in track.nodes]
    return replace(resample(track, ids, spacing, itertools.count(1000)), shape="straight")


@pytest.mark.parametrize("drawings", slow_except([8, 40], 8))
def test_inserting_a_node_hardly_moves_the_road(drawings):
    widths = []
    for track in map(drawing, range(drawings)):
        for node in track.nodes[:6]:
            longer = edits.insert(track, {(node.id, node.next): 99})
            assert len(longer.nodes) == len(track.nodes) + 1
            widths.append(moved(longer, track, ["centres"]) / node.width)
    # The worst are the long links beside a hairpin that is a single node.
    assert (np.percentile(widths, [50, 80, 100]) < [0.03, 0.1, 0.5]).all()


def test_a_node_inserted_on_a_bank_and_a_hill_takes_the_roads_values_there():
    track = with_node(smooth(ring(10)), 2, bank=20.0, width=14.0, position=(80.9, 58.8, 6.0))
    new = edits.insert(track, {(1, 2): 99}).nodes[-1]
    assert (new.bank, new.width, new.position[2]) == pytest.approx((10, 12, 3), abs=0.1)


@pytest.mark.parametrize("seed", slow_except(range(12), 0, 1))
@pytest.mark.parametrize("tolerance", [0.2, 1.0])
def test_simplify_finds_a_few_nodes_that_hold_the_edges(seed, tolerance):
    track = dense(drawing(seed, hills=1.0, banks=20.0))
    if compile_track(track).diagnostics:  # A pinched bend: as a straight track it is faulty.
        track = replace(track, shape="smooth")
    simple = simplify(track, tolerance)
    assert simple.shape == "smooth"
    assert len(simple.nodes) < len(track.nodes) / 3
    # A bend that a straight track only just takes is pinched on a smooth one, with a warning.
    gates = compile_track(simple).gates
    allowed = tolerance * 2**0.5 + (gates.measures[WIDTH] - gates.widths).max()  # Across and up.
    assert moved(track, simple) < allowed
    assert moved(simple, track) < allowed + cut_off(track)


@pytest.mark.parametrize(
    "name", slow_except(["IMS", "Monza", "Shanghai", "Spa", "Suzuka", "Zandvoort"], "Spa")
)
def test_a_real_circuit_becomes_a_tenth_of_its_nodes(name):
    track = load(circuit_path(name)).track()
    simple = simplify(track, 1.0)
    assert len(simple.nodes) < len(track.nodes) / 10
    assert moved(track, simple) < 1.0
    assert moved(simple, track) < 1.0 + cut_off(track)
    assert compile_track(simple).length == pytest.approx(compile_track(track).length, rel=0.002)


def test_simplify_keeps_sharp_turns_branches_names_and_the_start():
    sides = [((0, 0), (200, 0)), ((200, 0), (200, 200)), ((200, 200), (0, 200)), ((0, 200), (0, 0))]
    points = np.concatenate([np.linspace(a, b, 10, endpoint=False) for a, b in sides])
    track = with_branch(circuit(points), 8, [(165, 25), (175, 35)], 14, name="Cut")
    simple = simplify(replace(with_node(track, 25, name="Bridge"), start=3), 0.5)
    nodes = {node.id: node for node in simple.nodes}
    assert [id_ for id_, node in nodes.items() if node.corner] == [1, 11, 21, 31]
    assert (simple.start, nodes[25].name, nodes[8].branch.name) == (3, "Bridge", "Cut")
    assert len(nodes) < len(track.nodes) / 3
    assert compile_track(simple).length == pytest.approx(800)


@pytest.mark.parametrize("seed", range(4))
def test_simplify_gives_a_smooth_track_no_more_nodes(seed):
    track = edits.insert(drawing(seed), {(1, 2): 98, (3, 4): 99})
    assert len(simplify(track, 0.01).nodes) <= len(track.nodes)


@pytest.mark.parametrize("points", [oval(200, 32), figure_eight(200, 32)], ids=["oval", "eight"])
def test_simplify_rounds_the_facets_of_a_coarse_polygon(points):
    track = circuit(points)
    simple = simplify(track, 0.2)
    assert len(simple.nodes) <= 24
    assert not any(node.corner for node in simple.nodes)
    assert moved(track, simple, ["centres"]) < 0.2 * 2**0.5  # Across and up.


@pytest.mark.parametrize("tolerance", [0.0, -1.0, float("nan")])
def test_simplify_refuses_a_tolerance_that_cannot_be_met(tolerance):
    with pytest.raises(TrackwrightError, match="tolerance"):
        simplify(ring(), tolerance)


def test_the_falloff_fades_along_the_road_and_spares_a_leg_that_is_merely_near():
    out = [(20 * i, 0) for i in range(11)]
    track = sprint([*out, (210, 6), *[(x, 12) for x, _ in reversed(out)]])
    weights = falloff(track, [4], 50.0)
    assert weights == pytest.approx({2: 0.104, 3: 0.648, 4: 1.0, 5: 0.648, 6: 0.104})
    assert falloff(track, [4, 9], 0.0) == {4: 1.0, 9: 1.0}


def test_the_falloff_runs_over_the_start_line_and_into_a_branch():
    track = with_branch(smooth(ring(12)), 1, [(130, 50), (90, 120)], 4)
    assert set(falloff(track, [1], 70.0)) == {12, 1, 2, 13}


def test_easing_a_pinched_bend_mends_it_and_leaves_the_distant_road_alone():
    eased = 0
    for track in map(drawing, range(80)):
        for found in compile_track(track).diagnostics[:1]:
            mended = FIXES[found.code].mend(track, found.nodes, iter(()))
            assert len(compile_track(mended).diagnostics) < len(compile_track(track).diagnostics)
            assert sum(a != b for a, b in zip(track.nodes, mended.nodes, strict=True)) <= 3
            eased += 1
    assert eased >= 4
