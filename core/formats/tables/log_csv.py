"""What a logger's columns mean: its clock as seconds, and its fixes as degrees."""

import re
from dataclasses import replace

import numpy as np

from ...arrays import Floats, running_total
from ...errors import TrackwrightError
from ..globe import on_globe
from ..limits import MOST_ROWS
from .columns import RUN_COLUMNS, RUN_FORMS, RUN_ORDERS
from .table import Table, read_table

_DAY = 86_400.0
_LATEST = 1e11  # Seconds since 1970: the year 5138. In milliseconds it is 1973.
_MIDNIGHT = 600.0  # Seconds either side of it, within which a clock that goes back has passed it.


def read_log(data: bytes) -> Table:
    """`t` in seconds, `x` and `y` or else `latitude` and `longitude`, and perhaps `z` and `car`.

    Every value is finite, and degrees are on the globe. Rows with no fix are left out.
    """
    table = read_table(data, RUN_COLUMNS, RUN_ORDERS, MOST_ROWS, RUN_FORMS)
    if "latitude" in table.columns:
        table = with_fixes(table)
    times = in_seconds(table.columns["t"])
    if re.search(r"(?<!e)lap", table.titles["t"].lower()) and len(
        stuck := table.rows[1:][np.diff(times) <= 0.0]
    ):
        raise TrackwrightError(
            f"its only time, {table.titles['t']!r}, stops or starts again in row {stuck[0]}; "
            "keep one lap, or add a column 'time' that runs on"
        )
    return replace(table, columns=table.columns | {"t": times})


def refuse_second_car(table: Table) -> None:
    if "car" in table.columns and len(changes := np.flatnonzero(np.diff(table.columns["car"]))):
        row = table.rows[changes[0] + 1]
        raise TrackwrightError(f"row {row} is of a second car; keep one car's rows")


def in_seconds(times: Floats) -> Floats:
    """Undoes stamps in thousandths and less, a clock written as hhmmss, and midnight."""
    while times.min() >= _LATEST:
        times = times / 1000.0
    if _is_packed(times):
        times = times // 10_000 * 3600.0 + times // 100 % 100 * 60.0 + times % 100.0
    midnight = (np.abs(times[:-1] - _DAY) < _MIDNIGHT) & (np.abs(times[1:]) < _MIDNIGHT)
    return times + _DAY * running_total(midnight.astype(np.float64))


def _is_packed(times: Floats) -> bool:
    """Whether it steps from 59 to 100 as it does from 58 to 59, and never counts on to 60."""
    if times.min() < 0.0 or times.max() >= 240_000.0 or (times % 100.0 >= 60.0).any():
        return False
    turns = np.diff(times // 100) != 0.0
    if not turns.any() or turns.mean() > 0.2:
        return False
    steps = np.diff(times % 100.0) % 60.0
    return bool(steps[turns].max() <= 1.5 * steps[~turns].max() <= 7.5)


def with_fixes(table: Table) -> Table:
    """The rows that have a place, with signed degrees, and with the gaps in `z` filled."""
    north, east = _signed(table, "latitude", "N/S"), _signed(table, "longitude", "E/W")
    table = replace(table, columns=table.columns | {"latitude": north, "longitude": east})
    table = table.only(~np.isnan(north + east) & ((north != 0.0) | (east != 0.0) | _at_zero(table)))
    if not len(table.rows):
        raise TrackwrightError("no row has both a latitude and a longitude")
    _refuse_off_globe(table.columns["latitude"], table.columns["longitude"], table)
    columns = dict(table.columns)
    if (heights := columns.pop("z", None)) is not None and (known := ~np.isnan(heights)).any():
        columns["z"] = np.interp(table.rows, table.rows[known], heights[known])
    return replace(table, columns=columns)


def _at_zero(table: Table) -> bool:
    """Loggers write 0, 0 for no fix, but a simulator's world may really lie there."""
    away = np.hypot(table.columns["latitude"], table.columns["longitude"])
    return bool(((away > 0.0) & (away < 0.01)).any())


def _signed(table: Table, name: str, letters: str) -> Floats:
    degrees = table.columns[name]
    if letters not in table.columns:
        return degrees
    negative = np.array([label[:1].upper() == letters[-1] for label in table.labels[letters]])
    return np.where(negative[table.columns[letters].astype(np.int64)], -np.abs(degrees), degrees)


def _refuse_off_globe(latitudes: Floats, longitudes: Floats, table: Table) -> None:
    off = np.flatnonzero(~on_globe(latitudes, longitudes))
    if len(off):
        raise TrackwrightError(
            f"row {table.rows[off[0]]} has latitude {latitudes[off[0]]:.10g} and longitude "
            f"{longitudes[off[0]]:.10g}, which may be swapped, in degrees and minutes, or scaled "
            "to whole numbers; save the file with decimal degrees, such as 50.4372"
        )
