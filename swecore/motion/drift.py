"""Separate a wave from what rides along with it: slow drift, and noise."""

import numpy as np

from swecore.support.arrays import FloatArray
from swecore.support.robust import MAD_TO_SD

_THIRD_DIFFERENCE_GAIN = 20**0.5
_DRIFT_INTERVALS = 16


def without_trend(traces: FloatArray) -> FloatArray:
    """(..., time) less each trace's least-squares straight line."""
    ramp = np.linspace(-1, 1, traces.shape[-1], dtype=traces.dtype)
    slope = traces @ ramp / (ramp @ ramp)
    return traces - traces.mean(axis=-1, keepdims=True) - slope[..., None] * ramp


def commonest_drift(displacement: FloatArray) -> float:
    """The commonest motion per frame in (trace, time): that of tissue which the pulse is not in."""
    stride = max(displacement.shape[-1] // _DRIFT_INTERVALS, 1)
    ordered = np.sort(np.diff(displacement[:, ::stride]), axis=None)
    if not (quarter := len(ordered) // 4):
        return 0.0
    densest = (ordered[quarter:] - ordered[:-quarter]).argmin()
    return float(ordered[densest + quarter // 2]) / stride


def lasting_drift(displacement: FloatArray) -> float:
    """The motion per frame that most of (trace, time) keep up throughout, or else none.

    Unlike `commonest_drift` it leaves the slow return of viscous tissue alone, but finds no drift
    that is weaker than that return.
    """
    frames = np.linspace(0, displacement.shape[1] - 1, 4, dtype=int)
    rates = np.median(np.diff(displacement[:, frames]), axis=0) / np.diff(frames)
    return float(rates.mean()) if np.ptp(rates) < abs(rates.mean()) else 0.0


def noise_level(traces: FloatArray) -> FloatArray:
    """The SD of the white noise in each trace of (..., time). Waves and drift hardly move it.

    σ = 1.4826 · median |Δ³u| / √20, since a third difference has 1 + 9 + 9 + 1 times the variance.
    """
    roughness = np.sort(np.abs(np.diff(traces, 3)))
    return roughness[..., roughness.shape[-1] // 2] * (MAD_TO_SD / _THIRD_DIFFERENCE_GAIN)
