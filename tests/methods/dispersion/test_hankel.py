import numpy as np
import pytest
from scipy.special import hankel2, hankel2e

from swecore.methods.dispersion.hankel import fit_wavenumbers, hankel_envelope
from swecore.support.units import MM


def test_the_envelope_is_scipys_hankel_function():
    z = np.geomspace(0.7, 60, 50)[:, None] * np.exp(-1j * np.linspace(0, np.pi / 4, 5))
    ratio = hankel_envelope(z) / hankel2e(0, z)
    assert np.abs(ratio / ratio[-1, 0] - 1).max() < 0.005


def test_a_hankel_wave_on_a_trend_gives_its_wavenumber():
    radius_m = np.linspace(2 * MM, 10 * MM, 28)[None]
    k = np.array([400 - 100j, 900 - 0j, 1200 - 600j, 5000 - 300j])
    profiles = hankel2(0, k[:, None] * radius_m)[None] + 0.3 - 0.2j * np.log(radius_m)
    fit = fit_wavenumbers(profiles, 0 * profiles, radius_m, np.ones((1, 28), bool))
    assert fit.radial[0] == pytest.approx(k, rel=3e-3)
