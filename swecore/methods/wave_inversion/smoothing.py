"""Gaussian smoothing of stacks of small pictures, as products with matrices.

On the nodes that is several times as fast as filtering each line in turn.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from scipy.ndimage import gaussian_filter1d

from swecore.support.arrays import FloatArray

Mode = Literal["reflect", "nearest", "constant"]


def smoothed(
    pictures: FloatArray, sd: float | tuple[float, float], mode: Mode = "reflect"
) -> FloatArray:
    """SciPy's `gaussian_filter` over the last two axes, for finite values."""
    down, along = sd if isinstance(sd, tuple) else (sd, sd)
    rows, columns = pictures.shape[-2:]
    return gaussian(rows, down, mode) @ pictures @ gaussian(columns, along, mode).T


@lru_cache(maxsize=64)
def gaussian(count: int, sd: float, mode: Mode) -> FloatArray:
    """The matrix that smooths `count` values."""
    return gaussian_filter1d(np.eye(count), sd, axis=0, mode=mode) if sd else np.eye(count)
