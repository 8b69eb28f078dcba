"""The least-squares rising broken line, by sequential quadratic programming from a given start.

A line of B segments over x from 0 to 1 is the vector (intercept, B slopes, B − 1 breakpoints).
Its `edges` are the index of each segment's first point, then the number of points. The cost has a
kink wherever a breakpoint passes a point, so each step keeps breakpoints between their
neighbouring points, and the edges move between steps.
"""

import numpy as np

from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import kernel

_MAX_STEPS = 60
_MAX_HALVINGS = 8
_TOLERANCE = 1e-9
# Keeps the Hessian invertible when a segment has one point or two neighbours have one slope.
_DAMPING = 1e-11


def running_sums(x: FloatArray, y: FloatArray) -> FloatArray:
    """Row n holds Σx, Σx², Σy, Σxy and Σy² of the first n points: any segment is a subtraction."""
    sums = np.zeros((len(x) + 1, 5))
    np.cumsum(np.array([x, x * x, y, x * y, y * y]).T, axis=0, out=sums[1:])
    return sums


@kernel
def refine(x: FloatArray, sums: FloatArray, line: FloatArray, edges: IntArray) -> float:
    """Move `line` and `edges` to a local minimum, and return its sum of squared residuals."""
    size = len(line)
    work = np.empty((2 * size + 6, size))
    hessian, factor, vectors = work[:size], work[size : 2 * size], work[2 * size :]
    descent, low, high, target = vectors[0], vectors[1], vectors[2], vectors[3]
    cost, stalls = _cost(sums, line, edges), 0
    for _ in range(_MAX_STEPS):
        _linearise(sums, line, edges, hessian, descent, vectors[4])
        _bounds(x, edges, low, high)
        _solve_in_box(hessian, descent, line, low, high, target, factor, vectors[4], vectors[5])
        gain = 0.0
        for _ in range(_MAX_HALVINGS):
            gain = cost - _cost(sums, target, edges)
            if gain > -_TOLERANCE * cost:
                cost -= gain
                for i in range(size):
                    line[i] = target[i]
                break
            for i in range(size):
                target[i] = (target[i] + line[i]) / 2
        stalls = 0 if gain > _TOLERANCE * cost else stalls + 1
        # A breakpoint that rests on a point must be tried on both sides of it.
        if stalls >= (2 if _cross_points(x, line, edges) else 1):
            break
    return cost


@kernel
def _cost(sums: FloatArray, line: FloatArray, edges: IntArray) -> float:
    segments, offset, cost = len(edges) - 1, line[0], sums[-1, 4]
    for s in range(segments):
        slope, first, end = line[1 + s], edges[s], edges[s + 1]
        if s:
            offset += (line[s] - slope) * line[segments + s]
        sx, sxx = sums[end, 0] - sums[first, 0], sums[end, 1] - sums[first, 1]
        sy, sxy = sums[end, 2] - sums[first, 2], sums[end, 3] - sums[first, 3]
        cost += offset * (offset * (end - first) + 2 * (slope * sx - sy))
        cost += slope * (slope * sxx - 2 * sxy)
    return cost


@kernel
def _linearise(
    sums: FloatArray,
    line: FloatArray,
    edges: IntArray,
    hessian: FloatArray,
    descent: FloatArray,
    after: FloatArray,
) -> None:
    """Fill in JᵀJ and Jᵀr.

    A parameter's derivative is 0 before some segment, and the constant `after` from that segment
    on. Only a slope also has a ramp, x − λ, in the segment before: its own.
    """
    segments, size, count = len(edges) - 1, len(line), edges[-1]
    for i in range(size):
        descent[i] = after[i] = 0.0
        for j in range(size):
            hessian[i, j] = 0.0
    after[0], offset, start = 1.0, line[0], 0.0
    for s in range(segments):
        slope, first, end = line[1 + s], edges[s], edges[s + 1]
        if s:
            after[s], start = line[segments + s] - start, line[segments + s]
            after[segments + s] = line[s] - slope
            offset += after[segments + s] * start
        n, sx, sxx = end - first, sums[end, 0] - sums[first, 0], sums[end, 1] - sums[first, 1]
        residual = sums[end, 2] - sums[first, 2] - offset * n - slope * sx
        moment = sums[end, 3] - sums[first, 3] - offset * sx - slope * sxx
        for i in range(size):
            descent[i] += after[i] * residual
            hessian[i, 1 + s] += after[i] * (sx - start * n)
            hessian[1 + s, i] += after[i] * (sx - start * n)
            for j in range(i + 1):
                hessian[i, j] += after[i] * after[j] * n
        descent[1 + s] += moment - start * residual
        hessian[1 + s, 1 + s] += sxx - 2 * start * sx + start * start * n
    for i in range(size):
        hessian[i, i] += _DAMPING * count
        for j in range(i):
            hessian[j, i] = hessian[i, j]


