"""A node's `line_between`: the racing line on the gates that follow it, as text.

It is text because every format, and a Blender property, can hold that. There is a number for each
derived gate of the link, which is added to what the nodes' own `racing_line` gives there. At a
fork, those of the link into the branch follow after a bar, as in "0.1 0.25 | -0.3".
"""

from collections.abc import Sequence
from functools import lru_cache

LARGEST = 2.0
"""From one edge to the other."""
DECIMALS = 5

Offsets = tuple[list[float], list[float]]
"""On the way to `next`, and on the way into the branch."""


def parse(text: str) -> Offsets | None:
    """None if it is anything but numbers in range."""
    onward, _, branch = text.partition("|")
    try:
        offsets = [float(x) for x in onward.split()], [float(x) for x in branch.split()]
    except ValueError:
        return None
    return offsets if all(abs(x) <= LARGEST for way in offsets for x in way) else None


@lru_cache(4096)
def is_sound(text: str) -> bool:
    return parse(text) is not None


def spell(onward: Sequence[float], branch: Sequence[float] = ()) -> str:
    first, second = _words(onward), _words(branch)
    return f"{first} | {second}".strip() if second else first


def mirrored(text: str) -> str:
    """With left and right swapped. Faulty text stays, for the checks to tell of."""
    offsets = parse(text)
    return text if offsets is None else spell(*([-x for x in way] for way in offsets))


def _words(offsets: Sequence[float]) -> str:
    rounded = [round(each, DECIMALS) + 0.0 for each in offsets]
    return " ".join(f"{each:g}" for each in rounded) if any(rounded) else ""
