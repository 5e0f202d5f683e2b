"""The paths in level JSON, read as a game would: whatever a car chooses, it can drive them."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely

from support.drawings import drawing, scribble
from support.gameplay import gameplay_level
from support.paths import exported, game_file, steps, tangle
from support.pit_lanes import with_pit_lane
from support.sample import sample_level
from support.shared import circuit_path, slow_except
from support.sketches import sketch
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import Level, Marker, Node, TrackwrightError, compile_track, load, save
from trackwright.formats import level_json
from trackwright.formats.axes import AXES
from trackwright.race.ways import Roadmap

STRAIGHT = sprint([(x, 0) for x in range(0, 1001, 100)])
OVAL = with_pit_lane("straight")


def diamonds():
    """Each branch begins where the last one ends, and the second is slow."""
    track = STRAIGHT
    for fork, side in ((4, 25), (5, -25), (6, 25)):
        track = with_branch(track, fork, [(100 * fork - 50, side)], fork + 1)
    return with_node(track, 13, speed_limit=8.0)


def jump():
    points = [(0, 0, 0), (185, 0, 0), (200, 0, 1.5), (224, 0, 1.5), (254, 0, 0), (520, 0, 0)]
    return with_node(sprint(points), 3, span="jump")


TRACKS = {
    "sample": lambda: sample_level().track(),
    "surfaces": lambda: gameplay_level().track(),
    "pit lane round the start": lambda: with_node(OVAL, 11, speed_limit=15.0),
    "fork on the start line": lambda: with_branch(ring(12), 1, [(130, 75)], 3),
    "fork just after the start": lambda: with_branch(ring(36), 2, [(125, 70)], 7),
    "fork and finish of a sprint": lambda: with_branch(STRAIGHT, 1, [(200, 50), (800, 50)], 11),
    "failure path": lambda: with_branch(STRAIGHT, 6, [(560, 60), (340, 60)], 5),
    "diamonds": diamonds,
    "jump": jump,
    "Monza": lambda: load(circuit_path("Monza")).track(),
}
TRACKS |= {
    f"tangle {seed}": lambda seed=seed: tangle(
        seed, ("touring", "kart", "model")[seed // 3 % 3], hills=seed % 4 / 4, banks=seed % 7 * 2
    )
    for seed in range(12)
}
TRACKS |= {
    f"{kind} {preset}": lambda kind=kind, preset=preset: sketch(1, kind, preset, hills=0.6)
    for kind, preset in (("sparse", "touring"), ("shaky", "kart"), ("cornered", "model"))
}
TRACKS |= {f"scribble {seed}": lambda seed=seed: scribble(seed) for seed in (2, 5, 13, 18, 23, 42)}
QUICK = ("sample", "pit lane round the start", "diamonds", "tangle 8")
every_track = pytest.mark.parametrize("name", slow_except(TRACKS, *QUICK))


@cache
def derived_of(name):
    return exported(TRACKS[name]())


def braking(derived, driver):
    """For every step: the m/s² that it asks for, and its length and rise."""
    table, here, there, _ = steps(derived)
    moves = table["points"][there] - table["points"][here]
    runs = np.hypot(*moves[:, :2].T)
    return (table[driver][here] ** 2 - table[driver][there] ** 2) / (2 * runs), runs, moves[:, 2]


@every_track
def test_every_step_is_one_spacing_long_and_turns_as_its_curvature_says(name):
    table, here, there, spacings = steps(derived := derived_of(name))
    moves = (table["points"][there] - table["points"][here])[:, :2]
    assert np.hypot(*moves.T) == pytest.approx(spacings, rel=0.05)
    assert spacings == pytest.approx(0.3 * derived["vehicle"]["length"], rel=0.1)
    first, second = np.nonzero(there[:, None] == here)
    turns = np.angle((moves[second] @ (1, 1j)) / (moves[first] @ (1, 1j)))
    expected = table["curvature"][there[first]] * spacings[first]
    assert np.degrees(np.abs(turns - expected)).max() < 3


@every_track
@pytest.mark.parametrize("driver", ["novice", "expert"])
def test_no_choice_asks_for_more_than_the_brakes_and_the_road_give(name, driver):
    table, here, there, _ = steps(derived := derived_of(name))
    (asked, runs, rises), vehicle = braking(derived, driver), derived["vehicle"]
    sectors = [derived["sectors"][each] for each in table["sectors"]]
    grips = vehicle["grip"] * np.array([each["grip_share"] for each in sectors])
    brakes = np.minimum(vehicle["braking"], np.maximum(grips[here], grips[there]))
    assert (asked <= brakes + 9.81 * rises / np.hypot(runs, rises)).all()
    assert (table[driver] - 1e-4 <= [each["speed_limit"] or math.inf for each in sectors]).all()
    if not any(gate["bank"] for gate in derived["gates"]):
        assert (table[driver] ** 2 * np.abs(table["curvature"]) <= grips).all()


@every_track
def test_each_fork_is_decided_once_before_it_and_the_car_goes_where_it_chose(name):
    """Every state is visited: a point, the sector there, and the choices that are still ahead."""
    derived = derived_of(name)
    paths, sectors, forks = derived["paths"], derived["sectors"], derived["forks"]
    leaving = {(x["from"], x["to"]): row for row, x in enumerate(sectors)}
    onward = {x["from"]: x["to"] for x in reversed(sectors)}
    fork_at, start = {x["node"]: i for i, x in enumerate(forks)}, derived["routes"][0][0]

    def catch_up(sector, under, choices):
        while sector != under:
            gate = start if sector is None else sectors[sector]["to"]
            following = onward[gate]
            if gate in fork_at:
                (fork, taken), *choices = choices
                assert fork == fork_at[gate]
                following = forks[fork]["branch" if taken else "next"]
            sector = leaving[gate, following]
            passed.append(sector)
            assert len(passed) < 20
        return sector, tuple(choices)

    early = [
        x for x in paths[0]["turnoffs"] if x["at"] > x["until"] or fork_at.get(start) == x["fork"]
    ]
    choices = tuple((x["fork"], False) for x in early if derived["closed"])
    waiting, seen, visited = [(0, 0, None, choices)], set(), set()
    while waiting:
        if (state := waiting.pop()) in seen:
            continue
        seen.add(state)
        on, point, sector, choices = state
        path, passed = paths[on], []
        for each in (x for x in path["turnoffs"] if x["at"] == point):
            assert paths[each["route"]]["points"][each["onto"]] == path["points"][point]
            waiting.append((each["route"], each["onto"], sector, (*choices, (each["fork"], True))))
            choices += ((each["fork"], False),)
        under = path["sectors"][point]
        if point:  # The first lies on the start line, or is one that the car has come to already.
            sector, choices = catch_up(sector, under, choices)
        visited.add((on, point))
        if point + 1 < len(path["points"]):
            waiting.append((on, point + 1, sector, choices))
        elif path["then"]:
            waiting.append((path["then"]["route"], path["then"]["onto"], sector, choices))
        else:
            assert (derived["closed"], path["expert"][-1]) == (False, 0)
            assert choices in ((), ((fork_at.get(derived["routes"][0][-1]), False),))
    assert len(visited) == sum(len(each["points"]) for each in paths)


@every_track
def test_rooms_and_sectors_agree_with_shapely(name):
    derived = derived_of(name)
    corners = np.array([each["corners"] for each in derived["sectors"]])
    quads = shapely.polygons(corners[..., :2])
    edges = {"left": corners[:, [0, 3], :2], "right": corners[:, [1, 2], :2]}
    creases = [each.get("crease", [each["corners"]]) for each in derived["sectors"]]
    tops = np.array([np.max(each, axis=0)[:, 2] for each in creases])
    floors = np.array([np.min(each, axis=0)[:, 2] for each in creases])
    slack = derived["vehicle"]["length"] / 1000
    for path in derived["paths"]:
        under, points = np.array(path["sectors"]), shapely.points(np.array(path["points"])[:, :2])
        outside = shapely.distance(points, quads[under])
        driven = under[np.append(True, np.diff(under) != 0)]
        # The ends of a path do not show which road comes next, and a run-out has no road.
        rows = np.flatnonzero(np.cumsum(np.append(True, np.diff(under) != 0)) < len(driven))
        rooms = np.array([path["left"], path["right"]])
        assert ((outside > slack) <= (rooms.min(axis=0) < 0))[rows].all()
        assert ((rooms.min(axis=0) < -slack) <= (outside > 0))[rows].all()
        for side, room in zip(edges, np.abs(rooms), strict=True):
            lines = shapely.linestrings(edges[side])
            to_own = shapely.distance(points, lines[under])
            to_any = shapely.distance(points, shapely.multilinestrings(lines))
            assert (to_any - slack <= room)[rows].all()
            assert (room <= to_own + slack)[rows].all()
            if len(derived["routes"]) == 1 and not name.startswith("scribble"):
                assert room[rows] == pytest.approx(to_any[rows], abs=slack)
        heights = np.array(path["points"])[:, 2]
        assert (heights >= floors[under].min(axis=1) - slack).all()
        assert (heights <= tops[under].max(axis=1) + slack).all()


@every_track
def test_a_car_in_any_sector_or_on_the_grid_finds_its_path(name):
    derived = derived_of(name)
    for row, (sector, point) in enumerate(
        zip(derived["sectors"], derived["sector_points"], strict=True)
    ):
        path = derived["paths"][sector["route"]]
        gate = shapely.LineString(np.array(sector["corners"])[:2, :2])
        gap = gate.distance(shapely.Point(path["points"][point][:2]))
        astray = max(-path["left"][point], -path["right"][point], 0)
        assert gap <= derived["vehicle"]["length"] + astray
        assert path["route"] == sector["route"]
        assert row in path["sectors"] or sector["length"] < derived["vehicle"]["length"]
    assert {derived["sectors"][slot["sector"]]["route"] for slot in derived["grid"]} == {0}


def test_the_sample_needs_no_more_braking_than_its_car_has():
    derived = derived_of("sample")
    speeds = dict(zip((x["node"] for x in derived["gates"]), derived["speeds"], strict=True))
    by_gates = max(
        (speeds[x["from"]] ** 2 - speeds[x["to"]] ** 2) / (2 * x["length"])
        for x in derived["sectors"]
    )
    assert 9 < braking(derived, "expert")[0].max() < 10 < derived["vehicle"]["braking"] < by_gates
    assert [fork["mode"] for fork in derived["forks"]] == ["lead", "chance"]


@pytest.mark.parametrize("name", slow_except(["sample", "sparse touring", "tangle 1"], "sample"))
def test_a_path_is_the_way_that_our_drivers_take(name):
    derived, geometry = derived_of(name), compile_track(TRACKS[name]())
    roadmap = Roadmap(geometry, 1)
    for path in derived["paths"][: len(derived["routes"])]:
        own = np.flatnonzero(geometry.sectors.routes[path["sectors"]] == path["route"])
        ratios = []
        for point in own[::10]:
            way, row = roadmap.way_through(*roadmap.links[path["sectors"][point]])
            x, y, _ = path["points"][point]
            distance, offset, *_ = way.project(x, y, way.find(x, y, row))
            assert abs(offset) < 0.25
            ratios.append(path["expert"][point] / math.sqrt(way.point_at(distance).expert))
        assert 0.98 < np.mean(ratios) < 1.01


def test_a_slow_branch_is_decided_early_and_does_not_slow_the_main_road():
    road = replace(STRAIGHT, shape="smooth")
    plain = with_branch(road, 7, [(700, 20), (800, 20)], 10)
    quick, slow = exported(plain), exported(with_node(plain, 12, speed_limit=10.0))
    stopping = (56**2 - 10**2) / (2 * 0.45 * 11)
    assert slow["forks"][0]["decide"] < 600 - stopping < quick["forks"][0]["decide"] < 500
    assert slow["paths"][0]["expert"] == exported(road)["paths"][0]["expert"]
    (turnoff,) = slow["paths"][0]["turnoffs"]
    xs = [x for x, _, _ in slow["paths"][0]["points"]]
    assert xs[turnoff["at"]] == pytest.approx(slow["forks"][0]["decide"], abs=1e-3)
    assert xs[turnoff["until"]] < 600 <= xs[turnoff["until"] + 1]


def test_a_path_leads_over_a_boost_beside_the_line_and_back():
    boost = Marker(1, "boost", (500.0, 3.5, 0.0), size=2.0)
    (path,) = exported(replace(STRAIGHT, markers=(boost,)))["paths"]
    points = np.array(path["points"])
    assert np.linalg.norm(points - boost.position, axis=1).min() < 1.1
    assert points[[100, 700], 1].tolist() == [0, 0]
    assert min(path["left"]) == pytest.approx(5 - points[:, 1].max(), abs=0.01)
    bends = np.diff(points[::10, 1], 2) / (10 * path["spacing"]) ** 2
    assert bends == pytest.approx(path["curvature"][10::10][: len(bends)], abs=1e-4)


def test_a_jump_has_a_run_up_whose_speed_clears_it():
    (path,) = exported(jump())["paths"]
    xs, least = np.array(path["points"])[:, 0], np.array(path["least"])
    assert not least[xs > 226].any()
    assert least[(xs > 150) & (xs < 222)].all()
    assert (least <= path["novice"]).all()
    speed = least[xs < 200][-1]
    assert 2 * 0.1 * speed**2 / 9.81 > 24  # The range from a slope of 1 in 10.


@pytest.mark.parametrize("axes", slow_except(AXES, "unreal"))
def test_all_follows_an_engines_axes_and_units(axes):
    track = with_branch(replace(ring(8, 40.0), cut_tolerance=4.0), 2, [(0, 70, 2)], 4, lead=30.0)
    plain, turned = exported(track), exported(track, axes)
    unit = AXES[axes].units_per_metre
    for ours, theirs in zip(plain["paths"], turned["paths"], strict=True):
        back = [AXES[axes].position(each) for each in theirs["points"]]
        assert np.array(back) == pytest.approx(np.array(ours["points"]), abs=2e-3)
        assert np.multiply(theirs["curvature"], unit) == pytest.approx(ours["curvature"], abs=2e-5)
        for key in ("left", "right", "novice", "expert", "spacing"):
            assert np.divide(theirs[key], unit) == pytest.approx(ours[key], abs=2e-3)
        assert [theirs[key] == ours[key] for key in ("turnoffs", "then", "sectors")] == [True] * 3
    total = sum(turned["paths"][0]["curvature"]) * turned["paths"][0]["spacing"]
    assert total == pytest.approx(math.tau, rel=0.02)
    expected = {"tolerance": 4, "width": 10, "refill": plain["length"], "wrong_way": 9, "deck": 2}
    assert turned["tracking"] == pytest.approx({k: unit * v for k, v in expected.items()}, rel=0.1)
    fork = turned["forks"][0]
    assert (fork["lead"], fork["probability"]) == (30 * unit, 0.5)
    assert fork["decide"] == pytest.approx(plain["forks"][0]["decide"] * unit)


def test_a_model_keeps_as_many_digits_as_a_full_size_car():
    (path,) = exported(drawing(1, "model"))["paths"]
    assert {len(repr(x).partition(".")[2]) for x, _, _ in path["points"]} >= {4}
    assert max(len(repr(x).partition(".")[2]) for x in path["expert"]) == 4


def test_the_keys_for_tracking():
    track = with_branch(sprint([(0, 0), (50, 0), (100, 0), (150, 0), (200, 0)]), 2, [(100, 20)], 4)
    loose = (Node(8, (0.0, 90.0, 0.0), next=9), Node(9, (50.0, 90.0, 0.0)))
    derived = exported(with_node(replace(track, nodes=track.nodes + loose), 5, width=14.0))
    assert derived["sector_neighbours"] == [
        [[1, 4], [], [], []],
        [[2], [0], [4], [4]],
        [[3], [1], [5], [5]],
        [[], [2, 5], [], []],
        [[5], [0], [1], [1]],
        [[3], [4], [2], [2]],
        [[], [], [], []],
    ]
    assert derived["sector_widths"][3] == [10, 14]
    assert derived["sector_reaches"][2] == [[[100, 8, 0], [100, -8, 0]]]
    assert [len(each) for each in derived["sector_reaches"][:-1]] == [0, 1, 1, 2, 1, 1]
    assert (derived["sector_reaches"][-1], derived["sector_points"][-1]) == (None, None)


def test_version_1_gets_all_keys_only_when_asked_and_stays_version_1(tmp_path):
    level, path = Level((with_branch(ring(12), 2, [(100, 120)], 5),)), tmp_path / "level.json"
    save(level, path)
    plain = json.loads(path.read_bytes())["tracks"][0]["derived"]
    save(level, path, all_keys=True)
    assert path.read_bytes() == game_file(level, "blender")
    document = json.loads(path.read_bytes())
    full = document["tracks"][0]["derived"]
    assert (document["version"], load(path)) == (1, level)
    assert full.keys() - plain.keys() >= {"paths", "tracking", "checkpoints", "sector_neighbours"}
    assert (full["speeds"], full["sector_stations"]) == (plain["speeds"], plain["sector_stations"])


def test_a_level_near_the_limit_on_bytes_is_still_saved_without_its_paths(tmp_path, monkeypatch):
    level, path = Level((circuit([(0, 0), (90, 0), (0, 90)], bank=5.0),)), tmp_path / "level.json"
    assert save(level, path) == ()
    monkeypatch.setattr(level_json, "MOST_BYTES", path.stat().st_size - 1)
    (warning,) = save(level, path)
    assert "no paths" in warning
    derived = json.loads(path.read_bytes())["tracks"][0]["derived"]
    assert ("paths" in derived, "walls" in derived) == (False, True)
    with pytest.raises(TrackwrightError, match="past the limit"):
        save(level, path, all_keys=True)


@pytest.mark.parametrize("setting", ["metric", "cut_rule"])
def test_a_game_is_refused_the_classic_rules_but_plain_json_is_not(tmp_path, setting):
    level = Level((replace(ring(6, 30.0), **{setting: "classic"}),))
    with pytest.raises(TrackwrightError, match=rf"{setting}\) of Circuit is Classic.*set it to"):
        game_file(level, "godot")
    assert save(level, tmp_path / "level.json", all_keys=True) == ()


def test_a_failure_path_may_lead_back_to_a_sprints_start_where_another_branch_leaves():
    track = with_branch(sprint([(0, 0), (60, 0), (120, 0), (180, 0)]), 1, [(60, -30)], 3)
    derived = exported(with_branch(track, 2, [(70, 40), (-40, 40), (-40, 0)], 1))
    befores = [len(before) for _, before, *_ in derived["sector_neighbours"]]
    assert befores == [len(each) for each in derived["sector_reaches"]]
    assert 0 not in befores
