"""The best rising broken line of each size: a search of the whole row, then local refinement.

The cost has many local minima. Dynamic programming over breakpoints that lie on points finds the
promising ones, carrying each partial fit's cost as a quadratic in its end value (after Fearnhead,
Maidstone and Letchford 2019, but keeping only one quadratic for each end point).
"""

import numpy as np

from swecore.methods.arrival_time.broken_line import refine, running_sums
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import kernel

# Longer rows are searched at this many of their points, so time grows only with their length.
_MAX_NODES = 96
# Enough for the tests to find no row on which SciPy's SLSQP does better.
_STARTS_PER_BREAKPOINT = 4


def best_lines(x: FloatArray, y: FloatArray, sizes: range) -> list[tuple[float, FloatArray]]:
    """For each number of segments, the sum of squared residuals and the line that has it.

    x ascends from 0 to 1, y is of order 1, and there are more points than segments. See
    `broken_line` for the form of a line.
    """
    nodes = np.rint(np.linspace(0, len(x) - 1, min(len(x), _MAX_NODES))).astype(np.int64)
    sums, depth = running_sums(x, y), sizes[-1] - 1
    ahead = _partial_fits(x, sums, nodes, depth)
    back_x = 1 - x[::-1]
    behind = _partial_fits(back_x, running_sums(back_x, -y[::-1]), nodes[-1] - nodes[::-1], depth)
    return [_best_line(x, y, sums, nodes, ahead, behind, segments) for segments in sizes]


@kernel
def _partial_fits(x: FloatArray, sums: FloatArray, nodes: IntArray, depth: int) -> FloatArray:
    """(segments, end node, 4): the cost av² − 2bv + c of a fit that ends at the value v, as
    a, b, c, and the node at which its last segment starts.
    """
    fits = np.full((depth + 1, len(nodes), 4), np.inf)
    lowest = np.full((depth + 1, len(nodes)), np.inf)
    fits[0, 0, 0], fits[0, 0, 1], fits[0, 0, 2] = 1.0, sums[1, 2], sums[1, 4]
    for j in range(1, len(nodes)):
        for i in range(j):
            first, end, x0 = nodes[i] + 1, nodes[j] + 1, x[nodes[i]]
            n, scale = end - first, 1 / (x[nodes[j]] - x0)
            sx, sy = sums[end, 0] - sums[first, 0], sums[end, 2] - sums[first, 2]
            # The segment runs from u to v as t runs from 0 to 1.
            t = (sx - n * x0) * scale
            tt = (sums[end, 1] - sums[first, 1] - 2 * x0 * sx + n * x0 * x0) * scale * scale
            ty = (sums[end, 3] - sums[first, 3] - x0 * sy) * scale
            for s in range(1 if i else 0, min(depth, i + 1)):
                a, b = fits[s, i, 0] + n, fits[s, i, 1] + sy
                c = fits[s, i, 2] + sums[end, 4] - sums[first, 4]
                uu, uv, uy = a - 2 * t + tt, t - tt, b - ty
                # A segment that would fall stays level, for which a, b and c are already right.
                if ty * a > t * b:
                    a, b, c = tt - uv * uv / uu, ty - uv * uy / uu, c - uy * uy / uu
                if c - b * b / a < lowest[s + 1, j]:
                    lowest[s + 1, j] = c - b * b / a
                    fit = fits[s + 1, j]
                    fit[0], fit[1], fit[2], fit[3] = a, b, c, i
    return fits


@kernel
def _best_line(
    x: FloatArray,
    y: FloatArray,
    sums: FloatArray,
    nodes: IntArray,
    ahead: FloatArray,
    behind: FloatArray,
    segments: int,
) -> tuple[float, FloatArray]:
    last = len(nodes) - 1
    best_cost, best, best_edges = np.inf, np.empty(2 * segments), np.empty(segments + 1, np.int64)
    edges, profile = np.empty_like(best_edges), np.empty(len(nodes))
    edges[0], edges[segments] = 0, len(x)
    tried = {0}
    for s in range(1, segments):
        # The cost of the best line whose breakpoint s lies on each node.
        profile[:] = np.inf
        for j in range(s, last + 1 - (segments - s)):
            left, right, shared = ahead[s, j], behind[segments - s, last - j], y[nodes[j]]
            b = left[1] - right[1] - shared
            profile[j] = left[2] + right[2] - shared**2 - b * b / (left[0] + right[0] - 1)
        for _ in range(_STARTS_PER_BREAKPOINT):
            node = _take_lowest(profile)
            if node < 0:
                break
            key, j = 0, node
            for t in range(s, 0, -1):
                edges[t], j = nodes[j], int(ahead[t, j, 3])
            j = last - node
            for t in range(s + 1, segments):
                j = int(behind[segments - t + 1, j, 3])
                edges[t] = nodes[last - j]
            for t in range(segments):
                key = key * len(x) + edges[t]
            if key not in tried:
                tried.add(key)
                best_cost = _try_start(x, sums, edges, 1.0, best_cost, best, best_edges)
    return _basin_hop(x, sums, best_cost, best, best_edges), best


@kernel
def _take_lowest(profile: FloatArray) -> int:
    """The lowest node, or −1 when none is left. It and its neighbours are then struck out."""
    node, lowest = -1, np.inf
    for j in range(len(profile)):
        if profile[j] < lowest:
            node, lowest = j, profile[j]
    for j in range(max(node - 1, 0), min(node + 2, len(profile))):
        profile[j] = np.inf
    return node


@kernel
def _basin_hop(
    x: FloatArray, sums: FloatArray, cost: float, best: FloatArray, best_edges: IntArray
) -> float:
    """Restart with each breakpoint a point or two away, for as long as that helps."""
    edges, before = np.empty_like(best_edges), np.inf
    while before - cost > 1e-7 * abs(cost) + 1e-12:
        before = cost
        for s in range(1, len(edges) - 1):
            for shift in (-2, -1, 1, 2):
                for t in range(len(edges)):
                    edges[t] = best_edges[t]
                edges[s] += shift
                if edges[s - 1] < edges[s] < edges[s + 1]:
                    cost = _try_start(x, sums, edges, 0.5, cost, best, best_edges)
    return cost


@kernel
def _try_start(
    x: FloatArray,
    sums: FloatArray,
    edges: IntArray,
    place: float,
    best_cost: float,
    best: FloatArray,
    best_edges: IntArray,
) -> float:
    """Refine from breakpoints at `place` (0 to 1) across their gaps, and keep the better line."""
    segments = len(edges) - 1
    line = np.ones(2 * segments)
    for s in range(1, segments):
        line[segments + s] = (1 - place) * x[edges[s] - 1] + place * x[edges[s]]
    cost = refine(x, sums, line, edges)
    if cost < best_cost:
        for i in range(len(line)):
            best[i] = line[i]
        for s in range(len(edges)):
            best_edges[s] = edges[s]
    return min(cost, best_cost)
