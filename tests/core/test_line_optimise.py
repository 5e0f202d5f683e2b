import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import lines
from support.lines import path_speeds
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import VEHICLES, Node, Track, TrackwrightError, compile_track, speed_profile
from trackwright.line.optimise import optimise_line
from trackwright.solver.banded import solve_banded

pytestmark = pytest.mark.filterwarnings("error")
both_objectives = pytest.mark.parametrize("objective", ["curvature", "time"])


def optimised(track, objective="curvature", clearance=1.0):
    result = optimise_line(track, clearance=clearance, objective=objective)
    assert result.diagnostics == ()
    return compile_track(result.track)


def clearance_of(geometry, path=None):
    path = path or geometry.topology.main + geometry.topology.main[:1] * geometry.closed
    return lines.polyline_clearance(
        geometry.line[path], (geometry.left[path], geometry.right[path])
    )


def positions(geometry):
    return np.array([node.racing_line for node in geometry.track.nodes])


def wavy(count, seed=0):
    """A smooth loop with left and right turns, whose nodes are unevenly spaced."""
    random = np.random.default_rng(seed)
    angles = (np.arange(count) + random.uniform(-0.3, 0.3, count)) * math.tau / count
    radii = 150.0 + sum(25.0 * np.sin(k * angles + random.uniform(0, math.tau)) for k in (2, 3))
    return (radii * [np.cos(angles), np.sin(angles)]).T.tolist()


@given(st.integers(3, 300), st.integers(1, 9))
def test_the_banded_solver_agrees_with_a_dense_one(count, width):
    random = np.random.default_rng(count)
    bands, right = random.uniform(-1.0, 1.0, (width + 1, count)), random.normal(size=count)
    bands[0] += 2.0 * width + 1.0
    matrix = np.diag(bands[0])
    for (k, row), entry in np.ndenumerate(bands[1:]):
        matrix[row, (row + k + 1) % count] += entry
        matrix[(row + k + 1) % count, row] += entry
    assert solve_banded(bands, right) == pytest.approx(np.linalg.solve(matrix, right))


def test_a_circle_bends_least_outside_and_is_fastest_inside():
    assert positions(optimised(ring(400))) == pytest.approx(0.8, abs=0.005)
    assert positions(optimised(ring(400), "time")) == pytest.approx(-0.8, abs=0.005)


@both_objectives
def test_a_sprint_goes_straight_through_bends_that_leave_room(objective):
    track = sprint([(x, 2.0 * math.sin(x / 20.0)) for x in range(0, 300, 5)])
    line = optimised(track, objective).line
    assert lines.distances_from(line, line[[0, -1]]).max() < 0.05


def test_a_corner_is_taken_outside_inside_outside():
    geometry = optimised(sprint([(0, 0), (100, 0), (100, 100)]))
    entry, apex, exit_ = positions(geometry)
    assert min(entry, -apex, exit_) > 0.7
    assert clearance_of(geometry) == pytest.approx(1.0, abs=0.01)


@settings(max_examples=12)
@given(st.sampled_from([6, 11, 25, 80, 900]), st.integers(0, 1000), st.booleans())
def test_sparse_and_dense_lines_keep_the_clearance_and_gain_time(count, seed, closed):
    track = (circuit if closed else sprint)(wavy(count, seed))
    smooth, fast = optimised(track), optimised(track, "time")
    assert min(clearance_of(smooth), clearance_of(fast)) >= 0.99
    times = [speed_profile(each).lap_time for each in (fast, smooth, compile_track(track))]
    assert times[0] <= times[1]
    assert times[0] < times[2]


@pytest.mark.parametrize("spacing", [0.3, 1.0, 5.0])
def test_the_line_clears_a_sudden_narrowing(spacing):
    along = np.arange(0.0, 120.0, spacing)
    track = sprint([(60.0 * math.sin(s / 60.0), -60.0 * math.cos(s / 60.0)) for s in along])
    for id_ in np.flatnonzero(np.abs(along - 60.0) < 6.0) + 1:
        track = with_node(track, id_, width=4.0)
    assert clearance_of(optimised(track)) >= 0.99


MODEL = VEHICLES["model"]


@pytest.mark.parametrize(
    ("size", "vehicles"),
    [
        (1.0, {name: VEHICLES[name] for name in ("kart", "touring", "formula")}),
        (0.05, {"model": MODEL, "slow": replace(MODEL, top_speed=3.0)}),
    ],
)
def test_each_vehicle_is_fastest_on_its_own_line(size, vehicles):
    track = circuit(np.array(wavy(150)) * size, width=10.0 * size)
    found = {
        name: optimised(replace(track, vehicle=vehicle), "time", size).track
        for name, vehicle in vehicles.items()
    }
    for name, vehicle in vehicles.items():
        times = {
            owner: speed_profile(compile_track(replace(each, vehicle=vehicle))).lap_time
            for owner, each in found.items()
        }
        assert min(times, key=times.get) == name


