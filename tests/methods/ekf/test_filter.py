import numpy as np
import pytest

from swecore.methods.ekf.filter import track_wave

AMPLITUDE = 8.6e-3


def test_the_filter_agrees_with_a_textbook_one():
    """The paper's state (v, α, k), with its Jacobian taken numerically."""
    d, turn, variance, true, start = 5e-3, 0.0628, 1e-5, 98 + 400j, 110 + 385j

    def phasor(propagation, n=0):
        return AMPLITUDE * np.exp(-propagation * d + 1j * turn * n) / np.sqrt(d)

    def advance(x, n):
        v = x[0] * np.cos(turn) - phasor(complex(*x[1:]), n).imag * np.sin(turn)
        return np.array([v, *x[1:]])

    trace = phasor(true, np.arange(300)).real + np.random.default_rng(0).normal(
        0, variance**0.5, 300
    )
    x, p = np.array([trace[0], 110, 385]), np.diag([variance, 0.01 / d**2, 0.01 / d**2])
    for n, observed in enumerate(trace[1:]):
        f = np.transpose([advance(x + h, n) - advance(x - h, n) for h in 1e-3 * np.eye(3)]) / 2e-3
        x, p = advance(x, n), f @ p @ f.T + np.diag([1e-6 * variance, 0, 0])
        gain = p[0] / (p[0, 0] + variance)
        x, p = x + gain * (observed - x[0]), p - np.outer(gain, p[0])
    inputs = (np.array([each]) for each in (trace, phasor(start), variance, 0.01))
    (loss,), (phase,), (spread,) = track_wave(*inputs, turn)
    assert start + complex(loss, phase) / d == pytest.approx(complex(*x[1:]), rel=1e-6)
    assert spread == pytest.approx((p[1, 1] + p[2, 2]) / 2 * d**2, rel=1e-4)
    assert complex(*x[1:]) == pytest.approx(true, rel=0.005)
