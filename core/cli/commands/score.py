"""`trackwright score`: the laps, progress and events of a logged run."""

import argparse

from ...progress.score import score
from ...track.geometry import compile_track
from ..arguments import Report, add_track_option, load_file, positive_count
from ..run_files import add_axes_option, load_run

HELP = "Track a logged run: its laps, its progress and its events."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log",
        metavar="RUN",
        help="a GPX log, or CSV of t with x, y and optionally z, or with degrees",
    )
    parser.add_argument(
        "--laps", type=positive_count, metavar="N", help="finish a circuit after this many laps"
    )
    add_axes_option(parser)
    add_track_option(parser)


def run(arguments: argparse.Namespace) -> Report:
    loaded = load_file(arguments)
    track = loaded.level.track(arguments.track)
    log = load_run(arguments.log, track, loaded, arguments)
    result = score(compile_track(track), log, laps=arguments.laps)
    laps = "1 lap" if result.laps == 1 else f"{result.laps} laps"
    lines = [f"{track.name}: {laps}, progress {result.progress[-1]:.1f} m"]
    for event in result.events:
        words = event.kind.replace("_", " ")
        if event.kind == "lap" and event.detail:
            words += f" {event.detail} in {result.lap_times[event.detail - 1]:.3f} s"
        elif event.kind == "route_changed":
            words += f" towards node {event.detail}"
        lines.append(f"{event.time:10.3f} s  {words}")
    data = {
        "laps": result.laps,
        "lap_times": list(result.lap_times),
        "finish_time": result.finish_time,
        "progress": result.progress.tolist(),
        "events": [
            {"time": event.time, "kind": event.kind, "detail": event.detail}
            for event in result.events
        ],
    }
    return Report("\n".join(lines), data)
