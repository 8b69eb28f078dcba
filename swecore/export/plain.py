"""Write the plain array layout, which result files share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.grid import Image
from swecore.data.setup import Setup
from swecore.export.matlab import write_mat
from swecore.export.overwriting import CONTENTS, FRAMES, contents_code, require_replaceable
from swecore.io.plain import BEAM_ANGLE, QUALITY, TRUTH_PREFIX
from swecore.maps import Maps
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.files import replacing

ARRAY_SUFFIXES = (".npz", ".mat", ".h5")


def map_variables(maps: Maps, prefix: str = "") -> dict[str, Any]:
    variables: dict[str, Any] = {**maps.grid.axes, **{q.value: maps[q] for q in maps.quantities}}
    variables["speed_kind"] = maps.speed_kind.name.lower()
    return {prefix + name: value for name, value in variables.items()}


def bmode_variables(bmode: Image) -> dict[str, Array]:
    grey_levels = np.rint(np.nan_to_num(bmode.values) * 255).astype(np.uint8)
    return {"bmode": grey_levels} | {f"bmode_{name}": v for name, v in bmode.grid.axes.items()}


def write_acquisition(
    path: Path | str, acquisition: Acquisition, *, overwrite: bool = False
) -> None:
    """Save in the plain layout, as .npz, .mat or .h5, with the truth if it is known."""
    write_variables(Path(path), acquisition_variables(acquisition), overwrite=overwrite)


def acquisition_variables(acquisition: Acquisition) -> dict[str, Any]:
    main = acquisition.frames or acquisition.maps or acquisition.bmode
    if main is None or not acquisition.calibrated:
        raise InputError("The plain layout needs a pixel size. Set the spacing first.")
    variables = {**main.grid.axes, **acquisition.setup.model_dump()}
    if acquisition.shots:
        variables |= _shot_variables(acquisition)
    if acquisition.maps:
        variables |= map_variables(acquisition.maps)
    if acquisition.bmode:
        variables |= bmode_variables(acquisition.bmode)
    if acquisition.truth:
        variables |= map_variables(acquisition.truth, TRUTH_PREFIX)
    return {name: value for name, value in variables.items() if value is not None}


def _shot_variables(acquisition: Acquisition) -> dict[str, Any]:
    """Several shots lie along a fourth axis, and a number that differs is given for each."""
    first, *others = shots = acquisition.shots
    sampling = [(*s.frames.grid.axes.values(), s.t_s, s.line_delay_s) for s in shots]
    if not all(map(_all_equal, zip(*sampling, strict=True))) or any(
        (s.frames.signal, s.frames.values.shape) != (first.frames.signal, first.frames.values.shape)
        for s in others
    ):
        raise InputError("These shots differ in their axes or times. Save each in its own file.")
    values = np.stack([s.frames.values for s in shots], -1) if others else first.frames.values
    variables = {first.frames.signal.value: values, "t_s": first.t_s}
    variables["line_delay_s"] = first.line_delay_s
    layers = {QUALITY: [s.quality for s in shots], BEAM_ANGLE: [s.beam_angle_rad for s in shots]}
    for name, each in layers.items():
        if len(known := [layer for layer in each if layer is not None]) == len(shots):
            variables[name] = np.stack(known, -1) if others else known[0]
    for name in Setup.model_fields:
        stated = [getattr(acquisition.setup_of(shot), name) for shot in shots]
        if _all_equal(stated):
            variables[name] = stated[0]
        elif any(isinstance(each, str) for each in stated):
            raise InputError(f"These shots differ in their {name}. Save each in its own file.")
        else:
            variables[name] = np.array(stated, float)
    return variables


def _all_equal(values: Sequence[Any]) -> bool:
    return all(np.array_equal(each, values[0]) for each in values)


def write_variables(path: Path, variables: Mapping[str, Any], *, overwrite: bool = False) -> None:
    """Save arrays, numbers, text and lists of text in the format that the suffix names."""
    suffix = path.suffix.lower()
    if suffix not in ARRAY_SUFFIXES:
        raise InputError(f"{path.name}: end the name with one of {', '.join(ARRAY_SUFFIXES)}.")
    if not overwrite:
        require_replaceable(path, by_frames=not FRAMES.isdisjoint(variables))
    variables = {**variables, CONTENTS: contents_code(variables)}

    def text_lists_as(dtype: Any) -> dict[str, Any]:
        return {k: np.array(v, dtype) if isinstance(v, list) else v for k, v in variables.items()}

    with replacing(path) as temporary, temporary.open("wb+") as file:
        if suffix == ".npz":
            np.savez(file, **text_lists_as(str))
        elif suffix == ".mat":
            write_mat(file, variables)
        else:
            import h5py

            with h5py.File(file, "w") as group:
                group.update(text_lists_as(h5py.string_dtype()))
