"""The edges that cones mark, whatever order they are listed in.

A gate is a left cone and a right one. Of the cones ahead of it, the one that sees it at the
widest angle makes the next gate. So a walk from gate to gate follows the border between the two
colours, through their Delaunay triangles, and never takes a cone of the road next door.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Bools, Floats, Ints, cross, dot, norm, unit
from ...errors import TrackwrightError
from ..lines.edge_lines import EdgeError

_SAMPLES = 63
_CLOSEST = 0.2  # Widths between two cones of a side that count as two.
_WIDEST_SPACING = 6.0  # Widths.
_LONGEST_GATE = 3.3  # Spacings along the road: two cones may be missing from both sides.
_LONGEST_END = 1.25  # Times the longest usual gate.
_BORROWED = 1.3  # Times the length of a cone's shortest gate.
_MOST_STRAYS = 0.1
_ONE_ROAD = "keep one road's cones, with no fork or crossing such as a skid pad has"


@dataclass(frozen=True, slots=True)
class Edges:
    left: Floats
    right: Floats
    closed: bool
    strays: Ints
    """Which of the cones belong to neither."""


def edges_of(cones: Floats, on_left: Bools) -> Edges:
    """In driving order, with the left cones on the left."""
    if min(on_left.sum(), (~on_left).sum()) < 2:
        raise TrackwrightError("it needs at least two cones on each side of the road")
    width, first = _usual_gate(cones, on_left)
    cells = np.column_stack([cones[:, :2] // (_CLOSEST * width), on_left])
    _, kept, twins = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    twins = twins.ravel()
    field = _Field(cones[kept], on_left[kept], width)
    gates, closed = field.gates(int(twins[first[0]]), int(twins[first[1]]))
    lengths = norm(field.cones[gates[:, 0]] - field.cones[gates[:, 1]])
    if not closed:
        short = np.flatnonzero(lengths <= _LONGEST_END * math.hypot(width, field.spacing / 2.0))
        ends = slice(short[0], short[-1] + 1) if len(short) else slice(1)
        gates, lengths = gates[ends], lengths[ends]
    strays = np.flatnonzero(~np.isin(twins, gates))
    left, right = (_own(side, lengths, closed) for side in gates.T)
    if len(strays) > _MOST_STRAYS * len(cones) or min(len(left), len(right)) < 2 + closed:
        place = cones[strays[0]] if closed and len(strays) else field.cones[gates[-1, 0]]
        raise EdgeError(f"its cones mark no single road near {{}}; {_ONE_ROAD}", place)
    return Edges(field.cones[left], field.cones[right], closed, strays)


def _usual_gate(cones: Floats, on_left: Bools) -> tuple[float, tuple[int, int]]:
    """The road's width, and a left and a right cone with none of the other side nearer."""
    lefts, rights = np.flatnonzero(on_left), np.flatnonzero(~on_left)

    def nearest(cone: int, among: Ints) -> int:
        return int(among[norm(cones[among] - cones[cone]).argmin()])

    pairs = [(int(cone), nearest(cone, rights)) for cone in _some(lefts, cones)]
    pairs = [(nearest(right, lefts), right) for _, right in pairs]
    pairs.sort(key=lambda pair: math.dist(*cones[list(pair), :2]))
    left, right = pairs[len(pairs) // 2]
    if (width := math.dist(cones[left, :2], cones[right, :2])) < 0.01:
        raise TrackwrightError("its left and right cones stand at the same places")
    return width, (left, nearest(left, rights))


def _some(rows: Ints, cones: Floats) -> Ints:
    """A sample that does not depend on the order of the file."""
    ordered: Ints = rows[np.lexsort(cones[rows].T)]
    return ordered[:: len(rows) // _SAMPLES + 1]


class _Field:
    """Cones in a grid whose cells are as wide as the longest gate."""

    def __init__(self, cones: Floats, on_left: Bools, width: float) -> None:
        self.cones, self._on_left = cones, on_left
        gaps = [
            np.sort(norm(cones[on_left == on_left[cone]] - cones[cone]))[:3][-1]
            for cone in _some(np.arange(len(cones)), cones)
        ]
        self.spacing = float(np.clip(np.percentile(gaps, 75), width, _WIDEST_SPACING * width))
        self._reach = math.hypot(width, _LONGEST_GATE * self.spacing)
        self._points = cones[:, 0] + 1j * cones[:, 1]
        self._cells: dict[tuple[int, int], list[int]] = defaultdict(list)
        for cone, point in enumerate(self._points.tolist()):
            self._cells[self._cell(point)].append(cone)

    def _cell(self, point: complex) -> tuple[int, int]:
        return int(point.real // self._reach), int(point.imag // self._reach)

    def gates(self, left: int, right: int) -> tuple[Ints, bool]:
        """(gates, 2) of the road through this one, and whether it goes round."""
        passed: set[tuple[int, int]] = set()
        ahead, again = self._walk((left, right), 1.0, passed)
        if again:
            return np.array(ahead[ahead.index(again) :]), True
        behind, again = self._walk((left, right), -1.0, passed)
        gates = behind[:0:-1] + ahead
        return np.array(gates[: gates.index(again) + 1] if again else gates), bool(again)

    def _walk(
        self, gate: tuple[int, int], way: float, passed: set[tuple[int, int]]
    ) -> tuple[list[tuple[int, int]], tuple[int, int] | None]:
        """The gates from this one on, and the gate that it came to a second time, if any."""
        gates = [gate]
        passed.add(gate)
        while (cone := self._next(gate, way)) is not None:
            gate = (cone, gate[1]) if self._on_left[cone] else (gate[0], cone)
            if abs(self._points[gate[0]] - self._points[gate[1]]) > self._reach:
                break
            if gate in passed:
                return gates, gate
            if len(gates) > 3 * len(self.cones):  # More than any triangulation has sides.
                raise EdgeError(f"its cones are a tangle near {{}}; {_ONE_ROAD}", self.cones[cone])
            passed.add(gate)
            gates.append(gate)
        return gates, None

    def _next(self, gate: tuple[int, int], way: float) -> int | None:
        left, right = self._points[gate[0]], self._points[gate[1]]
        x, y = self._cell((left + right) / 2.0)
        around = product(range(x - 1, x + 2), range(y - 1, y + 2))
        near = np.array([cone for cell in around for cone in self._cells.get(cell, ())])
        views = (right - self._points[near]) * (left - self._points[near]).conjugate()
        angles = np.where(views == 0.0, 0.0, way * np.angle(views))
        return int(near[angles.argmax()]) if angles.max() > 0.02 else None


def _own(side: Ints, lengths: Floats, closed: bool) -> Ints:
    """One side's cones in turn. Where some are missing, gates borrow from the road next door."""
    firsts = np.flatnonzero(np.diff(side, prepend=-1))
    cones, shortest = side[firsts], np.minimum.reduceat(lengths, firsts)
    if closed and len(cones) > 1 and cones[0] == cones[-1]:
        shortest[0] = min(shortest[0], shortest[-1])
        cones, shortest = cones[:-1], shortest[:-1]
    best = np.full(cones.max() + 1, np.inf)
    np.minimum.at(best, cones, shortest)
    own: Ints = cones[shortest <= _BORROWED * best[cones]]
    return own


def extended(edges: Edges, others: Floats) -> tuple[Floats, Floats]:
    """An open road's edges, with those of the other cones that carry them straight on."""
    left, right = edges.left, edges.right
    for _ in range(2):
        forward = unit(unit(left[-1] - left[-2]) + unit(right[-1] - right[-2]))
        width = abs(float(cross(forward, left[-1] - right[-1])))
        step = max(width, *(float(norm(each[-1] - each[-2])) for each in (left, right)))
        left, right = (_carried(each, others, forward, width, step)[::-1] for each in (left, right))
    return left, right


def _carried(line: Floats, others: Floats, forward: Floats, width: float, step: float) -> Floats:
    along, aside = dot(others - line[-1], forward), np.abs(cross(forward, others - line[-1]))
    rows = np.flatnonzero((along > _CLOSEST * width) & (aside < 0.4 * width))
    rows = rows[np.argsort(along[rows], kind="stable")]
    gaps = np.diff(along[rows], prepend=0.0)
    joined = np.cumsum(gaps > _LONGEST_GATE * step) == 0
    return np.vstack([line, others[rows[joined]]])
