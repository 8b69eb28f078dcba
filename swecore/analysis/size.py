"""How large a lesion is, and how much larger or smaller its map's uncertainty lets it be."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.outlines import (
    corners_of,
    lattice_in,
    outlines_of,
    share_of_edge,
    upright_grid,
)
from swecore.data.grid import step
from swecore.data.roi import Shape
from swecore.data.source import Source
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray, Mask

# Points along each side of the lattice over which a volume is summed. It is then good to 0.2%.
_LATTICE_POINTS = 160
# An outline that stands out less than repeats differ, against the tissue this far around it, does
# not follow the map, which so says nothing of it.
_MIN_CONTRAST, _SURROUNDINGS_M = 1.15, 3e-3
# Nor does one that runs through level tissue: within this share of the step, in log modulus, of
# the lesion's own value or its surroundings'.
_LEVEL_SHARE = 0.05


@dataclass(frozen=True)
class Size:
    """In SI.

    longest_m, across_m: the greatest diameter, and the extent at right angles to it.
    is_about_needle: whether the volume is of revolution about a needle, or else the long axis.
    """

    area_m2: float
    width_m: float
    height_m: float
    longest_m: float
    across_m: float
    volume_m3: float
    is_about_needle: bool


@dataclass(frozen=True)
class Leeway:
    """The least and the greatest outline that a map's 95% intervals allow. `least` may vanish."""

    least: Shape | None
    greatest: Shape


def size_of(shape: Shape, needle: Source | None = None) -> Size:
    """The volume gives each side of the shape half a turn about an axis (Pappus's theorem):

        V = π ∫ |d| dA,  with d the distance from the axis

    That is the needle, if one in the plane passes through the shape, and otherwise its long axis.
    """
    from scipy.spatial import ConvexHull, distance

    top, bottom, left, right = shape.bounds
    if not shape.area_m2:
        return Size(0, right - left, bottom - top, np.nan, np.nan, 0, False)
    hull = (corners := corners_of(shape))[ConvexHull(corners, qhull_options="QJ").vertices]
    apart = distance.cdist(hull, hull)
    first, second = np.unravel_index(apart.argmax(), apart.shape)
    dx, dz = (hull[first] - hull[second]) / apart.max()
    points = lattice_in(shape, _LATTICE_POINTS)
    from_needle = _distances_through(needle, points)
    distances = _from_long_axis(points) if from_needle is None else from_needle
    return Size(
        area_m2=shape.area_m2,
        width_m=right - left,
        height_m=bottom - top,
        longest_m=float(apart.max()),
        across_m=float(np.ptp(hull @ (-dz, dx))),
        volume_m3=float(np.pi * shape.area_m2 * np.abs(distances).sum() / max(len(points), 1)),
        is_about_needle=from_needle is not None,
    )


def _distances_through(needle: Source | None, points_m: FloatArray) -> FloatArray | None:
    if needle is None or needle.kind != "needle" or needle.x_m is None:
        return None
    normal = np.cos(needle.angle_rad), -np.sin(needle.angle_rad)
    distances = (points_m - (needle.x_m, needle.z_m or 0.0)) @ normal
    return distances if distances.min(initial=0) < 0 < distances.max(initial=0) else None


def _from_long_axis(points_m: FloatArray) -> FloatArray:
    centred = points_m - points_m.sum(axis=0) / max(len(points_m), 1)
    return centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, 0]


def seen_share(maps: Maps, shape: Shape) -> float:
    """Of a shape's edge, the part that borders measured tissue. Elsewhere a lesion may go on."""
    grid = upright_grid(maps.grid)
    region = shape.contains(*grid.positions)
    measured = np.isfinite(maps.image(Quantity.SPEED).on(grid))
    return share_of_edge(region, measured) if region.any() else 0.0


def leeway_of(maps: Maps, shape: Shape) -> Leeway | None:
    """None if the maps have no uncertainty, or the outline does not follow an edge in them.

    The edge's level is the geometric mean of the moduli just inside and just outside it. A cell is
    in doubt if its interval holds that level, and the edge may move through all the doubtful cells
    that are joined to it. Errors are so taken as wholly correlated, as they are within an ROI.
    One cell is added each way, since the map cannot place even a sharp edge more finely.
    """
    from scipy import ndimage

    if Quantity.MODULUS_UNCERTAINTY not in maps.layers:
        return None
    grid = upright_grid(maps.grid)
    modulus = maps.image(Quantity.YOUNGS_MODULUS).on(grid)
    region = shape.contains(*grid.positions)
    inner = region & ~ndimage.binary_erosion(region)
    outer = ndimage.binary_dilation(region) & ~region
    around = ndimage.binary_dilation(region, iterations=round(_SURROUNDINGS_M / step(grid.x_m)) + 1)
    inside, outside, whole, surroundings = (
        _typical(modulus[cells]) for cells in (inner, outer, region, around & ~region)
    )
    level, contrast = np.sqrt(inside * outside), np.log(whole / surroundings)
    if not abs(contrast) >= np.log(_MIN_CONTRAST):
        return None
    if not np.log(level / surroundings) / contrast > _LEVEL_SHARE:
        return None
    if not np.log(whole / level) / contrast > _LEVEL_SHARE:
        return None
    reach = modulus * maps.image(Quantity.MODULUS_UNCERTAINTY).on(grid)
    doubtful = np.abs(modulus - level) <= reach

    def joined(rim: Mask, side: Mask) -> Mask:
        return ndimage.binary_propagation(rim & doubtful, mask=side & doubtful)

    def outline(cells: Mask) -> Shape | None:
        return next(iter(outlines_of(cells, grid)), None)

    least, greatest = region & ~joined(inner, region), region | joined(outer, ~region)
    least, greatest = ndimage.binary_erosion(least), ndimage.binary_dilation(greatest)
    return Leeway(outline(least), outline(greatest) or shape)


def _typical(values: FloatArray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else np.nan
