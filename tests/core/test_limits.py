"""Work that would never end or never fit is refused at once, and real use is not."""

import math
from dataclasses import replace

import numpy as np
import pytest

import trackwright as tw
from support.towns import grid, star, town
from support.tracks import ring
from trackwright import TrackwrightError
from trackwright.city import checks as road_checks
from trackwright.city import generate
from trackwright.city.paving import paving
from trackwright.cli import main
from trackwright.limits import PoseLimits
from trackwright.race import engine as race_module
from trackwright.traffic import simulation as traffic_module
from trackwright.traffic import spawning

DAY = 86_400.0


def race(track=None, **settings):
    return tw.Race(track or ring(), tw.RaceSettings(**{"cars": 2, **settings}))


def traffic(roads=None, **settings):
    return tw.Traffic(roads or star(), tw.TrafficSettings(**{"cars": 2, **settings}))


def junction(arms, **settings):
    return star([360.0 * i / arms for i in range(arms)], length=400.0, **settings)


def weave(count):
    """Vertices and edges: so many lines each way, which all cross."""
    far = 30.0 * count
    ends = [[(x, -30, 0), (x, far, 0), (-30, x, 0), (far, x, 0)] for x in np.arange(0, far, 30.0)]
    return np.reshape(ends, (-1, 3)), [(i, i + 1) for i in range(0, 4 * count, 2)]


def reset_to(progress):
    geometry = tw.compile_track(ring())
    tw.Tracker(geometry).reset(tw.pose_at(geometry, progress))


REFUSED = {
    "laps": (lambda: race(laps=10**9).run(), "1,000,000,000 laps.* 1,000,000 s .*fewer laps"),
    "a crawling car": (
        lambda: race(replace(ring(), vehicle=tw.Vehicle(top_speed=0.001))).run(),
        "3 laps, which takes about 1,8.* s, .* 1,000,000 s .*faster vehicle",
    ),
    "laps times cars": (
        lambda: race(cars=50, laps=40_000, record=False).run(),
        "500,000 s for 50 cars",
    ),
    "a race's recording": (
        lambda: race(cars=50, laps=4_000).run(),
        "50,000 s for a recording of 50 cars.*do not record",
    ),
    "a long track": (lambda: race(ring(radius=1e6)), "6,265.3 km .* 5,000 km"),
    "racers": (lambda: race(ring(radius=1e5), cars=10**9), "1,000,000,000 slots .* 10,000;"),
    "a reset": (lambda: reset_to(1e14), "1e.14 m .* 100,000 laps"),
    "seconds": (lambda: traffic(seconds=1e12).run(), "1,000,000,000,000 s .* 2,000,000 s .*fewer"),
    "steps": (lambda: traffic(seconds=1e6, step=0.01).run(), "1,000,000 s .* 200,000 s"),
    "traffic's recording": (
        lambda: traffic(grid(), cars=200, seconds=DAY).run(),
        "86,400 s .* 50,000 s for a recording of 200 cars",
    ),
    "long lanes": (lambda: traffic(star(length=9e6)), "km of lanes .* 50,000 km"),
    "an obstacle": (
        lambda: traffic(star(length=3e5)).set_obstacles([tw.Obstacle((0, 0), length=1e6)]),
        "obstacle is near 2,400.* km .* 2,000 km",
    ),
    "paving's length": (lambda: paving(tw.compile_roads(star(length=2e6))), "to pave.* 10,000 km"),
    "paving's width": (
        lambda: paving(tw.compile_roads(star(length=1e5, lane_width=1e3))),
        "2.0 km wide.* 1 km",
    ),
    "blocks": (lambda: generate.city_grid(10**5, 10**5, (80, 80)), "by 100,000 blocks.* 100,000;"),
    "a block's size": (lambda: generate.city_grid(3, 3, (1e9, 80)), "10,000 km"),
    "edges": (
        lambda: generate.roads_from_edges(np.eye(3), [(0, 1)] * 100_001),
        "100,001 edges.* 100,000;",
    ),
    "crossings": (lambda: generate.roads_from_edges(*weave(320)), "cross .* 100,000;"),
    "a far vertex": (lambda: generate.roads_from_edges(np.eye(3) * 1e12, [(0, 1)]), "10,000 km"),
}


@pytest.mark.parametrize(("work", "words"), REFUSED.values(), ids=REFUSED)
def test_too_much_is_refused_with_the_value_and_the_limit(work, words):
    with pytest.raises(TrackwrightError, match=words):
        work()


@pytest.mark.parametrize("line", ["race --laps 1000000000", "traffic --seconds 1e12"])
def test_the_commands_refuse_too(tmp_path, capsys, line):
    tw.save(tw.Level((ring(),), star()), tmp_path / "level.json")
    assert main([*line.split(), str(tmp_path / "level.json")]) == 1
    assert "past the limit" in capsys.readouterr().err


