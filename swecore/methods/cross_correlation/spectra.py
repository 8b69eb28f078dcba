"""A pulse as the few frequencies that hold it, and its parts that travel each way along rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from swecore.data.acquisition import Signal
from swecore.motion.drift import noise_level
from swecore.support.arrays import ComplexArray, FloatArray, Mask
from swecore.support.kernel import kernel
from swecore.support.progress import Progress, chunks

# The constants below were set on simulated waves.
# Zeros after the record keep the end of a delayed trace from wrapping round to its start.
_PADDING = 1.2
# The shares of the record over which it fades in and out.
_TAPER_IN, _TAPER_OUT = 0.025, 0.12
_SAMPLED_PIXELS = 1000
# The band ends where the wave's power falls under this share of its peak.
_BAND_FLOOR = 0.02
# A frequency counts half where the wave has this many times the noise's power.
_HALF_WEIGHT_SNR = 4.0
# Power is halved again at this multiple of the peak frequency.
_ROLL_OFF = 2.0
# Waves this many times slower than the typical one are halved.
_SLOWEST = 3.0
# A wave passes whole from this share of the typical wavenumber upwards.
_FULLY_PASSED = 0.75
_ROWS_PER_CHUNK = 32
_EXTRAPOLATED_COLUMNS = 32
# Directions cannot be told apart with fewer wavelengths across the picture than the first number,
# and are fully separated from the second.
_WAVELENGTHS_TO_SEPARATE = (1.5, 3.0)


@dataclass(frozen=True, eq=False)
class Spectra:
    """Band-passed velocity (row, column, frequency) of complex64, on a scale of about 1.

    omega: the frequencies, which are 1, 2, 3, … times the first, in radians per frame.
    frames: the length of the record.
    """

    values: ComplexArray
    omega: FloatArray
    frames: int

    @cached_property
    def _moments(self) -> FloatArray:
        return _moments(self.values.view(np.float32), self.omega.astype(np.float32).repeat(2))

    @property
    def energy(self) -> FloatArray:
        return self._moments[0]

    def mean_omega(self) -> FloatArray:
        """Each pixel's mean frequency."""
        return self._moments[1] / (self.energy + 1e-30)

    def power_at(self, frame: float) -> FloatArray:
        """The squared envelope of each pixel's trace at one time."""
        turns = np.exp(1j * self.omega * frame).astype(np.complex64)
        traces = self.values.reshape(-1, len(turns)) @ turns
        return (traces.real**2 + traces.imag**2).reshape(self.values.shape[:2])


@kernel
def _moments(parts: FloatArray, omega: FloatArray) -> FloatArray:
    """Each pixel's power summed over frequencies, plainly and times the frequency."""
    moments = np.empty((2, *parts.shape[:2]), np.float32)
    for row in range(parts.shape[0]):
        for column in range(parts.shape[1]):
            plain = weighted = np.float32(0)
            for f in range(len(omega)):
                power = parts[row, column, f] * parts[row, column, f]
                plain, weighted = plain + power, weighted + power * omega[f]
            moments[0, row, column], moments[1, row, column] = plain, weighted
    return moments


def wave_spectra(values: FloatArray, signal: Signal, good: Mask, progress: Progress) -> Spectra:
    """Transform (row, column, time), without drift, weighting each frequency by its SNR."""
    is_displacement = signal is Signal.DISPLACEMENT
    frames = values.shape[-1] - is_displacement
    length = fft.next_fast_len(round(_PADDING * frames), real=True)
    omega = 2 * np.pi * fft.rfftfreq(length)
    fade = _taper(frames)

    rows, columns = np.nonzero(good)
    chosen = np.linspace(0, len(rows) - 1, _SAMPLED_PIXELS).astype(int)
    sample = values[rows[chosen], columns[chosen]]
    colour = (2 * np.sin(omega / 2)) ** 2 if is_displacement else np.ones_like(omega)
    noise = np.quantile(noise_level(sample).astype(float), 0.6) ** 2 * (fade @ fade) * colour
    velocity = np.diff(sample) if is_displacement else sample
    velocity = (velocity - (velocity @ fade / fade.sum())[:, None]) * fade
    band, weights = _band(np.abs(fft.rfft(velocity, length)).astype(float) ** 2, noise)

    # The same steps as one matrix, which is quicker than an FFT for so few frequencies.
    matrix = np.exp(-1j * np.arange(frames)[:, None] * omega[band]) * fade[:, None] * weights
    matrix -= np.outer(fade / fade.sum(dtype=float), matrix.sum(axis=0))
    if is_displacement:
        matrix = -np.diff(matrix, axis=0, prepend=0, append=0)
    pairs = matrix.astype(np.complex64).view(np.float32)
    spectra = np.empty((*good.shape, matrix.shape[1]), np.complex64)
    progress.map(
        lambda part: np.matmul(values[part], pairs, out=spectra[part].view(np.float32)),
        chunks(len(values), _ROWS_PER_CHUNK),
    )
    spectra[~good] = 0
    return Spectra(spectra, omega[band], frames)


