"""A minimap: roads and tracks from above, with each racing line coloured by speed."""

import math
from collections.abc import Iterable
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent

import numpy as np

from ..arrays import Floats
from ..city.network import compile_roads
from ..level import Level, Marker, Track
from ..limits import FARTHEST
from ..line.speed import speed_colours, speed_profile
from ..track.geometry import TrackGeometry, compile_track
from ..track.markers import positions_of
from .format import FileType, Format, Output, Writer
from .kinds import FileKind
from .xml_text import Document, format_xml

_PIXELS = 1024.0  # Along the longer side.
_MARGIN = 0.05  # Of the longer side.
_SMALLEST = 0.01  # m. A level with less to draw is shown in a frame of `_BLANK` metres.
_BLANK = 10.0
_SHADES = 32  # Steps of one colour join into one path, which keeps the file small.
_TARMAC = "#30343b"
_GROUND = {"dirt": "#9c8468", "street": "#6b717a", "highway": "#50565f"}
_MARKERS = {"boost": "#ff8b1f", "item": "#4cc3ff"}
_OTHER_MARKER = "#d6409f"
_MEDIAN = "#8fae7e"


def render_svg(level: Level) -> str:
    """An SVG document whose user units are metres, with y negated. A faulty level draws too."""
    tracks = [compile_track(track) for track in level.tracks]
    surfaces = compile_roads(level.roads).surfaces
    drawn = [edge for track in tracks for edge in (track.left, track.right)]
    drawn += [positions_of(_drawable(track.track)) for track in tracks]
    points = np.concatenate([np.zeros((0, 3)), *drawn, *(each.vertices for each in surfaces)])
    plan = points[:, :2] * (1.0, -1.0) if len(points) else np.zeros((1, 2))
    extent = float(np.ptp(plan, axis=0).max())
    extent = extent if extent >= _SMALLEST else _BLANK
    corner = plan.min(axis=0) - _MARGIN * extent
    size = np.ptp(plan, axis=0) + 2.0 * _MARGIN * extent
    pixel = float(size.max()) / _PIXELS
    root = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "width": str(round(size[0] / pixel)),
            "height": str(round(size[1] / pixel)),
            "viewBox": " ".join(f"{value:{_digits(pixel)}}" for value in (*corner, *size)),
            "stroke-linecap": "round",
            "stroke-linejoin": "round",
        },
    )
    if surfaces:
        roads = SubElement(root, "g", {"class": "roads"})
        for surface in sorted(surfaces, key=lambda each: each.vertices[:, 2].max()):
            vertices = surface.vertices
            strip = np.concatenate([vertices[::2], vertices[1::2][::-1]])
            outline = vertices[1:] if surface.kind == "junction" else strip
            colour = _MEDIAN if surface.kind == "median" else _GROUND[surface.type]
            # The outline closes the hairline that renderers leave between neighbours.
            _path(roads, surface.kind, [outline], colour, 0.5 * pixel, pixel, filled=True)
    for geometry in tracks:
        _track(SubElement(root, "g", {"class": "track"}), geometry, pixel)
    indent(root, " ")
    return format_xml(Document(root)).decode()


def _track(group: Element, geometry: TrackGeometry, pixel: float) -> None:
    track = geometry.track
    SubElement(group, "title").text = track.name
    if not track.nodes:
        return
    # At a minimap's scale a long circuit's road is a hairline, so it is drawn a little wider.
    width = float(np.median(geometry.widths))
    border = max(9.0 * pixel - width, pixel)
    _path(group, "sectors", geometry.sectors.corners, _TARMAC, border, pixel, filled=True)
    if geometry.topology.main:
        start = geometry.topology.main[0]
        gate = np.stack([geometry.left[start], geometry.right[start]])
        _path(group, "start", [gate], "#ffffff", 3.0 * pixel, pixel)
    for route in speed_profile(geometry).routes:
        top = track.vehicle.top_speed
        shades = np.rint((route.speeds[:-1] + route.speeds[1:]) / 2.0 / top * _SHADES)
        line, first = SubElement(group, "g", {"class": "racing-line"}), 0
        for rgb, steps in groupby(speed_colours(shades, _SHADES).tolist()):
            last = first + len(list(steps))
            colour = "#" + "".join(f"{round(255.0 * channel):02x}" for channel in rgb)
            _path(line, None, [route.points[first : last + 1]], colour, 3.0 * pixel, pixel)
            first = last
    for marker in _drawable(track):
        x, y = marker.position[0], 0.0 - marker.position[1]
        measures = {"cx": x, "cy": y, "r": max(marker.size / 2.0, 2.5 * pixel)}
        attributes = {"class": "marker", "fill": _MARKERS.get(marker.kind, _OTHER_MARKER)}
        attributes |= {key: f"{value:{_digits(pixel)}}" for key, value in measures.items()}
        SubElement(SubElement(group, "circle", attributes), "title").text = marker.kind


def _drawable(track: Track) -> list[Marker]:
    return [x for x in track.markers if all(abs(n) <= FARTHEST for n in (*x.position, x.size))]


def _digits(pixel: float) -> str:
    """The format of a coordinate: centimetres, or finer where a third of a pixel is less."""
    return f".{max(2, math.ceil(-math.log10(pixel / 3.0)))}f"


def _path(
    parent: Element,
    kind: str | None,
    outlines: Iterable[Floats],
    colour: str,
    width: float,
    pixel: float,
    *,
    filled: bool = False,
) -> None:
    digits = _digits(pixel)
    moves = (
        " ".join(f"{x:{digits}},{0.0 - y:{digits}}" for x, y, _ in each.tolist())
        for each in outlines
    )
    attributes = {
        **({"class": kind} if kind else {}),
        "fill": colour if filled else "none",
        "stroke": colour,
        "stroke-width": f"{width:.3g}",
        "d": "".join(f"M{move}{'Z' if filled else ''}" for move in moves),
    }
    SubElement(parent, "path", attributes)


FORMAT = Format(
    "svg",
    "SVG",
    writers=(
        Writer(
            name="svg",
            label="SVG Minimap",
            description="A picture with the racing line",
            write=lambda export: Output(render_svg(export.level).encode("utf-8", "replace")),
            file=FileType(
                noun=FileKind.SVG.value,
                suffix=".svg",
                matches=lambda _, found: found is FileKind.SVG,
            ),
        ),
    ),
)
