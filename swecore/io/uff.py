"""Beamformed and channel data in the Ultrasound File Format of the UltraSound ToolBox (USTB).

The `frame_rate` of beamformed data is one for playing videos, so times come from the channel
data's `PRF` or from the user.
"""

from dataclasses import replace

import numpy as np

from swecore.data.acquisition import MAX_SHOTS
from swecore.data.channels import Channels
from swecore.data.grid import step
from swecore.data.setup import EchoSetup
from swecore.io.channels import beamformed_shots, not_plane_waves
from swecore.io.draft import Draft
from swecore.io.errors import dimensions, needs_recipe, require_picture_within_limit
from swecore.io.recipe import Content
from swecore.io.variables import Group
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_PLANE_WAVEFRONT = 0
# Elements further than this from z = 0 lie on a curve.
_FLATNESS_M = 1e-5
# RF of over 1 MHz turns against itself within this depth, and a shear wave does not.
_HALF_PERIOD_M = 4e-4
# Tissue moves by this much. RF is in counts or volts, or near 1e-24 from Field II.
_DISPLACEMENT_LIMITS_M = (1e-9, 2e-3)


def recognises(root: Group) -> bool:
    return any(_class_of(each).startswith("uff.") for each in _objects(root))


def read_uff(root: Group, stated: EchoSetup, progress: Progress) -> Draft:
    """Beamformed frames if it has any; else its channel data; else its one picture."""
    pictures, recorded = (
        [each for each in _objects(root) if _class_of(each) == f"uff.{kind}_data"]
        for kind in ("beamformed", "channel")
    )
    movies = [each for each in pictures if len(each.variable("data").long_shape) > 1]
    # Echoes are tracked afresh in preference to a displacement made from them.
    echoes = [each for each in movies if each.variable("data").dtype.kind == "c"]
    chosen = echoes or movies or recorded or pictures
    if len(chosen) != 1:
        raise InputError(
            f"It holds {len(chosen)} data sets that could be read. Save one to a file."
        )
    if chosen is recorded:
        return _read_channels(chosen[0], stated, progress)
    return _read_beamformed(chosen[0], recorded[0] if len(recorded) == 1 else None, progress)


def _read_beamformed(data: Group, recorded: Group | None, progress: Progress) -> Draft:
    scan = data.get("scan")
    if not isinstance(scan, Group) or _class_of(scan) not in ("uff.linear_scan", "uff.sector_scan"):
        raise InputError("Its scan is neither linear nor a sector. Beamform onto one of those.")
    if _class_of(scan) == "uff.linear_scan":
        return _on_axes(data, recorded, scan.vector("z_axis"), scan.vector("x_axis"), progress)
    azimuth = scan.vector("azimuth_axis")
    radius_m = _apex_to_origins_m(scan, azimuth)
    range_m = scan.vector("depth_axis") + radius_m
    draft = _on_axes(data, recorded, range_m, azimuth, progress)
    return draft.as_sector(range_m, azimuth, radius_m)


def _apex_to_origins_m(scan: Group, azimuth_rad: FloatArray) -> float:
    """On a curved probe each beam may start at an origin of its own, on the probe's face."""
    origins = _listed(scan, "origin", "distance")
    if len(origins) < 2:
        return 0.0
    x_m = [(o.number("distance") or 0) * np.sin(o.number("azimuth") or 0) for o in origins]
    if len(x_m) != len(azimuth_rad) or not np.isfinite(x_m + azimuth_rad).all():
        raise InputError("Its sector's origins do not fit its beams. Save the file again.")
    return float(np.linalg.lstsq(np.sin(azimuth_rad)[:, None], x_m)[0][0])


def _on_axes(
    data: Group, recorded: Group | None, z_m: FloatArray, x_m: FloatArray, progress: Progress
) -> Draft:
    movie = _movie(data, len(z_m), len(x_m), progress)
    holds = Content.IQ if np.iscomplexobj(movie) else _real_content(movie, z_m)
    if holds is Content.BMODE:
        return Draft("USTB envelope", holds, movie[..., 0], z_m, x_m)
    name = holds.upper() if holds.is_echo else holds
    frequency = data.number("modulation_frequency") or None
    draft = Draft(f"USTB beamformed {name}", holds, movie, z_m, x_m)
    if recorded is None:
        return replace(draft, scalars={"center_frequency_hz": frequency})
    frequency = frequency or recorded.number("modulation_frequency") or _pulse_hz(recorded) or None
    scalars = {"center_frequency_hz": frequency, "sound_speed_m_s": recorded.number("sound_speed")}
    return replace(draft, scalars=scalars, t_s=_frame_times(recorded, movie.shape[-1]))


def _movie(data: Group, depths: int, lines: int, progress: Progress) -> Array:
    """(depth, line, frame) from [pixel × channel × wave × frame], with its waves summed."""
    variable, pixels = data.variable("data"), depths * lines
    require_picture_within_limit((depths, lines))
    # MATLAB and Python writers put the pixels at opposite ends; depth runs fastest in both.
    is_reversed = variable.long_shape[:1] != (pixels,)
    shape = variable.long_shape[::-1] if is_reversed else variable.long_shape
    has_waves = (
        len(shape) == 3 and (variable.shape[::-1] if is_reversed else variable.shape)[1] == 1
    )
    if (
        pixels == 0
        or shape[:1] != (pixels,)
        or shape.count(pixels) > 1
        or len(shape) > 2 + has_waves
    ):
        raise InputError(
            f"Its data are {dimensions(variable.shape)}, not frames of {pixels} pixels. "
            "Sum over channels when beamforming."
        )
    values = variable.numbers(progress).squeeze()
    values = values.T if is_reversed else values
    return (values.mean(axis=1) if has_waves else values).reshape(lines, depths, -1).swapaxes(0, 1)


