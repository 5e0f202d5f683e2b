"""The race circuits and the streets in OpenStreetMap data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...city.network import compile_roads
from ...diagnostics import refuse_errors
from ...errors import TrackwrightError
from ...level import Level
from ..format import Format, Loaded, Reader, Source
from ..limits import limit
from ..lines.joined_lines import Leg, length_along, main_route
from ..lines.several_tracks import MOST_TRACKS, SCRAP, distinct_names, several_note
from . import tags
from .circuit import CircuitTrack
from .data import CREDIT, MapData, parse_osm
from .from_json import from_overpass, is_overpass
from .raceways import Raceways, has_raceways, way_names
from .streets import town

_SHORTEST = 20.0  # Metres.


def _read(source: Source, options: Mapping[str, Any]) -> Loaded:
    is_json = source.path.suffix.lower() == ".json"
    data = from_overpass(source.document) if is_json else parse_osm(source.data)
    if options["streets"] == "none":
        return circuits_in(data, source)
    if not town.has_streets(data):
        if has_raceways(data):
            return circuits_in(data, source)
        raise TrackwrightError(
            "it has no roads for cars and no race circuit; download an area with streets, "
            "or tag a way highway=residential or highway=raceway"
        )
    notes: tuple[str, ...] = ()
    if has_raceways(data):
        try:
            circuits = circuits_in(data, source)
        except TrackwrightError as error:
            notes = (f"No circuit is read, as {error}.",)
        else:
            return _with_streets(circuits, data, options)
    loaded = town.town_in(data, options, source.width if source.width_given else None)
    return replace(loaded, notes=loaded.notes + notes)


def _with_streets(circuits: Loaded, data: MapData, options: Mapping[str, Any]) -> Loaded:
    """Streets that would have errors are left out, so that the circuit can still be raced."""
    try:
        streets = town.town_in(data, options, None, circuits.level.origin)
        refuse_errors(compile_roads(streets.level.roads).diagnostics, "use them")
    except TrackwrightError as error:
        note = f"The streets are left out: {str(error).splitlines()[0].rstrip('.')}."
        return replace(circuits, notes=(*circuits.notes, note))
    notes = (*circuits.notes, "The streets are read too; --streets none leaves them out.")
    level = replace(circuits.level, roads=streets.level.roads)
    return replace(circuits, level=level, notes=notes + streets.notes)


def circuits_in(data: MapData, source: Source) -> Loaded:
    raceways = Raceways(data)
    circuits = raceways.circuits()
    limit(len(circuits), MOST_TRACKS, "separate raceways")
    routes = [(each, main_route(each.pieces) if each.pieces else []) for each in circuits]
    routes.sort(key=lambda pair: (not _is_lap(pair[1]), -length_along(pair[1])))
    longest = max((length_along(route) for _, route in routes), default=0.0)
    kept, left_out = [], []
    for circuit, route in routes:
        if length_along(route) >= max(_SHORTEST, 0.0 if _is_lap(route) else SCRAP * longest):
            kept.append((circuit, route))
        else:
            left_out += [raceways.ways[x.owner].id for x in circuit.pieces + circuit.others]
    if not kept:
        names = way_names(way.id for way in raceways.ways)
        raise TrackwrightError(f"it has only a pit lane or scraps of raceway, in {names}")

    starts = raceways.places([id_ for id_, said in data.node_tags.items() if tags.is_start(said)])
    wanted = (x.name or _name(raceways, route) or source.path.stem for x, route in kept)
    made = [
        CircuitTrack(raceways, replace(circuit, name=name), route, source.width, starts)
        for (circuit, route), name in zip(kept, distinct_names(wanted), strict=True)
    ]
    tracks = tuple(each.track for each in made)
    notes = [*several_note(tracks), *(note for each in made for note in each.notes)]
    if left_out := left_out + [id_ for each in made for id_ in each.left_out]:
        notes.append(f"What fits neither a lap nor a branch is left out: {way_names(left_out)}.")
    if raceways.incomplete:
        notes.append(
            f"The file lacks some or all of {way_names(raceways.incomplete)}; "
            "download a larger area."
        )
    if unread := [x.id for x in raceways.ways if "width" in x.tags and not tags.width(x.tags)]:
        notes.append(f"The width of {way_names(unread)} is not one length, so it is not used.")
    level = Level(tracks, origin=replace(raceways.origin, credit=CREDIT))
    return Loaded(level, notes=tuple(notes), has_widths=all(each.has_widths for each in made))


def _is_lap(route: list[Leg]) -> bool:
    return bool(route) and route[0].tail == route[-1].head


def _name(raceways: Raceways, route: list[Leg]) -> str:
    """That of most of its length. Other names are those of corners."""
    lengths: Counter[str] = Counter()
    for leg in route:
        lengths[raceways.ways[leg.piece.owner].tags.get("name", "")] += round(leg.length)
    name, length = lengths.most_common(1)[0]
    return name if length > length_along(route) / 2.0 else ""


FORMAT = Format(
    "osm",
    "OpenStreetMap",
    Reader(
        noun="OpenStreetMap data",
        suffixes=(".osm",),
        other_suffixes=(".json",),
        read=_read,
        claims=lambda source: is_overpass(source.document),
        options=town.OPTIONS,
    ),
)
