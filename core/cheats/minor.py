"""Telling a cheat from a minor cut.

No rule goes by time, so even the strictest lets a car run straight over a chicane. That is worth a
hint, but an alarm would go off on nearly every track that has no barriers.
"""

from dataclasses import replace

from ..progress.tracker import Tracker
from ..track.geometry import compile_track
from .proof import Attempt, accepts
from .trials import Field

_LARGE = 0.05  # The share of the lap from which a gain is a cheat under any rules.
RUN_OFF = 0.5
"""Road widths. A wider run-off is a way to cut."""


def cheats_among(field: Field, cuts: list[Attempt]) -> list[Attempt]:
    """Those that gain much, or that the track's rule would refuse with its usual settings."""
    track = field.geometry.track
    tolerance = track.cut_tolerance
    usual = replace(
        track,
        nodes=tuple(replace(each, checkpoint=False) for each in track.nodes),
        cut_tolerance=None if tolerance is None or tolerance > field.width else tolerance,
        run_off=min(track.run_off, RUN_OFF * field.width),
    )
    geometry = compile_track(usual) if cuts and usual != track else None
    return [
        each
        for each in cuts
        if each.gain >= _LARGE * field.lap.time
        or (geometry and not accepts(Tracker(geometry), field, each.belt, each.points))
    ]
