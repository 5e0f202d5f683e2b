"""`trackwright traffic`: simulate traffic."""

import argparse
from dataclasses import asdict

from ...city.closures import open_roads
from ...traffic.settings import TrafficSettings
from ...traffic.simulation import Traffic
from ..arguments import Report, load_file, positive_count, positive_number
from ..outputs import check_trace, save_trace

HELP = "Simulate traffic and print its throughput, waits and gridlocks."


def configure(parser: argparse.ArgumentParser) -> None:
    usual = TrafficSettings()
    for name, kind, metavar, meaning in (
        ("cars", positive_count, "N", "how many cars drive"),
        ("seconds", positive_number, "S", "how long to simulate"),
        ("seed", int, "N", "the same seed gives the same traffic"),
    ):
        parser.add_argument(
            f"--{name}",
            type=kind,
            default=getattr(usual, name),
            metavar=metavar,
            help=f"{meaning} (default: %(default)s)",
        )
    parser.add_argument("--trace", metavar="OUT.csv", help="write every car's path")


def run(arguments: argparse.Namespace) -> Report:
    settings = TrafficSettings(
        cars=arguments.cars,
        seconds=arguments.seconds,
        seed=arguments.seed,
        record=bool(arguments.trace),
    )
    check_trace(arguments)
    loaded = load_file(arguments)
    traffic = Traffic(open_roads(loaded.level), settings)
    report = traffic.run()
    if arguments.trace:
        save_trace(traffic.recording(), loaded, arguments)
    data = asdict(report)
    return Report(
        str(report), {**data, "gridlocks": len(report.gridlocks), "rings": data["gridlocks"]}
    )
