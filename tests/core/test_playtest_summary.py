"""What `summarise` makes of made-up races, whose truth is known."""

import json
import re
from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import pytest

from support.faulty_tracks import STYLES, as_model, changed, narrowed, sound, with_shortcut
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import PlaytestSettings, compile_track
from trackwright.cheats.found import Cheats, Cut, Exploit, Remedy
from trackwright.playtesting.places import routes_of
from trackwright.playtesting.settings import race_settings
from trackwright.playtesting.summary import summarise
from trackwright.playtesting.text import as_text
from trackwright.race.incidents import Incident, RaceLog
from trackwright.race.logged import logged_race
from trackwright.race.results import CarResult, Results
from trackwright.race.venue import Venue
from trackwright.track.poses import pose_at

HONEST = Cheats(road_lap=30.0, exploit=None, tempting=())
RING = compile_track(ring(24, 200.0))
PAPERCLIP = [(0, 0), (150, 0), (300, 0), (315, 15), (300, 30), (150, 30), (100, 130), (-60, 110)]


def by_skill(competences):
    return np.argsort(competences)[::-1].tolist()


def incident(geometry, kind, station, car=0, time=5.0, other=None):
    pose = pose_at(geometry, float(station))
    other = 1 if kind == "pass" else other
    return Incident(
        kind=kind, time=time, car=car, other=other, position=pose.position, sector=pose.sector
    )


def passes(geometry, dice, count=14, start=0.0, end=1.0):
    stations = dice.uniform(start, end, count) * geometry.length
    return [incident(geometry, "pass", each) for each in stations]


def made_up(incidents=lambda race: (), order=by_skill, geometry=RING, cheats=HONEST, **settings):
    settings = PlaytestSettings(**{"cars": 8, **settings})
    logs = []
    for race in range(settings.races):
        competences = race_settings(settings, race).competences
        cars = tuple(
            CarResult(
                car=car,
                place=place,
                finished=True,
                time=100.0,
                lap_times=(50.0, 40.0 - 10.0 * competences[car], 41.0 - 10.0 * competences[car]),
                best_lap=40.0 - 10.0 * competences[car],
                gap=0.0,
                resets=0,
                routes=(),
                competence=competences[car],
            )
            for place, car in enumerate(order(competences), 1)
        )
        logs.append(RaceLog(Results(cars=cars, branches=()), tuple(incidents(race))))
    return summarise(geometry, settings, logs, cheats)


def raced(more=lambda race: (), seed=0, **options):
    """With passes all round the lap."""
    dice, geometry = np.random.default_rng(seed), options.get("geometry", RING)
    return made_up(lambda race: [*passes(geometry, dice), *more(race)], **options)


def codes(result):
    return [(each.severity, each.code) for each in result.findings]


def quick(track, **settings):
    """Real races, without the search for cheats."""
    settings = PlaytestSettings(**{"races": 1, "cars": 2, "laps": 1, **settings})
    venue, logs = Venue(track), []

    def races():
        for race in range(settings.races):
            logs.append((yield from logged_race(venue, race_settings(settings, race))))

    list(races())
    return summarise(venue.geometry, settings, logs, HONEST)


PIT_LANE = with_branch(ring(), 22, [(112, -35), (116, 0), (112, 35)], 4, name="Pits")
FAILURE = with_branch(ring(), 9, [(-70, 35), (-30, 10), (20, 30), (40, 65)], 6, mode="chance")
SHAPES = {
    **{style: with_shortcut(sound(style)) for style in STYLES},
    "sprint": sprint([(0, 0), (400, 0), (400, 300)]),
    "tiny": sprint([(0, 0), (35, 0)]),
    "pit lane": PIT_LANE,
    "failure path": FAILURE,
}


@pytest.mark.parametrize("name", SHAPES)
def test_stretches_cover_every_route_without_a_gap(name):
    track = SHAPES[name]
    result, geometry = quick(track), compile_track(track)
    width = track.nodes[0].width
    for index, gates in enumerate([geometry.topology.main, *geometry.topology.branches]):
        own = [each for each in result.stretches if each.route == index]
        last = gates[0] if geometry.closed and not index else gates[-1]
        assert own[0].left[0] == pytest.approx(geometry.left[gates[0]], abs=1e-3)
        assert own[-1].right[-1] == pytest.approx(geometry.right[last], abs=1e-3)
        for one, following in pairwise(own):
            assert (one.left[-1], one.right[-1]) == (following.left[0], following.right[0])
        for each in own:
            middle = (np.array(each.left) + np.array(each.right))[:, :2] / 2.0
            assert 2.0 < np.linalg.norm(np.diff(middle, axis=0), axis=1).sum() / width < 4.5
    main = [each for each in result.stretches if not each.route]
    assert (main[0].start, main[-1].end) == pytest.approx((0.0, geometry.length), abs=1e-2)
    json.dumps(asdict(result), allow_nan=False)


