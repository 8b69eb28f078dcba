"""The grid on which the wave equation is solved, and the way to it from the pixels and back."""

from dataclasses import dataclass

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, PolarGrid, step
from swecore.support.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Nodes:
    """Each node holds the mean of the motion over its own cell."""

    grid: Grid
    pixels: Grid

    @classmethod
    def covering(cls, pixels: Grid, spacing_m: float, edge_x_m: float | None = None) -> "Nodes":
        """Cells of about this size, never finer than the pixels, with an edge at `edge_x_m`."""
        if isinstance(pixels, PolarGrid):
            angle_rad = _tiling(pixels.angle_rad, spacing_m / pixels.radius_m[-1])
            return cls(PolarGrid(angle_rad, _tiling(pixels.radius_m, spacing_m)), pixels)
        x_m = _tiling(pixels.x_m, spacing_m)
        if edge_x_m is not None:
            width, bounds = step(x_m), pixels.bounds
            # A cell may overhang the picture a little, so that the map reaches the picture's edge.
            left, right = (edge_x_m - bounds.x_min) / width, (bounds.x_max - edge_x_m) / width
            x_m = (
                edge_x_m
                + (np.arange(-int(left + 0.2), max(int(right + 0.2), 2 - int(left))) + 0.5) * width
            )
        return cls(CartesianGrid(_tiling(pixels.z_m, spacing_m), x_m), pixels)

    @property
    def sides_m(self) -> tuple[FloatArray, float]:
        """The distances between rows, for each column, and between columns."""
        rows, columns = self.grid.axes.values()
        is_fan = isinstance(self.grid, PolarGrid)
        lever = columns.clip(min=step(columns) / 2) if is_fan else np.ones(len(columns))
        return lever * step(rows), step(columns)

    def mean(self, values: FloatArray) -> FloatArray:
        """From (pixel rows, pixel columns, ...) to (rows, columns, ...)."""
        down, across = (_averaging(*each).astype(values.dtype) for each in self._axes())
        by_row = np.tensordot(down, values, 1)
        return across @ by_row if values.ndim == 3 else by_row @ across.T

    def to_pixels(self, values: FloatArray) -> FloatArray:
        down, across = (
            np.column_stack([np.interp(pixels, nodes, unit) for unit in np.eye(len(nodes))])
            for pixels, nodes in self._axes()
        )
        return down @ values @ across.T

    def _axes(self) -> list[tuple[FloatArray, FloatArray]]:
        return list(zip(self.pixels.axes.values(), self.grid.axes.values(), strict=True))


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
