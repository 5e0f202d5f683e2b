"""Whether each reader of real circuits and towns, and Fix All, is linear in time and memory.

Each takes an invented one of a usual size and one ten times as large, taking turns. A figure is
the cost per point of the larger over that of the smaller: 1 is linear, and 10 is quadratic. Time is
the least of three. Memory is tracemalloc's peak, in a run of its own.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import Figure, linearity, report

from trackwright import Origin, fix_all, load
from trackwright.arrays import Floats, rightward, unit
from trackwright.formats.globe import to_degrees

GROWTH = 10
STEP = 5.0  # Metres between points.
PLACE = Origin(latitude=47.2, longitude=14.8)


def winding(count: int) -> Floats:
    """A ring with a bend every 250 m."""
    angles = np.linspace(0.0, 2.0 * np.pi, count, endpoint=False)
    radii = count * STEP / (2.0 * np.pi) + 25.0 * np.sin(count // 100 * angles)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def edges(count: int, width: float) -> tuple[Floats, Floats]:
    middle = winding(count)
    across = rightward(unit(np.roll(middle, -1, 0) - np.roll(middle, 1, 0))) * width / 2.0
    return middle - across, middle + across


def degrees(points: Floats) -> list[list[float]]:
    """Each point's latitude and longitude."""
    found: list[list[float]] = np.column_stack(to_degrees(points, PLACE)).round(7).tolist()
    return found


def logged(count: int, laps: int = 5) -> list[list[float]]:
    points = np.tile(winding(count // laps), (laps, 1))
    return degrees(points + np.random.default_rng(0).normal(0.0, 1.0, points.shape))


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def geojson(count: int) -> str:
    line = [each[::-1] for each in degrees(winding(count))]
    return json.dumps({"type": "LineString", "coordinates": [*line, line[0]]})


def gpx(count: int, laps: int = 5) -> str:
    points = (f'<trkpt lat="{north}" lon="{east}"/>' for north, east in logged(count, laps))
    return f'<gpx version="1.1"><trk><trkseg>{"".join(points)}</trkseg></trk></gpx>'


def osm(count: int) -> str:
    places = enumerate(degrees(winding(count)), 1)
    parts = [f'<node id="{i}" lat="{north}" lon="{east}"/>' for i, (north, east) in places]
    for first in range(0, count, 20):
        nodes = "".join(f'<nd ref="{i % count + 1}"/>' for i in range(first, first + 21))
        parts.append(f'<way id="{first + 1}">{nodes}<tag k="highway" v="raceway"/></way>')
    return f'<osm version="0.6">{"".join(parts)}</osm>'


def town(count: int) -> str:
    """Blocks with lights. Every fourth street is a tight dual carriageway, and some are bridges."""
    side, ids, parts = round((count / 9) ** 0.5), dict[tuple[float, float], int](), []

    def way(points: list[tuple[float, float]], **tags: str) -> None:
        nodes = "".join(f'<nd ref="{ids.setdefault(x, len(ids) + 1)}"/>' for x in points)
        said = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        parts.append(f'<way id="{len(parts) + 1}">{nodes}{said}</way>')

    steps = [25.0 * i for i in range(4 * side + 1)]
    for i, at in enumerate(steps[::4]):
        dual = sorted([*steps, *(x + 6.0 for x in steps[::16])])
        way([(x, at) for x in dual], highway="residential", name=f"Street {i}")
        if i % 4:
            way([(at, y) for y in steps], highway="tertiary")
        else:
            way([(at, y) for y in steps[::-1]], highway="primary", oneway="yes")
            way([(at + 6.0, y) for y in steps], highway="primary", oneway="yes")
        if i % 8 == 1 and i < side:
            way([(at + 40.0, y + 10.0) for y in steps], highway="motorway", bridge="yes")
    light = '<tag k="highway" v="traffic_signals"/>'
    nodes = (
        f'<node id="{i}" lat="{north}" lon="{east}">{light * (i % 11 == 0)}</node>'
        for i, (north, east) in enumerate(degrees(np.array(list(ids))), 1)
    )
    return f'<osm version="0.6">{"".join(nodes)}{"".join(parts)}</osm>'


def quads(count: int) -> str:
    left, right = ([f"{x:.3f} 0 {y:.3f}" for x, y in side] for side in edges(count, 10.0))
    rows = (
        f'<quad p0="{left[i - 1]}" p1="{right[i - 1]}" p2="{right[i]}" p3="{left[i]}"/>'
        for i in range(count)
    )
    return f"<quads>{''.join(rows)}</quads>"


def paired_edges(count: int) -> str:
    return table("left_x,left_y,right_x,right_y", np.hstack(edges(count, 10.0)).round(3))


def cones(count: int) -> str:
    sides = zip(("blue", "yellow"), edges(count // 2, 4.0), strict=True)
    rows = [(colour, x, y) for colour, side in sides for x, y in side.round(3)]
    return table("tag,x,y", (rows[i] for i in np.random.default_rng(0).permutation(count)))


def folded(count: int) -> str:
    """A wide road with so much jitter that sectors fold all along it."""
    points = winding(count) + np.random.default_rng(0).normal(0.0, 1.5, (count, 2))
    return table("x,y,width", ((x, y, 25) for x, y in points.round(3)))


FILES: dict[str, tuple[str, Callable[[int], str], int]] = {
    "GeoJSON": ("a.geojson", geojson, 500),
    "GPX, a longer lap": ("a.gpx", gpx, 5_000),
    "GPX, more laps": ("a.gpx", lambda count: gpx(count, count // 1_000), 5_000),
    "CSV of latitudes": ("a.csv", lambda count: table("lat,lon", logged(count)), 5_000),
    "OpenStreetMap": ("a.osm", osm, 500),
    "OpenStreetMap town": ("a.osm", town, 600),
    "SuperTuxKart": ("quads.xml", quads, 300),
    "CSV of edges": ("a.csv", paired_edges, 1_000),
    "CSV of cones": ("a.csv", cones, 400),
}
"""Each file's name, its text for a count of points, and the usual count."""


def written(folder: Path, name: str, text: Callable[[int], str], usual: int) -> list[Path]:
    paths = [Path(tempfile.mkdtemp(dir=folder)) / name for _ in range(2)]
    for path, count in zip(paths, (usual, GROWTH * usual), strict=True):
        path.write_text(text(count), encoding="utf-8")
    return paths


def figures(folder: Path) -> Iterator[Figure]:
    for label, (name, text, usual) in FILES.items():
        paths = written(folder, name, text, usual)
        yield from linearity(label, [partial(load, x) for x in paths], (usual, GROWTH * usual))
    levels = map(load, written(folder, "a.csv", folded, 1_000))
    yield from linearity("Fix All", [partial(fix_all, x) for x in levels], (1_000, GROWTH * 1_000))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(report(figures(Path(scratch))))
