"""`trackwright convert`: a level in another format."""

import argparse
from dataclasses import replace
from typing import get_args

from ...formats import save
from ...formats.axes import AXES
from ...formats.destination import KINDS, destination
from ...formats.overwriting import keep_apart
from ...formats.tiled.export import Profile
from ..arguments import Report, load_level
from ..outputs import add_origin_option, print_warnings

HELP = "Write a level as JSON, as a Tiled map or as an SVG picture."


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("output", metavar="OUT", help="a name that ends in .json, .tmx, .tmj or .svg")
    add("--track", metavar="NAME", help="leave out every other track")
    add("--axes", choices=tuple(AXES), default="blender", help="JSON: an engine's axes and units")
    add("--allow-errors", action="store_true", help="JSON: save work in progress")
    add("--no-derived", action="store_true", help="JSON: write only the authored data")
    add("--profile", choices=get_args(Profile), default="full", help="maps: which layers to write")
    add("--image", metavar="FILE", help="maps: a picture of the whole map, as an image layer")
    add("--no-merge", action="store_true", help="maps: replace all of a map that is already there")
    add_origin_option(parser)


def run(arguments: argparse.Namespace) -> Report:
    keep_apart([arguments.level, arguments.image], [arguments.output])
    kind = destination(arguments.output, merge=False).kind  # `save` reads a map that is there.
    level = load_level(arguments)
    if arguments.track is not None:
        level = replace(level, tracks=(level.track(arguments.track),))
    warnings = save(
        level,
        arguments.output,
        allow_errors=arguments.allow_errors,
        axes=arguments.axes,
        derived=not arguments.no_derived,
        pixels_per_metre=arguments.pixels_per_metre,
        profile=arguments.profile,
        image=arguments.image,
        merge=not arguments.no_merge,
        origin=arguments.origin,
    )
    print_warnings(warnings)
    suffix = next(suffix for suffix, each in KINDS.items() if each is kind)
    data = {"output": arguments.output, "format": suffix[1:], "warnings": list(warnings)}
    return Report(f"Wrote {arguments.output}", data)