def _taper(frames: int) -> FloatArray:
    middles = np.arange(frames, dtype=np.float32) + 0.5
    rise, fall = middles / max(_TAPER_IN * frames, 1), middles[::-1] / max(_TAPER_OUT * frames, 2)
    return np.sin(np.pi / 2 * np.minimum(rise, fall).clip(max=1)) ** 2


def _band(power: FloatArray, noise: FloatArray) -> tuple[slice, FloatArray]:
    """The frequencies to keep and their weights, from the power (pixel, frequency) of a sample."""
    # The 80th centile finds a wave that fills little of the picture. For noise it is ln 5 means.
    total = np.quantile(power, 0.8, axis=0) / np.log(5) + 1e-3 * power.mean(axis=0)
    wave = (total - noise).clip(0)
    wave[0] = 0
    weights = wave / (wave + _HALF_WEIGHT_SNR * noise + 1e-300)
    passed = wave * weights**2
    peak = int(passed.argmax())
    # Above the peak, velocity holds ever more noise for the same timing information.
    weights /= np.hypot(1, np.arange(len(weights)) / (_ROLL_OFF * max(peak, 1)))
    passed = wave * weights**2
    faint = np.flatnonzero(passed[peak:] < _BAND_FLOOR * passed[peak])
    band = slice(1, max(peak + faint[0], 4) if faint.size else None)
    return band, (weights[band] / np.sqrt(passed[peak] + 1e-60)).astype(np.float32)


def split_by_direction(spectra: Spectra, slowness: float) -> tuple[Spectra, Spectra]:
    """The waves that travel towards higher and lower columns (Manduca and others 2003).

        V±(k, ω) = (1 ∓ g(k, ω)) V(k, ω) / 2,  where g goes from −1 to 1 as k passes through 0

    slowness: a typical one, in frames per column. It sets how gently the two halves of the
    wavenumber axis are joined: a sharp cut would ring across the whole picture.
    """
    values, omega = spectra.values, spectra.omega
    rows, columns, _ = values.shape
    length = fft.next_fast_len(columns + 2 * _EXTRAPOLATED_COLUMNS)
    wide = np.zeros((rows, length, len(omega)), np.complex64)
    wide[:, :columns] = values
    wide[:, columns : columns + _EXTRAPOLATED_COLUMNS] = _extrapolated(values[:, -5:])
    wide[:, : -_EXTRAPOLATED_COLUMNS - 1 : -1] = _extrapolated(values[:, 4::-1])
    typical = omega * slowness
    strength = np.interp(typical * columns / (2 * np.pi), _WAVELENGTHS_TO_SEPARATE, (0, 1))
    wavenumber = 2 * np.pi * fft.fftfreq(length)[:, None]
    half_sign = (
        strength / 2 * np.sin(np.pi / 2 * (wavenumber / typical / _FULLY_PASSED).clip(-1, 1))
    )
    # One-way noise would look like a slow wave, so what is far slower than tissue goes too.
    too_slow = strength / (1 + (_SLOWEST * typical / (np.abs(wavenumber) + 1e-6)) ** 4)
    wide = fft.fft(wide, axis=1, overwrite_x=True)

    def passed(mask: FloatArray) -> Spectra:
        masked = wide * (mask * (1 - too_slow)).astype(np.float32)
        return replace(
            spectra, values=fft.ifft(masked, axis=1, overwrite_x=True)[:, :columns].copy()
        )

    return passed(0.5 - half_sign), passed(0.5 + half_sign)


def _extrapolated(edge: ComplexArray) -> ComplexArray:
    """Let the wave run on past the last column and fade, since an abrupt end would reflect."""
    turn = (edge[:, 1:] * edge[:, :-1].conj()).sum(axis=1, keepdims=True)
    turn /= np.abs(turn) + np.float32(1e-30)
    fade = np.cos(np.linspace(0, np.pi / 2, _EXTRAPOLATED_COLUMNS + 2, dtype=np.float32)[1:-1]) ** 2
    onward, last = np.empty((len(fade), *turn.shape), np.complex64), edge[:, -1:]
    for column, share in zip(onward, fade, strict=True):
        last = last * turn
        np.multiply(last, share, out=column)
    return onward[:, :, 0].swapaxes(0, 1)
