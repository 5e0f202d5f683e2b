"""Files of things that move: a car's run, a simulation's trace, and a racing line's points."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..errors import TrackwrightError
from ..level import Origin
from ..recording import Recording, Run, as_arrays
from .axes import AXES, AxesName
from .files import PathLike, naming, read_bytes
from .globe import to_metres
from .gps import fixes
from .gps.gpx_text import timed_fixes
from .gps.places import near_the_rest
from .kinds import FileKind
from .overwriting import write_output
from .tables.columns import POINTS_HEADER, TRACE_HEADER
from .tables.log_csv import read_log, refuse_second_car

_DECIMALS = 6


def read_run(path: PathLike, *, origin: Origin | None = None, axes: AxesName = "blender") -> Run:
    """One car's log: GPX, or CSV of `t` with `x`, `y` and optionally `z`, or with degrees.

    `origin` is the level's. It places latitudes and longitudes, and brings `x` and `y` along if
    they lie where the level was moved from. `axes` names the engine that they are from.
    """
    with naming("read", path):
        if origin is not None:
            inputs.require(origin, Origin, "the origin")
        if not isinstance(axes, str) or axes not in AXES:
            inputs.refuse(axes, "the value of axes", f"one of {', '.join(AXES)}")
    run = read_as_written(path, origin)
    if run.gps:
        return run
    points = on_blenders_axes(run.points, axes)
    if origin and origin.latitude is None:
        moved = points - origin.position[: points.shape[1]]
        points = min(points, moved, key=lambda each: float(np.abs(each).mean()))
    return replace(run, points=points)


def read_as_written(path: PathLike, origin: Origin | None) -> Run:
    """With `x`, `y` and `z` as the file has them. Degrees become the level's metres."""
    with naming("read", path):
        data, name = read_bytes(Path(path)), Path(path).stem
        if Path(path).suffix.lower() == ".gpx":
            return _from_fixes(*timed_fixes(data), origin, name)
        table = read_log(data)
        columns = table.columns
        refuse_second_car(table)
        if len(backward := table.rows[1:][np.diff(columns["t"]) < 0.0]):
            raise TrackwrightError(f"the time goes back in row {backward[0]}")
        if "latitude" in columns:
            degrees = np.column_stack([columns["latitude"], columns["longitude"]])
            near = near_the_rest(*degrees.T)
            return _from_fixes(columns["t"][near], degrees[near], origin, name)
    points = np.stack([columns[axis] for axis in "xyz" if axis in columns], axis=-1)
    return Run(columns["t"], points, name)


def on_blenders_axes(points: Floats, axes: str) -> Floats:
    """In metres. Two columns are the engine's two level axes."""
    engine = AXES[axes]
    own = [i for i in range(3) if engine.order[i] < points.shape[1]]
    turned = np.empty_like(points)
    turned[:, [engine.order[i] for i in own]] = points * [engine.signs[i] for i in own]
    return turned / engine.units_per_metre


def _from_fixes(times: Floats, degrees: Floats, origin: Origin | None, name: str) -> Run:
    """Without spikes, and without heights, which are too poor to tell a bridge from its road."""
    if origin is None or origin.latitude is None or origin.longitude is None:
        raise TrackwrightError(
            "it holds latitudes and longitudes, and the level has no origin on the globe; "
            "make the level from a GPX, GeoJSON or map file, or log x and y in its metres"
        )
    if not len(times):
        raise TrackwrightError("its points are not of one place")
    points = to_metres(degrees[:, 0], degrees[:, 1], origin)
    times, new = fixes.ticked(times, points)
    times, points = times[new], points[new]
    sound = fixes.sound_fixes(times, points / origin.scale)
    return Run(times[sound], points[sound], name, gps=True)


def write_run(run: Run, path: PathLike) -> None:
    """Write what `read_run` reads."""
    with naming("write", path):
        run = as_arrays(run)
        columns = [_finite(run.times, "the run's times"), _finite(run.points, "the run's points")]
    _write(path, FileKind.RUN, "txyz"[: 1 + run.points.shape[1]], columns)


def write_trace(recording: Recording, path: PathLike) -> None:
    """Write `t,car,x,y,z,heading,speed` for each car at each step, with headings in degrees.

    A car that is away has no row.
    """
    with naming("write", path):
        inputs.require(recording, Recording, "the recording")
        step, positions, headings, speeds = (
            _finite(getattr(recording, name), f"the recording's {name}")
            for name in ("step", "positions", "headings", "speeds")
        )
        if step.ndim or positions.shape[2:] != (3,):
            raise TrackwrightError("the recording needs one step, and positions of 3 numbers")
        rows, cars, _ = positions.shape
        if not headings.size == speeds.size == rows * cars:
            raise TrackwrightError("the recording needs a heading and a speed for each position")
        away = np.zeros(rows * cars) if recording.away is None else recording.away
        here = _finite(away, "the recording's away").ravel() == 0.0
        if here.size != rows * cars:
            raise TrackwrightError("the recording's away needs a value for each position")
    columns = [
        np.repeat(np.arange(rows) * step, cars),
        np.tile(np.arange(cars, dtype=np.float64), rows),
        positions.reshape(-1, 3),
        180.0 - (180.0 - np.degrees(headings.ravel())) % 360.0,
        speeds.ravel(),
    ]
    _write(path, FileKind.TRACE, TRACE_HEADER, [column[here] for column in columns])


def write_points(points: Floats, speeds: Floats, path: PathLike) -> None:
    """Write `x,y,z,speed` for (n, 3) points of a racing line."""
    _write(path, FileKind.POINTS, POINTS_HEADER, [points, speeds])


def _finite(given: Any, what: str) -> Floats:
    numbers = inputs.floats(given, what)
    if not (np.abs(numbers) < inputs.LARGEST).all():
        raise TrackwrightError(f"{what} must be finite, and below {inputs.LARGEST:g}")
    return numbers


def _write(path: PathLike, kind: FileKind, header: Sequence[str], columns: list[Floats]) -> None:
    table = np.column_stack(columns).round(_DECIMALS) + 0.0
    row = ",".join(["%.15g"] * len(header)) + "\n"
    # In blocks, because a long trace as Python floats takes many times the memory of its text.
    blocks = np.array_split(table, len(table) // 10_000 + 1)
    body = "".join(row * len(block) % tuple(block.ravel().tolist()) for block in blocks)
    write_output(path, kind, ",".join(header) + "\n" + body)
