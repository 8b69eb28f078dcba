"""Regions of interest, in metres, so that one ROI fits every grid."""

from typing import Annotated, Literal, Self
from uuid import uuid4

import numpy as np
from pydantic import Field

from swecore.data.grid import Bounds, CartesianGrid, Grid
from swecore.support.arrays import FloatArray, IntArray, Mask
from swecore.support.parameters import Model

Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
# Far beyond any picture, yet near enough that areas and cell numbers cannot overflow.
Position = Annotated[float, Field(ge=-1e4, le=1e4)]
Length = Annotated[float, Field(gt=0, le=1e4)]

# Edges move by a nanometre, so that rounding cannot decide a cell whose centre lies on one.
_NUDGE_M = 1e-9

# Extra slices for a polygon's area, which matter only where its outline crosses itself.
_AREA_SLICES = 256


def new_id() -> str:
    return uuid4().hex[:12]


class _Centred(Model):
    x_m: Position
    z_m: Position

    def moved(self, dx_m: float, dz_m: float) -> Self:
        return self.replace(x_m=self.x_m + dx_m, z_m=self.z_m + dz_m)

    def _box(self, width_m: float, height_m: float) -> Bounds:
        dx, dz = width_m / 2, height_m / 2
        return Bounds(self.z_m - dz, self.z_m + dz, self.x_m - dx, self.x_m + dx)


class _Boxed(_Centred):
    width_m: Length
    height_m: Length

    @property
    def bounds(self) -> Bounds:
        return self._box(self.width_m, self.height_m)


class Rectangle(_Boxed):
    """Upright, given by its centre. It holds its top and left edges, so neighbours never share."""

    kind: Literal["rectangle"] = "rectangle"

    @property
    def area_m2(self) -> float:
        return self.width_m * self.height_m

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        top, bottom, left, right = (edge - _NUDGE_M for edge in self.bounds)
        return (z_m >= top) & (z_m < bottom) & (x_m >= left) & (x_m < right)


class Ellipse(_Boxed):
    """Upright, given by its centre and full widths."""

    kind: Literal["ellipse"] = "ellipse"

    @property
    def area_m2(self) -> float:
        return np.pi / 4 * self.width_m * self.height_m

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        half_width, half_height = self.width_m / 2 + _NUDGE_M, self.height_m / 2 + _NUDGE_M
        return np.hypot((x_m - self.x_m) / half_width, (z_m - self.z_m) / half_height) <= 1


class Circle(_Centred):
    kind: Literal["circle"] = "circle"
    diameter_m: Length

    @property
    def bounds(self) -> Bounds:
        return self._box(self.diameter_m, self.diameter_m)

    @property
    def area_m2(self) -> float:
        return np.pi / 4 * self.diameter_m**2

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        return np.hypot(x_m - self.x_m, z_m - self.z_m) <= self.diameter_m / 2 + _NUDGE_M


class Polygon(Model):
    """Corners as (x, z). A freehand outline is a polygon whose corners get no handles.

    An outline that crosses itself holds the points that it encloses an odd number of times.
    """

    kind: Literal["polygon", "freehand"] = "polygon"
    points_m: Annotated[tuple[tuple[Position, Position], ...], Field(min_length=3)]

    @property
    def bounds(self) -> Bounds:
        x, z = zip(*self.points_m, strict=True)
        return Bounds(min(z), max(z), min(x), max(x))

    @property
    def area_m2(self) -> float:
        """The sum of the trapezoids between the depths of successive corners."""
        z = np.array(self.points_m)[:, 1]
        edges = np.union1d(z, np.linspace(z.min(), z.max(), _AREA_SLICES))
        level, x = self._crossings((edges[:-1] + edges[1:]) / 2)
        order = np.lexsort((x, level))
        enters, leaves = order[::2], order[1::2]
        return float((x[leaves] - x[enters]) @ np.diff(edges)[level[enters]])

    def moved(self, dx_m: float, dz_m: float) -> Self:
        return self.replace(points_m=tuple((x + dx_m, z + dz_m) for x, z in self.points_m))

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        z, x = np.ravel(z_m) + _NUDGE_M, np.ravel(x_m) + _NUDGE_M
        order = np.argsort(z, kind="stable")
        level, crossing_x = self._crossings(z[order])
        point = order[level]
        to_the_right = np.bincount(point[crossing_x > x[point]], minlength=z.size)
        return (to_the_right % 2 == 1).reshape(np.shape(z_m))

    def _crossings(self, depths_m: FloatArray) -> tuple[IntArray, FloatArray]:
        """Wherever an edge passes one of some ascending depths: that depth's index, and x.

        The cost grows with the crossings alone, so long freehand outlines can be dragged.
        """
        x, z = np.transpose(self.points_m)
        next_x, next_z = np.roll(x, -1), np.roll(z, -1)
        first = np.searchsorted(depths_m, np.minimum(z, next_z))
        count = np.searchsorted(depths_m, np.maximum(z, next_z)) - first
        edge = np.repeat(np.arange(z.size), count)
        level = np.arange(edge.size) + (first + count - count.cumsum())[edge]
        slope = (next_x - x) / np.where(count, next_z - z, 1)
        return level, x[edge] + (depths_m[level] - z[edge]) * slope[edge]


Shape = Annotated[Rectangle | Ellipse | Circle | Polygon, Field(discriminator="kind")]


class Roi(Model):
    """A named shape.

    tissue: the name of the class that the user knows it to hold.
    nominal_pa: the Young's modulus that it is known to have, as from a phantom's certificate.
    """

    name: str
    shape: Shape
    color: Color = "#ffd54f"
    tissue: str | None = None
    nominal_pa: Annotated[float, Field(gt=0, le=1e8)] | None = None
    id: str = Field(default_factory=new_id)

    def mask(self, grid: Grid) -> Mask:
        """The cells whose centres lie inside."""
        block, inside = self.cells(grid)
        mask = np.zeros(grid.shape, bool)
        mask[block] = inside
        return mask

    def cells(self, grid: Grid) -> tuple[tuple[slice, slice], Mask]:
        """A block of the grid that holds the ROI, and the mask within that block."""
        block = _block_around(self.shape.bounds, grid)
        z, x = grid.positions
        return block, self.shape.contains(z[block], x[block])


def _block_around(box: Bounds, grid: Grid) -> tuple[slice, slice]:
    if isinstance(grid, CartesianGrid):
        return _span(grid.z_m, box.z_min, box.z_max), _span(grid.x_m, box.x_min, box.x_max)
    nearest = np.hypot(np.clip(0, box.z_min, box.z_max), np.clip(0, box.x_min, box.x_max))
    farthest = np.hypot(max(-box.z_min, box.z_max), max(-box.x_min, box.x_max))
    return slice(None), _span(grid.radius_m, nearest, farthest)


def _span(axis: FloatArray, low: float, high: float) -> slice:
    first, last = np.searchsorted(axis, [low, high])
    return slice(max(first - 1, 0), last + 1)


class Line(Model):
    """A calliper, and the path of a line profile. Ends are (x, z)."""

    name: str
    start_m: tuple[Position, Position]
    end_m: tuple[Position, Position]
    id: str = Field(default_factory=new_id)

    @property
    def length_m(self) -> float:
        return float(np.hypot(*np.subtract(self.end_m, self.start_m)))
