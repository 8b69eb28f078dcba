import numpy as np
import pytest

from swecore.motion.bmode import DYNAMIC_RANGE_DB, bmode_of
from tests.motion.scenes import analytic_echoes, demodulated, frames_of


@pytest.fixture(scope="module")
def echoes():
    values = analytic_echoes(lambda z, x, frame: 0, 3, samples=1400, lines=12, snr_db=80)
    values[:, 6:] /= 10
    return values


def test_grey_levels_are_decibels(echoes):
    grey = bmode_of(frames_of(echoes.real)).values
    assert len(grey) < 700
    assert (grey[:, :6].mean() - grey[:, 6:].mean()) * DYNAMIC_RANGE_DB == pytest.approx(20, abs=1)


def test_rf_and_iq_give_one_picture(echoes):
    from_rf = bmode_of(frames_of(echoes.real + 5))
    from_iq = bmode_of(frames_of(demodulated(echoes, 5e6)))
    assert np.abs(from_rf.values - from_iq.values).mean() < 0.005


def test_a_blank_first_frame_and_blank_lines(echoes):
    rf = echoes.real.copy()
    rf[..., 0] = rf[:, 0] = np.nan
    grey = bmode_of(frames_of(rf)).values
    assert not grey[:, 0].any()
    assert 0.4 < grey[:, 1:6].mean() < 0.8


def test_no_echoes_are_black():
    assert not bmode_of(frames_of(np.zeros((50, 4, 3), np.int16))).values.any()
