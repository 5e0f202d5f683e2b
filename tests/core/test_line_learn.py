import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import lines
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Run, TrackwrightError, compile_track
from trackwright.line.learn import learn_line

pytestmark = pytest.mark.filterwarnings("error")
RING = ring(48)


def circling(laps=(0.0, 1.0), offset=2.0, seconds=20.0, rate=20.0, name="run"):
    """Round the ring through `laps`. `offset` is metres outwards, or a function of the lap."""
    turned = np.append(0.0, np.cumsum(np.abs(np.diff(laps)))) * seconds
    times = np.arange(0.0, turned[-1] + 1e-9, 1.0 / rate)
    lap = np.interp(times, turned, laps)
    radii = 100.0 + (offset(lap) if callable(offset) else offset)
    return Run(times, (radii * np.stack([np.cos(lap * math.tau), np.sin(lap * math.tau)])).T, name)


def following(points, speed=20.0):
    along = lines.chord_lengths(np.array(points, dtype=float))
    at = np.append(np.arange(0.0, along[-1], 0.5), along[-1])
    return Run(at / speed, np.stack([np.interp(at, along, x) for x in np.transpose(points)], 1))


def positions(learned):
    return np.array([node.racing_line for node in learned.track.nodes])


@settings(max_examples=15)
@given(st.sampled_from([1.0, 3.0, 30.0, 400.0]), st.floats(-4.0, 4.0), st.floats(-0.4, 0.01))
def test_the_line_goes_where_the_run_crossed_each_gate_at_any_rate(rate, swing, first):
    run = circling((first, 1.1), lambda lap: swing * np.sin(lap * math.tau), rate=rate)
    learned = learn_line(RING, [run])
    expected = swing / 5.0 * np.sin(np.arange(48) * math.tau / 48)
    assert positions(learned) == pytest.approx(expected, abs=0.03)
    assert [lap.time for lap in learned.laps] == [pytest.approx(20.0, rel=0.01)]


def test_the_racing_line_lengths_follow():
    geometry = compile_track(learn_line(RING, [circling()]).track)
    assert geometry.line_length == pytest.approx(1.02 * geometry.length, rel=1e-4)


def test_noise_uneven_rows_a_pause_and_a_clock_time_are_all_read():
    run, random = circling((-0.1, 1.1), rate=100.0), np.random.default_rng(1)
    kept = random.random(len(run.times)) < 0.3
    times = run.times + 1.7e9 + 600.0 * (run.times > 10.0)
    noisy = Run(times[kept], (run.points + random.normal(0.0, 0.5, run.points.shape))[kept])
    learned = learn_line(RING, [noisy])
    assert np.sqrt(np.mean((5.0 * positions(learned) - 2.0) ** 2)) < 0.2
    assert learned.laps[0].began == pytest.approx(1.7e9 + 2.0, abs=0.1)


def test_the_best_lap_wins_and_a_blend_leans_towards_it():
    runs = [circling(offset=-2.0, seconds=21.0, name="slow"), circling(name="fast")]
    best, blended = learn_line(RING, runs), learn_line(RING, runs, blend=True)
    assert [lap.run for lap in best.laps] == ["fast"]
    assert positions(best) == pytest.approx(0.4, abs=0.005)
    assert [lap.run for lap in blended.laps] == ["fast", "slow"]
    assert positions(blended) == pytest.approx((0.4 - 0.4 / 2.0) / 1.5, abs=0.005)


def cut_across():
    points = circling(offset=-2.0).points
    return following(np.vstack([points[:100], points[250:]]), speed=40.0)


@pytest.mark.parametrize(
    "run",
    [
        cut_across(),
        circling((1.1, -0.1), -2.0, 10.0),
        circling((0.0, 0.5, 0.4, 1.0), -2.0, 10.0),
        circling((0.0, 0.9), -2.0, 10.0),
        circling((0.2, 1.3), -2.0, 10.0),
        circling(offset=50.0),
        Run(np.arange(50.0), np.tile((100.0, 0.0), (50, 1))),
    ],
    ids=["cut", "reversed", "turned round", "unfinished", "joined late", "elsewhere", "parked"],
)
def test_cut_reversed_and_incomplete_laps_do_not_count(run):
    with pytest.raises(TrackwrightError, match="No lap of Circuit in 'run' counts"):
        learn_line(RING, [run])
    assert positions(learn_line(RING, [run, circling()], blend=True)) == pytest.approx(
        0.4, abs=0.01
    )


