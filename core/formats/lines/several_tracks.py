"""For map data, in which one file may hold any number of tracks."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ...diagnostics import listed
from ...level import Track
from ..limits import MOST_NAMED

MOST_TRACKS = 1_000
SCRAP = 0.1  # Of the longest route: an open one that is shorter is a slip road or the like.


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            uses[name] += 1
            candidate = f"{name} {uses[name] + 1}"
        taken[candidate] = None
    return list(taken)


def several_note(tracks: Sequence[Track]) -> tuple[str, ...]:
    if len(tracks) < 2:
        return ()
    names = listed([repr(track.name[:60]) for track in tracks], MOST_NAMED)
    return (f"The file holds {len(tracks)} separate tracks: {names}.",)
