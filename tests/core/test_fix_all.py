"""Fix All mends what has a fix, changes little, and leaves the rest as it was."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from support.races import raced
from support.rough_tracks import game_track, hairpins, model_circuit, needles, winding, wreck
from support.shared import circuit_path
from support.towns import grid, town
from support.tracks import chain, ring, sprint, with_node
from trackwright import (
    VEHICLES,
    Level,
    Link,
    Marker,
    Origin,
    check,
    compile_track,
    fix_all,
    load,
    save,
)
from trackwright.mending.whole import fix_track
from trackwright.precision import stored
from trackwright.track.fit_of_car import with_fitting_car
from trackwright.track.fixes import FIXES

FAULTS = run_path(str(Path(__file__).with_name("test_track_geometry.py")))["FAULTS"]
FAULTY = run_path(str(Path(__file__).with_name("test_road_checks.py")))["FAULTY"]
UNFIXED = {"too_few_nodes", "bad_value", "branch_rejoins_earlier", "marker_far_from_road"}
UNFIXED |= {"jump_not_cleared", "sharp_corner"}
CIRCUITS = "Austin", "IMS", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka", "Zandvoort"


def seeds(quick, total):
    rest = (pytest.param(x, marks=pytest.mark.exhaustive) for x in range(quick, total))
    return [*range(quick), *rest]


def errors(diagnostics):
    return {each.code for each in diagnostics if each.severity == "error"}


def settled(level):
    """The result, which a second run leaves alone and which rounding does not change."""
    result = fix_all(level)
    assert result.diagnostics == check(result.level)
    assert errors(check(stored(result.level))) == errors(result.diagnostics)
    again = fix_all(result.level)
    assert again.level is result.level
    assert not again.fixed
    return result


def races_after_one_fix(track):
    result = settled(Level((with_fitting_car(track, 2),)))  # As from a file.
    assert not result.diagnostics
    fixed = result.level.track()
    cars = raced(fixed, cars=3, laps=1, record=False).results().cars
    assert all(each.finished and not each.resets for each in cars)
    assert compile_track(fixed).length == pytest.approx(compile_track(track).length, rel=0.02)


@pytest.mark.parametrize("code", FAULTS)
def test_each_fault_of_a_track_is_mended_or_remains(code):
    result = settled(Level((FAULTS[code],)))
    left = {each.code for each in result.diagnostics}
    if code == "pinched_bend" and left:  # Easing it takes over 2% off so short a road.
        assert (left, result.fixed) == ({code}, ())
    else:
        assert left == {code} & UNFIXED
        assert (code in {each.code for each in result.fixed}) == (code not in UNFIXED)


@pytest.mark.parametrize("code", FAULTY)
def test_each_fault_of_the_roads_is_mended_or_remains(code):
    result = settled(Level(roads=FAULTY[code][0]))
    assert (code in {each.code for each in result.diagnostics}) == (code == "too_many_roads")


def test_a_sound_level_comes_back_as_it_is():
    level = Level((ring(),), grid())
    assert fix_all(level).level is level


def test_a_hairpin_is_one_line_and_the_straights_stay_as_they_were():
    track = hairpins(3)
    result = settled(Level((track,)))
    assert [each.message.startswith("Untangled the bend") for each in result.fixed] == [True] * 3
    assert "narrowed the road from 10 m to" in result.fixed[0].message
    for old, new in zip(track.nodes, result.level.track().nodes, strict=True):
        assert new is old or abs(old.position[0]) > 5.0
        assert new.width > 8.0
    assert fix_all(Level((track,))) == result


def test_many_bends_share_a_line():
    assert len(fix_all(Level((hairpins(20),))).fixed) == 12


def test_one_click_untangles_one_whole_bend():
    track = hairpins(2)
    found = compile_track(track).diagnostics
    mended = FIXES[found[0].code].mend(track, found[0].nodes, count(100))
    assert [x.nodes for x in compile_track(mended).diagnostics] == [
        x.nodes for x in found if x.nodes[0] > 30
    ]


def test_what_the_artist_made_is_kept():
    track = sprint([(0, 0), (40, 0), (40, 0), (80, 0), (79, 0), (120, 0), (160, 0), (160, 0)])
    track = with_node(track, 3, name="Gate", checkpoint=True, properties={"crowd": 3})
    track = with_node(with_node(track, 4, name="Kink"), 5, name="Step")
    track = with_node(with_node(track, 7, name="Line"), 8, name="End")
    track = replace(track, markers=(Marker(1, "item", (20.0, 1.0, 0.0)),))
    result = settled(Level((track,), origin=(origin := Origin((5e5, 4e6, 0.0)))))
    fixed = result.level.track()
    assert (result.diagnostics, result.level.origin, fixed.markers) == ((), origin, track.markers)
    assert [x.name for x in fixed.nodes if x.name] == ["Gate", "Kink", "Step", "Line", "End"]
    assert (fixed.nodes[1].checkpoint, fixed.nodes[1].properties) == (True, {"crowd": 3})


def test_spared_nodes_stay():
    track = sprint([(0, 0), (40, 0), (40, 0), (80, 0)])
    assert [x.id for x in fix_track(track, spared={3})[0].nodes] == [1, 3, 4]
    assert len(fix_track(track, spared={2, 3})[0].nodes) == 4


def test_a_large_loose_part_is_not_deleted():
    track = replace(ring(), nodes=ring().nodes + chain([(5 * i, 0) for i in range(12)], 50))
    result = fix_all(Level((track,)))
    assert (result.fixed, [x.code for x in result.diagnostics]) == ((), ["unreachable_nodes"])


def test_a_model_gets_a_model_car_and_keeps_its_width():
    track = ring(60, 8.0, width=1.0)
    assert "use the model vehicle" in check(Level((track,)))[0].message
    result = settled(Level((track,)))
    assert result.level.track() == replace(track, vehicle=VEHICLES["model"], run_off=0.3)
    assert "Chose the model vehicle" in result.fixed[0].message


def test_a_single_lane_that_the_car_can_follow_is_sound():
    assert check(Level((ring(width=2.5),))) == ()


@pytest.mark.parametrize(("radius", "width"), [(4.5, 10.0), (4.0, 10.0), (5.0, 12.0)])
def test_a_smooth_hairpin_is_opened_and_keeps_its_width(radius, width):
    track = hairpins(2, radius, step=6.0)
    points = [x.position[:2] for i, x in enumerate(track.nodes[:44]) if i % 4 == 0]
    track = replace(sprint(points, width=width), shape="smooth")
    assert {x.code for x in check(Level((track,)))} == {"pinched_bend"}
    result = settled(Level((track,)))
    assert result.diagnostics == ()
    assert compile_track(result.level.track()).widths.min() > 0.99 * width


@pytest.mark.parametrize("seed", seeds(0, 3))
def test_easing_leaves_no_road_narrower_than_its_pinch(seed):
    track = replace(fix_track(game_track(winding(seed), seed))[0], shape="smooth")
    before, after = compile_track(track), compile_track(fix_track(track)[0])
    assert after.pinched.sum() < before.pinched.sum()
    assert after.widths.min() >= before.widths.min() - 1e-3


def test_a_lap_that_mending_makes_much_shorter_is_reported_with_both_lengths():
    track = sprint([(0, 0), (40, 0), (80, 0), (70, 0), (120, 0), (160, 0)])
    (change,) = fix_all(Level((track,))).fixed
    assert change.message.endswith("made the track 11.1% shorter, from 180 m to 160 m.")
    (change,) = fix_all(Level((with_node(track, 4, position=(79.0, 0.0, 0.0)),))).fixed
    assert "shorter" not in change.message


def test_the_level_has_one_verdict_once_it_is_saved(tmp_path):
    save(fix_all(Level((game_track(winding(0), 0),))).level, path := tmp_path / "fixed.json")
    assert check(load(path)) == ()


@pytest.mark.parametrize("seed", seeds(1, 8))
def test_a_rough_circuit_races(seed):
    for track in (
        model_circuit(winding(seed, length=2000.0), seed),
        game_track(winding(seed), seed),
    ):
        races_after_one_fix(track)
    races_after_one_fix(needles(seed))


@pytest.mark.exhaustive
@pytest.mark.parametrize("make", [model_circuit, game_track])
@pytest.mark.parametrize("name", CIRCUITS)
def test_a_real_circuit_races_as_a_model_and_in_a_game(name, make):
    races_after_one_fix(make(np.loadtxt(circuit_path(name), delimiter=","), CIRCUITS.index(name)))


@pytest.mark.parametrize("seed", seeds(3, 60))
def test_a_wreck_loses_its_errors_and_keeps_its_names(seed):
    # Hills and banks in such a tangle only add ledges, which take seconds each.
    track = wreck(seed, flat=True)
    result = settled(Level((track,)))
    fixed = result.level.track()
    assert not errors(result.diagnostics) or compile_track(fixed).length == 0.0
    assert {x.name for x in track.nodes if x.name} == {x.name for x in fixed.nodes if x.name}
    assert len(fixed.markers) == len(track.markers)


@pytest.mark.parametrize("seed", seeds(3, 40))
def test_a_random_town_loses_its_errors(seed):
    dice = np.random.default_rng(seed)
    points = [tuple(x) for x in (dice.integers(0, 30, (14, 2)) * 15.0).tolist()]
    ends = dice.integers(1, 16, (16, 2)).tolist()
    links = [Link(a, b, one_way=bool(dice.uniform() < 0.2)) for a, b in ends]
    result = settled(Level(roads=town(points, links)))
    assert not errors(result.diagnostics)
    assert result.level.roads.links


@pytest.mark.parametrize(("properties", "left"), [({}, []), ({"osm_way": "7"}, ["island"])])
def test_no_road_is_made_up_to_an_island_of_mapped_streets(properties, left):
    points = (0, 0), (100, 0), (200, 0), (0, 80), (100, 80)
    level = Level(roads=town(points, [(1, 2), (2, 3), Link(4, 5, properties=properties)]))
    result = fix_all(level)
    assert [each.code for each in result.diagnostics] == left
    assert (result.level == level) == bool(left)
