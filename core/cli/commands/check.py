"""`trackwright check`: what is wrong with a level."""

import argparse
from collections.abc import Iterable
from dataclasses import asdict

from ...check import check
from ...diagnostics import Diagnostic
from ...tables import one_line
from ..advice import advice
from ..arguments import Report, load_level

HELP = "List a level's errors and warnings."


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the options that every command has."""


def run(arguments: argparse.Namespace) -> Report:
    diagnostics = check(load_level(arguments))
    data = {"diagnostics": [asdict(each) for each in diagnostics]}
    text = "\n".join(listed(diagnostics)) or "No errors or warnings."
    return Report(text, data, failure(diagnostics, arguments))


def listed(diagnostics: Iterable[Diagnostic]) -> list[str]:
    return [one_line(f"{each.severity}: {each} [{each.code}]") for each in diagnostics]


def failure(
    diagnostics: Iterable[Diagnostic], arguments: argparse.Namespace | None = None
) -> str | None:
    """Why a level with errors gives the exit status 1. With `arguments`, also how to mend them."""
    errors = [each for each in diagnostics if each.severity == "error"]
    if not errors:
        return None
    count = "1 error," if len(errors) == 1 else f"{len(errors)} errors, the first"
    return f"The level has {count} in {errors[0]}{advice(errors, arguments) if arguments else ''}"
