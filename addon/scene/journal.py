"""Changing the scene whole or not at all.

Blender's undo cannot do this: a script has no step to go back to, and would lose its references.
So a write notes how to take it back, and what cannot be taken back waits for the end.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bpy

from .typed import Items

_STORES = (
    *("objects", "collections", "scenes", "meshes", "curves", "materials"),
    *("actions", "cameras", "lights", "worlds", "node_groups"),
)


@dataclass
class _Journal:
    reversals: list[Callable[[], object]] = field(default_factory=list)
    endings: list[Callable[[], object]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Rehearsed(Exception):  # noqa: N818  # It is no error.
    pass


_open: list[_Journal] = []


@contextmanager
def transaction() -> Iterator[list[str]]:
    """If the block raises, its writes are taken back and its new datablocks are removed.

    It gives a list that holds the block's warnings once the outermost transaction has ended.
    """
    known, journal = {each.session_uid for each in _datablocks()}, _Journal()
    _open.append(journal)
    try:
        yield journal.warnings
    except BaseException:
        _open.pop()
        with unrecorded(), ExitStack() as reversals:  # One that fails does not stop the rest.
            reversals.callback(_remove_all_but, known)
            for reversal in journal.reversals:
                reversals.callback(reversal)
        raise
    _open.pop()
    if _open:
        for name, entries in vars(journal).items():
            getattr(_open[-1], name).extend(entries)
            entries.clear()
    for ending in journal.endings:
        ending()


@contextmanager
def rehearsal() -> Iterator[list[str]]:
    """A transaction that is always taken back. It gives the list of the block's warnings."""
    with suppress(_Rehearsed), transaction() as warnings:
        yield warnings
        raise _Rehearsed


@contextmanager
def unwarned() -> Iterator[None]:
    """Drop what the block warns of, for writes that will not last."""
    count = len(_open[-1].warnings)
    yield
    del _open[-1].warnings[count:]


def is_open() -> bool:
    """Whether it is the add-on that is writing, and not the artist or a script."""
    return bool(_open)


def on_failure(function: Callable[..., object], *arguments: object) -> None:
    if _open:
        _open[-1].reversals.append(partial(function, *arguments))


def on_success(function: Callable[..., object], *arguments: object) -> None:
    """For what cannot be taken back, such as removing. Outside a transaction it happens now."""
    if _open:
        _open[-1].endings.append(partial(function, *arguments))
    else:
        function(*arguments)


def warn(message: str) -> None:
    if _open:
        _open[-1].warnings.append(message)


def hold(owner: bpy.types.bpy_struct, *names: str) -> None:
    """Note properties that are about to change."""
    for name in names if _open else ():
        value = getattr(owner, name)
        if not owner.is_property_set(name):
            on_failure(owner.property_unset, name)
        if isinstance(value, bpy.types.bpy_prop_array):
            value = value[:]
        elif hasattr(value, "is_wrapped"):  # Vectors and matrices are views of the live value.
            value = value.copy()
        on_failure(setattr, owner, name, value)


def put(owner: bpy.types.bpy_struct, /, **values: object) -> None:
    for name, value in values.items():
        hold(owner, name)
        setattr(owner, name, value)


def hold_items(items: Items[object], names: Sequence[str]) -> None:
    """Note a collection property's items. They move in memory, so change them `unrecorded`."""
    on_failure(_refill, items, names, [[getattr(item, name) for name in names] for item in items])


def put_items(items: Items[object], names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Replace a collection property's items. Each row has the values for `names`."""
    hold_items(items, names)
    _refill(items, names, rows)


@contextmanager
def unrecorded() -> Iterator[None]:
    _open.append(_Journal())
    try:
        yield
    finally:
        _open.pop()


def link(holder: Any, item: bpy.types.ID) -> None:
    """`holder` is a collection's `objects` or `children`."""
    holder.link(item)
    on_failure(holder.unlink, item)


def unlink(holder: Any, item: bpy.types.ID) -> None:
    holder.unlink(item)
    on_failure(holder.link, item)


def _refill(items: Items[object], names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    items.clear()
    for row in rows:
        item = items.add()
        for name, value in zip(names, row, strict=True):
            if value != getattr(item, name):  # A default that is set takes room in the file.
                setattr(item, name, value)


def _remove_all_but(known: set[int]) -> None:
    bpy.data.batch_remove([each for each in _datablocks() if each.session_uid not in known])


def _datablocks() -> Iterator[bpy.types.ID]:
    for store in _STORES:
        yield from getattr(bpy.data, store)
