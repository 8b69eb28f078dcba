"""A fault in a few frames costs only those frames, whatever the file held."""

from functools import cache

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, uniform_filter1d

from swecore.data.acquisition import Frames, Signal
from swecore.data.setup import Setup
from swecore.motion.timing import even_motion
from swecore.motion.tracking import Tracked, TrackingParameters, track
from tests.motion.scenes import (
    analytic_echoes,
    cylindrical_pulse,
    demodulated,
    frames_of,
    image_grid,
)

FRAMES = 36
GRID = image_grid(40, 64)
T_S = np.arange(90) / 8000
RNG = np.random.default_rng(3)


def move(z, x, frame):
    return 8e-6 * np.sin(np.pi * frame / (FRAMES - 1)) ** 2 + 0 * z


@cache
def clean_iq():
    return demodulated(analytic_echoes(move, FRAMES, lines=16, snr_db=30), 5e6)


def speckle():
    return np.roll(clean_iq()[::-1, :, :1].conj(), 5, axis=1)


def noise(frames):
    return RNG.standard_normal((*clean_iq().shape[:2], frames, 2)) @ [1, 1j]


def tracked_from(iq):
    """The frames left out, and the error of the rest in µm."""
    found = track(frames_of(iq, 4), Setup(center_frequency_hz=5e6), TrackingParameters())
    values = found.frames.values[2:-2]
    left_out = np.isnan(values).all(axis=(0, 1))
    error = (values - move(0, 0, np.arange(FRAMES)))[..., ~left_out]
    assert found.quality[2:-2].min() > 0.9
    return np.flatnonzero(left_out).tolist(), 1e6 * error.std(axis=-1).mean()


@pytest.mark.parametrize(
    ("frames", "added"),
    [
        ([], lambda: 0),
        ([6, 7], lambda: 2 * noise(2)),
        ([4, 5], lambda: noise(2) * [6, 0.7]),
        ([0], lambda: 10 * noise(1)),
        ([35], lambda: noise(1)),
        ([0, 1], lambda: speckle() * [0.7, 0.3]),
        ([9, 10, 11], lambda: speckle() * [0.3, 0.3, 0.3]),
        ([3], lambda: speckle() * (np.arange(640) < 220)[:, None, None]),
    ],
)
def test_spoilt_echoes_are_left_out(frames, added):
    iq = clean_iq().copy()
    iq[..., frames] += added()
    left_out, error_um = tracked_from(iq)
    assert left_out == frames
    assert error_um < 1.1 * tracked_from(clean_iq())[1]


def test_a_moving_mean_smears_a_spoilt_frame_over_its_neighbours():
    iq = clean_iq().copy()
    iq[..., 8:9] += 3 * noise(1)
    assert tracked_from(uniform_filter1d(iq, 5, axis=-1))[0] == [6, 7, 8, 9, 10]


def test_a_buffer_read_twice_is_left_out():
    iq = clean_iq().copy()
    iq[..., 12] = iq[..., 11]
    assert tracked_from(iq)[0] == [12]


@pytest.mark.parametrize("offset", [0.4, 1.4j, 4 - 4j])
def test_a_constant_added_to_iq_changes_nothing(offset):
    left_out, error_um = tracked_from(clean_iq() + offset)
    assert not left_out
    assert error_um < 1.1 * tracked_from(clean_iq())[1]


def wave(noise_m=3e-8):
    values = cylindrical_pulse(GRID.positions[1] - 5e-3, T_S, 2.0)
    return values + noise_m * RNG.standard_normal(values.shape)


def evened(values, t_s, signal=Signal.DISPLACEMENT, **setup):
    tracked = Tracked(Frames(signal, values, GRID), np.ones(GRID.shape))
    return even_motion(tracked, t_s, None, Setup(**setup))


@pytest.mark.parametrize("noise_m", [0, 3e-8, 1e-6])
def test_clean_motion_keeps_every_frame(noise_m):
    motion = evened(wave(noise_m), T_S)
    assert (len(motion.t_s), motion.findings) == (len(T_S), ())


def test_motion_starts_after_the_push_and_its_reverberation():
    values = np.concatenate([wave()[..., :1].repeat(4, -1), wave()], axis=-1)
    values[..., :4] += 3e-8 * RNG.standard_normal((*GRID.shape, 4))
    stray = gaussian_filter(RNG.standard_normal(GRID.shape), 0.8)
    values[..., 4:6] += stray[..., None] * [4e-6, 2e-6]
    t_s = np.r_[np.arange(-4, 0) / 8000, T_S + 5e-4] + 1
    motion = evened(values, t_s)
    np.testing.assert_allclose(motion.t_s, t_s[6:])
    np.testing.assert_array_equal(motion.values, values[..., 6:].astype(np.float32))
    assert "2 of 94 frames" in motion.findings[0].message


@pytest.mark.parametrize("signal", [Signal.DISPLACEMENT, Signal.VELOCITY])
@pytest.mark.parametrize("lost", [[20], [45], [30, 31], [18, 50]])
def test_lost_frames_are_found_and_bridged(lost, signal):
    values = wave()
    motion = evened(np.delete(values, lost, -1), T_S[: -len(lost)], signal)
    np.testing.assert_allclose(motion.t_s, T_S, atol=1e-9)
    assert np.std(motion.values - values) < 0.02 * values.std()
    assert f"after frame {lost[0]}" in motion.findings[0].message


def test_a_frame_lost_from_a_vibration_is_found():
    phase = 2 * np.pi * 900 * T_S - 900 * GRID.positions[1][..., None]
    values = 1e-6 * np.cos(phase) + 5e-8 * RNG.standard_normal(phase.shape)
    motion = evened(np.delete(values, 40, -1), T_S[:-1], vibration_frequency_hz=900)
    np.testing.assert_allclose(motion.values, values, atol=4e-7)
