"""The columns of each kind of CSV."""

from .table import LENGTHS, TIMES, Column

_PLACE_AND_TIME = {
    "t": Column(("t", "time", "timestamp", "elapsed", "elapsed time", "seconds"), TIMES),
    "x": Column(("x", "east", "easting"), LENGTHS),
    "y": Column(("y", "north", "northing"), LENGTHS),
    "z": Column(("z", "height", "elevation", "altitude"), LENGTHS),
}
RUN_COLUMNS = {**_PLACE_AND_TIME, "car": Column(("car",), None)}
RUN_ORDERS = (("t", "x", "y"), ("t", "x", "y", "z"))

CIRCUIT_COLUMNS = {
    **_PLACE_AND_TIME,
    "width": Column(("width", "w", "total width", "trackwidth"), LENGTHS),
    "right width": Column(("right", "right w", "right width", "r w", "r width", "wr"), LENGTHS),
    "left width": Column(("left", "left w", "left width", "l w", "l width", "wl"), LENGTHS),
}
CIRCUIT_ORDERS = (("x", "y"), ("x", "y", "width"), ("x", "y", "right width", "left width"))

TRACE_HEADER = ("t", "car", "x", "y", "z", "heading", "speed")
POINTS_HEADER = ("x", "y", "z", "speed")
