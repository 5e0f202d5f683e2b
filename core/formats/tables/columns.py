"""The columns of each kind of CSV."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from .header import Column, Form

LENGTHS: Mapping[str, float] = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **{"mm": 0.001, "cm": 0.01, "km": 1000.0, "in": 0.0254, "yd": 0.9144},
}
TIMES: Mapping[str, float] = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **{"us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60.0},
}
DEGREES: Mapping[str, float] = {
    **dict.fromkeys(("deg", "degs", "degree", "degrees", "decimal degrees", "dd", "°"), 1.0),
    **dict.fromkeys(("decimal", "wgs84"), 1.0),
    **dict.fromkeys(("rad", "radians"), math.degrees(1.0)),
}


def _spellings(listed: str) -> tuple[str, ...]:
    """Each with its words apart, and run together."""
    names = listed.split(", ")
    return tuple(each for name in names for each in (name, name.replace(" ", "")))


_TIME = Column(
    ("t", "time", "elapsed", "elapsed time", "seconds", "timestamp"), TIMES, ranked=True, clock=True
)
_LAP_TIMES = _spellings("lap time, current lap time")
_OTHER_TIMES = _spellings(
    "elapsed time, seconds elapsed, session time, sim time, simulation time, game time, race time, "
    "run time, running time, total time, log time, time stamp, stamp, ts, sec, secs, "
    "unix time, unix timestamp, unix, epoch time, epoch, gps time, gps timestamp, "
    "utc time, utc timestamp, utc, date time, utc date time, iso time, local time, time day, clock"
)
_ANY_TIME = replace(_TIME, spellings=_TIME.spellings + _OTHER_TIMES + _LAP_TIMES)

_PLACE = {
    "x": Column(("x", "east", "easting"), LENGTHS),
    "y": Column(("y", "north", "northing"), LENGTHS),
    "z": Column(("z", "height", "elevation", "altitude"), LENGTHS),
}
_LATITUDES = _spellings("latitude, gps latitude, gps lat, lat")
_LONGITUDES = _spellings("longitude, gps longitude, gps lon, gps long, gps lng, lon, lng, long")
_ALTITUDES = _spellings(
    "altitude, elevation, gps altitude, gps elevation, gps alt, gps height, alt, ele, elev, height"
)
_ON_GLOBE = {
    "latitude": Column(_LATITUDES, DEGREES, ranked=True, gaps=True, compass="NS"),
    "longitude": Column(_LONGITUDES, DEGREES, ranked=True, gaps=True, compass="EW"),
    "z": Column(_ALTITUDES, LENGTHS, ranked=True, gaps=True),
    "N/S": Column(_spellings("n s, lat dir, lat hemisphere, latitude n s"), None, ranked=True),
    "E/W": Column(_spellings("e w, lon dir, lon hemisphere, longitude e w"), None, ranked=True),
}
_CAR = {"car": Column(("car",), None)}

RUN_COLUMNS = {"t": _ANY_TIME, **_PLACE, **_CAR}
RUN_ORDERS = (("t", "x", "y"), ("t", "x", "y", "z"))
RUN_FORMS = (Form({"t": _ANY_TIME, **_ON_GLOBE, **_CAR}, ("t", "latitude", "longitude")),)

WIDTHS = {
    "width": Column(("width", "w", "total width", "trackwidth"), LENGTHS),
    "right width": Column(("right", "right w", "right width", "r w", "r width", "wr"), LENGTHS),
    "left width": Column(("left", "left w", "left width", "l w", "l width", "wl"), LENGTHS),
}
_KINDS = _spellings(
    "color, colour, cone color, cone colour, cone type, cone, tag, type, class, label"
)
_SIDES = {
    "side": Column(_spellings("side, cone side, edge, boundary, bound, border"), None, ranked=True),
    "colour": Column(_KINDS, None, ranked=True),
}
CIRCUIT_COLUMNS = {"t": _TIME, **_PLACE, **WIDTHS, **_SIDES}
CIRCUIT_ORDERS = (("x", "y"), ("x", "y", "width"), ("x", "y", "right width", "left width"))

_SIDE_WORDS = {
    "left": ("left", "l"),
    "right": ("right", "r"),
    "inner": ("inner", "inside", "in"),
    "outer": ("outer", "outside", "out"),
}


def _edges(sides: tuple[str, str], plan: Mapping[str, Column], z: Column) -> Form:
    """Columns such as 'left x', which may be spelled xl, LeftEdgeX or bound_left_x."""
    columns = {"z": replace(z, gaps=False)}
    for side, (axis, column) in product(sides, {**plan, "z": z}.items()):
        names = ", ".join(
            f"{word} {edge}{name}, {name} {word} {edge}".strip()
            for word, name in product(_SIDE_WORDS[side], column.spellings)
            for edge in ("", "edge ", "bound ", "boundary ", "border ")
        )
        columns[f"{side} {axis}"] = replace(column, spellings=_spellings(names), gaps=True)
    return Form(columns, tuple(f"{side} {axis}" for side in sides for axis in plan))


EDGE_FORMS = tuple(
    _edges(sides, {axis: columns[axis] for axis in plan}, columns["z"])
    for columns, plan in ((_PLACE, ("x", "y")), (_ON_GLOBE, ("latitude", "longitude")))
    for sides in (("left", "right"), ("inner", "outer"))
)
_SPARE_TIME = {"t": replace(_ANY_TIME, gaps=True)}
TIMED_LINE = Form({**_SPARE_TIME, **_PLACE, **_SIDES, **_CAR}, ("t", "x", "y"))
CIRCUIT_FORMS = (
    *EDGE_FORMS,
    Form({**_SPARE_TIME, **_ON_GLOBE, **WIDTHS, **_SIDES, **_CAR}, ("latitude", "longitude")),
    Form({**_PLACE, **_SIDES}, ("colour", "x", "y"), "blue|yellow|(big.|small.)?orange|left|right"),
)

TRACE_HEADER = ("t", "car", "x", "y", "z", "heading", "speed")
POINTS_HEADER = ("x", "y", "z", "speed")
