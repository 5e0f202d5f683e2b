"""`trackwright check`: what is wrong with a level."""

import argparse
from collections.abc import Iterable
from dataclasses import asdict

from ...check import check
from ...diagnostics import Diagnostic
from ..arguments import Report, load_level

HELP = "List a level's errors and warnings."


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the options that every command has."""


def run(arguments: argparse.Namespace) -> Report:
    diagnostics = check(load_level(arguments))
    lines = [f"{each.severity}: {each} [{each.code}]" for each in diagnostics]
    data = {"diagnostics": [asdict(each) for each in diagnostics]}
    return Report("\n".join(lines) or "No errors or warnings.", data, failure(diagnostics))


def failure(diagnostics: Iterable[Diagnostic]) -> str | None:
    """Why a level with errors gives the exit status 1."""
    errors = [each for each in diagnostics if each.severity == "error"]
    if not errors:
        return None
    count = "1 error," if len(errors) == 1 else f"{len(errors)} errors, the first"
    return f"The level has {count} in {errors[0]}"
