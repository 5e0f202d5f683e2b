"""SuperTuxKart's own circuits, and the replays of real drives on them."""

import json
from functools import cache

import numpy as np
import pytest

from support.driving import along, path, timed
from support.kart_tracks import game_circuits, game_edges, game_quads, game_replays, game_track
from trackwright import Locator, Race, RaceSettings, check, compile_track, load, score
from trackwright.cli import main
from trackwright.track.checkpoints import checkpoints_of
from trackwright.track.edits import reverse

pytestmark = pytest.mark.exhaustive

CIRCUITS = game_circuits()


@cache
def geometry_of(name):
    return compile_track(load(game_track(name)).track())


def test_the_game_has_21_circuits():
    assert len(CIRCUITS) == 21


@pytest.mark.parametrize("name", [*CIRCUITS, "overworld", "tutorial"])
def test_each_loads_with_its_forks_at_its_length(name):
    assert [x for x in check(load(game_track(name))) if x.severity == "error"] == []
    geometry, quads, (pairs, last) = geometry_of(name), game_quads(name), game_edges(name)
    assert len(geometry.topology.branches) == len(pairs) - len({a for a, _ in pairs})
    lengths = np.linalg.norm((quads[:, 2:].mean(1) - quads[:, :2].mean(1))[:, :2], axis=1)
    assert geometry.closed
    assert geometry.length == pytest.approx(lengths[: last + 1].sum(), rel=0.001)
    on_road = Locator(geometry).locate_many(quads.mean(axis=1)).sector >= 0
    assert on_road[: last + 1].all()
    assert on_road.mean() > 0.95  # A junction is rounded.


@pytest.mark.parametrize("name", CIRCUITS)
def test_all_cars_finish_the_default_race(name):
    cars = Race(geometry_of(name).track, RaceSettings(record=False)).run().cars
    assert [(car.finished, car.resets) for car in cars] == [(True, 0)] * 8


def test_every_forward_replay_scores_the_games_laps_in_the_games_time(tmp_path, capsys):
    replays = list(game_replays(reverse=False))
    assert len(replays) == 24
    for header, run in replays:
        result = score(geometry_of(header["track"]), run)
        assert result.laps == int(header["laps"]), run.name
        assert sum(result.lap_times) == pytest.approx(float(header["min_time"]), abs=0.5), run.name
        file = tmp_path / "run.csv"
        np.savetxt(file, np.c_[run.times, run.points], "%f", ",", header="t,x,y,z", comments="")
        assert main(["score", str(game_track(header["track"])), str(file), "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["laps"] == result.laps, run.name


def test_reverse_replays_score_but_for_one_that_crosses_a_check_line_far_from_the_road():
    failed = [
        header["track"]
        for header, run in game_replays(reverse=True)
        if score(compile_track(reverse(geometry_of(header["track"]).track)), run).laps
        != int(header["laps"])
    ]
    assert failed == ["olivermath"]


@pytest.mark.parametrize("name", CIRCUITS)
def test_a_lap_that_cuts_across_the_infield_does_not_count(name):
    geometry = geometry_of(name)
    assert not any(each.automatic for each in checkpoints_of(geometry))
    stations = np.arange(-5.0, geometry.length + 10.0, 2.0)
    lap = along(geometry, stations)
    assert score(geometry, timed(lap)).laps == 1
    before, after = lap[stations < 0.15 * geometry.length], lap[stations > 0.85 * geometry.length]
    cut = np.concatenate([before, path(before[-1], after[0]).points, after])
    assert score(geometry, timed(cut)).laps == 0
