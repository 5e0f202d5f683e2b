"""The lines in a GeoJSON document, and what their numbers stand for."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import TrackwrightError
from . import globe, values
from .limits import MOST_NODES, limit

_DEPTHS = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}
_TYPES = ("FeatureCollection", "Feature", "GeometryCollection", "Point", "MultiPoint", *_DEPTHS)
_DEGREES = re.compile(r"CRS:?(84|83|27)h?$|\b(4326|4979)$", re.IGNORECASE)
_WEB_MERCATOR = re.compile(r"\b(3857|3785|900913|102100|102113)$")
_MERCATOR = re.compile(r"\b(3395|54004)$")
_ECCENTRICITY = 0.0818191908426
_LARGEST = 1e9


class Line(NamedTuple):
    feature: int
    """Counted from 1."""
    properties: Mapping[str, Any]
    """Its feature's, with the keys in lower case."""
    points: Floats
    """(n, 3), with NaN for a height that is not given."""
    kind: Literal["line", "ring", "hole", "point"]
    """A hole follows its polygon's ring."""


def is_geojson(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and document.get("type") in _TYPES
        and document.get("format") != "trackwright"
    )


def lines_in(document: Any) -> list[Line]:
    """With the points that are tagged as part of a raceway or a relation."""
    if not is_geojson(document):
        raise TrackwrightError("it is not GeoJSON, which has a 'type' such as 'FeatureCollection'")
    features = [document]
    if document["type"] == "FeatureCollection":
        features = values.listing(document.get("features"), "features")
    lines, count = [], 0
    for number, feature in enumerate(features, 1):
        where = f"feature {number}"
        given = values.mapping(feature, where).get("properties")
        said = {key.lower(): x for key, x in given.items()} if isinstance(given, dict) else {}
        geometry = feature.get("geometry", feature)
        is_point = isinstance(geometry, dict) and geometry.get("type") == "Point"
        if is_point and (said.get("raceway") or said.get("@relations")):
            lines.append(Line(number, said, _points([geometry.get("coordinates")], where), "point"))
        for kind, positions in _geometries(geometry, where):
            limit(count := count + len(positions), MOST_NODES, "points")
            if kind != "line" and len(positions) < 3:
                raise TrackwrightError(f"a ring of {where} has fewer than three points")
            if len(points := _points(positions, where)) > 1:
                lines.append(Line(number, said, points, kind))
    return lines


def _geometries(geometry: Any, where: str) -> Iterator[tuple[Any, list[Any]]]:
    if geometry is None:
        return
    kind = values.mapping(geometry, f"the geometry of {where}").get("type")
    values.choice(_TYPES, kind, f"the type of {where}")
    if kind == "GeometryCollection":
        for each in values.listing(geometry.get("geometries"), f"the geometries of {where}"):
            yield from _geometries(each, where)
    elif kind in _DEPTHS:
        what = f"the coordinates of {where}"
        parts = [(0, values.listing(geometry.get("coordinates"), what))]
        for _ in range(_DEPTHS[kind]):
            parts = [(i, values.listing(x, what)) for _, part in parts for i, x in enumerate(part)]
        for i, part in parts:
            yield "line" if "Line" in kind else "hole" if i else "ring", part


def _points(positions: list[Any], where: str) -> Floats:
    rows = []
    for i, position in enumerate(positions, 1):
        what = f"point {i} of {where}"
        if not isinstance(position, list) or len(position) < 2:
            values.refuse(position, what, "a list of longitude, latitude and any height")
        given = position[:2] if position[2:3] == [None] else position[:3]
        row = [values.number(each, f"each part of {what}") for each in given]
        if max(map(abs, row)) > _LARGEST:
            raise TrackwrightError(f"{what} has a number too large for any map")
        rows.append([*row, math.nan][:3])
    return np.array(rows).reshape(-1, 3)


def crs_of(document: Mapping[str, Any]) -> str:
    """The name in the `crs` that GeoJSON had until 2016, and that GIS programs still write."""
    if (crs := document.get("crs")) is None:
        return ""
    said = crs.get("properties") if isinstance(crs, dict) else {"name": crs}
    names = (said.get(key) for key in ("name", "code", "href")) if isinstance(said, dict) else ()
    if not (name := next((each for each in names if isinstance(each, str | int)), "")):
        raise TrackwrightError("its crs has no name; export it as WGS 84 (EPSG:4326)")
    return str(name).strip()[-80:]


def degrees_of(points: Floats, crs: str) -> tuple[Floats, Floats] | None:
    """Latitudes and longitudes, or None where the file says that it is a flat grid."""
    x, y = points[:, 0], points[:, 1]
    could_be_degrees = bool(globe.on_globe(y, x).all())
    # Whatever the system's name, no track is less than a metre across.
    if could_be_degrees and np.ptp(points[:, :2], axis=0).max() < 1.0:
        return y, x
    if _WEB_MERCATOR.search(crs) or _MERCATOR.search(crs):
        return _from_mercator(x, y, _ECCENTRICITY if _MERCATOR.search(crs) else 0.0)
    if crs and not _DEGREES.search(crs):
        return None
    if could_be_degrees:
        return y, x
    first = int(globe.on_globe(y, x).argmin())
    place = f"the point {x[first]:.10g}, {y[first]:.10g}"
    if globe.on_globe(x, y).all() and np.ptp(points[:, :2], axis=0).max() < 5.0:
        raise TrackwrightError(f"{place} has its latitude first; GeoJSON needs the longitude first")
    raise TrackwrightError(
        f"{place} is no longitude and latitude; export it as WGS 84 (EPSG:4326), "
        "or with a crs that names its projection"
    )


def _from_mercator(x: Floats, y: Floats, eccentricity: float) -> tuple[Floats, Floats]:
    """Its metres are true only on the equator, and half of one at 60°."""
    stretched = north = np.clip(y / globe.EQUATOR, -20.0, 20.0)
    for _ in range(6):
        north = stretched + eccentricity * np.arctanh(eccentricity * np.tanh(north))
    return np.degrees(np.arctan(np.sinh(north))), np.degrees(x / globe.EQUATOR)
