"""A log's fixes in time: how noisy they are, and which are spikes, gaps or a car standing still."""

from itertools import permutations

import numpy as np

from ...arrays import Bools, Floats, Ints, counted, cross, norm, running_total, unit
from ...series import running_median, stretches
from ..lines.polylines import turns_between

FEWEST = 20
"""Fixes from which noise can be told from shape."""
_SPIKE = 6.0  # Times the noise.
_SWERVE = 0.25  # Of a step: how far a bend between two fixes may take a car from the guess.
_BURSTS = (1, 2, 3)
_ROUNDS = 4
_JUMP = 2.5  # Times the steps round it, for a step that hides lost fixes.
_STANDING = 0.6  # Reaches, in the time that four of them usually take.
_STILL_FIXES = 4
_DENSE = 1000  # Fixes, which are too many for a node each, however clean they are.
_JITTER = 0.03  # Metres. No drawing is worth smoothing for less.


def noise_of(points: Floats) -> float:
    """The standard deviation of the jitter to the side, which uneven steps do not add to."""
    if len(points) < 5:
        return 0.0
    way = unit(points[4:] - points[:-4])
    steps = np.diff(points[:, :2], axis=0)
    lengths = norm(steps)
    chords = running_total(lengths + np.median(lengths) / 10.0 + 1e-9)
    misses = cross(way, _misses(chords, points)[2:-2])
    return float(np.median(np.abs(misses))) / 0.94  # The median, for a deviation of 1.


def is_noisy(points: Floats, times: Floats | None) -> bool:
    """Whether these are a receiver's fixes. A drawing is uneven, but keeps turning the same way."""
    if has_standstill(points):
        return True
    ticking = times is not None and is_even(np.diff(times), 0.05)
    if noise_of(points) < _JITTER * min(1.0, float(np.ptp(points[:, :2], axis=0).max()) / 100.0):
        return ticking and len(points) > _DENSE
    if ticking:
        return True
    wavering, bobbing = reversals(_turns(points)), reversals(np.diff(points[:, 2]))
    even = is_even(norm(np.diff(points, axis=0)), 0.25)
    return wavering > 0.55 or (max(wavering, bobbing) > 0.3 and even)


def has_standstill(points: Floats) -> bool:
    """Whether the line goes to and fro in short steps, as the fixes of a car at rest do."""
    back, lengths = np.abs(_turns(points)) > 2.0, norm(np.diff(points, axis=0))
    to_and_fro = np.count_nonzero(back[:-1] & back[1:]) >= 3
    return bool(to_and_fro and lengths.min() < np.median(lengths) / 3.0)


def _turns(points: Floats) -> Floats:
    steps = np.diff(points[:, :2], axis=0)
    return turns_between(steps[:-1], steps[1:])


def reversals(changes: Floats) -> float:
    """The share of them that go the other way from the one before."""
    return float(np.mean(changes[:-1] * changes[1:] < 0.0))


def is_even(steps: Floats, share: float) -> bool:
    return bool(np.median(np.abs(np.diff(steps)) / np.maximum(steps[1:], 1e-9)) < share)


def ticked(times: Floats, points: Floats) -> tuple[Floats, Bools]:
    """Times from 0, and which rows have both a new place and a later time."""
    times = _spread(times - times[0])
    new = fresh(points)
    new[1:] &= np.diff(times) > 1e-9 * times[-1] + 1e-12
    return times, new


def _spread(times: Floats) -> Floats:
    """Rising times. Fixes that share one, as from a clock of whole seconds, share out its tick."""
    moments, firsts, counts = np.unique(times, return_index=True, return_counts=True)
    if len(moments) in (1, len(times)):
        return times
    ticks = np.diff(moments)
    ticks = np.minimum(np.append(ticks, np.inf), np.median(ticks))
    shares = (np.arange(len(times)) - firsts.repeat(counts)) / counts.repeat(counts)
    spread: Floats = times + shares * ticks.repeat(counts)
    return spread


def guessed_times(points: Floats) -> Floats:
    """A tick for each fix, and more where a long step shows that some were lost."""
    steps = norm(np.diff(running_median(points[:, :2], 2), axis=0))
    raw = norm(np.diff(points, axis=0))
    # Beside a stop, only one side shows how fast the car goes.
    sides = np.pad(running_median(raw, 2), 3, "edge")
    usual = np.maximum(sides[6:], sides[:-6]) + 1e-9
    lost = np.minimum(steps, raw) > _JUMP * usual + _SPIKE * noise_of(points)
    smooth = np.pad(running_median(steps, 6), 7, "edge")
    pace = np.maximum(np.maximum(smooth[14:], smooth[:-14]), usual / 4.0)
    return running_total(np.where(lost, raw / pace, 1.0))


