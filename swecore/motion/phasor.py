"""The complex amplitude of a continuous vibration at each pixel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.progress import chunks

_TRACES_PER_CHUNK = 256
# With fewer frames than this beyond those that the fit uses up, neighbours pool their noise.
_FEWEST_SPARE_FRAMES, _POOLED_PIXELS = 6, 5


@dataclass(frozen=True, eq=False)
class Phasor:
    """A vibration Re(amplitude · exp(iωt)), on the record's own clock. Arrays are per pixel.

    variance: the expected |error|² of `amplitude`, if what the fit leaves is white noise.
    noise_variance: the variance of what the fit leaves in one frame.
    """

    amplitude: ComplexArray
    variance: FloatArray
    noise_variance: FloatArray


def vibration_basis(t_s: FloatArray, frequencies_hz: Sequence[float]) -> FloatArray:
    """(time, term): each phasor's real and imaginary parts, an offset and a steady drift.

    Within one period a drift cannot be told from the vibration, and is left out.
    """
    phase = 2 * np.pi * np.outer(t_s, frequencies_hz)
    phasors = np.stack([np.cos(phase), -np.sin(phase)], axis=-1).reshape(len(t_s), -1)
    is_long = np.ptp(t_s) * min(frequencies_hz, default=np.inf) >= 1
    has_drift = is_long and len(t_s) > phasors.shape[1] + 2
    return np.hstack(
        [phasors, np.vander((t_s - t_s.mean()) / np.ptp(t_s), 2 if has_drift else 1, True)]
    )


def fit_phasor(values: FloatArray, t_s: FloatArray, frequency_hz: float) -> Phasor:
    """Fit a sinusoid, an offset and a steady drift to (..., time) by least squares.

        u(t) = Re(U exp(iωt)) + a + b·t

    The amplitude U is (...), in the unit of `values`, and `t_s` is (time,).

    Unlike a Fourier coefficient, this is exact for records that hold no whole number of cycles.
    It needs four frames or more.
    """
    design = vibration_basis(t_s, [frequency_hz])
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
    spare = len(t_s) - design.shape[1]
    noise_variance = leftover.reshape(shape) / spare
    if spare < _FEWEST_SPARE_FRAMES and shape:
        noise_variance = uniform_filter(noise_variance, _POOLED_PIXELS).clip(0)
    return Phasor(
        amplitude.reshape(shape), noise_variance * np.sum(solver[:2] ** 2), noise_variance
    )
