"""What the level's own checks found, as every game's export passes it on."""

from collections import defaultdict

from ...check import CompiledLevel
from ...diagnostics import Diagnostic


def level_warnings(compiled: CompiledLevel) -> tuple[str, ...]:
    """The first of each kind and a count of the rest, since a real town can have hundreds."""
    kinds = defaultdict[str, list[Diagnostic]](list)
    for each in compiled.diagnostics:
        kinds[each.code].append(each)
    return tuple(
        f"{first} The level has {len(rest)} more like this." if rest else str(first)
        for first, *rest in kinds.values()
    )
