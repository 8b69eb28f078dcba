"""The extended Kalman filter of Tran et al. (2021), for many points at once.

With the wave's phasor p = A exp(−αd − i(kd + φ)) / √d, their state equation reads

    v[n] = v[n−1] cos(ωΔt) − Im(p exp(iωt[n−1])) sin(ωΔt)

The state is held as (v, αd, kd), in which every point has the same equation.
"""

import numpy as np

from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.kernel import kernel

# The paper gives none. The process noise of v, as a share of the observation's variance.
# α and k are constants.
PROCESS_NOISE = 1e-6

# Points are filtered side by side. With offsets that are constants the compiler can see that
# these stretches of one buffer never overlap, and uses SIMD.
_LANES = 32
_Y, _R, _V, _A, _K, _RE, _IM, _VV, _VA, _VK, _AA, _AK, _KK, _SIZE = range(0, 14 * _LANES, _LANES)


@kernel
def track_wave(
    observed: FloatArray,
    phasor: ComplexArray,
    noise_variance: FloatArray,
    prior_variance: FloatArray,
    turn_rad: float,
) -> FloatArray:
    """Three rows: each point's correction to αd and to kd, and the mean of their variances.

    observed: (point, time), in m/s or m; `phasor` shares its unit, and `noise_variance` (point,)
        has its square.
    phasor: p exp(iωt[0]), for the starting values of α and k.
    prior_variance: of those values of αd and kd.
    turn_rad: ωΔt.
    """
    points, frames = observed.shape
    estimates, s = np.empty((3, points)), np.ones(_SIZE)
    for first in range(0, points, _LANES):
        used = min(_LANES, points - first)
        for i in range(used):
            point = first + i
            s[_V + i], s[_RE + i] = observed[point, 0], phasor[point].real
            s[_IM + i] = phasor[point].imag
            s[_R + i] = s[_VV + i] = noise_variance[point]
            s[_AA + i] = s[_KK + i] = prior_variance[point]
            s[_A + i] = s[_K + i] = s[_VA + i] = s[_VK + i] = s[_AK + i] = 0.0
        for n in range(1, frames):
            for i in range(used):
                s[_Y + i] = observed[first + i, n]
            _step(s, np.cos(turn_rad), np.sin(turn_rad))
        for i in range(used):
            estimates[0, first + i], estimates[1, first + i] = s[_A + i], s[_K + i]
            estimates[2, first + i] = (s[_AA + i] + s[_KK + i]) / 2
    return estimates


@kernel
def _step(s: FloatArray, cos: float, sin: float) -> None:
    """Predict and update every lane once."""
    for i in range(_LANES):
        re, im, aa, ak, kk = s[_RE + i], s[_IM + i], s[_AA + i], s[_AK + i], s[_KK + i]
        # The Jacobian's first row is (cos, by_a, by_k); the others are those of the identity.
        v, by_a, by_k = cos * s[_V + i] - sin * im, sin * im, sin * re
        va = cos * s[_VA + i] + by_a * aa + by_k * ak
        vk = cos * s[_VK + i] + by_a * ak + by_k * kk
        vv = cos * (cos * s[_VV + i] + by_a * s[_VA + i] + by_k * s[_VK + i])
        vv += by_a * va + by_k * vk + PROCESS_NOISE * s[_R + i]

        precision = 1 / (vv + s[_R + i])
        # The innovation is divided by its variance, so a covariance times it is a correction.
        innovation, noise_share = (s[_Y + i] - v) * precision, s[_R + i] * precision
        da, dk = va * innovation, vk * innovation
        s[_V + i], s[_A + i], s[_K + i] = v + vv * innovation, s[_A + i] + da, s[_K + i] + dk
        s[_VV + i], s[_VA + i], s[_VK + i] = vv * noise_share, va * noise_share, vk * noise_share
        s[_AA + i], s[_AK + i] = aa - va * va * precision, ak - va * vk * precision
        s[_KK + i] = kk - vk * vk * precision

        # Corrections are small, so a short series stands in for exp, sin and cos.
        change = complex(-da, -dk)
        factor = 1 + change * (1 + change * (1 / 2 + change * (1 / 6 + change * (1 / 24))))
        wave = complex(re, im) * factor * complex(cos, sin)
        s[_RE + i], s[_IM + i] = wave.real, wave.imag
