import numpy as np
import pytest
from scipy.signal import detrend

from swecore.motion.drift import noise_level, without_trend


def test_the_trend_is_scipys():
    traces = np.random.default_rng(0).standard_normal((3, 4, 50)).cumsum(axis=-1)
    np.testing.assert_allclose(without_trend(traces), detrend(traces), atol=1e-12)


def test_the_noise_level_ignores_a_pulse_and_drift():
    n = np.arange(200)
    traces = (
        100 * np.exp(-(((n - 60) / 12) ** 2)) + n + np.random.default_rng(0).normal(0, 2, (99, 200))
    )
    assert noise_level(traces).mean() == pytest.approx(2, rel=0.04)