@kernel
def _bounds(x: FloatArray, edges: IntArray, low: FloatArray, high: FloatArray) -> None:
    segments = len(edges) - 1
    low[0], high[0] = -np.inf, np.inf
    for s in range(segments):
        low[1 + s], high[1 + s] = 0.0, np.inf
        if s:
            low[segments + s], high[segments + s] = x[edges[s] - 1], x[edges[s]]


@kernel
def _solve_in_box(
    hessian: FloatArray,
    descent: FloatArray,
    line: FloatArray,
    low: FloatArray,
    high: FloatArray,
    target: FloatArray,
    factor: FloatArray,
    step: FloatArray,
    free: FloatArray,
) -> None:
    """The quadratic subproblem, by an active set: walk towards the minimum, and hold each
    parameter that meets its bound on the way. The next step may let it go again.
    """
    size = len(line)
    for i in range(size):
        target[i] = line[i]
        free[i] = line[i] < high[i] if descent[i] > 0 else line[i] > low[i]
    for _ in range(size):
        _solve_free(hessian, descent, free, factor, step)
        share, blocked, bound = 1.0, -1, 0.0
        for i in range(size):
            limit = high[i] if step[i] > 0 else low[i]
            if step[i] != 0 and (limit - target[i]) / step[i] < share:
                share, blocked, bound = (limit - target[i]) / step[i], i, limit
        for i in range(size):
            target[i] = min(max(target[i] + share * step[i], low[i]), high[i])
        if blocked < 0:
            return
        target[blocked], free[blocked] = bound, False
        for i in range(size):
            for j in range(size):
                descent[i] -= share * hessian[i, j] * step[j]


@kernel
def _solve_free(
    hessian: FloatArray, descent: FloatArray, free: FloatArray, factor: FloatArray, step: FloatArray
) -> None:
    """Newton's step in the free parameters, by Cholesky. `factor` has its diagonal inverted."""
    size = len(step)
    for i in range(size):
        pivot, right = hessian[i, i], descent[i]
        for j in range(i):
            entry = hessian[i, j]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            factor[i, j] = entry * factor[j, j]
            pivot -= factor[i, j] ** 2
            right -= factor[i, j] * step[j]
        factor[i, i] = 1 / np.sqrt(max(pivot, _DAMPING)) if free[i] else 0.0
        step[i] = right * factor[i, i]
    for i in range(size - 1, -1, -1):
        step[i] *= factor[i, i]
        for j in range(i):
            step[j] -= factor[i, j] * step[i]


@kernel
def _cross_points(x: FloatArray, line: FloatArray, edges: IntArray) -> bool:
    """Hand each point that a breakpoint rests on to the other segment, if it can be spared."""
    segments, crossed = len(edges) - 1, False
    for s in range(1, segments):
        if line[segments + s] >= x[edges[s]] and edges[s] + 1 < edges[s + 1]:
            edges[s], crossed = edges[s] + 1, True
        elif line[segments + s] <= x[edges[s] - 1] and edges[s] - 1 > edges[s - 1]:
            edges[s], crossed = edges[s] - 1, True
    return crossed
