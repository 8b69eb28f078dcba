from dataclasses import replace

import numpy as np
import pytest

from swecore.analysis.dispersion_curve import dispersion_curve
from swecore.support.errors import InputError
from swecore.support.units import UM
from tests.exact_push import DENSITY, box, push


def voigt_speed(omega, elasticity_pa, viscosity_pa_s):
    """The textbook form, in real arithmetic."""
    size = np.hypot(elasticity_pa, omega * viscosity_pa_s)
    return np.sqrt(2 * size**2 / (DENSITY * (elasticity_pa + size)))


def voigt_attenuation(omega, elasticity_pa, viscosity_pa_s):
    size = np.hypot(elasticity_pa, omega * viscosity_pa_s)
    return omega * np.sqrt(DENSITY * (size - elasticity_pa) / (2 * size**2))


@pytest.mark.parametrize("edges_mm", [(3, 12), (-11, -3), (-10, 10)])
@pytest.mark.parametrize("moduli", [(3000, 0.0), (3000, 2.0), (30000, 3.0)])
def test_the_curve_and_its_fit_are_the_tissues(moduli, edges_mm):
    curve = dispersion_curve(*push(*moduli, noise_m=0.01 * UM), box(*edges_mm))
    omega = 2 * np.pi * curve.frequency_hz
    speed, attenuation = voigt_speed(omega, *moduli), voigt_attenuation(omega, *moduli)
    assert len(omega) >= 12
    assert np.median(np.abs(curve.phase_speed_m_s / speed - 1)) < 0.015
    assert np.median(np.abs(curve.attenuation_np_m - attenuation) * speed / omega) < 0.015
    assert curve.elasticity_pa == pytest.approx(moduli[0], rel=0.03)
    assert curve.viscosity_pa_s == pytest.approx(moduli[1], rel=0.04, abs=0.01)
    fitted_speed, fitted_attenuation = curve.fitted(curve.frequency_hz)
    assert fitted_speed == pytest.approx(speed, rel=0.02)
    assert fitted_attenuation == pytest.approx(attenuation, rel=0.04, abs=20)


def test_the_band_narrows_as_noise_grows():
    quiet, loud = (dispersion_curve(*push(3000, 1.0, noise_m=n * UM), box(3, 12)) for n in (0, 0.5))
    assert loud.frequency_hz[-1] < 0.8 * quiet.frequency_hz[-1]
    assert loud.elasticity_pa == pytest.approx(3000, rel=0.08)


def test_each_refusal_gives_its_reason():
    motion, survey = push(3000)
    cases = {
        "side to side": (motion, survey, box(-3, 4)),
        "Widen or move": (motion, survey, box(40, 50)),
        "No clear wave": (*push(3000, noise_m=1e4 * UM), box(3, 12)),
        "source position": (motion, replace(survey, sources=()), box(3, 12)),
    }
    for words, arguments in cases.items():
        with pytest.raises(InputError, match=words):
            dispersion_curve(*arguments)


def test_the_band_decides_the_fit_and_the_slope_but_not_the_points():
    wave = push(3000, 2.0, noise_m=0.01 * UM)
    whole, part = (dispersion_curve(*wave, box(3, 12), band) for band in ((0, np.inf), (100, 300)))
    np.testing.assert_array_equal(part.phase_speed_m_s, whole.phase_speed_m_s)
    fitted_hz = part.frequency_hz[part.in_band]
    assert 100 <= fitted_hz[0] < 125 < 275 < fitted_hz[-1] <= 300
    true = np.polyfit(fitted_hz / 1000, voigt_speed(2 * np.pi * fitted_hz, 3000, 2.0), 1)[0]
    assert part.slope_m_s_per_khz[0] == pytest.approx(true, rel=0.08)
    assert part.elasticity_pa == pytest.approx(3000, rel=0.04)
    assert part.elasticity_pa != whole.elasticity_pa


def test_nothing_is_read_outside_the_measured_frequencies():
    curve = dispersion_curve(*push(3000, 2.0, noise_m=0.01 * UM), box(3, 12), (3000, 4000))
    assert curve.phase_speed_at(150)[0] == pytest.approx(voigt_speed(300 * np.pi, 3000, 2), 0.015)
    assert np.isnan(
        [curve.phase_speed_at(3000)[0], *curve.slope_m_s_per_khz, curve.elasticity_pa]
    ).all()


@pytest.mark.parametrize("edges_mm", [(3, 15), (-12, -3), (-12, 12)])
def test_the_spectrums_ridge_follows_the_true_wavenumber(edges_mm):
    curve = dispersion_curve(*push(3000, 0.5, noise_m=0.01 * UM), box(*edges_mm))
    omega = 2 * np.pi * np.array([200.0, 300, 400])
    ridge = curve.spectrum.ridge(omega / (2 * np.pi))
    assert ridge == pytest.approx(omega / voigt_speed(omega, 3000, 0.5), rel=0.06)


def test_the_slopes_stated_error_covers_its_scatter():
    scores = []
    for seed in range(12):
        curve = dispersion_curve(*push(2000, 1.0, noise_m=0.5 * UM, seed=seed), box(3, 12))
        speed = voigt_speed(2 * np.pi * curve.frequency_hz, 2000, 1.0)
        true = np.polyfit(curve.frequency_hz / 1000, speed, 1, w=1 / curve.speed_error_m_s)[0]
        slope, error = curve.slope_m_s_per_khz
        scores.append((slope - true) / error)
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 1.5
