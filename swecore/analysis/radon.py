"""The single group speed of an ROI that liver studies report: the Radon sum (Rouze 2010)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from swecore.data.motion import GOOD_QUALITY, Motion
from swecore.data.roi import Roi
from swecore.motion.drift import lasting_drift
from swecore.motion.pulse import (
    SPECKLE_WIDTH_M,
    clearance_m,
    comb_objection,
    polarity,
    pulse_objection,
)
from swecore.motion.survey import Survey
from swecore.motion.upright import Upright
from swecore.motion.wave import Wave
from swecore.support.arrays import FloatArray, IntArray, Mask
from swecore.support.kernel import kernel
from swecore.support.robust import MAD_TO_SD
from swecore.support.units import MM

Basis = Literal["displacement", "velocity"]

_SLOWEST_M_S, _FASTEST_M_S = 0.3, 15.0
_MIN_PATH_M = 2 * MM
_MIN_COLUMNS = 4
# The SD of a Gaussian in time. It moves the speed in viscous tissue by a few percent, and makes
# the speed from velocity many times steadier against tracking noise.
_SMOOTHING_S = 5e-4
_UPSAMPLING = 8
# The path must run this close to the traces' own peaks: noise alone reaches about half.
_MIN_COHERENCE = 0.75
# A column whose velocity begins at this share of its peak was recorded too late.
_MAX_FIRST_HEIGHT = 0.7
_MAX_STANDARD_ERROR = 0.04
# A front at this slope (18°) crosses the lines 5% faster than it travels.
_MAX_TILT = 0.33
# Half of the IQR/median, 15%, that a liver exam allows between acquisitions.
_MAX_DISAGREEMENT = 0.075

_NOT_RECORDED = "No wave crosses the whole ROI within the recording. Move the ROI."


@dataclass(frozen=True)
class RadonSpeed:
    """A group speed, or NaN and the reason.

    basis: what was summed. In viscous tissue, velocity gives a higher speed than displacement.
    coherence: the traces' mean height along the wave's path, as a share of their own peaks.
    """

    speed_m_s: float
    basis: Basis
    coherence: float = 0.0
    reason: str = ""

    @property
    def label(self) -> str:
        return f"Radon-sum group speed, from {self.basis}"


@dataclass(frozen=True, eq=False)
class _Side:
    """The ROI on one side of the source.

    traces: (column, tick), each about its median, with the pulse upwards. A tick is a fraction
        of a frame.
    sign: what the motion was multiplied by to turn it so.
    offset_m: each column's position along the wave's path, about their mean.
    """

    mask: Mask
    traces: FloatArray
    sign: int
    offset_m: FloatArray


def radon_speed(motion: Motion, survey: Survey, roi: Roi, basis: Basis = "velocity") -> RadonSpeed:
    """The speed of the straight path through space and time along which the motion sums highest.

    The ROI's rows are averaged into one trace per column. Departures from Rouze (2010): each trace
    is divided by the root of its height, so that those nearest the push do not decide alone; either
    sign of pulse is accepted; and an ROI across the source gives one speed, with a starting time
    for each side.
    """
    fault = survey.fault and survey.fault.message
    if reason := pulse_objection(motion) or fault or comb_objection(survey):
        return RadonSpeed(np.nan, basis, reason=reason)
    upright = Upright.of(motion, survey)
    inside, motion, survey = upright.mask(roi.mask(motion.grid)), upright.motion, upright.survey
    if not (masks := _masks(motion, survey, inside)):
        reason = (
            f"The ROI needs {_MIN_PATH_M / MM:g} mm of well-tracked tissue, side to side, at least "
            f"{clearance_m(motion) / MM:g} mm from the source. Widen or move it."
        )
        return RadonSpeed(np.nan, basis, reason=reason)
    x_m = motion.grid.axes["x_m"]
    distance_m = x_m if survey.source_x_m is None else np.abs(x_m - survey.source_x_m)
    masks = [_ahead_of_wave(motion, mask, distance_m) for mask in masks]
    if sides := [_side(motion, m, basis, distance_m) for m in masks if _is_wide(motion, m)]:
        return _judged_speed(motion, sides, basis, either_way=survey.source_x_m is None)
    return RadonSpeed(np.nan, basis, reason=_NOT_RECORDED)


def pooled_radon_speed(waves: Sequence[Wave], roi: Roi, basis: Basis = "velocity") -> RadonSpeed:
    """The median over the shots whose wave crosses the ROI cleanly, if most of them agree."""
    each = [radon_speed(wave.motion, wave.survey, roi, basis) for wave in waves]
    if not (clean := [found for found in each if not found.reason]):
        return max(each, key=lambda found: found.coherence)
    speeds = np.array([found.speed_m_s for found in clean])
    speed = float(np.median(speeds))
    coherence = float(np.mean([found.coherence for found in clean]))
    if np.median(np.abs(speeds / speed - 1)) > _MAX_DISAGREEMENT:
        reason = "The shots disagree on the speed in the ROI. Move it to uniform tissue."
        return RadonSpeed(np.nan, basis, coherence, reason)
    return RadonSpeed(speed, basis, coherence)


def _judged_speed(motion: Motion, sides: list[_Side], basis: Basis, either_way: bool) -> RadonSpeed:
    tick_s = motion.frame_interval_s / _UPSAMPLING
    slowness, centres = _best_path(sides, tick_s)
    paths = [c + slowness * s.offset_m / tick_s for s, c in zip(sides, centres, strict=True)]
    heights = [_heights(side.traces, path) for side, path in zip(sides, paths, strict=True)]
    coherence = float(np.concatenate(heights).mean())
    speed = 1 / abs(slowness) if slowness else np.inf

    if any(_is_cut_off(side, path) for side, path in zip(sides, paths, strict=True)):
        reason = _NOT_RECORDED
    elif coherence < _MIN_COHERENCE or (slowness < 0 and not either_way):
        reason = "No clear wave crosses the ROI. Move it nearer the source, at the push's depth."
    elif not _SLOWEST_M_S < speed < _FASTEST_M_S:
        reason = "The speed is implausible for tissue. Check the frame rate and the spacing."
    elif _standard_error(sides, paths) > _MAX_STANDARD_ERROR:
        reason = "The wave's arrival is too uneven across the ROI. Widen it, in uniform tissue."
    elif max(_tilt(motion, side, basis, speed) for side in sides) > _MAX_TILT:
        reason = "The wave crosses the ROI at a slant. Move the ROI to the push's depth."
    else:
        return RadonSpeed(float(speed), basis, coherence)
    return RadonSpeed(np.nan, basis, coherence, reason)


def _masks(motion: Motion, survey: Survey, inside: Mask) -> list[Mask]:
    """The ROI's usable cells on each side of the source that has enough of them."""
    mask = inside & (motion.quality >= GOOD_QUALITY)
    _, x_m = motion.grid.positions
    masks = [mask]
    if survey.source_x_m is not None:
        masks = [mask & (way * (x_m - survey.source_x_m) >= clearance_m(motion)) for way in (-1, 1)]
    return [mask for mask in masks if _is_wide(motion, mask)]


