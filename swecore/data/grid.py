"""Where each cell of a 2-D map lies. Masks, statistics and views use nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swecore.support.arrays import FloatArray, IntArray, Mask


class Point(NamedTuple):
    """A place in the picture, in metres: to the right, and down.

    One place is always a `Point`. Arrays of many come in the order of a picture's axes, z first.
    """

    x_m: float
    z_m: float


class Bounds(NamedTuple):
    """An upright box, in metres. Depth z grows downwards."""

    z_min: float
    z_max: float
    x_min: float
    x_max: float

    @property
    def centre(self) -> Point:
        return Point((self.x_min + self.x_max) / 2, (self.z_min + self.z_max) / 2)


class Cells(NamedTuple):
    """The cells under some points. `row` and `column` are meaningful only where `inside`."""

    row: IntArray
    column: IntArray
    inside: Mask


def step(axis: FloatArray) -> float:
    """The spacing of an evenly spaced axis of two or more points."""
    # Rounded, or the last bits of an axis would decide whether 0.75 mm is 2 or 3 steps of 0.3.
    return float(f"{float(axis[-1] - axis[0]) / (len(axis) - 1):.13g}")


def usual_step(axis: FloatArray) -> float:
    """The spacing of most points of an axis that may have gaps, or rounded values."""
    steps = np.diff(axis)
    middle = np.quantile(steps, 0.5, method="lower")
    return float(steps[np.abs(steps - middle) <= abs(middle) / 4].mean())


def _nearest(axis: FloatArray, values: ArrayLike) -> tuple[IntArray, Mask]:
    index = np.rint((np.asarray(values) - axis[0]) / step(axis)).astype(np.intp)
    return index.clip(0, len(axis) - 1), (index >= 0) & (index < len(axis))


@dataclass(frozen=True, eq=False)
class CartesianGrid:
    """Rows at depths `z_m` and columns at lateral positions `x_m`, both even and ascending."""

    z_m: FloatArray
    x_m: FloatArray

    @property
    def axes(self) -> dict[str, FloatArray]:
        return {"z_m": self.z_m, "x_m": self.x_m}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.z_m), len(self.x_m)

    @cached_property
    def positions(self) -> tuple[FloatArray, FloatArray]:
        """(z, x) of every cell's centre."""
        z, x = np.broadcast_arrays(self.z_m[:, None], self.x_m[None, :])
        return z, x

    @cached_property
    def areas_m2(self) -> FloatArray:
        return np.broadcast_to(step(self.z_m) * step(self.x_m), self.shape)

    @property
    def bounds(self) -> Bounds:
        """The outer edges of the outermost cells."""
        z, x = self.z_m, self.x_m
        half_z, half_x = step(z) / 2, step(x) / 2
        return Bounds(*map(float, (z[0] - half_z, z[-1] + half_z, x[0] - half_x, x[-1] + half_x)))

    def cells_at(self, z_m: ArrayLike, x_m: ArrayLike) -> Cells:
        z, x = np.broadcast_arrays(z_m, x_m)
        (row, in_depth), (column, in_width) = _nearest(self.z_m, z), _nearest(self.x_m, x)
        return Cells(row, column, in_depth & in_width)

    def cell_at(self, point: Point) -> Cells:
        return self.cells_at(point.z_m, point.x_m)


@dataclass(frozen=True, eq=False)
class PolarGrid:
    """Rays from a needle or a probe's apex: x = r cos(angle), z = r sin(angle)."""

    angle_rad: FloatArray
    radius_m: FloatArray

    @property
    def axes(self) -> dict[str, FloatArray]:
        return {"angle_rad": self.angle_rad, "radius_m": self.radius_m}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.angle_rad), len(self.radius_m)

    @cached_property
    def positions(self) -> tuple[FloatArray, FloatArray]:
        """(z, x) of every cell's centre."""
        angle = self.angle_rad[:, None]
        return self.radius_m * np.sin(angle), self.radius_m * np.cos(angle)

    @cached_property
    def areas_m2(self) -> FloatArray:
        along_ray = self.radius_m * step(self.radius_m) * step(self.angle_rad)
        return np.broadcast_to(along_ray, self.shape)

    @property
    def bounds(self) -> Bounds:
        """A box that holds every cell whole."""
        z, x = self.positions
        pad = max(step(self.radius_m), self.radius_m[-1] * step(self.angle_rad)) / 2
        return Bounds(*map(float, (z.min() - pad, z.max() + pad, x.min() - pad, x.max() + pad)))

    def cells_at(self, z_m: ArrayLike, x_m: ArrayLike) -> Cells:
        first_edge = self.angle_rad[0] - step(self.angle_rad) / 2
        angle = first_edge + (np.arctan2(z_m, x_m) - first_edge) % (2 * np.pi)
        row, in_fan = _nearest(self.angle_rad, angle)
        column, in_range = _nearest(self.radius_m, np.hypot(z_m, x_m))
        return Cells(row, column, in_fan & in_range)

    def cell_at(self, point: Point) -> Cells:
        return self.cells_at(point.z_m, point.x_m)


Grid = CartesianGrid | PolarGrid


@dataclass(frozen=True, eq=False)
class Image:
    """One value for each cell of a grid."""

    grid: Grid
    values: FloatArray

    def at(self, z_m: ArrayLike, x_m: ArrayLike) -> FloatArray:
        """The value of the cell under each point, and NaN outside the grid."""
        cells = self.grid.cells_at(z_m, x_m)
        return np.where(cells.inside, self.values[cells.row, cells.column], np.nan)

    def on(self, grid: Grid) -> FloatArray:
        """The values on another grid. Cells are picked, never blended, so holes stay holes."""
        return self.values if grid is self.grid else self.at(*grid.positions)
