"""`trackwright race`: simulate a race."""

import argparse
import math
from dataclasses import asdict

from ...city.closures import open_roads
from ...errors import TrackwrightError
from ...race.results import results_table
from ...race.settings import RaceSettings
from ...race.simulation import Race
from ...race.town import usual_cars
from ...traffic.settings import TrafficSettings
from ..arguments import Report, add_competence_option, add_track_option, load_file, positive_count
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
    add_competence_option(parser, usual.competence)
    parser.add_argument(
        "--traffic",
        type=positive_count,
        metavar="N",
        help="how many town cars drive, if the track shares its streets "
        f"(default: {TrafficSettings().cars}, or as many as fit)",
    )
    parser.add_argument(
        "--traffic-seed", type=int, default=0, metavar="N", help="their seed (default: %(default)s)"
    )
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
    track, roads, traffic = loaded.level.track(arguments.track), None, None
    if track.traffic == "share" and loaded.level.roads.links:
        roads = open_roads(loaded.level)
        cars = arguments.traffic or usual_cars(roads, settings.cars)
        seed = arguments.traffic_seed
        traffic = TrafficSettings(cars=cars, seconds=math.inf, seed=seed, record=False)
    elif arguments.traffic:
        raise TrackwrightError(
            f"{track.name} shares no streets with traffic; leave out --traffic, or give the level "
            'roads and set the track\'s traffic to "share".'
        )
    race = Race(track, settings, roads=roads, traffic=traffic)
    results = race.run()
    if arguments.trace:
        save_trace(race.recording(), loaded, arguments)
    data = asdict(results)
    text, fields = results_table(results), {"results": data["cars"], "branches": data["branches"]}
    if traffic:
        text, fields["traffic"] = f"{text}\nTown cars on the streets: {traffic.cars}", traffic.cars
    return Report(text, fields)
