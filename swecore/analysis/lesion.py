"""The outline and size of a lesion, from one point inside it."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.outlines import outlines_of, share_of_edge, upright_grid
from swecore.analysis.size import size_of
from swecore.analysis.thresholds import NO_CLASS, Thresholds, classify
from swecore.data.grid import CartesianGrid, Grid, step
from swecore.data.roi import Polygon
from swecore.data.source import Source
from swecore.maps import Maps
from swecore.support.arrays import IntArray, Mask
from swecore.support.errors import InputError

# The widest hole that is bridged. That along a needle or a push beam is a few millimetres wide.
MAX_BRIDGE_M = 10e-3

# A region with less of its edge against other tissue is background, not a lesion.
_MIN_ENCLOSURE = 0.5


@dataclass(frozen=True)
class Lesion:
    """A lesion's outline, which serves as an ROI's shape, and its size in SI.

    is_stiff: whether it is stiffer than its surroundings, rather than softer.
    width_m, height_m: its lateral and axial extent. longest_m is its greatest diameter.
    volume_m3: of revolution about the needle; None unless a needle passes through it.
    seen_share: of its edge, the part that borders measured tissue. The rest meets a hole or the
        edge of the map, where the lesion may go on.
    """

    shape: Polygon
    is_stiff: bool
    area_m2: float
    width_m: float
    height_m: float
    longest_m: float
    volume_m3: float | None
    seen_share: float


def outline_lesion(
    maps: Maps, thresholds: Thresholds, z_m: float, x_m: float, needle_x_m: float | None = None
) -> Lesion:
    """Outline the connected region around a point, or raise `InputError` saying why not.

    The region holds the point's class and either all stiffer or all softer ones, whichever is the
    better enclosed, with all that it surrounds. Holes with the lesion on their left and right are
    bridged. `needle_x_m` places a needle upright in the image plane, for `size_of`'s volume.
    """
    if objection := thresholds.objection(maps):
        raise InputError(objection)
    grid, classes = _upright(maps.grid, classify(maps, thresholds))
    left, right = _classes_beside_holes(classes, MAX_BRIDGE_M / step(grid.x_m))
    cell = grid.cells_at(z_m, x_m)
    point = int(cell.row), int(cell.column)
    softer, stiffer = np.minimum(left, right), np.maximum(left, right)
    if not cell.inside or softer[point] == NO_CLASS:
        raise InputError("Nothing was measured at that point. Choose one inside the lesion.")
    known = softer != NO_CLASS
    regions = {
        True: _region_around(point, softer >= softer[point]),
        False: _region_around(point, known & (stiffer <= stiffer[point])),
    }
    enclosure = {key: share_of_edge(region, known) for key, region in regions.items()}
    is_stiff = enclosure[True] >= enclosure[False]
    if enclosure[is_stiff] < _MIN_ENCLOSURE:
        raise InputError(
            "At these thresholds, the tissue at that point is not enclosed by another class. "
            "Choose a point inside the lesion, or move a threshold until the lesion stands out."
        )
    region = regions[is_stiff]
    # A hole with the lesion at one end may hide more of it; one with other tissue at both cannot.
    other = known & (stiffer < softer[point] if is_stiff else softer > stiffer[point])
    shape = outlines_of(region, grid)[0]
    size = size_of(shape, Source("needle", needle_x_m))
    return Lesion(
        shape=shape,
        is_stiff=is_stiff,
        area_m2=size.area_m2,
        width_m=size.width_m,
        height_m=size.height_m,
        longest_m=size.longest_m,
        volume_m3=size.volume_m3 if size.is_about_needle else None,
        seen_share=share_of_edge(region, other),
    )


def _upright(grid: Grid, classes: IntArray) -> tuple[CartesianGrid, IntArray]:
    upright = upright_grid(grid)
    cells = grid.cells_at(*upright.positions)
    return upright, np.where(cells.inside, classes[cells.row, cells.column], NO_CLASS)


def _classes_beside_holes(classes: IntArray, widest: float) -> tuple[IntArray, IntArray]:
    """The classes at the left and right ends of each narrow hole; elsewhere the cell's own."""
    columns, measured = np.arange(classes.shape[1]), classes != NO_CLASS
    before = np.maximum.accumulate(np.where(measured, columns, 0), axis=1)
    after = np.minimum.accumulate(np.where(measured, columns, columns[-1])[:, ::-1], axis=1)
    after = after[:, ::-1]
    is_narrow = after - before - 1 <= widest
    left, right = (np.take_along_axis(classes, end, axis=1) for end in (before, after))
    return np.where(is_narrow, left, NO_CLASS), np.where(is_narrow, right, NO_CLASS)


def _region_around(point: tuple[int, int], members: Mask) -> Mask:
    from scipy import ndimage

    labels, _ = ndimage.label(members)
    return ndimage.binary_fill_holes(labels == labels[point], np.ones((3, 3)))
