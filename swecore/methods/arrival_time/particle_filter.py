"""Speed as the hidden state of each arrival-time plot (Ingle and Varghese 2013, section 3.2)."""

from functools import partial
from typing import NamedTuple

import numpy as np

from swecore.data.grid import step
from swecore.methods.arrival_time.particles import random_pool, smooth
from swecore.methods.arrival_time.time_of_flight import (
    RowFit,
    TimeOfFlightParameters,
    slope_error,
    speed_map,
)
from swecore.methods.base import Method
from swecore.methods.rows import away_from_the_source
from swecore.motion.pulse import SPECKLE_WIDTH_M, pulse_objection
from swecore.support.arrays import FloatArray
from swecore.support.parameters import parameter
from swecore.support.robust import MAD_TO_SD

# The constants below are our own, not the paper's, and were set on simulated waves.
# The first guess of q allows one interface in this distance.
_TYPICAL_LAYER_M = 6e-3
# Clean data still bend smoothly, so σ is at least this share of the time between two points.
_LEAST_NOISE = 0.02
# A slope's error is never that of a line through fewer points than this.
_MIN_SEGMENT_POINTS = 5


class ParticleParameters(TimeOfFlightParameters):
    """The size of the filter, and its random numbers."""

    particles: int = parameter(
        1000,
        "Particles",
        "More give a smoother map, and take longer.",
        low=100,
        high=10_000,
        advanced=True,
    )
    seed: int = parameter(
        0,
        "Random seed",
        "The same seed always gives the same map.",
        low=0,
        high=2**31 - 1,
        advanced=True,
    )


class MarkovModel(NamedTuple):
    """The paper's q, the chance that a slope carries on to the next point, and its σ."""

    keep: float
    noise_s: float


class Posterior(NamedTuple):
    """At each point, given the whole row. The slope is that of the step before the point."""

    time_s: FloatArray
    slowness_s_m: FloatArray
    slowness_sd_s_m: FloatArray
    change: FloatArray


def fit_row(distance_m: FloatArray, time_s: FloatArray, parameters: ParticleParameters) -> RowFit:
    """The posterior mean of the arrival time and its slope. NaN times are left out.

        X[n] = X[n−1] + S[n−1]              the true arrival time
        S[n] = S[n−1] with probability q, and otherwise uniform on [a, b]
        Y[n] = X[n] + w[n],  w ~ N(0, σ²)   the measured time

    `distance_m` and `time_s` are (point,), evenly spaced along the wave's path. a and b are the
    pitch over the fastest and the slowest speed. From Ingle and Varghese (2013, section 3.2).

    The paper only filters. Slopes are smoothed here, since a filtered slope lags each interface.
    """
    pitch_m = step(distance_m)
    found = posterior(time_s, pitch_m, estimate_model(time_s, pitch_m, parameters), parameters)
    steps, sd = found.slowness_s_m[1:], found.slowness_sd_s_m[1:]
    # Few ancestors survive, which narrows the posterior; a straight stretch's error is its floor.
    changes = found.change.cumsum()
    stretch = np.searchsorted(changes, changes + 0.5) - np.searchsorted(changes, changes - 0.5)
    # Regularising lets times creep without a slope, so it is the slopes that must explain them.
    explained_s = time_s[0] + pitch_m * np.concatenate([[0], steps.cumsum()])
    floor = slope_error(distance_m, time_s - explained_s, np.maximum(stretch, _MIN_SEGMENT_POINTS))
    return RowFit(found.time_s, _at_points(steps), np.maximum(_at_points(sd), floor))


def estimate_model(
    time_s: FloatArray, pitch_m: float, parameters: ParticleParameters
) -> MarkovModel:
    """σ from second differences, then one step of expectation–maximisation for q and σ."""
    step_s = float(np.nanmax(time_s) - np.nanmin(time_s)) / len(time_s)
    least_s = _LEAST_NOISE * max(step_s, pitch_m / parameters.fastest_speed_m_s)
    noise_s = max(_robust_sd(time_s, round(SPECKLE_WIDTH_M / pitch_m)), least_s)
    guess = MarkovModel(np.exp(-pitch_m / _TYPICAL_LAYER_M), noise_s)
    found = posterior(time_s, pitch_m, guess, parameters)
    # Half a change is added each way, so that q is never 0 or 1. The first slope is no change.
    keep = 1 - (found.change[2:].sum() + 0.5) / (len(time_s) - 1)
    # Residuals may only raise σ: the filter follows part of any noise that neighbours share.
    return MarkovModel(keep, max(noise_s, np.sqrt(np.nanmean((time_s - found.time_s) ** 2))))


def posterior(
    time_s: FloatArray, pitch_m: float, model: MarkovModel, parameters: ParticleParameters
) -> Posterior:
    """One pass of the filter and smoother. The first time must be known."""
    slope_unit = model.noise_s / pitch_m
    time, slope, variance, change = smooth(
        (time_s - time_s[0]) / model.noise_s,
        1 / parameters.fastest_speed_m_s / slope_unit,
        1 / parameters.slowest_speed_m_s / slope_unit,
        model.keep,
        random_pool(parameters.seed, parameters.particles),
    )
    return Posterior(
        time_s[0] + time * model.noise_s, slope * slope_unit, np.sqrt(variance) * slope_unit, change
    )


def _robust_sd(time_s: FloatArray, lag: int) -> float:
    """A robust SD, from each time's distance to the line between two `lag` known times away."""
    (x,) = np.isfinite(time_s).nonzero()
    y, lag = time_s[x], min(max(lag, 1), len(x) // 4)
    before, at, after = np.s_[: -2 * lag], np.s_[lag:-lag], np.s_[2 * lag :]
    share = (x[at] - x[before]) / (x[after] - x[before])
    residuals = y[at] - (1 - share) * y[before] - share * y[after]
    return MAD_TO_SD * float(
        np.median(np.abs(residuals) / np.sqrt(1 + share**2 + (1 - share) ** 2))
    )


def _at_points(steps: FloatArray) -> FloatArray:
    """From values between points to values at them."""
    return np.concatenate([steps[:1], (steps[1:] + steps[:-1]) / 2, steps[-1:]])


METHOD = Method(
    name="particle-filter",
    title="Particle filter",
    summary="Follows the slope of the times of peak displacement along each row with a hidden "
    "Markov model (Ingle and Varghese 2013).",
    parameters=ParticleParameters,
    estimate=away_from_the_source(partial(speed_map, fit_row)),
    objection=pulse_objection,
)
