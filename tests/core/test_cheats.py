"""The search for cheats: what it finds, what it respects, and that its fixes work."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import shapely

from support.cheats import (
    APEX,
    assert_accepted,
    mended,
    open_thumb,
    searched,
    thumb,
    with_checkpoints,
)
from support.chores import finished
from support.sketches import KINDS, sketch
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import (
    VEHICLES,
    Controls,
    Locator,
    Race,
    RaceSettings,
    Run,
    TrackwrightError,
    compile_track,
    optimise_line,
    score,
    speed_profile,
)
from trackwright.cheats.belts import Belts, paths_of, pieces_of
from trackwright.cheats.found import Remedy
from trackwright.cheats.hunting import Hunt
from trackwright.cheats.lap import road_laps
from trackwright.cheats.remedies import remedy_for
from trackwright.cheats.search import search
from trackwright.cheats.trials import Field
from trackwright.motion.rules import SURFACES
from trackwright.roadside.walls import wall_lines

OPEN = open_thumb()


@cache
def open_cheats():
    return searched(OPEN)


def walled(track, *but):
    nodes = (x if x.id in but else replace(x, barrier="both") for x in track.nodes)
    return replace(track, nodes=tuple(nodes))


def assert_misses_walls(track, path):
    line = shapely.LineString(np.array(path)[:, :2])
    walls = shapely.MultiLineString([x.points[:, :2] for x in wall_lines(compile_track(track))])
    assert line.distance(walls) > 0.4 * track.vehicle.width


def assert_cuts_the_hairpin(track, cut):
    geometry, apex = compile_track(track), track.nodes[APEX - 1].position
    skipped = geometry.sectors.corners[cut.skips].mean(axis=0)
    assert math.dist(skipped[:2], apex[:2]) < 4.0 * track.nodes[0].width
    assert Locator(geometry).locate(*cut.position) is None
    assert 0.4 * apex[0] < cut.position[0] < 1.6 * apex[0]


def test_too_few_checkpoints_let_the_hairpin_be_cut():
    found = open_cheats()
    (cut,) = found.exploit.cuts
    assert_cuts_the_hairpin(OPEN, cut)
    assert_accepted(OPEN, found.exploit)
    assert found.exploit.gain == pytest.approx(found.road_lap - found.exploit.lap_time)
    assert cut.gain + sum(x.gain for x in found.minor) == pytest.approx(found.exploit.gain)
    assert math.dist(found.exploit.path[0], OPEN.nodes[0].position) < 6.0
    assert APEX in cut.fix.checkpoints


def test_the_cheat_is_as_good_as_the_obvious_one():
    """That drives straight on, at the speed that grass allows. A road with that limit times it."""
    nodes = [replace(x, next=8, speed_limit=35.0) if x.id == 2 else x for x in OPEN.nodes]
    straight = replace(OPEN, nodes=tuple(x for x in nodes if not 2 < x.id < 8))
    lap = speed_profile(compile_track(optimise_line(straight, objective="time").track)).lap_time
    assert 0.9 * lap < open_cheats().exploit.lap_time < lap


def test_the_lap_on_the_road_is_the_fastest_whatever_the_line():
    fastest = optimise_line(OPEN, objective="time").track
    promised = speed_profile(compile_track(fastest)).lap_time
    assert 0.95 * promised < open_cheats().road_lap < promised


def test_the_cheat_asks_no_more_than_the_ground_gives():
    exploit, vehicle = open_cheats().exploit, OPEN.vehicle
    places, times = np.array(exploit.path)[:, :2] @ (1, 1j), np.array(exploit.times)
    velocities = np.diff(places) / np.diff(times)
    pushes = np.abs(np.diff(velocities)) / ((times[2:] - times[:-2]) / 2)
    off = Locator(compile_track(OPEN)).locate_many(exploit.path).sector < 0
    grass = off[1:-1] & off[:-2] & off[2:]
    assert grass.sum() > 50
    assert (
        np.abs(velocities[1:])[grass].max() <= 1.001 * SURFACES["grass"].speed * vehicle.top_speed
    )
    assert pushes[grass].max() <= 1.1 * SURFACES["grass"].grip * vehicle.grip
    assert np.percentile(pushes, 99) <= 1.1 * vehicle.grip


def driven(track, exploit, pace):
    """The race of a car that is steered along the path at a share of its speeds."""
    race = Race(track, RaceSettings(cars=1, laps=2, human=True))
    places = np.array(exploit.path)[:-1, :2] @ (1, 1j)
    speeds = pace * np.abs(np.diff(places)) / np.diff(exploit.times[:-1])
    vehicle, lock = track.vehicle, math.tan(math.radians(track.vehicle.steering))
    while not race.done and race.time < 4.0 * exploit.lap_time:
        car = race.state(0)
        here = complex(*car.position[:2])
        row = int(np.abs(places[:-1] - here).argmin())
        ahead = np.roll(places[:-1], -row)
        aim = ahead[np.argmax(np.abs(ahead - here) > vehicle.length + 0.3 * car.speed)] - here
        turn = 2.0 * (aim * np.exp(-1j * math.radians(car.heading))).imag / abs(aim) ** 2
        push = np.roll(speeds, -row)[:5].min() - car.speed
        race.step(Controls(max(push, 0.0), max(-push, 0.0), -turn * vehicle.wheelbase / lock))
    return race


def test_a_car_in_a_race_can_drive_the_cheat_and_beats_every_honest_lap():
    found = open_cheats()
    (car,) = driven(OPEN, found.exploit, 0.85).results().cars
    assert (car.finished, car.resets) == (True, 0)
    assert car.best_lap < found.road_lap


@pytest.mark.parametrize(
    "track",
    [
        pytest.param(OPEN, id="flat"),
        pytest.param(open_thumb("kart", hills=8.0), id="hills", marks=pytest.mark.exhaustive),
        pytest.param(open_thumb("model"), id="slot cars", marks=pytest.mark.slow),
        pytest.param(open_thumb(shape="straight"), id="straight", marks=pytest.mark.exhaustive),
        pytest.param(with_node(OPEN, 15, next=None), id="sprint", marks=pytest.mark.exhaustive),
    ],
)
def test_a_checkpoint_stops_it(track):
    exploit = (open_cheats() if track is OPEN else searched(track)).exploit
    assert_cuts_the_hairpin(track, exploit.cuts[0])
    assert_accepted(track, exploit)
    assert exploit.cuts[0].fix.checkpoints
    assert searched(mended(track, exploit.cuts)).exploit is None


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"cut_tolerance": 400.0}, "Tighten the Tolerance"),
        ({"run_off": 45.0}, "Narrow the Run-off"),
    ],
)
def test_a_loose_rule_is_tightened(settings, fix):
    track = thumb("kart", **settings)
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert exploit.cuts[0].fix.label.startswith(fix)
    assert searched(mended(track, exploit.cuts)).exploit is None


@pytest.mark.exhaustive
def test_the_grass_beside_ice_is_a_cheat_that_only_a_barrier_stops():
    track = replace(ring(12, 80.0), shape="smooth")
    for node in range(2, 10):
        track = with_node(track, node, surface="ice")
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert {each.fix.label for each in exploit.cuts} == {"Add a Barrier"}
    assert searched(mended(track, exploit.cuts)).exploit is None


@pytest.mark.exhaustive
def test_slower_ground_gains_less():
    asphalt, dirt = (searched(open_thumb(off_road=x)).exploit.gain for x in ("asphalt", "dirt"))
    assert asphalt > dirt > open_cheats().exploit.gain


def test_barriers_all_round_leave_nothing():
    found = searched(walled(OPEN))
    assert (found.exploit, found.minor, found.tempting) == (None, (), ())


@pytest.mark.exhaustive
def test_it_finds_the_gaps_in_a_barrier():
    track = walled(OPEN, 3, 6)
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert_misses_walls(track, exploit.path)
    assert 2.0 < exploit.gain < open_cheats().exploit.gain


def switchback(rise):
    """Two legs 30 m apart, the second so much higher. Only its ends are checkpoints."""
    points = [(0, 0, 0), (30, 0, 0), (200, 0, 0), (400, 0, rise / 3), (440, 15, rise / 2)]
    points += [(400, 30, 2 * rise / 3), (200, 30, rise), (-60, 30, rise), (-90, 30, rise)]
    return with_checkpoints(sprint(points), 2, 8)


@pytest.mark.exhaustive
def test_a_car_can_drop_off_a_cliff_but_not_climb_one():
    level, down, up = (searched(switchback(rise)).exploit for rise in (0.0, -36.0, 36.0))
    assert level.gain > up.gain
    points = np.array(up.path)
    steps = np.diff(points, axis=0)
    assert (steps[:, 2] / np.hypot(*steps[:, :2].T)).max() < 0.75
    assert_accepted(switchback(-36.0), down)
    # No car gets down sooner than it would fall.
    times, heights = np.array(down.times), np.array(down.path)[:, 2]
    assert times[heights < -35.0][0] - times[heights > -1.0][-1] > math.sqrt(2 * 34.0 / 9.81)


def flyover(span):
    """A sprint that loops round and under itself, with barriers but on the crossing."""
    points = [(-220, 0, 8), (-120, 0, 8), (-30, 0, 8), (30, 0, 8), (160, 0, 6), (220, 90, 4)]
    points += [(140, 190, 2), (30, 150, 0), (0, 60, 0), (0, -70, 0), (0, -200, 0), (0, -240, 0)]
    track = walled(replace(sprint(points), shape="smooth"), 3, 9)
    return with_checkpoints(with_node(track, 3, span=span), 2, 11)


@pytest.mark.exhaustive
def test_a_car_drops_off_a_crossing_unless_it_has_parapets():
    track = flyover("ground")
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert math.hypot(*exploit.cuts[0].position[:2]) < 60.0
    assert searched(flyover("bridge")).exploit is None


@pytest.mark.exhaustive
def test_a_car_drives_up_a_failure_path():
    """It is asphalt, on which a kart is twice as fast as on the grass."""
    points = [(0, 0), (100, 0), (130, 350), (400, 450), (670, 350), (700, 0), (800, -60)]
    track = circuit([*points, (700, -200), (0, -200), (-90, -100)])
    lane = [(690, -50), (560, -20), (400, 20), (240, -20), (110, -50), (60, -35)]
    track = replace(with_branch(track, 6, lane, 2), shape="smooth", vehicle=VEHICLES["kart"])
    track = with_checkpoints(track, 7, 8, 9, 10)
    exploit, geometry = searched(track).exploit, compile_track(track)
    assert_accepted(track, exploit)
    sectors = Locator(geometry).locate_many(exploit.cuts[0].path).sector
    assert (geometry.sectors.routes[sectors[sectors >= 0]] == 1).sum() > len(sectors) / 3
    assert searched(mended(track, exploit.cuts)).exploit is None


@pytest.mark.exhaustive
def test_a_shortcut_is_no_cheat():
    track = with_branch(thumb(), 2, [(190, 0)], 8, mode="lever")
    found = searched(track)
    assert found.exploit is None
    assert found.road_lap < open_cheats().road_lap - 5.0


def test_a_ring_has_nothing():
    found = searched(ring())
    assert (found.exploit, found.minor, found.tempting) == (None, (), ())


@pytest.mark.exhaustive
def test_a_chicane_is_a_minor_cut():
    points = [(0, 0), (300, 0), (330, 0), (350, 16), (380, 16), (400, 0), (430, 0), (2000, 0)]
    points += [(2150, 200), (2000, 400), (0, 400), (-150, 200)]
    track = replace(circuit(points), shape="smooth")
    found = searched(track)
    assert found.exploit is None
    (cut,) = found.minor
    assert 300.0 < cut.position[0] < 430.0
    assert searched(cut.fix.apply(track)).minor == ()


@pytest.mark.slow
def test_a_tempting_cut_is_one_that_the_rules_punish():
    track = with_node(thumb("kart"), 3, position=(172.0, 60.0, 0.0))
    track = with_node(track, 7, position=(208.0, 60.0, 0.0))
    found = searched(track)
    assert found.exploit is None
    assert_cuts_the_hairpin(track, found.tempting[0])
    for cut in found.tempting:
        run = Run(np.arange(len(cut.path), dtype=float), np.array(cut.path))
        assert "cut" in [each.kind for each in score(compile_track(track), run).events]
    assert searched(mended(track, found.tempting)).tempting == ()


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(6))
def test_drawings_with_one_checkpoint(seed):
    preset = ("touring", "kart", "formula", "model")[seed % 4]
    track = sketch(40 + seed, KINDS[seed], preset, hills=0.8 * (seed % 2), branch=seed == 4)
    track = with_checkpoints(track, track.nodes[len(track.nodes) // 4].id)
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert searched(mended(track, exploit.cuts)).exploit is None


def test_a_belt_is_smooth_and_joins_the_lap():
    (lap,), dice = road_laps(compile_track(ring())), np.random.default_rng(0)
    ends = lap.first + np.sort(dice.integers(0, lap.count, (300, 2)))
    bends = dice.uniform(-100, 100, (300, 2, 2)) @ (1, 1j)
    pieces = pieces_of(Belts(ends, bends, dice.uniform(4.0, 20.0, (300, 4))), lap)
    whole = np.isfinite(pieces.lengths).all(axis=1)
    assert whole.sum() > 150
    paths = paths_of(ends[whole], pieces[whole], 0.5)
    for rows, own in zip((paths.firsts, paths.lasts), ends[whole].T, strict=True):
        assert np.abs(paths.places[rows] - lap.places[own]).max() < 1e-6
    moves, within = np.diff(paths.places), paths.steps[:-1] > 0.0
    assert np.abs(moves)[within] == pytest.approx(paths.steps[:-1][within], rel=1e-3)
    turns = np.abs(np.angle(moves[1:] * moves[:-1].conj()))[within[1:] & within[:-1]]
    assert turns.max() <= 0.5 / 4.0 + 1e-9
    assert (
        np.abs(np.angle(moves[paths.firsts] / np.exp(1j * lap.headings[ends[whole, 0]]))).max()
        < 0.07
    )


def test_remedies_only_add():
    track = with_node(thumb(cut_tolerance=4.0), 3, barrier="left")
    remedy = Remedy(checkpoints=(5,), barriers=((3, "right"), (4, "left")), tolerance=10.0)
    result = remedy.apply(track)
    assert [x.barrier for x in result.nodes[2:5]] == ["both", "left", "none"]
    assert (result.cut_tolerance, result.nodes[4].checkpoint) == (4.0, True)
    assert remedy.apply(result) == result
    assert remedy.label == "Tighten the Tolerance and Add a Checkpoint and a Barrier"
    with pytest.raises(TrackwrightError, match="Circuit has no node 99"):
        Remedy(checkpoints=(99,)).apply(track)


def test_progress_rises_and_errors_are_refused():
    shares = list(search(ring()))
    assert shares == sorted(set(shares))
    assert 0.0 == shares[0] < shares[-1] < 1.0
    with pytest.raises(TrackwrightError, match="Circuit"):
        searched(with_node(ring(), 3, width=-1.0))


def paperclip(*middle):
    """Two straights 60 m apart. `middle` are further points on the first."""
    points = [(0, 0), (110, 0), *middle, (340, 0), (370, 30), (340, 60), (170, 60), (0, 60)]
    return replace(circuit([*points, (-30, 30)]), shape="smooth")


@pytest.mark.exhaustive
def test_a_cheat_may_take_a_jump_more_slowly_than_the_lap_does():
    track = with_node(paperclip((140, 0, 3), (158, 0, 1)), 3, span="jump")
    track = with_checkpoints(track, 4)
    exploit = searched(track).exploit
    assert_accepted(track, exploit)
    assert 158.0 < max(x for x, _, _ in exploit.path) < 300.0
    assert searched(mended(track, exploit.cuts)).exploit is None


@pytest.mark.exhaustive
def test_a_cut_through_a_branchs_mouths_gets_its_barrier_on_the_branch():
    track = with_branch(paperclip((200, 0)), 2, [(160, 30)], 7)
    track = with_node(track, 7, position=(110.0, 60.0, 0.0))
    track = replace(
        track, nodes=tuple(replace(x, barrier="left") if x.id < 10 else x for x in track.nodes)
    )
    tempting = searched(track).tempting
    assert all(each.fix.barriers == ((10, "left"),) for each in tempting)
    assert tempting
    assert searched(mended(track, tempting)).tempting == ()


@pytest.mark.exhaustive
def test_a_gap_tempts_once_and_in_the_direction_that_skips_no_start_line():
    track = paperclip()
    found, stations = searched(track).tempting, compile_track(track).sectors.entry_stations
    assert stations[found[0].leaves] < stations[found[0].rejoins]
    assert all(math.dist(a.position, b.position) > 20.0 for a, b in combinations(found, 2))


@pytest.mark.exhaustive
def test_no_fix_marks_a_checkpoint_again_that_a_cut_passes_on_a_branch():
    points = [(154, 1), (41, 37), (44, 126), (-30, 71), (-65, 42), (-68, -3), (-70, -44)]
    track = replace(circuit([*points, (-51, -155), (36, -116), (127, -105)]), shape="smooth")
    track = with_checkpoints(with_branch(track, 7, [(-15, -72)], 9), 4, 8)
    geometry = compile_track(track)
    field = Field(geometry, road_laps(geometry)[0])
    cuts = finished(Hunt(field).accepted())
    assert any(1 in geometry.sectors.routes[x.going.sectors[~x.going.astray]] for x in cuts)
    assert all(remedy_for(field, each).apply(track) != track for each in cuts)
    assert all(8 not in remedy_for(field, each).checkpoints for each in cuts)
