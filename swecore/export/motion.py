"""Tracked motion in the plain array layout, from which the same map can be made again."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from swecore.data.acquisition import Frames, Shot
from swecore.data.motion import Motion
from swecore.data.setup import Setup
from swecore.export.plain import acquisition_variables
from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

# Shots' frames may fall this share of an interval apart by the record's end, and share their times.
_SAME_TIME = 0.05


def motion_variables(
    pipeline: Pipeline, source: Input, settings: Settings, progress: Progress = SILENT
) -> dict[str, Any]:
    """The motion as methods get it: evenly timed, corrected, aligned, cropped and filtered."""
    waves = pipeline.waves(source, settings, progress)
    acquisition = pipeline.recording(source, settings, progress.part(1, 1)).acquisition
    motions = [wave.motion for wave in waves]
    t_s, starts = _common_times(motions)
    shots = tuple(_shot(m, t_s, start) for m, start in zip(motions, starts, strict=True))
    return acquisition_variables(replace(acquisition, setup=Setup(), shots=shots))


def _common_times(motions: Sequence[Motion]) -> tuple[FloatArray, IntArray]:
    """One time axis, and where each shot starts on it, having lost its own spoilt frames."""
    first, counts = motions[0], np.array([len(each.t_s) for each in motions])
    interval_s, longest = first.frame_interval_s, counts.max()
    if any(abs(m.frame_interval_s / interval_s - 1) * longest > _SAME_TIME for m in motions):
        raise InputError("These shots differ in their frame rates. Export each file by itself.")
    starts = np.rint([(each.t_s[0] - first.t_s[0]) / interval_s for each in motions]).astype(int)
    frames = np.arange(starts.min(), (starts + counts).max())
    if len(frames) > 2 * longest:
        raise InputError("These shots lie far apart on one clock. Export each file by itself.")
    t_s = first.t_s if len(frames) == len(first.t_s) else first.t_s[0] + interval_s * frames
    return t_s.copy(), starts - starts.min()


def _shot(motion: Motion, t_s: FloatArray, start: int) -> Shot:
    """Copies, which the caller may change, with NaN for the frames that only other shots have."""
    lacking = start, len(t_s) - start - len(motion.t_s)
    values = np.pad(motion.values, ((0, 0), (0, 0), lacking), constant_values=np.nan)
    return Shot(
        Frames(motion.signal, values, deepcopy(motion.grid)),
        t_s,
        setup=motion.setup,
        quality=motion.quality.copy(),
        beam_angle_rad=deepcopy(motion.beam_angle_rad),
    )
