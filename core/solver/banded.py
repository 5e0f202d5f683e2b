"""Solving a symmetric, positive definite, cyclic banded system in linear time.

The unknowns are grouped into blocks as long as the band is wide, so that each block is coupled
only to its two neighbours. A tie is what two neighbours add to the system: a symmetric table over
the first block, the second block and the right side, whose own unknown is -1. Eliminating the
block between two ties leaves one, so each round halves their number.

A table is packed: it is its upper triangle, row after row. Many tables run along the last axis,
since numpy is quick over long rows and slow over tiny matrices.
"""

from functools import cache, lru_cache

import numpy as np

from ..arrays import Floats, Ints

_DENSE = 48  # Unknowns. Up to here one dense solve is quicker than rounds of halving.
_LEFT = 12  # Unknowns that the halving leaves. With more, LAPACK wakes threads and waits for them.
_TINY = 10  # The size of block above which LAPACK beats elimination in numpy.


def solve_banded(bands: Floats, right: Floats) -> Floats:
    """`bands[k, i]` is the matrix's entry in row `i` and column `i + k`, which wraps around."""
    size, count = len(bands) - 1, len(right)
    if count <= max(_DENSE, 3 * size):
        return _solve_ring(np.empty((0, 0)), bands, right)

    # The rows from the last whole block on reach round the ring. They wait for the dense solve.
    tied, places = (count // size - 1) * size, _places(2 * size + 1)
    ties = np.zeros((places[-1, -1] + 1, tied // size))
    for row in range(size):
        ties[places[row, row] : places[row, row + size] + 1] = bands[:, row:tied:size]
        ties[places[row, -1]] = right[row:tied:size]

    rounds, (first, second) = [], _joining(size)
    while ties.shape[1] > max(1, _LEFT // size):
        paired = ties.shape[1] // 2 * 2
        ties[-1] = 0.0  # Nothing reads a table's last entry, so it can stand for a missing one.
        pairs = ties[:, :paired:2].take(first, axis=0)
        pairs += ties[:, 1:paired:2].take(second, axis=0)
        joined, terms = _eliminate(pairs, size)
        ties = np.concatenate([joined, ties[:, -1:]], axis=1) if ties.shape[1] % 2 else joined
        rounds.append(terms)

    solved, kept = _solve_ring(ties, bands[:, tied:], right[tied:]), size * ties.shape[1]
    # The last tie may span fewer blocks than the others, so its end stands for all beyond it too.
    apart = 2 ** len(rounds)
    blocks = np.empty((size, apart * ties.shape[1] + 1))
    blocks[:, :-1:apart] = solved[:kept].reshape(-1, size).T
    blocks[:, tied // size :] = solved[kept : kept + size, None]
    for terms in reversed(rounds):
        apart //= 2
        _substitute(blocks[:, ::apart], terms)
    return np.concatenate([blocks.T.ravel()[:tied], solved[kept:]])


def _eliminate(tables: Floats, size: int) -> tuple[Floats, list[Floats]]:
    """The ties that pairs leave without their middle blocks, and the terms of those blocks.

    An unknown's terms are its factors on the last unknowns of its pair's table.
    """
    if size > _TINY:
        top = tables.T.take(_places(3 * size + 1)[:size], axis=1)
        solved = _solve_dense(-top[..., :size], top[..., size:])
        rows, columns = _triangle(2 * size + 1)
        change = (top[..., size:].transpose(0, 2, 1) @ solved).T[columns, rows]
        return tables[-len(rows) :] + change, list(solved.transpose(1, 2, 0))
    terms = []
    for later in range(3 * size, 2 * size, -1):
        top, (rows, columns) = tables[1 : later + 1], _triangle(later)
        terms.append(top / -tables[0])
        change = top.take(rows, axis=0)
        change *= terms[-1].take(columns, axis=0)
        change += tables[later + 1 :]
        tables = change
    return tables, terms


def _substitute(blocks: Floats, terms: list[Floats]) -> None:
    """Fill in the middle block of each pair of ties, from the blocks at its ends."""
    size, end = len(terms), 2 * terms[0].shape[1]
    values = np.empty((3 * size + 1, end // 2))
    values[size : 2 * size], values[2 * size : -1] = blocks[:, :end:2], blocks[:, 2 : end + 1 : 2]
    values[-1] = -1.0
    for row in reversed(range(size)):
        np.add.reduce(terms[row] * values[-len(terms[row]) :], out=values[row])
    blocks[:, 1:end:2] = values[:size]


def _solve_ring(ties: Floats, bands: Floats, right: Floats) -> Floats:
    """The unknowns of each tie's first block, then those of the rows that close the ring."""
    size = len(bands) - 1
    side = size * ties.shape[1] + len(right) + 1
    places, shares = _ring(size, ties.shape[1], len(right))
    entries = np.concatenate([ties.ravel(), bands.ravel(), right])
    sums = np.bincount(places, entries * shares, side * side)
    half = np.asarray(sums, dtype=np.float64).reshape(side, side)
    table = half + half.T
    return _solve_dense(table[:-1, :-1], table[-1, :-1])


def _solve_dense(matrix: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)


@lru_cache(64)
def _ring(size: int, ties: int, closing: int) -> tuple[Ints, Floats]:
    """Each entry's place in the table of a whole ring, and the share that its mirror leaves it."""
    count = size * ties + closing
    tied = size * np.arange(ties) + np.arange(2 * size + 1)[:, None]
    tied[-1] = count
    own, (first, second) = np.arange(size * ties, count), _triangle(2 * size + 1)
    reached = (own + np.arange(size + 1)[:, None]) % count
    rows = np.concatenate([tied[first].ravel(), np.tile(own, size + 2)])
    columns = np.concatenate([tied[second].ravel(), reached.ravel(), np.full(closing, count)])
    diagonal = np.append((first == second).repeat(ties), np.arange(size + 2).repeat(closing) == 0)
    return rows * (count + 1) + columns, np.where(diagonal, 0.5, 1.0)


@cache
def _triangle(side: int) -> tuple[Ints, ...]:
    """The row and the column of each entry of a packed table."""
    return np.triu_indices(side)


@cache
def _places(side: int) -> Ints:
    """(side, side): where a packed table has each entry."""
    rows, columns = _triangle(side)
    places = np.empty((side, side), np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


@cache
def _joining(size: int) -> Ints:
    """For each tie of a pair, which of its entries goes into each entry of the pair's table."""
    # A pair's table is over the middle block, the first, the last and the right side.
    places, (middle, first, last) = _places(3 * size + 1), np.arange(3 * size).reshape(3, size)
    entries = np.full((2, places[-1, -1] + 1), -1)
    for own, blocks in zip(entries, ((first, middle), (middle, last)), strict=True):
        rows = np.append(blocks, 3 * size)
        own[places[rows[:, None], rows]] = _places(2 * size + 1)
    return entries
