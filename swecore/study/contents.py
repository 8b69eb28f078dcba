"""Know an acquisition by its contents, so that no copy of it counts as a repeat."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from swecore.io.recipe import Recipe
from swecore.maps import Maps, Quantity

# A recipe's fields that choose among a file's data. The others only say what the data mean.
_ARRAY_CHOICES = ("variable", "q_variable", "axes")
_OTHER_CHOICES = ("push", "frame")


@dataclass(frozen=True)
class Contents:
    """file: a hash of the input's bytes. maps: one of the map, which a conversion leaves alike."""

    file: str | None = None
    maps: str | None = None


def maps_digest(maps: Maps) -> str | None:
    """None for an empty or a flat map, which two acquisitions can well have in common."""
    speed = maps[Quantity.SPEED][maps.valid].astype(np.float32)
    return hashlib.sha256(speed.tobytes()).hexdigest() if speed.size and np.ptp(speed) else None


def choose_alike(first: Recipe | None, second: Recipe | None) -> bool:
    """Whether two recipes for one file take any of the same data. What is left open matches all."""
    a, b = _choices(first), _choices(second)
    return all(a[name] == b[name] for name in a.keys() & b.keys())


def choosing_as(recipe: Recipe, own: Recipe | None, others: list[Recipe | None]) -> Recipe:
    """`recipe`, but for the choices that set one acquisition of a file apart from the others."""
    mine = _choices(own)
    apart = {name for name in mine for other in others if _choices(other).get(name) != mine[name]}
    if recipe.variable is None and apart & set(_ARRAY_CHOICES):
        apart |= {*_ARRAY_CHOICES, "holds", "unit"}
    changes = {name: getattr(own, name) for name in apart}
    if own and "axes" in apart and recipe.variable and len(own.axes) == len(recipe.axes):
        # The slices are its own, and the other axes mean what the new recipe says.
        pairs = zip(own.axes, recipe.axes, strict=True)
        changes["axes"] = tuple(a if int in (type(a), type(b)) else b for a, b in pairs)
    return recipe.replace(**changes)


def _choices(recipe: Recipe | None) -> dict[str, Any]:
    if recipe is None:
        return {}
    choices = {name: getattr(recipe, name, None) for name in _OTHER_CHOICES}
    if recipe.push == "all":
        del choices["push"]
    if recipe.variable is not None:
        choices["variable"], choices["q_variable"] = recipe.variable, recipe.q_variable
        choices["axes"] = tuple(axis for axis in recipe.axes if isinstance(axis, int)) or None
    return {name: value for name, value in choices.items() if value is not None}
