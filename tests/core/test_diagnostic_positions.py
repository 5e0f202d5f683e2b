"""The diagnostics that know their place better than their nodes do."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import polar, town
from support.tracks import ring, sprint, with_node
from trackwright import compile_roads, compile_track

PAIR = [(0, 0), (100, 0)]


def position(compiled, code):
    (found,) = [each for each in compiled.diagnostics if each.code == code]
    assert json.loads(json.dumps(asdict(found)))["position"] == list(found.position)
    return found.position


@settings(max_examples=25)
@given(
    st.tuples(*[st.floats(-500, 500)] * 3),
    st.floats(0, 360),
    st.floats(20, 160),
    st.lists(st.floats(30, 200), min_size=4, max_size=4),
)
def test_a_crossing_is_where_the_roads_cross(place, heading, angle, arms):
    headings = [heading, heading + 180, heading + angle, heading + angle + 180]
    ends = [np.add(place, (*polar(*arm)[:2], 0)) for arm in zip(arms, headings, strict=True)]
    network = compile_roads(town(np.array(ends).tolist(), [(1, 2), (3, 4)]))
    assert position(network, "crossing_without_junction") == pytest.approx(place, abs=1e-2)


def test_an_overlap_is_between_the_roads_and_a_buried_end_is_at_the_end():
    grazing = town([*PAIR, (0, 50), (30, 5, 1), (99, 50)], [(1, 2), (3, 4), (4, 5)])
    assert position(compile_roads(grazing), "roads_overlap") == pytest.approx((30, 2.5, 0.5))
    buried = town([*PAIR, (50, 60), (50, 2)], [(1, 2), (3, 4)])
    assert position(compile_roads(buried), "dead_end_on_road") == (50, 2, 0)


def test_a_concave_sector_is_at_its_dent():
    geometry = compile_track(with_node(sprint([(0, 0), (4, 12)], heading=0.0), 2, heading=80.0))
    corners = geometry.sectors.corners[0]
    at = np.flatnonzero((corners == position(geometry, "concave_sector")).all(axis=1)).item()
    others = np.delete(corners, at, axis=0)
    weights = np.linalg.solve([*others[:, :2].T, [1, 1, 1]], [*corners[at, :2], 1])
    assert weights.min() > 0, "the dent lies inside the triangle of the other corners"


def test_a_problem_of_a_node_has_no_position():
    (found,) = compile_track(with_node(ring(), 3, width=1.0)).diagnostics
    assert (found.code, found.position) == ("too_narrow", None)
