"""Mending a whole level, or one of its parts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import TypeVar

from ..check import check
from ..diagnostics import Diagnostic
from ..level import Level, Node, Roads, Track, Vec3, Waypoint
from ..malformed import well_formed
from ..out_of_range import POSITION_NEED
from ..track.edits import markers_carried
from ..track.fixes import FIXES
from ..track.layout import LARGEST_ID
from . import roads as road_steps
from . import tracks as track_steps
from .changes import Change
from .steps import Means, Mender
from .telling import road_changes, track_changes, with_lengths

_Item = TypeVar("_Item", Node, Waypoint)


@dataclass(frozen=True, slots=True)
class Fixed:
    """What `fix_all` gives."""

    level: Level
    fixed: tuple[Change, ...]
    diagnostics: tuple[Diagnostic, ...]
    """Those that remain, errors first."""


def fix_all(level: Level) -> Fixed:
    """Mend every problem that has a fix, changing as little as it can. The rest remain."""
    sound, malformed = well_formed(level, Level)
    if malformed:
        return Fixed(level, (), check(level))
    tracks = [fix_track(each) for each in sound.tracks]
    roads, changes = fix_roads(sound.roads)
    if fixed := (*(change for _, own in tracks for change in own), *changes):
        level = replace(sound, tracks=tuple(track for track, _ in tracks), roads=roads)
    return Fixed(level, fixed, check(level))


def fix_track(
    track: Track, new_ids: Iterator[int] | None = None, spared: Collection[int] = ()
) -> tuple[Track, tuple[Change, ...]]:
    """`new_ids` are for the nodes that it adds, and it removes none of `spared`."""
    sound, malformed = well_formed(track, Track)
    if malformed:  # Mending would put stand-ins in the place of the values at fault.
        return track, ()
    means = Means(new_ids or _unused(each.id for each in sound.nodes), spared)
    mender = Mender(
        replace(sound, nodes=_comparable(sound.nodes), markers=()),
        track_steps.judge_track,
        track_steps.STEPS,
    )
    length = mender.state.length
    mender.run(means)
    changes = list(track_changes(mender.done))
    if copies := len(sound.markers) - len({each.id for each in sound.markers}):
        sound = FIXES["duplicate_marker_id"].mend(sound, (), means.new_ids)
        message = f"Renumbered the markers that had another's id: {copies} in all."
        changes.append(Change("duplicate_marker_id", sound.name, (), message))
    if not changes:
        return track, ()
    changes[-1] = with_lengths(changes[-1], length, mender.state.length)
    return markers_carried(sound, mender.state.data), tuple(changes)


def fix_roads(
    roads: Roads, new_ids: Iterator[int] | None = None, spared: Collection[int] = ()
) -> tuple[Roads, tuple[Change, ...]]:
    """As `fix_track`, but one of `spared` may still be merged into its neighbour."""
    sound, malformed = well_formed(roads, Roads)
    if malformed:
        return roads, ()
    sound = replace(sound, waypoints=_comparable(sound.waypoints))
    mender = Mender(sound, road_steps.judge_roads, road_steps.STEPS)
    mender.run(Means(new_ids or _unused(each.id for each in sound.waypoints), spared))
    return mender.state.data if mender.done else roads, tuple(road_changes(mender.done))


def mendable(errors: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Those that Fix All has a step for. Beside a bad value in a track, the others mean little."""
    of_tracks = {"duplicate_marker_id", *(x for step in track_steps.STEPS for x in step.codes)}
    of_roads = {code for step in road_steps.STEPS for code in step.codes}
    bad = [each for each in errors if each.code == "bad_value"]
    stuck = {x.track for x in bad if x.track is not None or POSITION_NEED in x.message}
    known = (x for x in errors if x.code in (of_roads if x.track is None else of_tracks))
    return [each for each in known if each.track not in stuck]


def _comparable(items: Iterable[_Item]) -> tuple[_Item, ...]:
    """A script may give an array for a position, which `==` cannot compare."""
    return tuple(
        x if type(x.position) is tuple else replace(x, position=_plain(x.position)) for x in items
    )


def _plain(position: Iterable[float]) -> Vec3:
    x, y, z = map(float, position)
    return x, y, z


def _unused(ids: Iterable[int]) -> Iterator[int]:
    used = set(ids)
    later = range(max(max(used, default=0), 0) + 1, LARGEST_ID + 1)
    return chain(later, (each for each in count(1) if each not in used))
