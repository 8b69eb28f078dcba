import numpy as np
import pytest

from swecore.motion.phasor import fit_phasor

T_S = 0.3 + np.arange(57) / 3000
TURN = np.exp(2j * np.pi * 120 * T_S)


def test_it_is_exact_for_a_part_cycle_with_offset_and_drift():
    amplitude = np.array([[1 + 2j, -0.5j]])
    fit = fit_phasor((amplitude[..., None] * TURN).real + 7 - 40 * T_S, T_S, 120)
    np.testing.assert_allclose(fit.amplitude, amplitude, atol=1e-9)


def test_its_variance_is_that_of_its_error():
    fit = fit_phasor(TURN.real + np.random.default_rng(0).normal(0, 0.3, (4000, 57)), T_S, 120)
    assert fit.noise_variance.mean() == pytest.approx(0.09, rel=0.02)
    assert fit.variance.mean() == pytest.approx(np.mean(np.abs(fit.amplitude - 1) ** 2), rel=0.05)
