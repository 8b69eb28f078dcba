"""The plain array layout, whose names carry their units, and result files, which share it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from swecore.data.acquisition import MAX_SHOTS
from swecore.data.grid import usual_step
from swecore.data.setup import Setup
from swecore.io.axes import without_rounding
from swecore.io.axis_order import order_by_length, with_time_last
from swecore.io.draft import SIGNALS, Draft
from swecore.io.errors import dimensions, needs_recipe, require_picture_within_limit
from swecore.io.pixels import grey
from swecore.io.provenance import read_provenance
from swecore.io.recipe import Content
from swecore.io.variables import Group, Variable
from swecore.maps import Quantity, SpeedKind
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_MOVIES = {signal.value: content for content, signal in SIGNALS.items()}
_MAPS = {Quantity.SPEED.value: Content.SPEED, "youngs_modulus_pa": Content.YOUNGS_MODULUS}
TRUTH_PREFIX = "truth_"
QUALITY, BEAM_ANGLE = "tracking_quality", "beam_angle_rad"
_ANGLES = "transmit_angle_rad"
# Scanners round their frame rates by up to this share.
_RATE_TOLERANCE = 0.01


def recognises(root: Group) -> bool:
    has_axes = any(name in root for name in ("z_m", "x_m", "angle_rad", "radius_m"))
    return has_axes and any(name in root for name in (*_MOVIES, *_MAPS, "bmode"))


def read_plain(root: Group, progress: Progress) -> Draft:
    movies = [name for name in _MOVIES if root.has(name)]
    if len(movies) > 1:
        raise needs_recipe(f"It holds {' and '.join(movies)}, and only one can be used.")
    if movies:
        draft = _movie(root, movies[0], progress)
    elif any(map(root.has, _MAPS)):
        draft = _maps(root, "")
    elif not root.has("bmode"):
        raise InputError("Its array of frames, or its map, is empty. Save the file again.")
    else:
        rows, columns, is_polar = _axes(root, "")
        return replace(_bmode(root), rows=rows, columns=columns, is_polar=is_polar)
    bmode = root.get("bmode")
    has_bmode = isinstance(bmode, Variable) and bmode.is_picture
    truth = _maps(root, TRUTH_PREFIX) if root.has(TRUTH_PREFIX + Quantity.SPEED) else None
    draft = replace(draft, bmode=_bmode(root, draft) if has_bmode else None, truth=truth)
    draft = replace(draft, provenance=read_provenance(root))
    return with_stated_scalars(draft, root)


def with_stated_scalars(draft: Draft, root: Group) -> Draft:
    """Add whichever of the layout's scalars and frame times the file has."""
    shots = draft.shots
    return Draft.of_shots([_stated(shot, root, n, len(shots)) for n, shot in enumerate(shots)])


def _stated(draft: Draft, root: Group, shot: int, shots: int) -> Draft:
    scalars, faults = dict(draft.scalars), dict(draft.faults)
    for name in Setup.model_fields:
        try:
            value = _scalar_of_shot(root, name, shot, shots)
        except InputError as error:
            faults[name] = str(error)
            continue
        is_pulse = name == "vibration_frequency_hz" and value == 0
        if value is not None and not is_pulse:
            scalars[name] = value
    t_s = draft.t_s
    try:
        if draft.holds.is_movie:
            t_s = _times(root, draft.values.shape[-1], t_s)
    except InputError as error:
        t_s, faults["frame_rate_hz"] = None, str(error)
    return replace(draft, t_s=t_s, scalars=scalars, faults=faults)


def _scalar_of_shot(root: Group, name: str, shot: int, shots: int) -> Any:
    """A number may be given once for each shot, with NaN for one where it is not known.

    Any other count of frequencies is that of one vibration.
    """
    node = root.get(name)
    is_frequency = name == "vibration_frequency_hz"
    if (shots == 1 and not is_frequency) or not isinstance(node, Variable) or not node.long_shape:
        return root.scalar(name)
    with suppress(InputError):
        return root.scalar(name)
    values = root.vector(name)
    if len(values) != shots and is_frequency:
        return values.tolist()
    if len(values) != shots:
        raise InputError(
            f"{name} has {len(values)} values for {shots} shots. "
            "Give one value, or one for each shot."
        )
    return None if np.isnan(values[shot]) else float(values[shot])


