"""The exact wave of a line push of finite length in an incompressible Kelvin–Voigt solid."""

from functools import cache

import numpy as np
from scipy.special import kv

from swecore.data.acquisition import Signal
from swecore.data.grid import CartesianGrid
from swecore.data.motion import Motion
from swecore.data.roi import Rectangle, Roi
from swecore.data.setup import Setup
from swecore.data.source import Source
from swecore.motion.survey import Survey
from swecore.support.units import MM, UM

DENSITY = 1000.0
RATE_HZ, FRAMES = 8000, 160
FOCUS_M = 20 * MM
# The push is at x = 0, between two lines.
GRID = CartesianGrid(np.arange(4, 36.1, 0.5) * MM, (np.arange(-40, 56) + 0.5) * 0.3 * MM)


@cache
def _displacement(elasticity_pa, viscosity_pa_s, length_m):
    """For each axial wavenumber a, the shear wave q²K₀(qr) less the flow a²K₀(ar), over ρs².

    K₀(qr) is the outgoing Hankel function of κ = −iq. A complex frequency keeps the wave's long
    tail from wrapping round. The push is Gaussian in depth and as brief as a 1 mm beam allows.
    """
    count, decay = 2 * FRAMES, 3 * RATE_HZ / FRAMES
    s = decay + 2j * np.pi * np.fft.rfftfreq(count, 1 / RATE_HZ)
    axial = (np.arange(12) + 0.5) / 3 / length_m
    radius, column = np.unique(np.abs(GRID.x_m).round(9), return_inverse=True)
    a, r = axial[:, None, None], radius[:, None]
    q = np.sqrt(a**2 + DENSITY * s**2 / (elasticity_pa + s * viscosity_pa_s))
    width_s = max(0.4 * MM / np.sqrt(elasticity_pa / DENSITY), 1.5e-4)
    pulse = np.exp((s * width_s) ** 2 / 2 - 3 * width_s * s)
    modes = np.fft.irfft(pulse * (q**2 * kv(0, q * r) - a**2 * kv(0, a * r)) / s**2)[..., :FRAMES]
    modes *= np.exp(decay * np.arange(FRAMES) / RATE_HZ)
    in_depth = np.cos(np.outer(GRID.z_m - FOCUS_M, axial)) * np.exp(-((axial * length_m) ** 2) / 2)
    field = np.tensordot(in_depth, modes[:, column], 1)
    return field * 5 * UM / field[:, np.abs(GRID.x_m - 4 * MM).argmin()].max()


def push(
    elasticity_pa,
    viscosity_pa_s=0.0,
    *,
    length_m=7 * MM,
    noise_m=0.0,
    drift_m_s=0.0,
    frames=slice(None),
    seed=0,
):
    """Motion and survey of a wave that peaks at 5 µm, 4 mm from the push. `length_m` is an SD."""
    t_s = (np.arange(FRAMES) / RATE_HZ)[frames]
    values = _displacement(elasticity_pa, viscosity_pa_s, length_m)[..., frames] + drift_m_s * t_s
    values += noise_m * np.random.default_rng(seed).standard_normal(values.shape)
    motion = Motion(
        values=np.ascontiguousarray(values - values[..., :1], np.float32),
        signal=Signal.DISPLACEMENT,
        quality=np.ones(GRID.shape, np.float32),
        grid=GRID,
        t_s=t_s,
        setup=Setup(source="push"),
    )
    return motion, Survey((Source("push", 0.0),), np.sqrt(elasticity_pa / DENSITY))


def box(left_mm, right_mm, top_mm=16, bottom_mm=24):
    shape = Rectangle(
        x_m=(left_mm + right_mm) / 2 * MM,
        z_m=(top_mm + bottom_mm) / 2 * MM,
        width_m=(right_mm - left_mm) * MM,
        height_m=(bottom_mm - top_mm) * MM,
    )
    return Roi(name="Box", shape=shape)
