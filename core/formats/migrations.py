"""The versions of level JSON and of Tiled maps, and the steps from each version to the next."""

from collections.abc import Callable, Mapping
from typing import Any

from ..errors import TrackwrightError
from ..fields import fields_of, latest_version, version_needed
from ..level import Level
from . import values

Record = dict[str, Any]
Step = Mapping[type, Callable[[Record], Record]]
"""For each class of the level that changed, a function from its old record to its new one.

A record has a part's keys as level JSON has them, unchecked and in the file's units, but neither
its custom properties nor its lists of parts. In a map, a link is the id of a Tiled object.
"""

STEPS: dict[int, Step] = {}
"""By the version that a step starts from. A version that only gains fields needs none."""

VERSION = max(latest_version(Level), max(STEPS, default=0) + 1)
"""The newest that is read."""


def version_to_write(level: Level) -> int:
    """The oldest that holds the level and means by it what this release does."""
    return max(version_needed(level), max(STEPS, default=0) + 1)


def check_version(version: Any, where: str) -> int:
    if values.integer(version, where) > VERSION:
        raise TrackwrightError(
            f"it is in version {version} of the format, and this Trackwright reads version "
            f"{VERSION}; update Trackwright"
        )
    if version < 1:
        values.refuse(version, where, "1 or more")
    return int(version)


def steps_from(version: int) -> list[Step]:
    return [STEPS[each] for each in sorted(STEPS) if each >= version]


def migrate(kind: type, record: Any, steps: list[Step]) -> Any:
    """A part's record, and those inside it, as the newest version has them."""
    for step in steps:
        record = _take(step, kind, record)
    return record


def _take(step: Step, kind: type, record: Any) -> Any:
    if not isinstance(record, dict):  # The reader refuses it by name.
        return record
    inner = {each.name: each for each in fields_of(kind) if each.is_part}
    if kind in step:
        hidden = {"properties", *(key for key, part in inner.items() if part.many)} & record.keys()
        shown = {key: value for key, value in record.items() if key not in hidden}
        record = step[kind](shown) | {key: record[key] for key in hidden}
    return record | {
        key: [_take(step, part.type, each) for each in record[key]]
        if part.many and isinstance(record[key], list)
        else _take(step, part.type, record[key])
        for key, part in inner.items()
        if key in record
    }
