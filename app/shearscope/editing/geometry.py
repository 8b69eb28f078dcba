"""How shapes answer to the mouse."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from swecore.data.grid import Bounds, Point
from swecore.data.roi import Circle, Ellipse, Polygon, Rectangle, Shape

MIN_SIZE_M = 1e-5

# Which edges each handle of a box moves: −1 is left or top, +1 is right or bottom.
_SIDES = [sides for sides in product((-1, 0, 1), repeat=2) if any(sides)]
_CORNERS = [sides for sides in _SIDES if all(sides)]


def size(shape: Shape) -> tuple[float, float]:
    """Width and height."""
    top, bottom, left, right = shape.bounds
    return right - left, bottom - top


def handles(shape: Shape) -> Sequence[Point]:
    """A polygon's corners, or else points around the shape's bounds."""
    if isinstance(shape, Polygon) and shape.kind == "polygon":
        return [Point(*corner) for corner in shape.points_m]
    (x, z), (width, height) = shape.bounds.centre, size(shape)
    return [Point(x + across * width / 2, z + down * height / 2) for across, down in _sides(shape)]


def reshaped(shape: Shape, handle: int, point: Point) -> Shape:
    """The shape once one of its `handles` has been dragged to a point."""
    if isinstance(shape, Polygon) and shape.kind == "polygon":
        corners = shape.points_m
        return shape.replace(points_m=(*corners[:handle], point, *corners[handle + 1 :]))
    across, down = _sides(shape)[handle]
    top, bottom, left, right = shape.bounds
    fixed = Point(right if across < 0 else left, bottom if down < 0 else top)
    return spanning(
        shape, fixed, Point(point.x_m if across else right, point.z_m if down else bottom)
    )


def spanning(shape: Shape, fixed: Point, dragged: Point) -> Shape:
    """The shape stretched between opposite corners. A circle takes the longer side."""
    reach = np.subtract(dragged, fixed)
    if isinstance(shape, Circle):
        reach = np.copysign(np.abs(reach).max(), reach)
    x, z = (fixed + reach / 2).tolist()
    width, height = np.abs(reach).tolist()
    return placed(shape, Point(x, z), (width, height))


def placed(shape: Shape, middle: Point, extent: tuple[float, float]) -> Shape:
    """The shape with another centre and size. A circle's diameter is the width."""
    x, z = middle
    width, height = (max(length, MIN_SIZE_M) for length in extent)
    if isinstance(shape, Circle):
        return Circle(x_m=x, z_m=z, diameter_m=width)
    if isinstance(shape, Rectangle | Ellipse):
        return shape.replace(x_m=x, z_m=z, width_m=width, height_m=height)
    scale = np.divide((width, height), np.maximum(size(shape), MIN_SIZE_M))
    return shape.replace(
        points_m=(np.subtract(shape.points_m, shape.bounds.centre) * scale + middle).tolist()
    )


def usual_shape(kind: str, middle: Point, picture: Bounds) -> Shape:
    """What one click places: 10 × 5 mm or a 10 mm circle, halved until the picture can hold it."""
    width = 10e-3
    while width > 0.75 * min(picture.x_max - picture.x_min, picture.z_max - picture.z_min):
        width /= 2
    x, z = middle
    if kind == "circle":
        return Circle(x_m=x, z_m=z, diameter_m=width)
    box = Rectangle if kind == "rectangle" else Ellipse
    return box(x_m=x, z_m=z, width_m=width, height_m=width / 2)


def distance(first: Point, second: Point) -> float:
    return float(np.hypot(first.x_m - second.x_m, first.z_m - second.z_m))


def distance_to_segment(point: Point, start: Point, end: Point) -> float:
    along, offset = np.subtract(end, start), np.subtract(point, start)
    share = np.clip(offset @ along / max(along @ along, MIN_SIZE_M**2), 0, 1)
    return float(np.hypot(*(offset - share * along)))


def _sides(shape: Shape) -> list[tuple[int, ...]]:
    return _CORNERS if isinstance(shape, Circle) else _SIDES
