"""CSV of things that move: a car's run, a simulation's trace, and a racing line's points."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..errors import TrackwrightError
from ..recording import Recording, Run, as_arrays
from .columns import POINTS_HEADER, RUN_COLUMNS, RUN_ORDERS, TRACE_HEADER
from .files import PathLike, naming, read_bytes
from .kinds import FileKind
from .limits import MOST_ROWS
from .overwriting import write_output
from .table import read_table

_DECIMALS = 6


def read_run(path: PathLike) -> Run:
    """One car's log, with the columns `t`, `x`, `y` and optionally `z`."""
    with naming("read", path):
        table = read_table(read_bytes(Path(path)), RUN_COLUMNS, RUN_ORDERS, MOST_ROWS)
        columns = table.columns
        if "car" in columns and len(others := table.rows[columns["car"] > 0]):
            raise TrackwrightError(f"row {others[0]} is of a second car; keep one car's rows")
        if len(backward := table.rows[1:][np.diff(columns["t"]) < 0.0]):
            raise TrackwrightError(f"the time goes back in row {backward[0]}")
    points = np.stack([columns[axis] for axis in "xyz" if axis in columns], axis=-1)
    return Run(columns["t"], points, Path(path).stem)


def write_run(run: Run, path: PathLike) -> None:
    """Write what `read_run` reads."""
    with naming("write", path):
        run = as_arrays(run)
        columns = [_finite(run.times, "the run's times"), _finite(run.points, "the run's points")]
    _write(path, FileKind.RUN, "txyz"[: 1 + run.points.shape[1]], columns)


def write_trace(recording: Recording, path: PathLike) -> None:
    """Write `t,car,x,y,z,heading,speed` for each car at each step, with headings in degrees."""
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
    columns = [
        np.repeat(np.arange(rows) * step, cars),
        np.tile(np.arange(cars, dtype=np.float64), rows),
        positions.reshape(-1, 3),
        180.0 - (180.0 - np.degrees(headings.ravel())) % 360.0,
        speeds.ravel(),
    ]
    _write(path, FileKind.TRACE, TRACE_HEADER, columns)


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
