import numpy as np
import pytest

from swecore.data.acquisition import Frames, Signal
from swecore.data.setup import Setup
from swecore.motion.timing import even_motion
from swecore.motion.tracking import Tracked
from swecore.support.errors import InputError
from tests.motion.scenes import image_grid

GRID = image_grid(2, 3)
T_S = np.arange(40) / 2000


def wave(t_s):
    return np.broadcast_to(np.sin(300 * t_s), (*GRID.shape, t_s.shape[-1])).copy()


def evened(values, t_s, line_delay_s=None, **setup):
    tracked = Tracked(Frames(Signal.DISPLACEMENT, values, GRID), np.ones(GRID.shape))
    return even_motion(tracked, t_s, line_delay_s, Setup(**setup))


def test_even_frames_pass_unchanged():
    np.testing.assert_array_equal(evened(wave(T_S), T_S).values, wave(T_S).astype(np.float32))


def test_a_clean_movie_is_not_copied():
    values = wave(T_S).astype(np.float32)
    assert evened(values, T_S).values is values


def test_jittered_frames_are_resampled():
    t_s = T_S + 5e-5 * np.sin(np.arange(40))
    motion = evened(wave(t_s), t_s)
    assert np.ptp(np.diff(motion.t_s)) < 1e-12
    np.testing.assert_allclose(motion.values, wave(motion.t_s), atol=1e-4)


def test_a_gap_and_blank_frames_are_bridged_alike():
    kept = np.r_[:5, 8:40]
    blanked = wave(T_S)
    blanked[..., 5:8] = np.nan
    motion = evened(wave(T_S[kept]), T_S[kept])
    np.testing.assert_allclose(motion.values, wave(T_S), atol=0.05)
    np.testing.assert_array_equal(evened(blanked, T_S).values, motion.values)


def test_a_vibration_is_carried_exactly_across_a_gap():
    kept = np.r_[:10, 25:40]
    motion = evened(wave(T_S[kept]), T_S[kept], vibration_frequency_hz=300 / (2 * np.pi))
    np.testing.assert_allclose(motion.values, wave(T_S), atol=1e-5)


def test_reference_frames_from_long_before_are_left_out():
    t_s = np.r_[-0.1, -0.0995, T_S] + 1e-3
    np.testing.assert_allclose(evened(wave(t_s), t_s).values, wave(t_s[2:]), atol=1e-6)


def test_firing_delays_are_undone():
    delay_s = np.array([0, 1e-4, 3e-4])
    motion = evened(wave(T_S + delay_s[:, None]), T_S, delay_s)
    np.testing.assert_allclose(motion.values[..., 1:], wave(T_S)[..., 1:], atol=1e-4)


def test_blank_pixels_have_no_quality():
    values = wave(T_S)
    values[0, 0], values[1, 2, 7:20] = 3, np.nan
    motion = evened(values, T_S)
    assert motion.quality.tolist() == [[0, 1, 1], [1, 1, 0]]
    assert np.isfinite(motion.values).all()


@pytest.mark.parametrize(
    ("frames", "t_s", "cause"),
    [(2, T_S[:2], "only 2 frames"), (40, None, "frame rate"), (40, T_S + (T_S > 0.01), "pause")],
)
def test_unusable_times_are_explained(frames, t_s, cause):
    with pytest.raises(InputError, match=cause):
        evened(wave(T_S[:frames]), t_s)
