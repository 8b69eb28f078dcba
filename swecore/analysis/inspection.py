"""The numbers behind the inspector: the wave itself, and what the methods read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, get_args

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from swecore.analysis.dispersion_curve import DispersionCurve, dispersion_curve
from swecore.analysis.radon import Basis, RadonSpeed, pooled_radon_speed, radon_speed
from swecore.data.acquisition import Signal
from swecore.data.grid import step
from swecore.data.motion import GOOD_QUALITY, Motion
from swecore.data.roi import Roi
from swecore.methods.arrival_time import particle_filter, piecewise_linear
from swecore.methods.arrival_time.time_of_flight import RowFit, fit_depth
from swecore.methods.arrival_time.time_to_peak import ArrivalParameters, Arrivals, time_to_peak
from swecore.methods.dispersion.method import DispersionParameters
from swecore.motion.pulse import pulse_objection
from swecore.motion.survey import Survey
from swecore.motion.wave import Wave
from swecore.settings import Settings
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

# The colour scale holds the peaks of this share of pixels: the source's would hide the far wave.
_UNSATURATED_SHARE = 0.7
# Differencing displacement buries the wave in noise, so velocity is smoothed with this SD.
_VELOCITY_SMOOTHING_S = 2e-4
_MOST_CONTOURS = 8
_CONTOUR_SMOOTHING_M = 0.5 * MM
_SHORTEST_CONTOUR_M = 3 * MM


@dataclass(frozen=True, eq=False)
class Movie:
    """Displacement (m) or velocity (m/s) as (grid row, grid column, time).

    Displacement is from the first frame or, in a continuous vibration, from the mean.
    limit: a size that suits the ends of a colour scale.
    """

    basis: Basis
    values: FloatArray
    limit: float


def movie_of(motion: Motion, basis: Basis) -> Movie:
    if basis == "velocity":
        values = motion.velocity()
        if motion.signal is Signal.DISPLACEMENT:
            values = gaussian_filter1d(values, _VELOCITY_SMOOTHING_S / motion.frame_interval_s)
    else:
        values = motion.displacement()
        is_pulse = motion.setup.vibration_frequency_hz is None
        values = values - (values[..., :1] if is_pulse else values.mean(axis=-1, keepdims=True))
    peaks = np.maximum(values.max(axis=-1), -values.min(axis=-1))
    tracked = peaks[motion.quality >= min(GOOD_QUALITY, motion.quality.max())]
    return Movie(basis, values, float(np.quantile(tracked, _UNSATURATED_SHARE)) or 1e-9)


@dataclass(frozen=True, eq=False)
class Contour:
    """Where the pulse peaks at one time. Each line is an array of (z, x), longest first."""

    time_s: float
    lines_m: list[FloatArray]


@dataclass(frozen=True, eq=False)
class InspectedWave:
    """One shot's motion under one set of settings.

    arrivals: None when there are none, and `no_arrivals` then says why.
    """

    motion: Motion
    survey: Survey
    settings: Settings
    arrivals: Arrivals | None = None
    no_arrivals: str = ""
    contours: tuple[Contour, ...] = ()

    @property
    def typical_time_s(self) -> float:
        """A moment at which the wave is in the picture."""
        return float(np.nanmedian(self.arrivals.time_s if self.arrivals else self.motion.t_s))


def inspect_wave(
    motion: Motion, survey: Survey, settings: Settings, progress: Progress = SILENT
) -> InspectedWave:
    """Time the pulse even when the survey found a fault: seeing why is the purpose."""
    if objection := pulse_objection(motion):
        return InspectedWave(motion, survey, settings, no_arrivals=f"No arrival times. {objection}")
    arrivals = time_to_peak(motion, survey, settings.of(ArrivalParameters), progress)
    if not np.isfinite(arrivals.time_s).any():
        return InspectedWave(
            motion, survey, settings, no_arrivals="No pulse stands out of the noise."
        )
    return InspectedWave(motion, survey, settings, arrivals, contours=contours_of(arrivals))


def contours_of(arrivals: Arrivals) -> tuple[Contour, ...]:
    """Lines of equal arrival time, at round times, through lightly smoothed trusted pixels."""
    from skimage.measure import find_contours  # Slow to import.

    grid, known = arrivals.grid, np.isfinite(arrivals.time_s)
    if min(grid.shape) < 2:
        return ()
    origin_m = np.array([grid.z_m[0], grid.x_m[0]])
    cell_m = np.array([step(grid.z_m), step(grid.x_m)])
    total, weight = (
        gaussian_filter(each, _CONTOUR_SMOOTHING_M / cell_m)
        for each in (np.nan_to_num(arrivals.time_s), known.astype(float))
    )
    smooth = total / np.where(weight > 0.5, weight, np.nan)
    contours = []
    for time_s in _round_times(*np.quantile(arrivals.time_s[known], [0.01, 0.99])):
        lines = [origin_m + cell_m * line for line in find_contours(smooth, time_s)]
        if lines := [line for line in lines if _length(line) >= _SHORTEST_CONTOUR_M]:
            contours.append(Contour(float(time_s), sorted(lines, key=_length, reverse=True)))
    return tuple(contours)


def _length(line: FloatArray) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def _round_times(first_s: float, last_s: float) -> FloatArray:
    least = max(last_s - first_s, 1e-5) / _MOST_CONTOURS
    decade = 10 ** np.floor(np.log10(least))
    interval = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
    return interval * np.arange(np.ceil(first_s / interval), last_s / interval)


@dataclass(frozen=True, eq=False)
class Segment:
    """A run of a fitted arrival-time plot. `speed_m_s` is NaN unless the run is straight."""

    x_m: FloatArray
    time_s: FloatArray
    speed_m_s: float


@dataclass(frozen=True, eq=False)
class RowFits:
    """The fit to one depth's arrival times, on both sides of the source, and who made it."""

    method_title: str
    segments: tuple[Segment, ...]


