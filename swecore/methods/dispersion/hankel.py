"""The wavenumber of an outgoing cylindrical wave, from its profile at one frequency."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.special import roots_genlaguerre

from swecore.support.arrays import Array, ComplexArray, FloatArray, Mask

# Nodes and weights of Gauss–Laguerre quadrature against exp(−u)/√u.
_QUADRATURE = np.transpose(roots_genlaguerre(3, -0.5)).tolist()
_ITERATIONS = 6
# With less phase than this across the patch, a wave cannot be told from the trend beneath it.
_MIN_PHASE_RAD = 2.0
# Unknowns for each profile: amplitude, wavenumber, and the trend's offset and slope.
_UNKNOWNS = 4
_TINY = 1e-30


def hankel_envelope(argument: ComplexArray) -> ComplexArray:
    """H₀⁽²⁾(z) exp(iz), but for a constant factor: within 0.5% for |z| over 0.7.

    Quadrature of Hankel's integral, which is far quicker than SciPy's exact function.
    """
    # The terms are weight / √(iz + node / 2). In real arithmetic the roots are vectorised.
    b = argument.real.copy()
    real, imag = np.zeros_like(b), np.zeros_like(b)
    for node, weight in _QUADRATURE:
        a = node / 2 - argument.imag
        size = np.sqrt(a * a + b * b)
        scale = weight / (size * np.sqrt(2 * (size + a)))
        real += scale * (size + a)
        imag -= scale * b
    return real + 1j * imag


def _propagator(phase: ComplexArray, distance: FloatArray) -> ComplexArray:
    """exp(−i · phase · distance) for each phase. NumPy's complex `exp` is not vectorised."""
    angle, gain = phase.real[..., None] * distance, np.exp(phase.imag[..., None] * distance)
    return gain * np.cos(angle) - 1j * (gain * np.sin(angle))


class Detrender:
    """Takes from (patch, any, place) values their best B + C log r, and leaves 0 where unused."""

    def __init__(self, radius_m: FloatArray, used: Mask) -> None:
        level = used / np.sqrt(used.sum(axis=-1, keepdims=True))
        slope = np.log(radius_m) * used
        slope -= level * (level * slope).sum(axis=-1, keepdims=True)
        slope /= np.linalg.norm(slope, axis=-1, keepdims=True)
        self._basis = np.stack([level, slope], axis=1).astype(np.float32)
        self._used = used[:, None].astype(np.float32)

    def __call__(self, values: Array) -> Array:
        return values * self._used - values @ self._basis.swapaxes(1, 2) @ self._basis


@dataclass(frozen=True, eq=False)
class Wavenumbers:
    """Arrays of (patch, frequency), for a wave exp(iωt − iκr).

    radial: κ in rad/m; its imaginary part is minus the attenuation.
    axial_squared: k_z² in rad²/m², so that the tissue's own k² = κ² + k_z².
    error: the standard error of each part of κ, as a share of |κ|; infinite where no wave fits.
    """

    radial: ComplexArray
    axial_squared: ComplexArray
    error: FloatArray


def fit_wavenumbers(
    profiles: ComplexArray, curvatures: ComplexArray, radius_m: FloatArray, used: Mask
) -> Wavenumbers:
    """Fit A H₀⁽²⁾(κr) + B + C log r to each profile (patch, frequency, place), by Gauss–Newton.

    The last two terms take up what is not a shear wave: drift, and the potential flow that keeps
    nearly incompressible tissue at its volume, which arrives everywhere at once. `curvatures` are
    the profiles' second derivatives in depth; `radius_m` and `used` are (patch, place).
    """
    detrended = Detrender(radius_m, used)
    scale = np.abs(profiles).max(axis=-1, keepdims=True) + _TINY
    data = detrended((profiles / scale).astype(np.complex64))
    near_m = np.where(used, radius_m, np.inf).min(axis=-1, keepdims=True)
    length_m = np.where(used, radius_m, 0).max(axis=-1, keepdims=True) - near_m
    count = used.sum(axis=-1, keepdims=True)
    pitch_m = np.diff(radius_m).max()
    # Lengths are in units of the patch's own from here on, which suits single precision.
    radius = (np.where(used, radius_m, near_m) / length_m).astype(np.float32)[:, None]
    travel = radius - radius.min(axis=-1, keepdims=True)

    phase = (_strongest_step(data) * length_m / pitch_m * (1 - 0.2j)).astype(np.complex64)
    for _ in range(_ITERATIONS):
        shape = hankel_envelope(phase[..., None] * radius) * _propagator(phase, travel)
        wave, jacobian = detrended(shape), detrended(-1j * travel * shape)
        power = np.vecdot(wave, wave).real + _TINY
        amplitude = np.vecdot(wave, data) / power
        residual = data - amplitude[..., None] * wave
        jacobian -= (np.vecdot(wave, jacobian) / power)[..., None] * wave
        jacobian *= amplitude[..., None]
        information = np.vecdot(jacobian, jacobian).real + _TINY
        update = np.vecdot(jacobian, residual) / information
        phase += update / np.maximum(1, np.abs(update) / 1.5)
        phase = phase.real.clip(0.5) + 1j * phase.imag.clip(-30, 3)

    misfit = np.vecdot(residual, residual).real
    variance = misfit / (2 * (count - _UNKNOWNS)) / information
    error = np.sqrt(variance + np.abs(update) ** 2) / np.abs(phase)
    is_wave = (phase.real > _MIN_PHASE_RAD) & (misfit < np.abs(amplitude) ** 2 * power)
    is_wave &= phase.real * pitch_m / length_m < 0.8 * np.pi
    second_derivative = np.vecdot(wave, curvatures / scale) / (amplitude * power + _TINY)
    return Wavenumbers(phase / length_m, -second_derivative, np.where(is_wave, error, np.inf))


def _strongest_step(profiles: ComplexArray) -> FloatArray:
    """The phase lag per place, 0 to π, of each profile's strongest outgoing plane wave."""
    count = 2 * profiles.shape[-1]
    strengths = np.abs(fft.ifft(profiles, 2 * count)[..., 1 : count + 1])
    return np.pi * (strengths.argmax(axis=-1) + 1) / count
