"""The speed that a scanner would report, from the moduli that were fitted to a push's wave."""

from dataclasses import replace
from typing import Literal

import numpy as np

from swecore.data.setup import Setup
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.arrays import FloatArray
from swecore.support.parameters import Parameters, parameter
from swecore.support.units import MM

# From the push to the middle of the ROI that is timed: a 10 mm circle, from 4 to 14 mm.
PATH_M = 9 * MM

# The gain g(ε), timed on the exact wave of a push 1 mm wide and 24 mm long at half height;
# tests/methods/test_group_speed.py repeats that. Halving the length adds under 4%. The last pair
# continues the straight line of a wave that only diffuses.
_DAMPING, _GAIN = zip(
    *[(0, 1), (0.005, 1.021), (0.01, 1.033), (0.02, 1.05), (0.04, 1.076), (0.07, 1.106)],
    *[(0.1, 1.132), (0.15, 1.17), (0.2, 1.206), (0.3, 1.283), (0.45, 1.43), (0.6, 1.622)],
    *[(0.8, 1.943), (1, 2.32), (1.5, 3.392), (1000, 2200)],
    strict=True,
)
# The relative error of μ₂ over that of μ₁, where viscosity matters. Between repeats of simulated
# livers of 3 to 7 kPa and 3 to 5 Pa·s, it is 0.2 to 0.9.
_VISCOSITY_ERROR = 0.5


class Reporting(Parameters):
    """Which speed a map of elasticity and viscosity shows."""

    reported_speed: Literal["group", "elastic"] | None = parameter(
        None,
        "Reported speed",
        "For a push: the group speed that a scanner reports, or the lower speed of the elasticity "
        "alone. If not stated, the first in a liver exam and the second elsewhere.",
        advanced=True,
    )


def group_speed(
    elasticity_pa: FloatArray, viscosity_pa_s: FloatArray, density_kg_m3: float
) -> FloatArray:
    """The speed in m/s at which the peak of a push's particle velocity crosses uniform tissue.

        c = c₀ g(ε),  with c₀ = √(μ₁/ρ) and ε = μ₂ / (ρ c₀ r)

    for Kelvin–Voigt moduli μ₁ and μ₂, arrays of any one shape, and r = `PATH_M`. Rouze et al.
    (2018) go from group speeds to moduli. Going the other way uses the whole fitted wave, and so
    is steadier than timing its peaks.
    """
    elastic_m_s = np.sqrt(elasticity_pa / density_kg_m3)
    damping = viscosity_pa_s / (density_kg_m3 * elastic_m_s.clip(1e-3) * PATH_M)
    return elastic_m_s * np.interp(damping, _DAMPING, _GAIN)


def as_reported(maps: Maps, setup: Setup, parameters: Reporting) -> Maps:
    """These maps with the group speed in place of the elastic one, if that is asked and applies."""
    may_be_push = setup.source in ("push", None) and not setup.vibration_frequency_hz
    has_moduli = {Quantity.ELASTICITY, Quantity.VISCOSITY} <= maps.layers.keys()
    if not (parameters.reported_speed == "group" and may_be_push and has_moduli):
        return maps
    if maps.speed_kind is not SpeedKind.ELASTIC:
        return maps
    tissue = maps[Quantity.ELASTICITY], maps[Quantity.VISCOSITY], maps.density_kg_m3
    # Confidence is 1 / (1 + (error / tolerated)²), and is to be that of the value reported.
    confidence = maps[Quantity.CONFIDENCE]
    confidence = confidence / (confidence + (1 - confidence) * _error_ratio(*tissue) ** 2)
    layers = {**maps.layers, Quantity.SPEED: group_speed(*tissue), Quantity.CONFIDENCE: confidence}
    return replace(maps, layers=layers, speed_kind=SpeedKind.PUSH_GROUP)


def _error_ratio(
    elasticity_pa: FloatArray, viscosity_pa_s: FloatArray, density_kg_m3: float
) -> FloatArray:
    """The relative error of 3ρc² over that of μ₁: under 1, as viscosity sets part of the speed.

    With k = ∂ log c / ∂ log μ₂, c² goes as μ₁^(1 − k) μ₂^(2k).
    """
    step = 1.01
    faster, usual = (
        group_speed(elasticity_pa.clip(1), gain * viscosity_pa_s, density_kg_m3)
        for gain in (step, 1)
    )
    k = np.log(faster / usual) / np.log(step)
    return np.hypot(1 - k, 2 * k * _VISCOSITY_ERROR)
