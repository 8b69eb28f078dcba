"""Tissue classes from thresholds that carry their quantity and their source."""

from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from swecore.analysis.roi import Color
from swecore.arrays import IntArray
from swecore.maps import Maps, Quantity
from swecore.parameters import Model

NO_CLASS = -1


class TissueClass(Model):
    name: str
    color: Color


class Cuts(Model):
    """The boundaries between successive classes on one quantity, in SI."""

    quantity: Quantity
    values: tuple[float, ...]


class Thresholds(Model):
    """Classes from soft to stiff, and the cuts between them."""

    name: str
    source: str
    classes: Annotated[tuple[TissueClass, ...], Field(min_length=2)]
    cuts: Annotated[tuple[Cuts, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _cuts_separate_classes(self) -> Self:
        for cuts in self.cuts:
            if len(cuts.values) != len(self.classes) - 1:
                raise ValueError("There must be one threshold fewer than there are classes")
            if any(low > high for low, high in pairwise(cuts.values)):
                raise ValueError("Thresholds must ascend")
        return self


def default_thresholds(maps: Maps) -> Thresholds:
    names_and_colors = ("Soft", "#56b4e9"), ("Intermediate", "#f0e442"), ("Stiff", "#d55e00")
    return Thresholds(
        name="Neutral",
        source="Round numbers with no clinical meaning",
        classes=tuple(TissueClass(name=name, color=color) for name, color in names_and_colors),
        cuts=(Cuts(quantity=Quantity.YOUNGS_MODULUS, values=(10e3, 30e3)),),
    )


def classify(maps: Maps, thresholds: Thresholds) -> IntArray:
    """Each cell's index into `thresholds.classes`, and `NO_CLASS` in holes."""
    classes = np.digitize(maps[thresholds.cuts[0].quantity], thresholds.cuts[0].values)
    return np.where(maps.valid, classes, NO_CLASS).astype(np.int16)
