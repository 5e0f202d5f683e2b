"""The search, from a track to its cheats and what stops them."""

from collections.abc import Generator

import numpy as np

from ..arrays import Floats
from ..level import Track, Vec3
from ..track.geometry import compile_track, refuse_faults
from .exploit import CheatLap, chain, proved_lap
from .found import Cheats, Cut, Exploit, Remedy
from .hunting import Hunt, same_place
from .lap import road_laps
from .mending import mended
from .minor import cheats_among
from .proof import Attempt
from .remedies import barrier_for
from .trials import Field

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
    fields = [Field(geometry, lap) for lap in road_laps(geometry)]
    road_lap = min(each.lap.time for each in fields)
    quickest: tuple[Field, CheatLap] | None = None
    punished: list[tuple[Field, Attempt]] = []
    for field in fields:
        yield
        hunt = Hunt(field)
        found = yield from _cheat_lap(field, hunt)
        if found and found.time < (quickest[1].time if quickest else road_lap - field.least_gain):
            quickest = field, found
        punished += [(field, each) for each in hunt.tempting()]
    if not quickest:
        return Cheats(road_lap=road_lap, exploit=None, tempting=_tempting(punished, []))

    field, found = quickest
    gain, cuts = road_lap - found.time, sorted(found.cuts, key=lambda each: -each.gain)
    cheats = cheats_among(field, cuts)
    remedies = yield from mended(fields, field, cuts, cheats)
    share = gain / sum(each.gain for each in cuts)  # Each was timed as if it were alone.
    told = {x: _cut(field, x, share * x.gain, fix) for x, fix in zip(cuts, remedies, strict=True)}
    exploit = Exploit(
        gain=gain,
        lap_time=found.time,
        path=_plain(found.points),
        times=tuple(found.times.tolist()),
        cuts=tuple(told.pop(each) for each in cheats),
    )
    return Cheats(
        road_lap=road_lap,
        exploit=exploit if cheats else None,
        tempting=_tempting(punished, cuts),
        minor=tuple(told.values()),
    )


def _cheat_lap(field: Field, hunt: Hunt) -> Generator[None, None, CheatLap | None]:
    cuts = yield from hunt.accepted()
    for _ in range(_MERGES):
        if not (merged := (yield from hunt.merged(chain(field.lap, cuts)))):
            break
        cuts += merged
    return proved_lap(field, chain(field.lap, cuts))


def _tempting(punished: list[tuple[Field, Attempt]], accepted: list[Attempt]) -> tuple[Cut, ...]:
    shown, found = accepted.copy(), list[Cut]()
    for field, cut in sorted(punished, key=lambda each: -each[1].gain):
        if not any(same_place(field, other, cut.belt) for other in shown):
            shown.append(cut)
            found.append(_cut(field, cut, cut.gain, barrier_for(field, cut)))
    return tuple(found)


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
