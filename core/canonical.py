"""The one record of what a simulation depends on, to tell when its result is outdated."""

import hashlib
import json
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from .fields import fields_of
from .level import Marker


def canonical(parts: Sequence[Any]) -> dict[str, Any]:
    """For each field that a bake depends on, the places where it is set and its values there.

    The parts are of one type. Defaults are left out, so a field that is added later changes no
    record until somebody sets it, and then it cannot be missed.
    """
    record: dict[str, Any] = {}
    for each in fields_of(parts[0].__class__) if parts else ():
        values = list(map(attrgetter(each.name), parts)) if each.baked else []
        if each.type is Marker:  # The other kinds are the game's, and move no car.
            values = [tuple(x for x in group if x.kind == "boost") for group in values]
        default = each.default
        if places := [i for i, value in enumerate(values) if value != default]:
            found: Any = [values[i] for i in places]
            if each.many:
                found = [[len(group), canonical(group)] for group in found]
            elif each.is_part:
                found = canonical(found)
            record[each.name] = [places, found]
    return record


def digest(*values: Any) -> str:
    """A short text that stands for values which JSON can hold."""
    text = json.dumps(values, sort_keys=True, separators=(",", ":"))
    return hashlib.blake2b(text.encode(), digest_size=20).hexdigest()
