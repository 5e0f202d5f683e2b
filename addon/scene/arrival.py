"""What an import does to a level on its way into a scene."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.formats.origins import rebased
from ...core.level import LOOKS, Level, Look, Origin, Track
from ...core.mending.changes import Change
from ...core.modelled.ribbons import usual_tolerance
from ...core.track.edits import renumber
from ...core.track.simplify import simplify
from . import journal
from .framing import usual_width
from .kind import Kind
from .parts import ROADS, TRACK


def placed_among(level: Level, origins: Iterable[Origin]) -> Level | None:
    """About the first of a scene's origins that is of its kind and near, if there is one."""
    level = replace(level, origin=level.origin or Origin())
    return next(filter(None, (rebased(level, each) for each in origins)), None)


def mended(level: Level) -> tuple[Level, list[Change]]:
    """Fix All, but what is only unfinished, such as nodes that nothing leads to yet, stays."""
    changes: list[Change] = []

    def mend(kind: Kind[Data, Any], data: Data) -> Data:
        found = kind.compile(data).diagnostics
        fixes = [(each, kind.fixes[each.code]) for each in found if each.code in kind.fixes]
        unfinished = {x for each, fix in fixes if fix.deletes for x in each.nodes}
        data, made = kind.mend(data, None, unfinished)
        changes.extend(made)
        return data

    tracks = tuple(mend(TRACK, each) for each in level.tracks)
    return replace(level, tracks=tracks, roads=mend(ROADS, level.roads)), changes


def simplified(level: Level, *, keep_ids: bool) -> Level:
    """A track that cannot be simplified stays as it is, with a warning."""

    def fewer(track: Track) -> Track:
        try:
            track = simplify(track, usual_tolerance(usual_width(track.nodes)))
        except TrackwrightError as error:
            journal.warn(str(error))
            return track
        return track if keep_ids else renumber(track)

    return replace(level, tracks=tuple(map(fewer, level.tracks)))


def dressed(level: Level) -> Level:
    """With the look of a newly drawn track, where the file gave none."""
    tracks = (replace(x, look=LOOKS["circuit"]) if x.look == Look() else x for x in level.tracks)
    return replace(level, tracks=tuple(tracks))
