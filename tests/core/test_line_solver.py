"""The short cuts that make the search quick must not change what it finds."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from support.tracks import circuit, ring, sprint, with_node
from trackwright import Node, TrackwrightError, compile_track, optimise_line
from trackwright.solver.banded import solve_banded
from trackwright.solver.least_curvature import least_curvature
from trackwright.solver.shape import Gates, Shape

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("width", [1, 2, 3, 10, 11, 20])
def test_the_banded_solver_takes_any_count_of_unknowns(width):
    random = np.random.default_rng(width)
    for count in [*range(width + 1, 140), 1023, 1026]:
        bands, expected = random.uniform(-1.0, 1.0, (width + 1, count)), random.normal(size=count)
        bands[0] += 2.0 * width + 2.0
        right = bands[0] * expected
        for k in range(1, width + 1):
            right += bands[k] * np.roll(expected, -k) + np.roll(bands[k] * expected, k)
        assert np.abs(solve_banded(bands, right) - expected).max() < 1e-9


@pytest.mark.parametrize("closed", [True, False])
def test_no_move_of_a_stretch_makes_the_line_bend_less(closed):
    angles = np.linspace(0.0, 2.0 * np.pi, 120, endpoint=False)
    radii = 150.0 + 25.0 * np.sin(2.0 * angles) + 25.0 * np.sin(3.0 * angles + 1.0)
    geometry = compile_track(circuit((radii * [np.cos(angles), np.sin(angles)]).T.tolist()))
    gates = Gates(geometry.centres[:, :2], geometry.gates.halves[:, :2] / 5.0, closed)
    bounds = np.tile([[-4.0], [4.0]], 120)
    rough = least_curvature(gates, np.zeros(120), bounds, warm=False, rough=True)
    found = least_curvature(gates, rough, bounds, warm=True)

    bumps = np.exp(-(((np.arange(120) - np.arange(120)[:, None]) / 4.0) ** 2))
    moved = (np.clip(found + size * bump, *bounds) for bump in bumps for size in (-0.05, 0.05))
    least = min(Shape(gates, offsets).bending for offsets in moved)
    assert least > (1.0 - 2e-5) * Shape(gates, found).bending


@pytest.mark.parametrize(
    ("track", "words"),
    [
        (with_node(ring(), 2, width=1e-6), "Node 2 is out of range"),
        (sprint([(0, 0), (5e5 + 9, 0), (5e5 + 9.02, 0), (5e5 + 20, 0)]), "has no length"),
    ],
)
def test_an_error_that_only_rounding_makes_still_blocks_the_line(track, words):
    with pytest.raises(TrackwrightError, match=words):
        optimise_line(track)


def test_a_placed_node_is_an_ordinary_node_with_its_other_values():
    track = with_node(ring(), 3, name="Apex", bank=4.0, properties={"flag": 1})
    placed = optimise_line(track).track.nodes[2]
    assert type(placed) is Node
    assert placed.racing_line > 0.0
    assert replace(placed, racing_line=0.0) == track.nodes[2]
    with pytest.raises(FrozenInstanceError):
        placed.width = 1.0