def _times(root: Group, frames: int, t_s: FloatArray | None) -> FloatArray | None:
    if root.has("t_s"):
        t_s = root.vector("t_s")
    rate = root.number("frame_rate_hz")
    if rate is None:
        return t_s
    remedy = "Correct the file, or set frame_rate_hz (in the window, or with --set)."
    if not 1 <= rate <= 1e6:
        raise InputError(f"The file's frame_rate_hz cannot be {rate:g}. {remedy}")
    if t_s is None:
        return np.arange(frames) / rate
    if len(t_s) < 2 or not np.isfinite(t_s).all():
        return t_s
    interval = abs(usual_step(without_rounding(t_s)))
    if abs(interval * rate - 1) > _RATE_TOLERANCE:
        raise InputError(
            f"t_s steps by {interval:.6g} s, but frame_rate_hz is {rate:.6g}, "
            f"a step of {1 / rate:.6g} s. {remedy}"
        )
    return t_s


def _axes(root: Group, prefix: str) -> tuple[FloatArray | None, FloatArray | None, bool]:
    is_polar = all(root.has(prefix + name) for name in ("angle_rad", "radius_m"))
    names = ("angle_rad", "radius_m") if is_polar else ("z_m", "x_m")
    rows, columns = (
        _positions(root.variable(prefix + name)) if root.has(prefix + name) else None
        for name in names
    )
    return rows, columns, is_polar


def _positions(variable: Variable) -> FloatArray:
    """A vector, or one made into a matrix by `meshgrid`."""
    if len(variable.shape) == len(variable.long_shape) == 2 and 0 not in variable.shape:
        require_picture_within_limit(variable.shape)
        values = variable.numbers().real
        for mesh in (values, values.T):
            if (mesh == mesh[0]).all():
                return mesh[0].astype(float)
    return variable.vector()


def _movie(root: Group, name: str, progress: Progress) -> Draft:
    variable = root.variable(name)
    rows, columns, is_polar = _axes(root, "")
    shape = variable.shape if len(variable.shape) == 3 else variable.long_shape
    if (
        not (is_polar or _MOVIES[name].is_echo)
        and len(variable.long_shape) == 2
        and (rows is None or len(rows) == 1)
    ):
        return _plane(root, name, rows, columns)
    shape = (*shape, 1) if len(shape) == 2 else shape
    if len(shape) not in (3, 4):
        raise needs_recipe(f"{name} is {dimensions(variable.shape)}, not depth × lateral × time.")
    order = order_by_length(name, shape, rows, columns)
    require_picture_within_limit([shape[axis] for axis in order])
    values = variable.numbers(progress).reshape(shape).transpose(order)
    if order == (0, 1, 2) and not (is_polar or root.has(QUALITY)):
        is_echo = _MOVIES[name].is_echo
        values = with_time_last(name, values, is_echo=is_echo, must_be_sure=root.may_be_reversed)
    delays = root.vector("line_delay_s") if root.has("line_delay_s") else None
    if delays is not None and (len(delays) != values.shape[1] or not np.isfinite(delays).all()):
        raise InputError("line_delay_s does not fit the data. Give one delay for each line.")
    draft = Draft("Plain arrays", _MOVIES[name], values, rows, columns, is_polar)
    shots = [values] if values.ndim == 3 else _shots_along_an_axis(root, name, values)
    drafts = [replace(draft, values=each, line_delay_s=delays) for each in shots]
    if not draft.holds.is_echo and root.has(QUALITY):
        qualities = _for_each_pixel(root, QUALITY, shots).clip(0, 1)
        drafts = [replace(d, quality=q) for d, q in zip(drafts, qualities, strict=True)]
        if root.has(BEAM_ANGLE):
            beams = _for_each_pixel(root, BEAM_ANGLE, shots)
            drafts = [replace(d, beam_angle_rad=b) for d, b in zip(drafts, beams, strict=True)]
    if not draft.holds.is_echo or not root.has(_ANGLES):
        return Draft.of_shots(drafts)
    angles = transmit_angles(root, shots[0].shape[-1], len(shots))
    return as_shots_or_angles(
        [replace(d, angles_rad=a) for d, a in zip(drafts, angles, strict=True)]
    )


def _plane(root: Group, name: str, depth_m: FloatArray | None, x_m: FloatArray | None) -> Draft:
    variable = root.variable(name)
    shape = variable.long_shape
    if x_m is None or len(x_m) not in shape or 0 in shape:
        raise needs_recipe(f"{name} is {dimensions(shape)}, not lateral × time on its x_m.")
    require_picture_within_limit(shape)
    values = variable.numbers().squeeze()
    values = values if shape[0] == len(x_m) else values.T
    return Draft("Plain arrays", _MOVIES[name], values[None], depth_m, x_m)


