"""Checking a whole level."""

from .diagnostics import Diagnostic
from .level import Level
from .track.geometry import compile_track


def check(level: Level) -> tuple[Diagnostic, ...]:
    """The diagnostics of every track and of the roads, errors first."""
    found = [each for track in level.tracks for each in compile_track(track).diagnostics]
    return tuple(sorted(found, key=lambda each: each.severity != "error"))
