"""Wheels turn, steer and touch the road, bodies lean, and few keys hold it all."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import bakes, blender, things, towns
from support.bakes import cars, matrices
from support.blender import bpy, installed, ops
from support.drawings import drawing
from support.filming import tree_of, wheels_of
from support.races import raced
from support.state import file_state, keys
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import (
    VEHICLES,
    Level,
    Locator,
    Race,
    RaceSettings,
    Traffic,
    TrafficSettings,
    compile_track,
)

sampling = installed("addon.bake.sampling")
curves_of = installed("addon.scene.animation").curves_of


def frames(step=1):
    return range(1, bpy.context.scene.frame_end + 1, step)


def in_world(obj, played):
    points = np.array([(*each.co, 1.0) for each in obj.data.vertices])
    return (points @ played.swapaxes(-1, -2))[..., :3]


def tyre_gaps(track, step):
    """For each wheel and frame, how far its lowest point is over the road, unless it is off it."""
    locator, scale = Locator(compile_track(track)), bpy.context.scene.unit_settings.scale_length
    wheels = [wheel for car in cars() for wheel in wheels_of(car)]
    gaps = []
    for wheel, played in zip(wheels, matrices(wheels, frames(step)).swapaxes(0, 1), strict=True):
        points = in_world(wheel, played) * scale
        heights = locator.locate_many(points.reshape(-1, 3)).height.reshape(len(points), -1)
        gaps.append((points[..., 2] - heights).min(axis=1))
    assert np.shape(gaps)[0] == 4 * len(cars())
    assert np.isnan(gaps).mean() < 0.1
    return np.abs(gaps)


def in_the_air(track, step, **settings):
    """For each car and frame: whether it flies in the step before or in the one after."""
    recording = raced(track, **settings).recording()
    times = (np.array(frames(step)) - 1) / bpy.context.scene.render.fps
    return np.array([np.interp(times, recording.times, x) > 0 for x in recording.airborne.T])


@pytest.mark.parametrize(
    ("preset", "shape", "seed", "banks", "scale"),
    [
        ("touring", "smooth", 0, 25, 1.0),
        ("touring", "straight", 3, 10, 0.01),
        ("kart", "smooth", 2, 25, 1.0),
        ("formula", "smooth", 3, 40, 1.0),
        ("model", "smooth", 4, 25, 1.0),
    ],
)
def test_all_four_tyres_touch_a_road_that_climbs_banks_and_twists(
    preset, shape, seed, banks, scale
):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((replace(drawing(seed, preset, hills=1, banks=banks), shape=shape),)))
    ops.bake_race(cars=2, laps=1)
    gaps = tyre_gaps(blender.level().track(), 3) / VEHICLES[preset].length
    flying = np.repeat(in_the_air(blender.level().track(), 3, cars=2, laps=1), 4, axis=0)
    assert flying.mean() < 0.02
    assert np.nanmax(gaps[~flying]) < 0.02 / 4.5


def test_a_car_flies_its_arc_with_its_wheels_and_its_camera():
    points = [(0, 0, 0), (150, 0, 0), (180, 0, 6), (205, 0, 6), (400, 0, 6)]
    blender.add(Level((with_node(sprint(points), 3, span="jump"),)))
    ops.bake_race(cars=1)
    ops.chase_camera()
    (car,), track = cars(), blender.level().track()
    played = matrices([car, bpy.context.scene.camera, *wheels_of(car)], frames())[..., :3, 3]
    x, _, z = played[:, 0].T
    (flying,) = in_the_air(track, 1, cars=1)
    assert flying[(x > 180) & (x < 205)].all()
    assert z.max() > 8
    assert np.ptp(np.linalg.norm(played[:, 2:] - played[:, :1], axis=2), axis=0).max() < 0.1
    assert (played[:, 1, 2] > z)[x > 100].all()
    road = np.interp(played[:, 2:, 0], *np.array(points)[:, ::2].T)
    beyond = (played[:, 2:, 0] < 180) | (played[:, 2:, 0] > 205)
    assert (played[:, 2:, 2] - road)[beyond].min() > 0.3  # No hub sinks towards the road.


@pytest.mark.parametrize(("kind", "slope"), [("race", 0.12), ("race", -0.12), ("ghost", 0.12)])
def test_cars_ride_the_mesh_over_the_ledge_of_a_straight_fork_on_a_hillside(kind, slope):
    main = [(-100, -50), (30, -60), (100, -45), (125, 0), (100, 50), (20, 60), (-110, 40)]
    main, branch = ([(x, y, slope * y) for x, y in way] for way in (main, [(62, -25), (60, 25)]))
    (part,) = blender.add(Level((with_branch(circuit(main), 2, branch, 6, mode="chance"),)))
    race = Race(blender.level().track(), RaceSettings(cars=4, laps=1))
    assert "ledge" in [each.code for each in race.geometry.diagnostics]
    race.run()
    taker = next(each.car for each in race.recording().events if each.kind == "branch")
    if kind == "ghost":
        keep_run = installed("addon.scene.runs").keep_run
        keep_run(bpy.context.scene, part, race.recording(), taker, None)
    ops.bake_ghost() if kind == "ghost" else ops.bake_race(cars=4, laps=1)
    ops.build_track_mesh()
    (tree,) = tree_of(bpy.data.objects["Circuit Surface"])

    def over(points):
        hits = [tree.ray_cast((x, y, 99), (0, 0, -1))[0] for x, y, _ in points]
        return points[:, 2] - [hit.z if hit else np.nan for hit in hits]

    for car in cars(kind):
        played = matrices([car, *wheels_of(car)], frames())
        path = played[:, 0, :3, 3]
        assert np.nanmax(abs(over(path))) < 0.05
        assert abs(np.diff(path[:, 2], 2)).max() < 0.1
        for i, wheel in enumerate(wheels_of(car), 1):
            tyres = in_world(wheel, played[(path[:, 0] > 20) & (path[:, 0] < 60), i][::2])
            gaps = [over(x[x[:, 2] < x[:, 2].min() + 0.15][::2]).min() for x in tyres]
            assert np.nanmax(np.abs(gaps)) < 0.06


def test_town_cars_keep_their_tyres_on_hilly_junctions():
    roads = towns.grid(3, 60.0)
    points = [replace(x, position=(*x.position[:2], x.id * 7 % 5)) for x in roads.waypoints]
    blender.add(Level(roads=replace(roads, waypoints=tuple(points))))
    ops.bake_traffic(cars=4, seconds=20)
    surfaces = Traffic(blender.level().roads, TrafficSettings(cars=1)).network.surfaces
    paving = installed("core.mesh").weld(surfaces)
    mesh = bpy.data.meshes.new("Paving")
    mesh.from_pydata(paving.vertices.tolist(), [], paving.faces)
    (tree,) = tree_of(things.thing("Paving", mesh))
    wheels = [wheel for car in cars("traffic") for wheel in wheels_of(car)]
    gaps = np.array(
        [
            min(
                z - tree.ray_cast((x, y, 9), (0, 0, -1))[0].z for x, y, z in points if z < low + 0.1
            )
            for wheel, played in zip(
                wheels, matrices(wheels, frames(4)).swapaxes(0, 1), strict=True
            )
            for points in in_world(wheel, played)
            for low in [points[:, 2].min()]
        ]
    )
    assert abs(gaps).max() < 0.02
    moves = {(curve.data_path, curve.array_index) for x in wheels for curve in curves_of(x)}
    assert moves == {("location", 2), ("rotation_euler", 1), ("rotation_euler", 2)}


@pytest.mark.parametrize("kind", ["race", "ghost"])
@pytest.mark.parametrize("turning", [1, -1])
def test_wheels_roll_without_slipping_and_the_front_ones_steer(kind, turning):
    track = replace(ring(8, 20), shape="smooth")
    nodes = [replace(x, position=(x.position[0], turning * x.position[1], 0)) for x in track.nodes]
    (part,) = blender.add(Level((replace(track, nodes=tuple(nodes)),)))
    if kind == "ghost":
        race = Race(blender.level().track(), RaceSettings(cars=1, laps=2))
        race.run()
        installed("addon.scene.runs").keep_run(bpy.context.scene, part, race.recording(), 0, None)
    ops.bake_ghost() if kind == "ghost" else ops.bake_race(cars=1, laps=2)
    (car,) = cars(kind)
    played = matrices([car, *wheels_of(car)], np.arange(150, 250, 0.5))
    path, lefts = played[:, 0, :3, 3], played[:, :, 0, 1] + 1j * played[:, :, 1, 1]
    driven = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    spins = np.unwrap(np.arctan2(-played[:, 1:, 2, 0], played[:, 1:, 2, 2]), axis=0)
    assert 0.34 * (spins[-1] - spins[0]) == pytest.approx([driven] * 4, rel=0.01)
    turned = np.unwrap(np.angle(lefts[:, 0]))
    wanted = math.atan(2.7 * (turned[-1] - turned[0]) / driven)
    assert turning * wanted > 0.1
    steering = np.angle(lefts[:, 1:] / lefts[:, :1]).mean(axis=0)
    assert steering == pytest.approx([wanted, wanted, 0, 0], abs=0.01)
    # The inner side of the body is up.
    assert 1 < turning * np.degrees(played[:, 0, 2, 1]).mean() < 3


def test_the_nose_lifts_under_power_and_dips_under_braking():
    blender.add(Level((sprint([(0, 0), (150, 0), (300, 0), (320, 20), (300, 40), (200, 40)]),)))
    ops.bake_race(cars=1)
    played = matrices(cars(), frames())[:, 0]
    gains = np.diff(np.linalg.norm(np.diff(played[:, :3, 3], axis=0), axis=1)) * 24**2
    noses = np.degrees(played[1:-1, 2, 0])
    assert 0.3 < noses[gains > 4].mean() < 1
    assert -1.3 < noses[gains < -7].mean() < -0.6


def test_a_town_cars_wheels_stand_still_while_it_waits_and_steer_at_corners():
    blender.add(Level(roads=towns.star(control="light", length=40)))
    ops.bake_traffic(cars=4, seconds=30)
    waited = steered = 0
    for car in cars("traffic"):
        played = matrices([car, wheels_of(car)[0]], frames(2))
        moves = abs(np.diff(played, axis=0)).max(axis=(2, 3))
        waits = np.convolve(moves[:, 0] > 1e-5, np.ones(5), "same") == 0
        assert moves[waits, 1].max(initial=0) < 0.005
        assert moves[moves[:, 0] > 0.2, 1].min() > 0.1
        waited += waits.sum()
        steered += (np.sum(played[:, 0, :3, 1] * played[:, 1, :3, 1], axis=1) < 0.97).sum()
    assert min(waited, steered) > 20


def test_a_rebake_on_the_level_leaves_no_bumps_of_the_hills_in_the_wheels():
    blender.add(Level(roads=towns.star()))
    ops.bake_traffic(cars=3, seconds=20)
    wheels = [wheel for car in cars("traffic") for wheel in wheels_of(car)]
    level = [keys(each) for each in wheels]
    for height in (9, 0):
        blender.markers(blender.parts.ROADS)[1].location.z = height
        ops.bake_traffic(cars=3, seconds=20)
        assert ([keys(each) for each in wheels] == level) == (height == 0)


def test_wheels_turn_in_gltf(tmp_path):
    blender.add(Level(roads=towns.star()))
    ops.bake_traffic(cars=1, seconds=5)
    curves = bakes.gltf_curves(tmp_path)
    assert [np.ptp(curves[x.name, "rotation"]) > 1 for x in wheels_of(cars("traffic")[0])] == [
        1
    ] * 4


def part(name, size, location, parent=None, turn=(0, 0, 0)):
    """A drum on its X axis, with that radius and width."""
    radius, width = size
    angles = np.arange(24) * math.tau / 24
    points = [
        (x * width / 2, radius * math.cos(a), radius * math.sin(a)) for x in (-1, 1) for a in angles
    ]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [range(24), range(24, 48)])
    obj = things.thing(name, mesh, parent, location)
    obj.rotation_euler = turn
    return obj


def artists_car(names):
    """It faces -Y, far from the origin. Its wheels' origins are off their axles."""
    body = part("Body", (1.0, 1.4), (0, 0, 0))
    for vertex in body.data.vertices:
        vertex.co.y, vertex.co.z = 2 * vertex.co.y, 0.9 + 0.5 * vertex.co.z
    group = things.thing("Wheels", parent=body)
    for name, (x, y) in zip(names, [(1, -1), (-1, -1), (1, 1), (-1, 1)], strict=True):
        radius = 0.3 if y < 0 else 0.4
        wheel = part(name, (radius, 0.2), (0.8 * x, 1.3 * y, radius), group, (0.7, 0, 0))
        for vertex in wheel.data.vertices:
            vertex.co.x += 0.5
        wheel.location.x -= 0.5
        part(f"Bolt {x}{y}", (0.02, 0.1), (0.5, 0.1, 0), wheel)
        part(f"Rim {x}{y}", (0.15, 0.22), (0.8 * x, 1.3 * y, radius), body)
    part("SteeringWheel", (0.15, 0.3), (0.3, -0.4, 1), body)
    part("Spare tyre", (0.3, 0.2), (0.8, 0, 1), body)
    body.location, body.scale = (50, 60, 7), (0.5, 0.5, 0.5)
    collection = bpy.data.collections.new("Mine")
    bpy.context.scene.collection.children.link(collection)
    for obj in (body, *body.children_recursive):
        collection.objects.link(obj)
    collection.instance_offset = (3, 4, 5)
    return body, collection