def _real_content(movie: Array, z_m: FloatArray) -> Content:
    """Real values are RF, an envelope, or the displacement from one of USTB's estimators."""
    values = np.nan_to_num(movie[:, :: max(movie.shape[1] // 16, 1)], posinf=0, neginf=0) * 1.0
    largest = np.abs(values).max(initial=0)
    if len(z_m) < 3 or not largest or not abs(step(z_m)) > 0:
        return Content.RF
    values = values / largest
    lags = range(1, 2 + int(min(_HALF_PERIOD_M / abs(step(z_m)), len(z_m) / 2)))
    lowest = min(np.mean(values[lag:] * values[:-lag]) for lag in lags) / np.mean(values**2)
    if lowest > -0.2 and _DISPLACEMENT_LIMITS_M[0] < largest < _DISPLACEMENT_LIMITS_M[1]:
        return Content.DISPLACEMENT
    if values.min() >= 0 or values.max() <= 0:
        return Content.BMODE
    if lowest > 0.5:
        raise needs_recipe("Its values are too smooth for RF, and too large for metres of motion.")
    return Content.RF


def _frame_times(recorded: Group, frames: int) -> FloatArray | None:
    """A frame takes every wave of the sequence, if no two of them are alike."""
    waves, rate = _waves(recorded), recorded.number("PRF") or 0
    sources = {(each.number("source/azimuth"), each.number("source/distance")) for each in waves}
    if rate <= 0 or len(sources) < len(waves) or not waves:
        return None
    return np.arange(frames) * len(waves) / rate


def _read_channels(recorded: Group, stated: EchoSetup, progress: Progress) -> Draft:
    """A sequence that repeats an angle follows a wave by itself, so each frame is then a shot."""
    waves, element_x_m = _waves(recorded), _element_x_m(recorded)
    if not waves or not all(map(_is_plane, waves)):
        raise not_plane_waves()
    variable = recorded.variable("data")
    # [sample × element × wave × frame], reversed on disk, and without any trailing 1.
    shape = (*variable.shape[::-1], 1, 1, 1)[: max(len(variable.shape), 4)]
    if len(shape) > 4 or shape[1:3] != (len(element_x_m), len(waves)) or 0 in shape:
        raise InputError(
            f"Its channel data are {dimensions(shape)}, which does not fit its "
            f"{len(element_x_m)} elements and {len(waves)} waves. Save the file again."
        )
    angles = np.array([each.number("source/azimuth") or 0 for each in waves])
    delays = np.array([each.number("delay") or 0 for each in waves])
    shots = shape[3] if len(set(angles)) < len(angles) and shape[3] <= MAX_SHOTS else 1
    samples = variable.numbers(progress.part(0, 0.2)).T.reshape(*shape[:2], -1, shots, order="F")
    firings = samples.shape[2]
    demodulation = recorded.number("modulation_frequency") or 0
    if np.iscomplexobj(samples) != bool(demodulation):
        # The analytic signal, with its carrier, has the RF as its real part.
        samples, demodulation = samples.real, 0
    channels = Channels(
        samples[..., 0],
        element_x_m,
        recorded.number("sampling_frequency") or 0,
        np.resize(angles, firings),
        np.resize(delays, firings) + (recorded.number("initial_time") or 0),
        demodulation or _pulse_hz(recorded),
        recorded.number("sound_speed") or 0,
        demodulation,
    )
    each = [replace(channels, samples=samples[..., shot]) for shot in range(shots)]
    drafts = beamformed_shots("USTB channel data", each, stated, progress.part(0.2, 1))
    rate = recorded.number("PRF") or 0
    t_s = np.arange(firings) / rate if rate > 0 else None
    return Draft.of_shots([replace(draft, t_s=t_s) for draft in drafts])


def _element_x_m(recorded: Group) -> FloatArray:
    probe = recorded.get("probe")
    if not isinstance(probe, Group):
        raise InputError("Its channel data have no probe. Save them with one.")
    if probe.has("geometry"):
        # Each element's x, y, z, two angles, width and height.
        geometry = np.atleast_2d(probe.variable("geometry").numbers().real)
        geometry = geometry if len(geometry) == 7 else geometry.T
        if geometry.ndim != 2 or len(geometry) != 7 or np.abs(geometry[1:3]).max() > _FLATNESS_M:
            raise not_plane_waves()
        return geometry[0].astype(float)
    count = probe.number("N") or 0
    if _class_of(probe) != "uff.linear_array" or not 0 < count < 2**16:
        raise not_plane_waves()
    return (np.arange(count) - (count - 1) / 2) * (probe.number("pitch") or 0)


def _waves(recorded: Group) -> list[Group]:
    return _listed(recorded, "sequence", "source")


def _listed(parent: Group, name: str, field: str) -> list[Group]:
    """A list of objects, which is stored as the object itself, with its `field`, if it has one."""
    group = parent.get(name)
    if not isinstance(group, Group):
        return []
    if field in group:
        return [group]
    names = sorted(group.members, key=lambda each: (len(each), each))
    return [each for each in map(group.get, names) if isinstance(each, Group)]


def _is_plane(wave: Group) -> bool:
    """Older files describe a plane wave as a spherical one from infinitely far."""
    is_plane = wave.number("wavefront") == _PLANE_WAVEFRONT
    return is_plane or bool(np.isinf(wave.number("source/distance") or 0))


def _pulse_hz(recorded: Group) -> float:
    return recorded.number("pulse/center_frequency") or 0


def _objects(root: Group) -> list[Group]:
    return [each for each in root.walk(1) if isinstance(each, Group)]


def _class_of(group: Group) -> str:
    return str(group.scalar("class")) if "class" in group.attributes else ""
