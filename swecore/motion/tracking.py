"""From frames of echoes to displacement."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from swecore.data.acquisition import Frames, Signal
from swecore.data.findings import Finding, Problem
from swecore.data.grid import CartesianGrid, step
from swecore.data.motion import POOR_QUALITY
from swecore.data.setup import Setup
from swecore.motion import beam, block_matching, loupas
from swecore.motion.baseband import Carrier, as_single, envelope_of
from swecore.motion.echoes import Echoes, examine
from swecore.motion.frames import spoilt_frames_note
from swecore.support.arrays import Array, FloatArray, Mask
from swecore.support.errors import InputError
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import SILENT, Progress, chunks
from swecore.support.units import MM, UM

_LOUPAS_WINDOW_WAVELENGTHS = 3.4
_MATCHING_WINDOW_M = 2 * MM
_MIN_SAMPLES = 16
_TRACES_PER_CHUNK = 256
# The shares of the picture at which a fault is worth a message.
_DECORRELATED_SHARE = 0.3
_TOO_LARGE_SHARE = 0.02


class TrackingParameters(Parameters):
    """How echoes are tracked."""

    tracker: Literal["loupas", "cross-correlation"] = parameter(
        "loupas",
        "Tracker",
        "Loupas follows the echoes' phase, and is the more accurate. Cross-correlation is the "
        "tracker of Ingle and Varghese (2013), and needs RF.",
        advanced=True,
    )
    tracking_window_m: float | None = parameter(
        None,
        "Tracking window",
        "Length of echo behind each estimate. If not stated, 3.4 wavelengths for Loupas "
        "(1 mm at 5 MHz) and 2 mm for cross-correlation.",
        unit="mm",
        low=1e-4,
        high=0.01,
        advanced=True,
    )
    tracking_search_m: float = parameter(
        0.19 * MM,
        "Tracking search",
        "Largest shift between frames that the cross-correlation tracker looks for.",
        unit="mm",
        low=1e-5,
        high=2e-3,
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Tracked:
    """Frames of motion, each pixel's quality from 0 to 1, and what went wrong in tracking.

    is_judged: whether spoilt frames have been looked for already, in the echoes, and are NaN.
    beam_angle_rad: see `Motion`.
    """

    frames: Frames
    quality: FloatArray
    findings: tuple[Finding, ...] = ()
    is_judged: bool = False
    beam_angle_rad: FloatArray | None = None


class _Plan(NamedTuple):
    """A tracker, set up for one recording. Lengths are in input samples.

    run: from echoes (depth, line, frame) to displacement, correlation, and the masks of lost
        tracks and of steps near `limit`.
    centres: where each row of the output lies.
    limit: the largest step between frames that can be followed.
    offsets: how far to the side of its line each estimate lies, where that is known.
    """

    run: Callable[[Array], tuple[FloatArray, FloatArray, Mask, Mask]]
    centres: FloatArray
    limit: float
    offsets: FloatArray | None = None


def track(
    echoes: Frames, setup: Setup, parameters: TrackingParameters, progress: Progress = SILENT
) -> Tracked:
    """The displacement of tissue since the first frame, in metres away from the probe.

    The estimator is that of `loupas.track` or `block_matching.match`, as `parameters` choose.

    echoes: (depth, line, frame) of RF or IQ, at any scale, with depth in metres.
    setup: gives the centre frequency and the speed of sound, which only IQ needs.
    Returns (window, line, frame), with NaN for blank and spoilt frames. Quality (window, line) is
    the echoes' correlation, and 0 where there are no echoes or the track was lost.
    """
    (z_m, x_m), values = echoes.grid.axes.values(), echoes.values
    if len(values) < _MIN_SAMPLES:
        raise InputError(
            f"Lines of {len(values)} samples are too short to track. Check the order of the axes."
        )
    dz = step(z_m)
    frequency = setup.center_frequency_hz
    seen = examine(values, frequency and 4 * np.pi * frequency * dz / setup.sound_speed)
    progress.check()
    planner = _phase_plan if parameters.tracker == "loupas" else _matching_plan
    plan = planner(
        as_single(values[..., seen.usable.argmax()], seen.offset), seen.carrier, parameters, dz
    )
    _, lines, frames = values.shape
    usable = slice(None) if seen.usable.all() else seen.usable
    displacement = np.full((len(plan.centres), lines, frames), np.nan, np.float32)

    def run(part: slice) -> list[Array]:
        shift, *figures = plan.run(as_single(values[:, part][..., usable], seen.offset))
        shift *= np.float32(dz)
        displacement[:, part, usable] = shift
        return figures

    parts = progress.map(run, chunks(lines, -(-_TRACES_PER_CHUNK // frames)))
    correlation, lost, near_limit = (np.hstack(each) for each in zip(*parts, strict=True))
    quality = np.where(lost, 0, correlation.clip(0, 1))
    if plan.offsets is not None:
        beam.recentre(displacement, plan.offsets, quality >= POOR_QUALITY)
    tracked_grid = CartesianGrid(z_m[0] + plan.centres * dz, x_m)
    findings = _diagnose(seen, correlation, lost, near_limit, plan.limit * dz)
    frames_m = Frames(Signal.DISPLACEMENT, displacement, tracked_grid)
    return Tracked(frames_m, quality, (*findings,), is_judged=True)


def _phase_plan(frame: Array, carrier: Carrier, parameters: TrackingParameters, dz: float) -> _Plan:
    every = carrier.decimation
    window_m = parameters.tracking_window_m or _LOUPAS_WINDOW_WAVELENGTHS * 2 * carrier.period * dz
    block = max(round(window_m / dz / every / loupas.BLOCKS_PER_WINDOW), 1)
    blocks = -(-len(frame) // every) // block
    _require_rows(blocks - 2, len(frame) * dz)

    def run(echoes: Array) -> tuple[FloatArray, FloatArray, Mask, Mask]:
        envelope = envelope_of(echoes, carrier)
        shift, correlation, lost, phase = loupas.track(envelope, carrier.wavenumber * every, block)
        return shift[inner] * every, correlation[inner], lost[inner], phase[inner] > np.pi / 2

    # The outermost blocks lose their tissue over the picture's edge.
    inner = slice(1, -1)
    centres = (np.arange(blocks) * block + (block - 1) / 2) * every
    offsets = beam.lateral_offsets(envelope_of(frame[..., None], carrier)[:, 0], block)
    return _Plan(run, centres[inner], carrier.period / 2, offsets[inner])


def _matching_plan(
    frame: Array, carrier: Carrier, parameters: TrackingParameters, dz: float
) -> _Plan:
    if np.iscomplexobj(frame):
        raise InputError(
            "The cross-correlation tracker needs RF, and these echoes are IQ. "
            "Set the tracker to loupas."
        )
    per_window = block_matching.BLOCKS_PER_WINDOW
    block = max(round((parameters.tracking_window_m or _MATCHING_WINDOW_M) / dz / per_window), 1)
    reach = max(round(parameters.tracking_search_m / dz), 2)
    windows = (len(frame) - 2 * reach) // block - per_window + 1
    _require_rows(windows, len(frame) * dz)
    centres = reach + np.arange(windows) * block + (per_window * block - 1) / 2
    return _Plan(lambda rf: block_matching.match(rf, block, reach, carrier.gain), centres, reach)


def _require_rows(rows: int, length_m: float) -> None:
    if rows < 2:
        raise InputError(
            f"The lines are {length_m / MM:.3g} mm long, too short for the tracking window. "
            "Check the depth spacing, or shorten the window (tracking_window_m)."
        )


def _diagnose(
    seen: Echoes, correlation: FloatArray, lost: Mask, near_limit: Mask, limit_m: float
) -> Iterator[Finding]:
    has_echo = correlation > 0
    pixels = max(has_echo.sum(), 1)
    too_large = lost & near_limit & has_echo
    if (share := too_large.sum() / pixels) >= _TOO_LARGE_SHARE:
        yield Finding(
            Problem.MOTION_TOO_LARGE,
            f"The motion is too large for the frame rate in {share:.0%} of the picture, which is "
            f"left out: tissue must move well under {limit_m / UM:.0f} µm between frames. "
            "Raise the frame rate, or drive the source more gently.",
        )
    poor = (lost | (correlation < POOR_QUALITY)) & has_echo & ~too_large
    if (share := poor.sum() / pixels) >= _DECORRELATED_SHARE:
        yield Finding(
            Problem.DECORRELATED,
            f"The echoes are decorrelated in {share:.0%} of the picture, which is left out. "
            "Check the probe's contact, the gain, and that probe and tissue keep still.",
        )
    yield from spoilt_frames_note(seen.recorded, seen.usable)
