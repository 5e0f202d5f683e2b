"""Finding the cuts of one lap: those that the rules accept, and tempting ones that they punish."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .belts import Belts, joined
from .exploit import chain
from .improving import best_apart, improved
from .proof import Attempt, attempt
from .seeds import NEAR, onward, seeds, with_radii
from .trials import COARSE, USUAL, Field, Trials


class _Stage(NamedTuple):
    """A spell of improving, which ends with the tracker's verdicts."""

    rounds: int
    hope: float
    """What a cut must gain to take part, as a share of the least gain."""
    penalty: float
    """For each metre that it saves too many, in the metres that are driven at top speed."""


_STAGES = (
    _Stage(5, -3.0, 4.0),
    _Stage(6, -0.5, 8.0),
    _Stage(8, 0.3, 16.0),
    _Stage(8, 0.7, 24.0),
    _Stage(8, 0.9, 24.0),
    _Stage(6, 0.9, 24.0),
)
_RIVAL = 0.7  # The share of a better cut's gain that one on the same stretch must have, to go on.
_NEWS = 1.01  # Times what a cut is proved to gain: the least that is worth proving again.
_WIDER = 1.5  # What a cut may try to save next, while the tracker has refused it nothing.
_TEMPTING = 4.0  # Times the least gain.
_U_TURN = 4.0  # Radians. A cut that turns more tempts nobody.
_MOST_BENDS = 3
_JOINT = 10.0  # Road widths between two cuts, within which one may do for both.


