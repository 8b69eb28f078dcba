"""The grid on which the wave equation is solved, and the way to it from the pixels and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swecore.data.grid import Grid, PolarGrid, step
from swecore.support.arrays import Array, ComplexArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Nodes:
    """Each node holds the mean of the motion over its own cell.

    is_transposed: whether pictures on the nodes have the grid's axes swapped, as a sector's must
        for their columns to be its beams.
    """

    grid: Grid
    pixels: Grid
    is_transposed: bool = False

    @classmethod
    def covering(cls, pixels: Grid, cell_m: float, along_beams: bool = False) -> "Nodes":
        """Cells of about this size, never finer than the pixels."""
        first, second = pixels.axes.values()
        is_fan = isinstance(pixels, PolarGrid)
        lever_m = (second.mean() if along_beams else second[-1]) if is_fan else 1
        axes = _tiling(first, cell_m / lever_m), _tiling(second, cell_m)
        return cls(type(pixels)(*axes), pixels, is_fan and along_beams)

    @property
    def shape(self) -> tuple[int, int]:
        return self.grid.shape[::-1] if self.is_transposed else self.grid.shape

    @cached_property
    def sides_m(self) -> tuple[FloatArray, FloatArray]:
        """The height and the width of every cell."""
        rows, columns = self.grid.axes.values()
        lever = columns.clip(min=step(columns) / 2) if isinstance(self.grid, PolarGrid) else 1
        sides = [
            self.framed(np.broadcast_to(side, self.grid.shape))
            for side in (lever * step(rows), step(columns))
        ]
        return (sides[1], sides[0]) if self.is_transposed else (sides[0], sides[1])

    @cached_property
    def places_m(self) -> ComplexArray:
        """x + iz of every node."""
        z, x = self.grid.positions
        return self.framed(x + 1j * z)

    @property
    def steps_m(self) -> tuple[float, FloatArray]:
        """Along beams: the distance between rows, and that between the columns of each row."""
        return float(self.sides_m[0][0, 0]), self.sides_m[1][:, 0]

    @cached_property
    def cell_m(self) -> float:
        return float(self.sides_m[1].mean())

    def framed(self, values: Array) -> Array:
        """Swap the first two axes between the grid's order and the nodes', if these differ."""
        return values.swapaxes(0, 1) if self.is_transposed else values

    def mean(self, values: FloatArray) -> FloatArray:
        """From (pixel rows, pixel columns, ...) to (rows, columns, ...)."""
        down, across = (_averaging(*each).astype(values.dtype) for each in self._axes(self.pixels))
        by_row = np.tensordot(down, values, 1)
        return self.framed(across @ by_row if values.ndim == 3 else by_row @ across.T)

    def to_pixels(self, values: FloatArray) -> FloatArray:
        return self._interpolated(values, self.pixels)

    def to_nodes(self, values: FloatArray, other: "Nodes") -> FloatArray:
        return other.framed(self._interpolated(values, other.grid))

    def nearest(self) -> tuple[IntArray, IntArray]:
        """The row and the column of the node that each pixel lies in."""
        first, second, _ = self.grid.cells_at(*self.pixels.positions)
        return (second, first) if self.is_transposed else (first, second)

    def _interpolated(self, values: FloatArray, grid: Grid) -> FloatArray:
        down, across = (_interpolation(*each) for each in self._axes(grid))
        return down @ self.framed(values) @ across.T

    def _axes(self, other: Grid) -> list[tuple[FloatArray, FloatArray]]:
        return list(zip(other.axes.values(), self.grid.axes.values(), strict=True))


def _interpolation(points: FloatArray, nodes: FloatArray) -> FloatArray:
    """Linear weights (points, nodes), constant beyond the ends."""
    return (1 - abs(points.clip(nodes[0], nodes[-1])[:, None] - nodes) / step(nodes)).clip(min=0)


def _tiling(axis: FloatArray, spacing: float) -> FloatArray:
    """Centres of cells that fill an axis's extent."""
    count = min(len(axis), max(2, round(len(axis) * step(axis) / spacing)))
    return axis[0] + step(axis) * ((np.arange(count) + 0.5) * len(axis) / count - 0.5)


def _averaging(pixels: FloatArray, nodes: FloatArray) -> FloatArray:
    """Weights (nodes, pixels), from a spline through the running sum.

    Plain overlap weights would shift each cell's centre a little, and the wave equation's second
    derivatives would turn those shifts into stripes.
    """
    from scipy.interpolate import make_interp_spline  # Slow, and every command imports this file.

    edges = np.append(pixels, pixels[-1] + step(pixels)) - step(pixels) / 2
    running_sum = make_interp_spline(edges, np.tri(len(edges), len(pixels), -1) * step(pixels))
    half = step(nodes) / 2
    return (running_sum(nodes + half) - running_sum(nodes - half)) / (2 * half)