@both_objectives
@pytest.mark.parametrize("merge", [9, 1])
def test_a_branch_gets_its_own_line_inside_the_clearance(objective, merge):
    fork = (merge - 8) % 24 + 1
    turn = np.exp(1j * math.tau * (fork - 1) / 24)
    way = [turn * r * np.exp(1j * a) for r, a in ((88, 0.35), (72, 0.7), (72, 1.15), (88, 1.5))]
    track = with_branch(ring(), fork, [(p.real, p.imag) for p in way], merge)
    geometry = optimised(track, objective)
    (branch,) = geometry.topology.branches
    assert min(clearance_of(geometry), clearance_of(geometry, branch)) >= 0.98

    def slowest(line):
        return path_speeds(line[branch], track.vehicle, False).min()

    centred = np.vstack([geometry.line[:24], geometry.centres[24:]])
    assert slowest(geometry.line) > 1.05 * slowest(centred)


@both_objectives
@pytest.mark.parametrize("position", [-1.0, 0.123456789])
def test_a_pinned_node_stays_and_the_line_comes_to_it(objective, position):
    track = with_node(circuit(wavy(200)), 50, pinned=True, racing_line=position)
    found = positions(optimised(track, objective))
    assert found[49] == position
    assert found[[48, 50]].mean() == pytest.approx(max(position, -0.8), abs=0.03)


@both_objectives
def test_a_track_of_pinned_nodes_is_unchanged(objective):
    track = ring(pinned=True, racing_line=0.3)
    assert optimised(track, objective).track == track


@both_objectives
def test_a_narrow_stretch_is_reported_and_driven_down_its_middle(objective):
    track = with_node(with_node(ring(), 5, width=1.9), 6, width=1.9, racing_line=1.0)
    result = optimise_line(track, clearance=1.0, objective=objective)
    (diagnostic,) = result.diagnostics
    assert (diagnostic.code, diagnostic.nodes) == ("narrower_than_clearance", (5, 6))
    assert "nodes 5 and 6" in diagnostic.message
    assert positions(compile_track(result.track))[4:6] == pytest.approx(0.0, abs=0.05)


def test_the_default_clearance_follows_the_vehicle():
    for name, vehicle in VEHICLES.items():
        geometry = optimised(replace(ring(400), vehicle=vehicle), clearance=None)
        margin = 0.025 if name == "model" else 0.25
        assert clearance_of(geometry) == pytest.approx(vehicle.width / 2.0 + margin, abs=0.01)


def test_the_line_depends_on_neither_the_old_line_nor_the_order_nor_the_place():
    points = wavy(100)
    far = circuit([(x + 5e6, y - 5e6) for x, y in points], racing_line=0.9)
    shuffled = replace(far, nodes=far.nodes[::-1])
    expected = positions(optimised(circuit(points)))
    assert positions(optimised(shuffled))[::-1] == pytest.approx(expected, abs=1e-4)


def test_unfinished_parts_keep_their_line():
    track = with_node(ring(), 3, heading=-60.0, racing_line=0.25)
    track = replace(track, nodes=(*track.nodes, Node(99, (0.0, 0.0, 0.0), racing_line=0.5)))
    result = optimise_line(track)
    assert [(each.code, each.nodes) for each in result.diagnostics] == [("line_kept", (2, 3, 4))]
    found = positions(compile_track(result.track))
    assert found[[1, 2, 3, 24]].tolist() == [0.0, 0.25, 0.0, 0.5]
    assert found[12] > 0.3


@pytest.mark.parametrize(
    ("track", "options", "words"),
    [
        (Track(), {}, "No road leads on"),
        (sprint([(0, 0), (9, 0), (9, 0), (20, 0)]), {}, "nodes 2 and 3 has no length"),
        (with_node(ring(), 2, width=math.nan), {}, "Node 2"),
        (ring(), {"clearance": -1.0}, "clearance is -1"),
        (ring(), {"clearance": math.nan}, "clearance is nan"),
        (ring(), {"objective": "style"}, "'style'"),
    ],
)
def test_bad_input_is_refused_by_name(track, options, words):
    with pytest.raises(TrackwrightError, match=words):
        optimise_line(track, **options)
