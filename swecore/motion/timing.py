"""Put tracked frames on an even time axis, with every line sampled at the same instants."""

import numpy as np
from scipy.interpolate import make_interp_spline

from swecore.arrays import FloatArray, Mask
from swecore.errors import InputError
from swecore.experiment import Setup
from swecore.grid import step, usual_step
from swecore.motion.blanks import mended, recorded_frames
from swecore.motion.movie import Motion
from swecore.motion.phasor import vibration_basis
from swecore.motion.tracking import Tracked
from swecore.progress import SILENT, Progress, chunks

MIN_FRAMES = 8
# Frames within this share of an interval of their even times are not resampled.
_EVEN_TOLERANCE = 0.01
# Filling gaps may lengthen a record by at most this factor.
_MAX_STRETCH = 4
# Up to this share of the frames, long before or after the rest, are references and not the wave.
_REFERENCE_SHARE = 0.25
_SAMPLES_PER_CHUNK = 2**21


def too_few_frames(count: int) -> str | None:
    """Why so short a record gives no map, or None when it is long enough."""
    if count >= MIN_FRAMES:
        return None
    held = {0: "No frame holds data", 1: "There is only 1 frame"}
    return (
        f"{held.get(count, f'There are only {count} frames')}, and following a wave takes at "
        f"least {MIN_FRAMES}. Record its whole passage, at about 1000 frames a second or more."
    )


def even_motion(
    tracked: Tracked,
    t_s: FloatArray | None,
    line_delay_s: FloatArray | None,
    setup: Setup,
    progress: Progress = SILENT,
) -> Motion:
    """Bridge gaps and blank frames, undo firing delays, and give blank pixels no quality."""
    stored = tracked.frames.values
    kept = recorded_frames(stored)
    if reason := too_few_frames(int(kept.sum())):
        raise InputError(reason)
    if t_s is None:
        raise InputError("The file gives no frame times. Set the frame rate (frame_rate_hz).")
    kept[kept] = _main_burst(t_s[kept])
    even_t_s = _even_times(t_s[kept])
    t_s, frequency_hz = t_s[kept], setup.vibration_frequency_hz
    weights = None if _coincide(t_s, even_t_s) else _weights(t_s, even_t_s, frequency_hz)
    values = np.empty((*stored.shape[:2], len(even_t_s)), np.float32)
    has_data = np.empty(stored.shape[:2], bool)

    def fill(rows: slice) -> None:
        part = stored[rows] if kept.all() else stored[rows][..., kept]
        part, has_data[rows] = mended(part.astype(np.float32, copy=False))
        values[rows] = part if weights is None else part @ weights

    progress.map(fill, chunks(len(stored), max(_SAMPLES_PER_CHUNK // stored[0].size, 1)))
    for delay_s in () if line_delay_s is None else np.unique(line_delay_s):
        progress.check()
        lines = line_delay_s == delay_s
        values[:, lines] = values[:, lines] @ _weights(even_t_s + delay_s, even_t_s, frequency_hz)
    return Motion(
        values=values,
        signal=tracked.frames.signal,
        quality=np.where(has_data, tracked.quality, 0).astype(np.float32),
        grid=tracked.frames.grid,
        t_s=even_t_s,
        setup=setup,
    )


def _main_burst(t_s: FloatArray) -> Mask:
    """All frames but a few that a pause, longer than the rest of the record, sets apart."""
    is_pause = np.diff(t_s) > len(t_s) * usual_step(t_s)
    burst = np.concatenate([[0], is_pause.cumsum()])
    main = burst == np.bincount(burst).argmax()
    return main | (main.mean() < 1 - _REFERENCE_SHARE or main.sum() < MIN_FRAMES)


def _even_times(t_s: FloatArray) -> FloatArray:
    count = round(float(t_s[-1] - t_s[0]) / usual_step(t_s)) + 1
    if count > _MAX_STRETCH * len(t_s):
        raise InputError(
            "The frame times have a pause much longer than the recording itself. "
            "Save each push or vibration as its own acquisition."
        )
    return np.linspace(float(t_s[0]), float(t_s[-1]), count)


def _coincide(t_s: FloatArray, even_t_s: FloatArray) -> bool:
    tolerance_s = _EVEN_TOLERANCE * step(even_t_s)
    return len(t_s) == len(even_t_s) and bool(np.abs(t_s - even_t_s).max() <= tolerance_s)


def _weights(t_s: FloatArray, new_t_s: FloatArray, frequency_hz: float | None) -> FloatArray:
    """(frame, new frame). Cubic between neighbours; straight across a gap, where a cubic would
    swing. A vibration is carried through as the sinusoid that it is.
    """
    times = new_t_s.clip(t_s[0], t_s[-1])
    identity = np.eye(len(t_s))
    weights = make_interp_spline(t_s, identity, k=3)(times)
    intervals = np.diff(t_s)
    span = intervals[(np.searchsorted(t_s, times, "right") - 1).clip(max=len(intervals) - 1)]
    in_gap = span > 2.5 * usual_step(t_s)
    weights[in_gap] = make_interp_spline(t_s, identity, k=1)(times[in_gap])
    if frequency_hz:
        basis = vibration_basis(np.concatenate([t_s, new_t_s]), frequency_hz)
        old, new = np.split(basis, [len(t_s)])
        weights += (new - weights @ old) @ np.linalg.pinv(old)
    return weights.T.astype(np.float32)
