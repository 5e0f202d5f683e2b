"""Naming the command that mends the errors for which another was refused."""

import argparse
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from ..diagnostics import Diagnostic, LevelError
from ..errors import TrackwrightError
from ..formats.registry import READ_OPTIONS
from ..mending.whole import mendable
from .arguments import Report, given
from .options import flag_of


def run_with_advice(arguments: argparse.Namespace) -> Report:
    try:
        report: Report = arguments.run(arguments)
    except TrackwrightError as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, LevelError):  # A writer puts it in its own words.
            cause = cause.__context__
        if isinstance(cause, LevelError) and (more := advice(cause.errors, arguments)):
            raise TrackwrightError(f"{error}{more}") from None
        raise
    return report


def advice(errors: Sequence[Diagnostic], arguments: argparse.Namespace) -> str:
    """A sentence to go after the refusal, or nothing if no fix can help."""
    if not (count := len(mendable(errors))):
        return ""
    what = "some of them" if count < len(errors) else "it" if count == 1 else "them"
    name = arguments.level if arguments.level.isprintable() else "LEVEL"
    name = f"./{name}" if name.startswith("-") else name
    output = f"{name.removesuffix(PurePath(name).suffix)}-fixed.json"
    command = shlex.join(["trackwright", "fix", name, *_flags(arguments), "-o", output])
    return f" To mend {what}, run: {command}"


def _flags(arguments: argparse.Namespace) -> Iterator[str]:
    """Those that the file was read with."""
    for name, value in given(arguments, READ_OPTIONS).items():
        option = READ_OPTIONS[name]
        if value == option.default or value is None:
            continue
        yield f"--{'no-' * (value is False)}{flag_of(option)}"
        if option.type != "flag":
            values = value if isinstance(value, list) else [value]
            yield from (
                str(x).removesuffix(".0") if isinstance(x, float) else str(x) for x in values
            )
