"""`trackwright convert`: a level in another format."""

import argparse
from dataclasses import replace

from ...formats.destination import destination
from ...formats.registry import READ_OPTIONS, WRITE_OPTIONS, WRITERS
from ...inputs import either
from ..arguments import Report, given, load_level
from ..options import add_options, add_output
from ..outputs import print_warnings

HELP = f"Write a level as {either([each.label for each in WRITERS.values()])}."


def configure(parser: argparse.ArgumentParser) -> None:
    add_output(parser)
    parser.add_argument("--track", metavar="NAME", help="leave out every other track")
    # Every command has the readers' flags, and a writer's option of the same name shares one.
    add_options(parser, (each for name, each in WRITE_OPTIONS.items() if name not in READ_OPTIONS))


def run(arguments: argparse.Namespace) -> Report:
    options = given(arguments, WRITE_OPTIONS)
    target = destination(arguments.output, options, arguments.format, [arguments.level])
    level = load_level(arguments)
    if arguments.track is not None:
        level = replace(level, tracks=(level.track(arguments.track),))
    warnings = target.write(level)
    print_warnings(warnings)
    data = {"output": arguments.output, "format": target.writer.name, "warnings": list(warnings)}
    return Report(f"Wrote {arguments.output}", data)
