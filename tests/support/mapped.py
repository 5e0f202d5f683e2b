"""Circuits of our own as map data."""

import json
import math
from xml.sax.saxutils import quoteattr

import numpy as np

from support.races import raced
from trackwright import check, compile_track
from trackwright.formats import globe, read_file
from trackwright.level import Origin

HOME = Origin(latitude=59.5, longitude=10.25)


def stadium(straight=300.0, radius=60.0, steps=12):
    """Anticlockwise from the start of the lower straight, with points only in the bends."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, steps + 1)
    bend = radius * np.column_stack([np.cos(angles), np.sin(angles)]) + (straight / 2, 0)
    return np.roll(np.vstack([bend, -bend]), 1, axis=0)


STADIUM = stadium()
LAP = np.vstack([STADIUM, STADIUM[0]])
LAP_LENGTH = 600 + 120 * math.pi


def eight(count=60):
    angles = (np.arange(count) + 0.5) * math.tau / count
    return np.column_stack([300 * np.cos(angles), 130 * np.sin(2 * angles)])


def flat(points):
    return np.column_stack([points, np.zeros(len(points))])


def degrees(points, home=HOME):
    """Longitude first, and any heights."""
    points = np.array(points, float)
    latitudes, longitudes = globe.to_degrees(points, home)
    return np.column_stack([longitudes.round(8), latitudes.round(8), points[:, 2:]]).tolist()


def feature(points, kind="LineString", **properties):
    coordinates = degrees(points) if kind == "LineString" else [degrees(x) for x in points]
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features, **more):
    return {"type": "FeatureCollection", "features": list(features), **more}


def tags(said):
    return "".join(f"<tag k={quoteattr(k)} v={quoteattr(str(v))}/>" for k, v in said.items())


def osm(*ways, marked=None, more=""):
    """Each way is its points and its tags, with ids from 1. `marked` gives points their tags."""
    ids, lines = {}, []
    for i, (points, said) in enumerate(ways, 1):
        refs = (ids.setdefault(tuple(np.round(each, 3)), len(ids) + 1) for each in points)
        nodes = "".join(f'<nd ref="{each}"/>' for each in refs)
        lines.append(f'<way id="{i}">{nodes}{tags(said)}</way>')
    nodes = [
        f'<node id="{id_}" lat="{lat}" lon="{lon}">{tags((marked or {}).get(at, {}))}</node>'
        for (at, id_), (lon, lat) in zip(ids.items(), degrees(list(ids)), strict=True)
    ]
    return "\n".join(['<osm version="0.6">', *nodes, *lines, more, "</osm>"])


def loaded(path, content, **options):
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return read_file(path, options)


def at_home(level, nodes):
    """Where nodes lie in the metres that the file was made from."""
    points = np.array([node.position for node in nodes])
    return globe.to_metres(*globe.to_degrees(points, level.origin), HOME)


def is_lap(track, length=LAP_LENGTH):
    geometry = compile_track(track)
    return geometry.topology.closed and abs(geometry.length / length - 1) < 0.01


def is_anticlockwise(track):
    geometry = compile_track(track)
    x, y = geometry.centres[list(geometry.topology.main), :2].T
    return x @ np.roll(y, -1) > y @ np.roll(x, -1)


def errors(level):
    return [each for each in check(level) if each.severity == "error"]


def all_finish(track, cars=4, laps=1):
    results = raced(track, cars=cars, laps=laps).results().cars
    return len(results) == cars and all(x.finished and not x.resets for x in results)
