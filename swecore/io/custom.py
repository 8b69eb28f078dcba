"""Follow a recipe: lay out any array, and supply or correct what the file says of it."""

from dataclasses import replace

import numpy as np

from swecore.data.grid import step
from swecore.io.draft import Draft
from swecore.io.errors import dimensions, needs_recipe
from swecore.io.plain import with_stated_scalars
from swecore.io.recipe import AXIS_UNITS, Content, Recipe, Ruler
from swecore.io.variables import Group, Variable, complex_from
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress


def read_array(root: Group, recipe: Recipe, progress: Progress) -> Draft:
    """The variable that the recipe names. Strips along an axis come out one after another."""
    assert recipe.variable is not None
    assert recipe.holds is not None
    values = _arranged(_named(root, recipe.variable), recipe, progress)
    if recipe.q_variable:
        values = complex_from(values, _arranged(_named(root, recipe.q_variable), recipe, progress))
    if recipe.holds is Content.BMODE:
        values = values[..., 0]
    elif (scale := recipe.holds.units.get(recipe.unit or "", 1.0)) != 1:
        values = values * np.float32(scale)
    draft = Draft("Imported with a recipe", recipe.holds, values, is_polar="angle" in recipe.axes)
    return with_stated_scalars(draft, root)


def strips_along_axis(root: Group, recipe: Recipe) -> int:
    if recipe.variable is None or "strip" not in recipe.axes:
        return 1
    return _named(root, recipe.variable).long_shape[recipe.axes.index("strip")]


def _named(root: Group | None, path: str) -> Variable:
    if root is None or not isinstance(variable := root.get(path), Variable):
        raise needs_recipe(f"It has no array named {path}, which the recipe asks for.")
    return variable


def _arranged(variable: Variable, recipe: Recipe, progress: Progress) -> Array:
    """(row, column, frame), as a view wherever the axes allow one."""
    shape = variable.long_shape
    fits = len(shape) == len(recipe.axes) and all(
        length == 2 if axis == "iq" else length >= (axis if isinstance(axis, int) else 1)
        for axis, length in zip(recipe.axes, shape, strict=True)
    )
    if not fits:
        axes = " × ".join(f"slice {a}" if isinstance(a, int) else a for a in recipe.axes)
        raise needs_recipe(f"{variable.name} is {dimensions(shape)}, which cannot be {axes}.")
    slices = tuple(axis - 1 if isinstance(axis, int) else slice(None) for axis in recipe.axes)
    values = variable.numbers(progress).squeeze()[slices]
    named = [axis for axis in recipe.axes if isinstance(axis, str)]
    order = ("iq", "depth", "angle", "lateral", "radius", "strip", "time")
    values = values.transpose([named.index(axis) for axis in order if axis in named])
    if "iq" in named:
        values = complex_from(*values)
    return values.reshape(*values.shape[:2], -1)


def amended(draft: Draft, recipe: Recipe, root: Group | None) -> Draft:
    """The draft with the axes, times and scalars that the recipe states."""
    stated = recipe.setup.model_dump(exclude_none=True)
    faults = {name: fault for name, fault in draft.faults.items() if name not in stated}
    t_s, frames = draft.t_s, draft.values.shape[-1]
    if draft.holds.is_movie and (recipe.time or recipe.frame_rate_hz):
        faults.pop("frame_rate_hz", None)
        rate = recipe.frame_rate_hz
        t_s = (
            np.arange(frames) / rate
            if rate
            else _positions("time", recipe.time, frames, None, root)
        )
    rows, columns = (
        _positions(name, getattr(recipe, name), length, old, root)
        for name, length, old in zip(
            draft.axis_names, draft.values.shape, (draft.rows, draft.columns), strict=False
        )
    )

    def moved(companion: Draft | None) -> Draft | None:
        return companion and replace(
            companion,
            rows=_following(companion.rows, draft.rows, rows),
            columns=_following(companion.columns, draft.columns, columns),
        )

    return replace(
        draft,
        rows=rows,
        columns=columns,
        t_s=t_s,
        scalars={**draft.scalars, **stated},
        faults=faults,
        bmode=moved(draft.bmode),
        truth=moved(draft.truth),
    )


def _positions(
    name: str, ruler: Ruler | None, length: int, old: FloatArray | None, root: Group | None
) -> FloatArray | None:
    if ruler is None:
        return old
    unit = AXIS_UNITS[name][ruler.unit]
    if ruler.step is None:
        return _named(root, ruler.variable or "").vector() * unit
    if ruler.start is None and old is not None and len(old) == length > 1 and step(old):
        # As with the spacing settings, a corrected step stretches the file's axis about zero.
        return old * (ruler.step * unit / abs(step(old)))
    if ruler.start is None and name == "radius":
        raise InputError("Give the radius at which the rays start.")
    return ((ruler.start or 0) + ruler.step * np.arange(length)) * unit


def _following(
    axis: FloatArray | None, old: FloatArray | None, new: FloatArray | None
) -> FloatArray | None:
    """A companion's axis, moved as the main axis was."""
    if axis is None or old is None or new is None or new is old or min(len(old), len(new)) < 2:
        return axis
    return new[0] + (axis - old[0]) * step(new) / (step(old) or np.nan)
