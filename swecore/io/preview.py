"""A quick look at a file under choices that may be incomplete, and what they still lack."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from swecore.data.acquisition import Acquisition, Frames, Signal
from swecore.data.grid import Image
from swecore.io.draft import Draft, finish
from swecore.io.errors import NeedsRecipe, naming
from swecore.io.facts import facts_of
from swecore.io.inputs import Input
from swecore.io.planes import as_band
from swecore.io.proposal import Inventory
from swecore.io.reading import read_draft
from swecore.io.recipe import AXIS_UNITS, Content, Recipe
from swecore.maps import Quantity
from swecore.motion.amplitude import amplitude_image
from swecore.motion.bmode import bmode_of
from swecore.motion.timing import MIN_FRAMES, MIN_PHASES
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.parameters import explain
from swecore.support.progress import SILENT, Progress

_BANDS = 9
_MAX_BAND_ROWS = 64


@dataclass(frozen=True, eq=False)
class Preview:
    """recipe: None while the choices cannot open the file; `problem` then says why. With a
        recipe, `problem` says why there will be no map.
    picture: from 0 to 1, and in pixels unless `is_calibrated`.
    waves: (band of rows, column, frame) motion from −1 to 1; `clearest` is the band to show first.
    """

    recipe: Recipe | None = None
    problem: str = ""
    title: str = "B-mode"
    picture: Image | None = None
    is_calibrated: bool = False
    waves: FloatArray | None = None
    clearest: int = 0
    t_s: FloatArray | None = None
    facts: tuple[tuple[str, str], ...] = ()


def preview_of(
    path: Path | str,
    choices: Mapping[str, Any],
    progress: Progress = SILENT,
    inventory: Inventory | None = None,
) -> Preview:
    """`choices` are the fields of a `Recipe`, in which a unit may still be None.

    With the file's `inventory`, a typed number overrules the file, and the user is told so.
    """
    usable, problem = _without_unknown_units(choices)
    try:
        recipe = Recipe(**usable)
    except ValidationError as error:
        return Preview(problem=explain(error))
    against = list(map(str, inventory.contradictions(recipe))) if inventory else []
    recipe = recipe.replace(overrules=(*recipe.overrules, *against))
    source = Input(path=str(path), recipe=recipe.for_repeat(1))
    try:
        with naming(source.name):
            preview = _look_at(read_draft(source, progress), recipe)
    except InputError as error:
        return Preview(problem=_cause(error).removeprefix(f"{source.name}: "))
    if against and not preview.problem:
        overruled = f"The file's {against[0]} differs from what is typed, and is overruled."
        preview = replace(preview, problem=overruled)
    return replace(preview, recipe=None, problem=problem, facts=()) if problem else preview


def _without_unknown_units(choices: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """Choices good enough to draw with, and what was left out of them."""
    usable, problem = dict(choices), ""
    for axis in AXIS_UNITS:
        if (ruler := usable.get(axis)) and ruler["unit"] is None:
            usable[axis], problem = None, f"Choose the unit of {axis}."
    if (holds := usable.get("holds")) and Content(holds).units and not usable.get("unit"):
        usable["unit"] = min(Content(holds).units.items(), key=lambda unit: unit[1])[0]
        problem = "Choose the unit of the values."
    return usable, problem


def _cause(error: InputError) -> str:
    return error.cause if isinstance(error, NeedsRecipe) else str(error)


def _look_at(draft: Draft, recipe: Recipe) -> Preview:
    try:
        acquisition = finish(draft)
    except NeedsRecipe as error:
        return replace(_drawn(_in_pixels(draft)), problem=error.cause)
    facts = tuple(fact for fact in facts_of(acquisition) if fact[0] != "Problem")
    return replace(_drawn(acquisition), recipe=recipe, problem=_obstacle(acquisition), facts=facts)


def _in_pixels(draft: Draft) -> Acquisition:
    """Any data as they lie in the array, for when their axes are missing or wrong."""
    holds = draft.holds if draft.holds.is_movie else Content.BMODE
    values = draft.values if holds.is_movie else np.atleast_3d(draft.values)[..., 0]
    values = as_band(values, None)[0] if len(values) == 1 else values
    # Even steps that pass every check; the pixel grid then takes their place.
    rows, columns = (np.linspace(0, 0.01, count) for count in values.shape[:2])
    draft = Draft("", holds, values, rows, columns, t_s=draft.t_s)
    found = finish(draft)
    shots = tuple(replace(s, frames=replace(s.frames, grid=draft.pixel_grid)) for s in found.shots)
    bmode = found.bmode and replace(found.bmode, grid=draft.pixel_grid)
    return replace(found, shots=shots, bmode=bmode, calibrated=False)


def _obstacle(acquisition: Acquisition) -> str:
    frames = acquisition.frames
    if frames is None:
        return "" if acquisition.calibrated else "With no spacing, lengths will be in pixels."
    fewest = MIN_PHASES if acquisition.setup.frequencies_hz else MIN_FRAMES
    if (count := frames.values.shape[-1]) < fewest:
        return (
            f"A map takes at least {fewest} frames and there are {count}, "
            "so this opens as a picture only."
        )
    needs = {
        "the spacing": not acquisition.calibrated,
        "the frame rate": acquisition.t_s is None and "frame_rate_hz" not in acquisition.faults,
        "the centre frequency": frames.signal is Signal.IQ
        and acquisition.setup.center_frequency_hz is None,
    }
    if missing := [name for name, is_missing in needs.items() if is_missing]:
        return f"For a map, give {' and '.join(missing)}."
    return next(iter(acquisition.faults.values()), "")


def _drawn(acquisition: Acquisition) -> Preview:
    frames, maps = acquisition.frames, acquisition.maps
    preview = Preview(picture=acquisition.bmode, is_calibrated=acquisition.calibrated)
    if maps:
        picture = Image(maps.grid, _scaled(maps[Quantity.SPEED]))
        return replace(preview, title="Shear wave speed", picture=picture)
    if frames is None:
        return preview
    if frames.signal.is_echo:
        preview = replace(preview, picture=bmode_of(frames))
    else:
        preview = replace(preview, title="Wave amplitude", picture=amplitude_image(frames))
    if frames.values.shape[-1] < 3:
        return preview
    waves = _waves(frames)
    # A wave is alike on neighbouring lines, and noise is not.
    clearest = int((waves[:, 1:] * waves[:, :-1]).sum(axis=(1, 2)).argmax())
    scaled = np.array([_scaled(band) for band in waves])
    return replace(preview, waves=scaled, clearest=clearest, t_s=acquisition.t_s)


def _waves(frames: Frames) -> FloatArray:
    """The motion from frame to frame in a few bands of rows.

    For echoes it is their phase shift (Kasai et al. 1985), which unlike tracking needs no
    spacing, frequency or rate.
    """
    bands = []
    for rows in np.array_split(frames.values, min(_BANDS, len(frames.values))):
        surplus = max(0, len(rows) - _MAX_BAND_ROWS) // 2
        band = np.nan_to_num(rows[surplus : len(rows) - surplus] * np.float32(1))
        if frames.signal is Signal.RF:
            # By Parseval's theorem, the one-sided spectrum stands in for the analytic signal.
            band = np.fft.rfft(band, axis=0)[1:]
        if frames.signal.is_echo:
            bands.append(np.angle((band[..., 1:] * band[..., :-1].conj()).sum(axis=0)))
        elif frames.signal is Signal.DISPLACEMENT:
            bands.append(np.diff(band.mean(axis=0)))
        else:
            bands.append(band.mean(axis=0)[:, 1:])
    return np.array(bands)


def _scaled(values: Array) -> FloatArray:
    values = np.nan_to_num(values)
    return (values / (np.percentile(np.abs(values), 99) or 1)).clip(-1, 1)
