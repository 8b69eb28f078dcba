"""Regions of interest, in metres, so that one ROI fits every grid."""

from typing import Annotated, Literal, Self
from uuid import uuid4

import numpy as np
from pydantic import Field, PositiveFloat

from swecore.arrays import FloatArray, Mask
from swecore.grid import Bounds, Grid
from swecore.parameters import Model

Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]

# Edges move by a nanometre, so that rounding cannot decide a cell whose centre lies on one.
_NUDGE_M = 1e-9


def new_id() -> str:
    return uuid4().hex[:12]


class _Centred(Model):
    x_m: float
    z_m: float

    def moved(self, dx_m: float, dz_m: float) -> Self:
        return self.replace(x_m=self.x_m + dx_m, z_m=self.z_m + dz_m)

    def _box(self, width_m: float, height_m: float) -> Bounds:
        dx, dz = width_m / 2, height_m / 2
        return Bounds(self.z_m - dz, self.z_m + dz, self.x_m - dx, self.x_m + dx)


class _Boxed(_Centred):
    width_m: PositiveFloat
    height_m: PositiveFloat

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
    diameter_m: PositiveFloat

    @property
    def bounds(self) -> Bounds:
        return self._box(self.diameter_m, self.diameter_m)

    @property
    def area_m2(self) -> float:
        return np.pi / 4 * self.diameter_m**2

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        return np.hypot(x_m - self.x_m, z_m - self.z_m) <= self.diameter_m / 2 + _NUDGE_M


class Polygon(Model):
    """Corners as (x, z). A freehand outline is a polygon whose corners get no handles."""

    kind: Literal["polygon", "freehand"] = "polygon"
    points_m: Annotated[tuple[tuple[float, float], ...], Field(min_length=3)]

    @property
    def bounds(self) -> Bounds:
        x, z = zip(*self.points_m, strict=True)
        return Bounds(min(z), max(z), min(x), max(x))

    @property
    def area_m2(self) -> float:
        x, z = np.transpose(self.points_m)
        return float(abs(x @ np.roll(z, 1) - z @ np.roll(x, 1))) / 2

    def moved(self, dx_m: float, dz_m: float) -> Self:
        return self.replace(points_m=tuple((x + dx_m, z + dz_m) for x, z in self.points_m))

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        from skimage.measure import points_in_poly  # Slow to import, and seldom needed.

        points = np.column_stack([np.ravel(x_m), np.ravel(z_m)]) + _NUDGE_M
        return points_in_poly(points, np.array(self.points_m)).reshape(np.shape(z_m))


Shape = Annotated[Rectangle | Ellipse | Circle | Polygon, Field(discriminator="kind")]


class Roi(Model):
    """A named shape. `tissue` is the name of the class that the user knows it to hold, if any."""

    name: str
    shape: Shape
    color: Color = "#ffd54f"
    tissue: str | None = None
    id: str = Field(default_factory=new_id)

    def mask(self, grid: Grid) -> Mask:
        """The cells whose centres lie inside."""
        return self.shape.contains(*grid.positions)


class Line(Model):
    """A calliper, and the path of a line profile. Ends are (x, z)."""

    name: str
    start_m: tuple[float, float]
    end_m: tuple[float, float]
    id: str = Field(default_factory=new_id)

    @property
    def length_m(self) -> float:
        return float(np.hypot(*np.subtract(self.end_m, self.start_m)))
