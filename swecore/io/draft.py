"""What a reader found in a file, and the checks that make an acquisition of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from swecore.data.acquisition import MAX_SHOTS, Acquisition, Frames, Shot, Signal, shared_setup
from swecore.data.grid import CartesianGrid, Grid, Image, PolarGrid, step
from swecore.data.provenance import Provenance
from swecore.data.setup import Setup
from swecore.io.axes import even_axis, without_rounding
from swecore.io.errors import NeedsRecipe, dimensions, needs_recipe
from swecore.io.pixels import brightness
from swecore.io.planes import as_band
from swecore.io.recipe import Content
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.motion.compounding import compounded, steering_of
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.parameters import reason_for
from swecore.support.units import MM

SIGNALS = {
    Content.RF: Signal.RF,
    Content.IQ: Signal.IQ,
    Content.DISPLACEMENT: Signal.DISPLACEMENT,
    Content.VELOCITY: Signal.VELOCITY,
}

# No tissue is slower or faster; a map that seems so is in another unit.
_SPEED_LIMITS_M_S = (0.2, 100.0)
_SHOWN_IN_PIXELS = (Content.BMODE, Content.RF, Content.IQ)


@dataclass(frozen=True, eq=False)
class Draft:
    """Values in SI on axes as the file gives them: perhaps missing, descending or wrong.

    values: (row, column) for a picture, and (row, column, frame or layer) otherwise.
    rows, columns: depth and lateral position, or angle and radius when `is_polar`.
    angles_rad: at which each frame of echoes was fired; None where the file does not say.
    quality, beam_angle_rad: (row, column), as in `Shot`.
    scalars: values for `Setup`, not yet checked.
    faults: as in `Acquisition`.
    layers: for maps, the quantity in each layer; empty for one map of what `holds` says.
    bmode, truth: where they lack axes, they cover the same field as `values`.
    later_shots: the shots that follow this one, each with its own values, axes, times and scalars.
    """

    format_name: str
    holds: Content
    values: Array
    rows: FloatArray | None = None
    columns: FloatArray | None = None
    is_polar: bool = False
    t_s: FloatArray | None = None
    line_delay_s: FloatArray | None = None
    angles_rad: FloatArray | None = None
    quality: FloatArray | None = None
    beam_angle_rad: FloatArray | None = None
    scalars: Mapping[str, Any] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    layers: tuple[Quantity, ...] = ()
    speed_kind: SpeedKind = SpeedKind.UNSTATED
    bmode: "Draft | None" = None
    truth: "Draft | None" = None
    later_shots: "tuple[Draft, ...]" = ()
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def of_shots(cls, shots: "Sequence[Draft]") -> "Draft":
        """The format's name, the B-mode and the truth are those of the first."""
        if len(shots) > MAX_SHOTS:
            raise needs_recipe(f"It would hold {len(shots)} shots, and the limit is {MAX_SHOTS}.")
        return replace(shots[0], later_shots=tuple(shots[1:]))

    @property
    def shots(self) -> "tuple[Draft, ...]":
        """Each shot by itself."""
        return replace(self, later_shots=()), *self.later_shots

    def as_sector(self, range_m: FloatArray, azimuth_rad: FloatArray, face_m: float) -> "Draft":
        """Values of (range from the apex, beam, …), on the polar grid that has a ray to a row.

        face_m: from the apex to the probe's face.
        """
        scalars = {**self.scalars, "probe_radius_m": max(face_m, 0.0)}
        values, angle_rad = self.values.swapaxes(0, 1), np.pi / 2 - azimuth_rad
        return replace(
            self, values=values, rows=angle_rad, columns=range_m, is_polar=True, scalars=scalars
        )

    @property
    def axis_names(self) -> tuple[str, str]:
        return ("angle", "radius") if self.is_polar else ("depth", "lateral")

    @property
    def missing_axes(self) -> list[str]:
        given = zip(self.axis_names, (self.rows, self.columns), strict=True)
        return [name for name, axis in given if axis is None]

    @property
    def pixel_grid(self) -> CartesianGrid:
        """The stand-in for a grid that is not known; see `Acquisition.calibrated`."""
        return CartesianGrid(*((np.arange(count) + 0.5) * MM for count in self.values.shape[:2]))


