"""One fair curve runs through a smooth track's nodes, and its gates are derived."""

import json
import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.drawings import drawing
from support.scribbles import gaps, scribble, smooth
from support.shared import ROOT
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import Level, Locator, compile_track, load, save
from trackwright.precision import stored
from trackwright.track import edits, spacing

seeds = st.integers(0, 10**6)
OVAL = [(0, 0), (150, 0), (300, 0), (340, 40), (300, 80), (150, 80), (0, 80), (-40, 40)]


def along_main(geometry, values):
    return values[geometry.topology.main]


def errors(track):
    return [each for each in compile_track(track).diagnostics if each.severity == "error"]


def test_ten_nodes_on_a_circle_give_its_length():
    geometry = compile_track(smooth(ring(10)))
    assert geometry.length == pytest.approx(math.tau * 100, rel=0.004)
    assert np.hypot(*geometry.centres[:, :2].T) == pytest.approx(100, abs=0.1)


@settings(max_examples=30)
@given(st.lists(st.floats(1, 3), min_size=8, max_size=14))
def test_unevenly_spaced_nodes_on_a_circle_give_the_circle(steps):
    angles = np.cumsum(steps) * math.tau / sum(steps)
    geometry = compile_track(smooth(circuit(100 * np.stack([np.cos(angles), np.sin(angles)], 1))))
    assert np.hypot(*geometry.centres[:, :2].T) == pytest.approx(100, rel=0.02)


@pytest.mark.parametrize("short", [3, 10, 30])
def test_a_short_link_between_long_ones_makes_no_loop_and_no_wide_swing(short):
    points = [(-600, 0), (-300, 0), (0, 0), (short, short), (short, 300), (short, 600)]
    geometry = compile_track(smooth(sprint(points, width=4.0)))
    headings = np.unwrap(np.angle(along_main(geometry, geometry.forward) @ (1, 1j)))
    assert np.degrees(np.abs(np.diff(headings)).sum()) < 110
    assert gaps(geometry.centres, np.array(points, float)).max() < 0.25 * short + 2.0


def test_three_nodes_in_a_row_make_a_straight_with_few_gates():
    geometry = compile_track(smooth(circuit(OVAL)))
    x, y, _ = geometry.centres.T
    straight = (x > 0) & (x < 300)
    assert np.minimum(np.abs(y), np.abs(y - 80))[straight].max() < 0.1
    per_metre = straight.sum() / 600, (~straight).sum() / (geometry.length - 600)
    assert per_metre[0] < per_metre[1] / 4


@settings(max_examples=40)
@given(seeds)
def test_the_sectors_are_within_a_hundredth_of_the_width_of_the_true_curve(seed):
    """The true curve is the same track with gates that are many times as close."""
    track = scribble(seed, branches=False, headings=False, corners=False, shortest=30.0)
    geometry = compile_track(track)
    with patch.multiple(spacing, _SAG=1e-5, _HUMP=1e-5):
        fine = compile_track(track)
    assert len(fine.centres) > 5 * len(geometry.centres)
    # A pinched edge is no part of the curve, but its outer one and the middle are.
    tables = [each.gates.measures[:3].T for each in (fine, geometry)]
    for link in range(len(geometry.links)):
        ends = geometry.links.source[link], geometry.links.target[link]
        true, drawn = (
            [ends[0], *(each.first_gates[link] + np.arange(each.gates.counts[link])), ends[1]]
            for each in (fine, geometry)
        )
        allowed = min(track.nodes[each].width for each in ends) / 100
        assert gaps(tables[0][true], tables[1][drawn]).max() < allowed
        if not fine.pinched[true].any():
            assert gaps(fine.left[true], geometry.left[drawn]).max() < allowed
            assert gaps(fine.right[true], geometry.right[drawn]).max() < allowed


@settings(max_examples=40)
@given(seeds)
def test_height_width_and_bank_stay_between_those_of_a_links_nodes(seed):
    geometry = compile_track(scribble(seed))
    eased, sectors = (
        geometry.gates.measures[[spacing.Z, spacing.WIDTH, spacing.BANK]],
        geometry.sectors,
    )
    ends = eased[:, sectors.from_nodes], eased[:, sectors.to_nodes]
    found = eased[:, sectors.target]
    between = (found >= np.minimum(*ends) - 1e-9) & (found <= np.maximum(*ends) + 1e-9)
    # Where a branch leaves or joins a road it takes that road's height and bank.
    seated = np.repeat(geometry.links.at_junction, geometry.gates.counts + 1)
    assert between[1].all()
    assert between[:, ~seated].all()


