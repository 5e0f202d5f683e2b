"""Rough cuts from which to start, in a number that grows with the track and not with its square."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..arrays import Bools, Complexes, Ints, running_total
from .belts import Belts
from .trials import Field

NEAR = 8.0
"""Road widths within which a driver sees another stretch as one to cut to."""

# These are in road widths too.
_SHORTEST, _RADII = 3.0, np.array([0.7, 1.8, 4.5, 12.0])
_APPROACHES = (0.5, 1.5, 3.0, 6.0)  # How far from a gate or a branch's mouth a cut may end.
_GROWTH = 1.25  # From the length of road that one round of cuts leaves out to the next's.
_PLACES = 6  # That are tried within such a length.
_ON_GROUND = 0.7  # The share of a cut that is taken to be off the road, to rule out slow ones.
_BOW = 0.2  # How far a way round a wall stands out, as a share of the straight one.


def seeds(field: Field) -> Iterator[Belts]:
    """Batches, which have from no bends to three."""
    lap, pairs = field.lap, [*_spread(field), _close(field), _between_gates(field)]
    ends = np.unique(np.concatenate(pairs), axis=0)
    first, last = ends.T
    chords = lap.places[last] - lap.places[first]
    reach = (lap.times[last] - lap.times[first]) * field.ground.top / _ON_GROUND
    required, measured = field.rules.gates_between(ends)
    # The least that it must drive, to be no cut by distance.
    least = measured * ((last - first) * lap.spacing - field.rules.most_saved)
    direct = np.abs(chords)
    near = (direct < NEAR * field.width) & onward(field, ends)
    hopeful = (np.maximum(direct, least) < reach) & (required < 2)
    hopeful &= ~measured | ((last - first) * lap.spacing < field.rules.longest)
    yield with_radii(field, ends[hopeful | near], np.zeros((np.sum(hopeful | near), 0), complex))

    # The same distance as the road's can be quicker, with fewer bends in it.
    bows = np.sqrt(np.maximum(least, direct) ** 2 - direct**2) / 2.0
    if len(field.ground.fences.tips):
        bows = np.maximum(bows, _BOW * direct)
    bowed = hopeful & (bows > field.width) & (required == 0)
    aside = (1j * bows * np.exp(1j * np.angle(chords)))[bowed]
    middles = (lap.places[first] + chords / 2.0)[bowed]
    for side in (-0.8, 0.8):
        yield with_radii(field, ends[bowed], (middles + side * aside)[:, None])
    yield from _up_failure_paths(field)


def onward(field: Field, ends: Ints) -> Bools:
    """Nobody is tempted by a stretch that they have just driven."""
    lap = field.lap
    behind = (ends[:, 1] > lap.first + lap.count) & (np.diff(ends)[:, 0] > lap.count / 2)
    return ~behind


def with_radii(field: Field, ends: Ints, bends: Complexes) -> Belts:
    """Each cut several times, from tight arcs to wide ones."""
    rows = np.repeat(np.arange(len(ends)), len(_RADII))
    radii = np.tile(np.maximum(_RADII * field.width, field.tightest), len(ends))
    return Belts(ends[rows], bends[rows], np.repeat(radii[:, None], bends.shape[1] + 2, axis=1))


def _spread(field: Field) -> Iterator[Ints]:
    """Cuts of every length. Longer ones are tried from fewer places."""
    lap, span = field.lap, float(field.rows(_SHORTEST))
    while span < lap.count * _GROWTH:
        stride = max(int(span / _PLACES), field.rows(1.0))
        yield _within(field, np.arange(0, lap.count, stride), min(int(span), lap.count - stride))
        span *= _GROWTH


def _close(field: Field) -> Ints:
    """Cuts between any two stretches that are near each other."""
    lap, reach = field.lap, NEAR * field.width
    rows = np.arange(0, lap.count, field.rows(1.0))
    cells: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row, place in zip(rows.tolist(), (lap.places[rows] / reach).tolist(), strict=True):
        cells[int(place.real // 1.0), int(place.imag // 1.0)].append(row)
    pairs = [
        pair
        for (x, y), own in cells.items()
        for dx, dy in product((-1, 0, 1), repeat=2)
        for pair in product(own, cells.get((x + dx, y + dy), ()))
    ]
    first, last = np.array(pairs).T
    spans = (last - first) % lap.count if lap.closed else last - first
    apart = np.abs(lap.places[last] - lap.places[first])
    kept = (apart < reach) & (spans * lap.spacing > apart + field.width)
    return _within(field, first[kept], spans[kept])


def _between_gates(field: Field) -> Ints:
    """Cuts from each checkpoint to the next."""
    lap, rows = field.lap, field.rules.gate_rows() - field.lap.first
    rows = rows[(rows >= 0) & (rows <= lap.count + 1)]
    after, before = np.array(list(product(map(field.rows, _APPROACHES), repeat=2))).T
    first, last = (rows[:-1, None] + after).ravel(), (rows[1:, None] - before).ravel()
    return _within(field, first, last - first)


def _within(field: Field, first: Ints, spans: Ints | int) -> Ints:
    lap = field.lap
    ends: Ints = lap.first + np.stack([first, first + spans], axis=1)
    return ends[(ends[:, 1] <= lap.last) & (ends[:, 1] > ends[:, 0])]


def _up_failure_paths(field: Field) -> Iterator[Belts]:
    """A branch that loses progress gains it for a car that drives it the wrong way."""
    geometry, lap = field.geometry, field.lap
    own = lap.places[: lap.count]
    for gates in geometry.topology.branches:
        sectors = geometry.sectors
        rows = sectors.source == gates[-2]
        if not (sectors.exit_stations < sectors.entry_stations)[rows].any():
            continue
        centres = geometry.centres[gates[::-1], :2] @ (1.0, 1.0j)
        along = running_total(np.abs(np.diff(centres)))
        bends = np.interp(np.array([0.2, 0.5, 0.8]) * along[-1], along, centres)
        merge, fork = (int(np.abs(own - each).argmin()) for each in centres[[0, -1]])
        before, after = np.array(list(product(map(field.rows, _APPROACHES), repeat=2))).T
        first = (merge - before) % lap.count if lap.closed else np.maximum(merge - before, 0)
        ends = _within(field, first, (fork + after - first) % lap.count)
        yield with_radii(field, ends, np.tile(bends, (len(ends), 1)))
