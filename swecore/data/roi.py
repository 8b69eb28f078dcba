"""Regions of interest, in metres, so that one ROI fits every grid."""

from collections.abc import Iterable, Iterator, Sized
from itertools import cycle, pairwise
from typing import Annotated, Literal, Self
from uuid import uuid4

import numpy as np
from pydantic import Field

from swecore.data.grid import Bounds, CartesianGrid, Grid
from swecore.support.arrays import FloatArray, IntArray, Mask
from swecore.support.errors import InputError
from swecore.support.parameters import Model

Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
# Far beyond any picture, yet near enough that areas and cell numbers cannot overflow.
Position = Annotated[float, Field(ge=-1e4, le=1e4)]
Length = Annotated[float, Field(gt=0, le=1e4)]

# Distinct to colour-blind readers, and visible on a dark picture.
ROI_COLORS = "#ffd54f", "#4dd0e1", "#f48fb1", "#ff8a65", "#69f0ae", "#b39ddb", "#ffffff"

# Edges move by a nanometre, so that rounding cannot decide a cell whose centre lies on one.
_NUDGE_M = 1e-9

# Extra slices for a polygon's area, which matter only where its outline crosses itself.
_AREA_SLICES = 256

# Well beyond what is drawn by hand, and few enough to be measured while the user waits.
MAX_CORNERS = 50_000
MAX_MARKS = 1000

# How many crossings of a polygon's edges are held in memory at once: some 60 MB of arrays.
_CROSSINGS_AT_ONCE = 2**20


def new_id() -> str:
    return uuid4().hex[:12]


def require_few_enough(marks: Sized) -> None:
    if len(marks) > MAX_MARKS:
        raise InputError(f"An acquisition takes up to {MAX_MARKS} ROIs, not {len(marks)}.")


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
    points_m: Annotated[
        tuple[tuple[Position, Position], ...], Field(min_length=3, max_length=MAX_CORNERS)
    ]

    @property
    def bounds(self) -> Bounds:
        x, z = zip(*self.points_m, strict=True)
        return Bounds(min(z), max(z), min(x), max(x))

    @property
    def area_m2(self) -> float:
        """The sum of the trapezoids between the depths of successive corners.

        A scribble, whose edges each pass thousands of corners, is cut into even slices alone.
        """
        z = np.array(self.points_m)[:, 1]
        even = np.linspace(z.min(), z.max(), _AREA_SLICES)
        edges = np.union1d(z, even)
        if self._passes(edges)[1].sum() > _CROSSINGS_AT_ONCE:
            edges = even
        area = 0.0
        for level, x in self._crossings((edges[:-1] + edges[1:]) / 2):
            area += float((x[1::2] - x[::2]) @ np.diff(edges)[level[::2]])
        return area

    def moved(self, dx_m: float, dz_m: float) -> Self:
        return self.replace(points_m=tuple((x + dx_m, z + dz_m) for x, z in self.points_m))

    def contains(self, z_m: FloatArray, x_m: FloatArray) -> Mask:
        z, x = np.ravel(z_m) + _NUDGE_M, np.ravel(x_m) + _NUDGE_M
        depths, row = np.unique(z, return_inverse=True)
        to_the_left = np.zeros(z.size, np.intp)
        # Complex numbers sort by their real parts first: here by depth, and then from the left.
        # Each other depth is crossed an even number of times, which leaves the parity alone.
        for level, crossing_x in self._crossings(depths):
            to_the_left += np.searchsorted(level + 1j * crossing_x, row + 1j * x, side="right")
        return (to_the_left % 2 == 1).reshape(np.shape(z_m))

    def _passes(self, depths_m: FloatArray) -> tuple[IntArray, IntArray]:
        """For each edge, the first of some ascending depths that it passes, and how many."""
        z = np.array(self.points_m)[:, 1]
        first = np.searchsorted(depths_m, np.minimum(z, np.roll(z, -1)))
        return first, np.searchsorted(depths_m, np.maximum(z, np.roll(z, -1))) - first

    def _crossings(self, depths_m: FloatArray) -> Iterator[tuple[IntArray, FloatArray]]:
        """Wherever an edge passes one of some ascending depths: that depth's index, and x.

        They come sorted, in batches of whole depths. The cost grows with the crossings alone, so
        long freehand outlines can be dragged.
        """
        x, z = np.transpose(self.points_m)
        starts, counts = self._passes(depths_m)
        slope = (np.roll(x, -1) - x) / np.where(counts, np.roll(z, -1) - z, 1)
        batches = counts.sum() // _CROSSINGS_AT_ONCE + 1
        for low, high in pairwise(np.linspace(0, len(depths_m), batches + 1).astype(int)):
            first = starts.clip(low, high)
            count = (starts + counts).clip(low, high) - first
            edge = np.repeat(np.arange(z.size), count)
            level = np.arange(edge.size) + (first + count - count.cumsum())[edge]
            crossing_x = x[edge] + (depths_m[level] - z[edge]) * slope[edge]
            order = np.lexsort((crossing_x, level))
            yield level[order], crossing_x[order]


Shape = Annotated[Rectangle | Ellipse | Circle | Polygon, Field(discriminator="kind")]


class Roi(Model):
    """A named shape.

    tissue: the name of the class that the user knows it to hold.
    nominal_pa: the Young's modulus that it is known to have, as from a phantom's certificate.
    """

    name: str
    shape: Shape
    color: Color = ROI_COLORS[0]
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


def distinctly_colored(rois: Iterable[Roi]) -> tuple[Roi, ...]:
    """Give each ROI that states no colour its own, by which its label is told from the others'."""
    rois = tuple(rois)
    stated = {roi.color for roi in rois if "color" in roi.model_fields_set}
    free = cycle([color for color in ROI_COLORS if color not in stated] or ROI_COLORS)
    return tuple(
        roi if "color" in roi.model_fields_set else roi.replace(color=next(free)) for roi in rois
    )
