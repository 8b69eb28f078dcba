"""Between Kelvin–Voigt moduli and the plane wave exp(i(ωt − kx) − αx) that they carry, in SI.

Both directions follow from μ₁ + iωμ₂ = ρω² / (k − iα)².
"""

import numpy as np

from swecore.support.arrays import FloatArray


def moduli_of(
    wavenumber: FloatArray, attenuation: FloatArray, omega: float, density: float
) -> tuple[FloatArray, FloatArray]:
    """(μ₁, μ₂)."""
    scale = density * omega / (wavenumber**2 + attenuation**2) ** 2
    return scale * omega * (wavenumber**2 - attenuation**2), scale * 2 * wavenumber * attenuation


def plane_wave_of(
    elasticity: FloatArray | float,
    viscosity: FloatArray | float,
    omega: FloatArray | float,
    density: float,
) -> tuple[FloatArray, FloatArray]:
    """(k, α)."""
    size = omega * np.sqrt(density / np.hypot(elasticity, omega * viscosity))
    half_loss_angle = np.arctan2(omega * viscosity, elasticity) / 2
    return size * np.cos(half_loss_angle), size * np.sin(half_loss_angle)
