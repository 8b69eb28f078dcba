"""Put tracked frames on an even time axis, with every line sampled at the same instants."""

import numpy as np
from scipy.interpolate import make_interp_spline

from swecore.arrays import FloatArray
from swecore.errors import InputError
from swecore.experiment import Setup
from swecore.motion.movie import Motion
from swecore.motion.tracking import Tracked

MIN_FRAMES = 8

# Times stored as text or float32 wobble by less than this share of a frame interval.
_EVEN_TOLERANCE = 0.01
# Filling gaps may lengthen a record by at most this factor.
_MAX_STRETCH = 4


def even_motion(
    tracked: Tracked, t_s: FloatArray | None, line_delay_s: FloatArray | None, setup: Setup
) -> Motion:
    """Bridge gaps and blank frames, undo firing delays, and give blank pixels no quality."""
    values = tracked.frames.values
    finite = np.isfinite(values)
    recorded = finite.any(axis=(0, 1))
    if recorded.sum() < MIN_FRAMES:
        raise InputError(
            f"There are only {recorded.sum()} frames, and following a wave takes at least "
            f"{MIN_FRAMES}. Record the whole passage of the wave, at about 1000 frames a second "
            "or more."
        )
    if t_s is None:
        raise InputError("The file gives no frame times. Set the frame rate (frame_rate_hz).")
    if not recorded.all():
        values, finite, t_s = values[..., recorded], finite[..., recorded], t_s[recorded]
    has_data = finite.all(axis=-1) & (values != values[..., :1]).any(axis=-1)
    if not has_data.all():
        values = np.where(has_data[..., None], values, 0)

    even_t_s = _even_times(t_s)
    interval = even_t_s[1] - even_t_s[0]
    if len(t_s) != len(even_t_s) or np.abs(t_s - even_t_s).max() > _EVEN_TOLERANCE * interval:
        values = _resampled(values, t_s, even_t_s)
    if line_delay_s is not None:
        lines = zip(values.swapaxes(0, 1), line_delay_s, strict=True)
        values = np.stack([_resampled(v, even_t_s + delay, even_t_s) for v, delay in lines], 1)
    return Motion(
        values=np.ascontiguousarray(values, np.float32),
        signal=tracked.frames.signal,
        quality=np.where(has_data, tracked.quality, 0).astype(np.float32),
        grid=tracked.frames.grid,
        t_s=even_t_s,
        setup=setup,
    )


def _even_times(t_s: FloatArray) -> FloatArray:
    count = round(float(t_s[-1] - t_s[0]) / float(np.median(np.diff(t_s)))) + 1
    if count > _MAX_STRETCH * len(t_s):
        raise InputError(
            "The frame times have a pause much longer than the recording itself. "
            "Save each push or vibration as its own acquisition."
        )
    return np.linspace(float(t_s[0]), float(t_s[-1]), count)


def _resampled(values: FloatArray, t_s: FloatArray, new_t_s: FloatArray) -> FloatArray:
    """Cubic between neighbouring frames; straight across a gap, where a cubic would swing."""
    times = new_t_s.clip(t_s[0], t_s[-1])
    basis = np.eye(len(t_s))
    weights = make_interp_spline(t_s, basis, k=3)(times)
    intervals = np.diff(t_s)
    span = intervals[(np.searchsorted(t_s, times, "right") - 1).clip(max=len(intervals) - 1)]
    in_gap = span > 2.5 * np.median(intervals)
    weights[in_gap] = make_interp_spline(t_s, basis, k=1)(times[in_gap])
    return values.astype(np.float32, copy=False) @ weights.T.astype(np.float32)
