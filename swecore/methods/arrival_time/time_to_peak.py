"""When a pulse reaches each pixel: the time to peak of Ingle and Varghese (2013, section 3.1)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swecore.data.grid import CartesianGrid
from swecore.data.motion import Motion
from swecore.methods.confidence import ramp, tracking_trust
from swecore.motion.drift import commonest_drift, noise_level
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import kernel
from swecore.support.parameters import Parameters, parameter
from swecore.support.progress import SILENT, Progress, chunks

# The constants below are our own, not the paper's, and were set on simulated waves.
# Each pair is where trust starts to rise from 0, and where it reaches 1.
_PEAK_OVER_NOISE = (4.0, 10.0)
# A step, as drift leaves, is no peak.
_PEAK_SHARE_OF_RANGE = (0.05, 0.25)
# The second difference at a peak, as a share of its height: 2 if only one frame caught it.
_PEAK_CURVATURE = (1.1, 1.5)
# A time this many typical steps from its neighbours' belongs to some other peak.
_OUTLIER_STEPS = (4.0, 12.0)

_ROWS_PER_CHUNK = 16


class ArrivalParameters(Parameters):
    """How the time of each pixel's peak is found."""

    peak_fit_share: float = parameter(
        0.25,
        "Peak fit depth",
        "The parabola is fitted to this top share of the pulse's height; 0 uses three frames.",
        unit="%",
        low=0,
        high=0.5,
        advanced=True,
    )
    remove_drift: bool = parameter(
        True,
        "Remove drift",
        "Subtract each depth's steady motion, such as breathing, which would shift the peaks.",
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Arrivals:
    """The arrival-time plot of every depth.

    time_s: (depth, lateral), on the motion's own clock; NaN where `trust` is under 0.5.
    trust: 0 to 1. It is low where no pulse stands out, where the record cuts the peak off or
        is too coarse for it, where tracking was poor, and where a time strays from its neighbours'.
    sides: the columns on each side of the source, in the order in which the wave reaches them.
    """

    grid: CartesianGrid
    time_s: FloatArray
    trust: FloatArray
    sides: tuple[IntArray, ...]


def time_to_peak(
    motion: Motion, survey: Survey, parameters: ArrivalParameters, progress: Progress = SILENT
) -> Arrivals:
    """The time of peak displacement at each pixel, refined by a parabola (Ingle and Varghese 2013).

        t = argmax over t of ±(u(t) − bt)

    u is the displacement (depth, lateral, time) in m, and b its depth's drift in m/s. The times are
    (depth, lateral), in s.

    The paper's parabola passes through three frames. By default this one is fitted to the whole
    top of the pulse, since noise decides which frame of a broad peak is the highest.
    """
    grid = motion.image_grid
    tracking = tracking_trust(motion)

    def both_signs(rows: slice) -> FloatArray:
        traces = replace(motion, values=motion.values[rows]).displacement()
        is_used = (tracking[rows] >= 0.5) & parameters.remove_drift
        drift = [commonest_drift(row[used]) for row, used in zip(traces, is_used, strict=True)]
        return _peaks(traces, np.array(drift), noise_level(traces), parameters.peak_fit_share)

    peaks = np.concatenate(progress.map(both_signs, chunks(grid.shape[0], _ROWS_PER_CHUNK)), 2)
    frame, height, over_noise, share_of_range, curvature = peaks.swapaxes(0, 1)
    trust = np.minimum(ramp(over_noise, *_PEAK_OVER_NOISE), tracking)
    trust = np.minimum(ramp(share_of_range, *_PEAK_SHARE_OF_RANGE), trust)
    trust = np.minimum(1 - ramp(curvature, *_PEAK_CURVATURE), trust)
    # One sign serves the whole picture: far from the source a dip can outgrow the pulse.
    sign = (height * trust).sum(axis=(1, 2)).argmax()
    time_s = motion.t_s[0] + frame[sign] * motion.frame_interval_s
    time_s[trust[sign] < 0.5] = np.nan
    trust = np.minimum(trust[sign], 1 - ramp(_outlier_score(time_s), *_OUTLIER_STEPS))
    time_s[trust < 0.5] = np.nan
    sides = _sides(grid, time_s, survey.source_x_m, motion.setup.source_radius_m or 0.0)
    return Arrivals(grid, time_s, trust, sides)


def _outlier_score(time_s: FloatArray) -> FloatArray:
    """Each time's distance from the median of the five around it, in its row's typical steps."""
    padded = np.pad(time_s, [(0, 0), (2, 2)], constant_values=np.nan)
    distance = np.abs(time_s - _median(sliding_window_view(padded, 5, axis=1)))
    typical = _median(np.abs(np.diff(time_s)))[:, None]
    return np.nan_to_num(distance / np.where(typical > 0, typical, np.nan))


def _median(values: FloatArray) -> FloatArray:
    """Along the last axis, ignoring NaN; many times quicker than `nanmedian`, and silent."""
    middle = np.isfinite(values).sum(axis=-1, keepdims=True) // 2
    return np.take_along_axis(np.sort(values), middle, -1)[..., 0]


def _sides(
    grid: CartesianGrid, time_s: FloatArray, source_x_m: float | None, radius_m: float
) -> tuple[IntArray, ...]:
    columns = np.arange(len(grid.x_m))
    if source_x_m is None:
        # The wave starts where times stop falling and start to rise: at an edge, if from outside.
        lateness = np.nansum(np.sign(np.diff(time_s, prepend=np.nan)), axis=0).cumsum()
        earliest = lateness.argmin()
        offset, radius_m = columns - earliest - (earliest > len(columns) / 2), 0
    else:
        offset = grid.x_m - source_x_m
    sides = columns[offset < -radius_m][::-1], columns[offset >= radius_m]
    return tuple(side for side in sides if side.size)


@kernel
def _peaks(
    traces: FloatArray, drift: FloatArray, noise: FloatArray, fit_share: float
) -> FloatArray:
    """(sign, figure, row, column): each peak's frame and height, its height against the noise
    and against the trace's peak-to-peak range, and its curvature.

    Height is the smaller of the rise and the fall, so a peak at the record's edge has none.
    """
    rows, columns, frames = traces.shape
    peaks = np.zeros((2, 5, rows, columns))
    trace = np.empty(frames)
    for row in range(rows):
        for column in range(columns):
            for sign in range(2):
                top = 0
                for n in range(frames):
                    trace[n] = (1 - 2 * sign) * (traces[row, column, n] - drift[row] * n)
                    if trace[n] > trace[top]:
                        top = n
                rise = fall = 0.0
                for n in range(top):
                    rise = max(rise, trace[top] - trace[n])
                for n in range(top, frames):
                    fall = max(fall, trace[top] - trace[n])
                height = min(rise, fall)
                if height > 0:
                    peaks[sign, 0, row, column] = _vertex(trace, top, height, fit_share)
                    peaks[sign, 1, row, column] = height
                    peaks[sign, 2, row, column] = height / noise[row, column]
                    peaks[sign, 3, row, column] = height / max(rise, fall)
                    second_difference = 2 * trace[top] - trace[top - 1] - trace[top + 1]
                    peaks[sign, 4, row, column] = second_difference / height
    return peaks


@kernel
def _vertex(trace: FloatArray, top: int, height: float, fit_share: float) -> float:
    """The vertex, in frames, of a weighted least-squares parabola through the top of a peak."""
    level = trace[top] - fit_share * height
    first, last = top - 1, top + 1
    while trace[first] > trace[top] - 0.6 * height and fit_share > 0:
        first -= 1
    while trace[last] > trace[top] - 0.6 * height and fit_share > 0:
        last += 1
    s0 = s1 = s2 = s3 = s4 = y0 = y1 = y2 = 0.0
    for n in range(first, last + 1):
        t, y = float(n - top), (trace[n] - trace[top]) / height
        # Weights fade to nothing at the level, so that the time never jumps as a frame crosses it.
        w = max((trace[n] - level) / height, 1e-3 if abs(t) <= 1 else 0.0)
        s0, s1, s2, s3, s4 = s0 + w, s1 + w * t, s2 + w * t**2, s3 + w * t**3, s4 + w * t**4
        y0, y1, y2 = y0 + w * y, y1 + w * y * t, y2 + w * y * t**2
    tt, tq, qq = s2 - s1 * s1 / s0, s3 - s1 * s2 / s0, s4 - s2 * s2 / s0
    ty, qy = y1 - s1 * y0 / s0, y2 - s2 * y0 / s0
    linear, quadratic = qq * ty - tq * qy, tt * qy - tq * ty
    if quadratic >= 0:
        return top + s1 / s0
    return min(max(top - linear / (2 * quadratic), first), last)
