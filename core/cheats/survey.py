"""One search of a track, on each way round it."""

from collections.abc import Generator
from dataclasses import dataclass

from ..level import Track
from ..track.geometry import compile_track, refuse_faults
from .exploit import CheatLap, proved_lap
from .hunting import Hunt
from .lap import road_laps
from .minor import cheats_among
from .proof import Attempt
from .trials import Field

_MERGES = 2  # Rounds in which two cuts may become one.


@dataclass(frozen=True)
class Survey:
    road_lap: float
    """Seconds for the quickest lap on the road."""
    hunts: list[Hunt]
    field: Field
    """The one in which `quickest` was found, or else the main route's."""
    quickest: CheatLap | None
    cheats: list[Attempt]
    """Those cuts of `quickest` that are not minor, the largest first."""


def survey(track: Track) -> Generator[None, None, Survey]:
    """It yields now and then."""
    geometry = compile_track(track)
    refuse_faults(geometry, "search for cheats")
    laps, hunts = road_laps(geometry), list[Hunt]()
    road_lap = min(each.time for each in laps)
    field, quickest = Field(geometry, laps[0]), None
    for lap in laps:
        yield
        hunts.append(hunt := Hunt(field if lap is laps[0] else Field(geometry, lap)))
        cuts = yield from hunt.accepted()
        for _ in range(_MERGES):
            if not (merged := (yield from hunt.merged(cuts))):
                break
            cuts += merged
        found = proved_lap(hunt.field, cuts)
        if found and found.time < (quickest.time if quickest else road_lap - field.least_gain):
            field, quickest = hunt.field, found
    cuts = sorted(quickest.cuts, key=lambda each: -each.gain) if quickest else []
    return Survey(road_lap, hunts, field, quickest, cheats_among(field, cuts))
