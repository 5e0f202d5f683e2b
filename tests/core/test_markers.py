"""Markers know their place on the road, and keep it through every edit."""

import math
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from support.drawings import drawing
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import Locator, Marker, compile_track
from trackwright.canonical import canonical
from trackwright.track import edits
from trackwright.track.fixes import FIXES
from trackwright.track.following import follow_road
from trackwright.track.geometry import recompile
from trackwright.track.markers import marker_places
from trackwright.track.reshape import resample, smooth
from trackwright.track.simplify import simplify

STRAIGHT = sprint([(0, 0, 0), (100, 0, 0), (200, 0, 0)])


def marked(track, *points, **values):
    markers = (Marker(i, "item", point, **values) for i, point in enumerate(points, 1))
    return replace(track, markers=tuple(markers))


def scattered(track, seed, number=40):
    """With markers on random places of its road, hovering a little."""
    geometry, rng = compile_track(track), np.random.default_rng(seed)
    lengths = geometry.sectors.lengths
    corners = geometry.sectors.corners[rng.choice(len(lengths), number, p=lengths / lengths.sum())]
    points = (corners * rng.dirichlet(np.ones(4), number)[..., None]).sum(axis=1)
    points[:, 2] += 0.02 * geometry.widths[0]
    return marked(track, *map(tuple, points.tolist()), heading=20.0)


def followed(old, new):
    return follow_road(compile_track(old), compile_track(new))


def positions(markers):
    return np.array([each.position for each in markers])


def turn(a, b):
    return abs((a - b + 180.0) % 360.0 - 180.0)


def test_places_on_beside_and_beyond_a_road():
    track = marked(STRAIGHT, (25, -2.5, 1), (150, 8, 0), (204, 0, 0), (100, 0, 0), (math.nan, 0, 0))
    places = marker_places(compile_track(track))
    assert places.sectors.tolist() == [0, 1, 1, 1, -1]
    assert places.along[:4] == pytest.approx([0.25, 0.5, 1, 0])
    assert places.across[:4] == pytest.approx([0.5, -1.6, 0, 0])
    assert places.progress[:4] == pytest.approx([25, 150, 200, 100])
    assert places.beside[:4] == pytest.approx([0, 3, 4, 0])
    assert places.above[:4] == pytest.approx([1, 0, 0, 0])
    assert marker_places(compile_track(replace(track, nodes=()))).sectors.tolist() == [-1] * 5


@pytest.mark.parametrize("metric", ["station", "classic"])
@pytest.mark.parametrize("seed", range(4))
def test_progress_is_that_of_a_car_on_the_marker(seed, metric):
    track = replace(drawing(seed, hills=0.08, banks=15, branch=True), metric=metric)
    geometry = compile_track(scattered(track, seed, 300))
    cars = Locator(geometry).locate_many(positions(geometry.track.markers))
    places = marker_places(geometry)
    same = places.sectors == cars.sector
    assert same.mean() > 0.9  # In a fork's mouth, either road is right.
    assert places.progress[same] == pytest.approx(cars.progress[same], abs=1e-6)
    assert not places.beside.any()


def test_a_marker_belongs_to_the_deck_that_it_stands_on():
    points = [(-60, 0, 0), (60, 0, 0), (60, 60, 3), (0, 60, 6), (0, -60, 6)]
    track = marked(sprint(points), (0, 0, 0), (0, 0, 3.5), (0, 0, 5.9), (6, 0, 6), (40, 0, 6))
    assert marker_places(compile_track(track)).sectors.tolist() == [0, 0, 3, 3, 0]


def test_a_marker_keeps_its_place_when_the_road_moves_widens_and_turns():
    old = marked(sprint([(0, 0, 0), (100, 0, 0)]), (25, -2.5, 1), (50, 7, 0), heading=30.0)
    new = sprint([(0, 0, 4), (0, 200, 12)], width=20.0)
    on, beside = followed(old, new)
    assert on.position == pytest.approx((5, 50, 7))
    assert beside.position == pytest.approx((-12, 100, 8))
    assert (on.heading, on.size) == (120.0, 3.0)


def test_a_marker_rises_with_a_bank():
    old = marked(sprint([(0, 0, 0), (100, 0, 0)]), (50, -4, 0.5))
    (marker,) = followed(old, sprint([(0, 0, 0), (100, 0, 0)], bank=45.0))
    assert marker.position == pytest.approx((50, -4, 4.5))


