"""Trying remedies out. Behind the best cut at a place there is often a second best."""

from collections.abc import Generator

import numpy as np

from ..arrays import Bools
from ..track.geometry import compile_track
from .found import Remedy
from .hunting import Hunt
from .minor import LARGE, cheats_among
from .proof import Attempt
from .remedies import remedy_for, wall_for
from .trials import Field

_MOST_ROUNDS = 5
_TO_BE_SURE = 0.7  # Of what makes a cheat, since the next search may find a little more.


def mended(
    fields: list[Field], field: Field, cuts: list[Attempt], cheats: list[Attempt]
) -> Generator[None, None, list[Remedy]]:
    """A remedy for each cut of that field's lap. Those of the cheats leave no cheat behind."""
    remedies = {x: remedy_for(field, x) if x in cheats else wall_for(field, x) for x in cuts}
    road_lap, track, open_ = min(x.lap.time for x in fields), field.geometry.track, cheats
    for _ in range(_MOST_ROUNDS if cheats else 0):
        for each in cheats:
            track = remedies[each].apply(track)
        geometry, before = compile_track(track), remedies.copy()
        for lap in (each.lap for each in fields):
            now = Field(geometry, lap)
            left = yield from Hunt(now, _left_out(now, field, open_)).accepted()
            left = [each for each in left if lap.time - each.gain < road_lap]
            for cut in cheats_among(now, _apart(left), _TO_BE_SURE * LARGE):
                remedies[_nearest(field, open_, cut)] |= remedy_for(now, cut)
        if not (open_ := [each for each in cheats if remedies[each] != before[each]]):
            break
    return list(remedies.values())


def _left_out(field: Field, theirs: Field, cuts: list[Attempt]) -> Bools:
    """The rows of one field's lap that are level with what cuts of another's leave out."""
    entries, length = field.geometry.sectors.entry_stations, field.geometry.length
    stations, found = entries[field.lap.sectors], np.zeros(len(field.lap.sectors), np.bool_)
    for cut in cuts:
        first, last = entries[theirs.lap.sectors[[cut.first, cut.last]]]
        whole = first == last and cut.last - cut.first > theirs.lap.count / 2
        found |= whole | ((stations - first) % length <= (last - first) % length)
    return found


def _apart(cuts: list[Attempt]) -> list[Attempt]:
    """The best of those that are much the same."""
    kept: list[Attempt] = []
    for cut in sorted(cuts, key=lambda each: -each.gain):
        span = cut.last - cut.first
        if all(abs(cut.first - x.first) + abs(cut.last - x.last) > span / 2 for x in kept):
            kept.append(cut)
    return kept


def _nearest(field: Field, cuts: list[Attempt], other: Attempt) -> Attempt:
    """The one that leaves out the road nearest to the other."""
    middle, places = other.paths.places[len(other.paths.places) // 2], field.lap.places
    return min(cuts, key=lambda each: np.abs(places[each.first : each.last] - middle).min())
