"""The straight paths along which a vibration leaves its needle, on any grid."""

from dataclasses import dataclass

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, PolarGrid, step
from swecore.data.motion import Motion
from swecore.motion.survey import Survey
from swecore.support.arrays import Array, FloatArray, IntArray

NO_CELL = -1


@dataclass(frozen=True, eq=False)
class Rays:
    """Cells are numbered as in the flattened grid.

    radius_m: each cell's distance from the needle's axis.
    cells: (ray, step), outwards; `NO_CELL` where a ray is outside the grid.
    nearest: for each cell, the closest place in the flattened `cells`.
    """

    radius_m: FloatArray
    cells: IntArray
    nearest: IntArray

    def along(self, values: Array) -> Array:
        """The cells' values as (ray, step), and NaN outside the grid."""
        return np.where(self.cells == NO_CELL, np.nan, values[self.cells])


def rays_of(motion: Motion, survey: Survey) -> Rays | None:
    """None when the needle's position is unknown."""
    if motion.is_ray_scan:
        cells = _numbered(motion.grid)
        return Rays(np.tile(motion.grid.axes["radius_m"], len(cells)), cells, cells.ravel())
    grid = motion.image_grid
    if survey.source_x_m is None:
        return None
    if motion.setup.source != "needle-across":
        return _rows(grid, survey.source_x_m)
    return None if survey.source_z_m is None else _fan(grid, survey.source_z_m, survey.source_x_m)


def _numbered(grid: Grid) -> IntArray:
    return np.arange(np.prod(grid.shape)).reshape(grid.shape)


def _rows(grid: CartesianGrid, source_x_m: float) -> Rays:
    """From a needle in the plane, each row holds a ray to the left and one to the right."""
    numbers, split = _numbered(grid), np.searchsorted(grid.x_m, source_x_m)
    left, right = numbers[:, :split][:, ::-1], numbers[:, split:]
    cells = np.full((2 * len(numbers), max(left.shape[1], right.shape[1])), NO_CELL)
    cells[0::2, : left.shape[1]], cells[1::2, : right.shape[1]] = left, right
    nearest = np.argsort(cells, axis=None)[-numbers.size :]
    return Rays(np.abs(grid.positions[1] - source_x_m).ravel(), cells, nearest)


def _fan(grid: CartesianGrid, source_z_m: float, source_x_m: float) -> Rays:
    """From a needle across the plane, rays are about a cell apart at the picture's corners."""
    z, x = grid.positions[0] - source_z_m, grid.positions[1] - source_x_m
    radius_m, pitch_m = np.hypot(z, x), max(step(grid.z_m), step(grid.x_m))
    steps_m = np.arange(radius_m.min(), radius_m.max() + pitch_m, pitch_m)
    count = int(2 * np.pi * radius_m.max() / pitch_m) + 1
    fan = PolarGrid(np.linspace(0, 2 * np.pi, count, endpoint=False), steps_m)
    on_grid = grid.cells_at(fan.positions[0] + source_z_m, fan.positions[1] + source_x_m)
    on_fan = fan.cells_at(z, x)
    cells = np.where(on_grid.inside, _numbered(grid)[on_grid.row, on_grid.column], NO_CELL)
    return Rays(radius_m.ravel(), cells, _numbered(fan)[on_fan.row, on_fan.column].ravel())