def _is_wide(motion: Motion, mask: Mask) -> bool:
    _, x_m = motion.grid.positions
    return bool(mask.any(axis=0).sum() >= _MIN_COLUMNS and np.ptp(x_m[mask]) >= _MIN_PATH_M)


def _ahead_of_wave(motion: Motion, mask: Mask, distance_m: FloatArray) -> Mask:
    """Without the columns that the pulse's steepest part had reached by the first frame.

    There the sum would follow the trailing lobe, which viscosity makes slower. When that leaves
    under half of the cells, none are kept.
    """
    velocity = _traces(motion, mask, "velocity")
    peaks = np.abs(velocity).max(axis=1)
    # In a faint column, noise alone can make the first frame the highest.
    first = velocity[:, 0] / peaks.clip(peaks.max() / 4 + 1e-30)
    is_late = np.abs(uniform_filter1d(first, _MIN_COLUMNS)) > _MAX_FIRST_HEIGHT
    ahead = mask & (distance_m > distance_m[mask.any(axis=0)][is_late].max(initial=-np.inf))
    return ahead & (ahead.sum() >= mask.sum() / 2)


def _side(motion: Motion, mask: Mask, basis: Basis, distance_m: FloatArray) -> _Side:
    columns = mask.any(axis=0)
    # Noisy columns count for less: those with few cells, as at a circle's edge, or a faint wave.
    traces = _traces(motion, mask, basis) * np.sqrt(mask.sum(axis=0)[columns, None])
    traces /= np.sqrt(np.abs(traces).max(axis=1, keepdims=True).clip(1e-30))
    # Whole rows decide the sign: the ROI may hold only the dip that runs ahead of the pulse.
    whole_rows = mask.any(axis=1, keepdims=True) & (motion.quality >= GOOD_QUALITY)
    sign = polarity(_traces(motion, whole_rows, "velocity"))
    return _Side(
        mask, _upsampled(sign * traces), sign, distance_m[columns] - distance_m[columns].mean()
    )


def _traces(motion: Motion, mask: Mask, basis: Basis) -> FloatArray:
    """The mean trace of each column that the mask touches, smoothed and free of drift."""
    rows, columns = mask.any(axis=1), mask.any(axis=0)
    # Whole rows are kept at first: most of their length shows the drift without the wave.
    used = np.where(columns, mask[rows], motion.quality[rows] >= GOOD_QUALITY)
    count = used.sum(axis=0)
    weights = (used / count.clip(1)).astype(np.float32)
    plane = replace(motion, values=np.einsum("zx,zxt->xt", weights, motion.values[rows]))
    if basis == "displacement":
        displacement = plane.displacement()
        drift = lasting_drift(displacement[count > 0])
        traces = displacement[columns] - drift * np.arange(len(motion.t_s))
    else:
        traces = plane.velocity()[columns]
    traces = gaussian_filter1d(traces, _SMOOTHING_S / motion.frame_interval_s)
    return traces - np.median(traces, axis=1, keepdims=True)


