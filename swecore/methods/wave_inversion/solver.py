"""Gauss–Newton descent on misfit plus penalty, shared by pulses and vibrations in any geometry."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from scipy.ndimage import rank_filter

from swecore.methods.wave_inversion.lesions import LesionModel, find_lesions
from swecore.methods.wave_inversion.newton import newton_step
from swecore.methods.wave_inversion.objective import Objective, information
from swecore.methods.wave_inversion.penalty import total_variation
from swecore.methods.wave_inversion.problem import InverseProblem
from swecore.methods.wave_inversion.schedule import Step
from swecore.methods.wave_inversion.smoothing import smoothed
from swecore.methods.wave_inversion.solution import Solution
from swecore.support.progress import Progress, thread_pool
from swecore.support.units import MM

# The tuned values here were chosen on the tuning cases of `swecore validate`.
# The first penalty is this many times the first misfit per residual too heavy.
_CONTINUATION = 3.0
# In log modulus. The misfit is far from quadratic over more.
_LONGEST_STEP = 0.7
# The information in the data is measured anew at these steps.
_GAUGING_STEPS = (0, 3)
# The preconditioner stands in for the misfit with this share of its curvature at this width.
_CURVATURE_SHARE, _CURVATURE_NODES = 0.025, 1.5
# The SD of the Gaussian patch of tissue whose uncertainty is "local". "Regional" is twice as wide.
_PATCH_M = 1.8 * MM
# These give an SD to about 15%.
_UNCERTAINTY_SAMPLES = 24
# The penalty has its nominal weight where the local SD is this, and these shares at most.
_NOMINAL_SD = 0.04
_PENALTY_SHARES = (0.15, 1.5)
# Lesions are sought where the penalty has this share of its weight, which is an SD of 0.2.
_MEASURED_SHARE = 0.2


def solve(
    problem: InverseProblem,
    steps: Sequence[Step],
    start: Solution | None,
    smoothing: float,
    progress: Progress,
) -> Solution:
    """Minimise ½ Σ rᵀC⁻¹r + smoothing · TV(rest) over the tissue, which is rest + lesions.

    Each step moves the lesions' parameters, and then the rest of the tissue, with total variation
    by iteratively reweighted least squares (Vogel and Oman 1996).

    start: a solution on any nodes; with None, uniform tissue. The problem is left as it was.
    """
    problem = replace(problem, misfits=tuple(map(copy, problem.misfits)))
    with thread_pool() as pool:
        descent = _Descent(problem, Objective(problem, pool, progress), start, smoothing)
        for number, step in enumerate(steps):
            descent.take(step, number)
            progress.report((number + 1) / (len(steps) + 1))
        return descent.solution()


class _Descent:
    def __init__(
        self,
        problem: InverseProblem,
        objective: Objective,
        start: Solution | None,
        smoothing: float,
    ) -> None:
        self._problem, self._objective, self._nodes = problem, objective, problem.nodes
        self._weight = problem.model.penalty_weight * smoothing
        self._patch = float(np.clip(_PATCH_M / problem.nodes.cell_m, 1.5, 5))
        self._lesions: list[LesionModel] = []
        self._rest = objective.uniform()
        if start:
            rest = np.stack([start.nodes.to_nodes(each, self._nodes) for each in start.rest])
            self._rest = objective.unknowns(rest)
            self._lesions = [replace(each, nodes=self._nodes) for each in start.lesions]
        self._change = self._gradient = self._diagonal = np.zeros_like(self._rest)
        self._share, self._continuation = np.ones(self._nodes.shape), 1.0

    def take(self, step: Step, number: int) -> None:
        objective, before = self._objective, self._lesions
        self._lesions = kept = [each for each in before if each.is_real]
        if step.finds_lesions and self._problem.model.is_in_plane:
            is_measured = self._share > _MEASURED_SHARE
            self._lesions, self._rest = find_lesions(self._rest, is_measured, self._nodes, kept)
        has_changed = self._lesions != before
        if step.linearises or has_changed:
            if self._lesions and (step.fits_balls or has_changed):
                objective.allow_for(self._lesions, self._rest)
            self._linearise(step.reweighs, number)
        else:
            self._gradient = self._gradient + objective.curvature(self._change)
        # Until a new lesion has settled, the rest would only take up what it gets wrong.
        if len(self._lesions) > len(kept):
            self._change = np.zeros_like(self._rest)
            for further in step.settling:
                self.take(further, number)
        else:
            self._move_rest(step)

    def solution(self) -> Solution:
        problem, objective = self._problem, self._objective
        self._lesions = [each for each in self._lesions if each.is_real]
        # A lone stiff node changes no equation, because its neighbours' compliance swamps its own.
        around, rest = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]]), self._rest
        rest[0] = np.minimum(rest[0], rank_filter(rest[0], -2, footprint=around, mode="mirror"))
        draws = objective.random_gradients(_UNCERTAINTY_SAMPLES)
        local, regional = (
            np.sqrt(objective.elasticity_variance(information(draws, width)))
            for width in (self._patch, 2 * self._patch)
        )
        return Solution(
            model=problem.model,
            nodes=self._nodes,
            angular_frequency=problem.angular_frequency,
            tissue=objective.tissue(self._unknowns()),
            rest=objective.tissue(rest),
            lesions=tuple(self._lesions),
            local_sd=local,
            regional_sd=regional,
            excess=objective.excess(),
            chi_square=float(np.mean([each.chi_square for each in problem.misfits])),
        )

    def _unknowns(self) -> np.ndarray:
        return self._objective.bounded(self._rest + sum(each.template() for each in self._lesions))

    def _linearise(self, reweighs: bool, number: int) -> None:
        """Work out the misfit's gradient, and move the lesions along it."""
        misfits, objective = self._problem.misfits, self._objective
        for misfit in misfits if reweighs else ():
            misfit.reweigh()
        self._gradient = objective.linearise(self._unknowns(), self._lesions)
        if number == 0:
            self._continuation = max(1, _CONTINUATION * max(each.chi_square for each in misfits))
        if number in _GAUGING_STEPS:
            self._gauge()
        if self._lesions:
            self._lesions, level, self._gradient = objective.fit_lesions(
                self._lesions, self._gradient
            )
            self._rest = self._rest + level

    def _gauge(self) -> None:
        """Noise pulls on the tissue as the root of the information, so the penalty follows suit."""
        draws = self._objective.random_gradients(4)
        local = smoothed(information(draws, self._patch)[0], 2 * self._patch)
        self._share = (_NOMINAL_SD * np.sqrt(local)).clip(*_PENALTY_SHARES)
        per_node = information(draws, _CURVATURE_NODES) / (np.pi * _CURVATURE_NODES**2)
        self._diagonal = _CURVATURE_SHARE * smoothed(per_node, 2)

    def _move_rest(self, step: Step) -> None:
        objective, rest = self._objective, self._rest
        weight = self._weight * self._share * self._continuation**step.continuation
        penalty = total_variation(
            rest, self._nodes.sides_m, weight, step.flat_per_mm, step.tall_step
        )
        gradient = self._gradient + penalty.gradient(rest)
        change = newton_step(
            self._unknowns(), gradient, objective.curvature, self._diagonal, penalty
        )
        change = (change + step.momentum * self._change).clip(-_LONGEST_STEP, _LONGEST_STEP)
        self._rest = objective.bounded(rest + change)
        self._change = self._rest - rest
