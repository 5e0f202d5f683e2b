"""From the map's ways to roads that traffic can drive as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....errors import TrackwrightError
from ....level import Level, Origin
from ...format import Loaded
from ...options import Option
from .. import tags
from ..data import CREDIT, MapData, Way
from ..raceways import way_names
from . import road_tags
from .controls import place_controls
from .cuttings import open_cuttings
from .driving_side import driving_side
from .ends import continue_clipped, tidy
from .fitting import fit
from .heights import join_level_crossings, raise_spans
from .mapped import mapped_streets
from .settling import settled
from .thinning import even_sections, thin

OPTIONS = (
    Option(
        "streets",
        "choice",
        "through",
        label="Streets",
        description="Which of the map's roads for cars become the town",
        help="OpenStreetMap: which roads for cars become the town",
        choices=(
            ("through", "Through Roads", "Streets, and the service roads that lead somewhere"),
            ("all", "All", "Also driveways, car parks, yards and farm tracks"),
            ("public", "No Service Roads", "Only streets and larger roads"),
            ("none", "None", "Only the map's race circuits"),
        ),
        remembered=False,
    ),
    Option(
        "drive_on",
        "choice",
        "auto",
        label="Drive On",
        description="The side of the road that the town's traffic keeps to",
        help="OpenStreetMap: the side of the road that traffic keeps to",
        choices=(
            ("auto", "From the Map", "By its tags, by how its roads run, or by where it lies"),
            ("right", "Right", "Right-hand traffic"),
            ("left", "Left", "Left-hand traffic"),
        ),
        remembered=False,
    ),
)


def has_streets(data: MapData) -> bool:
    return any(road_tags.is_street(way.tags) for way in data.ways.values())


def town_in(
    data: MapData, options: Mapping[str, Any], width: float | None, origin: Origin | None = None
) -> Loaded:
    """Of data that `has_streets`. `width` is that of two lanes, where a way gives none."""
    every = {id_: way for id_, way in data.ways.items() if road_tags.is_street(way.tags)}
    ways, keeps_yards = _chosen(every, options["streets"])
    streets, origin = mapped_streets(data, ways, width, origin)
    join_level_crossings(streets)
    continue_clipped(streets)
    tidy(streets, keeps_yards)
    side, notes = options["drive_on"], []
    if side == "auto":
        side, why = driving_side(data, streets, origin)
        notes.append(f"Traffic keeps {side}, {why}; --drive-on changes that.")
    place_controls(streets)
    even_sections(streets)
    for _ in range(2):  # Again if a road had to go, as others may have been raised over it.
        raise_spans(streets)
        open_cuttings(streets)
        thin(streets)
        if fit(streets):
            break
        tidy(streets, keeps_yards)
    roads = settled(streets, side, keeps_yards)
    if not roads.links:
        raise TrackwrightError(
            f"it has only scraps of street, in {way_names(ways)}; download a larger area"
        )
    if yards := [id_ for id_ in every if id_ not in ways]:
        kinds = "Service roads" if options["streets"] == "public" else "Driveways and car parks"
        notes.append(f"{kinds} are left out: {way_names(yards)}; --streets all keeps them.")
    notes += [note.format(way_names(ids)) for note, ids in streets.told.items()]
    has_widths = all(tags.width(way.tags) for way in ways.values())
    level = Level(roads=roads, origin=replace(origin, credit=CREDIT))
    return Loaded(level, notes=tuple(notes), has_widths=has_widths)


def _chosen(ways: dict[int, Way], streets: str) -> tuple[dict[int, Way], bool]:
    """The ways to read, and whether yards are among them, as they are if there is nothing else."""
    if streets == "all":
        return ways, True
    is_spare = road_tags.is_service if streets == "public" else road_tags.is_yard
    kept = {id_: way for id_, way in ways.items() if not is_spare(way.tags)}
    if not kept and streets == "public":
        raise TrackwrightError("it has only service roads; --streets all reads those")
    return kept or ways, not kept
