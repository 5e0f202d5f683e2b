"""Solving a symmetric, positive definite, cyclic banded system in linear time."""

import numpy as np

from ..arrays import Floats

_DENSE = 48  # Unknowns. Up to here one dense solve is quicker than more rounds of halving.
_TINY = 8  # The size of block above which LAPACK beats elimination in numpy.


def solve_banded(bands: Floats, right: Floats) -> Floats:
    """`bands[k, i]` is the matrix's entry in row `i` and column `i + k`, which wraps around."""
    size, count = len(bands) - 1, len(right)
    if count <= max(_DENSE, 3 * size):
        matrix = np.zeros((count, count))
        rows = np.arange(count)
        for k in range(1, size + 1):
            matrix[rows, (rows + k) % count] += bands[k]
        return _solve_dense(matrix + matrix.T + np.diag(bands[0]), right)

    spare = count % size
    whole = count - spare
    blocks = np.zeros((size, 2 * size, whole // size))
    for row in range(size):
        blocks[row, row : row + size + 1] = bands[:, row:whole:size]
        blocks[row:size, row] = blocks[row, row:size]
    diagonal, upper = blocks[:, :size], blocks[:, size:]
    sides = right[:whole].reshape(-1, size).T[:, None].copy()
    if not spare:
        return _solve_ring(diagonal, upper, sides)[:, 0].T.ravel()

    # The unknowns that fill no block lie between the last block and the first. Eliminate them.
    own = np.zeros((spare, spare + size))
    for row in range(spare):
        own[row, row : row + size + 1] = bands[:, whole + row]
        own[row:spare, row] = own[row, row:spare]
    links = np.hstack([upper[:, :spare, -1].T, own[:, spare:]])
    terms = _solve_dense(own[:, :spare], np.column_stack([links, right[whole:]]))
    onto = links.T @ terms
    upper[..., -1] = np.hstack([upper[:, spare:, -1], np.zeros((size, spare))])
    upper[..., -1] -= onto[:size, size:-1]
    diagonal[..., -1] -= onto[:size, :size]
    diagonal[..., 0] -= onto[size:, size:-1]
    sides[:, 0, -1] -= onto[:size, -1]
    sides[:, 0, 0] -= onto[size:, -1]
    solved = _solve_ring(diagonal, upper, sides)[:, 0].T.ravel()
    beside = np.concatenate([solved[-size:], solved[:size]])
    return np.concatenate([solved, terms[:, -1] - terms[:, :-1] @ beside])


def _solve_ring(diagonal: Floats, upper: Floats, right: Floats) -> Floats:
    """Block cyclic reduction. `upper[..., i]` couples block `i` to the next one round the ring.

    Blocks run along the last axis: numpy is quick over long rows, and slow over tiny matrices.
    """
    size, _, count = diagonal.shape
    if count <= 2 or count * size <= _DENSE:
        half = np.zeros((count, size, count, size))
        rows = np.arange(count)
        half[rows, :, rows] = diagonal.transpose(2, 0, 1) / 2.0
        half[rows, :, (rows + 1) % count] += upper.transpose(2, 0, 1)
        square = half.reshape(count * size, -1)
        flat = _solve_dense(square + square.T, right[:, 0].T.ravel())
        return flat.reshape(count, 1, size).T

    # Every odd block goes at once, in terms of its even neighbours.
    odd = count // 2
    behind, ahead = upper[..., : 2 * odd : 2].copy(), upper[..., 1::2].copy()
    parts = diagonal[..., 1::2], behind.transpose(1, 0, 2), ahead, right[..., 1::2]
    terms = _eliminate(np.concatenate(parts, axis=1))
    onto_ahead = _times(ahead.transpose(1, 0, 2), terms[:, size:])
    # Side by side: the diagonal, the coupling and the right side.
    evens = np.concatenate([diagonal[..., ::2], upper[..., ::2], right[..., ::2]], axis=1)
    evens[:, size:-1, :odd] = 0.0
    evens[..., :odd] -= _times(behind, terms)
    kept = count - odd
    for columns in (slice(size), slice(-1, None)):
        evens[:, columns, 1:] -= onto_ahead[:, columns, : kept - 1]
        if kept == odd:  # The last odd block is followed by the first.
            evens[:, columns, 0] -= onto_ahead[:, columns, -1]
    even = _solve_ring(evens[:, :size], evens[:, size:-1], evens[:, -1:])

    ring = np.concatenate([even, even[..., :1]], axis=-1)
    neighbours = np.concatenate([ring[..., :odd], ring[..., 1 : odd + 1]])
    solution = np.empty(right.shape)
    solution[..., ::2] = even
    solution[..., 1::2] = terms[:, -1:] - _times(terms[:, :-1], neighbours)
    return solution


def _times(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ijn,jkn->ikn", a, b)
    return products


def _eliminate(table: Floats) -> Floats:
    """Solve each square block at the left of the table for the columns beside it."""
    size = len(table)
    if size > _TINY:
        stacked = table.transpose(2, 0, 1)
        return _solve_dense(stacked[..., :size], stacked[..., size:]).transpose(1, 2, 0).copy()
    for row in range(size):
        pivot = table[row, row + 1 :] / table[row, row]
        table[:, row + 1 :] -= table[:, row, None] * pivot
        table[row, row + 1 :] = pivot
    return table[:, size:]


def _solve_dense(matrix: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)