@pytest.mark.parametrize("rules", [{}, {"metric": "classic", "cut_rule": "classic"}])
def test_the_lap_after_a_cut_counts(rules):
    run = following(np.vstack([cut_across().points[:-40], circling((0.0, 1.05)).points]))
    learned = learn_line(replace(RING, **rules), [run], blend=True)
    assert len(learned.laps) == 1
    assert positions(learned)[2:] == pytest.approx(0.4, abs=0.01)


def test_gates_passed_far_off_the_road_keep_their_line_and_are_named():
    run = circling(offset=lambda lap: 12.0 * np.exp(-(((lap - 0.5) * 24.0) ** 2)))
    learned = learn_line(ring(48, racing_line=-0.5), [run])
    assert learned.uncrossed == (24, 25, 26)
    assert positions(learned)[23:26].tolist() == [-0.5] * 3


def test_a_pinned_node_stays():
    learned = learn_line(with_node(RING, 7, pinned=True, racing_line=-0.9), [circling()])
    assert positions(learned)[5:8] == pytest.approx([0.4, -0.9, 0.4], abs=0.005)


@pytest.mark.parametrize(("first", "last"), [(-20.0, 320.0), (0.0, 300.0), (4.5, 299.0)])
def test_a_sprint_is_learned_from_its_start_to_its_finish(first, last):
    learned = learn_line(
        sprint([(x, 0) for x in range(0, 301, 20)]), [following([(first, 1.0), (last, 1.0)])]
    )
    assert positions(learned) == pytest.approx(-0.2, abs=1e-3)
    assert learned.laps[0].time == pytest.approx(15.0, rel=1e-3)


def forked():
    """A straight with a branch that parts from it so slowly that their first gates overlap."""
    way = [(x, 30.0 * math.sin(math.pi * (x - 100) / 300.0) ** 2) for x in range(105, 400, 5)]
    track = sprint([(x, 0) for x in range(0, 501, 5)], racing_line=0.9)
    return with_branch(track, 21, way, 81), [(0, 0), (100, 0), *way, (400, 0), (500, 0)]


def test_a_lap_down_a_branch_teaches_the_branch_and_not_the_road_beside_it():
    track, way = forked()
    learned = learn_line(track, [following([(x, y + 1.0) for x, y in way])])
    assert learned.uncrossed == tuple(range(22, 81))
    assert positions(learned)[101:] == pytest.approx(-0.195, abs=0.01)


def test_each_route_takes_its_own_best_lap():
    track, way = forked()
    runs = [following([(x, y + 1.0) for x, y in way]), following([(0, -2), (500, -2)], 30.0)]
    learned = learn_line(track, runs)
    assert (len(learned.laps), learned.uncrossed) == (2, ())
    assert positions(learned)[:101] == pytest.approx(0.4, abs=0.01)
    assert positions(learned)[101:] == pytest.approx(-0.195, abs=0.01)


def test_straying_onto_a_branch_at_its_merge_keeps_the_road_before():
    run = following([(0, 0), (340, 0), (360, 6), (400, 0), (500, 0)])
    learned = learn_line(forked()[0], [run])
    assert positions(learned)[:68] == pytest.approx(0.0, abs=0.01)


@pytest.mark.parametrize(
    ("times", "points", "words"),
    [
        ([0.0], [(0, 0)], "fewer than two rows"),
        ([0.0, 1.0], [(0, 0)], "one time and two or three coordinates"),
        ([0.0, 1.0], [(0, 0), (math.nan, 0)], "out of range in row 2"),
        ([0.0, 2.0, 1.0], [(0, 0)] * 3, "back in time in row 3"),
        ([1.0, 1.0], [(0, 0), (1, 0)], "same time"),
    ],
)
def test_a_bad_run_is_refused_by_name(times, points, words):
    with pytest.raises(TrackwrightError, match=f"'log' .*{words}"):
        learn_line(RING, [Run(np.array(times), np.array(points), "log")])
