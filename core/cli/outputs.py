"""The files that a command writes: checking them before the work, and passing on warnings."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import replace

from ..formats.format import Loaded
from ..formats.kinds import FileKind
from ..formats.overwriting import check_output, keep_apart
from ..formats.runs import write_trace
from ..recording import Recording


def check_trace(arguments: argparse.Namespace) -> None:
    if arguments.trace:
        keep_apart([arguments.level], [arguments.trace])
        check_output(arguments.trace, FileKind.TRACE)


def save_trace(recording: Recording, loaded: Loaded, arguments: argparse.Namespace) -> None:
    """In the coordinates of the file that the command read."""
    if any(loaded.offset):
        recording = replace(recording, positions=recording.positions + loaded.offset)
    write_trace(recording, arguments.trace)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"trackwright: warning: {warning}", file=sys.stderr)
