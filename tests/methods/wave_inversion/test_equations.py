"""Exact waves must satisfy the discrete equations at their own modulus, and at no other."""

import numpy as np
import pytest
from scipy.special import hankel2, jv

from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.methods.wave_inversion.equations import antiplane, in_plane
from tests.methods.wave_inversion.fields import field_of

MM, DENSITY, OMEGA = 1e-3, 1000, 2 * np.pi * 200
MODULUS = 3000 + 1.5j * OMEGA
WAVENUMBER = OMEGA * np.sqrt(DENSITY / MODULUS)


def axisymmetric(rows, radii, dz, dr, clearance_m):
    width = np.broadcast_to(np.arange(radii + 1) * dr, (rows, radii + 1))
    return in_plane(width, dz, np.full(rows, dr), width[:, 1:] > clearance_m)


def best_modulus(equations, field):
    elastic, inertial = (
        form.tests @ field_of(equations, form, field)
        for form in (equations.stiffness, equations.inertia)
    )
    return DENSITY * OMEGA**2 * np.vdot(elastic, inertial) / np.vdot(elastic, elastic)


@pytest.mark.parametrize("tilt_rad", [0, 0.5, 1.0])
def test_a_conical_wave_gives_its_modulus_though_radial_motion_is_unmeasured(tilt_rad):
    z, r = np.arange(30)[:, None] * 0.6 * MM, (np.arange(24) + 0.5) * 0.6 * MM
    along, outwards = WAVENUMBER * np.sin(tilt_rad), WAVENUMBER * np.cos(tilt_rad)
    field = jv(0, outwards * r) * np.exp(-1j * along * z)
    equations = axisymmetric(30, 24, 0.6 * MM, 0.6 * MM, 1.5 * MM)
    assert best_modulus(equations, field) == pytest.approx(MODULUS, rel=0.012)


def conical_wave(offset_m, along_m, beam_rad):
    """The part of an exact wave about an axis that lies at `beam_rad` from it, outwards."""
    along, outwards = WAVENUMBER * np.sin(0.4), WAVENUMBER * np.cos(0.4)
    axial, radial = jv(0, outwards * offset_m), 1j * along / outwards * jv(1, outwards * offset_m)
    return (axial * np.cos(beam_rad) + radial * np.sin(beam_rad)) * np.exp(-1j * along * along_m)


@pytest.mark.parametrize("tilt_rad", [-0.4, 0.25])
def test_a_wave_about_a_tilted_axis_gives_its_modulus(tilt_rad):
    cell, sin, cos = 0.4 * MM, np.sin(tilt_rad), np.cos(tilt_rad)
    z, edges = np.arange(-20, 20)[:, None] * cell, np.arange(-10, 41) * cell
    x = edges[1:] - cell / 2
    field = conical_wave(x * cos - z * sin, z * cos + x * sin, -tilt_rad)
    width = edges * cos - z * sin
    equations = in_plane(width, cell, np.full(40, cell), width[:, 1:] > 2 * MM)
    assert best_modulus(equations, field) == pytest.approx(MODULUS, rel=0.012)


def test_a_wave_seen_along_the_beams_of_a_sector_gives_its_modulus():
    depth, turn = (25 + 0.4 * np.arange(40)[:, None]) * MM, 0.012
    edges = np.arange(41) * turn
    angle = edges[1:] - turn / 2
    field = conical_wave(depth * np.sin(angle), depth * np.cos(angle), angle)
    width = depth * np.sin(edges)
    equations = in_plane(width, 0.4 * MM, depth[:, 0] * turn, width[:, 1:] > 2 * MM)
    assert best_modulus(equations, field) == pytest.approx(MODULUS, rel=0.012)


@pytest.mark.parametrize(
    "grid",
    [
        PolarGrid(np.radians(np.arange(20.0)), (1 + 0.3 * np.arange(40)) * MM),
        CartesianGrid((2 + 0.4 * np.arange(25)) * MM, (3 + 0.3 * np.arange(30)) * MM),
    ],
)
def test_the_hankel_wave_gives_its_modulus(grid):
    field = hankel2(0, WAVENUMBER * np.hypot(*grid.positions))
    assert best_modulus(antiplane(grid), field) == pytest.approx(MODULUS, rel=0.005)
