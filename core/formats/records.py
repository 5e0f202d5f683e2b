"""The level's dataclasses as plain records, and back. Every format names their fields alike."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache, partial
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from ..errors import TrackwrightError
from ..level import Properties, Vec3
from . import values
from .axes import Axes

T = TypeVar("T")

_KEYS = {"source": "from", "target": "to"}
_IN_METRES = {
    *("length", "width", "wheelbase", "lead", "run_off", "cut_tolerance", "lane_width", "median"),
    *("grip", "acceleration", "braking", "top_speed", "speed_limit"),
}

_Convert = Callable[[Any, str, Axes], Any]


@dataclass(frozen=True, slots=True)
class _Field:
    name: str
    key: str
    required: bool
    read: _Convert
    write: _Convert


def from_record(kind: type[T], record: Any, where: str, axes: Axes) -> T:
    """Unknown keys are ignored, and null stands for the default. `where` ends with a separator."""
    values.mapping(record, where[:-1])
    return kind(
        **{
            field.name: field.read(value, where + field.key, axes)
            for field in _fields(kind)  # type: ignore[arg-type]
            if (value := record.get(field.key)) is not None or field.required
        }
    )


def to_record(part: Any, where: str, axes: Axes) -> dict[str, Any]:
    """Every field that is set. What `from_record` would refuse is refused here."""
    return {
        field.key: field.write(value, where + field.key, axes)
        for field in _fields(type(part))  # type: ignore[arg-type]
        if (value := getattr(part, field.name)) is not None and (field.key != "properties" or value)
    }


def refuse_repeats(ids: Iterable[int], place: Callable[[int], str], key: str = "id") -> None:
    """`place` names the owner of the id at an index."""
    first: dict[int, int] = {}
    for i, id_ in enumerate(ids):
        if first.setdefault(id_, i) != i:
            raise TrackwrightError(f"{place(i)} repeats the {key} {id_} of {place(first[id_])}")


@cache
def _fields(kind: Any) -> list[_Field]:
    hints = get_type_hints(kind)
    return [
        _Field(
            each.name,
            _KEYS.get(each.name, each.name),
            each.default is MISSING and each.default_factory is MISSING,
            *_converters(each.name, hints[each.name]),
        )
        for each in fields(kind)
    ]


def _converters(name: str, hint: Any) -> tuple[_Convert, _Convert]:
    """The functions that read and write a field."""
    if isinstance(hint, UnionType):
        hint = get_args(hint)[0]
    if hint == Vec3:
        return _read_position, _write_position
    if get_origin(hint) is tuple:
        read, write = _converters(name, get_args(hint)[0])
        return partial(_read_all, read), partial(_write_all, write)
    if isinstance(hint, type) and is_dataclass(hint):
        return (
            lambda value, where, axes: from_record(hint, value, f"{where}.", axes),
            lambda value, where, axes: to_record(value, f"{where}.", axes),
        )
    if name in _IN_METRES:
        return (
            lambda value, where, axes: axes.metres(values.number(value, where)),
            lambda value, where, axes: values.number(axes.measure(value), where),
        )
    check: Callable[[Any, str], Any]
    if get_origin(hint) is Literal:
        check, hint = partial(values.choice, get_args(hint)), str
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
    return tuple([read(each, f"{where}[{i}]", axes) for i, each in enumerate(records)])


def _write_all(write: _Convert, parts: Iterable[Any], where: str, axes: Axes) -> list[Any]:
    return [write(each, f"{where}[{i}]", axes) for i, each in enumerate(parts)]
