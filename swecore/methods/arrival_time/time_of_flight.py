"""What both filters of Ingle and Varghese (2013) share: from fitted rows to a map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from pydantic import model_validator
from scipy.ndimage import gaussian_filter

from swecore.data.grid import step
from swecore.data.motion import Motion
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.arrival_time.time_to_peak import ArrivalParameters, Arrivals, time_to_peak
from swecore.methods.confidence import precision, ramp
from swecore.motion.pulse import SPECKLE_WIDTH_M
from swecore.motion.survey import Survey
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.parameters import parameter
from swecore.support.progress import Progress

MIN_POINTS = 8

# The constants below are our own, not the paper's, and were set on simulated waves.
# A speed within about half this share of a limit is taken to be held there.
_SATURATION_MARGIN = 0.3
# Residuals this far to each side of a point give its noise.
_NOISE_HALF_WINDOW_M = 2.5e-3
# A longer run of missing times divides a row.
_LONGEST_GAP_M = 1.5e-3
# Trust falls between these slants. Midway, rows cross the wave 3% faster than it travels.
_SLANT = 0.15, 0.35


class TimeOfFlightParameters(ArrivalParameters):
    """The speeds that a row may have."""

    slowest_speed_m_s: float = parameter(
        0.4,
        "Slowest speed",
        "Lower end of the range of speeds. A pixel at or beyond either end is a hole.",
        unit="m/s",
        low=0.05,
        high=20,
    )
    fastest_speed_m_s: float = parameter(
        12.0,
        "Fastest speed",
        "Upper end of the range of speeds. A pixel at or beyond either end is a hole.",
        unit="m/s",
        low=0.1,
        high=100,
    )

    @model_validator(mode="after")
    def _speeds_ascend(self) -> Self:
        if self.slowest_speed_m_s >= self.fastest_speed_m_s:
            raise ValueError("The slowest speed must be below the fastest speed")
        return self


@dataclass(frozen=True, eq=False)
class RowFit:
    """A filtered arrival-time plot, with one value for each of its points.

    slowness_s_m: the plot's slope, which is one over the speed.
    slowness_error_s_m: its standard error.
    breakpoints_m: the distances at which straight segments meet, if the filter has any.
    """

    time_s: FloatArray
    slowness_s_m: FloatArray
    slowness_error_s_m: FloatArray
    breakpoints_m: tuple[float, ...] = ()


P = TypeVar("P", bound=TimeOfFlightParameters)

# Takes evenly spaced distances along the wave's path, and times that are NaN where untrusted.
# The first and last times are known, and so are at least `MIN_POINTS` in all.
RowFilter = Callable[[FloatArray, FloatArray, P], RowFit]


def fit_depth(
    arrivals: Arrivals, row: int, fit_row: RowFilter[P], parameters: P
) -> list[tuple[IntArray, RowFit]]:
    """The fit on each side of the source at one depth, with the columns that it covers.

    A long gap, such as a vessel, divides a side: nothing is known of the wave's speed across it.
    """
    fits, pitch_m = [], step(arrivals.grid.x_m)
    for side in arrivals.sides:
        (trusted,) = np.isfinite(arrivals.time_s[row, side]).nonzero()
        (gaps,) = (np.diff(trusted) - 1 > max(_LONGEST_GAP_M / pitch_m, 1)).nonzero()
        for stretch in np.split(trusted, gaps + 1):
            if len(stretch) >= MIN_POINTS:
                columns = side[stretch[0] : stretch[-1] + 1]
                distance_m, time_s = (
                    np.arange(len(columns)) * pitch_m,
                    arrivals.time_s[row, columns],
                )
                fits.append((columns, fit_row(distance_m, time_s, parameters)))
    return fits


def speed_map(
    fit_row: RowFilter[P], motion: Motion, survey: Survey, parameters: P, progress: Progress
) -> Maps:
    """Group speed from the slope of each depth's arrival-time plot (Ingle and Varghese 2013).

        c(z, x) = 1 / (∂t/∂r)

    t is the time to peak in s, as filtered by `fit_row`, and r the distance along the row from the
    source in m. The maps are (depth, lateral), in m/s. The wave is taken to travel along the rows
    and never to reflect. Unlike the paper's, each pixel gets a confidence from its slope's error.
    """
    arrivals = time_to_peak(motion, survey, parameters, progress.part(0, 0.1))
    fitted_s, slowness, error = np.full((3, *arrivals.grid.shape), np.nan)

    def fill(row: int) -> None:
        for columns, fit in fit_depth(arrivals, row, fit_row, parameters):
            fitted_s[row, columns] = fit.time_s
            slowness[row, columns] = fit.slowness_s_m
            error[row, columns] = fit.slowness_error_s_m

    progress.part(0.1, 1).map(fill, range(len(slowness)))
    speed = 1 / np.where(slowness > 0, slowness, np.nan)
    margin = np.minimum(speed / parameters.slowest_speed_m_s, parameters.fastest_speed_m_s / speed)
    limits = [arrivals.trust, ramp(margin, 1, 1 + _SATURATION_MARGIN), precision(error * speed)]
    if survey.source is None:
        # Nothing says that a wave with no known axis runs along the rows.
        limits.append(1 - ramp(_slant(arrivals), *_SLANT))
    layers = {Quantity.SPEED: speed, Quantity.CONFIDENCE: np.nan_to_num(np.min(limits, axis=0))}
    return Maps(arrivals.grid, layers, SpeedKind.GROUP, motion.setup.density)


def _slant(arrivals: Arrivals) -> FloatArray:
    """The tangent of the angle between the wave's path and the rows."""
    steps_m = step(arrivals.grid.z_m), step(arrivals.grid.x_m)
    down, across = (
        gaussian_filter(np.nan_to_num(each), np.divide(_NOISE_HALF_WINDOW_M, steps_m))
        for each in np.gradient(arrivals.time_s, *steps_m)
    )
    return np.abs(down) / (np.abs(across) + 1e-9)


def slope_error(distance_m: FloatArray, residual_s: FloatArray, points: IntArray) -> FloatArray:
    """The standard error of the slope of a line through `points` points, at each point of a row.

    Noise grows as the wave fades, so it is measured on the residuals near each point. A trend in
    them that noise cannot explain is slope that the fit has missed, and is added.
    """
    pitch_m, known = step(distance_m), np.isfinite(residual_s)
    reach = min(max(round(_NOISE_HALF_WINDOW_M / pitch_m), 2), (len(known) - 1) // 2)
    offset_m, r = np.arange(-reach, reach + 1) * pitch_m, np.where(known, residual_s, 0)
    n, x, xx, y, xy, yy = (
        np.correlate(values, offset_m**power, "same")
        for values, power in ((known, 0), (known, 1), (known, 2), (r, 0), (r, 1), (r * r, 0))
    )
    n = np.where(n > 2, n, np.nan)
    xx, xy, yy = xx - x * x / n, xy - x * y / n, yy - y * y / n
    correlated_points = max(SPECKLE_WIDTH_M / pitch_m, 1)
    variance = correlated_points * np.maximum(yy - xy * xy / xx, 0) / (n - 2)
    missed = np.maximum(np.abs(xy / xx) - np.sqrt(variance / xx), 0)
    # Two points fit any line, and so prove nothing.
    spread_m2 = np.where(points > 2, points * (points**2 - 1) / 12 * pitch_m**2, np.nan)
    return np.sqrt(variance / spread_m2 + missed**2)
