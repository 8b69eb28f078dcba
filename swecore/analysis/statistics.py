"""Statistics of the cells inside an ROI. Each cell is converted first and weighted by its area."""

from dataclasses import dataclass, replace

import numpy as np

from swecore.analysis.outlines import lattice_in
from swecore.data.grid import Grid
from swecore.data.roi import Roi, Shape
from swecore.maps import Maps, Quantity, youngs_modulus
from swecore.support.arrays import FloatArray, IntArray

# Points along each side of the lattice that finds how much of an ROI lies on the map.
_LATTICE_POINTS = 64

# For each quantity that has an interval: the one whose margin it shares, and the power of Young's
# modulus that this varies as.
WITH_INTERVALS = {
    Quantity.YOUNGS_MODULUS: (Quantity.YOUNGS_MODULUS, 1.0),
    Quantity.SPEED: (Quantity.SPEED, 0.5),
    Quantity.ELASTICITY: (Quantity.ELASTICITY, 1.0),
    Quantity.ELASTICITY_CONTRAST: (Quantity.ELASTICITY, 1.0),
}


@dataclass(frozen=True)
class Statistics:
    """Of one quantity, in SI. All are NaN when no cell is valid, and the SD when only one is.

    sd: of the cells, which describes the map and says nothing of the mean's precision.
    margin: half the width of the mean's 95% interval; NaN if the maps state no uncertainty for it.
    """

    mean: float = np.nan
    sd: float = np.nan
    median: float = np.nan
    iqr: float = np.nan
    minimum: float = np.nan
    maximum: float = np.nan
    margin: float = np.nan

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the mean."""
        return self.mean - self.margin, self.mean + self.margin


@dataclass(frozen=True)
class Measurement:
    """One ROI on one set of maps. Index it by quantity.

    area_m2, depth_m: of the shape as drawn, and of the middle of its bounds; NaN if the maps
        are in pixels.
    left_out_cells: the map's holes within the ROI.
    valid_share: of the ROI's area; holes and whatever lies outside the map count against it.
    """

    roi: Roi
    statistics: dict[Quantity, Statistics]
    area_m2: float
    depth_m: float
    valid_cells: int
    left_out_cells: int
    valid_share: float

    @property
    def has_intervals(self) -> bool:
        return Quantity.MODULUS_UNCERTAINTY in self.statistics

    @property
    def clipped_share(self) -> float:
        """Of the valid area, at an end of a scanner's colour bar. NaN for any other map."""
        return self.statistics.get(Quantity.CLIPPED, Statistics()).mean

    def __getitem__(self, quantity: Quantity | str) -> Statistics:
        return self.statistics[Quantity(quantity)]


@dataclass(frozen=True, eq=False)
class Sample:
    """The valid cells of an ROI, as 1-D arrays in SI, and the holes among them."""

    values: dict[Quantity, FloatArray]
    areas_m2: FloatArray
    hole_areas_m2: FloatArray


def sample(maps: Maps, roi: Roi) -> Sample:
    """Touches only the cells within the ROI's bounds, so a large map costs no more."""
    block, inside = roi.cells(maps.grid)
    valid = inside & np.isfinite(maps.layers[Quantity.SPEED][block])
    values = {quantity: layer[block][valid] for quantity, layer in maps.layers.items()}
    values[Quantity.YOUNGS_MODULUS] = youngs_modulus(values[Quantity.SPEED], maps.density_kg_m3)
    areas = maps.grid.areas_m2[block]
    return Sample(values, areas[valid], areas[inside & ~valid])


def measure(maps: Maps, roi: Roi) -> Measurement:
    """The statistics of each quantity, in SI, over the valid cells whose centres the ROI holds."""
    cells, bounds = sample(maps, roi), roi.shape.bounds
    valid_area, hole_area = cells.areas_m2.sum(), cells.hole_areas_m2.sum()
    valid_share = valid_area / (valid_area + hole_area) if valid_area else 0.0
    statistics = {q: weighted_statistics(cells.values[q], cells.areas_m2) for q in maps.quantities}
    for quantity, margin in _margins(cells).items():
        statistics[quantity] = replace(statistics[quantity], margin=margin)
    return Measurement(
        roi=roi,
        statistics=statistics,
        area_m2=roi.shape.area_m2 if maps.length_unit == "mm" else np.nan,
        depth_m=bounds.centre.z_m if maps.length_unit == "mm" else np.nan,
        valid_cells=cells.areas_m2.size,
        left_out_cells=cells.hole_areas_m2.size,
        valid_share=float(valid_share * _share_on_grid(roi.shape, maps.grid)),
    )


def _margins(cells: Sample) -> dict[Quantity, float]:
    """The mean of the cells' own margins, u·E for an uncertainty u.

    Their errors are taken as wholly correlated: shrinkage and model error, which dominate, move a
    whole region one way, so a larger ROI earns no narrower interval.
    """
    share = cells.values.get(Quantity.MODULUS_UNCERTAINTY)
    if share is None or not cells.areas_m2.sum() > 0:
        return {}
    return {
        quantity: power * float(np.average(share * cells.values[basis], weights=cells.areas_m2))
        for quantity, (basis, power) in WITH_INTERVALS.items()
        if quantity in cells.values and basis in cells.values
    }


def weighted_statistics(values: FloatArray, weights: FloatArray) -> Statistics:
    """With equal weights these are NumPy's `std(ddof=1)` and default (linear) `quantile`.

    Otherwise the variance is that of `numpy.cov(aweights=weights)`, and each sorted value stands
    at the middle of its weight, on a scale from 0 at the first value to 1 at the last.
    """
    if not (positive := weights > 0).all():
        values, weights = values[positive], weights[positive]
    if values.size < 2:
        only = float(values[0]) if values.size else np.nan
        return Statistics(only, np.nan, only, only - only, only, only)
    if weights.min() == weights.max():  # Several times quicker, for a drag over a large image.
        values = np.sort(values).astype(float, copy=False)
        mean, variance, ranks = values.mean(), values.var(ddof=1), np.arange(float(values.size))
    else:
        order = np.argsort(values)
        values, share = values[order].astype(float), weights[order] / weights.sum(dtype=float)
        mean, ranks = np.sum(values * share), share.cumsum() - share / 2
        variance = np.sum((values - mean) ** 2 * share) / (1 - np.sum(share**2))
    lower, median, upper = np.interp(np.linspace(ranks[0], ranks[-1], 5)[1:4], ranks, values)
    return Statistics(
        mean=float(mean),
        sd=float(np.sqrt(variance)),
        median=float(median),
        iqr=float(upper - lower),
        minimum=float(values[0]),
        maximum=float(values[-1]),
    )


def evenly_by_area(areas_m2: FloatArray, count: int) -> IntArray:
    """Indices of cells at even steps of area, which can then be treated as of equal weight."""
    running = areas_m2.cumsum()
    return np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])


def _share_on_grid(shape: Shape, grid: Grid) -> float:
    x, z = lattice_in(shape, _LATTICE_POINTS).T
    off_grid = ~grid.cells_at(z, x).inside
    return 1 - off_grid.sum() / max(off_grid.size, 1)
