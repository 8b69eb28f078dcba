"""The paper's filter written out for filterpy, in the paper's own state (v, α, k)."""

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from swecore.methods.ekf.filter import PROCESS_NOISE


class WaveFilter(ExtendedKalmanFilter):
    def predict_x(self, u):
        amplitude, d, omega_t, turn = u
        v, alpha, k = self.x
        wave = amplitude * np.exp(-alpha * d + 1j * (omega_t - k * d)) / np.sqrt(d) * np.sin(turn)
        self.F[0] = np.cos(turn), d * wave.imag, d * wave.real
        self.x = np.array([v * np.cos(turn) - wave.imag, alpha, k])


def filtered(trace, amplitude, d, turn, start, noise_variance, prior_variance):
    """α + ik from `start`, whose `prior_variance` is that of αd and of kd."""
    ekf, jacobian = WaveFilter(dim_x=3, dim_z=1), np.array([[1.0, 0, 0]])
    ekf.x = np.array([trace[0], start.real, start.imag])
    ekf.P = np.diag([noise_variance, prior_variance / d**2, prior_variance / d**2])
    ekf.Q, ekf.R = np.diag([PROCESS_NOISE * noise_variance, 0, 0]), np.array([[noise_variance]])
    for n in range(1, len(trace)):
        ekf.predict((amplitude, d, turn * (n - 1), turn))
        ekf.update(trace[n], lambda x: jacobian, lambda x: x[:1])
    return complex(*ekf.x[1:])
