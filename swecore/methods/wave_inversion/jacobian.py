"""How each equation of each snapshot changes with the tissue at the few nodes that it covers."""

import numpy as np
from scipy import sparse

from swecore.methods.wave_inversion.banded import add_scaled, dot
from swecore.methods.wave_inversion.equations import Equations
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import kernel


class Jacobian:
    """Acts on changes of the tissue, (2, rows, columns): log μ₁, then μ₂/μ₁."""

    def __init__(self, equations: Equations, snapshots: int) -> None:
        self._tests, self._to_points = equations.stiffness.tests, equations.to_points
        self._shape, self._nodes = equations.shape, self._to_points.shape[1]
        covered = sparse.csr_array(abs(self._tests) @ self._to_points)
        counts = np.diff(covered.indptr)
        used = np.arange(counts.max()) < counts[:, None]
        nodes = np.zeros(used.shape, np.int32)
        nodes[used] = covered.indices
        self._counts = counts.astype(np.int32)
        self._columns = np.hstack([nodes, nodes + self._nodes])
        self._values = np.zeros((len(nodes), snapshots, self._columns.shape[1]), np.float32)

    def update(self, by_point: FloatArray, compliance: FloatArray, elasticity: FloatArray) -> None:
        """Take the change of stress with the tissue at each point, (points, 2, snapshots).

        A point's `elasticity` is the reciprocal of its nodes' mean `compliance`.
        """
        tests, to_points = self._tests, self._to_points
        softness = compliance[to_points.indices] * elasticity.repeat(np.diff(to_points.indptr))
        shares = np.stack([to_points.data * softness, to_points.data])
        _fill(
            self._values,
            self._columns,
            self._counts,
            (tests.indptr, tests.indices, tests.data),
            (to_points.indptr, to_points.indices, shares),
            by_point,
            self._nodes,
        )

    def apply(self, change: FloatArray) -> FloatArray:
        """The change of the residuals, (snapshots, equations)."""
        out = np.empty(self._values.shape[1::-1])
        _apply(self._values, self._columns, change.ravel(), out)
        return out

    def apply_transposed(self, residuals: FloatArray) -> FloatArray:
        out = np.zeros(2 * self._nodes)
        _apply_transposed(self._values, self._columns, residuals, out)
        return out.reshape(2, *self._shape)


@kernel
def _fill(
    values: FloatArray,
    columns: IntArray,
    counts: IntArray,
    tests: tuple[IntArray, IntArray, FloatArray],
    to_points: tuple[IntArray, IntArray, FloatArray],
    by_point: FloatArray,
    node_count: int,
) -> None:
    test_ends, points, test_values = tests
    point_ends, nodes, shares = to_points
    snapshots, slots = values.shape[1], columns.shape[1] // 2
    slot_of = np.zeros(node_count, np.int32)
    sums = np.zeros((2 * slots, snapshots))
    for e in range(len(values)):
        for slot in range(counts[e]):
            slot_of[columns[e, slot]] = slot
        for a in range(test_ends[e], test_ends[e + 1]):
            point = points[a]
            for b in range(point_ends[point], point_ends[point + 1]):
                for kind in range(2):
                    slot, weight = (
                        kind * slots + slot_of[nodes[b]],
                        test_values[a] * shares[kind, b],
                    )
                    for m in range(snapshots):
                        sums[slot, m] += weight * by_point[point, kind, m]
        for slot in range(2 * slots):
            for m in range(snapshots):
                values[e, m, slot] = sums[slot, m]
                sums[slot, m] = 0


@kernel
def _apply(values: FloatArray, columns: IntArray, change: FloatArray, out: FloatArray) -> None:
    local = np.empty(columns.shape[1], np.float32)
    for e in range(len(values)):
        for slot in range(len(local)):
            local[slot] = change[columns[e, slot]]
        for m in range(len(out)):
            out[m, e] = dot(values[e, m], local)


@kernel
def _apply_transposed(
    values: FloatArray, columns: IntArray, residuals: FloatArray, out: FloatArray
) -> None:
    local = np.zeros(columns.shape[1], np.float32)
    for e in range(len(values)):
        for m in range(len(residuals)):
            add_scaled(local, np.float32(residuals[m, e]), values[e, m])
        for slot in range(len(local)):
            out[columns[e, slot]] += local[slot]
            local[slot] = 0
