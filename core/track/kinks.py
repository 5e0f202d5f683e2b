"""Places where the centre line itself is at fault: back-steps, spikes and needle corners."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from .draft import Draft

_SHARP = math.radians(100.0)
_NEEDLE = math.radians(120.0)
_SHUT = math.radians(165.0)  # A turn that leaves no room between its legs.
_MOST_NODES = 6  # In one kink.
_LONG_SPIKE = 0.01  # Of the lap: what may go with a spike that reaches beyond the road.


def remove_kinks(draft: Draft, ids: Iterable[int], lap: float) -> None:
    """Where the road steps back or aside at one of these nodes and then carries on, go straight."""
    for id_ in ids:
        if id_ in draft.nodes and abs(turn_at(draft, id_)) > _SHARP:
            kinks = [(_cost(draft, each, lap), each) for each in _runs(draft, id_)]
            cost, path = min(kinks, default=(math.inf, []))
            if cost < math.inf:
                _straighten(draft, path)


def open_needles(draft: Draft, ids: Iterable[int], new_ids: Iterator[int]) -> None:
    """Give a very sharp corner a node on each long leg, so that only its tip has to give way."""
    for id_ in (each for each in ids if each in draft.nodes):
        turn, before, after = turn_at(draft, id_), draft.before(id_), draft.after(id_)
        if abs(turn) <= _NEEDLE or before is None or after is None:
            continue
        tip, half = draft.place(id_), draft.nodes[id_].width / 2.0
        for other, side in ((before, 1.0), (after, -1.0)):
            leg = draft.place(other) - tip
            near = other
            if abs(leg) > 4.0 * half:
                share = 1.5 * half / abs(leg)
                link = (other, id_, 1.0 - share) if side > 0.0 else (id_, other, share)
                near = draft.insert(*link, new_ids)
            if abs(turn) > _SHUT:
                swing = cmath.rect(1.0, side * math.copysign(math.pi - _SHUT, turn))
                draft.move(near, tip + (draft.place(near) - tip) * swing)


def turn_at(draft: Draft, id_: int) -> float:
    """In radians to the left, or zero at an end or a merge."""
    before, after = draft.before(id_), draft.after(id_)
    if before is None or after is None:
        return 0.0
    return _turns([draft.place(each) for each in (before, id_, after)])[0]


def _turns(points: Sequence[complex]) -> list[float]:
    steps = [b - a for a, b in pairwise(points)]
    return [cmath.phase(b * a.conjugate()) for a, b in pairwise(steps)]


def _runs(draft: Draft, id_: int) -> Iterator[list[int]]:
    """Each short run of nodes through this one, with the node on either side of it."""
    behind, ahead = [id_], [id_]
    for path, step in ((behind, draft.before), (ahead, draft.after)):
        while len(path) <= _MOST_NODES and (to := step(path[-1])) is not None:
            if to in behind or to in ahead:
                break
            path.append(to)
    for back in range(1, len(behind)):
        for on in range(1, min(len(ahead), _MOST_NODES + 2 - back)):
            yield behind[back:0:-1] + ahead[: on + 1]


def _cost(draft: Draft, path: list[int], lap: float) -> float:
    """Lowest for the run that is best left out, and infinite for one that is no kink."""
    points = [draft.place(each) for each in path]
    chord, width = points[-1] - points[0], draft.nodes[path[1]].width
    ends = draft.before(path[0]), draft.after(path[-1])
    if ends[1] == path[0]:  # This is the whole loop.
        return math.inf
    lead, tail = ([] if each is None else [draft.place(each)] for each in ends)
    was = _turns([*lead, *points, *tail])
    now = _turns([*lead, points[0], *([points[-1]] if chord else []), *tail])
    gain = sum(map(abs, was)) - sum(map(abs, now))
    if gain < _SHARP or max(map(abs, now), default=0.0) > _SHARP:
        return math.inf
    saved = sum(abs(b - a) for a, b in pairwise(points)) - abs(chord)
    aside = max(_distance(each - points[0], chord) for each in points[1:-1])
    if aside > width and (len(path) > 3 or saved > _LONG_SPIKE * lap):
        return math.inf
    if not chord and not all(map(draft.is_plain, path[1:-1])):
        return math.inf
    return len(path) + sum(not draft.is_plain(each) for each in path[1:-1]) - gain / math.tau


def _distance(point: complex, chord: complex) -> float:
    """From a line that starts at zero."""
    return abs(point - chord * min(max((point / chord).real, 0.0), 1.0)) if chord else abs(point)


def _straighten(draft: Draft, path: list[int]) -> None:
    """A node that has something of its own is put on the line, and the others go."""
    for id_, to in pairwise(path[1:]):
        if draft.is_plain(id_):
            draft.remove(id_, to)
    left = [each for each in path if each in draft.nodes]
    first, last = draft.place(path[0]), draft.place(path[-1])
    for i, id_ in enumerate(left[1:-1], 1):
        draft.move(id_, first + (last - first) * i / (len(left) - 1))
        draft.change(id_, heading=None)
