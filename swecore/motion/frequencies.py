"""Find the frequencies of a continuous vibration, check stated ones, and part them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.motion.drift import without_trend
from swecore.motion.flux import in_bands
from swecore.motion.phasor import vibration_basis
from swecore.support.arrays import FloatArray

_STRONGEST_TRACES = 48
# With fewer frames, a sinusoid of any frequency fits.
_FEWEST_FRAMES = 8
# A train of pulses needs more sinusoids than this.
_MOST_FREQUENCIES = 5
# Motion is a continuous vibration when sinusoids of so many cycles explain this share of it, and
# its weaker half in time has this share of the other's power. Pulses have under a tenth.
_STEADY_CYCLES, _STEADY_SHARE, _STEADY_POWER = 2.5, 0.85, 0.3
# A further frequency counts from this share of the motion's variance, and of what is left of it.
_LEAST_SHARE, _LEAST_SHARE_OF_REST = 0.01, 0.25


def with_frequencies(motion: Motion) -> Motion:
    """The motion with the frequencies that it holds, where none was stated."""
    if motion.setup.frequencies_hz or not (found_hz := _steady_frequencies(motion)):
        return motion
    listed = ", ".join(f"{each:.4g}" for each in found_hz)
    message = f"This is a continuous vibration at {listed} Hz, and was read as one."
    return replace(
        motion,
        setup=motion.setup.vibrating_at(found_hz),
        findings=(*motion.findings, Finding(Problem.CORRECTED, message)),
    )


def at_each_frequency(motion: Motion) -> tuple[Motion, ...]:
    """One motion for each frequency, with the others taken out and the noise left in."""
    frequencies_hz = motion.setup.frequencies_hz
    if len(frequencies_hz) < 2:
        return (motion,)
    basis = vibration_basis(motion.t_s, frequencies_hz)
    solver, parts = np.linalg.pinv(basis), []
    for n, frequency_hz in enumerate(frequencies_hz):
        others = np.delete(np.arange(2 * len(frequencies_hz)), [2 * n, 2 * n + 1])
        keeping = np.eye(len(basis)) - basis[:, others] @ solver[others]
        values = motion.values @ keeping.T.astype(np.float32)
        parts.append(
            replace(motion, values=values, setup=motion.setup.vibrating_at([frequency_hz]))
        )
    return tuple(parts)


def above_nyquist(motion: Motion) -> Finding | None:
    stated_hz, rate_hz = max(motion.setup.frequencies_hz, default=0), 1 / motion.frame_interval_s
    if stated_hz < 0.499 * rate_hz:
        return None
    return Finding(
        Problem.MODEL_MISMATCH,
        f"A vibration at {stated_hz:.4g} Hz cannot be followed at {rate_hz:.5g} frames a second: "
        "it must be under half the frame rate. Check the vibration frequency and the frame rate.",
    )


def wrong_frequency(motion: Motion) -> Finding | None:
    """Why a stated frequency cannot be the motion's, if that is so."""
    stated = motion.setup.frequencies_hz
    if not stated or len(motion.t_s) < _FEWEST_FRAMES + 2 * (len(stated) - 1):
        return None
    spectrum = _Spectrum(motion)
    strongest_hz = spectrum.peak_hz(())
    for n, stated_hz in enumerate(stated):
        others = stated[:n] + stated[n + 1 :]
        at_stated, nearest_hz = spectrum.gain(stated_hz, others), spectrum.near(stated_hz, others)
        is_near = abs(nearest_hz / stated_hz - 1) < 0.02
        # An overtone may be the stronger, so the stated frequency need only be a peak of its own.
        is_peak = is_near or at_stated > 0.9 * spectrum.gain(nearest_hz, others)
        if not (is_peak and at_stated > 0.1 * spectrum.gain(spectrum.peak_hz(others), others)):
            return Finding(
                Problem.MODEL_MISMATCH,
                f"The stated vibration at {stated_hz:.4g} Hz is not in the data, whose motion is "
                f"strongest at about {strongest_hz:.0f} Hz. Check the vibration frequency and the "
                "frame rate; a single pulse has no vibration frequency.",
            )
    return None


def _steady_frequencies(motion: Motion) -> list[float]:
    """By matching pursuit, the strongest first; none for a pulse."""
    frames, duration_s = len(motion.t_s), len(motion.t_s) * motion.frame_interval_s
    if frames < _FEWEST_FRAMES:
        return []
    spectrum = _Spectrum(motion)
    halves = np.array([half.var(axis=1) for half in np.array_split(spectrum.traces, 2, axis=1)])
    if not np.median(halves.min(axis=0) / (halves.max(axis=0) + 1e-300)) > _STEADY_POWER:
        return []
    total, found = spectrum.leftover(()), list[float]()
    while len(found) < min(_MOST_FREQUENCIES, frames // 8):
        next_hz = spectrum.near(spectrum.peak_hz(found), found)
        least = max(_LEAST_SHARE * total, _LEAST_SHARE_OF_REST * spectrum.leftover(found))
        is_apart = all(abs(next_hz - each) * duration_s > 1 for each in found)
        if not is_apart or spectrum.gain(next_hz, found) < (least if found else 0):
            break
        found.append(next_hz)
        for n in 2 * list(range(len(found))):
            found[n] = spectrum.near(found[n], found[:n] + found[n + 1 :])
    # Slower terms are the heartbeat or the hand, and must be a small part.
    steady = [each for each in found if each * duration_s >= _STEADY_CYCLES]
    is_steady = steady and spectrum.leftover(steady) < (1 - _STEADY_SHARE) * total
    is_steady = is_steady and len(found) < _MOST_FREQUENCIES
    return [float(f"{each:.5g}") for each in steady] if is_steady else []


class _Spectrum:
    """Least-squares fits of sinusoids to the strongest traces."""

    def __init__(self, motion: Motion) -> None:
        bands, _ = in_bands(motion.values, motion.quality >= POOR_QUALITY)
        traces = without_trend(bands.reshape(-1, bands.shape[-1])).astype(float)
        self.traces = traces[np.argsort(traces.var(axis=1))[-_STRONGEST_TRACES:]]
        self._t_s, self._interval_s = motion.t_s, motion.frame_interval_s

    def leftover(self, frequencies_hz: Sequence[float]) -> float:
        return float(np.square(self._residual(frequencies_hz)).sum())

    def gain(self, frequency_hz: float, others_hz: Sequence[float]) -> float:
        """The variance that one more frequency explains."""
        return self.leftover(others_hz) - self.leftover([*others_hz, frequency_hz])

    def peak_hz(self, others_hz: Sequence[float]) -> float:
        padded = 8 * len(self._t_s)
        power = np.square(np.abs(np.fft.rfft(self._residual(others_hz), padded))).sum(axis=0)
        return float(np.fft.rfftfreq(padded, self._interval_s)[1 + power[1:].argmax()])

    def near(self, frequency_hz: float, others_hz: Sequence[float]) -> float:
        """The best frequency within half a bin."""
        half_bin_hz = min(0.5 / (len(self._t_s) * self._interval_s), frequency_hz / 2)
        for reach_hz in half_bin_hz / 4.0 ** np.arange(4):
            trials_hz = frequency_hz + np.linspace(-1, 1, 7) * reach_hz
            frequency_hz = min(trials_hz, key=lambda each: self.leftover([*others_hz, each]))
        return float(frequency_hz)

    def _residual(self, frequencies_hz: Sequence[float]) -> FloatArray:
        basis = vibration_basis(self._t_s, frequencies_hz)
        return self.traces - self.traces @ np.linalg.pinv(basis).T @ basis.T
