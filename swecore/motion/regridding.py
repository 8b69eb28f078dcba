"""Bring shots that were recorded on different grids onto one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.grid import Grid, Image, step
from swecore.data.motion import Motion
from swecore.support.arrays import FloatArray
from swecore.support.interpolation import cubic_taps

# A position this close to a cell's centre, in cells, is that centre.
_SAME_PLACE = 1e-3
# Pictures of one piece of tissue overlap or abut, so they need no more room than this many do.
_MOST_ROOM = 4


def common_grid(grids: Sequence[Grid]) -> Grid | None:
    """The finest of some grids, extended to cover the others; None if they are too unlike."""
    finest = min(grids, key=lambda grid: np.prod([step(axis) for axis in grid.axes.values()]))
    if any(type(grid) is not type(finest) for grid in grids):
        return None
    spans, room = {}, 1.0
    for name, axis in finest.axes.items():
        ends = (np.array([grid.axes[name][[0, -1]] for grid in grids]) - axis[0]) / step(axis)
        spans[name] = np.ceil(ends.min() - _SAME_PLACE), np.floor(ends.max() + _SAME_PLACE) + 1
        room *= np.ptp(ends) / np.ptp(ends, axis=1).max()
    if room > _MOST_ROOM * len(grids):
        return None
    axes = {
        name: axis[0] + step(axis) * np.arange(*spans[name]) for name, axis in finest.axes.items()
    }
    return finest if _is_same(grid := type(finest)(**axes), finest) else grid


def on_grid(motion: Motion, grid: Grid) -> Motion:
    """The motion on another grid. Cells that lack measured neighbours get no quality."""
    if _is_same(motion.grid, grid):
        return replace(motion, grid=grid)
    has_data = np.where(motion.quality > 0, 1, np.nan).astype(np.float32)
    is_measured = np.isfinite(resampled(has_data, motion.grid, grid))
    values = resampled(motion.values, motion.grid, grid)
    values[~is_measured] = 0

    def picked(layer: FloatArray) -> FloatArray:
        return np.nan_to_num(Image(motion.grid, layer).on(grid)).astype(np.float32)

    angles = motion.beam_angle_rad
    return replace(
        motion,
        values=np.ascontiguousarray(values),
        quality=picked(motion.quality) * is_measured,
        grid=grid,
        beam_angle_rad=None if angles is None else picked(angles),
    )


def resampled(values: FloatArray, old: Grid, new: Grid) -> FloatArray:
    """(row, column, ...) by cubic interpolation, which keeps a wave's shape; NaN outside `old`."""
    for axis, (have, want) in enumerate(zip(old.axes.values(), new.axes.values(), strict=True)):
        values = _along(values.swapaxes(0, axis), (want - have[0]) / step(have)).swapaxes(0, axis)
    return values


def _along(values: FloatArray, places: FloatArray) -> FloatArray:
    """Lagrange's polynomial through the four rows nearest each fractional row."""
    last = len(values) - 1
    shape = (-1,) + (1,) * (values.ndim - 1)
    if np.abs(places - np.rint(places)).max() < _SAME_PLACE:
        result = values[np.rint(places).astype(int).clip(0, last)]
    else:
        rows, weights = cubic_taps(places, len(values))
        result = np.zeros((len(places), *values.shape[1:]), np.float32)
        for row, weight in zip(rows.T, weights.T.astype(np.float32), strict=True):
            result += weight.reshape(shape) * values[row]
    result[(places < -_SAME_PLACE) | (places > last + _SAME_PLACE)] = np.nan
    return result


def _is_same(one: Grid, other: Grid) -> bool:
    return one.shape == other.shape and all(
        np.abs(axis - other.axes[name]).max() <= _SAME_PLACE * step(axis)
        for name, axis in one.axes.items()
    )
