"""Group speed from local delays in two dimensions (Song and others 2014).

A directional filter separates the waves that travel left and right. In each, the traces of pixels
a short way apart are cross-correlated, across and down. The delays give a slowness vector s, and
the speed is 1/|s|, whichever way the wave travels.

Departures from the paper: slownesses, not speeds, are averaged over the window, since their noise
is symmetric; the two directions are combined by their energy; and each pixel gets a confidence.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swecore.data.grid import CartesianGrid, step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.base import Method
from swecore.methods.confidence import precision, ramp, tracking_trust
from swecore.methods.cross_correlation.delays import delays
from swecore.methods.cross_correlation.smoothing import Blur
from swecore.methods.cross_correlation.spectra import Spectra, split_by_direction, wave_spectra
from swecore.motion.survey import Survey
from swecore.support.arrays import Array, FloatArray, Mask
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import Progress
from swecore.support.units import MM

_FWHM_PER_SD = 2.355
# The constants below are our own, not the paper's, and were set on simulated waves.
# Delays are sought up to those of tissue this many times slower than the typical speed.
_SLOWEST = 5.0
# Rows are averaged until a pair of pixels spans fewer than about twice this many.
_ROWS_PER_PAIR = 4
# A wave with under this share of the opposite one's energy would have no say, and is not timed.
_MIN_ENERGY_SHARE = 0.1
# The expected relative error at which confidence is one half.
_TOLERATED_ERROR = 0.15
# The correlations at which trust starts to rise from 0, and at which it reaches 1.
_CORRELATION = (0.6, 0.85)
# The relative error of a pixel, as found on simulations: per unit of scatter within the window,
# at one radian of phase from the source, and when the record starts or ends on the pulse's peak.
_SCATTER_ERROR = 0.45
_NEAR_FIELD_ERROR = 0.25
_EARLY_ERROR, _LATE_ERROR = 0.13, 0.4
# Amplitude that grows by a factor e over a length L counts as a source L / this away.
_GROWTH_PER_INVERSE_RANGE = 4.0
# A push's near field reaches this much further when other pushes' waves pass through it.
_COMB_NEAR_FIELD = 1.4


class CorrelationParameters(Parameters):
    """The two lengths that trade detail for noise."""

    pair_distance_m: float = parameter(
        1.5 * MM,
        "Pair distance",
        "Distance between the two pixels whose traces are compared.",
        unit="mm",
        low=1e-4,
        high=0.01,
    )
    averaging_window_m: float = parameter(
        2 * MM,
        "Averaging window",
        "Width, at half height, of the window over which delays are averaged.",
        unit="mm",
        low=2e-4,
        high=0.02,
    )


class _Estimate(NamedTuple):
    """What the wave in one direction says, per pixel. Slowness is in s/m."""

    slowness: FloatArray
    confidence: FloatArray
    weight: FloatArray


@dataclass(frozen=True, eq=False)
class _SlownessEstimator:
    """Estimates the slowness vector in one shot."""

    motion: Motion
    grid: CartesianGrid
    survey: Survey
    parameters: CorrelationParameters

    @property
    def steps_m(self) -> FloatArray:
        return np.array([step(self.grid.z_m), step(self.grid.x_m)])

    @cached_property
    def average(self) -> Blur:
        sds = self.parameters.averaging_window_m / _FWHM_PER_SD / self.steps_m
        return Blur(self.grid.shape, sds)

    def estimate(
        self, wave: Spectra, direction: int, wanted: Mask, progress: Progress
    ) -> _Estimate:
        (down, down_variance, down_match), (across, across_variance, across_match) = (
            self._component(wave, axis, wanted, progress.part(axis / 2, (axis + 1) / 2))
            for axis in (0, 1)
        )
        slowness = np.sqrt(down**2 + across**2) + 1e-6
        scatter = np.sqrt(down_variance * down**2 + across_variance * across**2) / slowness**2
        energy = self.average(wave.energy) + 1e-30
        errors = (
            _SCATTER_ERROR * scatter,
            self._near_field(wave, slowness, direction * np.gradient(np.log(energy) / 2, axis=1)),
            *self._truncation_errors(wave, energy),
        )
        confidence = precision(np.sqrt(sum(np.square(each) for each in errors)), _TOLERATED_ERROR)
        confidence *= ramp(np.minimum(down_match, across_match), *_CORRELATION)
        # What travels against the filter's direction has only leaked through it.
        return _Estimate(
            slowness, confidence, energy * ramp(direction * across / slowness, -0.5, 0)
        )

    def _component(
        self, wave: Spectra, axis: int, wanted: Mask, progress: Progress
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The window's mean slowness along one axis, its variance, and its mean correlation."""
        count, step_m = self.grid.shape[axis], self.steps_m[axis]
        half = max(round(self.parameters.pair_distance_m / 2 / step_m), 1)
        pixels = np.arange(self.motion.quality.size).reshape(self.grid.shape)
        ends = [(np.arange(count) + offset).clip(0, count - 1) for offset in (-half, half)]
        first, second = (pixels.take(end, axis)[wanted] for end in ends)
        interval_s = self.motion.frame_interval_s
        longest = _SLOWEST * 2 * half * step_m / self.survey.speed_m_s / interval_s
        delay, correlation = np.zeros((2, *self.grid.shape), np.float32)
        if wanted.any():
            delay[wanted], correlation[wanted] = delays(wave, first, second, longest, progress)
        per_frame = interval_s / ((ends[1] - ends[0]) * step_m)
        slowness = delay * np.expand_dims(per_frame.astype(np.float32), 1 - axis)
        weight = np.square(np.square(correlation)) + 1e-9
        total = self.average(weight)
        mean = self.average(weight * slowness) / total
        variance = (self.average(weight * slowness**2) / total - mean**2).clip(0)
        return mean, variance, self.average(correlation)

    def _near_field(self, wave: Spectra, slowness: FloatArray, growth: FloatArray) -> FloatArray:
        """The relative error of delays within about a wavelength of a source.

        growth: of the log amplitude per column travelled. A wave grows only where it is being
        made, which betrays sources that the survey does not know of.
        """
        wavenumber = wave.mean_omega() / self.motion.frame_interval_s * slowness + 1e-3
        inverse_range = _GROWTH_PER_INVERSE_RANGE * growth.clip(0) / self.steps_m[1]
        reach = _COMB_NEAR_FIELD if len(self.survey.sources) > 1 else 1.0
        for source in self.survey.sources:
            inverse_range = np.maximum(inverse_range, reach / (source.distance_m(self.grid) + 1e-6))
        return _NEAR_FIELD_ERROR * (inverse_range / wavenumber) ** 2

    def _truncation_errors(self, wave: Spectra, energy: FloatArray) -> list[FloatArray]:
        """The relative errors from a pulse that the record's start, or its end, cuts through."""
        # A brief pulse's peak power is about its energy times the frequencies that it fills.
        spectrum = np.square(np.abs(wave.values[::4, ::4])).sum(axis=(0, 1), dtype=float)
        peak = energy * spectrum.sum() ** 2 / (spectrum @ spectrum + 1e-60) + 1e-30
        early = self.average(wave.power_at(0.02 * wave.frames)) / peak
        late = self.average(wave.power_at(0.93 * wave.frames)) / peak
        return [_EARLY_ERROR * early, _LATE_ERROR * late]


