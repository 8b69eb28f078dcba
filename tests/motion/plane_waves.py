"""Exact channel data of point scatterers under plane waves."""

import numpy as np

from swecore.data.channels import Channels

SOUND, CARRIER = 1540.0, 5e6
WAVELENGTH = SOUND / CARRIER


def elements(count):
    return (np.arange(count) - (count - 1) / 2) * 0.3e-3


def analytic_echoes(points, x_m, t_s, angle, bandwidth=0.6):
    """(sample, element) from scatterers at (x, z), with time 0 as the wave passes the origin."""
    x, z = np.transpose(points)[..., None]
    arrivals = (z * np.cos(angle) + x * np.sin(angle) + np.hypot(z, x - x_m)) / SOUND
    periods = (t_s[:, None, None] - arrivals) * CARRIER
    return np.exp(2j * np.pi * periods - (1.89 * bandwidth * periods) ** 2).sum(axis=1)


def channels_of(frames, angles, *, count=48, rate=20e6, depth=0.016, first_s=0.0, **pulse):
    """RF with one firing for each list of points in `frames`."""
    t_s, x_m = (
        first_s + np.arange(int((2 * depth / SOUND - first_s) * rate)) / rate,
        elements(count),
    )
    angles = np.resize(angles, len(frames)).astype(float)
    echoes = [analytic_echoes(p, x_m, t_s, a, **pulse) for p, a in zip(frames, angles, strict=True)]
    firsts = np.full(len(frames), first_s)
    return Channels(np.dstack(echoes).real, x_m, rate, angles, firsts, CARRIER, SOUND)


def brightest(values, grid):
    """(x, z) of the centre of the main lobe."""
    power = np.abs(values) ** 2
    weights = (power - power.max() / 10).clip(0)
    z, x = grid.positions
    return np.average(x, weights=weights), np.average(z, weights=weights)
