"""Repeats of one push whose waves travel at different speeds, and so are not of one tissue.

A joint fit would give them one compromise, with nothing to show that it suits neither.
"""

import numpy as np

from swecore.data.motion import Motion
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray
from swecore.support.units import DEGREE, MM

# In speed. Measured repeats of one push differ by a few percent.
MOST_CHANGE = 0.15

_SAME_PLACE_M, _SAME_ANGLE_RAD = 1 * MM, 2 * DEGREE
# Pushes focused at different depths cross different tissue, with differently curved fronts.
_SAME_DEPTHS = 0.97
_LEAST_CORRELATION, _LEAST_COLUMNS = 0.6, 8


def are_from_one_source(first: Survey, second: Survey) -> bool:
    one, other = first.source, second.source
    if not (one and other and one.is_in_plane and other.is_in_plane):
        return False
    apart_m = abs(one.x_at(one.z_m or 0.0) - other.x_at(one.z_m or 0.0))
    return apart_m <= _SAME_PLACE_M and abs(one.angle_rad - other.angle_rad) <= _SAME_ANGLE_RAD


def speed_ratio(first: Motion, second: Motion, survey: Survey) -> float:
    """The second pulse's speed over the first's, whose survey this is; NaN if they are no repeats.

        c₂ / c₁ = 1 / (1 + c₁ · dτ/dr)

    The delay τ between them, from each column's cross-correlation, grows with the distance r from
    the source at the difference of their slownesses. Noise and a late trigger do not make it grow.
    """
    interval_s, source = first.frame_interval_s, survey.source
    is_pulse = not (first.setup.vibration_frequency_hz or second.setup.vibration_frequency_hz)
    is_alike = np.isclose(interval_s, second.frame_interval_s, rtol=1e-3, atol=0)
    if not (source and is_pulse and is_alike and first.grid.shape == second.grid.shape):
        return np.nan
    one, other = (each.velocity() * each.quality[..., None] ** 4 for each in (first, second))
    energies = [np.square(each).sum(axis=-1, dtype=float) for each in (one, other)]
    if not _cosine(*(each.sum(axis=1) for each in energies)) >= _SAME_DEPTHS:
        return np.nan
    size = one.shape[-1] + other.shape[-1]
    spectrum = (np.fft.rfft(other, size) * np.fft.rfft(one, size).conj()).sum(axis=0)
    correlation = np.fft.fftshift(np.fft.irfft(spectrum, size), axes=-1)
    scale = np.sqrt(energies[0].sum(axis=0) * energies[1].sum(axis=0))
    clear = correlation.max(axis=-1) > _LEAST_CORRELATION * scale
    if clear.sum() < _LEAST_COLUMNS:
        return np.nan
    distance_m = source.distance_m(first.grid).mean(axis=0)[clear]
    delay_s = correlation.argmax(axis=-1)[clear] * interval_s
    slowness_ratio = 1 + survey.speed_m_s * _median_slope(distance_m, delay_s)
    return 1 / slowness_ratio if slowness_ratio > 0 else np.nan


def _cosine(a: FloatArray, b: FloatArray) -> float:
    return float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), np.finfo(float).tiny))


def _median_slope(x: FloatArray, y: FloatArray) -> float:
    """Theil and Sen's, from pairs far enough apart that whole frames resolve it."""
    run, rise = x[:, None] - x, y[:, None] - y
    far = run > np.ptp(x) / 3
    return float(np.median(rise[far] / run[far])) if far.any() else np.nan