@pytest.mark.parametrize("track", [PIT_LANE, FAILURE], ids=["pit lane", "failure path"])
def test_a_branch_that_is_meant_to_lose_is_no_finding(track):
    result = quick(track, races=2)
    assert result.branches[0].gain < 0.0
    assert result.branches[0].share < 0.0
    assert result.findings == ()


def test_a_catch_up_branch_that_loses_is_told():
    fork = PIT_LANE.nodes[21]
    result = quick(with_node(PIT_LANE, 22, branch=replace(fork.branch, mode="lead")))
    (found,) = result.findings
    assert (found.severity, found.code) == ("hint", "slow_branch")
    assert found.message.startswith("Pits opens to cars that are behind, but loses")


@pytest.mark.parametrize("style", STYLES)
def test_an_incident_counts_on_its_own_stretch_even_within_a_long_sector(style):
    geometry = compile_track(sound(style))
    stations = np.random.default_rng(2).uniform(0.0, geometry.length, 200)
    offs = [incident(geometry, "off", each, time=float(i)) for i, each in enumerate(stations)]
    for each in made_up(lambda race: offs * race, geometry=geometry, races=2).stretches:
        own = np.flatnonzero((each.start <= stations) & (stations < each.end))
        assert each.counts == {"pass": 0, "contact": 0, "off": len(own), "reset": 0}
        assert (each.moments["off"].race, each.moments["off"].time) == (1, own[0])


def test_drivers_have_their_flying_laps_and_slots_their_wins():
    result = raced(races=16)
    assert result.wins_by_slot == (2,) * 8
    assert [each.wins for each in result.drivers] == [0] * 7 + [16]
    assert [each.mean_place for each in result.drivers] == list(range(8, 0, -1))
    best = result.drivers[-1]
    assert (best.best_lap, best.median_lap, best.worst_lap) == (30.0, 30.5, 31.0)
    assert (result.skill.value, result.grid.value) == pytest.approx((1.0, 0.0))
    assert result.findings == ()


@pytest.mark.parametrize(
    ("track", "station", "at", "bend"),
    [
        (circuit(PAPERCLIP), 75, "between nodes 1 and 2", None),
        (circuit(PAPERCLIP), 145, "at node 2", None),
        (circuit(PAPERCLIP), 321, "at node 4", "the hairpin"),
        (as_model(circuit(PAPERCLIP)), 32.1, "at node 4", "the hairpin"),
        (circuit(PAPERCLIP), 492, "at node 6", "the corner at node 6"),
        (circuit(PAPERCLIP), -2, "at node 1", "the corner at node 1"),
        (with_node(circuit(PAPERCLIP), 6, name="Mill"), 492, "at Mill", "the corner at Mill"),
        (with_node(circuit(PAPERCLIP), 6, name="Mill Bend"), 492, "at Mill Bend", "Mill Bend"),
        (with_node(circuit(PAPERCLIP), 4, name="Mill"), 321, "at Mill", "the hairpin at Mill"),
        (with_node(circuit(PAPERCLIP), 2, name="Mill"), 75, "between node 1 and Mill", None),
        (with_node(with_node(ring(), 23, name="A"), 3, name="B"), 0, "between A and B", None),
        (with_node(with_node(ring(), 1, name="A"), 3, name="B"), 313, "at node 13", None),
    ],
)
def test_places_have_an_artist_s_words(track, station, at, bend):
    (route,) = routes_of(compile_track(track))
    assert (route.at(station), route.bend(station)) == (at, bend)


def test_a_map_has_each_name_once():
    track = with_node(with_node(with_shortcut(sound()), 1, name="Start"), 2, name="Fork")
    places = quick(track).places
    assert [(each.name, each.route) for each in places] == [("Start", 0), ("Fork", 0), ("Alley", 1)]
    assert places[1].position == pytest.approx(track.nodes[1].position)


def false_alarms(races, rate, tries):
    """How many playtests have a finding that names a place or a slot, where all is chance."""
    dice, alarms = np.random.default_rng([races, round(10 * rate)]), 0

    def scattered(race):
        """In bunches, as one car takes others with it."""
        found = []
        for kind, other in (("off", None), ("contact", 7)):
            for station in dice.uniform(0.0, RING.length, dice.poisson(rate)):
                found += [incident(RING, kind, station, car, other=other) for car in range(2)]
        return found

    for seed in range(tries):
        result = raced(scattered, seed, races=races, order=lambda _: dice.permutation(8).tolist())
        alarms += any("most often" not in each.message for each in result.findings)
    return alarms


