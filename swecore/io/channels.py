"""Check and beamform any reader's channel data, and read those that are plain arrays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.acquisition import MAX_SHOTS
from swecore.data.channels import Channels
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S, EchoSetup
from swecore.io.draft import Draft
from swecore.io.errors import dimensions, require_picture_within_limit, require_within_limit
from swecore.io.plain import (
    as_shots_or_angles,
    for_each_frame,
    transmit_angles,
    with_stated_scalars,
)
from swecore.io.recipe import Content
from swecore.io.variables import Group
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

CHANNEL_RF = "channel_rf"

# What probes and scanners have; a value outside is in another unit.
_PITCH_LIMITS_M = (2e-5, 2e-3)
_FREQUENCY_LIMITS_HZ = (5e5, 1e8)
_RATE_LIMITS_HZ = (5e5, 1e9)
_SOUND_SPEED_LIMITS_M_S = (300, 5000)
_STEEPEST_RAD = np.radians(40)
_DEEPEST_M = 0.5
# Transmit delays may stray from a straight line by this share of a period.
_FLATNESS_PERIODS = 0.25


def beamformed_shots(
    format_name: str, shots: Sequence[Channels], stated: EchoSetup, progress: Progress
) -> list[Draft]:
    """One IQ frame from each firing. What a recipe has `stated` replaces the file's values.

    A centre frequency of 0 is found from the echoes, and a speed of sound of 0 is the usual one.
    """
    drafts: list[Draft] = []
    for number, channels in enumerate(shots):
        share = progress.part(number / len(shots), (number + 1) / len(shots), "Beamforming")
        drafts.append(_beamformed(format_name, channels, stated, share))
        # A frequency that was found serves every shot, so that they share one grid.
        stated = EchoSetup(**drafts[0].scalars)
    return drafts


def _beamformed(
    format_name: str, channels: Channels, stated: EchoSetup, progress: Progress
) -> Draft:
    from swecore.motion.beamforming import beamform, grid_for, mean_frequency_hz

    _require_plausible_array(channels)
    frequency = stated.center_frequency_hz or channels.center_frequency_hz
    frequency = frequency or channels.demodulation_hz
    frequency = frequency or mean_frequency_hz(channels.samples, channels.sampling_frequency_hz)
    speed = stated.sound_speed_m_s or channels.sound_speed_m_s or DEFAULT_SOUND_SPEED_M_S
    channels = replace(channels, center_frequency_hz=frequency, sound_speed_m_s=speed)
    _require_plausible_timing(channels)
    grid = grid_for(channels)
    if len(grid.z_m) < 2:
        raise InputError("Its channel data end where they begin. Check the first sample's time.")
    require_picture_within_limit(grid.shape)
    require_within_limit((*grid.shape, channels.samples.shape[-1]), 8)
    return Draft(
        format_name,
        Content.IQ,
        beamform(channels, grid, progress),
        grid.z_m,
        grid.x_m,
        angles_rad=channels.angles_rad,
        scalars={"center_frequency_hz": frequency, "sound_speed_m_s": speed},
    )


def plane_wave_of(
    delays_s: FloatArray, element_x_m: FloatArray, sound_speed_m_s: float, frequency_hz: float
) -> tuple[float, float]:
    """The angle of the wave that these transmit delays make, and when it passes x = z = 0."""
    if len(delays_s) != len(element_x_m) or not np.isfinite([delays_s, element_x_m]).all():
        raise InputError("Its transmit delays do not fit its elements. Give one delay for each.")
    line = np.column_stack([element_x_m / sound_speed_m_s, np.ones(len(delays_s))])
    (sine, passing_s), *_ = np.linalg.lstsq(line, delays_s)
    stray_s = np.abs(delays_s - line @ (sine, passing_s)).max(initial=0)
    if stray_s * frequency_hz > _FLATNESS_PERIODS or abs(sine) > 1:
        raise not_plane_waves()
    return float(np.arcsin(sine)), float(passing_s)


def not_plane_waves() -> InputError:
    return InputError(
        "Its channel data are not from plane waves on a linear array, and must be beamformed "
        "first. Save the beamformed RF or IQ."
    )


def recognises(root: Group) -> bool:
    return CHANNEL_RF in root or _is_must(root)


def read_channels(root: Group, stated: EchoSetup, progress: Progress) -> Draft:
    if CHANNEL_RF not in root:
        return _read_must(root, stated, progress)
    element_x_m = root.vector("element_x_m")
    shots = _shots(root, CHANNEL_RF, len(element_x_m), progress.part(0, 0.2))
    firings = shots[0].shape[-1]
    angles = transmit_angles(root, firings, len(shots))
    channels = Channels(
        shots[0],
        element_x_m,
        _required(root, "sampling_frequency_hz"),
        angles[0],
        for_each_frame(root, "first_sample_s", firings),
        root.number("center_frequency_hz") or 0,
        root.number("sound_speed_m_s") or 0,
    )
    each = [replace(channels, samples=s, angles_rad=a) for s, a in zip(shots, angles, strict=True)]
    drafts = beamformed_shots("Plain arrays of channel data", each, stated, progress.part(0.2, 1))
    return with_stated_scalars(as_shots_or_angles(drafts), root)


def _is_must(root: Group) -> bool:
    """RF with the `param` struct of the Matlab UltraSound Toolbox (MUST)."""
    param = root.get("param") if "RF" in root else None
    return isinstance(param, Group) and all(name in param for name in ("fs", "pitch", "TXdelay"))


def _read_must(root: Group, stated: EchoSetup, progress: Progress) -> Draft:
    delays_s, frequency = root.vector("param/TXdelay"), _required(root, "param/fc")
    x_m = (np.arange(len(delays_s)) - (len(delays_s) - 1) / 2) * _required(root, "param/pitch")
    samples, *others = _shots(root, "RF", len(x_m), progress.part(0, 0.2))
    if others or np.isfinite(root.number("param/radius") or np.inf):
        raise not_plane_waves()
    speed = root.number("param/c") or DEFAULT_SOUND_SPEED_M_S
    angle, passing_s = plane_wave_of(delays_s, x_m, speed, frequency)
    each = np.ones(samples.shape[-1])
    first_s = (root.number("param/t0") or 0) - passing_s
    channels = Channels(
        samples, x_m, _required(root, "param/fs"), angle * each, first_s * each, frequency, speed
    )
    (draft,) = beamformed_shots("MUST channel data", [channels], stated, progress.part(0.2, 1))
    rate = root.number("param/PRF")
    return replace(draft, t_s=np.arange(len(each)) / rate if rate else None)


def _shots(root: Group, name: str, elements: int, progress: Progress) -> list[Array]:
    """Each as (sample, element, firing), from that order or its reverse."""
    variable = root.variable(name)
    shape = variable.long_shape
    is_reversed = len(shape) > 1 and shape[0] < shape[-1] and shape[-2] == elements
    shape = (*(shape[::-1] if is_reversed else shape), 1, 1)[: max(len(shape), 4)]
    if len(shape) != 4 or shape[1] != elements or shape[3] > MAX_SHOTS or 0 in shape:
        raise InputError(
            f"{name} is {dimensions(variable.shape)}. "
            f"Save it as sample × element × time, with its {elements} elements."
        )
    if variable.dtype.kind == "c":
        raise InputError(f"{name} is complex. Save the elements' RF, or the beamformed IQ.")
    values = variable.numbers(progress)
    values = (values.T if is_reversed else values).reshape(shape)
    if len(variable.long_shape) == 3 and _starts_with_firings(values[:, elements // 2, :, 0]):
        values = values.swapaxes(0, 2)
    return list(np.moveaxis(values, 3, 0))


def _starts_with_firings(echoes: Array) -> bool:
    """Sizes cannot tell, in a long record. But echoes average out along their samples, whereas
    they last from one firing to the next.
    """
    return bool(np.var(echoes.mean(axis=0)) > np.var(echoes.mean(axis=1)))


def _required(root: Group, name: str) -> float:
    if (value := root.number(name)) is None:
        raise InputError(f"It lacks {name}, which beamforming needs. Save the file with it.")
    return value


def _require_within(title: str, value: float, limits: tuple[float, float], unit: str) -> None:
    if not limits[0] <= value <= limits[1]:
        raise InputError(f"Its {title} cannot be {value:.4g} {unit}. Save it in {unit}.")


def _require_plausible_array(channels: Channels) -> None:
    x_m = channels.element_x_m
    if len(x_m) < 2 or 0 in channels.samples.shape or len(channels.samples) < len(x_m) // 4 + 8:
        raise InputError(
            f"Its channel data are {dimensions(channels.samples.shape)}, too few for a picture. "
            "Save them as sample × element × time."
        )
    pitch = float(np.ptp(x_m)) / (len(x_m) - 1) if np.isfinite(x_m).all() else np.nan
    _require_within("spacing of elements", pitch, _PITCH_LIMITS_M, "m")
    _require_within("sampling frequency", channels.sampling_frequency_hz, _RATE_LIMITS_HZ, "Hz")
    steepest = np.abs(channels.angles_rad).max()
    _require_within("transmit angle", steepest, (0, _STEEPEST_RAD), "rad")


def _require_plausible_timing(channels: Channels) -> None:
    speed = channels.sound_speed_m_s
    _require_within("centre frequency", channels.center_frequency_hz, _FREQUENCY_LIMITS_HZ, "Hz")
    _require_within("speed of sound", speed, _SOUND_SPEED_LIMITS_M_S, "m/s")
    latest_s = 2 * _DEEPEST_M / speed
    _require_within(
        "first sample's time", np.abs(channels.first_sample_s).max(), (0, latest_s), "s"
    )
    duration_s = len(channels.samples) / channels.sampling_frequency_hz
    if duration_s > latest_s:
        raise InputError(
            f"Each firing would reach {duration_s * speed / 2:.2g} m deep. "
            "Check the sampling frequency, and save each firing as a frame of its own."
        )
