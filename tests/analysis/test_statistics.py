from dataclasses import astuple

import numpy as np
import pytest

from swecore.analysis.profile import line_profile, roi_histograms
from swecore.analysis.roi_comparison import compare_rois
from swecore.analysis.statistics import measure, weighted_statistics
from swecore.data.roi import Circle, Line, Roi
from swecore.maps import Quantity
from swecore.support.errors import InputError
from swecore.support.units import KPA, MM
from tests.analysis.exact_maps import box, fan_grid, image_grid, millimetres, youngs_maps

E = Quantity.YOUNGS_MODULUS
GRID = image_grid()
Z, X = millimetres(GRID)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 10, 1001])
def test_equal_weights_give_numpys_numbers(count):
    v = np.random.default_rng(count).lognormal(size=count)
    lower, median, upper = np.percentile(v, [25, 50, 75])
    expected = v.mean(), v.std(ddof=1), median, upper - lower, v.min(), v.max()
    assert astuple(weighted_statistics(v, np.full(count, 3e-8)))[:6] == pytest.approx(expected)


def test_unequal_weights_give_numpys_weighted_numbers():
    values, weights = np.random.default_rng(0).random((2, 5000))
    found = weighted_statistics(values, weights)
    assert found.mean == pytest.approx(np.average(values, weights=weights))
    assert found.sd**2 == pytest.approx(np.cov(values, aweights=weights))
    median = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    assert found.median == pytest.approx(median, abs=1e-3)


def test_one_cell_has_no_sd_and_no_cell_has_nothing():
    one = weighted_statistics(np.array([4.0]), np.ones(1))
    assert (one.mean, one.median, one.iqr) == (4, 4, 0)
    assert np.isnan(one.sd)
    beyond = measure(youngs_maps(GRID, 5), box(100, 100, 5, 5))
    assert np.isnan(astuple(beyond[E])).all()
    assert beyond.valid_share == 0


def test_each_cell_is_converted_before_averaging():
    found = measure(youngs_maps(GRID, np.where(X < 0, 3, 27)), box(0, 20, 10, 4))
    assert found[Quantity.SPEED].mean == pytest.approx(2)
    assert found[E].mean == pytest.approx(15 * KPA)
    assert (found.area_m2, found.depth_m) == pytest.approx((40 * MM**2, 20 * MM))
    assert (found.valid_cells, found.valid_share) == (2000, 1)


def test_a_fan_is_weighted_by_area():
    fan = fan_grid()
    found = measure(youngs_maps(fan, np.hypot(*millimetres(fan))), box(7, 7, 14, 14))
    assert found[E].mean / KPA == pytest.approx(2 / 3 * (13**3 - 1) / (13**2 - 1), rel=1e-3)
    assert found[E].median / KPA == pytest.approx(np.sqrt((13**2 + 1) / 2), rel=0.01)
    assert found.valid_share == pytest.approx(np.pi / 4 * (13**2 - 1) / 14**2, abs=0.01)


def test_holes_and_the_part_off_the_map_both_count_as_missing():
    maps = youngs_maps(GRID, np.where(Z < 20, np.nan, 5))
    found = measure(maps, Roi(name="", shape=Circle(x_m=20 * MM, z_m=20 * MM, diameter_m=8 * MM)))
    assert found.valid_share == pytest.approx(0.25)
    assert found.left_out_cells == found.valid_cells
    assert found[E].mean == pytest.approx(5 * KPA)


def test_ratio_contrast_and_cnr():
    ripple = np.where(np.indices(GRID.shape)[1] % 2, 1, -1)
    maps = youngs_maps(GRID, np.where(X < 0, 5 + 3 * ripple, 50 + 4 * ripple))
    found = compare_rois(measure(maps, box(10, 20, 8, 8)), measure(maps, box(-10, 20, 8, 8)))
    assert astuple(found) == pytest.approx((10, 20, 9), rel=1e-3)


def test_noiseless_or_empty_rois_give_no_cnr():
    maps = youngs_maps(GRID, np.where(X < 0, 5, 50))
    stiff, soft, empty = (measure(maps, box(x, 20, 8, 8)) for x in (10, -10, 90))
    assert compare_rois(stiff, soft).ratio == pytest.approx(10)
    assert np.isnan(compare_rois(stiff, soft).cnr)
    assert np.isnan(astuple(compare_rois(stiff, empty))).all()


def test_a_profile_keeps_steps_and_holes():
    maps = youngs_maps(GRID, np.select([X < -2, X < 2], [5, np.nan], 50))
    line = Line(name="", start_m=(-8 * MM, 10 * MM), end_m=(24 * MM, 34 * MM))
    profile = line_profile(maps, line, E)
    x = -8 + 0.8 * profile.distance_m / MM
    clear = np.abs(x[:, None] - [-2, 2, 20]).min(axis=1) > 1e-6
    expected = np.select([x < -2, x < 2, x < 20], [5e3, np.nan, 50e3], np.nan)
    assert profile.distance_m[-1] == pytest.approx(40 * MM)
    np.testing.assert_allclose(profile.values[clear], expected[clear])


def test_histograms_share_bins_and_hold_each_rois_area():
    maps = youngs_maps(GRID, np.where(X < 0, 5, 50))
    found = roi_histograms(maps, [box(1, 20, 10, 2), box(-9, 9, 2, 2), box(90, 9, 2, 2)], E, 3)
    np.testing.assert_allclose(found.edges / KPA, [5, 20, 35, 50])
    np.testing.assert_allclose(found.areas_m2 / MM**2, [[8, 0, 12], [4, 0, 0], [0, 0, 0]])
    with pytest.raises(InputError, match="viscosity"):
        roi_histograms(maps, [box(0, 9, 2, 2)], Quantity.VISCOSITY)


@pytest.mark.parametrize("kpa", [48, 4e4, np.nan])
def test_a_uniform_or_empty_roi_has_a_histogram(kpa):
    found = roi_histograms(youngs_maps(GRID, kpa), [box(0, 9, 2, 2)], E)
    assert found.areas_m2.sum() / MM**2 == pytest.approx(0 if np.isnan(kpa) else 4)