@pytest.mark.parametrize(
    ("model", "names", "scale"),
    [
        ("OBJECT", ["Wheel_FL", "Wheel_FR", "Wheel_RL", "Wheel_RR"], 1.0),
        ("COLLECTION", [f"wheel.{x}.{y}" for x in ("front", "back") for y in ("left", "right")], 1),
        ("COLLECTION", ["Tire", "Tire.001", "RearTyreL", "RearTyreR"], 0.01),
    ],
)
def test_the_artists_named_wheels_turn_and_touch_and_the_originals_stay(model, names, scale):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((drawing(0, hills=1, banks=15),)))
    settings = bpy.context.scene.trackwright_race
    (settings.object, settings.collection), settings.model = artists_car(names), model
    settings.fit, before = True, file_state()
    for seed in (1, 2):
        ops.bake_race(cars=1, laps=1, seed=seed)
    after = file_state()
    assert all(after[key] == before[key] for key in before if key[0] in {"objects", "meshes"})
    (car,) = cars()
    tyres = [bpy.data.objects[f"Car 0 {name}"] for name in names]
    assert [tyre.parent for tyre in tyres] == wheels_of(car)
    assert [len(hub.children_recursive) for hub in wheels_of(car)] == [3] * 4
    fixed = [bpy.data.objects[f"Car 0 {x}"] for x in ("Body", "SteeringWheel", "Spare tyre")]
    played = matrices([car, *tyres, *fixed], range(100, 500, 3))
    local = np.linalg.inv(played[:, :1]) @ played
    assert np.ptp(local[:, 5:, :3, :3], axis=0).max() * scale < 1e-4
    body = in_world(fixed[0], local[0, 5]) * scale
    assert [*body.min(axis=0), *body.max(axis=0)] == pytest.approx(
        1.125 * np.array([-2, -0.7, 0.4, 2, 0.7, 1.4]), abs=0.01
    )
    locator = Locator(compile_track(blender.level().track()))
    for i, tyre in enumerate(tyres, 1):
        points = in_world(tyre, played[:, i]) * scale
        heights = locator.locate_many(points.reshape(-1, 3)).height.reshape(len(points), -1)
        assert np.nanmax(abs((points[..., 2] - heights).min(axis=1))) < 0.02
        own = in_world(tyre, local[:, i]) * scale
        assert np.ptp(own[:, 0, 2]) > 0.6
        assert np.ptp(own.mean(axis=1)[:, :2], axis=0).max() < 0.002
        assert (np.ptp(local[:, i, 0, 0]) * scale > 0.05) == (i <= 2)
    ops.clear_bake()
    assert file_state().keys() == before.keys()


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 300), st.sampled_from([0.0, 0.02, 0.5]))
def test_a_thinned_curve_plays_within_its_tolerance(seed, length, resets):
    dice, obj = np.random.default_rng(seed), things.thing()
    holds = np.append(dice.uniform(size=length - 1) < resets, False)
    speeds = np.cumsum(dice.normal(size=(3, length)) * [[0.001], [0.02], [1]], axis=1).clip(0)
    table = np.cumsum(speeds + 50 * np.roll(holds, 1), axis=1)
    first = int(dice.choice([-5, 1, 86_400]))
    written = installed("addon.bake.keys").Keys(obj, bpy.data.actions.new("Keys"), first)
    for axis, curve in enumerate(
        installed("addon.bake.thinning").thin(table, np.full(3, 0.01), holds)
    ):
        written.curve("location", curve, axis)
    for curve, values in zip(curves_of(obj), table, strict=True):
        played = np.array([curve.evaluate(first + at) for at in range(length)])
        assert abs(played - values).max() < 0.011 + 5e-7 * values.max()
        assert all(curve.evaluate(first + at + 0.5) == played[at] for at in np.flatnonzero(holds))


