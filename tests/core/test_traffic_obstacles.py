"""Traffic among things that it does not drive: going round them, following and giving way."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import trace_checker as checker
from support.towns import mirrored, paved, polar, road, star, starting_at, town
from trackwright import Link, Obstacle, TrackwrightError, Traffic, TrafficSettings, cars_that_fit


def street(length=400, **link):
    return town([(0, 0), (length, 0)], [Link(1, 2, **link)])


def drive(roads, obstacles, **options):
    """`obstacles` gives them for each time. In the trace, they come after the cars."""
    traffic = Traffic(roads, TrafficSettings(overtaking=True, **options), obstacles=obstacles(0.0))
    while not traffic.done:
        traffic.set_obstacles(obstacles(traffic.time))
        traffic.step()
    cars = checker.trace_of(traffic.recording())
    assert checker.jumps(cars) == []
    rows = [obstacles(time) for time in cars.times]
    places = np.array([[complex(*each.position[:2]) for each in row] for row in rows])
    forwards = np.exp(1j * np.array([[each.heading for each in row] for row in rows]))
    everything = replace(
        cars,
        places=np.hstack([cars.places, places]),
        forwards=np.hstack([cars.forwards, forwards]),
        heights=np.hstack([cars.heights, np.zeros(places.shape)]),
    )
    assert checker.overlaps(everything) == []
    return traffic, cars


def parked(*places):
    return lambda _: [Obstacle(place) for place in places]


def passes(trace, x=200.0):
    """Eastbound and westbound."""
    beyond = (trace.places.real > x).astype(int)
    return [np.count_nonzero(np.diff(beyond, axis=0) == way) for way in (1, -1)]


def hardest_braking(trace):
    return -np.diff(trace.speeds, axis=0).min() / trace.step


@pytest.mark.parametrize(
    ("lanes", "blocked"), [(1, [-1.75]), (2, [-1.75]), (2, [-5.25]), (3, [-5.25, -8.75])]
)
@pytest.mark.parametrize("side", [1, -1])
def test_cars_drive_round_a_stopped_obstacle(lanes, blocked, side):
    roads = street(lanes=lanes) if side == 1 else mirrored(street(lanes=lanes))
    obstacles = parked(*((200.0, side * y) for y in blocked))
    traffic, trace = drive(roads, obstacles, cars=8, seconds=200.0, step=0.25)
    assert min(passes(trace)) >= 12
    assert hardest_braking(trace) < 5.0
    assert checker.off_paving(trace, paved(traffic.network)) == []
    eastbound = trace.forwards.real > 0.9
    assert (side * trace.places.imag[eastbound] > 1.0).any() == (lanes == 1)


@pytest.mark.parametrize(
    ("link", "blocked"),
    [({}, [-1.75, 1.75]), ({"median": 2.0}, [-2.75]), ({"lanes": 2}, [-1.75, -5.25])],
)
def test_cars_wait_where_no_lane_is_free(link, blocked):
    obstacles = parked(*((200.0, y) for y in blocked))
    _, trace = drive(street(**link), obstacles, cars=6, seconds=100.0, step=0.25)
    assert passes(trace)[0] == 0
    assert not trace.speeds[-1].any()


def test_a_row_of_parked_cars_on_each_side_holds_up_neither_side_for_good():
    places = [(150.0, -1.75), (160.0, -1.75), (172.0, -1.75), (260.0, 1.75)]
    _, trace = drive(street(), parked(*places), cars=14, seconds=400.0, step=0.25)
    assert min(passes(trace)) >= 20
    assert checker.long_stands(trace, 120.0) == []


@pytest.mark.parametrize(("lanes", "line"), [(1, 0.0), (2, -5.0)])
def test_no_car_pulls_out_through_something_that_stands_between_wide_lanes(lanes, line):
    places = [(200.0, -2.5), *((x, line) for x in range(60, 195, 6))]
    drive(street(lanes=lanes, lane_width=5.0), parked(*places), cars=6, seconds=60.0, step=0.25)


def test_no_car_borrows_the_oncoming_lane_in_a_tight_bend():
    roads = town([polar(20, 30 * i) for i in range(7)], road(range(1, 8)))
    _, trace = drive(roads, lambda _: [Obstacle((0.0, 21.3), math.pi)], cars=2, seconds=60.0)
    assert not trace.speeds[-1].any()


@pytest.mark.parametrize("told", [True, False])
def test_a_moving_obstacle_is_followed_and_passed_once_it_has_stopped(told):
    def player(time):
        speed = 5.0 * (told and time < 60.0)
        return [Obstacle((420.0 + 5.0 * min(time, 60.0), -1.75), speed=speed)]

    roads = starting_at(town([(0, 0), (400, 0), (1500, 0)], road([1, 2, 3])), {1})
    _, trace = drive(roads, player, cars=3, seconds=110.0)
    assert trace.speeds[590] == pytest.approx(5.0, abs=0.1)
    assert trace.places[600].real.max() < 720.0 < trace.places[-1].real.min()


def test_a_racer_that_cuts_in_stops_nobody_dead():
    roads = starting_at(town([(0, 0), (20, 0), (900, 0)], road([1, 2, 3])), {1})
    traffic = Traffic(roads, TrafficSettings(cars=1))
    for _ in range(100):
        traffic.step()
    x, before = traffic.poses().positions[0, 0], traffic.poses().speeds[0]
    for i in range(30):
        traffic.set_obstacles([Obstacle((x + 6.0 + 3.0 * i, -1.75), speed=30.0)])
        traffic.step()
        assert traffic.poses().speeds[0] > 0.9 * before


@pytest.mark.parametrize("seed", range(3))
def test_cars_keep_out_of_a_junction_that_a_racer_is_about_to_cross(seed):
    def racer(time):
        return [Obstacle((-150.0 + 30.0 * (time % 10.0), 0.0), speed=30.0)]

    # The racer's road is one that no car could come back from.
    links = [Link(1, 2, one_way=True), (1, 3), Link(4, 1, one_way=True), (1, 5)]
    roads = replace(star(), links=town([], links).links)
    _, trace = drive(roads, racer, cars=8, seconds=100.0, seed=seed)
    assert np.count_nonzero(np.diff(trace.places.imag > 0.0, axis=0)) > 15


def test_no_car_starts_near_an_obstacle_that_is_there_from_the_start():
    obstacles = [Obstacle((x, -1.75)) for x in range(100, 200, 8)]
    traffic = Traffic(street(), TrafficSettings(cars=45), obstacles=obstacles)
    x, y, _ = traffic.poses().positions.T
    assert not np.any((y < 0.0) & (x > 90.0) & (x < 205.0))
    with pytest.raises(TrackwrightError, match="cars fit between the obstacles"):
        Traffic(street(), TrafficSettings(cars=cars_that_fit(street())), obstacles=obstacles)


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.integers(2, 24), st.floats(-7.0, 7.0), st.floats(-3.2, 3.2)),
        max_size=4,
        min_size=1,
        unique_by=lambda each: each[0],
    ),
    st.integers(1, 2),
    st.sampled_from([2.6, 3.5, 5.0]),
    st.sampled_from([0.1, 0.5]),
)
def test_no_car_touches_another_or_an_obstacle_wherever_those_lie(wrecks, lanes, width, step):
    roads = star((0, 120, 180), "light", length=160.0, lanes=lanes, lane_width=width)
    obstacles = [Obstacle((6.0 * x, y), heading) for x, y, heading in wrecks]
    drive(roads, lambda _: obstacles, cars=20, seconds=90.0, step=step)
