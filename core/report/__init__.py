"""A playtest as one HTML page."""

from .. import inputs
from ..formats.files import PathLike
from ..formats.kinds import FileKind
from ..formats.overwriting import check_output, write_output
from ..playtesting.results import Playtest
from .page import render_page

__all__ = ["check_report", "write_report"]


def check_report(path: PathLike) -> None:
    """Raise now what `write_report` would, so that no playtest goes before the refusal."""
    check_output(path, FileKind.REPORT)


def write_report(playtest: Playtest, path: PathLike) -> None:
    """Write a page that needs no other file. It may replace only an earlier report."""
    inputs.require(playtest, Playtest, "The playtest")
    write_output(path, FileKind.REPORT, render_page(playtest))
