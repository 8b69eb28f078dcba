"""Tracked motion in the plain array layout, from which the same map can be made again."""

from dataclasses import replace
from typing import Any

import numpy as np

from swecore.data.acquisition import Frames, Shot
from swecore.data.setup import Setup
from swecore.export.plain import acquisition_variables
from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings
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
    first, interval_s = motions[0], motions[0].frame_interval_s
    longest = max(len(each.t_s) for each in motions)
    if any(abs(m.frame_interval_s / interval_s - 1) * longest > _SAME_TIME for m in motions):
        raise InputError("These shots differ in their frame rates. Export each file by itself.")
    # Each shot has lost its own spoilt frames. Those that it lacks of the others' are NaN.
    starts = np.rint([(each.t_s[0] - first.t_s[0]) / interval_s for each in motions]).astype(int)
    ends = starts + [len(each.t_s) for each in motions]
    if ends.max() - starts.min() > 2 * longest:
        raise InputError(
            "These shots were recorded on one clock, far apart. Export each by itself."
        )
    t_s = (
        first.t_s
        if len(waves) == 1
        else first.t_s[0] + interval_s * np.arange(starts.min(), ends.max())
    )
    shots = []
    for motion, before, after in zip(
        motions, starts - starts.min(), ends.max() - ends, strict=True
    ):
        values = np.pad(motion.values, ((0, 0), (0, 0), (before, after)), constant_values=np.nan)
        frames = Frames(motion.signal, values, motion.grid)
        shots.append(Shot(frames, t_s, setup=motion.setup, quality=motion.quality.copy()))
    return acquisition_variables(replace(acquisition, setup=Setup(), shots=tuple(shots)))
