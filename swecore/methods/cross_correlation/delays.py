"""How much later a pulse reaches one pixel than another, by cross-correlation."""

import numpy as np

from swecore.methods.cross_correlation.spectra import Spectra
from swecore.support.arrays import ComplexArray, FloatArray, IntArray
from swecore.support.kernel import kernel
from swecore.support.progress import Progress, chunks

# Trial lags are this far apart in the phase of the highest frequency.
_LAG_STEP_RAD = 1.5
_PAIRS_PER_CHUNK = 2048


def delays(
    spectra: Spectra, first: IntArray, second: IntArray, longest: float, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """The delay in frames, up to `longest`, and the correlation of pairs of flat pixel indices.

        delay = argmax over τ of Re Σ conj(V₁(ω)) V₂(ω) exp(iωτ)

    The correlation is evaluated from the spectra, so its peak is found without interpolation.
    """
    omega = spectra.omega
    reach = int(min(longest, spectra.frames / 2) * omega[-1] / _LAG_STEP_RAD) + 1
    lags = np.arange(-reach, reach + 1) * _LAG_STEP_RAD / omega[-1]
    turns = np.exp(1j * lags[:, None] * omega).astype(np.complex64)
    table = np.ascontiguousarray(turns.conj().view(np.float32).T)
    traces = spectra.values.reshape(-1, len(omega))
    scaled = (omega / omega[-1]).astype(np.float32)

    def run(part: slice) -> FloatArray:
        cross = traces[first[part]].conj() * traces[second[part]]
        best = (cross.view(np.float32) @ table).argmax(axis=1)
        offset, height = _refine(cross, turns, best, scaled)
        return np.stack([lags[best] + offset / omega[-1], height])

    delay, height = np.hstack(progress.map(run, chunks(len(first), _PAIRS_PER_CHUNK)))
    level = np.sqrt(spectra.energy.ravel())
    return delay, (height / (level[first] * level[second] + 1e-30)).clip(0, 1)


@kernel
def _refine(
    cross: ComplexArray, turns: ComplexArray, best: IntArray, omega: FloatArray
) -> FloatArray:
    """(offset or height, pair) of each peak, from the correlation's series about the best lag."""
    peaks = np.empty((2, len(cross)))
    for pair in range(len(cross)):
        c0 = c1 = c2 = c3 = c4 = np.float32(0)
        for f in range(len(omega)):
            term, w = cross[pair, f] * turns[best[pair], f], omega[f]
            c0 += term.real
            c1 -= term.imag * w
            c2 -= term.real * w * w
            c3 += term.imag * w * w * w
            c4 += term.real * w * w * w * w
        t = 0.0
        for _ in range(3):
            slope = float(c1 + t * (c2 + t * (c3 / 2 + t * c4 / 6)))
            curvature = min(float(c2 + t * (c3 + t * c4 / 2)), -1e-30)
            t = min(max(t - slope / curvature, -_LAG_STEP_RAD), _LAG_STEP_RAD)
        peaks[0, pair] = t
        peaks[1, pair] = c0 + t * (c1 + t * (c2 / 2 + t * (c3 / 6 + t * c4 / 24)))
    return peaks
