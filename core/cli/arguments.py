"""What the commands share: argument types, loading the level, and the form of an answer."""

import argparse
import math
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

from ..formats import read_file
from ..formats.format import Loaded
from ..formats.registry import READ_OPTIONS
from ..formats.supplied import at_the_origin
from ..level import Level, Track
from .outputs import print_warnings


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


def load_file(
    arguments: argparse.Namespace, *, one_track: bool = False, to_mend: bool = False
) -> Loaded:
    """With `one_track`, only the track that `--track` names gets the car of `--vehicle`."""
    chosen = (lambda level: level.track(arguments.track)) if one_track else None
    loaded = read_file(arguments.level, given(arguments, READ_OPTIONS), chosen, to_mend=to_mend)
    loaded = loaded if loaded.own else at_the_origin(loaded)
    print_warnings(loaded.notes)
    return loaded


def load_level(arguments: argparse.Namespace) -> Level:
    return load_file(arguments).level


def add_track_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--track", metavar="NAME", help="which track (default: the first)")


def add_competence_option(parser: argparse.ArgumentParser, competence: tuple[float, float]) -> None:
    parser.add_argument(
        "--competence",
        type=float,
        nargs=2,
        default=competence,
        metavar=("LOW", "HIGH"),
        help="the drivers' range, within 0 to 1 (default: {:g} {:g})".format(*competence),
    )


def load_track(arguments: argparse.Namespace) -> Track:
    """The one that `--track` names."""
    return load_level(arguments).track(arguments.track)


def positive_number(text: str) -> float:
    if not 0.0 < (value := _number(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return value


def zero_or_more(noun: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        if not 0.0 <= (value := _number(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"{text!r} is not {noun} of 0 or more")
        return value

    return convert


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def positive_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
