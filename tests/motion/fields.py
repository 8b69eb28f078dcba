"""Exact waves of line forces in a uniform, incompressible, viscous solid, in three dimensions."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.special import j0, j1

from swecore.data.grid import CartesianGrid

MM = 1e-3
GRID = CartesianGrid(np.arange(4, 36, 0.4) * MM, (np.arange(112) - 55.5) * 0.3 * MM)
MIDDLE_M = GRID.z_m.mean()


def line_force(t_s, speed=2.0, viscosity=0.3, radius_m=0.6 * MM, length_m=9 * MM, lasts_s=2e-4):
    """Returns u(x_m, angle, grid, beam): the beam's component of a Gaussian force's wave.

    Each plane wave in the force is a damped oscillator, and the pressure removes its compression.
    The force follows sin² for `lasts_s`.
    """
    kr = (np.arange(260) + 0.5) * 20.0
    ks = (np.arange(14) + 0.5) * 0.3 / length_m
    r_m, s_m = np.arange(0, 70 * MM, 0.15 * MM), np.arange(-50, 50.1, 1.0) * MM
    k2 = kr[:, None] ** 2 + ks**2
    damping = viscosity / 1000 * k2 / 2
    root = np.sqrt((damping**2 - speed**2 * k2).astype(complex))[..., None]
    response, turn = 0, 2 * np.pi / lasts_s
    pushed_s = t_s.clip(0, lasts_s)
    for way in (1, -1):
        rate = way * root - damping[..., None]
        for share, w in ((0.5, 0), (-0.25, 1j * turn), (-0.25, -1j * turn)):
            ends = np.exp(w * pushed_s + rate * (t_s.clip(0) - pushed_s)) - np.exp(
                rate * t_s.clip(0)
            )
            response = response + way * share * ends / (w - rate) / root
    force = kr[:, None] * np.exp(-((kr[:, None] * radius_m) ** 2 + (ks * length_m) ** 2) / 2) / k2
    modes = response.real * force[..., None]
    sums = "rk,kst,zs->rzt"
    along = np.einsum(
        sums, j0(np.outer(r_m, kr)) * kr**2, modes, np.cos(np.outer(s_m, ks)), optimize=True
    )
    outward = np.einsum(
        sums, j1(np.outer(r_m, kr)) * kr, modes, np.sin(np.outer(s_m, ks)) * ks, optimize=True
    )
    scale = 2e-5 / np.abs(along).max()

    def seen(x_m, angle=0.0, grid=GRID, beam=0.0, z_m=MIDDLE_M):
        z, x = grid.positions
        offset = (x - x_m) * np.cos(angle) - (z - z_m) * np.sin(angle)
        s = (x - x_m) * np.sin(angle) + (z - z_m) * np.cos(angle)
        at = [np.abs(offset) / r_m[1], (s - s_m[0]) / MM]
        a, b = (
            np.stack([map_coordinates(f, at, order=1) for f in np.moveaxis(each, -1, 0)], axis=-1)
            for each in (along, outward)
        )
        between = np.broadcast_to(angle - beam, offset.shape)[..., None]
        return scale * (a * np.cos(between) - b * np.sign(offset)[..., None] * np.sin(between))

    return seen


def with_speckle_noise(values, noise_m, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).standard_normal(values.shape), (1, 1, 0))
    return values + noise_m * noise / noise.std()
