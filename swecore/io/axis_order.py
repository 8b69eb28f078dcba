"""Find the order of an array's axes from their lengths and, where those tie, from its values."""

from itertools import permutations

import numpy as np

from swecore.io.errors import dimensions, needs_recipe
from swecore.support.arrays import Array, FloatArray

# One reading must beat the other by this factor. On the examples it is over 5.
_CLEAR_RATIO = 2.0
# Smoothed noise reaches about 0.05 in `_travel`, and a wave 0.5 to 1.
_LEAST_TRAVEL = 0.2


def order_by_length(
    name: str, shape: tuple[int, ...], rows: FloatArray | None, columns: FloatArray | None
) -> tuple[int, ...]:
    """The layout's own order if the axes' lengths allow it, or else the only one they allow."""
    usual = tuple(range(len(shape)))
    if rows is None or columns is None:
        return usual
    lengths = len(rows), len(columns)
    fitting = [o for o in permutations(usual) if (shape[o[0]], shape[o[1]]) == lengths]
    if usual not in fitting and len({order[:2] for order in fitting}) != 1:
        raise needs_recipe(
            f"{name} is {dimensions(shape)}, and its axes (z_m and x_m, or angle_rad and "
            f"radius_m) have {lengths[0]} and {lengths[1]} values, which leaves its order unclear."
        )
    return fitting[0]


def with_time_last(name: str, movie: Array, *, is_echo: bool, must_be_sure: bool) -> Array:
    """A movie with as many depths as frames, turned round if its values show time to be first.

    MATLAB's `h5write` reverses an array's axes and leaves no sign of it. But speckle changes far
    less from frame to frame than from depth to depth, and a wave reaches each line later than the
    last, not deeper.

    must_be_sure: whether to refuse a wave that fits both orders, or take it as it is.
    """
    if len(movie) != movie.shape[-1] or min(movie.shape) < 4:
        return movie
    values = np.nan_to_num(movie * np.float32(1), posinf=0, neginf=0)
    values /= np.abs(values).max() or 1
    if is_echo:
        # Medians, because a push spoils a few frames with noise far stronger than the echoes.
        last, first = (np.median(np.abs(np.diff(values, axis=axis))) for axis in (0, 2))
    else:
        first, last = _travel(values)
        if max(first, last) < _LEAST_TRAVEL:
            return movie
    if first > _CLEAR_RATIO * last:
        return movie.T
    if must_be_sure and not is_echo and last <= _CLEAR_RATIO * first:
        raise needs_recipe(
            f"{name} is {dimensions(movie.shape)}, and either its first or its last axis could be "
            "time, since MATLAB reverses the axes of what it writes to HDF5."
        )
    return movie


def _travel(motion: FloatArray) -> tuple[float, float]:
    """For the first and the last axis: how far a shift along it explains the next line, 0 to 1."""
    from scipy.ndimage import gaussian_filter

    first, across, last = np.gradient(gaussian_filter(motion.real, 1))

    def by_line(one: FloatArray, other: FloatArray) -> FloatArray:
        return np.einsum("ijk,ijk->j", one, other, dtype=float)

    def coherence(along: FloatArray) -> float:
        most = np.sqrt(by_line(across, across) * by_line(along, along))
        return float(np.mean(np.abs(by_line(across, along)) / np.where(most, most, 1)))

    return coherence(first), coherence(last)
