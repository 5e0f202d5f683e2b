"""The `trackwright` command."""

import argparse
import importlib
import json
import pkgutil
import sys
from collections.abc import Sequence

from .. import __version__, interrupts
from ..formats.registry import READ_OPTIONS, READERS
from ..inputs import either
from . import commands
from .advice import run_with_advice
from .exits import run_to_exit
from .options import add_options


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 for a failure, 2 for wrong usage, or 130 after Ctrl+C."""
    try:
        interrupts.raise_from_here()
        return run_to_exit(lambda: _command(argv))
    except KeyboardInterrupt:
        return interrupts.STATUS


def _command(argv: Sequence[str] | None) -> int:
    arguments = _parser().parse_args(argv)
    report = run_with_advice(arguments)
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
    readable = either([each.noun for each in READERS])
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.HELP, description=module.HELP)
        command.add_argument("level", metavar="LEVEL", help=readable)
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print JSON for programs")
        add_options(command, READ_OPTIONS.values())
        command.set_defaults(run=module.run)
    return parser
