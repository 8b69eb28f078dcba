"""How a quantity varies along a line, and how it is distributed over an ROI."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.analysis.statistics import sample
from swecore.data.grid import CartesianGrid, step
from swecore.data.roi import Line, Roi
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray

_MAX_PROFILE_POINTS = 10_000


@dataclass(frozen=True, eq=False)
class Profile:
    """Values in SI at distances from the line's start; NaN in holes and off the map."""

    distance_m: FloatArray
    values: FloatArray


@dataclass(frozen=True, eq=False)
class Histograms:
    """`areas_m2[roi, bin]` is the valid area whose value, in SI, lies between two `edges`."""

    edges: FloatArray
    areas_m2: FloatArray


def line_profile(maps: Maps, line: Line, quantity: Quantity) -> Profile:
    """The cell under each point, every half cell. Nothing is blended, so edges stay as they are."""
    grid = maps.grid
    axes = (grid.z_m, grid.x_m) if isinstance(grid, CartesianGrid) else (grid.radius_m,)
    steps = round(2 * line.length_m / min(map(step, axes)))
    count = min(max(steps, 1) + 1, _MAX_PROFILE_POINTS)
    x, z = np.linspace(line.start_m, line.end_m, count).T
    return Profile(np.linspace(0, line.length_m, count), maps.image(quantity).at(z, x))


def roi_histograms(
    maps: Maps, rois: Sequence[Roi], quantity: Quantity, bins: int = 40
) -> Histograms:
    """Area-weighted histograms of one or more ROIs, on shared bins that hold every value."""
    maps[quantity]  # Raises the error that names a missing quantity.
    samples = [sample(maps, roi) for roi in rois]
    values = np.concatenate([each.values[quantity] for each in samples], dtype=float)
    # Rounded, because bins cannot divide a range that is only rounding error.
    edges = np.histogram_bin_edges(values.astype(np.float32).astype(float), bins)
    areas = [
        np.histogram(each.values[quantity].clip(*edges[[0, -1]]), edges, weights=each.areas_m2)[0]
        for each in samples
    ]
    return Histograms(edges, np.array(areas, float))
