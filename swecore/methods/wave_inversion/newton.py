"""One Gauss–Newton step on misfit plus penalty, by preconditioned conjugate gradients."""

from collections.abc import Callable

import numpy as np

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.penalty import Majoriser
from swecore.support.arrays import FloatArray

Operator = Callable[[FloatArray], FloatArray]

# A ridge holds unknowns on which no equation bears, and a bound penalty pushes viscosity back to 0.
_RIDGE, _BOUND_PENALTY = 1e-3, 1e3
# The penalty is reweighted after each step, so solving more exactly gains nothing.
_MOST_ITERATIONS, _TOLERANCE = 25, 0.05


def newton_step(
    unknowns: FloatArray,
    gradient: FloatArray,
    curvature: Operator,
    diagonal: FloatArray,
    penalty: Majoriser,
) -> FloatArray:
    """The change x that solves (H + P)·x = −gradient, with P the penalty's Hessian.

    curvature: applies H. diagonal: stands in for H in the preconditioner.
    """
    bound = np.zeros_like(unknowns)
    bound[1] = _BOUND_PENALTY * (unknowns[1] < 0)
    factors = [penalty.factor(each) for each in _RIDGE + bound + diagonal]

    def precondition(residual: FloatArray) -> FloatArray:
        size = residual[0].size
        solved = np.zeros((2, 1, banded.padded(size)))
        solved[:, 0, :size] = residual.reshape(2, -1)
        for factor, part in zip(factors, solved, strict=True):
            banded.solve_lower(factor, part)
            banded.solve_upper(factor, part)
        return solved[..., :size].reshape(residual.shape)

    return _conjugate_gradients(
        lambda x: curvature(x) + penalty.gradient(x) + (_RIDGE + bound) * x,
        precondition,
        -(gradient + bound * unknowns),
    )


def _conjugate_gradients(
    matrix: Operator, precondition: Operator, residual: FloatArray
) -> FloatArray:
    """Unlike SciPy's, this stops on the preconditioned residual."""
    solution, direction = np.zeros_like(residual), precondition(residual)
    first = size = np.vdot(residual, direction)
    for _ in range(_MOST_ITERATIONS):
        if size <= _TOLERANCE**2 * first:
            break
        bent = matrix(direction)
        length = size / np.vdot(direction, bent)
        solution += length * direction
        residual = residual - length * bent
        preconditioned, previous = precondition(residual), size
        size = np.vdot(residual, preconditioned)
        direction = preconditioned + size / previous * direction
    return solution
