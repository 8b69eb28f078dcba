"""Echoes of an exact push through tissue of 4 kPa and 0.5 Pa·s, as a lab's scanner saves them."""

from functools import cache

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter

from tests.exact_push import GRID, RATE_HZ, push

WAVELENGTH_M, FRAMES = 1540 / 5e6, 60
Z_M = np.arange(14e-3, 26e-3, WAVELENGTH_M / 4)
IQ_AXES = {"z_m": Z_M, "x_m": GRID.x_m, "frame_rate_hz": RATE_HZ, "center_frequency_hz": 5e6}
# Names that ShearScope has no layout for, with lengths in wavelengths and frequency in MHz.
BARE_AXES = {
    "z_wl": Z_M / WAVELENGTH_M,
    "x_wl": GRID.x_m / WAVELENGTH_M,
    "PRF": float(RATE_HZ),
    "f0": 5.0,
}


@cache
def echoes(angles=1):
    """IQ (depth, line, frame), with angles taking turns, each of which has its own speckle."""
    motion, _ = push(4000, 0.5, frames=slice(FRAMES))
    displacement = make_interp_spline(GRID.z_m, motion.values)(Z_M)
    white = np.random.default_rng(0).normal(size=(len(Z_M), len(GRID.x_m), 1 + angles, 2)) @ (1, 1j)
    speckle = gaussian_filter(white, (2, 0.6, 0))
    looks = speckle[..., :1] + 0.6 * speckle[..., 1 + np.arange(FRAMES) % angles]
    return (looks * np.exp(-4j * np.pi * displacement / WAVELENGTH_M)).astype(np.complex64)


def plane(elasticity_pa=4000, viscosity_pa_s=0.5, lines=slice(None)):
    """The displacement averaged over 4 mm about the focus, with noise."""
    motion, _ = push(elasticity_pa, viscosity_pa_s, noise_m=5e-8)
    values = motion.values[28:37].mean(axis=0)
    return {"displacement_m": values[lines], "x_m": GRID.x_m[lines], "t_s": motion.t_s}
