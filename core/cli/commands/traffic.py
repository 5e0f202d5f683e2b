"""`trackwright traffic`: simulate traffic."""

import argparse
from dataclasses import asdict

from ...formats.runs import write_trace
from ...traffic.settings import TrafficSettings
from ...traffic.simulation import Traffic
from ..arguments import Report, load_level, positive_count, positive_number
from ..outputs import check_trace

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
    traffic = Traffic(load_level(arguments).roads, settings)
    report = traffic.run()
    if arguments.trace:
        write_trace(traffic.recording(), arguments.trace)
    data = asdict(report)
    return Report(
        str(report), {**data, "gridlocks": len(report.gridlocks), "rings": data["gridlocks"]}
    )