@pytest.mark.parametrize("preset", ["touring", "model"])
@pytest.mark.parametrize("seed", range(3))
def test_markers_go_with_a_whole_track_that_is_moved_and_turned(seed, preset):
    def moved(point):
        return 7.0 - point[1], point[0] - 3.0, point[2] + 2.0

    old = scattered(drawing(seed, preset, hills=0.08, banks=15, corners=0.2, branch=True), seed)
    new = replace(old, nodes=tuple(replace(x, position=moved(x.position)) for x in old.nodes))
    found = followed(old, new)
    wanted = np.array([moved(each.position) for each in old.markers])
    assert positions(found) == pytest.approx(wanted, abs=1e-4)
    assert [each.heading for each in found] == pytest.approx([110.0] * len(found), abs=0.01)


def test_a_drag_touches_only_the_markers_near_it_and_dragging_back_returns_them():
    track = scattered(replace(ring(), shape="smooth"), 1)
    old = compile_track(track)
    new = recompile(old, with_node(track, 1, position=(115.0, 0.0, 3.0)))
    found = follow_road(old, new)
    still = [a is b for a, b in zip(found, track.markers, strict=True)]
    assert 0 < still.count(False) < 15
    back = followed(replace(new.track, markers=found), track)
    assert positions(back) == pytest.approx(positions(track.markers), abs=0.02)


def test_markers_that_are_far_off_or_have_lost_their_road_stay():
    track = marked(STRAIGHT, (50, 80, 0), (150, 0, 0))
    assert followed(track, with_node(track, 1, position=(0, 30, 0)))[0] is track.markers[0]
    assert edits.dissolve(track, [3]).markers == track.markers
    assert edits.dissolve(track, [1, 2, 3]).markers == track.markers
    forked = marked(with_branch(STRAIGHT, 1, [(50, 30, 0)], 2), (50, 30, 0))
    assert edits.remove_branch(forked, 1).markers == forked.markers


def test_markers_move_onto_the_road_that_replaces_a_deleted_node_or_passes_a_new_one():
    bent = marked(sprint([(0, 0, 0), (40, 30, 0), (80, 0, 0)]), (20, 15, 1), heading=36.87)
    (marker,) = edits.dissolve(bent, [2]).markers
    assert (*marker.position, marker.heading) == pytest.approx((20, 0, 1, 0), abs=1e-3)
    (back,) = followed(edits.dissolve(bent, [2]), bent)
    assert back.position == pytest.approx((20, 15, 1))


def test_markers_on_an_unfinished_branch_follow_it():
    track = marked(edits.fork(STRAIGHT, 1, (60, 60, 0), 9), (45, 45, 0))
    (marker,) = followed(track, with_node(track, 9, position=(60, 100, 0)))
    assert marker.position == pytest.approx((45, 75, 0))


def all_ids(track):
    return [node.id for node in track.nodes]


SAME_ROAD = {
    "insert": lambda x: edits.insert(x, {(x.nodes[1].id, x.nodes[1].next): 900}),
    "resample": lambda x: resample(x, all_ids(x), 1.5 * x.nodes[0].width, count(900)),
    "reverse": edits.reverse,
}


@pytest.mark.parametrize("edit", SAME_ROAD)
@pytest.mark.parametrize("seed", range(3))
def test_edits_that_keep_the_road_keep_the_markers(seed, edit):
    track = scattered(drawing(seed, hills=0.08, banks=10, branch=True), seed)
    new = SAME_ROAD[edit](track)
    found, width = new.markers, track.nodes[0].width
    moves = np.abs(positions(found) - positions(track.markers)).max(axis=1)
    assert np.median(moves) < 0.01 * width
    assert moves.max() < 0.12 * width  # Insert and Resample shift a tight bend by about so much.
    before, after = (marker_places(compile_track(each)) for each in (track, new))
    assert np.isclose(np.abs(before.across), np.abs(after.across), atol=1e-3).mean() > 0.9
    assert not after.beside.any()
    if edit != "reverse":
        assert max(turn(each.heading, 20.0) for each in found) < 10.0


def test_simplify_keeps_markers_limits_and_checkpoints():
    track = with_node(ring(60), 14, checkpoint=True)
    track = scattered(with_node(with_node(track, 31, speed_limit=9.0), 32, speed_limit=9.0), 2)
    for new in simplify(track, 0.3), resample(track, all_ids(track), 60.0, count(900)):
        assert len(new.nodes) < 20
        assert [x.id for x in new.nodes if x.checkpoint] == [14]
        assert [(x.id, x.speed_limit) for x in new.nodes if x.id in (31, 33)] == [
            (31, 9.0),
            (33, None),
        ]
        assert not marker_places(compile_track(new)).beside.any()
    found = simplify(track, 0.3).markers
    assert np.abs(positions(found) - positions(track.markers)).max() < 0.4


