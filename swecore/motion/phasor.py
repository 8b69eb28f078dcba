"""The complex amplitude of a continuous vibration at each pixel."""

from dataclasses import dataclass

import numpy as np

from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.progress import chunks

_TRACES_PER_CHUNK = 256


@dataclass(frozen=True, eq=False)
class Phasor:
    """A vibration Re(amplitude · exp(iωt)), on the record's own clock. Arrays are per pixel.

    variance: the expected |error|² of `amplitude`, if what the fit leaves is white noise.
    noise_variance: the variance of what the fit leaves in one frame.
    """

    amplitude: ComplexArray
    variance: FloatArray
    noise_variance: FloatArray


def vibration_basis(t_s: FloatArray, frequency_hz: float) -> FloatArray:
    """(time, 4): the phasor's real and imaginary parts, an offset and a steady drift."""
    phase = 2 * np.pi * frequency_hz * t_s
    ramp = (t_s - t_s.mean()) / np.ptp(t_s)
    return np.stack([np.cos(phase), -np.sin(phase), np.ones_like(ramp), ramp], axis=1)


def fit_phasor(values: FloatArray, t_s: FloatArray, frequency_hz: float) -> Phasor:
    """Fit a sinusoid, an offset and a steady drift to (..., time) by least squares.

    Unlike a Fourier coefficient, this is exact for records that hold no whole number of cycles.
    """
    design = vibration_basis(t_s, frequency_hz)
    solver = np.linalg.pinv(design)
    traces = values.reshape(-1, len(t_s))
    amplitude, leftover = np.empty(len(traces), complex), np.empty(len(traces))
    for part in chunks(len(traces), _TRACES_PER_CHUNK):
        residual = traces[part].astype(float)
        fit = residual @ solver.T
        residual -= fit @ design.T
        amplitude[part] = fit[:, 0] + 1j * fit[:, 1]
        leftover[part] = np.einsum("pt,pt->p", residual, residual)
    shape = values.shape[:-1]
    noise_variance = leftover.reshape(shape) / (len(t_s) - design.shape[1])
    return Phasor(
        amplitude.reshape(shape), noise_variance * np.sum(solver[:2] ** 2), noise_variance
    )
