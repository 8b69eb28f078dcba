import numpy as np
import pytest
from scipy.signal import detrend

from swecore.motion.drift import commonest_drift, lasting_drift, noise_level, without_trend


def test_the_trend_is_scipys():
    traces = np.random.default_rng(0).standard_normal((3, 4, 50)).cumsum(axis=-1)
    np.testing.assert_allclose(without_trend(traces), detrend(traces), atol=1e-12)


def test_the_noise_level_ignores_a_pulse_and_drift():
    n = np.arange(200)
    traces = (
        100 * np.exp(-(((n - 60) / 12) ** 2)) + n + np.random.default_rng(0).normal(0, 2, (99, 200))
    )
    assert noise_level(traces).mean() == pytest.approx(2, rel=0.04)


@pytest.mark.parametrize("drift_of", [commonest_drift, lasting_drift])
def test_drift_is_found_under_a_passing_pulse(drift_of):
    n = np.arange(160)
    pulses = 100 * np.exp(-(((n - np.arange(20, 140)[:, None]) / 4) ** 2))
    assert drift_of(pulses - 0.3 * n) == pytest.approx(-0.3, rel=0.01)
