"""Move one line's envelope back by a displacement that varies along it. Lengths are in samples."""

import numpy as np

from swecore.support.arrays import FloatArray
from swecore.support.kernel import inner_kernel, kernel

F32 = np.float32


@kernel
def spread(shift: FloatArray, block: int, offsets: FloatArray) -> None:
    """Each sample's displacement, from its block's value and slope."""
    last, middle = len(shift) - 1, F32((block - 1) / 2)
    # Only a fixed stride is vectorised, and four is the usual size for RF.
    is_usual = block == 4 and last > 1
    if is_usual:
        inner = offsets[4:]
        for b in range(last - 1):
            slope = (shift[b + 2] - shift[b]) * F32(1 / 8)
            for j in range(4):
                inner[4 * b + j] = shift[b + 1] + slope * F32(j - 1.5)
    for b in range(0, last + 1, last if is_usual else 1):
        slope = (shift[min(b + 1, last)] - shift[max(b - 1, 0)]) / F32(2 * block)
        for j in range(block):
            offsets[np.uintp(b * block + j)] = shift[b] + slope * (F32(j) - middle)


@kernel
def unmoved(trace: FloatArray, out: FloatArray) -> None:
    """What `move_back` gives before any displacement is known."""
    for n in range(out.shape[1]):
        is_inside = F32(2 <= n < len(trace) // 2 - 2)
        out[0, n], out[1, n] = is_inside * trace[2 * n], is_inside * trace[2 * n + 1]


@inner_kernel
def move_back(
    trace: FloatArray, offsets: FloatArray, block: int, wavenumber: F32, out: FloatArray
) -> None:
    """The echo at n + offsets[n], as (real or imaginary, n), and 0 beyond the line's ends.

    `trace` alternates real and imaginary parts. It is interpolated in runs of blocks that share a
    whole number of samples of shift, within which memory is read in order.
    """
    real, imag, one, count = out[0], out[1], F32(1), len(offsets)
    start = 0
    while start < count:
        whole, end = np.rint(offsets[start + block // 2]), start + block
        while end < count and abs(offsets[np.uintp(end + block // 2)] - whole) < F32(0.6):
            end += block
        first = min(max(start, 2 - int(whole)), end)
        last = max(min(end, len(trace) // 2 - 2 - int(whole)), first)
        for n in range(start, first):
            real[n] = imag[n] = 0
        for n in range(last, end):
            real[n] = imag[n] = 0
        run, source = slice(first, last), trace[2 * (first + int(whole) - 2) :]
        _interpolate(source, offsets[run], whole, real[run], imag[run])
        start = end
    for n in range(len(offsets)):
        # Series for a quarter of the angle, doubled twice: unlike sin and cos, they vectorise.
        turns = offsets[n] * wavenumber * F32(0.5 / np.pi)
        x = (turns - np.rint(turns)) * F32(np.pi / 2)
        xx = x * x
        sin = x * (one - xx * (F32(1 / 6) - xx * (F32(1 / 120) - xx * F32(1 / 5040))))
        cos = one - xx * (F32(1 / 2) - xx * (F32(1 / 24) - xx * F32(1 / 720)))
        cos, sin = cos * cos - sin * sin, F32(2) * cos * sin
        cos, sin = cos * cos - sin * sin, F32(2) * cos * sin
        real[n], imag[n] = real[n] * cos - imag[n] * sin, real[n] * sin + imag[n] * cos


@kernel
def _interpolate(
    source: FloatArray, offsets: FloatArray, whole: F32, real: FloatArray, imag: FloatArray
) -> None:
    """Lagrange's quartic through samples n to n + 4, at offsets[n] − whole from their middle."""
    for n in range(len(offsets)):
        t = min(max(offsets[n] - whole, F32(-2)), F32(2))
        outer, inner = t * (t * t - F32(1)) * F32(1 / 24), t * (F32(4) - t * t) * F32(1 / 6)
        a, b = outer * (t - F32(2)), inner * (t - F32(1))
        d, e = inner * (t + F32(1)), outer * (t + F32(2))
        c, s, i = F32(1) - a - b - d - e, source, 2 * n
        real[n] = a * s[i] + b * s[i + 2] + c * s[i + 4] + d * s[i + 6] + e * s[i + 8]
        imag[n] = a * s[i + 1] + b * s[i + 3] + c * s[i + 5] + d * s[i + 7] + e * s[i + 9]
