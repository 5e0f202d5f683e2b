"""Whatever a program passes in, the public API works or raises TrackwrightError."""

import dataclasses
import inspect
import math
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trackwright as tw
from support.shared import slow_except
from support.towns import star
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import TrackwrightError

TRACK = with_branch(ring(12, 60.0), 2, [(20, 25), (-20, 25)], 6)
ROADS = star((0, 120, 240), control="light", length=50.0)
LEVEL = tw.Level((TRACK,), ROADS)
GEOMETRY = tw.compile_track(TRACK)
POSE = tw.pose_at(GEOMETRY, 10.0)
RUN = tw.Run(np.arange(42.0), np.array([tw.pose_at(GEOMETRY, 9.5 * i).position for i in range(42)]))
ONE_CAR = tw.RaceSettings(cars=1, laps=1, human=True)
TWO_CARS = tw.TrafficSettings(cars=2, seconds=1.0)
DASH, ONE_RACE = sprint([(0, 0), (30, 0)]), tw.PlaytestSettings(races=1, cars=1)

JUNK = (
    *(None, True, "", "text", b"bytes", object(), lambda *_: 0, 1j, Decimal(1), Fraction(1, 3)),
    *(-1, 0, 2, 99, 10**30, 10**400, -0.5, 2.0, 1e-300, 1e300, math.nan, math.inf, -math.inf),
    *((), (1.0,), (1.0, 2.0), [1, 2, 3], (1, 2, 3, 4), (math.nan, 0, 0), ("a", "b", "c")),
    *((None, None, None), [[1, 2], [3]], [(10**400, 0)], {}, {"a": 1}, {0.5, 0.6}, range(3)),
    *(np.float32(0.5), np.int64(1), np.array(1.0), np.zeros(0), np.ones(3), np.ones((3, 3))),
    *(np.array(["a", "b", "c"]), tw.Level(), tw.Track(), tw.Roads(), (tw.Track(),)),
    *(tw.compile_track(each) for each in (tw.Track(), sprint([(0, 0)]), replace(TRACK, start=77))),
    tw.compile_track(replace(TRACK, nodes=tuple(replace(n, position=(0, 0)) for n in TRACK.nodes))),
    tw.compile_track(ring(3, 0.0)),
)
"""Most of these are usable somewhere, and none everywhere."""


def race(track=TRACK, settings=ONE_CAR, **options):
    made = tw.Race(track, settings, **options)
    for _ in range(2):
        made.step()
    made.state(0), made.results(), made.fraction, made.check_limits(), made.recording()
    return made


def traffic(roads=ROADS, settings=TWO_CARS, obstacles=()):
    made = tw.Traffic(roads, settings, obstacles=obstacles)
    made.step()
    made.poses(), made.signals(), str(made.report()), made.fraction
    made.check_limits(), made.recording()
    return made


def tracker(geometry=GEOMETRY, **options):
    made = tw.Tracker(geometry, **options)
    for time in range(3):
        made.update(time, *RUN.points[4 * time])
    tw.standings([made, tw.Tracker(GEOMETRY)])
    return made


def then_step(method):
    """For a call whose harm would only show in the next step."""
    made = RACE if hasattr(tw.Race, method) else TRAFFIC

    def call(**arguments):
        getattr(made, method)(**arguments)
        made.step()

    return call


def use_run(**values):
    with suppress(TrackwrightError):
        tw.score(GEOMETRY, tw.Run(**values))
    tw.learn_line(TRACK, [tw.Run(**values)])


def use_pose(**values):
    made = tracker()
    made.reset(tw.Pose(**values))
    made.update(9.0, *RUN.points[-1])


def values_of(part):
    return {each.name: getattr(part, each.name) for each in dataclasses.fields(part)}


