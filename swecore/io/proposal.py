"""What a file offers the import dialog, and the choices that its names and sizes suggest.

A spacing or a rate is proposed only as a variable of the file, and never guessed.
"""

import math
import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from swecore.io.containers import open_container
from swecore.io.errors import NeedsRecipe
from swecore.io.hints import RULER_OF, Hint, contradictions, hints_in
from swecore.io.inputs import Input
from swecore.io.reading import importable_arrays, read_draft
from swecore.io.recipe import AXIS_UNITS, Content, Recipe
from swecore.io.unit_names import WAVELENGTH
from swecore.io.variables import Group, Variable
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

_CONTENT_WORDS = {
    Content.IQ: {"iq", "iqdata", "iqbuffer"},
    Content.RF: {"rf", "rfdata"},
    Content.DISPLACEMENT: {"displacement", "displacements", "disp", "arfidata", "uz"},
    Content.SPEED: {"swv", "sws", "speed"},
    Content.VELOCITY: {"velocity", "vel", "vz"},
    Content.YOUNGS_MODULUS: {"young", "youngs"},
    Content.BMODE: {"bmode", "envelope"},
}
_AXIS_WORDS = {
    "depth": {"z", "depth", "axial"},
    "lateral": {"x", "lat", "lateral"},
    "time": {"t", "time", "times", "timestamps"},
    "angle": {"angle", "angles", "theta"},
    "radius": {"r", "radius", "radii"},
}
_PARTS = (("I", "Q"), ("i", "q"), ("real", "imag"), ("Real", "Imag"), ("re", "im"), ("Re", "Im"))
# A picture is over 0.5 mm wide and a record over 0.5 ms long, so a smaller span is in m or s.
_SI_SPAN = 0.5
_MAX_VECTOR_LENGTH = 10**6


@dataclass(frozen=True)
class ArrayEntry:
    """`shape` leaves out axes of length 1, as a recipe does."""

    name: str
    shape: tuple[int, ...]
    is_complex: bool


@dataclass(frozen=True)
class VectorEntry:
    name: str
    length: int
    span: float


@dataclass(frozen=True)
class OwnLayout:
    """What a file in a known format holds."""

    format_name: str
    holds: Content
    is_polar: bool
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Inventory:
    """numbers: the file's single values, such as a rate, which a recipe can name."""

    own: OwnLayout | None
    arrays: dict[str, ArrayEntry]
    vectors: tuple[VectorEntry, ...]
    numbers: dict[str, float]
    hints: tuple[Hint, ...] = ()

    def contradictions(self, recipe: Recipe) -> list[Hint]:
        entry = self.arrays.get(recipe.variable or "")
        shape = entry.shape if entry else self.own.shape if self.own else ()
        return contradictions(recipe, self.hints, shape)


def inventory_of(path: Path | str, progress: Progress = SILENT) -> Inventory:
    """Raises `InputError` for a file that no recipe could make readable."""
    with open_container(Path(path)) or nullcontext(Group("", {})) as root:
        arrays = {
            each.name: ArrayEntry(each.name, each.long_shape, each.dtype.kind == "c")
            for each in importable_arrays(root)
        }
        vectors, numbers = _small_variables(root, progress)
        hints = hints_in(root)
    own = None
    try:
        draft = read_draft(Input(path=str(path)), progress)
        own = OwnLayout(draft.format_name, draft.holds, draft.is_polar, draft.values.shape)
    except InputError as error:
        if not arrays and not isinstance(error, NeedsRecipe):
            raise
    return Inventory(own, arrays, vectors, numbers, hints)


def _small_variables(
    root: Group, progress: Progress
) -> tuple[tuple[VectorEntry, ...], dict[str, float]]:
    vectors, numbers = [], {}
    for node in root.walk():
        progress.check()
        if isinstance(node, Variable) and 0 < math.prod(node.shape) <= _MAX_VECTOR_LENGTH:
            with suppress(InputError):
                values = node.vector()
                if len(values) == 1:
                    numbers[node.name] = float(values[0])
                elif np.isfinite(values).all():
                    vectors.append(VectorEntry(node.name, len(values), float(np.ptp(values))))
    return tuple(vectors), numbers


def likeliest_array(inventory: Inventory) -> str | None:
    """The largest array, preferring one whose contents are plain; None for a known format."""
    if inventory.own or not inventory.arrays:
        return None

    def rank(entry: ArrayEntry) -> tuple[int, bool]:
        return math.prod(entry.shape), _content(entry, _partner(entry, inventory)) is not None

    return max(inventory.arrays.values(), key=rank).name


def propose(inventory: Inventory, name: str) -> dict[str, Any]:
    """Fields of a `Recipe` for this array. What the file does not show is None or absent."""
    entry = inventory.arrays[name]
    partner = _partner(entry, inventory)
    holds = _content(entry, partner)
    vectors = _axis_vectors(entry, holds, inventory)
    choices: dict[str, Any] = {
        "variable": name,
        "q_variable": partner,
        "holds": holds,
        "unit": _unit_in(name, holds.units) if holds else None,
        "axes": _axes(entry, holds, partner, vectors),
    }
    for axis, vector in vectors.items():
        unit = _unit_in(vector.name, AXIS_UNITS[axis])
        if unit is None and axis != "angle" and vector.span < _SI_SPAN:
            unit = "s" if axis == "time" else "m"
        choices[axis] = {"variable": vector.name, "unit": unit}
    for hint in inventory.hints:
        is_alone = sum(each.setting == hint.setting for each in inventory.hints) == 1
        # The plain layout's own names are read without being asked for.
        is_new = hint.variable != hint.setting and RULER_OF.get(hint.setting) not in choices
        if hint.length == 1 and is_alone and is_new and (hint.unit or hint.setting in RULER_OF):
            choices = _naming(choices, hint)
    return choices


