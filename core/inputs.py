"""Checking what a program passes in. `what` names the value, and begins the error's sentence."""

import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from .arrays import Floats
from .errors import TrackwrightError

T = TypeVar("T")

LARGEST = 1e15
"""Beyond this a float no longer holds a tenth of a metre or of a second."""
NOT_NUMBERS = (TypeError, ValueError, OverflowError)
"""What `float` raises. Code that runs every frame converts, and catches these."""
_LARGEST_INTEGER = 10**308  # A larger one does not convert to a float.


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to spell an integer of thousands of digits.
        return super().repr_int(x, level) if is_number(x) else "a number of over 300 digits"

    def repr_instance(self, x: Any, level: int) -> str:
        if x is None or isinstance(x, Real | np.bool_):
            return str(x)
        if isinstance(x, np.ndarray):
            return self.repr1(x.tolist(), level) if x.size < 7 else f"an array of {x.shape}"
        return with_article(type(x).__name__)


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'AEIOaeio' else 'a'} {name}"


def either(words: Sequence[str]) -> str:
    """As in "a, b or c"."""
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def shown(value: object) -> str:
    """The value in a few words, however large it is."""
    return _Brief().repr(value)


def refuse(value: object, what: str, need: str) -> NoReturn:
    raise TrackwrightError(f"{what} must be {need}, not {shown(value)}.")


def is_number(value: Any) -> bool:
    """Whether it is one real number, of Python's or numpy's. NaN and infinity count."""
    if isinstance(value, float):
        return True
    if isinstance(value, np.ndarray | np.generic):
        return not value.ndim and value.dtype.kind in "biuf"
    return isinstance(value, Real) and -_LARGEST_INTEGER < cast(float, value) < _LARGEST_INTEGER


def plain_number(value: Any) -> Any:
    """A number that numpy can work with. One that is so already stays, as do its results."""
    return value if isinstance(value, int | float | np.number) else float(value)


def is_whole(value: Any) -> bool:
    return is_number(value) and (isinstance(value, Integral) or float(value).is_integer())


def is_flag(value: object) -> bool:
    """Whether it plainly means yes or no. Text does not, since Python takes "no" for yes."""
    return value is None or is_number(value)


def is_sequence(value: Any) -> bool:
    """Whether it has items in order: a tuple, a list, an array or an engine's own vector."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    ordered = hasattr(type(value), "__len__") and hasattr(type(value), "__getitem__")
    return ordered and not isinstance(value, str | bytes | Mapping)


def are_numbers(value: Any, *counts: int) -> bool:
    """Whether it is a sequence of numbers, of one of those lengths."""
    return is_sequence(value) and len(value) in counts and all(map(is_number, value))


def is_a(value: object, kind: type) -> bool:
    """By name too, since a script in Blender can hold two cores: the wheel's and the add-on's."""
    return isinstance(value, kind) or any(
        each.__name__ == kind.__name__ and each.__module__.endswith(kind.__module__.split(".")[-1])
        for each in type(value).__mro__
    )


def require(value: object, kind: type, what: str) -> None:
    if not is_a(value, kind):
        refuse(value, what, with_article(kind.__name__))


def require_each(values: Iterable[T], kind: type[T], what: str) -> list[T]:
    """The values as a list. `what` is plural, and has no capital."""
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        refuse(values, what.capitalize(), "a list")
    found = list(values)
    for each in found:
        if not isinstance(each, kind):
            require(each, kind, f"Each of {what}")
    return found


def require_finite(value: Any, what: str) -> None:
    if not (is_number(value) and math.fabs(value) < LARGEST):
        refuse(value, what, f"a number between -{LARGEST:g} and {LARGEST:g}")


def whole(value: Any, what: str) -> int:
    return int(value) if is_whole(value) else refuse(value, what, "a whole number")


def floats(values: Any, what: str) -> Floats:
    """An array of any shape."""
    with suppress(*NOT_NUMBERS):
        if not np.iscomplexobj(array := np.asarray(values)):
            return array.astype(np.float64, copy=False)
    refuse(values, what, "rows of numbers")


def flag(value: object, what: str) -> bool:
    return bool(value) if is_flag(value) else refuse(value, what, "True or False")
