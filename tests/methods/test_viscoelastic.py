import numpy as np
import pytest

from swecore.methods.viscoelastic import moduli_of, plane_wave_of


def test_moduli_and_waves_convert_both_ways():
    wavenumber = 200 * np.pi * np.sqrt(1000 / (2060 + 200j * np.pi * 1.72))
    k, alpha = plane_wave_of(2060, 1.72, 200 * np.pi, 1000)
    assert complex(k, -alpha) == pytest.approx(wavenumber)
    assert moduli_of(k, alpha, 200 * np.pi, 1000) == pytest.approx((2060, 1.72))
