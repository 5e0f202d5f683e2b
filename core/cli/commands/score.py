"""`trackwright score`: the laps, progress and events of a logged run."""

import argparse

from ...formats.runs import read_run
from ...progress.score import score
from ...track.geometry import compile_track
from ..arguments import Report, add_track_option, load_level, positive_count

HELP = "Track a logged run: its laps, its progress and its events."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="RUN.csv", help="rows of t, x, y and optionally z")
    parser.add_argument(
        "--laps", type=positive_count, metavar="N", help="finish a circuit after this many laps"
    )
    add_track_option(parser)


def run(arguments: argparse.Namespace) -> Report:
    track = load_level(arguments).track(arguments.track)
    result = score(compile_track(track), read_run(arguments.log), laps=arguments.laps)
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
