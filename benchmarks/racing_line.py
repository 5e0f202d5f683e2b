# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["trackwright", "trajectory-planning-helpers==0.79", "quadprog==0.1.13", "scipy"]
#
# [tool.uv]
# # The quadprog that trajectory-planning-helpers pins does not work.
# override-dependencies = ["quadprog==0.1.13"]
#
# [tool.uv.sources]
# trackwright = { path = "..", editable = true }
# ///
"""The racing line beside trajectory-planning-helpers: `uv run benchmarks/racing_line.py`.

Speed: on Spa, the reference's `calc_splines` and `opt_min_curv` (`w_veh=1.5`, `kappa_bound=0.12`)
run once, since that takes most of a minute. Ours is all of `optimise_line` at a clearance of
0.75 m, from Track to Track with its checks, at its best of the runs just before and just after.

Lap time: on each circuit's published line, our speed profile beside `calc_vel_profile` with the
touring car's limits, a friction ellipse and no drag. The reference needs curvatures. Those of the
path that our cars drive compare the two speed models, and have the target. Those of a periodic
spline through the published points keep their small wobbles, which our path steadies: that gap is
printed.

Growth: Spa beside Spa with ten nodes for each one, spread evenly across the same sectors. Memory is
tracemalloc's peak. Linear growth gives 10, and the target leaves half as much again for caches and
for iteration counts.

`--quick` leaves out the reference's optimiser.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import trajectory_planning_helpers as tph
from measure import Figure, best_times, circuit_path, peak_memory, report
from scipy.interpolate import CubicSpline

from circuits import CIRCUITS
from trackwright import Node, Track, Vehicle, compile_track, load, optimise_line, speed_profile
from trackwright.arrays import Floats

CLEARANCE = 0.75


def circuit(points: Floats, widths: Floats, headings: list[float | None]) -> Track:
    rows = zip(points.tolist(), widths.tolist(), headings, strict=True)
    nodes = tuple(
        Node(i, (x, y, 0.0), width, heading=heading, next=(i + 1) % len(points))
        for i, ((x, y), width, heading) in enumerate(rows)
    )
    return Track(nodes=nodes)


def subdivided(track: Track, parts: int) -> Track:
    geometry = compile_track(track)
    shares = np.arange(parts)[:, None] / parts
    left, right = (
        (edge[:, None] + shares * (np.roll(edge, -1, axis=0) - edge)[:, None]).reshape(-1, 2)
        for edge in (geometry.left[:, :2], geometry.right[:, :2])
    )
    x, y = (right - left).T
    return circuit((left + right) / 2.0, np.hypot(x, y), np.degrees(np.arctan2(x, -y)).tolist())


def reference_line(rows: Floats) -> None:
    _, _, matrix, normals = tph.calc_splines.calc_splines(np.vstack([rows[:, :2], rows[:1, :2]]))
    tph.opt_min_curv.opt_min_curv(rows, normals, matrix, kappa_bound=0.12, w_veh=2 * CLEARANCE)


def spline_curvatures(closed: Floats) -> Floats:
    along = np.append(0.0, np.cumsum(np.hypot(*np.diff(closed, axis=0).T)))
    spline = CubicSpline(along, closed, bc_type="periodic")
    (dx, dy), (ddx, ddy) = spline(along[:-1], 1).T, spline(along[:-1], 2).T
    return (dx * ddy - dy * ddx) / np.hypot(dx, dy) ** 3


def polyline_curvatures(closed: Floats) -> Floats:
    """The turn at each point over the mean length of its two links."""
    links = np.diff(closed[:, 0] + 1j * closed[:, 1])
    arriving = np.roll(links, 1)
    return 2.0 * np.angle(links / arriving) / (np.abs(links) + np.abs(arriving))


def reference_lap_time(closed: Floats, curvatures: Floats, vehicle: Vehicle) -> float:
    lengths = np.hypot(*np.diff(closed, axis=0).T)
    ends = (0.0, vehicle.top_speed)
    speeds = tph.calc_vel_profile.calc_vel_profile(
        ax_max_machines=np.array([(speed, vehicle.acceleration) for speed in ends]),
        ggv=np.array([(speed, vehicle.braking, vehicle.grip) for speed in ends]),
        kappa=curvatures,
        el_lengths=lengths,
        closed=True,
        drag_coeff=0.0,
        m_veh=1000.0,
        v_max=vehicle.top_speed,
        dyn_model_exp=2.0,
    )
    return float(np.sum(2.0 * lengths / (speeds + np.roll(speeds, -1))))


def lap_times() -> Iterator[Figure]:
    """Gaps are percentages of the reference's time."""
    same_path, by_spline = {}, {}
    for name in CIRCUITS:
        points = np.loadtxt(circuit_path(name, "racelines"), delimiter=",")
        track = circuit(points, np.full(len(points), 10.0), [None] * len(points))
        profile = speed_profile(compile_track(track))
        for gaps, closed, curvatures in (
            (same_path, profile.routes[0].points[:, :2], polyline_curvatures),
            (by_spline, np.vstack([points, points[:1]]), spline_curvatures),
        ):
            theirs = reference_lap_time(closed, curvatures(closed), track.vehicle)
            gaps[name] = 100.0 * (profile.lap_time / theirs - 1.0)
    ours, spline = (
        ", ".join(f"{name} {gap:+.2f}" for name, gap in each.items())
        for each in (same_path, by_spline)
    )
    worst, detail = max(map(abs, same_path.values())), f"{ours}; by a spline: {spline}"
    yield Figure("Worst lap time gap on the same path, %", worst, detail, at_most=0.5)


def growth(track: Track) -> Iterator[Figure]:
    tracks = (track, subdivided(track, 10))
    for objective in ("curvature", "time"):
        jobs = [
            partial(optimise_line, each, clearance=CLEARANCE, objective=objective)
            for each in tracks
        ]
        for what, unit, (small, large) in (
            ("Time", "s", best_times(*jobs, repeats=3)),
            ("Memory", "MB", [peak_memory(job) / 1e6 for job in jobs]),
        ):
            name = f"{what} at ten times the nodes, {objective}"
            yield Figure(name, large / small, f"{small:.3g} {unit} to {large:.3g} {unit}", None, 15)


def speed(track: Track) -> Figure:
    job = partial(optimise_line, track, clearance=CLEARANCE)
    rows = np.loadtxt(circuit_path("Spa"), delimiter=",")
    (before,) = best_times(job)
    (theirs,) = best_times(partial(reference_line, rows), repeats=1)
    ours = min(before, *best_times(job))
    detail = f"{ours * 1e3:.1f} ms against {theirs:.1f} s"
    return Figure("Times as fast as the reference on Spa", theirs / ours, detail, at_least=1000)


def figures() -> Iterator[Figure]:
    spa = load(circuit_path("Spa")).track()
    yield from lap_times()
    yield from growth(spa)
    if "--quick" not in sys.argv:
        yield speed(spa)


if __name__ == "__main__":
    sys.exit(report(figures()))
