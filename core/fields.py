"""Declaring a field of the level, and reading the declarations.

Edits, checks, files, the schema, Blender's properties and a bake's digest all follow from them.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import MISSING, dataclass, replace
from functools import cache
from operator import attrgetter
from types import UnionType
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_args, get_origin, get_type_hints

from .inputs import either
from .ranges import ANY_NUMBER, Range, Unit

T = TypeVar("T")

Along = Literal["blend", "stretch", "node"]
"""What a node's value says of the road that leads on from it.

- `blend`: it changes evenly into the next node's value.
- `stretch`: it holds as far as the next node. The link from a fork into its branch has the value
  of the branch's first node.
- `node`: nothing. It is about this node alone, which Resample keeps if the value is set.
"""

_PLAIN = (float, int, bool, str)
_FOR_NODES = {"along", "carried", "reverse", "mirror"}


class _Options(TypedDict, total=False):
    """What `declare` takes. `Field` explains each."""

    label: str
    unit: Unit
    range: Range
    applies: Callable[[Any], bool]
    wording: Mapping[str, tuple[str, str]]
    along: Along
    carried: bool
    reverse: Callable[[Any], Any]
    mirror: Callable[[Any], Any]
    baked: bool
    since: int
    words_since: Mapping[str, int]


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """All that is known of one field. Ids, positions and nested parts are not declared."""

    name: str
    type: Any
    """Without the None of an optional one or the tuple round parts, and `str` for a choice."""
    optional: bool
    many: bool
    """Whether it is a tuple of parts."""
    words: tuple[str, ...]
    """Of a choice. Blender stores a word's place, so add new ones at the end."""
    default: Any
    """MISSING if it is required."""
    label: str
    about: str = ""
    """The tooltip, and the schema's description."""
    unit: Unit = ""
    range: Range = ANY_NUMBER
    applies: Callable[[Any], bool] | None = None
    """Whether the value matters in this part. The range is checked only where it does."""
    wording: Mapping[str, tuple[str, str]] = dataclasses.field(default_factory=dict)
    """The label and the tooltip of each word."""
    along: Along = "node"
    """A float blends unless it says otherwise."""
    carried: bool = True
    """Whether a value that blends or stretches is copied to a node that extends the road."""
    reverse: Callable[[Any], Any] | None = None
    """The value when the track is driven the other way."""
    mirror: Callable[[Any], Any] | None = None
    """The value when left and right are swapped. Doing it twice must give the value back."""
    baked: bool = True
    """Whether a change outdates a bake."""
    since: int = 1
    """The version of the format that brought it."""
    words_since: Mapping[str, int] = dataclasses.field(default_factory=dict)
    """The version that brought each word that came later than the field."""

    @property
    def latest(self) -> int:
        """The version that brought it, or its newest word."""
        return max([self.since, *self.words_since.values()])

    @property
    def is_plain(self) -> bool:
        """Whether it is a declared number, switch, choice or text."""
        return bool(self.about) and self.type in _PLAIN

    @property
    def is_part(self) -> bool:
        return dataclasses.is_dataclass(self.type)

    def is_set(self, value: Any) -> bool:
        """Whether a value says something that the default does not."""
        if self.many and isinstance(value, list):  # A script may give one for a tuple.
            value = tuple(value)
        return value is not None and bool(value != self.default)

    def version_of(self, values: Iterable[Any]) -> int:
        """The lowest version of the format that holds these values."""
        given = filter(self.is_set, values)
        if self.words_since:
            return max((self.words_since.get(str(x), self.since) for x in given), default=1)
        return next((self.since for _ in given), 1)

    def matters_in(self, part: Any) -> bool:
        return self.applies is None or self.applies(part)

    def holds(self, value: Any) -> bool:
        """Whether a value of the right type is in range."""
        if value is None or not self.is_plain or self.type is bool:
            return True
        if self.type is str:
            return not self.words or value in self.words
        return bool(self.range.holds(value))

    @property
    def allowed(self) -> str:
        """Its words or its range, as in "right or left" and "from 0 to 1"."""
        return either(self.words) if self.words else self.range.describe(self.unit)


def declare(default: T, about: str, **options: Unpack[_Options]) -> T:
    """A dataclass field with its default, a tooltip, and whatever of `Field` it needs to say."""
    metadata = {"about": about, **options}
    if isinstance(default, dict):
        return dataclasses.field(
            default_factory=lambda: copy(default), hash=False, metadata=metadata
        )
    return dataclasses.field(default=default, metadata=metadata)


@cache
def fields_of(kind: Any) -> tuple[Field, ...]:
    """Every field of one of the level's dataclasses."""
    hints = get_type_hints(kind)
    return tuple(_resolve(kind, each, hints[each.name]) for each in dataclasses.fields(kind))


@cache
def plain_fields(kind: Any) -> tuple[Field, ...]:
    return tuple(each for each in fields_of(kind) if each.is_plain)


def field_of(kind: Any, name: str) -> Field:
    return next(each for each in fields_of(kind) if each.name == name)


def _resolve(kind: Any, given: dataclasses.Field[Any], hint: Any) -> Field:
    if optional := type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if many := get_origin(hint) is tuple and get_args(hint)[-1] is ...:
        hint = get_args(hint)[0]
    words = get_args(hint) if get_origin(hint) is Literal else ()
    default = given.default if given.default_factory is MISSING else given.default_factory()
    label = given.name.replace("_", " ").title()
    blends = hint is float and not optional
    field = Field(given.name, str if words else hint, optional, many, words, default, label)
    field = replace(field, **{"along": "blend" if blends else "node", **given.metadata})
    where = f"{kind.__name__}.{given.name}"
    if isinstance(hint, UnionType) or (field.along == "blend" and not blends):
        raise TypeError(f"{where} must have one type, and only a float that is never None blends.")
    if kind.__name__ != "Node" and _FOR_NODES & given.metadata.keys():
        raise TypeError(f"{where} says how it follows the road, which only a node's fields do.")
    return field


@cache
def latest_version(kind: Any) -> int:
    """The version that brought the newest field of a dataclass, or of a part of it."""
    fields = fields_of(kind)
    return max([x.latest for x in fields] + [latest_version(x.type) for x in fields if x.is_part])


def version_needed(part: Any) -> int:
    """The lowest version of the format that holds a level, or a part of one."""
    return max((version for _, version in _newer_in_use([part])), default=1)


def newer_fields_in_use(parts: Sequence[Any]) -> Iterator[Field]:
    """Those with a value that version 1 lacks, somewhere in these parts of one type."""
    return (each for each, _ in _newer_in_use(parts))


def _newer_in_use(parts: Sequence[Any]) -> Iterator[tuple[Field, int]]:
    for each in fields_of(parts[0].__class__) if parts else ():
        get = attrgetter(each.name)
        if each.latest > 1 and (version := each.version_of(map(get, parts))) > 1:
            yield each, version
        if each.is_part and latest_version(each.type) > 1:
            inner = [x for value in map(get, parts) for x in (value if each.many else [value]) if x]
            yield from _newer_in_use(inner)
