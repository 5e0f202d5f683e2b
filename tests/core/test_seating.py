"""A branch lies on the banked road that it leaves or joins, and never dives under its low edge."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support.faces import ASPHALT, faces
from support.tracks import ring, with_branch
from trackwright import compile_track
from trackwright.track.ribbon import track_surfaces

RADIUS, WIDTH = 100.0, 10.0
OUTSIDE, INSIDE, STEEPLY_INSIDE = (
    [(90, 95), (-20, 130)],
    [(55, 45), (-10, 55)],
    [(40, 10), (-30, 30)],
)
banks = pytest.mark.parametrize("bank", [10.0, 25.0])


def bowl(bank, places):
    """A banked circle, with a branch at the height of the edge that it leaves by."""
    edge = WIDTH / 2 * math.tan(math.radians(bank))
    points = [(x, y, edge if math.hypot(x, y) > RADIUS else -edge) for x, y in places]
    track = with_branch(ring(12, RADIUS, bank=bank, width=WIDTH), 1, points, 6)
    return compile_track(replace(track, shape="smooth")), edge


def gap_on_the_bowl(geometry, bank):
    """The most by which the branch's gates miss the cone that the circle is part of."""
    corners = geometry.sectors.corners[geometry.sectors.routes == 1]
    shares = np.linspace(0.0, 1.0, 9)[:, None, None]
    x, y, z = (corners[:, 0] * (1 - shares) + corners[:, 1] * shares).reshape(-1, 3).T
    outward = np.hypot(x, y) - RADIUS
    on_it = np.abs(outward) < 0.49 * WIDTH
    assert on_it.sum() > 20
    return np.abs(z - outward * math.tan(math.radians(bank)))[on_it].max()


@banks
def test_a_branch_off_the_high_edge_lies_on_the_road(bank):
    assert gap_on_the_bowl(bowl(bank, OUTSIDE)[0], bank) < 0.05


@banks
@pytest.mark.parametrize("places", [INSIDE, STEEPLY_INSIDE])
def test_a_branch_off_the_low_edge_levels_out_there(bank, places):
    geometry, edge = bowl(bank, places)
    assert not geometry.diagnostics
    asphalt = np.concatenate(faces(track_surfaces(geometry), ASPHALT))
    assert asphalt[:, 2].min() > -edge
    # A straight gate that lies across the crease cannot touch both sides of it.
    assert gap_on_the_bowl(geometry, bank) < edge / 4
