"""Carry motion to a grid that is turned or bent against its own."""

import numpy as np
from scipy import sparse

from swecore.support.arrays import FloatArray
from swecore.support.interpolation import cubic_taps


def remapped(
    values: FloatArray, quality: FloatArray, rows: FloatArray, columns: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Motion (row, column, time) and its quality, at fractional rows and columns.

    The motion is interpolated by cubics, which keep a wave's curvature. A point has the quality of
    the worst of its four nearest cells, and none outside the grid.
    """
    depth, width = quality.shape
    is_inside = (rows >= 0) & (rows <= depth - 1) & (columns >= 0) & (columns <= width - 1)
    rows, columns = rows[is_inside], columns[is_inside]
    down, down_weights = cubic_taps(rows, depth)
    across, across_weights = cubic_taps(columns, width)
    cells = down[:, :, None] * width + across[:, None]
    weights = (down_weights[:, :, None] * across_weights[:, None]).astype(np.float32)
    starts = np.arange(len(rows) + 1) * down.shape[1] * across.shape[1]
    matrix = sparse.csr_array((weights.ravel(), cells.ravel(), starts), (len(rows), quality.size))
    new_values = np.zeros((*is_inside.shape, values.shape[-1]), np.float32)
    new_values[is_inside] = matrix @ values.reshape(quality.size, -1).astype(np.float32, copy=False)
    new_quality, ways = np.zeros(is_inside.shape, np.float32), (np.floor, np.ceil)
    corners = [quality[a(rows).astype(int), b(columns).astype(int)] for a in ways for b in ways]
    new_quality[is_inside] = np.min(corners, axis=0)
    return new_values, new_quality
