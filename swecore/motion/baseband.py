"""Bring RF and IQ alike to one form: the complex envelope, sampled no finer than it needs."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from swecore.support.arrays import Array, ComplexArray, FloatArray, IntArray
from swecore.support.kernel import inner_kernel, kernel

# The envelope keeps this many samples per period of the carrier, or more.
_SAMPLES_PER_PERIOD = 1.55
# The low-pass filter: its cut-off as a share of the carrier, and half its length in periods.
_CUT_OFF = 0.65
_REACH_PERIODS = 1.5
# The kernel takes pairs of taps three at a time.
_UNROLL = 3
# Depths are transposed this many at a time, which fills a line of the processor's cache.
_TILE = 8


@dataclass(frozen=True)
class Carrier:
    """The oscillation of echoes along depth, in radians per input sample.

    wavenumber: the true one, 4π/λ, by which phase changes when tissue moves.
    stored: what is left of it in the data. It equals `wavenumber` for RF, and is near 0 for IQ.
    conjugate: whether the data turn the other way, as exp(−ikz).
    gain: brings the echoes' level to about 1, so that their squares fit in float32.
    """

    wavenumber: float
    stored: float
    conjugate: bool = False
    gain: float = 1.0

    @property
    def period(self) -> float:
        """Input samples per cycle, which is half a wavelength."""
        return 2 * np.pi / self.wavenumber

    @property
    def decimation(self) -> int:
        """Input samples per sample of the envelope."""
        return max(int(self.period / _SAMPLES_PER_PERIOD), 1)


def as_single(echoes: Array, offset: complex = 0) -> Array:
    """A C-ordered copy in single precision, less an offset, with zeros where data are missing."""
    # Converting in the input's own order first keeps a transposition within the cache.
    single = echoes.astype(np.complex64 if np.iscomplexobj(echoes) else np.float32)
    single = np.ascontiguousarray(single)
    if echoes.dtype.kind in "fc" and not np.isfinite(single.view(np.float32)).all():
        single[~np.isfinite(single)] = 0
    if offset:
        np.subtract(single, np.complex64(offset), out=single, where=single != 0)
    return single


def envelope_of(echoes: Array, carrier: Carrier) -> ComplexArray:
    """(line, frame, depth) of complex64, from echoes (depth, line, frame) made by `as_single`.

        s(z) = gain · exp(−i · stored · z) · (h ∗ echoes)(z)

    This is quadrature demodulation, with h a windowed-sinc band-pass about the stored carrier.
    Sample n lies at input sample n · `carrier.decimation`. Tissue that moves away from the probe
    by u samples multiplies it by exp(−i · wavenumber · u).
    """
    depths, lines, frames = echoes.shape
    is_complex = np.iscomplexobj(echoes)
    mixer = _mixer(carrier, depths)
    traces = echoes.view(np.float32).reshape(depths, -1)
    envelope = np.empty((lines * frames, len(mixer)), np.complex64)
    quadrature = (-1.0 if carrier.conjugate else 1.0) if is_complex else 0.0
    _demodulate(traces, _taps(carrier, is_complex), carrier.decimation, mixer, quadrature, envelope)
    return envelope.reshape(lines, frames, -1)


@lru_cache(maxsize=4)
def _mixer(carrier: Carrier, depths: int) -> ComplexArray:
    kept = np.arange(0, depths, carrier.decimation)
    return (carrier.gain * np.exp(-1j * carrier.stored * kept)).astype(np.complex64)


@lru_cache(maxsize=4)
def _taps(carrier: Carrier, is_complex: bool) -> ComplexArray:
    """The centre and one wing of a Hermitian band-pass filter about the stored carrier."""
    if is_complex and carrier.decimation == 1:
        return np.ones(1, np.complex64)
    reach = _UNROLL * max(round(_REACH_PERIODS * carrier.period / _UNROLL), 2)
    offset = np.arange(-reach, reach + 1)
    window = np.cos(np.pi / 2 * offset / (reach + 1)) ** 2
    low_pass = np.sinc(2 * _CUT_OFF * offset / carrier.period) * window
    taps = low_pass / low_pass.sum() * np.exp(-1j * carrier.stored * offset)
    if not is_complex:
        # A digitiser's offset would pass for an echo that never moves.
        taps -= window * taps.sum() / window.sum()
    return taps[reach:].astype(np.complex64)


@kernel
def _demodulate(
    traces: FloatArray,
    taps: ComplexArray,
    decimation: int,
    mixer: ComplexArray,
    quadrature: float,
    envelope: ComplexArray,
) -> None:
    """Filter (depth, trace), mix it down and transpose it.

    quadrature: 0 for real traces. Otherwise traces alternate I and Q, and this is the sign of Q.
    """
    count, sign = traces.shape[1], np.float32(quadrature)
    real, imag = np.empty(count, np.float32), np.empty(count, np.float32)
    tile = np.empty((_TILE, len(envelope)), np.complex64)
    for n in range(len(mixer)):
        _filter(traces, taps, n * decimation, real, imag)
        cos, sin, mixed = mixer[n].real, mixer[n].imag, tile[n % _TILE].view(np.float32)
        if quadrature == 0:
            for i in range(count):
                x, y = real[i], imag[i]
                mixed[2 * i], mixed[2 * i + 1] = x * cos - y * sin, x * sin + y * cos
        else:
            for i in range(count // 2):
                x, y = real[2 * i] - sign * imag[2 * i + 1], imag[2 * i] + sign * real[2 * i + 1]
                mixed[2 * i], mixed[2 * i + 1] = x * cos - y * sin, x * sin + y * cos
        if n % _TILE == _TILE - 1 or n == len(mixer) - 1:
            _transpose(tile.view(np.int64), n - n % _TILE, envelope.view(np.int64))


@inner_kernel
def _filter(
    traces: FloatArray, taps: ComplexArray, z: int, real: FloatArray, imag: FloatArray
) -> None:
    """Every trace's output at depth `z`. The first and last samples stand for those beyond."""
    last, middle, centre = len(traces) - 1, taps[0].real, traces[z]
    for i in range(len(real)):
        real[i], imag[i] = middle * centre[i], 0
    for j in range(1, len(taps), _UNROLL):
        a, b, c = taps[j], taps[j + 1], taps[j + 2]
        below_a, above_a = traces[min(z + j, last)], traces[max(z - j, 0)]
        below_b, above_b = traces[min(z + j + 1, last)], traces[max(z - j - 1, 0)]
        below_c, above_c = traces[min(z + j + 2, last)], traces[max(z - j - 2, 0)]
        for i in range(len(real)):
            a1, b1, c1 = below_a[i], below_b[i], below_c[i]
            a2, b2, c2 = above_a[i], above_b[i], above_c[i]
            real[i] += a.real * (a1 + a2) + b.real * (b1 + b2) + c.real * (c1 + c2)
            imag[i] += a.imag * (a1 - a2) + b.imag * (b1 - b2) + c.imag * (c1 - c2)


@inner_kernel
def _transpose(tile: IntArray, first: int, envelope: IntArray) -> None:
    """Copy (depth, trace) into (trace, depth) from depth `first` on, a complex number a word."""
    depths = min(_TILE, envelope.shape[1] - first)
    for i in range(len(envelope)):
        if depths == _TILE:  # Only a fixed count is unrolled.
            for n in range(_TILE):
                envelope[i, np.uintp(first + n)] = tile[n, i]
        else:
            for n in range(depths):
                envelope[i, first + n] = tile[n, i]
