"""Barriers, parapets and tunnel walls are solid, just where the mesh has them."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.races import alone, deepest_overlap, events, hold, horseshoe, raced, with_shortcut
from support.tracks import ring, sprint, with_node
from trackwright import LOOKS, VEHICLES, Race, RaceSettings, Vehicle, compile_track
from trackwright.race.contact import separate
from trackwright.race.vehicle import Body
from trackwright.race.walls import Walls
from trackwright.roadside.assembly import track_mesh
from trackwright.roadside.walls import wall_lines

CAR = Vehicle()


def bodies(recording, vehicle, shrink=0.999):
    """(rows, cars) of polygons."""
    places = recording.positions[..., 0] + 1j * recording.positions[..., 1]
    corners = (
        np.array([1, -1, -1, 1]) * vehicle.length + np.array([1j, 1j, -1j, -1j]) * vehicle.width
    )
    points = places[..., None] + np.exp(1j * recording.headings)[..., None] * corners * shrink / 2
    return shapely.polygons(np.stack([points.real, points.imag], axis=-1))


def assert_solid(race):
    """No body is in a wall, and no centre has crossed one but by a reset."""
    recording, walls = race.recording(), wall_lines(race.geometry)
    lines = shapely.MultiLineString([(x.points * 0.9 + x.backs * 0.1)[:, :2] for x in walls])
    shapely.prepare(lines)
    assert not shapely.intersects(lines, bodies(recording, race.geometry.track.vehicle)).any()
    moves = np.stack([recording.positions[:-1], recording.positions[1:]], axis=2)[..., :2]
    assert not shapely.intersects(lines, shapely.linestrings(moves[~recording.jumps[1:]])).any()


def walled(look="circuit", shape="straight"):
    track = with_shortcut(horseshoe(barrier="both"), mode="chance")
    track = with_node(with_node(track, 12, span="bridge"), 14, span="tunnel")
    return replace(track, look=LOOKS[look], shape=shape)


@pytest.mark.parametrize("look", ["plain", "circuit", "kart", "rally"])
@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_the_lines_are_where_the_mesh_stands_up_beside_the_road(look, shape):
    geometry = compile_track(walled(look, shape))
    walls, vertices = wall_lines(geometry), track_mesh(geometry).vertices
    assert {each.kind for each in walls} == {"barrier", "parapet", "tunnel"}
    assert all(len(x.points) == len(x.backs) == len(x.sectors) + 1 for x in walls)
    standing = vertices[(vertices[:, 2] > 0.2) & (vertices[:, 2] < 3.3), :2]
    outlines = [shapely.Polygon(np.vstack([x.points, x.backs[::-1]])[:, :2]) for x in walls]
    # A portal's rim stands 0.25 m proud of it, and further in a corner.
    gaps = shapely.distance(np.array(outlines)[:, None], shapely.points(standing)).min(axis=0)
    assert gaps.max() < 0.4
    fronts = shapely.points(np.concatenate([each.points[:, :2] for each in walls]))
    assert shapely.distance(shapely.multipoints(standing), fronts).max() < 1e-6
    assert not wall_lines(compile_track(horseshoe()))


@pytest.mark.parametrize("stretch", [{"barrier": "right"}, {"span": "bridge"}, {"span": "tunnel"}])
@pytest.mark.parametrize("speed", [30, 300])
def test_a_head_on_hit_stops_the_car_and_it_can_back_away(stretch, speed):
    track = replace(sprint([(0, 0), (600, 0), (600, 10), (600, 300)], **stretch), run_off=0.5)
    track = with_node(track, 2, width=10 * math.sqrt(2))
    car = Vehicle(top_speed=speed, acceleration=90, grip=90)
    race = alone(replace(track, vehicle=car, off_road="asphalt"))
    state = hold(race, 25, throttle=1)
    assert (state.speed, state.heading) == (0, 0)
    assert state.position[0] + car.length / 2 == pytest.approx(606.2, abs=0.01)
    assert [each.detail for each in events(race.recording(), "barrier")] == [2]
    assert hold(race, 1, throttle=-1).position[0] < state.position[0] - 2


def test_a_glancing_hit_scrapes_along_and_costs_more_the_steeper_it_is():
    kept = []
    for angle in (5, 15, 30, 45):
        turn = math.radians(angle)
        bend = [(0, 0), (300, 0), (300 + 600 * math.cos(turn), 600 * math.sin(turn))]
        track = replace(sprint(bend, barrier="both"), off_road="asphalt")
        race = alone(replace(track, vehicle=Vehicle(top_speed=40)))
        hold(race, 9, throttle=1)
        state = hold(race, 6)
        assert state.heading == pytest.approx(angle, abs=1)
        assert len(events(race.recording(), "barrier")) == 1
        assert_solid(race)
        kept.append(state.speed / 40)
    assert kept == sorted(kept, reverse=True)
    assert 0.3 < kept[-1] < 0.6 < 0.9 < kept[0] < 0.99


def test_a_barrier_is_as_solid_from_behind():
    race = alone(with_node(sprint([(0, 0), (100, 0), (900, 0)]), 2, barrier="left"))
    while (state := race.state(0)).position[0] < 400:
        aside = (20 if state.position[0] < 150 else 0) - state.position[1]
        turn = state.heading - min(max(3 * aside, -25), 25)
        hold(race, 0.1, throttle=20 - state.speed, steering=turn / 60)
    assert state.position[1] == pytest.approx(6.2 + 0.2 + CAR.width / 2, abs=0.3)
    assert_solid(race)


@pytest.mark.parametrize("seed", range(6))
def test_no_wild_driving_or_shoving_gets_a_car_through(seed):
    rng, car = random.Random(seed), VEHICLES[("touring", "formula", "model")[seed % 3]]
    size, stretch = car.width / CAR.width, ({"barrier": "both"}, {"span": "tunnel"})[seed % 2]
    track = ring(rng.choice([5, 9, 40]), 45 * size, width=7 * size, **stretch)
    track = replace(track, vehicle=car, shape=rng.choice(["straight", "smooth"]))
    race = Race(track, RaceSettings(cars=6, laps=9, human=True, player=3, seed=seed))
    for _ in range(30):
        controls = {"throttle": rng.choice([1, 1, 1, -1]), "steering": rng.uniform(-0.6, 0.4)}
        hold(race, 0.3 if size < 1 else 1, **controls)
    assert events(race.recording(), "barrier")
    assert_solid(race)
    assert deepest_overlap(race.recording(), car) < 0.05 * size


@pytest.mark.parametrize("speed", [5, 70, 90])
def test_a_car_that_is_rammed_against_a_wall_stays_on_this_side(speed):
    geometry = compile_track(sprint([(0, 0), (400, 0)], width=20, barrier="left"))
    walls, cars = Walls(geometry, wall_lines(geometry), 4096), [Body(CAR), Body(CAR)]
    parked, ram = cars
    parked.x, parked.y, ram.x, ram.dx, ram.dy = 100, 11.2, 100, 0, 1
    for _ in range(40):
        ram.y += speed * ram.tick
        separate(cars, lambda *_: True, lambda car, start: walls.confine(cars[car], start))
        assert ram.y + CAR.length / 2 - 0.01 < parked.y - CAR.width / 2 <= 12.4 - CAR.width
        ram.speed = speed
    assert parked.y == pytest.approx(12.4 - CAR.width / 2, abs=0.01)


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_drivers_race_between_walls_and_through_the_opening_at_a_fork(shape):
    race = raced(walled(shape=shape), cars=6, laps=1, seed=1)
    recording = race.recording()
    assert 0 < len(events(recording, "branch")) < 6 == len(events(recording, "finish"))
    assert not events(recording, "barrier") + events(recording, "reset")


@pytest.mark.parametrize("height", [0, 1, 2, 3, 8])
@pytest.mark.parametrize("stretch", [{"barrier": "both"}, {"span": "bridge"}])
def test_the_walls_of_one_deck_stop_no_car_on_another(height, stretch):
    points = [(0, 0), (200, 0), (250, 50), (200, 100, height), (100, 60, height)]
    race = raced(sprint([*points, (100, -100, height)], **stretch), cars=1)
    assert [each.kind for each in race.recording().events] == ["finish"]


@pytest.mark.parametrize(("grade", "bank"), [(0.6, 0), (-0.4, 0), (0, 45), (0, -45)])
def test_a_wall_is_solid_on_a_hill_and_on_a_bank(grade, bank):
    for steering in (-0.05, 0.05):
        race = alone(sprint([(0, 0, 0), (900, 0, 900 * grade)], bank=bank, span="tunnel"))
        hold(race, 6, throttle=1)
        hold(race, 5, throttle=1, steering=steering)
        assert events(race.recording(), "barrier")
        assert_solid(race)


def test_the_last_digit_of_numpys_functions_changes_no_scrape(monkeypatch):
    def scraped():
        race = alone(replace(ring(9, 60, barrier="both"), shape="smooth"))
        hold(race, 12, throttle=1)
        assert events(race.recording(), "barrier")
        return race.recording().positions

    first = scraped()
    for name in ("hypot", "sin", "cos", "tan", "arctan2"):
        exact = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *given, f=exact: np.nextafter(f(*given), np.inf))
    assert np.array_equal(scraped(), first)
