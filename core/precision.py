"""Rounding to the digits that a Blender scene can hold.

A scene stores float32. A value rounded here survives that trip unchanged, so a scene gives back
the numbers that were put in. Simulations magnify the last digit, so whatever must agree with
Blender simulates the rounded level. The checks judge it too, so that a level that is on the edge
of an error gets one verdict everywhere.

A track or roads very far from the origin are left as they are. A scene's own are rounded already,
and a file's are moved to the origin on their way into a scene.
"""

from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .arrays import Bools, Floats
from .level import Origin, Roads, Track

T = TypeVar("T")

UNROUNDED = 100_000.0
"""Metres from the origin, beyond which a scene cannot hold a place even to the centimetre."""

_DECADES = np.array([1e2, 1e3, 1e4, 1e5, 1e6])
_SCALES = np.array([1e5, 1e4, 1e3, 1e2, 1e1, 1e0])
_NEAR_A_TIE = 0.4999
_FLOATS = float, np.floating
_EXACT = str, int, dict, type(None)


def stored_number(value: float) -> float:
    """Seven significant digits, and no more than five decimals."""
    # Adding zero turns -0.0 into 0.0.
    return float(f"{round(value, 5):.7g}") + 0.0 if value else 0.0


def stored_numbers(values: Floats) -> Floats:
    """`stored_number` of each, to the last bit and many times as fast."""
    small = np.abs(values) < 1e7
    exact = np.where(small, values, 0.0) * 1e5
    decimals = np.rint(exact)
    scales = _SCALES[np.searchsorted(_DECADES, np.abs(decimals) / 1e5, "right")]
    shifted = decimals / (1e5 / scales)
    digits = np.rint(shifted)
    rounded: Floats = digits / scales + 0.0
    # Which way a tie goes depends on the bits beyond the decimals.
    hard = ~small | (np.maximum(abs(exact - decimals), abs(shifted - digits)) > _NEAR_A_TIE)
    rounded[hard] = [stored_number(each) for each in values[hard].tolist()]
    return rounded


def stored_heading(degrees: float) -> float:
    """A thousandth of a degree, above -180 and up to 180: a scene holds it as a rotation."""
    turned = round(180.0 - (180.0 - degrees) % 360.0, 3) + 0.0
    return 180.0 if turned == -180.0 else turned


def stored_headings(degrees: Floats) -> Floats:
    """`stored_heading` of each finite one, to the last bit."""
    exact = (180.0 - (180.0 - degrees) % 360.0) * 1e3
    digits = np.rint(exact)
    rounded: Floats = digits / 1e3 + 0.0
    hard = (abs(exact - digits) > _NEAR_A_TIE) | (rounded == -180.0)
    rounded[hard] = [stored_heading(each) for each in degrees[hard].tolist()]
    return rounded


def far_axes(points: Floats, beyond: float = UNROUNDED) -> Bools:
    """For x, y and z, whether all of the (n, 3) points lie so far to one side of the origin."""
    if not len(points) or not np.isfinite(points).all():
        return np.zeros(3, np.bool_)
    return np.asarray(np.maximum(points.min(axis=0), -points.max(axis=0)) > beyond)


def _is_far(part: Track | Roads) -> bool:
    placed = part.nodes if isinstance(part, Track) else part.waypoints
    return bool(far_axes(np.array([each.position for each in placed], np.float64)).any())


def stored(part: T) -> T:
    """A level, or any part of one, with every measure rounded. Custom properties stay whole.

    A list or an array that a script gave for a tuple becomes a tuple, as it would in a scene.
    """
    value: Any = part
    if isinstance(value, _FLOATS):
        value = stored_number(float(value))
    elif isinstance(value, tuple | list):
        value = tuple([stored(each) for each in value])
    elif isinstance(value, np.ndarray):
        value = stored(value.tolist())
    elif isinstance(value, Origin) or (isinstance(value, Track | Roads) and _is_far(value)):
        return part
    elif is_dataclass(value) and not isinstance(value, type):
        given = ((name, getattr(value, name)) for name in value.__dataclass_fields__)
        changes = {name: stored(x) for name, x in given if not isinstance(x, _EXACT)}
        if (heading := getattr(value, "heading", None)) is not None:
            changes["heading"] = stored_heading(heading)
        value = replace(value, **changes)
    rounded: T = value
    return rounded