def test_a_day_of_racing_and_of_traffic_is_within_the_limits():
    laps = math.ceil(DAY / tw.speed_profile(tw.compile_track(ring())).lap_time)
    for simulation in (
        race(cars=20, laps=laps),
        race(cars=62, laps=laps, record=False),
        traffic(grid(10), cars=2000, seconds=DAY, step=0.01, record=False),
        traffic(grid(10), cars=2000, seconds=3600.0),
    ):
        simulation.check_limits()
        simulation.step()
        assert 0.0 <= simulation.fraction < 1e-3


@pytest.mark.parametrize("record", [False, True])
def test_a_game_may_step_an_open_ended_simulation(record):
    for simulation in (race(laps=10**9, record=record), traffic(seconds=1e12, record=record)):
        for _ in range(20):
            simulation.step()
        assert simulation.time == pytest.approx(20 * simulation.step_seconds)
        assert not simulation.done
        if record:
            assert len(simulation.recording().times) == 21
        else:
            with pytest.raises(TrackwrightError, match="keeps no recording"):
                simulation.recording()


def test_a_race_is_the_same_without_a_recording():
    kept, unkept = race(laps=1), race(laps=1, record=False)
    events = [(kept.step(), unkept.step()) for _ in range(600)]
    assert any(first for first, _ in events)
    assert all(first == second for first, second in events)
    assert kept.run() == unkept.run()


def test_a_recording_that_outgrows_its_limit_is_let_go_and_the_game_plays_on(monkeypatch):
    monkeypatch.setattr(race_module, "RACE_POSES", PoseLimits(10**6, 20))
    monkeypatch.setattr(traffic_module, "TRAFFIC_POSES", PoseLimits(10**6, 20))
    for simulation in (race(), traffic(seconds=math.inf)):
        for _ in range(10):
            simulation.step()
        assert len(simulation.recording().times) == 11
        simulation.step()
        with pytest.raises(TrackwrightError, match="22 poses is past the limit of 20"):
            simulation.recording()
        simulation.step()
        assert simulation.time == pytest.approx(12 * simulation.step_seconds)


def test_a_race_that_is_slower_than_foreseen_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(race_module, "RACE_POSES", PoseLimits(2500, 2500))
    sluggish = race(cars=1, laps=6, competence=(0.0, 0.0))
    sluggish.check_limits()
    with pytest.raises(TrackwrightError, match=r"not over after 150 s .* 125 s for 1 car"):
        sluggish.run()


def test_no_more_cars_fit_than_the_limit(monkeypatch):
    monkeypatch.setattr(spawning, "MOST_TOWN_CARS", 10)
    assert tw.cars_that_fit(star()) == 10
    with pytest.raises(TrackwrightError, match="11 cars is past the limit of 10"):
        traffic(cars=11)


@pytest.mark.parametrize("control", ["none", "light"])
def test_an_overfull_junction_is_one_error_and_gets_no_turns(control):
    network = tw.compile_roads(junction(50, control=control))
    (found,) = network.diagnostics
    assert (found.code, found.nodes) == ("too_many_roads", (1,))
    assert "50 roads, past the limit of 24" in found.message
    assert {turn.kind for turn in network.turns} == {"u_turn"}
    assert (len(network.lanes), network.stop_lines, network.light_groups) == (100, (), ())
    assert len(paving(network).faces) > len(network.surfaces) > 50
    with pytest.raises(TrackwrightError, match="50 roads"):
        traffic(network.roads)


def test_large_real_junctions_are_sound():
    assert tw.compile_roads(junction(24)).diagnostics == ()
    report = traffic(junction(8, lanes=3), cars=60, seconds=60.0).run()
    assert report.junctions[0].passed > 0


def test_the_checks_list_only_so_many_crossings(monkeypatch):
    monkeypatch.setattr(road_checks, "MOST_MEETINGS", 7)
    vertices, edges = weave(5)
    roads = town(vertices.tolist(), [(a + 1, b + 1) for a, b in edges])
    codes = [each.code for each in tw.compile_roads(roads).diagnostics]
    assert codes.count("crossing_without_junction") == 7


def test_a_grid_ends_for_any_count_and_any_car():
    geometry = tw.compile_track(ring())
    assert tw.grid_slots(geometry, 10**9) == tw.grid_slots(geometry, 100)
    speck = tw.compile_track(replace(ring(), vehicle=tw.Vehicle(length=1e-5)))
    assert 0 < len(tw.grid_slots(speck, 12)) < 12


def test_a_log_with_a_gap_of_ages_is_scored_and_learned():
    geometry = tw.compile_track(ring())
    points = np.array([tw.pose_at(geometry, 5.0 * row).position for row in range(130)])
    run = tw.Run(np.arange(130.0) + 1e13 * (np.arange(130) > 60), points)
    assert tw.score(geometry, run).lap_times == pytest.approx([1e13])
    assert len(tw.learn_line(ring(), [run]).laps) == 1
