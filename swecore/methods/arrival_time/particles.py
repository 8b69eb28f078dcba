"""The regularised particle filter and its smoother.

Algorithm 6 of Arulampalam et al. (2002, doi:10.1109/78.978374).
The state is an arrival time X and a slope S, in units of the noise's SD: X[n] = X[n−1] + S[n−1].
Loops over particles are float32 and free of branches and calls, so that they compile to SIMD.
"""

from functools import lru_cache

import numpy as np

from swecore.support.arrays import FloatArray, IntArray, Mask
from swecore.support.kernel import kernel

f32 = np.float32

# Changes of slope are rare, yet only the particles that make one can follow an interface. So
# this share makes one at every step, to within reach of the next observation, and the weights
# make up for both.
_PROPOSED_CHANGE_SHARE = f32(0.25)
# In SDs of the noise, which holds 99.7% of it.
_PROPOSAL_WIDTH = f32(3)
# The usual threshold on the effective sample size, as a share of the particles.
_RESAMPLE_BELOW = 0.5
# Floors that keep weights clear of subnormal numbers, which are slow.
_MAX_EXPONENT = f32(30)
_MIN_WEIGHT = f32(1e-15)
_POOL_MARGIN = 2**13


@lru_cache(maxsize=4)
def random_pool(seed: int, particles: int) -> FloatArray:
    """Uniform numbers, then the two coordinates of draws from the Epanechnikov kernel.

    Each step reads a stretch that starts at a random place. Drawing them once is much of the
    filter's speed, and makes a row's result independent of which thread runs it, and when.
    """
    uniform, radius, turn = np.random.default_rng(seed).random((3, particles + _POOL_MARGIN), f32)
    radius, angle = np.sqrt(1 - np.sqrt(radius)), 2 * np.pi * turn
    return np.array([uniform, radius * np.cos(angle), radius * np.sin(angle)], f32)


@kernel
def smooth(y: FloatArray, low: float, high: float, keep: float, pool: FloatArray) -> FloatArray:
    """Filter outwards, then carry the last weights back along each particle's ancestry.

    y starts at 0 and is NaN where unobserved. A slope is kept with probability `keep`, or else
    drawn evenly from `low` to `high`. Returns four rows: the mean of X, the mean and variance of
    the slope that led to it, and the probability that this slope was new.
    """
    steps, count = len(y), pool.shape[1] - _POOL_MARGIN
    history = np.empty((steps, 3, count), f32)
    parents = np.empty((steps, count + 1), np.int32)
    resampled = np.zeros(steps, np.bool_)
    weights, cloud, scratch = np.ones(count, f32), np.empty((3, count), f32), np.empty(count, f32)
    for i in range(count):
        history[0, 0, i] = _PROPOSAL_WIDTH * (2 * pool[0, i] - 1)
        history[0, 1, i] = low
        history[0, 2, i] = 0
    ancestors = history[0]
    for n in range(steps):
        draw = 3 * n % (_POOL_MARGIN - 2)
        if n:
            uniform = pool[0, int(pool[0, draw] * _POOL_MARGIN) :]
            _propagate(ancestors, uniform, y[n], low, high, keep * (n > 1), history[n], weights)
        ancestors = history[n]
        effective = _weigh(ancestors[0], y[n], weights, scratch)
        if effective < _RESAMPLE_BELOW * count and 0 < n < steps - 1:
            resampled[n], start = True, int(pool[0, draw + 1] * _POOL_MARGIN)
            _resample(weights, pool[0, draw + 2], parents[n])
            _regularise(ancestors, parents[n], pool[1, start:], pool[2, start:], low, high, cloud)
            ancestors = cloud
    return _trace_back(history, parents, resampled, weights, scratch)


@kernel
def _propagate(
    before: FloatArray,
    uniform: FloatArray,
    observed: float,
    low: float,
    high: float,
    keep: float,
    after: FloatArray,
    weights: FloatArray,
) -> None:
    a, b = f32(low), f32(high)
    target, reach, share = (
        f32(observed),
        _PROPOSAL_WIDTH,
        max(_PROPOSED_CHANGE_SHARE, f32(1 - keep)),
    )
    if np.isnan(observed):
        target, reach, share = f32(0), b - a, f32(1 - keep)
    kept, changed = f32(keep / np.maximum(1 - share, 1e-6)), f32((1 - keep) / share / (b - a))
    for i in range(len(weights)):
        centre = min(max(target - before[0, i], a), b)
        first, last = max(centre - reach, a), min(centre + reach, b)
        is_new = uniform[i] < share
        slope = first + (last - first) * uniform[i] / share if is_new else before[1, i]
        weights[i] *= changed * (last - first) if is_new else kept
        after[0, i], after[1, i], after[2, i] = before[0, i] + slope, slope, f32(is_new)


