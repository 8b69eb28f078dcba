"""The misfit of all patches as a function of the solver's unknowns."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.methods.wave_inversion.misfit import Misfit
from swecore.methods.wave_inversion.problem import Patch, Problem
from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.progress import Progress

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
    first; `curvature` and `information` describe the unknowns that it was last given.
    """

    def __init__(self, problem: Problem, pool: Executor, progress: Progress) -> None:
        self._problem, self._pool, self._progress = problem, pool, progress
        self._omega = problem.angular_frequency
        self.angle_scale = max(_LEAST_ANGLE_SCALE, 1 / (self._omega * _TYPICAL_RELAXATION_S))

    def start(self) -> FloatArray:
        angle = min(_START_ANGLE_RAD * self.angle_scale, 1)
        uniform = np.array([np.log(self._problem.modulus_pa), angle])
        return uniform[:, None, None] * np.ones(self._problem.nodes.grid.shape)

    def bounded(self, unknowns: FloatArray) -> FloatArray:
        size = unknowns[0].clip(*np.log(_MODULUS_BOUNDS_PA))
        return np.stack([size, unknowns[1].clip(*self.angle_scale * np.array(_ANGLE_BOUNDS_RAD))])

    def modulus(self, unknowns: FloatArray) -> ComplexArray:
        return np.exp(unknowns[0] + 1j * unknowns[1] / self.angle_scale)

    def linearise(self, unknowns: FloatArray) -> FloatArray:
        """Half the misfit's gradient."""
        modulus = self.modulus(unknowns)
        tangent = modulus.imag / modulus.real
        # How log μ₁ and μ₂/μ₁ change with the second unknown.
        self._by_angle = np.stack([-tangent, (1 + tangent**2) / self._omega]) / self.angle_scale
        tissue = np.stack([np.log(modulus.real), tangent / self._omega])
        return self._gathered(Misfit.linearise, tissue)

    def curvature(self, change: FloatArray) -> FloatArray:
        tissue = self._by_angle * change[1]
        tissue[0] += change[0]
        return self._gathered(Misfit.curvature, tissue)

    def information(self, width: float, samples: int) -> FloatArray:
        """The curvature along a Gaussian bump of height 1 and this SD in nodes, at every node.

        Random gradients have the Hessian as their covariance, so a few give all bumps at once.
        """
        total = np.zeros_like(self._by_angle)
        for seed in range(samples):
            draw = self._gathered(lambda misfit, _, seed=seed: misfit.random_gradient(seed), total)
            total += gaussian_filter(draw, width, mode="constant", axes=(1, 2)) ** 2
        return total * (2 * np.pi * width**2) ** 2 / samples

    def elasticity_variance(self, information: FloatArray) -> FloatArray:
        """Of log μ₁."""
        size, angle = 1 / (information + 1e-6)
        return size + self._by_angle[0] ** 2 * angle

    def _gathered(self, gradient_of: Callable[..., FloatArray], tissue: FloatArray) -> FloatArray:
        """Run each patch on its part of `tissue`, and express the gradients by the unknowns."""
        self._progress.check()
        gradient = np.zeros_like(tissue)

        def run(patch: Patch) -> None:
            part = np.ascontiguousarray(tissue[..., patch.columns])
            gradient[..., patch.columns] = gradient_of(patch.misfit, part)

        list(self._pool.map(run, self._problem.patches))
        gradient[1] = np.sum(self._by_angle * gradient, axis=0)
        return gradient
