"""How much later a pulse reaches one pixel than another, by cross-correlation."""

import numpy as np

from swecore.methods.cross_correlation.spectra import Spectra
from swecore.support.arrays import ComplexArray, FloatArray, IntArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.progress import Progress, chunks

F32 = np.float32

# Trial lags are this far apart in the phase of the highest frequency.
_LAG_STEP_RAD = 1.5
_PAIRS_PER_CHUNK = 8192
# The kernel's inner loops run over this many pairs, whose spectra stay in the nearest cache.
_LANES = 128


def delays(
    spectra: Spectra, first: IntArray, second: IntArray, longest: float, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """The delay in frames, up to `longest`, and the correlation of pairs of flat pixel indices.

        delay = argmax over τ of Re Σ conj(V₁(ω)) V₂(ω) exp(iωτ)

    The correlation is evaluated from the spectra, so its peak is found without interpolation.
    """
    omega = spectra.omega
    reach = int(min(longest, spectra.frames / 2) * omega[-1] / _LAG_STEP_RAD) + 1
    scaled = omega / omega[-1]
    turns = np.exp(1j * _LAG_STEP_RAD * np.arange(reach + 1)[:, None] * scaled)
    tables = turns.astype(np.complex64), scaled.astype(F32)
    traces = np.ascontiguousarray(spectra.values).reshape(-1, len(omega))
    parts = progress.map(
        lambda part: _peaks(traces, first[part], second[part], *tables),
        chunks(len(first), _PAIRS_PER_CHUNK),
    )
    phase, height = np.hstack(parts)
    level = np.sqrt(spectra.energy.ravel())
    return phase / F32(omega[-1]), (height / (level[first] * level[second] + 1e-30)).clip(0, 1)


@kernel
def _peaks(
    traces: ComplexArray, first: IntArray, second: IntArray, turns: ComplexArray, omega: FloatArray
) -> FloatArray:
    """(lag or height, pair) of each correlation's peak, the lag as the highest frequency's phase.

    turns: exp(iωτ) as (lag from 0 upwards, frequency).
    """
    peaks = np.empty((2, len(first)), F32)
    real, imag = np.zeros((len(omega), _LANES), F32), np.zeros((len(omega), _LANES), F32)
    best, sums = np.empty(_LANES, np.int32), np.empty((5, _LANES), F32)
    for start in range(0, len(first), _LANES):
        count = min(_LANES, len(first) - start)
        for p in range(count):
            one, other = np.uintp(first[start + p]), np.uintp(second[start + p])
            for f in range(len(omega)):
                cross = traces[one, f].conjugate() * traces[other, f]
                real[f, p], imag[f, p] = cross.real, cross.imag
        _search(real, imag, turns, sums, best)
        _expand(real, imag, turns, omega, best, sums)
        _refine(sums, best, peaks[0, start : start + count], peaks[1, start : start + count])
    return peaks


@inner_kernel
def _search(
    real: FloatArray, imag: FloatArray, turns: ComplexArray, room: FloatArray, best: IntArray
) -> None:
    """Each pair's best trial lag. Opposite lags share the correlation's even and odd parts."""
    even, odd, highest = room[0], room[1], room[2]
    for p in range(len(best)):
        highest[p], best[p] = -np.inf, 0
    for lag in range(len(turns)):
        for p in range(len(best)):
            even[p] = odd[p] = 0
        for f in range(len(real)):
            cos, sin = turns[lag, f].real, turns[lag, f].imag
            for p in range(len(best)):
                even[p] += cos * real[f, p]
                odd[p] += sin * imag[f, p]
        for p in range(len(best)):
            height, signed = even[p] + abs(odd[p]), np.int32(lag if odd[p] < 0 else -lag)
            best[p] = signed if height > highest[p] else best[p]
            highest[p] = max(height, highest[p])


@kernel
def _expand(
    real: FloatArray,
    imag: FloatArray,
    turns: ComplexArray,
    omega: FloatArray,
    best: IntArray,
    series: FloatArray,
) -> None:
    """The correlation and its first four derivatives at each pair's best lag.

    The frequencies are multiples of the lowest, so each one's turn is a power of that one's.
    """
    c0, c1, c2, c3, c4 = series[0], series[1], series[2], series[3], series[4]
    cos, sin = np.empty(len(best), F32), np.empty(len(best), F32)
    x, y = np.empty(len(best), F32), np.empty(len(best), F32)
    for p in range(len(best)):
        turn = turns[np.uintp(abs(best[p])), 0]
        cos[p], sin[p] = turn.real, np.copysign(F32(1), F32(best[p])) * turn.imag
        c0[p] = c1[p] = c2[p] = c3[p] = c4[p] = 0
    for f in range(len(omega)):
        w = omega[f]
        for p in range(len(best)):
            a, b = (x[p], y[p]) if f else (F32(1), F32(0))
            x[p], y[p] = a * cos[p] - b * sin[p], a * sin[p] + b * cos[p]
        for p in range(len(best)):
            term = real[f, p] * x[p] - imag[f, p] * y[p]
            c0[p] += term
            c2[p] -= term * (w * w)
            c4[p] += term * (w * w * w * w)
        for p in range(len(best)):
            term = real[f, p] * y[p] + imag[f, p] * x[p]
            c1[p] -= term * w
            c3[p] += term * (w * w * w)


@inner_kernel
def _refine(series: FloatArray, best: IntArray, lag: FloatArray, height: FloatArray) -> None:
    """Newton's method on the Taylor series."""
    step, half, third = F32(_LAG_STEP_RAD), F32(1 / 2), F32(1 / 3)
    for p in range(len(lag)):
        c0, c1, c2, c3, c4 = series[0, p], series[1, p], series[2, p], series[3, p], series[4, p]
        t = F32(0)
        for _ in range(3):
            slope = c1 + t * (c2 + t * half * (c3 + t * third * c4))
            curvature = min(c2 + t * (c3 + t * half * c4), F32(-1e-30))
            t = min(max(t - slope / curvature, -step), step)
        lag[p] = F32(best[p]) * step + t
        height[p] = c0 + t * (c1 + t * half * (c2 + t * third * (c3 + t * F32(1 / 4) * c4)))