def sound_fixes(times: Floats, points: Floats) -> Ints:
    """The rows that are no spikes."""
    rows, plan, noise = np.arange(len(times)), points[:, :2], noise_of(points)
    if len(rows) < FEWEST:
        return rows
    for reach in (12, 3):  # Bursts, which stand by each other in the test below.
        middle = running_median(plan[rows], reach)
        steps = norm(plan[rows[2:]] - plan[rows[:-2]]) / 2.0
        steps = running_median(np.pad(steps, 1, "edge"), reach + 2)
        spans = np.pad(times[rows], reach, "edge")
        ticks = (spans[2 * reach :] - spans[: -2 * reach]) / np.median(np.diff(times))
        allowed = _SPIKE * noise + 1.0 + steps * np.maximum(ticks - reach, reach)
        rows = rows[norm(plan[rows] - middle) <= allowed]
    for _ in range(_ROUNDS):
        if len(rows) < FEWEST or not (spikes := _spikes(times[rows], plan[rows], noise)).any():
            break
        rows = rows[~spikes]
    return rows


def _spikes(times: Floats, plan: Floats, noise: float) -> Bools:
    """A spike also spoils the guess for the fixes beside it, so only the worst near by counts."""
    count, intervals = len(times), np.diff(times)
    travel = running_median(norm(np.diff(plan, axis=0)) / intervals, 4) * intervals
    travel = np.maximum(np.append(travel, 0.0), np.append(0.0, travel))
    worst, sizes = np.zeros(count), np.ones(count, np.int64)
    allowed = np.zeros(count)
    for size in _BURSTS:
        misses = np.min([norm(_misses(times, plan, size, each)) for each in range(size)], axis=0)
        usual = 4.0 * np.maximum(running_median(misses, 10), noise) + 0.1
        reach = np.max(
            [travel[np.minimum(np.arange(count) + i, count - 1)] for i in range(size)], 0
        )
        worse = misses > worst
        worst[worse], sizes[worse] = misses[worse], size
        allowed[worse] = (usual + _SWERVE * size * reach)[worse]
    excess = np.pad(worst, 3)
    around = np.max([excess[i : i + count] for i in range(7)], axis=0)
    firsts = np.flatnonzero((worst >= around) & (worst > allowed))
    owners, ranks = counted(sizes[firsts])
    spikes = np.zeros(count, np.bool_)
    spikes[np.minimum(firsts[owners] + ranks, count - 1)] = True
    return spikes


def _misses(times: Floats, points: Floats, size: int = 1, rank: int = 0) -> Floats:
    """For `size` fixes from each row on, how far one is from where the four round them put it.

    At the ends, where that is a wilder guess, the miss counts for less.
    """
    firsts = np.minimum(np.arange(len(times)), len(times) - size)
    others = np.clip(firsts - 2, 0, len(times) - 4 - size)[:, None] + np.arange(4)
    others += size * (others >= firsts[:, None])
    spans = times[others] - times[firsts + rank, None]
    weights = np.ones_like(spans)
    for i, j in permutations(range(4), 2):
        weights[:, i] *= spans[:, j] / (spans[:, j] - spans[:, i])
    misses = points[firsts + rank, :2] - (weights[..., None] * points[others, :2]).sum(axis=1)
    eased: Floats = misses / np.maximum(np.abs(weights).sum(axis=1) / 2.5, 1.0)[:, None]
    return eased


def usual_speed(times: Floats, points: Floats, reach: float) -> float:
    """The median, by distance, over stretches of `reach` metres, which noise does not make."""
    rows = spaced(points, reach)
    if len(rows) < 2:
        return 0.0
    return float(np.median(norm(np.diff(points[rows], axis=0)) / np.diff(times[rows])))


def spaced(points: Floats, gap: float) -> Ints:
    """The first row, and each that is `gap` from the last one taken."""
    places = (points[:, 0] + 1j * points[:, 1]).tolist()
    rows = [0]
    for row, place in enumerate(places):
        if abs(place - places[rows[-1]]) >= gap:
            rows.append(row)
    return np.array(rows)


def standing(times: Floats, points: Floats, speed: float, reach: float) -> Bools:
    """Where the car is far slower than usual, and stays within `reach` of where it was."""
    # Over fewer fixes than this, a car in a hairpin also ends up where it was.
    half = max(2.0 * reach / speed, _STILL_FIXES * float(np.median(np.diff(times))))
    middle = running_median(points[:, :2], 2)
    before, after = (
        np.column_stack([np.interp(times + shift, times, each) for each in middle.T])
        for shift in (-half, half)
    )
    moved = np.maximum(norm(after - middle), norm(middle - before))
    slow: Bools = np.maximum(moved, norm(after - before)) < _STANDING * reach
    return slow


def groups_of(times: Floats, points: Floats, still: Bools, tick: float, reach: float) -> Ints:
    """The first rows of groups to average: a tick's worth on the move, and all of a stop."""
    starts = np.diff(np.floor((times - times[0]) / tick), prepend=-1.0) > 0.0
    for first, stop in stretches(still).tolist():
        starts[first:stop] = False
        starts[first + spaced(points[first:stop], reach)] = True
        starts[stop : stop + 1] = True
    return np.flatnonzero(starts)


def fresh(points: Floats) -> Bools:
    """False for a repeat of the fix before, which a receiver gives while it has no new one."""
    return np.append(True, norm(np.diff(points, axis=0)) > 1e-6)
