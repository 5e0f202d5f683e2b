"""Setting the bank from the bends."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.drawings import drawing
from support.races import with_shortcut
from support.tracks import circuit, ring, sprint
from trackwright import Node, TrackwrightError
from trackwright.track.banking import auto_bank
from trackwright.track.shapes import oval


def banks(track, ids=None, speed=20.0, limit=60.0):
    ids = [node.id for node in track.nodes] if ids is None else ids
    return np.array([node.bank for node in auto_bank(track, ids, speed=speed, limit=limit).nodes])


def balanced(speed, radius):
    return math.degrees(math.atan(speed**2 / (9.81 * radius)))


@pytest.mark.parametrize("shape", ["straight", "smooth"])
@pytest.mark.parametrize("count", [10, 40, 700])
@pytest.mark.parametrize("size", [1.0, 0.05])
def test_a_circle_gets_the_bank_that_needs_no_grip(shape, count, size):
    track = replace(ring(count, 100 * size, width=10 * size), shape=shape)
    assert banks(track, speed=20 * size**0.5) == pytest.approx(balanced(20, 100), abs=0.45)


def test_straights_stay_level_and_a_noisy_survey_gives_an_even_bank():
    points = oval(600, 500)
    clean = banks(circuit(points))
    assert not clean[np.abs(points[:, 0]) < 110].any()
    assert clean[np.abs(points[:, 0]) > 190] == pytest.approx(balanced(20, 150), abs=0.3)
    points[:, :2] += np.random.default_rng(0).normal(0, 0.1, (500, 2))
    noisy = banks(circuit(points))
    assert np.abs(noisy - clean).max() < 2
    assert np.abs(np.diff(noisy - clean)).mean() < 0.4


@settings(max_examples=15)
@given(st.integers(0, 999), st.floats(0, 60), st.floats(0, 60))
@example(577, 10.0, 60.0)
def test_it_keeps_the_limit_mirrors_with_the_track_and_changes_nothing_twice(seed, speed, limit):
    track = drawing(seed, banks=30, corners=0.2, branch=True)
    found = banks(track, speed=speed, limit=limit)
    assert np.abs(found).max() <= limit
    nodes = [replace(n, position=(n.position[0], -n.position[1], 0.0), bank=0) for n in track.nodes]
    mirrored = banks(replace(track, nodes=tuple(nodes)), speed=speed, limit=limit)
    assert mirrored == pytest.approx(-found, abs=0.11)
    once = auto_bank(track, [node.id for node in track.nodes], speed=speed, limit=limit)
    assert banks(once, speed=speed, limit=limit).tolist() == found.tolist()


def test_only_chosen_nodes_on_a_route_change():
    track = ring(12, bank=-5)
    track = replace(track, nodes=(*track.nodes, Node(13, (0, 0, 0), bank=7)))
    assert banks(track, [2, 3, 13], limit=9).tolist() == [-5, 9, 9, *[-5] * 9, 7]


def test_a_branch_is_banked_by_its_own_bends_and_leaves_its_fork_alone():
    track = with_shortcut()
    plain = replace(track, nodes=tuple(replace(n, branch=None) for n in track.nodes[:18]))
    assert banks(track)[:18].tolist() == banks(plain).tolist()
    assert (banks(track)[18:] < 0).all()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"limit": 61.0}, "61° is past the limit; use 0° to 60°"),
        ({"limit": -1.0}, "past the limit"),
        ({"limit": math.nan}, "past the limit"),
        ({"speed": -1.0}, "speed of -1 m/s"),
        ({"speed": math.inf}, "speed of inf"),
    ],
)
def test_bad_settings_are_refused(bad, cause):
    with pytest.raises(TrackwrightError, match=cause):
        banks(ring(), **bad)


def test_a_half_built_track_is_banked_as_far_as_it_can_be():
    with pytest.raises(TrackwrightError, match="no road yet"):
        banks(sprint([(0, 0)]))
    assert not banks(sprint([(0, 0), (0, 0)])).any()
    assert banks(sprint([(0, 0), (50, 0), (50, 0), (90, 30)]))[1:3].min() > 5
