"""The `trackwright` command."""

import argparse
import importlib
import json
import os
import pkgutil
import sys
from collections.abc import Sequence

from ..errors import TrackwrightError
from . import commands
from .arguments import Report, positive_number


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 for a faulty level or file, or 2 for wrong usage."""
    arguments = _parser().parse_args(argv)
    try:
        report: Report = arguments.run(arguments)
    except TrackwrightError as error:
        print(f"trackwright: {error}", file=sys.stderr)
        return 1
    text = json.dumps(report.data, indent=2, allow_nan=False) if arguments.json else report.text
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if report.failure:
        print(f"trackwright: {report.failure}", file=sys.stderr)
    return 1 if report.failure else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="trackwright", description="Inspect, convert and simulate Trackwright levels."
    )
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