class Hunt:
    def __init__(self, field: Field) -> None:
        self.field, self._dice = field, np.random.RandomState(0)
        self._seeds = [(each, field.trials(each, COARSE)) for each in _by_bends(list(seeds(field)))]

    def accepted(self) -> Generator[None, None, list[Attempt]]:
        """They may overlap. It yields now and then."""
        found: list[Attempt] = []
        for belts, trials in self._seeds:
            found += yield from self._proved(belts, trials, found)
        return found

    def merged(self, cuts: list[Attempt]) -> Generator[None, None, list[Attempt]]:
        """Join neighbouring cuts into one, which only touches the road at a checkpoint between."""
        found: list[Attempt] = []
        for belts in _by_bends(list(self._joints(chain(self.field.lap, cuts), cuts))):
            found += yield from self._proved(belts, self.field.trials(belts, COARSE), [])
        return found

    def tempting(self) -> list[Attempt]:
        """The best first, and none on the same stretch as a better one."""
        field, (belts, trials) = self.field, self._seeds[0]
        sight = NEAR * field.width

        def score(trials: Trials, _rows: Ints | None = None) -> Floats:
            in_sight = (trials.astray < sight) & (trials.lengths < 2.0 * sight)
            return np.where(in_sight & (trials.turns < _U_TURN), trials.gains, -np.inf)

        scores = np.where(onward(field, belts.ends), score(trials), -np.inf)
        belts = belts[best_apart(field, belts, scores, _TEMPTING * field.least_gain / 2.0)]
        belts = improved(field, belts, score, _STAGES[0].rounds, self._dice)
        gains, found = field.trials(belts, USUAL).gains, list[Attempt]()
        for row in best_apart(field, belts, gains, _TEMPTING * field.least_gain).tolist():
            if not any(same_place(field, each, belts[[row]]) for each in found) and (
                tried := attempt(field, belts[[row]])
            ):
                found.append(tried)
        least = _TEMPTING * field.least_gain
        return [each for each in found if not each.accepted and each.gain >= least]

    def _proved(
        self, belts: Belts, trials: Trials, known: list[Attempt]
    ) -> Generator[None, None, list[Attempt]]:
        """Improve cuts, each within a limit on what it saves, which closes in on the tracker's."""
        field = self.field
        limits, heeded = np.full((2, len(belts)), field.rules.most_saved)
        allowed, refused = np.zeros(len(belts)), np.full(len(belts), np.inf)
        live, best = np.arange(len(belts)), dict[int, Attempt]()
        for rounds, hope, penalty in _STAGES:
            rate = penalty / field.geometry.track.vehicle.top_speed
            # By the limits that they were improved for, or none would outlive a refusal.
            scores = _score(rate, heeded, trials, np.arange(len(live)))
            rows = best_apart(
                field, belts, np.where(trials.astray, scores, -np.inf), hope * field.least_gain
            )
            if hope > 0.0:
                rivals = [_best_within(x, [*known, *best.values()]) for x in belts.ends[rows]]
                rows = rows[scores[rows] > _RIVAL * np.array(rivals)]
            if not len(live := live[rows]):
                break
            heeded = limits[live]
            score = partial(_score, rate, heeded)
            belts = improved(field, belts[rows], score, rounds, self._dice)
            trials = field.trials(belts, USUAL)
            for row in np.argsort(-trials.gains, kind="stable").tolist():
                own, gain = int(live[row]), trials.gains[row]
                if gain <= field.least_gain:
                    break
                # The tracker is slow, so it is not asked about a cut that would change nothing.
                proved = _best_within(belts.ends[row], [*known, *best.values()])
                if trials.misses[row] or gain < _NEWS * proved:
                    continue
                if not (tried := attempt(field, belts[[row]])):
                    continue
                if not tried.accepted:
                    refused[own] = min(tried.saved, refused[own])
                elif tried.gain > (best[own].gain if own in best else field.least_gain):
                    best[own], allowed[own] = tried, max(tried.saved, allowed[own])
                wider = max(_WIDER * allowed[own], field.rules.most_saved)
                limits[own] = min((allowed[own] + refused[own]) / 2.0, wider)
            yield
        return list(best.values())

    def _joints(self, chosen: list[Attempt], cuts: list[Attempt]) -> Iterator[Belts]:
        """Each chosen cut, joined to the best cut just before it and to the best just after."""
        field, lap, pairs = self.field, self.field.lap, dict[tuple[Attempt, Attempt], int]()
        ends = np.array([(each.first, each.last) for each in cuts])
        gains, reach = np.array([each.gain for each in cuts]), field.rows(_JOINT)
        for cut in chosen:
            for after, gaps in enumerate((cut.first - ends[:, 1], ends[:, 0] - cut.last)):
                gaps = (gaps + reach) % lap.count - reach if lap.closed else gaps
                # Most of the other must lie beyond this one.
                near = (np.abs(gaps) < reach) & (-2 * gaps < np.diff(ends)[:, 0])
                if near.any():
                    row = int(np.where(near, gains, -np.inf).argmax())
                    pairs[(cut, cuts[row]) if after else (cuts[row], cut)] = int(gaps[row])
        for (one, other), gap in pairs.items():
            before, behind = one.belt.bends[0], other.belt.bends[0]
            last = one.last + gap + other.last - other.first
            if len(before) + len(behind) < _MOST_BENDS and one.first < last <= lap.last:
                rows = one.last + np.linspace(min(gap, 0), max(gap, 0), 7).astype(np.int64)
                bends = np.array([[*before, each, *behind] for each in lap.places[rows]])
                yield with_radii(field, np.tile([one.first, last], (len(rows), 1)), bends)


def same_place(field: Field, cut: Attempt, belt: Belts, *, turned: bool = False) -> bool:
    """Whether two cuts begin and end close together. With `turned`, one may be the reverse."""
    own, theirs = field.lap.places[belt.ends[0]], cut.paths.places[[0, -1]]
    ways = (theirs, theirs[::-1]) if turned else (theirs,)
    return any((np.abs(own - each) < NEAR * field.width).all() for each in ways)


def _score(rate: float, limits: Floats, trials: Trials, rows: Ints) -> Floats:
    excess = np.maximum(trials.saved - limits[rows], 0.0)
    return np.where(trials.misses, -np.inf, trials.gains - rate * excess)


def _by_bends(batches: list[Belts]) -> list[Belts]:
    def bends(belts: Belts) -> int:
        return int(belts.bends.shape[1])

    return [joined(list(alike)) for _, alike in groupby(sorted(batches, key=bends), bends)]


def _best_within(ends: Ints, proved: list[Attempt]) -> float:
    """The most that one of those gains on about that stretch, or on less."""
    first, last = ends.tolist()
    low, high = first - (last - first) / 4, last + (last - first) / 4
    return max((x.gain for x in proved if low < x.first and x.last < high), default=0.0)
