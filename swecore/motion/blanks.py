"""Find the frames and pixels of a movie (row, column, time) that hold no measurement."""

import numpy as np

from swecore.support.arrays import Array, FloatArray, Mask

# A pixel is mended when it lacks no more than this many frames on end, and this share in all.
_LONGEST_DROPOUT, _MOST_DROPOUTS = 3, 0.1
# Motion that stops dead from this share of its peak has been padded, and has not died away.
_ABRUPT_STOP = 0.01


def recorded_frames(values: Array) -> Mask:
    """Those that are not all NaN, nor zeros that stand in for missing data.

    Zeros at the start are kept: they are the reference frame, or tissue at rest.
    """
    high, low = (each.reduce(values, (0, 1)).astype(float) for each in (np.fmax, np.fmin))
    level = np.maximum(high, -low)
    is_zero = level == 0
    last_moving = np.maximum.accumulate(np.where(level > 0, np.arange(len(level)), 0))
    peak = level[np.isfinite(level)].max(initial=0)
    return ~np.isnan(level) & ~(is_zero & (level[last_moving] > _ABRUPT_STOP * peak))


def is_whole(values: FloatArray) -> bool:
    """Whether `mended` would change nothing."""
    return bool(np.isfinite(values).all() and _moves(values).all())


def mended(values: FloatArray) -> tuple[FloatArray, Mask]:
    """The movie with brief dropouts bridged and blank pixels at zero, and the pixels with data."""
    is_incomplete = ~np.isfinite(values).all(axis=-1)
    if is_incomplete.any():
        values = values.copy()
        values[is_incomplete] = _bridged(values[is_incomplete])
    has_data = _moves(values)
    return values if has_data.all() else values * has_data[..., None], has_data


def _moves(values: FloatArray) -> Mask:
    return (values != values[..., :1]).any(axis=-1)


def _bridged(traces: FloatArray) -> FloatArray:
    """(pixel, time) with straight lines across its dropouts, or zeros where they are too many."""
    known, frames = np.isfinite(traces), np.arange(traces.shape[1])
    since_known = frames - np.maximum.accumulate(np.where(known, frames, -1), axis=1)
    is_brief = since_known.max(axis=1) <= _LONGEST_DROPOUT
    bridged = np.zeros_like(traces)
    for pixel in np.flatnonzero(is_brief & (known.mean(axis=1) >= 1 - _MOST_DROPOUTS)):
        bridged[pixel] = np.interp(frames, frames[known[pixel]], traces[pixel, known[pixel]])
    return bridged
