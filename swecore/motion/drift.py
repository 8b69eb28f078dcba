"""Separate a wave from what rides along with it: slow drift, and noise."""

import numpy as np

from swecore.arrays import FloatArray

# The median of |z| for a standard normal z, and the gain of a third difference for white noise.
_MEDIAN_ABSOLUTE = 0.6745
_THIRD_DIFFERENCE_GAIN = 20**0.5


def without_trend(traces: FloatArray) -> FloatArray:
    """(..., time) less each trace's least-squares straight line."""
    ramp = np.linspace(-1, 1, traces.shape[-1], dtype=traces.dtype)
    slope = traces @ ramp / (ramp @ ramp)
    return traces - traces.mean(axis=-1, keepdims=True) - slope[..., None] * ramp


def noise_level(traces: FloatArray) -> FloatArray:
    """The SD of the white noise in each trace of (..., time). Waves and drift hardly move it."""
    roughness = np.sort(np.abs(np.diff(traces, 3)))
    return roughness[..., roughness.shape[-1] // 2] / (_MEDIAN_ABSOLUTE * _THIRD_DIFFERENCE_GAIN)
