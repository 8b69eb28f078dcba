"""Cholesky factors of symmetric band matrices, in tiles that fit the processor's registers.

The lower half is stored in *panels* of eight rows, which end with their tile on the diagonal:
panels[p, −8 + k, l] is the element in row 8p + l and column 8p + k, where k may be negative.

LAPACK's band routines hold the GIL under SciPy, and take several times as long on these widths.
"""

import numpy as np

from swecore.support.arrays import FloatArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.lanes import column_sums, load, repeated, row_sums, store, tiled, zeros

SIDE = 8
_TILE = SIDE * SIDE


def padded(count: int) -> int:
    """The length of the vectors that a matrix of this size acts on."""
    return -(-count // SIDE) * SIDE


def shape_of(count: int, reach: int) -> tuple[int, int, int]:
    """Of the panels of a matrix with `count` rows and `reach` diagonals below the main one."""
    return padded(count) // SIDE, padded(reach) + SIDE, SIDE


@inner_kernel
def add(panels: FloatArray, row: int, column: int, value: float) -> None:
    """To an element on or below the diagonal."""
    panel, lane = row // SIDE, row % SIDE
    panels[panel, panels.shape[1] - SIDE + lane + column - row, lane] += value


def factorised(panels: FloatArray) -> FloatArray:
    """The factor L, with its diagonal tiles inverted. The panels are used up.

    Solving takes as long as reading the factor does, so it is kept in single precision.
    """
    _factorise(panels)
    return panels.astype(np.float32)


@kernel
def _factorise(panels: FloatArray) -> None:
    diagonal, rest = panels.shape[1] - SIDE, np.empty((SIDE, SIDE))
    for p in range(len(panels)):
        for q in range(max(p - diagonal // SIDE, 0), p + 1):
            shift = SIDE * (p - q)
            at = diagonal - shift
            tile = load(panels, (p, at, 0), _TILE)
            for k in range(at):
                own = tiled(load(panels, (p, k, 0), SIDE), SIDE)
                tile -= own * repeated(load(panels, (q, k + shift, 0), SIDE), SIDE)
            store(rest, (0, 0), tile)
            if q == p:
                _invert_factor(rest, panels[p, diagonal:])
                break
            tile = zeros(panels, _TILE)
            for k in range(SIDE):
                own = tiled(load(rest, (k, 0), SIDE), SIDE)
                tile += own * repeated(load(panels, (q, diagonal + k, 0), SIDE), SIDE)
            store(panels, (p, at, 0), tile)


@inner_kernel
def _invert_factor(rest: FloatArray, tile: FloatArray) -> None:
    """Replace a diagonal tile by the inverse factor of what `rest` is left of it."""
    for k in range(SIDE):
        # The rows that pad the last panel are empty.
        pivot = max(rest[k, k], 1e-14 * tile[k, k])
        scale = 1 / np.sqrt(pivot) if pivot > 0 else 0.0
        column = load(rest, (k, 0), SIDE) * scale
        for later in range(k + 1, SIDE):
            store(
                rest, (later, 0), load(rest, (later, 0), SIDE) - column * (rest[k, later] * scale)
            )
        store(rest, (k, 0), column)
        rest[k, k] = scale
    for k in range(SIDE - 1, -1, -1):
        column = zeros(tile, SIDE)
        for later in range(SIDE - 1, k, -1):
            column -= load(tile, (later, 0), SIDE) * rest[k, later]
        store(tile, (k, 0), column * rest[k, k])
        tile[k, k] = rest[k, k]


@inner_kernel
def solve_lower(factor: FloatArray, x: FloatArray) -> None:
    """Replace each row of x by L⁻¹x."""
    diagonal = factor.shape[1] - SIDE
    for p in range(len(factor)):
        first = SIDE * p - diagonal
        for m in range(len(x)):
            known = zeros(x, _TILE)
            for at in range(max(-first, 0), diagonal, SIDE):
                earlier = repeated(load(x, (m, first + at), SIDE), SIDE)
                known += load(factor, (p, at, 0), _TILE) * earlier
            rest = load(x, (m, SIDE * p), SIDE) - column_sums(known, SIDE)
            solved = load(factor, (p, diagonal, 0), _TILE) * repeated(rest, SIDE)
            store(x, (m, SIDE * p), column_sums(solved, SIDE))


@inner_kernel
def solve_upper(factor: FloatArray, x: FloatArray) -> None:
    """Replace each row of x by L⁻ᵀx."""
    diagonal = factor.shape[1] - SIDE
    for q in range(len(factor) - 1, -1, -1):
        for m in range(len(x)):
            known = zeros(x, _TILE)
            for p in range(min(q + diagonal // SIDE, len(factor) - 1), q, -1):
                later = tiled(load(x, (m, SIDE * p), SIDE), SIDE)
                known += load(factor, (p, diagonal - SIDE * (p - q), 0), _TILE) * later
            rest = load(x, (m, SIDE * q), SIDE) - row_sums(known, SIDE)
            solved = load(factor, (q, diagonal, 0), _TILE) * tiled(rest, SIDE)
            store(x, (m, SIDE * q), row_sums(solved, SIDE))
