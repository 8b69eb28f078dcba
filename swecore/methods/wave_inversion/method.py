"""Elasticity and viscosity from the wave equation itself, for pulses and vibrations alike.

Time of flight fails when the wavelength exceeds the lesion and when waves reflect. The wave
equation holds in both cases. The parts of this package, in the order in which they run: model,
gaps, nodes, snapshots, noise, geometry, equations, misfit, penalty, solver, lesions, thickness,
mismatch, edges and uncertainty.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import call
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from swecore.data.motion import Motion
from swecore.maps import Maps, Quantity
from swecore.methods.base import Keep, Method
from swecore.methods.wave_inversion import mismatch, schedule, solver, uncertainty
from swecore.methods.wave_inversion.edges import on_pixels
from swecore.methods.wave_inversion.gaps import lost_pixels
from swecore.methods.wave_inversion.geometry import radius_m
from swecore.methods.wave_inversion.model import ANTIPLANE, IN_PLANE, PLANE_STRAIN, WaveModel
from swecore.methods.wave_inversion.problem import InverseProblem, pose
from swecore.methods.wave_inversion.solution import Solution
from swecore.motion.survey import Survey
from swecore.motion.wave import Wave
from swecore.support.arrays import Mask
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import Progress

# A slower pulse barely feels viscosity: the fit allows for it, but cannot measure it.
_SLOW_PULSE_RAD_S = 2 * np.pi * 60
# The first stage's cells are this many times as wide, and it takes this share of the time.
_COARSENING, _COARSE_SHARE = 1.7, 0.25
# A right model leaves about 1. Where waves are too short for coarse cells, every model leaves far
# more, and only fine cells can choose among them.
_POOR_CHI_SQUARE = 5.0


class WaveInversionParameters(Parameters):
    smoothing: float = parameter(
        1.0,
        "Smoothing",
        "Multiplies the penalty that the data's own noise sets. More gives a calmer map, and "
        "can lose faint lesions.",
        low=0.1,
        high=10,
    )
    draft: bool = parameter(
        False,
        "Draft",
        "Stop after the first, coarse stage. This is what the preview shows.",
        advanced=True,
    )


def invert(
    waves: Sequence[Wave],
    parameters: WaveInversionParameters,
    progress: Progress,
    keep: Keep = lambda stage, compute: compute(),
) -> Maps:
    """The Kelvin–Voigt tissue that best explains all shots at once.

    It minimises Σ rᵀC⁻¹r + TV(log |μ|, arg μ) over μ = μ₁ + iωμ₂ at every node. Each residual r is
    the weak form of the wave equation, ∫ 2με(u):ε(w) + ρü·w dV, for one test field w, as in the
    virtual fields method (Pierron and Grédiac 2012), and C is their covariance.

    waves: shots of the same tissue on one grid, each a movie (rows, columns, time) in SI.
    Returns μ₁ in Pa, μ₂ in Pa·s, √(μ₁/ρ) in m/s, the 95% half-width of 3μ₁ as a share of it, and
    confidence, on the waves' grid. A wave that does not obey the equations gives holes and a
    finding.
    """
    grid = waves[0].motion.grid
    lost = keep("lost", lambda: [lost_pixels(wave.motion) for wave in waves])
    if fault := keep("fault", partial(mismatch.before_fitting, waves, lost)):
        return Maps.empty(grid, fault)
    # The matrices are small, so BLAS's own threads would only fight the domains for the cores.
    with _libraries().limit(limits=1, user_api="blas"):
        solution = _solve(waves, lost, parameters, progress, keep)
    if solution is None:
        return Maps.empty(grid, mismatch.TOO_SMALL)
    if fault := mismatch.after_fitting(solution, waves):
        return Maps.empty(grid, fault)
    return _maps(solution, waves, np.logical_and.reduce(lost))


def _solve(
    waves: Sequence[Wave],
    lost: Sequence[Mask],
    parameters: WaveInversionParameters,
    progress: Progress,
    keep: Keep,
) -> Solution | None:
    early = progress.part(0, 1 if parameters.draft else _COARSE_SHARE)
    likeliest, unseen = _models(waves[0])[0], progress.unseen()

    def coarse() -> list[Solution]:
        return keep("coarse", partial(_coarse_solutions, waves, lost, early))

    def fine(model: WaveModel) -> InverseProblem | None:
        return keep(model, partial(pose, waves, lost, model, 1, unseen))

    if parameters.draft and (starts := coarse()):
        return starts[0]
    # The coarse stage is too small to keep the cores busy by itself.
    stages: list[Callable[[], Any]] = [coarse, partial(fine, likeliest)]
    starts, posed = unseen.map(call, stages)
    if starts and starts[0].chi_square < _POOR_CHI_SQUARE:
        starts = starts[:1]
    solutions, late = [], progress.part(_COARSE_SHARE, 1)
    for start in starts or [None]:
        if problem := fine(start.model) if start and start.model != likeliest else posed:
            # A picture too small for coarse cells takes both stages on fine ones.
            steps = schedule.FINE if start else schedule.COARSE + schedule.FINE
            solutions.append(solver.solve(problem, steps, start, parameters.smoothing, late))
    return min(solutions, key=lambda each: np.log(each.excess).mean(), default=None)


def _coarse_solutions(
    waves: Sequence[Wave], lost: Sequence[Mask], progress: Progress
) -> list[Solution]:
    """One for each model that may hold, with the best fit first."""

    def solved(model: WaveModel) -> list[Solution]:
        problem = pose(waves, lost, model, _COARSENING, progress.part(0, 0))
        return [solver.solve(problem, schedule.COARSE, None, 1.0, progress)] if problem else []

    first, *others = _models(waves[0])
    starts = solved(first) + [start for model in others for start in solved(model)]
    if first is IN_PLANE and starts and mismatch.is_undamped(starts[0]):
        starts += solved(PLANE_STRAIN)
    return sorted(starts, key=lambda each: each.chi_square)


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes a few milliseconds."""
    return ThreadpoolController()