def finish(draft: Draft) -> Acquisition:
    """Check a draft, and put it on even, ascending axes without copying its values."""
    first = replace(_finish_one(draft), provenance=draft.provenance)
    if draft.provenance.is_in_pixels:
        first = first.with_calibration(False)
    if not draft.later_shots:
        return first
    parts = [first, *(_finish_one(replace(s, bmode=None, truth=None)) for s in draft.later_shots)]
    return replace(
        first,
        setup=shared_setup([each.setup for each in parts]),
        shots=tuple(replace(each.shots[0], setup=each.setup) for each in parts),
        faults={name: fault for each in parts for name, fault in each.faults.items()},
    )


def _finish_one(draft: Draft) -> Acquisition:
    if (
        draft.holds.is_movie
        and not (draft.holds.is_echo or draft.is_polar)
        and len(draft.values) == 1
    ):
        values, rows = as_band(draft.values, draft.rows)
        bare = replace(draft, quality=None, beam_angle_rad=None, bmode=None, truth=None)
        band = replace(bare, values=values, rows=rows)
        return replace(_finish_one(band), is_plane=True)
    setup, faults = _checked_setup(draft)
    for each in filter(None, (draft, draft.truth)):
        _require_area(each)
    if draft.missing_axes and not draft.is_polar and draft.holds in _SHOWN_IN_PIXELS:
        return _uncalibrated(draft, Acquisition(draft.format_name, setup, faults=faults))
    ordered, grid = _on_grid(draft)
    acquisition = Acquisition(draft.format_name, setup, faults=faults)
    if draft.bmode:
        acquisition = replace(acquisition, bmode=finish(_covering(draft.bmode, draft)).bmode)
    if draft.truth:
        truth = _maps(*_on_grid(_covering(draft.truth, draft)), setup.density)
        acquisition = replace(acquisition, truth=truth)
    if draft.holds.is_movie:
        return _with_frames(acquisition, ordered, grid)
    if draft.holds is Content.BMODE:
        return replace(acquisition, bmode=Image(grid, brightness(ordered.values)))
    if "density_kg_m3" in faults:
        raise InputError("Its density_kg_m3 is not that of tissue. Correct it, or remove it.")
    return replace(acquisition, maps=_maps(ordered, grid, setup.density))


def no_spacing(draft: Draft) -> NeedsRecipe:
    return needs_recipe(f"The {' and '.join(draft.missing_axes)} spacing is not stated.")


def _uncalibrated(draft: Draft, acquisition: Acquisition) -> Acquisition:
    acquisition = replace(acquisition, calibrated=False)
    if draft.holds is Content.BMODE:
        return replace(acquisition, bmode=Image(draft.pixel_grid, brightness(draft.values)))
    fault = (
        "The spacing is not known, so there is a picture but no speed. "
        "Set the lateral and depth spacing (lateral_step_m and depth_step_m)."
    )
    faults = {"lateral_step_m": fault, "depth_step_m": fault, **acquisition.faults}
    return _with_frames(replace(acquisition, faults=faults), draft, draft.pixel_grid)


def _checked_setup(draft: Draft) -> tuple[Setup, dict[str, str]]:
    setup, faults = Setup(), dict(draft.faults)
    for name, value in draft.scalars.items():
        try:
            setup = setup.replace(**{name: value})
        except ValidationError as error:
            faults[name] = (
                f"The file's {name} cannot be {value!r}: {reason_for(error)}. "
                f"Correct the file, or set {name} (in the window, or with --set)."
            )
    return setup, faults


def _require_area(draft: Draft) -> None:
    if min(draft.values.shape[:2]) < 2 or draft.values.size == 0:
        raise InputError(
            f"The data are {dimensions(draft.values.shape)}, which is not a picture. "
            "Save at least two lines of at least two samples."
        )


def _on_grid(draft: Draft) -> tuple[Draft, Grid]:
    if draft.rows is None or draft.columns is None:
        raise no_spacing(draft)
    rows, columns = map(
        even_axis, draft.axis_names, (draft.rows, draft.columns), draft.values.shape
    )
    down, across = (slice(None, None, 1 if step(axis) > 0 else -1) for axis in (rows, columns))
    delays = None if draft.line_delay_s is None else draft.line_delay_s[across]
    grid = (PolarGrid if draft.is_polar else CartesianGrid)(
        rows[down].copy(), columns[across].copy()
    )
    quality, angles = (
        None if each is None else each[down, across]
        for each in (draft.quality, draft.beam_angle_rad)
    )
    ordered = replace(draft, values=draft.values[down, across], line_delay_s=delays)
    return replace(ordered, quality=quality, beam_angle_rad=angles), grid


