"""How each equation of each snapshot changes with the tissue at the few nodes that it covers."""

from dataclasses import dataclass

import numpy as np

from swecore.methods.wave_inversion.equations import Equations, arrays_of
from swecore.methods.wave_inversion.stencils import GROUP
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.lanes import load, row_sums, store, tiled, zeros

Sparse = tuple[IntArray, IntArray, FloatArray]

_PAIR = 2 * GROUP


@dataclass(frozen=True, eq=False)
class Jacobian:
    """Acts on changes of the tissue, (2, rows, columns): log μ₁, then μ₂/μ₁.

    A change goes from the nodes to the integration points, there changes the stress, and that the
    equations. Doing this each time is quicker than reading the matrix of all three from memory.

    stresses: (groups, points, 2, lanes), the change of stress with compliance and with μ₂/μ₁.
    compliance: 1/μ₁ at the nodes, which is what averages to the points.
    """

    equations: Equations
    snapshots: int
    stresses: FloatArray
    compliance: FloatArray

    @classmethod
    def of(
        cls,
        equations: Equations,
        snapshots: int,
        potential: FloatArray,
        moduli: tuple[FloatArray, FloatArray],
        compliance: FloatArray,
    ) -> "Jacobian":
        """potential: the stack of that of u and u̇. moduli: μ₁ and μ₂ at the points."""
        shape = potential.shape[-1] // GROUP, len(moduli[0]), 2, GROUP
        stresses, field = np.empty(shape, np.float32), arrays_of(equations.stiffness.field)
        _stress(field, potential.reshape(-1, *potential.shape[2:]), *moduli, stresses)
        return cls(equations, snapshots, stresses, compliance.ravel())

    def apply(self, change: FloatArray) -> FloatArray:
        """The change of the residuals, (snapshots, equations)."""
        out = np.empty((self.snapshots, len(self.equations.centres)))
        _apply(*self._parts(), change.reshape(2, -1), out)
        return out

    def apply_transposed(self, residuals: FloatArray) -> FloatArray:
        out = np.zeros((2, *self.equations.shape))
        _apply_transposed(*self._parts(), residuals, out.reshape(2, -1))
        return out

    def _parts(self) -> tuple[Sparse, Sparse, FloatArray, FloatArray]:
        tests, to_points = self.equations.tests_by_point, self.equations.to_points
        return arrays_of(tests), arrays_of(to_points), self.stresses, self.compliance


@inner_kernel
def _stress(
    field: Sparse,
    potential: FloatArray,
    elasticity: FloatArray,
    viscosity: FloatArray,
    out: FloatArray,
) -> None:
    ends, nodes, values = field
    for group in range(len(out)):
        for point in range(len(elasticity)):
            strain = rate = zeros(potential, GROUP)
            for a in range(ends[point], ends[point + 1]):
                node, value = nodes[np.uintp(a)], values[np.uintp(a)]
                strain += load(potential, (node, 0, GROUP * group), GROUP) * value
                rate += load(potential, (node, 1, GROUP * group), GROUP) * value
            stress = strain * elasticity[point] + rate * viscosity[point]
            store(out, (group, point, 0, 0), stress * elasticity[point])
            store(out, (group, point, 1, 0), rate * elasticity[point])


@kernel
def _apply(
    tests: Sparse,
    to_points: Sparse,
    stresses: FloatArray,
    compliance: FloatArray,
    change: FloatArray,
    out: FloatArray,
) -> None:
    (test_ends, equations, test_values), (ends, nodes, shares) = tests, to_points
    sums = np.zeros((len(stresses), out.shape[1], GROUP), np.float32)
    for point in range(stresses.shape[1]):
        softening = lag = 0.0
        for a in range(ends[point], ends[point + 1]):
            node, share = nodes[np.uintp(a)], shares[np.uintp(a)]
            softening += share * compliance[node] * change[0, node]
            lag += share * change[1, node]
        # A lesion's parameters change the tissue at few points.
        if softening == 0 and lag == 0:
            continue
        for group in range(len(sums)):
            stress = load(stresses, (group, point, 0, 0), GROUP) * np.float32(softening)
            stress += load(stresses, (group, point, 1, 0), GROUP) * np.float32(lag)
            for a in range(test_ends[point], test_ends[point + 1]):
                at = group, equations[np.uintp(a)], 0
                store(sums, at, load(sums, at, GROUP) + stress * test_values[np.uintp(a)])
    for m in range(len(out)):
        for e in range(out.shape[1]):
            out[m, e] = sums[m // GROUP, e, m % GROUP]


@kernel
def _apply_transposed(
    tests: Sparse,
    to_points: Sparse,
    stresses: FloatArray,
    compliance: FloatArray,
    residuals: FloatArray,
    out: FloatArray,
) -> None:
    (test_ends, equations, test_values), (ends, nodes, shares) = tests, to_points
    given = np.zeros((len(stresses), residuals.shape[1], GROUP), np.float32)
    for m in range(len(residuals)):
        for e in range(residuals.shape[1]):
            given[m // GROUP, e, m % GROUP] = residuals[m, e]
    at_points = np.empty((stresses.shape[1], 2), np.float32)
    for point in range(len(at_points)):
        work = zeros(given, _PAIR)
        for group in range(len(given)):
            strain = zeros(given, GROUP)
            for a in range(test_ends[point], test_ends[point + 1]):
                own = load(given, (group, equations[np.uintp(a)], 0), GROUP)
                strain += own * test_values[np.uintp(a)]
            work += load(stresses, (group, point, 0, 0), _PAIR) * tiled(strain, 2)
        store(at_points, (point, 0), row_sums(work, 2))
    for point in range(len(at_points)):
        for a in range(ends[point], ends[point + 1]):
            node, share = nodes[np.uintp(a)], shares[np.uintp(a)]
            out[0, node] += share * compliance[node] * at_points[point, 0]
            out[1, node] += share * at_points[point, 1]
