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
        return _solve_ring(np.empty((0, 0)), bands, right)[1]

    # The rows from the last whole block on reach round the ring. They wait for the dense solve.
    tied, places = (count // size - 1) * size, _places(2 * size + 1)
    ties = np.zeros((places[-1, -1] + 1, tied // size))
    for row in range(size):
        ties[places[row, row] : places[row, row + size] + 1] = bands[:, row:tied:size]
        ties[places[row, -1]] = right[row:tied:size]

    rounds = []
    while ties.shape[1] > max(1, _LEFT // size):
        paired = ties.shape[1] // 2 * 2
        first, second = _joining(size)
        ties[-1] = 0.0  # Nothing reads a table's last entry, so it can stand for a missing one.
        pairs = ties[:, :paired:2].take(first, axis=0)
        pairs += ties[:, 1:paired:2].take(second, axis=0)
        joined, terms = _eliminate(pairs, size)
        ties = np.concatenate([joined, ties[:, paired:]], axis=1)
        rounds.append(terms)

    known, rest = _solve_ring(ties, bands[:, tied:], right[tied:])
    for terms in reversed(rounds):
        known = _substitute(known, terms)
    return np.concatenate([known[:size].T.ravel(), rest])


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


def _substitute(known: Floats, terms: list[Floats]) -> Floats:
    """From the unknowns of the ties that a round left to those of the ties that it began with."""
    size, pairs = len(terms), terms[0].shape[1]
    values = np.empty((3 * size + 1, pairs))
    values[size:] = known[:, :pairs]
    for row in reversed(range(size)):
        np.add.reduce(terms[row] * values[-len(terms[row]) :], out=values[row])
    before = np.empty((len(known), known.shape[1] + pairs))
    before[:, : 2 * pairs : 2], before[:, 1 : 2 * pairs : 2] = values.take(_halves(size), axis=0)
    before[:, 2 * pairs :] = known[:, pairs:]
    return before


def _solve_ring(ties: Floats, bands: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Close a chain of ties with the rows that follow it. The result is the unknowns of each."""
    size, side = len(bands) - 1, (len(bands) - 1) * ties.shape[1] + len(right) + 1
    rows, places, shares = _ring(size, ties.shape[1], len(right))
    entries = np.concatenate([ties.ravel(), bands.ravel(), right])
    half = np.bincount(places, entries * shares, side * side).reshape(side, side)
    table = half + half.T
    solved = np.concatenate([_solve_dense(table[:-1, :-1], table[-1, :-1]), [-1.0]])
    return solved[rows], solved[-1 - len(right) : -1]


def _solve_dense(matrix: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)


@lru_cache(64)
def _ring(size: int, ties: int, following: int) -> tuple[Ints, Ints, Floats]:
    """In the table of a whole ring: each tie's rows, and the place of each entry in half of it.

    The last is the share of each entry that this half holds, and not its mirror image.
    """
    count = size * ties + following
    tied = size * np.arange(ties) + np.arange(2 * size + 1)[:, None]
    tied[-1] = count
    own, (first, second) = np.arange(size * ties, count), _triangle(2 * size + 1)
    reached = (own + np.arange(size + 1)[:, None]) % count
    rows = np.concatenate([tied[first].ravel(), np.tile(own, size + 2)])
    columns = np.concatenate([tied[second].ravel(), reached.ravel(), np.full(following, count)])
    diagonal = np.append((first == second).repeat(ties), np.arange(size + 2).repeat(following) == 0)
    return tied, rows * (count + 1) + columns, np.where(diagonal, 0.5, 1.0)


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
def _halves(size: int) -> Ints:
    """Each tie's rows in a pair's table: middle block, first block, last block and right side."""
    middle, first, last = np.arange(3 * size).reshape(3, size)
    return np.array([[*first, *middle, 3 * size], [*middle, *last, 3 * size]])


@cache
def _joining(size: int) -> Ints:
    """For each tie of a pair, which of its entries goes into each entry of the pair's table."""
    places = _places(3 * size + 1)
    entries = np.full((2, places[-1, -1] + 1), -1)
    for own, rows in zip(entries, _halves(size), strict=True):
        own[places[rows[:, None], rows]] = _places(2 * size + 1)
    return entries
