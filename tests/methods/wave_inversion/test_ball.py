"""The exact series against the limits that are known in closed form."""

import numpy as np
import pytest
from scipy.special import jv, jvp

from swecore.methods.wave_inversion.ball import bessel, scattered_wave

RADIUS_M, HOST_PA, DEGREES = 4e-3, 5e3, 14
ORDERS = np.arange(-DEGREES, DEGREES + 1)


def whole_wave(frequency_hz, ball_pa, r_m):
    """The radial and azimuthal motion (r, order), and the incident wave's radial motion."""
    omega, r_m = np.array([2 * np.pi * frequency_hz + 0j]), np.array(r_m)
    moduli = np.array([HOST_PA + 0j]), np.array([ball_pa + 0j])
    radial, azimuthal = scattered_wave(omega, moduli, 1000, RADIUS_M, r_m, DEGREES)
    k = omega * np.sqrt(1000 / HOST_PA)
    incident = 1j * ORDERS * jv(ORDERS, k * r_m[:, None]) / r_m[:, None]
    return radial[0] + incident, azimuthal[0] - k * jvp(ORDERS, k * r_m[:, None]), incident


@pytest.mark.parametrize("contrast", [0.3, 1, 4])
def test_a_slow_wave_strains_the_ball_as_eshelby_found(contrast):
    radial, _, incident = whole_wave(5, contrast * HOST_PA, [1e-3, 3e-3])
    shear = DEGREES + 2
    assert radial[:, shear] / incident[:, shear] == pytest.approx(5 / (3 + 2 * contrast), rel=0.01)


def test_a_rigid_ball_only_shifts_and_turns():
    radial, azimuthal, incident = whole_wave(300, 1e6 * HOST_PA, [1e-3, 3e-3])
    assert radial[0, DEGREES + 1] == pytest.approx(radial[1, DEGREES + 1], rel=1e-3)
    assert azimuthal[1, DEGREES] == pytest.approx(3 * azimuthal[0, DEGREES], rel=1e-3)
    assert abs(radial[:, abs(ORDERS) > 1]).max() < 1e-4 * abs(incident).max()


def test_the_motion_is_continuous_at_the_surface():
    radial, azimuthal, _ = whole_wave(400, 1500 + 900j, RADIUS_M + np.array([-1e-9, 1e-9]))
    np.testing.assert_allclose(radial[0], radial[1], atol=0.01)
    np.testing.assert_allclose(azimuthal[0], azimuthal[1], atol=0.01)


def test_the_bessel_functions_are_scipys():
    x = np.array([1e-3, 0.5 - 0.1j, 2.4048, 9 - 3j, 60 - 5j])[:, None] + 0j
    np.testing.assert_allclose(bessel(x, DEGREES), jv(ORDERS, x), rtol=1e-8)