RACE, TRAFFIC, PLAYTEST = race(), traffic(), tw.playtest(DASH, ONE_RACE, workers=1)
CALLS = {
    "check": (tw.check, {"level": LEVEL}),
    "compile_track": (tw.compile_track, {"track": TRACK}),
    "compile_roads": (tw.compile_roads, {"roads": ROADS}),
    "RoadNetwork": (tw.RoadNetwork, {"roads": ROADS}),
    "Level.track": (LEVEL.track, {"name": None}),
    "pose_at": (tw.pose_at, {"geometry": GEOMETRY, "progress": 1.0, "across": 0.0}),
    "grid_slots": (tw.grid_slots, {"geometry": GEOMETRY, "count": 2}),
    "speed_profile": (tw.speed_profile, {"geometry": GEOMETRY}),
    "Locator": (lambda geometry: tw.Locator(geometry).locate(0, 0), {"geometry": GEOMETRY}),
    "Locator.locate": (tw.Locator(GEOMETRY).locate, dict(zip("xyz", POSE.position, strict=True))),
    "Locator.locate_many": (tw.Locator(GEOMETRY).locate_many, {"points": RUN.points}),
    "Tracker": (tracker, {"geometry": GEOMETRY, "car": 0, "laps": 1, "on_gate": None}),
    "Tracker.update": (
        lambda **sample: tracker().update(**sample),
        {"time": 3.0, **dict(zip("xyz", RUN.points[9], strict=True))},
    ),
    "Tracker.reset": (lambda pose: tracker().reset(pose), {"pose": POSE}),
    "Pose": (use_pose, values_of(POSE)),
    "standings": (tw.standings, {"trackers": []}),
    "score": (tw.score, {"geometry": GEOMETRY, "run": RUN, "laps": 1}),
    "Run": (use_run, values_of(RUN)),
    "optimise_line": (
        tw.optimise_line,
        {"track": TRACK, "clearance": 1.0, "objective": "curvature"},
    ),
    "learn_line": (tw.learn_line, {"track": TRACK, "runs": [RUN], "blend": False}),
    "Race": (
        race,
        {"track": TRACK, "settings": ONE_CAR, "levers": None, "roads": None, "traffic": None},
    ),
    "RaceSettings": (
        lambda **v: race(settings=tw.RaceSettings(**v)),
        values_of(tw.RaceSettings(cars=2)),
    ),
    "Race.step": (then_step("step"), {"controls": None}),
    "Controls": (lambda **v: RACE.step(tw.Controls(**v)), values_of(tw.Controls())),
    "Race.state": (then_step("state"), {"car": 0}),
    "Race.reset": (then_step("reset"), {"car": 0}),
    "Race.set_lever": (then_step("set_lever"), {"node_id": 2, "open": True}),
    "playtest": (
        tw.playtest,
        {"track": DASH, "settings": ONE_RACE, "workers": 1, "progress": None},
    ),
    "PlaytestSettings": (
        lambda **v: replace(PLAYTEST, settings=tw.PlaytestSettings(**v)).race(0),
        values_of(ONE_RACE),
    ),
    "Playtest.race": (PLAYTEST.race, {"index": 0}),
    "write_report": (tw.write_report, {"playtest": PLAYTEST, "path": "report.html"}),
    "track_from_roads": (
        tw.track_from_roads,
        {"roads": ROADS, "waypoints": (1, 2), "closed": False, "name": "A", "traffic": "share"},
    ),
    "open_roads": (
        tw.open_roads,
        {"level": tw.Level((replace(TRACK, traffic="keep_off"),), ROADS)},
    ),
    "cars_that_fit": (tw.cars_that_fit, {"roads": ROADS, "settings": None}),
    "Traffic": (traffic, {"roads": ROADS, "settings": TWO_CARS}),
    "TrafficSettings": (lambda **v: traffic(settings=tw.TrafficSettings(**v)), values_of(TWO_CARS)),
    "Traffic.route": (then_step("route"), {"car": 0}),
    "Traffic.set_obstacles": (then_step("set_obstacles"), {"obstacles": []}),
    "Obstacle": (
        lambda **v: then_step("set_obstacles")(obstacles=[tw.Obstacle(**v)]),
        values_of(tw.Obstacle((20.0, 0.0))),
    ),
    "load": (tw.load, {"path": "level.tmx", "pixels_per_metre": None}),
    "fix_all": (tw.fix_all, {"level": LEVEL}),
    "save": (tw.save, {"level": tw.Level((ring(6),)), "path": "out.tmx"}),
    "map_frame": (tw.map_frame, {"level": LEVEL}),
    "MapFrame.to_pixels": (tw.map_frame(LEVEL).to_pixels, {"points": [(1.0, 2.0)]}),
    "MapFrame.to_world": (tw.map_frame(LEVEL).to_world, {"pixel": (1.0, 2.0)}),
    "read_run": (tw.read_run, {"path": "run.csv"}),
    "write_run": (tw.write_run, {"run": RUN, "path": "run.csv"}),
    "write_trace": (tw.write_trace, {"recording": RACE.recording(), "path": "trace.csv"}),
}
"""By public name: a call that uses it, and arguments that work."""