@kernel
def _weigh(times: FloatArray, observed: float, weights: FloatArray, misfit: FloatArray) -> float:
    """Apply the Gaussian likelihood, normalise, and return the effective number of particles."""
    target, is_observed = (f32(0), f32(0)) if np.isnan(observed) else (f32(observed), f32(1))
    # Positive floats sort as their bits do, and only a minimum of integers compiles to SIMD.
    bits, least = misfit.view(np.int32), np.int32(2**31 - 1)
    for i in range(len(weights)):
        misfit[i] = is_observed * (times[i] - target) ** 2 * f32(0.5)
    for i in range(len(weights)):
        least = min(least, bits[i])
    offset, total, squares = np.int32(least).view(f32), f32(0), f32(0)
    for i in range(len(weights)):
        # exp(−e) as (1 − e/256)²⁵⁶, which is within 1% out to two standard deviations.
        likelihood = f32(1) - min(misfit[i] - offset, _MAX_EXPONENT) * f32(1 / 256)
        for _ in range(8):
            likelihood *= likelihood
        weights[i] *= likelihood
        total += weights[i]
    for i in range(len(weights)):
        weights[i] = max(weights[i] / total, _MIN_WEIGHT)
        squares += weights[i] * weights[i]
    return 1 / float(squares)


@kernel
def _resample(weights: FloatArray, uniform: float, parents: IntArray) -> None:
    """Systematic resampling: mark where each particle's children start, then fill forwards."""
    count, position = len(weights), float(uniform)
    parents[:] = 0
    for i in range(count):
        parents[min(np.uint32(position), np.uint32(count))] = i
        position += weights[i] * count
    latest = np.int32(0)
    for i in range(count):
        parents[i] = latest = max(latest, parents[i])
        weights[i] = 1


@kernel
def _regularise(
    before: FloatArray,
    parents: IntArray,
    first_noise: FloatArray,
    second_noise: FloatArray,
    low: float,
    high: float,
    after: FloatArray,
) -> None:
    """Copy the parents, and scatter them by a kernel that has the shape of their covariance."""
    count = after.shape[1]
    for i in range(count):
        parent = np.uint32(parents[i])
        after[0, i], after[1, i] = before[0, parent], before[1, parent]
    x = s = xx = xs = ss = f32(0)
    for i in range(count):
        dx, ds = after[0, i] - after[0, 0], after[1, i] - after[1, 0]
        x, s, xx, xs, ss = x + dx, s + ds, xx + dx * dx, xs + dx * ds, ss + ds * ds
    time_sd = np.sqrt(max(xx - x * x / count, 1e-12) / count)
    shared = (xs - x * s / count) / count / time_sd
    own = np.sqrt(max((ss - s * s / count) / count - shared**2, 0))
    # Half the bandwidth that is best for a Gaussian, as is usual for a density with several modes.
    width = 0.5 * (192 / count) ** (1 / 6)
    l00, l10, l11 = f32(width * time_sd), f32(width * shared), f32(width * own)
    for i in range(count):
        after[0, i] += l00 * first_noise[i]
        slope = after[1, i] + l10 * first_noise[i] + l11 * second_noise[i]
        after[1, i] = min(max(slope, f32(low)), f32(high))


@kernel
def _trace_back(
    history: FloatArray,
    parents: IntArray,
    resampled: Mask,
    weights: FloatArray,
    scratch: FloatArray,
) -> FloatArray:
    steps, _, count = history.shape
    estimates = np.empty((4, steps))
    for n in range(steps - 1, -1, -1):
        if resampled[n]:
            scratch[:] = 0
            for i in range(count):
                if weights[i] > 0:
                    scratch[np.uint32(parents[n, i])] += weights[i]
            weights, scratch = scratch, weights
        time = slope = squares = change = f32(0)
        for i in range(count):
            time += weights[i] * history[n, 0, i]
            slope += weights[i] * history[n, 1, i]
            change += weights[i] * history[n, 2, i]
        for i in range(count):
            squares += weights[i] * (history[n, 1, i] - slope) ** 2
        estimates[0, n], estimates[1, n] = time, slope
        estimates[2, n], estimates[3, n] = squares, change
    return estimates
