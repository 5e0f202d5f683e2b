"""Finding the declared fields that are out of range, and saying what they need."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from .arrays import Floats
from .diagnostics import Finding
from .fields import Field, plain_fields
from .inputs import shown, with_article
from .precision import stored, stored_numbers

POSITION_NEED = "a position within 10,000 km of the origin"


def need_of(part: Any, owner: str = "") -> str | None:
    """What the part's first faulty field must be given, such as "a racing line from -1 to 1"."""
    for each in plain_fields(part.__class__):
        if not each.holds(getattr(part, each.name)) and each.matters_in(part):
            return _need(each, owner)
    return None


def needs_of(kind: Any, parts: Sequence[Any], known: Mapping[str, Floats]) -> dict[int, str]:
    """`need_of` each faulty part as a scene would store it, by its place, for thousands of parts.

    `known` has the columns of numbers that the caller has gathered and rounded already.
    """
    needs: dict[int, str] = {}
    for each in plain_fields(kind):
        values = map(attrgetter(each.name), parts)
        if each.name in known:
            faulty = np.flatnonzero(~each.range.holds(known[each.name])).tolist()
        elif each.type is float and not each.optional:
            column = stored_numbers(np.fromiter(values, np.float64, len(parts)))
            faulty = np.flatnonzero(~each.range.holds(column)).tolist()
        elif each.type is not bool and (bad := {x for x in {*values} if not each.holds(stored(x))}):
            faulty = [i for i, part in enumerate(parts) if getattr(part, each.name) in bad]
        else:
            continue
        for i in faulty:
            if each.matters_in(parts[i]):
                needs.setdefault(i, _need(each))
    return needs


def bad_settings(part: Any, owner: str = "") -> Iterator[Finding]:
    """A `bad_value` for each faulty field of a part that has no id, as a scene would store it."""
    for each in plain_fields(part.__class__):
        if not each.holds(value := stored(getattr(part, each.name))) and each.matters_in(part):
            message = f"The {owner}{_noun(each)} is {shown(value)}; make it {each.allowed}."
            yield "bad_value", (), message


def _noun(field: Field) -> str:
    return field.name.replace("_", " ") + (" time" if field.unit == "s" else "")


def _need(field: Field, owner: str = "") -> str:
    noun = owner + _noun(field)
    if field.allowed == "finite":
        return f"a finite {noun}"
    if field.type is int:  # A count, such as lanes.
        return f"{field.allowed.removeprefix('from ')} {noun}"
    return f"{with_article(noun)} {'of ' if field.words else ''}{field.allowed}"
