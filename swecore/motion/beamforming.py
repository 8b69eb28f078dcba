"""Delay-and-sum beamforming of plane waves on a linear array."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import fft

from swecore.data.channels import Channels
from swecore.data.grid import CartesianGrid
from swecore.support.arrays import Array, ComplexArray, FloatArray
from swecore.support.kernel import kernel
from swecore.support.progress import SILENT, Progress, chunks

# Depth over aperture. Elements a wavelength wide hear little from further aside (Perrot et al.).
F_NUMBER = 1.5
# The aperture's edge has this weight, which takes the first side lobe from −13 to −18 dB.
_EDGE_WEIGHT = 0.4
# Tracking needs 1.5 rows to a period of the echo, which is half a wavelength.
_ROWS_PER_WAVELENGTH = 3
# Nearer the probe there is only the lens and the ringing of the transmission.
_NEAREST_WAVELENGTHS = 6
# Half the band that is kept, as a share of the centre frequency; probes have 0.3 to 0.45.
_HALF_BAND = 0.6
# Straight lines between samples at this rate lose 3% on average, for a 60% bandwidth.
_SAMPLES_PER_PERIOD = 2
_PHASE_STEPS = 1024
_LINES_PER_TASK = 8
_ELEMENTS_PER_TASK = 4


@dataclass(frozen=True, eq=False)
class _Envelopes:
    """The analytic signal is `values` (element, sample, firing) × exp(2πi · carrier · time)."""

    values: ComplexArray
    rate_hz: float
    carrier_hz: float


def grid_for(channels: Channels) -> CartesianGrid:
    """A line under each element, down the depths from which every firing has echoes."""
    speed = channels.sound_speed_m_s
    wavelength = speed / channels.center_frequency_hz
    duration = len(channels.samples) / channels.sampling_frequency_hz
    top = max(channels.first_sample_s.max() * speed / 2, _NEAREST_WAVELENGTHS * wavelength)
    bottom = (channels.first_sample_s.min() + duration) * speed / 2
    x_m = channels.element_x_m
    return CartesianGrid(
        np.arange(top, bottom, wavelength / _ROWS_PER_WAVELENGTH),
        np.linspace(x_m.min(), x_m.max(), len(x_m)),
    )


def beamform(channels: Channels, grid: CartesianGrid, progress: Progress = SILENT) -> ComplexArray:
    """Baseband IQ (depth, line, firing) of complex64: one picture from each firing.

        IQ(z, x) = exp(−4πi f₀ z / c) · Σₑ w(e) · aₑ(τ)
        τ = (z cos θ + x sin θ + √(z² + (x − xₑ)²)) / c

    aₑ is the analytic signal of the element at xₑ, θ the plane wave's angle, and w a parabola
    over an aperture of z / `F_NUMBER` (Montaldo et al. 2009, doi:10.1109/TUFFC.2009.1067; Perrot
    et al. 2021, doi:10.1016/j.ultras.2020.106309). Firings of one angle share their delays, so
    each delay is worked out once and applied to all of them together.
    """
    iq = np.empty((*grid.shape, channels.samples.shape[-1]), np.complex64)
    geometry = np.column_stack([channels.angles_rad, channels.first_sample_s])
    kinds, kind_of = np.unique(geometry, axis=0, return_inverse=True)
    for number, (angle, first_sample_s) in enumerate(kinds):
        firings = np.flatnonzero(kind_of == number)
        share = progress.part(number / len(kinds), (number + 1) / len(kinds))
        envelopes = _envelopes(channels, firings, share.part(0, 0.4))
        focus = partial(_focused, channels, envelopes, grid, angle, first_sample_s)
        tasks = chunks(len(grid.x_m), _LINES_PER_TASK)
        for lines, focused in zip(tasks, share.part(0.4, 1).map(focus, tasks), strict=True):
            iq[:, lines, firings] = focused
    return iq


def mean_frequency_hz(samples: Array, sampling_frequency_hz: float) -> float:
    """The centre of the echoes' band in RF (sample, element, firing) that is not undersampled."""
    last = np.nan_to_num(samples[len(samples) // 8 :, :, -1].astype(np.float32))
    power = np.square(np.abs(fft.rfft(last - last.mean(axis=0), axis=0))).sum(axis=1)
    # The floor of white noise would draw the centre towards a quarter of the rate.
    band = (power - power.max() / 10).clip(0)
    frequencies = fft.rfftfreq(len(last), 1 / sampling_frequency_hz)
    return float(frequencies @ band / (band.sum() or 1))


def _envelopes(channels: Channels, firings: Array, progress: Progress) -> _Envelopes:
    """Cut the echoes' band out of each trace's spectrum, and move it to zero."""
    count, elements, _ = channels.samples.shape
    is_rf = not np.iscomplexobj(channels.samples)
    length = fft.next_fast_len(count, real=is_rf)
    bin_hz = channels.sampling_frequency_hz / length
    centre = round((channels.center_frequency_hz - channels.demodulation_hz) / bin_hz)
    reach = int(_HALF_BAND * channels.center_frequency_hz / bin_hz)
    bins = centre + np.arange(-reach, reach + 1)
    # Undersampled RF holds the band folded, and only the fold that the centre lies in is its own.
    bins = bins[2 * bins // length == 2 * centre // length if is_rf else 2 * abs(bins) < length]
    gain = np.sin(np.pi / 2 * np.minimum(4 * (1 - abs(bins - centre) / (reach + 1)), 1)) ** 2
    stored = bins % length
    is_mirrored = is_rf and bool((2 * stored > length).any())
    stored = np.minimum(stored, length - stored) if is_rf else stored
    size = fft.next_fast_len(int(_SAMPLES_PER_PERIOD * channels.center_frequency_hz / bin_hz))
    values = np.empty((elements, size, len(firings)), np.complex64)
    weights = ((1 + is_rf) / length * gain).astype(np.float32)[:, None]

    def demodulate(some: slice) -> None:
        traces = channels.samples[:, some].take(firings, axis=-1).swapaxes(0, 1)
        traces = traces.astype(np.float32 if is_rf else np.complex64, order="C")
        if channels.samples.dtype.kind in "fc":
            traces[~np.isfinite(traces)] = 0
        band = (fft.rfft if is_rf else fft.fft)(traces, length, axis=1)[:, stored] * weights
        spectrum = np.zeros_like(values[some])
        spectrum[:, bins - centre] = band.conj() if is_mirrored else band
        values[some] = fft.ifft(spectrum, axis=1, norm="forward", overwrite_x=True)

    progress.map(demodulate, chunks(elements, _ELEMENTS_PER_TASK))
    return _Envelopes(values, size * bin_hz, channels.demodulation_hz + centre * bin_hz)


def _focused(
    channels: Channels,
    envelopes: _Envelopes,
    grid: CartesianGrid,
    angle_rad: float,
    first_sample_s: float,
    lines: slice,
) -> ComplexArray:
    """Some lines of every firing of one angle. The kernel's lengths are in samples."""
    speed, rate = channels.sound_speed_m_s, envelopes.rate_hz
    z, x = grid.z_m * rate / speed, grid.x_m[lines] * rate / speed
    iq = np.empty((len(z), len(x), envelopes.values.shape[-1]), np.complex64)
    _delay_and_sum(
        envelopes.values.view(np.float32),
        channels.element_x_m * rate / speed,
        z,
        x,
        z[:, None] * np.cos(angle_rad) + x * np.sin(angle_rad) - first_sample_s * rate,
        envelopes.carrier_hz / rate,
        2 * z * channels.center_frequency_hz / rate,
        np.exp(2j * np.pi * np.arange(_PHASE_STEPS) / _PHASE_STEPS).astype(np.complex64),
        iq.view(np.float32),
    )
    return iq


@kernel
def _delay_and_sum(
    envelopes: FloatArray,
    element_x: FloatArray,
    z: FloatArray,
    x: FloatArray,
    outward: FloatArray,
    turns_per_sample: float,
    turns_at_depth: FloatArray,
    phasors: ComplexArray,
    iq: FloatArray,
) -> None:
    """The last axis of `envelopes` and `iq` runs over the firings' real and imaginary parts.

    outward: the sample at which the plane wave reaches each pixel.
    """
    _, samples, width = envelopes.shape
    # The sums of the envelopes weighted by each phasor's cosine, and by its sine.
    cosine, sine = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(len(z)):
        half_aperture = z[row] / (2 * F_NUMBER)
        for line in range(len(x)):
            cosine[:], sine[:] = 0, 0
            for element in range(len(element_x)):
                aside = x[line] - element_x[element]
                if abs(aside) > half_aperture:
                    continue
                delay = outward[row, line] + np.sqrt(z[row] ** 2 + aside**2)
                if not 0 <= delay < samples - 1:
                    continue
                sample = int(delay)
                turns = delay * turns_per_sample - turns_at_depth[row]
                phasor = phasors[int(np.floor(turns * _PHASE_STEPS + 0.5)) & (_PHASE_STEPS - 1)]
                weight = np.float32(1 - (1 - _EDGE_WEIGHT) * (aside / half_aperture) ** 2)
                real, imag = weight * phasor.real, weight * phasor.imag
                share = np.float32(delay - sample)
                for k in range(width):
                    early = envelopes[element, np.uint64(sample), k]
                    value = early + share * (envelopes[element, np.uint64(sample + 1), k] - early)
                    cosine[k] += real * value
                    sine[k] += imag * value
            for k in range(0, width, 2):
                iq[row, line, k] = cosine[k] - sine[k + 1]
                iq[row, line, k + 1] = cosine[k + 1] + sine[k]
