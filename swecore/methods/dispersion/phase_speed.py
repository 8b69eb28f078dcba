"""A map of the phase speed at one frequency, from a push."""

from dataclasses import replace

import numpy as np

from swecore.data.motion import Motion
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.base import Method
from swecore.methods.dispersion import method as dispersion
from swecore.methods.dispersion.kelvin_voigt import push_objection
from swecore.methods.rows import away_from_the_source
from swecore.methods.viscoelastic import plane_wave_of
from swecore.motion.survey import Survey
from swecore.support.parameters import parameter
from swecore.support.progress import SILENT, Progress

# The band reaches this share of the frequency to each side. A record of some 20 ms resolves little
# finer, and over so short a span any tissue's modulus is close to a straight line.
_HALF_BAND = 0.25


class PhaseSpeedParameters(dispersion.PatchParameters):
    """The frequency at which the phase speed is read."""

    phase_frequency_hz: float = parameter(
        200.0,
        "Phase frequency",
        "The frequency of the phase speed that is mapped, and that an ROI's curve is read at.",
        unit="Hz",
        low=10,
        high=5000,
    )


def estimate(
    motion: Motion, survey: Survey, parameters: PhaseSpeedParameters, progress: Progress = SILENT
) -> Maps:
    """c = ω/k in m/s, with k in rad/m and the attenuation in Np/m, as (depth, lateral).

        k − iα = ω √(ρ / (μ₁ + iωμ₂))

    μ₁ and μ₂ are those of the `dispersion` method within a narrow band about ω. They only describe
    the complex modulus there, so the tissue need not be a Kelvin–Voigt solid.
    """
    frequency_hz = parameters.phase_frequency_hz
    narrow = dispersion.DispersionParameters(
        patch_size_m=parameters.patch_size_m,
        fit_from_hz=(1 - _HALF_BAND) * frequency_hz,
        fit_to_hz=(1 + _HALF_BAND) * frequency_hz,
    )
    maps, omega = dispersion.estimate(motion, survey, narrow, progress), 2 * np.pi * frequency_hz
    if Quantity.ELASTICITY not in maps.layers:
        return maps
    moduli = maps[Quantity.ELASTICITY], maps[Quantity.VISCOSITY]
    wavenumber, attenuation = plane_wave_of(*moduli, omega, maps.density_kg_m3)
    layers = {
        Quantity.SPEED: omega / wavenumber,
        Quantity.WAVENUMBER: wavenumber,
        Quantity.ATTENUATION: attenuation,
        Quantity.CONFIDENCE: maps[Quantity.CONFIDENCE],
    }
    return replace(maps, layers=layers, speed_kind=SpeedKind.PHASE)


METHOD = Method(
    name="phase-speed",
    title="Phase speed",
    summary="The phase speed and attenuation of a push's wave at one chosen frequency, in coarse "
    "patches.",
    parameters=PhaseSpeedParameters,
    estimate=away_from_the_source(estimate),
    objection=push_objection,
)
