"""The wave model of Tran et al. (2021) along rays: its source, its wavenumbers, and its fit.

The model's phasor is p = A exp(−αd − i(kd + φ)) / √d. So its `exponent`, −log(p√d), is
−log A + iφ + (α + ik)d: a straight line in d, whose imaginary part is known only modulo 2π.
Arrays are (ray, step), with NaN wherever the wave is lost in noise.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swecore.support.arrays import ComplexArray, FloatArray

# The constants below are our own, not the paper's, and were set on simulated waves.
# The source is estimated from this many points at the start of each ray.
_SOURCE_POINTS = 5
# Local slopes span this many steps.
_BASELINE = 3
# A phase this far from the one expected marks an interface.
_JUMP_RAD = 0.5


def wrapped_phase(phase_rad: FloatArray) -> FloatArray:
    return (phase_rad + np.pi) % (2 * np.pi) - np.pi


def source_exponent(exponent: ComplexArray, d_m: FloatArray) -> complex | None:
    """−log A + iφ: the median over rays of the exponent, extended back to d = 0.

    None when no ray has enough points.
    """
    known = np.isfinite(exponent)
    usable = known.sum(axis=1) >= _SOURCE_POINTS
    if not usable.any():
        return None
    known_first = np.argsort(~known[usable], axis=1, kind="stable")
    y, d = (np.take_along_axis(each[usable], known_first, 1) for each in (exponent, d_m))
    # Rays that begin far out would extrapolate their noise.
    begins_near = d[:, _SOURCE_POINTS - 1] <= 2 * d[:, _SOURCE_POINTS - 1].min()
    y, d = y[begins_near].real + 1j * np.unwrap(y[begins_near].imag), d[begins_near]
    starts, slopes = _straight_lines(y[:, :_SOURCE_POINTS], d[:, :_SOURCE_POINTS])
    if np.median(slopes.real) < 0:
        # A physical wave is finite at the needle, where the model is not, and so seems to grow.
        starts, _ = _straight_lines(y, d)
    phase = np.angle(np.exp(1j * starts.imag).sum())
    return complex(np.median(starts.real), phase + np.median(wrapped_phase(starts.imag - phase)))


def _straight_lines(y: ComplexArray, d: FloatArray) -> tuple[ComplexArray, ComplexArray]:
    """Each ray's least-squares intercept and slope."""
    d = np.where(np.isfinite(y), d, np.nan)
    centre = np.nanmean(d, axis=1)
    offset = d - centre[:, None]
    slopes = np.nansum(offset * y, axis=1) / np.nansum(offset**2, axis=1)
    return np.nanmean(y, axis=1) - slopes * centre, slopes


def unwrapped_wavenumber(
    phase_rad: FloatArray, d_m: FloatArray, error_rad: FloatArray
) -> FloatArray:
    """k at each step, given kd modulo 2π. Across a gap it stays at its last value.

    Each point takes the turn nearest to its predecessor's k. At an interface the model's phase
    jumps by Δk·d, which can exceed π; there the slope of the phase just ahead chooses instead,
    if it is precise enough.
    """
    advance, span_m = wrapped_phase(np.diff(phase_rad)), np.diff(d_m)
    slopes = advance / np.where(span_m > 0, span_m, np.nan)
    slopes = np.pad(slopes, [(0, 0), (0, _BASELINE)], constant_values=np.nan)
    ahead = np.median(sliding_window_view(slopes, _BASELINE, axis=1), axis=-1)
    is_precise = np.isfinite(ahead) & (error_rad * d_m < 0.5 * np.nanmedian(span_m))
    wavenumber, k = np.empty_like(d_m), np.full(len(d_m), np.nan)
    for n, (phase, d) in enumerate(zip(phase_rad.T, d_m.T, strict=True)):
        follows = np.abs(wrapped_phase(phase - k * d)) < _JUMP_RAD
        restarts = ~follows & (is_precise[:, n] | np.isnan(k))
        guess = np.nan_to_num(np.where(restarts, ahead[:, n], k))
        wavenumber[:, n] = k = np.where(
            np.isnan(phase), k, guess + wrapped_phase(phase - guess * d) / d
        )
    return wavenumber


def misfit(propagation: ComplexArray, d_m: FloatArray) -> float:
    """How far the local α + ik typically is from the path's, as a share of it, beyond noise.

    In the model the two are equal except across an interface. In a physical wave they differ
    everywhere, because the path's value remembers every tissue that the wave has crossed,
    and most of all beside the needle. The result is that of the whole rays or of their starts,
    whichever is the larger.
    """
    near, far = np.s_[:, :-_BASELINE], np.s_[:, _BASELINE:]
    local = (propagation[far] * d_m[far] - propagation[near] * d_m[near]) / (d_m[far] - d_m[near])
    difference = np.ma.masked_invalid(local / propagation[near] - 1)
    typical = np.ma.median(difference.real, axis=0) + 1j * np.ma.median(difference.imag, axis=0)
    noise = np.ma.median(abs(difference - typical), axis=0) / np.sqrt(difference.count(axis=0))
    beyond_noise = (abs(typical) - 2 * noise).compressed()
    if not beyond_noise.size:
        return 0.0
    return float(max(np.median(beyond_noise), np.median(beyond_noise[:_SOURCE_POINTS])))
