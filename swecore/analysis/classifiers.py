"""Learned classifiers as plain data, which predict with NumPy alone.

`predict` takes one array for each of `quantities`, in SI, and returns class indices.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from swecore.maps import Quantity
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.parameters import Model
from swecore.support.units import si_per

NO_CLASS = -1

# In display units. Noise can put a viscosity at or below zero, which has no logarithm.
_SMALLEST_FEATURE = 0.01

Quantities = Annotated[tuple[Quantity, ...], Field(min_length=1, max_length=2)]


def in_words(value: float, quantity: Quantity) -> str:
    """An SI value in its display unit, such as "2.31 kPa"."""
    return f"{value / si_per(quantity.unit):.4g} {quantity.unit}".rstrip()


class Interval(Model):
    """Values above one limit and up to another, in SI. None is no limit."""

    above: float | None = None
    up_to: float | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -np.inf if self.above is None else self.above,
            np.inf if self.up_to is None else self.up_to,
        )

    def in_words(self, quantity: Quantity) -> str:
        limits = {"> ": self.above, "≤ ": self.up_to}
        parts = [sign + in_words(v, quantity) for sign, v in limits.items() if v is not None]
        return f"{quantity.label} {' and '.join(parts)}" if parts else ""


class Leaf(Model):
    """One leaf of a decision tree: an interval for each quantity, and the class found there."""

    intervals: tuple[Interval, ...]
    tissue_class: NonNegativeInt


class Tree(Model):
    kind: Literal["tree"] = "tree"
    quantities: Quantities
    rules: Annotated[tuple[Leaf, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _rules_match_quantities(self) -> Self:
        if any(len(rule.intervals) != len(self.quantities) for rule in self.rules):
            raise ValueError("Each rule needs one interval for each quantity")
        return self

    def suits(self, class_count: int) -> bool:
        return all(rule.tissue_class < class_count for rule in self.rules)

    def predict(self, values: Sequence[FloatArray], class_count: int) -> IntArray:
        # scikit-learn rounds values to single precision, then compares them in double.
        rounded = [each.astype(np.float32).astype(float) for each in values]
        classes = np.full(rounded[0].shape, NO_CLASS, np.int16)
        for rule in self.rules:
            holds = np.ones(classes.shape, bool)
            for each, interval in zip(rounded, rule.intervals, strict=True):
                above, up_to = interval.limits
                holds &= (each > above) & (each <= up_to)
            classes[holds] = rule.tissue_class
        return classes

    def describe(self, names: Sequence[str]) -> list[str]:
        lines = []
        for rule in self.rules:
            conditions = filter(None, map(Interval.in_words, rule.intervals, self.quantities))
            lines.append(f"{names[rule.tissue_class]}: {', and '.join(conditions) or 'always'}")
        return lines


class Boundary(Model):
    """The first of two classes wins where weights · `log_features` + offset is positive."""

    weights: tuple[float, ...]
    offset: float


class Svm(Model):
    """A linear support vector machine on the quantities' logarithms, voting one against one.

    boundaries: for the pairs of classes (0, 1), (0, 2), …, (1, 2), …, which is LIBSVM's order.
    """

    kind: Literal["svm"] = "svm"
    quantities: Quantities
    boundaries: tuple[Boundary, ...]

    @model_validator(mode="after")
    def _weights_match_quantities(self) -> Self:
        if any(len(each.weights) != len(self.quantities) for each in self.boundaries):
            raise ValueError("Each boundary needs one weight for each quantity")
        return self

    def suits(self, class_count: int) -> bool:
        return len(self.boundaries) == class_count * (class_count - 1) // 2

    def predict(self, values: Sequence[FloatArray], class_count: int) -> IntArray:
        features = log_features(values, self.quantities)
        votes = np.zeros((class_count, *values[0].shape), np.int16)
        pairs = combinations(range(class_count), 2)
        for (first, second), boundary in zip(pairs, self.boundaries, strict=True):
            first_wins = features @ boundary.weights + boundary.offset > 0
            votes[first] += first_wins
            votes[second] += ~first_wins
        return votes.argmax(axis=0).astype(np.int16)

    def describe(self, names: Sequence[str]) -> list[str]:
        lines = []
        for (first, second), boundary in zip(combinations(names, 2), self.boundaries, strict=True):
            terms = " ".join(
                f"{'−' if weight > 0 else '+'} {abs(weight):.3g} ln({q.label} / {q.unit})"
                for weight, q in zip(boundary.weights, self.quantities, strict=True)
            )
            condition = f"{terms.removeprefix('+ ')} ≥ {boundary.offset:.3g}"
            lines.append(f"{second} rather than {first}: {condition}")
        return lines


Classifier = Annotated[Tree | Svm, Field(discriminator="kind")]


def log_features(values: Sequence[FloatArray], quantities: Sequence[Quantity]) -> FloatArray:
    """Natural logarithms of the values in display units, with quantities along the last axis."""
    shown = [v.astype(float) / si_per(q.unit) for v, q in zip(values, quantities, strict=True)]
    return np.log(np.maximum(np.stack(shown, axis=-1), _SMALLEST_FEATURE))
