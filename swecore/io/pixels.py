"""Bring other programs' pictures to one scale of brightness."""

import numpy as np

from swecore.support.arrays import Array, FloatArray

_DYNAMIC_RANGE_DB = 60.0
# Speckle's envelope has its median far below its peak; a compressed picture does not.
_ENVELOPE_PEAK_TO_MEDIAN = 8


def brightness(picture: Array) -> FloatArray:
    """From 0 to 1, given that scale, 8-bit grey levels, decibels or a linear envelope."""
    if picture.dtype == np.uint8:
        return picture / np.float32(255)
    values = (np.abs(picture) if np.iscomplexobj(picture) else picture).astype(np.float32)
    shown = values[np.isfinite(values)]
    if shown.size == 0 or np.ptp(shown) == 0:
        return np.zeros_like(values)
    low, high = shown.min(), shown.max()
    is_grey_levels = high <= 255 and (shown == shown.round()).all()
    if low < 0:
        low = np.percentile(shown, 1)
    elif not is_grey_levels and high > _ENVELOPE_PEAK_TO_MEDIAN * np.median(shown[shown > 0]):
        with np.errstate(divide="ignore", invalid="ignore"):
            values, low, high = 20 * np.log10(values / high), -_DYNAMIC_RANGE_DB, 0
    elif 0.5 < high <= 1:
        low, high = 0, 1
    return np.nan_to_num((values - low) / ((high - low) or 1)).clip(0, 1).astype(np.float32)


def grey(picture: Array) -> Array:
    """A (row, column, colour) picture without its colour, in the same type."""
    return picture[..., :3].mean(axis=-1).astype(picture.dtype)