def _models(wave: Wave) -> list[WaveModel]:
    """Those that the source allows. A vibrator's motion in a file may lie either way."""
    kinds = {source.kind for source in wave.survey.sources}
    if "needle-across" in kinds:
        return [ANTIPLANE]
    is_tracked = bool(((wave.motion.quality > 0) & (wave.motion.quality < 1)).any())
    is_vibrator = kinds == {"vibrator"} and wave.motion.setup.vibration_frequency_hz
    return [IN_PLANE, ANTIPLANE] if is_vibrator and not is_tracked else [IN_PLANE]


def _maps(solution: Solution, waves: Sequence[Wave], lost: Mask) -> Maps:
    first, nodes = waves[0].motion, solution.nodes
    density, is_hole = first.setup.density, lost.copy()
    for source in (source for wave in waves for source in wave.survey.sources):
        if source.kind != "push":
            is_hole |= source.distance_m(first.grid) <= radius_m(source)
    elasticity, viscosity = on_pixels(nodes, solution.elasticity_pa, solution.viscosity_pa_s)
    confidence = nodes.to_pixels(uncertainty.confidence(solution, density)).clip(0, 1)
    elasticity[is_hole] = np.nan
    maps = Maps.from_moduli(first.grid, elasticity, viscosity, confidence, density)
    is_slow = solution.angular_frequency < _SLOW_PULSE_RAD_S
    has_viscosity = first.setup.vibration_frequency_hz or not is_slow
    kept = maps.layers if has_viscosity else (Quantity.SPEED, Quantity.CONFIDENCE)
    interval = nodes.to_pixels(uncertainty.half_width(solution, waves))
    layers = {q: maps[q] for q in kept} | {Quantity.MODULUS_UNCERTAINTY: interval}
    return replace(maps, layers=layers)


def estimate(
    motion: Motion, survey: Survey, parameters: WaveInversionParameters, progress: Progress
) -> Maps:
    return invert([Wave(motion, survey)], parameters, progress)


METHOD = Method(
    name="wave-inversion",
    title="Wave inversion",
    summary="Fits the wave equation itself to all shots at once, for elasticity and viscosity. "
    "The most accurate on lesions, and the only one with a 95% interval.",
    parameters=WaveInversionParameters,
    estimate=estimate,
    estimate_jointly=invert,
    estimate_in_stages=invert,
)
