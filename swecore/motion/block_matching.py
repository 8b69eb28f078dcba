"""Normalised cross-correlation of RF with a parabolic peak, as in Ingle and Varghese (2013).

Windows overlap by 75%, so each is the sum of four blocks whose products are formed only once.
Shifts from frame to frame are summed. Lengths are in samples.
"""

import numpy as np

from swecore.support.arrays import FloatArray, Mask
from swecore.support.kernel import kernel

F32 = np.float32

BLOCKS_PER_WINDOW = 4
# A pair of frames whose correlation is this far under the pixel's mean has lost the track.
_LOST_FALL = 0.3


def match(
    rf: FloatArray, block: int, reach: int, gain: float = 1.0
) -> tuple[FloatArray, FloatArray, Mask, Mask]:
    """Track (depth, line, frame) of float32, overwriting it, up to `reach` samples each way.

        ρ(m) = Σ a[n] b[n + m] / √(Σ a[n]² · Σ b[n + m]²)

    for successive frames a and b. The shift is the vertex of a parabola through ρ's peak.

    Window w starts at sample `reach` + w · `block`. Returns the displacement since the first frame
    (window, line, frame) and, as (window, line), the mean correlation, whether the track was lost,
    and whether a good match lay at the end of the search.
    """
    depths, lines, frames = rf.shape
    windows = (depths - 2 * reach) // block - BLOCKS_PER_WINDOW + 1
    traces = rf.reshape(depths, -1)
    _centre(traces, F32(gain))
    before, after = (part.copy().reshape(depths, -1) for part in (rf[..., :-1], rf[..., 1:]))
    peaks = np.empty((2, windows, before.shape[1]), F32)
    _match(before, after, block, reach, peaks)
    steps, correlation = peaks.reshape(2, windows, lines, frames - 1)
    shift = np.zeros((windows, lines, frames), F32)
    np.cumsum(steps, axis=-1, out=shift[..., 1:])
    mean = correlation.mean(axis=-1)
    at_end = np.abs(steps) >= reach
    lost = at_end.any(axis=-1) | (correlation.min(axis=-1) < mean - _LOST_FALL)
    return shift, mean.clip(0, 1), lost, (at_end & (correlation > 0.75)).any(axis=-1)


@kernel
def _centre(traces: FloatArray, gain: F32) -> None:
    """Scale (depth, trace) and remove a digitiser's offset, leaving blank samples at zero."""
    depths, count = traces.shape
    total, samples = np.zeros(count, F32), np.zeros(count, F32)
    for z in range(depths):
        for i in range(count):
            total[i] += traces[z, i]
            samples[i] += F32(1) if traces[z, i] != 0 else F32(0)
    for i in range(count):
        total[i] /= max(samples[i], F32(1))
    for z in range(depths):
        for i in range(count):
            traces[z, i] = (traces[z, i] - total[i]) * (gain if traces[z, i] != 0 else F32(0))


@kernel
def _match(
    before: FloatArray, after: FloatArray, block: int, reach: int, peaks: FloatArray
) -> None:
    """Fill `peaks` (shift or correlation, window, trace) from two arrays of (depth, trace)."""
    count, lags = before.shape[1], 2 * reach + 1
    # The last four blocks' sums: products at each lag, `after`'s energies, `before`'s energy.
    sums = np.empty((BLOCKS_PER_WINDOW, 2 * lags + 1, count), F32)
    scores = np.empty((lags, count), F32)
    for b in range(peaks.shape[1] + BLOCKS_PER_WINDOW - 1):
        newest, top = sums[b % BLOCKS_PER_WINDOW], b * block
        for lag in range(lags):
            _dot(before, top + reach, after, top + lag, block, newest[lag])
        _dot(before, top + reach, before, top + reach, block, newest[2 * lags])
        _dot(after, top, after, top, block, newest[lags])
        for lag in range(1, lags):
            leaving, entering = after[top + lag - 1], after[top + lag - 1 + block]
            previous, energy = newest[lags + lag - 1], newest[lags + lag]
            for i in range(count):
                energy[i] = previous[i] + entering[i] * entering[i] - leaving[i] * leaving[i]
        window = b - BLOCKS_PER_WINDOW + 1
        if window >= 0:
            _normalise(sums, scores)
            _find_peaks(scores, peaks[0, window], peaks[1, window])


@kernel
def _dot(a: FloatArray, a_top: int, b: FloatArray, b_top: int, rows: int, out: FloatArray) -> None:
    """Each column's dot product over some rows, four rows to a pass."""
    for i in range(len(out)):
        out[i] = 0
    for row in range(0, rows - 3, 4):
        p, q = np.uintp(a_top + row), np.uintp(b_top + row)
        one, two, three = np.uintp(1), np.uintp(2), np.uintp(3)
        for i in range(len(out)):
            out[i] += (
                a[p, i] * b[q, i]
                + a[p + one, i] * b[q + one, i]
                + a[p + two, i] * b[q + two, i]
                + a[p + three, i] * b[q + three, i]
            )
    for row in range(rows - rows % 4, rows):
        p, q = np.uintp(a_top + row), np.uintp(b_top + row)
        for i in range(len(out)):
            out[i] += a[p, i] * b[q, i]


@kernel
def _normalise(sums: FloatArray, scores: FloatArray) -> None:
    lags, count = scores.shape
    for lag in range(lags):
        for i in range(count):
            product = after = before = F32(0)
            for b in range(BLOCKS_PER_WINDOW):
                product += sums[b, lag, i]
                after += sums[b, lags + lag, i]
                before += sums[b, 2 * lags, i]
            scores[lag, i] = product / np.sqrt(abs(after * before) + F32(1e-12))


@kernel
def _find_peaks(scores: FloatArray, shift: FloatArray, correlation: FloatArray) -> None:
    lags, count = scores.shape
    for i in range(count):
        shift[i], correlation[i] = 0, scores[0, i]
    for lag in range(1, lags):
        for i in range(count):
            is_better = scores[lag, i] > correlation[i]
            shift[i] = F32(lag) if is_better else shift[i]
            correlation[i] = scores[lag, i] if is_better else correlation[i]
    for i in range(count):
        lag = int(shift[i])
        if 0 < lag < lags - 1:
            above, below = scores[lag - 1, i], scores[lag + 1, i]
            vertex = (below - above) / (F32(4) * correlation[i] - F32(2) * (above + below))
            shift[i] += vertex
            correlation[i] += (below - above) * vertex / F32(4)
        shift[i] -= F32(lags // 2)
