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

    # Without its last `size` unknowns the ring is a chain of blocks. Solve that for the right
    # side and for their columns, and what is left is one small system.
    inner = count - size
    padded = -(-inner // size) * size
    chain = np.zeros((size + 1, padded))
    chain[0] = 1.0
    columns = np.zeros((padded, 1 + size))
    columns[:inner, 0] = right[:inner]
    corner = np.zeros((size, size))
    for k in range(size + 1):
        chain[k, : inner - k] = bands[k, : inner - k]
        cut, whole = np.arange(k), np.arange(size - k)
        columns[inner - k + cut, 1 + cut] = bands[k, inner - k : inner]
        columns[cut, 1 + size - k + cut] = bands[k, count - k :]
        corner[whole, whole + k] = corner[whole + k, whole] = bands[k, inner : count - k]
    blocks = np.zeros((padded // size, size, 2 * size))
    for row in range(size):
        blocks[:, row, row : row + size + 1] = chain[:, row::size].T
        blocks[:, row:size, row] = blocks[:, row, row:size]
    solved = _solve_chain(
        blocks[..., :size], blocks[..., size:], columns.reshape(-1, size, 1 + size)
    ).reshape(padded, -1)
    taken = np.einsum("ij,ik->jk", columns[:, 1:], solved)
    last = _solve_dense(corner - taken[:, 1:], right[inner:] - taken[:, 0])
    return np.concatenate([solved[:inner, 0] - np.einsum("ij,j", solved[:inner, 1:], last), last])


def _solve_chain(diagonal: Floats, upper: Floats, right: Floats) -> Floats:
    """Block cyclic reduction. `upper[i]` couples block `i` to the next, and the last is zero."""
    count, size, _ = diagonal.shape
    if count == 1 or count * size <= _DENSE:
        matrix = np.zeros((count, size, count, size))
        rows = np.arange(count)
        matrix[rows, :, rows] = diagonal
        matrix[rows[:-1], :, rows[1:]] = upper[:-1]
        matrix[rows[1:], :, rows[:-1]] = upper[:-1].transpose(0, 2, 1)
        flat = _solve_dense(matrix.reshape(count * size, -1), right.reshape(count * size, -1))
        return flat.reshape(right.shape)

    # Every odd block goes at once, in terms of its even neighbours.
    odd, followed = count // 2, (count - 1) // 2
    behind, ahead = upper[: 2 * odd : 2], upper[1::2]
    terms = _eliminate(diagonal[1::2], behind.transpose(0, 2, 1), ahead, right[1::2])
    onto_behind = behind @ terms
    onto_ahead = ahead[:followed].transpose(0, 2, 1) @ terms[:followed, :, size:]
    even_diagonal, even_right = diagonal[::2].copy(), right[::2].copy()
    even_upper = np.zeros_like(even_diagonal)
    even_diagonal[:odd] -= onto_behind[..., :size]
    even_upper[:odd] -= onto_behind[..., size : 2 * size]
    even_right[:odd] -= onto_behind[..., 2 * size :]
    even_diagonal[1:] -= onto_ahead[..., :size]
    even_right[1:] -= onto_ahead[..., size:]
    even = _solve_chain(even_diagonal, even_upper, even_right)

    solution = np.empty_like(right)
    solution[::2] = even
    solution[1::2] = terms[..., 2 * size :] - terms[..., :size] @ even[:odd]
    solution[1 : 2 * followed : 2] -= terms[:followed, :, size : 2 * size] @ even[1:]
    return solution


def _eliminate(blocks: Floats, *sides: Floats) -> Floats:
    """Solve all blocks for the sides, which come back side by side."""
    size = blocks.shape[1]
    if size > _TINY:
        return _solve_dense(blocks, np.concatenate(sides, axis=2))
    table = np.concatenate([each.transpose(1, 2, 0) for each in (blocks, *sides)], axis=1).copy()
    for row in range(size):
        pivot = table[row, row + 1 :] / table[row, row]
        table[:, row + 1 :] -= table[:, row, None] * pivot
        table[row, row + 1 :] = pivot
    return np.ascontiguousarray(table[:, size:].transpose(2, 0, 1))


def _solve_dense(matrix: Floats, right: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)
