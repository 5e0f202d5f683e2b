"""The `trackwright` command."""

import argparse
import importlib
import json
import pkgutil
import sys
from collections.abc import Sequence

from .. import __version__, interrupts
from ..errors import TrackwrightError
from . import commands
from .arguments import Report, positive_number
from .exits import run_to_exit


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 for a failure, 2 for wrong usage, or 130 after Ctrl+C."""
    try:
        interrupts.raise_from_here()
        return run_to_exit(lambda: _command(argv))
    except KeyboardInterrupt:
        return interrupts.STATUS


def _command(argv: Sequence[str] | None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        report: Report = arguments.run(arguments)
    except TrackwrightError as error:
        print(f"trackwright: {error}", file=sys.stderr)
        return 1
    print(json.dumps(report.data, indent=2, allow_nan=False) if arguments.json else report.text)
    if report.failure:
        print(f"trackwright: {report.failure}", file=sys.stderr)
    return 1 if report.failure else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="trackwright", description="Inspect, convert and simulate Trackwright levels."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.HELP, description=module.HELP)
        command.add_argument("level", metavar="LEVEL", help="level JSON, TMX, TMJ or circuit CSV")
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print JSON for programs")
        command.add_argument(
            "--pixels-per-metre", type=positive_number, metavar="N", help="a Tiled map's scale"
        )
        command.set_defaults(run=module.run)
    return parser
