"""Vibrations as labs record them: of several frequencies, in four phases, or backwards."""

import numpy as np
import pytest
from scipy.special import hankel2

from swecore.io.inputs import Input
from swecore.motion.phasor import fit_phasor
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from tests.motion.scenes import image_grid

GRID = image_grid(40, 80)
T_S = np.arange(120) / 4000
SOURCE_M = 11e-3


def phasor(frequency_hz):
    omega = 2 * np.pi * frequency_hz
    wavenumber = omega * np.sqrt(1000 / (4000 + 0.8j * omega))
    return 1e-5 * hankel2(0, wavenumber * np.abs(GRID.positions[1] - SOURCE_M).clip(6e-4))


def movie(frequencies_hz, t_s=T_S):
    values = sum((phasor(f)[..., None] * np.exp(2j * np.pi * f * t_s)).real for f in frequencies_hz)
    return values + 3e-8 * np.random.default_rng(0).standard_normal(values.shape)


def wave_of(tmp_path, values, t_s=T_S, **scalars):
    np.savez(tmp_path / "a.npz", displacement_m=values, t_s=t_s, **GRID.axes, **scalars)
    return Pipeline().waves(Input(path=str(tmp_path / "a.npz")), Settings())[0]


def error_of(motion):
    frequency_hz = motion.setup.vibration_frequency_hz
    found = fit_phasor(motion.values, motion.t_s, frequency_hz).amplitude
    return np.linalg.norm(abs(found) - abs(phasor(frequency_hz))) / np.linalg.norm(found)


@pytest.mark.parametrize("is_stated", [True, False])
@pytest.mark.parametrize("frequencies_hz", [[150], [120, 175], [110, 220, 313]])
def test_each_frequency_is_a_wave_of_its_own(tmp_path, frequencies_hz, is_stated):
    stated = {"vibration_frequency_hz": frequencies_hz} if is_stated else {}
    wave = wave_of(tmp_path, movie(frequencies_hz), **stated)
    assert wave.survey.fault is None
    assert wave.survey.source_x_m == pytest.approx(SOURCE_M, abs=1e-4)
    assert bool(wave.survey.findings) != is_stated
    parts = [each.motion for each in wave.at_each_frequency()]
    found_hz = sorted(each.setup.vibration_frequency_hz for each in parts)
    assert found_hz == pytest.approx(frequencies_hz, rel=1e-3)
    assert max(map(error_of, parts)) < 0.005


def test_one_wrong_frequency_among_several_is_named(tmp_path):
    wave = wave_of(tmp_path, movie([120, 200]), vibration_frequency_hz=[120, 300])
    assert "300 Hz is not in the data" in wave.survey.fault.message


@pytest.mark.parametrize("phases", [4, 5, 8])
def test_a_few_phases_of_one_period_are_enough(tmp_path, phases):
    t_s = np.arange(phases) / phases / 150
    wave = wave_of(tmp_path, movie([150], t_s), t_s, vibration_frequency_hz=150)
    assert (wave.survey.fault, wave.survey.findings) == (None, ())
    assert wave.survey.source_x_m == pytest.approx(SOURCE_M, abs=1e-4)
    assert wave.survey.speed_m_s == pytest.approx(2, rel=0.2)
    assert error_of(wave.motion) < 0.01
    noise = fit_phasor(wave.motion.values, t_s, 150).noise_variance
    assert np.sqrt(np.quantile(noise, [0.05, 0.95])) == pytest.approx([3e-8] * 2, rel=0.3)


def test_a_vibration_played_backwards_is_turned_round(tmp_path):
    wave = wave_of(tmp_path, movie([150])[..., ::-1], vibration_frequency_hz=150)
    np.testing.assert_array_equal(wave.motion.values, movie([150]).astype(np.float32))
    assert wave.survey.source_x_m == pytest.approx(SOURCE_M, abs=1e-4)
    assert "backwards" in wave.survey.findings[0].message
