"""`trackwright line`: optimise a racing line, or learn it from runs."""

import argparse
from dataclasses import asdict, replace
from typing import Any, get_args

from ...diagnostics import name_ids, refuse_errors
from ...formats.destination import Destination, destination
from ...formats.format import Loaded
from ...formats.kinds import FileKind
from ...formats.overwriting import check_output, keep_apart
from ...formats.runs import write_points
from ...formats.tiled.maps import ORIGIN
from ...level import Track
from ...line.learn import learn_line
from ...line.optimise import Objective, optimise_line
from ...line.speed import speed_profile
from ...tables import one_line
from ...track.geometry import compile_track
from ..arguments import Report, add_track_option, given, load_file, zero_or_more
from ..options import add_options
from ..outputs import print_warnings
from ..run_files import add_axes_option, load_run

HELP = "Optimise a track's racing line, or learn it from runs."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clearance",
        type=zero_or_more("a distance"),
        metavar="M",
        help="least distance from the line to an edge "
        "(default: half the car's width and 0.25, or less for a model car)",
    )
    parser.add_argument(
        "--objective", choices=get_args(Objective), help="what to minimise (default: curvature)"
    )
    parser.add_argument(
        "--learn",
        nargs="+",
        action="extend",
        metavar="RUN",
        help="take the line from these logs' best lap, and do not optimise",
    )
    add_axes_option(parser)
    parser.add_argument("--blend", action="store_true", help="learn from all laps, by lap time")
    parser.add_argument("-o", "--output", metavar="OUT", help="save the level with its new line")
    parser.add_argument("--points", metavar="OUT.csv", help="save the main route's x, y, z, speed")
    add_options(parser, [ORIGIN])
    add_track_option(parser)
    parser.set_defaults(misuse=parser.error)


def run(arguments: argparse.Namespace) -> Report:
    if arguments.blend and not arguments.learn:
        arguments.misuse("--blend needs --learn")
    if arguments.run_axes and not arguments.learn:
        arguments.misuse("--axes needs --learn")
    target = _check_outputs(arguments)
    loaded = load_file(arguments, one_track=True)
    level = loaded.level
    track = original = level.track(arguments.track)
    refuse_errors(compile_track(track).diagnostics, "find a racing line")
    track, notes, details = (
        _learn(track, loaded, arguments) if arguments.learn else _optimise(track, arguments)
    )
    geometry = compile_track(track)
    profile = speed_profile(geometry)
    warnings: tuple[str, ...] = ()
    if target:
        tracks = tuple(track if each is original else each for each in level.tracks)
        warnings = target.write(replace(level, tracks=tracks), **loaded.options)
        print_warnings(warnings)
    if arguments.points:
        main = geometry.topology.main
        write_points(geometry.line[main] + loaded.offset, profile.speeds[main], arguments.points)
    summary = (
        f"{track.name}: racing line {geometry.line_length:.1f} m, lap {profile.lap_time:.3f} s"
    )
    data = {
        "length": geometry.line_length,
        "lap_time": profile.lap_time,
        "braking_points": list(profile.braking_points),
        "warnings": list(warnings),
        **details,
    }
    return Report("\n".join(map(one_line, [summary, *notes])), data)


def _check_outputs(arguments: argparse.Namespace) -> Destination | None:
    """Where the level goes, if it is to be saved."""
    keep_apart([arguments.level, *(arguments.learn or ())], [arguments.output, arguments.points])
    options = given(arguments, ("pixels_per_metre", "origin"))
    target = destination(arguments.output, options) if arguments.output else None
    if arguments.points:
        check_output(arguments.points, FileKind.POINTS)
    return target


def _optimise(
    track: Track, arguments: argparse.Namespace
) -> tuple[Track, list[str], dict[str, Any]]:
    objective: Objective = arguments.objective or "curvature"
    result = optimise_line(track, clearance=arguments.clearance, objective=objective)
    notes = [f"{each.severity}: {each.message}" for each in result.diagnostics]
    return result.track, notes, {"diagnostics": [asdict(each) for each in result.diagnostics]}


def _learn(
    track: Track, loaded: Loaded, arguments: argparse.Namespace
) -> tuple[Track, list[str], dict[str, Any]]:
    runs = [load_run(path, track, loaded, arguments) for path in arguments.learn]
    result = learn_line(track, runs, blend=arguments.blend)
    notes = [
        f"Used a lap of {lap.time:.3f} s at {lap.began:.1f} s in {lap.run}." for lap in result.laps
    ]
    if result.uncrossed:
        notes.append(f"No lap crossed {name_ids('node', result.uncrossed)}; the line stays there.")
    if arguments.objective or arguments.clearance is not None:
        notes.append("A learned line is not optimised: --clearance and --objective have no effect.")
    details = {"laps": [asdict(lap) for lap in result.laps], "uncrossed": list(result.uncrossed)}
    return result.track, notes, details
