"""`trackwright fix`: mend whatever has a fix."""

import argparse
from dataclasses import asdict

from ...formats.destination import destination
from ...formats.tiled.maps import ORIGIN
from ...mending.whole import fix_all
from ...tables import one_line
from ..arguments import Report, given, load_file
from ..options import add_options
from ..outputs import print_warnings
from .check import failure, listed

HELP = "Mend every error and warning that has a fix, and say what changed."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="save the mended level (default: only say what it does)",
    )
    add_options(parser, [ORIGIN])


def run(arguments: argparse.Namespace) -> Report:
    options, output = given(arguments, ("pixels_per_metre", "origin")), arguments.output
    target = None if output is None else destination(output, options, inputs=[arguments.level])
    loaded = load_file(arguments, to_mend=True)
    result = fix_all(loaded.level)
    fixed = (*loaded.fixed, *result.fixed)
    why = failure(result.diagnostics)
    lines = [f"{'fixed' if target else 'would fix'}: {x} [{x.code}]" for x in fixed]
    lines = [*(lines or ["Nothing to change."]), *listed(result.diagnostics)]
    warnings: tuple[str, ...] = ()
    if target and why and all(each.name != "allow_errors" for each in target.writer.options):
        why += f" {output} was not written, since only level JSON can hold errors."
        target = None
    elif target:
        unfinished = {"allow_errors": True} if why else {}
        warnings = target.write(result.level, **{**loaded.options, **unfinished})
        print_warnings(warnings)
        lines.append(f"Wrote {output}{', as work in progress' if why else ''}")
    elif fixed:
        lines.append("Nothing was written; add -o OUT.json to save the mended level.")
    data = {
        "fixed": [asdict(each) for each in fixed],
        "diagnostics": [asdict(each) for each in result.diagnostics],
        "output": output if target else None,
        "format": target.writer.name if target else None,
        "warnings": list(warnings),
    }
    return Report("\n".join(map(one_line, lines)), data, why)