def in_node(**changes):
    return with_node(TRACK, 2, **changes)


def in_marker(**changes):
    marker = tw.Marker(**{"id": 1, "kind": "boost", "position": (60.0, 0.0, 0.0), **changes})
    return replace(TRACK, markers=(marker,))


def in_roads(name, /, **changes):
    first, *rest = getattr(ROADS, name)
    return replace(ROADS, **{name: (replace(first, **changes), *rest)})


PARTS = {
    "Level": lambda **changes: replace(LEVEL, **changes),
    "Track": lambda **changes: tw.Level((replace(TRACK, **changes),)),
    "Node": lambda **changes: tw.Level((in_node(**changes),)),
    "Branch": lambda **changes: tw.Level((in_node(branch=tw.Branch(**{"to": 13, **changes})),)),
    "Marker": lambda **changes: tw.Level((in_marker(**changes),)),
    "Look": lambda **changes: tw.Level((replace(TRACK, look=tw.Look(**changes)),)),
    "Vehicle": lambda **changes: tw.Level((replace(TRACK, vehicle=tw.Vehicle(**changes)),)),
    "Origin": lambda **changes: replace(LEVEL, origin=tw.Origin(**changes)),
    "Roads": lambda **changes: tw.Level(roads=replace(ROADS, **changes)),
    "Waypoint": lambda **changes: tw.Level(roads=in_roads("waypoints", **changes)),
    "Link": lambda **changes: tw.Level(roads=in_roads("links", **changes)),
}
"""By class: a level with changes to one such part."""

RESULTS = {
    *("BranchResult", "CarPoses", "CarResult", "CarState", "Crossing", "Diagnostic", "Event"),
    *("LearnedLap", "LearnedLine", "Location", "Locations", "MapFrame", "OptimisedLine"),
    *("Recording", "Results", "Score", "SpeedProfile", "TrackGeometry", "TrafficReport"),
    *("TrackwrightError", "VEHICLES", "LOOKS", "Playtest", "Fixed", "Change"),
}
"""What Trackwright makes, and a program only reads."""

TAKE_ANYTHING = {"Run name", "Pose heading", "Pose pitch", "Pose roll", "load pixels_per_metre"}
"""These are only shown, or not used: a map of ours records its own scale."""


def parameters(name):
    owner, _, member = name.partition(".")
    target = getattr(getattr(tw, owner), member) if member else getattr(tw, owner)
    found = inspect.signature(target).parameters.values()
    return [each.name for each in found if each.name != "self" and each.kind != each.VAR_KEYWORD]


def test_every_public_name_is_covered():
    methods = {
        f"{name}.{member}"
        for name in tw.__all__
        for member, _ in inspect.getmembers(getattr(tw, name), inspect.isfunction)
        if not member.startswith("_") and parameters(f"{name}.{member}")
    }
    assert {*tw.__all__, *methods} == {*CALLS, *PARTS, *RESULTS}


@pytest.fixture(scope="module", autouse=True)
def _in_a_folder_with_files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("files"))
        tw.save(tw.Level((ring(6),)), "level.tmx")
        tw.write_run(RUN, "run.csv")
        yield


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_each_argument_is_used_or_refused(name):
    call, usable = CALLS[name]
    call(**usable)
    for parameter in parameters(name):
        refusals = []
        for value in JUNK:
            try:
                call(**{**usable, parameter: value})
            except TrackwrightError as error:
                refusals.append(str(error))
        assert all(0 < len(each) < 400 and "\n" not in each for each in refusals)
        assert refusals or f"{name} {parameter}" in TAKE_ANYTHING, parameter


def use_level(level):
    """Compiling never raises, and whatever needs a sound level refuses one with errors."""
    diagnostics = tw.check(level)
    assert all(str(each) for each in diagnostics)
    assert all(str(each) for each in tw.fix_all(level).fixed)
    if any(each.track == "Level" for each in diagnostics):
        with suppress(TrackwrightError):
            level.track()
        return
    network = tw.compile_roads(level.roads)
    shapes = [each.points for each in (*network.lanes, *network.turns)]
    assert all(np.isfinite(each).all() for each in shapes)
    for name in ("surfaces", "stop_lines", "types", "connections", "link_lengths"):
        getattr(network, name)
    needs = [(network, lambda: traffic(level.roads))] if level.roads is not tw.Level().roads else []
    for track in level.tracks[:1]:
        geometry = tw.compile_track(track)
        needs += [(geometry, lambda t=track: race(t)), (geometry, lambda g=geometry: tracker(g))]
        for use in (tw.speed_profile, tw.Locator):
            with suppress(TrackwrightError):
                use(geometry)
        for use in (tw.pose_at, tw.grid_slots):
            with suppress(TrackwrightError):
                use(geometry, 2)
    for compiled, use in needs:
        faulty = any(each.severity == "error" for each in compiled.diagnostics)
        with (
            pytest.raises(TrackwrightError, match="error") if faulty else suppress(TrackwrightError)
        ):
            use()