def estimate(
    motion: Motion, survey: Survey, parameters: CorrelationParameters, progress: Progress
) -> Maps:
    """Group speed from the delays between neighbouring pixels (Song et al. 2014).

        s = (τₓ / d, τ_z / d)        c = 1 / |s|

    τ (s) is the lag at which the velocities of two pixels d metres apart correlate best, across
    and down. The motion is (depth, lateral, time), and the maps are (depth, lateral), in m/s.
    """
    motion = _with_coarser_rows(motion, parameters.pair_distance_m / _ROWS_PER_PAIR)
    grid = motion.image_grid
    seen = np.flatnonzero((motion.quality >= POOR_QUALITY).any(axis=0))
    if seen.size < 2 or not survey.speed_m_s > 0:
        return Maps.empty(grid)
    # Blank borders are cut off, so that the filter meets the wave's true edge.
    inside = np.s_[:, seen[0] : seen[-1] + 1]
    inner_grid = CartesianGrid(grid.z_m, grid.x_m[inside[1]])
    inner = replace(
        motion, values=motion.values[inside], quality=motion.quality[inside], grid=inner_grid
    )
    speed, confidence = np.full(grid.shape, np.nan), np.zeros(grid.shape)
    speed[inside], confidence[inside] = _measure(
        _SlownessEstimator(inner, inner_grid, survey, parameters), progress
    )
    layers = {Quantity.SPEED: speed, Quantity.CONFIDENCE: confidence}
    return Maps(grid, layers, SpeedKind.GROUP, motion.setup.density)


