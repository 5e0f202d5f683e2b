"""What the commands share: argument types, loading the level, and the form of an answer."""

import argparse
import math
from dataclasses import dataclass
from typing import Any

from ..formats import load
from ..level import Level


@dataclass(frozen=True)
class Report:
    """A command's answer, for people and for programs."""

    text: str
    data: dict[str, Any]
    failure: str | None = None
    """Why the exit status is 1, although there is an answer to print."""


def load_level(arguments: argparse.Namespace) -> Level:
    return load(arguments.level, pixels_per_metre=arguments.pixels_per_metre)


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
