"""The search, from a track to its cheats and what stops them."""

from collections.abc import Generator
from typing import TypeVar

import numpy as np

from ..arrays import Floats
from ..level import Track, Vec3
from ..track.geometry import compile_track, refuse_faults
from .exploit import CheatLap, chain, proved_lap
from .found import Cheats, Cut, Exploit, Remedy
from .hunting import Hunt, same_place
from .lap import Lap, road_laps
from .proof import Attempt
from .remedies import barrier_for, remedy_for, together
from .trials import Field

Result = TypeVar("Result")

_MOST_MENDS = 4  # Searches of the mended track, each of which adds to the remedies.
_MERGES = 2
_STEP = 0.04  # Of the progress that is left, since nobody knows how many cuts there will be.


def search(track: Track) -> Generator[float, None, Cheats]:
    """It yields its progress, from 0 to 1. The track is the one that a race has."""
    work, left = _search(track), 1.0
    while True:
        yield 1.0 - left
        try:
            next(work)
        except StopIteration as end:
            found: Cheats = end.value
            return found
        left *= 1.0 - _STEP


def _search(track: Track) -> Generator[None, None, Cheats]:
    geometry = compile_track(track)
    refuse_faults(geometry, "search for cheats")
    laps = road_laps(geometry)
    road_lap = min(each.time for each in laps)
    quickest: tuple[Field, CheatLap] | None = None
    tempting: list[tuple[Field, Attempt]] = []
    for lap in laps:
        yield
        field = Field(geometry, lap)
        hunt = Hunt(field)
        found = yield from _cheat_lap(field, hunt, _MERGES)
        least = quickest[1].time if quickest else road_lap - field.least_gain
        if found and found.time < least:
            quickest = field, found
        tempting += [(field, each) for each in hunt.tempting()]
    exploit, shown = None, list[tuple[Field, Attempt]]()
    if quickest:
        field, found = quickest
        remedies = yield from _remedies(field, found.cuts, laps)
        exploit, shown = (
            _exploit(field, found, road_lap, remedies),
            [(field, x) for x in found.cuts],
        )
    cuts = []
    for field, cut in sorted(tempting, key=lambda each: -each[1].gain):
        if not any(same_place(field, other, cut.belt) for _, other in shown):
            shown.append((field, cut))
            cuts.append(_cut(field, cut, cut.gain, barrier_for(field, cut)))
    return Cheats(road_lap=road_lap, exploit=exploit, tempting=tuple(cuts))


def _cheat_lap(field: Field, hunt: Hunt, merges: int) -> Generator[None, None, CheatLap | None]:
    cuts = yield from hunt.accepted()
    for _ in range(merges):
        if not (merged := (yield from hunt.merged(chain(field.lap, cuts)))):
            break
        cuts += merged
    return proved_lap(field, chain(field.lap, cuts))


def _remedies(
    field: Field, cuts: list[Attempt], laps: list[Lap]
) -> Generator[None, None, list[Remedy]]:
    """One for each cut. It also stops the lesser cuts there, which are found by trying it."""
    remedies = [remedy_for(field, each) for each in cuts]
    road_lap, track = min(each.time for each in laps), field.geometry.track
    for _ in range(_MOST_MENDS):
        for each in remedies:
            track = each.apply(track)
        geometry, before = compile_track(track), remedies.copy()
        for lap in laps:
            mended = Field(geometry, lap)
            left = chain(lap, (yield from Hunt(mended).accepted()))
            if lap.time - sum(each.gain for each in left) < road_lap:
                for cut in left:
                    row = _nearest(cuts, field.lap, cut)
                    remedies[row] = together(remedies[row], remedy_for(mended, cut))
        if remedies == before:
            break
    return remedies


def _nearest(cuts: list[Attempt], lap: Lap, other: Attempt) -> int:
    """The one that leaves out the road nearest to the other."""
    middle = other.paths.places[len(other.paths.places) // 2]
    return int(np.argmin([np.abs(lap.places[x.first : x.last] - middle).min() for x in cuts]))


def _exploit(field: Field, found: CheatLap, road_lap: float, remedies: list[Remedy]) -> Exploit:
    gain = road_lap - found.time
    share = gain / sum(each.gain for each in found.cuts)  # Each was timed as if it were alone.
    cuts = [
        _cut(field, x, share * x.gain, fix) for x, fix in zip(found.cuts, remedies, strict=True)
    ]
    return Exploit(
        gain=gain,
        lap_time=found.time,
        path=_plain(found.points),
        times=tuple(found.times.tolist()),
        cuts=tuple(sorted(cuts, key=lambda each: -each.gain)),
    )


def _cut(field: Field, cut: Attempt, gain: float, fix: Remedy) -> Cut:
    strays, lap, path = cut.strays, field.lap, _plain(cut.points)
    before, after = strays[np.diff(strays).argmax()].tolist()
    rows = np.arange(cut.first, cut.last + 1, field.rows(0.5))
    own = cut.paths.places[:: max(len(path) // 64, 1)]
    apart = np.abs(lap.places[rows, None] - own).min(axis=1)
    return Cut(
        gain=gain,
        path=path,
        position=path[(before + after) // 2],
        leaves=int(cut.going.sectors[strays[0, 0]]),
        rejoins=int(cut.going.sectors[strays[-1, 1]]),
        skips=int(lap.sectors[rows[apart.argmax()]]),
        fix=fix,
    )


def _plain(points: Floats) -> tuple[Vec3, ...]:
    return tuple((x, y, z) for x, y, z in points.tolist())
