"""Tracks along lines that were drawn or surveyed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.mapped import LAP, STADIUM, all_finish, eight, errors, flat, is_lap, stadium
from trackwright import Level, TrackwrightError, check, compile_track
from trackwright.formats.lines.centre_line import leads_back
from trackwright.formats.lines.drawn_line import track_along
from trackwright.formats.lines.going_round import goes_round
from trackwright.formats.origins import recentred

BLOCK = np.array([(0, 0), (900, 0), (900, 200), (500, 230), (480, 420), (0, 400)], float)


def strays(track, line):
    """How far the road's middle gets from a closed line."""
    steps = np.roll(line, -1, axis=0) - line
    spans = compile_track(track).centres[:, None, :2] - line
    shares = np.clip((spans * steps).sum(-1) / (steps * steps).sum(-1), 0, 1)
    return np.linalg.norm(spans - shares[..., None] * steps, axis=-1).min(axis=1).max()


def arc(degrees, count=100):
    angles = np.radians(np.linspace(0, degrees, count))
    return 200 * np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("scale", [0.1, 1, 5])
@pytest.mark.parametrize(
    ("line", "widths"), [(STADIUM, 0.1), (stadium(2000, 15, 5), 0.3), (BLOCK, 0.5), (eight(), 0.2)]
)
def test_the_road_keeps_to_the_line_and_is_not_pinched(line, widths, scale):
    track = track_along("Lap", flat(line * scale), 10 * scale, closed=True)
    assert strays(track, line * scale) < widths * 10 * scale
    assert [each.code for each in check(Level((track,))) if each.code != "too_narrow"] == []


def test_street_corners_race():
    assert all_finish(track_along("Lap", flat(BLOCK), 10, closed=True), cars=2)


def test_repeats_and_a_step_backwards_leave_no_trace():
    kink = [(0, -60), (-4, -59.5), (20, -60)]
    line = np.repeat(np.vstack([LAP[:1], kink, LAP[1:]]), 2, axis=0)
    track = track_along("Lap", flat(line), 10)
    assert is_lap(track)
    assert not check(Level((track,)))


def test_heights_and_widths_go_with_their_points():
    points = np.column_stack([STADIUM, STADIUM[:, 0] / 20])
    for node in track_along("Lap", points, 12 + STADIUM[:, 1] / 30).nodes:
        x, y, z = node.position
        assert (z, node.width) == pytest.approx((x / 20, 12 + y / 30), abs=0.01)


def test_a_far_off_line_loses_nothing():
    far = track_along("Lap", flat(LAP + np.array([654321.0, 5432109.0])), 10)
    assert is_lap(recentred(Level((far,))).track())
    assert len(far.nodes) == len(track_along("Lap", flat(LAP), 10).nodes)


@pytest.mark.parametrize(
    "line",
    [arc(360), arc(350), arc(375), arc(390) * np.linspace(1, 1.02, 100)[:, None], arc(315, 8)],
)
def test_a_line_that_goes_round_is_one_lap(line):
    geometry = compile_track(track_along("Lap", flat(line), 10))
    assert geometry.topology.closed
    assert geometry.length == pytest.approx(400 * np.pi, rel=0.04)
    assert not geometry.diagnostics


def test_a_lap_may_lack_a_whole_straight():
    assert is_lap(track_along("Lap", flat(np.roll(STADIUM, -1, axis=0)), 10))


OPEN = {
    "half a circle": flat(arc(180)),
    "a horseshoe": flat(arc(300)),
    "three sides": flat([(0, 0), (400, 0), (400, 100), (0, 100)]),
    "a narrow U": flat(stadium(900, 8)[:15]),
    "a straight": flat([(0, 0), (50, 0), (100, 0), (900, 0)]),
    "a ramp": np.column_stack([arc(358), np.linspace(0, 30, 100)]),
}


@pytest.mark.parametrize("name", OPEN)
def test_an_open_road_is_never_forced_shut(name):
    assert not goes_round(OPEN[name], 10)
    assert track_along("Road", OPEN[name], 10).nodes[-1].next is None


def test_a_dense_lap_leads_back_over_a_few_missing_points_and_a_repeat_hides_no_turn():
    assert leads_back(arc(355, 400))
    assert not leads_back(arc(340, 400))
    hairpin = stadium(900, 8)[:15]
    assert not leads_back(np.vstack([hairpin[0], hairpin, hairpin[-1]]))


@pytest.mark.parametrize("points", [[], [(0, 0, 0)], [(1, 1, 0)] * 5, [(0, 0, 0), (np.nan, 0, 0)]])
def test_what_is_no_line_is_refused(points):
    with pytest.raises(TrackwrightError, match="its line"):
        track_along("Road", np.array(points, float).reshape(-1, 3), 10)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.floats(0.1, 300), st.sampled_from([None, True, False]))
def test_any_scribble_at_any_width_has_no_errors(seed, width, closed):
    random = np.random.default_rng(seed)
    steps = random.normal(size=(25, 3)) * (1, 1, 0.02) * 10 ** random.uniform(-1, 2.5, (25, 1))
    assert not errors(Level((track_along("Road", steps.cumsum(axis=0), width, closed),)))
