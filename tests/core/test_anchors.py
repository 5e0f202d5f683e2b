"""An anchor tells a marker's place by the road, and new markers are laid square to that."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from support.tracks import circuit, ring, sprint, with_branch
from trackwright import Marker, compile_track
from trackwright.track.anchors import Road
from trackwright.track.marker_rows import laid, slid


@pytest.mark.parametrize("shape", ["straight", "smooth"])
@pytest.mark.parametrize("size", [1.0, 0.05])
def test_an_anchor_gives_its_marker_back(shape, size):
    rng = np.random.default_rng(3)
    track = with_branch(ring(7, 70), 2, [(5, 15)], 5)
    nodes = (
        replace(
            node,
            position=tuple(size * (node.position + rng.uniform(-6, 6, 3))),
            width=size * rng.uniform(6, 14),
            bank=rng.uniform(-30, 30),
        )
        for node in track.nodes
    )
    geometry = compile_track(replace(track, nodes=tuple(nodes), shape=shape))
    points = rng.choice(geometry.centres, 200) + size * rng.uniform(-8, 8, (200, 3))
    markers = [Marker(1, "item", tuple(x), rng.uniform(-180, 180)) for x in points]
    road = Road(geometry)
    stands = road.stands(road.anchors(markers))
    assert np.array([each.position for each in stands]) == pytest.approx(points, abs=1e-9)
    assert [each.heading for each in stands] == pytest.approx([x.heading for x in markers])


def test_a_row_is_square_to_the_road_between_mitred_gates():
    road = Road(compile_track(circuit([(0, 0), (100, 0), (100, 100), (0, 100)])))
    row = laid(road, (15.0, 0.0, 0.0), "item", itertools.count(1), 3)
    xs, ys, _ = np.array([each.position for each in row]).T
    edge = road.layout.left[0, 1]
    assert (xs, ys) == (pytest.approx([15] * 3), pytest.approx(np.array([2, 0, -2]) * edge / 3))


def test_a_row_that_is_slid_turns_with_the_road_and_keeps_its_height():
    road = Road(compile_track(sprint([(0, 0, 0), (100, 0, 0), (100, 100, 10)])))
    row = [Marker(i, "item", (50.0, y, 1.0), 20.0) for i, y in enumerate((2.0, -2.0))]
    moved = slid(road, row, (50.0, 0.0, 0.0), (100.0, 50.0, 5.0))
    found = np.array([(*each.position, each.heading) for each in moved])
    assert found == pytest.approx(np.array([(98, 50, 6, 110), (102, 50, 6, 110)]), abs=0.1)
