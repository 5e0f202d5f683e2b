"""GeoJSON: a track along each line, or each set of lines that join end to end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Floats, cross
from ..diagnostics import name_ids
from ..errors import TrackwrightError
from ..level import Level, Origin, Track
from ..series import filled
from ..track.geometry import compile_track
from . import globe
from .format import Format, Loaded, Reader, Source
from .geojson_lines import Line, crs_of, degrees_of, is_geojson, lines_in
from .gps.logged_line import track_from_line
from .limits import MOST_NAMED, limit
from .lines.edge_lines import track_between
from .lines.joined_lines import Piece, groups_of, length_along, length_of, main_route, rows_of
from .lines.several_tracks import MOST_TRACKS, SCRAP, distinct_names, several_note
from .osm import tags
from .osm.data import MapData
from .osm.from_json import circuits_of, from_features, texts_of
from .osm.reader import circuits_in

_UNITS = (1.0, 1000.0, 1609.344)  # A stated length is in metres, kilometres or miles.
_AGREEING = 0.03
_SHORT = 10.0  # Widths. A longer line is never a scrap.
_MINOR = 0.5  # Of a polygon's outline, for all the lines together.
_LAP_GAP = 0.2  # Of a line's length, between its ends.
_MOST_NEAR = 8  # Loose ends in one place that are tried for joining.


def _read(source: Source) -> Loaded:
    found, crs = lines_in(source.document), crs_of(source.document)
    lines = [x for x in found if x.kind != "point"]
    if mapped := _as_map_data(lines, [x for x in found if x.kind == "point"], crs):
        return circuits_in(mapped, source)
    lines, notes = _chosen(lines)
    lines, origin = _in_metres(lines, crs)
    if origin is None:
        notes.append(f"The numbers of {crs} are read as metres; for feet, use --scale 0.3048.")
    widths = [_width(line) for line in lines]
    rows = [
        np.column_stack([line.points, np.full(len(line.points), width or source.width)])
        for line, width in zip(lines, widths, strict=True)
    ]
    groups = groups_of(list(_pieces(lines, rows)))
    limit(len(groups), MOST_TRACKS, "separate lines")
    routes = sorted(map(main_route, groups), key=length_along, reverse=True)
    least = min(SCRAP * length_along(routes[0]), _SHORT * source.width)
    routes = [x for x in routes if length_along(x) >= least or x[0].tail == x[-1].head]
    parts = [[lines[leg.piece.owner] for leg in route] for route in routes]
    names = distinct_names(_name(each) or source.path.stem for each in parts)
    tracks, has_widths, used, faults = [], True, set(), []
    for route, part, name in zip(routes, parts, names, strict=True):
        owners = [leg.piece.owner for leg in route]
        try:
            if holes := _holes(lines, owners[0]):
                track = _between(name, part[0], holes)
            else:
                along = rows_of(route)
                track, said = track_from_line(name, along[:, :3], along[:, 3])
                notes += said
                has_widths &= all(widths[each] for each in owners)
        except TrackwrightError as error:
            faults.append(f"in {_features(part)}, {error}")
            continue
        tracks.append(track)
        used.update(owners)
        notes += _on_length(track, part)
    if not tracks:
        raise TrackwrightError(faults[0])
    if spare := [x for i, x in enumerate(lines) if i not in used and x.kind != "hole"]:
        notes.append(f"Lines of {_features(spare)} are side roads or scraps, and are left out.")
    if unread := [x for x, width in zip(lines, widths, strict=True) if _states(x) and not width]:
        notes.append(f"The width of {_features(unread)} is not one length, so it is not used.")
    level = Level(tuple(tracks), origin=origin)
    return Loaded(level, notes=(*several_note(tracks), *notes), has_widths=has_widths)


def _as_map_data(lines: list[Line], points: list[Line], crs: str) -> MapData | None:
    """An export of OpenStreetMap, unless it has what that cannot: heights, holes or a flat grid."""
    areas = {x.feature for x in lines if x.kind == "hole"}
    lines = [x for x in lines if x.feature not in areas]
    raced = [x for x in lines if tags.is_raceway(_tags(x)) or any(circuits_of(x))]
    if not raced:
        return None
    places = np.concatenate([x.points for x in raced + points])
    if np.nan_to_num(places[:, 2]).any() or not (degrees := degrees_of(places, crs)):
        return None
    placed = _placed(raced + points, np.column_stack(degrees[::-1]))
    return from_features(placed[: len(raced)], placed[len(raced) :])


def _chosen(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """Raceways before other lines, and lines before polygons, which are then buildings or lakes."""
    if not lines:
        raise TrackwrightError("it has no line; draw the track as a LineString or a Polygon")
    raceways = [x for x in lines if tags.is_raceway(_tags(x))]
    for chosen, why in (
        ([x for x in raceways if not tags.is_pit_lane(_tags(x))], "raceways, without pit lanes,"),
        (_main_lines(lines), "lines, and not the polygons,"),
    ):
        if 0 < len(chosen) < len(lines):
            return chosen, [f"Only the {why} are read: {_features(chosen)}."]
        if chosen:
            break
    return lines, []


def _main_lines(lines: list[Line]) -> list[Line]:
    """Those that are no polygons, unless they are a mere start line or pit lane beside one."""
    drawn = [x for x in lines if x.kind == "line"]
    outline = max((length_of(x.points) for x in lines if x.kind == "ring"), default=0.0)
    lengths = [length_of(x.points) for x in drawn]
    has_lap = any(
        length >= SCRAP * outline and length_of(x.points[[0, -1]]) <= _LAP_GAP * length
        for x, length in zip(drawn, lengths, strict=True)
    )
    return drawn if has_lap or sum(lengths) >= _MINOR * outline else []


def _in_metres(lines: list[Line], crs: str) -> tuple[list[Line], Origin | None]:
    points, origin = np.concatenate([line.points for line in lines]), None
    if degrees := degrees_of(points, crs):
        heights = points[~np.isnan(points[:, 2]), 2]
        origin = globe.middle_of(*degrees, float(heights.min()) if len(heights) else 0.0)
        flat = globe.to_metres(*degrees, origin)
        points = np.column_stack([flat, points[:, 2] - origin.position[2]])
    return _placed(lines, points), origin


def _placed(lines: list[Line], points: Floats) -> list[Line]:
    each = np.split(points, np.cumsum([len(line.points) for line in lines])[:-1])
    return [x._replace(points=own) for x, own in zip(lines, each, strict=True)]


def _pieces(lines: Sequence[Line], rows: Sequence[Floats]) -> Iterator[Piece]:
    """Ends meet in one place, or loose ones within half a width. A ring stands alone."""
    ends = np.array([each[[0, -1]] for each in rows]).reshape(-1, 4)
    places: list[complex] = (ends[:, 0].round(2) + 1j * ends[:, 1].round(2)).tolist()
    alone = [x.kind != "line" or places[2 * i] == places[2 * i + 1] for i, x in enumerate(lines)]
    uses = Counter(place for k, place in enumerate(places) if not alone[k // 2])
    reach = float(np.median(ends[:, 3])) / 2.0
    loose: dict[tuple[float, float], list[int]] = defaultdict(list)
    for k in [k for k, place in enumerate(places) if uses[place] == 1 and not alone[k // 2]]:
        x, y = places[k].real // reach, places[k].imag // reach
        cells = product((x - 1, x, x + 1), (y - 1, y, y + 1))
        near = [
            (abs(places[other] - places[k]), other, cell)
            for cell in cells
            for other in loose.get(cell, [])[-_MOST_NEAR:]
            if other // 2 != k // 2
        ]
        if near and (nearest := min(near))[0] <= reach:
            places[k] = places[nearest[1]]
            loose[nearest[2]].remove(nearest[1])
        else:
            loose[x, y].append(k)
    for i, (line, own) in enumerate(zip(lines, rows, strict=True)):
        if line.kind == "ring":
            yield Piece(np.vstack([own, own[0]]), (("ring", i), ("ring", i)), i, True)
        elif alone[i] and line.kind == "line":
            yield Piece(own, (("ring", i), ("ring", i)), i, True)
        elif line.kind == "line":
            yield Piece(own, (places[2 * i], places[2 * i + 1]), i, tags.direction(_tags(line)) > 0)


def _holes(lines: Sequence[Line], ring: int) -> list[Line]:
    end = ring + 1
    while lines[ring].kind == "ring" and end < len(lines) and lines[end].kind == "hole":
        end += 1
    return list(lines[ring + 1 : end])


def _between(name: str, ring: Line, holes: list[Line]) -> Track:
    """The road runs the way that the outer ring does."""
    if len(holes) > 1:
        raise TrackwrightError(
            f"the polygon has {len(holes)} holes; leave only the infield, or draw the centre line"
        )
    outer, inner = (
        np.column_stack([x.points[:, :2], filled(x.points[:, 2])]) for x in (ring, *holes)
    )
    anticlockwise, same = (
        cross(x - x[0], np.roll(x, -1, 0) - x[0]).sum() > 0 for x in (outer, inner)
    )
    inner = inner if same == anticlockwise else inner[::-1]
    left, right = (inner, outer) if anticlockwise else (outer, inner)
    return track_between(name, left, right, True)


def _tags(line: Line) -> dict[str, str]:
    """Exports of OpenStreetMap have its tags for properties."""
    keys = ("highway", "area", "raceway", "service", "oneway", "name", "title", "width")
    return texts_of({key: line.properties.get(key) for key in keys})


def _width(line: Line) -> float | None:
    return tags.width(_tags(line))


def _states(line: Line) -> bool:
    return line.properties.get("width") not in (None, "")


def _name(part: Iterable[Line]) -> str:
    """The one that its named lines share."""
    names = {(said.get("name") or said.get("title", "")).strip() for said in map(_tags, part)}
    return names.pop() if len(names := names - {""}) == 1 else ""


def _features(lines: Iterable[Line]) -> str:
    return name_ids("feature", sorted({line.feature for line in lines}), MOST_NAMED)


def _on_length(track: Track, part: list[Line]) -> Iterator[str]:
    """Each feature may state its own length, or the whole track's."""
    given: list[Any] = list({x.feature: x.properties.get("length") for x in part}.values())
    if not all(type(each) in (int, float) and 0.0 < each < 1e9 for each in given):
        return
    length = compile_track(track).length
    found = (length, sum(length_of(line.points) for line in part))
    choices = product(found, (sum(given), given[0]), _UNITS)
    if all(abs(ours / (stated * unit) - 1.0) > _AGREEING for ours, stated, unit in choices):
        yield (
            f"{track.name!r} is {length:,.0f} m long, but the file gives its length as "
            f"{sum(given):,.6g}; check that each point has its longitude before its latitude."
        )


FORMAT = Format(
    "geojson",
    "GeoJSON",
    Reader(
        noun="GeoJSON",
        suffixes=(".geojson",),
        other_suffixes=(".json",),
        read=lambda source, _: _read(source),
        claims=lambda source: is_geojson(source.document),
    ),
)
