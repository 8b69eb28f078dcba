"""Arrival-time plots with known slopes, and SciPy's way of fitting them."""

import numpy as np
from scipy.optimize import minimize

PITCH_M = 0.3e-3


def random_plot(rng, points=64, noise_s=1e-4):
    """Distances, noisy times and true slownesses of a row through two to four tissues."""
    tissues = rng.integers(2, 5)
    edges = np.sort(rng.choice(np.arange(1, 8), tissues - 1, replace=False)) * points // 8
    slowness = 1 / rng.uniform(1, 5, tissues)[np.searchsorted(edges, np.arange(points), "right")]
    time_s = 0.02 + (slowness.cumsum() - slowness) * PITCH_M
    return np.arange(points) * PITCH_M, time_s + rng.normal(0, noise_s, points), slowness


def normalised(distance_m, time_s):
    return distance_m / distance_m[-1], (time_s - time_s.mean()) / np.ptp(time_s)


def broken_line(x, line):
    """The paper's equation 1 with an intercept; `line` is (intercept, slopes, breakpoints)."""
    segments = len(line) // 2
    knots = np.r_[0, line[segments + 1 :], 1]
    return np.interp(
        x, knots, line[0] + np.r_[0, np.cumsum(line[1 : segments + 1] * np.diff(knots))]
    )


def squared_error(x, y, line):
    return np.sum((y - broken_line(x, line)) ** 2)


def slsqp_line(x, y, segments):
    """SLSQP from evenly spaced breakpoints."""
    start = np.r_[y[0], np.ones(segments), np.arange(1, segments) / segments]
    bounds = [(None, None)] + [(0, None)] * segments + [(0, 1)] * (segments - 1)
    ordered = {"type": "ineq", "fun": lambda line: np.diff(np.r_[0, line[segments + 1 :], 1])}
    return minimize(
        lambda line: squared_error(x, y, line),
        start,
        method="SLSQP",
        bounds=bounds,
        constraints=ordered,
    ).x