@pytest.mark.parametrize("name", slow_except(PARTS, "Level", "Node", "Link"))
def test_each_value_of_a_level_is_used_or_diagnosed(name):
    for field in parameters(name):
        for value in JUNK:
            use_level(PARTS[name](**{field: value}))
        codes = [each.code for each in tw.check(PARTS[name](**{field: object()}))]
        assert codes == ["bad_value"]


anything = st.recursive(
    st.sampled_from(JUNK) | st.floats() | st.integers(-5, 20) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.lists(inner, max_size=4).map(tuple),
    max_leaves=6,
)


def changes_to(name):
    return st.dictionaries(st.sampled_from(parameters(name)), anything, min_size=1, max_size=3)


def changed(names):
    return st.sampled_from(sorted(names)).flatmap(lambda x: st.tuples(st.just(x), changes_to(x)))


@settings(max_examples=150)
@given(changed(CALLS))
def test_any_mix_of_arguments_is_used_or_refused(case):
    name, changes = case
    call, usable = CALLS[name]
    with suppress(TrackwrightError):
        call(**{**usable, **changes})


@settings(max_examples=100)
@given(changed(PARTS))
def test_any_mix_of_values_is_used_or_diagnosed(case):
    name, changes = case
    level = PARTS[name](**changes)
    use_level(level)
    with suppress(TrackwrightError):
        tw.optimise_line(level.track())
    with suppress(TrackwrightError):
        tw.learn_line(level.track(), [RUN])


@pytest.mark.parametrize("track", [tw.Track(), sprint([(0, 0)]), ring(3, 0.0)])
def test_a_track_with_no_road_has_no_poses(track):
    with pytest.raises(TrackwrightError, match=f"No road leads on from the start of {track.name}"):
        tw.pose_at(tw.compile_track(track), 0.0)


def test_a_position_of_two_numbers_is_named():
    triple = "must be 3 numbers (x, y and z)"
    level = tw.Level((in_node(position=(5, 6)),), in_roads("waypoints", position=[7.5, 8]))
    assert [(each.code, each.nodes, str(each)) for each in tw.check(level)] == [
        ("bad_value", (2,), f"Circuit: The value of nodes[1].position {triple}, not (5, 6)."),
        ("bad_value", (1,), f"Roads: The value of waypoints[0].position {triple}, not [7.5, 8]."),
    ]
    with pytest.raises(TrackwrightError, match=r"Cannot find a pose .* nodes\[1\].position"):
        tw.pose_at(tw.compile_track(level.track()), 0.0)


@pytest.mark.parametrize(
    ("name", "field"),
    [
        *[("Track", "metric"), ("Track", "cut_rule"), ("Branch", "mode")],
        *[("Roads", "side"), ("Waypoint", "control"), ("Link", "type")],
    ],
)
def test_an_unknown_word_is_an_error(name, field):
    assert tw.check(PARTS[name](**{field: "sideways"}))[0].code == "bad_value"


@pytest.mark.parametrize("vector", [list, np.array, lambda xyz: tuple(map(np.float64, xyz))])
def test_lists_arrays_and_numpys_numbers_are_as_good_as_plain_ones(vector):
    plain = sprint([(0, 0), (64, 0), (128, 16)])
    nodes = [
        replace(each, id=np.int64(each.id), position=vector(each.position), width=np.float32(10))
        for each in plain.nodes
    ]
    odd = replace(plain, nodes=nodes)
    assert tw.check(tw.Level([odd])) == ()
    options = tw.RaceSettings(cars=np.int64(2), competences=np.array([0.5, 1.0]))
    assert tw.Race(odd, options).run() == tw.Race(plain, options).run()
    assert len(tw.grid_slots(tw.compile_track(odd), np.int32(3))) == 3
