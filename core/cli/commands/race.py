"""`trackwright race`: simulate a race."""

import argparse
from dataclasses import asdict, replace

from ...formats.runs import write_trace
from ...level import VEHICLES
from ...race.results import results_table
from ...race.settings import RaceSettings
from ...race.simulation import Race
from ..arguments import Report, add_track_option, load_level, positive_count
from ..outputs import check_trace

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
    parser.add_argument(
        "--competence",
        type=float,
        nargs=2,
        default=usual.competence,
        metavar=("LOW", "HIGH"),
        help="the drivers' range, within 0 to 1 (default: {:g} {:g})".format(*usual.competence),
    )
    parser.add_argument("--vehicle", choices=VEHICLES, help="a preset in place of the track's car")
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
    track = load_level(arguments).track(arguments.track)
    if arguments.vehicle:
        track = replace(track, vehicle=VEHICLES[arguments.vehicle])
    race = Race(track, settings)
    results = race.run()
    if arguments.trace:
        write_trace(race.recording(), arguments.trace)
    data = asdict(results)
    return Report(results_table(results), {"results": data["cars"], "branches": data["branches"]})