def _for_each_pixel(root: Group, name: str, shots: Sequence[Array]) -> FloatArray:
    """(shot, row, column) of a quality or an angle, neither of which can be large."""
    variable, shape = root.variable(name), (*shots[0].shape[:2], len(shots))
    if variable.long_shape != shape[: 2 + (len(shots) > 1)] or variable.dtype.kind == "c":
        raise InputError(f"{name} does not fit the motion. Give one for each pixel, or none.")
    values = np.nan_to_num(variable.numbers().reshape(shape) * 1.0).clip(-np.pi, np.pi)
    return np.moveaxis(values, -1, 0).astype(np.float32)


def for_each_frame(root: Group, name: str, frames: int) -> FloatArray:
    """A variable that holds one value, or one for each frame; zeros if it is absent."""
    values = root.vector(name) if root.has(name) else np.zeros(1)
    if len(values) not in (1, frames) or not np.isfinite(values).all():
        raise InputError(
            f"{name} does not fit the {frames} frames. Give one number, or one for each frame."
        )
    return np.resize(values, frames)


def transmit_angles(root: Group, frames: int, slices: int) -> FloatArray:
    """(slice of the fourth axis, frame): the angles may differ along either."""
    if slices not in (1, frames) and root.has(_ANGLES) and len(root.vector(_ANGLES)) == slices:
        return np.tile(for_each_frame(root, _ANGLES, slices)[:, None], frames)
    return np.tile(for_each_frame(root, _ANGLES, frames), (slices, 1))


def as_shots_or_angles(slices: Sequence[Draft]) -> Draft:
    """The slices of a fourth axis are shots, unless each was fired at an angle of its own."""
    first = slices[0]
    if len({each.angles_rad[0] for each in slices if each.angles_rad is not None}) < 2:
        return Draft.of_shots(slices)
    total = sum((each.values for each in slices[1:]), first.values * np.float32(1))
    name = f"{first.format_name}, {len(slices)} angles summed"
    return replace(first, format_name=name, values=total)


def _shots_along_an_axis(root: Group, name: str, values: Array) -> list[Array]:
    """Shots are the last axis, unless only that one is as long as the frame times."""
    frames = root.variable("t_s").long_shape if root.has("t_s") else ()
    if frames == values.shape[3:] != values.shape[2:3]:
        values = values.swapaxes(2, 3)
    if values.shape[3] > MAX_SHOTS:
        raise needs_recipe(
            f"{name} is {dimensions(values.shape)}, which would be more than {MAX_SHOTS} shots. "
            "Its order should be depth × lateral × time × shot."
        )
    return list(np.moveaxis(values, 3, 0))


def _maps(root: Group, prefix: str) -> Draft:
    rows, columns, is_polar = _axes(root, prefix)
    first = next(name for name in _MAPS if root.has(prefix + name))
    others = [q for q in Quantity if root.has(prefix + q) and q not in _MAPS]
    variables = [root.variable(prefix + name) for name in (first, *others)]
    shape = variables[0].long_shape
    for each in variables:
        if len(shape) != 2 or each.long_shape != shape:
            raise needs_recipe(f"{each.name} is {dimensions(each.shape)}, not a map on the axes.")
    require_picture_within_limit(shape)
    order = (*order_by_length(first, shape, rows, columns), 2)
    values = np.dstack([each.numbers().squeeze() for each in variables]).transpose(order)
    kinds: dict[Any, SpeedKind] = {kind.name.lower(): kind for kind in SpeedKind}
    return replace(
        Draft("Finished maps", _MAPS[first], values, rows, columns, is_polar),
        layers=(Quantity.SPEED, *others),
        speed_kind=kinds.get(root.scalar(prefix + "speed_kind"), SpeedKind.UNSTATED),
    )


def _bmode(root: Group, main: Draft | None = None) -> Draft:
    require_picture_within_limit(root.variable("bmode").long_shape)
    values = root.variable("bmode").numbers().squeeze()
    if main and main.values.ndim == values.ndim and values.shape[::-1] == main.values.shape:
        values = values.T if values.shape != main.values.shape else values
    if values.ndim == 3:
        values = grey(values) if values.shape[-1] == 3 else values[..., 0]
    if values.ndim != 2:
        raise InputError(f"bmode is {dimensions(values.shape)}. Save it as depth × lateral.")
    if main and values.shape[::-1] == main.values.shape[:2] != values.shape:
        values = values.T
    return Draft("Plain arrays", Content.BMODE, values, *_axes(root, "bmode_"))
