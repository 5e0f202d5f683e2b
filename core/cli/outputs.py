"""The files that a command writes: checking them before the work, and passing on warnings."""

import argparse
import sys
from collections.abc import Iterable

from ..formats.kinds import FileKind
from ..formats.overwriting import check_output, keep_apart


def check_trace(arguments: argparse.Namespace) -> None:
    if arguments.trace:
        keep_apart([arguments.level], [arguments.trace])
        check_output(arguments.trace, FileKind.TRACE)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"trackwright: warning: {warning}", file=sys.stderr)
