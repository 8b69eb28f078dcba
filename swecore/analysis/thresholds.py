"""Tissue classes from thresholds that carry their quantity and their source."""

from collections.abc import Sequence
from functools import cache, reduce
from importlib.resources import files
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from swecore.analysis.classifiers import NO_CLASS, Classifier, in_words
from swecore.data.grid import PolarGrid
from swecore.data.roi import Color
from swecore.maps import Maps, Quantity
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.parameters import Model

PRESET_FOLDER = files("swecore.resources") / "presets"


class TissueClass(Model):
    name: Annotated[str, Field(min_length=1)]
    color: Color


class Cuts(Model):
    """The boundaries between successive classes on one quantity, in SI.

    A value exactly on a boundary belongs to the class above it.
    """

    quantity: Quantity
    values: tuple[float, ...]


class Thresholds(Model):
    """Classes from soft to stiff, and either the cuts between them or a learned classifier.

    combine: with cuts on two quantities, whether a cell passes a threshold when it reaches "both"
        of its values or "either". "both" is the decision tree of Tran et al. (2021): cirrhosis if
        μ₁ and μ₂ reach Threshold B, else fibrosis if they reach A, else normal. The paper's text
        gives A and B as pairs but does not say how the two members combine.
    """

    name: str
    source: str
    classes: Annotated[tuple[TissueClass, ...], Field(min_length=2)]
    cuts: Annotated[tuple[Cuts, ...], Field(max_length=2)] = ()
    combine: Literal["both", "either"] = "both"
    classifier: Classifier | None = None

    @model_validator(mode="after")
    def _classes_are_separated(self) -> Self:
        count = len(self.classes)
        if bool(self.cuts) == bool(self.classifier):
            raise ValueError("There must be either cuts or a classifier")
        if len(set(self.names)) < count:
            raise ValueError("Each class needs a name of its own")
        if len(set(self.quantities)) < len(self.quantities):
            raise ValueError("A quantity may be given only once")
        if Quantity.MODULUS_UNCERTAINTY in self.quantities:
            raise ValueError("Tissue cannot be classed on the uncertainty of its modulus")
        if self.classifier and not self.classifier.suits(count):
            raise ValueError(f"The classifier was not learned for {count} classes")
        for cuts in self.cuts:
            if len(cuts.values) != count - 1:
                raise ValueError(
                    f"{count} classes need {count - 1} values of {cuts.quantity}, "
                    f"not {len(cuts.values)}"
                )
            if any(low > high for low, high in pairwise(cuts.values)):
                raise ValueError(f"The values of {cuts.quantity} must ascend")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        if self.classifier:
            return self.classifier.quantities
        return tuple(cuts.quantity for cuts in self.cuts)

    def objection(self, maps: Maps) -> str | None:
        """Why these maps get no classes, or None. No quantity ever stands in for another."""
        missing = [q.label for q in self.quantities if q not in maps.quantities]
        if not missing:
            return None
        return (
            f"No classes: “{self.name}” needs {' and '.join(missing)}, which this map lacks. "
            "Choose other thresholds, or a method that measures viscoelasticity."
        )

    def predict(self, values: Sequence[FloatArray]) -> IntArray:
        """The class of finite values, given as one array for each of `quantities`."""
        if self.classifier:
            return self.classifier.predict(values, len(self.classes))
        passed = [_cuts_reached(v, cuts) for v, cuts in zip(values, self.cuts, strict=True)]
        return reduce(np.minimum if self.combine == "both" else np.maximum, passed)

    def describe(self) -> list[str]:
        """The rules as lines of text. Of cuts, the first line that holds gives the class."""
        if self.classifier:
            return self.classifier.describe(self.names)
        joint = " and " if self.combine == "both" else " or "
        lines = [f"{self.names[0]}: otherwise"]
        for index, name in enumerate(self.names[1:]):
            tests = (
                f"{cuts.quantity.label} ≥ {in_words(cuts.values[index], cuts.quantity)}"
                for cuts in self.cuts
            )
            lines.append(f"{name}: {joint.join(tests)}")
        return lines[::-1]


def _cuts_reached(values: FloatArray, cuts: Cuts) -> IntArray:
    reached = np.zeros(values.shape, np.int16)
    for cut in cuts.values:  # For a handful of cuts, many times quicker than `digitize`.
        reached += values >= cut
    return reached


@cache
def built_in(name: str) -> Thresholds:
    """A preset that ships with the package, by its file's stem."""
    return Thresholds.model_validate_json((PRESET_FOLDER / f"{name}.json").read_bytes())


def default_thresholds(maps: Maps) -> Thresholds:
    """Those of Tran et al. (2021) for a viscoelastic ray scan; neutral ones for all else."""
    liver = built_in("liver")
    is_like_paper = isinstance(maps.grid, PolarGrid) and not liver.objection(maps)
    return liver if is_like_paper else built_in("neutral")


def classify(maps: Maps, thresholds: Thresholds) -> IntArray:
    """Each cell's index into `thresholds.classes`.

    Holes get `NO_CLASS`, and so does every cell when `thresholds.objection(maps)` gives a reason.
    """
    if thresholds.objection(maps):
        return np.full(maps.grid.shape, NO_CLASS, np.int16)
    values = [maps[quantity] for quantity in thresholds.quantities]
    measured = reduce(np.logical_and, map(np.isfinite, values), maps.valid)
    return np.where(measured, thresholds.predict(values), NO_CLASS)
