"""Reduce a movie to a few pictures that each obey the wave equation by themselves."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.linalg import eigh, null_space

from swecore.motion.drift import without_trend
from swecore.support.arrays import ComplexArray, FloatArray, IntArray

BANDS = 4
# Bands widen with frequency by this power, because the slow ones hold most signal and most error.
_BAND_GROWTH = 1.5
_MOST_IN_A_BAND = 6
_MOST_MODES = 800
# A mode is worth using when its mean power is this many times that of the noise.
_USEFUL_POWER = 2.0


_PADDING, _DAMPING = 1.3, 2.0


@dataclass(frozen=True, eq=False)
class FourierTransform:
    """The way from snapshots to complex amplitudes at frequencies `omega`, and back.

    analysis: (frequencies, snapshots). synthesis: (snapshots, frequencies), whose real part counts.
    """

    omega: ComplexArray
    analysis: ComplexArray
    synthesis: ComplexArray

    @classmethod
    def of(cls, windows: FloatArray, interval_s: float, modes: int) -> "FourierTransform":
        """For orthonormal windows (snapshots, frames) made of the slowest `modes` cosines."""
        t_s, period_s = (
            np.arange(windows.shape[1]) * interval_s,
            _PADDING * windows.shape[1] * interval_s,
        )
        harmonics = np.arange(int(_PADDING * (modes + 4) / 2) + 1)
        # A complex frequency damps what would wrap round from the record's end to its start.
        omega = (2 * np.pi * harmonics - 1j * _DAMPING) / period_s
        turns = np.exp(1j * omega * t_s[:, None])
        synthesis = windows @ turns * np.where(harmonics, 2, 1) * interval_s / period_s
        return cls(omega, (windows @ (1 / turns)).T, synthesis)

    def scaled(self, gain: FloatArray) -> "FourierTransform":
        """For snapshots that have each been multiplied by a gain."""
        return replace(
            self, analysis=self.analysis / gain, synthesis=self.synthesis * gain[:, None]
        )


@dataclass(frozen=True, eq=False)
class Snapshots:
    """Weighted sums over time of the motion u, of u̇ and of ü.

    values: (3, snapshots, rows, columns).
    bands: runs of snapshots of similar frequency.
    noise: (bands, rows, columns), the variance of each node's error.
    covariance: (3, snapshots, 3, snapshots), of a node's errors, as a multiple of `noise`.
    """

    values: FloatArray
    bands: tuple[slice, ...]
    noise: FloatArray
    covariance: FloatArray
    spectrum: FourierTransform

    @cached_property
    def band_of(self) -> IntArray:
        """Each snapshot's band."""
        return np.arange(len(self.bands)).repeat([band.stop - band.start for band in self.bands])

    @cached_property
    def band_means(self) -> FloatArray:
        """(snapshots, bands): the weights that average over each band."""
        members = np.eye(len(self.bands))[self.band_of]
        return members / members.sum(axis=0)

    @property
    def angular_frequency(self) -> float:
        """The typical ω of the signal."""
        return float(np.sqrt(np.sum(self.values[1] ** 2) / np.sum(self.values[0] ** 2)))

    @cached_property
    def moments(self) -> FloatArray:
        """(2, bands): the means of ω² and of ω⁴."""
        return np.einsum("kmkm->km", self.covariance)[1:] @ self.band_means

    def columns(self, chosen: slice) -> "Snapshots":
        return replace(self, values=self.values[..., chosen], noise=self.noise[..., chosen])

    def by_band(self, pictures: FloatArray) -> FloatArray:
        """The means over each band of pictures (snapshots, rows, columns)."""
        return np.tensordot(self.band_means, pictures, (0, 0))


