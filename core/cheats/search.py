"""The search, from a track to its cheats and what stops them."""

from collections.abc import Generator

import numpy as np

from ..arrays import Floats
from ..level import Track, Vec3
from .found import Cheats, Cut, Exploit, Remedy
from .hunting import same_place
from .proof import Attempt
from .remedies import barrier_for, remedy_for, wall_for
from .survey import Survey, survey
from .trials import Field

_MOST_MENDS = 6  # Searches of the mended track, each of which may add to the remedies.
_ALONG = 0.7  # The cosine of the widest angle at which a cut follows a road.
_NEARLY_A_LAP = 0.75  # The two ends of such a cut say little about it.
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
    found = yield from survey(track)
    field, lap = found.field, found.quickest
    tempting = yield from _tempting(found)
    if lap is None:
        return Cheats(road_lap=found.road_lap, exploit=None, tempting=tempting)
    gain, remedies = found.road_lap - lap.time, (yield from _remedies(track, found))
    share = gain / sum(each.gain for each in lap.cuts)  # Each was timed as if it were alone.
    exploit = Exploit(
        gain=gain,
        lap_time=lap.time,
        path=_plain(lap.points),
        times=tuple(lap.times.tolist()),
        cuts=tuple(_cut(field, each, share, fix) for each, fix in remedies.items()),
    )
    minor = sorted((x for x in lap.cuts if x not in remedies), key=lambda each: -each.gain)
    return Cheats(
        road_lap=found.road_lap,
        exploit=exploit if remedies else None,
        tempting=tempting,
        minor=tuple(_cut(field, each, share, wall_for(field, each)) for each in minor),
    )


def _remedies(track: Track, found: Survey) -> Generator[None, None, dict[Attempt, Remedy]]:
    """One for each cheat. Behind the best cut there is often a second best, so they are tried."""
    remedies, places = dict.fromkeys(found.cheats, Remedy()), found.field.lap.places
    left = found
    for _ in range(_MOST_MENDS):
        before = track
        for cut in left.cheats:
            middle = cut.paths.places[len(cut.paths.places) // 2]
            apart = [np.abs(places[x.first : x.last] - middle).min() for x in found.cheats]
            owner = cut if left is found else found.cheats[int(np.argmin(apart))]
            remedies[owner] |= remedy_for(left.field, cut)
            track = remedies[owner].apply(track)
        if track == before:
            break
        left = yield from survey(track)
    return remedies


def _tempting(found: Survey) -> Generator[None, None, tuple[Cut, ...]]:
    punished = []
    for hunt in found.hunts:
        yield
        punished += [(hunt.field, each) for each in hunt.tempting()]
    shown, cuts = list(found.quickest.cuts if found.quickest else ()), list[Cut]()
    punished.sort(key=lambda each: -each[1].gain)
    # Of the two ways across one gap, that which goes round the start line tempts less.
    for field, cut in sorted(punished, key=lambda x: x[1].last > x[0].lap.first + x[0].lap.count):
        if not any(same_place(field, other, cut.belt, turned=True) for other in shown):
            shown.append(cut)
            cuts.append(_cut(field, cut, 1.0, barrier_for(field, cut)))
    return tuple(sorted(cuts, key=lambda each: -each.gain))


def _cut(field: Field, cut: Attempt, share: float, fix: Remedy) -> Cut:
    lap, path, sectors = field.lap, _plain(cut.points), cut.going.sectors
    before, after = _main_part(field, cut)
    astray = before + np.flatnonzero(cut.going.astray[before:after])
    if not lap.closed or cut.last - cut.first < _NEARLY_A_LAP * lap.count:
        before, after = cut.strays[0, 0], cut.strays[-1, 1]
    rows = np.arange(cut.first, cut.last + 1, field.rows(0.5))
    return Cut(
        gain=share * cut.gain,
        path=path,
        position=path[astray[len(astray) // 2]],
        leaves=int(sectors[before]),
        rejoins=int(sectors[after]),
        skips=int(lap.sectors[rows[cut.apart(lap.places[rows]).argmax()]]),
        fix=fix,
    )


def _main_part(field: Field, cut: Attempt) -> tuple[int, int]:
    """Its rows at the ends of the spell off the road that leaves most out.

    A road that it only crosses ends no spell.
    """
    sectors, astray = field.geometry.sectors, cut.going.astray
    moves = np.gradient(cut.paths.places)
    cosines = (moves.conj() * (sectors.directions[cut.going.sectors] @ (1, 1j))).real / abs(moves)
    on_road = ~astray & (cosines > _ALONG)
    on_road[[0, -1]] = True
    rows = np.flatnonzero(on_road)
    skipped = np.diff(sectors.entry_stations[cut.going.sectors[rows]]) % field.geometry.length
    strays = np.diff(np.cumsum(astray)[rows]) > 0
    spell = int(np.where(strays, skipped, -1.0).argmax())
    return int(rows[spell]), int(rows[spell + 1])


def _plain(points: Floats) -> tuple[Vec3, ...]:
    return tuple((x, y, z) for x, y, z in points.tolist())
