import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from swecore.motion.blanks import mended, recorded_frames


def ramps():
    return np.broadcast_to(np.arange(40, dtype=np.float32), (2, 3, 40)).copy()


def test_padding_and_empty_frames_are_blank_but_a_reference_frame_is_not():
    values = ramps()
    values[..., 10], values[..., 20], values[..., 35:], values[0, 0] = np.nan, 0, 0, np.nan
    assert np.flatnonzero(~recorded_frames(values)).tolist() == [10, 20, 35, 36, 37, 38, 39]


def test_a_pulse_that_dies_away_to_zero_keeps_its_frames():
    pulse = np.rint(1000 * np.exp(-(((np.arange(40) - 20) / 3) ** 2))).astype(np.int16)
    assert recorded_frames(pulse[None, None]).all()


def test_brief_dropouts_are_bridged_and_long_ones_make_holes():
    values = ramps()
    values[0, 0, 5:8], values[0, 1, 30] = np.nan, np.inf
    values[1, 0, 5:9], values[1, 1, ::5], values[1, 2] = np.nan, np.nan, 7
    before = values.copy()
    found, has_data = mended(values)
    assert has_data.tolist() == [[True] * 3, [False] * 3]
    assert_allclose(found[0], ramps()[0])
    assert not found[1].any()
    assert_array_equal(values, before)
