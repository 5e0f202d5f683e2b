"""Finding the cuts of one lap: those that the rules accept, and tempting ones that they punish."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import groupby, pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints
from .belts import Belts, joined
from .improving import best_apart, improved
from .proof import Attempt, attempt
from .seeds import NEAR, seeds, with_radii
from .trials import COARSE, USUAL, Field, Trials

_PENALTY = 20.0  # Seconds for each metre too many, times the top speed.
_ROUNDS = (5, 6, 6, 6, 6)  # Of improving, between the tracker's verdicts.
_HOPE = (-1.0, 0.2, 0.6, 0.8, 0.9)  # What a cut must gain before each, as a share of the least.
_RIVAL = 0.7  # The share of a better cut's gain that one on the same stretch must have, to go on.
_WIDER = 1.5  # What a cut may try to save next, while the tracker has refused it nothing.
_TEMPTING = 4.0  # Times the least gain.
_U_TURN = 4.0  # Radians. A cut that turns more tempts nobody.
_MOST_BENDS = 3
_JOINT = 10.0  # Road widths between two cuts, within which one may do for both.


class Hunt:
    def __init__(self, field: Field, wanted: Bools | None = None) -> None:
        """`wanted` has the lap's rows of which a cut must leave some out. The default is all."""
        self._field, self._dice = field, np.random.RandomState(0)
        self._penalty = _PENALTY / field.geometry.track.vehicle.top_speed
        batches = _by_bends(list(seeds(field)))
        if wanted is not None:
            before = np.cumsum(wanted)
            batches = [each[np.diff(before[each.ends])[:, 0] > 0] for each in batches]
        self._seeds = [(each, field.trials(each, COARSE)) for each in batches]

    def accepted(self) -> Generator[None, None, list[Attempt]]:
        """They may overlap. It yields now and then."""
        found: list[Attempt] = []
        for belts, trials in self._seeds:
            found += yield from self._proved(belts, trials, found)
        return found

    def merged(self, chain: list[Attempt]) -> Generator[None, None, list[Attempt]]:
        """Cuts that each do for two of those, and only touch the road between, at a checkpoint."""
        found: list[Attempt] = []
        for belts in _by_bends(list(self._joints(chain))):
            found += yield from self._proved(belts, self._field.trials(belts, COARSE), [])
        return found

    def tempting(self) -> list[Attempt]:
        """The best first, and none on the same stretch as a better one."""
        field, (belts, trials) = self._field, self._seeds[0]
        sight = NEAR * field.width

        def score(trials: Trials, _rows: Ints | None = None) -> Floats:
            in_sight = (trials.astray < 0.75 * sight) & (trials.lengths < 2.0 * sight)
            return np.where(in_sight & (trials.turns < _U_TURN), trials.gains, -np.inf)

        scores = np.where(_onward(field, belts.ends), score(trials), -np.inf)
        belts = belts[best_apart(belts, scores, _TEMPTING * field.least_gain / 2.0)]
        belts = improved(field, belts, score, _ROUNDS[0], self._dice)
        gains, found = field.trials(belts, USUAL).gains, list[Attempt]()
        for row in best_apart(belts, gains, _TEMPTING * field.least_gain).tolist():
            if not any(same_place(field, each, belts[[row]]) for each in found) and (
                tried := attempt(field, belts[[row]])
            ):
                found.append(tried)
        return [each for each in found if not each.accepted]

    def _proved(
        self, belts: Belts, trials: Trials, known: list[Attempt]
    ) -> Generator[None, None, list[Attempt]]:
        """Improve cuts, each within a limit on what it saves, which closes in on the tracker's."""
        field = self._field
        limits = np.full(len(belts), field.rules.most_saved)
        allowed, refused = np.zeros(len(belts)), np.full(len(belts), np.inf)
        live, best = np.arange(len(belts)), dict[int, Attempt]()
        for rounds, hope in zip(_ROUNDS, _HOPE, strict=True):
            scores = self._score(limits[live], trials, np.arange(len(live)))
            rows = best_apart(
                belts, np.where(trials.astray, scores, -np.inf), hope * field.least_gain
            )
            if hope > 0.0:
                rows = rows[_unbeaten(belts.ends[rows], scores[rows], [*known, *best.values()])]
            if not len(live := live[rows]):
                break
            score = partial(self._score, limits[live])
            belts = improved(field, belts[rows], score, rounds, self._dice)
            trials = field.trials(belts, USUAL)
            for row in np.flatnonzero(trials.gains > field.least_gain).tolist():
                own = int(live[row])
                if trials.misses[row] or not (tried := attempt(field, belts[[row]])):
                    continue
                if not tried.accepted:
                    refused[own] = min(tried.saved, refused[own])
                elif tried.gain > (best[own].gain if own in best else field.least_gain):
                    best[own], allowed[own] = tried, max(tried.saved, allowed[own])
                wider = max(_WIDER * allowed[own], field.rules.most_saved)
                limits[own] = min((allowed[own] + refused[own]) / 2.0, wider)
            yield
        return list(best.values())

    def _score(self, limits: Floats, trials: Trials, rows: Ints) -> Floats:
        excess = np.maximum(trials.saved - limits[rows], 0.0)
        return np.where(trials.misses, -np.inf, trials.gains - self._penalty * excess)

    def _joints(self, chain: list[Attempt]) -> Iterator[Belts]:
        field, lap = self._field, self._field.lap
        for one, other in pairwise([*chain, *chain[:1]] if len(chain) > 1 else ()):
            shift = -((other.first - one.last) // lap.count) * lap.count * lap.closed
            gap = other.first + shift - one.last
            before, after = one.belt.bends[0], other.belt.bends[0]
            if 0 <= gap < field.rows(_JOINT) and len(before) + len(after) < _MOST_BENDS:
                touches = lap.places[one.last + np.linspace(0, gap, 7).astype(np.int64)]
                ends = np.tile([one.first, other.last + shift], (len(touches), 1))
                bends = np.array([[*before, each, *after] for each in touches])
                yield with_radii(field, ends, bends)


def same_place(field: Field, cut: Attempt, belt: Belts) -> bool:
    """Whether a driver would take the two for one cut: one leaves within sight of the other."""
    starts, stops = field.lap.places[belt.ends[0]], cut.paths.places[[0, -1]]
    return bool((np.abs(starts - stops) < NEAR * field.width).all())


def _onward(field: Field, ends: Ints) -> Bools:
    """Nobody is tempted by a stretch that they have just driven."""
    lap = field.lap
    spans = np.diff(ends)[:, 0]
    behind = (ends[:, 1] > lap.first + lap.count) | (lap.count - spans < field.rows(3.0 * NEAR))
    return ~(behind & (spans > lap.count / 2) & lap.closed)


def _by_bends(batches: list[Belts]) -> list[Belts]:
    def bends(belts: Belts) -> int:
        return belts.bends.shape[1]

    return [joined(list(alike)) for _, alike in groupby(sorted(batches, key=bends), bends)]


def _unbeaten(ends: Ints, scores: Floats, proved: list[Attempt]) -> Ints:
    """The rows of those that no proved cut of about the same stretch, or less, outdoes by far."""
    kept = np.ones(len(ends), np.bool_)
    slack = np.diff(ends)[:, 0] / 4
    for each in proved:
        within = (ends[:, 0] - slack < each.first) & (each.last < ends[:, 1] + slack)
        kept &= ~within | (scores > _RIVAL * each.gain)
    return np.flatnonzero(kept)