def _measure(estimator: _SlownessEstimator, progress: Progress) -> tuple[FloatArray, FloatArray]:
    motion = estimator.motion
    good = motion.quality >= POOR_QUALITY
    spectra = wave_spectra(motion.values, motion.signal, good, progress.part(0, 0.3))
    spectra = replace(spectra, values=_blurred(spectra.values))
    typical = estimator.steps_m[1] / estimator.survey.speed_m_s / motion.frame_interval_s
    right, left = split_by_direction(spectra, typical)
    rightwards, leftwards = estimator.average(right.energy), estimator.average(left.energy)
    estimates = (
        estimator.estimate(
            right, 1, rightwards > _MIN_ENERGY_SHARE * leftwards, progress.part(0.4, 0.7)
        ),
        estimator.estimate(
            left, -1, leftwards > _MIN_ENERGY_SHARE * rightwards, progress.part(0.7, 1)
        ),
    )
    slowness, confidence, weight = (np.stack(each) for each in zip(*estimates, strict=True))
    share = np.square(weight / (weight.max(axis=0) + 1e-30))
    weighted = share * confidence + 1e-12
    speed = weighted.sum(axis=0) / (weighted * slowness).sum(axis=0)
    # A hole casts ripples about itself, so trust needs the whole window to be tracked.
    tracking = good * np.minimum(
        estimator.average(tracking_trust(motion)), ramp(estimator.average(good), 0.7, 0.95)
    )
    return speed, tracking * weighted.sum(axis=0) / (share.sum(axis=0) + 1e-6).clip(1)


def _blurred(values: Array) -> Array:
    """Weights of 1, 2, 1 along rows and columns, which cost noise but not delay."""
    padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), "reflect", reflect_type="odd")
    down = padded[1:] + padded[:-1]
    down = down[1:] + down[:-1]
    across = down[:, 1:] + down[:, :-1]
    return across[:, 1:] + across[:, :-1]


def _with_coarser_rows(motion: Motion, finest_m: float) -> Motion:
    """Average the rows of motion that was tracked at every sample of the echo."""
    grid = motion.image_grid
    size = min(int(finest_m / step(grid.z_m)), len(grid.z_m) // 2)
    if size < 2:
        return motion

    def grouped(values: Array) -> Array:
        return values[: len(values) // size * size].reshape(-1, size, *values.shape[1:])

    return replace(
        motion,
        values=grouped(motion.values).mean(axis=1),
        quality=grouped(motion.quality).min(axis=1),
        grid=CartesianGrid(grouped(grid.z_m).mean(axis=1), grid.x_m),
    )


def _objection(motion: Motion) -> str | None:
    if motion.setup.vibration_frequency_hz is not None:
        return "Cross-correlation times a pulse, and this is a continuous vibration. Choose auto."
    if motion.is_ray_scan:
        return "Cross-correlation needs an image, and this is a ray scan. Choose auto."
    return None


METHOD = Method(
    name="cross-correlation",
    title="Cross-correlation",
    summary="A directional filter, then local delays in two dimensions (Song 2014). Quick, and "
    "needs no source position, but blurs and softens lesions smaller than the wavelength.",
    parameters=CorrelationParameters,
    estimate=estimate,
    objection=_objection,
)
