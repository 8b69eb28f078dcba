"""Follow a recipe: lay out any array, and supply or correct what the file says of it."""

from dataclasses import replace

import numpy as np

from swecore.data.grid import step
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.io.draft import Draft
from swecore.io.errors import dimensions, needs_recipe, require_picture_within_limit
from swecore.io.hints import DEPTH_STEP, LATERAL_STEP, RATE, contradictions, hints_in, typed_values
from swecore.io.plain import with_stated_scalars
from swecore.io.recipe import AXIS_UNITS, SCALAR_UNITS, Content, Recipe, Ruler
from swecore.io.unit_names import FREQUENCY_UNITS, WAVELENGTH
from swecore.io.variables import Group, Variable, complex_from
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_AXIS_ORDER = ("iq", "steering", "shot", "depth", "angle", "lateral", "radius", "strip", "time")
# In any unit, even a clock's microseconds since 1970.
_LARGEST_POSITION = 1e18


def read_array(root: Group, recipe: Recipe, progress: Progress) -> Draft:
    """The variable that the recipe names. Strips along an axis come out one after another."""
    assert recipe.variable is not None
    assert recipe.holds is not None
    if "repeat" in recipe.axes:
        raise InputError(
            f"It holds {length_of(root, recipe, 'repeat')} repeats, and each gives its own map. "
            'Use `swecore batch`, or put the number of one in place of "repeat" in the recipe.'
        )
    values = _arranged(_named(root, recipe.variable), recipe, progress)
    if recipe.q_variable:
        values = complex_from(values, _arranged(_named(root, recipe.q_variable), recipe, progress))
    if recipe.holds is Content.BMODE:
        values = values[..., 0]
    elif (scale := recipe.holds.units.get(recipe.unit or "", 1.0)) != 1:
        values = values * np.float32(scale)
    is_polar = "angle" in recipe.axes
    shots = [Draft("Imported with a recipe", recipe.holds, v, is_polar=is_polar) for v in values]
    return with_stated_scalars(Draft.of_shots(shots), root)


def length_of(root: Group, recipe: Recipe, axis: str) -> int:
    """Of the array along one of the recipe's axes; 1 if it has no such axis."""
    if recipe.variable is None or axis not in recipe.axes:
        return 1
    return _fitting_shape(_named(root, recipe.variable), recipe)[recipe.axes.index(axis)]


def _named(root: Group | None, path: str) -> Variable:
    if root is None or not isinstance(variable := root.get(path), Variable):
        raise needs_recipe(f"It has no array named {path}, which the recipe asks for.")
    return variable


def _fitting_shape(variable: Variable, recipe: Recipe) -> tuple[int, ...]:
    shape = variable.long_shape
    fits = len(shape) == len(recipe.axes) and all(
        length == 2 if axis == "iq" else length >= (axis if isinstance(axis, int) else 1)
        for axis, length in zip(recipe.axes, shape, strict=True)
    )
    if not fits:
        axes = " × ".join(f"slice {a}" if isinstance(a, int) else a for a in recipe.axes)
        raise needs_recipe(f"{variable.name} is {dimensions(shape)}, which cannot be {axes}.")
    return shape


def _arranged(variable: Variable, recipe: Recipe, progress: Progress) -> Array:
    """(shot, row, column, frame), as a view wherever the axes allow one."""
    lengths = dict(zip(recipe.axes, _fitting_shape(variable, recipe), strict=True))
    rows = lengths.get("depth") or lengths.get("angle", 1)
    columns = lengths.get("lateral") or lengths["radius"]
    require_picture_within_limit((rows, columns))
    slices = tuple(axis - 1 if isinstance(axis, int) else slice(None) for axis in recipe.axes)
    values = variable.numbers(progress).squeeze()[slices]
    named = [axis for axis in recipe.axes if isinstance(axis, str)]
    values = values.transpose([named.index(axis) for axis in _AXIS_ORDER if axis in named])
    if "iq" in named:
        values = complex_from(*values)
    if "steering" in named:
        values = values.sum(axis=0, dtype=np.result_type(values, np.float32))
    return values.reshape(lengths.get("shot", 1), rows, columns, -1)


