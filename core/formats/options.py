"""A format's options, each declared once for Python, the command line and Blender."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from .. import inputs
from . import values
from .files import check_name

OptionType = Literal["flag", "choice", "number", "count", "text", "point", "picture"]
"""A number or a count is above 0. A point is an x and a y in metres. A picture is the name of
a file that shows a map's frame from above, which Blender offers to render."""


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    """The keyword in Python and Blender. With hyphens, it is the flag on the command line."""
    type: OptionType
    default: Any = None
    """None stands for "not given", which a flag, a choice and text never are."""
    _: KW_ONLY
    label: str = ""
    """In Blender, which leaves out an option that has none."""
    description: str = ""
    help: str = ""
    """For the command line, where the description does not suit it."""
    choices: tuple[tuple[str, str, str], ...] = ()
    """Each with its label and description. A scene stores the position, so add to the end."""
    usual_most: float | None = None
    """Where dragging a number stops in Blender."""
    remembered: bool = True
    """Whether a scene keeps it for the next export."""
    checked_in_use: bool = False
    """The format checks the value itself, and only where it needs it."""

    @property
    def words(self) -> tuple[str, ...]:
        """What a choice may be."""
        return tuple(word for word, _, _ in self.choices)

    def checked(self, value: Any) -> Any:
        if self.type == "flag":
            return inputs.flag(value, self.name)
        if self.type == "choice":
            return values.choice(self.words, value, self.name)
        if self.type == "text":
            return values.text(value, self.name)
        if self.checked_in_use or (value is None and self.default is None):
            return value
        if self.type == "picture":
            if inputs.is_flag(value) and not value:
                return None
            check_name(value, "its picture's name")
            return value
        if self.type == "point":
            if not (inputs.are_numbers(value, 2) and all(abs(x) < inputs.LARGEST for x in value)):
                inputs.refuse(value, self.name, "two finite numbers")
            return float(value[0]), float(value[1])
        if not (inputs.is_number(value) and 0 < value < inputs.LARGEST):
            inputs.refuse(value, self.name, "a number above 0")
        return inputs.whole(value, self.name) if self.type == "count" else float(value)


SOURCE_COORDINATES = Option(
    "source_coordinates",
    "flag",
    False,
    label="Source Coordinates",
    description="Put a level that was moved to the origin back where its file had it",
    help="JSON and maps: put a level that was moved to the origin back where its file had it",
)


def by_name(options: Iterable[Option]) -> dict[str, Option]:
    """Formats may share an option, but a name has one meaning."""
    found: dict[str, Option] = {}
    for each in options:
        if found.setdefault(each.name, each) != each:
            raise ValueError(f"Two different options are named {each.name}.")
    return found


def settle(known: Mapping[str, Option], given: Mapping[str, Any], caller: str) -> dict[str, Any]:
    """A checked value for each known option."""
    if unknown := [name for name in given if name not in known]:
        raise TypeError(f"{caller}() got an unexpected keyword argument {unknown[0]!r}")
    return {name: each.checked(given.get(name, each.default)) for name, each in known.items()}


def own(options: Iterable[Option], settled: Mapping[str, Any]) -> dict[str, Any]:
    """The values that one reader or writer takes."""
    return {each.name: settled[each.name] for each in options}
