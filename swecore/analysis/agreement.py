"""The area of each class, and how well the classes agree with what is known to be there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.analysis.thresholds import NO_CLASS, Thresholds, classify
from swecore.data.grid import Grid
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray, IntArray

# A phantom consists of distinct tissues when values that each fill this share of its cells…
_MIN_TISSUE_SHARE = 0.005
# …together fill this much of it. The rest are the blended cells along their edges.
_MIN_DISTINCT_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Confusion:
    """`amounts[known, given]`: how much of each known class was given each class."""

    amounts: FloatArray

    @property
    def shares(self) -> FloatArray:
        """Each row as fractions of its total; NaN for a class that is nowhere known to be."""
        totals = self.amounts.sum(axis=1, keepdims=True)
        return self.amounts / np.where(totals > 0, totals, np.nan)

    @property
    def agreement(self) -> float:
        """The share classed rightly, or NaN when nothing could be compared."""
        return float(np.trace(self.amounts) / (self.amounts.sum() or np.nan))


def class_areas(grid: Grid, classes: IntArray, class_count: int) -> FloatArray:
    """The area of each class in m². Holes belong to none."""
    return _area_in_bins(grid, classes - NO_CLASS, class_count + 1)[1:]


def confusion(grid: Grid, known: IntArray, classes: IntArray, class_count: int) -> Confusion:
    """In m², over the cells that have both a known and a given class."""
    size = class_count + 1
    bins = (known.astype(np.intp) - NO_CLASS) * size + (classes - NO_CLASS)
    return Confusion(_area_in_bins(grid, bins, size**2).reshape(size, size)[1:, 1:])


def _area_in_bins(grid: Grid, bins: IntArray, count: int) -> FloatArray:
    return np.bincount(bins.ravel(), grid.areas_m2.ravel(), count).astype(float)


def labelled_classes(grid: Grid, rois: Sequence[Roi], thresholds: Thresholds) -> IntArray:
    """The class that ROIs' `tissue` labels give each cell; none where two labels disagree."""
    known = np.full(grid.shape, NO_CLASS, np.int16)
    disputed = np.zeros(grid.shape, bool)
    for roi in rois:
        if roi.tissue in thresholds.names:
            label = thresholds.names.index(roi.tissue)
            block, inside = roi.cells(grid)
            disputed[block] |= inside & (known[block] != NO_CLASS) & (known[block] != label)
            known[block][inside] = label
    return np.where(disputed, NO_CLASS, known)


class Truth:
    """A simulation's tissue on a map's grid, prepared once for many sets of thresholds."""

    def __init__(self, truth: Maps, grid: Grid) -> None:
        layers = {quantity: truth.image(quantity).on(grid) for quantity in truth.layers}
        self._maps = Maps(grid, layers, truth.speed_kind, truth.density_kg_m3)
        valid, speed = self._maps.valid, layers[Quantity.SPEED].astype(np.float32)
        values, counts = np.unique(speed[valid], return_counts=True)
        is_tissue = counts >= _MIN_TISSUE_SHARE * counts.sum()
        is_distinct = counts[is_tissue].sum() >= _MIN_DISTINCT_SHARE * counts.sum()
        tissues = values[is_tissue & is_distinct]
        self.tissue_count = len(tissues)
        self._tissues = np.where(
            valid, np.digitize(speed, (tissues[:-1] + tissues[1:]) / 2), NO_CLASS
        )

    def classes(self, thresholds: Thresholds) -> IntArray:
        """The true class of each cell.

        When the phantom has as many distinct tissues as there are classes, these are the classes,
        from soft to stiff, and moving a threshold does not move the truth. Otherwise the true
        values are put through the same thresholds.
        """
        if self.tissue_count == len(thresholds.classes):
            return self._tissues
        return classify(self._maps, thresholds)
