"""`trackwright race`: simulate a race."""

import argparse
from dataclasses import asdict

from ...race.results import results_table
from ...race.settings import RaceSettings
from ...race.simulation import Race
from ..arguments import Report, add_field_options, add_track_option, load_file, positive_count
from ..outputs import check_trace, save_trace

HELP = "Simulate a race and print the results."


def configure(parser: argparse.ArgumentParser) -> None:
    usual = RaceSettings()
    add_track_option(parser)
    for name, kind, meaning in (
        ("cars", positive_count, "how many cars start"),
        ("laps", positive_count, "how many laps of a circuit"),
        ("seed", int, "the same seed gives the same race"),
        ("player", int, "the car whose lead opens lead forks, from 0"),
    ):
        parser.add_argument(
            f"--{name}",
            type=kind,
            default=getattr(usual, name),
            metavar="N",
            help=f"{meaning} (default: %(default)s)",
        )
    add_field_options(parser, usual.competence)
    parser.add_argument("--trace", metavar="OUT.csv", help="write every car's path")


def run(arguments: argparse.Namespace) -> Report:
    settings = RaceSettings(
        cars=arguments.cars,
        laps=arguments.laps,
        seed=arguments.seed,
        competence=tuple(arguments.competence),
        player=arguments.player,
        record=bool(arguments.trace),
    )
    check_trace(arguments)
    loaded = load_file(arguments)
    race = Race(loaded.level.track(arguments.track), settings)
    results = race.run()
    if arguments.trace:
        save_trace(race.recording(), loaded, arguments)
    data = asdict(results)
    return Report(results_table(results), {"results": data["cars"], "branches": data["branches"]})
