"""A playtest finds each planted fault at its place, and none on a sound track."""

import math
import sys
from dataclasses import replace

import pytest

from support.faulty_tracks import (
    STYLES,
    narrowed,
    sound,
    with_jump,
    with_needle,
    with_shortcut,
)
from support.shared import CIRCUITS, circuit_path
from support.tracks import with_node
from trackwright import PlaytestSettings, Race, load, optimise_line, playtest
from trackwright.cheats.found import Cheats

EVERY_STYLE = [
    pytest.param(each, marks=() if each == "smooth" else pytest.mark.exhaustive) for each in STYLES
]


def no_cheats(track):
    yield 0.0
    return Cheats(road_lap=1.0, exploit=None, tempting=())


def played(track, races=3, cars=4, laps=1, *, search=False):
    """The search for cheats takes longer than these few races, so most tests leave it out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "frozen", True, raising=False)  # So that it all runs in this process.
        if not search:
            patch.setattr("trackwright.playtesting.jobs.search", no_cheats)
        return playtest(track, PlaytestSettings(races=races, cars=cars, laps=laps), workers=1)


def problems(result):
    return [each for each in result.findings if each.severity == "problem"]


def watched(track, result, finding):
    """Where the car is at the finding's moment."""
    race = Race(track, result.race(finding.moment.race))
    while race.time < finding.moment.time - 1e-6:
        race.step()
    return race.state(finding.moment.car).position


def widths_from(finding, track, node):
    return math.dist(finding.position, track.nodes[node - 1].position) / track.nodes[0].width


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_the_track_without_a_fault_has_no_problem(style):
    result = played(sound(style), races=6, cars=6, laps=2, search=style == "smooth")
    assert problems(result) == []
    assert result.skill.low > result.grid.value
    assert result.drivers[0].median_lap > result.drivers[-1].median_lap


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_a_track_one_car_wide_is_told_once(style):
    result = played(narrowed(sound(style)), cars=6)
    (found,) = problems(result)
    assert found.code == "narrow"
    assert found.message.startswith("Nobody passed anywhere in 3 races: the road is too narrow")
    assert result.wins_by_slot == (3, 0, 0, 0, 0, 0)


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_a_stretch_one_car_wide_is_found_between_its_names(style):
    track = with_node(with_node(sound(style), 6, name="Harbour"), 8, name="Tunnel")
    result = played(narrowed(track, (6, 7, 8)), races=4, cars=6, laps=2)
    (found,) = problems(result)
    assert found.code == "narrow"
    assert found.message.startswith("Nobody passed between Harbour and Tunnel in 4 races")
    assert widths_from(found, track, 7) < 1.0
    assert all(math.dist(found.position, x.position) < found.radius for x in track.nodes[5:8])
    assert "contact" not in [each.code for each in result.findings]


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_an_overpowered_shortcut_is_found_with_its_gain(style):
    track = with_shortcut(sound(style))
    result = played(track)
    (found,), (use,) = problems(result), result.branches
    assert found.code == "strong_branch"
    assert found.message.startswith(f"Alley gains {use.gain:.1f} s, or {use.share:.0%} of the lap")
    assert min(widths_from(found, track, node) for node in (12, 13)) < 2.0
    assert math.dist(watched(track, result, found), track.nodes[1].position) < track.nodes[1].width
    assert 0 < use.taken < use.visits == 12
    assert use.gain / 2.0 < use.raced_gain < 2.0 * use.gain


@pytest.mark.exhaustive
def test_a_shortcut_is_mended_by_slowing_it():
    track = with_shortcut(sound())
    result = played(with_node(track, 12, speed_limit=11.0))
    assert problems(result) == []
    assert abs(result.branches[0].share) < 0.08


@pytest.mark.parametrize("mode", ["lever", "lead"])
def test_a_shortcut_that_no_car_takes_is_found_too(mode):
    result = played(with_shortcut(sound(), mode=mode, lead=1e4), races=1, cars=2)
    (found,), (use,) = problems(result), result.branches
    assert (found.code, use.taken, use.raced_gain, found.moment) == ("strong_branch", 0, None, None)
    assert use.share > 0.16


@pytest.mark.parametrize("style", EVERY_STYLE)
@pytest.mark.parametrize(
    ("plant", "node", "words"), [(with_needle, 3, "in the hairpin"), (with_jump, 5, "the jump")]
)
def test_a_corner_that_throws_cars_off_is_found(style, plant, node, words):
    track = plant(sound(style))
    (found,) = problems(played(track))
    assert found.code == "off_road"
    assert words in found.message
    assert "in all 3 races" in found.message
    assert widths_from(found, track, node) < 4.0


@pytest.mark.exhaustive
@pytest.mark.parametrize("style", STYLES)
def test_such_corners_are_mended(style):
    rounded = replace(with_needle(sound(style)), shape="smooth")
    filled = with_node(with_jump(sound(style)), 3, span="ground")
    assert problems(played(rounded)) == problems(played(filled)) == []


@pytest.mark.exhaustive
def test_a_finding_s_moment_shows_it():
    track = with_needle(sound())
    result = played(track)
    (found,) = problems(result)
    assert watched(track, result, found) == pytest.approx(found.position, abs=1e-3)


@pytest.mark.exhaustive
def test_cars_that_are_trapped_are_one_finding():
    track = with_needle(sound())
    track = with_node(with_node(track, 2, barrier="both"), 3, barrier="both")
    (found,) = problems(played(track, races=2, cars=2))
    assert found.message == "4 cars did not finish, in both races. The trouble is in the hairpin."
    assert widths_from(found, track, 3) < 4.0


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", CIRCUITS)
@pytest.mark.parametrize("line", ["centre", "optimised"])
def test_a_real_circuit_raises_no_alarm(name, line):
    track = load(circuit_path(name)).track()
    track = track if line == "centre" else optimise_line(track).track
    # Seven races are the fewest that can blame the grid.
    result = played(track, races=7, cars=5, search=line == "optimised")
    assert problems(result) == []
    assert sum(each.counts["pass"] for each in result.stretches) > 20
