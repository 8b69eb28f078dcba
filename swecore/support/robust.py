"""Statistics that a few wild values do not sway."""

import numpy as np

from swecore.support.arrays import FloatArray

# The SD of normal noise over its median absolute deviation.
MAD_TO_SD = 1.4826


def median(values: FloatArray) -> FloatArray:
    """Along the last axis, of finite values. NumPy sorts several times as fast as it selects."""
    ordered, count = np.sort(values), values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
