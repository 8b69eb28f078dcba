from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d

from swecore.motion.beamforming import beamform, grid_for, mean_frequency_hz
from swecore.motion.compounding import compounded, steering_of
from swecore.support.errors import InputError
from tests.motion.plane_waves import CARRIER, WAVELENGTH, analytic_echoes, brightest, channels_of

POINT = (1.05e-3, 11e-3)


@pytest.mark.parametrize(
    "sampling",
    [
        {},
        {"rate": 31.25e6, "first_s": 5e-6},
        {"rate": 20e6 / 3, "bandwidth": 0.2},
        {"rate": 4e6, "bandwidth": 0.15},
    ],
)
def test_every_angle_focuses_a_point_in_its_place_and_in_phase(sampling):
    channels = channels_of([[POINT]] * 3, [-0.15, 0, 0.15], **sampling)
    iq = beamform(channels, grid := grid_for(channels))
    for firing in range(3):
        assert_allclose(brightest(iq[..., firing], grid), POINT, atol=2e-5)
    peak = iq[grid.cells_at(POINT[1], POINT[0])[:2]]
    assert np.abs(np.angle(peak * np.exp(4j * np.pi * POINT[1] / WAVELENGTH))).max() < 0.1
    aperture = POINT[1] / 1.5 / 0.3e-3
    assert_allclose(np.abs(peak), 0.8 * aperture, rtol=0.15)


def test_motion_away_from_the_probe_turns_the_phase_back():
    channels = channels_of([[POINT], [np.add(POINT, (0, 5e-6))]], [0])
    iq = beamform(channels, grid := grid_for(channels))
    turn = np.angle(np.vdot(*iq[grid.cells_at(POINT[1], POINT[0])[:2]]))
    assert -turn * WAVELENGTH / (4 * np.pi) == pytest.approx(5e-6, rel=0.03)


def test_iq_channels_give_the_picture_that_rf_gives():
    rf = channels_of([[POINT]], [0.1])
    t_s = np.arange(0, len(rf.samples), 2) / 20e6
    baseband = analytic_echoes([POINT], rf.element_x_m, t_s, 0.1)
    baseband *= np.exp(-2j * np.pi * 5.2e6 * t_s[:, None])
    iq = replace(rf, samples=baseband[..., None], sampling_frequency_hz=10e6, demodulation_hz=5.2e6)
    expected = beamform(rf, grid := grid_for(rf))
    assert np.abs(beamform(iq, grid) - expected).max() < 0.03 * np.abs(expected).max()
    assert mean_frequency_hz(rf.samples, 20e6) == pytest.approx(CARRIER, rel=0.01)


def test_compounding_spans_no_gap_and_no_blank_frame():
    t_s = np.r_[-4:0, 3:13].astype(float)
    echoes = np.broadcast_to(t_s + 100 * (np.arange(14) % 3), (2, 2, 14)).copy()
    echoes[..., 9] = 0
    values, times = compounded(echoes, t_s, np.arange(14) % 3)
    assert_allclose(times, [-3, -2, *range(4, 12)])
    assert_allclose(values[0, 0], np.where(abs(times - 8) <= 1, 0, times + 100), rtol=1e-6)
    with pytest.raises(InputError, match="never follow one another"):
        compounded(echoes, t_s, np.arange(14) // 5)


def speckle(seed, shift_m=0.0):
    """RF (depth, line, frame) at λ/8, moved by `shift_m` in each frame."""
    z = np.arange(600)[:, None, None] * WAVELENGTH / 8
    scatterers = np.random.default_rng(seed).normal(size=(600, 10, 1))
    spectrum = np.fft.rfft(scatterers, axis=0)
    k = 2 * np.pi * np.fft.rfftfreq(600, z[1, 0, 0])[:, None, None]
    pulse = np.exp(-(((k * WAVELENGTH / (4 * np.pi) - 1) / 0.36) ** 2))
    return np.fft.irfft(spectrum * pulse * np.exp(-1j * k * shift_m), axis=0)


@pytest.mark.parametrize(("angles", "change"), [(2, 0.1), (3, 0.3), (5, 2.0), (9, 0.3)])
def test_angles_in_turn_are_recognised(angles, change):
    shift_m = 10e-6 * gaussian_filter1d(np.random.default_rng(0).normal(size=60), 3)
    looks = np.array(
        [speckle(0, shift_m) + change * speckle(1 + n, shift_m) for n in range(angles)]
    )
    labels = np.arange(60) % angles
    echoes = np.moveaxis(looks[labels, :, :, np.arange(60)], 0, -1)
    assert_array_equal(steering_of(echoes), labels)


@pytest.mark.parametrize("period", [2, 3, 4, 8, 12])
@pytest.mark.parametrize("amplitude_m", [1e-6, 1e-5, 3.5e-5])
@pytest.mark.parametrize("noise", [0, 0.05, 1])
def test_a_vibration_is_not_taken_for_angles(period, amplitude_m, noise):
    echoes = speckle(0, amplitude_m * np.cos(2 * np.pi * np.arange(60) / period))
    echoes += noise * echoes.std() * np.random.default_rng(1).normal(size=echoes.shape)
    assert not steering_of(echoes).any()
