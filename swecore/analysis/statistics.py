"""Statistics of the cells inside an ROI. Each cell is converted first and weighted by its area."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.roi import Roi
from swecore.arrays import FloatArray
from swecore.maps import Maps, Quantity


@dataclass(frozen=True)
class Statistics:
    """Of one quantity, in SI. All are NaN when no cell is valid."""

    mean: float = np.nan
    sd: float = np.nan
    median: float = np.nan
    iqr: float = np.nan
    minimum: float = np.nan
    maximum: float = np.nan


@dataclass(frozen=True)
class Measurement:
    """One ROI on one set of maps. Index it by quantity.

    valid_share: of the ROI's area; holes and whatever lies outside the map count against it.
    """

    roi: Roi
    statistics: dict[Quantity, Statistics]
    area_m2: float
    depth_m: float
    valid_cells: int
    left_out_cells: int
    valid_share: float

    def __getitem__(self, quantity: Quantity | str) -> Statistics:
        return self.statistics[Quantity(quantity)]


def measure(maps: Maps, roi: Roi) -> Measurement:
    inside = roi.mask(maps.grid)
    valid = inside & maps.valid
    areas, bounds = maps.grid.areas_m2[valid], roi.shape.bounds
    return Measurement(
        roi=roi,
        statistics={q: weighted_statistics(maps[q][valid], areas) for q in maps.quantities},
        area_m2=roi.shape.area_m2,
        depth_m=(bounds.z_min + bounds.z_max) / 2,
        valid_cells=int(valid.sum()),
        left_out_cells=int((inside & ~valid).sum()),
        valid_share=float(valid.sum() / max(inside.sum(), 1)),
    )


def weighted_statistics(values: FloatArray, weights: FloatArray) -> Statistics:
    if not values.size:
        return Statistics()
    order = np.argsort(values)
    values, share = values[order].astype(float), weights[order] / weights.sum()
    mean = float(values @ share)
    lower, median, upper = np.interp([0.25, 0.5, 0.75], share.cumsum() - share / 2, values)
    return Statistics(
        mean=mean,
        sd=float(np.sqrt((values - mean) ** 2 @ share)),
        median=float(median),
        iqr=float(upper - lower),
        minimum=float(values[0]),
        maximum=float(values[-1]),
    )
