"""A pulse's motion, averaged over a strip of depths and cut into patches along it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.data.acquisition import Signal
from swecore.data.grid import step
from swecore.data.motion import GOOD_QUALITY, Motion
from swecore.motion.pulse import clearance_m, polarity
from swecore.support.arrays import FloatArray, IntArray, Mask
from swecore.support.units import MM

# The constants below were set on simulated pushes.
# A column is left out of a strip when less than this share of it was tracked well.
_MIN_TRACKED_SHARE = 0.8
# Or when the first frame already shows this share of its peak velocity: the record began too late.
_MAX_INITIAL_SHARE = 0.1
# About four SDs of the smoothed noise, in units of its median second difference.
_NOISE_MARGIN = 7
_SMOOTHING_M, _SMOOTHING_S = 0.3 * MM, 1.5e-4


@dataclass(frozen=True, eq=False)
class Strip:
    """Velocity under a window in depth, as (column, time), to within a constant factor.

    curvature: the same mean of the velocity's second derivative in depth, in 1/m² of it.
    usable: the columns that were tracked well, from before the wave reached them.
    """

    velocity: FloatArray
    curvature: FloatArray
    usable: Mask


def strip_of(motion: Motion, source_x_m: float, rows: slice) -> Strip:
    """Average three or more rows under a Hann window that falls to zero on the outer two.

    Summing by parts moves the second derivative from the noisy data onto the window.
    """
    good = motion.quality[rows] >= GOOD_QUALITY
    window = np.hanning(len(good))
    window /= window.sum()
    second_derivative = np.diff(np.pad(window, 1), 2) / step(motion.image_grid.z_m) ** 2
    weights = (np.stack([window, second_derivative]) * good.T[:, None]).astype(np.float32)
    sums = weights @ motion.values[rows].swapaxes(0, 1)
    if motion.signal is Signal.DISPLACEMENT:
        sums = np.diff(sums)
    share, derivative_sum = weights.sum(axis=-1).T
    velocity = sums[:, 0] / share.clip(_MIN_TRACKED_SHARE)[:, None]
    # Badly tracked cells count as if they held the strip's mean.
    curvature = sums[:, 1] - derivative_sum[:, None] * velocity
    radius_m = np.abs(motion.image_grid.x_m - source_x_m)
    is_tracked = share >= _MIN_TRACKED_SHARE
    widths = _SMOOTHING_M / step(motion.image_grid.x_m), _SMOOTHING_S / motion.frame_interval_s
    front_m = _initial_front_m(gaussian_filter(velocity * is_tracked[:, None], widths), radius_m)
    return Strip(velocity, curvature, is_tracked & (radius_m >= front_m))


def _initial_front_m(velocity: FloatArray, radius_m: FloatArray) -> float:
    """How far from the source the wave's front already is in the first frame.

    The front moves tissue the way that the push did, and the flow ahead of it goes the other way.
    """
    velocity = velocity - np.median(velocity, axis=1, keepdims=True)
    forwards = polarity(velocity) * velocity
    first = forwards[:, 0]
    noise = np.median(np.abs(np.diff(first, 2))) if len(first) > 2 else 0.0
    is_moving = first > _MAX_INITIAL_SHARE * forwards.max(axis=1) + _NOISE_MARGIN * noise
    if not is_moving.any():
        return 0.0
    crest_m = radius_m[np.where(is_moving, first, 0).argmax()]
    return float(radius_m[~is_moving & (radius_m > crest_m)].min(initial=np.inf))


@dataclass(frozen=True, eq=False)
class Patches:
    """Runs of neighbouring columns, each ordered away from the source. Arrays are (patch, place).

    Short runs are padded, with `used` false.
    """

    columns: IntArray
    radius_m: FloatArray
    used: Mask


def patches_between(motion: Motion, source_x_m: float, spans_m: FloatArray) -> Patches:
    """One patch for each (x, x) of `spans_m`, from its end nearer the source to its far end."""
    x_m, pitch = motion.image_grid.x_m, step(motion.image_grid.x_m)
    near, far = np.rint((spans_m.T - x_m[0]) / pitch).astype(int)[..., None]
    way, places = np.where(far >= near, 1, -1), np.arange(np.abs(far - near).max() + 1)
    columns = near + way * places
    radius_m = way * (x_m[0] + columns * pitch - source_x_m)
    used = (places <= np.abs(far - near)) & (columns >= 0) & (columns < len(x_m))
    used &= radius_m >= clearance_m(motion)
    return Patches(columns.clip(0, len(x_m) - 1), radius_m.clip(clearance_m(motion)), used)