@pytest.mark.exhaustive
@pytest.mark.parametrize("races", [3, 30])
@pytest.mark.parametrize("rate", [0.3, 3.0])
def test_pure_chance_seldom_gives_a_finding(races, rate):
    assert false_alarms(races, rate, tries=60) <= 3


def test_a_spot_is_one_finding_with_its_resets_and_contacts_even_on_the_start_line():
    def crashes(race):
        kinds = (("off", None), ("reset", None), ("contact", 3)) * (race < 27)
        return [
            incident(RING, x, 12.0 * (car - 1), car, other=y) for x, y in kinds for car in range(3)
        ]

    (found,) = raced(crashes).findings
    assert (found.severity, found.code) == ("problem", "off_road")
    assert found.message == (
        "Cars left the road at node 1, in 27 of 30 races. "
        "It happened to 11% of the cars that came by. They were reset 81 times."
    )
    assert found.position == pytest.approx((200.0, 0.0, 0.0))


@pytest.mark.parametrize(
    ("kind", "other", "races", "cars", "expected"),
    [
        ("off", None, 3, 8, []),
        ("off", None, 12, 1, [("hint", "off_road")]),
        ("reset", None, 30, 3, [("problem", "reset")]),
        ("contact", None, 30, 3, [("problem", "barrier")]),
        ("contact", 7, 30, 3, [("hint", "contact")]),
    ],
)
def test_how_often_it_happens_decides_what_is_said(kind, other, races, cars, expected):
    some = [incident(RING, kind, 500.0, car, other=other) for car in range(cars)]
    assert codes(raced(lambda race: some * (race < races))) == expected


def test_one_car_that_scrapes_along_a_wall_is_one_mishap():
    scrapes = [incident(RING, "contact", 500.0, time=5.0 + each) for each in range(10)]
    (found,) = raced(lambda race: scrapes).findings
    assert found.severity == "hint"
    assert "4% of the cars" in found.message


def test_cars_that_leave_the_road_everywhere_are_one_finding():
    places = [(car, lap, x) for car in range(8) for lap in range(3) for x in range(0, 1250, 50)]
    offs = [incident(RING, "off", x, car, 30.0 * lap + x / 50.0) for car, lap, x in places]
    (found,) = raced(lambda race: offs, races=3).findings
    assert found.severity == "problem"
    assert found.message.startswith("Cars left the road 1,800 times, in all 3 races, most often")


def test_the_surface_is_named_as_a_cause():
    geometry = compile_track(changed(circuit(PAPERCLIP), (3, 4), surface="ice"))
    offs = [incident(geometry, "off", 320.0, car) for car in range(4)]
    (found,) = raced(lambda race: offs, geometry=geometry).findings
    assert found.message.startswith("Cars left the road on the ice in the hairpin, in all 30 races")


def test_a_grid_that_decides_is_told_only_after_enough_races_of_unequal_drivers():
    def as_they_started(competences):
        return list(range(8))

    (found,) = raced(order=as_they_started).findings
    assert (found.severity, found.code) == ("problem", "grid")
    assert found.message == (
        "The grid counted for more than skill in all 30 races. "
        "Pole position won 30 of 30 races, where chance gives a slot 1 to 8 wins."
    )
    assert raced(order=as_they_started, races=3).findings == ()
    equals = made_up(order=as_they_started, competence=(0.8, 0.8))
    assert (equals.findings, equals.skill, len(equals.drivers)) == ((), None, 1)


def test_a_slot_that_wins_too_often_is_a_hint():
    def third_slot_wins(competences):
        return [2, *(car for car in by_skill(competences) if car != 2)]

    (found,) = raced(order=third_slot_wins).findings
    assert (found.severity, found.moment.car) == ("hint", 2)
    assert found.message.startswith("Slot 3 won 30 of 30 races")


def test_a_wide_track_without_a_pass_is_told_once_and_not_after_three_races():
    assert codes(made_up(order=lambda _: range(8))) == [("problem", "no_passing")]
    assert made_up(order=lambda _: range(8), races=3).findings == ()


