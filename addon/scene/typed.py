"""Blender's properties, with types that a checker can follow.

Blender wants `width: FloatProperty()`, which is no type. So a class says
`width: float = FloatProperty()`, and is put into Blender's form just before it is registered.
"""

import inspect
from collections.abc import Iterator
from typing import Any, ClassVar, Generic, Literal, Protocol, Self, TypeVar, get_args, get_origin

import bpy

Owner = TypeVar("Owner", bound=bpy.types.ID)
Item_co = TypeVar("Item_co", covariant=True)

_PLAIN_TYPES = {
    "BoolProperty": bool,
    "FloatProperty": float,
    "IntProperty": int,
    "StringProperty": str,
}


def annotate(cls: type) -> None:
    """Move each property of the class and its bases from its value into its annotation."""
    for base in cls.__mro__:
        for name, value in list(vars(base).items()):
            if _is_property(value):
                _require_agreement(base.__annotations__.get(name), value, f"{base.__name__}.{name}")
                base.__annotations__[name] = value
                delattr(base, name)


def declaration(group: type, name: str) -> Any:
    """A property as it was declared. It has the `function` that was called, and its `keywords`."""
    held = (each for base in group.__mro__ for each in (vars(base), inspect.get_annotations(base)))
    return next(each[name] for each in held if _is_property(each.get(name)))


def description_of(group: type, name: str, value: str) -> str:
    """The tooltip of one of an enum's items."""
    items = declaration(group, name).keywords["items"]
    return str(next(item[2] for item in items if item[0] == value))


def _is_property(value: object) -> bool:
    return type(value).__name__ == "_PropertyDeferred"


def _require_agreement(type_: object, declared: Any, place: str) -> None:
    """A checker takes the type on trust."""
    if get_origin(type_) is Literal:
        agree = set(get_args(type_)) == {item[0] for item in declared.keywords.get("items", ())}
    elif declared.keywords.get("subtype") == "BYTE_STRING":
        agree = type_ is bytes
    else:
        agree = _PLAIN_TYPES.get(declared.function.__name__, type_) is type_
    if not agree:
        raise TypeError(f"{place} is declared as {type_}, which its property does not hold.")


class Items(Protocol[Item_co]):
    """What a CollectionProperty holds."""

    def __iter__(self) -> Iterator[Item_co]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, key: int | str) -> Item_co: ...
    def __contains__(self, name: str) -> bool: ...
    def add(self) -> Item_co: ...
    def remove(self, index: int) -> None: ...
    def clear(self) -> None: ...


class Attached(bpy.types.PropertyGroup, Generic[Owner]):
    """A group that every datablock of one type has."""

    attached: ClassVar[tuple[type[Owner], str]]
    """That type, and the name of the property."""

    @classmethod
    def of(cls, owner: Owner) -> Self:
        group: Self = getattr(owner, cls.attached[1])
        return group

    @classmethod
    def is_on(cls, owner: Owner) -> bool:
        """Whether the datablock stores the group. Merely asking for it with `of` makes it do so."""
        return owner.is_property_set(cls.attached[1])
