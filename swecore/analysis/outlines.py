"""Between shapes, the points along their edges, and the cells that they cover."""

import numpy as np

from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.roi import Polygon, Rectangle, Shape
from swecore.support.arrays import FloatArray, Mask

# In cells. Under 1/√8, simplifying an outline moves no cell's centre across it.
_OUTLINE_TOLERANCE = 0.3
# A polygon of this many corners lies within 0.002% of its circle's radius.
_ROUND_CORNERS = 512


def corners_of(shape: Shape) -> FloatArray:
    """(corner, 2) as (x, z) in metres. A curve gets enough of them to stand for it."""
    if isinstance(shape, Polygon):
        return np.array(shape.points_m)
    top, bottom, left, right = shape.bounds
    if isinstance(shape, Rectangle):
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    turn = np.linspace(0, 2 * np.pi, _ROUND_CORNERS, endpoint=False)
    reach = np.c_[(right - left) * np.cos(turn), (bottom - top) * np.sin(turn)] / 2
    return reach + np.array([shape.x_m, shape.z_m])


def edge_of(shape: Shape, count: int) -> FloatArray:
    """The corners, and then `count` points at even steps around the edge, as (x, z) in metres."""
    corners = corners_of(shape)
    closed = np.vstack([corners, corners[:1]])
    run = np.r_[0, np.hypot(*np.diff(closed, axis=0).T).cumsum()]
    along = np.linspace(0, run[-1], count, endpoint=False)
    return np.vstack([corners, np.transpose([np.interp(along, run, axis) for axis in closed.T])])


def lattice_in(shape: Shape, count: int) -> FloatArray:
    """(point, 2) as (x, z): those inside it of `count` × `count` points over its bounds."""
    top, bottom, left, right = shape.bounds
    steps = (np.arange(count) + 0.5) / count
    z, x = np.meshgrid(top + (bottom - top) * steps, left + (right - left) * steps, indexing="ij")
    return np.stack([x, z], axis=-1)[shape.contains(z, x)]


def polygon_of(points_m: FloatArray) -> Polygon:
    return Polygon(kind="freehand", points_m=points_m.tolist())


def outlines_of(
    region: Mask, grid: CartesianGrid, tolerance: float = _OUTLINE_TOLERANCE
) -> list[Polygon]:
    """Around each connected part and each of its gaps, the longest first, half a cell out."""
    from skimage.measure import approximate_polygon, find_contours

    contours = sorted(find_contours(np.pad(region, 1), 0.5), key=len, reverse=True)
    origin, steps = np.array([grid.x_m[0], grid.z_m[0]]), (step(grid.x_m), step(grid.z_m))
    simple = (approximate_polygon(each, tolerance)[:-1] - 1 for each in contours)
    return [polygon_of(origin + each[:, ::-1] * steps) for each in simple if len(each) > 2]


def upright_grid(grid: Grid) -> CartesianGrid:
    """Rows and columns that cover a grid: its own, or for a fan, at half its radial step."""
    if isinstance(grid, CartesianGrid):
        return grid
    top, bottom, left, right = grid.bounds
    spacing = step(grid.radius_m) / 2
    return CartesianGrid(np.arange(top, bottom, spacing), np.arange(left, right, spacing))


def share_of_edge(region: Mask, neighbours: Mask) -> float:
    """Of the cells just outside a region, the share that are `neighbours`. None beyond are."""
    from scipy import ndimage

    region, neighbours = np.pad(region, 1), np.pad(neighbours, 1)
    return float(neighbours[ndimage.binary_dilation(region) & ~region].mean())
