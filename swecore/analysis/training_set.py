"""Labelled ROIs as a training set, in groups that share no neighbouring pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from swecore.analysis.statistics import evenly_by_area, sample
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.errors import InputError

# ROIs of one class that come this close share a method's smoothing, and count as one.
MIN_SEPARATION_M = 2e-3

# Neighbouring cells are nearly copies, so a few from each ROI say all that it has to say.
_CELLS_IN_ALL = 1500
_CELLS_PER_ROI = 10, 200


@dataclass(frozen=True, eq=False)
class LabelledMaps:
    """One acquisition's maps and ROIs. Those with no `tissue` are ignored."""

    name: str
    maps: Maps
    rois: Sequence[Roi]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Equally many cells from each ROI.

    values: (cell, quantity) in SI. labels: indices into `names`, which run from soft to stiff.
    groups: cells with the same number are held out together; `unit` says what a group is.
    empty_rois: how many labelled ROIs held no valid cell, and were left out.
    """

    quantities: tuple[Quantity, ...]
    names: tuple[str, ...]
    values: FloatArray
    labels: IntArray
    groups: IntArray
    unit: Literal["acquisition", "ROI"]
    roi_count: int
    empty_rois: int


@dataclass(frozen=True, eq=False)
class _Patch:
    acquisition: int
    roi: Roi
    tissue: str
    values: FloatArray


def training_set(labelled: Sequence[LabelledMaps], quantities: Sequence[Quantity]) -> TrainingSet:
    """Groups are acquisitions if every class occurs in two of them, and otherwise separate ROIs."""
    wanted = [(i, roi) for i, each in enumerate(labelled) for roi in each.rois if roi.tissue]
    size = int(np.clip(_CELLS_IN_ALL // max(len(wanted), 1), *_CELLS_PER_ROI))
    patches = [
        _Patch(index, roi, str(roi.tissue), values)
        for index, roi in wanted
        if (values := _typical_cells(labelled[index], roi, quantities, size)).size
    ]
    names = _names_from_soft_to_stiff(patches)
    unit: Literal["acquisition", "ROI"] = "acquisition"
    groups = [patch.acquisition for patch in patches]
    if _in_one_group(names, patches, groups):
        unit, groups = "ROI", _separate_rois(patches)
    if lonely := _in_one_group(names, patches, groups):
        raise InputError(
            f"Too few ROIs of {', '.join(lonely)} to test a classifier on tissue that it has not "
            "seen. Each class needs measured ROIs in two acquisitions, or two at least 2 mm apart."
        )
    return TrainingSet(
        quantities=tuple(quantities),
        names=names,
        values=np.concatenate([patch.values for patch in patches]),
        labels=np.repeat([names.index(patch.tissue) for patch in patches], size),
        groups=np.repeat(groups, size),
        unit=unit,
        roi_count=len(patches),
        empty_rois=len(wanted) - len(patches),
    )


def _typical_cells(
    source: LabelledMaps, roi: Roi, quantities: Sequence[Quantity], size: int
) -> FloatArray:
    """Cells at even steps of area through the ROI's sorted values; none if it is all holes."""
    cells = sample(source.maps, roi)
    if not cells.areas_m2.size:
        return np.empty(0)
    if missing := [q.label for q in quantities if q not in cells.values]:
        raise InputError(
            f"{source.name} has no map of {' or '.join(missing)}. "
            "Learn from another quantity, or choose a method that measures it."
        )
    values = np.column_stack([cells.values[quantity] for quantity in quantities])
    order = np.argsort(values[:, 0], kind="stable")
    return values[order[evenly_by_area(cells.areas_m2[order], size)]]


def _names_from_soft_to_stiff(patches: list[_Patch]) -> tuple[str, ...]:
    names = sorted({patch.tissue for patch in patches})
    if len(names) < 2:
        raise InputError("Label ROIs of at least two classes, where the map has values.")

    def typical(name: str) -> float:
        return float(np.median([p.values[:, 0] for p in patches if p.tissue == name]))

    return tuple(sorted(names, key=typical))


def _in_one_group(names: Sequence[str], patches: list[_Patch], groups: list[int]) -> list[str]:
    pairs = {(patch.tissue, group) for patch, group in zip(patches, groups, strict=True)}
    tissues = [tissue for tissue, _ in pairs]
    return [name for name in names if tissues.count(name) < 2]


def _separate_rois(patches: list[_Patch]) -> list[int]:
    groups = list(range(len(patches)))
    for (i, first), (j, second) in combinations(enumerate(patches), 2):
        is_alike = (first.acquisition, first.tissue) == (second.acquisition, second.tissue)
        if is_alike and _gap_m(first.roi, second.roi) < MIN_SEPARATION_M:
            groups = [groups[i] if group == groups[j] else group for group in groups]
    return groups


def _gap_m(first: Roi, second: Roi) -> float:
    """Between their bounds, so never more than the true gap."""
    a, b = first.shape.bounds, second.shape.bounds
    depth = max(a.z_min - b.z_max, b.z_min - a.z_max, 0)
    return float(np.hypot(depth, max(a.x_min - b.x_max, b.x_min - a.x_max, 0)))