def test_an_oval_with_a_gently_bowed_side_has_no_dent():
    half = [(70, -60), (125, -20), (100, 50)]
    oval = smooth(circuit([(0, -60), *half, (0, 60), *((-x, y) for x, y in reversed(half))]))
    assert compile_track(oval).centres[:, 1].max() < 60.1


@settings(max_examples=20)
@given(seeds)
def test_the_road_does_not_jump_as_a_node_is_dragged_from_one_side_to_the_other(seed):
    track = drawing(seed)
    before, after = (np.array(track.nodes[each].position) for each in (0, 2))
    aside = 1e-5 * np.cross(after - before, (0, 0, 1))
    places = (tuple((before + after) / 2 + each) for each in (aside, -aside))
    left, right = (compile_track(with_node(track, 2, position=each)).forward for each in places)
    assert left[: len(track.nodes)] == pytest.approx(right[: len(track.nodes)], abs=0.01)


def test_a_bend_that_is_pinched_on_both_sides_of_its_node_has_one_warning():
    track = smooth(circuit([(97, 82), (83, 53), (133, 11), (41, 108), (75, 53)]))
    messages = [x.message for x in compile_track(track).diagnostics if x.code == "pinched_bend"]
    assert len(messages) == len(set(messages)) > 0


@pytest.mark.parametrize("banks", [(25, 0, -25, 0), (20, -3, -25, 10), (0, 10, 25, 25)])
def test_banks_that_rest_on_level_ground_keep_their_low_edge_out_of_it(banks):
    track = smooth(ring(8))
    for node, bank in zip(track.nodes, banks * 2, strict=True):
        lifted = (*node.position[:2], 5 * abs(math.tan(math.radians(bank))))
        track = with_node(track, node.id, bank=bank, position=lifted)
    assert compile_track(track).sectors.corners[..., 2].min() > -0.02  # The asphalt's thickness.


def test_a_crest_has_no_kink():
    geometry = compile_track(smooth(sprint([(0, 0, 0), (100, 0, 0), (200, 0, 20), (300, 0, 0)])))
    x, _, z = along_main(geometry, geometry.centres).T
    assert np.degrees(np.abs(np.diff(np.arctan(np.diff(z) / np.diff(x))))).max() < 5


def test_a_corner_keeps_its_turn_sharp_and_the_road_its_width():
    square = smooth(circuit([(0, 0), (100, 0), (100, 100), (0, 100)], corner=True))
    geometry = compile_track(square)
    assert not geometry.diagnostics
    assert geometry.length == pytest.approx(400)
    assert geometry.right[1] == pytest.approx([105, -5, 0])
    assert compile_track(with_node(square, 2, corner=False)).length > 410


@pytest.mark.parametrize("count", [300, pytest.param(6000, marks=pytest.mark.exhaustive)])
def test_no_drawing_has_a_faulty_sector(count):
    # The checks judge the rounded track, and would lay an unrounded one out twice.
    assert [seed for seed in range(count) if errors(stored(scribble(seed)))] == []


@pytest.mark.parametrize("ahead", [6, 15])
def test_a_road_that_doubles_straight_back_turns_round_and_never_on_the_spot(ahead):
    for aside in np.linspace(-3, 3, 25):
        assert not errors(smooth(sprint([(0, 200), (0, ahead), (0, 0), (aside, 150), (9, 300)])))


def test_a_bend_too_tight_for_the_width_is_pinched_on_the_inside_alone():
    geometry = compile_track(smooth(ring(8, 4.0, width=10.0)))
    assert [(each.code, each.severity) for each in geometry.diagnostics] == [
        ("pinched_bend", "warning")
    ]
    assert np.hypot(*geometry.right[:, :2].T) == pytest.approx(9, abs=0.01)
    assert np.all(np.sum(geometry.left * geometry.right, axis=1) > 0)
    assert not compile_track(smooth(ring(8, 6.0, width=10.0))).diagnostics


@pytest.mark.parametrize("shape", ["straight", "smooth"])
@pytest.mark.parametrize("degrees", range(-170, 180, 20))
def test_a_branch_leaves_and_joins_at_any_angle_and_leaves_the_main_road_alone(shape, degrees):
    main = replace(sprint([(100 * i, 0) for i in range(6)]), shape=shape)
    x, y = 60 * math.cos(math.radians(degrees)), 60 * math.sin(math.radians(degrees))
    side = math.copysign(120, y)
    track = with_branch(main, 2, [(100 + x, y), (100 + x, side), (400 - x, side), (400 - x, y)], 5)
    geometry = compile_track(track)
    junctions = ({2, 7}, {10, 5})
    assert not [each for each in errors(track) if shape == "smooth" or {*each.nodes} in junctions]
    assert along_main(geometry, geometry.left)[:, 1] == pytest.approx(5)
    assert along_main(geometry, geometry.right)[:, 1] == pytest.approx(-5)


