"""Laying a logged run on its track, by trying the axes and origins that its file may use."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, dot, norm, running_total
from ..level import Origin, Track, Vec3
from ..line.drift import on_the_road, steadied
from ..recording import Run
from ..track.geometry import TrackGeometry, blocking, compile_track
from ..track.nearest import nearest_road
from .axes import AXES
from .files import PathLike
from .runs import on_blenders_axes, read_as_written
from .tables.columns import LENGTHS

_SAMPLES = 400
_FITS = 0.3  # The share of a run that is on the track, from which it may be a run of that track.
_AS_WELL = 0.2  # Two such shares that are this close tell nothing.
_PLAINLY = 0.8
_DOT = 0.2  # Of the size that a run should have.
_UNITS = ("cm", "mm", "ft", "km")
_ZERO = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class PlacedRun:
    run: Run
    """In the level's coordinates."""
    notes: tuple[str, ...] = ()
    """Whole sentences on what had to be decided, or on why it misses the track."""


@dataclass(frozen=True, eq=False)
class _Reading:
    axes: str
    points: Floats
    share: float
    """Of its length, on the track."""
    spread: float
    """How far across that part is. In too small a unit, a run is a dot that may be on the road."""
    forward: bool
    height: float
    """Its usual distance above or below the road."""


def read_run_for(
    path: PathLike,
    track: Track,
    origin: Origin | None = None,
    *,
    axes: str | None = None,
    level_axes: str = "blender",
    scale: float = 1.0,
    offset: Vec3 = _ZERO,
) -> PlacedRun:
    """The reading of a run that lies on the track. `origin` is the level's.

    With no `axes` it may be on Blender's or on `level_axes`. It may be in the level's coordinates,
    or in those of the level's file, whose places were multiplied by `scale`, less `offset`.
    """
    run, geometry = read_as_written(path, origin), compile_track(track)
    if blocking(geometry) or not len(geometry.sectors):
        points = run.points if run.gps else on_blenders_axes(run.points, axes or "blender")
        return PlacedRun(replace(run, points=points))
    if run.gps:
        return _from_gps(geometry, run)
    frames = [(scale, offset), (1.0, offset), (1.0, _ZERO)]
    if origin and origin.latitude is None:
        frames.insert(1, (scale, origin.position))

    def readings(names: list[str], unit: float = 1.0) -> list[_Reading]:
        turned = {name: on_blenders_axes(run.points, name) * unit for name in names}
        return [
            _judged(geometry, name, points * factor - shift[: points.shape[1]])
            for name, points in turned.items()
            for factor, shift in dict.fromkeys(frames)
        ]

    best, notes = _choice(readings([axes] if axes else ["blender", level_axes]), run.name)
    if best.axes != "blender" and not axes:
        notes.insert(0, f"The run {run.name} is read on the level's axes, {best.axes}.")
    if best.share < _PLAINLY - _AS_WELL:
        ways = [(f"it would fit with --axes {x.axes}", x) for x in readings(list(AXES))]
        for unit in _UNITS:
            advice = f"it would fit in {unit}, so put that in its header, as in 'x ({unit})'"
            ways += [(advice, each) for each in readings([best.axes], LENGTHS[unit])]
        notes += _hint(geometry, best, ways, run.name)
    return PlacedRun(replace(run, points=best.points), tuple(notes))


def _from_gps(geometry: TrackGeometry, run: Run) -> PlacedRun:
    run = on_the_road(geometry, steadied(geometry, run))
    reading = _judged(geometry, "blender", run.points)
    if not reading.share:
        away = _apart(geometry, run.points)
        note = (
            f"The run {run.name} is {away:,.0f} m from the track; check that it is of this place."
        )
        return PlacedRun(run, (note,))
    if not reading.forward:
        return PlacedRun(run, (f"The run {run.name} goes against the track's direction.",))
    return PlacedRun(run)


def _judged(geometry: TrackGeometry, axes: str, points: Floats) -> _Reading:
    """By places at even distances, so that standing still counts for nothing."""
    along = running_total(norm(np.diff(points, axis=0)))
    rows = np.minimum(np.searchsorted(along, np.linspace(0.0, along[-1], _SAMPLES)), len(along) - 1)
    some = np.pad(points[rows], ((0, 0), (0, 3 - points.shape[1])))
    near = nearest_road(geometry, some, len(geometry.sectors))
    on = near.beside <= max(geometry.track.run_off, float(np.median(geometry.widths)) / 4.0)
    moves = points[rows] - points[np.maximum(rows - 1, 0)]
    ahead = dot(moves, geometry.forward[geometry.sectors.source[near.sectors]])[on]
    height = np.abs(near.above[on]).mean() if on.any() and points.shape[1] == 3 else 0.0
    spread = float(np.ptp(some[on, :2], axis=0).max()) if on.any() else 0.0
    return _Reading(
        axes, points, float(on.mean()), spread, bool(np.sign(ahead).sum() >= 0), float(height)
    )


def _choice(readings: list[_Reading], name: str) -> tuple[_Reading, list[str]]:
    """The earliest of those that fit best."""
    widest = max(each.spread for each in readings)
    fitting = [x for x in readings if x.share >= _FITS and x.spread >= _DOT * widest]
    if not fitting:
        return readings[0], []
    most = max(each.share for each in fitting)
    fitting = [each for each in fitting if each.share >= most - _AS_WELL]
    lowest = min(each.height for each in fitting)
    fitting = [each for each in fitting if each.height <= 2.0 * lowest + 2.0]
    best, *others = [each for each in fitting if each.forward] or fitting
    for other in others:
        if other.axes != best.axes and not np.allclose(other.points, best.points, 0.0, 1e-3):
            return best, [
                f"The run {name} lies on the track on both {best.axes} and {other.axes} axes, and "
                f"is read on the first; --axes {other.axes} reads it the other way."
            ]
    return best, []


def _hint(
    geometry: TrackGeometry, best: _Reading, ways: list[tuple[str, _Reading]], name: str
) -> list[str]:
    ours, theirs = (np.ptp(each[:, :2], axis=0).max() for each in (best.points, geometry.centres))
    ways = [way for way in ways if way[1].share >= _PLAINLY and way[1].spread > _DOT * theirs]
    if ways:
        advice, _ = max(ways, key=lambda way: way[1].forward)
        return [f"The run {name} is mostly off the track; {advice}."]
    if best.share >= _FITS:
        return []
    return [
        f"The run {name} is mostly off the track: it is {ours:,.0f} m across and the track "
        f"{theirs:,.0f} m, and their middles are {_apart(geometry, best.points):,.0f} m apart; "
        "check its units, its origin and its axes (--axes)."
    ]


def _apart(geometry: TrackGeometry, points: Floats) -> float:
    ours, theirs = (x.min(axis=0)[:2] + x.max(axis=0)[:2] for x in (points, geometry.centres))
    return float(norm(ours - theirs)) / 2.0