def objections(draft: Draft, recipe: Recipe, root: Group | None) -> dict[str, str]:
    """A fault for each number of the recipe's that the file speaks against.

    A recipe for a known format is there to correct it, so the format's own values are no bar to it
    unless it names those that it was made to overrule.
    """
    if root is None or not typed_values(recipe):
        return {}
    own = {RATE: draft.t_s, DEPTH_STEP: draft.rows, LATERAL_STEP: draft.columns, **draft.scalars}
    is_correction = recipe.variable is None and not recipe.overrules
    faults = {}
    for hint in contradictions(recipe, hints_in(root), draft.values.shape):
        if not (
            is_correction and (own.get(hint.setting) is not None or hint.setting in draft.faults)
        ):
            value = typed_values(recipe)[hint.setting]
            faults[hint.setting] = (
                f"The recipe gives {hint.setting} as {value:.6g}, but in this file {hint}. "
                "Choose between them in the import settings. In a recipe, name the variable, "
                f'or add "overrules": ["{hint}"].'
            )
    if faults and not draft.holds.is_movie:
        raise needs_recipe(next(iter(faults.values())))
    return faults


def amended(draft: Draft, recipe: Recipe, root: Group | None) -> Draft:
    """The draft with the axes, times and scalars that the recipe states."""
    stated = recipe.setup.model_dump(exclude_none=True)
    for each in recipe.setup_variables:
        stated[each.name] = _number(root, each.variable) * SCALAR_UNITS[each.name][each.unit]
    faults = {name: fault for name, fault in draft.faults.items() if name not in stated}
    draft = replace(draft, scalars={**draft.scalars, **stated})
    t_s, frames = draft.t_s, draft.values.shape[-1]
    if draft.holds.is_movie and (recipe.time or recipe.frame_rate_hz):
        faults.pop("frame_rate_hz", None)
        t_s = _times(recipe, frames, root)
    rows, columns = (
        _positions(name, ruler, _unit_size(name, ruler, draft), length, old, root)
        for name, length, old in zip(
            draft.axis_names, draft.values.shape, (draft.rows, draft.columns), strict=False
        )
        for ruler in [getattr(recipe, name)]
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
        faults=faults,
        bmode=moved(draft.bmode),
        truth=moved(draft.truth),
    )


def _number(root: Group | None, path: str) -> float:
    value = _named(root, path).scalar()
    if not isinstance(value, float) or not np.isfinite(value):
        raise needs_recipe(f"{path} does not hold the one number that the recipe asks of it.")
    return value


def _times(recipe: Recipe, frames: int, root: Group | None) -> FloatArray | None:
    ruler, rate_hz = recipe.time, recipe.frame_rate_hz
    if ruler and ruler.unit in FREQUENCY_UNITS:
        rate_hz = _number(root, ruler.variable or "") * FREQUENCY_UNITS[ruler.unit]
        if not 1 <= rate_hz <= 1e6:
            raise needs_recipe(f"{ruler.variable} would make the frame rate {rate_hz:g} Hz.")
    if rate_hz:
        return np.arange(frames) / rate_hz
    return _positions(
        "time", ruler, AXIS_UNITS["time"][ruler.unit] if ruler else 1, frames, None, root
    )


def _unit_size(name: str, ruler: Ruler | None, draft: Draft) -> float:
    if ruler is None or ruler.unit != WAVELENGTH:
        return AXIS_UNITS[name][ruler.unit] if ruler else 1.0
    frequency = draft.scalars.get("center_frequency_hz")
    speed = draft.scalars.get("sound_speed_m_s") or DEFAULT_SOUND_SPEED_M_S
    if not (isinstance(frequency, float) and isinstance(speed, float) and frequency > 0):
        raise needs_recipe("Axes in wavelengths need the centre frequency.")
    return speed / frequency


def _positions(
    name: str,
    ruler: Ruler | None,
    unit: float,
    length: int,
    old: FloatArray | None,
    root: Group | None,
) -> FloatArray | None:
    if ruler is None:
        return old
    values = _named(root, ruler.variable).vector() if ruler.variable else np.array([ruler.step])
    if np.abs(values).max(initial=0) > _LARGEST_POSITION:
        raise needs_recipe(f"{ruler.variable or 'The step'} is too large to give the {name}.")
    if len(values) != 1 or (length == 1 and ruler.variable):
        if ruler.start is not None:
            raise needs_recipe(f"{ruler.variable} holds positions, so {name} takes no start.")
        return values * unit
    if ruler.start is None and old is not None and len(old) == length > 1 and step(old):
        # As with the spacing settings, a corrected step stretches the file's axis about zero.
        return old * (values[0] * unit / abs(step(old)))
    if ruler.start is None and name == "radius":
        raise InputError("Give the radius at which the rays start.")
    return ((ruler.start or 0) + values[0] * np.arange(length)) * unit


def _following(
    axis: FloatArray | None, old: FloatArray | None, new: FloatArray | None
) -> FloatArray | None:
    """A companion's axis, moved as the main axis was."""
    if axis is None or old is None or new is None or new is old or min(len(old), len(new)) < 2:
        return axis
    return new[0] + (axis - old[0]) * step(new) / (step(old) or np.nan)
