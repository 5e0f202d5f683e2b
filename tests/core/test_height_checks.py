"""Steep roads, low bridges and ledges: when they are told of, and that their fixes hold."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from support.drawings import drawing, scribble
from support.ledges import crossing, hillside, worst_ledge
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import VEHICLES, Locator, Node, Track, TrackwrightError, compile_track
from trackwright.track import shapes
from trackwright.track.fixes import FIXES
from trackwright.track.regrading import regraded

SHAPES = ("smooth", "straight")
CODES = ("too_steep", "low_headroom", "ledge")


def found(track):
    return [each for each in compile_track(track).diagnostics if each.code in CODES]


def codes(track):
    return [each.code for each in compile_track(track).diagnostics]


def fixed(track, problem):
    return FIXES[problem.code].mend(
        track, problem.nodes, itertools.count(max(x.id for x in track.nodes) + 1)
    )


def all_fixed(track):
    for _ in found(track):
        if problems := found(track):
            track = fixed(track, problems[0])
    return track


def steepest(track):
    geometry = compile_track(track)
    steps = np.diff(geometry.centres[geometry.topology.main], axis=0)
    return (np.abs(steps[:, 2]) / np.hypot(*steps[:, :2].T)).max()


def heights(track):
    return np.array([node.position[2] for node in track.nodes])


def overpass(height):
    """The link from node 5 passes over the one from node 1, at (100, 0)."""
    upper = [(250, 150, height), (100, 150, height), (100, -100, height)]
    return sprint([(0, 0, 0), (200, 0, 0), (300, 50, height / 2), *upper])


def test_a_climb_is_one_warning_with_its_nodes_and_its_steepest_place():
    track = sprint([(0, 0, 0), (50, 0, 0), (100, 0, 14), (150, 0, 34), (200, 0, 34)])
    (problem,) = found(track)
    assert (problem.code, problem.nodes, problem.position) == ("too_steep", (2, 3, 4), (125, 0, 24))
    assert "40%" in problem.message
    assert not found(with_node(with_node(track, 2, span="jump"), 3, span="jump"))


def test_a_weak_car_lowers_the_limit():
    track = sprint([(0, 0, 0), (100, 0, 20)])
    assert not found(track)
    weak = replace(track, vehicle=replace(track.vehicle, acceleration=2.0))
    assert codes(weak) == ["too_steep"]
    assert not codes(all_fixed(weak))


def test_easing_a_climb_leaves_the_rest_of_the_track():
    track = with_node(with_node(ring(), 7, position=(0, 100, 12)), 19, position=(0, -100, 12))
    eased = fixed(track, found(track)[0])
    assert np.flatnonzero(heights(eased) != heights(track)).tolist() == [4, 5, 6, 7, 8]
    assert [each.nodes for each in found(eased)] == [(18, 19, 20)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(5))
def test_regrading_meets_its_limit_and_keeps_the_hills(seed, shape):
    track = replace(drawing(seed, hills=4.0), shape=shape)
    eased = regraded(compile_track(track), 0.1, {1}).track
    assert 0.09 < steepest(eased) < 0.1001 < steepest(track)
    assert eased.nodes[0] == track.nodes[0]
    assert regraded(compile_track(eased), 0.1001).track == eased


@pytest.mark.parametrize(
    ("height", "wanted"),
    [(0, []), (0.05, []), (0.2, ["ledge"]), (-1, ["ledge"]), (-3, ["low_headroom"]), (3.5, [])],
)
def test_a_crossing_is_level_or_leaves_room(height, wanted):
    track = overpass(height)
    assert codes(track) == wanted
    for problem in found(track):
        assert set(problem.nodes) == {1, 2, 5, 6}
        assert problem.position == pytest.approx((100, 0, max(height, 0)), abs=5.01)
        assert f"{abs(height)} m" in problem.message
        assert not found(with_node(track, 5, span="jump"))
        assert not codes(fixed(track, problem))


def test_a_tunnel_and_a_thick_deck_need_more_room():
    track = overpass(5)
    assert not found(track)
    for low in (
        with_node(track, 1, span="tunnel"),
        replace(track, look=replace(track.look, thickness=0.3)),
    ):
        assert codes(low) == ["low_headroom"]
        assert not codes(all_fixed(low))


@pytest.mark.parametrize(("apart", "wanted"), [(10.0, ["ledge"]), (9.0, ["ledge"]), (11.0, [])])
def test_roads_that_touch_side_by_side_have_a_ledge(apart, wanted):
    back = [(x, apart, 0.5) for x in (150, 100, 50, 0)]
    track = sprint([(0, 0), (100, 0), (200, 0), (300, -40), (350, 40), (250, 60, 0.5), *back])
    assert codes(track) == wanted
    assert not codes(all_fixed(track))


@pytest.mark.parametrize("width", [0.4, 3.0, 4.0, 10.0, 20.0])
@pytest.mark.parametrize(("shape", "count"), [("smooth", 12), ("straight", 48), ("smooth", 400)])
def test_the_figure_of_eight_has_no_problem(width, shape, count):
    points = shapes.figure_eight(24.0 * width, count, width)
    track = shapes.suited(shapes.track_through("Eight", points, width, closed=True))
    assert not found(replace(track, shape=shape))


@pytest.mark.parametrize("seed", range(12))
def test_ordinary_hills_banks_and_forks_raise_no_alarm(seed):
    assert not found(hillside(seed, "smooth", dense=seed % 3 == 0, bank=20.0 * (seed % 2)))
    assert not found(drawing(seed, hills=0.3, banks=20.0, corners=0.2))


def test_a_hairpin_on_a_hill_is_no_ledge_and_a_spiral_needs_room():
    hairpin = sprint([(0, 0, 0), (40, 0, 4), (43, 3, 4.4), (40, 6, 4.8), (0, 30, 9)])
    assert codes(replace(hairpin, shape="smooth")) == ["pinched_bend"]
    angles = np.arange(14) * math.tau / 10.0

    def spiral(pitch):
        points = np.column_stack(
            [40 * np.cos(angles), 40 * np.sin(angles), pitch * angles / math.tau]
        )
        return replace(sprint(points), shape="smooth")

    assert (codes(spiral(5.0)), codes(spiral(2.5))) == ([], ["low_headroom"])
    assert not codes(all_fixed(spiral(2.5)))


@pytest.mark.parametrize("seed", range(6))
def test_the_ledges_of_a_straight_track_are_measured_and_closed(seed):
    track = hillside(seed, "straight", dense=seed % 3 == 0)
    worst = max(float(each.message.split()[5]) for each in found(track))
    assert worst == pytest.approx(worst_ledge(compile_track(track))[0], rel=0.1)
    mended = all_fixed(track)
    assert not codes(mended)
    assert worst_ledge(compile_track(mended))[0] < 0.02
    assert [x for x in mended.nodes if x.id <= 12 and not x.branch] == [
        x for x in track.nodes if x.id <= 12 and not x.branch
    ]


def test_a_branch_that_climbs_over_the_road_has_a_ledge():
    track = with_branch(sprint([(x, 0) for x in range(0, 401, 50)]), 2, [(200, 3, 8)], 8)
    track = replace(track, shape="smooth")
    assert set(codes(track)) == {"ledge"}
    assert worst_ledge(compile_track(all_fixed(track)))[0] < 0.02


@pytest.mark.parametrize("gap", [0.04, 0.25])
@pytest.mark.parametrize("seed", range(6))
def test_a_crossing_on_a_slope_is_mended(seed, gap):
    size = 0.05 if seed == 5 else 1.0
    track = crossing(seed, SHAPES[seed % 2], gap, dense=seed % 3 == 0, size=size)
    (problem,) = found(track)
    mended = fixed(track, problem)
    assert not codes(mended)
    locator, (x, y) = Locator(compile_track(mended)), np.mgrid[-20:20, -20:20].reshape(2, -1) * size
    top, bottom = (
        locator.locate_many(np.column_stack([x, y, 0.0 * x + z])).height for z in (99.0, -99.0)
    )
    gaps = (top - bottom)[top > bottom] / size
    assert (gaps < 0.08).all() if problem.code == "ledge" else (gaps > 3.4).all()
    assert len(gaps) > 50


@pytest.mark.parametrize("seed", range(8))
def test_steep_drawings_end_with_no_problem_of_height(seed):
    track = drawing(seed, hills=2.0, banks=15.0 * (seed % 2), branch=True)
    before = [code for code in codes(track) if code not in CODES]
    assert codes(all_fixed(track)) == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(4))
def test_in_a_tangle_a_fix_helps_or_says_that_it_cannot(seed):
    track = replace(scribble(seed), keep_optimal=False)
    for problem in found(track):
        try:
            mended = fixed(track, problem)
        except TrackwrightError as error:
            assert "without bringing another problem" in str(error)  # noqa: PT017
        else:
            assert len(codes(mended)) < len(codes(track))


@pytest.mark.slow
def test_a_pile_of_roads_is_checked_within_bounds():
    angles = np.arange(6000) * math.tau / 12.0
    track = sprint(np.column_stack([50 * np.cos(angles), 50 * np.sin(angles), angles / 1e3]))
    assert "ledge" in codes(replace(track, vehicle=VEHICLES["kart"]))


def test_easing_a_gradient_takes_no_room_from_a_bridge_that_is_low_already():
    """The road drops straight after the bridge, so a gentler slope would lower the deck."""
    angles, heights = np.linspace(0.0, 2.0 * np.pi, 120, endpoint=False) + 0.012, np.zeros(120)
    heights[45:61], heights[61:90] = np.linspace(0.0, 2.9, 16), -1.0
    points = np.column_stack([150.0 * np.sin(angles), 75.0 * np.sin(2.0 * angles), heights])
    nodes = (Node(i, tuple(at), 8.0, next=(i + 1) % 120) for i, at in enumerate(points.tolist()))
    track = Track(start=30, nodes=tuple(nodes))
    steep, low = found(track)
    assert (steep.code, low.code) == ("too_steep", "low_headroom")
    assert found(fixed(track, steep)) == []
