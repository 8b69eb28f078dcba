"""Gauss–Newton descent on misfit plus penalty, shared by pulses and vibrations in any geometry.

The penalty's weight follows the information in the data, node by node. It starts heavy and eases
off, which keeps the descent among simple tissues: one frequency alone cannot tell apart tissues
that differ along the wave's own paths.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, rank_filter

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.objective import Objective
from swecore.methods.wave_inversion.penalty import Springs, total_variation
from swecore.methods.wave_inversion.problem import Problem
from swecore.support.arrays import FloatArray
from swecore.support.progress import Progress

_EASING_STEPS = 5
_DRAFT_STEPS = 7
# The first penalty is this many times the first misfit per residual too heavy.
_CAUTION = 3.0
_LONGEST_STEP = 0.7
# Edges sharpen a little at every step, so each step repeats this share of the one before.
_MOMENTUM = 0.5
_FLAT_PER_MM = (0.1, 0.002)
_TALL_STEP = 0.4
# Springs that hold unknowns on which no equation bears, and that push viscosity back to zero.
_ANCHOR, _WALL = 1e-3, 1e3

_CONJUGATE_STEPS = 25
_CONJUGATE_TOLERANCE = 0.05
# The preconditioner stands in for the misfit with this share of its local curvature.
_CURVATURE_SHARE = 0.025

# Uncertainty is that of a patch of tissue with this SD, in metres.
_PATCH_M = 1.8e-3
_UNCERTAINTY_SAMPLES = 24
# The penalty has its nominal weight where the uncertainty is this, and these shares at most.
_NOMINAL_UNCERTAINTY = 0.04
_PENALTY_SHARES = (0.15, 1.5)


@dataclass(frozen=True, eq=False)
class Solution:
    """Pictures on the nodes.

    uncertainty: the SD of log μ₁ over a patch of a few millimetres, from the data there alone.
    excess: the residuals' variance over what noise and stray forces explain, and at least 1.
    """

    elasticity_pa: FloatArray
    viscosity_pa_s: FloatArray
    uncertainty: FloatArray
    excess: FloatArray


def solve(problem: Problem, smoothing: float, progress: Progress) -> Solution:
    geometry = problem.geometry
    steps = _DRAFT_STEPS if geometry.is_draft else geometry.steps
    nominal = geometry.penalty_weight * smoothing
    misfits = [patch.misfit for patch in problem.patches]
    with ThreadPoolExecutor(len(misfits), "swecore") as pool:
        objective = Objective(problem, pool, progress)
        unknowns = previous = objective.start()
        for number in range(steps):
            gradient = objective.linearise(unknowns)
            if number == 0:
                caution = max(1, _CAUTION * max(misfit.chi_square for misfit in misfits))
            if number in (0, _EASING_STEPS - 1):
                weight = nominal * _penalty_share(problem, objective)
            is_eased = number > _EASING_STEPS
            springs = total_variation(
                unknowns,
                problem.nodes.sides_m,
                weight * caution ** max(0, 1 - number / _EASING_STEPS),
                max(_FLAT_PER_MM[0] / 2**number, _FLAT_PER_MM[1]),
                _TALL_STEP if is_eased else np.inf,
            )
            change = _newton_step(objective, unknowns, gradient, springs)
            if is_eased:
                change += _MOMENTUM * (unknowns - previous)
            previous = unknowns
            unknowns = objective.bounded(unknowns + change.clip(-_LONGEST_STEP, _LONGEST_STEP))
            for misfit in misfits if is_eased else ():
                misfit.reweigh()
            progress.report((number + 1) / (steps + 1))
        return _solution(problem, objective, unknowns)


def _patch_width(problem: Problem) -> float:
    return float(np.clip(_PATCH_M / problem.nodes.sides_m[1], 2, 5))


def _penalty_share(problem: Problem, objective: Objective) -> FloatArray:
    """Noise pulls on the tissue as the root of the information, so the penalty follows suit."""
    width = _patch_width(problem)
    information = gaussian_filter(objective.information(width, samples=4)[0], 2 * width)
    return (_NOMINAL_UNCERTAINTY * np.sqrt(information)).clip(*_PENALTY_SHARES)


def _newton_step(
    objective: Objective, unknowns: FloatArray, gradient: FloatArray, springs: Springs
) -> FloatArray:
    wall = np.zeros_like(unknowns)
    wall[1] = _WALL * (unknowns[1] < 0)
    width = 1.5
    per_node = objective.information(width, samples=2) / (np.pi * width**2)
    stand_in = _CURVATURE_SHARE * gaussian_filter(per_node, 2, axes=(1, 2))
    factors = [springs.factor(each) for each in _ANCHOR + wall + stand_in]

    def precondition(residual: FloatArray) -> FloatArray:
        solved = residual.reshape(2, 1, -1).copy()
        for factor, part in zip(factors, solved, strict=True):
            banded.solve_lower(factor, part)
            banded.solve_upper(factor, part)
        return solved.reshape(residual.shape)

    return _conjugate_gradients(
        lambda x: objective.curvature(x) + springs.force(x) + (_ANCHOR + wall) * x,
        precondition,
        -(gradient + springs.force(unknowns) + wall * unknowns),
    )


def _conjugate_gradients(
    matrix: Callable[[FloatArray], FloatArray],
    precondition: Callable[[FloatArray], FloatArray],
    residual: FloatArray,
) -> FloatArray:
    """Unlike SciPy's, this stops on the preconditioned residual."""
    solution, direction = np.zeros_like(residual), precondition(residual)
    first = size = np.vdot(residual, direction)
    for _ in range(_CONJUGATE_STEPS):
        if size <= _CONJUGATE_TOLERANCE**2 * first:
            break
        bent = matrix(direction)
        length = size / np.vdot(direction, bent)
        solution += length * direction
        residual = residual - length * bent
        preconditioned, previous = precondition(residual), size
        size = np.vdot(residual, preconditioned)
        direction = preconditioned + size / previous * direction
    return solution


def _solution(problem: Problem, objective: Objective, unknowns: FloatArray) -> Solution:
    # A lone stiff node changes no equation, because its neighbours' compliance swamps its own.
    around = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    size = np.minimum(unknowns[0], rank_filter(unknowns[0], -2, footprint=around, mode="mirror"))
    modulus = objective.modulus(np.stack([size, unknowns[1]]))
    excess = np.ones(modulus.shape)
    for patch in problem.patches:
        excess[:, patch.columns] = np.exp(np.log(patch.misfit.excess).mean(axis=0))
    information = objective.information(_patch_width(problem), _UNCERTAINTY_SAMPLES)
    return Solution(
        elasticity_pa=modulus.real,
        viscosity_pa_s=modulus.imag.clip(min=0) / problem.angular_frequency,
        uncertainty=np.sqrt(objective.elasticity_variance(information)),
        excess=excess,
    )