def _covering(companion: Draft, main: Draft) -> Draft:
    if companion.rows is not None or main.rows is None or main.columns is None:
        return companion
    rows, columns = (
        np.linspace(axis[0], axis[-1], length)
        for axis, length in zip((main.rows, main.columns), companion.values.shape, strict=False)
    )
    return replace(companion, rows=rows, columns=columns, is_polar=main.is_polar)


def _with_frames(acquisition: Acquisition, draft: Draft, grid: Grid) -> Acquisition:
    values, t_s, faults = draft.values, draft.t_s, dict(acquisition.faults)
    if np.iscomplexobj(values) != (draft.holds is Content.IQ):
        kind = "complex" if np.iscomplexobj(values) else "real, with no Q part"
        raise needs_recipe(f"The {draft.holds} data are {kind}; IQ, and only IQ, is complex.")
    t_s, angles = None if t_s is None else without_rounding(t_s), draft.angles_rad
    if t_s is not None and len(t_s) > 1 and (np.diff(t_s) < 0).all():
        values, t_s = values[..., ::-1], t_s[::-1].copy()
        angles = None if angles is None else angles[::-1]
    if t_s is not None and (cause := _time_fault(t_s, values.shape[-1])):
        t_s, faults["frame_rate_hz"] = None, f"{cause} Correct them, or set frame_rate_hz."
    shot = Shot(
        Frames(SIGNALS[draft.holds], values, grid),
        t_s,
        draft.line_delay_s,
        quality=draft.quality,
        beam_angle_rad=draft.beam_angle_rad,
    )
    acquisition = replace(acquisition, shots=(shot,), faults=faults)
    return _with_angles_compounded(acquisition, angles) if draft.holds.is_echo else acquisition


def _with_angles_compounded(acquisition: Acquisition, angles: Array | None) -> Acquisition:
    (shot,) = acquisition.shots
    echoes = shot.frames.values
    along_beams = echoes.swapaxes(0, 1) if isinstance(shot.frames.grid, PolarGrid) else echoes
    angles = steering_of(along_beams) if angles is None else np.resize(angles, echoes.shape[-1])
    if (count := len(np.unique(angles))) == 1:
        return acquisition
    echoes, t_s = compounded(echoes, shot.t_s, angles)
    return replace(
        acquisition,
        format_name=f"{acquisition.format_name}, {count} angles compounded",
        shots=(replace(shot, frames=replace(shot.frames, values=echoes), t_s=t_s),),
    )


def _time_fault(t_s: FloatArray, frames: int) -> str | None:
    if len(t_s) != frames:
        return f"There are {len(t_s)} frame times (t_s) for {frames} frames."
    if not (np.isfinite(t_s).all() and (np.diff(t_s) > 0).all()):
        return "The frame times (t_s) repeat, go back or hold NaN."
    return None


def _maps(draft: Draft, grid: Grid, density_kg_m3: float) -> Maps:
    if np.iscomplexobj(draft.values):
        raise InputError("The map is complex. Save its real part or its magnitude.")
    stack = np.moveaxis(draft.values, -1, 0).astype(float, order="C")
    layers = dict(zip(draft.layers or (Quantity.SPEED,), stack, strict=True))
    # Other programs mark holes with zero or a negative number.
    first = layers[Quantity.SPEED]
    speed = first = np.where(np.isfinite(first) & (first > 0), first, np.nan)
    if draft.holds is Content.YOUNGS_MODULUS:
        speed = np.sqrt(first / (3 * density_kg_m3))
    elif draft.holds is Content.SHEAR_MODULUS:
        speed, layers[Quantity.ELASTICITY] = np.sqrt(first / density_kg_m3), first
    typical = np.nanmedian(speed) if np.isfinite(speed).any() else 1
    if not _SPEED_LIMITS_M_S[0] <= typical <= _SPEED_LIMITS_M_S[1]:
        raise needs_recipe(f"Its speeds are about {typical:.3g} m/s, so the unit must be wrong.")
    layers[Quantity.SPEED] = speed
    layers.setdefault(Quantity.CONFIDENCE, np.isfinite(speed).astype(float))
    return Maps(grid, layers, draft.speed_kind, density_kg_m3)