def fit_arrivals(arrivals: Arrivals, row: int, settings: Settings) -> RowFits:
    """The particle filter's fit when that is the chosen method, and else the piecewise one."""
    is_filter = settings.method == particle_filter.METHOD.name
    module: Any = particle_filter if is_filter else piecewise_linear
    fits = fit_depth(arrivals, row, module.fit_row, settings.of(module.METHOD.parameters))
    sides = (_segments(arrivals.grid.x_m[columns], fit) for columns, fit in fits)
    return RowFits(module.METHOD.title, tuple(segment for side in sides for segment in side))


def _segments(x_m: FloatArray, fit: RowFit) -> list[Segment]:
    if not fit.breakpoints_m:
        return [Segment(x_m, fit.time_s, np.nan)]
    distance_m, way = np.abs(x_m - x_m[0]), np.sign(x_m[-1] - x_m[0])
    segments = []
    for ends_m in pairwise((0, *fit.breakpoints_m, distance_m[-1])):
        slowness = fit.slowness_s_m[np.abs(distance_m - np.mean(ends_m)).argmin()]
        time_s = np.interp(ends_m, distance_m, fit.time_s)
        speed = 1 / slowness if slowness > 0 else np.nan
        segments.append(Segment(x_m[0] + way * np.array(ends_m), time_s, float(speed)))
    return segments


@dataclass(frozen=True, eq=False)
class RoiReading:
    """An ROI's group speeds and its dispersion curve, or in `no_curve` why it has none.

    of_all_shots: the group speed from velocity, pooled; None when there is only one shot.
    """

    speeds: dict[Basis, RadonSpeed]
    curve: DispersionCurve | None
    no_curve: str = ""
    of_all_shots: RadonSpeed | None = None


def read_roi(wave: InspectedWave, roi: Roi, shots: Sequence[Wave] = ()) -> RoiReading:
    speeds = {basis: radon_speed(wave.motion, wave.survey, roi, basis) for basis in get_args(Basis)}
    pooled = pooled_radon_speed(shots, roi) if len(shots) > 1 else None
    band_hz = wave.settings.of(DispersionParameters).band_hz
    try:
        curve = dispersion_curve(wave.motion, wave.survey, roi, band_hz)
        return RoiReading(speeds, curve, "", pooled)
    except InputError as error:
        return RoiReading(speeds, None, str(error), pooled)