def test_merging_neighbouring_keys_leaves_fewer_on_a_bumpy_road(monkeypatch):
    thinning, dice = installed("addon.bake.thinning"), np.random.default_rng(0)
    bumps = np.interp(np.arange(3000), np.arange(0, 3000, 30), dice.uniform(size=100))[None]
    counts = []
    for mergings in (thinning._MERGINGS, 0):
        monkeypatch.setattr(thinning, "_MERGINGS", mergings)
        (curve,) = thinning.thin(bumps, np.array([0.014]), np.zeros(3000, bool))
        assert abs(curve.played - bumps).max() <= 0.014
        counts.append(len(curve.frames))
    assert counts[0] < 0.95 * counts[1]


def strays(kind, recording, vehicle):
    """How far, in plan, each corner of each car is from the simulation's, and how far in height."""
    times = sampling.frame_times(recording, 24.0)
    played = matrices(cars(kind), frames())
    corners = [complex(x * vehicle.length, y * vehicle.width) / 2 for x in (-1, 1) for y in (-1, 1)]
    found = []
    for car, matrix in enumerate(played.swapaxes(0, 1)):
        motion = sampling.motion_of(recording, car, times)
        off, nose = matrix[:, :3, 3] - motion.positions, matrix[:, 0, 0] + 1j * matrix[:, 1, 0]
        turn = np.outer(nose / abs(nose) - np.exp(1j * motion.headings), corners)
        found.append(np.hypot(abs(turn + off[:, :1] + 1j * off[:, 1:2]), off[:, 2:]).max())
    return max(found)