def test_moving_a_node_leaves_the_distant_road_exactly_alone():
    track = smooth(ring(24, 400.0))
    before, after = (compile_track(x) for x in (track, with_node(track, 1, position=(430, 9, 4))))
    far = [each.left[each.left[:, 0] < -1] for each in (before, after)]
    assert len(far[0]) > 40
    assert np.array_equal(*far)


@settings(max_examples=25)
@given(seeds)
def test_the_road_is_the_same_when_reversed_mirrored_or_scaled(seed):
    track = scribble(seed, branches=False, headings=False, shortest=20.0)
    road = compile_track(track)

    def mapped(factors):
        nodes = [
            replace(
                x,
                position=tuple(factors * np.array(x.position)),
                width=x.width * factors[2],
                bank=x.bank * factors[0] / factors[1],
            )
            for x in track.nodes
        ]
        return compile_track(replace(track, nodes=tuple(nodes)))

    for other, factors in (
        (compile_track(edits.reverse(track)), (1, 1, 1)),
        (mapped((-1, 1, 1)), (-1, 1, 1)),
        (mapped((0.1, 0.1, 0.1)), (0.1, 0.1, 0.1)),
    ):
        assert other.length / factors[2] == pytest.approx(road.length, rel=1e-3)
        outline = other.centres[other.topology.main + other.topology.main[:1]] / factors
        assert gaps(road.centres, outline).max() < track.nodes[0].width / 20
        assert abs(len(other.centres) - len(road.centres)) <= 2


def test_a_bank_raises_the_right_edge_and_keeps_the_width_in_plan():
    geometry = compile_track(smooth(ring(10, bank=25.0)))
    rise = 10 * math.tan(math.radians(25))
    across = geometry.right - geometry.left
    assert across[:, 2] == pytest.approx(rise)
    assert np.hypot(*across[:, :2].T) == pytest.approx(10)
    assert Locator(geometry).locate(0, 104).height == pytest.approx(0.4 * rise, abs=0.05)


@pytest.mark.parametrize("first_id", [1, -40, 2**31 - 9])
def test_derived_gates_are_exported_with_ids_that_no_node_has(tmp_path, first_id):
    nodes = [
        replace(x, id=x.id + first_id - 1, next=x.next + first_id - 1) for x in circuit(OVAL).nodes
    ]
    track = replace(smooth(circuit(OVAL)), start=first_id, nodes=tuple(nodes))
    save(Level((track,)), tmp_path / "level.json")
    written = json.loads((tmp_path / "level.json").read_bytes())["tracks"][0]
    ids = [gate["node"] for gate in written["derived"]["gates"]]
    assert len(written["nodes"]) == 8 < len(ids) == len(set(ids))
    assert ids[:8] == [x.id for x in nodes]
    assert all(-(2**31) <= each < 2**31 for each in ids)
    assert sorted(written["derived"]["routes"][0]) == sorted(ids)
    assert [x["from"] for x in written["derived"]["sectors"]] == written["derived"]["routes"][0]


def test_a_level_of_version_1_stays_straight_with_the_same_lengths_and_version(tmp_path):
    path = ROOT / "tests" / "fixtures" / "version1" / "level.json"
    save(load(path), tmp_path / "level.json")
    old, new = (json.loads(each.read_bytes()) for each in (path, tmp_path / "level.json"))
    assert new["version"] == 1
    for was, now in zip(old["tracks"], new["tracks"], strict=True):
        for key in ("length", "line_length", "length_3d", "routes", "gates", "sectors", "stations"):
            assert now["derived"][key] == was["derived"][key]


def test_messages_use_the_names_of_nodes_and_branches():
    track = with_branch(smooth(ring(10)), 3, [(0, 150)], None, name="Pit Lane")
    track = with_node(with_node(track, 3, name="Casino"), 5, name="Tunnel", bank=61.0)
    said = " ".join(each.message for each in compile_track(track).diagnostics)
    assert "branch Pit Lane from node 3 (Casino) stops at node 11" in said
    assert "Node 5 (Tunnel) is out of range; give it a bank from -60 to 60" in said