def test_reverse_turns_what_faces_along_the_road_and_keeps_the_limited_stretch():
    markers = Marker(1, "boost", (30, 2, 0)), Marker(2, "stand", (150, 9, 0), -90.0)
    track = with_node(replace(STRAIGHT, markers=markers), 1, speed_limit=8.0, checkpoint=True)
    new = edits.reverse(track)
    assert new.markers == (replace(markers[0], heading=180.0), markers[1])
    assert (new.nodes[1].speed_limit, new.nodes[2].speed_limit) == (8.0, None)
    assert [node.checkpoint for node in new.nodes] == [True, False, False]
    assert edits.reverse(new).markers == markers


def test_a_row_stays_square_to_a_road_that_is_smoothed():
    square = circuit([(0, 0, 0), (200, 0, 0), (200, 200, 0), (0, 200, 0)])
    row = smooth(marked(square, (50, 4, 0), (50, -4, 0)), [2], factor=1.0, repeat=1).markers
    way = np.array([150, 50]) / math.hypot(150, 50)
    assert positions(row).mean(axis=0) == pytest.approx((37.5, 12.5, 0))
    assert np.diff(positions(row)[:, :2], axis=0) @ way == pytest.approx(0, abs=1e-6)


def test_many_markers_find_the_same_road_as_one_at_a_time():
    rng = np.random.default_rng(5)
    points = [(*each, 0.0) for each in rng.uniform(-1500, 1500, (1500, 2)).tolist()]
    geometry = compile_track(marked(ring(400, 1000.0), *points, *[(0.0, 0.0, 0.0)] * 500))
    gaps = np.maximum(np.abs(np.hypot(*positions(geometry.track.markers).T[:2]) - 1000.0) - 5.0, 0)
    assert marker_places(geometry).beside == pytest.approx(gaps, abs=0.05)


def test_a_fix_takes_markers_along_and_keeps_a_checkpoint():
    track = marked(with_node(ring(), 7, position=(0, 100, 12)), (0, 100, 13))
    (problem, *_) = compile_track(track).diagnostics
    mended = compile_track(FIXES["too_steep"].mend(track, problem.nodes, count(100)))
    assert mended.track.markers[0].position[2] < 12.0
    assert marker_places(mended).above == pytest.approx([1.0])
    twins = with_node(sprint([(0, 0), (20, 0), (20, 0), (40, 0)]), 3, checkpoint=True)
    mended = FIXES["zero_length_sector"].mend(twins, (2, 3), iter(()))
    assert [node.checkpoint for node in mended.nodes] == [False, True, False]


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"kind": " "}, "bad_value", "Marker 7 has no kind"),
        ({"kind": None}, "bad_value", "In marker 7, the value of markers[1].kind must be text"),
        ({"size": 0.0}, "bad_value", "Marker 7 (item) is out of range; give it a size above 0"),
        ({"size": 1e-9}, "bad_value", "give it a size above 0"),
        ({"size": math.nan}, "bad_value", "give it a size above 0"),
        ({"heading": math.inf}, "bad_value", "give it a finite heading"),
        ({"position": (0, math.nan, 0)}, "bad_value", "give it a position within"),
        ({"position": (1e300, 0, 0)}, "bad_value", "give it a position within"),
        ({"position": (1, 2)}, "bad_value", "markers[1].position must be 3 numbers"),
        ({"id": 1}, "duplicate_marker_id", "Marker 1 (item) has the id of another"),
        ({"position": (50, 45, 0)}, "marker_far_from_road", "Marker 7 (item) is 40 m from the"),
        ({"position": (50, 0, -30)}, "marker_far_from_road", "is 30 m under the nearest road"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_faulty_marker_is_named_and_no_node_is(change, code, words):
    faulty = replace(Marker(7, "item", (50, 1, 0)), **change)
    track = replace(STRAIGHT, markers=(Marker(1, "tree", (10, 20, 0)), faulty))
    (found,) = compile_track(track).diagnostics
    assert (found.code, found.nodes) == (code, ())
    assert words in found.message
    assert found.position in (None, faulty.position)
    assert len(edits.reverse(track).markers) == 2


@pytest.mark.parametrize(
    "change",
    [
        *({"speed_limit": each} for each in (0.0, -5.0, math.nan, math.inf, "fast")),
        {"surface": "lava"},
        {"checkpoint": "yes"},
    ],
)
def test_a_bad_value_of_gameplay_names_its_node(change):
    (found,) = compile_track(with_node(STRAIGHT, 2, **change)).diagnostics
    assert (found.code, found.nodes) == ("bad_value", (2,))
    assert next(iter(change))[:5] in found.message


def test_only_a_boost_outdates_a_bake():
    item = marked(STRAIGHT, (50, 0, 0))
    boost = replace(item, markers=(replace(item.markers[0], kind="boost"),))
    assert canonical([item]) == canonical([STRAIGHT]) != canonical([boost])