def key_count(objects):
    return sum(len(curve.keyframe_points) for obj in objects for curve in curves_of(obj))


@pytest.mark.parametrize("preset", ["touring", "kart", "model"])
def test_a_racing_cars_corners_stay_with_the_simulation_at_every_frame(preset):
    blender.add(Level((drawing(5, preset, hills=1, banks=20, branch=True),)))
    ops.bake_race(cars=4, laps=1, seed=2)
    race = Race(blender.level().track(), RaceSettings(cars=4, laps=1, seed=2))
    race.run()
    vehicle = VEHICLES[preset]
    stray = strays("race", race.recording(), vehicle)
    assert stray < 0.02 * vehicle.length / 4.5
    if preset == "touring":
        assert key_count(cars()) < 0.25 * 7 * 4 * len(frames())


def test_town_cars_stay_with_the_simulation_on_a_tenth_of_the_keys():
    blender.add(Level(roads=towns.irregular_town()))
    ops.bake_traffic(cars=20, seconds=40, seed=3)
    traffic = Traffic(blender.level().roads, TrafficSettings(cars=20, seconds=40, seed=3))
    traffic.run()
    stray = strays("traffic", traffic.recording(), VEHICLES["touring"])
    assert stray < 0.02
    assert key_count(cars("traffic")) < 0.1 * 3 * 20 * len(frames())


@pytest.mark.slow
def test_450_town_cars_for_a_minute_make_a_small_file(tmp_path):
    blender.add(Level(roads=towns.highway()))
    ops.bake_traffic(cars=450, seconds=60, seed=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "town.blend"), compress=False)
    assert (tmp_path / "town.blend").stat().st_size < 95e6 / 4