def _upsampled(traces: FloatArray) -> FloatArray:
    from scipy.interpolate import make_interp_spline  # Slow, and every command imports this file.

    frames = np.arange(traces.shape[1])
    ticks = np.arange(frames[-1] * _UPSAMPLING + 1) / _UPSAMPLING
    return np.ascontiguousarray(make_interp_spline(frames, traces, axis=1)(ticks))


def _best_path(sides: list[_Side], tick_s: float) -> tuple[float, list[int]]:
    """Slowness, and the tick at which the pulse passes the middle of each side."""
    ticks = sides[0].traces.shape[1]
    path_m = max(np.ptp(side.offset_m) for side in sides)
    # One coarse step turns the path by a frame at each end.
    step = 2 * _UPSAMPLING * tick_s / path_m
    count = int(min(1 / _SLOWEST_M_S, ticks * tick_s / path_m) / step) + 1
    coarse, frames = step * np.arange(-count, count + 1), np.arange(0, ticks, _UPSAMPLING)
    sums = [_path_sums(s.traces, np.outer(coarse, s.offset_m) / tick_s, frames) for s in sides]
    best = np.argmax(sum(each.max(axis=1) for each in sums))

    fine = coarse[best] + step * np.linspace(-1.5, 1.5, 401)
    nearby = np.arange(-2 * _UPSAMPLING, 2 * _UPSAMPLING + 1)
    times = [frames[each[best].argmax()] + nearby for each in sums]
    sums = [
        _path_sums(side.traces, np.outer(fine, side.offset_m) / tick_s, near)
        for side, near in zip(sides, times, strict=True)
    ]
    best = np.argmax(sum(each.max(axis=1) for each in sums))
    centres = [int(near[each[best].argmax()]) for near, each in zip(times, sums, strict=True)]
    return float(fine[best]), centres


@kernel
def _path_sums(traces: FloatArray, delays: FloatArray, centres: IntArray) -> FloatArray:
    """Sums (path, centre) of traces (column, tick) at `centres` + `delays` (path, column)."""
    sums = np.zeros((len(delays), len(centres)))
    for path in range(len(delays)):
        for column in range(len(traces)):
            whole = int(np.floor(delays[path, column] + 0.5))
            part = delays[path, column] - whole
            for index in range(len(centres)):
                tick = centres[index] + whole
                if 0 < tick < traces.shape[1] - 1:
                    # A parabola: straight lines would cut peaks, and favour whole delays.
                    here = traces[column, tick]
                    back, on = traces[column, tick - 1] - here, traces[column, tick + 1] - here
                    sums[path, index] += here + part * (on - back + part * (on + back)) / 2
    return sums


def _heights(traces: FloatArray, path: FloatArray) -> FloatArray:
    """Each trace's value on the path, as a share of its own peak."""
    ticks = np.rint(path).astype(int).clip(0, traces.shape[1] - 1)
    return traces[np.arange(len(path)), ticks] / traces.max(axis=1).clip(1e-30)


def _is_cut_off(side: _Side, path: FloatArray) -> bool:
    return bool(path.min() < _UPSAMPLING or path.max() > side.traces.shape[1] - 2 * _UPSAMPLING)


def _standard_error(sides: list[_Side], paths: list[FloatArray]) -> float:
    """Of the speed, as a share of it, from the scatter of the traces' own peaks about the path."""
    peaks = np.concatenate([side.traces.argmax(axis=1) for side in sides])
    sharing = max(SPECKLE_WIDTH_M / np.abs(np.diff(sides[0].offset_m)).min(), 1)
    scatter = MAD_TO_SD * np.sqrt(sharing) * np.median(np.abs(peaks - np.concatenate(paths)))
    return float(scatter / np.linalg.norm(np.concatenate([path - path.mean() for path in paths])))


def _tilt(motion: Motion, side: _Side, basis: Basis, speed_m_s: float) -> float:
    """The slope of the wave front, from the delay between the upper and lower halves."""
    z_m, _ = motion.grid.positions
    upper = side.mask & (z_m <= z_m[side.mask].mean())
    lower = side.mask & ~upper
    shared = upper.any(axis=0) & lower.any(axis=0)
    if not shared.any():
        return 0.0
    halves = upper & shared, lower & shared
    above, below = (
        _upsampled(side.sign * _traces(motion, half, basis)).argmax(axis=1) for half in halves
    )
    delay_s = np.median(below - above) * motion.frame_interval_s / _UPSAMPLING
    return float(abs(delay_s) * speed_m_s / (z_m[halves[1]].mean() - z_m[halves[0]].mean()))
