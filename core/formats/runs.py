"""CSV of things that move: a car's run, a simulation's trace, and a racing line's points."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import TrackwrightError
from ..recording import Recording, Run
from .files import PathLike, naming, read_bytes, write_atomically
from .limits import MOST_ROWS
from .table import LENGTHS, TIMES, Column, read_table

POINT_COLUMNS = {
    "x": Column(("x", "east", "easting"), LENGTHS),
    "y": Column(("y", "north", "northing"), LENGTHS),
    "z": Column(("z", "height", "elevation", "altitude"), LENGTHS),
}
TIME_COLUMN = Column(("t", "time", "timestamp", "elapsed", "elapsed time", "seconds"), TIMES)

_COLUMNS = {"t": TIME_COLUMN, **POINT_COLUMNS, "car": Column(("car",), None)}
_ORDERS = (("t", "x", "y"), ("t", "x", "y", "z"))
_DECIMALS = 6


def read_run(path: PathLike) -> Run:
    """One car's log, with the columns `t`, `x`, `y` and optionally `z`."""
    with naming("read", path):
        table = read_table(read_bytes(Path(path)), _COLUMNS, _ORDERS, MOST_ROWS)
        columns = table.columns
        if "car" in columns and len(others := table.rows[columns["car"] > 0]):
            raise TrackwrightError(f"row {others[0]} is of a second car; keep one car's rows")
        if len(backward := table.rows[1:][np.diff(columns["t"]) < 0.0]):
            raise TrackwrightError(f"the time goes back in row {backward[0]}")
    points = np.stack([columns[axis] for axis in "xyz" if axis in columns], axis=-1)
    return Run(columns["t"], points, Path(path).stem)


def write_run(run: Run, path: PathLike) -> None:
    """Write what `read_run` reads."""
    _write({"t": run.times, **dict(zip("xyz", run.points.T, strict=False))}, path)


def write_trace(recording: Recording, path: PathLike) -> None:
    """Write `t,car,x,y,z,heading,speed` for each car at each step, with headings in degrees."""
    x, y, z = recording.positions.reshape(-1, 3).T
    columns = {
        "t": np.repeat(recording.times, recording.cars),
        "car": np.tile(np.arange(recording.cars, dtype=np.float64), len(recording.positions)),
        "x": x,
        "y": y,
        "z": z,
        "heading": 180.0 - (180.0 - np.degrees(recording.headings.ravel())) % 360.0,
        "speed": recording.speeds.ravel(),
    }
    _write(columns, path)


def write_points(points: Floats, speeds: Floats, path: PathLike) -> None:
    """Write `x,y,z,speed` for (n, 3) points of a racing line."""
    _write({**dict(zip("xyz", points.T, strict=True)), "speed": speeds}, path)


def _write(columns: Mapping[str, Floats], path: PathLike) -> None:
    table = np.column_stack(list(columns.values())).round(_DECIMALS) + 0.0
    row = ",".join(["%.15g"] * len(columns)) + "\n"
    # In blocks, because a long trace as Python floats takes many times the memory of its text.
    blocks = np.array_split(table, len(table) // 10_000 + 1)
    body = "".join(row * len(block) % tuple(block.ravel().tolist()) for block in blocks)
    write_atomically(path, ",".join(columns) + "\n" + body)
