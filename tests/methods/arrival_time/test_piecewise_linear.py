import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from swecore.methods.arrival_time.breakpoint_search import best_lines
from swecore.methods.arrival_time.piecewise_linear import PiecewiseParameters, fit_row
from tests.methods.arrival_time.arrival_plots import (
    normalised,
    random_plot,
    slsqp_line,
    squared_error,
)

SIZES = range(2, 6)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, 2**32), st.integers(8, 150), st.floats(-5.5, -2.5))
def test_the_fit_is_feasible_and_never_worse_than_slsqp(seed, points, log_noise):
    x, y = normalised(*random_plot(np.random.default_rng(seed), points, 10**log_noise)[:2])
    for size, (cost, line) in zip(SIZES, best_lines(x, y, SIZES), strict=True):
        assert (line[1 : size + 1] >= 0).all()
        assert (np.diff([0, *line[size + 1 :], 1]) >= 0).all()
        assert cost == pytest.approx(squared_error(x, y, line), abs=1e-10)
        assert cost <= squared_error(x, y, slsqp_line(x, y, size)) * (1 + 1e-6) + 1e-10


@pytest.mark.parametrize("points", [64, 500])
def test_exact_breakpoints_are_found_between_points_and_beside_gaps(points):
    distance_m = np.linspace(0, 19e-3, points)
    true_s = np.interp(distance_m, [0, 4.1e-3, 12.35e-3, 19e-3], [0.02, 0.021, 0.025, 0.031])
    time_s = np.where(np.arange(points) % 9 == 5, np.nan, true_s)
    fit = fit_row(distance_m, time_s, PiecewiseParameters())
    assert_allclose(fit.breakpoints_m, [4.1e-3, 12.35e-3], atol=1e-8)
    assert_allclose(fit.time_s, true_s, atol=1e-8)
    assert fit.slowness_s_m[0] == pytest.approx(1 / 4.1)


def test_the_printed_aic_cuts_more_segments_than_bic():
    rng = np.random.default_rng(0)
    plots = [random_plot(rng, noise_s=2e-5) for _ in range(40)]

    def excess(criterion):
        fits = (fit_row(d, t, PiecewiseParameters(criterion=criterion)) for d, t, _ in plots)
        counts = [len(fit.breakpoints_m) + 1 for fit in fits]
        return np.mean(counts) - np.mean([len(np.unique(each)) for *_, each in plots])

    assert abs(excess("bic")) < 0.3
    assert excess("aic-as-printed") > 1


def test_the_number_of_segments_can_be_fixed():
    distance_m, time_s, _ = random_plot(np.random.default_rng(0))
    parameters = PiecewiseParameters(fewest_segments=4, most_segments=4)
    assert len(fit_row(distance_m, time_s, parameters).breakpoints_m) == 3
