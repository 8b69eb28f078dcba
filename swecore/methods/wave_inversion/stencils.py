"""The equations for one tissue, as weights on the square of nodes around each.

*Stencils* are (equations, side, side, kind): the weights on the potentials of u, u̇ and ü, and in a
lane that would be idle those of ü again, which the covariance needs twice.
*Stacks* are pictures with the snapshots last, (rows, columns, derivative, snapshots), padded to
whole groups of lanes.
"""

import numpy as np

from swecore.methods.wave_inversion.equations import Equations, Form, arrays_of
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.lanes import load, store, zeros

GROUP = 8
KINDS = 4


def stacked(pictures: FloatArray) -> FloatArray:
    """From (derivative, snapshots, rows, columns)."""
    kinds, count, *shape = pictures.shape
    stack = np.zeros((*shape, kinds, -(-count // GROUP) * GROUP), pictures.dtype)
    stack[..., :count] = pictures.transpose(2, 3, 0, 1)
    return stack


def potential_of(equations: Equations, stack: FloatArray) -> FloatArray:
    """What the forms act on."""
    potential = np.empty(stack.shape)
    _sum_along_rows(stack, equations.node_weights, equations.is_summed, False, potential)
    return potential


def add_form(
    stencils: FloatArray, equations: Equations, form: Form, *coefficients: FloatArray | float
) -> None:
    """Add the form with its coefficient for u, for u̇ and so on, each given at its points."""
    by_point = np.zeros((form.field.shape[0], KINDS))
    for kind, coefficient in enumerate(coefficients):
        by_point[:, kind] = coefficient
    matrices = arrays_of(form.tests), arrays_of(form.field)
    _add_form(stencils, equations.corners, *matrices, by_point, *equations.shape)


def empty(equations: Equations) -> FloatArray:
    side = 2 * equations.reach + 1
    return np.zeros((len(equations.centres), side, side, KINDS))


def apply(stencils: FloatArray, equations: Equations, potential: FloatArray) -> FloatArray:
    """The residuals, (padded snapshots, equations)."""
    residuals = np.empty((len(stencils), potential.shape[-1]))
    _apply(stencils, equations.corners, potential, residuals)
    return residuals.T


def pulls(stencils: FloatArray, equations: Equations, multipliers: FloatArray) -> FloatArray:
    """The transposed equations times (equations, padded snapshots), as a stack on the motion."""
    on_potential = np.zeros((*equations.shape, 3, multipliers.shape[1]))
    _apply_transposed(stencils, equations.corners, multipliers, on_potential)
    on_motion = np.empty(on_potential.shape, np.float32)
    _sum_along_rows(on_potential, equations.node_weights, equations.is_summed, True, on_motion)
    return on_motion


@inner_kernel
def _sum_along_rows(
    stack: FloatArray, weights: FloatArray, is_summed: bool, transposed: bool, out: FloatArray
) -> None:
    rows, columns, kinds, count = stack.shape
    for r in range(rows):
        for kind in range(kinds):
            for group in range(0, count, GROUP):
                total = zeros(weights, GROUP)
                for n in range(columns):
                    c = columns - 1 - n if transposed else n
                    before, after = (1.0, weights[r, c]) if transposed else (weights[r, c], 1.0)
                    own = load(stack, (r, c, kind, group), GROUP) * before
                    total = total + own if is_summed else own
                    store(out, (r, c, kind, group), total * after)


@kernel
def _add_form(
    stencils: FloatArray,
    corners: IntArray,
    tests: tuple[IntArray, IntArray, FloatArray],
    field: tuple[IntArray, IntArray, FloatArray],
    coefficients: FloatArray,
    rows: int,
    columns: int,
) -> None:
    (test_ends, points, test_values), (field_ends, nodes, field_values) = tests, field
    side, places = stencils.shape[1], np.empty(rows * columns, np.intp)
    for node in range(len(places)):
        places[node] = node // columns * side + node % columns
    for e in range(len(stencils)):
        corner = corners[e, 0] * side + corners[e, 1]
        for a in range(test_ends[e], test_ends[e + 1]):
            point = points[np.uintp(a)]
            weight = load(coefficients, (point, 0), KINDS) * test_values[np.uintp(a)]
            for b in range(field_ends[point], field_ends[point + 1]):
                at = e, 0, places[nodes[np.uintp(b)]] - corner, 0
                store(stencils, at, load(stencils, at, KINDS) + weight * field_values[np.uintp(b)])


@inner_kernel
def _apply(
    stencils: FloatArray, corners: IntArray, potential: FloatArray, residuals: FloatArray
) -> None:
    side = stencils.shape[1]
    for e in range(len(corners)):
        top, left = corners[e, 0], corners[e, 1]
        for group in range(0, potential.shape[-1], GROUP):
            total = zeros(residuals, GROUP)
            for r in range(side):
                for kind in range(3):
                    row = zeros(residuals, GROUP)
                    for c in range(side):
                        at = top + r, left + c, kind, group
                        row += load(potential, at, GROUP) * stencils[e, r, c, kind]
                    total += row
            store(residuals, (e, group), total)


@inner_kernel
def _apply_transposed(
    stencils: FloatArray, corners: IntArray, multipliers: FloatArray, out: FloatArray
) -> None:
    side = stencils.shape[1]
    for e in range(len(corners)):
        top, left = corners[e, 0], corners[e, 1]
        for group in range(0, out.shape[-1], GROUP):
            own = load(multipliers, (e, group), GROUP)
            for r in range(side):
                for c in range(side):
                    for kind in range(3):
                        at = top + r, left + c, kind, group
                        store(out, at, load(out, at, GROUP) + own * stencils[e, r, c, kind])
