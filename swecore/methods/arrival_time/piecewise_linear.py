"""Speed from straight segments fitted to each arrival-time plot (Ingle and Varghese 2013, 3.3)."""

from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from swecore.methods.arrival_time.breakpoint_search import best_lines
from swecore.methods.arrival_time.time_of_flight import (
    RowFit,
    TimeOfFlightParameters,
    slope_error,
    speed_map,
)
from swecore.methods.base import Method
from swecore.methods.rows import away_from_the_source
from swecore.motion.pulse import pulse_objection
from swecore.support.arrays import FloatArray
from swecore.support.parameters import parameter

# Residuals under this share of the row's span of times are rounding, and earn no more segments.
_EXACT = 1e-5
# Neighbouring segments whose slopes differ by less share their points for the slope's error.
_SAME_SLOPE = 0.05


class PiecewiseParameters(TimeOfFlightParameters):
    """How many segments a row may have, and how that is decided."""

    criterion: Literal["bic", "aic-as-printed"] = parameter(
        "bic",
        "Segments chosen by",
        "The paper's printed AIC has half the usual penalty, and cuts rows into more segments.",
    )
    fewest_segments: int = parameter(
        2, "Fewest segments", "On each side of the source.", low=2, high=5, advanced=True
    )
    most_segments: int = parameter(
        5, "Most segments", "On each side of the source.", low=2, high=5, advanced=True
    )

    @model_validator(mode="after")
    def _segments_ascend(self) -> Self:
        if self.fewest_segments > self.most_segments:
            raise ValueError("The fewest segments cannot be more than the most")
        return self


def fit_row(distance_m: FloatArray, time_s: FloatArray, parameters: PiecewiseParameters) -> RowFit:
    """The continuous, rising broken line that the criterion prefers. NaN times are skipped.

        minimise RSS = Σ (t[n] − f(x[n]))²  over lines f of B segments with slopes ≥ 0
        choose the B with the least  M log(RSS / M) + (2B − 1) log M

    The printed AIC has 1 for the last log M. `distance_m` and `time_s` are (point,), along the
    wave's path, and M of the times are known. From Ingle and Varghese (2013, section 3.3).

    The paper's line starts at the origin. This one has an intercept, since the first arrival
    is as noisy as any other.
    """
    known = np.isfinite(time_s)
    first_m, length_m = distance_m[known][0], np.ptp(distance_m[known])
    mean_s, span_s = time_s[known].mean(), np.ptp(time_s[known]) or 1.0
    x, y = (distance_m - first_m) / length_m, (time_s[known] - mean_s) / span_s
    sizes = range(parameters.fewest_segments, parameters.most_segments + 1)
    _, line = min(
        best_lines(x[known], y, sizes),
        key=lambda fit: _information_criterion(
            fit[0], len(y), len(fit[1]) // 2, parameters.criterion
        ),
    )
    slopes, breakpoints = line[1 : len(line) // 2 + 1], line[len(line) // 2 + 1 :]
    knots = np.concatenate([[0], breakpoints, [1]])
    heights = line[0] + np.concatenate([[0], np.cumsum(slopes * np.diff(knots))])
    fitted_s = mean_s + span_s * np.interp(x, knots, heights)
    segment = np.searchsorted(breakpoints, x, "right")
    # A straight row still has two segments, and they vouch for each other.
    run = np.cumsum(~np.isclose(slopes, np.roll(slopes, 1), rtol=_SAME_SLOPE))[segment]
    points = np.bincount(run[known], minlength=len(slopes) + 1)[run]
    return RowFit(
        time_s=fitted_s,
        slowness_s_m=slopes[segment] * span_s / length_m,
        slowness_error_s_m=slope_error(distance_m, time_s - fitted_s, points),
        breakpoints_m=tuple(first_m + length_m * breakpoints),
    )


def _information_criterion(
    squared_error: float, points: int, segments: int, criterion: str
) -> float:
    """The printed AIC divides the mean squared error by M once more, which changes no choice."""
    per_parameter = np.log(points) if criterion == "bic" else 1
    misfit = points * np.log(max(squared_error / points, _EXACT**2))
    return misfit + per_parameter * (2 * segments - 1)


METHOD = Method(
    name="piecewise-linear",
    title="Piecewise-linear fit",
    summary="Fits two to five straight segments to the times of peak displacement along each "
    "row (Ingle and Varghese 2013).",
    parameters=PiecewiseParameters,
    estimate=away_from_the_source(partial(speed_map, fit_row)),
    objection=pulse_objection,
)
