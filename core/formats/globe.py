"""Latitude and longitude as metres east and north of an origin, and back.

The ground is the plane that touches the WGS 84 ellipsoid at the origin. Lengths on it are short
by 0.01% at 100 km from there, and neither the date line nor a pole is a special case.
"""

import numpy as np

from ..arrays import Bools, Floats
from ..errors import TrackwrightError
from ..level import Origin
from ..out_of_range import need_of

EQUATOR = 6_378_137.0
_POLE = 6_356_752.314245
_RADII = np.array([EQUATOR, EQUATOR, _POLE])
_FARTHEST = 500_000.0  # Metres from the origin, where lengths are 0.3% short.
_DECIMALS = 7  # Of the origin's degrees: about a centimetre.


def on_globe(latitudes: Floats, longitudes: Floats) -> Bools:
    """For each place, whether its degrees are possible."""
    return np.asarray((np.abs(latitudes) <= 90.0) & (np.abs(longitudes) <= 360.0))


def middle_of(latitudes: Floats, longitudes: Floats, height: float = 0.0) -> Origin:
    """An origin in the middle of the box round these places, and `height` metres up."""
    points = _in_space(latitudes, longitudes)
    latitude, longitude = _degrees((points.min(axis=0) + points.max(axis=0)) / 2.0)
    return Origin(
        (0.0, 0.0, height), round(float(latitude), _DECIMALS), round(float(longitude), _DECIMALS)
    )


def to_metres(latitudes: Floats, longitudes: Floats, origin: Origin) -> Floats:
    """(n, 2), east and north. A height is the caller's, times the scale, less the origin's."""
    centre, axes = _frame(origin)
    spans = _in_space(latitudes, longitudes) - centre
    if (farthest := np.linalg.norm(spans, axis=-1).max(initial=0.0)) > _FARTHEST:
        raise TrackwrightError(
            f"it reaches {farthest / 1e3:,.0f} km from the level's middle, past the limit of "
            f"{_FARTHEST / 1e3:,.0f} km; check that it holds latitudes and longitudes of one place"
        )
    flat: Floats = spans @ axes[:2].T * origin.scale - origin.position[:2]
    return flat


def to_degrees(points: Floats, origin: Origin) -> tuple[Floats, Floats]:
    """The latitudes and longitudes of a level's points."""
    centre, axes = _frame(origin)
    start = (centre + (points[..., :2] + origin.position[:2]) / origin.scale @ axes[:2]) / _RADII
    up = axes[2] / _RADII
    a, b, c = up @ up, start @ up, (start * start).sum(axis=-1) - 1.0
    drop = (np.sqrt(np.maximum(b * b - a * c, 0.0)) - b) / a
    return _degrees((start + drop[..., None] * up) * _RADII)


def _in_space(latitudes: Floats, longitudes: Floats) -> Floats:
    """From the Earth's centre."""
    normals = ups_at(latitudes, longitudes) * _RADII
    points: Floats = normals * _RADII / np.linalg.norm(normals, axis=-1, keepdims=True)
    return points


def ups_at(latitudes: Floats, longitudes: Floats) -> Floats:
    """Unit vectors that point straight up from each place."""
    north, east = np.radians(latitudes), np.radians(longitudes)
    level = np.cos(north)
    return np.stack([level * np.cos(east), level * np.sin(east), np.sin(north)], axis=-1)


def _degrees(points: Floats) -> tuple[Floats, Floats]:
    x, y, z = np.moveaxis(points / _RADII**2, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def _frame(origin: Origin) -> tuple[Floats, Floats]:
    """The origin in space, and its east, north and up."""
    if origin.latitude is None or origin.longitude is None:
        raise TrackwrightError("the level's origin has no latitude and longitude")
    if need := need_of(origin):
        raise TrackwrightError(f"the level's origin needs {need}")
    latitude, longitude = np.array(origin.latitude), np.array(origin.longitude)
    up, east = ups_at(latitude, longitude), ups_at(np.array(0.0), longitude + 90.0)
    return _in_space(latitude, longitude), np.array([east, np.cross(up, east), up])
