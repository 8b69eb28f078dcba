"""Kernels for matrices whose rows are short runs of neighbouring nodes.

A *skyline* matrix is (rows, starts): row e holds columns starts[e] onwards, and starts ascend.
A *band* is the lower half of a symmetric matrix: band[i, width − 1 − k] is element (i, i − k).

LAPACK's band routines hold the GIL under SciPy, and the two sides of a source run in threads.
"""

import numpy as np

from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import kernel


@kernel
def dot(a: FloatArray, b: FloatArray) -> np.floating:
    total = a.dtype.type(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def add_scaled(target: FloatArray, scale: float | np.float32, source: FloatArray) -> None:
    for i in range(len(target)):
        target[i] += scale * source[i]


@kernel
def assemble(
    tests: tuple[IntArray, IntArray, FloatArray],
    coefficient: FloatArray,
    field: tuple[IntArray, IntArray, FloatArray],
    starts: IntArray,
    rows: FloatArray,
) -> None:
    """Add tests · diag(coefficient) · field, both given as CSR arrays, to a skyline."""
    test_ends, points, test_values = tests
    field_ends, nodes, field_values = field
    for e in range(len(starts)):
        row = rows[e]
        for a in range(test_ends[e], test_ends[e + 1]):
            point = points[a]
            weight = test_values[a] * coefficient[point]
            for b in range(field_ends[point], field_ends[point + 1]):
                row[nodes[b] - starts[e]] += weight * field_values[b]


@kernel
def sum_from_right(rows: FloatArray, starts: IntArray, weights: FloatArray) -> None:
    """Make a skyline on the running sums of weights · u along rows of nodes into one on u."""
    columns = weights.shape[1]
    for e in range(len(starts)):
        for first in range(0, rows.shape[1], columns):
            total, local = 0.0, weights[(starts[e] + first) // columns]
            for j in range(columns - 1, -1, -1):
                total += rows[e, first + j]
                rows[e, first + j] = total * local[j]


@kernel
def correlate(values: FloatArray, lags: FloatArray, stride: int, out: FloatArray) -> None:
    """Multiply by the symmetric Toeplitz matrix that has lags[k] on diagonal k·stride."""
    for i in range(len(out)):
        out[i] = lags[0] * values[i]
    for k in range(1, len(lags)):
        shift = k * stride
        add_scaled(out[shift:], lags[k], values)
        add_scaled(out[:-shift], lags[k], values[shift:])


@kernel
def add_gram(
    band: FloatArray,
    rows: FloatArray,
    starts: IntArray,
    deviation: FloatArray,
    correlation: tuple[FloatArray, FloatArray],
    columns: int,
) -> None:
    """Add A·N·Aᵀ to a band, for a skyline A and noise with these SDs and correlations.

    correlation: by lag between rows of nodes, and by lag along a row.
    """
    width, span = band.shape[1], rows.shape[1]
    margin = (len(correlation[0]) - 1) * columns + len(correlation[1]) - 1
    scaled = np.zeros(span + 2 * margin)
    spread, weighted = np.empty_like(scaled), np.empty_like(scaled)
    for i in range(len(starts)):
        local = deviation[starts[i] :]
        for k in range(span):
            scaled[margin + k] = rows[i, k] * local[k]
        correlate(scaled, correlation[0], columns, spread)
        correlate(spread, correlation[1], 1, weighted)
        origin = starts[i] - margin
        first, last = max(-origin, 0), span + margin
        while first < last and weighted[first] == 0:
            first += 1
        while first < last and weighted[last - 1] == 0:
            last -= 1
        used, local = weighted[first:last], deviation[origin + first :]
        for k in range(len(used)):
            used[k] *= local[k]
        for j in range(max(0, i - width + 1), i + 1):
            shift = origin - starts[j]
            begin, end = max(first, -shift), min(last, span - shift)
            if begin < end:
                band[i, width - 1 - i + j] += dot(weighted[begin:end], rows[j, begin + shift :])


@kernel
def add_transposed(out: FloatArray, rows: FloatArray, starts: IntArray, x: FloatArray) -> None:
    """Add x · A to `out`, for a skyline A and vectors in the rows of x."""
    span = rows.shape[1]
    for e in range(len(starts)):
        for m in range(len(x)):
            add_scaled(out[m, starts[e] : starts[e] + span], x[m, e], rows[e])


@kernel
def factorise(band: FloatArray) -> None:
    """Replace a positive definite band by its Cholesky factor L, with 1/L on the diagonal."""
    last = band.shape[1] - 1
    for i in range(len(band)):
        row, skip = band[i], max(0, last - i)
        for k in range(skip, last):
            above = band[i - last + k]
            row[k] = (row[k] - dot(row[skip:k], above[last - k + skip : last])) * above[last]
        pivot = row[last] - dot(row[skip:last], row[skip:last])
        row[last] = 1 / np.sqrt(max(pivot, 1e-14 * row[last]))


@kernel
def solve_lower(factor: FloatArray, x: FloatArray) -> None:
    """Replace each row of x by L⁻¹x."""
    last = factor.shape[1] - 1
    for i in range(len(factor)):
        reach = min(i, last)
        row = factor[i, last - reach : last]
        for m in range(len(x)):
            x[m, i] = (x[m, i] - dot(row, x[m, i - reach : i])) * factor[i, last]


@kernel
def solve_upper(factor: FloatArray, x: FloatArray) -> None:
    """Replace each row of x by L⁻ᵀx."""
    last = factor.shape[1] - 1
    for i in range(len(factor) - 1, -1, -1):
        reach = min(i, last)
        row = factor[i, last - reach : last]
        for m in range(len(x)):
            x[m, i] *= factor[i, last]
            add_scaled(x[m, i - reach : i], -x[m, i], row)
