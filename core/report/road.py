"""The road on the map: its decks from the lowest up, and each stretch's step of each measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..arrays import Floats
from ..playtesting.heat import HeatScale
from ..playtesting.results import MEASURES, Stretch
from ..race.incidents import IncidentKind
from .frame import Frame, evenly, lengths, line, points_at
from .markup import Markup, shortened, tag

Scales = Mapping[IncidentKind, HeatScale]

_LEAST_WIDTH = 18.0  # In the map's units. On a thinner road the colours could not be told.
_ARROW_GAP = 330.0
_MOST_DECKS = 6
# One road is over another if the way between them is steeper than any road, and clears a car.
_STEEPEST = 0.6
_HEADROOM = 0.1  # Of the road's width.
_APART = (1.0, 1.0, 4.0)  # Height counts for more than a step aside in choosing a point's deck.


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """A stretch as it is drawn."""

    stretch: Stretch
    left: Floats
    right: Floats

    @property
    def middle(self) -> Floats:
        return (self.left + self.right) / 2.0


class Road:
    def __init__(self, stretches: Sequence[Stretch], frame: Frame) -> None:
        edges = [(frame(each.left), frame(each.right)) for each in stretches]
        widths = [np.linalg.norm((left - right)[:, :2], axis=1).mean() for left, right in edges]
        self._true_width = float(np.median(widths))
        self.width = max(self._true_width, _LEAST_WIDTH)
        more = (self.width / self._true_width - 1.0) / 2.0
        self.pieces = [
            Piece(stretch, left + more * (left - right), right + more * (right - left))
            for stretch, (left, right) in zip(stretches, edges, strict=True)
        ]
        main = [each for each in self.pieces if each.stretch.route == 0]
        self.gates = {"Start": np.stack([main[0].left[0], main[0].right[0]])}
        if not np.allclose(main[0].middle[0], main[-1].middle[-1], rtol=0.0, atol=0.01):
            self.gates["Finish"] = np.stack([main[-1].left[-1], main[-1].right[-1]])

    def outline(self) -> Floats:
        """Points close together on all of it, for labels to keep off."""
        shares = np.linspace(0.0, 1.0, int(self.width / _LEAST_WIDTH) + 1)
        edges = map(_edges, _runs(self.pieces))
        lines = (left + share * (right - left) for left, right in edges for share in shares)
        return np.concatenate([evenly(each, _LEAST_WIDTH / 2.0) for each in lines])

    def draw(self, scales: Scales, lap: Floats | None) -> Iterator[Markup]:
        """The cheat's lap goes under and over the bridges with the road."""
        decks, arrows = self._decks(), dict(self._arrows())
        laps = {} if lap is None else self._by_deck(lap, decks)
        for deck in sorted(set(decks)):
            pieces = [each for each, at in zip(self.pieces, decks, strict=True) if at == deck]
            runs = [_edges(run) for run in _runs(pieces)]
            edges = "".join(line(side) for run in runs for side in run)
            yield tag(
                "g",
                tag("path", class_="clearing", d=edges) if deck else None,
                # The fills hide the edges where a branch opens onto another road.
                tag("path", class_="edge", d=edges),
                [tag("path", class_="road", d=_shape(*run)) for run in runs],
                # A branch lies under the road that it leaves.
                [_heat(each, scales) for each in sorted(pieces, key=lambda x: -x.stretch.route)],
                trail("lap", laps[deck]) if deck in laps else None,
                [arrows.get(each) for each in pieces],
                class_="deck",
            )

    def _decks(self) -> list[int]:
        """For each piece, how many roads lie beneath it."""
        points = [evenly(each.middle, self._true_width / 2.0) for each in self.pieces]
        low = np.array([each.min(axis=0) for each in points])
        high = np.array([each.max(axis=0) for each in points])
        over = []
        for upper, mine in enumerate(points):
            near = (low < high[upper] + self._true_width) & (high > low[upper] - self._true_width)
            below = low[:, 2] < high[upper, 2] - _HEADROOM * self._true_width
            for lower in np.flatnonzero(near[:, :2].all(axis=1) & below).tolist():
                apart = mine[:, None] - points[lower]
                plan = np.linalg.norm(apart[..., :2], axis=-1)
                clear = apart[..., 2] > _STEEPEST * plan + _HEADROOM * self._true_width
                if lower != upper and (clear & (plan < self._true_width)).any():
                    over += [(each, lower) for each in self._span(upper) if each != lower]
        decks = [0] * len(points)
        for _ in range(_MOST_DECKS):
            for upper, lower in over:
                decks[upper] = min(max(decks[upper], decks[lower] + 1), _MOST_DECKS)
        return decks

    def _by_deck(self, lap: Floats, decks: Sequence[int]) -> dict[int, str]:
        """The paths of a line: each part of it is on the deck of the nearest road."""
        points = evenly(lap, 3.0)
        middles = [evenly(each.middle, 3.0) for each in self.pieces]
        levels = np.repeat(decks, [len(each) for each in middles])
        road = np.concatenate(middles) * _APART
        raised, on = road[levels > 0], np.zeros(len(points), int)
        for row, point in enumerate(points * _APART):
            if (np.abs(raised[:, :2] - point[:2]) < self.width).all(axis=1).any():
                on[row] = levels[((road - point) ** 2).sum(axis=1).argmin()]
        paths, first = dict.fromkeys([0, *decks], ""), 0
        for deck, run in groupby(on.tolist()):
            last = first + len(list(run))
            # It reaches into its neighbours, so that the end of a deck leaves no gap in it.
            paths[deck] += line(points[max(first - 2, 0) : last + 2])
            first = last
        return {deck: path for deck, path in paths.items() if path}

    def _span(self, index: int) -> Iterator[int]:
        """A piece and those next to it that a widened road beneath would show through."""
        yield index
        for step in (-1, 1):
            reach, at = self.width - self._true_width, index + step
            while reach > 0.0 and 0 <= at < len(self.pieces):
                if self.pieces[at].stretch.route != self.pieces[index].stretch.route:
                    break
                yield at
                reach, at = reach - float(lengths(self.pieces[at].middle)[-1]), at + step

    def _arrows(self) -> Iterator[tuple[Piece, Markup]]:
        size = min(0.36 * self.width, 9.0)
        for run in _runs(self.pieces):
            middle = np.concatenate([each.middle for each in run])
            ends = np.cumsum([lengths(each.middle)[-1] for each in run])
            count = max(round(ends[-1] / _ARROW_GAP), 1)
            # The first comes just after the start, or before the name in a branch's middle.
            first = 0.35 * ends[-1] / count if run[0].stretch.route else 4.0 * size + 12.0
            for at in (first + np.arange(count) * ends[-1] / count).tolist():
                tail, tip = points_at(middle, [at - size, at + size])[:, :2]
                side = (tip - tail)[::-1] * (0.42, -0.42)
                dart = np.stack([tip, tail + side, tail + 0.25 * (tip - tail), tail - side])
                piece = run[min(int(np.searchsorted(ends, at + size)), len(run) - 1)]
                yield piece, tag("path", class_="arrow", d=f"{line(dart)}z")


