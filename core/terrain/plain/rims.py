"""The lines along which the ground meets the roads. Sizes are shares of the road's usual width."""

import numpy as np

from ...arrays import Bools, Floats, Ints, counted, norm, running_total, unit
from ..works import outward
from .floors import lowest
from .sites import Site

_STEP, _LONGEST = 0.25, 3.0  # Of the pieces that are looked at, and of those that are given.
_STRAY = np.array((0.004, 0.004, 0.0004))  # How far those may be from the outline, on each axis.
_PROBE = 0.02
_LEVEL, _STOREY = 0.1, 0.2  # Roads within the first are on one level, and beyond the second on two.
_SETBACK = 0.5  # An embankment stops so far short of a road that passes under.


def rims_of(site: Site, floors: Floats) -> Floats:
    """(lines, 2, 3): few, and none that lies on or over one of the `floors` of all the roads."""
    lines = _divided(site.rims, _STEP * site.width)
    lines = lines[_clear(lines, floors, site.width)]
    if not len(lines):
        return lines
    points, firsts = _chained(lines, 1e-3 * site.width)
    kept = np.flatnonzero(_needed(points / site.width, firsts))
    joined = ~firsts[kept[1:]]
    return np.stack([points[kept[:-1][joined]], points[kept[1:][joined]]], axis=1)


def _divided(lines: Floats, longest: float) -> Floats:
    spans = lines[:, 1] - lines[:, 0]
    counts = np.ceil(norm(spans) / longest - 1e-3).astype(np.int64)
    rows, steps = counted(counts)
    shares = (steps[:, None] + np.array((0.0, 1.0))) / counts[rows, None]
    found: Floats = lines[rows, :1] + shares[..., None] * spans[rows, None]
    return found


def _clear(lines: Floats, floors: Floats, width: float) -> Bools:
    middles, spans = lines.mean(axis=1), lines[:, 1] - lines[:, 0]
    middles[:, :2] += _PROBE * width * outward(lines)
    clear: Bools = lowest(floors, middles) > middles[:, 2] + _LEVEL * width
    for way in (-1.0, 1.0):
        ahead = middles[:, :2] + way * _SETBACK * width * unit(spans)
        fall = _SETBACK * np.minimum(way * spans[:, 2] / norm(spans), 0.0)
        clear &= lowest(floors, ahead) > middles[:, 2] + (fall - _STOREY) * width
    return clear


def _chained(lines: Floats, within: float) -> tuple[Floats, Bools]:
    """The points of one unbroken run after another, and which of them begin a run."""
    # Round numbers must not lie where rounding could part them.
    cells = np.floor(lines / within + 0.318).astype(np.int64).tolist()
    starting = {tuple(start): row for row, (start, _) in enumerate(cells)}
    following = [starting.get(tuple(end)) for _, end in cells]
    entered, done = set(following), set[int | None]([None])
    ends: list[int] = []
    for first in sorted(range(len(lines)), key=entered.__contains__):
        row: int | None = first
        ends += [] if row in done else [2 * first]
        while row is not None and row not in done:
            done.add(row)
            ends.append(2 * row + 1)
            row = following[row]
    rows = np.array(ends)
    return lines.reshape(-1, 3)[rows], rows % 2 == 0


def _needed(points: Floats, firsts: Bools) -> Bools:
    """Each stretch between two that are kept is split where it strays most, until none does."""
    kept = firsts | np.roll(firsts, -1)
    along = running_total(norm(np.diff(points, axis=0)))
    while not kept.all():
        marks, rows = np.flatnonzero(kept), np.flatnonzero(~kept)
        spans: Ints = np.searchsorted(marks, rows)
        before, after = marks[spans - 1], marks[spans]
        lengths = along[after] - along[before]
        shares = (along[rows] - along[before]) / lengths
        chords = points[before] + shares[:, None] * (points[after] - points[before])
        strays = np.linalg.norm((points[rows] - chords) / _STRAY, axis=1)
        # One that is only too long is split into parts that are nearly as long as they may be.
        parts = np.ceil(lengths / _LONGEST)
        middling = np.where(parts > 1.0, 1.0 - np.abs(shares - parts // 2 / parts), 0.0)
        scores = np.where(strays > 1.0, strays, middling)
        order = np.lexsort((scores, spans))
        best = order[np.append(np.diff(spans[order]) > 0, True)]
        if not scores[best].any():
            break
        kept[rows[best[scores[best] > 0.0]]] = True
    return kept
