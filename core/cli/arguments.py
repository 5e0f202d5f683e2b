"""What the commands share: argument types, loading the level, and the form of an answer."""

import argparse
import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from ..formats import read_file
from ..formats.format import Loaded
from ..formats.registry import READ_OPTIONS
from ..level import Level


@dataclass(frozen=True)
class Report:
    """A command's answer, for people and for programs."""

    text: str
    data: dict[str, Any]
    failure: str | None = None
    """Why the exit status is 1, although there is an answer to print."""


def given(arguments: argparse.Namespace, options: Container[str]) -> dict[str, Any]:
    """The values of those of the formats' options that the command has."""
    return {name: value for name, value in vars(arguments).items() if name in options}


def load_file(arguments: argparse.Namespace) -> Loaded:
    return read_file(arguments.level, given(arguments, READ_OPTIONS))


def load_level(arguments: argparse.Namespace) -> Level:
    return load_file(arguments).level


def add_track_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--track", metavar="NAME", help="which track (default: the first)")


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0.0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return value


def positive_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
