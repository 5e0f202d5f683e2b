"""The formats' options as flags, for `trackwright` and for `blender -c trackwright`."""

import argparse
from collections.abc import Iterable
from typing import Any

from ..formats.options import Option, OptionType
from ..formats.registry import FOLDER_FORMATS, WRITE_SUFFIXES, WRITERS
from ..inputs import either
from .arguments import positive_count, positive_number

_VALUES: dict[OptionType, dict[str, Any]] = {
    "number": {"type": positive_number, "metavar": "N"},
    "count": {"type": positive_count, "metavar": "N"},
    "text": {"metavar": "TEXT"},
    "point": {"type": float, "nargs": 2, "metavar": ("X", "Y")},
    "picture": {"metavar": "FILE"},
}


def flag_of(option: Option) -> str:
    return option.name.replace("_", "-")


def help_of(option: Option) -> str:
    return (option.help or option.description).replace("%", "%%")


def add_options(parser: argparse.ArgumentParser, options: Iterable[Option]) -> None:
    """A flag that is on by default is turned off by --no-NAME."""
    for option in options:
        name, how = flag_of(option), _VALUES.get(option.type, {})
        if option.type == "choice":
            how = {"choices": option.words}
        elif option.type == "flag":
            name = f"no-{name}" if option.default else name
            how = {"action": "store_false" if option.default else "store_true"}
        parser.add_argument(
            f"--{name}", dest=option.name, default=option.default, help=help_of(option), **how
        )


def add_output(parser: argparse.ArgumentParser) -> None:
    """The arguments `output` and `format`."""
    where = f"a name that ends in {either(WRITE_SUFFIXES)}"
    where += f", or a folder for --format {either(FOLDER_FORMATS)}"
    parser.add_argument("output", metavar="OUT", help=where)
    parser.add_argument(
        "--format", choices=tuple(WRITERS), help="what to write (default: by the extension)"
    )
