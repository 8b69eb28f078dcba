import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.io.axes import even_axis, without_rounding
from swecore.support.errors import InputError
from tests.io.lab_files import MOVIE, PLAIN, T_S, opened, save

LINES_M = (np.arange(128) - 63.5) * 0.3048e-3
RF_DEPTHS_M = 5e-3 + np.arange(2000) * 19.25e-6
ANGLES = np.radians(np.arange(91))


@pytest.mark.parametrize(
    ("name", "axis", "saved"),
    [
        ("lateral", LINES_M, LINES_M.round(4)),
        ("lateral", LINES_M[::-1], LINES_M[::-1].round(4).astype(np.float32)),
        ("depth", RF_DEPTHS_M, RF_DEPTHS_M.round(5)),
        ("angle", ANGLES, ANGLES.round(2)),
    ],
)
def test_a_rounded_axis_gets_its_true_positions_back(name, axis, saved):
    found = even_axis(name, saved.astype(float), len(axis))
    assert_allclose(found, axis, rtol=0, atol=0.03 * abs(axis[1] - axis[0]))


@pytest.mark.parametrize("pitch_m", [1e-4, 2e-4, 3e-4, 0.3048e-3])
@pytest.mark.parametrize("missing", [1, 40])
def test_a_missing_line_is_not_taken_for_rounding(pitch_m, missing):
    with pytest.raises(InputError, match="unevenly"):
        even_axis("lateral", np.delete(np.arange(81) * pitch_m, missing), 80)


@pytest.mark.parametrize("saved", [lambda t: t.round(4), lambda t: t.astype(np.float32)])
def test_rounded_times_are_evened(saved):
    t_s = 1000 + np.arange(160) / 8000
    assert_allclose(without_rounding(saved(t_s).astype(float)), t_s, rtol=0, atol=2e-5)


def test_a_dropped_frame_is_not_taken_for_rounding():
    t_s = np.delete(np.arange(100) / 10e3, 50)
    assert_array_equal(without_rounding(t_s), t_s)


def test_rounded_times_agree_with_the_stated_rate(tmp_path):
    t_s, movie = np.arange(10 * len(T_S)) / 8000, np.tile(MOVIE, 10)
    variables = PLAIN | {"velocity_m_s": movie, "t_s": t_s.round(4), "frame_rate_hz": 8000}
    assert_allclose(opened(save(tmp_path, "h5", variables)).t_s, t_s, atol=1e-5)
