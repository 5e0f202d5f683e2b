"""Whether a playtest's result still holds for its track."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import chain
from operator import attrgetter

import bpy

from ...core import __version__
from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.playtesting.settings import PlaytestSettings
from ...core.precision import stored
from ..bake.freshness import level_digest, view_digest
from ..bake.levers import first_levers
from ..scene import live
from ..scene.changes import CHANGES
from ..scene.parts import TRACK
from .stored import Basis, Result, record_of, result_of, settings_in

_levers: dict[int, tuple[Basis, object, dict[int, bool]]] = {}
"""By track: for which playtest and in which state its levers were last read, and how they stood."""


def basis_of(scene: bpy.types.Scene, track: Track, levers: Mapping[int, bool]) -> Basis:
    return Basis(
        version=__version__,
        digest=level_digest(track),
        checksum=_checksum(track),
        levers=levers,
        settings=settings_in(scene),
    )


def why_outdated(scene: bpy.types.Scene, part: bpy.types.Collection) -> str | None:
    """None also for a track that has had no playtest."""
    if (result := result_of(scene, part)) is None:
        return "The stored result cannot be read" if record_of(scene, part) else None
    if reason := why_no_replay(scene, part, result):
        return reason
    return None if _has_its_settings(scene, result) else "The settings have changed"


def _has_its_settings(scene: bpy.types.Scene, result: Result) -> bool:
    try:
        now, then, raced = settings_in(scene), result.basis.settings, result.playtest.settings
    except TrackwrightError:  # Past a limit.
        return False
    values = (attrgetter(each.name) for each in fields(PlaytestSettings))
    return all(value(now) in (value(then), value(raced)) for value in values)


def why_no_replay(scene: bpy.types.Scene, part: bpy.types.Collection, result: Result) -> str | None:
    """Why its races would now go another way, if there is a reason."""
    view, basis = live.view_of(scene, part, TRACK), result.basis
    moved = view.derive(_view_checksum) != basis.checksum
    if moved or view.at_rest().derive(view_digest) != basis.digest:
        return "The track has changed"
    if _levers_now(scene, part, view, basis) != basis.levers:
        return "A lever has moved"
    return "Trackwright has been updated" if basis.version != __version__ else None


def can_mend(scene: bpy.types.Scene, part: bpy.types.Collection, result: Result) -> bool:
    """Whether nothing but its own fixes has changed the track."""
    view, basis = live.view_of(scene, part, TRACK).at_rest(), result.basis
    now, record = view.derive(view_digest), record_of(scene, part)
    known = now == basis.digest or (record and record.mended == now)
    return bool(known) and _levers_now(scene, part, view, basis) == basis.levers


def is_mended(view: live.TrackView, result: Result, finding: int) -> bool:
    """Whether the track has all that a finding's fix would add."""
    view = view.at_rest()
    cut, known = result.playtest.findings[finding].cut, view.derive(_fixes_known)
    if cut and cut.fix not in known:
        try:
            track = replace(view.data, markers=())
            known[cut.fix] = stored(cut.fix.apply(track)) == stored(track)
        except TrackwrightError:
            known[cut.fix] = False
    return bool(cut and known[cut.fix])


def _fixes_known(_view: live.TrackView) -> dict[object, bool]:
    return {}


def _levers_now(
    scene: bpy.types.Scene, part: bpy.types.Collection, view: live.TrackView, basis: Basis
) -> dict[int, bool]:
    """One that cannot be read away from the first frame stands as it was last seen there."""
    if not basis.levers:
        return {}
    state = CHANGES.revision, scene.frame_start, scene.frame_float == scene.frame_start
    seen_for, seen_in, levers = _levers.get(part.session_uid, (None, None, {}))
    if seen_for is not basis or seen_in != state:
        before = levers if seen_for is basis else basis.levers
        levers = {**before, **first_levers(scene, part, view.data)}
        _levers[part.session_uid] = basis, state, levers
    return levers


def _checksum(track: Track) -> float:
    return math.fsum(map(abs, chain.from_iterable(map(attrgetter("position"), track.nodes))))


def _view_checksum(view: live.TrackView) -> float:
    return _checksum(view.data)
