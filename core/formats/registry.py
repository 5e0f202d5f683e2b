"""The formats. Python, the command line and Blender all take theirs from here."""

from . import geojson, level_json, supplied, svg
from .games import godot, web
from .gps import gpx
from .options import by_name
from .osm import reader as osm
from .supertuxkart import reader as supertuxkart
from .tables import circuit_csv
from .tiled import maps

# Blender numbers the writers in this order, so add to the end.
FORMATS = (
    level_json.FORMAT,
    maps.FORMAT,
    circuit_csv.FORMAT,
    svg.FORMAT,
    geojson.FORMAT,
    gpx.FORMAT,
    osm.FORMAT,
    supertuxkart.FORMAT,
    godot.FORMAT,
    web.FORMAT,
)

READERS = tuple(each.reader for each in FORMATS if each.reader)
WRITERS = {writer.name: writer for each in FORMATS for writer in each.writers}
READ_OPTIONS = by_name([*supplied.OPTIONS, *(x for each in READERS for x in each.options)])
WRITE_OPTIONS = by_name(option for each in WRITERS.values() for option in each.options)
READ_SUFFIXES = tuple(
    dict.fromkeys(
        [suffix for each in READERS for suffix in each.suffixes]
        + [suffix for each in READERS for suffix in each.other_suffixes]
    )
)
FOLDER_FORMATS = tuple(name for name, each in WRITERS.items() if not each.file)
WRITE_SUFFIXES = tuple(dict.fromkeys(each.file.suffix for each in WRITERS.values() if each.file))