def test_a_long_road_without_a_pass_is_a_hint_and_so_is_the_best_place():
    dice = np.random.default_rng(3)
    geometry = compile_track(with_node(with_node(RING.track, 23, name="Harbour"), 4, name="Tunnel"))

    def incidents(race):
        return passes(geometry, dice, 10, 0.15, 0.88) + passes(geometry, dice, 8, 0.5, 0.58)

    quiet, busy = made_up(incidents, geometry=geometry).findings
    assert (quiet.severity, busy.severity) == ("hint", "hint")
    assert quiet.message == "Nobody passed between Harbour and Tunnel in 30 races."
    assert busy.message.startswith("The best place to pass is between nodes 13 and 15")
    assert made_up(incidents, geometry=geometry, races=3).findings == ()


def test_a_narrow_road_is_no_finding_where_cars_pass_all_the_same():
    geometry = compile_track(narrowed(RING.track, range(5, 10)))
    assert raced(geometry=geometry).findings == ()


def cut(geometry, start, end, gain):
    first, middle, last = (pose_at(geometry, x) for x in (start, (start + end) / 2.0, end))
    return Cut(
        gain=gain,
        path=tuple(map(tuple, np.linspace(first.position, last.position, 9).tolist())),
        position=tuple(np.mean([first.position, last.position], axis=0).tolist()),
        leaves=first.sector,
        rejoins=last.sector,
        skips=middle.sector,
        fix=Remedy(checkpoints=(4,)),
    )


def with_cuts(geometry, cuts, tempting):
    exploit = Exploit(gain=7.0, lap_time=23.0, path=(), times=(), cuts=tuple(cuts))
    offs = [incident(geometry, "off", 600.0, car) for car in range(4)]
    cheats = Cheats(road_lap=30.0, exploit=exploit, tempting=tuple(tempting))
    return raced(lambda race: offs, geometry=geometry, cheats=cheats)


def test_cheats_come_first_and_tempting_cuts_last():
    geometry = compile_track(circuit(PAPERCLIP))
    hairpin, infield = cut(geometry, 250.0, 390.0, 6.2), cut(geometry, 100.0, 580.0, 0.84)
    tempting = [hairpin, cut(geometry, 10.0, 680.0, 2.0), hairpin, infield]
    result = with_cuts(geometry, [hairpin], [*tempting, cut(geometry, 10.0, 480.0, 0.6)])
    assert codes(result) == [
        ("problem", "cheat"),
        ("problem", "off_road"),
        *[("hint", "tempting_cut")] * 3,
    ]
    first, last = result.findings[0], result.findings[-1]
    assert first.message == "Cutting the hairpin gains 6.2 s, and the rules allow it."
    assert last.message.startswith("Cutting across from node 2 to node 7 would gain 0.84 s.")
    assert (first.cut, first.position) == (hairpin, hairpin.position)
    text = as_text(result)
    assert text.index(first.message) < text.index("fix: Add a Checkpoint") < text.index("Passes")
    assert re.search(r"^Off the Road +120 +120 ", text, re.M)


def test_many_cheats_crowd_out_the_hints_but_not_the_problems():
    geometry = compile_track(circuit(PAPERCLIP))
    hairpin = cut(geometry, 250.0, 390.0, 6.2)
    result = with_cuts(geometry, [hairpin] * 9, [hairpin])
    assert codes(result) == [("problem", "cheat")] * 9 + [("problem", "off_road")]


def test_minor_cuts_are_hints_that_tell_their_total():
    geometry = compile_track(circuit(PAPERCLIP))
    minor = tuple(cut(geometry, 470.0, 515.0, gain) for gain in (1.5, 0.4, 0.3))
    result = raced(geometry=geometry, cheats=replace(HONEST, minor=minor))
    assert codes(result) == [("hint", "minor_cut")] * 2
    assert result.findings[0].message == (
        "Cutting the corner at node 6 gains 1.5 s, within the rules. "
        "It is the largest of 3 small cuts, which gain 2.2 s."
    )
    assert "The rules allow 3 small cuts, worth 2.20 s" in as_text(result)


def test_a_lone_car_has_no_grid_to_speak_of():
    result = made_up(cars=1, races=10)
    assert (result.skill, result.grid, result.findings) == (None, None, ())
    assert "Nothing stands out." in as_text(result)
    assert "Slot" not in as_text(result)


def test_a_line_break_in_a_name_does_not_break_the_text():
    def text(gap):
        track = circuit(PAPERCLIP)
        nodes = tuple(replace(node, name=f"Turn{gap}{node.id}") for node in track.nodes)
        geometry = compile_track(replace(track, name=f"Paper{gap}Clip", nodes=nodes))
        return as_text(with_cuts(geometry, [cut(geometry, 250.0, 390.0, 6.2)], []))

    assert "Cutting Turn" in text(" ")
    assert text("\n") == text("\r\n\t") == text(" ")
