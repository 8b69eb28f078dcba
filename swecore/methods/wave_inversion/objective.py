"""The misfit of all shots as a function of the solver's unknowns."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import TypeVar

import numpy as np

from swecore.methods.wave_inversion.lesions import ROUNDNESS, LesionModel
from swecore.methods.wave_inversion.misfit import Misfit
from swecore.methods.wave_inversion.problem import InverseProblem
from swecore.methods.wave_inversion.smoothing import smoothed
from swecore.methods.wave_inversion.thickness import Ball
from swecore.support.arrays import FloatArray
from swecore.support.progress import Progress

Output = TypeVar("Output")

# The angle of the modulus is scaled so that one unit is about this change of μ₂/μ₁ for slow waves,
# and half a radian for fast ones. A unit of either unknown is then about as likely.
_TYPICAL_RELAXATION_S = 0.5e-3
_LEAST_ANGLE_SCALE = 2.0
_START_ANGLE_RAD = 0.2
_ANGLE_BOUNDS_RAD = (-0.01, 1.45)
_MODULUS_BOUNDS_PA = (20.0, 1e6)


class Objective:
    """Unknowns are (2, rows, columns): the log of the size of μ₁ + iωμ₂, and its scaled angle.

    The data fix these two far more independently than they fix μ₁ and μ₂. `linearise` comes
    first; the other methods describe the unknowns that it was last given.
    """

    def __init__(self, problem: InverseProblem, pool: Executor, progress: Progress) -> None:
        self._problem, self._pool, self._progress = problem, pool, progress
        self._omega = problem.angular_frequency
        self.angle_scale = max(_LEAST_ANGLE_SCALE, 1 / (self._omega * _TYPICAL_RELAXATION_S))
        self._thickness: dict[Misfit, FloatArray] = {}

    def uniform(self) -> FloatArray:
        """Where a descent starts if nothing is known."""
        angle = min(_START_ANGLE_RAD * self.angle_scale, 1)
        uniform = np.array([np.log(self._problem.modulus_pa), angle])
        return uniform[:, None, None] * np.ones(self._problem.nodes.shape)

    def unknowns(self, tissue: FloatArray) -> FloatArray:
        """The inverse of `tissue`."""
        tangent = self._omega * tissue[1]
        size = tissue[0] + np.log1p(tangent**2) / 2
        return np.stack([size, self.angle_scale * np.arctan(tangent)])

    def tissue(self, unknowns: FloatArray) -> FloatArray:
        """log μ₁ and μ₂/μ₁."""
        angle = unknowns[1] / self.angle_scale
        return np.stack([unknowns[0] + np.log(np.cos(angle)), np.tan(angle) / self._omega])

    def bounded(self, unknowns: FloatArray) -> FloatArray:
        size = unknowns[0].clip(*np.log(_MODULUS_BOUNDS_PA))
        return np.stack([size, unknowns[1].clip(*self.angle_scale * np.array(_ANGLE_BOUNDS_RAD))])

    def allow_for(self, lesions: Sequence[LesionModel], rest: FloatArray) -> None:
        """Let these lesions end beside the plane, from the next `linearise`."""
        balls = []
        for each in lesions:
            host = np.median(rest[:, each.extent], axis=1)
            tissue = self.tissue(self.bounded(np.column_stack([host, host + each.parameters[:2]])))
            centre_m = each.radius_m * complex(*each.parameters[5:7])
            balls.append(Ball(each.offsets_m - centre_m, each.radius_m, tissue, each.cell_m))
        forces = self._each(lambda m: np.array([*map(m.thickness_residuals, balls)]))
        self._thickness = dict(zip(self._problem.misfits, forces, strict=True))

    def linearise(self, unknowns: FloatArray, lesions: Sequence[LesionModel]) -> FloatArray:
        """Half the misfit's gradient."""
        tissue = self.tissue(unknowns)
        tangent = self._omega * tissue[1]
        # How log μ₁ and μ₂/μ₁ change with the second unknown.
        self._by_angle = np.stack([-tangent, (1 + tangent**2) / self._omega]) / self.angle_scale
        roundness = [each.parameters[ROUNDNESS] for each in lesions]

        def own_gradient(misfit: Misfit) -> FloatArray:
            known = np.tensordot(roundness, self._thickness[misfit], 1) if lesions else 0.0
            return misfit.linearise(_part(tissue, misfit), known)

        return self._summed(own_gradient)

    def curvature(self, change: FloatArray) -> FloatArray:
        tissue = self._as_tissue(change)
        return self._summed(lambda misfit: misfit.curvature(_part(tissue, misfit)))

    def fit_lesions(
        self, lesions: Sequence[LesionModel], gradient: FloatArray
    ) -> tuple[list[LesionModel], FloatArray, FloatArray]:
        """One Gauss–Newton step on the lesions' parameters and the level of all tissue.

        Returns the moved lesions, the change of level, and the gradient that is left.
        """
        levels = np.eye(2)[..., None, None] * np.ones(gradient.shape[1:])
        basis = np.concatenate([*(each.derivatives() for each in lesions), levels])
        ends = np.cumsum([len(each.parameters) for each in lesions])
        roundness = np.r_[0, ends[:-1]] + ROUNDNESS
        changes = [self._as_tissue(each) for each in basis]

        def responses(misfit: Misfit) -> FloatArray:
            def respond(n: int) -> FloatArray:
                if n in forces:
                    return misfit.whiten(forces[n])
                return misfit.response(_part(changes[n], misfit))

            self._progress.check()
            forces = dict(zip(roundness, self._thickness[misfit], strict=True))
            return self._in_halves(lambda part: np.stack([*map(respond, part)]), len(changes))

        response = {misfit: responses(misfit) for misfit in self._problem.misfits}
        mean, sd = np.hstack([*(each.prior() for each in lesions), [[0, 0], [1, 1]]])
        values = np.r_[*(each.parameters for each in lesions), 0, 0]
        hessian, slope = np.diag(sd**-2), np.tensordot(basis, gradient, 3) + (values - mean) / sd**2
        for misfit, own in response.items():
            hessian += np.tensordot(own, own, ((1, 2), (1, 2)))
            slope[roundness] += np.tensordot(own[roundness], misfit.whitened, 2)
        covariance = np.linalg.inv(hessian)
        step = -covariance @ slope
        # A roundness that would turn negative stops at 0, and the rest adjust to that.
        for n in roundness[values[roundness] + step[roundness] < 0]:
            step -= covariance[n] * (values[n] + step[n]) / covariance[n, n]
        *steps, level = np.split(step, ends)
        moved = [
            *map(LesionModel.moved, lesions, steps, np.split(np.sqrt(covariance.diagonal()), ends))
        ]
        taken = np.r_[*(each.parameters for each in moved), level] - values
        left = self._summed(lambda m: m.gradient_of(np.tensordot(taken, response[m], 1)))
        return moved, level[:, None, None], gradient + left

    def random_gradients(self, count: int) -> FloatArray:
        """Gradients that noise alone might give. Their covariance is the Hessian."""
        misfits = self._problem.misfits

        def draw(numbers: range) -> FloatArray:
            self._progress.check()
            gradients = np.zeros((len(numbers), *self._by_angle.shape))
            # One misfit at a time stays in the processor's cache.
            for place, misfit in enumerate(misfits):
                for gradient, number in zip(gradients, numbers, strict=True):
                    noise = np.random.default_rng([number, place]).standard_normal(
                        misfit.whitened.shape
                    )
                    gradient[..., misfit.domain.columns] += misfit.gradient_of(noise)
            return self._by_unknowns(gradients)

        return self._in_halves(draw, count)

    def excess(self) -> FloatArray:
        """At each node, by how much the residuals' variance is too large, over all shots."""
        weight, precision = np.full((2, *self._problem.nodes.shape), 1e-9)
        for misfit in self._problem.misfits:
            misfit.reweigh()
            excess = np.exp(np.log(misfit.excess).mean(axis=0))
            weight[:, misfit.domain.columns] += misfit.coverage
            precision[:, misfit.domain.columns] += misfit.coverage / excess
        return weight / precision

    def elasticity_variance(self, information: FloatArray) -> FloatArray:
        """The variance of log μ₁, from the Fisher information on each of the two unknowns."""
        size, angle = 1 / (information + 1e-6)
        return size + self._by_angle[0] ** 2 * angle

    def _as_tissue(self, change: FloatArray) -> FloatArray:
        tissue = self._by_angle * change[1]
        tissue[0] += change[0]
        return tissue

    def _each(self, work: Callable[[Misfit], Output]) -> list[Output]:
        self._progress.check()
        misfits = self._problem.misfits
        return list((self._pool.map if len(misfits) > 1 else map)(work, misfits))

    def _in_halves(self, work: Callable[[range], FloatArray], count: int) -> FloatArray:
        """For work of many like parts, which shares out more evenly than the misfits do."""
        halves = range(count // 2), range(count // 2, count)
        return np.concatenate(list(self._pool.map(work, halves)))

    def _summed(self, gradient_of: Callable[[Misfit], FloatArray]) -> FloatArray:
        """Add up the misfits' gradients, and express the sum by the unknowns."""
        gradient = np.zeros_like(self._by_angle)
        for misfit, own in zip(self._problem.misfits, self._each(gradient_of), strict=True):
            gradient[..., misfit.domain.columns] += own
        return self._by_unknowns(gradient)

    def _by_unknowns(self, gradient: FloatArray) -> FloatArray:
        """From (..., 2, rows, columns) by the tissue, in place."""
        gradient[..., 1, :, :] *= self._by_angle[1]
        gradient[..., 1, :, :] += self._by_angle[0] * gradient[..., 0, :, :]
        return gradient


def information(random_gradients: FloatArray, width: float) -> FloatArray:
    """The misfit's curvature along a Gaussian bump of height 1 and this SD in nodes, everywhere."""
    blurred = smoothed(random_gradients, width, "constant")
    return np.einsum("n...,n...", blurred, blurred) / len(blurred) * (2 * np.pi * width**2) ** 2


def _part(tissue: FloatArray, misfit: Misfit) -> FloatArray:
    return np.ascontiguousarray(tissue[..., misfit.domain.columns])
