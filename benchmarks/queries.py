"""The queries that a game makes every frame, beside shapely 2, on Spa.

Locating: 100,000 seeded points, as sector and progress from `Locator.locate_many`, against the
sector alone from an `STRtree` of the sectors' polygons. Both indexes and shapely's points are made
before the clock starts, and shapely is given its faster of `intersects` and `within`. There are
three sets: on the road, in a band twice as wide, and anywhere in the circuit's bounding box.

Tracking: a lap at 50 m/s and 60 frames a second, weaving across the road, through
`Tracker.update`, against `line_locate_point(centre_line, Point(x, y))`. The same lap is then
tracked with every sector cut into ten.

Off the road: a lap along each side, 0.5 m, 1.5 m and 2.5 m into the 3 m run-off, and 0.5 m, 3 m and
20 m beyond it, against laps 2 m inside the edges. The figure is that of the worst distance.
"""

import math
import sys
from collections.abc import Callable, Iterator

import numpy as np
import shapely
from measure import ROOT, SAME_COST, Figure, best_times, circuit_path, report

from trackwright import Locator, Tracker, TrackGeometry, compile_track, load, pose_at

sys.path.append(str(ROOT / "tests"))
from support.driving import subdivided

POINTS = 100_000
SPEED = 50.0
RATE = 60.0
OFF_THE_ROAD = {"in the run-off": (0.5, 1.5, 2.5), "beyond the run-off": (3.5, 6.0, 23.0)}
"""Metres from the road's edge."""

Lap = list[tuple[float, float, float]]


def scatter(geometry: TrackGeometry, spread: float) -> np.ndarray:
    """Random points in a band `spread` times as wide as the road."""
    random = np.random.default_rng(1)
    corners = geometry.sectors.corners[random.integers(len(geometry.sectors), size=POINTS), :, :2]
    u, v = random.random((2, POINTS))
    v = 0.5 + (v - 0.5) * spread
    weights = np.stack([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)], axis=1)
    return np.einsum("pc,pcd->pd", weights, corners)


def locating(geometry: TrackGeometry, name: str, points: np.ndarray) -> Figure:
    locator = Locator(geometry)
    tree = shapely.STRtree(shapely.polygons(geometry.sectors.corners[:, :, :2]))
    theirs = shapely.points(points)
    expected = np.full(POINTS, -1)
    hits, sectors = tree.query(theirs, predicate="intersects")
    expected[hits] = sectors
    if not np.array_equal(locator.locate_many(points).sector, expected):
        sys.exit("The locator and shapely disagree.")
    ours, *rivals = best_times(
        lambda: locator.locate_many(points),
        lambda: tree.query(theirs, predicate="intersects"),
        lambda: tree.query(theirs, predicate="within"),
        repeats=9,
    )
    detail = f"{ours * 1e3:.1f} ms against {min(rivals) * 1e3:.1f} ms"
    return Figure(f"Locating {name}, speed-up", min(rivals) / ours, detail, at_least=8.0)


def driving(geometry: TrackGeometry, lap: Lap) -> Callable[[], None]:
    def drive() -> None:
        tracker = Tracker(geometry)
        for time, x, y in lap:
            tracker.update(time, x, y)
        if abs(tracker.progress - geometry.length) > 2.0 * SPEED / RATE:
            sys.exit("The tracker lost the car.")

    return drive


def tracking(geometry: TrackGeometry) -> Iterator[Figure]:
    lap = [
        (station / SPEED, *pose_at(geometry, station, 0.8 * np.sin(station / 60.0)).position[:2])
        for station in np.arange(0.0, geometry.length, SPEED / RATE).tolist()
    ]
    centre_line = shapely.LineString(geometry.centres[[*geometry.topology.main, 0], :2])

    def project() -> None:
        for _, x, y in lap:
            shapely.line_locate_point(centre_line, shapely.Point(x, y))

    denser = compile_track(subdivided(geometry.track, 10))
    jobs = driving(geometry, lap), driving(denser, lap), project
    ours, dense, theirs = (each / len(lap) * 1e6 for each in best_times(*jobs, repeats=15))
    detail = f"{ours:.2f} µs against {theirs:.1f} µs"
    yield Figure("Tracker update, speed-up", theirs / ours, detail, at_least=15.0)
    detail = f"{dense:.2f} µs against {ours:.2f} µs"
    yield Figure(
        "Tracker update, cost at ten times the nodes", dense / ours, detail, at_most=SAME_COST
    )


def beside(geometry: TrackGeometry, metres: float, side: float) -> Lap:
    """A lap that leaves the road at the start, and stays that far from one edge."""
    lap = []
    for station in np.arange(0.0, geometry.length, SPEED / RATE).tolist():
        middle, edge = (np.array(pose_at(geometry, station, x).position[:2]) for x in (0.0, side))
        reach = (1.0 + metres / math.dist(middle, edge)) * min(station / 50.0, 1.0)
        lap.append((station / SPEED, *(middle + reach * (edge - middle)).tolist()))
    return lap


def straying(geometry: TrackGeometry, laps: list[Lap], off_track: bool) -> Callable[[], None]:
    def drive() -> None:
        for lap in laps:
            tracker = Tracker(geometry)
            for time, x, y in lap:
                tracker.update(time, x, y)
            if tracker.off_track != off_track:
                sys.exit("The car is not where it is meant to be.")

    return drive


def off_the_road(geometry: TrackGeometry) -> Iterator[Figure]:
    for name, gaps in OFF_THE_ROAD.items():
        jobs = []
        for gap in (-2.0, *gaps):
            laps = [beside(geometry, gap, side) for side in (-1.0, 1.0)]
            jobs.append(straying(geometry, laps, gap > geometry.track.run_off))
        road, *others = (each / (2 * len(laps[0])) * 1e6 for each in best_times(*jobs, repeats=9))
        detail = f"{', '.join(f'{each:.2f}' for each in others)} µs against {road:.2f} µs"
        yield Figure(f"Tracker update, cost {name}", max(others) / road, detail, at_most=6.0)


def figures() -> Iterator[Figure]:
    geometry = compile_track(load(circuit_path("Spa")).track())
    yield locating(geometry, "points on the road", scatter(geometry, 1.0))
    yield locating(geometry, "points on and beside the road", scatter(geometry, 2.0))
    low, high = geometry.centres[:, :2].min(axis=0), geometry.centres[:, :2].max(axis=0)
    anywhere = np.random.default_rng(1).uniform(low, high, (POINTS, 2))
    yield locating(geometry, "points anywhere on the map", anywhere)
    yield from tracking(geometry)
    yield from off_the_road(geometry)


if __name__ == "__main__":
    sys.exit(report(figures()))
