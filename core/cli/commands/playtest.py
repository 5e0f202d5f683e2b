"""`trackwright playtest`: race many times, and search for cheats."""

import argparse
from dataclasses import asdict

from ...formats.overwriting import keep_apart
from ...playtesting.results import Playtest
from ...playtesting.running import playtest
from ...playtesting.settings import USUAL_CARS, PlaytestSettings
from ...playtesting.text import as_text
from ...report import check_report, write_report
from ..arguments import (
    Report,
    add_competence_option,
    add_track_option,
    load_track,
    positive_count,
    zero_or_more,
)
from ..progress import progress_bar

HELP = "Race many times, search for cheats, and say what is wrong with the track."


def configure(parser: argparse.ArgumentParser) -> None:
    usual = PlaytestSettings()
    add_track_option(parser)
    for name, kind, meaning in (
        ("races", positive_count, "how many races (default: %(default)s)"),
        ("seed", int, "the same seed gives the same races (default: %(default)s)"),
        ("cars", positive_count, f"how many cars start (default: {USUAL_CARS}, or all that fit)"),
        ("laps", positive_count, "how many laps of a circuit (default: %(default)s)"),
    ):
        default = getattr(usual, name)
        parser.add_argument(f"--{name}", type=kind, default=default, metavar="N", help=meaning)
    add_competence_option(parser, usual.competence)
    parser.add_argument(
        "--workers",
        type=positive_count,
        metavar="N",
        help="how many processes share the work (default: one for each core)",
    )
    parser.add_argument("--report", metavar="OUT.html", help="write a page with a map and charts")
    parser.add_argument(
        "--max-gain",
        type=zero_or_more("a time"),
        metavar="SECONDS",
        help="exit with status 1 if the cuts that the rules accept gain more than this on a lap",
    )


def run(arguments: argparse.Namespace) -> Report:
    settings = PlaytestSettings(
        races=arguments.races,
        seed=arguments.seed,
        cars=arguments.cars,
        laps=arguments.laps,
        competence=tuple(arguments.competence),
    )
    if arguments.report is not None:
        keep_apart([arguments.level], [arguments.report])
        check_report(arguments.report)
    track = load_track(arguments)
    with progress_bar("Playtest") as progress:
        result = playtest(track, settings, workers=arguments.workers, progress=progress)
    if arguments.report is not None:
        write_report(result, arguments.report)
    return Report(as_text(result), asdict(result), _failure(result, arguments.max_gain))


def _failure(result: Playtest, most: float | None) -> str | None:
    # An exploit's lap takes the minor cuts too.
    gain = result.exploit.gain if result.exploit else sum(each.gain for each in result.minor)
    if most is None or gain <= most:
        return None
    # With enough digits to be seen to be more.
    shown = next((x for digits in range(1, 9) if (x := round(gain, digits)) > most), gain)
    what = "A cheat" if result.exploit else "Taking the minor cuts"
    return f"{what} on {result.track} gains {shown} s, which is more than --max-gain {most:.15g}."
