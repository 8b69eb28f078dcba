"""Elasticity and viscosity from the wave equation itself, for pulses and vibrations alike.

Time of flight fails when the wavelength exceeds the lesion and when waves reflect. The wave
equation holds in both cases. The parts of this package, in the order in which they
run: geometry, gaps, nodes, snapshots, noise, equations, misfit, penalty, solver, mismatch,
edges and trust.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from swecore.data.grid import PolarGrid
from swecore.data.motion import Motion
from swecore.maps import Maps, Quantity
from swecore.methods.base import Method
from swecore.methods.wave_inversion import mismatch, trust
from swecore.methods.wave_inversion.edges import on_pixels
from swecore.methods.wave_inversion.gaps import lost_pixels
from swecore.methods.wave_inversion.geometry import geometry_of
from swecore.methods.wave_inversion.problem import pose
from swecore.methods.wave_inversion.solver import solve
from swecore.motion.survey import Survey
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import Progress

# A slower pulse barely feels viscosity: the fit allows for it, but cannot measure it.
_SLOW_PULSE_RAD_S = 2 * np.pi * 60


class WaveInversionParameters(Parameters):
    smoothing: float = parameter(
        1.0,
        "Smoothing",
        "Multiplies the penalty that the data's own noise sets. More gives a calmer map, and "
        "less contrast in small lesions.",
        low=0.1,
        high=10,
    )
    draft: bool = parameter(
        False,
        "Draft",
        "Wider cells and fewer steps, in a sixth of the time. This is what the preview shows.",
        advanced=True,
    )


def estimate(
    motion: Motion, wave: Survey, parameters: WaveInversionParameters, progress: Progress
) -> Maps:
    geometry, density = geometry_of(motion, wave, parameters.draft), motion.setup.density
    lost = lost_pixels(motion)
    if fault := mismatch.before_fitting(motion, wave, lost, geometry):
        return Maps.empty(motion.grid, fault)
    # The matrices are small, so BLAS's own threads would only fight the two sides for the cores.
    with threadpool_limits(1, "blas"):
        problem = pose(motion, lost, geometry, wave.speed_m_s, progress)
        if problem is None:
            return Maps.empty(motion.grid, mismatch.TOO_SMALL)
        solution = solve(problem, parameters.smoothing, progress)
    if fault := mismatch.after_fitting(solution, motion, wave):
        return Maps.empty(motion.grid, fault)
    elasticity, viscosity = on_pixels(
        problem.nodes, solution.elasticity_pa, solution.viscosity_pa_s
    )
    is_measured = ~lost & (geometry.distance_m(motion.grid) > geometry.radius_m)
    maps = Maps.from_moduli(
        motion.grid,
        np.where(is_measured, elasticity, np.nan),
        viscosity,
        problem.nodes.to_pixels(trust.confidence(solution, density)).clip(0, 1),
        density,
    )
    if motion.setup.vibration_frequency_hz or problem.angular_frequency > _SLOW_PULSE_RAD_S:
        return maps
    return replace(maps, layers={q: maps[q] for q in (Quantity.SPEED, Quantity.CONFIDENCE)})


def objection(motion: Motion) -> str | None:
    if isinstance(motion.grid, PolarGrid) and motion.setup.source in ("needle", "push"):
        return "A ray scan needs a needle across the plane. Set the source to needle-across."
    return None


METHOD = Method(
    name="wave-inversion",
    title="Wave inversion",
    summary="Fits the wave equation itself, for elasticity and viscosity. The most accurate on "
    "lesions; needs one needle or push in the picture.",
    parameters=WaveInversionParameters,
    estimate=estimate,
    objection=objection,
)