def carried_over(recipe: Recipe, inventory: Inventory) -> tuple[dict[str, Any], list[Hint]]:
    """A recipe's fields for another file, whose own variables replace what they contradict."""
    choices, against = recipe.model_dump(), inventory.contradictions(recipe)
    for hint in against:
        choices = _naming(choices, hint)
    return choices, against


def is_like(path: Path | str, model: Path | str, recipe: Recipe, progress: Progress) -> bool:
    """Whether a recipe made for `model` serves this file too, with no need to ask."""
    inventories = [inventory_of(each, progress) for each in (path, model)]

    def picture(inventory: Inventory) -> object:
        if recipe.variable is None:
            return inventory.own and (inventory.own.format_name, inventory.own.shape[:2])
        if (entry := inventory.arrays.get(recipe.variable)) is None:
            return None
        lengths = zip_longest(recipe.axes, entry.shape)
        return [length for axis, length in lengths if axis not in ("time", "shot", "repeat")]

    is_alike = picture(inventories[0]) == picture(inventories[1])
    return is_alike and not recipe.strip_files and not inventories[0].contradictions(recipe)


def _naming(choices: dict[str, Any], hint: Hint) -> dict[str, Any]:
    """The choices with a hint's variable in place of any typed number."""
    if axis := RULER_OF.get(hint.setting):
        start = (choices.get(axis) or {}).get("start") if hint.length == 1 else None
        is_same_unit = start is not None and choices[axis]["unit"] == hint.unit
        ruler = {"variable": hint.variable, "unit": hint.unit} | (
            {"start": start} if is_same_unit else {}
        )
        return choices | {axis: ruler} | ({"frame_rate_hz": None} if axis == "time" else {})
    others = [each for each in choices.get("setup_variables", ()) if each["name"] != hint.setting]
    named = {"name": hint.setting, "variable": hint.variable, "unit": hint.unit}
    setup = {**choices.get("setup", {}), hint.setting: None}
    return choices | {"setup": setup, "setup_variables": [*others, *[named] * bool(hint.unit)]}


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[a-zµ]+", spaced.lower())


def _unit_in(name: str, units: dict[str, float]) -> str | None:
    """The unit that ends a name such as "x_mm" or "swv_m_s"."""
    ending = "_" + "_".join(_words(name)[1:])
    spelt = {"_" + unit.lower().replace("/", "_").replace("µ", "u"): unit for unit in units}
    spelt |= dict.fromkeys(("_wl", "_wvl", "_lambda"), WAVELENGTH) if WAVELENGTH in units else {}
    return next((unit for spelling, unit in spelt.items() if ending.endswith(spelling)), None)


def _partner(entry: ArrayEntry, inventory: Inventory) -> str | None:
    """The Q that goes with an I: an array of the same size, named alike but for that part."""
    for real, imaginary in _PARTS:
        for found in re.finditer(real, entry.name):
            name = entry.name[: found.start()] + imaginary + entry.name[found.end() :]
            other = inventory.arrays.get(name)
            if other and other.shape == entry.shape and not (entry.is_complex or other.is_complex):
                return name
    return None


def _content(entry: ArrayEntry, partner: str | None) -> Content | None:
    if entry.is_complex or partner:
        return Content.IQ
    words = set(_words(entry.name))
    return next((content for content, names in _CONTENT_WORDS.items() if words & names), None)


def _axis_vectors(
    entry: ArrayEntry, holds: Content | None, inventory: Inventory
) -> dict[str, VectorEntry]:
    found: dict[str, VectorEntry] = {}
    for axis, names in _AXIS_WORDS.items():
        for vector in inventory.vectors:
            words = _words(vector.name.rpartition("/")[2])
            if vector.length in entry.shape and names & set(words[:1]):
                found.setdefault(axis, vector)
    spatial = ("angle", "radius") if {"angle", "radius"} <= set(found) else ("depth", "lateral")
    kept = (*spatial, "time") if len(entry.shape) > 2 else spatial
    if len(entry.shape) == 2 and holds in (Content.DISPLACEMENT, Content.VELOCITY):
        kept = ("lateral", "time")
    return {axis: found[axis] for axis in kept if axis in found}


def _axes(
    entry: ArrayEntry, holds: Content | None, partner: str | None, vectors: dict[str, VectorEntry]
) -> list[str | int]:
    """Match axes to vectors by length, and lay out the rest in the usual order."""
    shape = entry.shape
    placed: dict[int, str] = {}

    def place(axis: str, length: int) -> None:
        free = [index for index, n in enumerate(shape) if n == length and index not in placed]
        if free and axis not in placed.values():
            placed[free[-1 if axis == "iq" else 0]] = axis

    for axis, vector in vectors.items():
        place(axis, vector.length)
    if holds is Content.IQ and not entry.is_complex and not partner:
        place("iq", 2)
    if holds is Content.RF:
        place("depth", max(shape))
    wanted = ["angle", "radius"] if "angle" in vectors else ["depth", "lateral"]
    if len(shape) == 2 and holds in (Content.DISPLACEMENT, Content.VELOCITY):
        wanted = ["lateral"]
    wanted += ["time"] if holds is None or holds.is_movie else []
    left = iter(axis for axis in wanted if axis not in placed.values())
    # Depth further back than first is the mark of row-major order, which puts time in front.
    is_time_first = any(axis == "depth" and index > 0 for index, axis in placed.items())
    axes: dict[int, str | int] = dict(placed)
    for index in sorted(set(range(len(shape))) - set(placed), reverse=is_time_first):
        axes[index] = next(left, 1)
    return [axes[index] for index in range(len(shape))]
