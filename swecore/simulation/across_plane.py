"""The steady wave from a needle through the image plane, whose motion is across that plane.

A phasor V stands for the velocity Re(V·exp(iωt)), in m/s.
"""

import numpy as np
from scipy import sparse
from scipy.interpolate import RectBivariateSpline

from swecore.data.grid import Grid
from swecore.simulation.algebra import MAX_UNKNOWNS, energy, factorised
from swecore.simulation.phantom import Phantom
from swecore.simulation.sources import NeedleAcross
from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.errors import InputError

_RING_STEP_M = 0.15e-3
_SPOKES = 360
_ABSORBING_RINGS = 24
# Loss on one crossing of the absorbing layer, in nepers.
_LAYER_LOSS = 6.0


def wave_phasor(phantom: Phantom, needle: NeedleAcross, grid: Grid) -> ComplexArray:
    """Solve ∇·(μ∇V) + ρω²V = 0, with μ = μ₁ + iωμ₂ and V given on the needle's surface.

    Finite volumes on rings and spokes about the needle; beyond the scan, a perfectly matched
    layer (radius continued into the complex plane) lets the wave leave.
    """
    z, x = grid.positions
    wanted = np.maximum(np.hypot(z, x), needle.radius_m)
    rings = int((wanted.max() - needle.radius_m) / _RING_STEP_M) + 5
    if rings * _SPOKES > MAX_UNKNOWNS:
        raise InputError("The scan reaches over 100 mm from the needle. Make it smaller.")
    radius = needle.radius_m + np.arange(rings) * _RING_STEP_M
    field = needle.amplitude * _on_rings(phantom, 2 * np.pi * needle.frequency_hz, radius)

    # Three turns, so that the spline is periodic over the middle one.
    angle = np.arange(-_SPOKES, 2 * _SPOKES) * 2 * np.pi / _SPOKES
    real, imaginary = (
        RectBivariateSpline(radius, angle, np.tile(part, 3)).ev(wanted, np.arctan2(z, x))
        for part in (field.real, field.imag)
    )
    return real + 1j * imaginary


def pointwise_phasor(phantom: Phantom, needle: NeedleAcross, grid: Grid) -> ComplexArray:
    """V = A·exp(−αd − ikd)/√d at a distance d from the needle's surface (Tran et al. 2021).

    Each point takes k and α from its own tissue as if the whole path had it, so this is not a
    physical wave where the tissue varies. Points within the needle are zero.
    """
    z, x = grid.positions
    omega = 2 * np.pi * needle.frequency_hz
    wavenumber = omega * np.sqrt(phantom.density_kg_m3 / _modulus(phantom, omega, z, x))
    distance = np.hypot(z, x) - needle.radius_m
    outside = distance > 1e-9
    distance = np.where(outside, distance, 1.0)
    return outside * needle.amplitude * np.exp(-1j * wavenumber * distance) / np.sqrt(distance)


def _modulus(phantom: Phantom, omega: float, z_m: FloatArray, x_m: FloatArray) -> ComplexArray:
    tissue = phantom.at(z_m, x_m)
    return tissue.elasticity_pa + 1j * omega * tissue.viscosity_pa_s


def _on_rings(phantom: Phantom, omega: float, radius: FloatArray) -> ComplexArray:
    """The phasor at (ring, spoke) when it is 1 on the first ring."""
    turn = 2 * np.pi / _SPOKES
    angle = np.arange(_SPOKES) * turn
    held = np.pad(radius, (0, _ABSORBING_RINGS), mode="edge")[:, None]
    modulus = _modulus(phantom, omega, held * np.sin(angle), held * np.cos(angle))
    wavenumber = omega * np.sqrt(phantom.density_kg_m3 / modulus[-1]).mean()
    into = np.arange(1, _ABSORBING_RINGS + 1)
    layer = into * _RING_STEP_M - 1j * _LAYER_LOSS / wavenumber * (into / _ABSORBING_RINGS) ** 3
    r = np.r_[radius, radius[-1] + layer][:, None]
    width = np.gradient(r, axis=0)

    # Neighbours conduct in series, hence harmonic means.
    outwards = 2 / (1 / modulus[1:] + 1 / modulus[:-1]) * turn / np.log(r[1:] / r[:-1])
    around = 2 / (1 / modulus + 1 / np.roll(modulus, -1, axis=1)) * width / (r * turn)
    next_ring = sparse.eye_array(len(r) - 1, len(r), k=1) - sparse.eye_array(len(r) - 1, len(r))
    same = sparse.eye_array(_SPOKES)
    next_spoke = sparse.eye_array(_SPOKES, k=1) + sparse.eye_array(_SPOKES, k=1 - _SPOKES) - same
    radial = sparse.kron(next_ring, same, format="csr")
    angular = sparse.kron(sparse.eye_array(len(r)), next_spoke, format="csr")
    inertia = phantom.density_kg_m3 * omega**2 * np.repeat(r * width * turn, _SPOKES)
    matrix = (
        energy(radial, outwards) + energy(angular, around) - sparse.diags_array(inertia)
    ).tocsr()

    load = -matrix[_SPOKES:, :_SPOKES].sum(axis=1)
    free = factorised(matrix[_SPOKES:, _SPOKES:]).solve(load)
    return np.r_[np.ones(_SPOKES), free].reshape(-1, _SPOKES)[: len(radius)]
