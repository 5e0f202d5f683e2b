"""The level's dataclasses as plain records, and back. Every format names their fields alike."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass
from functools import cache, partial
from typing import Any, TypeVar

from ..errors import TrackwrightError
from ..fields import Field, fields_of
from ..level import Properties, Vec3
from ..ranges import WITH_METRES
from . import values
from .axes import Axes

T = TypeVar("T")

KEYS = {"source": "from", "target": "to"}
"""The fields that have another name in a file."""

_Convert = Callable[[Any, str, Axes], Any]


@dataclass(frozen=True, slots=True)
class _Entry:
    name: str
    key: str
    required: bool
    unsaid: Any
    """A value that a record leaves out, as it does None."""
    read: _Convert
    write: _Convert


def from_record(kind: type[T], record: Any, where: str, axes: Axes) -> T:
    """Unknown keys are ignored, and null stands for the default. `where` ends with a separator."""
    values.mapping(record, where[:-1])
    return kind(
        **{
            each.name: each.read(value, where + each.key, axes)
            for each in _entries(kind)  # type: ignore[arg-type] # A class is hashable.
            if (value := record.get(each.key)) is not None or each.required
        }
    )


def to_record(part: Any, where: str, axes: Axes) -> dict[str, Any]:
    """Every field that is set. What `from_record` would refuse is refused here.

    A field that came after version 1 is left out at its default, so that a level which uses
    nothing new keeps its bytes.
    """
    return {
        each.key: each.write(value, where + each.key, axes)
        for each in _entries(part.__class__)
        if (value := getattr(part, each.name)) is not None
        and (each.unsaid is None or (len(value) if each.unsaid == () else value != each.unsaid))
    }


def refuse_repeats(ids: Iterable[int], place: Callable[[int], str], key: str = "id") -> None:
    """`place` names the owner of the id at an index."""
    first: dict[int, int] = {}
    for i, id_ in enumerate(ids):
        if first.setdefault(id_, i) != i:
            raise TrackwrightError(f"{place(i)} repeats the {key} {id_} of {place(first[id_])}")


@cache
def _entries(kind: Any) -> list[_Entry]:
    entries = []
    for each in fields_of(kind):
        read, write = _converters(each)
        if each.many:
            read, write = partial(_read_all, read), partial(_write_all, write)
        unsaid = each.default if each.since > 1 or each.type == Properties else None
        key = KEYS.get(each.name, each.name)
        entries.append(_Entry(each.name, key, each.default is MISSING, unsaid, read, write))
    return entries


def _converters(field: Field) -> tuple[_Convert, _Convert]:
    """The functions that read and write one value of a field."""
    hint = field.type
    if hint == Vec3:
        return _read_position, _write_position
    if field.is_part:
        return (
            lambda value, where, axes: from_record(hint, value, f"{where}.", axes),
            lambda value, where, axes: to_record(value, f"{where}.", axes),
        )
    if field.unit in WITH_METRES:
        return (
            lambda value, where, axes: axes.metres(values.number(value, where)),
            lambda value, where, axes: values.number(axes.measure(value), where),
        )
    check: Callable[[Any, str], Any]
    if field.words:
        check = partial(values.choice, field.words)
    elif hint == Properties:
        check, hint = _properties, dict
    else:
        check = _CHECKS[hint]
    return (
        lambda value, where, _: check(value, where),
        lambda value, where, _: check(hint(value), where),
    )


_CHECKS: dict[type, Callable[[Any, str], Any]] = {
    float: values.number,
    int: values.integer,
    bool: values.flag,
    str: values.text,
}


def _properties(value: Any, where: str) -> Any:
    return values.plain(values.mapping(value, where), where)


def _read_position(value: Any, where: str, axes: Axes) -> Vec3:
    if not isinstance(value, list) or len(value) != 3:
        values.refuse(value, where, "a list of 3 numbers")
    return axes.position([values.number(each, where) for each in value])


def _write_position(position: Vec3, where: str, axes: Axes) -> list[float]:
    return [values.number(each, where) for each in axes.point(position)]


def _read_all(read: _Convert, value: Any, where: str, axes: Axes) -> tuple[Any, ...]:
    records = values.listing(value, where)
    parts = []
    for i, each in enumerate(records):
        try:
            parts.append(read(each, f"{where}[{i}]", axes))
        except TrackwrightError as error:
            if not (isinstance(each, dict) and type(each.get("id")) is int):
                raise
            # An artist knows a node by its id, and not by its place in the list.
            part = where.rpartition(".")[2].removesuffix("s")
            raise TrackwrightError(f"{error} ({part} {each['id']})") from error
    return tuple(parts)


def _write_all(write: _Convert, parts: Iterable[Any], where: str, axes: Axes) -> list[Any]:
    return [write(each, f"{where}[{i}]", axes) for i, each in enumerate(parts)]
