"""Values and peaks between evenly spaced samples. Places are fractional indices."""

import numpy as np

from swecore.support.arrays import FloatArray, IntArray


def cubic_taps(places: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    """(place, tap): the four nearest of `count` samples, and Lagrange's weights for them."""
    taps = np.arange(min(count, 4))
    first = (np.floor(places).astype(int) - 1).clip(0, count - len(taps))
    factors = [[(places - first - k) / (tap - k) for k in taps if k != tap] for tap in taps]
    return first[:, None] + taps, np.prod(factors, axis=1).T


def parabolic_peak(values: FloatArray, index: int) -> float:
    """The vertex of the parabola through a sample and its neighbours; `index` if it is no peak."""
    if not 0 < index < len(values) - 1:
        return index
    before, top, after = values[index - 1 : index + 2]
    if top <= max(before, after):
        return index
    return index + float((after - before) / (2 * (2 * top - before - after)))
