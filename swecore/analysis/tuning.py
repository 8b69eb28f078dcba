"""Edits of thresholds. Moving a cut changes the source too, so no paper is credited with it."""

from collections.abc import Sequence
from itertools import count, cycle

import numpy as np

from swecore.analysis.thresholds import Cuts, Thresholds, TissueClass
from swecore.maps import Maps, Quantity
from swecore.support.errors import InputError

# The palette of Okabe and Ito, without its black, which would vanish over a B-mode.
COLORS = "#56b4e9", "#f0e442", "#d55e00", "#cc79a7", "#009e73", "#0072b2", "#e69f00"

# What tissue is classed on.
QUANTITY_CHOICES = {
    "Young's modulus": (Quantity.YOUNGS_MODULUS,),
    "Shear wave speed": (Quantity.SPEED,),
    "Elasticity μ₁": (Quantity.ELASTICITY,),
    "Viscosity μ₂": (Quantity.VISCOSITY,),
    "Elasticity and viscosity": (Quantity.ELASTICITY, Quantity.VISCOSITY),
}

_CUSTOM = "Custom"
_BY_EYE = "Set by eye"
# Where a new cut starts, relative to its only neighbour.
_NEW_CUT_FACTOR = 1.5


def palette(class_count: int) -> list[str]:
    return [color for color, _ in zip(cycle(COLORS), range(class_count))]


def tuned(thresholds: Thresholds, **changes: object) -> Thresholds:
    """A copy with changes that alter which cell gets which class."""
    changed = thresholds.replace(**changes)
    if changed == thresholds:
        return thresholds
    if thresholds.source.startswith(_BY_EYE):
        return changed.replace(name=_CUSTOM)
    return changed.replace(name=_CUSTOM, source=f"{_BY_EYE}, starting from “{thresholds.name}”.")


def with_cut(thresholds: Thresholds, quantity: Quantity, index: int, value: float) -> Thresholds:
    """Move one cut, pushing along any that it passes."""

    def moved(cuts: Cuts) -> Cuts:
        below = (min(each, value) for each in cuts.values[:index])
        above = (max(each, value) for each in cuts.values[index + 1 :])
        return cuts.replace(values=(*below, value, *above))

    cuts = tuple(moved(each) if each.quantity is quantity else each for each in thresholds.cuts)
    return tuned(thresholds, cuts=cuts)


def with_class(thresholds: Thresholds, index: int, **changes: str) -> Thresholds:
    """Change a class's name or color."""
    name = changes.get("name", thresholds.names[index])
    if not name or name in thresholds.names[:index] + thresholds.names[index + 1 :]:
        raise InputError("Each class needs a name, and one of its own.")
    classes = list(thresholds.classes)
    classes[index] = classes[index].replace(**changes)
    return thresholds.replace(classes=classes)


def colored_like(thresholds: Thresholds, other: Thresholds) -> Thresholds:
    """Take over the colours of `other`, if it has a class of every name."""
    by_name = dict(zip(other.names, other.classes, strict=True))
    if not by_name.keys() >= set(thresholds.names):
        return thresholds
    return thresholds.replace(classes=[by_name[name] for name in thresholds.names])


def splitting_class(thresholds: Thresholds, index: int) -> Thresholds:
    """Add a class, which takes the stiffer part of the class at `index`."""

    def split(cuts: Cuts) -> Cuts:
        values = cuts.values
        if index == 0:
            new = min(values[0] / _NEW_CUT_FACTOR, values[0])
        elif index == len(values):
            new = max(values[-1] * _NEW_CUT_FACTOR, values[-1])
        else:
            new = (values[index - 1] + values[index]) / 2
        return cuts.replace(values=(*values[:index], new, *values[index:]))

    classes = list(thresholds.classes)
    used = [each.color for each in classes]
    names = (f"Class {number}" for number in count(len(classes) + 1))
    name = next(each for each in names if each not in thresholds.names)
    classes.insert(index + 1, TissueClass(name=name, color=min(COLORS, key=used.count)))
    return tuned(thresholds, classes=classes, cuts=tuple(map(split, thresholds.cuts)))


def without_class(thresholds: Thresholds, index: int) -> Thresholds:
    """Remove a class. Its cells join the next softer one, or the next stiffer if there is none."""
    gone = max(index - 1, 0)
    cuts = [c.replace(values=c.values[:gone] + c.values[gone + 1 :]) for c in thresholds.cuts]
    classes = thresholds.classes[:index] + thresholds.classes[index + 1 :]
    return tuned(thresholds, classes=classes, cuts=cuts)


def on_quantities(thresholds: Thresholds, quantities: Sequence[Quantity], maps: Maps) -> Thresholds:
    """The same classes, cut on other quantities.

    Cuts on a quantity that stays are kept, and speed and Young's modulus convert exactly. Any
    others start evenly spread over the map's values: shear and Young's moduli never convert.
    """
    kept = {cuts.quantity: np.array(cuts.values) for cuts in thresholds.cuts}
    if Quantity.SPEED in kept:
        kept.setdefault(Quantity.YOUNGS_MODULUS, 3 * maps.density_kg_m3 * kept[Quantity.SPEED] ** 2)
    elif Quantity.YOUNGS_MODULUS in kept:
        kept[Quantity.SPEED] = np.sqrt(kept[Quantity.YOUNGS_MODULUS] / (3 * maps.density_kg_m3))
    cuts = [
        Cuts(quantity=q, values=kept[q].tolist())
        if q in kept
        else _spread(maps, q, len(thresholds.classes))
        for q in quantities
    ]
    if kept.keys().isdisjoint(quantities):
        return Thresholds(name=_CUSTOM, source=f"{_BY_EYE}.", classes=thresholds.classes, cuts=cuts)
    return tuned(thresholds, cuts=cuts)


def _spread(maps: Maps, quantity: Quantity, class_count: int) -> Cuts:
    values = maps[quantity][maps.valid]
    if not values.size:
        raise InputError("This map has no trusted values to place thresholds on.")
    low, high = np.percentile(values, [2, 98])
    even = np.linspace(low, high, class_count + 1)[1:-1]
    return Cuts(quantity=quantity, values=tuple(float(f"{value:.3g}") for value in even))