def _runs(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Pieces that follow each other without a gap."""
    for _, route in groupby(pieces, lambda each: each.stretch.route):
        run: list[Piece] = []
        for piece in route:
            if run and not np.allclose(run[-1].middle[-1], piece.middle[0], rtol=0.0, atol=0.01):
                yield run
                run = []
            run.append(piece)
        yield run


def _edges(run: Sequence[Piece]) -> tuple[Floats, Floats]:
    return np.concatenate([x.left for x in run]), np.concatenate([x.right for x in run])


def _shape(left: Floats, right: Floats) -> str:
    return f"{line(np.concatenate([left, right[::-1]]))}z"


def _heat(piece: Piece, scales: Scales) -> Markup | None:
    counts = {kind: count for kind in MEASURES if (count := piece.stretch.counts[kind])}
    if not counts:
        return None
    said = ", ".join(f"{MEASURES[kind]} {count}" for kind, count in counts.items())
    return tag(
        "path",
        tag("title", f"{said}: {shortened(piece.stretch.place)}"),
        class_=" ".join(["heat", *(f"{x}{scales[x].index(count)}" for x, count in counts.items())]),
        d=_shape(piece.left, piece.right),
    )


def trail(kind: str, path: str, title: str | None = None) -> Markup:
    """A line that shows on any colour of the road."""
    lines = [tag("path", class_="halo", d=path), tag("path", d=path)]
    return tag("g", title and tag("title", title), lines, class_=f"trail {kind}")


def chequers(gate: Floats) -> Markup:
    left, right = gate[:, :2]
    across = float(np.linalg.norm(right - left))
    length = across + 10.0
    square = length / max(2 * round(length / 13.0), 4)
    unit = (right - left) / across
    ends = (left + right) / 2.0 + np.outer([-0.5, 0.5], unit * length)
    aside = unit[::-1] * (0.5, -0.5) * square
    return tag(
        "g",
        tag("path", d=line(ends), stroke="#111", stroke_width=2.0 * square + 2.0),
        tag(
            "path",
            d=line(ends + aside) + line(ends[::-1] - aside),
            stroke="#fff",
            stroke_width=square,
            stroke_dasharray=square,
        ),
        class_="gate",
    )