def of_vibration(phasor: ComplexArray, variance: FloatArray, frequency_hz: float) -> Snapshots:
    """The real and imaginary parts of a complex amplitude whose parts each have this variance."""
    omega = 2 * np.pi * frequency_hz
    quarter_turn = np.array([[0, -omega], [omega, 0]])
    derivatives = np.stack([np.eye(2), quarter_turn, quarter_turn @ quarter_turn])
    values = np.tensordot(derivatives, np.stack([phasor.real, phasor.imag]), 1)
    covariance = np.tensordot(derivatives, derivatives, (2, 2))
    return Snapshots(
        values,
        (slice(0, 2),),
        variance[None],
        covariance,
        FourierTransform(np.array([omega]), np.array([[1, 1j]]), np.array([[1], [-1j]])),
    )


def of_pulse(
    movie: FloatArray, variance: FloatArray, interval_s: float, highest_hz: float
) -> Snapshots:
    """Snapshots of a movie (rows, columns, time), up to the frequency at which it sinks into noise.

    A band with too many windows keeps the mixtures of them that hold the most signal.
    """
    # The windows' second derivatives are blind to drift only as far as their sums are exact.
    movie, frames = without_trend(movie), movie.shape[-1]
    count = np.clip(2 * highest_hz * frames * interval_s, 4, min(frames / 2, _MOST_MODES))
    modes = _modes(frames, interval_s, int(count))
    in_noise_units = (movie @ modes[0].T / np.sqrt(variance)[..., None]).reshape(variance.size, -1)
    # The cap and the levelling keep the strong motion at the source from speaking for all nodes.
    power = np.minimum(in_noise_units**2, 100).mean(axis=0)
    levelled = in_noise_units / np.sqrt(10 + np.mean(in_noise_units**2, axis=1, keepdims=True))
    used = max(2, 1 + np.flatnonzero(power > _USEFUL_POWER).max(initial=0))
    cuts = np.unique(np.ceil(used * np.linspace(0, 1, min(BANDS, used // 2) + 1) ** _BAND_GROWTH))
    windows = []
    for first, end in pairwise(cuts.astype(int)):
        _, mixtures = np.linalg.eigh(levelled[:, first:end].T @ levelled[:, first:end])
        windows.append(mixtures[:, -_MOST_IN_A_BAND:].T @ modes[:, first:end])

    ends = np.cumsum([0, *(window.shape[1] for window in windows)])
    bands = tuple(map(slice, ends, ends[1:]))
    covariance = np.zeros((3, ends[-1], 3, ends[-1]))
    for band, window in zip(bands, windows, strict=True):
        # The misfit gives a band one covariance, so its snapshots must be described alike.
        size = window.shape[1]
        mean = np.tensordot(window, window, ((1, 2), (1, 2))) / size
        covariance[:, band, :, band] = np.einsum("ij,mn->imjn", mean, np.eye(size))
    values = np.tensordot(np.concatenate(windows, axis=1), movie, (2, 2))
    return Snapshots(
        values,
        bands,
        np.stack([variance] * len(bands)),
        covariance,
        FourierTransform.of(np.concatenate(windows, axis=1)[0], interval_s, used),
    )


def _modes(frames: int, interval_s: float, count: int) -> FloatArray:
    """Orthonormal windows φ by rising frequency, with −φ̇ and φ̈: (3, modes, frames).

    Each starts and ends at rest, so that derivatives move from the motion to the window by parts,
    and the record may start late or end early. Each is blind to an offset and to steady drift.
    """
    phase, rate = np.linspace(0, np.pi, frames), np.pi / ((frames - 1) * interval_s)
    order = np.arange(count + 2)[:, None]
    cosines = np.stack(
        [
            np.cos(order * phase),
            order * rate * np.sin(order * phase),
            -((order * rate) ** 2) * np.cos(order * phase),
        ]
    )
    cosines[..., [0, -1]] /= 2  # The trapezoidal rule, under which cosines are orthogonal.
    clamped = cosines[:, :-2] - cosines[:, 2:]
    blind = null_space(np.stack([np.ones(frames), phase]) @ clamped[0].T).T @ clamped
    _, mixes = eigh(blind[2] @ blind[2].T, blind[0] @ blind[0].T)
    return mixes.T @ blind
