"""Reading the runs that a command is given."""

import argparse

from ..formats.axes import AXES
from ..formats.format import Loaded
from ..formats.placed_runs import read_run_for
from ..level import Track
from ..recording import Run
from .outputs import print_warnings


def add_axes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--axes",
        dest="run_axes",
        choices=AXES,
        help="the run's axes (default: Blender's or the level's, whichever lies on the track)",
    )


def load_run(path: str, track: Track, loaded: Loaded, arguments: argparse.Namespace) -> Run:
    placed = read_run_for(
        path,
        track,
        loaded.level.origin,
        axes=arguments.run_axes,
        level_axes=loaded.options.get("axes", "blender"),
        scale=loaded.scale,
        offset=loaded.offset,
    )
    print_warnings(placed.notes)
    return placed.run
