"""The digests that bakes of version 1 hold. They hash how Python showed that version's level."""

import hashlib
from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from typing import Any

from ...core.fields import fields_of, newer_fields_in_use
from ...core.level import Roads, Track

LENGTH = 32
"""No later digest has this length."""


class _Verbatim(str):
    __repr__ = str.__str__


def of_track(track: Track) -> str:
    nodes = [
        (x.id, x.position, x.width, x.racing_line, x.heading, x.next, _shown(branch))
        for x in track.nodes
        for branch in [x.branch and replace(x.branch, open=False)]
    ]
    return _digest(_shown(replace(track, name="", nodes=())), nodes, *_newer(track))


def of_race(track_digest: str, levers: Mapping[int, Any]) -> str:
    return _digest(track_digest, levers)


def of_roads(roads: Roads) -> str:
    waypoints = [_shown(replace(each, properties={})) for each in roads.waypoints]
    return _digest(roads.side, waypoints, tuple(map(_shown, roads.links)), *_newer(roads))


def _newer(data: Track | Roads) -> list[str]:
    """A bake of version 1 knew nothing of these, so any of them outdates it."""
    return [each.name for each in newer_fields_in_use([data]) if each.baked]


def _shown(value: Any) -> Any:
    if not is_dataclass(value):
        return value
    names = [each.name for each in fields_of(value.__class__) if each.since == 1]
    inside = ", ".join(f"{name}={_shown(getattr(value, name))!r}" for name in names)
    return _Verbatim(f"{type(value).__name__}({inside})")


def _digest(*values: Any) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=LENGTH // 2).hexdigest()
